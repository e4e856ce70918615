/* Moving bytes between the host and a device, and between two devices. */
#include "cli/bench/suite.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_TRANSFER = 256 << 20 };

static bool downloads(const bench_job *job) {
    return job->variant == BENCH_DOWNLOAD || job->variant == BENCH_PINNED_DOWNLOAD;
}

static uint32_t *host_words(const bench_job *job) {
    return job->pinned ? job->pinned : job->memory;
}

static double expected_word(const bench_job *job, size_t index) {
    /* On its way to a peer, the first word also counts the steps. */
    return (uint32_t)(bench_pattern(index) + (job->peer && index == 0 ? job->steps : 0));
}

static yoke_status prepare_words(bench_job *job) {
    job->count = YK_MIN(job->size, LARGEST_TRANSFER) / sizeof(uint32_t);
    job->size = job->count * sizeof(uint32_t);
    job->work = (double)job->size * 1e-9;
    const size_t pinned_size = job->variant == BENCH_BOTH_WAYS ? 2 * job->size : job->size;
    if (job->variant == BENCH_PINNED_UPLOAD || job->variant == BENCH_PINNED_DOWNLOAD ||
        job->variant == BENCH_BOTH_WAYS)
        YK_TRY(yoke_malloc(job->on->device, YOKE_POINTER_PINNED, pinned_size, &job->pinned));
    else
        job->memory = malloc(job->size);
    uint32_t *words = host_words(job);
    if (!words)
        return yk_out_of_memory();
    for (size_t i = 0; i < job->count; i++)
        words[i] = bench_pattern(i);
    return bench_add_buffer(job, job->size);
}

static yoke_status prepare_transfer(bench_job *job) {
    YK_TRY(prepare_words(job));
    if (!downloads(job))
        return YOKE_SUCCESS;
    YK_TRY(yoke_write(job->on->queue, job->buffers[0], 0, host_words(job), job->size));
    memset(host_words(job), 0, job->size);
    return YOKE_SUCCESS;
}

static yoke_status step_transfer(bench_job *job) {
    yoke_queue *queue = job->on->queue;
    if (downloads(job))
        return yoke_read_async(queue, job->buffers[0], 0, host_words(job), job->size, NULL);
    return yoke_write_async(queue, job->buffers[0], 0, host_words(job), job->size, NULL);
}

static yoke_status verify_transfer(bench_job *job) {
    if (!downloads(job))
        return bench_check_buffer(job, job->buffers[0], YOKE_TYPE_UINT, job->count, expected_word,
                                  0);
    for (size_t i = 0; i < job->count; i++)
        YK_TRY(bench_check_value(host_words(job)[i], expected_word(job, i), 0, i));
    return YOKE_SUCCESS;
}

const bench_method bench_transfer = {prepare_transfer, step_transfer, verify_transfer};

/* The first half of the pinned memory goes to the first buffer; the second buffer comes to the
 * other half. */
static yoke_status prepare_both_ways(bench_job *job) {
    YK_TRY(prepare_words(job));
    job->work *= 2;
    memset(host_words(job) + job->count, 0, job->size);
    YK_TRY(bench_add_buffer(job, job->size));
    return yoke_write(job->on->queue, job->buffers[1], 0, host_words(job), job->size);
}

/* The queue would put two commands that are given pointers in order. */
static yoke_status step_both_ways(bench_job *job) {
    const yoke_command_options free_order = {.size = sizeof free_order,
                                             .flags = YOKE_COMMAND_UNORDERED};
    uint32_t *words = host_words(job);
    YK_TRY(yoke_write_async(job->on->queue, job->buffers[0], 0, words, job->size, &free_order));
    return yoke_read_async(job->on->queue, job->buffers[1], 0, words + job->count, job->size,
                           &free_order);
}

static yoke_status verify_both_ways(bench_job *job) {
    for (size_t i = 0; i < job->count; i++)
        YK_TRY(bench_check_value(host_words(job)[job->count + i], expected_word(job, i), 0, i));
    return bench_check_buffer(job, job->buffers[0], YOKE_TYPE_UINT, job->count, expected_word, 0);
}

const bench_method bench_both_ways = {prepare_both_ways, step_both_ways, verify_both_ways};

static yoke_status bytes_moved(const bench_job *job, uint64_t *moved) {
    *moved = 0;
    for (yoke_counter counter = YOKE_COUNTER_BYTES_IN; counter <= YOKE_COUNTER_BYTES_PEER;
         counter++) {
        uint64_t bytes = 0;
        YK_TRY(yoke_counter_read(job->on->runtime, NULL, counter, &bytes));
        *moved += bytes;
    }
    return YOKE_SUCCESS;
}

static yoke_status prepare_peer(bench_job *job) {
    YK_TRY(bench_add_kernel(job, job->on, "count_somewhere"));
    YK_TRY(bench_add_kernel(job, job->peer, "copy_words"));
    YK_TRY(prepare_words(job));
    YK_TRY(yoke_write(job->on->queue, job->buffers[0], 0, job->memory, job->size));
    YK_TRY(yoke_queue_wait(job->on->queue));
    YK_TRY(bytes_moved(job, &job->moved_before));
    return yoke_buffer_create(job->on->runtime, job->size, &job->buffers[1]);
}

static yoke_status read_on_peer(bench_job *job, size_t words) {
    const yoke_argument out =
        yoke_part(yoke_overwrites(job->buffers[1]), 0, words * sizeof(uint32_t));
    return YOKE_LAUNCH(job->peer->queue, job->kernels[1], yoke_range1(words), out,
                       yoke_reads(job->buffers[0]));
}

/* Two launches of one item each, which may use any part of the buffer, make Yoke move all of it by
 * the way that an application's data would take. */
static yoke_status step_peer(bench_job *job) {
    YK_TRY(YOKE_LAUNCH(job->on->queue, job->kernels[0], yoke_range1(1),
                       yoke_updates(job->buffers[0])));
    return read_on_peer(job, 1);
}

static yoke_status verify_peer(bench_job *job) {
    uint64_t moved = 0;
    YK_TRY(bytes_moved(job, &moved));
    if (moved - job->moved_before < job->steps / 2 * job->size)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the two devices share their memory");
    YK_TRY(read_on_peer(job, job->count));
    return bench_check_buffer(job, job->buffers[1], YOKE_TYPE_UINT, job->count, expected_word, 0);
}

const bench_method bench_peer = {prepare_peer, step_peer, verify_peer};
