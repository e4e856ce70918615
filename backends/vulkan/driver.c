#include "backends/vulkan/driver.h"

#include "core/base/error.h"

#include <stdlib.h>

static yk_vulkan_driver loaded;
yk_vulkan_driver *_Atomic yk_vulkan_calls = &loaded;

static VkResult refuse(void) {
    return VK_ERROR_DEVICE_LOST;
}

#define REFUSED(name) .name = (PFN_##name)(PFN_vkVoidFunction)refuse,
static yk_vulkan_driver shut_down = {YK_VULKAN_CALLS(REFUSED)};

static void note_exit(void) {
    yk_vulkan_calls = &shut_down;
}

/* Exit handlers run in reverse order, so this one runs before those that the driver has so far. */
yoke_status yk_vulkan_watch_exit(void) {
    return atexit(note_exit) ? yk_out_of_memory() : YOKE_SUCCESS;
}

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
    if (yk_vulkan_calls == &shut_down)
        return yoke_fail(YOKE_ERROR_DEVICE_LOST,
                         "%s: the driver has shut down because the process is exiting", call);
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
    const VkResult result = loaded.vkCreateInstance(&info, NULL, &loaded.instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "the Vulkan loader found no driver that starts "
                                                 "(VK_ERROR_INCOMPATIBLE_DRIVER)");
    YK_TRY(yk_vulkan_check(result, "vkCreateInstance"));
    return yk_vulkan_watch_exit();
}

#define SYMBOL(name) {#name, &loaded.name, false},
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
