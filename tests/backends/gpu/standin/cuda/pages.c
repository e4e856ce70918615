/* The stand-in libcuda.so.1: virtual memory. */
#include "tests/backends/gpu/standin/engine.h"

#include <cuda.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static int check_properties(const CUmemAllocationProp *properties) {
    if (properties->type != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        return violation(INVALID_VALUE, "the kind of memory");
    return gpu_check(properties->location.id);
}

CUresult cuMemGetAllocationGranularity(size_t *size, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags which) {
    ENTER(STARTED);
    (void)which;
    *size = GRANULE;
    return check_properties(properties);
}

CUresult cuMemAddressReserve(CUdeviceptr *pointer, size_t size, size_t alignment,
                             CUdeviceptr wanted, unsigned long long flags) {
    ENTER(CONTEXT);
    void *address = NULL;
    TRY(wanted || flags ? violation(INVALID_VALUE, "flags")
                        : pages_reserve(size, alignment, &address));
    *pointer = (CUdeviceptr)address;
    return 0;
}

CUresult cuMemAddressFree(CUdeviceptr pointer, size_t size) {
    ENTER(CONTEXT);
    return pages_unreserve((void *)pointer, size);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *properties, unsigned long long flags) {
    ENTER(CONTEXT);
    void *made = NULL;
    TRY(flags ? violation(INVALID_VALUE, "flags") : check_properties(properties));
    TRY(pages_create(properties->location.id, size, &made));
    *handle = (CUmemGenericAllocationHandle)made;
    return 0;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    ENTER(CONTEXT);
    return pages_release((void *)handle);
}

CUresult cuMemMap(CUdeviceptr pointer, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
    ENTER(CONTEXT);
    return offset || flags ? violation(INVALID_VALUE, "the offset and flags must be 0")
                           : pages_map((void *)pointer, size, (void *)handle);
}

CUresult cuMemSetAccess(CUdeviceptr pointer, size_t size, const CUmemAccessDesc *access,
                        size_t count) {
    ENTER(CONTEXT);
    if (count != 1 || access->location.type != CU_MEM_LOCATION_TYPE_DEVICE ||
        access->flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
        return violation(INVALID_VALUE, "the access");
    return pages_allow((void *)pointer, size, access->location.id);
}

CUresult cuMemUnmap(CUdeviceptr pointer, size_t size) {
    ENTER(CONTEXT);
    return pages_unmap((void *)pointer, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
