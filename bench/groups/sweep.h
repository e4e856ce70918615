/* Exhaustive searches: of the baseline, and of Yoke's own forms. */
#ifndef BENCH_GROUPS_SWEEP_H
#define BENCH_GROUPS_SWEEP_H

#include "bench/groups/session.h"

typedef struct sweep_winners {
    baseline_launch plain;   /* The kernel as it was written, in its best group. */
    baseline_launch by_hand; /* The best of all forms and groups. */
} sweep_winners;

sweep_winners sweep_baseline(const session *run, size_t index);

/* Starts to build the forms that the next function wants. The session's tuning is off. */
void sweep_ask_for_forms(const session *run, size_t index);

/* Prints the time of each form in each group, as tests/scheduler/policy/gpu_sweep.txt has them.
 * Returns false if a form changed a bit. */
bool sweep_forms(const session *run, size_t index);

#endif
