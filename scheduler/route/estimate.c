#include "scheduler/route/estimate.h"

#include "scheduler/execute/worker.h"
#include "scheduler/memory/coherence.h"

#include <math.h>

enum { RUNS_LOOKED_AT = 64 };

/* A kernel that has never run is taken to be worth a good device, and to fill its window. */
static const double guessed_operations = 200;
static const double least_guess = 100e-6;

double yk_estimate_compute(const yk_kernel_state *kernel, const yk_worker *worker, double items,
                           bool *measured) {
    const yk_scheduler *scheduler = worker->scheduler;
    const double speed = worker->traits.relative_speed;
    double seconds = 0;
    *measured = yk_timing_predict(kernel->entries[worker->index]->timing, items, &seconds);
    if (*measured)
        return fmax(seconds, 1e-9);
    double fastest = speed;
    double guess = INFINITY;
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        const yk_kernel_entry *other = kernel->entries[i];
        const double ratio = scheduler->workers[i]->traits.relative_speed / speed;
        fastest = other ? fmax(fastest, ratio * speed) : fastest;
        if (!other || !yk_timing_predict(other->timing, items, &seconds))
            continue;
        /* A device of the same kind is a better guide than any other. */
        if (ratio == 1 && scheduler->workers[i]->backend == worker->backend)
            return fmax(seconds, 1e-9);
        /* A slower device is assumed faster than its figures say, so that it gets measured. */
        guess = fmin(guess, seconds * (ratio > 1 ? sqrt(ratio) : ratio));
    }
    if (guess < INFINITY)
        return fmax(guess, 1e-9);
    return fmax(items * guessed_operations / (speed * 1e9), least_guess * fastest / speed);
}

static double link_seconds(const yk_worker *worker, size_t bytes) {
    return worker ? worker->traits.link_latency_seconds +
                        (double)bytes / worker->traits.link_bytes_per_second
                  : 0;
}

/* Where the bytes are scattered over many runs, the rest is taken to be like the first ones. */
static double transfer_seconds(const yk_access *access, yk_worker *worker) {
    const yk_space *space = worker->space;
    const yk_replica *own = yk_replica_find(access->buffer, space);
    double seconds = 0;
    size_t begin = access->begin;
    for (size_t end = access->end, runs = 0; begin < access->end && runs < RUNS_LOOKED_AT;
         begin = end, end = access->end, runs++) {
        if (own && yk_intervals_have(&own->valid, begin, &end))
            continue;
        const yk_replica *source = yk_coherence_source(access->buffer, own, space, begin, &end);
        if (!source)
            continue;
        yk_worker *holder = source->space->worker;
        const double in = link_seconds(space->worker, end - begin);
        const double out = link_seconds(holder, end - begin);
        const bool direct = holder && space->worker && yk_worker_reaches(worker, holder);
        seconds += direct ? fmax(in, out) : in + out;
    }
    return seconds * (double)(access->end - access->begin) / (double)(begin - access->begin);
}

double yk_estimate_transfers(const yk_access *accesses, size_t count, yk_worker *worker) {
    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        seconds += accesses[i].reads ? transfer_seconds(&accesses[i], worker) : 0;
    return seconds;
}

unsigned yk_estimate_streak(const yk_operation *operation) {
    unsigned streak = YK_LONGEST_STREAK;
    for (uint32_t i = 0; i < operation->use_count; i++)
        streak = YK_MIN(streak, operation->uses[i].buffer->streak);
    return streak;
}
