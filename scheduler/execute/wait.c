#include "scheduler/execute/wait.h"

#include "core/base/process.h"
#include "scheduler/execute/callback.h"
#include "scheduler/execute/progress.h"

#include <sched.h>
#include <stdio.h>

enum {
    SPIN_NS = 100000, /* A waiter yields for this long before it sleeps between polls. */
    /* Work that Yoke cannot see into may itself be waiting for the submitter, who therefore gives
     * it only this long to make room. */
    POLLER_PATIENCE_NS = 50000000,
    TASK_PATIENCE_NS = 500000000,
    EXTERNALS_NAMED = 3
};

void yk_external_open(yk_external *external) {
    yk_scheduler *scheduler = external->command->scheduler;
    TAILQ_INSERT_TAIL(&scheduler->externals, external, link);
    scheduler->external_count++;
}

void yk_external_close(yk_external *external) {
    yk_scheduler *scheduler = external->command->scheduler;
    TAILQ_REMOVE(&scheduler->externals, external, link);
    scheduler->external_count--;
}

/* What is under way, as far as it decides how to wait. */
typedef struct activity {
    size_t real_timelines; /* With commands in flight. */
    yk_timeline *real_timeline;
    uint64_t earliest_due; /* On the virtual clock; UINT64_MAX if nothing is. */
    bool threads_busy;     /* Another thread issues, allocates or runs something. */
    bool sure;             /* Some of it is sure to finish. */
    bool opaque;           /* Some of it is the application's: a task, or work in its stream. */
    bool outside;          /* This thread's pollers have work pending. */
} activity;

static activity survey(const yk_scheduler *scheduler, bool outside) {
    const size_t *jobs = scheduler->jobs.unfinished;
    activity found = {.earliest_due = UINT64_MAX, .opaque = jobs[YK_JOB_TASK], .outside = outside};
    found.sure = jobs[YK_JOB_QUICK] || jobs[YK_JOB_COPY] || scheduler->allocating;
    for (unsigned i = 0; i < scheduler->worker_count; i++)
        found.sure |= scheduler->workers[i]->issuing || scheduler->workers[i]->wanted;
    found.threads_busy = found.sure || found.opaque;
    for (yk_timeline *timeline = scheduler->timelines; timeline; timeline = timeline->next) {
        if (!timeline->in_flight.first)
            continue;
        const yk_backend *backend = timeline->worker->backend;
        *(timeline->foreign ? &found.opaque : &found.sure) = true;
        if (backend->due && !TAILQ_EMPTY(&timeline->marks)) {
            const uint64_t due = backend->due(TAILQ_FIRST(&timeline->marks)->mark);
            found.earliest_due = YK_MIN(found.earliest_due, due);
        } else {
            found.real_timelines++;
            found.real_timeline = timeline;
        }
    }
    return found;
}

static void sleep_until_change(yk_scheduler *scheduler, uint64_t until_ns) {
    yk_wake_sleepers(scheduler);
    scheduler->sleepers++;
    yk_sleep_on(scheduler, &scheduler->change, until_ns);
    scheduler->sleepers--;
}

static void yield(yk_scheduler *scheduler) {
    yk_unlock(scheduler);
    sched_yield();
    yk_lock(scheduler);
}

/* Pauses between two polls, for a small share of the time that nothing has happened. */
static void pause_polling(yk_scheduler *scheduler, uint64_t quiet_since, uint64_t deadline) {
    const uint64_t now = yk_now_ns();
    const uint64_t nap = YK_MIN((now - quiet_since) / 32, (uint64_t)YK_LONGEST_NAP_NS);
    if (now - quiet_since < SPIN_NS)
        yield(scheduler);
    else
        sleep_until_change(scheduler, YK_MIN(now + nap, deadline));
}

static bool advance_virtual_clock(yk_scheduler *scheduler, const activity *found) {
    if (found->earliest_due == UINT64_MAX || found->real_timelines || found->threads_busy)
        return false;
    if (found->earliest_due > scheduler->runtime->virtual_ns)
        scheduler->runtime->virtual_ns = found->earliest_due;
    scheduler->changed = true;
    return true;
}

void yk_wait_briefly(yk_scheduler *scheduler) {
    yk_flush_timelines(scheduler, false);
    if (yk_poll_timelines(scheduler) || !scheduler->virtual_time || yk_in_callback())
        return;
    const activity found = survey(scheduler, false);
    if (advance_virtual_clock(scheduler, &found))
        yk_poll_timelines(scheduler);
}

/* Nothing has completed: lets time pass in the cheapest way that misses nothing. */
static void idle(yk_scheduler *scheduler, const activity *found, uint64_t quiet_since,
                 uint64_t deadline) {
    if (advance_virtual_clock(scheduler, found))
        return;
    if (!found->real_timelines && !found->outside) {
        sleep_until_change(scheduler, deadline);
    } else if (found->real_timelines == 1 && !TAILQ_EMPTY(&found->real_timeline->marks) &&
               !found->threads_busy && !found->outside && !scheduler->external_count &&
               found->earliest_due == UINT64_MAX && deadline == UINT64_MAX) {
        scheduler->progress.polled_ns = 0;
        scheduler->progress.polling--;
        yk_timeline_poll(found->real_timeline, true);
        scheduler->progress.polling++;
    } else {
        /* Outside work, such as MPI's, moves only while it is polled. */
        pause_polling(scheduler, found->outside ? yk_now_ns() : quiet_since, deadline);
    }
}

