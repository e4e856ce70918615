/* The stand-in libamdhip64.so.7: virtual memory, with the faults of ROCm 7.0 to 7.2. */
#include "tests/backends/gpu/standin/engine.h"

#include <hip/hip_runtime_api.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

enum { ROCM_7 = 70000000, SMALLEST_GRANULE = 4096 };

/* Since ROCm 6 the properties begin with four ints: the type, the type of handle, and the place. */
static int device_of(const void *properties, int *device) {
    const int *fields = properties;
    *device = fields[3];
    if (setting("STANDIN_RELEASE", 0) < ROCM_7)
        return violation(INVALID_VALUE, "virtual memory is broken before ROCm 7");
    if (fields[0] != hipMemAllocationTypePinned || fields[1] ||
        fields[2] != hipMemLocationTypeDevice)
        return violation(INVALID_VALUE, "the kind of memory");
    return gpu_check(*device);
}

hipError_t hipMemGetAllocationGranularity(size_t *size, const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags which) {
    ENTER(STARTED);
    int device;
    (void)which;
    *size = SMALLEST_GRANULE;
    return device_of(properties, &device);
}

hipError_t hipMemAddressReserve(void **address, size_t size, size_t alignment, void *wanted,
                                unsigned long long flags) {
    ENTER(CONTEXT);
    return wanted || flags ? violation(INVALID_VALUE, "flags")
                           : pages_reserve(size, alignment, address);
}

hipError_t hipMemAddressFree(void *address, size_t size) {
    ENTER(CONTEXT);
    return pages_unreserve(address, size);
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size,
                        const hipMemAllocationProp *properties, unsigned long long flags) {
    ENTER(CONTEXT);
    int device = 0;
    TRY(flags ? violation(INVALID_VALUE, "flags") : device_of(properties, &device));
    if (gpus[device].warp_size != 64)
        return violation(INVALID_VALUE, "RDNA loses stores to a fresh mapping");
    return pages_create(device, size, (void **)handle);
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle) {
    ENTER(CONTEXT);
    return pages_release(handle);
}

hipError_t hipMemMap(void *address, size_t size, size_t offset,
                     hipMemGenericAllocationHandle_t handle, unsigned long long flags) {
    ENTER(CONTEXT);
    return offset || flags ? violation(INVALID_VALUE, "the offset and flags must be 0")
                           : pages_map(address, size, handle);
}

hipError_t hipMemSetAccess(void *address, size_t size, const hipMemAccessDesc *access,
                           size_t count) {
    ENTER(CONTEXT);
    const allocation *first = pages_first_mapping(address);
    if (count != 1 || access->location.type != hipMemLocationTypeDevice ||
        access->flags != hipMemAccessFlagsProtReadWrite)
        return violation(INVALID_VALUE, "the access");
    if (first && first->size != size)
        return violation(INVALID_VALUE, "the size is checked against the range's first mapping");
    return pages_allow(address, size, access->location.id);
}

hipError_t hipMemUnmap(void *address, size_t size) {
    ENTER(CONTEXT);
    return pages_unmap(address, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
