/* What portable kernels can do on a device, and how exact its arithmetic is. */
#include "backends/vulkan/vulkan.h"
#include "core/device/target.h"

#include <string.h>

enum { ALL_WIDTHS = 16 | 32 | 64, MOST_FEATURE_BYTES = 256 };

static const char *const names[YK_GLSL_ABILITY_COUNT] = {
#define NAME(enumerator, name) "+" name,
    YK_GLSL_ABILITIES(NAME)};

/* Widths that the device cannot set apart get a mode only together. */
static uint32_t widths_of(VkBool32 half, VkBool32 single, VkBool32 wide,
                          VkShaderFloatControlsIndependence independence) {
    const uint32_t widths = (half ? 16 : 0) | (single ? 32 : 0) | (wide ? 64 : 0);
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
        return widths == ALL_WIDTHS ? widths : 0;
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY && !(half && wide))
        return widths & 32;
    return widths;
}

#define WIDTHS(mode, independence)                                                                 \
    widths_of(has->mode##Float16, has->mode##Float32, has->mode##Float64, independence)

yk_spirv_modes yk_vulkan_float_modes(const yk_vulkan_device *device) {
    const VkPhysicalDeviceVulkan12Properties *has = &device->v12;
    return (yk_spirv_modes){
        WIDTHS(shaderDenormPreserve, has->denormBehaviorIndependence),
        WIDTHS(shaderSignedZeroInfNanPreserve, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL),
        WIDTHS(shaderRoundingModeRTE, has->roundingModeIndependence)};
}

/* Vulkan has no query for the exactness of fma and division, so only known drivers are trusted. */
static void find_abilities(const yk_vulkan_device *device, bool can[YK_GLSL_ABILITY_COUNT]) {
    const yk_vulkan_features *has = &device->features;
    const yk_spirv_modes modes = yk_vulkan_float_modes(device);
    const VkDriverId driver = device->v12.driverID;
    const bool nvidia = driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    const bool llvmpipe = driver == VK_DRIVER_ID_MESA_LLVMPIPE;
    can[YK_GLSL_STORAGE_8] = has->v12.storageBuffer8BitAccess;
    can[YK_GLSL_STORAGE_16] = has->v11.storageBuffer16BitAccess;
    can[YK_GLSL_LOCAL_ATOMICS_64] = has->v12.shaderSharedInt64Atomics;
    can[YK_GLSL_FLOAT_ADD] = has->atomic_float.shaderBufferFloat32AtomicAdd;
    can[YK_GLSL_DOUBLE_ADD] = has->atomic_float.shaderBufferFloat64AtomicAdd;
    can[YK_GLSL_PUSH_256] = device->core.limits.maxPushConstantsSize >= 256;
    can[YK_GLSL_FUSED] = nvidia;
    can[YK_GLSL_FLOAT_DIVISION] = llvmpipe;
    can[YK_GLSL_DOUBLE_DIVISION] = llvmpipe;
    can[YK_GLSL_HALF_CONVERSION] =
        has->v12.shaderFloat16 && (modes.subnormals & modes.special_values & modes.nearest & 16);
    can[YK_GLSL_LONG_LOOPS] = !llvmpipe;
    can[YK_GLSL_HALTING_FENCES] = llvmpipe;
}

void yk_vulkan_describe_kernels(const yk_vulkan_device *device, yoke_target *target) {
    bool can[YK_GLSL_ABILITY_COUNT];
    find_abilities(device, can);
    char features[MOST_FEATURE_BYTES] = "";
    char *end = features;
    for (size_t i = 0; i < YK_GLSL_ABILITY_COUNT; i++)
        if (can[i])
            end = stpcpy(stpcpy(end, end == features ? "" : ","), names[i]);
    const yk_spirv_modes modes = yk_vulkan_float_modes(device);
    const uint32_t widths = device->features.core.features.shaderFloat64 ? 32 | 64 : 32;
    if (!can[YK_GLSL_LONG_LOOPS])
        yk_target_set_integer(target, "max_loop_turns", UINT16_MAX);
    yk_target_set_string(target, "device_features", features);
    yk_target_set_boolean(target, "portable_kernels",
                          device->features.v12.bufferDeviceAddress &&
                              device->features.core.features.shaderInt64);
    yk_target_set_boolean(target, "flushes_subnormals", !(modes.subnormals & 32));
    yk_target_set_boolean(target, "flushes_double_subnormals", widths & ~modes.subnormals & 64);
    yk_target_set_boolean(target, "loose_floats", widths & ~(modes.special_values & modes.nearest));
}

uint64_t yk_vulkan_abilities(const char *features) {
    uint64_t abilities = 0;
    for (size_t i = 0; features && i < YK_GLSL_ABILITY_COUNT; i++)
        abilities |= (uint64_t)(strstr(features, names[i]) != NULL) << i;
    return abilities;
}
