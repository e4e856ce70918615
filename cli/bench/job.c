/* What benchmarks hold, and how their results are checked. */
#include "cli/bench/suite.h"
#include "core/base/error.h"

#include <math.h>
#include <stdlib.h>

enum { CHECKED_AT_ONCE = 1 << 21 };

void bench_job_clear(bench_job *job) {
    /* A copy may still be using the job's memory after a failure. */
    yoke_queue_wait(job->on->queue);
    if (job->peer)
        yoke_queue_wait(job->peer->queue);
    for (size_t i = 0; i < YK_COUNT(job->kernels); i++)
        yoke_kernel_release(job->kernels[i]);
    for (size_t i = 0; i < YK_COUNT(job->buffers); i++)
        yoke_buffer_release(job->buffers[i]);
    if (job->pinned)
        yoke_free(job->on->runtime, job->pinned);
    free(job->memory);
}

yoke_status bench_add_kernel(bench_job *job, const bench_station *station, const char *name) {
    if (!station->runs_kernels)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the device does not run OpenCL C");
    return yoke_kernel_create(station->program, name, &job->kernels[job->kernels[0] != NULL]);
}

yoke_status bench_add_buffer(bench_job *job, size_t size) {
    static const uint32_t not_a_number = UINT32_MAX;
    yoke_buffer **buffer = job->buffers;
    while (*buffer)
        buffer++;
    YK_TRY(yoke_buffer_create(job->on->runtime, size, buffer));
    return yoke_fill(job->on->queue, yoke_in_buffer(*buffer, 0), &not_a_number, sizeof not_a_number,
                     size, NULL);
}

yoke_status bench_check_value(double value, double expected, double tolerance, size_t index) {
    if (fabs(value - expected) <= tolerance)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_CHECK, "wrong result: item %zu is %.12g and should be %.12g", index,
                     value, expected);
}

static double item_at(const void *items, yoke_type type, size_t index) {
    if (type == YOKE_TYPE_DOUBLE)
        return ((const double *)items)[index];
    if (type == YOKE_TYPE_FLOAT)
        return ((const float *)items)[index];
    return ((const uint32_t *)items)[index];
}

yoke_status bench_check_buffer(const bench_job *job, yoke_buffer *buffer, yoke_type type,
                               size_t count, double (*expected)(const bench_job *job, size_t index),
                               double tolerance) {
    const size_t item_size = yoke_type_size(type);
    void *items = malloc(YK_MIN(count, CHECKED_AT_ONCE) * item_size);
    yoke_status status = items ? YOKE_SUCCESS : yk_out_of_memory();
    yoke_queue *queue = job->peer ? job->peer->queue : job->on->queue;
    for (size_t first = 0; !status && first < count; first += CHECKED_AT_ONCE) {
        const size_t part = YK_MIN(count - first, CHECKED_AT_ONCE);
        status = yoke_read(queue, buffer, first * item_size, items, part * item_size);
        for (size_t i = 0; !status && i < part; i++)
            status = bench_check_value(item_at(items, type, i), expected(job, first + i), tolerance,
                                       first + i);
    }
    free(items);
    return status;
}
