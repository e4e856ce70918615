/* capacity [SELECTOR [ROWS]]: a stencil whose two fields are four times a GPU's memory limit. A
 * step must bring one field in and take the other out, so the baseline does only that, from pinned
 * memory and in both directions at once. */
#include "bench/ratio.h"

#include <string.h>

enum { WIDTH = 16384, WARM_UPS = 2, STEPS = 6, REPEATS = 3 };

static const char source[] = {
#include "capacity.cl.inc"
};

typedef struct machine {
    yoke_runtime *runtime;
    yoke_device *devices[2]; /* The GPU and the host. */
    yoke_kernel *blend, *scatter;
    size_t rows, size;
} machine;

static yoke_queue *queue_over(const machine *node, size_t count) {
    yoke_queue *queue = NULL;
    const yoke_queue_options options = {sizeof options, node->devices, count, NULL};
    BENCH_OK(yoke_queue_create(node->runtime, NULL, &options, &queue));
    return queue;
}

static double link_seconds(const machine *node) {
    yoke_queue *queues[] = {queue_over(node, 1), queue_over(node, 1)};
    void *pinned[2];
    void *own[2];
    const size_t size = node->size / 4;
    for (size_t i = 0; i < 2; i++) {
        BENCH_OK(yoke_malloc(node->devices[0], YOKE_POINTER_PINNED, size, &pinned[i]));
        BENCH_OK(yoke_malloc(node->devices[0], YOKE_POINTER_DEVICE, size, &own[i]));
    }
    double samples[REPEATS];
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        const double start = yoke_time(node->runtime);
        for (size_t i = 0; i < 8; i++)
            BENCH_OK(yoke_copy(queues[i % 2], yoke_at_pointer(i % 2 ? pinned[1] : own[0]),
                               yoke_at_pointer(i % 2 ? own[1] : pinned[0]), size, NULL));
        BENCH_OK(yoke_queue_wait(queues[0]) || yoke_queue_wait(queues[1]));
        samples[repeat] = yoke_time(node->runtime) - start;
    }
    for (size_t i = 0; i < 2; i++)
        BENCH_OK(yoke_free(node->runtime, pinned[i]) || yoke_free(node->runtime, own[i]));
    BENCH_OK(yoke_trim(node->runtime));
    return bench_median(samples, REPEATS);
}

static void advance(const machine *node, yoke_queue *queue, yoke_buffer **fields, size_t steps) {
    for (size_t step = 0; step < steps; step++)
        BENCH_OK(YOKE_LAUNCH(queue, node->blend, yoke_range2(WIDTH, node->rows), yoke_uint(WIDTH),
                             yoke_uint((uint32_t)node->rows), yoke_uses(fields[step % 2]),
                             yoke_uses(fields[1 - step % 2])));
    BENCH_OK(yoke_queue_wait(queue));
}

/* Seconds of a step. */
static double run(const machine *node, size_t devices, void *result) {
    yoke_queue *queue = queue_over(node, devices);
    yoke_buffer *fields[2];
    for (size_t i = 0; i < 2; i++)
        BENCH_OK(yoke_buffer_create(node->runtime, node->size, &fields[i]));
    BENCH_OK(YOKE_LAUNCH(queue, node->scatter, yoke_range2(WIDTH, node->rows), yoke_uint(WIDTH),
                         yoke_uses(fields[0])));
    advance(node, queue, fields, WARM_UPS);
    double samples[REPEATS];
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        const double start = yoke_time(node->runtime);
        advance(node, queue, fields, STEPS);
        samples[repeat] = (yoke_time(node->runtime) - start) / STEPS;
    }
    BENCH_OK(yoke_read(queue, fields[0], 0, result, node->size));
    for (size_t i = 0; i < 2; i++)
        yoke_buffer_release(fields[i]);
    yoke_queue_release(queue);
    BENCH_OK(yoke_trim(node->runtime));
    return bench_median(samples, REPEATS);
}

static double run_and_compare(const machine *node, size_t devices, const void *expected) {
    void *got = malloc(node->size);
    const double seconds = run(node, devices, got);
    if (memcmp(got, expected, node->size) != 0) {
        fprintf(stderr, "the field differs from that of the GPU without a limit\n");
        exit(1);
    }
    free(got);
    return seconds;
}

static double items_of(const machine *node, size_t device) {
    uint64_t items = 0;
    BENCH_OK(yoke_counter_read(node->runtime, node->devices[device], YOKE_COUNTER_ITEMS, &items));
    return (double)items;
}

int main(int count, char **words) {
    machine node = {.rows = count > 2 ? strtoull(words[2], NULL, 10) : WIDTH};
    node.size = node.rows * WIDTH * sizeof(uint32_t);
    size_t found = 0;
    BENCH_OK(yoke_open(NULL, &node.runtime));
    if (yoke_select(node.runtime, count > 1 ? words[1] : "cuda:*;hip:*;level_zero:*", node.devices,
                    1, &found)) {
        printf("skipped: there is no GPU with virtual memory\n");
        return BENCH_SKIPPED;
    }
    BENCH_OK(yoke_select(node.runtime, "host", node.devices + 1, 1, &found));
    yoke_program *program = NULL;
    BENCH_OK(yoke_program_create(node.runtime, source, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, "blend", &node.blend));
    BENCH_OK(yoke_kernel_create(program, "scatter", &node.scatter));
    void *expected = malloc(node.size);
    run(&node, 1, expected);
    const double link = link_seconds(&node);
    BENCH_OK(yoke_device_set_memory_limit(node.devices[0], node.size / 2));
    const double alone = run_and_compare(&node, 1, expected);
    const double gigabytes = (double)node.size * 1e-9;
    bench_report("stencil on four times the GPU's memory", "the link both ways at once", "GB/s",
                 gigabytes / alone, gigabytes / link, BENCH_AT_LEAST, 0.8);
    const double before = items_of(&node, 0);
    const double both = run_and_compare(&node, 2, expected);
    char what[128];
    snprintf(what, sizeof what, "the same with the host, which takes %.2f of the field",
             items_of(&node, 1) / (items_of(&node, 1) + items_of(&node, 0) - before));
    bench_report(what, "the GPU alone", "ms", both * 1e3, alone * 1e3, BENCH_AT_MOST, 1.1);
    free(expected);
    BENCH_OK(yoke_close(node.runtime));
    return 0;
}
