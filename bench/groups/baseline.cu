#include "baseline.h"

#include <cstdio>
#include <cstdlib>

#define __kernel __global__
#define __global
#define restrict __restrict__
#define SIDE_0 x
#define SIDE_1 y
#define SIDE_2 z
#define INDEX(name, dimension, count)                                                              \
    const int name =                                                                               \
        blockIdx.SIDE_##dimension * blockDim.SIDE_##dimension + threadIdx.SIDE_##dimension;        \
    if (name >= (count))                                                                           \
    return
#include "kernels.cl"
#undef __kernel
#undef __global

static const void *const kernels[] = {
#define CASE(name, ...) (const void *)name,
#include "cases.def"
#undef CASE
};

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        exit(1);
    }
}

bool baseline_run(const baseline_launch *launch, int launches) {
    baseline_launch copy = *launch;
    int counts[3];
    unsigned groups[3];
    for (int d = 0; d < 3; d++) {
        counts[d] = (int)copy.count[d];
        groups[d] = (unsigned)((copy.count[d] + copy.group[d] - 1) / copy.group[d]);
    }
    void *arguments[] = {&copy.arrays[0], &copy.arrays[1], &copy.arrays[2], &copy.arrays[3],
                         &copy.arrays[4], &counts[0],      &counts[1],      &counts[2]};
    const dim3 grid(groups[0], groups[1], groups[2]);
    const dim3 block(copy.group[0], copy.group[1], copy.group[2]);
    for (int i = 0; i < launches; i++) {
        if (cudaLaunchKernel(kernels[copy.kernel], grid, block, arguments, 0, nullptr) !=
            cudaSuccess) {
            cudaGetLastError();
            return false;
        }
    }
    check(cudaDeviceSynchronize());
    return true;
}

size_t baseline_advised_size(size_t kernel) {
    int groups = 0;
    int size = 0;
    check(cudaOccupancyMaxPotentialBlockSize(&groups, &size, kernels[kernel]));
    return (size_t)size;
}
