/* Building sets of bytes: bringing blocks into shape, clipping them, and merging them. */
#include "core/facts/bytes.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

/* Repeats that do not nest are written out into at most this many blocks. */
enum { MOST_COPIES = 64, MOST_AXES = 2 * YK_BLOCK_LEVELS + 1 };

typedef struct adding {
    yk_bytes *bytes;
    int64_t limit;
    yk_rounding rounding;
    bool *exact;
} adding;

int64_t yk_block_extent(const yk_block *block) {
    int64_t extent = block->size;
    for (unsigned i = 0; i < block->level_count; i++)
        extent += block->levels[i].stride * (block->levels[i].count - 1);
    return extent;
}

static int64_t end_of(const yk_block *block) {
    return block->start + yk_block_extent(block);
}

/* Repeats a block by a stride that is at least those of its levels, if the result is a block. */
static bool nest(yk_block *block, yk_repeat repeat) {
    yk_repeat *top = block->level_count ? &block->levels[block->level_count - 1] : NULL;
    if (repeat.count <= 1)
        return true;
    if (!top && repeat.stride <= block->size)
        block->size += repeat.stride * (repeat.count - 1);
    else if (top && repeat.stride % top->stride == 0 && repeat.stride / top->stride <= top->count)
        top->count += repeat.stride / top->stride * (repeat.count - 1);
    else if (block->level_count < YK_BLOCK_LEVELS && repeat.stride >= yk_block_extent(block))
        block->levels[block->level_count++] = repeat;
    else
        return false;
    return true;
}

/* The least block of one level that holds the repeated block. */
static void nest_loosely(yk_block *block, yk_repeat repeat) {
    const int64_t reach = yk_block_extent(block) - block->size + repeat.stride * (repeat.count - 1);
    int64_t step = repeat.stride;
    for (unsigned i = 0; i < block->level_count; i++)
        step = yk_common_divisor(step, block->levels[i].stride);
    block->level_count = 0;
    nest(block, (yk_repeat){step, reach / step + 1});
}

static bool block_holds(const yk_block *outer, const yk_block *inner) {
    int64_t at = inner->start - outer->start;
    yk_block rest = *inner;
    if (at < 0)
        return false;
    for (unsigned level = outer->level_count; level-- > 0;) {
        const yk_repeat *own = &outer->levels[level];
        int64_t last = at / own->stride;
        at %= own->stride;
        while (rest.level_count && rest.levels[rest.level_count - 1].stride % own->stride == 0) {
            const yk_repeat *top = &rest.levels[--rest.level_count];
            last += top->stride / own->stride * (top->count - 1);
        }
        if (last >= own->count)
            return false;
    }
    return at + yk_block_extent(&rest) <= outer->size;
}

bool yk_bytes_hold(const yk_bytes *outer, const yk_bytes *inner) {
    for (size_t i = 0; i < inner->count; i++) {
        size_t holder = 0;
        while (holder < outer->count && !block_holds(&outer->blocks[holder], &inner->blocks[i]))
            holder++;
        if (holder == outer->count)
            return false;
    }
    return true;
}

/* ---- Merging ---- */

/* Two blocks as boxes on the same axes. The first axis counts bytes. */
typedef struct axis {
    int64_t stride, low_count, high_count;
} axis;

static unsigned common_axes(const yk_block *low, const yk_block *high, axis *axes) {
    unsigned count = 0;
    axes[count++] = (axis){1, low->size, high->size};
    for (unsigned i = 0, j = 0; i < low->level_count || j < high->level_count;) {
        const int64_t one = i < low->level_count ? low->levels[i].stride : INT64_MAX;
        const int64_t other = j < high->level_count ? high->levels[j].stride : INT64_MAX;
        axes[count++] = (axis){YK_MIN(one, other), one <= other ? low->levels[i++].count : 1,
                               other <= one ? high->levels[j++].count : 1};
    }
    return count;
}

static bool merge_along(const axis *axes, unsigned count, unsigned along, int64_t distance,
                        yk_block *merged) {
    const int64_t steps = distance / axes[along].stride;
    if (distance % axes[along].stride || steps > axes[along].low_count)
        return false;
    merged->size = 1;
    merged->level_count = 0;
    for (unsigned i = 0; i < count; i++) {
        const int64_t length =
            YK_MAX(axes[i].low_count, (i == along ? steps : 0) + axes[i].high_count);
        if ((i != along && axes[i].low_count != axes[i].high_count) ||
            !nest(merged, (yk_repeat){axes[i].stride, length}))
            return false;
    }
    return true;
}

/* Whether the union is one block. `low` does not start after `high`. */
static bool merge(const yk_block *low, const yk_block *high, yk_block *merged) {
    axis axes[MOST_AXES];
    const unsigned count = common_axes(low, high, axes);
    const int64_t distance = high->start - low->start;
    *merged = (yk_block){.start = low->start};
    for (unsigned along = 0; along < count; along++)
        if (merge_along(axes, count, along, distance, merged))
            return true;
    /* One fills the other's gaps, as the items of a grid-stride loop that make one pass less do. */
    *merged = (yk_block){.start = low->start, .size = yk_block_extent(low)};
    return count == 2 && distance == low->size && low->size + high->size == axes[1].stride &&
           axes[1].high_count + 1 == axes[1].low_count;
}

/* Whether the block could be made the union of itself and the other. */
static bool absorb(yk_block *block, const yk_block *other) {
    const yk_block *low = other->start < block->start ? other : block;
    const yk_block *high = low == other ? block : other;
    const int64_t reach =
        YK_MAX(low->level_count ? low->levels[low->level_count - 1].stride : 0,
               high->level_count ? high->levels[high->level_count - 1].stride : 0);
    yk_block merged;
    if (high->start - end_of(low) > reach)
        return false;
    if (block_holds(other, block))
        *block = *other;
    else if (block_holds(block, other))
        return true;
    else if (merge(low, high, &merged))
        *block = merged;
    else
        return false;
    return true;
}

