#include "scheduler/execute/staging.h"

#include <stdlib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { CHUNK_SIZE = 2 << 20, SHORTEST_STREAMED = 512 << 10 };

/* A chunk is too small for memcpy to bypass the caches, though the whole copy is far larger than
 * they are. Stores that do bypass them save reading the destination first. */
static void copy_row(char *target, const char *source, size_t size) {
#ifdef __SSE2__
    if (size >= SHORTEST_STREAMED) {
        const size_t head = -(uintptr_t)target % sizeof(__m128i);
        memcpy(target, source, head);
        size_t done = head;
        for (; size - done >= sizeof(__m128i); done += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(target + done),
                             _mm_loadu_si128((const __m128i *)(source + done)));
        _mm_sfence();
        memcpy(target + done, source + done, size - done);
        return;
    }
#endif
    memcpy(target, source, size);
}

typedef struct yk_stager {
    struct yk_stager *next;
    yk_stream *stream;
    yk_memory pinned; /* Two chunks. */
    bool allocated;
} yk_stager;

void yk_copy_on_host(const yk_copy_end *to, const yk_copy_end *from, const size_t extent[3]) {
    char *target = to->memory.address + to->memory.offset;
    const char *source = from->memory.address + from->memory.offset;
    for (size_t slice = 0; slice < extent[2]; slice++) {
        for (size_t row = 0; row < extent[1]; row++)
            copy_row(target + slice * to->slice_pitch + row * to->row_pitch,
                     source + slice * from->slice_pitch + row * from->row_pitch, extent[0]);
    }
}

/* The piece of this number, which is at most a chunk; false past the last. */
static bool find_piece(const yk_copy *copy, size_t number, yk_copy *piece) {
    const size_t to_pitch[3] = {1, copy->to.row_pitch, copy->to.slice_pitch};
    const size_t from_pitch[3] = {1, copy->from.row_pitch, copy->from.slice_pitch};
    *piece = *copy;
    size_t room = CHUNK_SIZE;
    for (int axis = 0; axis < 3; axis++) {
        const size_t step = YK_MIN(room, copy->extent[axis]);
        const size_t steps = (copy->extent[axis] + step - 1) / step;
        const size_t start = number % steps * step;
        number /= steps;
        room /= step;
        piece->extent[axis] = YK_MIN(step, copy->extent[axis] - start);
        piece->to.memory.offset += start * to_pitch[axis];
        piece->from.memory.offset += start * from_pitch[axis];
    }
    return number == 0;
}

void yk_copy_share_on_host(const yk_copy *copy, _Atomic size_t *next) {
    yk_copy piece;
    while (find_piece(copy, (*next)++, &piece))
        yk_copy_on_host(&piece.to, &piece.from, piece.extent);
}

static void destroy_stager(const yk_worker *worker, yk_stager *stager) {
    if (stager->stream)
        worker->backend->stream_close(stager->stream);
    if (stager->allocated)
        worker->backend->free(worker->context, stager->pinned);
    free(stager);
}

void yk_stagers_destroy(yk_worker *worker) {
    for (yk_stager *stager = worker->stagers, *next = NULL; stager; stager = next) {
        next = stager->next;
        destroy_stager(worker, stager);
    }
}

static yoke_status take_stager(yk_worker *worker, yk_stager **taken) {
    yk_lock(worker->scheduler);
    yk_stager *stager = *taken = worker->stagers;
    if (stager)
        worker->stagers = stager->next;
    yk_unlock(worker->scheduler);
    if (stager)
        return YOKE_SUCCESS;
    stager = *taken = calloc(1, sizeof *stager);
    if (!stager)
        return yk_out_of_memory();
    yk_stream *stream = NULL;
    YK_TRY(worker->backend->stream_open(worker->context, YK_STREAM_COPY, NULL, &stream));
    stager->stream = stream;
    YK_TRY(worker->backend->alloc(worker->context, YK_MEMORY_PINNED, 2 * (size_t)CHUNK_SIZE,
                                  &stager->pinned));
    stager->allocated = true;
    return YOKE_SUCCESS;
}

typedef struct chunk {
    yk_memory memory;
    yk_copy piece;
    yk_mark *mark; /* While the link carries it. */
} chunk;

static yoke_status send(const yk_worker *worker, yk_stream *stream, chunk *slot, bool upload) {
    yk_copy copy = slot->piece;
    const yk_copy_end packed = yk_packed(slot->memory, worker->context, copy.extent);
    if (upload)
        yk_copy_on_host(&packed, &copy.from, copy.extent);
    *(upload ? &copy.from : &copy.to) = packed;
    YK_TRY(worker->backend->copy(stream, &copy));
    yk_mark *mark = NULL;
    YK_TRY(worker->backend->mark(stream, false, &mark));
    slot->mark = mark;
    return YOKE_SUCCESS;
}

static yoke_status collect(const yk_worker *worker, chunk *slot, bool upload) {
    if (!slot->mark)
        return YOKE_SUCCESS;
    const yoke_status status = worker->backend->wait(slot->mark);
    worker->backend->mark_release(slot->mark);
    slot->mark = NULL;
    if (!status && !upload) {
        const yk_copy_end packed = yk_packed(slot->memory, NULL, slot->piece.extent);
        yk_copy_on_host(&slot->piece.to, &packed, slot->piece.extent);
    }
    return status;
}

static yoke_status pipeline(const yk_worker *worker, const yk_stager *stager, const yk_copy *copy,
                            bool upload, _Atomic size_t *next) {
    chunk slots[2] = {{.memory = stager->pinned}, {.memory = stager->pinned}};
    slots[1].memory.offset += CHUNK_SIZE;
    yoke_status status = YOKE_SUCCESS;
    for (size_t turn = 0; !status; turn++) {
        chunk *slot = &slots[turn % 2];
        status = collect(worker, slot, upload);
        if (status || !find_piece(copy, (*next)++, &slot->piece))
            break;
        status = send(worker, stager->stream, slot, upload);
    }
    for (size_t i = 0; i < YK_COUNT(slots); i++) {
        const yoke_status collected = collect(worker, &slots[i], upload);
        status = collected ? collected : status;
    }
    return status;
}

yoke_status yk_stage_copy(yk_worker *worker, const yk_copy *copy, bool upload,
                          _Atomic size_t *next) {
    yk_stager *stager = NULL;
    yoke_status status = take_stager(worker, &stager);
    if (!status)
        status = pipeline(worker, stager, copy, upload, next);
    if (status) {
        if (stager)
            destroy_stager(worker, stager);
        return status;
    }
    yk_lock(worker->scheduler);
    stager->next = worker->stagers;
    worker->stagers = stager;
    yk_unlock(worker->scheduler);
    return YOKE_SUCCESS;
}
