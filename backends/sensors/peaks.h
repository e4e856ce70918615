/* The most that a GPU can do in theory, at its highest clocks and without matrix units. */
#ifndef YK_PEAKS_H
#define YK_PEAKS_H

#include <yoke/target.h>

/* A figure is 0 if the architecture is unknown, or the driver does not give what it needs. */
typedef struct yk_peaks {
    double fp32_gflops;
    double fp64_gflops;
    double memory_gb_per_second;
} yk_peaks;

yk_peaks yk_peaks_of(const yoke_target *device);

#endif
