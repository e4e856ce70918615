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

/* The most bytes of a selector. Nothing in one nests. */
#define YOKE_MAX_SELECTOR_SIZE 4096

/* Finds the devices that a selector names; NULL means the default. They come in the selector's
 * order, and best first where it leaves the order open. Stores up to `capacity` of them and sets
 * `*count` to how many match. No match is YOKE_ERROR_NOT_FOUND, and the message lists what exists.
 * Creates no context. Devices belong to the runtime and are not released. */
YOKE_API yoke_status yoke_select(yoke_runtime *runtime, const char *selector, yoke_device **devices,
                                 size_t capacity, size_t *count);

/* "backend:ordinal". */
YOKE_API const char *yoke_device_id(const yoke_device *device);

/* Valid until yoke_close. Call again to see warnings that arose since. */
YOKE_API const yoke_device_properties *yoke_device_get_properties(const yoke_device *device);

/* The device's whole description, for access to any property by name. Owned by the device. */
YOKE_API const yoke_target *yoke_device_target(const yoke_device *device);

/* The same physical device as other drivers see it, the native one first. Loads every backend
 * that is not switched off. Stores up to `capacity` and sets `*count` to how many there are. */
YOKE_API yoke_status yoke_device_aliases(yoke_device *device, yoke_device **aliases,
                                         size_t capacity, size_t *count);

/* The memory that is free now, or YOKE_ERROR_ABSENT if the driver does not say. Creates the
 * context, which takes some. Memory that Yoke has pooled is not free. */
YOKE_API yoke_status yoke_device_free_memory(yoke_device *device, uint64_t *bytes);

/* "host", "opencl", ...; NULL past the last backend. */
YOKE_API const char *yoke_backend_name(yoke_backend backend);

/* Loads the backend. YOKE_ERROR_UNAVAILABLE, with the reason, if it is not in this build, is
 * switched off, or its driver is missing or fails. A driver with no device is available. */
YOKE_API yoke_status yoke_backend_check(yoke_runtime *runtime, yoke_backend backend);

/* DLPack's device codes. Metal, VPI and Hexagon have no backend; sim devices are "ext_dev". */
typedef enum yoke_device_kind {
    YOKE_KIND_CPU = 1,
    YOKE_KIND_CUDA = 2,
    YOKE_KIND_OPENCL = 4,
    YOKE_KIND_VULKAN = 7,
    YOKE_KIND_METAL = 8,
    YOKE_KIND_VPI = 9,
    YOKE_KIND_ROCM = 10,
    YOKE_KIND_EXT_DEV = 12,
    YOKE_KIND_ONEAPI = 14,
    YOKE_KIND_HEXAGON = 16,
    YOKE_KIND_REMOTE = 128 /* Not DLPack's: it is where TVM's codes of remote devices start. */
} yoke_device_kind;

/* A plain value that names a device, which need not exist. It has the layout of DLDevice. */
typedef struct yoke_device_ref {
    int32_t kind; /* A yoke_device_kind. */
    int32_t ordinal;
} yoke_device_ref;

/* Refuses an unknown kind and a negative ordinal. */
YOKE_API yoke_status yoke_device_ref_make(int32_t kind, int32_t ordinal, yoke_device_ref *ref);

/* Reads "cuda(1)", "cuda:1" or "cuda", which is ordinal 0. A backend's name stands for its kind. */
YOKE_API yoke_status yoke_device_ref_parse(const char *text, yoke_device_ref *ref);

/* Writes "cuda(1)", which is also a selector, and returns `text`. */
#define YOKE_DEVICE_REF_TEXT_SIZE 32
YOKE_API const char *yoke_device_ref_format(yoke_device_ref ref,
                                            char text[YOKE_DEVICE_REF_TEXT_SIZE]);

YOKE_API bool yoke_device_ref_equal(yoke_device_ref a, yoke_device_ref b);

/* The same in every process and version. */
YOKE_API uint64_t yoke_device_ref_hash(yoke_device_ref ref);

YOKE_API yoke_device_ref yoke_device_get_ref(const yoke_device *device);

/* YOKE_ERROR_NOT_FOUND, with the reason, if the device does not exist. */
YOKE_API yoke_status yoke_device_ref_find(yoke_runtime *runtime, yoke_device_ref ref,
                                          yoke_device **device);

/* If it does not, yoke_last_error says why. */
YOKE_API bool yoke_device_ref_exists(yoke_runtime *runtime, yoke_device_ref ref);

YOKE_END_DECLARATIONS

#endif
