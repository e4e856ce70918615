/* The passes that make the steps of a nest faster, and change no result. They use kernels that are
 * built in the background, and leave steps as they are whose kernel is not there. They may drop the
 * lock, while which the nest's values must not change. */
#ifndef YK_REWRITE_H
#define YK_REWRITE_H

#include "scheduler/graph/nest.h"

/* A vendor's profiler must see the application's kernels, and a virtual clock must not depend on
 * when a build ends. */
static inline bool yk_rewrites_on(const yk_worker *worker) {
    return worker->scheduler->rewriting && !worker->traits.profiled && !worker->backend->due;
}

/* Whether this is a launch that any of them could take. */
static inline bool yk_may_rewrite(const yk_operation *operation) {
    return operation->kind == YK_OPERATION_LAUNCH && !yk_several(operation->workers) &&
           !operation->guard && !operation->oversized && yk_entry_of(operation)->facts &&
           !(operation->request.flags & (YOKE_COMMAND_TIMED | YOKE_COMMAND_UNORDERED));
}

/* Applies a set of rewrites, and gives a nest like `original` with one reference. It gives NULL if
 * none applies, or if a kernel is still being built, which `*pending` then says. */
yoke_status yk_rewrite_nest(const yk_operation *original, unsigned rewrites, bool *pending,
                            yk_operation **rewritten);

/* After the values of the original's steps have changed, and their footprints have not. Returns
 * false if the rewritten nest rests on values that were equal and no longer are. */
bool yk_rewrite_refresh(yk_operation *rewritten);

/* The rest is for the passes themselves. */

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
