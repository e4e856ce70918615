#include "compiler/host/build.h"

cc_block cc_new_block(cc_value function) {
    return LLVMAppendBasicBlockInContext(cc_context(), function, "");
}

cc_value cc_new_variable(cc_value function, cc_type type) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(cc_context());
    cc_block entry = LLVMGetEntryBasicBlock(function);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    cc_value variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

cc_value cc_read_variable(LLVMBuilderRef builder, cc_value variable) {
    return LLVMBuildLoad2(builder, LLVMGetAllocatedType(variable), variable, "");
}

cc_value cc_byte_offset(LLVMBuilderRef builder, cc_value pointer, cc_value bytes) {
    return LLVMBuildGEP2(builder, cc_integer_type(8), pointer, &bytes, 1, "");
}

cc_value cc_load(LLVMBuilderRef builder, cc_type type, cc_value pointer, unsigned alignment) {
    cc_value load = LLVMBuildLoad2(builder, type, pointer, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

cc_value cc_store(LLVMBuilderRef builder, cc_value value, cc_value pointer, unsigned alignment) {
    cc_value store = LLVMBuildStore(builder, value, pointer);
    LLVMSetAlignment(store, alignment);
    return store;
}

cc_value cc_accessed_pointer(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg)
        return LLVMGetOperand(instruction, 0);
    return opcode == LLVMStore ? LLVMGetOperand(instruction, 1) : NULL;
}

cc_type cc_accessed_type(cc_value access) {
    return LLVMTypeOf(cc_opcode(access) == LLVMStore ? LLVMGetOperand(access, 0) : access);
}

bool cc_is_atomic(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMStore)
        return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    return opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
}

bool cc_is_division(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

bool cc_is_long_division(cc_value instruction) {
    return cc_is_division(instruction) && cc_kind(instruction) == LLVMIntegerTypeKind &&
           cc_bits(LLVMTypeOf(instruction)) > 32 &&
           !LLVMIsAConstant(LLVMGetOperand(instruction, 1));
}

cc_values cc_users(cc_value value) {
    cc_values users = {0};
    CC_EACH(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse) {
        CC_PUSH(users, LLVMGetUser(use));
    }
    return users;
}

unsigned cc_input_count(cc_value instruction) {
    return (unsigned)LLVMGetNumOperands(instruction) - (cc_opcode(instruction) == LLVMCall);
}

cc_value cc_insert_copy(LLVMBuilderRef builder, cc_value instruction, const cc_value *inputs) {
    cc_value copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < cc_input_count(instruction); i++)
        LLVMSetOperand(copy, i, inputs[i]);
    LLVMInsertIntoBuilder(builder, copy);
    return copy;
}

static cc_value rebuild_call(LLVMBuilderRef builder, cc_value call, cc_value *operands) {
    static const char *const by_lane[] = {"fma",   "fabs",     "sqrt",     "floor",    "ceil",
                                          "trunc", "rint",     "copysign", "minnum",   "maxnum",
                                          "ctlz",  "cttz",     "ctpop",    "smin",     "smax",
                                          "umin",  "umax",     "abs",      "fshl",     "fshr",
                                          "bswap", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"};
    const char *callee = cc_callee(call);
    if (!cc_starts(callee, "llvm."))
        return NULL;
    const char *name = callee + strlen("llvm.");
    for (size_t i = 0; i < YK_COUNT(by_lane); i++) {
        if (!cc_starts(name, by_lane[i]) || name[strlen(by_lane[i])] != '.')
            continue;
        const unsigned count = cc_input_count(call);
        /* The second operand of ctlz, cttz and abs says whether some input gives poison. */
        if (LLVMTypeOf(LLVMGetOperand(call, count - 1)) == cc_integer_type(1) && count == 2 &&
            LLVMTypeOf(call) != cc_integer_type(1))
            operands[1] = cc_integer(1, 0);
        return cc_call_intrinsic(builder, cc_format("llvm.%s", by_lane[i]), operands, count);
    }
    return NULL;
}

cc_value cc_rebuild(LLVMBuilderRef builder, cc_value instruction, cc_type type,
                    cc_value *operands) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (LLVMIsABinaryOperator(instruction))
        return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(builder, opcode, operands[0], type, "");
    switch (opcode) {
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, operands[0], "");
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), operands[0], operands[1],
                             "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1],
                             "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(instruction), operands[0],
                             operands + 1, cc_input_count(instruction) - 1, "");
    case LLVMCall:
        return rebuild_call(builder, instruction, operands);
    default:
        return NULL;
    }
}
