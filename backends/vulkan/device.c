/* Finding and describing physical devices. */
#include "backends/vulkan/vulkan.h"
#include "core/device/enumeration.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 256, MAX_FAMILIES = 32 };

const char *const yk_vulkan_extension_names[YK_VULKAN_EXTENSION_COUNT] = {
    [YK_VULKAN_PCI_BUS] = VK_EXT_PCI_BUS_INFO_EXTENSION_NAME,
    [YK_VULKAN_MEMORY_BUDGET] = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME,
    [YK_VULKAN_SUB_GROUP_SIZE] = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
    [YK_VULKAN_ATOMIC_FLOAT] = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
    [YK_VULKAN_NON_SEMANTIC] = VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME,
    [YK_VULKAN_NVIDIA_UNITS] = VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME,
    [YK_VULKAN_AMD_UNITS] = VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME,
};

/* Properties that only the description needs. */
typedef struct details {
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci;
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia;
    VkPhysicalDeviceShaderCoreProperties2AMD amd;
    char *extensions;
} details;

static yoke_status read_extensions(yk_vulkan_device *device, char **names) {
    uint32_t count = 0;
    YK_TRY(YK_VK(vkEnumerateDeviceExtensionProperties, device->handle, NULL, &count, NULL));
    VkExtensionProperties *list = calloc(count + 1, sizeof *list);
    char *end = *names = calloc(count + 1, VK_MAX_EXTENSION_NAME_SIZE);
    const yoke_status status = list && end ? YK_VK(vkEnumerateDeviceExtensionProperties,
                                                   device->handle, NULL, &count, list)
                                           : yk_out_of_memory();
    for (uint32_t i = 0; !status && i < count; i++) {
        end = stpcpy(stpcpy(end, i ? " " : ""), list[i].extensionName);
        for (size_t known = 0; known < YK_VULKAN_EXTENSION_COUNT; known++)
            device->has[known] |= !strcmp(list[i].extensionName, yk_vulkan_extension_names[known]);
    }
    free(list);
    return status;
}

static void link_if(bool known, VkPhysicalDeviceProperties2 *head, void *structure,
                    VkStructureType type) {
    VkBaseOutStructure *added = structure;
    if (!known)
        return;
    added->sType = type;
    added->pNext = head->pNext;
    head->pNext = added;
}

