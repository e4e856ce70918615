/* Fences and atomics. One thread runs a whole group, so only global memory needs either. */
#include "compiler/host/regions.h"

enum { GLOBAL_FENCE = 2 };

static cc_value combine(LLVMBuilderRef builder, cc_value atomic, cc_value old) {
    cc_value in[] = {old, LLVMGetOperand(atomic, 1)};
    switch (LLVMGetAtomicRMWBinOp(atomic)) {
    case LLVMAtomicRMWBinOpAdd:
        return LLVMBuildAdd(builder, in[0], in[1], "");
    case LLVMAtomicRMWBinOpSub:
        return LLVMBuildSub(builder, in[0], in[1], "");
    case LLVMAtomicRMWBinOpAnd:
        return LLVMBuildAnd(builder, in[0], in[1], "");
    case LLVMAtomicRMWBinOpOr:
        return LLVMBuildOr(builder, in[0], in[1], "");
    case LLVMAtomicRMWBinOpXor:
        return LLVMBuildXor(builder, in[0], in[1], "");
    case LLVMAtomicRMWBinOpFAdd:
        return LLVMBuildFAdd(builder, in[0], in[1], "");
    case LLVMAtomicRMWBinOpMin:
        return cc_call_intrinsic(builder, "llvm.smin", in, 2);
    case LLVMAtomicRMWBinOpMax:
        return cc_call_intrinsic(builder, "llvm.smax", in, 2);
    case LLVMAtomicRMWBinOpUMin:
        return cc_call_intrinsic(builder, "llvm.umin", in, 2);
    case LLVMAtomicRMWBinOpUMax:
        return cc_call_intrinsic(builder, "llvm.umax", in, 2);
    default:
        return in[1];
    }
}

static void make_plain(cc_value atomic) {
    const LLVMOpcode opcode = cc_opcode(atomic);
    if (opcode == LLVMLoad || opcode == LLVMStore) {
        LLVMSetOrdering(atomic, LLVMAtomicOrderingUnordered);
        return;
    }
    LLVMBuilderRef builder = cc_before(atomic);
    cc_value pointer = cc_accessed_pointer(atomic);
    cc_value operand = LLVMGetOperand(atomic, 1);
    cc_value old = LLVMBuildLoad2(builder, LLVMTypeOf(operand), pointer, "");
    if (opcode == LLVMAtomicRMW) {
        LLVMBuildStore(builder, combine(builder, atomic, old), pointer);
        cc_replace(atomic, old);
        return;
    }
    cc_value equal = LLVMBuildICmp(builder, LLVMIntEQ, old, operand, "");
    LLVMBuildStore(builder, LLVMBuildSelect(builder, equal, LLVMGetOperand(atomic, 2), old, ""),
                   pointer);
    cc_value pair = LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(atomic)), old, 0, "");
    cc_replace(atomic, LLVMBuildInsertValue(builder, pair, equal, 1, ""));
}

static bool orders_global_memory(cc_value fence) {
    cc_value flags = LLVMGetOperand(fence, 0);
    return !LLVMIsAConstantInt(flags) || (LLVMConstIntGetZExtValue(flags) & GLOBAL_FENCE);
}

void cc_lower_ordering(const cc_gang *gang) {
    const cc_values all = cc_instructions(gang->function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        const cc_primitive primitive = cc_primitive_of(instruction);
        if (primitive == CC_FENCE && orders_global_memory(instruction))
            LLVMBuildFence(cc_before(instruction), LLVMAtomicOrderingSequentiallyConsistent, false,
                           "");
        if (primitive == CC_FENCE || primitive == CC_SUB_GROUP_BARRIER) {
            LLVMInstructionEraseFromParent(instruction);
        } else if (cc_is_atomic(instruction)) {
            const cc_space space = cc_space_of(cc_accessed_pointer(instruction));
            if (space == CC_LOCAL || space == CC_PRIVATE)
                make_plain(instruction);
        }
    }
}
