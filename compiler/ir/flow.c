#include "compiler/ir/flow.h"

cc_node *cc_node_of(const cc_flow *flow, cc_block block) {
    return cc_map_get(&flow->nodes, block);
}

bool cc_dominates(const cc_node *first, const cc_node *second) {
    while (second->position > first->position)
        second = second->dominator;
    return first == second;
}

static cc_node *add_node(cc_flow *flow, cc_block block) {
    cc_node *node = CC_NEW(cc_node, 1);
    node->block = block;
    cc_map_put(&flow->nodes, block, node);
    return node;
}

/* Reverse postorder. Successors are entered last first, which keeps the source's order. */
static void order_blocks(cc_flow *flow, cc_value function) {
    cc_nodes path = {0};
    cc_nodes finished = {0};
    CC_PUSH(path, add_node(flow, LLVMGetEntryBasicBlock(function)));
    while (path.count) {
        cc_node *node = path.items[path.count - 1];
        cc_value branch = LLVMGetBasicBlockTerminator(node->block);
        const size_t left = LLVMGetNumSuccessors(branch) - node->position++;
        if (!left) {
            CC_PUSH(finished, node);
            path.count--;
            continue;
        }
        cc_block next = LLVMGetSuccessor(branch, (unsigned)left - 1);
        if (!cc_node_of(flow, next))
            CC_PUSH(path, add_node(flow, next));
    }
    while (finished.count) {
        cc_node *node = finished.items[--finished.count];
        node->position = flow->order.count;
        CC_PUSH(flow->order, node);
    }
}

static void connect(cc_flow *flow) {
    for (size_t i = 0; i < flow->order.count; i++) {
        cc_node *node = flow->order.items[i];
        cc_value branch = LLVMGetBasicBlockTerminator(node->block);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++) {
            cc_node *next = cc_node_of(flow, LLVMGetSuccessor(branch, k));
            CC_PUSH(node->successors, next);
            CC_PUSH(next->predecessors, node);
        }
    }
}

static cc_node *common_dominator(cc_node *first, cc_node *second) {
    while (first != second) {
        if (first->position > second->position)
            first = first->dominator;
        else
            second = second->dominator;
    }
    return first;
}

/* The iteration of Cooper, Harvey and Kennedy. */
static void find_dominators(cc_flow *flow) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 1; i < flow->order.count; i++) {
            cc_node *node = flow->order.items[i];
            cc_node *found = NULL;
            for (size_t k = 0; k < node->predecessors.count; k++) {
                cc_node *before = node->predecessors.items[k];
                if (before->dominator || before->position == 0)
                    found = found ? common_dominator(found, before) : before;
            }
            changed |= found != node->dominator;
            node->dominator = found;
        }
    }
}

/* Walks back from the edges that return to the header. Inner loops are known already. */
static void find_loop(cc_flow *flow, cc_node *header) {
    cc_nodes pending = {0};
    for (size_t i = 0; i < header->predecessors.count; i++) {
        cc_node *before = header->predecessors.items[i];
        if (cc_dominates(header, before))
            CC_PUSH(pending, before);
        else
            flow->irreducible |= before->position > header->position;
    }
    if (pending.count)
        header->loop = header;
    while (pending.count) {
        cc_node *node = pending.items[--pending.count];
        if (node->loop) {
            for (node = node->loop; node->outer;)
                node = node->outer;
            if (node == header)
                continue;
            node->outer = header;
        } else {
            node->loop = header;
        }
        for (size_t i = 0; i < node->predecessors.count; i++)
            CC_PUSH(pending, node->predecessors.items[i]);
    }
}

/* `members` has, at each header's old position, the blocks and inner loops directly in its loop. */
static void place(const cc_nodes *level, const cc_nodes *members, cc_nodes *order) {
    for (size_t i = 0; i < level->count; i++) {
        cc_node *node = level->items[i];
        const cc_nodes *inner = &members[node->position];
        node->position = order->count;
        CC_PUSH(*order, node);
        if (node->loop == node) {
            place(inner, members, order);
            node->loop_end = order->count;
        }
    }
}

static void gather_loops(cc_flow *flow) {
    cc_nodes *members = CC_NEW(cc_nodes, flow->order.count);
    cc_nodes outermost = {0};
    for (size_t i = 0; i < flow->order.count; i++) {
        cc_node *node = flow->order.items[i];
        const cc_node *around = node->loop == node ? node->outer : node->loop;
        cc_nodes *level = around ? &members[around->position] : &outermost;
        CC_PUSH(*level, node);
    }
    flow->order.count = 0;
    place(&outermost, members, &flow->order);
}

cc_flow cc_flow_of(cc_value function) {
    cc_flow flow = {0};
    order_blocks(&flow, function);
    connect(&flow);
    find_dominators(&flow);
    for (size_t i = flow.order.count; i-- > 0;)
        find_loop(&flow, flow.order.items[i]);
    gather_loops(&flow);
    return flow;
}
