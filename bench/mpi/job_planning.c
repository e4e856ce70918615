/* One rank's time and memory to plan a stencil step among 4,096 ranks, against the same among 8.
 * The other ranks are not started: the transport only counts what it is asked to carry. A step is
 * planned from the call of yoke_launch until the transport is given its messages. */
#include "bench/ratio.h"

#include <malloc.h>
#include <math.h>

enum { FEW = 8, MANY = 4096, WIDTH = 64, ROWS = 16, STEPS = 100, TRIALS = 15 };

static const char source[] =
    "kernel void start(uint nx, uint ny, uint planes, global float *b) {\n"
    "    for (size_t k = 0; k < planes; k++)\n"
    "        b[(k * ny + get_global_id(1)) * nx + get_global_id(0)] = 1;\n"
    "}\n"
    "kernel void walled(uint nx, uint ny, global const float *a, global float *b) {\n"
    "    const size_t i = get_global_id(1) * nx + get_global_id(0);\n"
    "    b[i] = a[i - 1] + a[i + 1] + a[i - nx] + a[i + nx];\n"
    "}\n"
    "kernel void periodic(uint nx, uint ny, global const float *a, global float *b) {\n"
    "    const uint x = get_global_id(0), y = get_global_id(1), n = nx * ny;\n"
    "    b[y * nx + x] = a[y * nx + x];\n"
    "    b[n + y * nx + x] = a[n + (y + ny - 1) % ny * nx + x];\n"
    "    b[2 * n + y * nx + x] = a[2 * n + (y + 1) % ny * nx + x];\n"
    "}\n";

typedef struct carried {
    double at; /* When the last messages were given. */
    size_t heap, bytes;
    bool weighs;
} carried;

typedef struct cost {
    double first, steady; /* Seconds. */
    double memory;
} cost;

static size_t heap_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static yoke_status exchange(void *data, uint64_t label, const yoke_piece *sends, size_t send_count,
                            const yoke_piece *receives, size_t receive_count) {
    (void)label, (void)sends, (void)send_count;
    carried *seen = data;
    seen->at = bench_seconds();
    seen->heap = seen->weighs ? heap_in_use() : 0;
    for (size_t i = 0; i < receive_count; i++)
        seen->bytes += receives[i].size;
    return YOKE_SUCCESS;
}

static yoke_status merge(void *data, const yoke_piece *wanted, size_t wanted_count,
                         const yoke_piece *known, size_t known_count) {
    (void)data, (void)wanted, (void)wanted_count, (void)known, (void)known_count;
    return yoke_fail(YOKE_ERROR_CHECK, "a stencil needs no collective");
}

static yoke_status list(void *data, const uint64_t own[2], uint64_t *all) {
    (void)own;
    all[0] = 0;
    return merge(data, NULL, 0, NULL, 0);
}

static void agree(void *data, yoke_event *outcome, yoke_event *done) {
    (void)data;
    yoke_event_complete(done, outcome ? yoke_event_wait(outcome) : YOKE_SUCCESS);
    yoke_event_release(outcome);
    yoke_event_release(done);
}

static void compare(void *data, uint64_t digest, bool failed, const char *note, yoke_event *done) {
    (void)digest, (void)failed, (void)note;
    agree(data, NULL, done);
}

