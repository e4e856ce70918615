#include "scheduler/scheduler.h"

#include "core/base/environment.h"
#include "core/base/process.h"
#include "scheduler/command/event.h"
#include "scheduler/command/hold.h"
#include "scheduler/command/progress.h"
#include "scheduler/command/queue.h"
#include "scheduler/command/recording.h"
#include "scheduler/command/trace.h"
#include "scheduler/memory/buffer.h"
#include "scheduler/memory/pointer.h"
#include "scheduler/worker.h"

#include <stdlib.h>
#include <unistd.h>

static void init_waiting(yk_scheduler *scheduler) {
    pthread_mutex_init(&scheduler->lock, NULL);
    pthread_mutex_init(&scheduler->open_lock, NULL);

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&scheduler->change, &monotonic);
    pthread_cond_init(&scheduler->progress.wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

yoke_status yk_scheduler_create(yoke_runtime *runtime, yk_scheduler **created) {
    yk_scheduler *scheduler = calloc(1, sizeof *scheduler);
    if (!scheduler)
        return yk_out_of_memory();
    *created = scheduler;
    scheduler->runtime = runtime;
    scheduler->opened_ns = yk_now_ns();
    scheduler->host_memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    init_waiting(scheduler);
    TAILQ_INIT(&scheduler->finishing);
    TAILQ_INIT(&scheduler->ready);
    TAILQ_INIT(&scheduler->starved);
    TAILQ_INIT(&scheduler->free_slots);
    STAILQ_INIT(&scheduler->wanted_lanes);
    yk_jobs_init(&scheduler->jobs);
    yk_pool_init(&scheduler->host.pool, scheduler, NULL);
    YK_TRY(yk_env_size(YK_ENV_MEMORY_LIMIT, &scheduler->memory_limit));
    YK_TRY(yk_timings_create(runtime, &scheduler->timings));
    return yk_trace_open(scheduler);
}

static bool all_finished(const void *scheduler) {
    return ((const yk_scheduler *)scheduler)->unfinished == 0;
}

yoke_status yk_scheduler_drain(yk_scheduler *scheduler) {
    yk_lock(scheduler);
    yk_pollers_drain(scheduler);
    yk_holds_release_all(scheduler);
    yk_user_events_fail_all(scheduler);
    yk_recordings_end_all(scheduler);
    yk_buffers_write_back_all(scheduler);
    yk_wait(scheduler, all_finished, scheduler, YOKE_FOREVER);
    scheduler->closing = true;
    yk_progress_stop(scheduler);
    yk_jobs_stop(scheduler);
    yk_advance(scheduler);
    const yoke_status traced = yk_trace_close(scheduler);
    const yoke_status status = yk_queues_report_all(scheduler);
    yk_unlock(scheduler);
    return status ? status : traced;
}

void yk_scheduler_destroy(yk_scheduler *scheduler) {
    if (!scheduler)
        return;
    yk_lanes_destroy(scheduler);
    yk_buffers_destroy(scheduler);
    yk_allocations_destroy(scheduler);
    yk_queues_destroy(scheduler);
    yk_slots_destroy(scheduler);
    yk_pollers_destroy(scheduler);
    for (unsigned i = 0; i < scheduler->worker_count; i++)
        yk_worker_destroy(scheduler->workers[i]);
    yk_pool_empty(&scheduler->host.pool);
    if (scheduler->timings)
        yk_timings_destroy(scheduler->timings);
    yk_failure_release(scheduler->broken);
    yk_failure_release(scheduler->unreported);
    pthread_cond_destroy(&scheduler->progress.wake);
    pthread_cond_destroy(&scheduler->change);
    pthread_cond_destroy(&scheduler->jobs.wake);
    pthread_mutex_destroy(&scheduler->open_lock);
    pthread_mutex_destroy(&scheduler->lock);
    free(scheduler);
}

yoke_status yk_enter(const yoke_runtime *runtime) {
    YK_TRY(yk_runtime_check(runtime));
    yk_lock(runtime->scheduler);
    return YOKE_SUCCESS;
}

bool yk_keep_books(yk_scheduler *scheduler, yoke_status status) {
    if (status && !scheduler->broken) {
        yk_within(status, "the scheduler cannot keep track of the commands, and runs no more");
        scheduler->broken = yk_failure_create(status);
    }
    return !status;
}

uint64_t yk_clock_ns(const yk_scheduler *scheduler) {
    return scheduler->virtual_time ? scheduler->runtime->virtual_ns
                                   : yk_now_ns() - scheduler->opened_ns;
}

void yk_chore_add(yk_scheduler *scheduler, yk_chore *chore) {
    chore->next = scheduler->chores;
    scheduler->chores = chore;
}

double yoke_time(yoke_runtime *runtime) {
    if (yk_enter(runtime))
        return 0;
    const uint64_t ns = yk_clock_ns(runtime->scheduler);
    yk_unlock(runtime->scheduler);
    return (double)ns * 1e-9;
}
