/* Reductions and scans against a serial loop. */
#include "subject.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* Sums of arbitrary floating-point numbers depend on their order, so no loop predicts them. */
static bool is_predictable(yoke_operation operation, yoke_type type, pattern kind) {
    return operation != YOKE_SUM || !is_floating(type) || kind != PATTERN_NANS;
}

static uint64_t bits_in(yoke_type type, yoke_extremum result) {
    return yoke_type_size(type) == 4 ? result.value.as_uint : result.value.as_ulong;
}

static void check_reduction(yoke_operation operation, yoke_array items, const uint64_t *numbers) {
    uint64_t expected = neutral(operation, items.type);
    for (size_t i = 0; i < items.count; i++)
        expected = apply(operation, items.type, expected, numbers[i]);
    uint64_t index = items.count ? 0 : YOKE_NO_INDEX;
    while (index < items.count && !is_same_number(items.type, numbers[index], expected))
        index++;
    const uint64_t untouched = 12345;
    yoke_extremum result = {.index = untouched};
    assert_ok(yoke_reduce_to_host(subject.queue, operation, &result, items));
    if (!is_same_number(items.type, bits_in(items.type, result), expected) ||
        result.index != (operation >= YOKE_MIN_AND_INDEX ? index : untouched))
        fail_msg("operation %d of %zu %s gave %" PRIx64 " at %" PRIu64 ", not %" PRIx64
                 " at %" PRIu64,
                 operation, items.count, yoke_type_name(items.type), bits_in(items.type, result),
                 result.index, expected, index);
}

static void for_each_input(void (*check)(yoke_type, const uint64_t *, size_t, pattern)) {
    yoke_type types[6];
    for (size_t t = types_to_test(types); t-- > 0;) {
        for (size_t c = 0; c < count_total; c++) {
            for (pattern kind = 0; kind < PATTERN_TOTAL; kind++) {
                uint64_t *numbers = make_numbers(types[t], counts[c], kind);
                check(types[t], numbers, counts[c], kind);
                free(numbers);
            }
        }
    }
}

static void check_reductions(yoke_type type, const uint64_t *numbers, size_t count, pattern kind) {
    const yoke_array items = upload(type, numbers, count);
    for (yoke_operation operation = YOKE_SUM; operation <= YOKE_MAX_AND_INDEX; operation++) {
        if (is_predictable(operation, type, kind))
            check_reduction(operation, items, numbers);
    }
    yoke_buffer_release(items.buffer);
}

void reductions_equal_a_serial_loop(void **state) {
    (void)state;
    for_each_input(check_reductions);
    /* Items that equal the neutral value still have an index. */
    const uint64_t largest[] = {INT32_MAX, INT32_MAX};
    check_reductions(YOKE_TYPE_INT, largest, LENGTH(largest), PATTERN_EDGES);
    uint64_t *numbers = make_numbers(YOKE_TYPE_INT, subject.large_count, PATTERN_RANDOM);
    check_reductions(YOKE_TYPE_INT, numbers, subject.large_count, PATTERN_RANDOM);
    free(numbers);
}

static void check_dot(yoke_type type, const uint64_t *numbers, size_t count, pattern kind) {
    if (kind != PATTERN_RANDOM)
        return;
    uint64_t *factors = make_numbers(type, count, kind);
    uint64_t expected = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t product =
            is_floating(type) ? bits_of(type, real_of(type, numbers[i]) * real_of(type, factors[i]))
                              : numbers[i] * factors[i];
        expected = apply(YOKE_SUM, type, expected, product);
    }
    const yoke_array x = upload(type, numbers, count);
    const yoke_array y = upload(type, factors, count);
    const yoke_array stored = upload(type, factors, 1);
    yoke_extremum result = {0};
    assert_ok(yoke_dot(subject.queue,
                       yoke_in_buffer(stored.buffer, stored.first * stored.item_size), x, y, NULL));
    assert_ok(yoke_dot_to_host(subject.queue, &result, x, y));
    assert_int_equal(bits_in(type, result), expected);
    uint64_t *in_buffer = take(stored);
    assert_int_equal(in_buffer[0], expected);
    yoke_buffer_release(x.buffer);
    yoke_buffer_release(y.buffer);
    free(in_buffer);
    free(factors);
}

void dot_products_equal_a_serial_loop(void **state) {
    (void)state;
    for_each_input(check_dot);
}

