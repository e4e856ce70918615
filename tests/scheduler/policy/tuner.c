#include "scheduler/policy/tuning/stored.h"
#include "tests/scheduler/policy/fixture.h"

#include <stdlib.h>

enum { ENOUGH = 400 }; /* Launches for any search here. */

static application run;
static const yk_shape line = {.dimensions = 1, .count = {1 << 22, 1, 1}};

static void start(size_t delay) {
    application_start(&run, gpu_limits(), delay);
}

static void start_with_forms(size_t delay) {
    start(delay);
    run.tuner.setting.has_forms = true;
    run.build_time = 30;
}

/* A kernel whose best group is 128, and whose default, 512, takes 1.6 times as long. Its forms gain
 * a tenth, and with four neighbouring items a third. */
static double slowness(const yk_group_choice *choice) {
    const bool best_form = choice->layout.items[0] == 4 && !choice->layout.spread;
    const double form = !choice->variant ? 1 : best_form ? 0.66 : 0.9;
    return form * (1 + 0.3 * fabs(log2((double)size_of(choice->group) / 128)));
}

/* Returns how many ran a form. */
static size_t launch_steadily(yk_shape shape, size_t launches, double ns) {
    size_t forms = 0;
    for (size_t i = 0; i < launches; i++) {
        pending_launch *launch = application_launch(&run, shape);
        launch->ns = (uint64_t)(ns * slowness(&launch->choice));
        forms += launch->choice.variant != NULL;
    }
    application_report(&run, 0);
    return forms;
}

static yk_group_choice peek(yk_shape shape) {
    return application_choose(&run, shape, true);
}

static void assert_best_form(yk_shape shape) {
    const yk_group_choice choice = peek(shape);
    assert_true(choice.lasting);
    assert_true(slowness(&choice) < 0.67);
}

/* Ends the run and starts the next from what it stored. */
static void restart(void) {
    yk_model model = {0};
    yk_writer writer;
    yk_record record;
    const yk_tuning_setting setting = run.tuner.setting;
    assert_ok(yk_timing_write((yk_key){0}, &model, &run.tuner, &writer));
    assert_ok(yk_record_open(yk_timing_kinds, writer.bytes, writer.size, &record));
    start(run.delay);
    run.tuner.setting = setting;
    yk_timing_read(yk_timing_kinds, record.payload, &model, &run.tuner);
    free(writer.bytes);
}

static void once_tuned_a_kernel_is_seldom_timed(void **state) {
    (void)state;
    start(0);
    launch_steadily(line, ENOUGH, 1e5);
    const size_t measured = run.measured;
    launch_steadily(line, 1000, 1e5);
    assert_in_range(run.measured - measured, 1, 5);
    assert_group(peek(line).group, 128, 1, 1);
    assert_contains(peek(line).reason, "tuned");
}

static void late_reports_cost_few_more_trials(void **state) {
    (void)state;
    start_with_forms(500);
    launch_steadily(line, 8000, 1e5);
    assert_in_range(run.measured, 20, 200);
    assert_best_form(line);
}

static void a_far_group_is_found(void **state) {
    (void)state;
    start(20);
    const yk_shape cube = shape_of(3, 256, 256, 256);
    for (size_t i = 0; i < 2000; i++) {
        pending_launch *launch = application_launch(&run, cube);
        const size_t *group = launch->choice.group;
        const double steps = fabs(log2((double)group[0] / 8)) + fabs(log2((double)group[1] / 4)) +
                             fabs(log2((double)group[2] / 16));
        launch->ns = (uint64_t)(1e5 * (1 + 0.4 * steps));
    }
    assert_group(peek(cube).group, 8, 4, 16);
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
            launch->ns = (uint64_t)(1e-8 * items * items * slowness(&launch->choice));
            if (i >= 100)
                assert_group(launch->choice.group, 128, 1, 1);
        }
    }
}

static void sizes_that_are_far_apart_are_tuned_apart(void **state) {
    (void)state;
    start(0);
    const yk_shape large = shape_of(1, 1 << 26, 1, 1);
    for (size_t i = 0; i < ENOUGH; i++) {
        launch_steadily(line, 1, 1e5);
        pending_launch *launch = application_launch(&run, large);
        launch->ns = 1000000 + 100000000 / launch->choice.group[0];
    }
    assert_group(peek(line).group, 128, 1, 1);
    assert_group(peek(large).group, 1024, 1, 1);
}