/* Makes the block that starts nearest to the given one hold both. */
static void widen_nearest(yk_bytes *bytes, const yk_block *block) {
    yk_block *nearest = bytes->blocks;
    for (size_t i = 1; i < bytes->count; i++)
        if (llabs(bytes->blocks[i].start - block->start) < llabs(nearest->start - block->start))
            nearest = &bytes->blocks[i];
    const int64_t start = YK_MIN(nearest->start, block->start);
    const int64_t end = YK_MAX(end_of(nearest), end_of(block));
    *nearest = (yk_block){.start = start, .size = end - start};
}

static yoke_status insert(const adding *to, yk_block block) {
    yk_bytes *bytes = to->bytes;
    for (size_t i = bytes->count; i-- > 0;) {
        if (absorb(&block, &bytes->blocks[i])) {
            bytes->blocks[i] = bytes->blocks[--bytes->count];
            i = bytes->count;
        }
    }
    if (bytes->count == YK_MOST_BLOCKS) {
        *to->exact = false;
        if (to->rounding == YK_ROUND_OUT)
            widen_nearest(bytes, &block);
        return YOKE_SUCCESS;
    }
    YK_TRY(YK_RESERVE(bytes->blocks, bytes->capacity, bytes->count + 1));
    bytes->blocks[bytes->count++] = block;
    return YOKE_SUCCESS;
}

/* ---- Adding ---- */

static yoke_status insert_clipped(const adding *to, yk_block block) {
    const int64_t end = end_of(&block);
    if (end <= 0 || block.start >= to->limit)
        return YOKE_SUCCESS;
    if (block.start >= 0 && end <= to->limit)
        return insert(to, block);
    if (!block.level_count) {
        block.start = YK_MAX(block.start, 0);
        block.size = YK_MIN(end, to->limit) - block.start;
        return insert(to, block);
    }
    /* Of the top level's copies, only the first and the last that meet the buffer can be cut. */
    const yk_repeat top = block.levels[--block.level_count];
    const int64_t start = block.start;
    const int64_t first = start < 0 ? -start / top.stride : 0;
    const int64_t last = YK_MIN((to->limit - 1 - start) / top.stride, top.count - 1);
    block.start = start + first * top.stride;
    YK_TRY(insert_clipped(to, block));
    block.start = start + last * top.stride;
    if (last > first)
        YK_TRY(insert_clipped(to, block));
    if (last - first < 2)
        return YOKE_SUCCESS;
    block.start = start + (first + 1) * top.stride;
    nest(&block, (yk_repeat){top.stride, last - first - 1});
    return insert(to, block);
}

static yoke_status add_sorted(const adding *to, int64_t start, int64_t size, yk_repeat *repeats,
                              size_t count, int64_t most_copies);

static yoke_status write_out(const adding *to, int64_t start, int64_t size, yk_repeat *repeats,
                             size_t count, yk_repeat *which, int64_t most_copies) {
    const int64_t copies = which->count;
    yoke_status status = YOKE_SUCCESS;
    which->count = 1;
    for (int64_t i = 0; i < copies && !status; i++)
        status =
            add_sorted(to, start + i * which->stride, size, repeats, count, most_copies / copies);
    which->count = copies;
    return status;
}

static yoke_status add_sorted(const adding *to, int64_t start, int64_t size, yk_repeat *repeats,
                              size_t count, int64_t most_copies) {
    yk_block block = {.start = start, .size = size};
    yk_repeat *shortest = NULL;
    for (size_t i = 0; i < count; i++) {
        const bool nested = nest(&block, repeats[i]);
        if (block.level_count && repeats[i].count > 1 &&
            (!shortest || repeats[i].count < shortest->count))
            shortest = &repeats[i];
        if (nested)
            continue;
        if (shortest && shortest->count <= most_copies)
            return write_out(to, start, size, repeats, count, shortest, most_copies);
        *to->exact = false;
        if (to->rounding == YK_ROUND_OUT)
            nest_loosely(&block, repeats[i]);
    }
    return insert_clipped(to, block);
}

static int by_stride(const void *first, const void *second) {
    const int64_t one = ((const yk_repeat *)first)->stride;
    const int64_t other = ((const yk_repeat *)second)->stride;
    return (one > other) - (one < other);
}

yoke_status yk_bytes_add(yk_bytes *bytes, int64_t start, int64_t size, yk_repeat *repeats,
                         size_t repeat_count, int64_t limit, yk_rounding rounding, bool *exact) {
    if (size <= 0 || limit <= 0)
        return YOKE_SUCCESS;
    if (repeat_count > 1)
        qsort(repeats, repeat_count, sizeof *repeats, by_stride);
    const adding to = {bytes, YK_MIN(limit, YK_FARTHEST_BYTE), rounding, exact};
    return add_sorted(&to, start, size, repeats, repeat_count, MOST_COPIES);
}

yoke_status yk_bytes_join(yk_bytes *bytes, const yk_bytes *other, yk_rounding rounding,
                          bool *exact) {
    const adding to = {bytes, YK_FARTHEST_BYTE, rounding, exact};
    for (size_t i = 0; i < other->count; i++)
        YK_TRY(insert(&to, other->blocks[i]));
    return YOKE_SUCCESS;
}

void yk_bytes_clear(yk_bytes *bytes) {
    free(bytes->blocks);
    *bytes = (yk_bytes){0};
}
