/* Cutting a launch of a portable kernel into grids that the driver takes. Nearly always it is one.
 */
#ifndef YK_GPU_PIECES_H
#define YK_GPU_PIECES_H

#include "core/backend.h"

/* The kernel's first parameter: yk_range in compiler/text/preludes/gpu.hpp. */
typedef struct yk_gpu_range {
    uint64_t first[3]; /* The global id of the piece's first work-item. */
    uint64_t count[3]; /* Range kernel: the piece's indices. Otherwise: the whole range's groups. */
    uint64_t global[3];
    uint64_t offset[3];
    uint32_t first_group[3];
    uint16_t dimensions;
    uint16_t device_memory; /* Every pointer among the arguments is to the device's own memory. */
} yk_gpu_range;

/* No piece has more than 2^31 work-items along a dimension, which HIP needs. */
typedef struct yk_gpu_pieces {
    yk_gpu_range range; /* Of this piece. */
    uint32_t groups[3];
    bool whole; /* It is the only piece. */
    bool nd_range;
    uint32_t limit[3];
    uint64_t done[3]; /* Groups before this piece. */
} yk_gpu_pieces;

/* Sets all but the range's `device_memory`. */
yoke_status yk_gpu_first_piece(const yk_launch *launch, bool nd_range, const uint32_t max_grid[3],
                               yk_gpu_pieces *pieces);

/* False if there is none. */
bool yk_gpu_next_piece(const yk_launch *launch, yk_gpu_pieces *pieces);

#endif