void floating_sums_are_accurate_and_repeat_bit_for_bit(void **state) {
    (void)state;
    const size_t count = subject.large_count / 4;
    uint64_t *numbers = make_numbers(YOKE_TYPE_UINT, count, PATTERN_RANDOM);
    double exact = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = bits_of(YOKE_TYPE_FLOAT, (double)numbers[i] / UINT32_MAX);
        exact += real_of(YOKE_TYPE_FLOAT, numbers[i]);
    }
    const yoke_array items = upload(YOKE_TYPE_FLOAT, numbers, count);
    uint32_t sums[3];
    uint64_t *scans[3];
    for (size_t run = 0; run < LENGTH(sums); run++) {
        const yoke_array scanned = upload(YOKE_TYPE_FLOAT, numbers, count);
        assert_ok(yoke_reduce_to_host(subject.queue, YOKE_SUM, &sums[run], items));
        assert_ok(yoke_scan_inclusive(subject.queue, YOKE_SUM, scanned, items, NULL));
        scans[run] = take(scanned);
        assert_int_equal(sums[run], sums[0]);
        assert_true(memcmp(scans[run], scans[0], count * sizeof *numbers) == 0);
    }
    assert_true(fabs(real_of(YOKE_TYPE_FLOAT, sums[0]) - exact) < 16 * FLT_EPSILON * exact);
    assert_true(fabs(real_of(YOKE_TYPE_FLOAT, scans[0][count - 1]) - exact) <
                16 * FLT_EPSILON * exact);
    for (size_t run = 0; run < LENGTH(sums); run++)
        free(scans[run]);
    yoke_buffer_release(items.buffer);
    free(numbers);
}

void one_nan_anywhere_spoils_a_reduction(void **state) {
    (void)state;
    const size_t count = counts[count_total - 1];
    uint64_t *numbers = make_numbers(YOKE_TYPE_FLOAT, count, PATTERN_RANDOM);
    for (size_t c = 0; c < count_total; c++) {
        const size_t place = counts[c] < count ? counts[c] : count - 1;
        numbers[place] = bits_of(YOKE_TYPE_FLOAT, c % 2 ? NAN : -NAN);
        check_reductions(YOKE_TYPE_FLOAT, numbers, count, PATTERN_RANDOM);
        numbers[place] = 0;
    }
    free(numbers);
}

static void check_scan(yoke_operation operation, yoke_type type, const uint64_t *numbers,
                       size_t count, bool inclusive, bool in_place) {
    const yoke_array from = upload(type, numbers, count);
    const yoke_array to = in_place ? from : upload(type, numbers, count);
    assert_ok((inclusive ? yoke_scan_inclusive : yoke_scan_exclusive)(subject.queue, operation, to,
                                                                      from, NULL));
    yoke_buffer_release(in_place ? NULL : from.buffer);
    uint64_t *results = take(to);
    uint64_t before = neutral(operation, type);
    for (size_t i = 0; i < count; i++) {
        const uint64_t through = apply(operation, type, before, numbers[i]);
        if (!is_same_number(type, results[i], inclusive ? through : before))
            fail_msg("operation %d of %zu %s gave %" PRIx64 " at %zu, not %" PRIx64, operation,
                     count, yoke_type_name(type), results[i], i, inclusive ? through : before);
        before = through;
    }
    free(results);
}

static void check_scans(yoke_type type, const uint64_t *numbers, size_t count, pattern kind) {
    for (yoke_operation operation = YOKE_SUM; operation <= YOKE_MAX; operation++) {
        if (is_predictable(operation, type, kind))
            check_scan(operation, type, numbers, count, (kind + operation) % 2,
                       test_random(&subject.seed) % 2);
    }
}

void scans_equal_a_serial_loop(void **state) {
    (void)state;
    for_each_input(check_scans);
}

/* Here groups overtake each other, and look back past more tiles than they have work-items. */
void a_long_scan_is_right_every_time(void **state) {
    (void)state;
    const yoke_type types[] = {YOKE_TYPE_UINT, subject.brief ? YOKE_TYPE_INT : YOKE_TYPE_LONG};
    for (size_t t = 0; t < LENGTH(types); t++) {
        uint64_t *numbers = make_numbers(types[t], subject.large_count, PATTERN_RANDOM);
        check_scan(YOKE_SUM, types[t], numbers, subject.large_count, true, true);
        check_scan(YOKE_SUM, types[t], numbers, subject.large_count, false, false);
        free(numbers);
    }
}
