/* The host's streams: each is a queue of operations that one of the pool's threads runs in order.
 */
#ifndef YK_HOST_STREAM_H
#define YK_HOST_STREAM_H

#include "backends/host/operation.h"

#include <pthread.h>

typedef struct yk_host_stream yk_host_stream;

typedef struct yk_host_context {
    yk_executor executor;
    pthread_mutex_t lock;     /* Guards the rest, and which streams are open. */
    yk_host_stream *streams;  /* A closed one stays for reuse, since others may still await it. */
    unsigned stream_count[2]; /* By role. */
} yk_host_context;

/* After the pool's threads have ended. */
void yk_host_streams_destroy(yk_host_context *context);

yoke_status yk_host_stream_open(yk_context *context, yk_stream_role role, void *native,
                                yk_stream **stream);
void yk_host_stream_close(yk_stream *stream);
yoke_status yk_host_stream_drain(yk_stream *stream);

yoke_status yk_host_launch(yk_stream *stream, const yk_launch *launch);
yoke_status yk_host_copy(yk_stream *stream, const yk_copy *copy);
yoke_status yk_host_fill(yk_stream *stream, const yk_fill *fill);

yoke_status yk_host_mark(yk_stream *stream, bool timed, yk_mark **mark);
yoke_status yk_host_await(yk_stream *stream, yk_mark *mark);
yoke_status yk_host_poll(yk_mark *mark, bool *complete);
yoke_status yk_host_wait(yk_mark *mark);
yoke_status yk_host_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns);
void yk_host_mark_release(yk_mark *mark);

#endif
