/* The geometric functions. Halves are computed as floats. */
#include "compiler/builtins/expand.h"

#include <math.h>

typedef struct point {
    cc_value lanes[CC_MOST_LANES];
} point;

static point argument(const cc_use *use, unsigned which) {
    point p = {0};
    for (unsigned i = 0; i < use->lanes; i++)
        p.lanes[i] = cc_widen_half(use->builder, cc_lane(use->builder, use->arguments[which], i));
    return p;
}

static cc_value as_result(const cc_use *use, point p) {
    for (unsigned i = 0; i < use->lanes; i++)
        p.lanes[i] = cc_narrow_half(use->builder, p.lanes[i], use->element);
    return cc_from_lanes(use->builder, p.lanes, use->lanes);
}

static point scaled(const cc_use *use, point p, cc_value factor) {
    for (unsigned i = 0; i < use->lanes; i++)
        p.lanes[i] = LLVMBuildFMul(use->builder, p.lanes[i], factor, "");
    return p;
}

static cc_value product(const cc_use *use, const point *p, const point *q) {
    cc_value sum = LLVMBuildFMul(use->builder, p->lanes[0], q->lanes[0], "");
    for (unsigned i = 1; i < use->lanes; i++)
        sum = cc_multiply_add(use, p->lanes[i], q->lanes[i], sum);
    return sum;
}

static cc_value dot(const cc_use *use) {
    const point p = argument(use, 0), q = argument(use, 1);
    return cc_narrow_half(use->builder, product(use, &p, &q), use->element);
}

static cc_value cross(const cc_use *use) {
    if (use->lanes != 3 && use->lanes != 4)
        return NULL;
    const point p = argument(use, 0), q = argument(use, 1);
    point result = {.lanes[3] = cc_real_like(p.lanes[0], 0)};
    for (unsigned i = 0; i < 3; i++) {
        const unsigned j = (i + 1) % 3, k = (i + 2) % 3;
        cc_value second = LLVMBuildFMul(use->builder, p.lanes[k], q.lanes[j], "");
        result.lanes[i] =
            cc_multiply_add(use, p.lanes[j], q.lanes[k], LLVMBuildFNeg(use->builder, second, ""));
    }
    return as_result(use, result);
}

/* The variant is whether the function is a fast_ one. */
static bool minds_range(const cc_use *use) {
    return !use->variant && use->math != YOKE_MATH_FAST;
}

/* Opens the rare branch for a sum of squares that overflowed or lost digits, and gives the power
 * of two that brings the vector into range. */
static cc_branch open_rescue(const cc_use *use, cc_value squares, cc_value *scale) {
    LLVMBuilderRef builder = use->builder;
    const bool wide = cc_kind(squares) == LLVMDoubleTypeKind;
    const double least = wide ? 0x1p-960 : 0x1p-100, large = wide ? 0x1p600 : 0x1p100;
    /* Barely enough for four lanes: less would make normalize lose its small ones. */
    const double tiny = wide ? 0x1p-514 : 0x1p-66;
    cc_value small = LLVMBuildFCmp(builder, LLVMRealOLT, squares, cc_real_like(squares, least), "");
    cc_value huge =
        LLVMBuildFCmp(builder, LLVMRealOEQ, squares, cc_real_like(squares, INFINITY), "");
    const cc_branch branch = cc_open_branch(use->call, LLVMBuildOr(builder, small, huge, ""));
    *scale = LLVMBuildSelect(builder, small, cc_real_like(squares, large),
                             cc_real_like(squares, tiny), "");
    return branch;
}

static cc_value norm(const cc_use *use, point p) {
    LLVMBuilderRef builder = use->builder;
    if (use->lanes == 1)
        return cc_unary(builder, "llvm.fabs", p.lanes[0]);
    cc_value squares = product(use, &p, &p);
    if (!minds_range(use))
        return cc_unary(builder, "llvm.sqrt", squares);
    cc_value scale = NULL;
    const cc_branch rescue = open_rescue(use, squares, &scale);
    p = scaled(use, p, scale);
    cc_value rescued = product(use, &p, &p);
    cc_value back = LLVMBuildFDiv(builder, cc_real_like(scale, 1), scale, "");
    back = cc_merge(&rescue, back, cc_real_like(scale, 1));
    squares = cc_merge(&rescue, rescued, squares);
    return LLVMBuildFMul(builder, cc_unary(builder, "llvm.sqrt", squares), back, "");
}

static cc_value length(const cc_use *use) {
    return cc_narrow_half(use->builder, norm(use, argument(use, 0)), use->element);
}

static cc_value distance(const cc_use *use) {
    point p = argument(use, 0);
    const point q = argument(use, 1);
    for (unsigned i = 0; i < use->lanes; i++)
        p.lanes[i] = LLVMBuildFSub(use->builder, p.lanes[i], q.lanes[i], "");
    return cc_narrow_half(use->builder, norm(use, p), use->element);
}

/* In a vector with infinite lanes, those count as 1 and the others as 0. */
static point without_infinities(const cc_use *use, point p) {
    LLVMBuilderRef builder = use->builder;
    cc_value some = cc_is_infinite(builder, product(use, &p, &p));
    for (unsigned i = 0; i < use->lanes; i++) {
        cc_value x = p.lanes[i];
        cc_value size = LLVMBuildSelect(builder, cc_is_infinite(builder, x), cc_real_like(x, 1),
                                        cc_real_like(x, 0), "");
        p.lanes[i] = LLVMBuildSelect(builder, some, cc_copy_sign(builder, size, x), x, "");
    }
    return p;
}

static cc_value normalize(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    point p = argument(use, 0);
    cc_value squares = product(use, &p, &p);
    if (minds_range(use)) {
        cc_value scale = NULL;
        const cc_branch rescue = open_rescue(use, squares, &scale);
        const point rescued = without_infinities(use, scaled(use, p, scale));
        squares = cc_merge(&rescue, product(use, &rescued, &rescued), squares);
        for (unsigned i = 0; i < use->lanes; i++)
            p.lanes[i] = cc_merge(&rescue, rescued.lanes[i], p.lanes[i]);
    }
    cc_value is_zero = LLVMBuildFCmp(builder, LLVMRealOEQ, squares, cc_real_like(squares, 0), "");
    squares = LLVMBuildSelect(builder, is_zero, cc_real_like(squares, 1), squares, "");
    cc_value factor = cc_call_typed(builder, "rsqrt", false, LLVMTypeOf(squares), &squares, 1);
    return as_result(use, scaled(use, p, factor));
}

const cc_builtin cc_geometric_builtins[] = {
    {"dot", 2, CC_OF_REALS, dot, 0},
    {"cross", 2, CC_OF_REALS, cross, 0},
    {"length", 1, CC_OF_REALS, length, false},
    {"distance", 2, CC_OF_REALS, distance, false},
    {"normalize", 1, CC_OF_REALS, normalize, false},
    {"fast_length", 1, CC_OF_REALS, length, true},
    {"fast_distance", 2, CC_OF_REALS, distance, true},
    {"fast_normalize", 1, CC_OF_REALS, normalize, true},
    {0},
};
