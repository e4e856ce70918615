/* What the files of the Level Zero backend share. */
#ifndef YK_LEVEL_ZERO_H
#define YK_LEVEL_ZERO_H

#include "backends/level_zero/driver.h"
#include "core/backend.h"
#include "core/base/error.h"

#include <stdatomic.h>
#include <sys/queue.h>

/* ---- device.c and describe.c ---- */

/* A driver's devices share one context, because only then can they copy from each other. */
typedef struct yk_ze_driver {
    ze_driver_handle_t handle;
    ze_api_version_t api_version;
    uint32_t version;
    char *extensions;
    bool large_allocations;
    atomic_uint references;
    pthread_mutex_t lock; /* Guards the next two. */
    ze_context_handle_t context;
    unsigned open_count;
} yk_ze_driver;

typedef struct yk_ze_engine {
    uint32_t ordinal;     /* Of its queue group. */
    uint32_t queue_count; /* Command lists on different queues run side by side. */
    size_t max_fill_pattern;
    bool computes;
} yk_ze_engine;

/* A tile, or a card that has none. A struct that the driver does not fill is zero. */
typedef struct yk_ze_device {
    yk_ze_driver *driver;
    ze_device_handle_t handle;
    uint32_t root, root_count; /* Its place among the devices that the driver lists. */
    uint32_t tile,
        tile_count; /* Its place among that one's sub-devices, of which there may be 0. */
    ze_device_properties_t core;
    ze_device_compute_properties_t compute;
    ze_device_module_properties_t module;
    ze_device_memory_access_properties_t access;
    ze_device_memory_properties_t memory; /* The first, from which allocations come. */
    ze_pci_ext_properties_t pci;
    bool has_pci, has_compute;
    uint64_t cache_size;
    double ns_per_tick;
    yk_ze_engine engines[2]; /* By yk_stream_role; both may be the same. */
} yk_ze_device;

yoke_status yk_ze_enumerate(const yk_setting *setting, yk_enumeration *found);
void yk_ze_forget(void *device);

/* `all` are the devices of every driver, in order. */
void yk_ze_describe(yk_ze_device *const *all, size_t count, size_t index, yoke_target *target);

/* Completes a target of which only device_name is set. */
yoke_status yk_ze_describe_product(yoke_target *target);

/* ---- context.c: contexts and memory ---- */

enum { YK_ZE_ALIGNMENT = 256 };

typedef struct yk_ze_context {
    const yk_ze_device *device;
    ze_context_handle_t handle;
    pthread_mutex_t mark_lock;               /* Guards the lists, and each mark's `references`. */
    SLIST_HEAD(, yk_ze_event_pool) pools[2]; /* Without timestamps, and with. */
    STAILQ_HEAD(, yk_ze_event) released[2];
    atomic_uint next_queue[2]; /* By role. */
    size_t page_size;
    pthread_mutex_t page_lock;              /* Guards the list. */
    LIST_HEAD(, yk_ze_backing) first_pages; /* One for each reserved range. */
} yk_ze_context;

yoke_status yk_ze_open(void *device_handle, yk_context **opened, yk_traits *traits);
void yk_ze_close(yk_context *opened);
bool yk_ze_peer(yk_context *context, yk_context *source);
yoke_status yk_ze_alloc(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory);
void yk_ze_free(yk_context *context, yk_memory memory);
yoke_status yk_ze_wrap(yk_context *opened, yk_memory_kind kind, void *native, size_t size,
                       yk_memory *memory);

static inline char *yk_ze_address(yk_memory memory) {
    return memory.address ? memory.address + memory.offset : NULL;
}

/* From the start of the driver's allocation, which for wrapped memory may be before `address`. */
static inline size_t yk_ze_place(yk_memory memory) {
    return memory.handle ? (size_t)(yk_ze_address(memory) - (char *)memory.handle) : 0;
}

/* ---- pages.c: virtual memory ---- */

/* 0 if the driver has no virtual memory. */
size_t yk_ze_page_size(const yk_ze_context *context);

