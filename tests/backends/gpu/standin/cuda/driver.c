/* The stand-in libcuda.so.1: H100s with little memory. */
#include "tests/backends/gpu/standin/engine.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

enum { DEFAULT_LOCAL_SIZE = 48 << 10 };

void vendor_start(void) {
    for (int i = 0; i < gpu_count; i++) {
        const unsigned number = setting("STANDIN_SAME_UUID", 0) ? 0xa0 : 0xa0 + i;
        memset(gpus[i].uuid, 0x11, sizeof gpus[i].uuid);
        gpus[i].uuid[0] = (char)number;
        snprintf(gpus[i].uuid_text, sizeof gpus[i].uuid_text,
                 "GPU-%02x111111-1111-1111-1111-111111111111", number);
        gpus[i].warp_size = 32;
    }
    gpus_filter(getenv("CUDA_VISIBLE_DEVICES"));
}

int vendor_check_context(void) {
    if (shut_down)
        return DEINITIALIZED;
    return current_gpu >= 0 && gpus[current_gpu].retained
               ? 0
               : violation(INVALID_CONTEXT, "no living context is current");
}

static CUcontext context_of(int device) {
    return device < 0 ? NULL : (CUcontext)&gpus[device];
}

static int device_of(CUcontext context, int *device) {
    for (*device = 0; *device < gpu_count; ++*device) {
        if (context == context_of(*device))
            return 0;
    }
    return violation(INVALID_CONTEXT, "%p is no context", (void *)context);
}

CUresult cuInit(unsigned flags) {
    ENTER(NOTHING);
    return flags ? violation(INVALID_VALUE, "flags") : gpus_start();
}

CUresult cuDriverGetVersion(int *version) {
    ENTER(NOTHING);
    *version = (int)setting("STANDIN_CUDA_VERSION", CUDA_VERSION);
    return 0;
}

