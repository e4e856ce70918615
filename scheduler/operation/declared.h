/* What an operation's arguments declare. yoke_uses declares that anything may happen. */
#ifndef YK_DECLARED_H
#define YK_DECLARED_H

#include "scheduler/operation/accesses.h"

static inline const yoke_argument *yk_argument_of(const yk_operation *operation,
                                                  const yk_use *use) {
    return &operation->request.arguments[use->value];
}

static inline bool yk_is_sliced(const yk_operation *operation, const yk_use *use) {
    return operation->kind == YK_OPERATION_LAUNCH && yk_argument_of(operation, use)->stride;
}

static inline bool yk_has_slices(const yk_operation *launch) {
    bool sliced = false;
    for (uint32_t i = 0; i < launch->use_count; i++)
        sliced |= yk_is_sliced(launch, &launch->uses[i]);
    return sliced;
}

/* The group that a launch has on each of its devices; all 0 if that is not fixed. */
const size_t *yk_fixed_group(const yk_operation *launch);

/* The one along which a launch is cut. With slices it is always the last. */
static inline unsigned yk_slowest_axis(const yk_operation *operation) {
    return operation->launch.dimensions ? operation->launch.dimensions - 1 - operation->axes_skipped
                                        : 0;
}

/* Refuses an argument that states bytes outside its buffer, which has `size` bytes. */
yoke_status yk_declaration_check(const yoke_argument *argument, size_t size);

/* That, for each use of an operation that has its range. */
yoke_status yk_declarations_check(const yk_operation *operation);

/* What one argument states for `count` indices of the slowest dimension, from the global id `first`
 * on; and for the whole range. An access that only writes has turn 1, and any other turn 0. */
yk_access yk_declared_for(const yk_operation *operation, const yk_use *use, size_t first,
                          size_t count);
yk_access yk_declared_access(const yk_operation *operation, const yk_use *use);

#endif
