#include "scheduler/execute/job.h"

#include "core/base/process.h"
#include "scheduler/execute/progress.h"

#include <sched.h>

enum { MOST_COPY_THREADS = 14 };

void yk_jobs_init(yk_jobs *jobs) {
    pthread_cond_init(&jobs->wake, NULL);
    /* The call fails only if the machine has more CPUs than the set holds. */
    cpu_set_t cpus;
    const int count = sched_getaffinity(0, sizeof cpus, &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
    jobs->copy_limit = YK_MIN(count, MOST_COPY_THREADS);
}

/* The kind of job that a thread could start, or YK_JOB_QUICK if none. */
static yk_job_kind startable(const yk_jobs *jobs) {
    if (jobs->waiting[YK_JOB_COPY].first && jobs->running[YK_JOB_COPY] < jobs->copy_limit)
        return YK_JOB_COPY;
    if (jobs->waiting[YK_JOB_TASK].first &&
        jobs->running[YK_JOB_TASK] < YK_MAX_JOB_THREADS - MOST_COPY_THREADS)
        return YK_JOB_TASK;
    return YK_JOB_QUICK;
}

static void *serve(void *data) {
    yk_scheduler *scheduler = data;
    yk_jobs *jobs = &scheduler->jobs;
    yk_lock(scheduler);
    jobs->summoned--;
    while (!scheduler->closing) {
        const yk_job_kind kind = startable(jobs);
        if (kind != YK_JOB_QUICK) {
            yk_job_run(scheduler, kind);
            yk_advance(scheduler);
            yk_progress_nudge(scheduler);
            continue;
        }
        yk_wake_sleepers(scheduler);
        jobs->idle++;
        pthread_cond_wait(&jobs->wake, &scheduler->lock);
        jobs->idle--;
        jobs->summoned -= jobs->summoned > 0;
    }
    yk_unlock(scheduler);
    return NULL;
}

/* With no thread at all, nothing would ever run them. */
static void fail_waiting(yk_scheduler *scheduler, yoke_status status) {
    yk_jobs *jobs = &scheduler->jobs;
    yk_failure *failure = yk_failure_create(status);
    for (unsigned kind = YK_JOB_COPY; kind < YK_JOB_KIND_COUNT; kind++) {
        while (jobs->waiting[kind].first) {
            yk_command *command = yk_commands_take(&jobs->waiting[kind]);
            jobs->unfinished[kind]--;
            yk_command_inherit(command, failure, YK_NEED_RESULT);
            yk_list_append(&scheduler->finishing, command);
        }
    }
    yk_failure_release(failure);
}

void yk_jobs_summon(yk_scheduler *scheduler) {
    yk_jobs *jobs = &scheduler->jobs;
    jobs->thread_wanted = false;
    if (jobs->summoned || startable(jobs) == YK_JOB_QUICK)
        return;
    if (jobs->idle) {
        pthread_cond_signal(&jobs->wake);
        jobs->summoned++;
    } else if (jobs->thread_count < YK_MAX_JOB_THREADS) {
        const yoke_status status =
            yk_thread_start(&jobs->threads[jobs->thread_count], "yoke-job", serve, scheduler);
        jobs->thread_count += !status;
        jobs->summoned += !status;
        if (jobs->thread_count == 0)
            fail_waiting(scheduler, status);
    }
}

void yk_job_run(yk_scheduler *scheduler, yk_job_kind kind) {
    yk_jobs *jobs = &scheduler->jobs;
    yk_command *command = yk_sorted(jobs->waiting[kind].first);
    const unsigned part = command->parts_started++;
    if (command->parts_started == command->parts)
        yk_commands_take(&jobs->waiting[kind]);
    const bool timed = command->timed && !command->timeline;
    if (timed && part == 0) {
        command->start_ns = yk_clock_ns(scheduler);
        command->duration_ns = yk_now_ns();
    }
    jobs->running[kind]++;
    yk_jobs_summon(scheduler);
    yk_command_inherit(command, scheduler->broken, YK_NEED_RESULT);
    if (command->worker && !command->timeline)
        yk_command_inherit(command, command->worker->lost, YK_NEED_RESULT);
    if (!command->failure) {
        yk_unlock(scheduler);
        const yoke_status status = command->work->run(command);
        yk_lock(scheduler);
        yk_command_fail(command, status);
    }
    jobs->running[kind]--;
    if (++command->parts_ended < command->parts)
        return;
    if (timed)
        command->duration_ns = yk_now_ns() - command->duration_ns;
    jobs->unfinished[kind]--;
    yk_command_finish(command);
}

void yk_jobs_stop(yk_scheduler *scheduler) {
    yk_jobs *jobs = &scheduler->jobs;
    pthread_cond_broadcast(&jobs->wake);
    yk_unlock(scheduler);
    for (unsigned i = 0; i < jobs->thread_count; i++)
        pthread_join(jobs->threads[i], NULL);
    yk_lock(scheduler);
}
