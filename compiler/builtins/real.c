/* The math and common functions. */
#include "compiler/builtins/expand.h"
#include "compiler/builtins/primitives.h"

#include <float.h>
#include <math.h>

static cc_value call_named(const cc_use *use, const char *name, unsigned count) {
    return cc_call_typed(use->builder, name, false, use->result, use->arguments, count);
}

/* The exponent of pow or pown if it is a small constant, and else 0. */
static double small_exponent(const cc_use *use) {
    enum { LARGEST = 4 }; /* Its products are within 7 ulp. */
    if (strcmp(use->name, "pow") != 0 && strcmp(use->name, "pown") != 0)
        return 0;
    cc_value exponent = use->arguments[1];
    LLVMBool inexact = false;
    double value = 0;
    if (LLVMIsAConstantInt(exponent))
        value = (double)LLVMConstIntGetSExtValue(exponent);
    else if (LLVMIsAConstantFP(exponent))
        value = LLVMConstRealGetDouble(exponent, &inexact);
    return fabs(value) <= LARGEST && (value == (int)value || value == 0.5) ? value : 0;
}

static cc_value small_power(LLVMBuilderRef builder, cc_value x, double exponent) {
    if (exponent == 0.5) { /* Unlike sqrt, pow makes -0 and -infinity positive. */
        cc_value base =
            LLVMBuildSelect(builder, cc_is_infinite(builder, x), cc_real_like(x, INFINITY), x, "");
        return cc_unary(builder, "llvm.fabs", cc_unary(builder, "llvm.sqrt", base));
    }
    if (exponent < 0)
        x = LLVMBuildFDiv(builder, cc_real_like(x, 1), x, "");
    cc_value product = x;
    for (int factors = 1; factors < fabs(exponent); factors++)
        product = LLVMBuildFMul(builder, product, x, "");
    return product;
}

static cc_value primitive(const cc_use *use) {
    const double exponent = small_exponent(use);
    if (exponent != 0)
        return small_power(use->builder, use->arguments[0], exponent);
    return call_named(use, use->name, use->count);
}

static cc_value intrinsic(const cc_use *use) {
    return cc_call_intrinsic(use->builder, cc_format("llvm.%s", use->name), use->arguments,
                             use->count);
}

/* Hardware's approximations do not keep the range and the error that half_ promises. */
static cc_value half_precision(const cc_use *use) {
    const char *name = use->name + strlen("half_");
    cc_value x = use->arguments[0];
    if (strcmp(name, "divide") == 0)
        return LLVMBuildFDiv(use->builder, x, use->arguments[1], "");
    if (strcmp(name, "recip") == 0)
        return LLVMBuildFDiv(use->builder, cc_real_like(x, 1), x, "");
    if (strcmp(name, "sqrt") == 0)
        return cc_unary(use->builder, "llvm.sqrt", x);
    return call_named(use, name, use->count);
}

/* A half's would be rounded twice, were it computed as a float's. */
static cc_value fused(const cc_use *use) {
    return use->element == cc_real_type(16) ? primitive(use) : intrinsic(use);
}

static cc_value mad(const cc_use *use) {
    return cc_multiply_add(use, use->arguments[0], use->arguments[1], use->arguments[2]);
}

static cc_value not_a_number(const cc_use *use) {
    cc_value quiet = cc_as_integer(use->builder, LLVMConstReal(use->result, NAN));
    cc_value code = cc_resize(use->builder, use->arguments[0], cc_bits(use->result), false);
    return LLVMBuildBitCast(use->builder, LLVMBuildOr(use->builder, code, quiet, ""), use->result,
                            "");
}

/* The variant is whether it gives degrees. */
static cc_value angle(const cc_use *use) {
    cc_value x = use->arguments[0];
    return LLVMBuildFMul(use->builder, x, cc_real_like(x, use->variant ? 180 / M_PI : M_PI / 180),
                         "");
}

