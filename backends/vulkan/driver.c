#include "backends/vulkan/driver.h"

#include "core/base/error.h"

yk_vulkan_driver yk_vk;

static const char *result_name(VkResult result) {
#define NAME(code)                                                                                 \
    case code:                                                                                     \
        return #code;
    switch (result) {
        NAME(VK_NOT_READY)
        NAME(VK_TIMEOUT)
        NAME(VK_INCOMPLETE)
        NAME(VK_ERROR_OUT_OF_HOST_MEMORY)
        NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY)
        NAME(VK_ERROR_INITIALIZATION_FAILED)
        NAME(VK_ERROR_DEVICE_LOST)
        NAME(VK_ERROR_MEMORY_MAP_FAILED)
        NAME(VK_ERROR_LAYER_NOT_PRESENT)
        NAME(VK_ERROR_EXTENSION_NOT_PRESENT)
        NAME(VK_ERROR_FEATURE_NOT_PRESENT)
        NAME(VK_ERROR_INCOMPATIBLE_DRIVER)
        NAME(VK_ERROR_TOO_MANY_OBJECTS)
        NAME(VK_ERROR_FRAGMENTED_POOL)
        NAME(VK_ERROR_UNKNOWN)
        NAME(VK_ERROR_OUT_OF_POOL_MEMORY)
        NAME(VK_ERROR_VALIDATION_FAILED_EXT)
        NAME(VK_ERROR_INVALID_SHADER_NV)
    default:
        return "an unlisted result";
    }
}

yoke_status yk_vulkan_fail(VkResult result, const char *call) {
    yoke_status status = YOKE_ERROR_DRIVER;
    if (result == VK_ERROR_DEVICE_LOST)
        status = YOKE_ERROR_DEVICE_LOST;
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
        result == VK_ERROR_TOO_MANY_OBJECTS)
        status = YOKE_ERROR_OUT_OF_MEMORY;
    return yoke_fail(status, "%s: %s (%d)", call, result_name(result), result);
}

static yoke_status create_instance(void) {
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pEngineName = "Yoke", .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    const VkResult result = yk_vk.vkCreateInstance(&info, NULL, &yk_vk.instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "the Vulkan loader found no driver that starts "
                                                 "(VK_ERROR_INCOMPATIBLE_DRIVER)");
    return yk_vulkan_check(result, "vkCreateInstance");
}

#define SYMBOL(name) {#name, &yk_vk.name, false},
static const yk_symbol symbols[] = {YK_VULKAN_CALLS(SYMBOL)};

static yk_library library = {
    .files = (const char *const[]){"libvulkan.so.1", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "install the Vulkan loader, 1.2 or later (Debian: libvulkan1)",
    .start = create_instance,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

yoke_status yk_vulkan_load(void) {
    return yk_library_load(&library);
}
