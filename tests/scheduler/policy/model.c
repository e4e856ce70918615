#include "scheduler/policy/tuning/model.h"
#include "tests/scheduler/policy/fixture.h"

/* A latency of 5 us and 1 ns for each index. */
static double linear(double items) {
    return 5e-6 + 1e-9 * items;
}

static void add(yk_model *model, size_t launches, double items, double factor) {
    for (size_t i = 0; i < launches; i++)
        yk_model_add(model, items, factor * linear(items));
}

#define assert_predicts(model, items, factor, tolerance)                                           \
    do {                                                                                           \
        double seconds = 0;                                                                        \
        assert_true(yk_model_predict(model, items, &seconds));                                     \
        if (!(fabs(seconds / ((factor)*linear(items)) - 1) <= (tolerance)))                        \
            fail_msg("predicted %g, not %g", seconds, (factor)*linear(items));                     \
    } while (0)

static void nothing_is_predicted_before_a_launch(void **state) {
    (void)state;
    const yk_model model = {0};
    double seconds = 0;
    assert_false(yk_model_predict(&model, 100, &seconds));
}

static void one_size_predicts_its_fractions_and_multiples(void **state) {
    (void)state;
    yk_model model = {0};
    add(&model, 1, 1e6, 1);
    assert_predicts(&model, 1e6, 1, 1e-9);
    assert_predicts(&model, 1e5, 1, 0.03);
    assert_predicts(&model, 1e8, 1, 0.01);
}

static void two_sizes_give_the_latency_and_the_rate(void **state) {
    (void)state;
    yk_model model = {0};
    add(&model, 1, 2000, 1);
    add(&model, 1, 50000, 1);
    for (int power = 0; power < 10; power++)
        assert_predicts(&model, pow(10, power), 1, 1e-6);
}

static void a_slow_first_launch_is_forgotten_at_the_second(void **state) {
    (void)state;
    for (int power = 5; power <= 7; power++) {
        yk_model model = {0};
        add(&model, 1, 1e6, 300);
        add(&model, 1, pow(10, power), 1);
        assert_predicts(&model, 1e6, 1, 0.03);
    }
}

static void a_slow_first_launch_does_not_spoil_a_stored_model(void **state) {
    (void)state;
    yk_model model = {0};
    yk_model_restore(&model, 1e6, linear(1e6));
    add(&model, 1, 1e6, 300);
    add(&model, 1, 1e6, 1);
    assert_predicts(&model, 1e6, 1, 1e-9);
}

static void outliers_are_ignored_at_old_and_new_sizes(void **state) {
    (void)state;
    yk_model model = {0};
    add(&model, 5, 1e6, 1);
    add(&model, 2, 1e6, 50);
    assert_predicts(&model, 1e6, 1, 1e-9);
    add(&model, 1, 3e6, 50);
    assert_predicts(&model, 3e6, 1, 0.01);
}

static void a_change_of_speed_is_followed_in_three_launches_at_all_sizes(void **state) {
    (void)state;
    for (int power = -2; power <= 2; power += 4) {
        yk_model model = {0};
        add(&model, 20, 1e5, 1);
        add(&model, 20, 1e7, 1);
        add(&model, 20, 1e6, 1);
        add(&model, 3, 1e6, pow(2, power));
        assert_predicts(&model, 1e6, pow(2, power), 1e-9);
        assert_predicts(&model, 2e5, pow(2, power), 1e-6);
        assert_predicts(&model, 1e7, pow(2, power), 1e-6);
    }
}

static void a_change_in_tiny_launches_leaves_large_ones_alone(void **state) {
    (void)state;
    yk_model model = {0};
    add(&model, 20, 8, 50);
    add(&model, 20, 1e6, 1);
    add(&model, 20, 8, 1);
    assert_predicts(&model, 1e6, 1, 1e-9);
    add(&model, 20, 8, 50);
    assert_predicts(&model, 1e6, 1, 1e-9);
}

static void sizes_that_alternate_follow_a_change_once(void **state) {
    (void)state;
    yk_model model = {0};
    for (size_t i = 0; i < 13; i++) {
        add(&model, 1, 1e5, i < 10 ? 1 : 3);
        add(&model, 1, 1e7, i < 10 ? 1 : 3);
    }
    assert_predicts(&model, 1e5, 3, 1e-6);
    assert_predicts(&model, 1e7, 3, 1e-6);
}

static void a_quadratic_kernel_is_learned_at_each_size(void **state) {
    (void)state;
    yk_model model = {0};
    for (size_t i = 0; i < 8; i++) {
        const double items = (double)((size_t)1000 << i / 2 * 2);
        yk_model_add(&model, items, 1e-9 * items * items);
    }
    double seconds = 0;
    assert_true(yk_model_predict(&model, 16000, &seconds));
    assert_true(fabs(seconds - 0.256) < 1e-9);
}

static void noisy_launches_of_any_size_predict_within_the_noise(void **state) {
    (void)state;
    uint64_t seed = 4;
    yk_model model = {0};
    for (size_t i = 0; i < 20000; i++) {
        const double items = floor(exp2(10 + 10 * uniform(&seed)));
        add(&model, 1, items, i % 97 == 0 ? 20 : 1 + 0.1 * uniform(&seed));
        if (i > 500)
            assert_predicts(&model, items * 0.7, 1.05, 0.06);
    }
}

static void any_launches_give_a_finite_prediction_that_is_not_negative(void **state) {
    (void)state;
    uint64_t seed = 5;
    yk_model model = {0};
    for (size_t i = 0; i < 100000; i++) {
        yk_model_add(&model, floor(exp2(20 * uniform(&seed) * (i < 50000 ? 1 : 2))),
                     exp2(-30 * uniform(&seed)));
        double seconds = 0;
        assert_true(yk_model_predict(&model, exp2(45 * uniform(&seed) - 1), &seconds));
        assert_true(isfinite(seconds) && seconds >= 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_predicted_before_a_launch),
        cmocka_unit_test(one_size_predicts_its_fractions_and_multiples),
        cmocka_unit_test(two_sizes_give_the_latency_and_the_rate),
        cmocka_unit_test(a_slow_first_launch_is_forgotten_at_the_second),
        cmocka_unit_test(a_slow_first_launch_does_not_spoil_a_stored_model),
        cmocka_unit_test(outliers_are_ignored_at_old_and_new_sizes),
        cmocka_unit_test(a_change_of_speed_is_followed_in_three_launches_at_all_sizes),
        cmocka_unit_test(a_change_in_tiny_launches_leaves_large_ones_alone),
        cmocka_unit_test(sizes_that_alternate_follow_a_change_once),
        cmocka_unit_test(a_quadratic_kernel_is_learned_at_each_size),
        cmocka_unit_test(noisy_launches_of_any_size_predict_within_the_noise),
        cmocka_unit_test(any_launches_give_a_finite_prediction_that_is_not_negative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
