/* NVIDIA GPUs: listing and describing them. The rest is backends/common/gpu. */
#include "backends/common/gpu/attribute.h"
#include "backends/common/gpu/gpu.h"
#include "backends/cuda/api.h"
#include "backends/cuda/native.h"
#include "core/base/error.h"
#include "core/device/pci.h"
#include "core/device/target.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROW(property, form, name)                                                                  \
    { property, YK_GPU_##form, CU_DEVICE_ATTRIBUTE_##name }
static const yk_gpu_attribute attributes[] = {
    ROW("compute_capability_major", NUMBER, COMPUTE_CAPABILITY_MAJOR),
    ROW("compute_capability_minor", NUMBER, COMPUTE_CAPABILITY_MINOR),
    ROW("global_mem_cache_size", AMOUNT, L2_CACHE_SIZE),
    ROW("local_mem_size", AMOUNT, MAX_SHARED_MEMORY_PER_BLOCK),
    ROW("local_mem_size", AMOUNT, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
    ROW("max_constant_buffer_size", AMOUNT, TOTAL_CONSTANT_MEMORY),
    ROW("mem_base_addr_align", AMOUNT, TEXTURE_ALIGNMENT),
    ROW("memory_clock_frequency", KILOHERTZ, MEMORY_CLOCK_RATE),
    ROW("memory_bus_width", AMOUNT, GLOBAL_MEMORY_BUS_WIDTH),
    ROW("host_unified_memory", FLAG, INTEGRATED),
    ROW("error_correction", FLAG, ECC_ENABLED),
    ROW("pinned_pointers", FLAG, CAN_MAP_HOST_MEMORY),
    /* Without concurrent access, the host may touch no managed memory while any kernel runs. */
    ROW("shared_pointers", FLAG, CONCURRENT_MANAGED_ACCESS),
    ROW("copy_engines", NUMBER, ASYNC_ENGINE_COUNT),
    ROW("kernel_time_limit", FLAG, KERNEL_EXEC_TIMEOUT),
    ROW("max_compute_units", AMOUNT, MULTIPROCESSOR_COUNT),
    ROW("max_clock_frequency", KILOHERTZ, CLOCK_RATE),
    ROW("max_work_group_size", AMOUNT, MAX_THREADS_PER_BLOCK),
    ROW("max_work_item_sizes", TRIPLE, MAX_BLOCK_DIM_X),
    ROW("max_group_counts", TRIPLE, MAX_GRID_DIM_X),
    ROW("warp_size", AMOUNT, WARP_SIZE),
    ROW("max_work_items_per_compute_unit", AMOUNT, MAX_THREADS_PER_MULTIPROCESSOR),
    ROW("max_groups_per_compute_unit", AMOUNT, MAX_BLOCKS_PER_MULTIPROCESSOR),
    ROW("registers_per_compute_unit", AMOUNT, MAX_REGISTERS_PER_MULTIPROCESSOR),
    ROW("local_mem_per_compute_unit", AMOUNT, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
};

/* No call gives the driver's release, but its file is named for it: libcuda.so.580.65.06. */
static void describe_release(yoke_target *target) {
    static const char stem[] = "/libcuda.so.";
    void *address;
    memcpy(&address, &yk_cuda.cuInit, sizeof address);
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(address, &library) || !realpath(library.dli_fname, path))
        return;
    const char *name = strstr(path, stem);
    if (name && strtoul(name + strlen(stem), NULL, 10) > 1)
        yk_target_set_string(target, "driver_version", name + strlen(stem));
}

/* A UUID shows a child process this device whatever the variable is now. */
static void describe_visibility(const char *name, yoke_target *target) {
    const char *uuid = yk_target_string(target, "uuid");
    char entry[64];
    snprintf(entry, sizeof entry, "%s-%s", strstr(name, " MIG ") ? "MIG" : "GPU", uuid ? uuid : "");
    yk_target_set_string(target, "visibility_variable", "CUDA_VISIBLE_DEVICES");
    yk_target_set_string(target, "visibility_name", entry);
}

static int describe_identity(CUdevice device, yoke_target *target) {
    char name[256] = "";
    char address[32] = "";
    CUuuid uuid;
    int version = 0;
    CUresult code = yk_cuda.cuDeviceGetName(name, sizeof name - 1, device);
    if (!code)
        code = yk_cuda.cuDeviceGetPCIBusId(address, sizeof address - 1, device);
    if (!code)
        code = yk_cuda.cuDeviceGetUuid(&uuid, device);
    if (!code)
        code = yk_cuda.cuDriverGetVersion(&version);
    if (code)
        return code;

    yk_target_set_string(target, "name", name);
    yk_target_set_uuid(target, (const uint8_t *)uuid.bytes);
    describe_visibility(name, target);
    yk_pci_address pci;
    if (yk_pci_parse(address, &pci))
        yk_target_set_pci_address(target, pci.domain, pci.bus, pci.device, pci.function);
    snprintf(name, sizeof name, "%d.%d", version / 1000, version % 1000 / 10);
    yk_target_set_string(target, "api_version", name);
    describe_release(target);
    yk_target_set_string(target, "vendor_name", "NVIDIA Corporation");
    yk_target_set_string(target, "platform", "NVIDIA CUDA");
    yk_target_set_string(target, "driver", "CUDA");
    return 0;
}

static yoke_status describe(CUdevice device, yoke_target *target) {
    size_t memory_size = 0;
    int code = describe_identity(device, target);
    if (!code)
        code = yk_cuda.cuDeviceTotalMem(&memory_size, device);
    if (!code)
        code = yk_gpu_read_attributes(&yk_cuda_driver, device, attributes, YK_COUNT(attributes),
                                      target);
    if (code)
        return yk_gpu_fail(&yk_cuda_driver, code, "describing a device");
    yk_gpu_describe_common(target, memory_size);
    /* NVIDIA's manuals give these for all its GPUs, and the driver has no query. */
    yk_target_set_integer(target, "global_mem_cache_line_size", 128);
    yk_target_set_integer(target, "opencl.profiling_timer_resolution", 500);
    YK_TRY(yk_target_status(target));

    char architecture[32];
    snprintf(architecture, sizeof architecture, "sm_%u%u",
             (unsigned)yk_target_integer(target, "compute_capability_major"),
             (unsigned)yk_target_integer(target, "compute_capability_minor"));
    yk_target_set_string(target, "device_name", architecture);
    YK_TRY(yk_target_status(target));
    return yk_cuda_all_languages.describe(target);
}

static yoke_status enumerate(const yk_setting *setting, yk_enumeration *found) {
    (void)setting;
    int count;
    YK_TRY(yk_cuda_load(&count));
    for (int ordinal = 0; ordinal < count; ordinal++) {
        CUdevice device;
        yoke_target *description;
        const CUresult code = yk_cuda.cuDeviceGet(&device, ordinal);
        if (code)
            return yk_gpu_fail(&yk_cuda_driver, code, "listing the devices");
        YK_TRY(yk_gpu_add_device(&yk_cuda_driver, device, found, &description));
        YK_TRY(describe(device, description));
    }
    return YOKE_SUCCESS;
}

const yk_backend yk_cuda_backend = {
    .name = "cuda",
    .id = YOKE_BACKEND_CUDA,
    .compiler = &yk_cuda_all_languages,
    .enumerate = enumerate,
    .graph_update = yk_gpu_graph_update,
    .range_begin = yk_cuda_range_begin,
    .range_end = yk_cuda_range_end,
    YK_GPU_ENTRIES,
};
