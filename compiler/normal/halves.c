/* A float has more than twice a half's digits, so that a sum, product, quotient or root that is
 * rounded to float and then to half is rounded correctly. */
#include "compiler/normal/normal.h"

static bool is_half(cc_type type) {
    return LLVMGetTypeKind(type) == LLVMHalfTypeKind;
}

/* Rounds to the neighbour whose last bit is odd, after which rounding to half is right. */
static cc_value narrow_to_odd(LLVMBuilderRef builder, cc_value exact) {
    cc_value nearest = LLVMBuildFPTrunc(builder, exact, cc_real_type(32), "");
    cc_value back = LLVMBuildFPExt(builder, nearest, cc_real_type(64), "");
    cc_value beyond =
        LLVMBuildFCmp(builder, LLVMRealOGT, cc_call_intrinsic(builder, "llvm.fabs", &back, 1),
                      cc_call_intrinsic(builder, "llvm.fabs", &exact, 1), "");
    cc_value inexact = LLVMBuildFCmp(builder, LLVMRealONE, back, exact, "");
    cc_type word = cc_integer_type(32);
    cc_value bits = LLVMBuildSub(builder, LLVMBuildBitCast(builder, nearest, word, ""),
                                 LLVMBuildZExt(builder, beyond, word, ""), "");
    bits = LLVMBuildOr(builder, bits, LLVMBuildZExt(builder, inexact, word, ""), "");
    return LLVMBuildBitCast(builder, bits, cc_real_type(32), "");
}

static bool computes_with_halves(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMStore || opcode == LLVMPHI || opcode == LLVMSelect ||
        opcode == LLVMBitCast || opcode == LLVMExtractElement || opcode == LLVMInsertElement ||
        opcode == LLVMExtractValue || opcode == LLVMFreeze || opcode == LLVMAtomicRMW ||
        !LLVMGetNumOperands(instruction) ||
        (opcode == LLVMCall && !cc_starts(cc_callee(instruction), "llvm.")))
        return false;
    cc_type from = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    cc_type to = LLVMTypeOf(instruction);
    if (opcode == LLVMFPExt || opcode == LLVMFPTrunc)
        return cc_bits(from) + cc_bits(to) == 16 + 64;
    return is_half(from) || is_half(to);
}

static cc_value in_floats(cc_value instruction) {
    LLVMBuilderRef builder = cc_before(instruction);
    const bool call = cc_opcode(instruction) == LLVMCall;
    const int count = YK_MIN(LLVMGetNumOperands(instruction) - call, 3);
    cc_value operands[3] = {0};
    for (int i = 0; i < count; i++) {
        operands[i] = LLVMGetOperand(instruction, i);
        if (is_half(LLVMTypeOf(operands[i])))
            operands[i] = LLVMBuildFPExt(builder, operands[i], cc_real_type(32), "");
    }
    if (cc_opcode(instruction) == LLVMFPTrunc)
        return narrow_to_odd(builder, operands[0]);
    cc_type type = LLVMTypeOf(instruction);
    if (!call)
        return cc_build_like(instruction, operands, is_half(type) ? cc_real_type(32) : type);
    const char *name = cc_callee(instruction);
    return cc_call_intrinsic(builder, cc_format("%.*s", (int)(strrchr(name, '.') - name), name),
                             operands, (unsigned)count);
}

void cc_widen_halves(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        if (!computes_with_halves(instruction))
            continue;
        cc_value result = in_floats(instruction);
        if (is_half(LLVMTypeOf(instruction)))
            result = LLVMBuildFPTrunc(cc_before(instruction), result, cc_real_type(16), "");
        cc_replace(instruction, result);
    }
}
