#include "scheduler/command/progress.h"

#include "core/base/process.h"
#include "scheduler/command/place.h"

#include <sched.h>

enum {
    SPIN_NS = 100000,        /* A waiter yields for this long before it sleeps between polls. */
    LONGEST_NAP_NS = 250000, /* Between polls, however long nothing happens. */
    LONGEST_GAP_NS = 4000000,
    FLUSH_DELAY_NS = 100000, /* Lets a burst of launches share one submission. */
    LINGER_NAPS = 20         /* Waking the progress thread costs its waker a system call. */
};

static _Thread_local const char *callback;

const char *yk_set_callback(const char *what) {
    const char *outer = callback;
    callback = what;
    return outer;
}

bool yk_in_callback(void) {
    return callback;
}

yoke_status yk_may_wait(void) {
    if (callback)
        return yoke_fail(YOKE_ERROR_STATE, "%s can neither submit commands nor wait for them",
                         callback);
    return YOKE_SUCCESS;
}

void yk_advance(yk_scheduler *scheduler) {
    for (;;) {
        if (!TAILQ_EMPTY(&scheduler->finishing)) {
            yk_command_finish(yk_commands_take(&scheduler->finishing));
        } else if (!TAILQ_EMPTY(&scheduler->ready)) {
            yk_place(yk_commands_take(&scheduler->ready));
        } else if (scheduler->reconsider) {
            scheduler->reconsider = false;
            yk_place_waiting(scheduler);
        } else if (!STAILQ_EMPTY(&scheduler->wanted_lanes)) {
            yk_lane *lane = STAILQ_FIRST(&scheduler->wanted_lanes);
            STAILQ_REMOVE_HEAD(&scheduler->wanted_lanes, wanted_link);
            yk_lane_drive(lane);
        } else if (!TAILQ_EMPTY(&scheduler->jobs.waiting[YK_JOB_QUICK])) {
            yk_job_run(scheduler, YK_JOB_QUICK);
        } else if (scheduler->chores) {
            yk_chore *chore = scheduler->chores;
            scheduler->chores = chore->next;
            chore->run(chore);
        } else {
            return;
        }
    }
}

/* A lane that already has a mark will say when to add the next, unless its driver needs one to
 * start the work at all. */
static void flush_lanes(yk_scheduler *scheduler, bool all) {
    for (yk_lane *lane = scheduler->lanes; lane; lane = lane->next) {
        if (all || lane->unflushed || STAILQ_EMPTY(&lane->marks))
            yk_lane_flush(lane);
    }
    yk_advance(scheduler);
}

/* Where the CPUs are busy with kernels, polls can be far apart. Windows have to outlast that. */
static void measure_gap(yk_scheduler *scheduler) {
    yk_progress *progress = &scheduler->progress;
    const uint64_t now = scheduler->tentative && !scheduler->virtual_time ? yk_now_ns() : 0;
    if (now && progress->polled_ns) {
        const uint64_t gap = YK_MIN(now - progress->polled_ns, (uint64_t)LONGEST_GAP_NS);
        progress->gap_ns = YK_MAX(gap, progress->gap_ns - YK_MIN(progress->gap_ns, gap / 64));
    }
    progress->polled_ns = now;
}

static bool poll_lanes(yk_scheduler *scheduler) {
    bool progressed = false;
    scheduler->progress.polled = true;
    measure_gap(scheduler);
    for (yk_lane *lane = scheduler->lanes; lane; lane = lane->next)
        progressed |= yk_lane_poll(lane, false);
    yk_advance(scheduler);
    return progressed;
}

void yk_poll(yk_scheduler *scheduler) {
    flush_lanes(scheduler, false);
    poll_lanes(scheduler);
}

/* What is under way, as far as it decides how to wait. */
typedef struct activity {
    size_t real_lanes; /* With commands in flight. */
    yk_lane *real_lane;
    uint64_t earliest_due; /* On the virtual clock; UINT64_MAX if nothing is. */
    bool threads_busy;     /* Another thread issues or runs something. */
} activity;

