/* patches CODE_FILE: a step of 128 independent patches, each with two dependent launches, beside
 * the three ways to write it in CUDA. Each time is of one step and the wait for it. */
#include "bench/driver/bare.h"
#include "bench/ratio.h"

#include <math.h>

enum { PATCHES = 128, STAGES = 2, STREAMS = 8, GROUP = 256, ROUNDS = 9, STEPS_IN_ROUND = 11 };

/* Long enough for tuning, and for what Yoke compiles in the background. */
static const double warm_up_seconds = 0.7;

static const char source[] = {
#include "patches.cl.inc"
};

static unsigned cells;
static int iterations;

static yoke_runtime *runtime;
static yoke_queue *queue;
static yoke_kernel *advance;
static yoke_buffer *buffers[STAGES][PATCHES]; /* Stage s reads [s] and writes the other. */
static yoke_recording *step;

static CUstream streams[STREAMS];
static CUfunction bare_advance, bare_advance_all;
static CUdeviceptr pointers[STAGES][PATCHES];
static CUdeviceptr lists[STAGES]; /* `pointers`, on the device. */
static CUgraphExec graph;

static void submit(void) {
    for (size_t patch = 0; patch < PATCHES; patch++) {
        for (size_t stage = 0; stage < STAGES; stage++)
            BENCH_OK(YOKE_LAUNCH(queue, advance, yoke_range1(cells),
                                 yoke_overwrites(buffers[!stage][patch]),
                                 yoke_reads(buffers[stage][patch]), yoke_int(iterations)));
    }
}

static void our_launches(void) {
    submit();
    BENCH_OK(yoke_queue_wait(queue));
}

static void our_replay(void) {
    BENCH_OK(yoke_replay(step, NULL));
    BENCH_OK(yoke_queue_wait(queue));
}

static void their_streams(void) {
    for (size_t patch = 0; patch < PATCHES; patch++) {
        for (size_t stage = 0; stage < STAGES; stage++) {
            void *parameters[] = {&pointers[!stage][patch], &pointers[stage][patch], &iterations};
            BARE(cuLaunchKernel(bare_advance, cells / GROUP, 1, 1, GROUP, 1, 1, 0,
                                streams[patch % STREAMS], parameters, NULL));
        }
    }
    for (size_t i = 0; i < STREAMS; i++)
        BARE(cuStreamSynchronize(streams[i]));
}

static void their_graph(void) {
    BARE(cuGraphLaunch(graph, streams[0]));
    BARE(cuStreamSynchronize(streams[0]));
}

static void their_merged(void) {
    for (size_t stage = 0; stage < STAGES; stage++) {
        void *parameters[] = {&lists[!stage], &lists[stage], &iterations};
        BARE(cuLaunchKernel(bare_advance_all, cells / GROUP, PATCHES, 1, GROUP, 1, 1, 0, streams[0],
                            parameters, NULL));
    }
    BARE(cuStreamSynchronize(streams[0]));
}

typedef enum way { LAUNCHES, REPLAY, DEALT, GRAPH, MERGED, WAYS } way;

static void (*const ways[WAYS])(void) = {our_launches, our_replay, their_streams, their_graph,
                                         their_merged};

static void build_graph(void) {
    CUgraph nodes;
    BARE(cuGraphCreate(&nodes, 0));
    for (size_t patch = 0; patch < PATCHES; patch++) {
        CUgraphNode last = NULL;
        for (size_t stage = 0; stage < STAGES; stage++) {
            void *parameters[] = {&pointers[!stage][patch], &pointers[stage][patch], &iterations};
            const CUDA_KERNEL_NODE_PARAMS launch =
                bare_node(bare_advance, cells / GROUP, GROUP, parameters);
            CUgraphNode before = last;
            BARE(
                cuGraphAddKernelNode(&last, nodes, stage ? &before : NULL, stage ? 1 : 0, &launch));
        }
    }
    BARE(cuGraphInstantiateWithFlags(&graph, nodes, 0));
    BARE(cuGraphDestroy(nodes));
}

static void set_up(void) {
    for (size_t stage = 0; stage < STAGES; stage++) {
        for (size_t patch = 0; patch < PATCHES; patch++) {
            BENCH_OK(yoke_buffer_create(runtime, cells * sizeof(float), &buffers[stage][patch]));
            BARE(cuMemAlloc(&pointers[stage][patch], cells * sizeof(float)));
        }
        BARE(cuMemcpyHtoD(lists[stage], pointers[stage], sizeof pointers[stage]));
    }
    BENCH_OK(yoke_record_begin(queue));
    submit();
    BENCH_OK(yoke_record_end(queue, &step));
    build_graph();
}

