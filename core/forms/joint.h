/* Joined kernels, of which one launch does the work of several. yk_kernel_join makes them.
 *
 * A fused kernel runs its parts one after another in each item. They are range kernels of any
 * programs with the same math mode, all launched over the same range. The caller proves that this
 * is safe, with yk_facts_against_fusion and yk_items_keep_apart. The kernel has facts of its own.
 *
 * A merged kernel runs many independent launches of its one part. They are stacked along one axis
 * of its range, and what differs between them is in a table that it takes by value. Its parameters
 * are those of the part that do not vary, in their order, and then that table. Its facts say
 * nothing of the pointers in the table. */
#ifndef YK_JOINT_H
#define YK_JOINT_H

#include "core/backend.h"
#include "core/form.h"

enum { YK_MOST_PARTS = 16, YK_MOST_SLOTS = 512 };

/* Plain data without padding, like a form. Fields of the other kind are 0. */
typedef struct yk_joint {
    /* Fusing. For each parameter of each part in turn, the fused kernel's parameter that gives it.
     * Those are numbered in the order of their first use. Parameters of equal type may share one.
     * Values stay in registers only if equal buffers, and the integers that index them, do. */
    uint8_t slots[YK_MOST_SLOTS];
    /* Of the fused kernel's parameters, as in yk_premises. Every launch obeys it. */
    uint64_t apart;

    /* Merging. */
    uint64_t varying;    /* The parameters that may differ. Local ones may not. */
    uint32_t dimensions; /* Of each launch. It is not 0, and so says that this is a merge. */
    uint16_t counts_vary;
    uint16_t has_offsets;
} yk_joint;

static inline bool yk_joint_varies(const yk_joint *joint, size_t parameter) {
    return parameter < YK_FORM_PARAMETERS && joint->varying >> parameter & 1;
}

/* The axis along which launches are stacked. */
static inline unsigned yk_merge_axis(const yk_joint *joint) {
    return joint->dimensions < 3 ? joint->dimensions : 2;
}

/* A table starts with the side that each launch takes along that axis, as a uint32_t. */
typedef struct yk_merge_table {
    uint32_t size;     /* Of the value. It is the same for any number of launches. */
    uint32_t capacity; /* Launches. 0 if not even two fit. */
    uint32_t first_row, row_size, alignment;
    /* Places in a row. Each count is a uint32_t, and each offset a uint64_t. */
    uint32_t counts, offsets, values[YK_FORM_PARAMETERS];
} yk_merge_table;

yk_merge_table yk_merge_table_of(const yk_signature *part, const yk_joint *joint);

/* The launches below are whole ones (first == offset, count == global) with counts below 2^31. If
 * the part is an nd-range kernel, or has a required group, they all have the same group. */

/* Sets `dimensions`, `counts_vary` and `has_offsets`. */
void yk_merge_describe(const yk_launch *const *launches, size_t count, yk_joint *joint);

/* Sets the dimensions and the range of the merged launch. Each launch takes as many threads as the
 * largest; those that it has no use for end at once, at about 300,000 in a microsecond. The group
 * is the first launch's, which the caller may change for a range kernel. */
void yk_merge_range(const yk_joint *joint, const yk_launch *const *launches, size_t count,
                    yk_launch *merged);

/* Fills the table's `size` bytes for at most `capacity` launches, whose memory is bound. Pointers
 * may vary only on CUDA, HIP and the host; elsewhere such a kernel is refused when it is built. */
void yk_merge_fill(const yk_signature *part, const yk_joint *joint,
                   const yk_launch *const *launches, size_t count, void *table);

#endif
