#include "scheduler/execute/progress.h"

#include "core/base/process.h"
#include "scheduler/execute/issue.h"

enum {
    LONGEST_GAP_NS = 4000000,
    FLUSH_DELAY_NS = 100000, /* Lets a burst of launches share one submission. */
    LINGER_NAPS = 20         /* Waking the progress thread costs its waker a system call. */
};

static void place(yk_command *command) {
    if (command->type->place) {
        command->type->place(command);
    } else {
        yk_command_reach(command, YK_PLACED);
        yk_command_unblock(command);
    }
}

void yk_advance(yk_scheduler *scheduler) {
    for (;;) {
        if (scheduler->finishing.first) {
            yk_command_finish(yk_list_take(&scheduler->finishing));
        } else if (scheduler->ready.first) {
            place(yk_commands_take(&scheduler->ready));
        } else if (scheduler->retry_due) {
            scheduler->retry_due = false;
            scheduler->retry_waiting(scheduler);
        } else if (scheduler->jobs.thread_wanted) {
            yk_jobs_summon(scheduler);
        } else if (!STAILQ_EMPTY(&scheduler->wanted_workers)) {
            yk_worker *worker = STAILQ_FIRST(&scheduler->wanted_workers);
            STAILQ_REMOVE_HEAD(&scheduler->wanted_workers, wanted_link);
            yk_worker_issue(worker);
        } else if (scheduler->jobs.waiting[YK_JOB_QUICK].first) {
            yk_job_run(scheduler, YK_JOB_QUICK);
        } else if (scheduler->cleanups) {
            yk_cleanup *cleanup = scheduler->cleanups;
            scheduler->cleanups = cleanup->next;
            cleanup->run(cleanup);
        } else {
            return;
        }
    }
}

void yk_flush_timelines(yk_scheduler *scheduler, bool all) {
    for (yk_timeline *timeline = scheduler->timelines; timeline; timeline = timeline->next) {
        if (all || timeline->unflushed || TAILQ_EMPTY(&timeline->marks))
            yk_timeline_flush(timeline);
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

bool yk_poll_timelines(yk_scheduler *scheduler) {
    bool progressed = false;
    scheduler->progress.polled = true;
    measure_gap(scheduler);
    for (yk_timeline *timeline = scheduler->timelines; timeline; timeline = timeline->next)
        progressed |= !TAILQ_EMPTY(&timeline->marks) && yk_timeline_poll(timeline, false);
    yk_advance(scheduler);
    return progressed;
}

void yk_poll(yk_scheduler *scheduler) {
    yk_flush_timelines(scheduler, false);
    yk_poll_timelines(scheduler);
}

void yk_sleep_on(yk_scheduler *scheduler, pthread_cond_t *condition, uint64_t until_ns) {
    const struct timespec until = {(time_t)(until_ns / 1000000000), (long)(until_ns % 1000000000)};
    if (until_ns == UINT64_MAX)
        pthread_cond_wait(condition, &scheduler->lock);
    else
        pthread_cond_timedwait(condition, &scheduler->lock, &until);
}

static bool anything_waits(const yk_scheduler *scheduler) {
    return scheduler->edges || scheduler->tentative || scheduler->starved;
}

/* Whether some command can move on only if someone asks a real device. */
static bool needs_polling(const yk_scheduler *scheduler) {
    if (!anything_waits(scheduler))
        return scheduler->unflushed;
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        if (scheduler->workers[i]->in_flight && !scheduler->workers[i]->backend->due)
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
            /* The application is polling, and this thread might take its core away. */
            nap = (progress->polling ? 8 : 2) * (uint64_t)YK_LONGEST_NAP_NS;
        } else {
            const bool only_flush = !anything_waits(scheduler);
            yk_flush_timelines(scheduler, false);
            if (yk_poll_timelines(scheduler))
                quiet_since = now;
            if (!only_flush)
                nap = YK_MIN((now - quiet_since) / 32, (uint64_t)YK_LONGEST_NAP_NS);
        }
        progress->polled = false;
        if (scheduler->closing)
            break;
        progress->asleep = idle_naps > LINGER_NAPS;
        yk_wake_sleepers(scheduler);
        yk_sleep_on(scheduler, &progress->wake, progress->asleep ? UINT64_MAX : yk_now_ns() + nap);
    }
    yk_unlock(scheduler);
    return NULL;
}

void yk_progress_nudge(yk_scheduler *scheduler) {
    yk_progress *progress = &scheduler->progress;
    if (!needs_polling(scheduler) || (progress->started && !progress->asleep) || scheduler->closing)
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
