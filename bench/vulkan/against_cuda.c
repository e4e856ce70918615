/* Portable kernels and a GLSL shader on Vulkan, against the same in CUDA C++ on the same GPU. Each
 * side gets the best of several groups. */
#include "bench/ratio.h"

#include <math.h>

enum { SIDE = 512, COUNT = SIDE * SIDE * SIDE, SCALE = 3 };
enum { LAUNCHES = 30, ROUNDS = 5, SHORT_LAUNCHES = 5000 };

static const char glsl[] = {
#include "triad.comp.inc"
};
static const char portable[] = {
#include "kernels.cl.inc"
};
static const char cuda[] = {
#include "kernels.cu.inc"
};

typedef struct station {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_buffer *buffers[3];
    double *values;
    bool wrong;
} station;

static double value_at(size_t index) {
    return (double)(index * 2654435761U % 1000003);
}

static station prepare(yoke_runtime *runtime, yoke_device *device, double *values) {
    const yoke_queue_options on_device = {sizeof on_device, .devices = &device, .device_count = 1};
    station made = {runtime, .values = values};
    BENCH_OK(yoke_queue_create(runtime, NULL, &on_device, &made.queue));
    for (size_t i = 0; i < COUNT; i++)
        values[i] = value_at(i);
    for (size_t i = 0; i < 3; i++) {
        BENCH_OK(yoke_buffer_create(runtime, COUNT * sizeof *values, &made.buffers[i]));
        BENCH_OK(yoke_write(made.queue, made.buffers[i], 0, values, COUNT * sizeof *values));
    }
    return made;
}

static yoke_kernel *kernel_of(const station *on, const char *source, const char *name) {
    const yoke_program_options options = {sizeof options,
                                          .language = source == glsl   ? YOKE_LANGUAGE_GLSL
                                                      : source == cuda ? YOKE_LANGUAGE_CUDA
                                                                       : YOKE_LANGUAGE_OPENCL_C};
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    BENCH_OK(yoke_program_create(on->runtime, source, &options, &program));
    BENCH_OK(yoke_kernel_create(program, name, &kernel));
    return kernel;
}

/* A range of three dimensions is the stencil's. */
static double median_seconds(const station *on, yoke_kernel *kernel, yoke_range range,
                             int launches) {
    const yoke_argument third = range.dimensions == 3 ? yoke_int(SIDE) : yoke_reads(on->buffers[2]);
    double samples[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        const double start = bench_seconds();
        for (int i = 0; i < launches; i++)
            BENCH_OK(YOKE_LAUNCH(on->queue, kernel, range, yoke_updates(on->buffers[0]),
                                 yoke_reads(on->buffers[1]), third, yoke_double(SCALE)));
        BENCH_OK(yoke_queue_wait(on->queue));
        samples[round] = (bench_seconds() - start) / launches;
    }
    return bench_median(samples, ROUNDS);
}

static double stencil_at(size_t i) {
    double around = 0;
    for (size_t step = 1; step < COUNT; step *= SIDE) {
        if (i / step % SIDE == 0 || i / step % SIDE == SIDE - 1)
            return 0;
        around += value_at(i - step) + value_at(i + step);
    }
    return value_at(i) + SCALE * around;
}

static double best_gigabytes_per_second(station *on, const char *source, const char *name) {
    static const size_t groups[][2] = {{128, 1}, {256, 1}, {512, 1}, {64, 4}, {128, 2}, {32, 8}};
    const bool stencil = name[0] == 's';
    const size_t bytes = COUNT * sizeof(double);
    yoke_kernel *kernel = kernel_of(on, source, name);
    BENCH_OK(yoke_fill(on->queue, yoke_in_buffer(on->buffers[0], 0), "", 1, bytes, NULL));
    double best = INFINITY;
    for (size_t i = 0; i < sizeof groups / sizeof *groups && (stencil || groups[i][1] == 1); i++) {
        const yoke_range range = stencil ? yoke_range3(SIDE, SIDE, SIDE) : yoke_range1(COUNT);
        best = fmin(best, median_seconds(on, kernel,
                                         yoke_with_group(range, groups[i][0], groups[i][1], 1),
                                         LAUNCHES));
    }
    BENCH_OK(yoke_read(on->queue, on->buffers[0], 0, on->values, bytes));
    for (size_t i = 0; i < COUNT; i += 7)
        on->wrong |= on->values[i] != (stencil ? stencil_at(i) : (1 + SCALE) * value_at(i));
    return 1e-9 * (stencil ? 2 : 3) * (double)bytes / best;
}

static double launch_microseconds(const station *on, const char *source) {
    const yoke_range range = yoke_with_group(yoke_range1(128), 128, 1, 1);
    return 1e6 * median_seconds(on, kernel_of(on, source, "triad"), range, SHORT_LAUNCHES);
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
    station ours = prepare(runtime, vulkan, values);
    station theirs = prepare(runtime, native, values);
    const double triad = best_gigabytes_per_second(&theirs, cuda, "triad");
    const double stencil = best_gigabytes_per_second(&theirs, cuda, "stencil");
    bench_report("portable triad on Vulkan", "CUDA C++", "GB/s",
                 best_gigabytes_per_second(&ours, portable, "triad"), triad, BENCH_AT_LEAST, 0.95);
    bench_report("portable stencil on Vulkan", "CUDA C++", "GB/s",
                 best_gigabytes_per_second(&ours, portable, "stencil"), stencil, BENCH_AT_LEAST,
                 0.95);
    bench_report("GLSL triad", "CUDA C++", "GB/s", best_gigabytes_per_second(&ours, glsl, "main"),
                 triad, BENCH_AT_LEAST, 0.95);
    bench_report("Vulkan launch", "CUDA launch", "us", launch_microseconds(&ours, portable),
                 launch_microseconds(&theirs, cuda), BENCH_NO_TARGET, 0);
    return !ours.wrong && !theirs.wrong;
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
        fprintf(stderr, "%s\n", values ? "a result is wrong" : "out of memory");
    free(values);
    BENCH_OK(yoke_close(runtime));
    return !right;
}
