/* Streams and marks of a remote device. Nothing that is enqueued waits for the server. */
#include "backends/remote/remote.h"

#include <stdlib.h>

typedef struct remote_stream {
    yk_link *link;
    uint64_t number;
    yk_arrears arrears; /* Under the link's lock. */
    bool unmarked;      /* Work follows its last mark. */
} remote_stream;

yoke_status yk_remote_stream_open(yk_context *context, yk_stream_role role, void *native,
                                  yk_stream **stream) {
    const yk_remote_device *device = (yk_remote_device *)context;
    if (native)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a remote device has no native streams here");
    remote_stream *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (remote_stream){device->link, .number = yk_link_new_number(device->link)};
    yk_writer *writer = yk_link_begin(device->link, YK_DO_STREAM_OPEN);
    yk_write_integer(writer, device->index);
    yk_write_integer(writer, made->number);
    yk_write_integer(writer, role);
    const yoke_status status = yk_link_post(device->link);
    if (status)
        free(made);
    else
        *stream = (yk_stream *)made;
    return status;
}

void yk_remote_stream_close(yk_stream *stream) {
    remote_stream *own = (remote_stream *)stream;
    yk_link *link = own->link;
    yk_mark *last = NULL;
    const bool failed = own->unmarked && !link->broken && yk_remote_add_mark(stream, false, &last);
    if (last)
        yk_remote_mark_release(last);
    pthread_mutex_lock(&link->lock);
    if (failed)
        yk_link_stop(link, YOKE_ERROR_OUT_OF_MEMORY);
    while (!link->broken && (link->stopping || own->arrears.reported < own->arrears.issued))
        pthread_cond_wait(&link->news, &link->lock);
    pthread_mutex_unlock(&link->lock);
    yk_link_tell(link, YK_DO_STREAM_CLOSE, own->number);
    free(own);
}

static yk_writer *begin(remote_stream *stream, yk_message_kind kind) {
    stream->unmarked = kind != YK_DO_MARK;
    yk_writer *writer = yk_link_begin(stream->link, kind);
    yk_write_integer(writer, stream->number);
    return writer;
}

/* Under the lock. If it is false, the link has stopped and the object stays the caller's. */
static bool expect(remote_stream *stream, yk_promise *promise, yk_handle_kind kind,
                   yk_writer *writer) {
    *promise = (yk_promise){
        {yk_link_new_number(stream->link), kind}, &stream->arrears, stream->arrears.issued++};
    yk_write_integer(writer, promise->handle.number);
    return yk_link_expect(stream->link, &promise->handle);
}

static void write_place(yk_writer *writer, yk_memory memory) {
    const yk_remote_memory *own = memory.handle;
    yk_write_integer(writer, own ? own->number : 0);
    yk_write_integer(writer, own ? own->start + memory.offset : 0);
}

yoke_status yk_remote_launch(yk_stream *stream, const yk_launch *launch) {
    remote_stream *own = (remote_stream *)stream;
    const yk_remote_function *function = (yk_remote_function *)launch->function;
    yk_writer *writer = begin(own, YK_DO_LAUNCH);
    yk_write_integer(writer, function->module);
    yk_write_integer(writer, function->index);
    yk_shape_write(writer, launch);
    yk_write_integer(writer, launch->value_count);
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        yk_write_integer(writer, value->kind);
        if (value->kind == YK_VALUE_MEMORY)
            write_place(writer, value->memory);
        if (value->kind == YK_VALUE_BYTES)
            yk_write_bytes(writer, value->bytes, value->size);
        else
            yk_write_integer(writer, value->size);
    }
    return yk_link_post(own->link);
}

yoke_status yk_remote_fill(yk_stream *stream, const yk_fill *fill) {
    remote_stream *own = (remote_stream *)stream;
    yk_writer *writer = begin(own, YK_DO_FILL);
    write_place(writer, fill->to);
    yk_write_integer(writer, fill->size);
    yk_write_bytes(writer, fill->pattern, fill->pattern_size);
    return yk_link_post(own->link);
}

static bool is_here(const yk_copy_end *end) {
    return !end->owner || end->memory.kind == YK_MEMORY_PINNED;
}

static yk_rows rows_of(const yk_copy_end *end, const size_t extent[3]) {
    return (yk_rows){end->memory.address + end->memory.offset,
                     end->row_pitch,
                     end->slice_pitch,
                     {extent[0], extent[1], extent[2]}};
}

