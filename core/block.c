#include "core/block.h"

#include "core/base/error.h"

#include <string.h>

/* The start of a block. prelude/base.hpp has the same struct. */
typedef struct hidden_range {
    uint64_t first[3]; /* The global id of the piece's first work-item. */
    uint64_t count[3]; /* Range kernel: the piece's indices. Otherwise: all groups. */
    uint64_t global[3];
    uint64_t offset[3];
    uint32_t group[3]; /* Host: the group size. Otherwise: the piece's first group. */
    uint32_t dimensions : 2;
    uint32_t local_bytes : 30; /* Only the host reads it. */
} hidden_range;

enum { MAX_PIECE_BITS = 31, MIN_LOCAL_ALIGNMENT = 16 };

static size_t align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

/* No type in an array of this size can need more alignment than the size has. */
uint64_t yk_place_local(size_t size, size_t *total) {
    const size_t natural = size & (~size + 1);
    const size_t offset = align_up(
        *total, YK_MIN(YK_MAX(natural, (size_t)MIN_LOCAL_ALIGNMENT), (size_t)YK_LOCAL_ALIGNMENT));
    *total = offset + size;
    return offset;
}

/* The entry's own compilation has checked that the parameters fit. */
static void pack_arguments(const yk_signature *signature, const yk_launch *launch,
                           yk_block *block) {
    size_t at = sizeof(hidden_range);
    block->local_bytes = 0;
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        const yk_parameter *parameter = &signature->parameters[i];
        if (value->kind == YK_VALUE_BYTES) {
            at = align_up(at, YK_MAX(parameter->alignment, 1U));
            memcpy(block->bytes + at, value->bytes, value->size);
            at += value->size;
            continue;
        }
        const uint64_t word = value->kind == YK_VALUE_LOCAL
                                  ? yk_place_local(value->size, &block->local_bytes)
                                  : (uintptr_t)value->memory.address + value->memory.offset;
        at = align_up(at, sizeof word);
        memcpy(block->bytes + at, &word, sizeof word);
        at += sizeof word;
    }
    block->size = at;
}

static uint64_t groups_of(const yk_launch *launch, int d) {
    /* A launch is hot, and most have one dimension. */
    return launch->count[d] == 1 ? 1 : (launch->count[d] - 1) / launch->group[d] + 1;
}

static void write_piece(const yk_launch *launch, yk_block *block, yk_grid *grid) {
    hidden_range range = {.dimensions = launch->dimensions & 3};
    grid->whole = true;
    for (int d = 0; d < 3; d++) {
        const uint64_t groups = groups_of(launch, d);
        const uint64_t skipped = grid->done[d] * launch->group[d];
        grid->groups[d] = (uint32_t)YK_MIN(groups - grid->done[d], (uint64_t)grid->limit[d]);
        grid->whole &= grid->groups[d] == groups;
        range.first[d] = launch->first[d] + skipped;
        range.count[d] =
            grid->nd_range ? groups
                           : YK_MIN(launch->count[d] - skipped, grid->groups[d] * launch->group[d]);
        range.global[d] = launch->global[d];
        range.offset[d] = launch->offset[d];
        range.group[d] = (uint32_t)grid->done[d];
    }
    memcpy(block->bytes, &range, sizeof range);
}

/* Nearly every launch is one piece, and its cost counts, so that case copies the range as it is. */
static bool write_whole(const yk_signature *signature, const yk_launch *launch,
                        const uint32_t max_grid[3], yk_block *block, yk_grid *grid) {
    if ((launch->count[0] | launch->count[1] | launch->count[2]) >> (MAX_PIECE_BITS - 1))
        return false;
    const uint64_t groups[3] = {groups_of(launch, 0), groups_of(launch, 1), groups_of(launch, 2)};
    if (groups[0] > max_grid[0] || groups[1] > max_grid[1] || groups[2] > max_grid[2])
        return false;
    hidden_range range = {.dimensions = launch->dimensions & 3};
    memcpy(range.first, launch->first, sizeof range.first);
    memcpy(range.count, signature->nd_range ? groups : launch->count, sizeof range.count);
    memcpy(range.global, launch->global, sizeof range.global);
    memcpy(range.offset, launch->offset, sizeof range.offset);
    memcpy(block->bytes, &range, sizeof range);
    for (int d = 0; d < 3; d++)
        grid->groups[d] = (uint32_t)groups[d];
    return grid->whole = true;
}

yoke_status yk_grid_start(const yk_signature *signature, const yk_launch *launch,
                          const uint32_t max_grid[3], yk_block *block, yk_grid *grid) {
    pack_arguments(signature, launch, block);
    if (write_whole(signature, launch, max_grid, block, grid))
        return YOKE_SUCCESS;
    grid->nd_range = signature->nd_range;
    for (int d = 0; d < 3; d++) {
        const uint32_t most = UINT32_C(1) << MAX_PIECE_BITS;
        const bool large = launch->count[d] > most / 2;
        if (large && grid->nd_range && groups_of(launch, d) > UINT32_MAX)
            return yoke_fail(YOKE_ERROR_LIMIT, "the range has more than %u groups in dimension %d",
                             UINT32_MAX, d);
        grid->done[d] = 0;
        grid->limit[d] =
            large ? YK_MIN(max_grid[d], most / (uint32_t)launch->group[d]) : max_grid[d];
    }
    write_piece(launch, block, grid);
    return YOKE_SUCCESS;
}

bool yk_grid_next(const yk_launch *launch, yk_block *block, yk_grid *grid) {
    for (int d = 0; d < 3 && !grid->whole; d++) {
        grid->done[d] += grid->groups[d];
        if (grid->done[d] < groups_of(launch, d)) {
            write_piece(launch, block, grid);
            return true;
        }
        grid->done[d] = 0;
    }
    return false;
}
