#include "backends/level_zero/level_zero.h"

static yoke_status get_native(yk_context *opened, yk_stream *opened_stream, yoke_native *native) {
    const yk_ze_context *context = (const yk_ze_context *)opened;
    yk_ze_stream *stream = (yk_ze_stream *)opened_stream;
    if (stream)
        YK_TRY(yk_ze_order(stream));
    native->device = context->device->handle;
    native->context = context->handle;
    native->stream = stream ? stream->list : NULL;
    return YOKE_SUCCESS;
}

/* Wrapping holds nothing. */
static void unwrap(yk_context *context, yk_memory memory) {
    (void)context;
    (void)memory;
}

const yk_backend yk_level_zero_backend = {
    .name = "level_zero",
    .id = YOKE_BACKEND_LEVEL_ZERO,
    .compiler = &yk_ze_compiler,
    .enumerate = yk_ze_enumerate,
    .forget = yk_ze_forget,
    .open = yk_ze_open,
    .close = yk_ze_close,
    .alloc = yk_ze_alloc,
    .free = yk_ze_free,
    .load = yk_ze_module_load,
    .function = yk_ze_function,
    .unload = yk_ze_unload,
    .stream_open = yk_ze_stream_open,
    .stream_close = yk_ze_stream_close,
    .launch = yk_ze_launch,
    .copy = yk_ze_copy,
    .fill = yk_ze_fill,
    .mark = yk_ze_mark,
    .await = yk_ze_await,
    .poll = yk_ze_poll,
    .wait = yk_ze_wait,
    .elapsed = yk_ze_elapsed,
    .mark_release = yk_ze_mark_release,
    .peer = yk_ze_peer,
    .reserve = yk_ze_reserve,
    .back = yk_ze_back,
    .unback = yk_ze_unback,
    .unreserve = yk_ze_unreserve,
    .native = get_native,
    .wrap = yk_ze_wrap,
    .unwrap = unwrap,
};
