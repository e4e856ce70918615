/* Arithmetic that must give the same bits in a vector lane as alone, and never trap. */
#include "compiler/host/build.h"
#include "compiler/host/prepare.h"

/* Divides by 1 in place of 0 and -1. The test does not look at the dividend, so that it leaves a
 * loop whenever the divisor does. */
static void guard_division(cc_value division) {
    const LLVMOpcode opcode = cc_opcode(division);
    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    cc_value divisor = LLVMGetOperand(division, 1);
    if (LLVMIsAConstantInt(divisor) && !LLVMIsNull(divisor) &&
        LLVMConstIntGetSExtValue(divisor) != -1)
        return;
    LLVMBuilderRef builder = cc_before(division);
    cc_value one = LLVMConstInt(LLVMTypeOf(division), 1, false);
    cc_value minus_one = LLVMConstAllOnes(LLVMTypeOf(division));
    divisor = LLVMBuildFreeze(builder, divisor, "");
    cc_value shifted = is_signed ? LLVMBuildAdd(builder, divisor, one, "") : divisor;
    cc_value harmless = LLVMBuildICmp(builder, LLVMIntUGT, shifted, one, "");
    cc_value result = LLVMBuildBinOp(builder, opcode, LLVMGetOperand(division, 0),
                                     LLVMBuildSelect(builder, harmless, divisor, one, ""), "");
    if (opcode == LLVMSDiv) {
        cc_value negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, minus_one, "");
        result = LLVMBuildMul(builder, result,
                              LLVMBuildSelect(builder, negates, minus_one, one, ""), "");
    }
    cc_replace(division, result);
}

static cc_value with(LLVMBuilderRef builder, LLVMOpcode opcode, cc_value bits, uint32_t constant) {
    return LLVMBuildBinOp(builder, opcode, bits, cc_integer(32, constant), "");
}

static cc_value if_below(LLVMBuilderRef builder, cc_value bits, uint32_t limit, cc_value then,
                         cc_value otherwise) {
    return LLVMBuildSelect(builder,
                           LLVMBuildICmp(builder, LLVMIntULT, bits, cc_integer(32, limit), ""),
                           then, otherwise, "");
}

/* Takes the bits as a float, and gives the bits of the result. */
static cc_value as_float(LLVMBuilderRef builder, LLVMOpcode opcode, cc_value bits,
                         double constant) {
    cc_value real = LLVMBuildBitCast(builder, bits, cc_real_type(32), "");
    real = LLVMBuildBinOp(builder, opcode, real, LLVMConstReal(cc_real_type(32), constant), "");
    return LLVMBuildBitCast(builder, real, cc_integer_type(32), "");
}

static cc_value extend_half(LLVMBuilderRef builder, cc_value half) {
    cc_value bits = LLVMBuildZExt(builder, LLVMBuildBitCast(builder, half, cc_integer_type(16), ""),
                                  cc_integer_type(32), "");
    cc_value sign = with(builder, LLVMShl, with(builder, LLVMAnd, bits, 0x8000), 16);
    cc_value size = with(builder, LLVMShl, with(builder, LLVMAnd, bits, 0x7FFF), 13);
    size = if_below(builder, size, 0x0F800000, as_float(builder, LLVMFMul, size, 0x1p112),
                    with(builder, LLVMOr, size, 0x7F800000));
    return LLVMBuildBitCast(builder, LLVMBuildOr(builder, sign, size, ""), cc_real_type(32), "");
}

/* Adding 0.5 leaves a subnormal half, rounded to even, in a float's lowest bits. */
static cc_value truncate_to_half(LLVMBuilderRef builder, cc_value real) {
    cc_value bits = LLVMBuildBitCast(builder, real, cc_integer_type(32), "");
    cc_value sign = with(builder, LLVMAnd, with(builder, LLVMLShr, bits, 16), 0x8000);
    cc_value size = with(builder, LLVMAnd, bits, 0x7FFFFFFF);
    cc_value subnormal = with(builder, LLVMSub, as_float(builder, LLVMFAdd, size, 0.5), 0x3F000000);
    cc_value odd = with(builder, LLVMAnd, with(builder, LLVMLShr, size, 13), 1);
    cc_value rebiased = with(builder, LLVMSub, size, 0x38000000 - 0xFFF);
    cc_value normal = with(builder, LLVMLShr, LLVMBuildAdd(builder, rebiased, odd, ""), 13);
    cc_value large =
        if_below(builder, size, 0x7F800001, cc_integer(32, 0x7C00), cc_integer(32, 0x7E00));
    size = if_below(builder, size, 0x38800000, subnormal,
                    if_below(builder, size, 0x47800000, normal, large));
    bits = LLVMBuildTrunc(builder, LLVMBuildOr(builder, sign, size, ""), cc_integer_type(16), "");
    return LLVMBuildBitCast(builder, bits, cc_real_type(16), "");
}

static cc_value settle_real(cc_value instruction, const cc_cpu *cpu) {
    LLVMBuilderRef builder = cc_before(instruction);
    cc_value in[3] = {0};
    for (unsigned i = 0; i < cc_input_count(instruction); i++)
        in[i] = LLVMGetOperand(instruction, i);
    if (cc_starts(cc_callee(instruction), "llvm.fmuladd."))
        return cpu->has_fma
                   ? cc_call_intrinsic(builder, "llvm.fma", in, 3)
                   : LLVMBuildFAdd(builder, LLVMBuildFMul(builder, in[0], in[1], ""), in[2], "");
    if (!cpu->converts_halves && cc_opcode(instruction) == LLVMFPExt &&
        cc_kind(in[0]) == LLVMHalfTypeKind)
        return LLVMBuildFPCast(builder, extend_half(builder, in[0]), LLVMTypeOf(instruction), "");
    if (!cpu->converts_halves && cc_opcode(instruction) == LLVMFPTrunc &&
        cc_kind(instruction) == LLVMHalfTypeKind)
        return truncate_to_half(builder, in[0]);
    return cc_rebuild(builder, instruction, LLVMTypeOf(instruction), in);
}

void cc_settle_arithmetic(cc_value instruction, const cc_cpu *cpu) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (cc_is_division(instruction)) {
        guard_division(instruction);
    } else if ((cc_is_real(LLVMTypeOf(instruction)) || opcode == LLVMFCmp) && opcode != LLVMPHI &&
               cc_input_count(instruction) <= 3) {
        cc_value settled = settle_real(instruction, cpu);
        if (settled)
            cc_replace(instruction, settled);
    }
}
