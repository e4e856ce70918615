/* The command that runs a kernel. */
#ifndef YK_LAUNCH_H
#define YK_LAUNCH_H

#include "scheduler/command/kernel_state.h"
#include "scheduler/command/submit.h"

typedef struct yk_launch_state {
    yk_kernel_state *kernel;
    yk_launch launch; /* The group is 0 until it is bound, unless the caller fixed it. */
    yk_shape shape;
    yk_group_choice choice;
    yk_command *whole;          /* Retained: the split launch that this is a part of. */
    const yk_worker *meant_for; /* Of a part. */
    bool splittable;
} yk_launch_state;

extern const yk_step_kind yk_launch_kind;
extern const yk_command_type yk_launch_type;

static inline double yk_launch_items(const yk_launch *launch) {
    return (double)launch->count[0] * (double)launch->count[1] * (double)launch->count[2];
}

/* Checks a launch on each of `*workers`, and leaves those that can run it. Without the lock. */
yoke_status yk_launch_check(const yoke_queue *queue, const yk_step *step, uint64_t *workers);

/* Checks the range alone, and sets the entries of its unused dimensions. Without the lock. */
yoke_status yk_range_read(const yoke_range *given, yoke_range *range);

/* Checks a range that has been read against the kernel's limits. Without the lock. */
yoke_status yk_group_check(const yk_variant *variant, const yk_worker *worker,
                           const yoke_range *range);

void yk_launch_set_range(yk_launch *launch, yk_shape *shape, const yoke_range *range);

/* Sets the function and the group for the worker. With `peek` it starts no trial of the tuner's. */
void yk_launch_choose_group(yk_launch_state *state, const yk_worker *worker, bool peek);

/* Runs the launch on copies of its buffers and compares (YOKE_CHECK). Without the lock. */
yoke_status yk_launch_checked(yoke_queue *queue, const yk_step *step,
                              const yoke_command_options *options);

#endif
