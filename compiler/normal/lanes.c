#include "compiler/normal/normal.h"

enum { MOST_STEPS = 4 };

/* Whether a lane of the value is the same lane of a load from `pointer`, with only moves of lanes
 * in between. An assignment to a swizzle of three lanes takes three such moves. */
static bool is_unchanged(cc_value value, int lane, cc_value store) {
    const int wanted = lane;
    for (int step = 0; step < MOST_STEPS && lane >= 0; step++) {
        if (cc_opcode(value) == LLVMShuffleVector) {
            const int count = (int)LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(value, 0)));
            lane = LLVMGetMaskValue(value, (unsigned)lane);
            value = LLVMGetOperand(value, lane >= count);
            lane %= count;
        } else if (cc_opcode(value) == LLVMInsertElement) {
            cc_value index = LLVMGetOperand(value, 2);
            if (!LLVMIsAConstantInt(index) || LLVMConstIntGetSExtValue(index) == lane)
                return false;
            value = LLVMGetOperand(value, 0);
        }
    }
    if (lane != wanted || cc_opcode(value) != LLVMLoad ||
        LLVMGetOperand(value, 0) != LLVMGetOperand(store, 1))
        return false;
    do
        value = LLVMGetNextInstruction(value);
    while (cc_opcode(value ? value : store) == LLVMShuffleVector ||
           cc_opcode(value ? value : store) == LLVMInsertElement);
    return value == store;
}

static void store_lane(cc_value store, cc_value index, cc_value lane) {
    LLVMBuilderRef builder = cc_before(store);
    cc_value pointer =
        LLVMBuildInBoundsGEP2(builder, LLVMTypeOf(lane), LLVMGetOperand(store, 1), &index, 1, "");
    cc_value made = LLVMBuildStore(builder, lane, pointer);
    LLVMSetAlignment(made, YK_MIN(LLVMGetAlignment(store), cc_alignment(LLVMTypeOf(lane))));
    LLVMSetVolatile(made, LLVMGetVolatile(store));
}

static void split(cc_value store) {
    cc_value vector = LLVMGetOperand(store, 0);
    if (cc_opcode(vector) == LLVMInsertElement && !LLVMIsAConstantInt(LLVMGetOperand(vector, 2))) {
        cc_value old = LLVMGetOperand(vector, 0);
        if (cc_opcode(old) != LLVMLoad || LLVMGetOperand(old, 0) != LLVMGetOperand(store, 1))
            return;
        store_lane(store, LLVMGetOperand(vector, 2), LLVMGetOperand(vector, 1));
        LLVMInstructionEraseFromParent(store);
        return;
    }
    const int count = (int)YK_MIN(LLVMGetVectorSize(LLVMTypeOf(vector)), 64U);
    uint64_t unchanged = 0;
    for (int lane = 0; lane < count; lane++)
        unchanged |= (uint64_t)is_unchanged(vector, lane, store) << lane;
    for (int lane = 0; unchanged && lane < count; lane++) {
        cc_value index = cc_integer(32, (uint64_t)lane);
        if (!(unchanged >> lane & 1))
            store_lane(store, index, LLVMBuildExtractElement(cc_before(store), vector, index, ""));
    }
    if (unchanged)
        LLVMInstructionEraseFromParent(store);
}

void cc_store_lanes_alone(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value store = all.items[i];
        if (cc_opcode(store) == LLVMStore &&
            cc_kind(LLVMGetOperand(store, 0)) == LLVMVectorTypeKind &&
            cc_space_of(LLVMGetOperand(store, 1)) != CC_PRIVATE)
            split(store);
    }
}
