/* Sets of bytes as intervals. */
#include "core/base/error.h"
#include "core/facts/bytes.h"

#include <stdlib.h>
#include <string.h>

yk_interval yk_bytes_hull(const yk_bytes *bytes) {
    yk_interval hull = {bytes->count ? UINT64_MAX : 0, 0};
    for (size_t i = 0; i < bytes->count; i++) {
        const yk_block *block = &bytes->blocks[i];
        hull.begin = YK_MIN(hull.begin, (uint64_t)block->start);
        hull.end = YK_MAX(hull.end, (uint64_t)(block->start + yk_block_extent(block)));
    }
    return hull;
}

/* The start of the block's first run that ends after `from`. There must be one. */
static int64_t run_after(const yk_block *block, int64_t from) {
    int64_t start = block->start, extent = yk_block_extent(block);
    for (unsigned level = block->level_count; level-- > 0 && from > start;) {
        const yk_repeat *repeat = &block->levels[level];
        extent -= repeat->stride * (repeat->count - 1);
        start += (from - start) / repeat->stride * repeat->stride;
        if (start + extent <= from)
            start += repeat->stride;
    }
    return start;
}

bool yk_bytes_next(const yk_bytes *bytes, uint64_t from, yk_interval *found) {
    *found = (yk_interval){UINT64_MAX, 0};
    for (size_t i = 0; i < bytes->count; i++) {
        const yk_block *block = &bytes->blocks[i];
        if ((uint64_t)(block->start + yk_block_extent(block)) <= from)
            continue;
        const uint64_t start = (uint64_t)run_after(block, (int64_t)from);
        const yk_interval run = {YK_MAX(start, from), start + (uint64_t)block->size};
        if (run.begin < found->begin || (run.begin == found->begin && run.end > found->end))
            *found = run;
    }
    return found->end != 0;
}

static uint64_t run_count(const yk_block *block) {
    uint64_t count = 1;
    for (unsigned i = 0; i < block->level_count; i++)
        count *= (uint64_t)block->levels[i].count;
    return count;
}

/* Fills the gaps of the lowest levels until those left are wide and few. */
static yk_block coarsened(yk_block block, uint64_t gap, size_t most) {
    while (block.level_count &&
           ((uint64_t)(block.levels[0].stride - block.size) < gap || run_count(&block) > most)) {
        block.size += block.levels[0].stride * (block.levels[0].count - 1);
        memmove(block.levels, block.levels + 1, --block.level_count * sizeof(yk_repeat));
    }
    return block;
}

/* Writes the block's first runs, and returns their number. */
static size_t list_runs(const yk_block *block, size_t most, yk_interval *runs) {
    const size_t count = YK_MIN(run_count(block), most);
    int64_t from = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t start = run_after(block, from);
        from = start + block->size;
        runs[i] = (yk_interval){(uint64_t)start, (uint64_t)from};
    }
    return count;
}

static int by_number(const void *first, const void *second) {
    const uint64_t one = *(const uint64_t *)first, other = *(const uint64_t *)second;
    return (one > other) - (one < other);
}

/* Joins sorted intervals that touch or are fewer than `gap` bytes apart, and of those that are just
 * `gap` apart, the first `ties`. Returns how many are left. */
static size_t close_gaps(yk_interval *intervals, size_t count, uint64_t gap, size_t ties,
                         bool *exact) {
    size_t kept = count != 0;
    for (size_t i = 1; i < count; i++) {
        yk_interval *last = &intervals[kept - 1];
        const uint64_t between = intervals[i].begin - YK_MIN(intervals[i].begin, last->end);
        const bool tie = between == gap && ties;
        if (between && between >= gap && !tie) {
            intervals[kept++] = intervals[i];
            continue;
        }
        ties -= tie;
        *exact &= !between;
        last->end = YK_MAX(last->end, intervals[i].end);
    }
    return kept;
}

/* `gaps` has room for one number for each interval. */
static size_t close_narrowest(yk_interval *intervals, size_t count, size_t most, uint64_t *gaps,
                              bool *exact) {
    for (size_t i = 1; i < count; i++)
        gaps[i - 1] = intervals[i].begin - intervals[i - 1].end;
    qsort(gaps, count - 1, sizeof *gaps, by_number);
    const uint64_t widest = gaps[count - most - 1];
    size_t ties = 0;
    for (size_t i = 0; i < count - most; i++)
        ties += gaps[i] == widest;
    return close_gaps(intervals, count, widest, ties, exact);
}

size_t yk_bytes_cover(const yk_bytes *bytes, uint64_t gap, size_t most, yk_interval *intervals,
                      bool *exact) {
    bool ignored = true;
    exact = exact ? exact : &ignored;
    size_t count = 0;
    for (size_t i = 0; i < bytes->count; i++) {
        const yk_block block = coarsened(bytes->blocks[i], gap, most);
        *exact &= block.level_count == bytes->blocks[i].level_count;
        count += run_count(&block);
    }
    yk_interval *runs = count <= most ? intervals : malloc(count * (sizeof *runs + sizeof gap));
    if (count > most && !runs) {
        *exact = false;
        intervals[0] = yk_bytes_hull(bytes);
        return 1;
    }
    for (size_t i = 0, at = 0; i < bytes->count; i++) {
        const yk_block block = coarsened(bytes->blocks[i], gap, most);
        at += list_runs(&block, most, runs + at);
    }
    if (bytes->count > 1)
        qsort(runs, count, sizeof *runs, by_number);
    size_t left = close_gaps(runs, count, gap, 0, exact);
    if (runs == intervals)
        return left;
    if (left > most)
        left = close_narrowest(runs, left, most, (uint64_t *)(runs + count), exact);
    memcpy(intervals, runs, left * sizeof *runs);
    free(runs);
    return left;
}

size_t yk_bytes_inside(const yk_bytes *bytes, uint64_t least, size_t most, yk_interval *intervals) {
    /* The blocks with long runs go first, since there may be no room for all. */
    size_t count = 0;
    for (unsigned levels = 0; levels <= YK_BLOCK_LEVELS; levels++) {
        for (size_t i = 0; i < bytes->count; i++) {
            const yk_block *block = &bytes->blocks[i];
            if (block->level_count == levels && (uint64_t)block->size >= least)
                count += list_runs(block, most - count, intervals + count);
        }
    }
    qsort(intervals, count, sizeof *intervals, by_number);
    bool exact = true;
    return close_gaps(intervals, count, 0, 0, &exact);
}
