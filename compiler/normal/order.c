#include "compiler/normal/order.h"

#include "compiler/ir/flow.h"

cc_values cc_in_order(cc_value function) {
    cc_flow flow = cc_flow_of(function);
    cc_values all = {0};
    for (size_t i = 0; i < flow.order.count; i++) {
        CC_EACH_INSTRUCTION (instruction, flow.order.items[i]->block) {
            CC_PUSH(all, instruction);
        }
    }
    cc_map_clear(&flow.nodes);
    return all;
}

void cc_erase_all(cc_values instructions) {
    for (size_t i = instructions.count; i-- > 0;) {
        cc_value instruction = instructions.items[i];
        if (LLVMGetFirstUse(instruction))
            LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
        LLVMInstructionEraseFromParent(instruction);
    }
}

void cc_copy_edges(cc_value from, cc_value to, cc_value (*translate)(void *data, cc_value value),
                   void *data) {
    for (unsigned i = 0; i < LLVMCountIncoming(from); i++) {
        cc_block block = LLVMGetIncomingBlock(from, i);
        cc_value value = translate(data, LLVMGetIncomingValue(from, i));
        LLVMAddIncoming(to, &value, &block, 1);
    }
}
