/* AMD GPUs: listing and describing them. The rest is backends/common/gpu. */
#include "backends/common/gpu/attribute.h"
#include "backends/common/gpu/gpu.h"
#include "backends/hip/api.h"
#include "backends/hip/compiler.h"
#include "core/base/error.h"
#include "core/device/pci.h"
#include "core/device/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROW(property, form, name)                                                                  \
    { property, YK_GPU_##form, hipDeviceAttribute##name }
static const yk_gpu_attribute attributes[] = {
    ROW("global_mem_cache_size", AMOUNT, L2CacheSize),
    ROW("local_mem_size", AMOUNT, MaxSharedMemoryPerBlock),
    ROW("max_constant_buffer_size", AMOUNT, TotalConstantMemory),
    ROW("mem_base_addr_align", AMOUNT, TextureAlignment),
    ROW("memory_clock_frequency", KILOHERTZ, MemoryClockRate),
    ROW("memory_bus_width", AMOUNT, MemoryBusWidth),
    ROW("host_unified_memory", FLAG, Integrated),
    ROW("error_correction", FLAG, EccEnabled),
    ROW("pinned_pointers", FLAG, CanMapHostMemory),
    ROW("shared_pointers", FLAG, ManagedMemory),
    ROW("max_compute_units", AMOUNT, MultiprocessorCount),
    ROW("max_clock_frequency", KILOHERTZ, ClockRate),
    ROW("max_work_group_size", AMOUNT, MaxThreadsPerBlock),
    ROW("max_work_item_sizes", TRIPLE, MaxBlockDimX),
    ROW("max_group_counts", TRIPLE, MaxGridDimX),
    ROW("warp_size", AMOUNT, WarpSize),
    ROW("max_work_items_per_compute_unit", AMOUNT, MaxThreadsPerMultiProcessor),
    ROW("local_mem_per_compute_unit", AMOUNT, MaxSharedMemoryPerMultiprocessor),
};

static int describe_architecture(int device, yoke_target *target) {
    char name[YK_HIP_ARCHITECTURE_SIZE];
    const int code = yk_hip_architecture(device, name);
    if (!code)
        yk_target_set_string(target, "device_name", name);
    return code;
}

/* The partitions of one MI300 or later card differ only in the address's function, if at all,
 * though the bus has only function 0. */
static int describe_place(int device, int count, yoke_target *target) {
    char address[32] = "";
    yk_pci_address pci;
    hipError_t code = yk_hip.hipDeviceGetPCIBusId(address, sizeof address - 1, device);
    if (code || !yk_pci_parse(address, &pci))
        return code;
    const char *architecture = yk_target_string(target, "device_name");
    const bool divisible = architecture && (strncmp(architecture, "gfx94", 5) == 0 ||
                                            strncmp(architecture, "gfx95", 5) == 0);
    unsigned siblings = 0;
    unsigned earlier_twins = 0;
    for (int other = 0; divisible && !code && other < count; other++) {
        yk_pci_address its;
        code = yk_hip.hipDeviceGetPCIBusId(address, sizeof address - 1, other);
        if (other != device && yk_pci_parse(address, &its) && its.domain == pci.domain &&
            its.bus == pci.bus && its.device == pci.device) {
            siblings++;
            earlier_twins += other < device && its.function == pci.function;
        }
    }
    if (siblings || (divisible && pci.function))
        yk_target_set_integer(target, "partition", pci.function + earlier_twins);
    yk_target_set_pci_address(target, pci.domain, pci.bus, pci.device,
                              divisible ? 0 : pci.function);
    return code;
}

static int describe_identity(int device, yoke_target *target) {
    char name[256] = "";
    hipUUID uuid = {0};
    hipError_t code = yk_hip.hipDeviceGetName(name, sizeof name - 1, device);
    if (!code)
        code = yk_hip.hipDeviceGetUuid(&uuid, device);
    if (code)
        return code;
    /* Some releases have no product name for some GPUs, and some GPUs have the id "XX". */
    yk_target_set_string(target, "name", name[0] ? name : yk_target_string(target, "device_name"));
    if (uuid.bytes[0] && memcmp(uuid.bytes, "XX", 2) != 0)
        yk_target_set_uuid(target, (const uint8_t *)uuid.bytes);

    const int major = yk_hip.version / YK_HIP_RELEASE(1, 0);
    const int minor = yk_hip.version % YK_HIP_RELEASE(1, 0) / YK_HIP_RELEASE(0, 1);
    snprintf(name, sizeof name, "%d.%d", major, minor);
    yk_target_set_string(target, "api_version", name);
    snprintf(name, sizeof name, "%d.%d.%d", major, minor, yk_hip.version % YK_HIP_RELEASE(0, 1));
    yk_target_set_string(target, "driver_version", name);
    yk_target_set_string(target, "vendor_name", "Advanced Micro Devices, Inc.");
    yk_target_set_integer(target, "opencl.profiling_timer_resolution", 1000); /* HIP's manual. */
    yk_target_set_string(target, "platform", "AMD ROCm");
    yk_target_set_string(target, "driver", "HIP");
    return 0;
}

/* How a child process is shown only this device. HIP's variable, or in its place CUDA's, picks from
 * what ROCr's leaves, so the innermost that is set is the one to change. */
static void describe_visibility(int device, yoke_target *target) {
    const char *list = getenv("HIP_VISIBLE_DEVICES");
    if (!list || !*list)
        list = getenv("CUDA_VISIBLE_DEVICES");
    const bool inner = list && *list;
    if (!inner)
        list = getenv("ROCR_VISIBLE_DEVICES");
    char name[64];
    snprintf(name, sizeof name, "%d", device);
    for (int skipped = 0; list && skipped < device; skipped++) {
        list = strchr(list, ',');
        list = list ? list + 1 : NULL;
    }
    if (list && *list)
        snprintf(name, sizeof name, "%.*s", (int)strcspn(list, ","), list);
    yk_target_set_string(target, "visibility_variable",
                         inner ? "HIP_VISIBLE_DEVICES" : "ROCR_VISIBLE_DEVICES");
    yk_target_set_string(target, "visibility_name", name);
}

static yoke_status describe(int device, int count, yoke_target *target) {
    size_t memory_size = 0;
    int code = describe_architecture(device, target);
    if (!code)
        code = describe_identity(device, target);
    if (!code)
        code = describe_place(device, count, target);
    if (!code)
        code = yk_hip.hipDeviceTotalMem(&memory_size, device);
    if (!code)
        code = yk_gpu_read_attributes(&yk_hip_driver, device, attributes, YK_COUNT(attributes),
                                      target);
    if (code)
        return yk_gpu_fail(&yk_hip_driver, code, "describing a device");
    yk_gpu_describe_common(target, memory_size);
    describe_visibility(device, target);
    YK_TRY(yk_target_status(target));
    return yk_hip_compiler.describe(target);
}

static yoke_status enumerate(const yk_setting *setting, yk_enumeration *found) {
    (void)setting;
    int count;
    YK_TRY(yk_hip_load(&count));
    for (int device = 0; device < count; device++) {
        yoke_target *description;
        YK_TRY(yk_gpu_add_device(&yk_hip_driver, device, found, &description));
        YK_TRY(describe(device, count, description));
    }
    return YOKE_SUCCESS;
}

const yk_backend yk_hip_backend = {
    .name = "hip",
    .id = YOKE_BACKEND_HIP,
    .compiler = &yk_hip_compiler,
    .enumerate = enumerate,
    .range_begin = yk_hip_range_begin,
    .range_end = yk_hip_range_end,
    YK_GPU_ENTRIES,
};
