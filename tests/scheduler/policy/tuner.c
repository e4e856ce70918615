#include "scheduler/policy/tuning/stored.h"
#include "tests/scheduler/policy/sweep.h"

static application run;
static swept_kernel kernels[MOST_KERNELS];

static void start(size_t delay) {
    yk_tuner_clear(&run.tuner);
    run = (application){.tuner = {.limits = gpu_limits(), .mode = YOKE_TUNING_ON}, .delay = delay};
}

/* A kernel whose best group is 128, and whose default, 512, takes 1.6 times as long. */
static double slowness(const size_t group[3]) {
    return 1 + 0.3 * fabs(log2((double)size_of(group) / 128));
}

static void launch_steadily(yk_shape shape, size_t launches, double ns) {
    for (size_t i = 0; i < launches; i++) {
        pending_launch *launch = application_launch(&run, shape);
        launch->ns = (uint64_t)(ns * slowness(launch->choice.group));
    }
    application_report(&run, 0);
}

static yk_group_choice peek(yk_shape shape) {
    yk_group_choice choice;
    yk_tuner_choose(&run.tuner, &shape, true, &choice);
    return choice;
}

static const yk_shape line = {.dimensions = 1, .count = {1 << 22, 1, 1}};

static void measured_kernels_are_within_5_percent_after_40_launches(void **state) {
    (void)state;
    const size_t count = sweep_read(kernels);
    const size_t delays[] = {0, 3, 300};
    for (size_t i = 0; i < count; i++) {
        for (size_t seed = 0; seed < 12; seed++) {
            const double ratio = sweep_tune(&kernels[i], delays[seed % 3], 40, seed);
            if (ratio > 1.05)
                fail_msg("%s, reported %zu late: %.3f", kernels[i].name, delays[seed % 3], ratio);
        }
    }
}

static void the_search_ends_within_40_launches(void **state) {
    (void)state;
    start(0);
    launch_steadily(line, 40, 1e5);
    const size_t measured = run.measured;
    launch_steadily(line, 1000, 1e5);
    assert_int_equal(run.measured, measured);
    assert_group(peek(line).group, 128, 1, 1);
    assert_contains(peek(line).reason, "tuned");
}

static void late_reports_cost_few_more_trials(void **state) {
    (void)state;
    start(500);
    launch_steadily(line, 3000, 1e5);
    assert_in_range(run.measured, 30, 60);
    assert_group(peek(line).group, 128, 1, 1);
    assert_contains(peek(line).reason, "tuned");
}

static void a_blind_survey_is_refined_around_its_winner(void **state) {
    (void)state;
    start(100);
    const yk_shape cube = shape_of(3, 256, 256, 256);
    for (size_t i = 0; i < 2000; i++) {
        pending_launch *launch = application_launch(&run, cube);
        const size_t *group = launch->choice.group;
        const double steps = fabs(log2((double)group[0] / 4)) + fabs(log2((double)group[1] / 8)) +
                             fabs(log2((double)group[2] / 32));
        launch->ns = (uint64_t)(1e5 * (1 + 0.4 * steps));
    }
    assert_group(peek(cube).group, 4, 8, 32);
}

static void it_settles_while_the_range_and_the_cost_drift(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int direction = -1; direction <= 1; direction++) {
        start(2);
        double items = 1 << 22;
        for (size_t i = 0; i < 150; i++) {
            items *= 1 + 0.003 * direction + 0.02 * (uniform(&seed) - 0.5);
            pending_launch *launch = application_launch(&run, shape_of(1, (size_t)items, 1, 1));
            launch->ns = (uint64_t)(1e-8 * items * items * slowness(launch->choice.group));
            if (i >= 60)
                assert_group(launch->choice.group, 128, 1, 1);
        }
    }
}

static void sizes_that_are_far_apart_are_tuned_apart(void **state) {
    (void)state;
    start(0);
    const yk_shape large = shape_of(1, 1 << 26, 1, 1);
    for (size_t i = 0; i < 50; i++) {
        launch_steadily(line, 1, 1e5);
        pending_launch *launch = application_launch(&run, large);
        launch->ns = 1000000 + 100000000 / launch->choice.group[0];
    }
    assert_group(peek(line).group, 128, 1, 1);
    assert_true(peek(large).group[0] > 900);
}

