/* What both stand-ins do. Codes are those that CUDA and HIP share. All of it runs under one lock.
 */
#ifndef STANDIN_ENGINE_H
#define STANDIN_ENGINE_H

#include "tests/backends/gpu/standin/kernel.h"
#include "tests/backends/gpu/standin/standin.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    DEINITIALIZED = 4,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    PEER_UNSUPPORTED = 217,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    PEER_ALREADY_ENABLED = 704,
    MAX_DEVICES = 8,
    MAX_PITCH = INT32_MAX
};

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const int tried = (call);                                                                  \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

/* Starts an entry point: locks until it returns, counts it, and fails it if that was asked for. */
#define ENTER(needs)                                                                               \
    __attribute__((cleanup(call_end))) const int entered = call_begin(__func__, needs);            \
    TRY(entered)

typedef enum call_needs { NOTHING, STARTED, CONTEXT } call_needs;

int call_begin(const char *name, call_needs needs);
void call_end(const int *entered);
int violation(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));
size_t setting(const char *variable, size_t otherwise);
/* Item `index` of a list with commas; false if it has fewer. */
bool list_item(const char *list, size_t index, char *item, size_t size);
const char *error_name(int code);

/* ---- Devices ---- */

typedef struct gpu {
    int physical; /* Its number when none is hidden. */
    char pci_address[32];
    char uuid[16];
    char uuid_text[48];
    unsigned warp_size;
    unsigned grid_limit[3];
    size_t retained;
    int fault;
    bool reaches[MAX_DEVICES];
    char *arena;
    size_t capacity, used, extent;
} gpu;

extern gpu gpus[MAX_DEVICES];
extern int gpu_count;
extern _Thread_local int current_gpu; /* -1 for none. */
extern bool started;
extern _Atomic bool shut_down;

/* Each vendor's: completes the devices, and hides some with gpus_filter. */
void vendor_start(void);
/* Each vendor's: whether the current device can be used. */
int vendor_check_context(void);

int gpus_start(void);
void gpus_filter(const char *list);
int gpu_check(int device);
int gpu_can_reach(int device, int source, int *reaches);
int gpu_reach(int source);

/* ---- Handles ---- */

typedef enum object_kind {
    MEMORY,
    RESERVATION,
    PHYSICAL,
    STREAM,
    EVENT,
    MODULE,
    FUNCTION,
    GRAPH,
    INSTANCE
} object_kind;

typedef struct object {
    object_kind kind;
    int device;
    struct object *next;    /* Of the living of its kind. */
    struct object *earlier; /* Of all. None is freed, so no handle is ever given twice. */
} object;

extern object *living[INSTANCE + 1];

void *object_create(object_kind kind, size_t size);
/* A living object of the kind, and if `here` of the current device. */
int object_check(const void *handle, object_kind kind, bool here);
void object_end(void *handle);
/* Reports the device's objects (-1: all) as leaks. */
void report_leaks(int device);

/* ---- Memory ---- */

typedef enum memory_kind { DEVICE_MEMORY, PINNED_MEMORY, MANAGED_MEMORY } memory_kind;

typedef struct allocation {
    object head;
    memory_kind kind;
    char *start;
    size_t size;
    struct physical *mapped; /* If it is a mapping in a reserved range. */
    unsigned allowed;        /* Then, a bit for each device that may use it. */
} allocation;

int memory_allocate(memory_kind kind, size_t size, void **address);
int memory_free(void *address, bool pinned);
const allocation *memory_find(const void *address);
/* That the current device can reach all of these bytes. */
int memory_check(const void *address, size_t size, bool ordinary_allowed);
/* Lets this device's work touch what it reaches; -1 closes all device memory again. */
void memory_open(int device);

/* ---- Virtual memory ---- */

enum { GRANULE = 2 << 20 };

int pages_reserve(size_t size, size_t alignment, void **address);
int pages_unreserve(void *address, size_t size);
int pages_create(int device, size_t size, void **handle);
int pages_release(void *handle);
int pages_map(void *address, size_t size, void *handle);
/* These two take exactly one mapping. */
int pages_allow(void *address, size_t size, int device);
int pages_unmap(void *address, size_t size);
/* The first mapping of the reserved range that holds the address; NULL if it has none. */
const allocation *pages_first_mapping(const void *address);
bool pages_are_reserved(const void *address);
/* As memory_check and memory_open, for mappings. */
int pages_check(const char *address, size_t size);
void pages_open(int device);

/* ---- Kernels ---- */

typedef struct function {
    object head;
    const void *module;
    const standin_kernel *kernel;
    standin_state *state;
    size_t local_limit;
} function;

typedef struct grid {
    const function *function;
    standin_dimensions groups, group;
    unsigned local_bytes;
    void **parameters;
} grid;

int module_load(const void *image, void **module);
int module_unload(void *module);
int module_function(void *module, const char *symbol, size_t local_limit, void **found);
/* Checks a launch, and copies it with its parameters into one block from malloc. */
int grid_capture(const grid *given, grid **copy);
bool grid_mentions(const grid *launch, const char *start, size_t size);
/* Returns the kernel's fault, if any. */
int grid_run(const grid *given, unsigned warp_size);

/* ---- Streams ---- */

typedef struct region {
    char *to;
    const char *from; /* NULL to store `word`. */
    size_t extent[3];
    size_t to_pitch[2], from_pitch[2];
    uint32_t word;
    size_t word_size;
} region;

int stream_create(void **stream);
int stream_destroy(void *stream);
int stream_synchronize(void *stream);
int device_synchronize(void);
int stream_launch(void *stream, const grid *launch);
int region_check(const region *copy);
int stream_copy(void *stream, const region *copy);
int stream_set(void *stream, void *to, uint32_t word, size_t word_size, size_t count);
int stream_await(void *stream, void *event);
/* Whether work that has not run uses the module, or else these bytes. */
bool work_uses(const void *module, const char *start, size_t size);
bool transfer_uses(const char *start, size_t size);

int event_create(bool timed, void **event);
int event_destroy(void *event);
int event_record(void *event, void *stream);
int event_finish(void *event, bool wait);
int event_elapsed(void *start, void *end, float *milliseconds);

int graph_create(void **graph);
int graph_add(void *graph, void *const *after, size_t after_count, const grid *launch, void **node);
int graph_add_region(void *graph, void *const *after, size_t after_count, const region *bytes,
                     void **node);
/* An edge of programmatic dependent launch. */
int graph_add_early_edge(void *graph, void *from, void *to);
int graph_instantiate(void *graph, void **instance);
int graph_update(void *instance, void *node, const grid *launch);
int graph_launch(void *instance, void *stream);
int graph_destroy(void *graph, object_kind kind);

#endif
