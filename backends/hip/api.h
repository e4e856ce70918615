/* The entry points of AMD's HIP runtime, as ROCm 5, 6 and 7 all have them. */
#ifndef YK_HIP_API_H
#define YK_HIP_API_H

#include "backends/common/gpu/driver.h"
#include "backends/common/library.h"

#include <hip/hip_runtime_api.h>

#define YK_HIP_CALLS(CALL)                                                                         \
    CALL(hipInit)                                                                                  \
    CALL(hipRuntimeGetVersion)                                                                     \
    CALL(hipGetErrorName)                                                                          \
    CALL(hipGetErrorString)                                                                        \
    CALL(hipGetLastError)                                                                          \
    CALL(hipGetDeviceCount)                                                                        \
    CALL(hipGetDevice)                                                                             \
    CALL(hipSetDevice)                                                                             \
    CALL(hipDeviceGetName)                                                                         \
    CALL(hipDeviceGetUuid)                                                                         \
    CALL(hipDeviceGetPCIBusId)                                                                     \
    CALL(hipDeviceGetAttribute)                                                                    \
    CALL(hipDeviceTotalMem)                                                                        \
    CALL(hipDeviceCanAccessPeer)                                                                   \
    CALL(hipDeviceEnablePeerAccess)                                                                \
    CALL(hipMemGetInfo)                                                                            \
    CALL(hipMalloc)                                                                                \
    CALL(hipMallocManaged)                                                                         \
    CALL(hipHostMalloc)                                                                            \
    CALL(hipFree)                                                                                  \
    CALL(hipHostFree)                                                                              \
    CALL(hipPointerGetAttributes)                                                                  \
    CALL(hipMemGetAddressRange)                                                                    \
    CALL(hipModuleLoadData)                                                                        \
    CALL(hipModuleUnload)                                                                          \
    CALL(hipModuleGetFunction)                                                                     \
    CALL(hipFuncGetAttribute)                                                                      \
    CALL(hipStreamCreateWithFlags)                                                                 \
    CALL(hipStreamDestroy)                                                                         \
    CALL(hipDeviceSynchronize)                                                                     \
    CALL(hipStreamSynchronize)                                                                     \
    CALL(hipGetStreamDeviceId)                                                                     \
    CALL(hipStreamWaitEvent)                                                                       \
    CALL(hipModuleLaunchKernel)                                                                    \
    CALL(hipMemcpyAsync)                                                                           \
    CALL(hipMemcpy2DAsync)                                                                         \
    CALL(hipMemsetD8Async)                                                                         \
    CALL(hipMemsetD16Async)                                                                        \
    CALL(hipMemsetD32Async)                                                                        \
    CALL(hipEventCreateWithFlags)                                                                  \
    CALL(hipEventDestroy)                                                                          \
    CALL(hipEventRecord)                                                                           \
    CALL(hipEventQuery)                                                                            \
    CALL(hipEventElapsedTime)                                                                      \
    CALL(hipGraphCreate)                                                                           \
    CALL(hipGraphDestroy)                                                                          \
    CALL(hipGraphAddKernelNode)                                                                    \
    CALL(hipGraphAddMemcpyNode)                                                                    \
    CALL(hipGraphAddMemcpyNode1D)                                                                  \
    CALL(hipGraphAddMemsetNode)                                                                    \
    CALL(hipGraphInstantiate)                                                                      \
    CALL(hipGraphExecDestroy)                                                                      \
    CALL(hipGraphLaunch)

/* Used from ROCm 7 on; some earlier builds lack them. */
#define YK_HIP_PAGE_CALLS(CALL)                                                                    \
    CALL(hipMemGetAllocationGranularity)                                                           \
    CALL(hipMemAddressReserve)                                                                     \
    CALL(hipMemAddressFree)                                                                        \
    CALL(hipMemCreate)                                                                             \
    CALL(hipMemRelease)                                                                            \
    CALL(hipMemMap)                                                                                \
    CALL(hipMemUnmap)                                                                              \
    CALL(hipMemSetAccess)

/* hipRuntimeGetVersion's number for a release. */
#define YK_HIP_RELEASE(major, minor) ((major)*10000000 + (minor)*100000)

enum { YK_HIP_ARCHITECTURE_SIZE = 256 };

typedef struct yk_hip_api {
    YK_HIP_CALLS(YK_CALL_FIELD)
    YK_HIP_PAGE_CALLS(YK_CALL_FIELD)
    hipError_t (*properties_5)(void *properties, int device);
    hipError_t (*properties_6)(void *properties, int device); /* NULL before ROCm 6. */
    int version;
    /* The runtime's own destructors are about to run or have run, and a call might crash. */
    _Atomic bool exiting;
} yk_hip_api;

/* Set by yk_hip_load. */
extern yk_hip_api yk_hip;

extern const yk_gpu_driver yk_hip_driver;
extern const yk_gpu_graphs yk_hip_graphs;
extern const yk_gpu_pages yk_hip_pages;

/* The unit of the device's virtual memory, or 0 if that is not used. */
size_t yk_hip_page_size(int device);

/* Whether a profiler listens for ROCTx ranges. The other two are called only then. */
bool yk_hip_is_profiled(void);
void yk_hip_range_begin(const char *name);
void yk_hip_range_end(void);

/* Loads and starts the runtime, and counts its devices. */
yoke_status yk_hip_load(int *device_count);

/* The device's gcnArchName, such as gfx90a:sramecc+:xnack-. Returns HIP's code. */
int yk_hip_architecture(int device, char name[YK_HIP_ARCHITECTURE_SIZE]);

#endif
