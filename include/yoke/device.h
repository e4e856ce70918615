/* Devices: choosing them, and their most used properties. */
#ifndef YOKE_DEVICE_H
#define YOKE_DEVICE_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

typedef enum yoke_vendor {
    YOKE_VENDOR_UNKNOWN = 0,
    YOKE_VENDOR_NVIDIA = 1,
    YOKE_VENDOR_AMD = 2,
    YOKE_VENDOR_INTEL = 3,
    YOKE_VENDOR_ARM = 4,
    YOKE_VENDOR_APPLE = 5,
    YOKE_VENDOR_IBM = 6,
    YOKE_VENDOR_QUALCOMM = 7
} yoke_vendor;

typedef enum yoke_device_type {
    YOKE_DEVICE_OTHER = 0,
    YOKE_DEVICE_CPU = 1,
    YOKE_DEVICE_GPU = 2,
    YOKE_DEVICE_ACCELERATOR = 3
} yoke_device_type;

typedef struct yoke_warning {
    const char *code;
    const char *message;
} yoke_warning;

/* Owned by the device, and only ever extended at its end. Sizes are bytes. A value that is not
 * known is 0, NULL or, where 0 is a value, -1. */
typedef struct yoke_device_properties {
    size_t size;
    yoke_vendor vendor;
    yoke_backend backend;
    yoke_device_type type;
    const char *name;
    const char *platform;
    uint64_t global_mem_size;
    uint64_t global_mem_cache_line_size;
    uint64_t global_mem_cache_size;
    uint64_t local_mem_size;
    uint64_t max_compute_units;
    uint64_t max_mem_alloc_size_dev;
    uint64_t max_mem_alloc_size_host;
    uint64_t mem_base_addr_align;
    const uint64_t *sub_group_sizes;
    size_t sub_group_size_count;
    uint64_t default_work_group_size;
    const char *pci_address; /* Lower-case dddd:bb:dd.f. */
    const yoke_warning *warnings;
    size_t warning_count;
    const char *uuid;
    int64_t partition; /* Tile or partition among those at one PCI address. */
    int64_t numa_node;
    const char *local_cpus; /* A list such as "0-7,64-71". */
    uint64_t max_work_group_size;
    uint64_t max_work_item_sizes[3];
    uint64_t max_clock_frequency; /* MHz. */
    bool fp64;
    bool fp16;
    bool sub_groups;       /* Kernels may call the sub-group functions. */
    bool portable_kernels; /* It runs OpenCL C. */
    bool device_pointers;
    bool pinned_pointers; /* Kernels can use pinned host pointers. */
    bool shared_pointers;
} yoke_device_properties;

/* Finds the devices that a selector names, best first; NULL means the default. Stores up to
 * `capacity` of them and sets `*count` to how many match. No match is an error that lists what
 * exists. Creates no context. Devices belong to the runtime and are not released. */
YOKE_API yoke_status yoke_select(yoke_runtime *runtime, const char *selector, yoke_device **devices,
                                 size_t capacity, size_t *count);

/* "backend:ordinal". */
YOKE_API const char *yoke_device_id(const yoke_device *device);

/* Valid until yoke_close. Call again to see warnings that arose since. */
YOKE_API const yoke_device_properties *yoke_device_get_properties(const yoke_device *device);

/* The device's whole description, for access to any property by name. Owned by the device. */
YOKE_API const yoke_target *yoke_device_target(const yoke_device *device);

YOKE_END_DECLARATIONS

#endif
