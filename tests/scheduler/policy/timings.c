/* Timings from run to run, through the interface that the scheduler uses. */
#include "scheduler/policy/timings.h"
#include "core/base/file.h"
#include "core/device/device.h"
#include "tests/core/program/fixture.h"

#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const yk_shape line = {.dimensions = 1, .count = {1 << 22, 1, 1}};
static const yk_signature guarded = {.guarded = true};
static const yk_variant plain = {.signature = &guarded};

enum { DEFAULT_SIZE = 256, BEST_SIZE = 64, ENOUGH = 300 };

typedef struct program_run {
    const char *device; /* cuda:0 if NULL. */
    bool anonymous;     /* The kernel is a C function. */
    size_t launches;
    yk_shape shape; /* `line` if it is zero. */
} program_run;

typedef struct outcome {
    size_t first_group;
    size_t measured;
    double predicted; /* Before any launch; 0 if nothing is known. */
} outcome;

static yk_timing *open_timing(yk_timings *timings, yoke_device *where, uint64_t identity) {
    const yk_variant variant = {.signature = &guarded, .identity = identity};
    yk_timing *timing = NULL;
    assert_ok(yk_timing_open(timings, &variant, where, &timing));
    return timing;
}

/* Every launch is reported, as on a queue over several devices. */
static size_t launch(yk_timing *timing, const yk_shape *shape, size_t launches) {
    size_t measured = 0;
    for (size_t i = 0; i < launches; i++) {
        yk_group_choice choice;
        yk_timing_choose(timing, &(yk_subject){*shape, .plain = &plain, .launch = &(yk_launch){0}},
                         false, &choice);
        measured += choice.measure;
        yk_timing_report(timing, shape, &choice,
                         100000 +
                             50000 * (uint64_t)fabs(log2((double)choice.group[0] / BEST_SIZE)));
    }
    return measured;
}

static outcome run(program_run plan) {
    const yk_shape *shape = plan.shape.dimensions ? &plan.shape : &line;
    yk_timings *timings = NULL;
    assert_ok(yk_timings_create(runtime, &timings));
    yk_timing *timing =
        open_timing(timings, device(plan.device ? plan.device : "cuda:0"), !plan.anonymous);
    outcome result = {0};
    yk_group_choice choice;
    yk_timing_choose(timing, &(yk_subject){*shape, .plain = &plain, .launch = &(yk_launch){0}},
                     true, &choice);
    result.first_group = choice.group[0];
    yk_timing_predict(timing, (double)shape->count[0], &result.predicted);
    result.measured = launch(timing, shape, plan.launches);
    yk_timing_close(timings, timing);
    yk_timings_destroy(timings);
    return result;
}

