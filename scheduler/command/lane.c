#include "scheduler/command/lane.h"

#include "scheduler/worker.h"

#include <stdlib.h>

/* A mark and a poll cost about as much as one launch, so they are shared by this many. */
enum { COMMANDS_PER_MARK = 512 };

yoke_status yk_lane_open(yk_lane *lane, yk_worker *worker, yk_lane_role role, void *native) {
    *lane = (yk_lane){.worker = worker, .role = role, .foreign = native};
    TAILQ_INIT(&lane->issuable);
    TAILQ_INIT(&lane->in_flight);
    STAILQ_INIT(&lane->marks);
    STAILQ_INIT(&lane->free_marks);
    yk_stream *stream = NULL;
    YK_TRY(worker->backend->stream_open(
        worker->context, role == YK_LANE_COMPUTE ? YK_STREAM_COMPUTE : YK_STREAM_COPY, native,
        &stream));
    lane->stream = stream;
    return YOKE_SUCCESS;
}

void yk_lane_enlist(yk_lane *lane) {
    yk_scheduler *scheduler = lane->worker->scheduler;
    lane->next = scheduler->lanes;
    lane->number = lane->next ? lane->next->number + 1 : 1;
    scheduler->lanes = lane;
}

static void release_mark(yk_lane *lane, yk_lane_mark *mark) {
    if (!mark || --mark->references)
        return;
    lane->worker->backend->mark_release(mark->mark);
    STAILQ_INSERT_HEAD(&lane->free_marks, mark, link);
    if (--lane->live_marks == 0 && lane->worker->lost)
        yk_lane_want(lane);
}

static void release_all_marks(yk_lane *lane) {
    while (!STAILQ_EMPTY(&lane->marks)) {
        yk_lane_mark *mark = STAILQ_FIRST(&lane->marks);
        STAILQ_REMOVE_HEAD(&lane->marks, link);
        release_mark(lane, mark);
    }
    release_mark(lane, lane->last_timed);
    lane->last_timed = NULL;
}

void yk_lane_close(yk_lane *lane) {
    if (lane->stream) {
        release_all_marks(lane);
        lane->worker->backend->stream_close(lane->stream);
    }
    while (!STAILQ_EMPTY(&lane->free_marks)) {
        yk_lane_mark *mark = STAILQ_FIRST(&lane->free_marks);
        STAILQ_REMOVE_HEAD(&lane->free_marks, link);
        free(mark);
    }
}

void yk_lanes_destroy(yk_scheduler *scheduler) {
    while (scheduler->lanes) {
        yk_lane *lane = scheduler->lanes;
        scheduler->lanes = lane->next;
        yk_lane_close(lane);
        if (lane->foreign)
            free(lane);
    }
}

void yk_lane_want(yk_lane *lane) {
    if (lane->wanted || lane->busy)
        return;
    lane->wanted = true;
    STAILQ_INSERT_TAIL(&lane->worker->scheduler->wanted_lanes, lane, wanted_link);
}

void yk_lane_add(yk_command *command) {
    yk_commands_insert(&command->lane->issuable, command);
    yk_lane_want(command->lane);
}

void yk_lane_flush(yk_lane *lane) {
    if (lane->marked == lane->issued || lane->worker->lost)
        return;
    lane->mark_wanted = true;
    yk_lane_want(lane);
}

void yk_lane_watch(yk_command *command) {
    command->wants_mark = true;
    if (command->stage == YK_ISSUED && command->ticket > command->lane->marked)
        yk_lane_flush(command->lane);
}

void yk_lane_follow(yk_command *command, yk_command *predecessor) {
    yk_lane *lane = predecessor->lane;
    if (lane == command->lane)
        return;
    command->awaits[lane->role] = YK_MAX(command->awaits[lane->role], predecessor->ticket);
    if (predecessor->ticket > lane->marked && !lane->worker->lost) {
        yk_edge_add(&lane->mark_waiters, command, YK_NEED_ORDER);
        yk_lane_flush(lane);
    }
}

static void set_unflushed(yk_lane *lane, bool unflushed) {
    lane->worker->scheduler->unflushed += (size_t)unflushed - (size_t)lane->unflushed;
    lane->unflushed = unflushed;
}

