/* The device under test, and the numbers that it is given. */
#ifndef ALGORITHMS_SUBJECT_H
#define ALGORITHMS_SUBJECT_H

#include "tests/support/test.h"

#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef struct test_subject {
    yoke_runtime *runtime;
    yoke_device *device;
    yoke_queue *queue;
    size_t large_count; /* As many items as the device handles in a moment. */
    bool brief;         /* Few types, because each costs a compilation. */
    uint64_t seed;
} test_subject;

extern test_subject subject;

/* 0, 1, primes, and the neighbours of every size of team, group, tile and run. */
extern const size_t counts[];
extern const size_t count_total;

/* Stores the types to test, and returns how many there are. */
size_t types_to_test(yoke_type types[6]);

typedef enum pattern {
    PATTERN_RANDOM, /* Floating-point numbers are small and whole, so that their sums are exact. */
    PATTERN_FEW,    /* Three values, so that most are equal. */
    PATTERN_EDGES,  /* Zeros of both signs, and each type's extremes. */
    PATTERN_NANS,   /* Any bits, so some NaNs and denormals among floating-point numbers. */
    PATTERN_TOTAL
} pattern;

/* A number of any type is held as its bits. */
bool is_floating(yoke_type type);
double real_of(yoke_type type, uint64_t bits);
uint64_t bits_of(yoke_type type, double real);
bool is_nan(yoke_type type, uint64_t bits);
bool is_less(yoke_type type, uint64_t a, uint64_t b);
uint64_t *make_numbers(yoke_type type, size_t count, pattern kind);

/* The serial reference. */
uint64_t neutral(yoke_operation operation, yoke_type type);
uint64_t apply(yoke_operation operation, yoke_type type, uint64_t a, uint64_t b);

/* The same bits, or both NaN. */
bool is_same_number(yoke_type type, uint64_t a, uint64_t b);

/* An array that starts a few items into a new buffer, with guard bytes on both sides. */
yoke_array upload_bytes(const void *bytes, size_t item_size, size_t count);
yoke_array upload(yoke_type type, const uint64_t *numbers, size_t count);

/* These check the guards, and release the buffer. The caller frees the result. */
void *take_bytes(yoke_array array);
uint64_t *take(yoke_array array);

#define ALGORITHM_TESTS(X)                                                                         \
    X(reductions_equal_a_serial_loop)                                                              \
    X(dot_products_equal_a_serial_loop)                                                            \
    X(floating_sums_are_accurate_and_repeat_bit_for_bit)                                           \
    X(one_nan_anywhere_spoils_a_reduction)                                                         \
    X(scans_equal_a_serial_loop)                                                                   \
    X(a_long_scan_is_right_every_time)                                                             \
    X(sorts_equal_a_stable_serial_sort)                                                            \
    X(only_the_chosen_bits_order_a_sort)                                                           \
    X(a_long_sort_is_ordered_and_stable)                                                           \
    X(compaction_keeps_flagged_items_in_order)                                                     \
    X(gathering_follows_indices_and_zeroes_the_rest)                                               \
    X(algorithms_wait_for_events_and_give_one)                                                     \
    X(a_recording_replays_on_new_contents)                                                         \
    X(algorithms_work_on_pointers)                                                                 \
    X(scratch_memory_is_reused)                                                                    \
    X(bad_arguments_are_named_and_change_nothing)

#define DECLARE_TEST(name) void name(void **state);
ALGORITHM_TESTS(DECLARE_TEST)

#endif