/* Here the default is the best, but some launches have far less, or more, to do. */
static void uneven_work_does_not_crown_a_slow_group(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 760; seed++) {
        start(seed % 4 ? 0 : 50);
        const size_t period = 2 + seed % 19;
        const double factor = seed % 3 ? 0.2 : 5;
        bool ended = false;
        for (size_t i = 0; i < 4000; i++) {
            pending_launch *launch = application_launch(&run, line);
            ended |= launch->choice.lasting;
            const double group = 1 + 0.3 * fabs(log2((double)launch->choice.group[0] / 512));
            launch->ns = (uint64_t)(1e6 * group * ((i + seed / 19) % period ? 1 : factor));
        }
        const yk_group_choice choice = peek(line);
        if (choice.group[0] != 512 || !ended)
            fail_msg("seed %zu chose %zu: %s", (size_t)seed, choice.group[0], choice.reason);
    }
}

static void one_disturbed_launch_does_not_hide_the_best(void **state) {
    (void)state;
    for (size_t disturbed = 0; disturbed < 100; disturbed++) {
        start(0);
        for (size_t i = 0; i < ENOUGH; i++)
            launch_steadily(line, 1, i == disturbed ? 3e5 : 1e5);
        assert_contains(peek(line).reason, "tuned");
        if (peek(line).group[0] != 128)
            fail_msg("launch %zu led to %zu", disturbed, peek(line).group[0]);
    }
}

static void a_large_gain_is_found_through_noise(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        start(0);
        uint64_t noise = seed;
        for (size_t i = 0; i < ENOUGH; i++) {
            pending_launch *launch = application_launch(&run, line);
            launch->ns = (uint64_t)(1e6 * slowness(&launch->choice) * (1 + 0.3 * uniform(&noise)));
        }
        const yk_group_choice choice = peek(line);
        assert_true(slowness(&choice) < 1.35);
    }
}

static void a_short_kernel_is_timed_twice_and_left_alone(void **state) {
    (void)state;
    start_with_forms(0);
    launch_steadily(line, 10000, 2000);
    assert_int_equal(run.measured, 2);
    assert_int_equal(run.built, 0);
    assert_group(peek(line).group, 512, 1, 1);
    assert_true(peek(line).lasting && !peek(line).watched);
    assert_false(yk_tuner_has_learned(&run.tuner));
}

static void a_short_kernel_whose_first_launches_were_slow_is_left_alone_too(void **state) {
    (void)state;
    for (size_t slow = 1; slow < 60; slow += 3) {
        start_with_forms(0);
        launch_steadily(line, slow, 20000);
        launch_steadily(line, 1000, 2000);
        assert_true(peek(line).lasting && !peek(line).watched);
    }
}

static void a_short_kernel_that_grows_long_is_tuned_in_the_end(void **state) {
    (void)state;
    start(0);
    launch_steadily(line, 10, 2000);
    launch_steadily(line, 70000, 1e5);
    assert_group(peek(line).group, 128, 1, 1);
}

static void a_kernel_that_runs_a_few_times_gets_no_trial_and_no_form(void **state) {
    (void)state;
    start_with_forms(0);
    for (size_t i = 0; i < 5; i++) {
        pending_launch *launch = application_launch(&run, line);
        launch->ns = 1000000000;
        assert_group(launch->choice.group, 512, 1, 1);
    }
    assert_int_equal(run.built, 0);
}

static void a_brief_run_is_only_timed(void **state) {
    (void)state;
    start_with_forms(0);
    launch_steadily(line, 40, 2e5);
    assert_true(run.measured == 3 && run.built == 0);
}

static double device_ns;

/* Other kernels take `others_ns` of the device's time between two launches. */
static void launch_among(size_t launches, double ns, double others_ns) {
    run.tuner.setting.device_ns = &device_ns;
    for (size_t i = 0; i < launches; i++) {
        launch_steadily(line, 1, ns);
        device_ns += others_ns;
    }
}

static void one_kernel_of_many_is_searched_only_once_it_has_run_long(void **state) {
    (void)state;
    start_with_forms(0);
    launch_among(1000, 1e5, 3e6);
    assert_true(run.measured < 10 && run.built == 0 && peek(line).deferred);
    launch_among(1000, 1e5, 3e6);
    assert_best_form(line);
}

