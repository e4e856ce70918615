/* The table of virtual memory calls, on the HIP runtime. */
#include "backends/hip/api.h"
#include "core/base/error.h"

#include <string.h>

/* Each page is a mapping of its own, so the runtime's 4 KiB would be far too many. */
enum { SMALLEST_PAGE = 2 << 20 };

/* hipMemAllocationProp since ROCm 6, which reordered it. */
typedef struct allocation_properties {
    hipMemAllocationType type;
    hipMemAllocationHandleType handle_type;
    hipMemLocation location;
    void *windows_data;
    uint32_t flags;
} allocation_properties;

static allocation_properties memory_of(int device) {
    return (allocation_properties){.type = hipMemAllocationTypePinned,
                                   .location = {hipMemLocationTypeDevice, device}};
}

/* Releases before 7 fail to map and unmap in several ways. On RDNA, the first stores to a fresh
 * mapping can be lost without an error, so only Instinct (gfx9) has pages. */
size_t yk_hip_page_size(int device) {
    if (yk_hip.version < YK_HIP_RELEASE(7, 0) || !yk_hip.hipMemSetAccess)
        return 0;
    const allocation_properties properties = memory_of(device);
    char name[YK_HIP_ARCHITECTURE_SIZE];
    size_t size = 0;
    int code = yk_hip_architecture(device, name);
    if (!code)
        code = yk_hip.hipMemGetAllocationGranularity(&size, (const void *)&properties,
                                                     hipMemAllocationGranularityRecommended);
    if (code)
        yk_gpu_dismiss(&yk_hip_driver, code);
    const bool usable = !code && size && strncmp(name, "gfx9", strlen("gfx9")) == 0;
    return usable ? YK_MAX(size, (size_t)SMALLEST_PAGE) : 0;
}

static int reserve(size_t size, size_t alignment, void **address) {
    return yk_hip.hipMemAddressReserve(address, size, alignment, NULL, 0);
}

static int unreserve(void *address, size_t size) {
    return yk_hip.hipMemAddressFree(address, size);
}

/* The mapping keeps the memory alive after its handle is released. */
static int map(int device, void *address, size_t size) {
    const allocation_properties properties = memory_of(device);
    hipMemGenericAllocationHandle_t handle = NULL;
    hipError_t code = yk_hip.hipMemCreate(&handle, size, (const void *)&properties, 0);
    if (code)
        return code;
    code = yk_hip.hipMemMap(address, size, 0, handle, 0);
    (void)yk_hip.hipMemRelease(handle);
    return code;
}

static int allow(int device, void *address, size_t size) {
    const hipMemAccessDesc access = {.location = memory_of(device).location,
                                     .flags = hipMemAccessFlagsProtReadWrite};
    return yk_hip.hipMemSetAccess(address, size, &access, 1);
}

static int unmap(void *address, size_t size) {
    return yk_hip.hipMemUnmap(address, size);
}

const yk_gpu_pages yk_hip_pages = {reserve, unreserve, map, allow, unmap};
