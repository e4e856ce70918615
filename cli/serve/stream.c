/* Streams and marks, as the client asks for them. */
#include "cli/serve/internal.h"
#include "core/base/process.h"

#include <stdlib.h>

yoke_status serve_stream_open(server *self, yk_reader *fields) {
    serve_device *device = serve_read_device(self, fields);
    const yk_handle handle = {yk_read_integer(fields, UINT64_MAX), YK_HANDLE_STREAM};
    const yk_stream_role role = (yk_stream_role)yk_read_integer(fields, YK_STREAM_COPY);
    YK_TRY(yk_message_check(fields));
    serve_stream *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (serve_stream){handle, device, .role = role, .wake = PTHREAD_COND_INITIALIZER,
                           .duties = STAILQ_HEAD_INITIALIZER(made->duties)};
    yoke_status status = yk_handles_add(&self->handles, &made->handle);
    if (!status && (status = yk_thread_start(&made->reporter, "yoke-report", serve_report, made)))
        yk_handles_remove(&self->handles, &made->handle);
    if (status) {
        free(made);
        return status;
    }
    yk_stream *stream = NULL;
    if (!device->lost &&
        !serve_check(device, device->backend->stream_open(device->context, role, NULL, &stream)))
        made->stream = stream;
    return YOKE_SUCCESS;
}

/* Other streams' reporters may still hold its marks, which must end first. */
void serve_stream_destroy(serve_stream *stream) {
    serve_device *device = stream->device;
    server *self = device->server;
    yk_handles_remove(&self->handles, &stream->handle);
    pthread_mutex_lock(&self->lock);
    stream->closing = true;
    pthread_cond_signal(&stream->wake);
    pthread_mutex_unlock(&self->lock);
    pthread_join(stream->reporter, NULL);
    pthread_mutex_lock(&self->lock);
    if (device->clock && device->clock->stream == stream) {
        serve_mark_release(device->clock);
        device->clock = NULL;
    }
    while (stream->marks)
        pthread_cond_wait(&self->change, &self->lock);
    pthread_mutex_unlock(&self->lock);
    if (stream->stream)
        device->backend->stream_close(stream->stream);
    pthread_cond_destroy(&stream->wake);
    free(stream);
}

yoke_status serve_stream_close(server *self, yk_reader *fields) {
    serve_stream *stream = yk_handles_read(&self->handles, fields, YK_HANDLE_STREAM);
    YK_TRY(yk_message_check(fields));
    if (stream->client_marks)
        return yoke_fail(YOKE_ERROR_FORMAT, "the stream still has marks");
    serve_stream_destroy(stream);
    return YOKE_SUCCESS;
}

/* The duty takes a reference to its mark. */
static yoke_status assign(serve_stream *stream, serve_duty duty) {
    server *self = stream->device->server;
    serve_duty *made = malloc(sizeof *made);
    pthread_mutex_lock(&self->lock);
    duty.mark->references++;
    if (made) {
        *made = duty;
        STAILQ_INSERT_TAIL(&stream->duties, made, next);
    } else {
        serve_mark_release(duty.mark);
    }
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&stream->wake);
    return made ? YOKE_SUCCESS : yk_out_of_memory();
}

/* Without a reference yet. NULL if there is no memory. */
static serve_mark *add_mark(serve_stream *stream, bool timed) {
    serve_device *device = stream->device;
    serve_mark *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (serve_mark){.stream = stream, .timed = timed};
    yk_mark *mark = NULL;
    if (!device->lost && !serve_check(device, device->backend->mark(stream->stream, timed, &mark)))
        made->mark = mark;
    stream->marks++;
    return made;
}

yoke_status serve_then(serve_stream *stream, serve_duty duty) {
    duty.mark = add_mark(stream, false);
    return duty.mark ? assign(stream, duty) : yk_out_of_memory();
}

yoke_status serve_add_mark(server *self, yk_reader *fields) {
    serve_stream *stream = yk_handles_read(&self->handles, fields, YK_HANDLE_STREAM);
    const yk_handle handle = {yk_read_integer(fields, UINT64_MAX), YK_HANDLE_MARK};
    const bool timed = yk_read_integer(fields, true);
    YK_TRY(yk_message_check(fields));
    serve_mark *made = add_mark(stream, timed);
    if (!made)
        return yk_out_of_memory();
    made->handle = handle;
    const yoke_status status = yk_handles_add(&self->handles, &made->handle);
    made->references = !status;
    stream->client_marks += !status;
    const yoke_status assigned = assign(stream, (serve_duty){.kind = DUTY_REPORT, .mark = made});
    return status ? status : assigned;
}

/* The client must get the bytes that the other stream has fetched before it hears of what follows.
 */
yoke_status serve_await(server *self, yk_reader *fields) {
    serve_stream *stream = yk_handles_read(&self->handles, fields, YK_HANDLE_STREAM);
    serve_mark *mark = yk_handles_read(&self->handles, fields, YK_HANDLE_MARK);
    YK_TRY(yk_message_check(fields));
    serve_device *device = stream->device;
    if (mark->stream->device != device)
        return yoke_fail(YOKE_ERROR_FORMAT, "the mark is another device's");
    if (!device->lost)
        serve_check(device, device->backend->await(stream->stream, mark->mark));
    return assign(stream, (serve_duty){.kind = DUTY_FOLLOW, .mark = mark});
}

void serve_mark_forget(serve_mark *mark) {
    server *self = mark->stream->device->server;
    yk_handles_remove(&self->handles, &mark->handle);
    mark->stream->client_marks--;
    pthread_mutex_lock(&self->lock);
    serve_mark_release(mark);
    pthread_mutex_unlock(&self->lock);
}

yoke_status serve_release(server *self, yk_reader *fields) {
    serve_mark *mark = yk_handles_read(&self->handles, fields, YK_HANDLE_MARK);
    YK_TRY(yk_message_check(fields));
    serve_mark_forget(mark);
    return YOKE_SUCCESS;
}
