/* The Level Zero loader. */
#ifndef YK_LEVEL_ZERO_DRIVER_H
#define YK_LEVEL_ZERO_DRIVER_H

#include "backends/common/library.h"

#include <level_zero/ze_api.h>

/* clang-format off */
#define YK_ZE_CALLS(X)                                                                             \
    X(zeCommandListAppendBarrier) X(zeCommandListAppendLaunchKernel)                               \
    X(zeCommandListAppendMemoryCopy) X(zeCommandListAppendMemoryCopyRegion)                        \
    X(zeCommandListAppendMemoryFill) X(zeCommandListCreateImmediate) X(zeCommandListDestroy)       \
    X(zeCommandListReset) X(zeContextCreate) X(zeContextDestroy) X(zeContextMakeMemoryResident)    \
    X(zeDeviceCanAccessPeer) X(zeDeviceGet) X(zeDeviceGetCacheProperties)                          \
    X(zeDeviceGetCommandQueueGroupProperties) X(zeDeviceGetComputeProperties)                      \
    X(zeDeviceGetMemoryAccessProperties) X(zeDeviceGetMemoryProperties)                            \
    X(zeDeviceGetModuleProperties) X(zeDeviceGetProperties) X(zeDeviceGetSubDevices)               \
    X(zeDevicePciGetPropertiesExt) X(zeDriverGet) X(zeDriverGetApiVersion)                         \
    X(zeDriverGetExtensionProperties) X(zeDriverGetProperties) X(zeEventCreate) X(zeEventDestroy)  \
    X(zeEventHostReset) X(zeEventHostSynchronize) X(zeEventPoolCreate) X(zeEventPoolDestroy)       \
    X(zeEventQueryKernelTimestamp) X(zeEventQueryStatus) X(zeInit) X(zeKernelCreate)               \
    X(zeKernelDestroy) X(zeKernelGetProperties) X(zeKernelSetArgumentValue)                        \
    X(zeKernelSetGlobalOffsetExp) X(zeKernelSetGroupSize) X(zeKernelSetIndirectAccess)             \
    X(zeMemAllocDevice) X(zeMemAllocHost) X(zeMemAllocShared) X(zeMemFree)                         \
    X(zeMemGetAddressRange) X(zeMemGetAllocProperties) X(zeModuleBuildLogDestroy)                  \
    X(zeModuleBuildLogGetString) X(zeModuleCreate) X(zeModuleDestroy) X(zePhysicalMemCreate)       \
    X(zePhysicalMemDestroy) X(zeVirtualMemFree) X(zeVirtualMemMap) X(zeVirtualMemQueryPageSize)    \
    X(zeVirtualMemReserve) X(zeVirtualMemUnmap)
/* clang-format on */

typedef struct yk_ze_calls {
    YK_ZE_CALLS(YK_CALL_FIELD)
} yk_ze_calls;

/* Valid after yk_ze_load has succeeded. */
extern yk_ze_calls yk_ze;

/* Opens the loader and initializes its drivers. */
yoke_status yk_ze_load(void);

yoke_status yk_ze_fail(ze_result_t result, const char *call);

static inline yoke_status yk_ze_check(ze_result_t result, const char *call) {
    return result == ZE_RESULT_SUCCESS ? YOKE_SUCCESS : yk_ze_fail(result, call);
}

#define YK_ZE(call, ...) yk_ze_check(yk_ze.call(__VA_ARGS__), #call)

#endif
