#include "backends/host/stream.h"

#include "backends/host/backlog.h"
#include "core/base/error.h"
#include "core/base/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A stream's marks are numbered from 1. */
typedef struct point {
    yk_host_stream *stream;
    uint64_t number;
} point;

typedef struct host_mark {
    point point;
    uint64_t time_ns;
    struct host_mark *next;
} host_mark;

typedef enum record_kind { LAUNCH, COPY, FILL, MARK, AWAIT } record_kind;

typedef struct record {
    record_kind kind;
    alignas(16) char payload[];
} record;

_Static_assert(sizeof(record) + sizeof(yk_host_call) <= YK_BACKLOG_MAX_RECORD, "a launch must fit");

typedef struct fill_payload {
    yk_fill fill;
    char pattern[YOKE_MAX_PATTERN_SIZE];
} fill_payload;

struct yk_host_stream {
    yk_thread_pool_source source;
    yk_host_context *context;
    yk_host_stream *next;
    yk_stream_role role;
    bool open;
    yk_backlog backlog;

    alignas(YK_CACHE_LINE) uint64_t marks_made;
    pthread_mutex_t lock; /* Guards `spare_marks`, and changes of `wanted`. */
    pthread_cond_t advanced;
    host_mark *spare_marks;

    alignas(YK_CACHE_LINE) _Atomic uint64_t marks_reached;
    _Atomic uint64_t wanted; /* The first mark that a sleeping thread waits for. */
    _Atomic bool awaited;    /* Another stream is blocked on one of its marks. */
    _Atomic uint64_t first_failed_mark;
};

static yk_thread_pool *pool_of(const yk_host_stream *stream) {
    return stream->context->executor.pool;
}

static bool reached(point at) {
    return at.stream->marks_reached >= at.number;
}

static void reach_mark(yk_host_stream *stream, host_mark *timed) {
    if (timed)
        timed->time_ns = yk_now_ns();
    if (++stream->marks_reached >= stream->wanted) {
        pthread_mutex_lock(&stream->lock);
        stream->wanted = UINT64_MAX;
        pthread_mutex_unlock(&stream->lock);
        pthread_cond_broadcast(&stream->advanced);
    }
    if (stream->awaited && atomic_exchange(&stream->awaited, false))
        yk_thread_pool_wake_all(pool_of(stream));
}

static bool is_blocked(const record *next) {
    if (next->kind != AWAIT)
        return false;
    const point at = *(const point *)next->payload;
    if (reached(at))
        return false;
    at.stream->awaited = true;
    return !reached(at);
}

static void perform(yk_host_stream *stream, record *next) {
    yk_executor *executor = &stream->context->executor;
    const unsigned thread = stream->source.thread;
    void *payload = next->payload;
    switch (next->kind) {
    case LAUNCH:
        if (!yk_executor_launch(executor, thread, payload) &&
            stream->first_failed_mark == UINT64_MAX)
            stream->first_failed_mark = stream->marks_reached + 1;
        break;
    case COPY:
        yk_executor_copy(executor, thread, payload);
        break;
    case FILL:
        yk_executor_fill(executor, thread, payload);
        break;
    case MARK:
        reach_mark(stream, *(host_mark **)payload);
        break;
    case AWAIT:
        break;
    }
}

static bool ready(yk_thread_pool_source *source) {
    const record *next = yk_backlog_peek(&((yk_host_stream *)source)->backlog, true);
    return next && !is_blocked(next);
}

static void serve(yk_thread_pool_source *source) {
    yk_host_stream *stream = (yk_host_stream *)source;
    record *next = yk_backlog_peek(&stream->backlog, false);
    if (!next || is_blocked(next))
        return;
    stream->context->executor.serving++;
    do {
        perform(stream, next);
        yk_backlog_pop(&stream->backlog);
        next = yk_backlog_peek(&stream->backlog, false);
    } while (next && !is_blocked(next));
    stream->context->executor.serving--;
}

