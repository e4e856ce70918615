/* What the tests of the policy share: a GPU's limits, and a program that launches a kernel. */
#ifndef TEST_POLICY_FIXTURE_H
#define TEST_POLICY_FIXTURE_H

#include "scheduler/policy/tuning/tuner.h"
#include "tests/support/test.h"

#include <math.h>

static inline yk_group_limits gpu_limits(void) {
    return (yk_group_limits){.max_size = 1024,
                             .max_sides = {1024, 1024, 64},
                             .multiple = 32,
                             .compute_units = 132,
                             .usual_size = 256,
                             .items_per_unit = 2048,
                             .groups_per_unit = 32,
                             .registers_per_unit = 65536,
                             .registers = 32};
}

static inline yk_shape shape_of(unsigned dimensions, size_t x, size_t y, size_t z) {
    return (yk_shape){.dimensions = dimensions, .count = {x, y, z}};
}

static inline size_t size_of(const size_t group[3]) {
    return group[0] * group[1] * group[2];
}

static inline double uniform(uint64_t *seed) {
    return (double)(test_random(seed) >> 11) * 0x1p-53;
}

#define assert_group(group, x, y, z)                                                               \
    do {                                                                                           \
        if ((group)[0] != (x) || (group)[1] != (y) || (group)[2] != (z))                           \
            fail_msg("the group is %zux%zux%zu", (group)[0], (group)[1], (group)[2]);              \
    } while (0)

enum { MOST_PENDING = 512 };

typedef struct pending_launch {
    yk_shape shape;
    yk_group_choice choice;
    uint64_t ns;
} pending_launch;

/* Each launch is reported `delay` launches after it was chosen. */
typedef struct application {
    yk_tuner tuner;
    size_t delay;
    size_t launched, reported, measured;
    pending_launch pending[MOST_PENDING];
} application;

static inline void application_report(application *run, size_t left) {
    for (; run->launched - run->reported > left; run->reported++) {
        const pending_launch *launch = &run->pending[run->reported % MOST_PENDING];
        if (launch->choice.measure)
            yk_tuner_report(&run->tuner, &launch->shape, &launch->choice, launch->ns);
    }
}

/* The caller sets the launch's time. */
static inline pending_launch *application_launch(application *run, yk_shape shape) {
    application_report(run, run->delay);
    pending_launch *launch = &run->pending[run->launched++ % MOST_PENDING];
    launch->shape = shape;
    yk_tuner_choose(&run->tuner, &shape, false, &launch->choice);
    assert_true(yk_group_allowed(&run->tuner.limits, &shape, launch->choice.group));
    run->measured += launch->choice.measure;
    return launch;
}

#endif
