#include "scheduler/route/helpers.h"

#include "scheduler/route/estimate.h"
#include "scheduler/route/homes.h"
#include "scheduler/route/shares.h"

/* What a launch costs the submitting thread more if it goes to a CPU than to a GPU, and the time up
 * to which that outweighs anything that the CPU could gain. No timing of a kernel shows it. */
static const double dispatch_seconds = 5e-6;
static const double brief_seconds = 20e-6;
/* Of the leader's speed. */
static const double least_help = 0.1;

static yk_worker *fastest_of(const yk_scheduler *scheduler, uint64_t workers) {
    yk_worker *fastest = yk_first_worker(scheduler, workers);
    for (uint64_t rest = workers; rest; rest &= rest - 1) {
        yk_worker *worker = yk_first_worker(scheduler, rest);
        fastest = worker->traits.relative_speed > fastest->traits.relative_speed ? worker : fastest;
    }
    return fastest;
}

/* On a virtual clock the submitting thread takes no time, and nothing is rewritten. */
static uint64_t peers_of(const yk_worker *fastest, uint64_t workers) {
    uint64_t peers = 0;
    for (uint64_t rest = workers; rest; rest &= rest - 1) {
        const yk_worker *worker = yk_first_worker(fastest->scheduler, rest);
        if (4 * worker->traits.relative_speed >= fastest->traits.relative_speed)
            peers |= worker->bit;
    }
    return fastest->scheduler->virtual_time ? workers : peers;
}

yk_worker *yk_leader_of(const yk_scheduler *scheduler, uint64_t workers) {
    yk_worker *fastest = fastest_of(scheduler, workers);
    return yk_several(workers) && peers_of(fastest, workers) == fastest->bit ? fastest : NULL;
}

/* A launch's data stays where it is until that has cost as much as moving it would. */
static bool repays_moving(const yk_operation *launch, yk_worker *to, double seconds_gained) {
    return yk_estimate_transfers(launch->accesses, launch->access_count, to) <=
           seconds_gained * yk_estimate_streak(launch);
}

/* 0 if that is not measured. */
static double seconds_on(const yk_operation *launch, const yk_worker *worker) {
    bool measured = false;
    const double seconds =
        yk_estimate_compute(launch->kernel, worker, (double)launch->items, &measured);
    return measured ? seconds : 0;
}

/* Brief launches go at the pace of the thread that submits them. */
static bool is_brief_on(const yk_operation *launch, yk_worker *worker, double seconds) {
    return seconds > 0 && seconds <= brief_seconds &&
           repays_moving(launch, worker, dispatch_seconds);
}

uint64_t yk_without_slow_helpers(const yk_operation *launch, uint64_t workers) {
    yk_worker *fastest = fastest_of(launch->scheduler, workers);
    const uint64_t peers = peers_of(fastest, workers);
    return peers != workers && is_brief_on(launch, fastest, seconds_on(launch, fastest)) ? peers
                                                                                         : workers;
}

/* A helper that placement has found no use for in a long time is not expected to get any. */
static double helpers_speed(const yk_operation *launch, const yk_worker *leader) {
    const bool settled = yk_estimate_streak(launch) == YK_LONGEST_STREAK;
    double speed = 0;
    for (uint64_t rest = launch->workers & ~leader->bit; rest; rest &= rest - 1) {
        bool measured = false;
        const double seconds =
            yk_estimate_compute(launch->kernel, yk_first_worker(launch->scheduler, rest),
                                (double)launch->items, &measured);
        speed += measured || !settled ? 1 / seconds : 0;
    }
    return speed;
}

bool yk_is_for_leader(const yk_operation *launch, yk_worker *leader) {
    if (launch->kind != YK_OPERATION_LAUNCH || !(launch->workers & leader->bit) || leader->lost ||
        launch->oversized || yk_given_home(launch))
        return false;
    const double seconds = seconds_on(launch, leader);
    if (seconds <= brief_seconds)
        return is_brief_on(launch, leader, seconds);
    /* A split ends by its own losses, and not because a helper was slow for a moment. */
    return helpers_speed(launch, leader) * seconds < least_help &&
           repays_moving(launch, leader, yk_is_divided(launch) ? 0 : least_help * seconds);
}
