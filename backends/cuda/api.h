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
    CALL(cuPointerGetAttributes)                                                                   \
    CALL(cuModuleLoadDataEx)                                                                       \
    CALL(cuModuleUnload)                                                                           \
    CALL(cuModuleGetFunction)                                                                      \
    CALL(cuFuncGetAttribute)                                                                       \
    CALL(cuFuncSetAttribute)                                                                       \
    CALL(cuStreamCreate)                                                                           \
    CALL(cuStreamDestroy)                                                                          \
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
    CALL(cuGraphInstantiateWithFlags)                                                              \
    SYMBOL(cuGraphExecKernelNodeSetParams, "cuGraphExecKernelNodeSetParams")                       \
    CALL(cuGraphExecDestroy)                                                                       \
    CALL(cuGraphLaunch)

#define YK_CUDA_FIELD(name, symbol) YK_CALL_FIELD(name)
typedef struct yk_cuda_api {
    YK_CUDA_CALLS(YK_CALL_FIELD, YK_CUDA_FIELD)
} yk_cuda_api;

/* Set by yk_cuda_load. */
extern yk_cuda_api yk_cuda;

extern const yk_gpu_driver yk_cuda_driver;

/* Loads and starts the driver, and counts its devices. */
yoke_status yk_cuda_load(int *device_count);

#endif
