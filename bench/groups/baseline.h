/* The kernels as CUDA C, launched by the CUDA runtime on device 0. */
#ifndef BENCH_GROUPS_BASELINE_H
#define BENCH_GROUPS_BASELINE_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

/* X(items in a thread, their axis, whether they are a block apart, whether the arrays are said to
 * be aligned). Saying so allows wide accesses, but keeps nvcc from using the read-only path. */
/* clang-format off */
#define BASELINE_BY_HAND(X)                                                                        \
    X(1, 0, false, false) X(2, 0, false, false) X(4, 0, false, false)                              \
    X(1, 0, false, true) X(2, 0, false, true) X(4, 0, false, true) X(8, 0, false, true)            \
    X(2, 0, true, false) X(4, 0, true, false) X(8, 0, true, false)                                 \
    X(2, 1, false, false) X(4, 1, false, false) X(8, 1, false, false)                              \
    X(2, 2, false, false) X(4, 2, false, false) X(8, 2, false, false)
/* clang-format on */

enum { ARRAY_COUNT = 5, BASELINE_FORMS = 17 };

typedef struct baseline_form {
    int items, axis;
    bool apart;
} baseline_form;

/* The first is the kernel as it was written, and the others are made by hand. */
extern const baseline_form baseline_forms[BASELINE_FORMS];

typedef struct baseline_launch {
    size_t kernel; /* Its place in cases.def. */
    size_t form;
    void *arrays[ARRAY_COUNT];
    size_t count[3];
    size_t group[3];
} baseline_launch;

/* Queues the launches and waits for them. False if the kernel has no such axis, or CUDA refuses the
 * group or the grid. */
bool baseline_run(const baseline_launch *launch, int launches);

YOKE_END_DECLARATIONS

#endif
