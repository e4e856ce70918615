/* Sets of a buffer's bytes, as unions of strided blocks. The interior of a grid is one block, and
 * so is one member of an array of structs, whatever their sizes. */
#ifndef YK_BYTES_H
#define YK_BYTES_H

#include <yoke/types.h>

typedef struct yk_interval {
    uint64_t begin, end;
} yk_interval;

enum { YK_BLOCK_LEVELS = 5, YK_MOST_BLOCKS = 256 };

/* No offset is farther from 0, so sums of a few cannot overflow. */
#define YK_FARTHEST_BYTE ((int64_t)1 << 60)

typedef struct yk_repeat {
    int64_t stride, count;
} yk_repeat;

/* A run of `size` bytes at `start`, repeated by each level in turn. A level's count is at least 2,
 * and its stride is at least the extent of what it repeats, so the runs ascend. */
typedef struct yk_block {
    int64_t start, size;
    unsigned level_count;
    yk_repeat levels[YK_BLOCK_LEVELS];
} yk_block;

/* Blocks may overlap, and have no order. Start it from zero. */
typedef struct yk_bytes {
    yk_block *blocks;
    size_t count, capacity;
} yk_bytes;

/* Which way to err where a set cannot be held exactly. */
typedef enum yk_rounding { YK_ROUND_OUT, YK_ROUND_IN } yk_rounding;

/* Adds the run of `size` bytes at `start`, repeated in any way, so far as it lies in [0, limit).
 * Strides are positive, and the repeats are sorted in place.
 * Clears `*exact` if it had to round. */
yoke_status yk_bytes_add(yk_bytes *bytes, int64_t start, int64_t size, yk_repeat *repeats,
                         size_t repeat_count, int64_t limit, yk_rounding rounding, bool *exact);

/* Adds all of another set. */
yoke_status yk_bytes_join(yk_bytes *bytes, const yk_bytes *other, yk_rounding rounding,
                          bool *exact);

void yk_bytes_clear(yk_bytes *bytes);

/* From the first byte to the last; {0, 0} if there is none. */
yk_interval yk_bytes_hull(const yk_bytes *bytes);

/* Finds the first interval of the set that ends after `from`, without what lies before `from`. This
 * walks the set exactly. An interval may be given in several parts that touch. */
bool yk_bytes_next(const yk_bytes *bytes, uint64_t from, yk_interval *found);

/* True only if every byte of `inner` is in `outer`. It may miss what takes several blocks to show.
 */
bool yk_bytes_hold(const yk_bytes *outer, const yk_bytes *inner);

/* Writes sorted, separate intervals that hold the whole set, at most `most` (at least 1) of them,
 * and returns their number. Gaps of fewer than `gap` bytes are closed. `exact` may be NULL; it is
 * cleared if a byte may have been added. The time depends on `most` and on the blocks, not on their
 * runs. */
size_t yk_bytes_cover(const yk_bytes *bytes, uint64_t gap, size_t most, yk_interval *intervals,
                      bool *exact);

/* The same, for intervals that lie inside the set and have at least `least` bytes each. */
size_t yk_bytes_inside(const yk_bytes *bytes, uint64_t least, size_t most, yk_interval *intervals);

/* The bytes from a block's first to its last. */
int64_t yk_block_extent(const yk_block *block);

static inline int64_t yk_common_divisor(int64_t one, int64_t other) {
    while (other) {
        const int64_t rest = one % other;
        one = other;
        other = rest;
    }
    return one;
}

#endif
