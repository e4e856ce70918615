/* Fills and copies. Bytes from or for the client pass through chunks, which the stream's reporter
 * frees, so that the link and the device work at the same time. */
#include "cli/serve/internal.h"

#include <string.h>

/* Other streams get a word in between two. */
enum { LENT_PIECE = 4 << 20 };

yoke_status serve_fill(server *self, yk_reader *fields) {
    const serve_stream *stream = yk_handles_read(&self->handles, fields, YK_HANDLE_STREAM);
    yk_fill fill = {0};
    size_t room = 0;
    const serve_memory *memory = serve_read_place(self, fields, &fill.to, &room);
    fill.size = yk_read_integer(fields, room);
    const char *pattern = yk_read_bytes(fields, &fill.pattern_size);
    YK_TRY(yk_message_check(fields));
    _Alignas(16) char aligned[YOKE_MAX_PATTERN_SIZE];
    if (!memory || memory->device != stream->device || stream->role != YK_STREAM_COMPUTE ||
        !fill.size || __builtin_popcountll(fill.pattern_size) != 1 ||
        fill.pattern_size > sizeof aligned || (fill.size | fill.to.offset) % fill.pattern_size)
        return yoke_fail(YOKE_ERROR_FORMAT, "the stream cannot make such a fill");
    fill.pattern = memcpy(aligned, pattern, fill.pattern_size);
    if (!stream->device->lost)
        serve_check(stream->device, stream->device->backend->fill(stream->stream, &fill));
    return YOKE_SUCCESS;
}

static serve_stream *read_start(server *self, yk_reader *fields, yk_copy *copy) {
    serve_stream *stream = yk_handles_read(&self->handles, fields, YK_HANDLE_STREAM);
    *copy = (yk_copy){0};
    size_t size = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        copy->extent[axis] = yk_read_integer(fields, SIZE_MAX);
        fields->malformed |= __builtin_mul_overflow(size, copy->extent[axis], &size) || !size;
    }
    return stream;
}

static yk_context *owner_of(const serve_device *device, yk_memory memory) {
    return memory.kind == YK_MEMORY_HOST ? NULL : device->context;
}

/* All of it lies in one allocation, of the stream's device or, if it is to be read, of a peer. */
static void read_end(const serve_stream *stream, yk_reader *fields, const size_t extent[3],
                     bool may_be_peer, yk_copy_end *end) {
    if (fields->malformed)
        return;
    const serve_device *device = stream->device;
    size_t room = 0;
    const serve_memory *memory = serve_read_place(device->server, fields, &end->memory, &room);
    end->row_pitch = yk_read_integer(fields, INT64_MAX);
    end->slice_pitch = yk_read_integer(fields, INT64_MAX);
    size_t rows = 0;
    size_t slices = 0;
    fields->malformed |= !memory || !end->row_pitch || !end->slice_pitch ||
                         __builtin_mul_overflow(extent[1] - 1, end->row_pitch, &rows) ||
                         __builtin_mul_overflow(extent[2] - 1, end->slice_pitch, &slices) ||
                         extent[0] > room || rows > room - extent[0] ||
                         slices > room - extent[0] - rows ||
                         extent[0] * extent[1] * extent[2] > room;
    if (fields->malformed)
        return;
    fields->malformed = memory->device != device &&
                        !(may_be_peer && device->peers[memory->device - device->server->devices]);
    end->owner = owner_of(memory->device, end->memory);
}

yoke_status serve_copy(server *self, yk_reader *fields) {
    yk_copy copy;
    const serve_stream *stream = read_start(self, fields, &copy);
    read_end(stream, fields, copy.extent, false, &copy.to);
    read_end(stream, fields, copy.extent, true, &copy.from);
    YK_TRY(yk_message_check(fields));
    if (!stream->device->lost)
        serve_check(stream->device, stream->device->backend->copy(stream->stream, &copy));
    return YOKE_SUCCESS;
}

/* A part of a transfer that fits a chunk: whole slices, whole rows, or a part of one row. */
typedef struct piece {
    yk_copy_end end;
    size_t extent[3];
    size_t size;
} piece;

