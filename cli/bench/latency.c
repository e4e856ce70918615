/* Memory latency: one work-item follows a chain of addresses that no prefetcher can guess. */
#include "cli/bench/suite.h"
#include "core/base/error.h"

/* The hops are odd, so that no number of missing steps short of a whole cycle goes unseen. */
enum { LINE_WORDS = 32, HOPS = 16381, LINES = 0, PLACE = 1 };

static yoke_status prepare_latency(bench_job *job) {
    const size_t line_size = LINE_WORDS * sizeof(uint32_t);
    job->count = 1;
    while (2 * job->count <= YK_MIN(job->size / line_size, UINT32_MAX))
        job->count *= 2;
    job->size = job->count * line_size;
    job->work = HOPS * 1e-3;
    YK_TRY(bench_add_kernel(job, job->on, "link_lines"));
    YK_TRY(bench_add_kernel(job, job->on, "chase"));
    YK_TRY(bench_add_buffer(job, job->size));
    YK_TRY(bench_add_buffer(job, sizeof(uint32_t)));
    YK_TRY(yoke_write(job->on->queue, job->buffers[PLACE], 0, &(uint32_t){0}, sizeof(uint32_t)));
    return YOKE_LAUNCH(job->on->queue, job->kernels[0], yoke_range1(job->count),
                       yoke_updates(job->buffers[LINES]), yoke_uint((uint32_t)job->count - 1));
}

static yoke_status step_latency(bench_job *job) {
    return YOKE_LAUNCH(job->on->queue, job->kernels[1], yoke_range1(1),
                       yoke_updates(job->buffers[PLACE]), yoke_reads(job->buffers[LINES]),
                       yoke_int(HOPS));
}

static double expected_line(const bench_job *job, size_t index) {
    (void)index;
    uint32_t line = 0;
    for (uint64_t hop = 0; hop < job->steps * HOPS % job->count; hop++)
        line = line * 1664525U + 1013904223U;
    return line & (uint32_t)(job->count - 1);
}

static yoke_status verify_latency(bench_job *job) {
    return bench_check_buffer(job, job->buffers[PLACE], YOKE_TYPE_UINT, 1, expected_line, 0);
}

const bench_method bench_latency = {prepare_latency, step_latency, verify_latency};
