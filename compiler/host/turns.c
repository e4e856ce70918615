/* A loop that strides over the whole range reads one short piece of memory in each round, and the
 * next far away. If the gangs take turns at each round, they read it in order, as a GPU does. */
#include "compiler/host/build.h"
#include "compiler/host/prepare.h"
#include "compiler/host/regions.h"
#include "compiler/ir/flow.h"

enum { DEEPEST_STEP = 5 };

/* Whether the value is computed from the size of the range. */
static bool spans_range(cc_value value, unsigned depth) {
    const cc_primitive primitive = cc_primitive_of(value);
    if (primitive == CC_GLOBAL_SIZE || primitive == CC_GROUP_COUNT)
        return true;
    if (depth == DEEPEST_STEP || !(LLVMIsABinaryOperator(value) || LLVMIsACastInst(value)) ||
        cc_is_division(value))
        return false;
    for (unsigned i = 0; i < cc_input_count(value); i++) {
        if (spans_range(LLVMGetOperand(value, i), depth + 1))
            return true;
    }
    return false;
}

/* Returns the header's first instruction after its phis if one of them strides, and else NULL. */
static cc_value striding_start(const cc_flow *flow, const cc_node *header) {
    bool strides = false;
    cc_value phi = LLVMGetFirstInstruction(header->block);
    for (; cc_opcode(phi) == LLVMPHI; phi = LLVMGetNextInstruction(phi)) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            const cc_node *from = cc_node_of(flow, LLVMGetIncomingBlock(phi, i));
            strides |=
                from && cc_loop_holds(header, from) && spans_range(LLVMGetIncomingValue(phi, i), 0);
        }
    }
    return strides ? phi : NULL;
}

/* A round that has loops or barriers of its own is long enough for the distance not to matter. */
static bool is_short(const cc_flow *flow, const cc_node *header) {
    for (size_t i = header->position; i < header->loop_end; i++) {
        CC_EACH_INSTRUCTION (instruction, flow->order.items[i]->block) {
            if (flow->order.items[i]->loop != header || cc_primitive_of(instruction) >= CC_FENCE)
                return false;
        }
    }
    return true;
}

void cc_add_turns(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (cc_opcode(all.items[i]) == LLVMAlloca)
            return; /* Each gang would need its own arrays. */
    }
    const cc_flow flow = cc_flow_of(function);
    for (size_t i = 0; i < flow.order.count; i++) {
        const cc_node *node = flow.order.items[i];
        cc_value start = node->loop == node ? striding_start(&flow, node) : NULL;
        if (start && is_short(&flow, node))
            cc_call(cc_before(start), cc_primitive_name(CC_BARRIER), cc_void_type(),
                    (cc_value[]){cc_integer(32, CC_TURN)}, 1);
    }
}
