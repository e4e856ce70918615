/* The rates of arithmetic and of launches. */
#include "cli/bench/suite.h"
#include "core/base/error.h"

/* Several full waves on a GPU; and sums that stay below 2^24, where float is exact. */
enum { GPU_ITEMS_PER_UNIT = 8192, CPU_ITEMS_PER_UNIT = 256, STEPS = 4096 };

static size_t chains(const bench_job *job) {
    return job->on->chain_bytes / (job->variant == BENCH_FP64 ? sizeof(double) : sizeof(float));
}

static yoke_status prepare_peak(bench_job *job) {
    const yoke_device_properties *about = yoke_device_get_properties(job->on->device);
    if (job->variant == BENCH_FP64 && !about->fp64)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the device has no fp64");
    job->count = YK_MAX(about->max_compute_units, 1) *
                 (about->type == YOKE_DEVICE_CPU ? CPU_ITEMS_PER_UNIT : GPU_ITEMS_PER_UNIT);
    job->size = 0;
    job->work = 2e-9 * (double)(job->count * chains(job)) * STEPS;
    YK_TRY(bench_add_kernel(job, job->on, job->variant == BENCH_FP64 ? "fp64" : "fp32"));
    return bench_add_buffer(job, job->count * sizeof(float));
}

static yoke_status step_peak(bench_job *job) {
    const yoke_argument one = job->variant == BENCH_FP64 ? yoke_double(1) : yoke_float(1);
    return YOKE_LAUNCH(job->on->queue, job->kernels[0], yoke_range1(job->count),
                       yoke_overwrites(job->buffers[0]), one, one, yoke_int(STEPS));
}

static double expected_total(const bench_job *job, size_t index) {
    const double count = (double)chains(job);
    return count * ((double)(index & 255) + STEPS + (count - 1) / 2);
}

static yoke_status verify_peak(bench_job *job) {
    return bench_check_buffer(job, job->buffers[0], YOKE_TYPE_FLOAT, job->count, expected_total, 0);
}

const bench_method bench_peak = {prepare_peak, step_peak, verify_peak};

static yoke_status prepare_launch(bench_job *job) {
    job->size = 0;
    job->work = job->variant == BENCH_WAITING ? 1 : 1e-3;
    YK_TRY(bench_add_kernel(job, job->on, "count"));
    return bench_add_buffer(job, sizeof(uint32_t));
}

static yoke_status step_launch(bench_job *job) {
    YK_TRY(YOKE_LAUNCH(job->on->queue, job->kernels[0], yoke_range1(1),
                       yoke_updates(job->buffers[0])));
    return job->variant == BENCH_WAITING ? yoke_queue_wait(job->on->queue) : YOKE_SUCCESS;
}

/* The counter started with all bits set. */
static double expected_count(const bench_job *job, size_t index) {
    (void)index;
    return (uint32_t)(job->steps - 1);
}

static yoke_status verify_launch(bench_job *job) {
    return bench_check_buffer(job, job->buffers[0], YOKE_TYPE_UINT, 1, expected_count, 0);
}

const bench_method bench_launch = {prepare_launch, step_launch, verify_launch};
