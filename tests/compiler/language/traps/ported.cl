/* Macros with the names that CUDA and the translation have. */
#ifdef __cplusplus
extern "C" {
#endif

#include "record.h"

#define __global__ __kernel
#define __device__
#define __shared__ __local
#define __restrict__ restrict
#define __syncthreads() barrier(fence)
#define block 8
#define lanes 2
#define convert convert_int2

__device__ int place_in_block(void) {
    return get_local_id(0) + 4 * get_local_id(1);
}

__global__ void ported(global const uchar *__restrict__ in, global long *restrict out) {
    START;
    const cl_mem_fence_flags fence = CLK_LOCAL_MEM_FENCE;
    __shared__ int tile[block];
    tile[place_in_block()] = convert(vload2(item, in).yx).x * lanes;
    __syncthreads();
    PUT(tile[block - 1 - place_in_block()]);
}

#ifdef __cplusplus
}
#endif
