/* What holds of a launch, or of many, and the forms that may rest on it. Pure. */
#ifndef YK_CONDITIONS_H
#define YK_CONDITIONS_H

#include "core/backend.h"
#include "core/form.h"

/* What the forms of a kernel can make use of. */
typedef struct yk_foldable {
    bool has_forms;
    bool nd_range;
    bool indirect;     /* It may reach any memory, so that no pointer is known to be apart. */
    uint64_t pointers; /* A bit for each parameter, as in a form. */
    uint64_t written;
    size_t count;
    yk_constant places[YK_MOST_CONSTANTS]; /* Of integers. Their `bits` are 0. */
} yk_foldable;

yk_foldable yk_foldable_of(const yk_signature *signature);

/* The memory that a pointer parameter may reach: bytes of a buffer, or addresses. */
typedef struct yk_extent {
    const void *buffer;  /* NULL for addresses, the application's wrapped memory among them. */
    uint64_t allocation; /* Of addresses; 0 if it is not known. Different ones never overlap. */
    uint64_t begin, end;
    bool aligned; /* To YK_FORM_ALIGNMENT. */
} yk_extent;

enum {
    YK_RANGE_VALUES = 6,
    YK_MOST_VALUES = YK_RANGE_VALUES + YK_MOST_CONSTANTS,
    YK_ALL_VALUES = (1 << YK_MOST_VALUES) - 1
};

typedef struct yk_conditions {
    uint64_t apart, aligned; /* As in yk_premises. */
    uint32_t steady;         /* A bit for each of `values` that holds. */
    /* The range's sizes, its offsets, and the integers at the foldable places. */
    uint64_t values[YK_MOST_VALUES];
} yk_conditions;

/* `extents` has an entry for each of `pointers`. False if no form can run this launch. */
bool yk_conditions_of(const yk_foldable *foldable, const yk_launch *launch,
                      const yk_extent *extents, yk_conditions *conditions);

/* Leaves only what also holds of the other. Returns whether anything was given up. */
bool yk_conditions_weaken(yk_conditions *conditions, const yk_conditions *other);

/* How a form is launched. */
typedef struct yk_arrangement {
    unsigned dimensions;
    bool whole; /* The launch is no part of a split one. Only then may there be a layout. */
    yk_layout layout;
    const size_t *group;
    bool group_is_fixed; /* The same for all launches under these conditions. */
} yk_arrangement;

yk_form yk_form_under(const yk_foldable *foldable, const yk_conditions *conditions,
                      const yk_arrangement *arrangement);

#endif