/* Takes over a mark that follows everything issued. */
static void add_mark(yk_lane *lane, yk_mark *made) {
    yk_lane_mark *mark = STAILQ_FIRST(&lane->free_marks);
    if (mark)
        STAILQ_REMOVE_HEAD(&lane->free_marks, link);
    else
        mark = malloc(sizeof *mark);
    if (!mark) {
        lane->worker->backend->mark_release(made);
        yk_out_of_memory();
        yk_worker_lose(lane->worker);
        return;
    }
    *mark = (yk_lane_mark){.mark = made, .ticket = lane->issued, .references = 1};
    STAILQ_INSERT_TAIL(&lane->marks, mark, link);
    lane->live_marks++;
    lane->marked = lane->issued;
    lane->mark_wanted = false;
    lane->worker->scheduler->changed = true;
    set_unflushed(lane, false);
    yk_edges_resolve(&lane->mark_waiters, NULL);
}

/* A device whose progress cannot be followed is of no more use, whatever the driver's error. */
static void mark_now(yk_lane *lane) {
    yk_worker *worker = lane->worker;
    yk_mark *mark = NULL;
    yk_unlock(worker->scheduler);
    const yoke_status status = worker->backend->mark(lane->stream, false, &mark);
    yk_lock(worker->scheduler);
    if (status)
        yk_worker_lose(worker);
    else
        add_mark(lane, mark);
}

static yk_lane_mark *retain_covering_mark(yk_lane *lane, uint64_t ticket) {
    if (ticket <= lane->completed)
        return NULL;
    yk_lane_mark *mark = STAILQ_FIRST(&lane->marks);
    while (mark && mark->ticket < ticket)
        mark = STAILQ_NEXT(mark, link);
    if (mark)
        mark->references++;
    return mark;
}

static void await_other_lanes(yk_lane *lane, const yk_command *command) {
    yk_worker *worker = lane->worker;
    for (unsigned role = 0; role < YK_LANE_COUNT && !worker->lost; role++) {
        yk_lane_mark *mark = retain_covering_mark(&worker->lanes[role], command->awaits[role]);
        if (!mark)
            continue;
        yk_unlock(worker->scheduler);
        const yoke_status status = worker->backend->await(lane->stream, mark->mark);
        yk_lock(worker->scheduler);
        release_mark(&worker->lanes[role], mark);
        if (status)
            yk_worker_lose(worker);
    }
}

/* Runs without the lock. */
static yoke_status issue_timed(yk_lane *lane, yk_command *command, yk_mark **end) {
    const yk_backend *backend = lane->worker->backend;
    yk_mark *mark = NULL;
    YK_TRY(backend->mark(lane->stream, true, &mark));
    command->start = mark;
    YK_TRY(command->type->issue(command, lane->stream));
    YK_TRY(backend->mark(lane->stream, true, &mark));
    *end = mark;
    return YOKE_SUCCESS;
}

static void drop_start(yk_lane *lane, yk_command *command) {
    if (command->start)
        lane->worker->backend->mark_release(command->start);
    command->start = NULL;
}

static void enter(yk_lane *lane, yk_command *command, yk_mark *end) {
    yk_scheduler *scheduler = lane->worker->scheduler;
    command->ticket = ++lane->issued;
    TAILQ_INSERT_TAIL(&lane->in_flight, command, link);
    if (end)
        add_mark(lane, end);
    else if (command->wants_mark || command->failure || lane->role != YK_LANE_COMPUTE)
        lane->mark_wanted = true;
    else if (lane->worker->traits.needs_flush)
        set_unflushed(lane, true);
    scheduler->changed = true;
    scheduler->reconsider |= !TAILQ_EMPTY(&scheduler->starved);
    yk_command_reach(command, YK_ISSUED);
}

void yk_lane_enter(yk_command *command) {
    enter(command->lane, command, NULL);
}

static bool poll_is_due(const yk_lane *lane) {
    return lane->issued - lane->polled_at >= COMMANDS_PER_MARK;
}

void yk_lane_leave(yk_lane *lane) {
    lane->busy = false;
    lane->worker->scheduler->changed = true;
    if (lane->mark_wanted || poll_is_due(lane) || !TAILQ_EMPTY(&lane->issuable) ||
        lane->worker->lost)
        yk_lane_want(lane);
}

static void issue(yk_lane *lane, yk_command *command) {
    yk_scheduler *scheduler = lane->worker->scheduler;
    if (command->awaits[0] | command->awaits[1] | command->awaits[2])
        await_other_lanes(lane, command);
    yk_command_inherit(command, scheduler->broken, YK_NEED_RESULT);
    yk_mark *end = NULL;
    if (!command->failure && !lane->worker->lost && command->type->issue) {
        if (command->timed)
            command->start_ns = yk_clock_ns(scheduler);
        yk_unlock(scheduler);
        const yoke_status status = command->timed ? issue_timed(lane, command, &end)
                                                  : command->type->issue(command, lane->stream);
        yk_lock(scheduler);
        if (status) {
            drop_start(lane, command);
            yk_command_fail(command, status);
        }
    }
    enter(lane, command, end);
}

