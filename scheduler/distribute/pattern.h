/* A pattern says which bytes each rank touches in one command, and works that out only for the
 * ranks that it is asked about. It names buffers by slots, the places of the command's uses, so one
 * pattern serves any buffers. */
#ifndef YK_PATTERN_H
#define YK_PATTERN_H

#include "scheduler/distribute/sets.h"

typedef struct yk_touch {
    size_t begin, end;
    uint32_t slot;
    bool reads, writes;
} yk_touch;

/* Zero is an empty list. */
typedef struct yk_touch_list {
    yk_touch *items;
    size_t count, capacity;
} yk_touch_list;

#define YK_EACH_TOUCH(touch, touches)                                                              \
    for (const yk_touch *(touch) = (touches)->items;                                               \
         (touch) && (touch) < (touches)->items + (touches)->count; (touch)++)

/* The first member of a struct of the kind that made it. */
typedef struct yk_pattern {
    yk_scheduler *scheduler;
    int ranks;
    size_t references;
    uint64_t key[2]; /* Patterns with one key write the same bytes on each rank. 0 equals none. */
    /* Lists what the ranks [first, end) touch: for several ranks, at least what each does. No byte
     * is written by two ranks. */
    void (*evaluate)(const struct yk_pattern *pattern, int first, int end, yk_touch_list *touches);
    void (*clear)(struct yk_pattern *pattern); /* May be NULL. */
    yk_touch_list certain;                     /* Bytes that some rank is sure to write. */
    yk_tree evaluated;
} yk_pattern;

/* Skips a touch of no bytes. */
void yk_touch_add(yk_scheduler *scheduler, yk_touch_list *touches, yk_touch touch);

/* Allocates a struct of `size` zero bytes that begins with a pattern, with one reference. */
yoke_status yk_pattern_create(yk_scheduler *scheduler, int ranks, size_t size,
                              yk_pattern **created);
void yk_pattern_release(yk_pattern *pattern); /* Takes NULL. */

/* The list lasts as long as the pattern. */
const yk_touch_list *yk_pattern_touches(yk_pattern *pattern, int first, int end);

/* A search for the other ranks that read, or write, bytes of a set. */
typedef struct yk_rank_search {
    yk_pattern *pattern;
    uint32_t slot;
    bool writers;
    const yk_intervals *set; /* `found` may shrink it. */
    int rank;                /* The one that searches. */
    void (*found)(const struct yk_rank_search *search, int rank, yk_interval bytes);
    void *data;
} yk_rank_search;

/* Calls `found` for each interval that one of them shares with the set. It asks about the nearest
 * ranks one by one and about the rest together, so its cost grows with the ranks that it finds. */
void yk_search_ranks(const yk_rank_search *search);

#endif
