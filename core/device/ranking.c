#include "core/device/ranking.h"

#include "core/base/error.h"
#include "core/device/listing.h"
#include "core/device/target.h"

/* What stands in where a driver gives no figure. They order devices and are never reported. */
enum { USUAL_MHZ = 1500, USUAL_GPU_UNITS = 16, CPU_LANES = 8 };

static double single_precision_lanes(const yoke_device *device) {
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    if (properties->type == YOKE_DEVICE_CPU)
        return CPU_LANES;
    if (properties->vendor == YOKE_VENDOR_NVIDIA) {
        const uint64_t major = yk_target_integer(device->description, "compute_capability_major");
        const uint64_t minor = yk_target_integer(device->description, "compute_capability_minor");
        return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
    }
    return properties->vendor == YOKE_VENDOR_AMD ? 64 : 16;
}

double yk_device_nominal_speed(const yoke_device *device) {
    const uint64_t stated = yk_target_integer(device->description, "stated_speed");
    if (stated)
        return (double)stated;
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    uint64_t units = properties->max_compute_units;
    if (!units)
        units = properties->type == YOKE_DEVICE_GPU ? USUAL_GPU_UNITS : 1;
    const uint64_t mhz =
        properties->max_clock_frequency ? properties->max_clock_frequency : USUAL_MHZ;
    return (double)units * single_precision_lanes(device) * 2 * (double)mhz / 1000;
}

/* The bits of a device's class, from the one that matters most. */
enum {
    RUNS_KERNELS = 32,
    IS_GPU = 16,
    IS_ACCELERATOR = 8,
    IS_CPU = 4,
    OWN_MEMORY = 2,
    NATIVE = 1,
};

static unsigned device_class(const yoke_device *device) {
    static const unsigned types[] = {[YOKE_DEVICE_GPU] = IS_GPU,
                                     [YOKE_DEVICE_ACCELERATOR] = IS_ACCELERATOR,
                                     [YOKE_DEVICE_CPU] = IS_CPU};
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    const bool own_memory = properties->type != YOKE_DEVICE_CPU &&
                            !yk_target_boolean(device->description, "host_unified_memory");
    /* Vulkan promises less of its arithmetic, so it runs kernels only for those who ask for it. */
    const bool runs_kernels =
        properties->portable_kernels && properties->backend != YOKE_BACKEND_VULKAN;
    return (runs_kernels ? RUNS_KERNELS : 0) | types[properties->type] |
           (own_memory ? OWN_MEMORY : 0) |
           (YK_NATIVE_BACKENDS & YK_BACKEND_BIT(properties->backend) ? NATIVE : 0);
}

int yk_device_compare(const yoke_device *a, const yoke_device *b) {
    if (device_class(a) != device_class(b))
        return device_class(a) > device_class(b) ? -1 : 1;
    const double speed_a = yk_device_nominal_speed(a);
    const double speed_b = yk_device_nominal_speed(b);
    if (speed_a != speed_b)
        return speed_a > speed_b ? -1 : 1;
    if (a->backend != b->backend)
        return yk_backend_preference(a->backend->id) - yk_backend_preference(b->backend->id);
    return (int)yk_target_integer(a->description, "index") -
           (int)yk_target_integer(b->description, "index");
}

bool yk_device_same_kind(const yoke_device *a, const yoke_device *b) {
    return a->backend == b->backend && device_class(a) == device_class(b);
}

bool yk_device_unrivalled(const yoke_device *device) {
    return device_class(device) == (RUNS_KERNELS | IS_GPU | OWN_MEMORY | NATIVE);
}
