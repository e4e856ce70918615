/* The calls in which CUDA and HIP differ. Everything above them is written once (gpu.h).
 *
 * A call returns the vendor's own code; the two vendors give one meaning to each number that is
 * named here. Handles are the vendor's. Calls from `can_reach` on are made with the device
 * current.
 */
#ifndef YK_GPU_DRIVER_H
#define YK_GPU_DRIVER_H

#include "core/backend.h"

enum {
    YK_GPU_INVALID_VALUE = 1,
    YK_GPU_OUT_OF_MEMORY = 2,
    YK_GPU_SHUT_DOWN = 4,
    YK_GPU_NOT_READY = 600,
    YK_GPU_PEER_ALREADY_ENABLED = 704,
    YK_GPU_NOT_SUPPORTED = 801
};

/* What makes a device current on a thread: a CUcontext, or a HIP ordinal plus one. 0 is none. */
typedef uintptr_t yk_gpu_binding;

typedef struct yk_gpu_limits {
    uint32_t grid[3];   /* Groups in one launch. */
    size_t items;       /* Indices along one dimension of one launch. */
    size_t local_bytes; /* Of a group, declared and given together. */
    size_t pitch;
    size_t sub_group_size;
    size_t largest_mapping; /* Of reserved memory; a longer backing is several mappings. */
    bool graphs;
    bool early_starts;
} yk_gpu_limits;

typedef struct yk_gpu_grid {
    void *function;
    unsigned groups[3];
    unsigned group[3];
    unsigned local_bytes;
    void **parameters;
} yk_gpu_grid;

/* A copy between any two kinds of memory. Rows and slices do not overlap. */
typedef struct yk_gpu_region {
    char *to;
    const char *from;
    size_t extent[3];
    size_t to_pitch[2]; /* Of rows and of slices. */
    size_t from_pitch[2];
} yk_gpu_region;

/* Where the driver says that an address lies. */
typedef struct yk_gpu_allocation {
    yk_memory_kind kind; /* YK_MEMORY_HOST if the driver does not know it. */
    int device;
    char *start;
    size_t size; /* 0 if the extent is not known. */
} yk_gpu_allocation;

/* Where the next node of a graph goes. Adding one sets `node`, and the next goes after that. */
typedef struct yk_gpu_cursor {
    void *graph;
    yk_gpu_binding binding;
    void *const *after;
    size_t after_count;
    void *node;
    size_t nodes_left; /* At 0, adding gives YK_GPU_NOT_SUPPORTED. */
} yk_gpu_cursor;

/* The calls that copies and fills are made of. `place` is a stream in one of a driver's two tables,
 * and a yk_gpu_cursor in the other. */
typedef struct yk_gpu_transfers {
    int (*copy)(void *place, void *to, const void *from, size_t size);
    int (*copy_rows)(void *place, const yk_gpu_region *region); /* Of one slice. */
    /* Optional. Each slice pitch is a multiple of its row pitch. */
    int (*copy_slices)(void *place, const yk_gpu_region *region);
    /* Sets `count` words of 1, 2 or 4 bytes. */
    int (*set)(void *place, void *to, uint32_t word, size_t word_size, size_t count);
    /* Optional: sets `count` 4-byte words that lie `pitch` apart. */
    int (*set_column)(void *place, void *to, uint32_t word, size_t pitch, size_t count);
} yk_gpu_transfers;

typedef struct yk_gpu_graphs {
    int (*create)(void **graph);
    int (*add_launch)(yk_gpu_cursor *cursor, const yk_gpu_grid *grid);
    /* With `early_starts`: lets a launch start before the one launch that it follows has ended. */
    int (*add_early_edge)(void *graph, void *from, void *to);
    int (*instantiate)(void *graph, void **instance);
    int (*update)(void *instance, void *node, const yk_gpu_grid *grid); /* Optional. */
    int (*launch)(void *stream, void *instance);
    void (*destroy)(void *graph, void *instance); /* `instance` may be NULL. */
    yk_gpu_transfers transfers;
} yk_gpu_graphs;

/* Virtual memory. */
typedef struct yk_gpu_pages {
    int (*reserve)(size_t size, size_t alignment, void **address);
    int (*unreserve)(void *address, size_t size);
    /* Maps new memory of the device. Nothing may use it before `allow`. */
    int (*map)(int device, void *address, size_t size);
    int (*allow)(int device, void *address, size_t size);
    int (*unmap)(void *address, size_t size);
} yk_gpu_pages;

typedef struct yk_gpu_driver {
    yoke_backend backend;
    /* Called once for each failure that is reported or handled. */
    void (*explain)(int code, const char **name, const char **text);

    int (*attribute)(int device, int number, int *value);
    int (*retain)(int device, yk_gpu_binding *binding, yk_gpu_limits *limits, yk_traits *traits);
    void (*release)(int device); /* Optional. */
    int (*current)(yk_gpu_binding *binding);
    int (*make_current)(yk_gpu_binding binding);
    int (*can_reach)(int device, int source, int *reaches);
    int (*reach)(yk_gpu_binding source);

    int (*free_memory)(size_t *bytes);
    int (*alloc)(yk_memory_kind kind, size_t size, void **address);
    int (*free)(yk_memory_kind kind, void *address);
    int (*locate)(void *address, yk_gpu_allocation *allocation);

    /* `log` starts empty, and gets the words of the driver's own compiler. */
    int (*load)(const void *image, void **module, char *log, size_t log_size);
    int (*unload)(void *module);
    /* Also lets the function use all of `local_bytes`. */
    int (*function)(void *module, const char *symbol, size_t local_bytes, void **function,
                    yk_function_limits *limits);

    int (*stream_create)(void **stream);
    int (*stream_destroy)(void *stream);
    int (*stream_wait)(void *stream);
    int (*wait_all)(void);
    int (*stream_binding)(void *stream, yk_gpu_binding *binding); /* 0 if it cannot tell. */

    int (*launch)(void *stream, const yk_gpu_grid *grid);
    yk_gpu_transfers transfers;

    int (*event_create)(bool timed, void **event);
    int (*event_destroy)(void *event);
    int (*event_record)(void *stream, void *event);
    int (*event_await)(void *stream, void *event);
    int (*event_query)(void *event);
    int (*event_wait)(void *event);
    int (*event_elapsed)(void *start, void *end, float *milliseconds);

    const yk_gpu_graphs *graphs;
    const yk_gpu_pages *pages;
} yk_gpu_driver;

/* Ends the adding of a node, for which the driver gave `code` and `node`. */
static inline int yk_gpu_advance(yk_gpu_cursor *cursor, int code, void *node) {
    if (code)
        return code;
    if (!cursor->nodes_left--)
        return YK_GPU_NOT_SUPPORTED;
    cursor->node = node;
    cursor->after = &cursor->node;
    cursor->after_count = 1;
    return 0;
}

/* Sets the message to "DOING failed: the driver's words", and gives the code's status. */
yoke_status yk_gpu_fail(const yk_gpu_driver *driver, int code, const char *doing);

/* For a failure that is handled: keeps it from the application's own hipGetLastError. */
void yk_gpu_dismiss(const yk_gpu_driver *driver, int code);

#endif