static activity survey(const yk_scheduler *scheduler) {
    activity found = {.earliest_due = UINT64_MAX, .threads_busy = scheduler->jobs.unfinished};
    for (yk_lane *lane = scheduler->lanes; lane; lane = lane->next) {
        const yk_backend *backend = lane->worker->backend;
        found.threads_busy |= lane->busy || lane->wanted;
        if (TAILQ_EMPTY(&lane->in_flight))
            continue;
        if (backend->due && !STAILQ_EMPTY(&lane->marks)) {
            const uint64_t due = backend->due(STAILQ_FIRST(&lane->marks)->mark);
            found.earliest_due = YK_MIN(found.earliest_due, due);
        } else {
            found.real_lanes++;
            found.real_lane = lane;
        }
    }
    return found;
}

static void sleep_on(yk_scheduler *scheduler, pthread_cond_t *condition, uint64_t until_ns) {
    const struct timespec until = {(time_t)(until_ns / 1000000000), (long)(until_ns % 1000000000)};
    if (until_ns == UINT64_MAX)
        pthread_cond_wait(condition, &scheduler->lock);
    else
        pthread_cond_timedwait(condition, &scheduler->lock, &until);
}

static void sleep_until_change(yk_scheduler *scheduler, uint64_t until_ns) {
    yk_wake_sleepers(scheduler);
    scheduler->sleepers++;
    sleep_on(scheduler, &scheduler->change, until_ns);
    scheduler->sleepers--;
}

/* Pauses between two polls, for a small share of the time that nothing has happened. */
static void pause_polling(yk_scheduler *scheduler, uint64_t quiet_since, uint64_t deadline) {
    const uint64_t now = yk_now_ns();
    if (now - quiet_since < SPIN_NS) {
        yk_unlock(scheduler);
        sched_yield();
        yk_lock(scheduler);
    } else {
        const uint64_t nap = YK_MIN((now - quiet_since) / 32, (uint64_t)LONGEST_NAP_NS);
        sleep_until_change(scheduler, YK_MIN(now + nap, deadline));
    }
}

static bool advance_virtual_clock(yk_scheduler *scheduler, const activity *found) {
    if (found->earliest_due == UINT64_MAX || found->real_lanes || found->threads_busy)
        return false;
    if (found->earliest_due > scheduler->runtime->virtual_ns)
        scheduler->runtime->virtual_ns = found->earliest_due;
    scheduler->changed = true;
    return true;
}

void yk_wait_briefly(yk_scheduler *scheduler) {
    flush_lanes(scheduler, false);
    if (poll_lanes(scheduler) || !scheduler->virtual_time || callback)
        return;
    const activity found = survey(scheduler);
    if (advance_virtual_clock(scheduler, &found))
        poll_lanes(scheduler);
}

/* Nothing has completed: lets time pass in the cheapest way that misses nothing. */
static void idle(yk_scheduler *scheduler, bool outside_pending, uint64_t quiet_since,
                 uint64_t deadline) {
    const activity found = survey(scheduler);
    if (advance_virtual_clock(scheduler, &found))
        return;
    if (!found.real_lanes && !outside_pending) {
        sleep_until_change(scheduler, deadline);
    } else if (found.real_lanes == 1 && !STAILQ_EMPTY(&found.real_lane->marks) &&
               !found.threads_busy && !outside_pending && !scheduler->external &&
               found.earliest_due == UINT64_MAX && deadline == UINT64_MAX) {
        scheduler->progress.polled_ns = 0;
        scheduler->progress.polling--;
        yk_lane_poll(found.real_lane, true);
        scheduler->progress.polling++;
    } else {
        pause_polling(scheduler, quiet_since, deadline);
    }
}

static uint64_t deadline_after(double seconds) {
    return seconds >= 0 && seconds < 1e9 ? yk_now_ns() + (uint64_t)(seconds * 1e9) : UINT64_MAX;
}