static void the_fewer_the_kernels_the_sooner_each_is_searched(void **state) {
    (void)state;
    start_with_forms(0);
    launch_among(ENOUGH, 1e5, 0);
    assert_best_form(line);
    start_with_forms(0);
    launch_among(100, 1e5, 4e5);
    assert_true(run.measured < 10 && run.built == 0);
    launch_among(200 + ENOUGH, 1e5, 4e5);
    assert_best_form(line);
}

static void launches_that_the_tuner_did_not_see_earn_a_search_too(void **state) {
    (void)state;
    start_with_forms(0);
    launch_among(100, 1e5, 3e6);
    const yk_group_choice choice = peek(line);
    yk_tuner_pass(&run.tuner, &choice, 2000);
    assert_true(choice.deferred && !peek(line).deferred);
    launch_among(ENOUGH, 1e5, 3e6);
    assert_best_form(line);
}

static void a_kernel_whose_search_is_put_off_may_prove_short(void **state) {
    (void)state;
    start_with_forms(0);
    launch_among(100, 20000, 3e6);
    launch_among(1000, 2000, 3e6);
    assert_true(peek(line).lasting && !peek(line).watched);
}

static void failed_launches_leave_the_default(void **state) {
    (void)state;
    start(0);
    launch_steadily(line, 2000, 0);
    assert_group(peek(line).group, 512, 1, 1);
    assert_in_range(run.measured, 1, 40);
}

static void peeking_starts_no_trial(void **state) {
    (void)state;
    start(0);
    for (size_t i = 0; i < 100; i++)
        assert_false(peek(line).measure);
    assert_true(application_launch(&run, line)->choice.measure);
}

static void nothing_is_timed_or_built_when_off_frozen_or_in_a_cpus_driver(void **state) {
    (void)state;
    for (size_t i = 0; i < 3; i++) {
        start_with_forms(0);
        run.tuner.setting.mode = i == 0   ? YOKE_TUNING_OFF
                                 : i == 1 ? YOKE_TUNING_FROZEN
                                          : YOKE_TUNING_ON;
        run.tuner.setting.limits.cpu = i == 2;
        launch_steadily(line, ENOUGH, 1e7);
        assert_int_equal(run.measured + run.built, 0);
    }
}

static void an_nd_range_kernels_group_is_tuned_only_on_request_and_among_divisors(void **state) {
    (void)state;
    start_with_forms(0);
    run.tuner.setting.limits.exact = true;
    yk_shape shape = shape_of(1, 3 << 20, 1, 1);
    for (size_t i = 0; i < ENOUGH; i++) {
        launch_steadily(shape, 1, 1e5);
        assert_group(run.pending[i].choice.group, 256, 1, 1);
    }
    assert_true(peek(shape).variant && run.built == 1);
    shape.tune = true;
    launch_steadily(shape, ENOUGH, 1e5);
    assert_group(peek(shape).group, 128, 1, 1);
    shape.count[0] = (size_t)96 * 32771;
    assert_int_equal(shape.count[0] % peek(shape).group[0], 0);
    assert_group(peek(shape_of(1, 3 << 20, 1, 1)).group, 256, 1, 1);
}

static void a_given_group_is_kept_while_its_forms_are_searched(void **state) {
    (void)state;
    start_with_forms(0);
    yk_shape shape = line;
    memcpy(shape.group, (size_t[]){96, 1, 1}, sizeof shape.group);
    for (size_t i = 0; i < ENOUGH; i++) {
        launch_steadily(shape, 1, 1e5);
        assert_group(run.pending[i].choice.group, 96, 1, 1);
    }
    assert_int_equal(peek(shape).layout.items[0], 4);
    assert_string_equal(peek(shape).reason, "the caller gave it");
}

static void a_part_of_a_split_launch_gets_no_layout(void **state) {
    (void)state;
    start_with_forms(0);
    yk_shape shape = line;
    shape.part = true;
    launch_steadily(shape, ENOUGH, 1e5);
    assert_true(peek(shape).variant && run.built == 1 && !run.forms[0].layout.items[0]);
}

static void a_form_that_is_slower_is_not_kept(void **state) {
    (void)state;
    start_with_forms(0);
    for (size_t i = 0; i < 2000; i++) {
        pending_launch *launch = application_launch(&run, line);
        launch->ns = launch->choice.variant ? 103000 : 100000;
    }
    assert_true(run.built > 0 && peek(line).lasting && !peek(line).variant);
}

