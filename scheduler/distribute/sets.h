/* Walking and combining sets of bytes. Without the memory for a set, the scheduler breaks. */
#ifndef YK_DISTRIBUTE_SETS_H
#define YK_DISTRIBUTE_SETS_H

#include "core/facts/bytes.h"
#include "scheduler/memory/buffer.h"

/* Moves `piece` on to the next bytes before `limit` that are in the set, or that are not. */
static inline bool yk_next_piece(const yk_intervals *set, bool inside, size_t limit,
                                 yk_interval *piece) {
    for (size_t begin = piece->end, end = limit; begin < limit; begin = end, end = limit) {
        if (yk_intervals_have(set, begin, &end) == inside) {
            *piece = (yk_interval){begin, end};
            return true;
        }
    }
    return false;
}

/* The set may change during these two, in bytes that they have passed. */
#define YK_EACH_INSIDE(piece, set, from, to)                                                       \
    for (yk_interval(piece) = {0, from}; yk_next_piece(set, true, to, &(piece));)
#define YK_EACH_OUTSIDE(piece, set, from, to)                                                      \
    for (yk_interval(piece) = {0, from}; yk_next_piece(set, false, to, &(piece));)

static inline void yk_set_add(yk_scheduler *scheduler, yk_intervals *set, size_t begin,
                              size_t end) {
    if (begin < end && !yk_intervals_cover(set, begin, end))
        yk_must(scheduler, yk_intervals_add(set, begin, end));
}

static inline void yk_set_remove(yk_scheduler *scheduler, yk_intervals *set, size_t begin,
                                 size_t end) {
    if (begin < end && yk_intervals_meet(set, begin, end))
        yk_must(scheduler, yk_intervals_remove(set, begin, end));
}

#endif
