/* Streams, and marks as pooled events. */
#include "backends/common/gpu/context.h"

#include <stdlib.h>

typedef struct yk_gpu_mark {
    yk_gpu_stream *stream;
    void *event;
    bool timed;
    struct yk_gpu_mark *next;
} yk_gpu_mark;

static yoke_status attach(yk_gpu_stream *stream) {
    const yk_gpu_context *context = stream->context;
    yk_gpu_binding owner = 0;
    yk_gpu_binding before;
    int code = yk_gpu_enter(context, &before);
    if (!code)
        code = stream->borrowed ? context->driver->stream_binding(stream->handle, &owner)
                                : context->driver->stream_create(&stream->handle);
    YK_TRY(yk_gpu_finish(context, before, code, "opening a stream"));
    if (owner && owner != context->binding)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "the native stream belongs to another device, or to a context other "
                         "than the device's primary one");
    return YOKE_SUCCESS;
}

yoke_status yk_gpu_stream_open(yk_context *context, yk_stream_role role, void *native,
                               yk_stream **stream) {
    (void)role; /* The driver picks the engine for each command. */
    yk_gpu_stream *opened = malloc(sizeof *opened);
    if (!opened)
        return yk_out_of_memory();
    *opened = (yk_gpu_stream){.context = (yk_gpu_context *)context,
                              .handle = native,
                              .borrowed = native != NULL,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    const yoke_status status = attach(opened);
    if (status)
        free(opened);
    else
        *stream = (yk_stream *)opened;
    return status;
}

void yk_gpu_stream_close(yk_stream *stream) {
    yk_gpu_stream *own = (yk_gpu_stream *)stream;
    const yk_gpu_driver *driver = own->context->driver;
    yk_gpu_binding before;
    const bool entered = !yk_gpu_enter(own->context, &before);
    if (entered)
        driver->stream_wait(own->handle);
    for (size_t timed = 0; timed < YK_COUNT(own->idle); timed++) {
        while (own->idle[timed]) {
            yk_gpu_mark *mark = own->idle[timed];
            own->idle[timed] = mark->next;
            if (entered)
                driver->event_destroy(mark->event);
            free(mark);
        }
    }
    if (entered && !own->borrowed)
        driver->stream_destroy(own->handle);
    yk_gpu_leave(own->context, before);
    pthread_mutex_destroy(&own->lock);
    free(own);
}

static int take_mark(yk_gpu_stream *stream, bool timed, yk_gpu_mark **taken) {
    pthread_mutex_lock(&stream->lock);
    *taken = stream->idle[timed];
    if (*taken)
        stream->idle[timed] = (*taken)->next;
    pthread_mutex_unlock(&stream->lock);
    if (*taken)
        return 0;

    yk_gpu_mark *mark = malloc(sizeof *mark);
    if (!mark)
        return YK_GPU_OUT_OF_MEMORY;
    *mark = (yk_gpu_mark){.stream = stream, .timed = timed};
    const int code = stream->context->driver->event_create(timed, &mark->event);
    if (code)
        free(mark);
    else
        *taken = mark;
    return code;
}

/* Recording the event again does not change what a stream already awaits. */
void yk_gpu_mark_release(yk_mark *mark) {
    yk_gpu_mark *own = (yk_gpu_mark *)mark;
    yk_gpu_stream *stream = own->stream;
    pthread_mutex_lock(&stream->lock);
    own->next = stream->idle[own->timed];
    stream->idle[own->timed] = own;
    pthread_mutex_unlock(&stream->lock);
}

yoke_status yk_gpu_record(yk_stream *stream, bool timed, yk_mark **mark) {
    yk_gpu_stream *own = (yk_gpu_stream *)stream;
    yk_gpu_mark *taken = NULL;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own->context, &before);
    if (!code)
        code = take_mark(own, timed, &taken);
    if (!code)
        code = own->context->driver->event_record(own->handle, taken->event);
    if (!code)
        *mark = (yk_mark *)taken;
    else if (taken)
        yk_gpu_mark_release((yk_mark *)taken);
    return yk_gpu_finish_series(own, before, code, "recording an event");
}

yoke_status yk_gpu_await(yk_stream *stream, yk_mark *mark) {
    const yk_gpu_stream *own = (yk_gpu_stream *)stream;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own->context, &before);
    if (!code)
        code = own->context->driver->event_await(own->handle, ((yk_gpu_mark *)mark)->event);
    return yk_gpu_finish(own->context, before, code, "making a stream wait for an event");
}

/* Any failure here loses the device, since nobody can tell which of the stream's work was done. */
static yoke_status finish_asking(const yk_gpu_mark *mark, yk_gpu_binding before, int code) {
    return yk_gpu_finish_series(mark->stream, before, code, "work on the device")
               ? YOKE_ERROR_DEVICE_LOST
               : YOKE_SUCCESS;
}

yoke_status yk_gpu_poll(yk_mark *mark, bool *complete) {
    const yk_gpu_mark *own = (yk_gpu_mark *)mark;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own->stream->context, &before);
    if (!code)
        code = own->stream->context->driver->event_query(own->event);
    /* CUDA writes out a kernel's printf at a wait, and not at a query. */
    if (!code && own->stream->context->prints)
        code = own->stream->context->driver->event_wait(own->event);
    *complete = code != YK_GPU_NOT_READY;
    return finish_asking(own, before, *complete ? code : 0);
}

yoke_status yk_gpu_wait(yk_mark *mark) {
    const yk_gpu_mark *own = (yk_gpu_mark *)mark;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own->stream->context, &before);
    if (!code)
        code = own->stream->context->driver->event_wait(own->event);
    return finish_asking(own, before, code);
}

yoke_status yk_gpu_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    const yk_gpu_mark *first = (yk_gpu_mark *)start;
    const yk_gpu_context *context = first->stream->context;
    float milliseconds = 0;
    yk_gpu_binding before;
    int code = yk_gpu_enter(context, &before);
    if (!code)
        code = context->driver->event_elapsed(first->event, ((yk_gpu_mark *)end)->event,
                                              &milliseconds);
    *ns = milliseconds > 0 ? (uint64_t)((double)milliseconds * 1e6) : 0;
    return yk_gpu_finish(context, before, code, "timing two events");
}
