/* A runtime's devices. */
#ifndef YK_DEVICE_H
#define YK_DEVICE_H

#include "core/runtime.h"

#include <pthread.h>

struct yoke_device {
    yoke_runtime *runtime;
    const yk_backend *backend;
    void *handle; /* The backend's own. */
    char id[32];
    yoke_target *description;
    yk_context *_Atomic context; /* NULL until yk_device_open; `traits` is set before it. */
    yk_traits traits;
    _Atomic bool queued;              /* A queue spans it, or did. Set by the scheduler. */
    struct yk_worker *_Atomic worker; /* The scheduler's state for it. */

    /* Private to core/device. */
    pthread_mutex_t opening;
    struct yk_snapshot
        *_Atomic snapshot; /* Its yoke_device_properties, with the latest warnings. */
};

yoke_status yk_devices_create(yoke_runtime *runtime, yk_devices **devices);

/* Closes the contexts too. */
void yk_devices_destroy(yk_devices *devices);

/* Stores up to `capacity` of the devices that are `queued`, and returns how many it stored. */
size_t yk_devices_queued(yk_devices *devices, yoke_device **queued, size_t capacity);

/* As yoke_select, but before ranks share the matches: `rank:` is ignored, and the default is the
 * devices of YOKE_DEVICES, else all of the best kind. */
yoke_status yk_select_unshared(yoke_runtime *runtime, const char *selector, yoke_device **devices,
                               size_t capacity, size_t *count);

/* Creates the context unless there is one. Thread-safe. */
yoke_status yk_device_open(yoke_device *device);

/* A rough GFLOP/s from the properties alone: what "best" means, and the scheduler's first guess. */
double yk_device_nominal_speed(const yoke_device *device);

/* Adds a warning that arose while running, and tells the application, unless the device has
 * it already. Thread-safe. */
void yk_device_warn(yoke_device *device, const char *code, const char *message);

#endif
