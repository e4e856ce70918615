/* The passes behind rewrite.h, and what they share. */
#ifndef YK_JOINING_H
#define YK_JOINING_H

#include "scheduler/passes/rewrite.h"

typedef struct yk_rewriting {
    yk_worker *worker;
    bool pending;
    bool changed; /* By the present pass. If not, what it has made is dropped. */
} yk_rewriting;

/* `given` is linked. */
typedef yoke_status yk_rewriter(yk_rewriting *state, const yk_dag *given, yk_dag *made);

/* Range kernels over one range become one, where no item touches what another writes. */
yk_rewriter yk_pass_fuse;

/* Independent launches of one kernel become one. */
yk_rewriter yk_pass_merge;

/* Brief launches may start before the one that they follow has ended. */
yk_rewriter yk_pass_early;

/* The joined kernel, open on the device; or NULL if it is not built. */
yk_kernel_state *yk_rewriting_join(yk_rewriting *state, yoke_kernel *const *parts, size_t count,
                                   const yk_joint *joint);

/* Adds the steps one by one, or else `joined` in their place, whose reference it takes. */
yoke_status yk_rewriting_add(yk_rewriting *state, const yk_dag *steps, yk_operation *joined,
                             yk_dag *made);

/* Notes in an operation that has its nest how the steps are joined. */
yoke_status yk_joined_note(yk_operation *joined, const yk_joint *joint);

/* Makes one launch of steps that may be fused, with one reference, and takes them. Gives NULL and
 * leaves them if its kernel is not there. */
yoke_status yk_fused_create(yk_rewriting *state, yk_dag *parts, yk_operation **created);

bool yk_fused_refresh(yk_operation *fused);
bool yk_merged_refresh(const yk_operation *merged);

/* What a kernel can touch through one parameter. */
typedef struct yk_reach {
    const yoke_buffer *buffer; /* NULL for a pointer, whose bytes are addresses. */
    yk_interval bytes;
    size_t start; /* The byte that the parameter points to. */
    uint32_t parameter;
    bool writes;
} yk_reach;

static inline uint32_t yk_reach_count(const yk_operation *launch) {
    return launch->use_count + launch->pointer_count;
}

yk_reach yk_reach_of(const yk_operation *launch, uint32_t index);

static inline bool yk_reaches_coincide(const yk_reach *a, const yk_reach *b) {
    return a->buffer == b->buffer && a->start == b->start;
}

/* Whether some byte could be in both. */
bool yk_reaches_meet(const yk_reach *a, const yk_reach *b);

#endif
