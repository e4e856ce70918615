#include "backends/hip/api.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

/* hipDeviceProp_t changed in ROCm 6, and is the only source of the architecture's name. */
enum { ROCM_5_NAME_OFFSET = 396, ROCM_6_NAME_OFFSET = 1160, ROCM_6_PROPERTIES_SIZE = 1472 };

yk_hip_api yk_hip;

static int devices_found;

static void note_exit(void) {
    yk_hip.exiting = true;
}

static yoke_status start(void) {
    hipError_t code = yk_hip.hipInit(0);
    if (!code)
        code = yk_hip.hipRuntimeGetVersion(&yk_hip.version);
    if (!code)
        code = yk_hip.hipGetDeviceCount(&devices_found);
    /* Without a GPU, ROCm 5 gives the second. */
    if (code == hipErrorNoDevice || code == hipErrorInvalidDevice) {
        devices_found = 0;
        return YOKE_SUCCESS;
    }
    if (code) {
        yk_gpu_fail(&yk_hip_driver, (int)code, "starting the HIP runtime");
        return YOKE_ERROR_UNAVAILABLE;
    }
    /* Registered after the runtime's destructors, so it runs before them. */
    return atexit(note_exit) ? yk_out_of_memory() : YOKE_SUCCESS;
}

#define BY_NAME(name) {YK_SYMBOL_NAME(name), &yk_hip.name, false},
#define OPTIONAL(name) {YK_SYMBOL_NAME(name), &yk_hip.name, true},
static const yk_symbol symbols[] = {{"hipGetDeviceProperties", &yk_hip.properties_5, true},
                                    {"hipGetDevicePropertiesR0600", &yk_hip.properties_6, true},
                                    YK_HIP_CALLS(BY_NAME) YK_HIP_PAGE_CALLS(OPTIONAL)};

static yk_library library = {
    .files = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                   "/opt/rocm/lib/libamdhip64.so", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "HIP needs the runtime of ROCm 5.2 or newer (libamdhip64.so.5, .6 or .7)",
    .start = start,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

yoke_status yk_hip_load(int *device_count) {
    YK_TRY(yk_library_load(&library));
    if (yk_hip.exiting)
        return yk_gpu_fail(&yk_hip_driver, YK_GPU_SHUT_DOWN, "listing the devices");
    *device_count = devices_found;
    return YOKE_SUCCESS;
}

int yk_hip_architecture(int device, char name[YK_HIP_ARCHITECTURE_SIZE]) {
    _Alignas(8) char properties[ROCM_6_PROPERTIES_SIZE] = "";
    const bool old = yk_hip.version < YK_HIP_RELEASE(6, 0);
    hipError_t (*const get)(void *, int) = old ? yk_hip.properties_5 : yk_hip.properties_6;
    const hipError_t code = get ? get(properties, device) : hipErrorNotSupported;
    memcpy(name, properties + (old ? ROCM_5_NAME_OFFSET : ROCM_6_NAME_OFFSET),
           YK_HIP_ARCHITECTURE_SIZE);
    name[YK_HIP_ARCHITECTURE_SIZE - 1] = '\0';
    return code;
}
