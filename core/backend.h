/* The interface between the scheduler and a driver.
 *
 * Every entry that returns a status sets the thread's message (yoke_fail) with the driver's own
 * words; callers add the device. YOKE_ERROR_DEVICE_LOST means that the device is of no more use.
 * Entries are called on any thread. Calls that take the same stream never overlap; all others may.
 * Nothing that an entry is given needs to outlive the call, except memory that a copy names.
 */
#ifndef YK_BACKEND_H
#define YK_BACKEND_H

#include "core/compiler.h"

/* Each backend casts these to its own types. */
typedef struct yk_context yk_context;
typedef struct yk_stream yk_stream;
typedef struct yk_mark yk_mark;
typedef struct yk_module yk_module;
typedef struct yk_function yk_function;
typedef struct yk_graph yk_graph;
typedef struct yk_backing yk_backing;

typedef struct yk_enumeration yk_enumeration;

/* What a backend may use of its runtime, until that closes. */
typedef struct yk_setting {
    const char *sim_file;
    _Atomic uint64_t *virtual_ns; /* The virtual clock. Only the scheduler advances it. */
    const char *remote;           /* The command that reaches a server, or NULL. */
} yk_setting;

typedef enum yk_memory_kind {
    YK_MEMORY_DEVICE = YOKE_POINTER_DEVICE,
    YK_MEMORY_PINNED = YOKE_POINTER_PINNED, /* Every backend that stages has it. */
    YK_MEMORY_SHARED = YOKE_POINTER_SHARED,
    YK_MEMORY_BUFFER, /* Device memory that needs no address. */
    YK_MEMORY_HOST    /* Ordinary memory that no backend allocated; `handle` is NULL. */
} yk_memory_kind;

/* A place in an allocation. `handle` and `address` are those of the allocation's start. */
typedef struct yk_memory {
    void *handle;  /* The backend's own. */
    char *address; /* May be NULL for YK_MEMORY_BUFFER. */
    size_t offset;
    yk_memory_kind kind;
} yk_memory;

typedef enum yk_value_kind { YK_VALUE_BYTES, YK_VALUE_MEMORY, YK_VALUE_LOCAL } yk_value_kind;

typedef struct yk_value {
    yk_value_kind kind;
    size_t size;       /* Of the bytes, the local memory, or the allocation after the offset. */
    const void *bytes; /* Aligned to 16. */
    yk_memory memory;  /* A NULL pointer has neither handle nor address. */
} yk_value;

/* Unused dimensions have size 1 and offset 0. The group is within the function's limits, and
 * divides `count` unless the signature is guarded. The backend covers any count, with several
 * driver launches if its grid is too small. */
typedef struct yk_launch {
    yk_function *function;
    unsigned dimensions;
    size_t count[3]; /* The indices to run are [first, first + count). */
    size_t first[3];
    size_t global[3]; /* What get_global_size and get_global_offset give. They differ from the */
    size_t offset[3]; /* two above only for a part: of a guarded kernel, or whole groups of a
                         portable one, which keep their ids and their number. */
    size_t group[3];
    const yk_value *values;
    size_t value_count;
} yk_launch;

typedef struct yk_copy_end {
    yk_memory memory;
    yk_context *owner; /* NULL for YK_MEMORY_HOST; another device's only if it is a peer. */
    size_t row_pitch;  /* Never 0. The slice pitch need not be a multiple of the row pitch. */
    size_t slice_pitch;
} yk_copy_end;

/* At least one end is the stream's device's memory. */
typedef struct yk_copy {
    yk_copy_end to, from;
    size_t extent[3]; /* Bytes, rows, slices; none is 0. */
} yk_copy;

typedef struct yk_fill {
    yk_memory to;
    size_t size; /* It and the offset are multiples of the pattern's size. */
    const void *pattern;
    size_t pattern_size; /* A power of two up to YOKE_MAX_PATTERN_SIZE. */
} yk_fill;

