/* The stand-in libamdhip64.so.7, which acts as the release that STANDIN_RELEASE names. */
#include "tests/backends/gpu/standin/engine.h"

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

enum { ROCM_6 = 60000000, LOCAL_SIZE = 64 << 10 };

static char architectures[MAX_DEVICES][64];

static int release(void) {
    return (int)setting("STANDIN_RELEASE", 60342134);
}

void vendor_start(void) {
    char architecture[sizeof architectures[0]] = "gfx90a:sramecc+:xnack-";
    for (int i = 0; i < gpu_count; i++) {
        list_item(getenv("STANDIN_ARCH"), i, architecture, sizeof architecture);
        memcpy(architectures[i], architecture, sizeof architecture);
        snprintf(gpus[i].uuid_text, sizeof gpus[i].uuid_text, "GPU-%02x22222222222222",
                 setting("STANDIN_SAME_UUID", 0) ? 0xb0 : 0xb0 + i);
        memcpy(gpus[i].uuid, gpus[i].uuid_text + strlen("GPU-"), sizeof gpus[i].uuid);
        gpus[i].warp_size = architecture[3] == '1' ? 32 : 64;
    }
    gpus_filter(getenv("ROCR_VISIBLE_DEVICES"));
    const char *list = getenv("HIP_VISIBLE_DEVICES");
    list = list && *list ? list : getenv("CUDA_VISIBLE_DEVICES");
    gpus_filter(list && *list ? list : NULL);
}

int vendor_check_context(void) {
    if (shut_down)
        return violation(DEINITIALIZED, "the runtime's destructors have run");
    current_gpu = current_gpu < 0 ? 0 : current_gpu;
    return gpu_check(current_gpu);
}

hipError_t hipInit(unsigned flags) {
    ENTER(NOTHING);
    const int code = flags ? violation(INVALID_VALUE, "flags") : gpus_start();
    return code == NO_DEVICE && release() < ROCM_6 ? INVALID_DEVICE : code;
}

hipError_t hipRuntimeGetVersion(int *version) {
    ENTER(NOTHING);
    *version = release();
    return 0;
}

const char *hipGetErrorName(hipError_t error) {
    return error ? "hipErrorStandIn" : "hipSuccess";
}

const char *hipGetErrorString(hipError_t error) {
    return error_name(error);
}

hipError_t hipGetLastError(void) {
    return 0;
}

hipError_t hipGetDeviceCount(int *count) {
    ENTER(STARTED);
    *count = gpu_count;
    return 0;
}

hipError_t hipGetDevice(int *device) {
    ENTER(STARTED);
    *device = current_gpu < 0 ? 0 : current_gpu;
    return 0;
}

hipError_t hipSetDevice(int device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    current_gpu = device;
    return 0;
}

/* Whichever header this is built with gives one layout of the properties; the other is by size. */
#undef hipGetDeviceProperties
#if HIP_VERSION_MAJOR < 6
enum { SIZE_5 = sizeof(hipDeviceProp_t), NAME_5 = offsetof(hipDeviceProp_t, gcnArchName) };
enum { SIZE_6 = 1472, NAME_6 = 1160 };
#else
enum { SIZE_5 = 792, NAME_5 = 396 };
enum { SIZE_6 = sizeof(hipDeviceProp_t), NAME_6 = offsetof(hipDeviceProp_t, gcnArchName) };
#endif

hipError_t get_properties_5(char *properties, int device) __asm__("hipGetDeviceProperties");
hipError_t get_properties_6(char *properties, int device) __asm__("hipGetDevicePropertiesR0600");

static int write_properties(char *properties, size_t size, size_t name_offset, int device) {
    TRY(gpu_check(device));
    memset(properties, 0, size);
    memcpy(properties + name_offset, architectures[gpus[device].physical], sizeof *architectures);
    return 0;
}

hipError_t get_properties_5(char *properties, int device) {
    ENTER(STARTED);
    return write_properties(properties, SIZE_5, NAME_5, device);
}

hipError_t get_properties_6(char *properties, int device) {
    ENTER(STARTED);
    return release() < ROCM_6 ? violation(INVALID_VALUE, "ROCm 5 has no such call")
                              : write_properties(properties, SIZE_6, NAME_6, device);
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device) {
    ENTER(STARTED);
    snprintf(name, size, "Stand-in for a HIP GPU");
    return gpu_check(device);
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    memcpy(uuid->bytes, gpus[device].uuid, sizeof uuid->bytes);
    return 0;
}