/* Pieces are numbered in the order of their bytes. False past the last. */
static bool find_piece(const yk_copy_end *whole, const size_t extent[3], size_t number,
                       piece *found) {
    const size_t pitches[3] = {1, whole->row_pitch, whole->slice_pitch};
    *found = (piece){*whole, .size = 1};
    size_t room = CHUNK_SIZE;
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t step = YK_MAX(YK_MIN(room, extent[axis]), 1);
        const size_t steps = YK_MAX((extent[axis] + step - 1) / step, 1);
        const size_t start = number % steps * step;
        number /= steps;
        room /= step;
        found->extent[axis] = YK_MIN(step, extent[axis] - start);
        found->size *= found->extent[axis];
        found->end.memory.offset += start * pitches[axis];
    }
    return number == 0;
}

static void copy_piece(const serve_stream *stream, const piece *part, const serve_chunk *chunk,
                       bool upload) {
    serve_device *device = stream->device;
    const yk_copy_end packed = {chunk->memory, owner_of(device, chunk->memory), part->extent[0],
                                part->extent[0] * part->extent[1]};
    const yk_copy copy = {upload ? part->end : packed,
                          upload ? packed : part->end,
                          {part->extent[0], part->extent[1], part->extent[2]}};
    serve_check(device, device->backend->copy(stream->stream, &copy));
}

static yoke_status skip(yk_channel *in, size_t size) {
    char ignored[YK_CHANNEL_BUFFER];
    for (size_t step = 0; size; size -= step) {
        step = YK_MIN(size, sizeof ignored);
        YK_TRY(yk_channel_read(in, ignored, step));
    }
    return YOKE_SUCCESS;
}

static yoke_status upload_piece(server *self, serve_stream *stream, const piece *part) {
    serve_chunk *chunk = serve_chunk_take(stream->device);
    if (!chunk)
        return skip(&self->in, part->size);
    const yoke_status status =
        yk_channel_read(&self->in, chunk->memory.address + chunk->memory.offset, part->size);
    if (!status)
        copy_piece(stream, part, chunk, true);
    const yoke_status queued =
        serve_then(stream, (serve_duty){.kind = DUTY_RECLAIM, .chunk = chunk});
    return status ? status : queued;
}

yoke_status serve_upload(server *self, yk_reader *fields) {
    yk_copy copy;
    serve_stream *stream = read_start(self, fields, &copy);
    read_end(stream, fields, copy.extent, false, &copy.to);
    YK_TRY(yk_message_check(fields));
    piece part;
    for (size_t number = 0; find_piece(&copy.to, copy.extent, number, &part); number++)
        YK_TRY(upload_piece(self, stream, &part));
    return YOKE_SUCCESS;
}

void serve_await_lent(server *self) {
    if (!self->lent)
        return;
    pthread_mutex_lock(&self->lock);
    while (self->lent)
        pthread_cond_wait(&self->change, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

/* On a CPU, copying a long row into chunks would take the cores that the link needs. */
static yoke_status lend(serve_stream *stream, const yk_copy *copy, serve_duty duty) {
    server *self = stream->device->server;
    const yk_memory *memory = &copy->from.memory;
    for (size_t done = 0; done < copy->extent[0]; done += duty.size) {
        duty.bytes = memory->address + memory->offset + done;
        duty.size = YK_MIN(copy->extent[0] - done, (size_t)LENT_PIECE);
        self->lent++;
        YK_TRY(serve_then(stream, duty));
    }
    return YOKE_SUCCESS;
}

yoke_status serve_download(server *self, yk_reader *fields) {
    yk_copy copy;
    serve_stream *stream = read_start(self, fields, &copy);
    read_end(stream, fields, copy.extent, false, &copy.from);
    serve_duty duty = {.kind = DUTY_SEND, .download = yk_read_integer(fields, UINT64_MAX)};
    YK_TRY(yk_message_check(fields));
    if (!copy.from.owner && copy.extent[0] >= LENT_PIECE && copy.extent[1] * copy.extent[2] == 1)
        return lend(stream, &copy, duty);
    piece part;
    for (size_t number = 0; find_piece(&copy.from, copy.extent, number, &part); number++) {
        duty.chunk = serve_chunk_take(stream->device);
        duty.size = part.size;
        duty.bytes = duty.chunk ? duty.chunk->memory.address + duty.chunk->memory.offset : NULL;
        if (duty.chunk)
            copy_piece(stream, &part, duty.chunk, false);
        YK_TRY(serve_then(stream, duty));
        if (!duty.chunk)
            break;
    }
    return YOKE_SUCCESS;
}
