#include "backends/sensors/peaks.h"

#include "core/base/error.h"
#include "core/device/target.h"

#include <string.h>

/* The multiply-adds that one of `max_compute_units` starts in a clock, and the transfers over the
 * memory's bus in a clock of `memory_clock_frequency`. Radeon is left out, because its drivers
 * disagree on what a unit is. */
static const struct {
    const char *device_name;
    int fp32, fp64, transfers;
} architectures[] = {
    {"sm_60", 64, 32, 2},   {"sm_61", 128, 4, 2},   {"sm_70", 64, 32, 2},   {"sm_75", 64, 2, 2},
    {"sm_80", 64, 32, 2},   {"sm_86", 128, 2, 2},   {"sm_89", 128, 2, 2},   {"sm_90", 128, 64, 2},
    {"sm_100", 128, 64, 2}, {"sm_103", 128, 2, 2},  {"sm_120", 128, 2, 2},  {"gfx906", 64, 32, 2},
    {"gfx908", 64, 32, 2},  {"gfx90a", 128, 64, 2}, {"gfx942", 128, 64, 4}, {"gfx950", 128, 64, 4},
    {"pvc", 16, 16, 0},
};

yk_peaks yk_peaks_of(const yoke_target *device) {
    const char *name = yk_target_string(device, "device_name");
    const double unit_gflops = 2e-3 * (double)yk_target_integer(device, "max_compute_units") *
                               (double)yk_target_integer(device, "max_clock_frequency");
    const double bus_gb = 1e-3 / 8 * (double)yk_target_integer(device, "memory_bus_width") *
                          (double)yk_target_integer(device, "memory_clock_frequency");
    for (size_t i = 0; name && i < YK_COUNT(architectures); i++) {
        if (strcmp(name, architectures[i].device_name) == 0)
            return (yk_peaks){unit_gflops * architectures[i].fp32,
                              unit_gflops * architectures[i].fp64,
                              bus_gb * architectures[i].transfers};
    }
    return (yk_peaks){0};
}
