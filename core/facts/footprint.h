/* Footprints: the bytes that a launch, or a part of it, touches. Nothing here takes a lock. */
#ifndef YK_FOOTPRINT_H
#define YK_FOOTPRINT_H

#include "core/facts/bytes.h"
#include "core/facts/facts.h"

/* What a launch gives a parameter. */
typedef struct yk_actual {
    const void *bytes; /* Of a value; NULL for the others. */
    size_t size;       /* Of a value or a buffer. 0 for a pointer whose footprint is not wanted. */
} yk_actual;

/* Unused dimensions have size 1 and offset 0, as in yk_launch. */
typedef struct yk_situation {
    const yk_facts *facts;
    const yk_actual *actuals; /* One for each parameter. */
    size_t actual_count;
    unsigned dimensions;
    size_t global[3], offset[3];
    size_t group[3];           /* All 0 gives footprints that hold for any group. */
    size_t first[3], count[3]; /* The items in question, by their global ids. */
} yk_situation;

typedef enum yk_precision {
    YK_EXACT,   /* Every byte of the set is touched. */
    YK_BOUNDED, /* No other byte is. */
    YK_UNKNOWN  /* The set is the whole buffer, for want of a better bound. */
} yk_precision;

/* An access that is certain to happen, of which at least a byte is outside the buffer. */
typedef struct yk_overrun {
    uint64_t distance; /* From the buffer to its farthest byte. 0 if there is no such access. */
    int64_t offset;
    uint64_t size; /* The index to show is offset / size. */
    size_t item[3];
    yk_line line;
} yk_overrun;

/* Sets hold only bytes of the buffer. */
typedef struct yk_touched {
    yk_precision precision;
    yk_line line;       /* Of the first access that makes it unknown, or else bounded. */
    yk_bytes possible;  /* No other byte is touched. */
    yk_bytes certain;   /* All of these are. Empty if it is exact: use yk_certain. */
    yk_overrun overrun; /* The farthest. */
    bool may_overrun;   /* Some access is not proved to stay in the buffer. */
} yk_touched;

static inline const yk_bytes *yk_certain(const yk_touched *touched) {
    return touched->precision == YK_EXACT ? &touched->possible : &touched->certain;
}

/* Nothing says in which order: what is read may be what the same launch wrote. */
typedef struct yk_footprint {
    yk_touched read, written;
} yk_footprint;

/* Gives one footprint for each actual; those of values are empty. The time is linear in the facts,
 * and does not grow with the range. The caller clears them, also after a failure. */
yoke_status yk_footprints(const yk_situation *situation, yk_footprint *footprints);

void yk_footprints_clear(yk_footprint *footprints, size_t count);

/* Whether it is proved that no byte which one item writes through either parameter is touched by an
 * item with other ids through the other. Both parameters are taken to be one buffer, and both
 * situations must have the same items. Two kernels may be fused if this holds for every pair of
 * parameters that share a buffer. A situation may be paired with itself. `line` may be NULL; it is
 * set to an access of the second that stands in the way, or 0 if one of the first does. */
bool yk_items_keep_apart(const yk_situation *first, size_t first_parameter,
                         const yk_situation *second, size_t second_parameter, yk_line *line);

#endif
