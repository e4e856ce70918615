#include "scheduler/execute/issue.h"

/* A device whose progress cannot be followed is of no more use, whatever the driver's error. */
static void mark_now(yk_timeline *timeline) {
    yk_worker *worker = timeline->worker;
    yk_mark *mark = NULL;
    yk_unlock(worker->scheduler);
    const yoke_status status = worker->backend->mark(timeline->stream, false, &mark);
    yk_lock(worker->scheduler);
    if (status)
        yk_worker_lose(worker);
    else
        yk_timeline_add_mark(timeline, mark);
}

/* A further stream only adds overlap, so where the driver has none to give, the first is shared. */
static void open_stream(yk_timeline *timeline) {
    yk_worker *worker = timeline->worker;
    yk_unlock(worker->scheduler);
    const yoke_status status = yk_timeline_open(timeline, NULL);
    yk_lock(worker->scheduler);
    if (status) {
        timeline->stream = worker->timelines[0].stream;
        timeline->borrowed = true;
    }
    if (status == YOKE_ERROR_DEVICE_LOST)
        yk_worker_lose(worker);
    yk_timeline_enlist(timeline);
}

/* The stream is still empty, so the mark completes about now. */
static void start_clock(yk_timeline *timeline) {
    yk_worker *worker = timeline->worker;
    yk_mark *mark = NULL;
    timeline->clock_ns = yk_clock_ns(worker->scheduler);
    yk_unlock(worker->scheduler);
    const yoke_status status = worker->backend->mark(timeline->stream, true, &mark);
    yk_lock(worker->scheduler);
    if (status)
        yk_worker_lose(worker);
    else
        timeline->clock = mark;
}

static void await_ticket(yk_timeline *timeline, yk_timeline *other, uint64_t ticket) {
    yk_worker *worker = timeline->worker;
    if (other == timeline || ticket <= YK_MAX(other->completed, timeline->awaited[other->index]))
        return;
    if (ticket > other->marked && !worker->lost)
        mark_now(other);
    if (worker->lost)
        return;
    yk_timeline_mark *mark = yk_timeline_find_mark(other, ticket);
    timeline->awaited[other->index] = mark->ticket;
    yk_unlock(worker->scheduler);
    const yoke_status status = worker->backend->await(timeline->stream, mark->mark);
    yk_lock(worker->scheduler);
    yk_timeline_release_mark(other, mark);
    if (status)
        yk_worker_lose(worker);
}

static void await_other_timelines(const yk_command *command) {
    yk_timeline *timeline = command->timeline;
    yk_worker *worker = timeline->worker;
    for (unsigned rest = command->awaiting; rest; rest &= rest - 1) {
        const int index = __builtin_ctz(rest);
        await_ticket(timeline, &worker->timelines[index], command->awaits[index]);
    }
    if (timeline->foreign || timeline->index >= YK_MOST_STREAMS)
        return;
    for (unsigned i = 0; command->alone && i < worker->stream_count; i++)
        await_ticket(timeline, &worker->timelines[i], worker->timelines[i].issued);
    if (worker->alone_on && worker->alone_on->completed >= worker->alone_ticket)
        worker->alone_on = NULL;
    if (worker->alone_on)
        await_ticket(timeline, worker->alone_on, worker->alone_ticket);
}

/* This and the next run without the lock. */
static yoke_status issue_named(yk_command *command) {
    const yk_worker *worker = command->worker;
    if (!worker->traits.profiled)
        return command->work->issue(command, command->timeline->stream);
    worker->backend->range_begin(command->name);
    const yoke_status status = command->work->issue(command, command->timeline->stream);
    worker->backend->range_end();
    return status;
}

static yoke_status issue_timed(yk_command *command, yk_mark **end) {
    const yk_backend *backend = command->worker->backend;
    yk_mark *start = NULL;
    YK_TRY(backend->mark(command->timeline->stream, true, &start));
    yoke_status status = issue_named(command);
    if (!status)
        status = backend->mark(command->timeline->stream, true, end);
    if (status)
        backend->mark_release(start);
    else
        command->start = start;
    return status;
}