static size_t stored_files(void (*visit)(const char *path)) {
    glob_t found = {0};
    glob(path_of("cache/timings/*"), 0, NULL, &found);
    const size_t count = found.gl_pathc;
    for (size_t i = 0; visit && i < count; i++)
        visit(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

static void the_next_run_starts_tuned_and_informed_on_an_equal_device_only(void **state) {
    (void)state;
    assert_int_equal(run((program_run){.launches = ENOUGH}).first_group, DEFAULT_SIZE);
    const outcome equal = run((program_run){.device = "cuda:1", .launches = 5});
    assert_int_equal(equal.first_group, BEST_SIZE);
    assert_int_equal(equal.measured, 0);
    assert_true(fabs(equal.predicted - 1e-4) < 1e-9);
    const outcome other = run((program_run){.device = "cuda:2"});
    assert_true(other.first_group == DEFAULT_SIZE && other.predicted == 0);
}

static int restored_format;

static void restore(const char *path) {
    char kept[PATH_MAX];
    char *bytes = NULL;
    size_t size = 0;
    snprintf(kept, sizeof kept, "%s/tests/stored/format-%d/timings/%s", getenv("YOKE_SOURCE_DIR"),
             restored_format, strrchr(path, '/') + 1);
    assert_ok(yk_file_read(kept, 1 << 16, &bytes, &size));
    assert_ok(yk_file_publish(path, bytes, size));
    free(bytes);
}

static void timings_of_every_format_keep_their_name_and_meaning(void **state) {
    (void)state;
    run((program_run){.launches = ENOUGH});
    for (restored_format = 1; restored_format <= 2; restored_format++) {
        assert_int_equal(stored_files(restore), 1);
        const outcome next = run((program_run){0});
        assert_int_equal(next.first_group, BEST_SIZE);
        assert_true(fabs(next.predicted - 1e-4) < 1e-9);
    }
}

static void another_driver_is_tuned_again(void **state) {
    (void)state;
    run((program_run){.launches = ENOUGH});
    assert_ok(yoke_target_set_string(device("cuda:0")->description, "driver_version", "2"));
    assert_int_equal(run((program_run){0}).first_group, DEFAULT_SIZE);
}

static void frozen_uses_stored_results_and_learns_nothing(void **state) {
    (void)state;
    runtime->options.tuning = YOKE_TUNING_FROZEN;
    assert_int_equal(run((program_run){.launches = ENOUGH}).measured + stored_files(NULL), 0);
    runtime->options.tuning = YOKE_TUNING_ON;
    run((program_run){.launches = ENOUGH});
    runtime->options.tuning = YOKE_TUNING_FROZEN;
    assert_int_equal(run((program_run){0}).first_group, BEST_SIZE);
}

static void off_ignores_stored_results_and_keeps_them(void **state) {
    (void)state;
    run((program_run){.launches = ENOUGH});
    runtime->options.tuning = YOKE_TUNING_OFF;
    const outcome off = run((program_run){.launches = ENOUGH});
    assert_true(off.first_group == DEFAULT_SIZE && off.measured == 0);
    runtime->options.tuning = YOKE_TUNING_ON;
    assert_int_equal(run((program_run){0}).first_group, BEST_SIZE);
}

static void a_reproducible_run_depends_on_no_earlier_one(void **state) {
    (void)state;
    run((program_run){.launches = ENOUGH});
    runtime->options.flags = YOKE_RUNTIME_REPRODUCIBLE;
    const outcome fixed = run((program_run){.launches = ENOUGH});
    assert_true(fixed.first_group == DEFAULT_SIZE && fixed.measured == 0 && fixed.predicted == 0);
}

static void only_the_first_rank_writes(void **state) {
    (void)state;
    runtime->options.local_size = 4;
    runtime->options.local_rank = 3;
    run((program_run){.launches = ENOUGH});
    assert_int_equal(stored_files(NULL), 0);
    runtime->options.local_rank = 0;
    run((program_run){.launches = ENOUGH});
    assert_int_equal(stored_files(NULL), 1);
}

static void a_c_functions_timings_are_not_stored(void **state) {
    (void)state;
    run((program_run){.anonymous = true, .launches = ENOUGH});
    assert_int_equal(stored_files(NULL), 0);
}

static void cut_short(const char *path) {
    assert_int_equal(truncate(path, 70), 0);
}

static void a_damaged_file_is_learned_again(void **state) {
    (void)state;
    run((program_run){.launches = ENOUGH});
    assert_int_equal(stored_files(cut_short), 1);
    assert_int_equal(run((program_run){.launches = ENOUGH}).first_group, DEFAULT_SIZE);
    assert_int_equal(run((program_run){0}).first_group, BEST_SIZE);
}

static void runs_that_overlap_keep_each_others_sizes(void **state) {
    (void)state;
    const yk_shape large = {.dimensions = 1, .count = {1 << 28, 1, 1}};
    yk_timings *timings = NULL;
    assert_ok(yk_timings_create(runtime, &timings));
    launch(open_timing(timings, device("cuda:0"), 1), &large, ENOUGH);
    run((program_run){.launches = ENOUGH});
    yk_timings_destroy(timings);
    assert_int_equal(run((program_run){0}).first_group, BEST_SIZE);
    assert_int_equal(run((program_run){.shape = large}).first_group, BEST_SIZE);
}

static void a_run_that_learns_nothing_writes_nothing(void **state) {
    (void)state;
    run((program_run){.launches = ENOUGH});
    yk_timings *timings = NULL;
    assert_ok(yk_timings_create(runtime, &timings));
    launch(open_timing(timings, device("cuda:0"), 1), &line, ENOUGH);
    assert_int_equal(rename(path_of("cache"), path_of("moved")), 0);
    yk_timings_destroy(timings);
    assert_int_equal(stored_files(NULL), 0);
}

static uint64_t never_due(yk_mark *mark) {
    (void)mark;
    return 0;
}

static void a_simulated_device_is_keyed_by_its_description(void **state) {
    (void)state;
    static yk_backend simulated;
    simulated = *device("cuda:0")->backend;
    simulated.due = never_due;
    device("cuda:0")->backend = &simulated;
    runtime->setting.sim_file = write_file("sim.json", "fast");
    run((program_run){.launches = ENOUGH});
    runtime->setting.sim_file = write_file("sim.json", "slow");
    assert_true(run((program_run){0}).predicted == 0);
    runtime->setting.sim_file = write_file("copy.json", "fast");
    assert_true(run((program_run){0}).predicted > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(the_next_run_starts_tuned_and_informed_on_an_equal_device_only),
        fixture_test(timings_of_every_format_keep_their_name_and_meaning),
        fixture_test(another_driver_is_tuned_again),
        fixture_test(frozen_uses_stored_results_and_learns_nothing),
        fixture_test(off_ignores_stored_results_and_keeps_them),
        fixture_test(a_reproducible_run_depends_on_no_earlier_one),
        fixture_test(only_the_first_rank_writes),
        fixture_test(a_c_functions_timings_are_not_stored),
        fixture_test(a_damaged_file_is_learned_again),
        fixture_test(runs_that_overlap_keep_each_others_sizes),
        fixture_test(a_run_that_learns_nothing_writes_nothing),
        fixture_test(a_simulated_device_is_keyed_by_its_description),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
