/* The conversions, convert_TYPEn[_sat][_ROUNDING]. */
#include "compiler/builtins/expand.h"

static const char *const suffixes[] = {
    [CC_TO_NEAREST] = "_rte", [CC_TO_ZERO] = "_rtz", [CC_UPWARD] = "_rtp", [CC_DOWNWARD] = "_rtn"};

bool cc_read_rounding(const char *suffix, cc_rounding *rounding) {
    for (cc_rounding each = CC_TO_NEAREST; each <= CC_DOWNWARD; each++) {
        if (strcmp(suffix, suffixes[each]) == 0) {
            *rounding = each;
            return true;
        }
    }
    return *suffix == '\0';
}

static cc_value call_conversion(LLVMBuilderRef builder, cc_value x, bool is_signed, cc_type type,
                                cc_rounding rounding) {
    const char *name = cc_bits(type) == 16 ? "half" : cc_bits(type) == 32 ? "float" : "double";
    return cc_call_typed(builder, cc_format("convert_%s%s", name, suffixes[rounding]), is_signed,
                         type, &x, 1);
}

/* Two roundings in one direction equal one. So do two to nearest of an integer, since a float
 * holds every integer that is finite as a half. */
static cc_value round_to_half(LLVMBuilderRef builder, cc_value x, bool is_signed,
                              cc_rounding rounding) {
    cc_type half = cc_real_type(16);
    if (rounding == CC_TO_NEAREST && cc_kind(x) == LLVMDoubleTypeKind)
        return call_conversion(builder, x, false, half, rounding);
    x = cc_round_to_real(builder, x, is_signed, cc_real_type(32), rounding);
    return rounding == CC_TO_NEAREST ? LLVMBuildFPTrunc(builder, x, half, "")
                                     : call_conversion(builder, x, false, half, rounding);
}

cc_value cc_round_to_real(LLVMBuilderRef builder, cc_value x, bool is_signed, cc_type type,
                          cc_rounding rounding) {
    if (LLVMTypeOf(x) == type)
        return x;
    if (cc_bits(type) == 16)
        return round_to_half(builder, x, is_signed, rounding);
    x = cc_widen_half(builder, x);
    const bool is_real = cc_is_real(LLVMTypeOf(x));
    const bool exact = cc_bits(LLVMTypeOf(x)) < cc_bits(type) || LLVMTypeOf(x) == type;
    if (!exact && rounding != CC_TO_NEAREST)
        return call_conversion(builder, x, is_signed, type, rounding);
    if (is_real)
        return LLVMBuildFPCast(builder, x, type, "");
    return LLVMBuildCast(builder, is_signed ? LLVMSIToFP : LLVMUIToFP, x, type, "");
}

/* Clamps an integer to the range of another integer type, and gives it that type. */
static cc_value saturate(LLVMBuilderRef builder, cc_value x, bool is_signed, unsigned bits,
                         bool to_signed) {
    const unsigned own = cc_bits(LLVMTypeOf(x));
    if (is_signed && (!to_signed || bits < own))
        x = cc_larger(builder, x, cc_resize(builder, cc_lowest(bits, to_signed), own, true), true);
    if (bits - to_signed < own - is_signed)
        x = cc_smaller(builder, x, cc_resize(builder, cc_highest(bits, to_signed), own, false),
                       is_signed);
    return cc_resize(builder, x, bits, is_signed);
}

static cc_value round_to_integer(const cc_use *use, bool to_signed, bool saturated,
                                 cc_rounding rounding) {
    static const char *const roundings[] = {
        [CC_TO_NEAREST] = "llvm.rint", [CC_UPWARD] = "llvm.ceil", [CC_DOWNWARD] = "llvm.floor"};
    LLVMBuilderRef builder = use->builder;
    cc_value x = cc_widen_half(builder, use->arguments[0]);
    if (rounding != CC_TO_ZERO)
        x = cc_unary(builder, roundings[rounding], x);
    const unsigned bits = cc_bits(use->result);
    /* As for a cast: a constant saturates, and anything else becomes a plain conversion. */
    if (!saturated)
        return cc_call(builder,
                       cc_format("llvm.fpto%ci.sat.i%u.f%u", to_signed ? 's' : 'u', bits,
                                 cc_bits(LLVMTypeOf(x))),
                       use->result, &x, 1);
    const bool through_signed = to_signed || bits < 32;
    const char *name =
        cc_format("convert_%s%s_sat", through_signed ? "" : "u", bits == 64 ? "long" : "int");
    x = cc_call_typed(builder, name, false, cc_integer_type(bits == 64 ? 64 : 32), &x, 1);
    return saturate(builder, x, through_signed, bits, to_signed);
}

static cc_value convert(const cc_use *use) {
    const bool to_real = cc_is_real(use->result), to_signed = use->rest[0] != 'u';
    const char *suffix = use->rest + strcspn(use->rest, "_");
    const bool saturated = cc_starts(suffix, "_sat");
    cc_rounding rounding = to_real ? CC_TO_NEAREST : CC_TO_ZERO;
    if (!cc_read_rounding(saturated ? suffix + strlen("_sat") : suffix, &rounding) ||
        (!to_real && LLVMGetTypeKind(use->result) != LLVMIntegerTypeKind))
        return NULL;
    cc_value x = use->arguments[0];
    if (to_real)
        return cc_round_to_real(use->builder, x, use->is_signed, use->result, rounding);
    if (cc_is_real(use->element))
        return round_to_integer(use, to_signed, saturated, rounding);
    if (saturated)
        return saturate(use->builder, x, use->is_signed, cc_bits(use->result), to_signed);
    return cc_resize(use->builder, x, cc_bits(use->result), use->is_signed);
}

enum { NUMBERS = CC_OF_INTEGERS | CC_OF_REALS | CC_BY_LANE };

const cc_builtin cc_conversion_builtins[] = {
    {"convert_*", 1, NUMBERS, convert, 0},
    {0},
};