/* `end` is NULL, or a mark that follows the command. */
static void enter(yk_command *command, yk_mark *end) {
    yk_timeline *timeline = command->timeline;
    yk_worker *worker = timeline->worker;
    yk_scheduler *scheduler = worker->scheduler;
    command->ticket = ++timeline->issued;
    command->doubtful &= command->parts > 0;
    yk_list_append(&timeline->in_flight, command);
    worker->in_flight++;
    worker->unpolled++;
    if (end) {
        yk_timeline_add_mark(timeline, end);
    } else if (command->wants_mark || command->failure || timeline->index >= YK_MOST_STREAMS) {
        timeline->mark_wanted = worker->marks_wanted = true;
    } else if (worker->traits.needs_flush && !timeline->unflushed) {
        timeline->unflushed = true;
        scheduler->unflushed++;
    }
    if (command->alone && !timeline->foreign && timeline->index < YK_MOST_STREAMS) {
        worker->alone_on = timeline;
        worker->alone_ticket = command->ticket;
    }
    scheduler->retry_due |= scheduler->starved > 0;
    yk_command_reach(command, YK_ISSUED);
    if (command->type->issued)
        command->type->issued(command);
}

static void issue(yk_command *command) {
    yk_timeline *timeline = command->timeline;
    yk_worker *worker = timeline->worker;
    yk_scheduler *scheduler = worker->scheduler;
    if (!timeline->number)
        open_stream(timeline);
    if (scheduler->observed && !timeline->issued && !worker->lost)
        start_clock(timeline);
    if (command->awaiting || command->alone || worker->alone_on)
        await_other_timelines(command);
    yk_command_inherit(command, scheduler->broken, YK_NEED_RESULT);
    yk_mark *end = NULL;
    if (command->work && !command->failure && !worker->lost) {
        const bool timed = command->timed;
        if (timed)
            command->start_ns = yk_clock_ns(scheduler);
        yk_unlock(scheduler);
        const yoke_status status = timed ? issue_timed(command, &end) : issue_named(command);
        yk_lock(scheduler);
        if (status) {
            end = NULL;
            yk_command_fail(command, status);
        }
    }
    enter(command, end);
}

static void add_wanted_marks(yk_worker *worker) {
    worker->marks_wanted = false;
    for (yk_timeline *timeline = worker->scheduler->timelines; timeline;
         timeline = timeline->next) {
        if (timeline->worker == worker && timeline->mark_wanted && !worker->lost)
            mark_now(timeline);
    }
}

static void poll_and_flush(yk_worker *worker) {
    worker->unpolled = 0;
    for (yk_timeline *timeline = worker->scheduler->timelines; timeline;
         timeline = timeline->next) {
        if (timeline->worker != worker)
            continue;
        yk_timeline_poll(timeline, false);
        yk_timeline_flush(timeline);
    }
}

static void abandon(yk_worker *worker) {
    if (!yk_timelines_close(worker))
        return;
    do {
        while (worker->issuable.first) {
            yk_command *command = yk_commands_take(&worker->issuable);
            if (!command->timeline->number)
                yk_timeline_enlist(command->timeline);
            enter(command, NULL);
        }
        for (yk_timeline *timeline = worker->scheduler->timelines; timeline;
             timeline = timeline->next) {
            if (timeline->worker == worker)
                yk_timeline_abandon(timeline);
        }
    } while (worker->issuable.first);
}

void yk_worker_issue(yk_worker *worker) {
    worker->issuing = true;
    while (!worker->lost) {
        if (worker->marks_wanted)
            add_wanted_marks(worker);
        else if (worker->unpolled >= YK_COMMANDS_PER_POLL)
            poll_and_flush(worker);
        else if (worker->issuable.first)
            issue(yk_commands_take(&worker->issuable));
        else
            break;
    }
    if (worker->lost)
        abandon(worker);
    worker->issuing = worker->wanted = false;
    worker->scheduler->changed = true;
}

void yk_command_start(yk_command *command) {
    yk_worker *worker = command->worker;
    /* Commands that are ready to be placed may have a higher priority. */
    if (command->blockers > 1 || !command->timeline || worker->issuing || worker->wanted ||
        worker->lost || command->scheduler->ready.first) {
        yk_command_unblock(command);
        return;
    }
    command->blockers = 0;
    worker->issuing = true;
    issue(command);
    yk_worker_issue(worker);
}
