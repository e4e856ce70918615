#include "scheduler/command/job.h"

#include "core/base/process.h"
#include "scheduler/command/progress.h"

#include <sched.h>

enum { MOST_COPY_THREADS = 14 };

void yk_jobs_init(yk_jobs *jobs) {
    for (unsigned kind = 0; kind < YK_JOB_KIND_COUNT; kind++)
        TAILQ_INIT(&jobs->waiting[kind]);
    pthread_cond_init(&jobs->wake, NULL);
    /* The call fails only if the machine has more CPUs than the set holds. */
    cpu_set_t cpus;
    const int count = sched_getaffinity(0, sizeof cpus, &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
    jobs->copy_limit = YK_MIN(count, MOST_COPY_THREADS);
}

/* The kind of job that a thread could start, or YK_JOB_QUICK if none. */
static yk_job_kind startable(const yk_jobs *jobs) {
    if (!TAILQ_EMPTY(&jobs->waiting[YK_JOB_COPY]) && jobs->running[YK_JOB_COPY] < jobs->copy_limit)
        return YK_JOB_COPY;
    if (!TAILQ_EMPTY(&jobs->waiting[YK_JOB_TASK]) &&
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

/* Brings one more thread if there is work for it. That thread brings the next. */
static yoke_status summon(yk_scheduler *scheduler) {
    yk_jobs *jobs = &scheduler->jobs;
    if (jobs->summoned || startable(jobs) == YK_JOB_QUICK)
        return YOKE_SUCCESS;
    if (jobs->idle) {
        pthread_cond_signal(&jobs->wake);
    } else if (jobs->thread_count < YK_MAX_JOB_THREADS) {
        YK_TRY(yk_thread_start(&jobs->threads[jobs->thread_count], "yoke-job", serve, scheduler));
        jobs->thread_count++;
    } else {
        return YOKE_SUCCESS;
    }
    jobs->summoned++;
    return YOKE_SUCCESS;
}

void yk_job_add(yk_command *command) {
    yk_scheduler *scheduler = command->scheduler;
    yk_jobs *jobs = &scheduler->jobs;
    yk_command_inherit(command, scheduler->broken, YK_NEED_RESULT);
    if (command->failure) {
        yk_command_finish_later(command);
        return;
    }
    yk_commands_insert(&jobs->waiting[command->job_kind], command);
    const yoke_status status = summon(scheduler);
    if (status && jobs->thread_count == 0) {
        TAILQ_REMOVE(&jobs->waiting[command->job_kind], command, link);
        yk_command_fail(command, status);
        yk_command_finish_later(command);
        return;
    }
    jobs->unfinished++;
}

void yk_job_run(yk_scheduler *scheduler, yk_job_kind kind) {
    yk_jobs *jobs = &scheduler->jobs;
    yk_command *command = TAILQ_FIRST(&jobs->waiting[kind]);
    const uint32_t part = command->parts_started++;
    if (command->parts_started == command->parts)
        TAILQ_REMOVE(&jobs->waiting[kind], command, link);
    const bool timed = command->timed && !command->lane;
    if (timed && part == 0) {
        command->start_ns = yk_clock_ns(scheduler);
        command->duration_ns = yk_now_ns();
    }
    jobs->running[kind]++;
    (void)summon(scheduler); /* The threads that exist will get to it. */
    if (command->worker && command->worker->lost && !command->lane)
        yk_command_inherit(command, command->worker->lost, YK_NEED_RESULT);
    if (!command->failure) {
        yk_unlock(scheduler);
        const yoke_status status = command->type->run(command);
        yk_lock(scheduler);
        yk_command_fail(command, status);
    }
    jobs->running[kind]--;
    if (++command->parts_ended < command->parts)
        return;
    if (timed)
        command->duration_ns = yk_now_ns() - command->duration_ns;
    jobs->unfinished--;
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
