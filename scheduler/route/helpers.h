/* Leaving out the devices that are too slow to help. Of a queue's devices, a helper is one with
 * less than a quarter of the nominal speed of the fastest, as a CPU beside a GPU. */
#ifndef YK_HELPERS_H
#define YK_HELPERS_H

#include "scheduler/operation/operation.h"

/* The one of several workers beside which all others are helpers, or NULL. */
yk_worker *yk_leader_of(const yk_scheduler *scheduler, uint64_t workers);

/* The workers, less their helpers if those could only hold this launch up. */
uint64_t yk_without_slow_helpers(const yk_operation *launch, uint64_t workers);

/* Whether a launch that may use all of its queue's devices is best given to their leader alone.
 * There it can be repeated, gathered and rewritten, which is worth more than a helper's share. */
bool yk_is_for_leader(const yk_operation *launch, yk_worker *leader);

#endif
