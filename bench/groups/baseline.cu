#include "baseline.h"

#include <cstdio>
#include <cstdlib>

#define SIDE_0 x
#define SIDE_1 y
#define SIDE_2 z
#define THREAD(axis) (blockIdx.SIDE_##axis * blockDim.SIDE_##axis + threadIdx.SIDE_##axis)
#define __global
#define restrict __restrict__

/* The kernels as they would be written in CUDA C. */
namespace plain {
#define __kernel __global__
#define IDS
#define INDEX(name, dimension, count)                                                              \
    const int name = THREAD(dimension);                                                            \
    if (name >= (count))                                                                           \
    return
#include "kernels.cl"

#include "applications.cl"
#undef __kernel
#undef IDS
#undef INDEX
} // namespace plain

/* And as functions of one item. */
namespace item {
#define __kernel static __device__ __forceinline__
#define IDS , const int *ids
#define INDEX(name, dimension, count) const int name = ids[dimension]
#include "kernels.cl"

#include "applications.cl"
} // namespace item
#undef __global

#define CASE(name, dimensions, x_, y_, z_)                                                         \
    struct name##_case {                                                                           \
        static constexpr int rank = dimensions, nx = x_, ny = y_, nz = z_;                         \
        static __device__ __forceinline__ void run(float *y, const float *x, double *v,            \
                                                   const double *u, const int *index,              \
                                                   const int *ids) {                               \
            item::name(y, x, v, u, index, nx, ny, nz, ids);                                        \
        }                                                                                          \
    };
#include "cases.def"
#undef CASE

template <bool wide, class T> static __device__ __forceinline__ T *aligned(T *pointer) {
    if constexpr (wide)
        return (T *)__builtin_assume_aligned(pointer, 16);
    return pointer;
}

/* Made by hand: distinct arrays, constant sizes, and several items in a thread. These are
 * neighbours along the axis, or else a block apart. Only the last threads test each item. */
template <class Case, int items, int axis, bool apart, bool wide>
__global__ void by_hand(float *restrict y, const float *restrict x, double *restrict v,
                        const double *restrict u, const int *restrict index) {
    constexpr int counts[] = {Case::nx, Case::ny, Case::nz};
    int ids[] = {(int)THREAD(0), Case::rank > 1 ? (int)THREAD(1) : 0,
                 Case::rank > 2 ? (int)THREAD(2) : 0};
    const int step = apart ? blockDim.x : 1;
    ids[axis] = apart ? blockIdx.x * blockDim.x * items + threadIdx.x : ids[axis] * items;
    if (ids[0] >= counts[0] || ids[1] >= counts[1] || ids[2] >= counts[2])
        return;
    if ((!apart && counts[axis] % items == 0) || ids[axis] + (items - 1) * step < counts[axis]) {
#pragma unroll
        for (int k = 0; k < items; k++, ids[axis] += step)
            Case::run(aligned<wide>(y), aligned<wide>(x), aligned<wide>(v), aligned<wide>(u),
                      aligned<wide>(index), ids);
        return;
    }
#pragma unroll 1
    for (; ids[axis] < counts[axis]; ids[axis] += step)
        Case::run(y, x, v, u, index, ids);
}

template <class Case, int items, int axis, bool apart, bool wide> static const void *made() {
    if constexpr (axis < Case::rank)
        return (const void *)by_hand<Case, items, axis, apart, wide>;
    return nullptr;
}

#define FORM(items, axis, apart, wide) {items, axis, apart},
const baseline_form baseline_forms[BASELINE_FORMS] = {{1, 0, false}, BASELINE_BY_HAND(FORM)};
#undef FORM

template <class Case> static const void *function_of(const void *written, size_t form) {
#define FORM(items, axis, apart, wide) made<Case, items, axis, apart, wide>(),
    const void *const all[BASELINE_FORMS] = {written, BASELINE_BY_HAND(FORM)};
    return all[form];
}

static const void *function_of(size_t kernel, size_t form) {
#define CASE(name, ...) function_of<name##_case>((const void *)plain::name, form),
    const void *const all[] = {
#include "cases.def"
    };
    return all[kernel];
}

bool baseline_run(const baseline_launch *launch, int launches) {
    baseline_launch copy = *launch;
    const void *function = function_of(copy.kernel, copy.form);
    const baseline_form form = baseline_forms[copy.form];
    int counts[3];
    unsigned groups[3];
    for (int d = 0; d < 3; d++) {
        const size_t covered = copy.group[d] * (d == form.axis ? form.items : 1);
        counts[d] = (int)copy.count[d];
        groups[d] = (unsigned)((copy.count[d] + covered - 1) / covered);
    }
    void *arguments[] = {&copy.arrays[0], &copy.arrays[1], &copy.arrays[2], &copy.arrays[3],
                         &copy.arrays[4], &counts[0],      &counts[1],      &counts[2]};
    const dim3 grid(groups[0], groups[1], groups[2]);
    const dim3 block(copy.group[0], copy.group[1], copy.group[2]);
    for (int i = 0; i < launches; i++) {
        if (!function || cudaLaunchKernel(function, grid, block, arguments, 0, nullptr)) {
            cudaGetLastError();
            return false;
        }
    }
    const cudaError_t error = cudaDeviceSynchronize();
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        exit(1);
    }
    return true;
}