typedef enum yk_work_kind { YK_WORK_LAUNCH, YK_WORK_COPY, YK_WORK_FILL } yk_work_kind;

/* A node of a driver's graph. It starts once the nodes in `after` have finished; nodes with no path
 * between them may overlap. Both ends of a copy are the device's own memory. */
typedef struct yk_graph_node {
    yk_work_kind kind;
    union {
        yk_launch launch;
        yk_copy copy;
        yk_fill fill;
    };
    const uint32_t *after; /* Indices of earlier nodes, each at most once. */
    size_t after_count;
    /* The kernel's first instruction waits for the work before it, so a device with `early_starts`
     * may launch it sooner. An update must give the node another such kernel. */
    bool starts_early;
} yk_graph_node;

/* What the driver says of a loaded function. 0 is unknown. */
typedef struct yk_function_limits {
    size_t max_group_size;
    size_t group_multiple;
    size_t sub_group_size;
    size_t local_bytes; /* Declared in the kernel, without its arguments. */
    size_t private_bytes;
    size_t registers;
} yk_function_limits;

/* How the scheduler is to treat an open device. Zero is the usual GPU. */
typedef struct yk_traits {
    bool host_memory;   /* Its kernels run on ordinary host memory, so it shares the host's. */
    bool direct_copies; /* It copies YK_MEMORY_HOST well, and without blocking: no staging. */
    bool needs_flush;   /* Enqueued work may not start until a mark follows it. */
    bool profiled;      /* The vendor's profiler is attached, and `range_begin` reaches it. */
    bool early_starts;  /* Its graphs heed `starts_early`. */
    size_t page_size;   /* A power of two if it has `reserve`, and 0 if not. */
    unsigned streams;   /* The compute streams whose work can overlap. 0 means 1. */
    /* Where they are known; otherwise the scheduler guesses, then measures. */
    double relative_speed; /* About its GFLOP/s. */
    double link_bytes_per_second;
    double link_latency_seconds;
} yk_traits;

typedef enum yk_stream_role { YK_STREAM_COMPUTE, YK_STREAM_COPY } yk_stream_role;

