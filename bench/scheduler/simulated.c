/* The scheduler on simulated nodes. The clock is virtual, so the figures are the same on any
 * machine, and a missed target fails the run. The devices all state the same speed: it has to be
 * learned. */
#include "bench/ratio.h"
#include "bench/scheduler/heft.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TASKS = 1024,
    TASK_ITEMS = 1 << 18,
    EDGE = 768, /* Of the stencil's cube of doubles. */
    STENCIL_STEPS = 40,
    ORDER = 20,
    SIDE = 1024,
    LINK_GB = 25,
    LINK_NS = 10000,
    PEER_GB = 100,
    PEER_NS = 5000,
    LAUNCH_NS = 3000
};

/* Seconds of one launch on a fast device. The stencil moves its 16 bytes a point at 1 TB/s. */
static const double task_seconds = 1e-3;
static const double stencil_seconds = 16.0 * EDGE * EDGE * EDGE / 1e12;
static const double step_seconds[CHOLESKY_STEPS] = {0.5e-3, 0.6e-3, 0.8e-3};

typedef struct node {
    size_t count;
    double slowdown; /* Of every second device. */
    double speed;    /* Summed, in fast devices. */
    yoke_runtime *runtime;
    yoke_queue *queue;
} node;

static bool all_met = true;

static double slowdown_of(const node *sim, size_t device) {
    return device % 2 ? sim->slowdown : 1;
}

static void describe_device(int file, double slowdown) {
    dprintf(file,
            "{\"memory\": \"64GiB\", \"gflops\": 1000, \"launch_ns\": %d,"
            " \"link\": {\"gb_per_second\": %d, \"latency_ns\": %d},"
            " \"peer\": {\"gb_per_second\": %d, \"latency_ns\": %d},"
            " \"kernel_item_ns\": {\"task\": %g, \"stencil\": %g",
            LAUNCH_NS, LINK_GB, LINK_NS, PEER_GB, PEER_NS,
            slowdown * task_seconds * 1e9 / TASK_ITEMS,
            slowdown * stencil_seconds * 1e9 / EDGE / EDGE / EDGE);
    for (cholesky_step step = 0; step < CHOLESKY_STEPS; step++) {
        const yoke_range range = cholesky_range(step, SIDE);
        dprintf(file, ", \"%s\": %g", cholesky_step_names[step],
                slowdown * step_seconds[step] * 1e9 / (double)(range.global[0] * range.global[1]));
    }
    dprintf(file, "}}");
}

static node open_node(size_t count, double slowdown) {
    node sim = {.count = count, .slowdown = slowdown};
    const int file = memfd_create("node", MFD_CLOEXEC);
    dprintf(file, "{\"format\": 1, \"compute\": false, \"devices\": [");
    for (size_t i = 0; i < count; i++) {
        dprintf(file, "%s", i ? "," : "");
        describe_device(file, slowdown_of(&sim, i));
        sim.speed += 1 / slowdown_of(&sim, i);
    }
    dprintf(file, "]}");
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    BENCH_OK(yoke_open(&(yoke_options){sizeof(yoke_options), .sim_file = path}, &sim.runtime));
    BENCH_OK(yoke_queue_create(sim.runtime, "sim:*", NULL, &sim.queue));
    close(file);
    return sim;
}

/* The devices charge for a launch by its name, and run nothing. */
static void charge_only(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)chunk, (void)arguments, (void)data;
}

static yoke_kernel *kernel_named(const node *sim, const char *name) {
    yoke_kernel *kernel = NULL;
    BENCH_OK(yoke_kernel_create_function(sim->runtime, name, charge_only, NULL, &kernel));
    return kernel;
}

/* The example's own kernels, whose code says which tiles a task writes. */
static void build_cholesky(const node *sim, yoke_kernel *kernels[CHOLESKY_STEPS]) {
    static const char source[] = {
#include "tiles.cl.inc"
    };
    char define[32];
    snprintf(define, sizeof define, "SIDE=%d", SIDE);
    const yoke_program_options options = {
        .size = sizeof options, .defines = (const char *[]){define}, .define_count = 1};
    yoke_program *program = NULL;
    BENCH_OK(yoke_program_create(sim->runtime, source, &options, &program));
    for (size_t step = 0; step < CHOLESKY_STEPS; step++)
        BENCH_OK(yoke_kernel_create(program, cholesky_step_names[step], &kernels[step]));
}

/* A buffer whose bytes are on the host, and never touched. */
static yoke_buffer *host_buffer(const node *sim, size_t size) {
    yoke_buffer *buffer = NULL;
    yoke_hold *hold = NULL;
    BENCH_OK(yoke_buffer_create(sim->runtime, size, &buffer));
    BENCH_OK(yoke_acquire(sim->queue, yoke_overwrites(buffer), NULL, &hold));
    yoke_hold_release(hold);
    return buffer;
}

static double finish(const node *sim) {
    BENCH_OK(yoke_queue_wait(sim->queue));
    return yoke_time(sim->runtime);
}

static yoke_device *in_turn(const node *sim, bool round_robin, size_t turn) {
    return round_robin ? yoke_queue_device(sim->queue, turn % sim->count) : NULL;
}

