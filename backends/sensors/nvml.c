/* NVIDIA's management library. */
#include "backends/common/library.h"
#include "backends/sensors/vendors.h"
#include "core/base/error.h"

#include <stdio.h>

enum { CLOCK_OF_MULTIPROCESSORS = 1, TEMPERATURE_OF_DIE = 0 };
enum {
    REASON_POWER_CAP = 0x04,
    REASON_HARDWARE = 0x08, /* Also set with either of the last two. */
    REASON_HEAT_BY_DRIVER = 0x20,
    REASON_HEAT_BY_HARDWARE = 0x40,
    REASON_POWER_BRAKE = 0x80
};

/* Each gives 0 on success. */
static struct {
    int (*start)(void);
    const char *(*error_text)(int code);
    int (*find)(const char *pci_address, void **device);
    int (*clock)(void *device, int domain, unsigned *mhz);
    int (*temperature)(void *device, int sensor, unsigned *celsius);
    int (*power)(void *device, unsigned *milliwatts);
    int (*reasons)(void *device, unsigned long long *reasons);
} nvml;

static const yk_symbol symbols[] = {
    {"nvmlInit_v2", &nvml.start, false},
    {"nvmlErrorString", &nvml.error_text, false},
    {"nvmlDeviceGetHandleByPciBusId_v2", &nvml.find, false},
    {"nvmlDeviceGetClockInfo", &nvml.clock, false},
    {"nvmlDeviceGetTemperature", &nvml.temperature, false},
    {"nvmlDeviceGetPowerUsage", &nvml.power, false},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", &nvml.reasons, false},
};

static yoke_status start(void) {
    const int code = nvml.start();
    return code ? yoke_fail(YOKE_ERROR_UNAVAILABLE, "NVML: %s", nvml.error_text(code))
                : YOKE_SUCCESS;
}

static yk_library library = {
    .files = (const char *const[]){"libnvidia-ml.so.1", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "NVML comes with NVIDIA's driver",
    .start = start,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

static unsigned throttle_of(unsigned long long reasons) {
    const bool hot = reasons & (REASON_HEAT_BY_DRIVER | REASON_HEAT_BY_HARDWARE);
    const bool braked = (reasons & REASON_POWER_BRAKE) || ((reasons & REASON_HARDWARE) && !hot);
    return (reasons & REASON_POWER_CAP ? YK_THROTTLE_POWER : 0) | (hot ? YK_THROTTLE_HEAT : 0) |
           (braked ? YK_THROTTLE_HARDWARE : 0);
}

static yk_reading read_sensors(yk_sensors *sensors) {
    yk_reading reading = {0};
    unsigned value = 0;
    unsigned long long reasons = 0;
    if (!nvml.clock(sensors->handle, CLOCK_OF_MULTIPROCESSORS, &value))
        reading.clock_mhz = value;
    if (!nvml.temperature(sensors->handle, TEMPERATURE_OF_DIE, &value))
        reading.celsius = value;
    if (!nvml.power(sensors->handle, &value))
        reading.watts = value / 1e3;
    if (!nvml.reasons(sensors->handle, &reasons))
        reading.throttle = throttle_of(reasons);
    return reading;
}

yoke_status yk_nvml_open(yk_pci_address address, yk_sensors *sensors) {
    YK_TRY(yk_library_load(&library));
    char text[32];
    snprintf(text, sizeof text, "%08x:%02x:%02x.%x", (unsigned)address.domain, address.bus,
             address.device, address.function);
    void *device = NULL;
    const int code = nvml.find(text, &device);
    if (code)
        return yoke_fail(YOKE_ERROR_ABSENT, "NVML, for %s: %s", text, nvml.error_text(code));
    *sensors = (yk_sensors){.library = "NVML", .read = read_sensors, .handle = device};
    return YOKE_SUCCESS;
}
