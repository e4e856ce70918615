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

/* ---- Translated kernels: CUDA, HIP and the host ----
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

/* CUDA and HIP. The kernel has one parameter, and a launch is one driver launch for each piece:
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

/* The host. The image is a shared object, and the symbol is a yk_host_entry. A launch is
 * yk_host_work() units of work, numbered from 0: the indices of a range kernel, dimension 0 fastest
 * (its group size is ignored), or the groups of an nd-range kernel. Any thread may run any run
 * [begin, end) of them. The entry switches between the work-items of a group itself, at barriers,
 * with the worker's stacks and Boost.Context's two functions. */

/* The sub-group sizes that a kernel may require, for the device's description, and the size that
 * it gets otherwise. */
#define YK_HOST_SUB_GROUP_SIZES 1, 2, 4, 8, 16, 32, 64
enum { YK_HOST_SUB_GROUP_SIZE = 8, YK_HOST_MAX_GROUP_SIZE = 1024 };

/* One thread's own memory. The prelude has the same struct. */
typedef struct yk_host_worker {
    void *local;  /* block.local_bytes, aligned to YK_LOCAL_ALIGNMENT. */
    void *stacks; /* yk_host_stack_size() for each work-item of a group, end to end. */
    size_t stack_size;
    void (*make_fcontext)(void); /* The addresses of libboost_context's functions. */
    void (*jump_fcontext)(void);
} yk_host_worker;

/* `block` is a yk_block's bytes, or a copy of them that is aligned to 8. */
typedef void (*yk_host_entry)(const void *block, const yk_host_worker *worker, size_t begin,
                              size_t end);

void yk_host_pack(const yk_signature *signature, const yk_launch *launch, yk_block *block);

size_t yk_host_work(const yk_signature *signature, const yk_launch *launch);

/* A multiple of 4096, from the compiler's own count of the frames, so stacks need no guard pages.
 * 0 for a kernel that never waits for another work-item: it needs no stacks. */
static inline size_t yk_host_stack_size(const yk_signature *signature) {
    return (size_t)signature->convention * 4096;
}

#endif