/* Here the default is the best, but some launches have far less, or more, to do. */
static void uneven_work_does_not_crown_a_slow_group(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 760; seed++) {
        start(seed % 4 ? 0 : 50);
        const size_t period = 2 + seed % 19;
        const double factor = seed % 3 ? 0.2 : 5;
        for (size_t i = 0; i < 500; i++) {
            pending_launch *launch = application_launch(&run, line);
            const double group = 1 + 0.3 * fabs(log2((double)launch->choice.group[0] / 512));
            launch->ns = (uint64_t)(1e6 * group * ((i + seed / 19) % period ? 1 : factor));
        }
        const yk_group_choice choice = peek(line);
        assert_contains(choice.reason, "tuned");
        if (choice.group[0] < 448 || choice.group[0] > 576)
            fail_msg("seed %zu chose %zu", (size_t)seed, choice.group[0]);
    }
}

static void one_disturbed_launch_does_not_prolong_the_survey(void **state) {
    (void)state;
    for (size_t disturbed = 0; disturbed < YK_SURVEY_TRIALS; disturbed++) {
        start(0);
        for (size_t i = 0; i < 40; i++)
            launch_steadily(line, 1, i == disturbed ? 3e5 : 1e5);
        assert_contains(peek(line).reason, "tuned");
        assert_true(slowness(peek(line).group) < 1.1);
    }
}

static void a_large_gain_is_found_through_noise(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        start(0);
        uint64_t noise = seed;
        for (size_t i = 0; i < 200; i++) {
            pending_launch *launch = application_launch(&run, line);
            launch->ns =
                (uint64_t)(1e6 * slowness(launch->choice.group) * (1 + 0.3 * uniform(&noise)));
        }
        assert_true(slowness(peek(line).group) < 1.2);
    }
}

static void a_short_kernel_is_timed_twice_and_left_alone(void **state) {
    (void)state;
    start(0);
    launch_steadily(line, 10000, 2000);
    assert_int_equal(run.measured, 2);
    assert_group(peek(line).group, 512, 1, 1);
    assert_false(run.tuner.learned);
}

static void a_short_kernel_that_grows_long_is_tuned_in_the_end(void **state) {
    (void)state;
    start(0);
    launch_steadily(line, 10, 2000);
    launch_steadily(line, 70000, 1e5);
    assert_group(peek(line).group, 128, 1, 1);
}

static void a_kernel_that_runs_a_few_times_never_gets_a_trial_group(void **state) {
    (void)state;
    start(0);
    for (size_t i = 0; i < 4; i++) {
        pending_launch *launch = application_launch(&run, line);
        launch->ns = 1000000000;
        assert_group(launch->choice.group, 512, 1, 1);
    }
}

static void failed_launches_leave_the_default(void **state) {
    (void)state;
    start(0);
    launch_steadily(line, 200, 0);
    assert_group(peek(line).group, 512, 1, 1);
    assert_in_range(run.measured, 1, YK_MOST_TRIALS);
}

static void peeking_starts_no_trial(void **state) {
    (void)state;
    start(0);
    for (size_t i = 0; i < 100; i++)
        assert_false(peek(line).measure);
    assert_true(application_launch(&run, line)->choice.measure);
}

static void nothing_is_timed_when_off_frozen_or_on_a_cpu(void **state) {
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        start(0);
        run.tuner.mode = i == 0 ? YOKE_TUNING_OFF : i == 1 ? YOKE_TUNING_FROZEN : YOKE_TUNING_ON;
        run.tuner.limits.cpu = i == 2;
        run.tuner.chunked = i == 3;
        launch_steadily(line, 50, 1e5);
        assert_int_equal(run.measured, 0);
    }
}

static void an_nd_range_kernel_is_tuned_only_on_request_and_among_divisors(void **state) {
    (void)state;
    start(0);
    run.tuner.limits.exact = true;
    yk_shape shape = shape_of(1, 3 << 20, 1, 1);
    launch_steadily(shape, 50, 1e5);
    assert_int_equal(run.measured, 0);
    shape.tune = true;
    launch_steadily(shape, 50, 1e5);
    assert_group(peek(shape).group, 128, 1, 1);
    shape.count[0] = 96 * 32771;
    assert_int_equal(shape.count[0] % peek(shape).group[0], 0);
    assert_group(peek(shape_of(1, 3 << 20, 1, 1)).group, 256, 1, 1);
}

static void more_sizes_than_classes_get_the_default(void **state) {
    (void)state;
    start(0);
    for (size_t i = 0; i < 100; i++)
        launch_steadily(shape_of(2, (size_t)64 << i / 10 * 2, (size_t)64 << i % 10 * 2, 1), 3, 1e5);
    assert_int_equal(run.measured, 3 * YK_MOST_CLASSES);
}