/* Streams for computing take the threads from the first, and those for copies from the last. */
static yoke_status add_stream(yk_host_context *context, yk_stream_role role) {
    yk_host_stream *stream = aligned_alloc(YK_CACHE_LINE, sizeof *stream);
    if (!stream)
        return yk_out_of_memory();
    const unsigned threads = yk_thread_pool_size(context->executor.pool);
    const unsigned turn = context->stream_count[role] % threads;
    *stream = (yk_host_stream){
        .source = {ready, serve, role == YK_STREAM_COMPUTE ? turn : threads - 1 - turn, NULL},
        .context = context,
        .next = context->streams,
        .role = role,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .advanced = PTHREAD_COND_INITIALIZER,
        .wanted = UINT64_MAX,
        .first_failed_mark = UINT64_MAX};
    const yoke_status status = yk_backlog_init(&stream->backlog);
    if (status) {
        free(stream);
        return status;
    }
    context->stream_count[role]++;
    context->streams = stream;
    yk_thread_pool_add(context->executor.pool, &stream->source);
    return YOKE_SUCCESS;
}

yoke_status yk_host_stream_open(yk_context *context, yk_stream_role role, void *native,
                                yk_stream **stream) {
    if (native)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the host has no native streams");
    yk_host_context *host = (yk_host_context *)context;
    pthread_mutex_lock(&host->lock);
    yk_host_stream *found = host->streams;
    while (found && (found->open || found->role != role || found->first_failed_mark != UINT64_MAX))
        found = found->next;
    const yoke_status status = found ? YOKE_SUCCESS : add_stream(host, role);
    if (!status) {
        found = found ? found : host->streams;
        found->open = true;
        *stream = (yk_stream *)found;
    }
    pthread_mutex_unlock(&host->lock);
    return status;
}

void yk_host_streams_destroy(yk_host_context *context) {
    while (context->streams) {
        yk_host_stream *stream = context->streams;
        context->streams = stream->next;
        while (stream->spare_marks) {
            host_mark *mark = stream->spare_marks;
            stream->spare_marks = mark->next;
            free(mark);
        }
        yk_backlog_destroy(&stream->backlog);
        free(stream);
    }
}

static yoke_status reserve(yk_host_stream *stream, record_kind kind, size_t size, bool shared,
                           void **payload) {
    yk_thread_pool *pool = pool_of(stream);
    YK_TRY(shared ? yk_thread_pool_start_all(pool)
                  : yk_thread_pool_start(pool, stream->source.thread));
    record *made = yk_backlog_reserve(&stream->backlog, sizeof *made + size);
    if (!made)
        return yk_out_of_memory();
    made->kind = kind;
    *payload = made->payload;
    return YOKE_SUCCESS;
}

static yoke_status publish(yk_host_stream *stream, size_t size) {
    yk_backlog_publish(&stream->backlog, sizeof(record) + size);
    yk_thread_pool_wake(pool_of(stream), stream->source.thread);
    return YOKE_SUCCESS;
}

yoke_status yk_host_launch(yk_stream *stream, const yk_launch *launch) {
    yk_host_stream *host = (yk_host_stream *)stream;
    const bool shared = launch->count[0] > 1 || launch->count[1] > 1 || launch->count[2] > 1;
    void *call = NULL;
    YK_TRY(reserve(host, LAUNCH, sizeof(yk_host_call), shared, &call));
    return publish(host, yk_host_call_pack(launch, call));
}

yoke_status yk_host_copy(yk_stream *stream, const yk_copy *copy) {
    yk_host_stream *host = (yk_host_stream *)stream;
    void *payload = NULL;
    YK_TRY(reserve(host, COPY, sizeof *copy, yk_copy_size(copy) >= YK_SHARED_BYTES, &payload));
    memcpy(payload, copy, sizeof *copy);
    return publish(host, sizeof *copy);
}

yoke_status yk_host_fill(yk_stream *stream, const yk_fill *fill) {
    yk_host_stream *host = (yk_host_stream *)stream;
    void *payload = NULL;
    YK_TRY(reserve(host, FILL, sizeof(fill_payload), fill->size >= YK_SHARED_BYTES, &payload));
    fill_payload *kept = payload;
    kept->fill = *fill;
    kept->fill.pattern = memcpy(kept->pattern, fill->pattern, fill->pattern_size);
    return publish(host, sizeof *kept);
}

