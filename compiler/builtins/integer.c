/* The integer functions. Those that indices use become plain instructions, which facts follow. */
#include "compiler/builtins/expand.h"

static unsigned width(const cc_use *use) {
    return cc_bits(use->element);
}

static cc_value shift_right(const cc_use *use, cc_value x, unsigned count) {
    return LLVMBuildBinOp(use->builder, use->is_signed ? LLVMAShr : LLVMLShr, x,
                          cc_integer_like(x, count), "");
}

static cc_value smaller(const cc_use *use) {
    return cc_smaller(use->builder, use->arguments[0], use->arguments[1], use->is_signed);
}

static cc_value larger(const cc_use *use) {
    return cc_larger(use->builder, use->arguments[0], use->arguments[1], use->is_signed);
}

static cc_value clamp(const cc_use *use) {
    return cc_smaller(use->builder, larger(use), use->arguments[2], use->is_signed);
}

static cc_value magnitude(const cc_use *use) {
    cc_value x = use->arguments[0];
    return use->is_signed ? cc_larger(use->builder, x, LLVMBuildNeg(use->builder, x, ""), true) : x;
}

static cc_value difference(const cc_use *use) {
    cc_value high = larger(use);
    return LLVMBuildSub(use->builder, high, smaller(use), "");
}

/* The variant is LLVMAdd or LLVMSub. The first operand is clamped to where the result fits. */
static cc_value saturate(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value x = use->arguments[0], y = use->arguments[1];
    const bool adds = use->variant == LLVMAdd;
    if (use->is_signed) {
        const LLVMOpcode undo = adds ? LLVMSub : LLVMAdd;
        cc_value positive = cc_larger(builder, y, cc_integer_like(y, 0), true);
        cc_value negative = cc_smaller(builder, y, cc_integer_like(y, 0), true);
        cc_value least = LLVMBuildBinOp(builder, undo, cc_lowest(width(use), true),
                                        adds ? negative : positive, "");
        cc_value most = LLVMBuildBinOp(builder, undo, cc_highest(width(use), true),
                                       adds ? positive : negative, "");
        x = cc_smaller(builder, cc_larger(builder, x, least, true), most, true);
    } else {
        x = adds ? cc_smaller(builder, x, LLVMBuildNot(builder, y, ""), false) : larger(use);
    }
    return LLVMBuildBinOp(builder, (LLVMOpcode)use->variant, x, y, "");
}

/* The variant is whether it rounds up. */
static cc_value mean(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value x = use->arguments[0], y = use->arguments[1];
    cc_value half_of_odd = shift_right(use, LLVMBuildXor(builder, x, y, ""), 1);
    if (use->variant)
        return LLVMBuildSub(builder, LLVMBuildOr(builder, x, y, ""), half_of_odd, "");
    return LLVMBuildAdd(builder, LLVMBuildAnd(builder, x, y, ""), half_of_odd, "");
}

/* The variant is whether it counts from the top. */
static cc_value count_zeros(const cc_use *use) {
    return cc_call_intrinsic(use->builder, use->variant ? "llvm.ctlz" : "llvm.cttz",
                             (cc_value[]){use->arguments[0], cc_integer(1, 0)}, 2);
}

static cc_value count_ones(const cc_use *use) {
    return cc_unary(use->builder, "llvm.ctpop", use->arguments[0]);
}

static cc_value doubled(const cc_use *use, unsigned argument) {
    return cc_resize(use->builder, use->arguments[argument], 2 * width(use), use->is_signed);
}

static cc_value full_product(const cc_use *use) {
    cc_value x = doubled(use, 0);
    return LLVMBuildMul(use->builder, x, doubled(use, 1), "");
}

static cc_value plus_third(const cc_use *use, cc_value product) {
    return use->count > 2 ? LLVMBuildAdd(use->builder, product, use->arguments[2], "") : product;
}

static cc_value low_product(const cc_use *use) {
    return plus_third(use, LLVMBuildMul(use->builder, use->arguments[0], use->arguments[1], ""));
}

static cc_value high_product(const cc_use *use) {
    if (width(use) >= 32)
        return plus_third(use, cc_call_typed(use->builder, "mul_hi", use->is_signed, use->result,
                                             use->arguments, 2));
    cc_value high = shift_right(use, full_product(use), width(use));
    return plus_third(use, cc_resize(use->builder, high, width(use), false));
}

static cc_value saturated_product(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    const unsigned bits = width(use);
    const bool is_signed = use->is_signed;
    if (bits == 64)
        return cc_call_typed(builder, "mad_sat", is_signed, use->result, use->arguments, 3);
    cc_value product = full_product(use);
    cc_value sum = LLVMBuildAdd(builder, product, doubled(use, 2), "");
    cc_value least = cc_resize(builder, cc_lowest(bits, is_signed), 2 * bits, is_signed);
    cc_value most = cc_resize(builder, cc_highest(bits, is_signed), 2 * bits, is_signed);
    sum = cc_smaller(builder, cc_larger(builder, sum, least, is_signed), most, is_signed);
    return cc_resize(builder, sum, bits, false);
}

static cc_value rotate(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    if (width(use) >= 32)
        return cc_call_typed(builder, "rotate", false, use->result, use->arguments, 2);
    cc_value x = use->arguments[0], count = use->arguments[1];
    cc_value mask = cc_integer_like(x, width(use) - 1);
    cc_value left = LLVMBuildShl(builder, x, LLVMBuildAnd(builder, count, mask, ""), "");
    cc_value back = LLVMBuildAnd(builder, LLVMBuildNeg(builder, count, ""), mask, "");
    return LLVMBuildOr(builder, left, LLVMBuildLShr(builder, x, back, ""), "");
}

static cc_value upsample(const cc_use *use) {
    cc_value high = doubled(use, 0);
    high = LLVMBuildShl(use->builder, high, cc_integer_like(high, width(use)), "");
    return LLVMBuildOr(use->builder, high,
                       cc_resize(use->builder, use->arguments[1], 2 * width(use), false), "");
}

enum { INTEGERS = CC_OF_INTEGERS | CC_BY_LANE, NUMBERS = INTEGERS | CC_OF_REALS | CC_AS_FLOAT };

const cc_builtin cc_integer_builtins[] = {
    {"min", 2, NUMBERS, smaller, 0},
    {"max", 2, NUMBERS, larger, 0},
    {"fmin", 2, NUMBERS, smaller, 0},
    {"fmax", 2, NUMBERS, larger, 0},
    {"clamp", 3, NUMBERS, clamp, 0},
    {"abs", 1, INTEGERS, magnitude, 0},
    {"abs_diff", 2, INTEGERS, difference, 0},
    {"add_sat", 2, INTEGERS, saturate, LLVMAdd},
    {"sub_sat", 2, INTEGERS, saturate, LLVMSub},
    {"hadd", 2, INTEGERS, mean, false},
    {"rhadd", 2, INTEGERS, mean, true},
    {"clz", 1, INTEGERS, count_zeros, true},
    {"ctz", 1, INTEGERS, count_zeros, false},
    {"popcount", 1, INTEGERS, count_ones, 0},
    {"mul24", 2, INTEGERS, low_product, 0},
    {"mad24", 3, INTEGERS, low_product, 0},
    {"mul_hi", 2, INTEGERS, high_product, 0},
    {"mad_hi", 3, INTEGERS, high_product, 0},
    {"mad_sat", 3, INTEGERS, saturated_product, 0},
    {"rotate", 2, INTEGERS, rotate, 0},
    {"upsample", 2, INTEGERS, upsample, 0},
    {0},
};
