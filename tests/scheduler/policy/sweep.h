/* The times of real kernels in every group, read from h100_sweep.txt. */
#ifndef TEST_POLICY_SWEEP_H
#define TEST_POLICY_SWEEP_H

#include "tests/scheduler/policy/fixture.h"

#include <stdlib.h>

enum { MOST_KERNELS = 32, MOST_GROUPS = 256 };

typedef struct swept_kernel {
    char name[32];
    yk_shape shape;
    yk_group_limits limits;
    size_t count;
    size_t groups[MOST_GROUPS][3];
    double microseconds[MOST_GROUPS];
    double best;
} swept_kernel;

static inline size_t sweep_read(swept_kernel *kernels) {
    char line[4096];
    const char *root = getenv("YOKE_SOURCE_DIR");
    snprintf(line, sizeof line, "%s/tests/scheduler/policy/h100_sweep.txt", root ? root : ".");
    FILE *file = fopen(line, "r");
    assert_non_null(file);
    size_t count = 0;
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        if (line[0] >= 'a') {
            swept_kernel *kernel = &kernels[count++];
            *kernel = (swept_kernel){.limits = gpu_limits(), .best = HUGE_VAL};
            snprintf(kernel->name, sizeof kernel->name, "%.31s", strsep(&rest, " "));
            kernel->shape.dimensions = (unsigned)strtoul(rest, &rest, 10);
            for (size_t d = 0; d < 3; d++)
                kernel->shape.count[d] = strtoul(rest, &rest, 10);
            kernel->limits.registers = strtoul(rest, &rest, 10);
            kernel->limits.max_size = strtoul(rest, &rest, 10);
        } else if (line[0] != '#') {
            swept_kernel *kernel = &kernels[count - 1];
            for (size_t d = 0; d < 3; d++)
                kernel->groups[kernel->count][d] = strtoul(rest, &rest, 10);
            kernel->microseconds[kernel->count] = strtod(rest, NULL);
            kernel->best = fmin(kernel->best, kernel->microseconds[kernel->count++]);
        }
    }
    fclose(file);
    return count;
}

/* The time over the best. The sweep lacks groups that give a grid too large for one CUDA launch. */
static inline double sweep_ratio(const swept_kernel *kernel, const size_t group[3]) {
    for (size_t i = 0; i < kernel->count; i++) {
        if (memcmp(kernel->groups[i], group, sizeof(size_t[3])) == 0)
            return kernel->microseconds[i] / kernel->best;
    }
    return 2;
}

/* Launches it with 1% of noise, and returns the ratio of the group that the next launch gets. */
static inline double sweep_tune(const swept_kernel *kernel, size_t delay, size_t launches,
                                uint64_t seed) {
    static application run;
    run =
        (application){.tuner = {.limits = kernel->limits, .mode = YOKE_TUNING_ON}, .delay = delay};
    for (size_t i = 0; i < launches; i++) {
        pending_launch *launch = application_launch(&run, kernel->shape);
        launch->ns = (uint64_t)(1000 * kernel->best * sweep_ratio(kernel, launch->choice.group) *
                                (i ? 1 + 0.01 * uniform(&seed) : 3));
    }
    application_report(&run, 0);
    yk_group_choice choice;
    yk_tuner_choose(&run.tuner, &kernel->shape, true, &choice);
    yk_tuner_clear(&run.tuner);
    return sweep_ratio(kernel, choice.group);
}

#endif
