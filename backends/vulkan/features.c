/* A driver may do anything with a shader that needs a feature which is not enabled. So one table
 * says which features to enable, and which shaders to refuse. */
#include "backends/vulkan/vulkan.h"

#include <string.h>

typedef struct requirement {
    SpvCapability capability;
    const char *name;
    size_t feature; /* The offset of a VkBool32 in yk_vulkan_features; 0 if none is needed. */
    VkSubgroupFeatureFlags operations;
} requirement;

#define ALWAYS(capability)                                                                         \
    { SpvCapability##capability, #capability, 0, 0 }
#define FEATURE(capability, name, field)                                                           \
    { SpvCapability##capability, name, offsetof(yk_vulkan_features, field), 0 }
#define SUB_GROUP(capability, name, bit)                                                           \
    { SpvCapabilityGroupNonUniform##capability, name, 0, VK_SUBGROUP_FEATURE_##bit##_BIT }

/* A capability with several rows needs one of them. */
static const requirement requirements[] = {
    ALWAYS(Shader),
    ALWAYS(Matrix),
    ALWAYS(DeviceGroup),
    FEATURE(Float64, "fp64", core.features.shaderFloat64),
    FEATURE(Float16, "fp16", v12.shaderFloat16),
    FEATURE(Int64, "shaderInt64", core.features.shaderInt64),
    FEATURE(Int16, "shaderInt16", core.features.shaderInt16),
    FEATURE(Int8, "shaderInt8", v12.shaderInt8),
    FEATURE(Int64Atomics, "64-bit atomics", v12.shaderBufferInt64Atomics),
    FEATURE(Int64Atomics, "64-bit atomics", v12.shaderSharedInt64Atomics),
    FEATURE(StorageBuffer16BitAccess, "storageBuffer16BitAccess", v11.storageBuffer16BitAccess),
    FEATURE(UniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess",
            v11.uniformAndStorageBuffer16BitAccess),
    FEATURE(StoragePushConstant16, "storagePushConstant16", v11.storagePushConstant16),
    FEATURE(StorageBuffer8BitAccess, "storageBuffer8BitAccess", v12.storageBuffer8BitAccess),
    FEATURE(UniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess",
            v12.uniformAndStorageBuffer8BitAccess),
    FEATURE(StoragePushConstant8, "storagePushConstant8", v12.storagePushConstant8),
    FEATURE(VariablePointers, "variablePointers", v11.variablePointers),
    FEATURE(VariablePointersStorageBuffer, "variablePointersStorageBuffer",
            v11.variablePointersStorageBuffer),
    FEATURE(PhysicalStorageBufferAddresses, "bufferDeviceAddress", v12.bufferDeviceAddress),
    FEATURE(VulkanMemoryModel, "vulkanMemoryModel", v12.vulkanMemoryModel),
    FEATURE(VulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope",
            v12.vulkanMemoryModelDeviceScope),
    FEATURE(AtomicFloat32AddEXT, "atomic addition of floats",
            atomic_float.shaderBufferFloat32AtomicAdd),
    FEATURE(AtomicFloat32AddEXT, "atomic addition of floats",
            atomic_float.shaderSharedFloat32AtomicAdd),
    FEATURE(AtomicFloat64AddEXT, "atomic addition of doubles",
            atomic_float.shaderBufferFloat64AtomicAdd),
    FEATURE(AtomicFloat64AddEXT, "atomic addition of doubles",
            atomic_float.shaderSharedFloat64AtomicAdd),
    SUB_GROUP(, "sub-groups", BASIC),
    SUB_GROUP(Vote, "sub-group votes", VOTE),
    SUB_GROUP(Arithmetic, "sub-group arithmetic", ARITHMETIC),
    SUB_GROUP(Ballot, "sub-group ballots", BALLOT),
    SUB_GROUP(Shuffle, "sub-group shuffles", SHUFFLE),
    SUB_GROUP(ShuffleRelative, "relative sub-group shuffles", SHUFFLE_RELATIVE),
    SUB_GROUP(Clustered, "clustered sub-group operations", CLUSTERED),
    SUB_GROUP(Quad, "sub-group quads", QUAD),
};

void yk_vulkan_features_link(const yk_vulkan_device *device, yk_vulkan_features *features) {
    *features = (yk_vulkan_features){
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features->v11},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features->v12},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT},
    };
    void **next = &features->v12.pNext;
    if (device->has[YK_VULKAN_SUB_GROUP_SIZE]) {
        *next = &features->sub_group_size;
        next = &features->sub_group_size.pNext;
    }
    if (device->has[YK_VULKAN_ATOMIC_FLOAT])
        *next = &features->atomic_float;
}

