/* A stand-in for NVML, with one GPU at its power limit. SENSORS_HOT overheats it. */
#include <stdlib.h>
#include <strings.h>

enum { INVALID_ARGUMENT = 2, NOT_FOUND = 6 };

static int gpu;

int nvmlInit_v2(void) {
    return 0;
}

const char *nvmlErrorString(int code) {
    return code == NOT_FOUND ? "Not Found" : "Invalid Argument";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **device) {
    *device = &gpu;
    return strcasecmp(address, "00000001:C1:00.0") == 0 ? 0 : NOT_FOUND;
}

int nvmlDeviceGetClockInfo(void *device, int domain, unsigned *mhz) {
    *mhz = domain == 1 ? 1755 : 2619;
    return device == &gpu ? 0 : INVALID_ARGUMENT;
}

int nvmlDeviceGetTemperature(void *device, int sensor, unsigned *celsius) {
    *celsius = getenv("SENSORS_HOT") ? 105 : 66;
    return device == &gpu && sensor == 0 ? 0 : INVALID_ARGUMENT;
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts) {
    *milliwatts = 650000;
    return device == &gpu ? 0 : INVALID_ARGUMENT;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons) {
    *reasons = getenv("SENSORS_HOT") ? 0x48 : 0x04;
    return device == &gpu ? 0 : INVALID_ARGUMENT;
}