yoke_status yk_ze_reserve(yk_context *opened, size_t size, yk_memory *memory);
yoke_status yk_ze_back(yk_context *opened, yk_memory at, size_t size, yk_backing **backing);
void yk_ze_unback(yk_context *opened, yk_backing *backing);
void yk_ze_unreserve(yk_context *opened, yk_memory memory, size_t size);

/* ---- stream.c: immediate command lists, copies and fills ---- */

typedef struct yk_ze_stream {
    yk_ze_context *context;
    const yk_ze_engine *engine;
    ze_command_list_handle_t list;
    bool in_order;            /* The driver orders the commands; otherwise barriers do. */
    bool needs_barrier;       /* A command has no barrier after it yet. */
    bool unmarked;            /* A command has no mark after it yet. */
    bool busy;                /* Something was appended. */
    struct yk_ze_event *last; /* Set aside, so that closing needs no allocation. */
    STAILQ_HEAD(, yk_ze_event) printing; /* Of launches whose text is not out. Under mark_lock. */
} yk_ze_stream;

yoke_status yk_ze_stream_open(yk_context *context, yk_stream_role role, void *native,
                              yk_stream **made);
void yk_ze_stream_close(yk_stream *opened);

/* Makes the next command run after all earlier ones. */
yoke_status yk_ze_order(yk_ze_stream *stream);

yoke_status yk_ze_copy(yk_stream *opened, const yk_copy *copy);
yoke_status yk_ze_fill(yk_stream *opened, const yk_fill *asked);

/* ---- mark.c ---- */

typedef struct yk_ze_event {
    STAILQ_ENTRY(yk_ze_event) link;
    yk_ze_context *context;
    yk_ze_stream *stream; /* If it is a mark. */
    ze_event_handle_t handle;
    bool timed;
    bool appended; /* It is signalled, or will be. */
    unsigned references;
    struct yk_ze_event *awaited; /* Kept from reuse until this one is signalled. */
} yk_ze_event;

/* An event that is not signalled, with one reference. */
yoke_status yk_ze_event_take(yk_ze_context *context, bool timed, yk_ze_event **taken);
void yk_ze_events_destroy(yk_ze_context *context);

/* Appends a kernel that may call printf. Its text comes out when a later mark is seen complete. */
yoke_status yk_ze_append_printing(yk_ze_stream *stream, ze_kernel_handle_t kernel,
                                  const ze_group_count_t *groups);

/* Prints for the launches that have ended. When closing, forgets the others. */
void yk_ze_print(yk_ze_stream *stream, bool closing);

yoke_status yk_ze_mark(yk_stream *opened, bool timed, yk_mark **mark);
yoke_status yk_ze_await(yk_stream *opened, yk_mark *mark);
yoke_status yk_ze_poll(yk_mark *mark, bool *complete);
yoke_status yk_ze_wait(yk_mark *mark);
yoke_status yk_ze_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns);
void yk_ze_mark_release(yk_mark *mark);

/* ---- compiler.c and kernel.c ---- */

/* The specialization constants of prelude.cl: the high bits of three offsets, then the dimensions.
 */
enum { YK_ZE_FIRST_CONSTANT = 0x594B00, YK_ZE_DIMENSIONS = 3, YK_ZE_CONSTANT_COUNT = 4 };

/* Bits of a signature's `convention`. Bit i below these says that the module has constant i. */
enum { YK_ZE_FAST_MATH = 1 << YK_ZE_CONSTANT_COUNT, YK_ZE_PRINTS = YK_ZE_FAST_MATH << 1 };

extern const yk_compiler yk_ze_compiler;

yoke_status yk_ze_module_load(yk_context *context, const yk_image *image, yk_module **made);
yoke_status yk_ze_function(yk_module *owner, const yk_signature *signature, yk_function **found,
                           yk_function_limits *limits);
void yk_ze_unload(yk_module *unloaded);
yoke_status yk_ze_launch(yk_stream *stream, const yk_launch *launch);

#endif