static void tear_down(void) {
    yoke_recording_release(step);
    BARE(cuGraphExecDestroy(graph));
    for (size_t stage = 0; stage < STAGES; stage++) {
        for (size_t patch = 0; patch < PATCHES; patch++) {
            yoke_buffer_release(buffers[stage][patch]);
            BARE(cuMemFree(pointers[stage][patch]));
        }
    }
}

/* One step from a known state. Each iteration adds 1 to the square of a cell. */
static void check(way taken) {
    const size_t last = (cells - 1) * sizeof(float);
    for (size_t patch = 0; patch < PATCHES; patch++) {
        const float start = (float)patch / PATCHES;
        BENCH_OK(yoke_write(queue, buffers[0][patch], last, &start, sizeof start));
        BARE(cuMemcpyHtoD(pointers[0][patch] + last, &start, sizeof start));
    }
    BARE(cuStreamSynchronize(NULL));
    ways[taken]();
    for (size_t patch = 0; patch < PATCHES; patch++) {
        const double start = (double)patch / PATCHES;
        const double expected = sqrt(start * start + STAGES * iterations);
        float found = 0;
        if (taken <= REPLAY)
            BENCH_OK(yoke_read(queue, buffers[0][patch], last, &found, sizeof found));
        else
            BARE(cuMemcpyDtoH(&found, pointers[0][patch] + last, sizeof found));
        if (!(fabs(found - expected) < 1e-4 * expected))
            BENCH_OK(yoke_fail(YOKE_ERROR_CHECK, "way %d gives %g in patch %zu, not %g", (int)taken,
                               (double)found, patch, expected));
    }
}

static void measure(double microseconds[WAYS]) {
    double samples[WAYS][ROUNDS * STEPS_IN_ROUND];
    for (way taken = LAUNCHES; taken <= REPLAY; taken++) {
        for (const double start = bench_seconds(); bench_seconds() < start + warm_up_seconds;)
            ways[taken]();
    }
    for (size_t round = 0; round < ROUNDS; round++) {
        for (way taken = LAUNCHES; taken < WAYS; taken++) {
            for (size_t i = 0; i < STEPS_IN_ROUND; i++) {
                const double start = bench_seconds();
                ways[taken]();
                samples[taken][round * STEPS_IN_ROUND + i] = (bench_seconds() - start) * 1e6;
            }
        }
    }
    for (way taken = LAUNCHES; taken < WAYS; taken++) {
        microseconds[taken] = bench_median(samples[taken], (size_t)ROUNDS * STEPS_IN_ROUND);
        check(taken);
    }
}

static void compare(void) {
    double times[WAYS];
    char replay[96];
    char launches[96];
    set_up();
    measure(times);
    tear_down();
    snprintf(replay, sizeof replay, "replay of patches of %u cells, %d iterations", cells,
             iterations);
    snprintf(launches, sizeof launches, "launches on patches of %u cells, %d iterations", cells,
             iterations);
    bench_report(replay, "a CUDA graph with branches", "us", times[REPLAY], times[GRAPH],
                 BENCH_AT_MOST, 1.05);
    bench_report(launches, "eight CUDA streams dealt by hand", "us", times[LAUNCHES], times[DEALT],
                 BENCH_AT_MOST, 1.10);
    /* These two targets allow 5 and 20 us besides their factors. */
    bench_report(replay, "two launches merged by hand", "us", times[REPLAY], times[MERGED],
                 BENCH_AT_MOST, 1.25 + 5 / times[MERGED]);
    bench_report(launches, "a CUDA graph with branches", "us", times[LAUNCHES], times[GRAPH],
                 BENCH_AT_MOST, 1 + 20 / times[GRAPH]);
}

int main(int count, char **words) {
    static const unsigned cases[][2] = {
        {4096, 1}, {4096, 300}, {32768, 1}, {32768, 300}, {262144, 1}};
    CUmodule module = bare_start(words[count - 1]);
    BARE(cuModuleGetFunction(&bare_advance, module, "advance"));
    BARE(cuModuleGetFunction(&bare_advance_all, module, "advance_all"));
    for (size_t i = 0; i < STREAMS; i++)
        BARE(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
    for (size_t stage = 0; stage < STAGES; stage++)
        BARE(cuMemAlloc(&lists[stage], sizeof pointers[stage]));
    yoke_program *program = NULL;
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "cuda:0", NULL, &queue));
    BENCH_OK(yoke_program_create(runtime, source, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, "advance", &advance));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cells = cases[i][0];
        iterations = (int)cases[i][1];
        compare();
    }
    BENCH_OK(yoke_close(runtime));
    return 0;
}
