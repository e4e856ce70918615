/* The cost of one task with three buffers on the host, beside StarPU's with one worker. */
#include "bench/ratio.h"

#include <sys/resource.h>

#ifdef HAVE_STARPU
#include <starpu.h>
#endif

enum { FEW = 100000, MANY = 1000000, REPEATS = 7, BUFFERS = 3 };

/* Both runtimes run this, so that a lost task shows. */
static void count_task(uint32_t *counter) {
    ++*counter;
}

static void yoke_task(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)chunk, (void)data;
    count_task(arguments[0]);
}

static void require_count(uint32_t counted, size_t tasks) {
    if (counted != tasks) {
        fprintf(stderr, "%u of %zu tasks ran\n", counted, tasks);
        exit(1);
    }
}

static double yoke_microseconds(size_t tasks) {
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffers[BUFFERS];
    uint32_t counted = 0;
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "host", NULL, &queue));
    BENCH_OK(yoke_kernel_create_function(runtime, "task", yoke_task, NULL, &kernel));
    for (size_t i = 0; i < BUFFERS; i++) {
        BENCH_OK(yoke_buffer_create(runtime, sizeof counted, &buffers[i]));
        BENCH_OK(yoke_write(queue, buffers[i], 0, &counted, sizeof counted));
    }
    BENCH_OK(yoke_queue_wait(queue));
    const double start = bench_seconds();
    for (size_t i = 0; i < tasks; i++)
        BENCH_OK(YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_updates(buffers[0]),
                             yoke_updates(buffers[1]), yoke_updates(buffers[2])));
    BENCH_OK(yoke_queue_wait(queue));
    const double seconds = bench_seconds() - start;
    BENCH_OK(yoke_read(queue, buffers[0], 0, &counted, sizeof counted));
    require_count(counted, tasks);
    BENCH_OK(yoke_close(runtime));
    return seconds / (double)tasks * 1e6;
}

static double median_of(double (*run)(size_t), size_t tasks) {
    double samples[REPEATS];
    for (size_t i = 0; i < REPEATS; i++)
        samples[i] = run(tasks);
    return bench_median(samples, REPEATS);
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

#ifdef HAVE_STARPU
static void starpu_body(void *buffers[], void *argument) {
    (void)argument;
    count_task((uint32_t *)STARPU_VARIABLE_GET_PTR(buffers[0]));
}

static double starpu_microseconds(size_t tasks) {
    struct starpu_codelet codelet = {.cpu_funcs = {starpu_body},
                                     .nbuffers = BUFFERS,
                                     .modes = {STARPU_RW, STARPU_RW, STARPU_RW}};
    uint32_t values[BUFFERS] = {0};
    starpu_data_handle_t handles[BUFFERS];
    for (size_t i = 0; i < BUFFERS; i++)
        starpu_variable_data_register(&handles[i], STARPU_MAIN_RAM, (uintptr_t)&values[i],
                                      sizeof *values);
    const double start = bench_seconds();
    for (size_t i = 0; i < tasks; i++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &codelet;
        for (size_t buffer = 0; buffer < BUFFERS; buffer++)
            task->handles[buffer] = handles[buffer];
        if (starpu_task_submit(task))
            exit(1);
    }
    starpu_task_wait_for_all();
    const double seconds = bench_seconds() - start;
    for (size_t i = 0; i < BUFFERS; i++)
        starpu_data_unregister(handles[i]);
    require_count(values[0], tasks);
    return seconds / (double)tasks * 1e6;
}

static void compare_with_starpu(double microseconds) {
    /* One worker is StarPU's fastest setting for a chain of tasks. */
    struct starpu_conf settings;
    starpu_conf_init(&settings);
    settings.ncpus = 1;
    settings.ncuda = settings.nopencl = 0;
    setenv("STARPU_SILENT", "1", 1);
    if (starpu_init(&settings))
        exit(1);
    bench_report("tasks with three buffers on the host", "StarPU", "per us", 1 / microseconds,
                 1 / median_of(starpu_microseconds, FEW), BENCH_AT_LEAST, 5);
    starpu_shutdown();
}
#else
static void compare_with_starpu(double microseconds) {
    printf("A task takes %.3f us. StarPU is not installed, so there is no ratio.\n", microseconds);
}
#endif

int main(void) {
    const double few = median_of(yoke_microseconds, FEW);
    const double memory_after_few = peak_megabytes();
    bench_report("time per task at 1,000,000 tasks", "at 100,000", "us",
                 median_of(yoke_microseconds, MANY), few, BENCH_AT_MOST, 1.2);
    bench_report("peak memory at 1,000,000 tasks", "at 100,000", "MiB", peak_megabytes(),
                 memory_after_few, BENCH_NO_TARGET, 0);
    compare_with_starpu(few);
    return 0;
}