static void a_value_that_always_changes_costs_no_form(void **state) {
    (void)state;
    start_with_forms(0);
    launch_steadily(line, ENOUGH, 1e5);
    const size_t built = run.built;
    start_with_forms(0);
    for (size_t i = 0; i < ENOUGH; i++) {
        run.conditions.values[YK_RANGE_VALUES] = i;
        launch_steadily(line, 1, 1e5);
    }
    assert_int_equal(run.built, built);
    assert_best_form(line);
}

/* The fixture checks that no launch runs a form whose conditions it breaks. */
static void forms_are_few_however_the_arguments_change(void **state) {
    (void)state;
    uint64_t seed = 5;
    start_with_forms(0);
    launch_steadily(line, ENOUGH, 1e5);
    const size_t built = run.built;
    for (size_t i = 0; i < 200; i++) {
        run.conditions.values[test_random(&seed) % YK_MOST_VALUES]++;
        run.conditions.apart = i > 20 ? test_random(&seed) % 4 : 3;
        run.conditions.aligned = i > 40 ? test_random(&seed) % 4 : 3;
        launch_steadily(line, 100, 1e5);
    }
    assert_in_range(run.built - built, 1, 4);
    assert_best_form(line);
}

static void one_odd_launch_costs_no_form(void **state) {
    (void)state;
    start_with_forms(0);
    launch_steadily(line, ENOUGH, 1e5);
    const size_t built = run.built;
    run.conditions.apart = 0;
    assert_int_equal(launch_steadily(line, 1, 1e5), 0);
    run.conditions.apart = 3;
    assert_int_equal(launch_steadily(line, 10, 1e5), 10);
    assert_int_equal(run.built, built);
}

static size_t no_group(yk_layout layout) {
    (void)layout;
    return 0;
}

static void forms_that_one_run_lacks_are_tried_by_the_next(void **state) {
    (void)state;
    start_with_forms(0);
    run.largest_group = no_group;
    launch_steadily(line, ENOUGH, 1e5);
    assert_true(peek(line).lasting);
    assert_group(peek(line).group, 128, 1, 1);
    restart();
    launch_steadily(line, ENOUGH, 1e5);
    assert_best_form(line);
    restart();
    run.largest_group = no_group;
    assert_int_equal(launch_steadily(line, ENOUGH, 1e5), 0);
    assert_true(peek(line).lasting);
    assert_group(peek(line).group, 128, 1, 1);
}

static void more_sizes_than_classes_get_the_default(void **state) {
    (void)state;
    start(0);
    for (size_t i = 0; i < 100; i++)
        launch_steadily(shape_of(2, (size_t)64 << i / 10 * 2, (size_t)64 << i % 10 * 2, 1), 3, 1e5);
    assert_int_equal(run.measured, 3 * YK_MOST_CLASSES);
}

static void the_next_run_asks_for_its_one_form_with_its_first_launch(void **state) {
    (void)state;
    start_with_forms(0);
    for (size_t i = 0; i < ENOUGH; i++) {
        run.conditions.values[YK_RANGE_VALUES] = i;
        launch_steadily(line, 1, 1e5);
    }
    restart();
    const yk_shape near = shape_of(1, 5000000, 1, 1);
    for (size_t i = 0; i < 100; i++) {
        run.conditions.values[YK_RANGE_VALUES] = i;
        assert_int_equal(launch_steadily(near, 1, 1e5), 1);
    }
    assert_best_form(near);
    assert_true(run.built == 1 && run.measured == 1);
}

static void a_stored_choice_that_has_become_slow_is_searched_again(void **state) {
    (void)state;
    start(0);
    launch_steadily(line, ENOUGH, 1e5);
    restart();
    for (size_t i = 0; i < ENOUGH; i++) {
        pending_launch *launch = application_launch(&run, line);
        launch->ns = 100000 + 10000000 / launch->choice.group[0];
    }
    restart();
    assert_group(peek(line).group, 1024, 1, 1);
}

static void short_runs_complete_a_search_between_them(void **state) {
    (void)state;
    start(0);
    for (size_t i = 0; i < 12; i++) {
        launch_steadily(line, 20, 1e7);
        restart();
    }
    assert_group(peek(line).group, 128, 1, 1);
    assert_contains(peek(line).reason, "tuned");
}

