#include "subject.h"

#include <math.h>

test_subject subject;

const size_t counts[] = {0,    1,    2,    31,   32,   33,   255,   256,   257,   1009,  2047,
                         2048, 2049, 3327, 3328, 3329, 4095, 4096,  4097,  4607,  4608,  4609,
                         6911, 6912, 6913, 9727, 9728, 9729, 16383, 16384, 16385, 32769, 70001};
const size_t count_total = LENGTH(counts);

enum { GUARD_ITEMS = 3, GUARD_BYTE = 0xA5 };

size_t types_to_test(yoke_type types[6]) {
    static const yoke_type all[] = {YOKE_TYPE_INT,  YOKE_TYPE_UINT,  YOKE_TYPE_FLOAT,
                                    YOKE_TYPE_LONG, YOKE_TYPE_ULONG, YOKE_TYPE_DOUBLE};
    memcpy(types, all, sizeof all);
    if (subject.brief)
        return 3;
    return yoke_device_get_properties(subject.device)->fp64 ? 6 : 5;
}

bool is_floating(yoke_type type) {
    return type == YOKE_TYPE_FLOAT || type == YOKE_TYPE_DOUBLE;
}

static uint64_t all_bits(yoke_type type) {
    return yoke_type_size(type) == 4 ? UINT32_MAX : UINT64_MAX;
}

static uint64_t sign_bit(yoke_type type) {
    return all_bits(type) / 2 + 1;
}

typedef union number {
    uint64_t wide;
    uint32_t narrow;
    double as_double;
    float as_float;
} number;

double real_of(yoke_type type, uint64_t bits) {
    return type == YOKE_TYPE_FLOAT ? (number){.narrow = (uint32_t)bits}.as_float
                                   : (number){.wide = bits}.as_double;
}

uint64_t bits_of(yoke_type type, double real) {
    return type == YOKE_TYPE_FLOAT ? (number){.as_float = (float)real}.narrow
                                   : (number){.as_double = real}.wide;
}

bool is_nan(yoke_type type, uint64_t bits) {
    return is_floating(type) && isnan(real_of(type, bits));
}

bool is_less(yoke_type type, uint64_t a, uint64_t b) {
    if (is_floating(type))
        return real_of(type, a) < real_of(type, b);
    if (type == YOKE_TYPE_INT)
        return (int32_t)a < (int32_t)b;
    return type == YOKE_TYPE_LONG ? (int64_t)a < (int64_t)b : a < b;
}

bool is_same_number(yoke_type type, uint64_t a, uint64_t b) {
    return a == b || (is_nan(type, a) && is_nan(type, b));
}

uint64_t neutral(yoke_operation operation, yoke_type type) {
    const bool minimum = operation == YOKE_MIN || operation == YOKE_MIN_AND_INDEX;
    if (operation == YOKE_SUM)
        return 0;
    if (is_floating(type))
        return bits_of(type, minimum ? INFINITY : -INFINITY);
    if (type == YOKE_TYPE_INT || type == YOKE_TYPE_LONG)
        return minimum ? sign_bit(type) - 1 : sign_bit(type);
    return minimum ? all_bits(type) : 0;
}

uint64_t apply(yoke_operation operation, yoke_type type, uint64_t a, uint64_t b) {
    const bool minimum = operation == YOKE_MIN || operation == YOKE_MIN_AND_INDEX;
    if (operation == YOKE_SUM)
        return is_floating(type) ? bits_of(type, real_of(type, a) + real_of(type, b))
                                 : (a + b) & all_bits(type);
    if (is_nan(type, a) || is_nan(type, b))
        return is_nan(type, a) ? a : b;
    if (is_floating(type) && real_of(type, a) == 0 && real_of(type, b) == 0)
        return minimum ? a | b : a & b;
    return is_less(type, a, b) == minimum ? a : b;
}

static uint64_t make_number(yoke_type type, pattern kind) {
    const uint64_t random = test_random(&subject.seed);
    if (kind == PATTERN_EDGES) {
        const uint64_t edges[] = {0, sign_bit(type), neutral(YOKE_MIN, type),
                                  neutral(YOKE_MAX, type)};
        return edges[random % (random >> 56 ? 2 : 4)];
    }
    if (kind == PATTERN_NANS && is_floating(type) && random % 64 == 0)
        return bits_of(type, NAN) | (random >> 8 & (sign_bit(type) | 0xFF));
    if (kind == PATTERN_NANS || (kind == PATTERN_RANDOM && !is_floating(type)))
        return random & all_bits(type);
    const int64_t small =
        kind == PATTERN_FEW ? (int64_t)(random % 3) - 1 : (int64_t)(random % 17) - 8;
    return is_floating(type) ? bits_of(type, (double)small) : (uint64_t)small & all_bits(type);
}

uint64_t *make_numbers(yoke_type type, size_t count, pattern kind) {
    uint64_t *numbers = calloc(count + 1, sizeof *numbers);
    assert_non_null(numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = make_number(type, kind);
    return numbers;
}

yoke_array upload_bytes(const void *bytes, size_t item_size, size_t count) {
    const size_t size = (count + 2 * GUARD_ITEMS) * item_size;
    const uint8_t guard = GUARD_BYTE;
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(subject.runtime, size, &buffer));
    assert_ok(yoke_fill(subject.queue, yoke_in_buffer(buffer, 0), &guard, 1, size, NULL));
    assert_ok(yoke_write(subject.queue, buffer, GUARD_ITEMS * item_size, bytes, count * item_size));
    return yoke_starting_at(yoke_records_of(buffer, item_size, count), GUARD_ITEMS);
}

yoke_array upload(yoke_type type, const uint64_t *numbers, size_t count) {
    uint32_t *narrow = calloc(count + 1, sizeof *narrow);
    assert_non_null(narrow);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (uint32_t)numbers[i];
    const size_t item_size = yoke_type_size(type);
    yoke_array array =
        upload_bytes(item_size == 4 ? (const void *)narrow : numbers, item_size, count);
    array.type = type;
    free(narrow);
    return array;
}

void *take_bytes(yoke_array array) {
    const size_t size = yoke_buffer_size(array.buffer);
    const size_t guard_size = GUARD_ITEMS * array.item_size;
    uint8_t *bytes = malloc(size);
    assert_non_null(bytes);
    assert_ok(yoke_read(subject.queue, array.buffer, 0, bytes, size));
    yoke_buffer_release(array.buffer);
    for (size_t i = 0; i < guard_size; i++) {
        if (bytes[i] != GUARD_BYTE || bytes[size - 1 - i] != GUARD_BYTE)
            fail_msg("bytes outside an array of %zu items were written", array.count);
    }
    return memmove(bytes, bytes + guard_size, size - 2 * guard_size);
}

uint64_t *take(yoke_array array) {
    void *bytes = take_bytes(array);
    if (array.item_size == 8)
        return bytes;
    uint64_t *numbers = calloc(array.count + 1, sizeof *numbers);
    assert_non_null(numbers);
    for (size_t i = 0; i < array.count; i++)
        numbers[i] = ((const uint32_t *)bytes)[i];
    free(bytes);
    return numbers;
}
