/* Comparisons, classes of reals, and choices between lanes and bits. */
#include "compiler/builtins/expand.h"

#include <float.h>
#include <math.h>

/* True is 1 in a scalar, and -1 in a vector. */
static cc_value answer(const cc_use *use, cc_value truth) {
    return cc_resize(use->builder, truth, cc_bits(use->result), use->lanes > 1);
}

static cc_value compare(const cc_use *use) {
    return answer(use, LLVMBuildFCmp(use->builder, (LLVMRealPredicate)use->variant,
                                     use->arguments[0], use->arguments[use->count - 1], ""));
}

static cc_value compare_magnitude(const cc_use *use, LLVMRealPredicate predicate, double with) {
    cc_value magnitude = cc_unary(use->builder, "llvm.fabs", use->arguments[0]);
    return LLVMBuildFCmp(use->builder, predicate, magnitude, cc_real_like(magnitude, with), "");
}

static cc_value compare_with_infinity(const cc_use *use) {
    return answer(use, compare_magnitude(use, (LLVMRealPredicate)use->variant, INFINITY));
}

static cc_value is_normal(const cc_use *use) {
    const unsigned bits = cc_bits(use->element);
    const double least = bits == 16 ? 0x1p-14 : bits == 32 ? FLT_MIN : DBL_MIN;
    cc_value finite = compare_magnitude(use, LLVMRealOLT, INFINITY);
    return answer(
        use, LLVMBuildAnd(use->builder, finite, compare_magnitude(use, LLVMRealOGE, least), ""));
}

static cc_value top_bit(LLVMBuilderRef builder, cc_value x) {
    cc_value bits = cc_as_integer(builder, x);
    return LLVMBuildICmp(builder, LLVMIntSLT, bits, cc_integer_like(bits, 0), "");
}

static cc_value sign_bit(const cc_use *use) {
    return answer(use, top_bit(use->builder, use->arguments[0]));
}

/* The variant is LLVMOr or LLVMAnd. */
static cc_value any_or_all(const cc_use *use) {
    cc_value all = cc_lane(use->builder, use->arguments[0], 0);
    for (unsigned lane = 1; lane < use->lanes; lane++)
        all = LLVMBuildBinOp(use->builder, (LLVMOpcode)use->variant, all,
                             cc_lane(use->builder, use->arguments[0], lane), "");
    return cc_resize(use->builder, top_bit(use->builder, all), 32, false);
}

static cc_value select_lane(const cc_use *use) {
    cc_value choice = use->arguments[2];
    cc_value second = use->lanes > 1 ? top_bit(use->builder, choice)
                                     : LLVMBuildICmp(use->builder, LLVMIntNE, choice,
                                                     cc_integer_like(choice, 0), "");
    return LLVMBuildSelect(use->builder, second, use->arguments[1], use->arguments[0], "");
}

static cc_value select_bits(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value first = cc_as_integer(builder, use->arguments[0]);
    cc_value changes = LLVMBuildXor(builder, first, cc_as_integer(builder, use->arguments[1]), "");
    changes = LLVMBuildAnd(builder, changes, cc_as_integer(builder, use->arguments[2]), "");
    return LLVMBuildBitCast(builder, LLVMBuildXor(builder, first, changes, ""), use->result, "");
}

/* Each bit of the index halves the candidates, whose number is a power of two. */
static cc_value choose_lane(LLVMBuilderRef builder, const cc_value *lanes, unsigned count,
                            cc_value index) {
    if (LLVMIsAConstantInt(index))
        return lanes[LLVMConstIntGetZExtValue(index) & (count - 1)];
    cc_value left[2 * CC_MOST_LANES] = {0};
    memcpy(left, lanes, count * sizeof *lanes);
    for (unsigned half = count / 2; half > 0; half /= 2) {
        cc_value bit = LLVMBuildAnd(builder, index, cc_integer_like(index, half), "");
        cc_value upper = LLVMBuildICmp(builder, LLVMIntNE, bit, cc_integer_like(bit, 0), "");
        for (unsigned i = 0; i < half; i++)
            left[i] = LLVMBuildSelect(builder, upper, left[half + i], left[i], "");
    }
    return left[0];
}

/* The variant is the number of vectors to choose from. */
static cc_value shuffle(const cc_use *use) {
    cc_value from[2 * CC_MOST_LANES] = {0}, chosen[CC_MOST_LANES];
    const unsigned count = (unsigned)use->variant * use->lanes;
    for (unsigned i = 0; i < count; i++)
        from[i] = cc_lane(use->builder, use->arguments[i / use->lanes], i % use->lanes);
    const unsigned lanes = cc_lane_count(use->result);
    for (unsigned i = 0; i < lanes; i++)
        chosen[i] = choose_lane(use->builder, from, count,
                                cc_lane(use->builder, use->arguments[use->variant], i));
    return cc_from_lanes(use->builder, chosen, lanes);
}

enum { NUMBERS = CC_OF_INTEGERS | CC_OF_REALS, FLOATS = CC_OF_REALS | CC_BY_LANE | CC_AS_FLOAT };

const cc_builtin cc_relational_builtins[] = {
    {"isequal", 2, FLOATS, compare, LLVMRealOEQ},
    {"isnotequal", 2, FLOATS, compare, LLVMRealUNE},
    {"isgreater", 2, FLOATS, compare, LLVMRealOGT},
    {"isgreaterequal", 2, FLOATS, compare, LLVMRealOGE},
    {"isless", 2, FLOATS, compare, LLVMRealOLT},
    {"islessequal", 2, FLOATS, compare, LLVMRealOLE},
    {"islessgreater", 2, FLOATS, compare, LLVMRealONE},
    {"isordered", 2, FLOATS, compare, LLVMRealORD},
    {"isunordered", 2, FLOATS, compare, LLVMRealUNO},
    {"isnan", 1, FLOATS, compare, LLVMRealUNO},
    {"isfinite", 1, FLOATS, compare_with_infinity, LLVMRealOLT},
    {"isinf", 1, FLOATS, compare_with_infinity, LLVMRealOEQ},
    {"isnormal", 1, FLOATS, is_normal, 0},
    {"signbit", 1, CC_OF_REALS | CC_BY_LANE, sign_bit, 0},
    {"any", 1, CC_OF_INTEGERS, any_or_all, LLVMOr},
    {"all", 1, CC_OF_INTEGERS, any_or_all, LLVMAnd},
    {"select", 3, NUMBERS | CC_BY_LANE, select_lane, 0},
    {"bitselect", 3, NUMBERS | CC_BY_LANE, select_bits, 0},
    {"shuffle", 2, NUMBERS, shuffle, 1},
    {"shuffle2", 3, NUMBERS, shuffle, 2},
    {0},
};
