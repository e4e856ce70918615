/* steps CODE_FILE: leapfrog from plain launches, and a replayed chain of dependent stencils, beside
 * the same in CUDA. The two sides take turns, and each time includes the wait for the result. */
#include "bench/driver/bare.h"
#include "bench/driver/leapfrog.h"

enum { PARTICLES = 1 << 26, STEPS = 10, LINKS = 100, REPLAYS = 5, GROUP = 256, ROUNDS = 15 };

/* Long enough for tuning, and for what Yoke compiles in the background. */
static const double warm_up_seconds = 1.5;

static yoke_queue *queue;
static yoke_program *program;
static CUmodule module;
static CUstream stream;

static void measure(void (*ours)(void), void (*theirs)(void), double seconds[2]) {
    void (*const sides[])(void) = {ours, theirs};
    double samples[2][ROUNDS];
    for (const double start = bench_seconds(); bench_seconds() < start + warm_up_seconds;)
        ours();
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t side = 0; side < 2; side++) {
            const double start = bench_seconds();
            sides[side]();
            samples[side][round] = bench_seconds() - start;
        }
    }
    for (size_t side = 0; side < 2; side++)
        seconds[side] = bench_median(samples[side], ROUNDS);
}

static CUfunction function_named(const char *name) {
    CUfunction function = NULL;
    BARE(cuModuleGetFunction(&function, module, name));
    return function;
}

/* ---- Leapfrog ---- */

static leapfrog oscillators;
static CUfunction kick, drift, force;
static CUdeviceptr arrays[ARRAYS];

static void our_steps(void) {
    leapfrog_run(&oscillators, STEPS);
}

static void launch(CUfunction function, leapfrog_array to, leapfrog_array from, double factor) {
    void *parameters[] = {&arrays[to], &arrays[from], &factor};
    BARE(cuLaunchKernel(function, PARTICLES / GROUP, 1, 1, GROUP, 1, 1, 0, stream, parameters,
                        NULL));
}

static void their_steps(void) {
    for (int step = 0; step < STEPS; step++) {
        launch(kick, VELOCITY, ACCELERATION, LEAPFROG_DT);
        launch(drift, POSITION, VELOCITY, LEAPFROG_DT);
        launch(force, ACCELERATION, POSITION, LEAPFROG_STIFFNESS);
        launch(kick, VELOCITY, ACCELERATION, LEAPFROG_DT);
    }
    BARE(cuStreamSynchronize(stream));
}

static void compare_leapfrog(void) {
    const size_t size = PARTICLES * sizeof(double);
    double *values = malloc(size);
    if (!values)
        exit(1);
    kick = function_named("kick");
    drift = function_named("drift");
    force = function_named("force");
    oscillators = leapfrog_create(queue, program, PARTICLES);
    for (size_t i = 0; i < ARRAYS; i++) {
        BENCH_OK(yoke_read(queue, oscillators.arrays[i], 0, values, size));
        BARE(cuMemAlloc(&arrays[i], size));
        BARE(cuMemcpyHtoD(arrays[i], values, size));
    }
    BARE(cuStreamSynchronize(NULL));
    double seconds[2];
    measure(our_steps, their_steps, seconds);
    BARE(cuMemcpyDtoH(values, arrays[POSITION] + size - sizeof *values, sizeof *values));
    leapfrog_check(values[0], ROUNDS * STEPS);
    leapfrog_reset(&oscillators);
    our_steps();
    leapfrog_check(leapfrog_last_position(&oscillators), STEPS);
    bench_report("leapfrog from plain launches, 2^26 doubles", "its four CUDA launches", "ms",
                 seconds[0] * 1e3 / STEPS, seconds[1] * 1e3 / STEPS, BENCH_AT_MOST, 0.60);
    leapfrog_release(&oscillators);
    for (size_t i = 0; i < ARRAYS; i++)
        BARE(cuMemFree(arrays[i]));
    free(values);
}

/* ---- The chain ---- */

static yoke_buffer *fields[2];
static yoke_recording *chain;
static CUdeviceptr bare_fields[2];
static CUgraphExec graph;

static void our_chains(void) {
    for (int i = 0; i < REPLAYS; i++)
        BENCH_OK(yoke_replay(chain, NULL));
    BENCH_OK(yoke_queue_wait(queue));
}