static void read_properties(yk_vulkan_device *device, details *more) {
    VkPhysicalDeviceProperties2 head = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    const bool *has = device->has;
    link_if(true, &head, &device->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    link_if(true, &head, &device->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    link_if(has[YK_VULKAN_SUB_GROUP_SIZE], &head, &device->sub_group_size,
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT);
    link_if(has[YK_VULKAN_PCI_BUS], &head, &more->pci,
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
    link_if(has[YK_VULKAN_NVIDIA_UNITS], &head, &more->nvidia,
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
    link_if(has[YK_VULKAN_AMD_UNITS], &head, &more->amd,
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD);
    yk_vk.vkGetPhysicalDeviceProperties2(device->handle, &head);
    yk_vulkan_features_link(device, &device->features);
    yk_vk.vkGetPhysicalDeviceFeatures2(device->handle, &device->features.core);
    yk_vk.vkGetPhysicalDeviceMemoryProperties(device->handle, &device->memory);
    VkDeviceSize largest = 0;
    for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &device->memory.memoryHeaps[i];
        if ((heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap->size > largest) {
            largest = heap->size;
            device->heap = i;
        }
    }
}

/* Kernels go to a family without graphics if that has several queues, since those are the ones that
 * run side by side, and else to the first that computes. Copies go to a copy engine's if it has a
 * clock. */
static bool choose_families(yk_vulkan_device *device) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    yk_vk.vkGetPhysicalDeviceQueueFamilyProperties(device->handle, &count, families);
    yk_vulkan_family *compute = &device->families[YK_STREAM_COMPUTE];
    yk_vulkan_family *copy = &device->families[YK_STREAM_COPY];
    for (uint32_t i = 0; i < count; i++) {
        const VkQueueFlags flags = families[i].queueFlags;
        const yk_vulkan_family family = {i, YK_MIN(families[i].queueCount, YK_VULKAN_MAX_QUEUES),
                                         families[i].timestampValidBits};
        const bool parallel =
            !(flags & VK_QUEUE_GRAPHICS_BIT) && family.queue_count > 1 && family.timestamp_bits;
        if ((flags & VK_QUEUE_COMPUTE_BIT) && (!compute->queue_count || parallel))
            *compute = family;
        if (!copy->queue_count && family.timestamp_bits &&
            (flags & ~VK_QUEUE_SPARSE_BINDING_BIT) == VK_QUEUE_TRANSFER_BIT)
            *copy = family;
    }
    if (!copy->queue_count)
        *copy = *compute;
    return compute->queue_count;
}

static void describe_identity(const yk_vulkan_device *device, const details *more,
                              yoke_target *target) {
    const VkPhysicalDeviceProperties *core = &device->core;
    const char *type = core->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU     ? "cpu"
                       : core->deviceType == VK_PHYSICAL_DEVICE_TYPE_OTHER ? "other"
                                                                           : "gpu";
    char version[32];
    snprintf(version, sizeof version, "%u.%u.%u", VK_API_VERSION_MAJOR(core->apiVersion),
             VK_API_VERSION_MINOR(core->apiVersion), VK_API_VERSION_PATCH(core->apiVersion));
    yk_target_set_string(target, "name", core->deviceName);
    yk_target_set_string(target, "type", type);
    yk_target_set_string(target, "platform", "Vulkan");
    yk_target_set_integer(target, "vendor_id", core->vendorID);
    yk_target_set_integer(target, "product_id", core->deviceID);
    yk_target_set_uuid(target, device->v11.deviceUUID);
    if (device->has[YK_VULKAN_PCI_BUS])
        yk_target_set_pci_address(target, more->pci.pciDomain, more->pci.pciBus,
                                  more->pci.pciDevice, more->pci.pciFunction);
    yk_target_set_string(target, "driver", device->v12.driverName);
    yk_target_set_string(target, "driver_version", device->v12.driverInfo);
    yk_target_set_string(target, "api_version", version);
    yk_target_set_string(target, "extensions", more->extensions);
    yk_target_set_string(target, "il_version",
                         core->apiVersion >= VK_API_VERSION_1_3 ? "SPIR-V_1.6" : "SPIR-V_1.5");
    yk_target_set_string(target, "arch", "spirv");
    if (device->features.v12.bufferDeviceAddress)
        yk_target_set_integer(target, "bits", 8 * sizeof(VkDeviceAddress));
}

static void describe_memory(const yk_vulkan_device *device, yoke_target *target) {
    const VkPhysicalDeviceLimits *limits = &device->core.limits;
    const VkDeviceSize size = device->memory.memoryHeaps[device->heap].size;
    yk_target_set_integer(target, "global_mem_size", size);
    yk_target_set_integer(target, "max_mem_alloc_size_dev",
                          YK_MIN(size, device->v11.maxMemoryAllocationSize));
    yk_target_set_integer(target, "local_mem_size", limits->maxComputeSharedMemorySize);
    yk_target_set_integer(target, "max_constant_buffer_size", limits->maxUniformBufferRange);
    yk_target_set_integer(target, "mem_base_addr_align", limits->minStorageBufferOffsetAlignment);
    yk_target_set_integer(target, "max_parameter_size", limits->maxPushConstantsSize);
    yk_target_set_boolean(target, "host_unified_memory",
                          device->core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ||
                              device->core.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU);
    /* Device addresses are a space of their own, where they could equal addresses of the host. */
    yk_target_set_boolean(target, "device_pointers", false);
    yk_target_set_boolean(target, "shared_pointers", false);
    yk_target_set_boolean(target, "pinned_pointers", true);
}

static void describe_sub_groups(const yk_vulkan_device *device, yoke_target *target) {
    const VkPhysicalDeviceSubgroupSizeControlPropertiesEXT *range = &device->sub_group_size;
    uint64_t sizes[32] = {device->v11.subgroupSize};
    size_t count = 0;
    for (uint64_t size = range->minSubgroupSize; size && size <= range->maxSubgroupSize; size *= 2)
        sizes[count++] = size;
    yk_target_set_list(target, "sub_group_sizes", sizes, YK_MAX(count, 1));
    yk_target_set_integer(target, "warp_size", device->v11.subgroupSize);
    const VkSubgroupFeatureFlags needed =
        VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    yk_target_set_boolean(target, "sub_groups",
                          (device->v11.subgroupSupportedOperations & needed) == needed &&
                              device->v11.subgroupSize <= 64);
}

static void describe_execution(const yk_vulkan_device *device, const details *more,
                               yoke_target *target) {
    const VkPhysicalDeviceLimits *limits = &device->core.limits;
    uint64_t sizes[3];
    uint64_t counts[3];
    for (size_t d = 0; d < 3; d++) {
        sizes[d] = limits->maxComputeWorkGroupSize[d];
        counts[d] = limits->maxComputeWorkGroupCount[d];
    }
    yk_target_set_integer(target, "max_work_group_size", limits->maxComputeWorkGroupInvocations);
    yk_target_set_list(target, "max_work_item_sizes", sizes, 3);
    yk_target_set_list(target, "max_group_counts", counts, 3);
    if (device->has[YK_VULKAN_NVIDIA_UNITS]) {
        yk_target_set_integer(target, "max_compute_units", more->nvidia.shaderSMCount);
        yk_target_set_integer(target, "max_work_items_per_compute_unit",
                              (uint64_t)more->nvidia.shaderWarpsPerSM * device->v11.subgroupSize);
    } else if (device->has[YK_VULKAN_AMD_UNITS]) {
        yk_target_set_integer(target, "max_compute_units", more->amd.activeComputeUnitCount);
    }
    yk_target_set_boolean(target, "fp64", device->features.core.features.shaderFloat64);
    yk_target_set_boolean(target, "fp16", device->features.v12.shaderFloat16);
    yk_target_set_boolean(target, "int64_atomics", device->features.v12.shaderBufferInt64Atomics);
    if (device->families[YK_STREAM_COMPUTE].timestamp_bits)
        yk_target_set_integer(target, "opencl.profiling_timer_resolution",
                              YK_MAX((uint64_t)(limits->timestampPeriod + 0.5), 1));
    describe_sub_groups(device, target);
    yk_vulkan_describe_kernels(device, target);
}

/* A device that this backend cannot drive is YOKE_ERROR_UNSUPPORTED. */
static yoke_status read_device(yk_vulkan_device *device, details *more) {
    yk_vk.vkGetPhysicalDeviceProperties(device->handle, &device->core);
    if (device->core.apiVersion < VK_API_VERSION_1_2 || !choose_families(device))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s has no Vulkan 1.2 queue that computes",
                         device->core.deviceName);
    YK_TRY(read_extensions(device, &more->extensions));
    read_properties(device, more);
    return YOKE_SUCCESS;
}

static yoke_status add_device(VkPhysicalDevice handle, yk_enumeration *found) {
    yk_vulkan_device *device = calloc(1, sizeof *device);
    if (!device)
        return yk_out_of_memory();
    device->handle = handle;
    details more = {0};
    yoke_target *target = NULL;
    yoke_status status = read_device(device, &more);
    if (!status)
        status = yk_enumeration_add(found, device, &target);
    if (status) {
        free(device);
    } else {
        describe_identity(device, &more, target);
        describe_memory(device, target);
        describe_execution(device, &more, target);
    }
    free(more.extensions);
    return status;
}

yoke_status yk_vulkan_enumerate(const yk_setting *setting, yk_enumeration *found) {
    (void)setting;
    YK_TRY(yk_vulkan_load());
    VkPhysicalDevice handles[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    const VkResult result = yk_vk.vkEnumeratePhysicalDevices(yk_vk.instance, &count, handles);
    if (result ==
        VK_ERROR_INITIALIZATION_FAILED) /* The loader's word for drivers without devices. */
        return YOKE_SUCCESS;
    YK_TRY(yk_vulkan_check(result, "vkEnumeratePhysicalDevices"));
    yoke_status status = YOKE_SUCCESS;
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        status = add_device(handles[i], found);
        if (status && status != YOKE_ERROR_UNSUPPORTED)
            return status;
        any |= !status;
    }
    return any ? YOKE_SUCCESS : status;
}
