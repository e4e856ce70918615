#include "scheduler/api/lifetime.h"

#include "core/base/environment.h"
#include "core/base/process.h"
#include "scheduler/api/device.h"
#include "scheduler/api/enter.h"
#include "scheduler/binding/ranks.h"
#include "scheduler/distribute/team.h"
#include "scheduler/execute/trace.h"
#include "scheduler/memory/coherence.h"
#include "scheduler/operation/remember.h"
#include "scheduler/policy/steps/verdicts.h"
#include "scheduler/route/hold.h"
#include "scheduler/route/place.h"
#include "scheduler/route/recording.h"
#include "scheduler/route/user_event.h"
#include "scheduler/route/wrapped.h"

#include <unistd.h>

static const uint64_t explain_after_ns = 5000000000;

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
    scheduler->room = runtime->options.depth;
    scheduler->layout = 1;
    scheduler->explain_after_ns = explain_after_ns;
    scheduler->checking = yk_has_flag(scheduler, YOKE_RUNTIME_CHECK);
    scheduler->observed = runtime->options.trace_file || runtime->profile;
    scheduler->rewriting = runtime->options.tuning != YOKE_TUNING_OFF && !scheduler->observed &&
                           !scheduler->checking &&
                           !yk_has_flag(scheduler, YOKE_RUNTIME_REPRODUCIBLE);
    scheduler->retry_waiting = yk_place_waiting;
    scheduler->forget_device = yk_coherence_forget_device;
    STAILQ_INIT(&scheduler->wanted_workers);
    TAILQ_INIT(&scheduler->externals);
    yk_jobs_init(&scheduler->jobs);
    yk_pool_init(&scheduler->host.pool, scheduler, NULL);
    YK_TRY(yk_env_size(YK_ENV_MEMORY_LIMIT, &scheduler->memory_limit));
    YK_TRY(yk_timings_create(runtime, &scheduler->timings));
    YK_TRY(yk_verdicts_create(runtime, &scheduler->verdicts));
    return runtime->options.trace_file ? yk_trace_open(scheduler, yk_job_rank(runtime))
                                       : YOKE_SUCCESS;
}

static bool all_finished(const void *scheduler) {
    return ((const yk_scheduler *)scheduler)->unfinished == 0;
}

static void end_externals(yk_scheduler *scheduler) {
    for (const yk_external *open = NULL; (open = TAILQ_FIRST(&scheduler->externals));) {
        if (open->is_hold)
            yk_hold_release((yoke_hold *)open->command);
        else
            yk_user_event_give_up(yk_node_of(open->command));
    }
}

yoke_status yk_scheduler_drain(yk_scheduler *scheduler) {
    yk_lock(scheduler);
    yk_gather_close(scheduler);
    yk_wait_for_pollers(scheduler);
    end_externals(scheduler);
    yk_spreads_forget(scheduler);
    while (!LIST_EMPTY(&scheduler->recordings))
        yk_recording_end(LIST_FIRST(&scheduler->recordings));
    yk_wrapped_bring_all_home(scheduler);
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
    yk_timelines_destroy(scheduler);
    yk_holds_forget(scheduler);
    yk_buffers_destroy(scheduler);
    yk_allocations_destroy(scheduler);
    yk_queues_destroy(scheduler);
    yk_slots_destroy(scheduler);
    yk_pollers_destroy(scheduler);
    for (unsigned i = 0; i < scheduler->worker_count; i++)
        yk_worker_destroy(scheduler->workers[i]);
    yk_pool_empty(&scheduler->host.pool);
    yk_verdicts_destroy(scheduler->verdicts);
    if (scheduler->timings)
        yk_timings_destroy(scheduler->timings);
    yk_failure_release(scheduler->broken);
    yk_failure_release(scheduler->unreported);
    pthread_cond_destroy(&scheduler->progress.wake);
    pthread_cond_destroy(&scheduler->change);
    pthread_cond_destroy(&scheduler->jobs.wake);
    pthread_mutex_destroy(&scheduler->open_lock);
    pthread_mutex_destroy(&scheduler->lock);
    free(scheduler->hazards);
    free(scheduler);
}

double yoke_time(yoke_runtime *runtime) {
    if (yk_enter_aside(runtime))
        return 0;
    const uint64_t ns = yk_clock_ns(runtime->scheduler);
    yk_unlock(runtime->scheduler);
    return (double)ns * 1e-9;
}
