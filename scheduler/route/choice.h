/* Which form of its kernel a launch runs, and in which group. */
#ifndef YK_ROUTE_CHOICE_H
#define YK_ROUTE_CHOICE_H

#include "scheduler/operation/operation.h"

/* Under the lock; the launch's memory need not be bound. The choice holds only for the operation's
 * present values. With `peek` it starts no trial of the tuner's. A guarded launch gets no form. */
void yk_choose_launch(const yk_operation *operation, const yk_worker *worker, bool peek,
                      yk_group_choice *choice);

/* For a range alone. `group` is the caller's, or 0. */
void yk_choose_for_range(const yk_kernel_entry *entry, const size_t group[3], const yk_shape *shape,
                         yk_group_choice *choice);

/* Makes a copy of the operation's launch into the one that the backend gets. */
static inline void yk_choice_apply(const yk_group_choice *choice, yk_launch *launch) {
    launch->function = choice->variant->function;
    for (unsigned d = 0; d < 3; d++) {
        launch->group[d] = choice->group[d];
        launch->count[d] = yk_layout_threads(choice->layout, d, launch->count[d]);
    }
}

#endif
