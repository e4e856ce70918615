/* The table of virtual memory calls, on CUDA's driver API. */
#include "backends/cuda/api.h"

static CUmemAllocationProp memory_of(int device) {
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
}

size_t yk_cuda_page_size(int device) {
    const CUmemAllocationProp properties = memory_of(device);
    int supported = 0;
    size_t size = 0;
    if (yk_cuda.cuDeviceGetAttribute(
            &supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, device) ||
        !supported ||
        yk_cuda.cuMemGetAllocationGranularity(&size, &properties,
                                              CU_MEM_ALLOC_GRANULARITY_RECOMMENDED))
        return 0;
    return size;
}

static int reserve(size_t size, size_t alignment, void **address) {
    CUdeviceptr pointer = 0;
    const CUresult code = yk_cuda.cuMemAddressReserve(&pointer, size, alignment, 0, 0);
    *address = (void *)pointer;
    return code;
}

static int unreserve(void *address, size_t size) {
    return yk_cuda.cuMemAddressFree((CUdeviceptr)address, size);
}

/* The mapping keeps the memory alive after its handle is released. */
static int map(int device, void *address, size_t size) {
    const CUmemAllocationProp properties = memory_of(device);
    CUmemGenericAllocationHandle handle = 0;
    CUresult code = yk_cuda.cuMemCreate(&handle, size, &properties, 0);
    if (code)
        return code;
    code = yk_cuda.cuMemMap((CUdeviceptr)address, size, 0, handle, 0);
    yk_cuda.cuMemRelease(handle);
    return code;
}

static int allow(int device, void *address, size_t size) {
    const CUmemAccessDesc access = {memory_of(device).location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return yk_cuda.cuMemSetAccess((CUdeviceptr)address, size, &access, 1);
}

static int unmap(void *address, size_t size) {
    return yk_cuda.cuMemUnmap((CUdeviceptr)address, size);
}

const yk_gpu_pages yk_cuda_pages = {reserve, unreserve, map, allow, unmap};
