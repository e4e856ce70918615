/* Sorting against qsort, made stable by comparing places. */
#include "subject.h"

#include <inttypes.h>

typedef struct ordering {
    yoke_type type;
    const uint64_t *keys;
    yoke_sort_options options;
} ordering;

static bool comes_before(const ordering *order, uint64_t a, uint64_t b) {
    if (order->options.end_bit) {
        const uint64_t sign = order->type == YOKE_TYPE_INT ? 1U << 31 : 0;
        const uint64_t mask = UINT64_MAX >> (64 - order->options.end_bit) >>
                              order->options.first_bit << order->options.first_bit;
        return ((a ^ sign) & mask) < ((b ^ sign) & mask);
    }
    return is_less(order->type, a, b) || (is_nan(order->type, b) && !is_nan(order->type, a));
}

static int compare_places(const void *first, const void *second, void *data) {
    const ordering *order = data;
    const uint64_t a = *(const uint64_t *)first;
    const uint64_t b = *(const uint64_t *)second;
    const int by_key = comes_before(order, order->keys[b], order->keys[a]) -
                       comes_before(order, order->keys[a], order->keys[b]);
    if (by_key)
        return order->options.descending ? -by_key : by_key;
    return (a > b) - (a < b);
}

/* A value is its item's first place, in both halves if it has 8 bytes. */
static uint64_t value_for(uint64_t place, yoke_type type) {
    return type == YOKE_TYPE_ULONG ? place << 32 | place : place;
}

/* YOKE_TYPE_OTHER means no values. */
static void check_sort(yoke_type type, yoke_type value_type, size_t count, pattern kind,
                       yoke_sort_options options) {
    uint64_t *numbers = make_numbers(type, count, kind);
    uint64_t *places = make_numbers(type, count, PATTERN_FEW);
    for (size_t i = 0; i < count; i++)
        places[i] = value_for(i, value_type);
    options.size = sizeof options;
    const yoke_array keys = upload(type, numbers, count);
    uint64_t *moved = NULL;
    if (value_type) {
        const yoke_array values = upload(value_type, places, count);
        assert_ok(yoke_sort_pairs(subject.queue, keys, values, &options, NULL));
        moved = take(values);
    } else {
        assert_ok(yoke_sort(subject.queue, keys, &options, NULL));
    }
    uint64_t *sorted = take(keys);

    ordering order = {type, numbers, options};
    for (size_t i = 0; i < count; i++)
        places[i] = i;
    qsort_r(places, count, sizeof *places, compare_places, &order);
    for (size_t i = 0; i < count; i++) {
        if (sorted[i] != numbers[places[i]] ||
            (moved && moved[i] != value_for(places[i], value_type)))
            fail_msg("%zu %s of pattern %d, bits %u to %u: item %zu is %" PRIx64
                     ", not item %" PRIu64 ", %" PRIx64,
                     count, yoke_type_name(type), kind, options.first_bit, options.end_bit, i,
                     sorted[i], places[i], numbers[places[i]]);
    }
    free(moved);
    free(sorted);
    free(places);
    free(numbers);
}

void sorts_equal_a_stable_serial_sort(void **state) {
    (void)state;
    static const yoke_type cases[][2] = {
        {YOKE_TYPE_INT, YOKE_TYPE_UINT},    {YOKE_TYPE_FLOAT, YOKE_TYPE_OTHER},
        {YOKE_TYPE_UINT, YOKE_TYPE_OTHER},  {YOKE_TYPE_FLOAT, YOKE_TYPE_ULONG},
        {YOKE_TYPE_LONG, YOKE_TYPE_ULONG},  {YOKE_TYPE_ULONG, YOKE_TYPE_OTHER},
        {YOKE_TYPE_DOUBLE, YOKE_TYPE_UINT},
    };
    for (size_t t = 0; t < (subject.brief ? 2 : LENGTH(cases)); t++) {
        for (size_t c = 0; c < count_total; c++) {
            for (pattern kind = 0; kind < PATTERN_TOTAL; kind++) {
                const yoke_sort_options options = {.descending = (c + kind) % 3 == 0};
                check_sort(cases[t][0], cases[t][1], counts[c], kind, options);
            }
        }
    }
}

void only_the_chosen_bits_order_a_sort(void **state) {
    (void)state;
    static const uint32_t ranges[][2] = {{0, 1},   {0, 8},  {0, 9},  {3, 22},
                                         {31, 32}, {5, 32}, {12, 12}};
    for (size_t r = 0; r < LENGTH(ranges); r++) {
        const yoke_sort_options options = {
            .first_bit = ranges[r][0], .end_bit = ranges[r][1], .descending = r % 2};
        check_sort(YOKE_TYPE_UINT, YOKE_TYPE_UINT, 20011, PATTERN_RANDOM, options);
        check_sort(YOKE_TYPE_INT, YOKE_TYPE_UINT, 20011, PATTERN_RANDOM, options);
    }
    if (!subject.brief)
        check_sort(YOKE_TYPE_ULONG, YOKE_TYPE_OTHER, 20011, PATTERN_RANDOM,
                   (yoke_sort_options){.first_bit = 27, .end_bit = 50});
}

/* Too long for qsort: each key must be the one that its value points to, in rising order. */
void a_long_sort_is_ordered_and_stable(void **state) {
    (void)state;
    const size_t count = subject.large_count;
    uint64_t *numbers = make_numbers(YOKE_TYPE_UINT, count, PATTERN_RANDOM);
    const yoke_array keys = upload(YOKE_TYPE_UINT, numbers, count);
    uint64_t *places = make_numbers(YOKE_TYPE_UINT, count, PATTERN_FEW);
    for (size_t i = 0; i < count; i++)
        places[i] = i;
    const yoke_array values = upload(YOKE_TYPE_UINT, places, count);
    free(places);
    assert_ok(yoke_sort_pairs(subject.queue, keys, values, NULL, NULL));
    uint64_t *sorted = take(keys);
    places = take(values);
    for (size_t i = 0; i < count; i++) {
        if (places[i] >= count || sorted[i] != numbers[places[i]] ||
            (i > 0 && (sorted[i - 1] << 32 | places[i - 1]) >= (sorted[i] << 32 | places[i])))
            fail_msg("item %zu of %zu is out of place", i, count);
    }
    free(sorted);
    free(places);
    free(numbers);
}