void yk_vulkan_features_choose(const yk_vulkan_device *device, yk_vulkan_features *chosen) {
    const yk_vulkan_features *offered = &device->features;
    yk_vulkan_features_link(device, chosen);
    for (size_t i = 0; i < YK_COUNT(requirements); i++) {
        const size_t offset = requirements[i].feature;
        if (offset)
            memcpy((char *)chosen + offset, (const char *)offered + offset, sizeof(VkBool32));
    }
    chosen->v12.timelineSemaphore = VK_TRUE; /* Vulkan 1.2 requires these two of every device. */
    chosen->v12.hostQueryReset = VK_TRUE;
    chosen->v12.scalarBlockLayout = offered->v12.scalarBlockLayout;
    chosen->v12.shaderSubgroupExtendedTypes = offered->v12.shaderSubgroupExtendedTypes;
    chosen->v12.subgroupBroadcastDynamicId = offered->v12.subgroupBroadcastDynamicId;
    chosen->sub_group_size.subgroupSizeControl = offered->sub_group_size.subgroupSizeControl;
    chosen->sub_group_size.computeFullSubgroups = offered->sub_group_size.computeFullSubgroups;
    chosen->atomic_float.shaderBufferFloat32Atomics =
        offered->atomic_float.shaderBufferFloat32Atomics;
    chosen->atomic_float.shaderBufferFloat64Atomics =
        offered->atomic_float.shaderBufferFloat64Atomics;
}

static bool is_met(const yk_vulkan_device *device, const requirement *needed) {
    VkBool32 offered = VK_TRUE;
    if (needed->feature)
        memcpy(&offered, (const char *)&device->features + needed->feature, sizeof offered);
    return offered && !(needed->operations & ~device->v11.subgroupSupportedOperations);
}

static yoke_status check_capability(const yk_vulkan_device *device, uint32_t capability) {
    const char *name = NULL;
    for (size_t i = 0; i < YK_COUNT(requirements); i++) {
        if (requirements[i].capability != capability)
            continue;
        if (is_met(device, &requirements[i]))
            return YOKE_SUCCESS;
        name = requirements[i].name;
    }
    if (name)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the shader needs %s, which the device lacks",
                         name);
    return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                     "the shader needs SPIR-V capability %u, which Yoke does not enable",
                     capability);
}

yoke_status yk_vulkan_features_check(const yk_vulkan_device *device, const yk_spirv *module) {
    if (module->version > 0x10500 && device->core.apiVersion < VK_API_VERSION_1_3)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the device takes SPIR-V up to 1.5; build the "
                                                 "shader for Vulkan 1.2");
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at)) {
        if (at.opcode == SpvOpCapability)
            YK_TRY(check_capability(device, yk_word(at, 1)));
        if (at.opcode == SpvOpExtension && !device->has[YK_VULKAN_NON_SEMANTIC] &&
            !strcmp(yk_spirv_string(at, 1), "SPV_KHR_non_semantic_info"))
            return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                             "the shader needs SPV_KHR_non_semantic_info, which the device lacks");
    }
    return YOKE_SUCCESS;
}