/* From a cold start, with every task's input on the host. */
static double independent_tasks(const node *sim, bool round_robin) {
    yoke_kernel *task = kernel_named(sim, "task");
    static yoke_buffer *buffers[TASKS];
    for (size_t i = 0; i < TASKS; i++)
        buffers[i] = host_buffer(sim, TASK_ITEMS * sizeof(float));
    const double start = finish(sim);
    for (size_t i = 0; i < TASKS; i++) {
        const yoke_command_options options = {sizeof options,
                                              .device = in_turn(sim, round_robin, i)};
        BENCH_OK(YOKE_LAUNCH_WITH(sim->queue, task, &options, yoke_range1(TASK_ITEMS),
                                  yoke_updates(buffers[i])));
    }
    return finish(sim) - start;
}

/* The time of a step, after as many steps again. Round-robin deals out equal slabs. */
static double split_stencil(const node *sim, bool round_robin) {
    const size_t plane = (size_t)EDGE * EDGE * sizeof(double);
    const size_t slabs = round_robin ? sim->count : 1;
    yoke_kernel *stencil = kernel_named(sim, "stencil");
    yoke_buffer *fields[] = {host_buffer(sim, EDGE * plane), host_buffer(sim, EDGE * plane)};
    double start = 0;
    for (size_t step = 0; step < 2 * (size_t)STENCIL_STEPS; step++) {
        start = step == STENCIL_STEPS ? finish(sim) : start;
        for (size_t slab = 0; slab < slabs; slab++) {
            const yoke_command_options options = {sizeof options,
                                                  .device = in_turn(sim, round_robin, slab)};
            BENCH_OK(YOKE_LAUNCH_WITH(
                sim->queue, stencil, &options,
                yoke_with_offset(yoke_range3(EDGE, EDGE, EDGE / slabs), 0, 0, slab * EDGE / slabs),
                yoke_sliced(yoke_reads(fields[step % 2]), plane, 1),
                yoke_sliced(yoke_overwrites(fields[1 - step % 2]), plane, 0)));
        }
    }
    return (finish(sim) - start) / STENCIL_STEPS;
}

/* The second factorisation, since HEFT too knows the costs. Each starts with its tiles on the host.
 */
static double cholesky(const node *sim, bool round_robin) {
    size_t count = 0;
    cholesky_task *tasks = cholesky_tasks(ORDER, &count);
    yoke_kernel *kernels[CHOLESKY_STEPS];
    build_cholesky(sim, kernels);
    double start = 0;
    for (int repeat = 0; repeat < 2; repeat++) {
        yoke_buffer *tiles[ORDER * (ORDER + 1) / 2];
        for (size_t i = 0; i < cholesky_tile(ORDER, 0); i++)
            tiles[i] = host_buffer(sim, (size_t)SIDE * SIDE * sizeof(double));
        start = finish(sim);
        for (size_t i = 0; i < count; i++)
            BENCH_OK(cholesky_submit(sim->queue, kernels, tiles, SIDE, &tasks[i],
                                     in_turn(sim, round_robin, i)));
        for (size_t i = 0; i < cholesky_tile(ORDER, 0); i++)
            yoke_buffer_release(tiles[i]);
    }
    free(tasks);
    return finish(sim) - start;
}

static double cholesky_by_heft(const node *sim) {
    const double tile = (double)SIDE * SIDE * sizeof(double);
    heft_node model = {.devices = sim->count,
                       .load_seconds = (LINK_NS + tile / LINK_GB) * 1e-9,
                       .move_seconds = (PEER_NS + tile / PEER_GB) * 1e-9};
    for (size_t device = 0; device < sim->count; device++) {
        for (size_t step = 0; step < CHOLESKY_STEPS; step++)
            model.seconds[device][step] =
                LAUNCH_NS * 1e-9 + slowdown_of(sim, device) * step_seconds[step];
    }
    size_t count = 0;
    cholesky_task *tasks = cholesky_tasks(ORDER, &count);
    const double seconds = heft_makespan(&model, tasks, count);
    free(tasks);
    return seconds;
}

/* `work` is the time on one fast device; 0 compares with HEFT instead. */
static void compare(const char *name, double (*run)(const node *, bool), double work, size_t count,
                    double slowdown) {
    for (int round_robin = 0; round_robin < 2; round_robin++) {
        const node sim = open_node(count, slowdown);
        const double seconds = run(&sim, round_robin);
        char what[128];
        snprintf(what, sizeof what, "%s, %zu %s sim devices%s", name, count,
                 slowdown == 1 ? "equal" : "1:4", round_robin ? ", round-robin" : "");
        if (work > 0) {
            bench_report(what, "summed speed", "devices", work / seconds, sim.speed,
                         round_robin ? BENCH_NO_TARGET : BENCH_AT_LEAST, 0.90);
            all_met &= round_robin || work / seconds >= 0.90 * sim.speed;
        } else {
            const double planned = cholesky_by_heft(&sim);
            bench_report(what, "offline HEFT", "ms", seconds * 1e3, planned * 1e3,
                         round_robin ? BENCH_NO_TARGET : BENCH_AT_MOST, 1.15);
            all_met &= round_robin || seconds <= 1.15 * planned;
        }
        BENCH_OK(yoke_close(sim.runtime));
    }
}

int main(void) {
    /* Meson has malloc fill what it hands out, and these gigabytes must stay untouched. */
    mallopt(M_PERTURB, 0);
    for (size_t count = 2; count <= HEFT_MOST_DEVICES; count *= 2) {
        for (int slowdown = 1; slowdown <= 4; slowdown += 3) {
            compare("independent tasks", independent_tasks, TASKS * task_seconds, count, slowdown);
            compare("split stencil", split_stencil, stencil_seconds, count, slowdown);
            compare("Cholesky", cholesky, 0, count, slowdown);
        }
    }
    return all_met ? 0 : 1;
}
