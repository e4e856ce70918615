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

enum { MOST_PENDING = 512, MOST_BUILT = 256 };

typedef struct pending_launch {
    yk_shape shape;
    yk_group_choice choice;
    uint64_t ns;
} pending_launch;

typedef struct built_form {
    yk_conditions given;
    yk_layout layout;
    size_t asked_at;
    yk_variant variant;
} built_form;

/* Each launch is reported `delay` launches after it was chosen, and a form is ready `build_time`
 * launches after it was asked for. */
typedef struct application {
    yk_tuner tuner;
    size_t delay, build_time;
    yk_conditions conditions; /* Of its launches. */
    /* The largest group of a form, or 0 if it cannot be built. NULL sets no limit. */
    size_t (*largest_group)(yk_layout layout);
    size_t launched, reported, measured, built;
    pending_launch pending[MOST_PENDING];
    built_form forms[MOST_BUILT];
} application;

static inline void application_start(application *run, yk_group_limits limits, size_t delay) {
    yk_tuner_clear(&run->tuner);
    memset(run, 0, offsetof(application, pending));
    run->tuner.setting = (yk_tuning_setting){limits, .mode = YOKE_TUNING_ON};
    run->conditions = (yk_conditions){3, 3, YK_ALL_VALUES, {0}};
    run->delay = delay;
}

static inline bool same_conditions(yk_conditions first, yk_conditions second) {
    return !yk_conditions_weaken(&first, &second) && !yk_conditions_weaken(&second, &first);
}

static inline yk_readiness application_obtain(const yk_supply *supply, const yk_conditions *given,
                                              const yk_arrangement *arrangement,
                                              const yk_variant **variant) {
    application *run = supply->data;
    built_form *form = run->forms;
    while (form < run->forms + run->built &&
           !(same_conditions(form->given, *given) &&
             memcmp(&form->layout, &arrangement->layout, sizeof form->layout) == 0))
        form++;
    if (form == run->forms + run->built) {
        assert_true(run->built++ < MOST_BUILT);
        *form = (built_form){*given, arrangement->layout, .asked_at = run->launched};
        form->variant.limits.max_group_size =
            run->largest_group ? run->largest_group(form->layout) : 1024;
    }
    if (run->launched < form->asked_at + run->build_time)
        return YK_FORM_PENDING;
    *variant = form->variant.limits.max_group_size ? &form->variant : NULL;
    return *variant ? YK_FORM_READY : YK_FORM_NEVER;
}

static inline yk_group_choice application_choose(application *run, yk_shape shape, bool peek) {
    const yk_supply supply = {&run->conditions, application_obtain, run};
    yk_group_choice choice;
    if (!yk_tuner_recall(&run->tuner, &shape, peek, &choice))
        yk_tuner_choose(&run->tuner, &shape, run->tuner.setting.has_forms ? &supply : NULL, peek,
                        &choice);
    assert_true(yk_group_allowed(&run->tuner.setting.limits, &shape, choice.group));
    if (choice.variant) {
        yk_conditions given =
            ((const built_form *)((const char *)choice.variant - offsetof(built_form, variant)))
                ->given;
        assert_false(yk_conditions_weaken(&given, &run->conditions));
        assert_true(size_of(choice.group) <= choice.variant->limits.max_group_size);
    }
    return choice;
}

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
    launch->choice = application_choose(run, shape, false);
    run->measured += launch->choice.measure;
    return launch;
}

#endif