static void a_stored_record_with_any_word_changed_gives_allowed_choices(void **state) {
    (void)state;
    start_with_forms(0);
    const yk_shape plane = shape_of(2, 2000, 2000, 1);
    launch_steadily(line, ENOUGH, 1e5);
    launch_steadily(plane, 12, 1e7);
    yk_model model = {0};
    yk_model_restore(&model, 1000, 1e-3);
    yk_writer writer;
    yk_record record;
    assert_ok(yk_timing_write((yk_key){0}, &model, &run.tuner, &writer));
    assert_ok(yk_record_open(yk_timing_kinds, writer.bytes, writer.size, &record));
    const uint64_t words[] = {0, 1, 3, 2048, (uint64_t)1 << 32, 0x7FEFFFFFFFFFFFFF, UINT64_MAX};
    for (char *at = writer.bytes + writer.size - record.payload.left;
         at < writer.bytes + writer.size; at += 8) {
        char before[8];
        memcpy(before, at, 8);
        for (size_t i = 0; i < YK_TIMING_FORMATS * sizeof words / sizeof *words; i++) {
            memcpy(at, &words[i / YK_TIMING_FORMATS], 8);
            start_with_forms(0);
            run.build_time = 0;
            model = (yk_model){0};
            yk_timing_read(&yk_timing_kinds[i % YK_TIMING_FORMATS], record.payload, &model,
                           &run.tuner);
            launch_steadily(line, 12, 1e7);
            launch_steadily(plane, 12, 1e7);
            double seconds = 0;
            assert_true(!yk_model_predict(&model, 5000, &seconds) || isfinite(seconds));
        }
        memcpy(at, before, 8);
    }
    free(writer.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(once_tuned_a_kernel_is_seldom_timed),
        cmocka_unit_test(late_reports_cost_few_more_trials),
        cmocka_unit_test(a_far_group_is_found),
        cmocka_unit_test(it_settles_while_the_range_and_the_cost_drift),
        cmocka_unit_test(sizes_that_are_far_apart_are_tuned_apart),
        cmocka_unit_test(uneven_work_does_not_crown_a_slow_group),
        cmocka_unit_test(one_disturbed_launch_does_not_hide_the_best),
        cmocka_unit_test(a_large_gain_is_found_through_noise),
        cmocka_unit_test(a_short_kernel_is_timed_twice_and_left_alone),
        cmocka_unit_test(a_short_kernel_whose_first_launches_were_slow_is_left_alone_too),
        cmocka_unit_test(a_short_kernel_that_grows_long_is_tuned_in_the_end),
        cmocka_unit_test(a_kernel_that_runs_a_few_times_gets_no_trial_and_no_form),
        cmocka_unit_test(a_brief_run_is_only_timed),
        cmocka_unit_test(one_kernel_of_many_is_searched_only_once_it_has_run_long),
        cmocka_unit_test(the_fewer_the_kernels_the_sooner_each_is_searched),
        cmocka_unit_test(launches_that_the_tuner_did_not_see_earn_a_search_too),
        cmocka_unit_test(a_kernel_whose_search_is_put_off_may_prove_short),
        cmocka_unit_test(failed_launches_leave_the_default),
        cmocka_unit_test(peeking_starts_no_trial),
        cmocka_unit_test(nothing_is_timed_or_built_when_off_frozen_or_in_a_cpus_driver),
        cmocka_unit_test(an_nd_range_kernels_group_is_tuned_only_on_request_and_among_divisors),
        cmocka_unit_test(a_given_group_is_kept_while_its_forms_are_searched),
        cmocka_unit_test(a_part_of_a_split_launch_gets_no_layout),
        cmocka_unit_test(a_form_that_is_slower_is_not_kept),
        cmocka_unit_test(a_value_that_always_changes_costs_no_form),
        cmocka_unit_test(forms_are_few_however_the_arguments_change),
        cmocka_unit_test(one_odd_launch_costs_no_form),
        cmocka_unit_test(forms_that_one_run_lacks_are_tried_by_the_next),
        cmocka_unit_test(more_sizes_than_classes_get_the_default),
        cmocka_unit_test(the_next_run_asks_for_its_one_form_with_its_first_launch),
        cmocka_unit_test(a_stored_choice_that_has_become_slow_is_searched_again),
        cmocka_unit_test(short_runs_complete_a_search_between_them),
        cmocka_unit_test(a_stored_record_with_any_word_changed_gives_allowed_choices),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    yk_tuner_clear(&run.tuner);
    return failed;
}