static void their_chains(void) {
    for (int i = 0; i < REPLAYS; i++)
        BARE(cuGraphLaunch(graph, stream));
    BARE(cuStreamSynchronize(stream));
}

static void make_chains(yoke_kernel *smooth, unsigned cells) {
    CUgraph nodes = NULL;
    CUgraphNode last = NULL;
    BARE(cuGraphCreate(&nodes, 0));
    BENCH_OK(yoke_record_begin(queue));
    for (size_t link = 0; link < LINKS; link++) {
        const size_t from = link % 2;
        BENCH_OK(YOKE_LAUNCH(queue, smooth, yoke_range1(cells), yoke_uses(fields[!from]),
                             yoke_uses(fields[from])));
        void *parameters[] = {&bare_fields[!from], &bare_fields[from]};
        const CUDA_KERNEL_NODE_PARAMS node =
            bare_node(function_named("smooth"), cells / GROUP, GROUP, parameters);
        CUgraphNode before = last;
        BARE(cuGraphAddKernelNode(&last, nodes, link ? &before : NULL, link ? 1 : 0, &node));
    }
    BENCH_OK(yoke_record_end(queue, &chain));
    BARE(cuGraphInstantiateWithFlags(&graph, nodes, 0));
    BARE(cuGraphDestroy(nodes));
}

static void fill_fields(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(i * 2654435761U % 1009);
    for (size_t i = 0; i < 2; i++) {
        BENCH_OK(yoke_write(queue, fields[i], 0, values, count * sizeof *values));
        BARE(cuMemcpyHtoD(bare_fields[i], values, count * sizeof *values));
    }
    BARE(cuStreamSynchronize(NULL));
}

/* Products with powers of two are exact, so both sides round alike whatever they contract. */
static void check_chains(float *values, size_t count) {
    fill_fields(values, count);
    our_chains();
    their_chains();
    BENCH_OK(yoke_read(queue, fields[0], 0, values, count * sizeof *values));
    BARE(cuMemcpyDtoH(values + count, bare_fields[0], count * sizeof *values));
    for (size_t i = 0; i < count; i++) {
        if (values[i] != values[count + i])
            BENCH_OK(yoke_fail(YOKE_ERROR_CHECK, "the chains differ in cell %zu", i));
    }
}

static void compare_chain(yoke_kernel *smooth, unsigned cells, double target) {
    const size_t count = (size_t)cells + 2;
    float *values = calloc(2 * count, sizeof *values);
    if (!values)
        exit(1);
    for (size_t i = 0; i < 2; i++) {
        BENCH_OK(yoke_buffer_create(yoke_queue_runtime(queue), count * sizeof *values, &fields[i]));
        BARE(cuMemAlloc(&bare_fields[i], count * sizeof *values));
    }
    fill_fields(values, count);
    make_chains(smooth, cells);
    double seconds[2];
    measure(our_chains, their_chains, seconds);
    check_chains(values, count);
    char what[64];
    snprintf(what, sizeof what, "replay of %d dependent stencils of %u cells", LINKS, cells);
    bench_report(what, "a CUDA graph", "us", seconds[0] * 1e6 / REPLAYS, seconds[1] * 1e6 / REPLAYS,
                 BENCH_AT_MOST, target);
    yoke_recording_release(chain);
    BARE(cuGraphExecDestroy(graph));
    for (size_t i = 0; i < 2; i++) {
        yoke_buffer_release(fields[i]);
        BARE(cuMemFree(bare_fields[i]));
    }
    free(values);
}

int main(int count, char **words) {
    module = bare_start(words[count - 1]);
    BARE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    yoke_runtime *runtime = NULL;
    yoke_kernel *smooth = NULL;
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "cuda:0", NULL, &queue));
    program = steps_program(queue);
    BENCH_OK(yoke_kernel_create(program, "smooth", &smooth));
    compare_leapfrog();
    compare_chain(smooth, 4096, 0.80);
    compare_chain(smooth, 65536, 0.80);
    compare_chain(smooth, 1 << 20, 1.02);
    compare_chain(smooth, 1 << 24, 1.02);
    BENCH_OK(yoke_close(runtime));
    return 0;
}
