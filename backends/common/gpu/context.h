/* An open device, its streams, and making it current for the length of a call. */
#ifndef YK_GPU_CONTEXT_H
#define YK_GPU_CONTEXT_H

#include "backends/common/gpu/gpu.h"
#include "core/base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

typedef struct yk_gpu_context {
    const yk_gpu_driver *driver;
    int device;
    yk_gpu_binding binding;
    yk_gpu_limits limits;
    size_t page_size;
    atomic_bool prints;           /* It has loaded code that calls printf. */
    pthread_mutex_t backing_lock; /* Guards the rest. */
    LIST_HEAD(, yk_gpu_backing) backings;
    int *readers; /* The peers that copy from this device, and so may use its backings. */
    size_t reader_count, reader_capacity;
} yk_gpu_context;

typedef struct yk_gpu_stream {
    const yk_gpu_context *context;
    void *handle;
    bool borrowed;
    yk_gpu_binding before_native; /* What was current when a native task began. */
    pthread_mutex_t lock;         /* Guards `idle`. */
    struct yk_gpu_mark *idle[2];  /* Untimed and timed marks to use again. */
} yk_gpu_stream;

/* Where the calls of a copy or fill go: into a stream, or into a graph. */
typedef struct yk_gpu_sink {
    const yk_gpu_context *context;
    const yk_gpu_transfers *calls;
    void *place;
} yk_gpu_sink;

/* These return the driver's code, and need the device to be current. */
int yk_gpu_emit_copy(const yk_gpu_sink *sink, const yk_copy *copy);
int yk_gpu_emit_fill(const yk_gpu_sink *sink, const yk_fill *fill);
/* Lets the device `reader` use all of `source`'s backings, present and future. */
int yk_gpu_share_backings(yk_gpu_context *source, int reader);

static inline yk_gpu_sink yk_gpu_stream_sink(const yk_gpu_stream *stream) {
    return (yk_gpu_sink){stream->context, &stream->context->driver->transfers, stream->handle};
}

/* Makes the device current, and tells what was. yk_gpu_leave follows, even after a failure. */
static inline int yk_gpu_enter(const yk_gpu_context *context, yk_gpu_binding *before) {
    *before = 0;
    const int code = context->driver->current(before);
    if (code || *before == context->binding)
        return code;
    return context->driver->make_current(context->binding);
}

/* Gives the thread back its own device. One that had none keeps ours, which makes its next call
 * cheaper. */
static inline void yk_gpu_leave(const yk_gpu_context *context, yk_gpu_binding before) {
    if (before && before != context->binding)
        context->driver->make_current(before);
}

/* Leaves, and turns the code of the calls made inside into a status. */
static inline yoke_status yk_gpu_finish(const yk_gpu_context *context, yk_gpu_binding before,
                                        int code, const char *doing) {
    yk_gpu_leave(context, before);
    return code ? yk_gpu_fail(context->driver, code, doing) : YOKE_SUCCESS;
}

/* The same for work of several calls. The caller reuses the memory of a command that failed, so
 * the part of it that was enqueued is waited for. */
yoke_status yk_gpu_finish_series(const yk_gpu_stream *stream, yk_gpu_binding before, int code,
                                 const char *doing);

#endif
