/* checked [SELECTOR]: stencils under YOKE_CHECK against the same without it. */
#include "bench/ratio.h"

#include <string.h>

enum { WARM_UP = 200, LAUNCHES = 20, SAMPLES = 5 };

static const char source[] = {
#include "kernels.cl.inc"
};

typedef struct stencil {
    const char *name;
    size_t dimensions, element_size;
} stencil;

static const stencil stencils[] = {
    {"five_points", 2, 4}, {"seven_points", 3, 8}, {"all_neighbours", 3, 8}, {"tiled", 2, 4}};

enum { STENCILS = sizeof stencils / sizeof *stencils };

static double seconds_a_launch(yoke_queue *queue, yoke_kernel *kernel, yoke_range range,
                               yoke_buffer *const *fields, int launches) {
    const double start = bench_seconds();
    for (int i = 0; i < launches; i++)
        BENCH_OK(YOKE_LAUNCH(queue, kernel, range, yoke_reads(fields[i & 1]),
                             yoke_updates(fields[~i & 1]), yoke_int((int)range.global[0])));
    BENCH_OK(yoke_queue_wait(queue));
    return (bench_seconds() - start) / launches;
}

/* Returns whether the device is a GPU. */
static bool measure(const char *selector, bool checked, double *seconds) {
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    setenv("YOKE_CHECK", checked ? "1" : "0", 1);
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, selector, NULL, &queue));
    BENCH_OK(yoke_program_create(runtime, source, NULL, &program));
    const bool gpu = strncmp(yoke_device_id(yoke_queue_device(queue, 0)), "host", 4) != 0;
    for (size_t i = 0; i < STENCILS; i++) {
        const size_t side = stencils[i].dimensions == 2 ? (gpu ? 8192 : 1024) : gpu ? 400 : 100;
        const yoke_range range =
            stencils[i].dimensions == 2 ? yoke_range2(side, side) : yoke_range3(side, side, side);
        yoke_kernel *kernel = NULL;
        yoke_buffer *fields[2];
        BENCH_OK(yoke_kernel_create(program, stencils[i].name, &kernel));
        for (size_t k = 0; k < 2; k++)
            BENCH_OK(yoke_buffer_create(
                runtime, side * side * range.global[2] * stencils[i].element_size, &fields[k]));
        seconds_a_launch(queue, kernel, range, fields, WARM_UP);
        double samples[SAMPLES];
        for (size_t k = 0; k < SAMPLES; k++)
            samples[k] = seconds_a_launch(queue, kernel, range, fields, LAUNCHES);
        seconds[i] = bench_median(samples, SAMPLES);
        yoke_buffer_release(fields[0]);
        yoke_buffer_release(fields[1]);
    }
    BENCH_OK(yoke_close(runtime));
    return gpu;
}

int main(int count, char **arguments) {
    const char *selector = count > 1 ? arguments[1] : NULL;
    double plain[STENCILS], checked[STENCILS];
    const bool gpu = measure(selector, false, plain);
    measure(selector, true, checked);
    for (size_t i = 0; i < STENCILS; i++) {
        char what[64];
        snprintf(what, sizeof what, "%s, checked", stencils[i].name);
        bench_report(what, "unchecked", "us", checked[i] * 1e6, plain[i] * 1e6,
                     gpu ? BENCH_AT_MOST : BENCH_NO_TARGET, 3);
    }
    return 0;
}
