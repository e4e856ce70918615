/* Timing: batches of steps between two waits, on the runtime's clock. */
#include "cli/bench/suite.h"
#include "core/base/error.h"
#include "core/base/process.h"

#include <math.h>

/* A device takes a while to raise its clocks, and a split launch to settle. */
enum { WARM_UP_SAMPLES = 4, MAX_BATCH = 100000 };

/* With fewer, whole steps could not make unequal devices end together. */
enum { FEWEST_STEPS_TOGETHER = 4 };

typedef struct duration {
    double measured; /* On the runtime's clock, which is virtual for simulated devices. */
    double real;
} duration;

static yoke_status wait_for(const bench_job *job) {
    YK_TRY(yoke_queue_wait(job->on->queue));
    return job->peer ? yoke_queue_wait(job->peer->queue) : YOKE_SUCCESS;
}

/* The jobs' steps are interleaved, so that no device waits for another's to be submitted. */
static yoke_status run_batches(bench_job *jobs, const size_t *batches, size_t count,
                               duration *taken) {
    size_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = YK_MAX(longest, batches[i]);
    const double start = yoke_time(jobs->on->runtime);
    const uint64_t real_start = yk_now_ns();
    for (size_t step = 0; step < longest; step++) {
        for (size_t i = 0; i < count; i++) {
            if (step >= batches[i])
                continue;
            jobs[i].steps++;
            YK_TRY(jobs[i].method->step(&jobs[i]));
        }
    }
    for (size_t i = 0; i < count; i++)
        YK_TRY(wait_for(&jobs[i]));
    taken->measured = yoke_time(jobs->on->runtime) - start;
    taken->real = (double)(yk_now_ns() - real_start) * 1e-9;
    return YOKE_SUCCESS;
}

static size_t steps_in(double seconds, double step_seconds) {
    return (size_t)fmax(1, fmin(round(seconds / step_seconds), MAX_BATCH));
}

/* Gives the time of one step. The first is not counted, since it may build the kernel. */
static yoke_status warm_up(bench_job *job, double sample_seconds, duration *step) {
    size_t batch = 1;
    duration taken;
    YK_TRY(run_batches(job, &batch, 1, &taken));
    for (double spent = 0; spent < WARM_UP_SAMPLES * sample_seconds;) {
        YK_TRY(run_batches(job, &batch, 1, &taken));
        spent += taken.real;
        *step = (duration){taken.measured / (double)batch, taken.real / (double)batch};
        batch = YK_MIN(steps_in(sample_seconds, step->real), 16 * batch);
    }
    return YOKE_SUCCESS;
}

/* Jobs that run together get batches that end together. */
static yoke_status choose_batches(bench_job *jobs, size_t count, double sample_seconds,
                                  size_t *batches) {
    duration steps[YOKE_MAX_DEVICES] = {0};
    double seconds = INFINITY;
    for (size_t i = 0; i < count; i++) {
        YK_TRY(warm_up(&jobs[i], sample_seconds, &steps[i]));
        seconds = fmin(seconds, sample_seconds * steps[i].measured / steps[i].real);
    }
    for (size_t i = 0; i < count; i++)
        seconds = fmax(seconds, (count > 1 ? FEWEST_STEPS_TOGETHER : 1) * steps[i].measured);
    for (size_t i = 0; i < count; i++)
        batches[i] = steps[i].measured > 0 ? steps_in(seconds, steps[i].measured) : 1;
    return YOKE_SUCCESS;
}

/* Two figures whose margins are a fifth of the tolerance leave most of it for a verdict. */
bool bench_needs_more(const bench_samples *samples, bench_timing timing, double seconds) {
    if (samples->count < timing.repeats)
        return true;
    return samples->count < BENCH_MAX_REPEATS && seconds < timing.max_seconds &&
           bench_margin(bench_summarize(samples->values, samples->count)) > timing.tolerance / 5;
}

yoke_status bench_measure(bench_job *jobs, size_t count, bench_timing timing,
                          bench_samples *rates) {
    size_t batches[YOKE_MAX_DEVICES] = {0};
    YK_TRY(choose_batches(jobs, count, timing.sample_seconds, batches));
    double work = 0;
    for (size_t i = 0; i < count; i++)
        work += jobs[i].work * (double)batches[i];
    rates->count = 0;
    for (double spent = 0; bench_needs_more(rates, timing, spent);) {
        duration taken;
        YK_TRY(run_batches(jobs, batches, count, &taken));
        if (taken.measured <= 0)
            return yoke_fail(YOKE_ERROR_UNSUPPORTED, "it takes no time on the simulated clock");
        rates->values[rates->count++] = work / taken.measured;
        spent += taken.real;
    }
    return YOKE_SUCCESS;
}