/* The real NVRTC asks for this to reach the driver's cache. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    (void)id;
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error ? "CUDA_ERROR_STAND_IN" : "CUDA_SUCCESS";
    return 0;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    *text = error_name(error);
    return 0;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER(STARTED);
    *count = gpu_count;
    return 0;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    ENTER(STARTED);
    *device = ordinal;
    return gpu_check(ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    ENTER(STARTED);
    snprintf(name, size, "Stand-in for a CUDA GPU");
    return gpu_check(device);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    memcpy(uuid->bytes, gpus[device].uuid, sizeof uuid->bytes);
    return 0;
}

CUresult cuDeviceGetPCIBusId(char *address, int size, CUdevice device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    snprintf(address, size, "%s", gpus[device].pci_address);
    return 0;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
#define IS(name, number)                                                                           \
    { CU_DEVICE_ATTRIBUTE_##name, (int)(number) }
    const int values[][2] = {
        IS(COMPUTE_CAPABILITY_MAJOR, 9),
        IS(COMPUTE_CAPABILITY_MINOR, 0),
        IS(L2_CACHE_SIZE, 50 << 20),
        IS(MAX_SHARED_MEMORY_PER_BLOCK, DEFAULT_LOCAL_SIZE),
        IS(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, STANDIN_LOCAL_SIZE),
        IS(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, STANDIN_LOCAL_SIZE + 1024),
        IS(TOTAL_CONSTANT_MEMORY, 65536),
        IS(TEXTURE_ALIGNMENT, 512),
        IS(MAX_PITCH, MAX_PITCH),
        IS(INTEGRATED, setting("STANDIN_APU", 0)),
        IS(PAGEABLE_MEMORY_ACCESS, setting("STANDIN_APU", 0)),
        IS(ECC_ENABLED, 1),
        IS(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1),
        IS(CAN_MAP_HOST_MEMORY, 1),
        IS(CONCURRENT_MANAGED_ACCESS, 1),
        IS(MULTIPROCESSOR_COUNT, 132),
        IS(ASYNC_ENGINE_COUNT, 3),
        IS(KERNEL_EXEC_TIMEOUT, 0),
        IS(CLOCK_RATE, 1980000),
        IS(MAX_THREADS_PER_BLOCK, STANDIN_MAX_GROUP),
        IS(MAX_BLOCK_DIM_X, 1024),
        IS(MAX_BLOCK_DIM_Y, 1024),
        IS(MAX_BLOCK_DIM_Z, 64),
        IS(MAX_GRID_DIM_X, gpus[device].grid_limit[0]),
        IS(MAX_GRID_DIM_Y, gpus[device].grid_limit[1]),
        IS(MAX_GRID_DIM_Z, gpus[device].grid_limit[2]),
        IS(WARP_SIZE, gpus[device].warp_size),
        IS(MAX_THREADS_PER_MULTIPROCESSOR, 2048),
        IS(MAX_BLOCKS_PER_MULTIPROCESSOR, 32),
        IS(MAX_REGISTERS_PER_MULTIPROCESSOR, 65536),
    };
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        if (values[i][0] == (int)attribute) {
            *value = values[i][1];
            return 0;
        }
    }
    return INVALID_VALUE;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    *bytes = gpus[device].capacity;
    return 0;
}

CUresult cuDeviceCanAccessPeer(int *reaches, CUdevice device, CUdevice source) {
    ENTER(STARTED);
    return gpu_can_reach(device, source, reaches);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    if (setting("STANDIN_NO_CONTEXT", 0))
        return violation(INVALID_CONTEXT, "a context is created");
    gpus[device].retained++;
    *context = context_of(device);
    return 0;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    if (!gpus[device].retained)
        return violation(INVALID_CONTEXT, "the context is not retained");
    if (--gpus[device].retained)
        return 0;
    report_leaks(device);
    gpus[device].fault = 0;
    for (int other = 0; other < gpu_count; other++)
        gpus[device].reaches[other] = gpus[other].reaches[device] = false;
    return 0;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    ENTER(STARTED);
    *context = context_of(current_gpu);
    return 0;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ENTER(STARTED);
    int device = -1;
    if (context)
        TRY(device_of(context, &device));
    current_gpu = device;
    return 0;
}

CUresult cuCtxEnablePeerAccess(CUcontext context, unsigned flags) {
    ENTER(CONTEXT);
    int source;
    TRY(device_of(context, &source));
    return flags ? violation(INVALID_VALUE, "flags") : gpu_reach(source);
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
    ENTER(CONTEXT);
    *total = gpus[current_gpu].capacity;
    *available = *total - gpus[current_gpu].used;
    return 0;
}

static int allocate(memory_kind kind, size_t size, CUdeviceptr *pointer) {
    void *address = NULL;
    const int code = memory_allocate(kind, size, &address);
    *pointer = (CUdeviceptr)address;
    return code;
}

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t size) {
    ENTER(CONTEXT);
    return allocate(DEVICE_MEMORY, size, pointer);
}

CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t size, unsigned flags) {
    ENTER(CONTEXT);
    return flags == CU_MEM_ATTACH_GLOBAL ? allocate(MANAGED_MEMORY, size, pointer)
                                         : violation(INVALID_VALUE, "flags");
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
    ENTER(CONTEXT);
    return flags & CU_MEMHOSTALLOC_PORTABLE ? memory_allocate(PINNED_MEMORY, size, address)
                                            : violation(INVALID_VALUE, "not portable");
}

CUresult cuMemFree(CUdeviceptr pointer) {
    ENTER(CONTEXT);
    return memory_free((void *)pointer, false);
}

CUresult cuMemFreeHost(void *address) {
    ENTER(CONTEXT);
    return memory_free(address, true);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **data,
                                CUdeviceptr pointer) {
    ENTER(STARTED);
    const allocation *found = memory_find((void *)pointer);
    for (unsigned i = 0; found && i < count; i++) {
        if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)data[i] =
                found->kind == PINNED_MEMORY ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *(unsigned *)data[i] = found->kind == MANAGED_MEMORY;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)data[i] = found->head.device;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)data[i] = (CUdeviceptr)found->start;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)data[i] = found->size;
        else
            return violation(INVALID_VALUE, "attribute %d", attributes[i]);
    }
    return 0;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *keys,
                            void **values) {
    ENTER(CONTEXT);
    const int code = module_load(image, (void **)module);
    if (code == INVALID_IMAGE && count == 2 && keys[0] == CU_JIT_ERROR_LOG_BUFFER)
        snprintf(values[0], (size_t)values[1], "the stand-in has no compiler");
    return code;
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER(CONTEXT);
    return module_unload(module);
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule module, const char *name) {
    ENTER(CONTEXT);
    return module_function(module, name, DEFAULT_LOCAL_SIZE, (void **)found);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction handle) {
    ENTER(CONTEXT);
    *value = attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? 32 : 0;
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        *value = (int)setting("STANDIN_GROUP_LIMIT", STANDIN_MAX_GROUP);
    return object_check(handle, FUNCTION, true);
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
    ENTER(CONTEXT);
    TRY(object_check(handle, FUNCTION, true));
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
        value > STANDIN_LOCAL_SIZE)
        return violation(INVALID_VALUE, "attribute %d set to %d", attribute, value);
    ((function *)handle)->local_limit = value;
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