static yk_writer *begin_copy(remote_stream *stream, yk_message_kind kind, const yk_copy *copy) {
    yk_writer *writer = begin(stream, kind);
    for (size_t axis = 0; axis < 3; axis++)
        yk_write_integer(writer, copy->extent[axis]);
    const yk_copy_end *const ends[] = {&copy->to, &copy->from};
    for (size_t i = 0; i < YK_COUNT(ends); i++) {
        if (is_here(ends[i]))
            continue;
        write_place(writer, ends[i]->memory);
        yk_write_integer(writer, ends[i]->row_pitch);
        yk_write_integer(writer, ends[i]->slice_pitch);
    }
    return writer;
}

static yoke_status download(remote_stream *stream, const yk_copy *copy) {
    yk_download *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (yk_download){.to = rows_of(&copy->to, copy->extent)};
    yk_writer *writer = begin_copy(stream, YK_DO_DOWNLOAD, copy);
    if (expect(stream, &made->promise, YK_HANDLE_DOWNLOAD, writer))
        TAILQ_INSERT_TAIL(&stream->link->downloads, made, next);
    else
        free(made);
    return yk_link_post(stream->link);
}

yoke_status yk_remote_copy(yk_stream *stream, const yk_copy *copy) {
    remote_stream *own = (remote_stream *)stream;
    yk_link *link = own->link;
    if (is_here(&copy->to))
        return download(own, copy);
    begin_copy(own, is_here(&copy->from) ? YK_DO_UPLOAD : YK_DO_COPY, copy);
    if (is_here(&copy->from) && !link->stopping) {
        link->open->upload = rows_of(&copy->from, copy->extent);
        link->open->upload_number = yk_link_new_number(link);
    }
    return yk_link_post(link);
}

/* Until it is reported it belongs to the link, which frees what is left at its end. */
yoke_status yk_remote_add_mark(yk_stream *stream, bool timed, yk_mark **mark) {
    remote_stream *own = (remote_stream *)stream;
    yk_remote_mark *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->link = own->link;
    yk_writer *writer = begin(own, YK_DO_MARK);
    const bool expected = expect(own, &made->promise, YK_HANDLE_MARK, writer);
    yk_write_integer(writer, timed);
    const yoke_status status = yk_link_post(own->link);
    if (!expected)
        free(made);
    else if (!status)
        *mark = (yk_mark *)made;
    return status;
}

yoke_status yk_remote_await(yk_stream *stream, yk_mark *mark) {
    remote_stream *own = (remote_stream *)stream;
    yk_write_integer(begin(own, YK_DO_AWAIT), ((yk_remote_mark *)mark)->promise.handle.number);
    return yk_link_post(own->link);
}

yoke_status yk_remote_poll(yk_mark *mark, bool *complete) {
    const yk_remote_mark *own = (yk_remote_mark *)mark;
    const bool broken = own->link->broken;
    *complete = own->reported;
    if (!*complete)
        return broken ? yk_link_lost(own->link) : YOKE_SUCCESS;
    return own->fault ? yoke_fail(YOKE_ERROR_DEVICE_LOST, "%s", own->fault) : YOKE_SUCCESS;
}

yoke_status yk_remote_wait(yk_mark *mark) {
    const yk_remote_mark *own = (yk_remote_mark *)mark;
    yk_link *link = own->link;
    pthread_mutex_lock(&link->lock);
    while (!own->reported && !link->broken)
        pthread_cond_wait(&link->news, &link->lock);
    pthread_mutex_unlock(&link->lock);
    return yk_remote_poll(mark, &(bool){false});
}

/* The server reports when each timed mark completed, so this needs no round trip. */
yoke_status yk_remote_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    const uint64_t start_ns = ((yk_remote_mark *)start)->time_ns;
    const uint64_t end_ns = ((yk_remote_mark *)end)->time_ns;
    if (!start_ns || !end_ns)
        return yoke_fail(YOKE_ERROR_DRIVER, "the server's driver did not time the work");
    *ns = end_ns - YK_MIN(start_ns, end_ns);
    return YOKE_SUCCESS;
}

void yk_remote_mark_release(yk_mark *mark) {
    yk_remote_mark *own = (yk_remote_mark *)mark;
    yk_link *link = own->link;
    yk_link_tell(link, YK_DO_RELEASE, own->promise.handle.number);
    pthread_mutex_lock(&link->lock);
    own->released = true;
    if (own->reported) {
        free(own->fault);
        free(own);
    }
    pthread_mutex_unlock(&link->lock);
}
