/* Finding periods, and the contest between rewrites. */
#include "scheduler/policy/steps/contest.h"
#include "scheduler/policy/steps/forecast.h"
#include "scheduler/policy/steps/period.h"
#include "tests/support/test.h"

static void assert_period(const char *row, size_t start, size_t length) {
    uint64_t words[64];
    for (size_t i = 0; row[i]; i++)
        words[i] = (uint64_t)row[i];
    const yk_period_found found = yk_period_find(words, strlen(row));
    assert_int_equal(found.length, length);
    assert_int_equal(found.start, start);
}

static void a_period_starts_where_the_loop_does(void **state) {
    (void)state;
    assert_period("kdfkkdfk", 0, 4);
    assert_period("xykdfkkdfkkdfkkd", 2, 4);
    assert_period("aaaa", 0, 1);
    assert_period("abcdefg", 0, 0);
    assert_period("abcdabc", 0, 0);
    assert_period("ab", 0, 0);
}

/* Returns how many runs the present round takes. */
static unsigned compete(yk_contest *contest, double with, double without, double first_factor) {
    const unsigned round = contest->round;
    unsigned runs = 0;
    for (; contest->round == round; runs++) {
        const yk_side side = yk_contest_next(contest);
        assert_int_not_equal(side, YK_SIDE_NEITHER);
        contest->started[side]++;
        yk_contest_report(contest, round, side,
                          side == YK_SIDE_WITH ? with * (runs < 6 ? first_factor : 1) : without);
    }
    return runs;
}

static void a_rewrite_is_kept_only_if_it_measures_faster(void **state) {
    (void)state;
    yk_contest contest = {0};
    yk_contest_start(&contest, 0, 63);
    assert_int_equal(compete(&contest, 1, 2, 1), 6);
    assert_int_equal(compete(&contest, 1.59, 1, 1), 12);
    compete(&contest, 0.99, 1, 1);
    compete(&contest, 0.9, 1, 3); /* A slow spell. */
    yk_contest_skip(&contest);
    compete(&contest, 0, 1, 1); /* It fails. */
    assert_int_equal(contest.kept, 1 | 8);
    assert_int_equal(contest.untried, 0);
}

static void a_time_from_an_earlier_round_is_ignored(void **state) {
    (void)state;
    yk_contest contest = {0};
    yk_contest_start(&contest, 0, 3);
    const unsigned round = contest.round;
    yk_contest_skip(&contest);
    yk_contest_report(&contest, round, YK_SIDE_WITH, 0.1);
    compete(&contest, 2, 1, 1);
    assert_int_equal(contest.kept, 0);
}

/* Each letter is a row. Returns how many were foreseen. */
static size_t run_rows(yk_forecast *forecast, const char *rows) {
    size_t foreseen = 0;
    for (; *rows; rows++) {
        const uint64_t row = (uint64_t)*rows * 0x9E3779B97F4A7C15U;
        foreseen += yk_forecast_next(forecast) == row;
        yk_forecast_add(forecast, row);
    }
    return foreseen;
}

static void a_row_is_foreseen_from_the_two_before_it(void **state) {
    (void)state;
    yk_forecast forecast = {0};
    assert_int_equal(run_rows(&forecast, "ahxbhyahxbhy"), 0);
    run_rows(&forecast, "ahxbhyahxbhy");
    assert_int_equal(run_rows(&forecast, "ahxbhy"), 6);
    run_rows(&forecast, "sahxbhy");
    assert_int_equal(run_rows(&forecast, "ahxbhy"), 6);
    run_rows(&forecast, "ahzahzahzahzahzahz");
    assert_int_equal(run_rows(&forecast, "ahz"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_starts_where_the_loop_does),
        cmocka_unit_test(a_row_is_foreseen_from_the_two_before_it),
        cmocka_unit_test(a_rewrite_is_kept_only_if_it_measures_faster),
        cmocka_unit_test(a_time_from_an_earlier_round_is_ignored)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
