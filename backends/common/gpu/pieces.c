#include "backends/common/gpu/pieces.h"

#include "core/base/error.h"

#include <string.h>

enum { MAX_PIECE_BITS = 31 };

static uint64_t groups_of(const yk_launch *launch, int d) {
    /* A launch is hot, and most have one dimension. */
    return launch->count[d] == 1 ? 1 : (launch->count[d] - 1) / launch->group[d] + 1;
}

static void describe_piece(const yk_launch *launch, yk_gpu_pieces *pieces) {
    yk_gpu_range *range = &pieces->range;
    pieces->whole = true;
    for (int d = 0; d < 3; d++) {
        const uint64_t groups = groups_of(launch, d);
        const uint64_t skipped = pieces->done[d] * launch->group[d];
        pieces->groups[d] = (uint32_t)YK_MIN(groups - pieces->done[d], (uint64_t)pieces->limit[d]);
        pieces->whole &= pieces->groups[d] == groups;
        range->first[d] = launch->first[d] + skipped;
        range->count[d] = pieces->nd_range ? launch->global[d] / launch->group[d]
                                           : YK_MIN(launch->count[d] - skipped,
                                                    pieces->groups[d] * launch->group[d]);
        range->first_group[d] =
            (uint32_t)((range->first[d] - launch->offset[d]) / launch->group[d]);
    }
}

/* The usual launch, without the divisions that the general case needs. */
static bool describe_whole(const yk_launch *launch, bool nd_range, const uint32_t max_grid[3],
                           yk_gpu_pieces *pieces) {
    if ((launch->count[0] | launch->count[1] | launch->count[2]) >> (MAX_PIECE_BITS - 1))
        return false;
    for (int d = 0; d < 3; d++) {
        const uint64_t groups = groups_of(launch, d);
        if (groups > max_grid[d] || (nd_range && launch->count[d] != launch->global[d]))
            return false;
        pieces->groups[d] = (uint32_t)groups;
        pieces->range.first[d] = launch->first[d];
        pieces->range.count[d] = nd_range ? groups : launch->count[d];
        pieces->range.first_group[d] = 0;
    }
    return pieces->whole = true;
}

yoke_status yk_gpu_first_piece(const yk_launch *launch, bool nd_range, const uint32_t max_grid[3],
                               yk_gpu_pieces *pieces) {
    memcpy(pieces->range.global, launch->global, sizeof pieces->range.global);
    memcpy(pieces->range.offset, launch->offset, sizeof pieces->range.offset);
    pieces->range.dimensions = (uint16_t)launch->dimensions;
    if (describe_whole(launch, nd_range, max_grid, pieces))
        return YOKE_SUCCESS;
    pieces->nd_range = nd_range;
    for (int d = 0; d < 3; d++) {
        const uint32_t most = UINT32_C(1) << MAX_PIECE_BITS;
        if (nd_range && launch->global[d] / launch->group[d] > UINT32_MAX)
            return yoke_fail(YOKE_ERROR_LIMIT, "the range has more than %u groups in dimension %d",
                             UINT32_MAX, d);
        pieces->done[d] = 0;
        pieces->limit[d] = YK_MIN(max_grid[d], most / (uint32_t)launch->group[d]);
    }
    describe_piece(launch, pieces);
    return YOKE_SUCCESS;
}

bool yk_gpu_next_piece(const yk_launch *launch, yk_gpu_pieces *pieces) {
    for (int d = 0; d < 3 && !pieces->whole; d++) {
        pieces->done[d] += pieces->groups[d];
        if (pieces->done[d] < groups_of(launch, d)) {
            describe_piece(launch, pieces);
            return true;
        }
        pieces->done[d] = 0;
    }
    return false;
}
