#include "scheduler/execute/timeline.h"

#include "scheduler/execute/worker.h"

#include <stdlib.h>

/* Following a later mark than need be is right, so a long list of them is not searched. */
enum { MARKS_SEARCHED = 32 };

void yk_timeline_init(yk_timeline *timeline, yk_worker *worker, unsigned index) {
    *timeline = (yk_timeline){.worker = worker, .index = (uint8_t)index};
    TAILQ_INIT(&timeline->marks);
    TAILQ_INIT(&timeline->free_marks);
}

yoke_status yk_timeline_open(yk_timeline *timeline, void *native) {
    const yk_worker *worker = timeline->worker;
    const yk_stream_role role =
        timeline->index < YK_MOST_STREAMS ? YK_STREAM_COMPUTE : YK_STREAM_COPY;
    yk_stream *stream = NULL;
    YK_TRY(worker->backend->stream_open(worker->context, role, native, &stream));
    timeline->stream = stream;
    return YOKE_SUCCESS;
}

void yk_timeline_enlist(yk_timeline *timeline) {
    yk_scheduler *scheduler = timeline->worker->scheduler;
    timeline->next = scheduler->timelines;
    timeline->number = timeline->next ? timeline->next->number + 1 : 1;
    scheduler->timelines = timeline;
}

static void set_flushed(yk_timeline *timeline) {
    timeline->worker->scheduler->unflushed -= timeline->unflushed;
    timeline->unflushed = timeline->mark_wanted = false;
    timeline->marked = timeline->issued;
}

void yk_timeline_add_mark(yk_timeline *timeline, yk_mark *made) {
    yk_worker *worker = timeline->worker;
    yk_timeline_mark *mark = TAILQ_FIRST(&timeline->free_marks);
    if (mark) {
        TAILQ_REMOVE(&timeline->free_marks, mark, link);
    } else if (!(mark = malloc(sizeof *mark))) {
        worker->backend->mark_release(made);
        yk_out_of_memory();
        yk_worker_lose(worker);
        return;
    }
    *mark = (yk_timeline_mark){
        .mark = made, .ticket = timeline->issued, .repeats = timeline->repeats, .references = 1};
    TAILQ_INSERT_TAIL(&timeline->marks, mark, link);
    timeline->repeats = (yk_repeats){0};
    set_flushed(timeline);
    worker->live_marks++;
    worker->scheduler->changed = true;
}

yk_timeline_mark *yk_timeline_find_mark(yk_timeline *timeline, uint64_t ticket) {
    yk_timeline_mark *mark = TAILQ_LAST(&timeline->marks, yk_timeline_marks);
    for (int searched = 0; searched < MARKS_SEARCHED; searched++) {
        yk_timeline_mark *earlier = TAILQ_PREV(mark, yk_timeline_marks, link);
        if (!earlier || earlier->ticket < ticket)
            break;
        mark = earlier;
    }
    mark->references++;
    return mark;
}

void yk_timeline_release_mark(yk_timeline *timeline, yk_timeline_mark *mark) {
    if (--mark->references)
        return;
    yk_worker *worker = timeline->worker;
    worker->backend->mark_release(mark->mark);
    TAILQ_INSERT_HEAD(&timeline->free_marks, mark, link);
    if (--worker->live_marks == 0 && worker->lost)
        yk_worker_want(worker);
}

static void replace_mark(const yk_timeline *timeline, yk_mark **kept, yk_mark *replacement) {
    if (*kept)
        timeline->worker->backend->mark_release(*kept);
    *kept = replacement;
}

/* Reads a timed command's marks. Its start is that of the timed command before it plus the time
 * that the device saw between the two. */
static void measure(yk_timeline *timeline, yk_command *command, yk_mark *end) {
    const yk_backend *backend = timeline->worker->backend;
    uint64_t ns = 0;
    if (!backend->elapsed(command->start, end, &ns))
        command->duration_ns = YK_MAX(ns, 1);
    if (timeline->clock && !backend->elapsed(timeline->clock, command->start, &ns))
        command->start_ns = YK_MAX(command->start_ns, timeline->clock_ns + ns);
    replace_mark(timeline, &timeline->clock, command->start);
    timeline->clock_ns = command->start_ns;
    command->start = NULL;
}

