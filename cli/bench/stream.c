/* Memory bandwidth: BabelStream's five kernels, and a plain sum. */
#include "cli/bench/suite.h"
#include "core/base/error.h"

enum { X, Y, OUT };

static const float scale = 0.5F;

static double x_at(size_t index) {
    return bench_pattern(index) & 1023;
}

static double y_at(size_t index) {
    return bench_pattern(index) >> 22;
}

static double expected_item(const bench_job *job, size_t index) {
    switch (job->variant) {
    case BENCH_MUL:
        return scale * x_at(index);
    case BENCH_ADD:
        return x_at(index) + y_at(index);
    case BENCH_TRIAD:
        return x_at(index) + scale * y_at(index);
    case BENCH_DOT:
        return x_at(index) * y_at(index);
    default:
        return x_at(index);
    }
}

static yoke_status prepare_inputs(bench_job *job, int arrays_moved) {
    job->count = job->size / yoke_type_size(job->on->real);
    job->size = job->count * yoke_type_size(job->on->real);
    job->work = arrays_moved * (double)job->size * 1e-9;
    YK_TRY(bench_add_kernel(job, job->on, "seed"));
    YK_TRY(bench_add_buffer(job, job->size));
    YK_TRY(bench_add_buffer(job, job->size));
    return YOKE_LAUNCH(job->on->queue, job->kernels[0], yoke_range1(job->count),
                       yoke_overwrites(job->buffers[X]), yoke_overwrites(job->buffers[Y]));
}

static yoke_status prepare_stream(bench_job *job) {
    static const char *const kernels[] = {
        [BENCH_COPY] = "copy", [BENCH_MUL] = "mul", [BENCH_ADD] = "add", [BENCH_TRIAD] = "triad"};
    YK_TRY(prepare_inputs(job, job->variant == BENCH_COPY || job->variant == BENCH_MUL ? 2 : 3));
    YK_TRY(bench_add_buffer(job, job->size));
    return bench_add_kernel(job, job->on, kernels[job->variant]);
}

static yoke_status step_stream(bench_job *job) {
    return YOKE_LAUNCH(job->on->queue, job->kernels[1], yoke_range1(job->count),
                       yoke_overwrites(job->buffers[OUT]), yoke_reads(job->buffers[X]),
                       yoke_reads(job->buffers[Y]), yoke_float(scale));
}

static yoke_status verify_stream(bench_job *job) {
    return bench_check_buffer(job, job->buffers[OUT], job->on->real, job->count, expected_item, 0);
}

const bench_method bench_stream = {prepare_stream, step_stream, verify_stream};

static yoke_status prepare_reduction(bench_job *job) {
    YK_TRY(prepare_inputs(job, job->variant == BENCH_DOT ? 2 : 1));
    return bench_add_buffer(job, sizeof(double));
}

static yoke_status step_reduction(bench_job *job) {
    const yoke_location result = yoke_in_buffer(job->buffers[OUT], 0);
    const yoke_array x = yoke_array_of(job->buffers[X], job->on->real, job->count);
    const yoke_array y = yoke_array_of(job->buffers[Y], job->on->real, job->count);
    return job->variant == BENCH_DOT ? yoke_dot(job->on->queue, result, x, y, NULL)
                                     : yoke_reduce(job->on->queue, YOKE_SUM, result, x, NULL);
}

/* In double every partial sum is a whole number below 2^53, so the sum is exact in any order. */
static yoke_status verify_reduction(bench_job *job) {
    double expected = 0;
    for (size_t i = 0; i < job->count; i++)
        expected += expected_item(job, i);
    union {
        double wide;
        float narrow;
    } sum;
    YK_TRY(yoke_read(job->on->queue, job->buffers[OUT], 0, &sum, sizeof sum));
    if (job->on->real == YOKE_TYPE_DOUBLE)
        return bench_check_value(sum.wide, expected, expected < 0x1p53 ? 0 : 1e-9 * expected, 0);
    return bench_check_value(sum.narrow, expected, 1e-4 * expected, 0);
}

const bench_method bench_reduction = {prepare_reduction, step_reduction, verify_reduction};
