/* A stream's reporter: the thread that waits for its work, in order, and tells the client. */
#include "cli/serve/internal.h"
#include "core/base/process.h"

#include <stdlib.h>

void serve_mark_release(serve_mark *mark) {
    if (--mark->references)
        return;
    serve_stream *stream = mark->stream;
    if (mark->mark)
        stream->device->backend->mark_release(mark->mark);
    if (--stream->marks == 0 && stream->closing)
        pthread_cond_broadcast(&stream->device->server->change);
    free(mark);
}

/* A driver only tells the time between two marks, and only if they are close. So each is placed
 * from the one before it. Under the lock. */
static uint64_t place_in_time(serve_device *device, serve_mark *mark) {
    const serve_mark *clock = device->clock;
    uint64_t later = 0;
    uint64_t earlier = 0;
    if (clock && (device->backend->elapsed(clock->mark, mark->mark, &later) ||
                  (!later && device->backend->elapsed(mark->mark, clock->mark, &earlier))))
        return 0;
    const uint64_t time_ns = clock ? device->clock_ns + later - earlier : yk_now_ns();
    if (device->clock)
        serve_mark_release(device->clock);
    device->clock = mark;
    device->clock_ns = time_ns;
    mark->references++;
    return time_ns;
}

/* A device that is lost after a mark has completed spoils nothing before that mark. */
static bool completes(serve_device *device, const serve_mark *mark) {
    return mark->mark && !serve_check(device, device->backend->wait(mark->mark));
}

static void report(serve_device *device, serve_mark *mark, bool sound) {
    server *self = device->server;
    uint64_t time_ns = 0;
    if (sound && mark->timed) {
        pthread_mutex_lock(&self->lock);
        time_ns = place_in_time(device, mark);
        pthread_mutex_unlock(&self->lock);
    }
    serve_forward_printed(self);
    yk_writer message = {0};
    yk_message_begin(&message, YK_SAY_MARK);
    yk_write_integer(&message, mark->handle.number);
    yk_write_integer(&message, time_ns);
    yk_write_text(&message, sound ? NULL : device->fault);
    serve_say(self, &message, NULL, 0);
}

static void send_data(server *self, const serve_duty *duty, bool sound) {
    const size_t size = sound ? duty->size : 0;
    yk_writer message = {0};
    yk_message_begin(&message, YK_SAY_DATA);
    yk_write_integer(&message, duty->download);
    yk_write_integer(&message, size);
    serve_say(self, &message, duty->bytes, size);
}

/* What one stream's duties carry from each to the next. */
typedef struct progress {
    bool sound;         /* No work has failed so far. */
    uint64_t abandoned; /* The download that was given up last. Its other pieces are dropped. */
} progress;

static void perform(serve_device *device, const serve_duty *duty, progress *so_far) {
    so_far->sound &= completes(device, duty->mark);
    if (duty->kind == DUTY_REPORT)
        report(device, duty->mark, so_far->sound);
    if (duty->kind != DUTY_SEND || duty->download == so_far->abandoned)
        return;
    send_data(device->server, duty, so_far->sound);
    if (!so_far->sound)
        so_far->abandoned = duty->download;
}

void *serve_report(void *data) {
    serve_stream *stream = data;
    serve_device *device = stream->device;
    server *self = device->server;
    progress so_far = {.sound = true};
    pthread_mutex_lock(&self->lock);
    for (serve_duty *duty = NULL; (duty = STAILQ_FIRST(&stream->duties)) || !stream->closing;) {
        if (!duty) {
            pthread_cond_wait(&stream->wake, &self->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&stream->duties, next);
        if (duty->kind == DUTY_FOLLOW) {
            while (!duty->mark->reported)
                pthread_cond_wait(&self->change, &self->lock);
            so_far.sound &= duty->mark->sound;
        } else {
            pthread_mutex_unlock(&self->lock);
            perform(device, duty, &so_far);
            pthread_mutex_lock(&self->lock);
            duty->mark->reported = true;
            duty->mark->sound = so_far.sound;
            self->lent -= duty->bytes && !duty->chunk;
            pthread_cond_broadcast(&self->change);
        }
        if (duty->chunk) {
            duty->chunk->next = device->idle_chunks;
            device->idle_chunks = duty->chunk;
        }
        serve_mark_release(duty->mark);
        free(duty);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}
