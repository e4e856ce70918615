/* The entry points of NVIDIA's driver. */
#ifndef YK_CUDA_API_H
#define YK_CUDA_API_H

#include "backends/common/gpu/driver.h"
#include "backends/common/library.h"

#include <cuda.h>

/* All exist since driver 470 (CUDA 11.4). A newer header renames some to versions that older
 * drivers lack, so those are bound by their symbols; their arguments are compatible. */
#define YK_CUDA_CALLS(CALL, SYMBOL)                                                                \
    CALL(cuInit)                                                                                   \
    CALL(cuDriverGetVersion)                                                                       \
    CALL(cuGetErrorName)                                                                           \
    CALL(cuGetErrorString)                                                                         \
    CALL(cuDeviceGetCount)                                                                         \
    CALL(cuDeviceGet)                                                                              \
    CALL(cuDeviceGetName)                                                                          \
    SYMBOL(cuDeviceGetUuid, "cuDeviceGetUuid_v2")                                                  \
    CALL(cuDeviceGetPCIBusId)                                                                      \
    CALL(cuDeviceGetAttribute)                                                                     \
    CALL(cuDeviceTotalMem)                                                                         \
    CALL(cuDeviceCanAccessPeer)                                                                    \
    CALL(cuDevicePrimaryCtxRetain)                                                                 \
    CALL(cuDevicePrimaryCtxRelease)                                                                \
    CALL(cuCtxGetCurrent)                                                                          \
    CALL(cuCtxSetCurrent)                                                                          \
    CALL(cuCtxEnablePeerAccess)                                                                    \
    CALL(cuMemGetInfo)                                                                             \
    CALL(cuMemAlloc)                                                                               \
    CALL(cuMemAllocManaged)                                                                        \
    CALL(cuMemHostAlloc)                                                                           \
    CALL(cuMemFree)                                                                                \
    CALL(cuMemFreeHost)                                                                            \
    CALL(cuMemGetAllocationGranularity)                                                            \
    CALL(cuMemAddressReserve)                                                                      \
    CALL(cuMemAddressFree)                                                                         \
    CALL(cuMemCreate)                                                                              \
    CALL(cuMemRelease)                                                                             \
    CALL(cuMemMap)                                                                                 \
    CALL(cuMemUnmap)                                                                               \
    CALL(cuMemSetAccess)                                                                           \
    CALL(cuPointerGetAttributes)                                                                   \
    CALL(cuModuleLoadDataEx)                                                                       \
    CALL(cuModuleUnload)                                                                           \
    CALL(cuModuleGetFunction)                                                                      \
    CALL(cuFuncGetAttribute)                                                                       \
    CALL(cuFuncSetAttribute)                                                                       \
    CALL(cuStreamCreate)                                                                           \
    CALL(cuStreamDestroy)                                                                          \
    CALL(cuCtxSynchronize)                                                                         \
    CALL(cuStreamSynchronize)                                                                      \
    CALL(cuStreamGetCtx)                                                                           \
    CALL(cuStreamWaitEvent)                                                                        \
    CALL(cuLaunchKernel)                                                                           \
    CALL(cuMemcpyAsync)                                                                            \
    CALL(cuMemcpy2DAsync)                                                                          \
    CALL(cuMemcpy3DAsync)                                                                          \
    CALL(cuMemsetD8Async)                                                                          \
    CALL(cuMemsetD16Async)                                                                         \
    CALL(cuMemsetD32Async)                                                                         \
    CALL(cuMemsetD2D32Async)                                                                       \
    CALL(cuEventCreate)                                                                            \
    CALL(cuEventDestroy)                                                                           \
    CALL(cuEventRecord)                                                                            \
    CALL(cuEventQuery)                                                                             \
    CALL(cuEventSynchronize)                                                                       \
    SYMBOL(cuEventElapsedTime, "cuEventElapsedTime")                                               \
    CALL(cuGraphCreate)                                                                            \
    CALL(cuGraphDestroy)                                                                           \
    SYMBOL(cuGraphAddKernelNode, "cuGraphAddKernelNode")                                           \
    CALL(cuGraphAddMemcpyNode)                                                                     \
    CALL(cuGraphAddMemsetNode)                                                                     \
    CALL(cuGraphInstantiateWithFlags)                                                              \
    SYMBOL(cuGraphExecKernelNodeSetParams, "cuGraphExecKernelNodeSetParams")                       \
    CALL(cuGraphExecDestroy)                                                                       \
    CALL(cuGraphLaunch)

#define YK_CUDA_FIELD(name, symbol) YK_CALL_FIELD(name)
typedef struct yk_cuda_api {
    YK_CUDA_CALLS(YK_CALL_FIELD, YK_CUDA_FIELD)
    /* cuGraphAddDependencies_v2, which takes the kinds of the edges. NULL before CUDA 12.3. */
    CUresult (*add_edges)(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                          const void *kinds, size_t count);
} yk_cuda_api;

/* Set by yk_cuda_load. */
extern yk_cuda_api yk_cuda;

extern const yk_gpu_driver yk_cuda_driver;
extern const yk_gpu_graphs yk_cuda_graphs;
extern const yk_gpu_pages yk_cuda_pages;

/* The description of a copy, whose slice pitches are multiples of its row pitches. */
CUDA_MEMCPY3D yk_cuda_describe_copy(const yk_gpu_region *region);

/* The unit of the device's virtual memory, or 0 if it has none. */
size_t yk_cuda_page_size(int device);

/* Whether a profiler listens for NVTX ranges. */
bool yk_cuda_is_profiled(void);
void yk_cuda_range_begin(const char *name);
void yk_cuda_range_end(void);

/* Loads and starts the driver, and counts its devices. */
yoke_status yk_cuda_load(int *device_count);

#endif
