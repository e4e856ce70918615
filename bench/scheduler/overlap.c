/* overlap [SELECTOR]: eight launches of one work-item each on separate buffers, beside the same
 * eight on one buffer, which must run in turn. The ratio shows how many a device runs at once. */
#include "bench/ratio.h"

enum { LAUNCHES = 8, ITERATIONS = 300000, ROUNDS = 9, MOST_DEVICES = 16 };

static const char source[] = {
#include "overlap.cl.inc"
};

static double milliseconds(yoke_queue *queue, yoke_kernel *kernel, yoke_buffer *const *buffers,
                           size_t buffer_count) {
    const double start = bench_seconds();
    for (size_t i = 0; i < LAUNCHES; i++)
        BENCH_OK(YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_updates(buffers[i % buffer_count]),
                             yoke_uint(ITERATIONS)));
    BENCH_OK(yoke_queue_wait(queue));
    return (bench_seconds() - start) * 1e3;
}

static void compare(yoke_runtime *runtime, const char *device) {
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffers[LAUNCHES];
    BENCH_OK(yoke_queue_create(runtime, device, NULL, &queue));
    if (yoke_program_create(runtime, source, NULL, &program) ||
        yoke_kernel_create(program, "churn", &kernel) ||
        yoke_kernel_query(kernel, yoke_queue_device(queue, 0), NULL)) {
        printf("skipped: %s\n", yoke_last_error());
        return;
    }
    for (size_t i = 0; i < LAUNCHES; i++)
        BENCH_OK(yoke_buffer_create(runtime, sizeof(uint32_t), &buffers[i]));
    double apart[ROUNDS];
    double chained[ROUNDS];
    for (int round = -ROUNDS; round < ROUNDS; round++) {
        apart[round < 0 ? 0 : round] = milliseconds(queue, kernel, buffers, LAUNCHES);
        chained[round < 0 ? 0 : round] = milliseconds(queue, kernel, buffers, 1);
    }
    char what[96];
    snprintf(what, sizeof what, "eight independent launches on %s", device);
    bench_report(what, "eight in a chain", "ms", bench_median(apart, ROUNDS),
                 bench_median(chained, ROUNDS), BENCH_NO_TARGET, 0);
}

int main(int count, char **words) {
    static const char *const backends[] = {"host:*",       "cuda:*",   "hip:*",
                                           "level_zero:*", "opencl:*", "vulkan:*"};
    yoke_runtime *runtime = NULL;
    BENCH_OK(yoke_open(NULL, &runtime));
    for (size_t i = 0; i < (count > 1 ? 1 : sizeof backends / sizeof *backends); i++) {
        yoke_device *devices[MOST_DEVICES];
        size_t found = 0;
        if (yoke_select(runtime, count > 1 ? words[1] : backends[i], devices, MOST_DEVICES, &found))
            continue;
        for (size_t k = 0; k < found && k < MOST_DEVICES; k++)
            compare(runtime, yoke_device_id(devices[k]));
    }
    BENCH_OK(yoke_close(runtime));
    return 0;
}
