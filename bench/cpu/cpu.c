/* Triad and stencil on the host device, beside OpenMP loops on the same threads and data. */
#include "bench/cpu/openmp.h"
#include "bench/ratio.h"

#include <math.h>

enum { ROUNDS = 9, ARRAYS = 3 };

static const char source[] = {
#include "kernels.cl.inc"
};

typedef struct contest {
    yoke_queue *queue;
    yoke_kernel *kernel;
    size_t side; /* Of the stencil's cube; 0 for the triad. */
    size_t count;
    int steps; /* In each round. */
    yoke_buffer *buffers[ARRAYS];
    double *arrays[ARRAYS];
} contest;

static double *allocate(size_t count) {
    double *array = aligned_alloc(4096, (count * sizeof *array + 4095) / 4096 * 4096);
    if (!array) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return array;
}

static void run_yoke(const contest *c) {
    const size_t inner = c->side - 2;
    for (int step = 0; step < c->steps; step++) {
        if (c->side)
            BENCH_OK(YOKE_LAUNCH(c->queue, c->kernel,
                                 yoke_with_offset(yoke_range3(inner, inner, inner), 1, 1, 1),
                                 yoke_updates(c->buffers[step % 2]),
                                 yoke_reads(c->buffers[1 - step % 2]), yoke_ulong(c->side)));
        else
            BENCH_OK(YOKE_LAUNCH(c->queue, c->kernel, yoke_range1(c->count),
                                 yoke_overwrites(c->buffers[0]), yoke_reads(c->buffers[1]),
                                 yoke_reads(c->buffers[2]), yoke_double(3)));
    }
    BENCH_OK(yoke_queue_wait(c->queue));
}

static void run_openmp(const contest *c) {
    for (int step = 0; step < c->steps; step++) {
        if (c->side)
            openmp_stencil(c->arrays[step % 2], c->arrays[1 - step % 2], c->side);
        else
            openmp_triad(c->arrays[0], c->arrays[1], c->arrays[2], 3, c->count);
    }
}

/* The pause lets the other side's threads stop spinning. */
static double items_per_second(void (*run)(const contest *), const contest *c) {
    nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
    const double start = bench_seconds();
    run(c);
    const double items = c->side ? pow((double)c->side - 2, 3) : (double)c->count;
    return items * c->steps / (bench_seconds() - start);
}

static void prepare(contest *c, double *scratch) {
    for (size_t a = 0; a < ARRAYS; a++) {
        for (size_t i = 0; i < c->count; i++)
            scratch[i] = 1 + (double)((i + a) % 97);
        c->arrays[a] = allocate(c->count);
        openmp_copy(c->arrays[a], scratch, c->count);
        const size_t size = c->count * sizeof *scratch;
        BENCH_OK(yoke_buffer_create(yoke_queue_runtime(c->queue), size, &c->buffers[a]));
        BENCH_OK(yoke_write(c->queue, c->buffers[a], 0, scratch, size));
    }
}

static void check_and_release(const contest *c, double *scratch) {
    BENCH_OK(yoke_read(c->queue, c->buffers[0], 0, scratch, c->count * sizeof *scratch));
    for (size_t i = 0; i < c->count; i++) {
        if (!(fabs(scratch[i] - c->arrays[0][i]) < 1e-9)) {
            fprintf(stderr, "item %zu is %g, and %g with OpenMP\n", i, scratch[i], c->arrays[0][i]);
            exit(1);
        }
    }
    for (size_t a = 0; a < ARRAYS; a++) {
        yoke_buffer_release(c->buffers[a]);
        free(c->arrays[a]);
    }
}

static void compare(contest c, const char *title, bench_bound bound) {
    double *scratch = allocate(c.count);
    prepare(&c, scratch);
    double ours[ROUNDS];
    double theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = items_per_second(run_yoke, &c);
        theirs[round] = items_per_second(run_openmp, &c);
    }
    check_and_release(&c, scratch);
    free(scratch);
    const double scale = c.side ? 1e-9 : 24e-9;
    bench_report(title, "OpenMP", c.side ? "Gcell/s" : "GB/s", bench_median(ours, ROUNDS) * scale,
                 bench_median(theirs, ROUNDS) * scale, bound, 0.90);
}

int main(void) {
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    yoke_kernel *triad = NULL;
    yoke_kernel *stencil = NULL;
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "host:0", NULL, &queue));
    BENCH_OK(yoke_program_create(runtime, source, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, "triad", &triad));
    BENCH_OK(yoke_kernel_create(program, "stencil", &stencil));
    compare((contest){.queue = queue, .kernel = triad, .count = 1 << 25, .steps = 4},
            "host triad, 2^25 doubles", BENCH_AT_LEAST);
    compare(
        (contest){.queue = queue, .kernel = stencil, .side = 300, .count = 27000000, .steps = 4},
        "host stencil, 300^3", BENCH_AT_LEAST);
    compare((contest){.queue = queue, .kernel = triad, .count = 1 << 17, .steps = 1000},
            "host triad in cache, 2^17 doubles", BENCH_NO_TARGET);
    compare((contest){.queue = queue, .kernel = stencil, .side = 60, .count = 216000, .steps = 500},
            "host stencil in cache, 60^3", BENCH_NO_TARGET);
    BENCH_OK(yoke_close(runtime));
    return 0;
}
