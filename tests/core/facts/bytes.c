/* Sets of bytes against an array of flags, for seeded random blocks. */
#include "core/facts/bytes.h"
#include "core/base/error.h"
#include "tests/support/test.h"

enum { LIMIT = 700, MOST_INTERVALS = 12 };

typedef struct flags {
    char at[LIMIT];
} flags;

static uint64_t seed;

static int64_t below(int64_t limit) {
    return (int64_t)(test_random(&seed) % (uint64_t)limit);
}

static void flag_block(flags *model, int64_t start, int64_t size, const yk_repeat *repeats,
                       size_t count) {
    for (int64_t i = 0; count && i < repeats->count; i++)
        flag_block(model, start + i * repeats->stride, size, repeats + 1, count - 1);
    for (int64_t at = YK_MAX(start, 0); !count && at < YK_MIN(start + size, LIMIT); at++)
        model->at[at] = true;
}

static flags flags_of_set(const yk_bytes *bytes) {
    flags found = {0};
    for (yk_interval run = {0}; yk_bytes_next(bytes, run.end, &run);) {
        assert_true(run.begin < run.end && run.end <= LIMIT);
        memset(found.at + run.begin, true, run.end - run.begin);
    }
    return found;
}

static flags flags_of_intervals(const yk_interval *intervals, size_t count, uint64_t gap) {
    flags found = {0};
    for (size_t i = 0; i < count; i++) {
        assert_true(i == 0 || intervals[i].begin >= intervals[i - 1].end + YK_MAX(gap, 1));
        memset(found.at + intervals[i].begin, true, intervals[i].end - intervals[i].begin);
    }
    return found;
}

static bool within(flags inner, flags outer) {
    for (size_t at = 0; at < LIMIT; at++)
        if (inner.at[at] && !outer.at[at])
            return false;
    return true;
}

/* Few strides and sizes, so that blocks often nest and merge. */
static void add_any(flags *model, yk_bytes sets[2], bool exact[2]) {
    static const int64_t strides[] = {1, 4, 4, 8, 12, 20, 20, 100, 100, 7, 11};
    yk_repeat repeats[3];
    const size_t count = (size_t)below(4);
    const int64_t start = 4 * below(below(2) ? 12 : 200) - 20, size = below(4) ? 4 : 1 + below(20);
    for (size_t i = 0; i < count; i++)
        repeats[i] = (yk_repeat){strides[below(YK_COUNT(strides))], below(20) ? 1 + below(4) : 70};
    flag_block(model, start, size, repeats, count);
    for (yk_rounding way = YK_ROUND_OUT; way <= YK_ROUND_IN; way++)
        assert_ok(yk_bytes_add(&sets[way], start, size, repeats, count, LIMIT, way, &exact[way]));
}

static void check_intervals(const yk_bytes *bytes) {
    const flags set = flags_of_set(bytes);
    const size_t most = 1 + (size_t)below(MOST_INTERVALS);
    const uint64_t gap = (uint64_t)below(12);
    yk_interval intervals[MOST_INTERVALS];
    bool exact = true;
    size_t count = yk_bytes_cover(bytes, gap, most, intervals, &exact);
    const flags cover = flags_of_intervals(intervals, count, gap);
    assert_true(count <= most && within(set, cover) && (!exact || within(cover, set)));
    const yk_interval hull = yk_bytes_hull(bytes);
    assert_true(!count ||
                (intervals[0].begin == hull.begin && intervals[count - 1].end == hull.end));
    count = yk_bytes_inside(bytes, gap, most, intervals);
    assert_true(count <= most && within(flags_of_intervals(intervals, count, 0), set));
}

static void sets_match_the_model(void **state) {
    (void)state;
    size_t rounded = 0;
    for (size_t round = 0; round < 5000; round++) {
        flags model = {0};
        yk_bytes sets[2] = {0};
        bool exact[2] = {true, true};
        for (int64_t left = 1 + below(5); left > 0; left--)
            add_any(&model, sets, exact);
        const flags outer = flags_of_set(&sets[YK_ROUND_OUT]),
                    inner = flags_of_set(&sets[YK_ROUND_IN]);
        assert_true(within(inner, model) && within(model, outer));
        assert_true(!exact[YK_ROUND_OUT] || within(outer, model));
        assert_true(!exact[YK_ROUND_IN] || within(model, inner));
        assert_true(!yk_bytes_hold(&sets[YK_ROUND_IN], &sets[YK_ROUND_OUT]) ||
                    within(outer, inner));
        rounded += !exact[YK_ROUND_OUT];
        check_intervals(&sets[YK_ROUND_OUT]);
        yk_bytes_clear(&sets[0]);
        yk_bytes_clear(&sets[1]);
    }
    assert_in_range(rounded, 1, 500);
}

static void a_full_set_rounds_the_way_it_is_told(void **state) {
    (void)state;
    for (yk_rounding way = YK_ROUND_OUT; way <= YK_ROUND_IN; way++) {
        yk_bytes bytes = {0};
        flags model = {0};
        bool exact = true;
        for (int64_t at = 0; at < LIMIT; at += 2) {
            model.at[at] = true;
            assert_ok(yk_bytes_add(&bytes, at, 1, NULL, 0, LIMIT, way, &exact));
        }
        assert_true(!exact && bytes.count <= YK_MOST_BLOCKS);
        assert_true(way == YK_ROUND_OUT ? within(model, flags_of_set(&bytes))
                                        : within(flags_of_set(&bytes), model));
        yk_bytes_clear(&bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sets_match_the_model),
                                       cmocka_unit_test(a_full_set_rounds_the_way_it_is_told)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
