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

#endif
