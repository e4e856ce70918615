/* A GLSL triad against the same in CUDA C++, on one GPU. Yoke chooses the shader's group size, and
 * CUDA gets the best of several. */
#include "bench/ratio.h"

#include <math.h>

enum { COUNT = 1 << 27, WARM_UP = 200, LAUNCHES = 50, ROUNDS = 7, SHORT_LAUNCHES = 5000 };

static const char glsl[] = {
#include "triad.comp.inc"
};
static const char cuda[] = {
#include "triad.cu.inc"
};

typedef struct contender {
    yoke_queue *queue;
    yoke_kernel *kernel;
    yoke_buffer *buffers[3];
} contender;

static contender prepare(yoke_runtime *runtime, yoke_device *device, const double *values) {
    const bool vulkan = yoke_device_get_properties(device)->backend == YOKE_BACKEND_VULKAN;
    const yoke_queue_options on_device = {sizeof on_device, .devices = &device, .device_count = 1};
    const yoke_program_options options = {sizeof options, .language = vulkan ? YOKE_LANGUAGE_GLSL
                                                                             : YOKE_LANGUAGE_CUDA};
    contender made = {0};
    yoke_program *program = NULL;
    BENCH_OK(yoke_queue_create(runtime, NULL, &on_device, &made.queue));
    BENCH_OK(yoke_program_create(runtime, vulkan ? glsl : cuda, &options, &program));
    BENCH_OK(yoke_kernel_create(program, vulkan ? "main" : "triad", &made.kernel));
    for (size_t i = 0; i < 3; i++) {
        BENCH_OK(yoke_buffer_create(runtime, COUNT * sizeof *values, &made.buffers[i]));
        BENCH_OK(yoke_write(made.queue, made.buffers[i], 0, values, COUNT * sizeof *values));
    }
    return made;
}

/* A group of 0 leaves the choice to Yoke. */
static double seconds_per_launch(const contender *on, size_t count, size_t group, int launches) {
    const yoke_range range = yoke_range1(count);
    const double start = bench_seconds();
    for (int i = 0; i < launches; i++)
        BENCH_OK(YOKE_LAUNCH(on->queue, on->kernel,
                             group ? yoke_with_group(range, group, 1, 1) : range,
                             yoke_updates(on->buffers[0]), yoke_reads(on->buffers[1]),
                             yoke_reads(on->buffers[2]), yoke_double(3)));
    BENCH_OK(yoke_queue_wait(on->queue));
    return (bench_seconds() - start) / launches;
}

static double median_seconds(const contender *on, size_t count, size_t group, int launches) {
    double samples[ROUNDS];
    seconds_per_launch(on, count, group, WARM_UP);
    for (size_t i = 0; i < ROUNDS; i++)
        samples[i] = seconds_per_launch(on, count, group, launches);
    return bench_median(samples, ROUNDS);
}

static double gigabytes_per_second(const contender *on, size_t group) {
    return 3e-9 * sizeof(double) * COUNT / median_seconds(on, COUNT, group, LAUNCHES);
}

static double value_at(size_t index) {
    return (double)(index * 2654435761U % 1000003);
}

static bool is_right(const contender *on, double *values) {
    BENCH_OK(yoke_read(on->queue, on->buffers[0], 0, values, COUNT * sizeof *values));
    for (size_t i = 0; i < COUNT; i++)
        if (values[i] != 4 * value_at(i))
            return false;
    return true;
}

static bool find_devices(yoke_runtime *runtime, yoke_device **native, yoke_device **vulkan) {
    yoke_device *aliases[8];
    size_t count = 0;
    if (yoke_select(runtime, "cuda:0", native, 1, &count))
        return false;
    BENCH_OK(yoke_device_aliases(*native, aliases, 8, &count));
    for (size_t i = 0; i < count && i < 8; i++)
        if (yoke_device_get_properties(aliases[i])->backend == YOKE_BACKEND_VULKAN)
            *vulkan = aliases[i];
    return *vulkan;
}

static bool compare(yoke_runtime *runtime, yoke_device *native, yoke_device *vulkan,
                    double *values) {
    for (size_t i = 0; i < COUNT; i++)
        values[i] = value_at(i);
    const contender ours = prepare(runtime, vulkan, values);
    const contender theirs = prepare(runtime, native, values);
    double best = 0;
    for (size_t group = 128; group <= 1024; group *= 2)
        best = fmax(best, gigabytes_per_second(&theirs, group));
    bench_report("GLSL triad", "CUDA C++", "GB/s", gigabytes_per_second(&ours, 0), best,
                 BENCH_AT_LEAST, 0.95);
    bench_report("Vulkan launch", "CUDA launch", "us",
                 1e6 * median_seconds(&ours, 128, 128, SHORT_LAUNCHES),
                 1e6 * median_seconds(&theirs, 128, 128, SHORT_LAUNCHES), BENCH_NO_TARGET, 0);
    return is_right(&ours, values) && is_right(&theirs, values);
}

int main(void) {
    yoke_runtime *runtime = NULL;
    yoke_device *native = NULL;
    yoke_device *vulkan = NULL;
    BENCH_OK(yoke_open(NULL, &runtime));
    if (!find_devices(runtime, &native, &vulkan)) {
        printf("# skipped: no GPU is reached through both CUDA and Vulkan\n");
        yoke_close(runtime);
        return BENCH_SKIPPED;
    }
    double *values = malloc(COUNT * sizeof *values);
    const bool right = values && compare(runtime, native, vulkan, values);
    if (!right)
        fprintf(stderr, "%s\n", values ? "the triad's result is wrong" : "out of memory");
    free(values);
    BENCH_OK(yoke_close(runtime));
    return !right;
}