static cc_value mix(const cc_use *use) {
    cc_value span = LLVMBuildFSub(use->builder, use->arguments[1], use->arguments[0], "");
    return cc_multiply_add(use, span, use->arguments[2], use->arguments[0]);
}

static cc_value step(const cc_use *use) {
    cc_value x = use->arguments[1];
    cc_value below = LLVMBuildFCmp(use->builder, LLVMRealOLT, x, use->arguments[0], "");
    return LLVMBuildSelect(use->builder, below, cc_real_like(x, 0), cc_real_like(x, 1), "");
}

static cc_value smooth_step(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value span = LLVMBuildFSub(builder, use->arguments[1], use->arguments[0], "");
    cc_value t = LLVMBuildFSub(builder, use->arguments[2], use->arguments[0], "");
    t = cc_larger(builder, LLVMBuildFDiv(builder, t, span, ""), cc_real_like(t, 0), true);
    t = cc_smaller(builder, t, cc_real_like(t, 1), true);
    cc_value line = cc_multiply_add(use, t, cc_real_like(t, -2), cc_real_like(t, 3));
    return LLVMBuildFMul(builder, LLVMBuildFMul(builder, t, t, ""), line, "");
}

static cc_value sign(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value x = use->arguments[0], zero = cc_real_like(x, 0);
    cc_value is_zero = LLVMBuildFCmp(builder, LLVMRealOEQ, x, zero, "");
    cc_value otherwise = LLVMBuildSelect(builder, is_zero, x, zero, "");
    cc_value unit = cc_copy_sign(builder, cc_real_like(x, 1), x);
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealONE, x, zero, ""), unit,
                           otherwise, "");
}

/* ---- Functions that store a second result ---- */

typedef enum pair_kind { SINCOS, FREXP, LGAMMA, REMQUO, MODF, FRACT } pair_kind;

typedef struct pair {
    cc_value returned, stored;
} pair;

static pair split_whole_part(const cc_use *use, cc_value x) {
    LLVMBuilderRef builder = use->builder;
    cc_value whole = cc_unary(builder, use->variant == MODF ? "llvm.trunc" : "llvm.floor", x);
    cc_value part = LLVMBuildFSub(builder, x, whole, "");
    part = LLVMBuildSelect(builder, cc_is_infinite(builder, x), cc_real_like(x, 0), part, "");
    cc_value with_sign = cc_copy_sign(builder, part, x);
    if (use->variant == MODF)
        return (pair){with_sign, whole};
    const unsigned bits = cc_bits(use->element);
    const int digits = bits == 16 ? 11 : bits == 32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    cc_value most = cc_real_like(x, 1 - 1 / (double)(UINT64_C(1) << digits));
    part = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, part, most, ""), most, part,
                           "");
    cc_value is_zero = LLVMBuildFCmp(builder, LLVMRealOEQ, x, cc_real_like(x, 0), "");
    cc_value keeps_sign = LLVMBuildOr(builder, is_zero, cc_is_infinite(builder, x), "");
    return (pair){LLVMBuildSelect(builder, keeps_sign, with_sign, part, ""), whole};
}

static pair pair_of_lane(const cc_use *use, unsigned lane) {
    static const char *const names[][2] = {[SINCOS] = {"sin", "cos"},
                                           [FREXP] = {"frexp", "frexp_exponent"},
                                           [LGAMMA] = {"lgamma", "lgamma_sign"},
                                           [REMQUO] = {"remainder", "remquo_quotient"}};
    const unsigned count = use->variant == REMQUO ? 2 : 1;
    cc_value x[2];
    for (unsigned i = 0; i < count; i++)
        x[i] = cc_widen_half(use->builder, cc_lane(use->builder, use->arguments[i], lane));
    if (use->variant >= MODF)
        return split_whole_part(use, x[0]);
    cc_type real = LLVMTypeOf(x[0]);
    cc_type stored = use->variant == SINCOS ? real : cc_integer_type(32);
    cc_value first = cc_call_typed(use->builder, names[use->variant][0], false, real, x, count);
    return (pair){first,
                  cc_call_typed(use->builder, names[use->variant][1], false, stored, x, count)};
}

