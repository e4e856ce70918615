/* Compaction and gathering against serial loops. */
#include "subject.h"

static const size_t item_sizes[] = {4, 12, 3, 8, 40};

static size_t item_size_total(void) {
    return subject.brief ? 2 : LENGTH(item_sizes);
}

static uint8_t *make_bytes(size_t size) {
    return (uint8_t *)make_numbers(YOKE_TYPE_ULONG, size / 8 + 1, PATTERN_RANDOM);
}

/* `percent` of the flags are set. An int flag's low byte is 0, so that all four must be read. */
static yoke_array upload_flags(uint8_t *flags, size_t count, uint64_t percent, bool wide) {
    uint64_t *numbers = make_numbers(YOKE_TYPE_UINT, count, PATTERN_RANDOM);
    for (size_t i = 0; i < count; i++) {
        flags[i] = numbers[i] % 100 < percent ? flags[i] | 2 : 0;
        numbers[i] = (uint64_t)flags[i] << 24;
    }
    yoke_array array = wide ? upload(YOKE_TYPE_INT, numbers, count) : upload_bytes(flags, 1, count);
    array.type = wide ? YOKE_TYPE_INT : YOKE_TYPE_UCHAR;
    free(numbers);
    return array;
}

static void check_compaction(size_t item_size, size_t count, size_t capacity, uint64_t percent) {
    uint8_t *items = make_bytes(count * item_size);
    uint8_t *expected = make_bytes(capacity * item_size);
    uint8_t *flags = make_bytes(count);
    const yoke_array from = upload_bytes(items, item_size, count);
    const yoke_array to = upload_bytes(expected, item_size, capacity);
    const yoke_array flagged = upload_flags(flags, count, percent, test_random(&subject.seed) % 2);
    uint64_t kept = UINT64_MAX;
    const yoke_array unaligned = upload_bytes(&kept, 1, sizeof kept);
    assert_ok(yoke_compact(subject.queue, to, yoke_in_buffer(unaligned.buffer, unaligned.first),
                           from, flagged, NULL));
    kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (flags[i] && kept++ < capacity)
            memcpy(expected + (kept - 1) * item_size, items + i * item_size, item_size);
    }
    uint64_t *counted = take_bytes(unaligned);
    uint8_t *results = take_bytes(to);
    assert_int_equal(*counted, kept);
    if (memcmp(results, expected, capacity * item_size) != 0)
        fail_msg("%zu items of %zu bytes into %zu differ", count, item_size, capacity);
    yoke_buffer_release(from.buffer);
    yoke_buffer_release(flagged.buffer);
    free(results);
    free(counted);
    free(flags);
    free(expected);
    free(items);
}

void compaction_keeps_flagged_items_in_order(void **state) {
    (void)state;
    for (size_t s = 0; s < item_size_total(); s++) {
        for (size_t c = 0; c < count_total; c++) {
            check_compaction(item_sizes[s], counts[c], counts[c], 0);
            check_compaction(item_sizes[s], counts[c], counts[c], 37);
            check_compaction(item_sizes[s], counts[c], counts[c], 100);
            check_compaction(item_sizes[s], counts[c], counts[c] / 3, 60);
        }
    }
    check_compaction(4, subject.large_count, subject.large_count, 50);
}

static void check_gather(size_t item_size, yoke_type type, size_t count, size_t from_count) {
    uint8_t *items = make_bytes(from_count * item_size);
    uint8_t *expected = make_bytes(count * item_size);
    uint64_t *places = make_numbers(YOKE_TYPE_ULONG, count, PATTERN_RANDOM);
    const yoke_array from = upload_bytes(items, item_size, from_count);
    const yoke_array to = upload_bytes(expected, item_size, count);
    memset(expected, 0, count * item_size);
    for (size_t i = 0; i < count; i++) {
        /* From -2 to just past the end, and some that are wrong only in their upper half. */
        places[i] = places[i] % (from_count + 4) - 2;
        if (yoke_type_size(type) == 8 && i % 16 == 0)
            places[i] += (uint64_t)1 << 40;
        if (places[i] < from_count)
            memcpy(expected + i * item_size, items + places[i] * item_size, item_size);
    }
    const yoke_array indices = upload(type, places, count);
    assert_ok(yoke_gather(subject.queue, to, from, indices, NULL));
    uint8_t *results = take_bytes(to);
    if (memcmp(results, expected, count * item_size) != 0)
        fail_msg("%zu items of %zu bytes by %s differ", count, item_size, yoke_type_name(type));
    yoke_buffer_release(from.buffer);
    yoke_buffer_release(indices.buffer);
    free(results);
    free(places);
    free(expected);
    free(items);
}

void gathering_follows_indices_and_zeroes_the_rest(void **state) {
    (void)state;
    static const yoke_type types[] = {YOKE_TYPE_INT, YOKE_TYPE_UINT, YOKE_TYPE_LONG,
                                      YOKE_TYPE_ULONG};
    for (size_t s = 0; s < item_size_total(); s++) {
        for (size_t c = 0; c < count_total; c++)
            check_gather(item_sizes[s], types[(s + c) % LENGTH(types)], counts[c],
                         counts[count_total - 1 - c]);
    }
}
