/* The kernels as CUDA C, launched by the CUDA runtime on device 0. */
#ifndef BENCH_GROUPS_BASELINE_H
#define BENCH_GROUPS_BASELINE_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

enum { ARRAY_COUNT = 5 };

typedef struct baseline_launch {
    size_t kernel; /* Its place in cases.def. */
    void *arrays[ARRAY_COUNT];
    size_t count[3];
    size_t group[3];
} baseline_launch;

/* Queues the launches and waits for them. False if CUDA refuses the group or the grid. */
bool baseline_run(const baseline_launch *launch, int launches);

/* What cudaOccupancyMaxPotentialBlockSize advises. */
size_t baseline_advised_size(size_t kernel);

YOKE_END_DECLARATIONS

#endif