static cc_value two_results(const cc_use *use) {
    cc_value returned[CC_MOST_LANES], stored[CC_MOST_LANES];
    for (unsigned lane = 0; lane < use->lanes; lane++) {
        const pair both = pair_of_lane(use, lane);
        returned[lane] = cc_narrow_half(use->builder, both.returned, use->element);
        const bool is_real = cc_is_real(LLVMTypeOf(both.stored));
        stored[lane] =
            is_real ? cc_narrow_half(use->builder, both.stored, use->element) : both.stored;
    }
    cc_value second = cc_from_lanes(use->builder, stored, use->lanes);
    LLVMSetAlignment(LLVMBuildStore(use->builder, second, use->arguments[use->count - 1]),
                     cc_alignment(LLVMTypeOf(second)));
    return cc_from_lanes(use->builder, returned, use->lanes);
}

enum { REALS = CC_OF_REALS | CC_BY_LANE, FLOATS = REALS | CC_AS_FLOAT };

#define MATH(name, count) {#name, count, FLOATS, primitive, 0},
#define NATIVE(name, count)                                                                        \
    {"native_" #name, count, FLOATS, primitive, 0},                                                \
        {"half_" #name, count, FLOATS, half_precision, 0},

/* A half is not widened for this, since NVIDIA's conversion drops the sign of a NaN. */
static cc_value copy_sign(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    if (cc_bits(use->result) != 16)
        return cc_copy_sign(builder, use->arguments[0], use->arguments[1]);
    cc_value size = LLVMBuildBitCast(builder, use->arguments[0], cc_integer_type(16), "");
    cc_value sign = LLVMBuildBitCast(builder, use->arguments[1], cc_integer_type(16), "");
    size = LLVMBuildAnd(builder, size, cc_integer(16, 0x7FFF), "");
    sign = LLVMBuildAnd(builder, sign, cc_integer(16, 0x8000), "");
    return LLVMBuildBitCast(builder, LLVMBuildOr(builder, size, sign, ""), use->result, "");
}

const cc_builtin cc_real_builtins[] = {
    {"fabs", 1, FLOATS, intrinsic, 0},
    {"sqrt", 1, FLOATS, intrinsic, 0},
    {"floor", 1, FLOATS, intrinsic, 0},
    {"ceil", 1, FLOATS, intrinsic, 0},
    {"trunc", 1, FLOATS, intrinsic, 0},
    {"rint", 1, FLOATS, intrinsic, 0},
    {"copysign", 2, REALS, copy_sign, 0},
    {"fma", 3, REALS, fused, 0},
    {"mad", 3, FLOATS, mad, 0},
    {"nextafter", 2, REALS, primitive, 0},
    {"nan", 1, CC_OF_INTEGERS | CC_BY_LANE, not_a_number, 0},
    {"degrees", 1, FLOATS, angle, true},
    {"radians", 1, FLOATS, angle, false},
    {"mix", 3, FLOATS, mix, 0},
    {"step", 2, FLOATS, step, 0},
    {"smoothstep", 3, FLOATS, smooth_step, 0},
    {"sign", 1, FLOATS, sign, 0},
    {"sincos", 2, CC_OF_REALS, two_results, SINCOS},
    {"frexp", 2, CC_OF_REALS, two_results, FREXP},
    {"lgamma_r", 2, CC_OF_REALS, two_results, LGAMMA},
    {"remquo", 3, CC_OF_REALS, two_results, REMQUO},
    {"modf", 2, CC_OF_REALS, two_results, MODF},
    {"fract", 2, CC_OF_REALS, two_results, FRACT},
    CC_MATH_PRIMITIVES(MATH) CC_NATIVE_PRIMITIVES(NATIVE){0},
};
