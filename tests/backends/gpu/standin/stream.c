/* Streams and events. Only the work that a wait or a poll depends on is run, so an order that was
 * not asked for does not happen by luck. */
#include "tests/backends/gpu/standin/engine.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The place in a stream after this many commands. */
typedef struct position {
    struct work_stream *stream;
    size_t count;
} position;

typedef struct command {
    grid *launch;
    region bytes;
    position awaited;
    struct work_event *stamped;
    struct command *next;
} command;

typedef struct work_stream {
    object head;
    command *first, *last;
    size_t enqueued, done;
} work_stream;

typedef struct work_event {
    object head;
    bool timed;
    position recorded;
    double due, stamp;
} work_event;

static _Atomic size_t waits;

size_t standin_waits(void) {
    return waits;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static size_t launches_run;

static double time_stamp(void) {
    const size_t launch_us = setting("STANDIN_LAUNCH_US", 0);
    return launch_us ? (double)(launches_run * launch_us) * 1e-6 : now();
}

static void run_region(const region *bytes) {
    for (size_t slice = 0; slice < bytes->extent[2]; slice++) {
        for (size_t row = 0; row < bytes->extent[1]; row++) {
            char *to = bytes->to + slice * bytes->to_pitch[1] + row * bytes->to_pitch[0];
            if (bytes->from) {
                memcpy(to, bytes->from + slice * bytes->from_pitch[1] + row * bytes->from_pitch[0],
                       bytes->extent[0]);
                continue;
            }
            memcpy(to, &bytes->word, bytes->word_size);
            for (size_t done = bytes->word_size; done < bytes->extent[0]; done *= 2)
                memcpy(to + done, to,
                       done < bytes->extent[0] - done ? done : bytes->extent[0] - done);
        }
    }
}

/* It recurses as deep as there are streams, since waits look backwards. */
static void run_until(position end) {
    work_stream *stream = end.stream;
    while (stream && stream->done < end.count) {
        command *next = stream->first;
        gpu *device = &gpus[stream->head.device];
        run_until(next->awaited);
        if (next->launch || next->bytes.to)
            memory_open(stream->head.device);
        if (next->launch && !device->fault)
            device->fault = grid_run(next->launch, device->warp_size);
        else if (next->bytes.to && !device->fault)
            run_region(&next->bytes);
        launches_run += next->launch != NULL;
        if (next->stamped)
            next->stamped->stamp = time_stamp();
        stream->first = next->next;
        stream->done++;
        free(next->launch);
        free(next);
    }
}

static int finish(position end, bool blocking) {
    waits += blocking && end.stream->done < end.count;
    run_until(end);
    memory_open(-1);
    return gpus[end.stream->head.device].fault;
}

static void enqueue(work_stream *stream, command added) {
    command *copy = malloc(sizeof *copy);
    if (!copy)
        abort();
    *copy = added;
    *(stream->first ? &stream->last->next : &stream->first) = copy;
    stream->last = copy;
    stream->enqueued++;
}

static int check_usable(const void *stream) {
    TRY(object_check(stream, STREAM, true));
    return gpus[current_gpu].fault;
}

int stream_create(void **stream) {
    TRY(gpus[current_gpu].fault);
    *stream = object_create(STREAM, sizeof(work_stream));
    return 0;
}

int stream_synchronize(void *stream) {
    TRY(object_check(stream, STREAM, false));
    return finish((position){stream, ((work_stream *)stream)->enqueued}, true);
}

int device_synchronize(void) {
    for (object *stream = living[STREAM]; stream; stream = stream->next) {
        if (stream->device == current_gpu)
            TRY(stream_synchronize(stream));
    }
    return gpus[current_gpu].fault;
}

int stream_destroy(void *stream) {
    TRY(object_check(stream, STREAM, true));
    stream_synchronize(stream);
    object_end(stream);
    return 0;
}

int stream_launch(void *stream, const grid *launch) {
    TRY(check_usable(stream));
    grid *copy;
    TRY(grid_capture(launch, &copy));
    enqueue(stream, (command){.launch = copy});
    return 0;
}

static size_t span(const size_t extent[3], const size_t pitch[2]) {
    return (extent[2] - 1) * pitch[1] + (extent[1] - 1) * pitch[0] + extent[0];
}

static int check_end(const char *start, const region *bytes, const size_t pitch[2]) {
    if (pitch[0] && (pitch[0] < bytes->extent[0] || pitch[0] > MAX_PITCH))
        return violation(INVALID_VALUE, "rows of %zu bytes at a pitch of %zu", bytes->extent[0],
                         pitch[0]);
    if (bytes->extent[2] > 1 && pitch[1] < pitch[0] * bytes->extent[1])
        return violation(INVALID_VALUE, "the slices overlap");
    return memory_check(start, span(bytes->extent, pitch), bytes->from != NULL);
}

int region_check(const region *copy) {
    if (!copy->extent[0] || !copy->extent[1] || !copy->extent[2])
        return violation(INVALID_VALUE, "an empty region");
    if (!copy->from && (!copy->word_size || (uintptr_t)copy->to % copy->word_size))
        return violation(INVALID_VALUE, "%p is not aligned to its words", (void *)copy->to);
    TRY(check_end(copy->to, copy, copy->to_pitch));
    return copy->from ? check_end(copy->from, copy, copy->from_pitch) : 0;
}

/* As with the real drivers, a copy that names ordinary memory is done when the call returns. */
int stream_copy(void *stream, const region *copy) {
    TRY(check_usable(stream));
    TRY(region_check(copy));
    enqueue(stream, (command){.bytes = *copy});
    return !memory_find(copy->to) || (copy->from && !memory_find(copy->from))
               ? stream_synchronize(stream)
               : 0;
}

int stream_set(void *stream, void *to, uint32_t word, size_t word_size, size_t count) {
    return stream_copy(stream, &(region){.to = to,
                                         .extent = {count * word_size, 1, 1},
                                         .word = word,
                                         .word_size = word_size});
}

int stream_await(void *stream, void *event) {
    TRY(check_usable(stream));
    TRY(object_check(event, EVENT, false));
    enqueue(stream, (command){.awaited = ((work_event *)event)->recorded});
    return 0;
}

static bool end_overlaps(const char *end, const region *bytes, const size_t pitch[2],
                         const char *start, size_t size) {
    return end && (uintptr_t)end < (uintptr_t)start + size &&
           (uintptr_t)start < (uintptr_t)end + span(bytes->extent, pitch);
}

static bool command_uses(const command *pending, bool launches, const void *module,
                         const char *start, size_t size) {
    const region *bytes = &pending->bytes;
    if (pending->launch)
        return launches && (module ? pending->launch->function->module == module
                                   : grid_mentions(pending->launch, start, size));
    return end_overlaps(bytes->to, bytes, bytes->to_pitch, start, size) ||
           end_overlaps(bytes->from, bytes, bytes->from_pitch, start, size);
}

static bool any_uses(bool launches, const void *module, const char *start, size_t size) {
    for (const object *each = living[STREAM]; each; each = each->next) {
        const command *pending = gpus[each->device].fault ? NULL : ((work_stream *)each)->first;
        for (; pending; pending = pending->next) {
            if (command_uses(pending, launches, module, start, size))
                return true;
        }
    }
    return false;
}

bool work_uses(const void *module, const char *start, size_t size) {
    return any_uses(true, module, start, size);
}

bool transfer_uses(const char *start, size_t size) {
    return any_uses(false, NULL, start, size);
}

int event_create(bool timed, void **event) {
    TRY(gpus[current_gpu].fault);
    work_event *made = *event = object_create(EVENT, sizeof *made);
    made->timed = timed;
    return 0;
}

int event_destroy(void *event) {
    TRY(object_check(event, EVENT, true));
    object_end(event);
    return 0;
}

int event_record(void *event, void *stream) {
    TRY(check_usable(stream));
    TRY(object_check(event, EVENT, true));
    work_event *own = event;
    enqueue(stream, (command){.stamped = own});
    own->recorded = (position){stream, ((work_stream *)stream)->enqueued};
    own->due = now() + (double)setting("STANDIN_DELAY_US", 200) * 1e-6;
    return 0;
}

static bool is_complete(const work_event *event) {
    return event->recorded.stream && event->recorded.stream->done >= event->recorded.count;
}

int event_finish(void *event, bool wait) {
    TRY(object_check(event, EVENT, false));
    const work_event *own = event;
    if (!own->recorded.stream)
        return violation(INVALID_VALUE, "the event was never recorded");
    TRY(gpus[own->head.device].fault);
    return wait || is_complete(own) || now() >= own->due ? finish(own->recorded, wait) : NOT_READY;
}

int event_elapsed(void *start, void *end, float *milliseconds) {
    TRY(object_check(start, EVENT, true));
    TRY(object_check(end, EVENT, true));
    TRY(gpus[current_gpu].fault);
    const work_event *first = start;
    const work_event *last = end;
    if (!first->timed || !last->timed)
        return violation(INVALID_HANDLE, "an event is not timed");
    if (!is_complete(first) || !is_complete(last))
        return violation(NOT_READY, "an event is not complete");
    *milliseconds = (float)((last->stamp - first->stamp) * 1e3);
    return 0;
}