yoke_status yk_wait(yk_scheduler *scheduler, bool (*done)(const void *data), const void *data,
                    double timeout_seconds) {
    const uint64_t deadline = deadline_after(timeout_seconds);
    uint64_t quiet_since = 0;
    yoke_status status = YOKE_SUCCESS;
    yk_advance(scheduler);
    scheduler->progress.polling++;
    for (bool first = true; !status && !done(data); first = false) {
        const uint64_t activity_before = scheduler->last_id - scheduler->unfinished;
        const bool outside_pending = scheduler->poller_count && yk_pollers_run(scheduler);
        flush_lanes(scheduler, first);
        const bool progressed =
            poll_lanes(scheduler) || activity_before != scheduler->last_id - scheduler->unfinished;
        if (done(data))
            break;
        const uint64_t now = yk_now_ns();
        /* Outside work, such as MPI's, moves only while it is polled. */
        if (first || progressed || outside_pending)
            quiet_since = now;
        if (!progressed)
            idle(scheduler, outside_pending, quiet_since, deadline);
        yk_advance(scheduler);
        if (now >= deadline && !done(data))
            status = yoke_fail(YOKE_ERROR_TIMEOUT, "the work has not finished after %g s",
                               timeout_seconds);
    }
    scheduler->progress.polling--;
    return status;
}

/* Whether some command can move on only if someone asks a real device. */
static bool needs_polling(const yk_scheduler *scheduler) {
    if (!scheduler->edges && !scheduler->tentative && TAILQ_EMPTY(&scheduler->starved))
        return scheduler->unflushed;
    for (const yk_lane *lane = scheduler->lanes; lane; lane = lane->next) {
        if (!lane->worker->backend->due && !TAILQ_EMPTY(&lane->in_flight))
            return true;
    }
    return false;
}

static void *make_progress(void *data) {
    yk_scheduler *scheduler = data;
    yk_progress *progress = &scheduler->progress;
    yk_lock(scheduler);
    uint64_t quiet_since = yk_now_ns();
    for (unsigned idle_naps = 0; !scheduler->closing;) {
        const uint64_t now = yk_now_ns();
        uint64_t nap = FLUSH_DELAY_NS;
        idle_naps = needs_polling(scheduler) ? 0 : idle_naps + 1;
        if (idle_naps) {
            quiet_since = now;
        } else if (progress->polling || progress->polled) {
            /* It may share one core with the application, which is doing its job just now. */
            nap = (progress->polling ? 8 : 2) * (uint64_t)LONGEST_NAP_NS;
        } else {
            const bool only_flush = !scheduler->edges && !scheduler->tentative;
            flush_lanes(scheduler, false);
            if (poll_lanes(scheduler))
                quiet_since = now;
            if (!only_flush)
                nap = YK_MIN((now - quiet_since) / 32, (uint64_t)LONGEST_NAP_NS);
        }
        progress->polled = false;
        if (scheduler->closing)
            break;
        progress->asleep = idle_naps > LINGER_NAPS;
        yk_wake_sleepers(scheduler);
        sleep_on(scheduler, &progress->wake, progress->asleep ? UINT64_MAX : yk_now_ns() + nap);
    }
    yk_unlock(scheduler);
    return NULL;
}

void yk_progress_nudge(yk_scheduler *scheduler) {
    yk_progress *progress = &scheduler->progress;
    if ((progress->started && !progress->asleep) || scheduler->closing || !needs_polling(scheduler))
        return;
    progress->asleep = false;
    if (progress->started)
        pthread_cond_signal(&progress->wake);
    else /* Without the thread, the work still moves whenever the application submits or waits. */
        progress->started =
            !yk_thread_start(&progress->thread, "yoke-progress", make_progress, scheduler);
}

void yk_leave(yk_scheduler *scheduler) {
    yk_advance(scheduler);
    yk_progress_nudge(scheduler);
    yk_unlock(scheduler);
}

void yk_progress_stop(yk_scheduler *scheduler) {
    if (!scheduler->progress.started)
        return;
    pthread_cond_signal(&scheduler->progress.wake);
    yk_unlock(scheduler);
    pthread_join(scheduler->progress.thread, NULL);
    yk_lock(scheduler);
}
