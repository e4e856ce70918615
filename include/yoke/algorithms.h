/* Reductions, scans, sorting, compaction and gathering.
 *
 * Each is ordered like one command, does not wait unless it says so, and can be recorded; a
 * recording keeps the counts that it was given. It runs on the options' device, else on the first
 * of the queue's devices that can run it and use its pointers. YOKE_COMMAND_TIMED is refused,
 * because an algorithm is several launches. Arrays that are written must not overlap other arrays,
 * except where stated.
 *
 * "Numbers" are the types int, uint, long, ulong, float and double. Integer sums wrap around.
 * Results are bit-identical from run to run on one device.
 */
#ifndef YOKE_ALGORITHMS_H
#define YOKE_ALGORITHMS_H

#include <yoke/command.h>

YOKE_BEGIN_DECLARATIONS

/* Consecutive items in a buffer, or at a pointer that kernels can use. Made by the functions below.
 */
typedef struct yoke_array {
    yoke_buffer *buffer;
    const void *pointer;
    size_t first; /* In items. */
    size_t count;
    size_t item_size;
    yoke_type type;
} yoke_array;

/* The first `count` items of a buffer of structs. */
static inline yoke_array yoke_records_of(yoke_buffer *buffer, size_t item_size, size_t count) {
    const yoke_array array = {buffer, NULL, 0, count, item_size, YOKE_TYPE_OTHER};
    return array;
}

/* The first `count` items of a buffer of scalars. */
static inline yoke_array yoke_array_of(yoke_buffer *buffer, yoke_type type, size_t count) {
    const yoke_array array = {buffer, NULL, 0, count, yoke_type_size(type), type};
    return array;
}

static inline yoke_array yoke_records_at(const void *pointer, size_t item_size, size_t count) {
    const yoke_array array = {NULL, pointer, 0, count, item_size, YOKE_TYPE_OTHER};
    return array;
}

static inline yoke_array yoke_array_at(const void *pointer, yoke_type type, size_t count) {
    const yoke_array array = {NULL, pointer, 0, count, yoke_type_size(type), type};
    return array;
}

/* As many items, starting at item `first` of the buffer or pointer. */
static inline yoke_array yoke_starting_at(yoke_array array, size_t first) {
    array.first = first;
    return array;
}

/* A NaN among the items makes the result NaN. The minimum of -0 and +0 is -0, the maximum +0. */
typedef enum yoke_operation {
    YOKE_SUM = 0,           /* Of no items: 0. */
    YOKE_MIN = 1,           /* Of no items: the type's largest value, or infinity. */
    YOKE_MAX = 2,           /* Of no items: the type's smallest value, or minus infinity. */
    YOKE_MIN_AND_INDEX = 3, /* These two give a yoke_extremum, and are not for scans. */
    YOKE_MAX_AND_INDEX = 4
} yoke_operation;

/* The index of the extremum of no items. */
#define YOKE_NO_INDEX UINT64_MAX

/* 16 bytes, with the same layout in a buffer. */
typedef struct yoke_extremum {
    union {
        uint64_t as_ulong;
        int64_t as_long;
        uint32_t as_uint;
        int32_t as_int;
        float as_float;
        double as_double;
    } value;
    uint64_t index; /* Of the first such item, or the first NaN, counted from the array's first. */
} yoke_extremum;

/* Reduces numbers to one of their type, or to a yoke_extremum. The result goes to a place in a
 * buffer or to any pointer, whose memory is in use until the command completes. */
YOKE_API yoke_status yoke_reduce(yoke_queue *queue, yoke_operation operation, yoke_location result,
                                 yoke_array items, const yoke_command_options *options);

/* The same, but returns with the result in the caller's memory. */
YOKE_API yoke_status yoke_reduce_to_host(yoke_queue *queue, yoke_operation operation, void *result,
                                         yoke_array items);

/* The sum of x[i] * y[i]. The arrays have the same type and count, and may overlap. */
YOKE_API yoke_status yoke_dot(yoke_queue *queue, yoke_location result, yoke_array x, yoke_array y,
                              const yoke_command_options *options);
YOKE_API yoke_status yoke_dot_to_host(yoke_queue *queue, void *result, yoke_array x, yoke_array y);

/* to[i] is the reduction of from[0] to from[i]. The arrays are numbers of the same type and count,
 * and may be the same array. */
YOKE_API yoke_status yoke_scan_inclusive(yoke_queue *queue, yoke_operation operation, yoke_array to,
                                         yoke_array from, const yoke_command_options *options);

/* The same of from[0] to from[i - 1], so that to[0] is the reduction of no items. */
YOKE_API yoke_status yoke_scan_exclusive(yoke_queue *queue, yoke_operation operation, yoke_array to,
                                         yoke_array from, const yoke_command_options *options);

/* The most items that can be sorted or compacted at once. */
#define YOKE_MAX_SORTED_ITEMS 4000000000U

typedef struct yoke_sort_options {
    size_t size;
    /* Only the bits [first_bit, end_bit) decide; every 8 bits cost one pass. An end_bit of 0 is the
     * key's width. Of signed and floating keys they are bits of the key's rank in its type. */
    uint32_t first_bit;
    uint32_t end_bit;
    uint32_t descending; /* Not 0: largest first. Equal keys still keep their order. */
} yoke_sort_options;

/* Sorts numbers in place. Equal keys keep their order; -0 equals +0, and all NaNs are equal and
 * larger than infinity. Every key keeps its bits. It takes pooled memory of the array's size. */
YOKE_API yoke_status yoke_sort(yoke_queue *queue, yoke_array keys, const yoke_sort_options *order,
                               const yoke_command_options *options);

/* The same, moving values[i] with keys[i]. A value has 4 or 8 bytes; for larger ones sort indices,
 * then gather. */
YOKE_API yoke_status yoke_sort_pairs(yoke_queue *queue, yoke_array keys, yoke_array values,
                                     const yoke_sort_options *order,
                                     const yoke_command_options *options);

/* Copies each from[i] whose flags[i] is not 0 to the front of `to`, in order, and stores how many
 * there are at `kept` as a uint64_t; with a NULL pointer there, nowhere. Items that do not fit in
 * `to` are counted but not copied, and the rest of `to` is left alone. Items have any size; flags
 * are char, uchar, int or uint. */
YOKE_API yoke_status yoke_compact(yoke_queue *queue, yoke_array to, yoke_location kept,
                                  yoke_array from, yoke_array flags,
                                  const yoke_command_options *options);

/* to[i] = from[indices[i]]; an index outside `from` gives an item filled with 0. Items have any
 * size; indices are int, uint, long or ulong, and as many as `to` has items. */
YOKE_API yoke_status yoke_gather(yoke_queue *queue, yoke_array to, yoke_array from,
                                 yoke_array indices, const yoke_command_options *options);

YOKE_END_DECLARATIONS

#endif
