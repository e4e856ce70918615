#include "scheduler/command/estimate.h"

#include "scheduler/memory/coherence.h"
#include "scheduler/worker.h"

#include <math.h>

enum { LONGEST_STREAK = 256 };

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
        /* Hopeful about a slower device: one launch there replaces the guess for good. */
        if (other && yk_timing_predict(other->timing, items, &seconds))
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

double yk_estimate_transfer(const yk_access *access, yk_worker *worker) {
    yk_space *space = worker->space;
    const yk_replica *own = yk_replica_find(access->buffer, space);
    double seconds = 0;
    for (size_t begin = access->begin, end = 0; access->reads && begin < access->end; begin = end) {
        end = own ? yk_ranges_run_end(&own->ranges, begin, access->end) : access->end;
        if (own && yk_ranges_at(&own->ranges, begin)->set)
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
    return seconds;
}

unsigned yk_estimate_streak(const yk_command *command) {
    unsigned streak = LONGEST_STREAK;
    for (uint32_t i = 0; i < command->access_count; i++)
        streak = YK_MIN(streak, command->accesses[i].buffer->streak);
    return streak;
}