/* Ends the run and starts the next from what it stored. */
static void restart(void) {
    yk_model model = {0};
    yk_writer writer;
    yk_record record;
    assert_ok(yk_timing_write((yk_key){0}, &model, &run.tuner, &writer));
    assert_ok(yk_record_open(&yk_timing_kind, writer.bytes, writer.size, &record));
    start(run.delay);
    yk_timing_read(record.payload, &model, &run.tuner);
    free(writer.bytes);
}

static void the_next_run_is_tuned_from_its_first_launch(void **state) {
    (void)state;
    for (size_t delay = 0; delay <= 100; delay += 100) {
        start(delay);
        launch_steadily(line, 40, 1e5);
        restart();
        const pending_launch *first = application_launch(&run, shape_of(1, 5000000, 1, 1));
        assert_group(first->choice.group, 128, 1, 1);
        assert_false(first->choice.measure);
    }
}

static void short_runs_complete_a_search_between_them(void **state) {
    (void)state;
    start(0);
    for (size_t i = 0; i < 8; i++) {
        launch_steadily(line, 12, 1e5 * (double)(i + 1));
        restart();
    }
    assert_group(peek(line).group, 128, 1, 1);
    assert_contains(peek(line).reason, "tuned");
}

static void a_stored_record_with_any_word_changed_gives_allowed_groups(void **state) {
    (void)state;
    start(0);
    const yk_shape plane = shape_of(2, 2000, 2000, 1);
    launch_steadily(line, 40, 1e5);
    launch_steadily(plane, 9, 1e5);
    yk_model model = {0};
    yk_model_restore(&model, 1000, 1e-3);
    yk_writer writer;
    yk_record record;
    assert_ok(yk_timing_write((yk_key){0}, &model, &run.tuner, &writer));
    assert_ok(yk_record_open(&yk_timing_kind, writer.bytes, writer.size, &record));
    const uint64_t words[] = {0, 1, 3, 2048, (uint64_t)1 << 32, 0x7FEFFFFFFFFFFFFF, UINT64_MAX};
    for (char *at = writer.bytes + writer.size - record.payload.left;
         at < writer.bytes + writer.size; at += 8) {
        char before[8];
        memcpy(before, at, 8);
        for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
            memcpy(at, &words[i], 8);
            start(0);
            model = (yk_model){0};
            yk_timing_read(record.payload, &model, &run.tuner);
            launch_steadily(line, 8, 1e5);
            launch_steadily(plane, 8, 1e5);
            double seconds = 0;
            assert_true(!yk_model_predict(&model, 5000, &seconds) || isfinite(seconds));
        }
        memcpy(at, before, 8);
    }
    free(writer.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measured_kernels_are_within_5_percent_after_40_launches),
        cmocka_unit_test(the_search_ends_within_40_launches),
        cmocka_unit_test(late_reports_cost_few_more_trials),
        cmocka_unit_test(a_blind_survey_is_refined_around_its_winner),
        cmocka_unit_test(it_settles_while_the_range_and_the_cost_drift),
        cmocka_unit_test(sizes_that_are_far_apart_are_tuned_apart),
        cmocka_unit_test(uneven_work_does_not_crown_a_slow_group),
        cmocka_unit_test(one_disturbed_launch_does_not_prolong_the_survey),
        cmocka_unit_test(a_large_gain_is_found_through_noise),
        cmocka_unit_test(a_short_kernel_is_timed_twice_and_left_alone),
        cmocka_unit_test(a_short_kernel_that_grows_long_is_tuned_in_the_end),
        cmocka_unit_test(a_kernel_that_runs_a_few_times_never_gets_a_trial_group),
        cmocka_unit_test(failed_launches_leave_the_default),
        cmocka_unit_test(peeking_starts_no_trial),
        cmocka_unit_test(nothing_is_timed_when_off_frozen_or_on_a_cpu),
        cmocka_unit_test(an_nd_range_kernel_is_tuned_only_on_request_and_among_divisors),
        cmocka_unit_test(more_sizes_than_classes_get_the_default),
        cmocka_unit_test(the_next_run_is_tuned_from_its_first_launch),
        cmocka_unit_test(short_runs_complete_a_search_between_them),
        cmocka_unit_test(a_stored_record_with_any_word_changed_gives_allowed_groups),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    yk_tuner_clear(&run.tuner);
    return failed;
}
