/* Sum, scan and sort beside CUB. Yoke is timed by the host's clock, submission and wait included.
 */
#include "measure.h"
#include "peers.h"

enum { COUNT = 1 << 27, BATCH = 20, REPEATS = MOST_REPEATS };

static yoke_status sum(yoke_queue *queue, yoke_array to, yoke_array from) {
    return yoke_reduce(queue, YOKE_SUM, yoke_in_buffer(to.buffer, 0), from, NULL);
}

static yoke_status scan(yoke_queue *queue, yoke_array to, yoke_array from) {
    return yoke_scan_exclusive(queue, YOKE_SUM, to, from, NULL);
}

static void measure(yoke_status (*algorithm)(yoke_queue *, yoke_array, yoke_array),
                    yoke_queue *queue, yoke_array to, yoke_array from, double *seconds) {
    BENCH_OK(algorithm(queue, to, from));
    BENCH_OK(yoke_queue_wait(queue));
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = bench_seconds();
        for (int i = 0; i < BATCH; i++)
            BENCH_OK(algorithm(queue, to, from));
        BENCH_OK(yoke_queue_wait(queue));
        seconds[repeat] = (bench_seconds() - start) / BATCH;
    }
}

static void compare_sums(yoke_queue *queue, const uint32_t *words) {
    /* Whole numbers whose sum is exact, so that any order of addition gives the same bits. */
    double *items = allocate(COUNT * sizeof *items);
    for (size_t i = 0; i < COUNT; i++)
        items[i] = words[i] >> 7;
    const yoke_array from = upload(queue, YOKE_TYPE_DOUBLE, items, COUNT);
    const yoke_array to = upload(queue, YOKE_TYPE_DOUBLE, NULL, 1);
    double ours[REPEATS];
    double theirs[REPEATS];
    double expected = 0;
    measure(sum, queue, to, from, ours);
    cub_sum(items, COUNT, &expected, BATCH, REPEATS, theirs);
    verify(queue, "sum", to, &expected);
    report("cuda: sum 2^27 doubles", "CUB", COUNT, ours, theirs, REPEATS, 0.95);
    yoke_buffer_release(from.buffer);
    yoke_buffer_release(to.buffer);
    free(items);
}

static void compare_scans(yoke_queue *queue, uint32_t *words) {
    const yoke_array from = upload(queue, YOKE_TYPE_UINT, words, COUNT);
    const yoke_array to = upload(queue, YOKE_TYPE_UINT, NULL, COUNT);
    double ours[REPEATS];
    double theirs[REPEATS];
    measure(scan, queue, to, from, ours);
    cub_scan(words, COUNT, BATCH, REPEATS, theirs);
    verify(queue, "scan", to, words);
    report("cuda: scan 2^27 uints", "CUB", COUNT, ours, theirs, REPEATS, 0.97);
    yoke_buffer_release(from.buffer);
    yoke_buffer_release(to.buffer);
}

int main(void) {
    yoke_queue *queue = open_queue("cuda:0");
    uint32_t *words = random_words(COUNT);
    compare_sums(queue, words);
    compare_scans(queue, words);
    free(words);
    compare_sorts(queue, "cuda: sort 2^27 pairs", COUNT, REPEATS, "CUB", cub_sort, 0.95);
    BENCH_OK(yoke_close(yoke_queue_runtime(queue)));
    return 0;
}