static void end_repeats(yk_worker *worker, yk_repeats *repeats) {
    worker->scheduler->unfinished -= repeats->launches;
    if (!worker->lost) {
        worker->counters[YOKE_COUNTER_LAUNCHES] += repeats->launches;
        worker->counters[YOKE_COUNTER_ITEMS] += repeats->items;
    }
    *repeats = (yk_repeats){0};
}

static void drop_oldest_mark(yk_timeline *timeline) {
    yk_timeline_mark *mark = TAILQ_FIRST(&timeline->marks);
    TAILQ_REMOVE(&timeline->marks, mark, link);
    end_repeats(timeline->worker, &mark->repeats);
    yk_timeline_release_mark(timeline, mark);
}

static void retire_oldest_mark(yk_timeline *timeline) {
    const yk_timeline_mark *mark = TAILQ_FIRST(&timeline->marks);
    timeline->completed = mark->ticket;
    while (timeline->in_flight.first && timeline->in_flight.first->ticket <= mark->ticket) {
        yk_command *command = yk_list_take(&timeline->in_flight);
        timeline->worker->in_flight--;
        if (command->start)
            measure(timeline, command, mark->mark);
        if (command->parts) {
            command->blockers = 1;
            yk_command_unblock(command);
        } else {
            yk_command_finish(command);
        }
    }
    drop_oldest_mark(timeline);
}

bool yk_timeline_poll(yk_timeline *timeline, bool block) {
    yk_worker *worker = timeline->worker;
    bool progressed = false;
    for (bool complete = true; complete && !TAILQ_EMPTY(&timeline->marks) && !worker->lost;
         block = false) {
        yk_timeline_mark *mark = TAILQ_FIRST(&timeline->marks);
        mark->references++;
        yk_unlock(worker->scheduler);
        const yoke_status status = block ? worker->backend->wait(mark->mark)
                                         : worker->backend->poll(mark->mark, &complete);
        yk_lock(worker->scheduler);
        if (status)
            yk_worker_lose(worker);
        else if (complete && mark == TAILQ_FIRST(&timeline->marks))
            retire_oldest_mark(timeline);
        yk_timeline_release_mark(timeline, mark);
        progressed |= complete || status;
    }
    return progressed;
}

static void release_marks(yk_timeline *timeline) {
    while (!TAILQ_EMPTY(&timeline->marks))
        drop_oldest_mark(timeline);
    for (yk_command *command = timeline->in_flight.first; command; command = command->next)
        replace_mark(timeline, &command->start, NULL);
    replace_mark(timeline, &timeline->clock, NULL);
}

static void close_stream(const yk_timeline *timeline) {
    if (timeline->stream && !timeline->borrowed)
        timeline->worker->backend->stream_close(timeline->stream);
}

bool yk_timelines_close(yk_worker *worker) {
    yk_scheduler *scheduler = worker->scheduler;
    for (yk_timeline *timeline = scheduler->timelines; timeline; timeline = timeline->next) {
        if (timeline->worker == worker)
            release_marks(timeline);
    }
    if (worker->live_marks)
        return false;
    for (yk_timeline *timeline = scheduler->timelines; timeline; timeline = timeline->next) {
        if (timeline->worker != worker || !timeline->stream)
            continue;
        yk_unlock(scheduler);
        close_stream(timeline);
        yk_lock(scheduler);
        timeline->stream = NULL;
    }
    return true;
}

void yk_timeline_abandon(yk_timeline *timeline) {
    yk_worker *worker = timeline->worker;
    for (yk_command *command = NULL; (command = yk_list_take(&timeline->in_flight));) {
        worker->in_flight--;
        if (!command->failure)
            yk_command_fail(command, yk_failure_raise(worker->lost));
        yk_command_finish(command);
    }
    end_repeats(worker, &timeline->repeats);
    set_flushed(timeline);
    timeline->completed = timeline->issued;
}

void yk_timelines_destroy(yk_scheduler *scheduler) {
    for (yk_timeline *timeline = scheduler->timelines; timeline; timeline = timeline->next)
        release_marks(timeline);
    while (scheduler->timelines) {
        yk_timeline *timeline = scheduler->timelines;
        scheduler->timelines = timeline->next;
        close_stream(timeline);
        for (yk_timeline_mark *mark = TAILQ_FIRST(&timeline->free_marks), *next = NULL; mark;
             mark = next) {
            next = TAILQ_NEXT(mark, link);
            free(mark);
        }
        if (timeline->foreign)
            free(timeline);
    }
}
