/* The host: kernels and C functions on a pool of threads, in ordinary memory. */
#include "backends/host/compiler.h"
#include "backends/host/describe.h"
#include "backends/host/pages.h"
#include "backends/host/stream.h"
#include "core/base/error.h"

#include <stdlib.h>

/* One thread cannot submit small launches fast enough to keep more streams busy. */
enum { MOST_STREAMS = 16 };

static yoke_status host_open(void *device, yk_context **context, yk_traits *traits) {
    (void)device;
    yk_host_context *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (yk_host_context){.lock = PTHREAD_MUTEX_INITIALIZER};
    const yoke_status status = yk_executor_init(&made->executor);
    if (status) {
        free(made);
        return status;
    }
    *traits =
        (yk_traits){.host_memory = true,
                    .direct_copies = true,
                    .page_size = yk_host_page_size(),
                    .streams = YK_MIN(yk_thread_pool_size(made->executor.pool), MOST_STREAMS)};
    *context = (yk_context *)made;
    return YOKE_SUCCESS;
}

static void host_close(yk_context *context) {
    yk_host_context *host = (yk_host_context *)context;
    yk_executor_destroy(&host->executor);
    yk_host_streams_destroy(host);
    free(host);
}

static yoke_status host_native(yk_context *context, yk_stream *stream, yoke_native *native) {
    (void)context;
    native->backend = YOKE_BACKEND_HOST;
    native->device = native->context = native->stream = NULL;
    return stream ? yk_host_stream_drain(stream) : YOKE_SUCCESS;
}

extern const yk_backend yk_host_backend;
const yk_backend yk_host_backend = {
    .name = "host",
    .id = YOKE_BACKEND_HOST,
    .compiler = &yk_host_compiler,
    .enumerate = yk_host_enumerate,
    .open = host_open,
    .close = host_close,
    .free_memory = yk_host_free_memory,
    .alloc = yk_host_alloc,
    .free = yk_host_free,
    .load = yk_host_load,
    .function = yk_host_function_of,
    .unload = yk_host_unload,
    .stream_open = yk_host_stream_open,
    .stream_close = yk_host_stream_close,
    .launch = yk_host_launch,
    .copy = yk_host_copy,
    .fill = yk_host_fill,
    .mark = yk_host_mark,
    .await = yk_host_await,
    .poll = yk_host_poll,
    .wait = yk_host_wait,
    .elapsed = yk_host_elapsed,
    .mark_release = yk_host_mark_release,
    .reserve = yk_host_reserve,
    .back = yk_host_back,
    .unback = yk_host_unback,
    .unreserve = yk_host_unreserve,
    .native = host_native,
    .wrap = yk_host_wrap,
    .unwrap = yk_host_unwrap,
};
