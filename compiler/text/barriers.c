/* Which barriers PoCL can be given as they stand.
 *
 * It copies the code after a barrier that some path avoids, later barriers included, and lets the
 * group's first item choose the copy for all. Items that would have gone to another copy then skip
 * their own branches. And each barrier in a loop multiplies the time that it takes to compile. */
#include "compiler/ir/flow.h"
#include "compiler/text/printer.h"

enum { MOST_IN_LOOPS = 8 };

static bool precedes_every_end(const cc_flow *flow, const cc_node *node) {
    for (size_t i = 0; i < flow->order.count; i++) {
        const cc_node *other = flow->order.items[i];
        if (!other->successors.count && !cc_dominates(node, other))
            return false;
    }
    return true;
}

static bool is_in_every_round(const cc_node *header, const cc_node *node) {
    for (size_t i = 0; i < header->predecessors.count; i++) {
        const cc_node *from = header->predecessors.items[i];
        if (cc_loop_holds(header, from) && !cc_dominates(node, from))
            return false;
    }
    return true;
}

static size_t count_exits(const cc_flow *flow, const cc_node *header) {
    size_t exits = 0;
    for (size_t i = header->position; i < header->loop_end; i++) {
        const cc_nodes next = flow->order.items[i]->successors;
        for (size_t k = 0; k < next.count; k++)
            exits += !cc_loop_holds(header, next.items[k]);
    }
    return exits;
}

static bool is_unconditional(const cc_flow *flow, const cc_node *node) {
    for (const cc_node *loop = node->loop; loop; node = loop, loop = loop->outer) {
        if (!is_in_every_round(loop, node) || count_exits(flow, loop) != 1)
            return false;
    }
    return precedes_every_end(flow, node);
}

/* Going on after a barrier would be a second way into any cycle that avoids it, and PoCL crashes on
 * such a cycle. So these are entered only through the switch. */
static void find_dispatched(cc_printer *printer) {
    const cc_flow flow = cc_flow_of(printer->kernel->function);
    for (size_t i = 0; i < printer->joined_barriers.count; i++) {
        const cc_node *node =
            cc_node_of(&flow, LLVMGetInstructionParent(printer->joined_barriers.items[i]));
        for (cc_node *loop = node->loop; loop; loop = loop->outer) {
            if (!is_in_every_round(loop, node))
                cc_map_put(&printer->dispatched, loop->block, loop);
        }
    }
    for (size_t i = 0; flow.irreducible && i < flow.order.count; i++) {
        cc_node *node = flow.order.items[i];
        for (size_t k = 0; k < node->predecessors.count; k++) {
            if (node->predecessors.items[k]->position >= i)
                cc_map_put(&printer->dispatched, node->block, node);
        }
    }
}

void cc_join_barriers(cc_printer *printer) {
    const cc_flow flow = cc_flow_of(printer->kernel->function);
    cc_values barriers = {0};
    size_t in_loops = 0;
    bool plain = !flow.irreducible;
    for (size_t i = 0; i < flow.order.count; i++) {
        const cc_node *node = flow.order.items[i];
        CC_EACH_INSTRUCTION (instruction, node->block) {
            if (cc_primitive_of(instruction) != CC_BARRIER)
                continue;
            CC_PUSH(barriers, instruction);
            in_loops += node->loop != NULL;
            plain = plain && in_loops <= MOST_IN_LOOPS && is_unconditional(&flow, node);
        }
    }
    if (plain || !barriers.count)
        return;
    /* A variable of a block's own would not outlast the jump out of its braces. */
    for (size_t i = 0; i < barriers.count; i++)
        cc_split_before(barriers.items[i]);
    printer->joined_barriers = barriers;
    find_dispatched(printer);
}