/* Names first what other commands wait for. */
static void explain(const yk_scheduler *scheduler) {
    char message[512];
    int length = snprintf(message, sizeof message,
                          "a wait has made no progress for %u s, and only the application can end "
                          "it; still open:",
                          (unsigned)(scheduler->explain_after_ns / 1000000000));
    size_t named = 0;
    for (int awaited = 1; awaited >= 0; awaited--) {
        const yk_external *open = NULL;
        TAILQ_FOREACH (open, &scheduler->externals, link) {
            if (named == EXTERNALS_NAMED ||
                (open->command->successors[YK_PLACED - 1] != NULL) != awaited)
                continue;
            length += snprintf(message + length, sizeof message - length,
                               open->is_hold ? "%s a hold of bytes %zu to %zu (yoke_hold_release)"
                                             : "%s a user event (yoke_event_complete)",
                               named++ ? "," : "", open->begin, open->end);
        }
    }
    if (named < scheduler->external_count)
        snprintf(message + length, sizeof message - length, ", and %zu more",
                 scheduler->external_count - named);
    yk_runtime_warn(scheduler->runtime, "waiting", message);
}

typedef struct waiting {
    bool (*done)(const void *data);
    const void *data;
    uint64_t deadline;
    bool only_for_sure; /* It ends early if what is left may need the caller. */
    uint64_t quiet_since;
    bool explained;
} waiting;

/* When a wait that sees no progress should next do something about it. */
static uint64_t next_alarm(const yk_scheduler *scheduler, const waiting *wait,
                           const activity *found) {
    if (found->sure)
        return UINT64_MAX;
    if (wait->only_for_sure)
        return wait->quiet_since + (found->opaque    ? TASK_PATIENCE_NS
                                    : found->outside ? POLLER_PATIENCE_NS
                                                     : 0);
    return scheduler->external_count && !found->opaque && !found->outside && !wait->explained
               ? wait->quiet_since + scheduler->explain_after_ns
               : UINT64_MAX;
}

/* Returns whether the wait is done. */
static bool wait_until(yk_scheduler *scheduler, waiting *wait) {
    yk_advance(scheduler);
    scheduler->progress.polling++;
    for (bool first = true, over = false; !over && !wait->done(wait->data); first = false) {
        const uint64_t finished = scheduler->finished;
        const bool outside = scheduler->poller_count && yk_pollers_run(scheduler);
        yk_flush_timelines(scheduler, first);
        const bool progressed = yk_poll_timelines(scheduler) || finished != scheduler->finished;
        if (wait->done(wait->data))
            break;
        const uint64_t now = yk_now_ns();
        over = now >= wait->deadline;
        if (first || progressed)
            wait->quiet_since = now;
        if (progressed)
            continue;
        const activity found = survey(scheduler, outside);
        const uint64_t alarm = next_alarm(scheduler, wait, &found);
        if (now < alarm)
            idle(scheduler, &found, wait->quiet_since, YK_MIN(alarm, wait->deadline));
        else if (wait->only_for_sure)
            over = true;
        else
            explain(scheduler);
        wait->explained |= now >= alarm;
        if (finished != scheduler->finished)
            wait->quiet_since = yk_now_ns();
        yk_advance(scheduler);
    }
    scheduler->progress.polling--;
    return wait->done(wait->data);
}

yoke_status yk_wait(yk_scheduler *scheduler, bool (*done)(const void *data), const void *data,
                    double timeout_seconds) {
    waiting wait = {done, data, .deadline = UINT64_MAX};
    if (timeout_seconds >= 0 && timeout_seconds < 1e9)
        wait.deadline = yk_now_ns() + (uint64_t)(timeout_seconds * 1e9);
    if (wait_until(scheduler, &wait))
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_TIMEOUT, "the work has not finished after %g s", timeout_seconds);
}

static bool is_done(const void *command) {
    return ((const yk_command *)command)->stage == YK_DONE;
}

void yk_wait_for_command(yk_command *command) {
    yk_wait(command->scheduler, is_done, command, YOKE_FOREVER);
}

/* More than one slot, so that waits are rare. */
static bool has_room(const void *data) {
    const yk_scheduler *scheduler = data;
    const size_t depth = scheduler->runtime->options.depth;
    return scheduler->unfinished < depth - depth / 8;
}

bool yk_wait_while_sure(yk_scheduler *scheduler, bool (*done)(const void *data), const void *data) {
    return wait_until(scheduler,
                      &(waiting){done, data, .deadline = UINT64_MAX, .only_for_sure = true});
}

void yk_wait_for_room(yk_scheduler *scheduler) {
    waiting wait = {has_room, scheduler, .deadline = UINT64_MAX, .only_for_sure = true};
    const double longest = scheduler->runtime->options.longest_block_seconds;
    if (longest > 0 && longest < 1e9)
        wait.deadline = yk_now_ns() + (uint64_t)(longest * 1e9);
    const bool stuck = !wait_until(scheduler, &wait) && yk_now_ns() < wait.deadline;
    scheduler->room = scheduler->runtime->options.depth + (stuck ? scheduler->unfinished : 0);
}

void yk_wait_for_pollers(yk_scheduler *scheduler) {
    while (yk_pollers_run(scheduler)) {
        yk_wait_briefly(scheduler);
        yield(scheduler);
    }
}
