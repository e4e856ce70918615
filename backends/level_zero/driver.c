#include "backends/level_zero/driver.h"

#include "core/base/error.h"

yk_ze_calls yk_ze;

#define RESULT(name, status)                                                                       \
    { "ZE_RESULT_" #name, ZE_RESULT_##name, YOKE_ERROR_##status }

static const struct {
    const char *name;
    ze_result_t result;
    yoke_status status;
} results[] = {
    RESULT(NOT_READY, DRIVER),
    RESULT(ERROR_DEVICE_LOST, DEVICE_LOST),
    RESULT(ERROR_DEVICE_REQUIRES_RESET, DEVICE_LOST),
    RESULT(ERROR_OUT_OF_HOST_MEMORY, OUT_OF_MEMORY),
    RESULT(ERROR_OUT_OF_DEVICE_MEMORY, OUT_OF_MEMORY),
    RESULT(ERROR_MODULE_BUILD_FAILURE, BUILD),
    RESULT(ERROR_MODULE_LINK_FAILURE, BUILD),
    RESULT(ERROR_INVALID_MODULE_UNLINKED, BUILD),
    RESULT(ERROR_INVALID_NATIVE_BINARY, BUILD),
    RESULT(ERROR_UNSUPPORTED_SIZE, LIMIT),
    RESULT(ERROR_INVALID_GROUP_SIZE_DIMENSION, LIMIT),
    RESULT(ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, LIMIT),
    RESULT(ERROR_UNSUPPORTED_FEATURE, UNSUPPORTED),
    RESULT(ERROR_UNSUPPORTED_VERSION, UNSUPPORTED),
    RESULT(ERROR_DEPENDENCY_UNAVAILABLE, UNAVAILABLE),
    RESULT(ERROR_UNINITIALIZED, UNAVAILABLE),
    RESULT(ERROR_INSUFFICIENT_PERMISSIONS, UNAVAILABLE),
    RESULT(ERROR_DEVICE_IN_LOW_POWER_STATE, DRIVER),
    RESULT(ERROR_NOT_AVAILABLE, DRIVER),
    RESULT(ERROR_INVALID_ARGUMENT, DRIVER),
    RESULT(ERROR_INVALID_NULL_HANDLE, DRIVER),
    RESULT(ERROR_INVALID_NULL_POINTER, DRIVER),
    RESULT(ERROR_HANDLE_OBJECT_IN_USE, DRIVER),
    RESULT(ERROR_INVALID_SIZE, DRIVER),
    RESULT(ERROR_UNSUPPORTED_ALIGNMENT, DRIVER),
    RESULT(ERROR_INVALID_SYNCHRONIZATION_OBJECT, DRIVER),
    RESULT(ERROR_INVALID_ENUMERATION, DRIVER),
    RESULT(ERROR_INVALID_KERNEL_NAME, DRIVER),
    RESULT(ERROR_INVALID_KERNEL_ARGUMENT_INDEX, DRIVER),
    RESULT(ERROR_INVALID_KERNEL_ARGUMENT_SIZE, DRIVER),
    RESULT(ERROR_INVALID_COMMAND_LIST_TYPE, DRIVER),
    RESULT(ERROR_OVERLAPPING_REGIONS, DRIVER),
    RESULT(ERROR_UNKNOWN, DRIVER),
};

yoke_status yk_ze_fail(ze_result_t result, const char *call) {
    for (size_t i = 0; i < YK_COUNT(results); i++)
        if (results[i].result == result)
            return yoke_fail(results[i].status, "%s: %s", call, results[i].name);
    return yoke_fail(YOKE_ERROR_DRIVER, "%s: result %#x", call, (unsigned)result);
}

static yoke_status initialize(void) {
    const ze_result_t result = yk_ze.zeInit(0);
    if (result == ZE_RESULT_ERROR_UNINITIALIZED)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "the Level Zero loader found no driver with a "
                                                 "device (zeInit: ZE_RESULT_ERROR_UNINITIALIZED)");
    return yk_ze_check(result, "zeInit");
}

#define SYMBOL(name) {#name, &yk_ze.name, false},
static const yk_symbol symbols[] = {YK_ZE_CALLS(SYMBOL)};

static yk_library library = {
    .files = (const char *const[]){"libze_loader.so.1", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "install the Level Zero loader, 1.7 or later (Debian: libze1)",
    .start = initialize,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

yoke_status yk_ze_load(void) {
    return yk_library_load(&library);
}
