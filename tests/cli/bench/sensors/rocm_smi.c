/* A stand-in for ROCm SMI, of whose two GPUs the second answers. SENSORS_HOT overheats it, and
 * SENSORS_ROCM_5 gives clocks in the older layout. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { NOT_SUPPORTED = 2, JUNCTION = 1, CRITICAL = 5 };

typedef struct levels_5 {
    uint32_t count, current;
    uint64_t hertz[32];
} levels_5;

typedef struct levels_6 {
    bool has_deep_sleep;
    uint32_t count, current;
    uint64_t hertz[33];
} levels_6;

int rsmi_init(uint64_t flags) {
    return flags ? NOT_SUPPORTED : 0;
}

int rsmi_num_monitor_devices(uint32_t *count) {
    *count = 2;
    return 0;
}

int rsmi_dev_pci_id_get(uint32_t index, uint64_t *packed) {
    *packed = (uint64_t)index << 32 | 0xC2 << 8;
    return 0;
}

int rsmi_dev_gpu_clk_freq_get(uint32_t index, int domain, void *levels) {
    if (getenv("SENSORS_ROCM_5"))
        *(levels_5 *)levels = (levels_5){2, 1, {500000000, 1700000000}};
    else
        *(levels_6 *)levels = (levels_6){true, 3, 2, {90000000, 500000000, 1700000000}};
    return index == 1 && domain == 0 ? 0 : NOT_SUPPORTED;
}

int rsmi_dev_temp_metric_get(uint32_t index, uint32_t sensor, int metric, int64_t *millidegrees) {
    *millidegrees = getenv("SENSORS_HOT") ? 105000 : 66000;
    if (metric == CRITICAL)
        *millidegrees = 100000;
    return index == 1 && sensor == JUNCTION ? 0 : NOT_SUPPORTED;
}

int rsmi_dev_power_ave_get(uint32_t index, uint32_t sensor, uint64_t *microwatts) {
    *microwatts = 650000000;
    return index == 1 && sensor == 0 ? 0 : NOT_SUPPORTED;
}
