/* A runtime with one device, and the kernels of kernels.cl. */
#ifndef TEST_PASSES_RIG_H
#define TEST_PASSES_RIG_H

#include "scheduler/graph/nest.h"
#include "tests/support/test.h"

typedef enum kernel_name {
    SCALE,
    ADD,
    REAL,
    BOUNDED,
    BOX,
    SHIFT,
    SPREAD,
    NARROW,
    GATHER,
    TALLY,
    MIRROR,
    KERNELS
} kernel_name;

enum {
    MERGING = 1 << YK_REWRITE_MERGE,
    FUSING = 1 << YK_REWRITE_FUSE,
    STARTING_EARLY = 1 << YK_REWRITE_EARLY
};

typedef struct rig {
    yoke_runtime *runtime;
    yoke_device *device;
    yoke_queue *queue;
    yoke_kernel *kernels[KERNELS];
} rig;

/* Skips the test if there is no such device. `forced` is a set of rewrites, or 0 to have them
 * measured. `options` may be NULL. */
void rig_open(rig *opened, const char *selector, unsigned forced, const yoke_options *options);

/* Returns once the next step will find every kernel that earlier ones have asked for. */
void rig_await_kernels(const rig *opened);

uint64_t rig_counter(const rig *opened, yoke_counter counter);

#define OPTIONS(...) (&(yoke_command_options){.size = sizeof(yoke_command_options), __VA_ARGS__})
#define RUNTIME(...) (&(yoke_options){.size = sizeof(yoke_options), __VA_ARGS__})

#endif
