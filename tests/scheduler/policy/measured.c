/* The rule and the search, on the times that real kernels took. */
#include "tests/scheduler/policy/sweep.h"

enum { FEW_LAUNCHES = 40, MOST_LAUNCHES = 4000, BUILD_LAUNCHES = 300, SEEDS = 2 };

static application run;
static swept_kernel kernels[MOST_KERNELS];
static size_t count;
static const swept_kernel *swept;

static size_t largest_group(yk_layout layout) {
    const swept_form *form = sweep_form(swept, layout);
    return form ? form->largest_group : 0;
}

static double time_of(const yk_group_choice *choice) {
    return sweep_time(swept, choice->variant ? sweep_form(swept, choice->layout) : swept->forms,
                      choice->group);
}

static double untuned_time(const swept_kernel *kernel) {
    size_t group[3];
    yk_default_group(&kernel->limits, &kernel->shape, group);
    return sweep_time(kernel, kernel->forms, group);
}

/* With 1% of noise, until the search ends. Returns the time of all launches. */
static double launch(const swept_kernel *kernel, size_t delay, size_t most, uint64_t seed) {
    swept = kernel;
    application_start(&run, kernel->limits, delay);
    run.tuner.setting.has_forms = true;
    run.build_time = BUILD_LAUNCHES;
    run.largest_group = largest_group;
    double total = 0;
    for (bool ended = false; !ended && run.launched < most;) {
        pending_launch *next = application_launch(&run, kernel->shape);
        const double microseconds = time_of(&next->choice);
        next->ns =
            (uint64_t)(1000 * microseconds * (run.launched > 1 ? 1 + 0.01 * uniform(&seed) : 3));
        total += microseconds;
        ended = next->choice.lasting;
    }
    application_report(&run, 0);
    return total;
}

static void the_rule_is_near_the_best_group(void **state) {
    (void)state;
    double sum = 0;
    for (const swept_kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        const double ratio = untuned_time(kernel) / sweep_best(kernel, 1);
        if (ratio > 1.3)
            fail_msg("%s: %.3f", kernel->name, ratio);
        sum += log(ratio);
    }
    assert_true(exp(sum / (double)count) < 1.06);
}

static void a_few_launches_lose_little(void **state) {
    (void)state;
    for (size_t delay = 0; delay <= FEW_LAUNCHES; delay += FEW_LAUNCHES) {
        double sum = 0;
        for (const swept_kernel *kernel = kernels; kernel < kernels + count; kernel++)
            sum +=
                log(launch(kernel, delay, FEW_LAUNCHES, 1) / FEW_LAUNCHES / untuned_time(kernel));
        assert_true(exp(sum / (double)count) < 1.02);
    }
}

static void the_search_ends_near_the_best_form_and_group(void **state) {
    (void)state;
    double sum = 0;
    for (const swept_kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            launch(kernel, seed % 2 * 24, MOST_LAUNCHES, seed);
            const yk_group_choice choice = application_choose(&run, kernel->shape, true);
            const double ratio = time_of(&choice) / sweep_best(kernel, kernel->form_count);
            if (ratio > 1.08 || !choice.lasting)
                fail_msg("%s: %.3f after %zu launches", kernel->name, ratio, run.launched);
            sum += log(ratio);
        }
    }
    assert_true(exp(sum / (double)(count * SEEDS)) < 1.01);
}

static int read_sweep(void **state) {
    (void)state;
    count = sweep_read(kernels);
    return count < 24;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rule_is_near_the_best_group),
        cmocka_unit_test(a_few_launches_lose_little),
        cmocka_unit_test(the_search_ends_near_the_best_form_and_group),
    };
    const int failed = cmocka_run_group_tests(tests, read_sweep, NULL);
    yk_tuner_clear(&run.tuner);
    return failed;
}
