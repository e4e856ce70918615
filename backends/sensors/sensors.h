/* A GPU's clock, temperature and power, from its vendor's management library.
 *
 * That library finds the GPU by its PCI address, so it serves whichever backend runs the kernels.
 */
#ifndef YK_SENSORS_H
#define YK_SENSORS_H

#include <yoke/device.h>

/* Why a device runs below its highest clock. */
typedef enum yk_throttle {
    YK_THROTTLE_POWER = 1,   /* It is at its power limit, as a healthy one may be under load. */
    YK_THROTTLE_HEAT = 2,    /* It is too hot. */
    YK_THROTTLE_HARDWARE = 4 /* Its power supply or its own protection demands it. */
} yk_throttle;

/* A figure that the library does not give is 0. */
typedef struct yk_reading {
    double clock_mhz;
    double celsius;
    double watts;
    unsigned throttle; /* yk_throttle bits. */
} yk_reading;

/* It holds nothing that needs releasing. One thread at a time may read it. */
typedef struct yk_sensors {
    const char *library; /* Its name, for reports. */
    yk_reading (*read)(struct yk_sensors *sensors);

    /* The library's own. */
    void *handle;
    uint32_t index;
    uint64_t microjoules, microseconds; /* At the last reading, where it counts energy. */
} yk_sensors;

/* Fails with the reason if there is no library for the device, or that does not know it. */
yoke_status yk_sensors_open(const yoke_device_properties *device, yk_sensors *sensors);

#endif