typedef struct yk_backend {
    const char *name;
    yoke_backend id;
    const yk_compiler *compiler;

    /* Adds the driver's devices (core/device/enumeration.h), without a context. No device is
     * success; a failure's message becomes the reason that the backend is unavailable. */
    yoke_status (*enumerate)(const yk_setting *setting, yk_enumeration *found);
    /* Optional: releases the `device` that enumerate gave. */
    void (*forget)(void *device);

    yoke_status (*open)(void *device, yk_context **context, yk_traits *traits);
    void (*close)(yk_context *context);
    yoke_status (*free_memory)(yk_context *context, uint64_t *bytes); /* Optional. */

    /* Aligned to at least 128 bytes. Memory is freed only when no work uses it. */
    yoke_status (*alloc)(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory);
    void (*free)(yk_context *context, yk_memory memory);

    /* The image outlives the module, and the module its functions, which end with it. */
    yoke_status (*load)(yk_context *context, const yk_image *image, yk_module **module);
    yoke_status (*function)(yk_module *module, const yk_signature *signature,
                            yk_function **function, yk_function_limits *limits);
    void (*unload)(yk_module *module);

    /* A stream is in order, and only `await` orders it with others. One for copies gets no launch
     * or fill. `native` is NULL, or the application's own stream to use and not destroy. Closing
     * waits for the stream's work. */
    yoke_status (*stream_open)(yk_context *context, yk_stream_role role, void *native,
                               yk_stream **stream);
    void (*stream_close)(yk_stream *stream);

    yoke_status (*launch)(yk_stream *stream, const yk_launch *launch);
    yoke_status (*copy)(yk_stream *stream, const yk_copy *copy);
    yoke_status (*fill)(yk_stream *stream, const yk_fill *fill);

    /* A mark completes with all that is before it in the stream, and flushes that. Marks are made
     * often, so pool them. A mark is released before its stream closes, perhaps while a stream
     * still awaits it. `await` takes marks of the same context only, and does not block. `poll`
     * and `wait` return the fault of any work before the mark, and may overlap any other call. */
    yoke_status (*mark)(yk_stream *stream, bool timed, yk_mark **mark);
    yoke_status (*await)(yk_stream *stream, yk_mark *mark);
    yoke_status (*poll)(yk_mark *mark, bool *complete);
    yoke_status (*wait)(yk_mark *mark);
    /* Between two complete timed marks of one context; 0 if `end` completed first. Some drivers'
     * clocks wrap, so marks of two streams must be less than a minute apart. */
    yoke_status (*elapsed)(yk_mark *start, yk_mark *end, uint64_t *ns);
    void (*mark_release)(yk_mark *mark);

    /* Optional from here on. */

    /* For a device on the virtual clock: when the mark completes. It is never waited for. */
    uint64_t (*due)(yk_mark *mark);

    /* Whether this context's streams can copy from `source`, of the same backend. Enables it. */
    bool (*peer)(yk_context *context, yk_context *source);

    /* Device memory of which only parts exist, where `page_size` is not 0. Offsets and sizes are
     * multiples of that. `reserve` gives addresses, and `back` gives memory, of undefined contents,
     * to those from `at.offset` that have none. Work may span adjacent backings, and peers can copy
     * from them. `unback` ends one whole backing that no work uses, while work on the others may go
     * on. A few large backings are far cheaper than many small ones. */
    yoke_status (*reserve)(yk_context *context, size_t size, yk_memory *memory);
    yoke_status (*back)(yk_context *context, yk_memory at, size_t size, yk_backing **backing);
    void (*unback)(yk_context *context, yk_backing *backing);
    void (*unreserve)(yk_context *context, yk_memory memory, size_t size); /* None is backed. */

    /* A graph takes its place in a stream as a whole. Creating may give YOKE_ERROR_UNSUPPORTED, and
     * then the scheduler issues the nodes itself. Calls that take the same graph never overlap. */
    yoke_status (*graph_create)(yk_context *context, const yk_graph_node *nodes, size_t count,
                                yk_graph **graph);
    /* Replaces the launch of a launch node, for later launches of the graph. Where it is missing or
     * fails, create the graph again; after a failure the old one may only be destroyed. */
    yoke_status (*graph_update)(yk_graph *graph, size_t index, const yk_launch *launch);
    yoke_status (*graph_launch)(yk_stream *stream, yk_graph *graph);
    void (*graph_destroy)(yk_graph *graph); /* Its launches have finished. */

    /* Name the calls that this thread makes between them, for the vendor's profiler. They nest, and
     * are called only if the device is `profiled`. */
    void (*range_begin)(const char *name);
    void (*range_end)(void);

    /* Fills the handles; `stream` may be NULL. With a stream, it readies this thread to enqueue on
     * it; a backend with no native stream waits until the stream is idle. */
    yoke_status (*native)(yk_context *context, yk_stream *stream, yoke_native *native);
    /* Follows each `native` that had a stream and succeeded, on the same thread. */
    void (*native_end)(yk_stream *stream);
    /* What a native task gets for a buffer, where that is not its address. */
    void *(*native_memory)(yk_memory memory);
    /* Makes the application's allocation usable; `unwrap` undoes that and does not free it. Where
     * they are missing, such memory is refused. */
    yoke_status (*wrap)(yk_context *context, yk_memory_kind kind, void *native, size_t size,
                        yk_memory *memory);
    void (*unwrap)(yk_context *context, yk_memory memory);
    /* Waits for every stream that the process has on the device, the application's too. */
    yoke_status (*wait_all)(yk_context *context);
} yk_backend;

#endif
