/* A form of a kernel: what yoke-cc is to rewrite in it before making code. */
#ifndef YK_FORM_H
#define YK_FORM_H

#include <string.h>
#include <yoke/argument.h>

enum {
    YK_FORM_PARAMETERS = 64, /* A mask of parameters has a bit for each of the first so many. */
    YK_MOST_CONSTANTS = 24,
    YK_FORM_ALIGNMENT = 16,
    YK_MOST_ITEMS = 16,
    YK_MOST_SPREAD = 32,
    YK_MOST_FORM_INDEX = INT32_MAX - 4096 /* With room for the items that pad a range. */
};

/* An integer among the bytes of a value parameter. */
typedef struct yk_constant {
    uint64_t bits;
    uint32_t offset;
    uint16_t parameter;
    uint16_t size; /* 1, 2, 4 or 8; 0 ends a list. */
} yk_constant;

/* What holds of every launch of a form (core/forms/conditions.h). */
typedef struct yk_premises {
    /* Pointers through which no byte is touched that another pointer touches, unless both only read
     * it. */
    uint64_t apart;
    uint64_t aligned;      /* Pointers that are multiples of YK_FORM_ALIGNMENT. */
    uint32_t dimensions;   /* If it is not 0, no range ends beyond YK_MOST_FORM_INDEX. */
    uint32_t fixed_offset; /* A bit for each axis whose `offset` holds. */
    uint32_t offset[3];
    uint32_t global[3]; /* 0 where it varies. */
    uint32_t group[3];  /* All 0 if it varies. */
    uint32_t whole;     /* The launch is not a part of a split one. */
    yk_constant constants[YK_MOST_CONSTANTS];
} yk_premises;

/* How the items of a range kernel are dealt to threads. It needs `dimensions` and `whole`. */
typedef struct yk_layout {
    uint8_t items[3]; /* For each thread: 2, 4 or 8, and at most YK_MOST_ITEMS in all. 0 means 1. */
    uint8_t spread;   /* How far apart a thread's items are along axis 0. 0 means 1. */
} yk_layout;

/* Plain data without padding or pointers, since its bytes are hashed, compared and sent to yoke-cc.
 * All zeros is the kernel as it was written. */
typedef struct yk_form {
    /* See core/facts/check.h. */
    uint64_t checks;
    uint64_t guarded[4]; /* A bit for each parameter. Both are explained in core/facts/check.h. */
    yk_premises given;
    yk_layout layout;
    uint16_t unguarded; /* A bit for each axis in which the group divides the number of threads. */
    /* For yk_graph_node.starts_early, on CUDA from sm_90 on. It may be added to any other form, and
     * such a kernel is also right in an ordinary launch. */
    uint16_t starts_early;
} yk_form;

_Static_assert(sizeof(yk_form) == 5 * sizeof(uint64_t) + sizeof(yk_premises) + 8 &&
                   sizeof(yk_premises) == 64 + YK_MOST_CONSTANTS * sizeof(yk_constant),
               "a form has no padding");

static inline bool yk_form_is_plain(const yk_form *form) {
    return memcmp(form, &(yk_form){0}, sizeof *form) == 0;
}

static inline unsigned yk_layout_items(yk_layout layout, unsigned axis) {
    return layout.items[axis] ? layout.items[axis] : 1;
}

/* A form is launched as its kernel is, but with this in place of each yk_launch.count. */
static inline size_t yk_layout_threads(yk_layout layout, unsigned axis, size_t count) {
    const size_t step = axis == 0 && layout.spread ? layout.spread : 1;
    const size_t tile = step * yk_layout_items(layout, axis);
    return (count + tile - 1) / tile * step;
}

#endif
