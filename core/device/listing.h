/* The devices of each backend, listed when they are first needed. Private to core/device and cli.
 */
#ifndef YK_LISTING_H
#define YK_LISTING_H

#include "core/device/device.h"

enum { YK_BACKEND_COUNT = YOKE_BACKEND_REMOTE + 1, YK_REASON_SIZE = 1024 };

/* A set of backends has the bit 1 << id for each. The real ones reach this node's hardware. */
typedef unsigned yk_backend_set;
#define YK_BACKEND_BIT(backend) (1U << (backend))
#define YK_REAL_BACKENDS (YK_BACKEND_BIT(YOKE_BACKEND_SIM) - 1)

/* Once `listed` is set, nothing in it changes. */
struct yk_enumeration {
    _Atomic bool listed;
    yoke_runtime *runtime;
    const yk_backend *backend; /* NULL if this build lacks it. */
    yoke_status status;
    char reason[YK_REASON_SIZE]; /* For a status that is not success. */
    yoke_device **devices;
    size_t count, capacity;
};

struct yk_devices {
    pthread_mutex_t lock; /* Held while a backend is listed. */
    yk_enumeration backends[YK_BACKEND_COUNT];
    const char *pci_directory; /* Linux's, unless a test has its own. */
    _Atomic bool warned_of_unreached;
    /* If set, hears of each backend just before its driver is loaded, and of NULL just after. */
    void (*on_loading)(const yk_backend *backend, void *data);
    void *loading_data;
};

/* Devices of several backends, those of native backends first. `devices` is from malloc. */
typedef struct yk_device_list {
    yoke_device **devices;
    size_t count;
    yk_backend_set available; /* Those asked for whose driver answered. */
} yk_device_list;

/* A driver's failure is recorded, not returned. */
yoke_status yk_devices_list(yk_devices *devices, yk_backend_set backends, yk_device_list *list);

/* Keeps a backend that is not yet listed from being loaded. Not thread-safe. */
void yk_devices_disable(yk_devices *devices, yoke_backend backend, const char *reason);

/* The compiled-in backend, loaded or not; or NULL. */
const yk_backend *yk_backend_find(const yoke_runtime *runtime, yoke_backend id);

/* Lower for a backend that is closer to the hardware. */
int yk_backend_preference(yoke_backend backend);

/* Those that are a vendor's own way to its devices, and the host. */
#define YK_NATIVE_BACKENDS                                                                         \
    (YK_REAL_BACKENDS & ~YK_BACKEND_BIT(YOKE_BACKEND_OPENCL) & ~YK_BACKEND_BIT(YOKE_BACKEND_VULKAN))

/* Gives a described device its yoke_device_properties; and ends a device at any stage. */
yoke_status yk_device_publish(yoke_device *device);
void yk_device_destroy(yoke_device *device);

#endif
