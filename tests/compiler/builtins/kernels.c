/* Runs the kernels that check themselves (check.cl), in groups of several shapes. */
#include "core/base/error.h"
#include "tests/compiler/builtins/run.h"

#include <stdlib.h>

enum { GROUPS = 3, MOST_ITEMS = GROUPS * 300, OUT_SIZE = 4 * (8 + 40 * MOST_ITEMS + 256 * GROUPS) };

static const char check[] = {
#include "check.cl.inc"
};
static const char groups[] = {
#include "groups.cl.inc"
};
static const char others[] = {
#include "others.cl.inc"
};
static const char overloads[] = {
#include "overloads.cl.inc"
};

typedef struct entry {
    const char *kernel, *source;
    bool needs_sub_groups;
    bool of_portable_math; /* A vendor's library need not hold it. */
} entry;

static const entry entries[] = {
    {"work_groups", groups, false, false},
    {"sub_group_sums", groups, true, false},
    {"sub_group_moves", groups, true, false},
    {"ballots", groups, true, false},
    {"work_items", others, false, false},
    {"vector_accesses", others, false, false},
    {"group_copies", others, false, false},
    {"generic_pointers", others, false, false},
    {"atomics", others, false, false},
    {"overloads", overloads, false, false},
    {"edges", others, false, false},
    {"exact_powers", others, false, true},
    {"same_bits_everywhere", others, false, false},
};

static void run_in_groups(yoke_program *program, const char *kernel, size_t width, size_t height) {
    int32_t in[MOST_ITEMS + 256];
    uint64_t seed = width;
    for (size_t i = 0; i < YK_COUNT(in); i++)
        in[i] = (int32_t)test_random(&seed);
    yoke_range range = yoke_with_group(yoke_range2(GROUPS * width, height), width, height, 1);
    range = yoke_with_offset(range, 0, 5, 0);
    int32_t *out =
        trial_run(trial_queues[0], program, &(trial){kernel, range, in, sizeof in, OUT_SIZE, 0});
    if (out[0])
        fail_msg("%s fails on line %d in groups of %zu by %zu", kernel, out[0], width, height);
    assert_int_equal(out[1], GROUPS * width * height);
    free(out);
}

static void holds(void **state) {
    const entry *which = *state;
    const yoke_device_properties *device = trial_properties(trial_queues[0]);
    if (which->needs_sub_groups && !device->sub_groups)
        skip_because("the device has no sub-groups");
    if (which->of_portable_math && device->backend != YOKE_BACKEND_HOST)
        skip_because("the device has its own math");
    char *source = NULL;
    append(&source, "%s%s", check, which->source);
    yoke_program *program = trial_program(source, NULL);
    run_in_groups(program, which->kernel, 1, 1);
    run_in_groups(program, which->kernel, 37, 1);
    run_in_groups(program, which->kernel, 16, 4);
    run_in_groups(program, which->kernel, 100, 3);
    yoke_program_release(program);
    free(source);
}

int main(void) {
    struct CMUnitTest tests[YK_COUNT(entries)];
    for (size_t i = 0; i < YK_COUNT(entries); i++)
        tests[i] = (struct CMUnitTest){entries[i].kernel, holds, NULL, NULL, (void *)&entries[i]};
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
