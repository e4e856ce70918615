/* How a backend turns a yk_launch of an OpenCL C kernel into its driver's launch. None of these
 * functions allocates. Native kernels have no hidden argument, and none of this applies to them. */
#ifndef YK_BLOCK_H
#define YK_BLOCK_H

#include "core/backend.h"

/* ---- OpenCL compilers: the OpenCL and Level Zero backends ----
 *
 * The kernel keeps its name and its parameters. Launch it with `first` as the driver's global
 * offset, and `count`, rounded up to whole groups, as the global size. If the signature is guarded,
 * the kernel has one more parameter, at index parameter_count: a yk_opencl_range by value. It need
 * not be set again while its bytes stay the same. */

typedef struct yk_opencl_range {
    uint64_t end[3];
    uint64_t global[3];
    uint64_t offset[3];
} yk_opencl_range;

static inline yk_opencl_range yk_opencl_range_of(const yk_launch *launch) {
    yk_opencl_range range;
    for (int d = 0; d < 3; d++) {
        range.end[d] = launch->first[d] + launch->count[d];
        range.global[d] = launch->global[d];
        range.offset[d] = launch->offset[d];
    }
    return range;
}

/* ---- Translated kernels: CUDA and HIP ----
 *
 * The entry is signature->symbol. It takes one block: the range, then each argument at its own
 * alignment. Memory is its address plus its offset; a sized local argument is its place in the
 * launch's dynamic local memory. Every range kernel is guarded. */

enum { YK_BLOCK_SIZE = 8192, YK_LOCAL_ALIGNMENT = 128 };

typedef struct yk_block {
    size_t size;        /* The bytes in use. A copy may end there. */
    size_t local_bytes; /* Dynamic local memory for each group. */
    _Alignas(16) unsigned char bytes[YK_BLOCK_SIZE];
} yk_block;

/* Gives a sized local argument its offset in dynamic local memory, and adds it to the total. */
uint64_t yk_place_local(size_t size, size_t *total);

/* The kernel has one parameter, and a launch is one driver launch for each piece:
 *
 *     yk_block block;
 *     yk_grid grid;
 *     YK_TRY(yk_grid_start(signature, launch, max_grid, &block, &grid));
 *     do
 *         cuLaunchKernel(function, grid.groups[0], grid.groups[1], grid.groups[2], group...,
 *                        block.local_bytes, stream, (void *[]){block.bytes}, NULL);
 *     while (yk_grid_next(launch, &block, &grid));
 *
 * No piece has more than 2^31 work-items along a dimension, which HIP needs. */
typedef struct yk_grid {
    uint32_t groups[3]; /* Of this piece. */
    bool whole;         /* It is the only piece. */
    bool nd_range;
    uint32_t limit[3];
    uint64_t done[3]; /* Groups before this piece. */
} yk_grid;

yoke_status yk_grid_start(const yk_signature *signature, const yk_launch *launch,
                          const uint32_t max_grid[3], yk_block *block, yk_grid *grid);

/* Moves the block and the grid on to the next piece; false if there is none. */
bool yk_grid_next(const yk_launch *launch, yk_block *block, yk_grid *grid);

#endif