static yoke_status enqueue_mark(yk_host_stream *stream, host_mark *timed, point *at) {
    void *payload = NULL;
    YK_TRY(reserve(stream, MARK, sizeof(host_mark *), false, &payload));
    *(host_mark **)payload = timed;
    *at = (point){stream, ++stream->marks_made};
    return publish(stream, sizeof(host_mark *));
}

/* A reused mark may still be queued from its last use. That stamps it first, and so does no harm.
 */
yoke_status yk_host_mark(yk_stream *stream, bool timed, yk_mark **mark) {
    yk_host_stream *host = (yk_host_stream *)stream;
    pthread_mutex_lock(&host->lock);
    host_mark *made = host->spare_marks;
    if (made)
        host->spare_marks = made->next;
    pthread_mutex_unlock(&host->lock);
    made = made ? made : malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->point.stream = host;
    const yoke_status status = enqueue_mark(host, timed ? made : NULL, &made->point);
    if (status)
        yk_host_mark_release((yk_mark *)made);
    else
        *mark = (yk_mark *)made;
    return status;
}

void yk_host_mark_release(yk_mark *mark) {
    host_mark *spare = (host_mark *)mark;
    yk_host_stream *stream = spare->point.stream;
    pthread_mutex_lock(&stream->lock);
    spare->next = stream->spare_marks;
    stream->spare_marks = spare;
    pthread_mutex_unlock(&stream->lock);
}

yoke_status yk_host_await(yk_stream *stream, yk_mark *mark) {
    yk_host_stream *host = (yk_host_stream *)stream;
    const point at = ((host_mark *)mark)->point;
    if (at.stream == host || reached(at))
        return YOKE_SUCCESS;
    void *payload = NULL;
    YK_TRY(reserve(host, AWAIT, sizeof at, false, &payload));
    *(point *)payload = at;
    return publish(host, sizeof at);
}

static yoke_status outcome(point at) {
    if (at.number < at.stream->first_failed_mark)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY,
                     "the host ran out of memory for a kernel's local or private variables");
}

yoke_status yk_host_poll(yk_mark *mark, bool *complete) {
    const point at = ((host_mark *)mark)->point;
    *complete = reached(at);
    return *complete ? outcome(at) : YOKE_SUCCESS;
}

static yoke_status wait_for(point at) {
    yk_host_stream *stream = at.stream;
    uint64_t deadline = 0;
    while (!reached(at) && yk_thread_pool_spin(pool_of(stream), true, &deadline))
        continue;
    if (reached(at))
        return outcome(at);
    pthread_mutex_lock(&stream->lock);
    for (;;) {
        if (at.number < stream->wanted)
            stream->wanted = at.number;
        if (reached(at))
            break;
        pthread_cond_wait(&stream->advanced, &stream->lock);
    }
    pthread_mutex_unlock(&stream->lock);
    return outcome(at);
}

yoke_status yk_host_wait(yk_mark *mark) {
    return wait_for(((host_mark *)mark)->point);
}

yoke_status yk_host_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    const uint64_t first = ((host_mark *)start)->time_ns;
    const uint64_t last = ((host_mark *)end)->time_ns;
    *ns = last > first ? last - first : 0;
    return YOKE_SUCCESS;
}

/* Closing must not fail, so without memory for a mark it sleeps until the backlog has shrunk. */
yoke_status yk_host_stream_drain(yk_stream *stream) {
    yk_host_stream *host = (yk_host_stream *)stream;
    if (!host->backlog.writer.count)
        return YOKE_SUCCESS;
    point at;
    while (enqueue_mark(host, NULL, &at))
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return wait_for(at);
}

void yk_host_stream_close(yk_stream *stream) {
    yk_host_stream *host = (yk_host_stream *)stream;
    yk_host_stream_drain(stream);
    pthread_mutex_lock(&host->context->lock);
    host->open = false;
    pthread_mutex_unlock(&host->context->lock);
}
