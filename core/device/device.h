/* A runtime's devices. */
#ifndef YK_DEVICE_H
#define YK_DEVICE_H

#include "core/runtime.h"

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
};

yoke_status yk_devices_create(yoke_runtime *runtime, yk_devices **devices);

/* Closes the contexts too. */
void yk_devices_destroy(yk_devices *devices);

/* Stores up to `capacity` of the devices that are `queued`, and returns how many it stored. */
size_t yk_devices_queued(yk_devices *devices, yoke_device **queued, size_t capacity);

/* Creates the context unless there is one. Thread-safe. */
yoke_status yk_device_open(yoke_device *device);

/* A rough GFLOP/s from the properties alone: what "best" means, and the scheduler's first guess. */
double yk_device_nominal_speed(const yoke_device *device);

/* Adds a warning that arose while running, and tells the application. Thread-safe. */
void yk_device_warn(yoke_device *device, const char *code, const char *message);

#endif
