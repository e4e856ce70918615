/* The GPU and the host in one queue, beside the sum of their speeds alone. */
#include "bench/ratio.h"

enum { MOST_TASKS = 128, REPEATS = 5, WARM_UPS = 2 };

static const char source[] = {
#include "hybrid.cl.inc"
};

typedef struct work {
    const char *name;
    size_t tasks, steps, items;
    uint32_t rounds;
    bool sliced;
} work;

typedef struct machine {
    yoke_runtime *runtime;
    yoke_kernel *kernel;
    yoke_queue *gpu, *host, *both;
} machine;

/* Launches per second. `check` receives a sum over the results. */
static double speed(const machine *node, yoke_queue *queue, const work *job, uint64_t *check) {
    yoke_buffer *buffers[MOST_TASKS];
    const size_t size = job->items * sizeof(uint64_t);
    for (size_t i = 0; i < job->tasks; i++)
        BENCH_OK(yoke_buffer_create(node->runtime, size, &buffers[i]));
    double samples[WARM_UPS + REPEATS];
    for (size_t repeat = 0; repeat < WARM_UPS + REPEATS; repeat++) {
        const double start = bench_seconds();
        for (size_t i = 0; i < job->tasks * job->steps; i++) {
            const yoke_argument numbers = yoke_updates(buffers[i % job->tasks]);
            BENCH_OK(
                YOKE_LAUNCH(queue, node->kernel, yoke_range1(job->items), yoke_uint(job->rounds),
                            job->sliced ? yoke_sliced(numbers, sizeof(uint64_t), 0) : numbers));
        }
        BENCH_OK(yoke_queue_wait(queue));
        samples[repeat] = (double)(job->tasks * job->steps) / (bench_seconds() - start);
    }
    uint64_t *numbers = malloc(size);
    *check = 0;
    for (size_t i = 0; i < job->tasks; i++) {
        BENCH_OK(yoke_read(queue, buffers[i], 0, numbers, size));
        for (size_t item = 0; item < job->items; item++)
            *check += numbers[item];
        yoke_buffer_release(buffers[i]);
    }
    free(numbers);
    return bench_median(samples + WARM_UPS, REPEATS);
}

static void compare(const machine *node, work job) {
    uint64_t checks[3];
    const double gpu = speed(node, node->gpu, &job, &checks[0]);
    const double host = speed(node, node->host, &job, &checks[1]);
    const double both = speed(node, node->both, &job, &checks[2]);
    if (checks[0] != checks[1] || checks[0] != checks[2]) {
        fprintf(stderr, "%s: the devices' results differ\n", job.name);
        exit(1);
    }
    char what[128];
    snprintf(what, sizeof what, "GPU + CPU, %s (the GPU is %.1f times the CPU)", job.name,
             gpu / host);
    bench_report(what, "summed speed", "per s", both, gpu + host,
                 gpu <= 4 * host && host <= 4 * gpu ? BENCH_AT_LEAST : BENCH_NO_TARGET, 0.85);
}

static void compare_with_best(const machine *node, work job) {
    uint64_t check = 0;
    const double gpu = speed(node, node->gpu, &job, &check);
    const double host = speed(node, node->host, &job, &check);
    char what[128];
    snprintf(what, sizeof what, "GPU + CPU, %s", job.name);
    bench_report(what, gpu > host ? "the GPU alone" : "the CPU alone", "per s",
                 speed(node, node->both, &job, &check), gpu > host ? gpu : host, BENCH_AT_LEAST,
                 0.8);
}

/* hybrid [brief]: only the brief launches. */
int main(int word_count, char **words) {
    (void)words;
    machine node = {0};
    yoke_device *devices[2];
    size_t count = 0;
    BENCH_OK(yoke_open(NULL, &node.runtime));
    if (yoke_select(node.runtime, "gpu", devices, 1, &count)) {
        printf("skipped: there is no GPU\n");
        return BENCH_SKIPPED;
    }
    BENCH_OK(yoke_select(node.runtime, "host", devices + 1, 1, &count));
    yoke_queue **queues[] = {&node.gpu, &node.host, &node.both};
    for (size_t i = 0; i < 3; i++) {
        const yoke_queue_options options = {sizeof options, devices + (i == 1), 1 + (i == 2), NULL};
        BENCH_OK(yoke_queue_create(node.runtime, NULL, &options, queues[i]));
    }
    yoke_program *program = NULL;
    BENCH_OK(yoke_program_create(node.runtime, source, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, "divisors", &node.kernel));
    compare_with_best(&node, (work){"a chain of tiny launches", 1, 2000, 256, 1, false});
    compare_with_best(&node, (work){"a chain of short launches", 1, 1000, 1 << 17, 1, false});
    compare_with_best(&node, (work){"64 chains of short launches", 64, 20, 1 << 15, 1, false});
    if (word_count < 2) {
        compare(&node, (work){"independent tasks", MOST_TASKS, 1, 1 << 16, 100, false});
        compare(&node, (work){"one split kernel", 1, 10, 1 << 22, 20, true});
    }
    BENCH_OK(yoke_close(node.runtime));
    return 0;
}