/* The stream closes first, so that nothing still runs when its commands are said to have ended. */
static void abandon(yk_lane *lane) {
    yk_worker *worker = lane->worker;
    yk_command *command = NULL;
    release_all_marks(lane);
    if (lane->live_marks)
        return; /* The thread that holds the last one brings the lane back here. */
    TAILQ_FOREACH (command, &lane->in_flight, link)
        drop_start(lane, command);
    if (lane->stream) {
        yk_unlock(worker->scheduler);
        worker->backend->stream_close(lane->stream);
        yk_lock(worker->scheduler);
        lane->stream = NULL;
    }
    yk_edges_resolve(&lane->mark_waiters, NULL);
    do {
        while ((command = yk_commands_take(&lane->issuable)))
            enter(lane, command, NULL);
        while ((command = yk_commands_take(&lane->in_flight))) {
            if (!command->failure) {
                yk_failure_raise(worker->lost);
                yk_command_fail(command, YOKE_ERROR_DEVICE_LOST);
            }
            yk_command_finish(command);
        }
    } while (!TAILQ_EMPTY(&lane->issuable));
    lane->completed = lane->marked = lane->issued;
    set_unflushed(lane, false);
}

void yk_lane_drive(yk_lane *lane) {
    lane->wanted = false;
    lane->busy = true;
    while (!lane->worker->lost) {
        if (lane->mark_wanted) {
            mark_now(lane);
        } else if (poll_is_due(lane)) {
            lane->polled_at = lane->issued;
            lane->mark_wanted = lane->marked < lane->issued;
            yk_lane_poll(lane, false);
        } else if (!TAILQ_EMPTY(&lane->issuable)) {
            issue(lane, yk_commands_take(&lane->issuable));
        } else {
            break;
        }
    }
    if (lane->worker->lost)
        abandon(lane);
    lane->busy = false;
    lane->worker->scheduler->changed = true;
}

/* Reads a timed command's marks. The trace also needs its start, which is the end of the timed
 * command before it plus the gap that the device saw. */
static void measure(yk_lane *lane, yk_command *command, yk_lane_mark *end) {
    const yk_backend *backend = lane->worker->backend;
    uint64_t ns = 0;
    if (!backend->elapsed(command->start, end->mark, &ns))
        command->duration_ns = YK_MAX(ns, 1);
    if (lane->worker->scheduler->trace) {
        if (lane->last_timed && !backend->elapsed(lane->last_timed->mark, command->start, &ns))
            command->start_ns = YK_MAX(command->start_ns, lane->last_timed_ns + ns);
        release_mark(lane, lane->last_timed);
        end->references++;
        lane->last_timed = end;
        lane->last_timed_ns = command->start_ns + command->duration_ns;
    }
    drop_start(lane, command);
}

static void retire_oldest_mark(yk_lane *lane) {
    yk_lane_mark *mark = STAILQ_FIRST(&lane->marks);
    STAILQ_REMOVE_HEAD(&lane->marks, link);
    lane->completed = mark->ticket;
    yk_command *command = NULL;
    while ((command = TAILQ_FIRST(&lane->in_flight)) && command->ticket <= mark->ticket) {
        TAILQ_REMOVE(&lane->in_flight, command, link);
        if (command->start)
            measure(lane, command, mark);
        if (command->parts)
            yk_job_add(command);
        else
            yk_command_finish(command);
    }
    release_mark(lane, mark);
}

bool yk_lane_poll(yk_lane *lane, bool block) {
    yk_worker *worker = lane->worker;
    bool progressed = false;
    for (bool complete = true; complete && !STAILQ_EMPTY(&lane->marks) && !worker->lost;
         block = false) {
        yk_lane_mark *mark = STAILQ_FIRST(&lane->marks);
        mark->references++;
        yk_unlock(worker->scheduler);
        const yoke_status status = block ? worker->backend->wait(mark->mark)
                                         : worker->backend->poll(mark->mark, &complete);
        yk_lock(worker->scheduler);
        if (status)
            yk_worker_lose(worker);
        else if (complete && mark == STAILQ_FIRST(&lane->marks))
            retire_oldest_mark(lane);
        release_mark(lane, mark);
        progressed |= complete || status;
    }
    return progressed;
}