/* The first two steps have all that is done once, such as evaluating the footprints. */
static cost plan(const char *name, int rank, int ranks) {
    const bool periodic = name[0] == 'p';
    const size_t ny = ROWS * (size_t)ranks;
    const size_t size = (periodic ? 3 : 1) * ny * WIDTH * sizeof(float);
    const yoke_range range = periodic ? yoke_range2(WIDTH, ny)
                                      : yoke_with_offset(yoke_range2(WIDTH - 2, ny - 2), 1, 1, 0);
    carried seen = {0};
    const yoke_transport transport = {sizeof transport, rank,  ranks,   1,     true, 512, &seen,
                                      exchange,         merge, compare, agree, list};
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    yoke_kernel *start = NULL;
    yoke_explanation *built = NULL;
    yoke_buffer *fields[2] = {NULL, NULL};
    BENCH_OK(yoke_open(NULL, &runtime) || yoke_queue_create(runtime, "host", NULL, &queue) ||
             yoke_queue_join(queue, &transport) ||
             yoke_program_create(runtime, source, NULL, &program) ||
             yoke_kernel_create(program, name, &kernel) ||
             yoke_kernel_create(program, "start", &start) ||
             yoke_kernel_explain(kernel, yoke_queue_device(queue, 0), &built) ||
             yoke_buffer_create(runtime, size, &fields[0]) ||
             yoke_buffer_create(runtime, size, &fields[1]));
    yoke_explanation_release(built);
    for (size_t i = 0; i < 2; i++) /* So that even the first step has messages. */
        BENCH_OK(YOKE_LAUNCH(queue, start, yoke_range2(WIDTH, ny), yoke_uint(WIDTH),
                             yoke_uint((uint32_t)ny), yoke_uint(periodic ? 3 : 1),
                             yoke_uses(fields[i])));
    BENCH_OK(yoke_queue_wait(queue));
    double samples[STEPS];
    cost found = {0};
    size_t bytes_before = 0;
    for (int step = -2; step < STEPS; step++) {
        seen.weighs = step < 0;
        const size_t heap = seen.weighs ? heap_in_use() : 0;
        const double began = bench_seconds();
        bytes_before = seen.bytes;
        BENCH_OK(YOKE_LAUNCH(queue, kernel, range, yoke_uint(WIDTH), yoke_uint((uint32_t)ny),
                             yoke_uses(fields[step & 1]), yoke_uses(fields[!(step & 1)])));
        const double seconds = seen.at - began;
        if (step < 0) {
            found.memory += (double)seen.heap - (double)heap;
            found.first += seconds;
        } else {
            samples[step] = seconds;
        }
        BENCH_OK(yoke_queue_wait(queue));
    }
    if (seen.bytes == bytes_before || seen.bytes - bytes_before > 2 * WIDTH * sizeof(float))
        BENCH_OK(
            yoke_fail(YOKE_ERROR_CHECK, "a step received %zu bytes", seen.bytes - bytes_before));
    found.steady = bench_median(samples, STEPS);
    yoke_queue_begin_leave(queue);
    yoke_queue_leave(queue);
    BENCH_OK(yoke_close(runtime));
    return found;
}

/* The least of some trials, for the worst of the first, a middle and the last rank. */
static cost worst(const char *name, int ranks) {
    const int tried[] = {0, ranks / 3, ranks - 1};
    cost most = {0};
    for (size_t i = 0; i < 3; i++) {
        cost least = {INFINITY, INFINITY, INFINITY};
        for (int trial = 0; trial < TRIALS; trial++) {
            const cost one = plan(name, tried[i], ranks);
            least = (cost){fmin(least.first, one.first), fmin(least.steady, one.steady),
                           fmin(least.memory, one.memory)};
        }
        most = (cost){fmax(most.first, least.first), fmax(most.steady, least.steady),
                      fmax(most.memory, least.memory)};
    }
    return most;
}

static void report(const char *what, const char *name, const char *unit, double many, double few) {
    char text[128];
    snprintf(text, sizeof text, "%s of a %s stencil among %d ranks", what, name, MANY);
    bench_report(text, "among 8", unit, many, few, BENCH_AT_MOST, 2);
}

int main(void) {
    static const char *const names[] = {"walled", "periodic"};
    for (size_t i = 0; i < 2; i++) {
        const cost few = worst(names[i], FEW);
        const cost many = worst(names[i], MANY);
        report("time to plan the first two steps", names[i], "us", many.first * 1e6,
               few.first * 1e6);
        report("time to plan a later step", names[i], "us", many.steady * 1e6, few.steady * 1e6);
        report("memory to plan the steps", names[i], "kB", many.memory * 1e-3, few.memory * 1e-3);
    }
    return 0;
}
