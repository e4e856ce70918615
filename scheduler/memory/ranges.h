/* What is known of each byte of a buffer, as sorted segments that cover every offset. */
#ifndef YK_RANGES_H
#define YK_RANGES_H

#include "scheduler/memory/refs.h"

typedef struct yk_segment {
    size_t begin, end;
    bool set;        /* The map's owner says what: valid, or poisoned. */
    yk_ref writer;   /* The last. */
    yk_refs readers; /* Since then. */
} yk_segment;

typedef struct yk_ranges {
    yk_segment *segments;
    size_t count, capacity;
    size_t tidy_at; /* The count at which equal neighbours are next joined. */
} yk_ranges;

/* One segment that is not set. */
yoke_status yk_ranges_init(yk_ranges *ranges);
void yk_ranges_free(yk_ranges *ranges);

/* The segment that holds the offset. The last one ends at SIZE_MAX, which is no offset, so a loop
 * that stops at a segment whose end reaches its own never leaves the array. */
static inline yk_segment *yk_ranges_at(const yk_ranges *ranges, size_t offset) {
    size_t low = 0;
    for (size_t high = ranges->count - 1; offset >= ranges->segments[low].end;) {
        const size_t middle = (++low + high) / 2;
        if (offset >= ranges->segments[middle].begin)
            low = middle;
        else
            high = middle - 1;
    }
    return &ranges->segments[low];
}

/* Runs over the segments that overlap a range that is not empty. */
#define YK_EACH_SEGMENT(segment, ranges, from, to)                                                 \
    for (yk_segment * (segment) = yk_ranges_at(ranges, from); segment;                             \
         (segment) = (segment)->end < (to) ? (segment) + 1 : NULL)

/* Where the run of bytes that are set, or not, like the one at `begin` ends; at most `end`. */
size_t yk_ranges_run_end(const yk_ranges *ranges, size_t begin, size_t end);

bool yk_ranges_any_set(const yk_ranges *ranges, size_t begin, size_t end);

/* Each of these takes a range that is not empty. */
yoke_status yk_ranges_set(yk_ranges *ranges, size_t begin, size_t end, bool set);
yoke_status yk_ranges_add_reader(yk_ranges *ranges, size_t begin, size_t end, yk_command *reader);
/* The range becomes one segment that is set and has no readers. */
yoke_status yk_ranges_set_writer(yk_ranges *ranges, size_t begin, size_t end, yk_command *writer);

/* Adds every unfinished reader and writer to `users`. */
yoke_status yk_ranges_users(const yk_ranges *ranges, yk_refs *users);

#endif