hipError_t hipDeviceGetPCIBusId(char *address, int size, int device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    snprintf(address, size, "%s", gpus[device].pci_address);
    return 0;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
#define IS(name, number)                                                                           \
    { hipDeviceAttribute##name, (int)(number) }
    const int values[][2] = {
        IS(L2CacheSize, 8 << 20),
        IS(MaxSharedMemoryPerBlock, LOCAL_SIZE),
        IS(MaxSharedMemoryPerMultiprocessor, LOCAL_SIZE),
        IS(TotalConstantMemory, INT32_MAX),
        IS(TextureAlignment, 256),
        IS(MaxPitch, MAX_PITCH),
        IS(Integrated, setting("STANDIN_APU", 0)),
        IS(PageableMemoryAccess, setting("STANDIN_APU", 0)),
        IS(CanMapHostMemory, 1),
        IS(ManagedMemory, 1),
        IS(MultiprocessorCount, 110),
        IS(ClockRate, 1700000),
        IS(MaxThreadsPerBlock, STANDIN_MAX_GROUP),
        IS(MaxBlockDimX, 1024),
        IS(MaxBlockDimY, 1024),
        IS(MaxBlockDimZ, 64),
        IS(MaxGridDimX, gpus[device].grid_limit[0]),
        IS(MaxGridDimY, gpus[device].grid_limit[1]),
        IS(MaxGridDimZ, gpus[device].grid_limit[2]),
        IS(WarpSize, gpus[device].warp_size),
        IS(MaxThreadsPerMultiProcessor, 2048),
    };
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        if (values[i][0] == (int)attribute) {
            *value = values[i][1];
            return 0;
        }
    }
    return INVALID_VALUE;
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    ENTER(STARTED);
    TRY(gpu_check(device));
    *bytes = gpus[device].capacity;
    return 0;
}

hipError_t hipDeviceCanAccessPeer(int *reaches, int device, int source) {
    ENTER(STARTED);
    return gpu_can_reach(device, source, reaches);
}

hipError_t hipDeviceEnablePeerAccess(int source, unsigned flags) {
    ENTER(CONTEXT);
    return flags ? violation(INVALID_VALUE, "flags") : gpu_reach(source);
}

hipError_t hipMemGetInfo(size_t *available, size_t *total) {
    ENTER(CONTEXT);
    *total = gpus[current_gpu].capacity;
    *available = *total - gpus[current_gpu].used;
    return 0;
}

hipError_t hipMalloc(void **address, size_t size) {
    ENTER(CONTEXT);
    return memory_allocate(DEVICE_MEMORY, size, address);
}

hipError_t hipMallocManaged(void **address, size_t size, unsigned flags) {
    ENTER(CONTEXT);
    return flags == hipMemAttachGlobal ? memory_allocate(MANAGED_MEMORY, size, address)
                                       : violation(INVALID_VALUE, "flags");
}

hipError_t hipHostMalloc(void **address, size_t size, unsigned flags) {
    ENTER(CONTEXT);
    return flags & hipHostMallocPortable ? memory_allocate(PINNED_MEMORY, size, address)
                                         : violation(INVALID_VALUE, "not portable");
}

hipError_t hipFree(void *address) {
    ENTER(CONTEXT);
    return memory_free(address, false);
}

hipError_t hipHostFree(void *address) {
    ENTER(CONTEXT);
    return memory_free(address, true);
}

/* Host and device memory are 0 and 1 in ROCm 5; from 6 on, 0 is ordinary memory and 3 managed. */
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address) {
    ENTER(CONTEXT);
    const allocation *found = memory_find(address);
    *attributes = (hipPointerAttribute_t){0};
    if (!found)
        return release() < ROCM_6 ? INVALID_VALUE : 0;
    int type = found->kind == DEVICE_MEMORY;
    if (release() >= ROCM_6)
        type = found->kind == MANAGED_MEMORY ? 3 : type + 1;
    memcpy(attributes, &type, sizeof type);
    attributes->device = found->head.device;
    attributes->isManaged = found->kind == MANAGED_MEMORY;
    return 0;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t address) {
    ENTER(CONTEXT);
    const allocation *found = memory_find(address);
    if (!found)
        return NOT_FOUND;
    *start = found->start;
    *size = found->size;
    return 0;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    ENTER(CONTEXT);
    return module_load(image, (void **)module);
}

hipError_t hipModuleUnload(hipModule_t module) {
    ENTER(CONTEXT);
    return module_unload(module);
}

hipError_t hipModuleGetFunction(hipFunction_t *found, hipModule_t module, const char *name) {
    ENTER(CONTEXT);
    return module_function(module, name, LOCAL_SIZE, (void **)found);
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t handle) {
    ENTER(CONTEXT);
    *value = attribute == HIP_FUNC_ATTRIBUTE_NUM_REGS ? 32 : 0;
    if (attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        *value = (int)setting("STANDIN_GROUP_LIMIT", STANDIN_MAX_GROUP);
    return object_check(handle, FUNCTION, true);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
