/* Whole time steps on simulated nodes. The clock is virtual, so a missed target fails the run. */
#include "bench/ratio.h"

#include <malloc.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static const char source[] = {
#include "nodes.cl.inc"
};

typedef struct node {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_program *program;
    size_t count;
} node;

static bool all_met = true;

static void report(const char *what, const char *baseline, const char *unit, double ours,
                   double theirs, bench_bound bound, double target) {
    bench_report(what, baseline, unit, ours, theirs, bound, target);
    all_met &= bound == BENCH_AT_LEAST ? ours >= target * theirs : ours <= target * theirs;
}

/* `devices` is the inside of the description's list. */
static node open_node(const char *devices) {
    node sim = {0};
    const int file = memfd_create("node", MFD_CLOEXEC);
    dprintf(file, "{\"format\": 1, \"compute\": false, \"devices\": [%s]}", devices);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    BENCH_OK(yoke_open(&(yoke_options){sizeof(yoke_options), .sim_file = path}, &sim.runtime));
    BENCH_OK(yoke_queue_create(sim.runtime, "sim:*", NULL, &sim.queue));
    BENCH_OK(yoke_program_create(sim.runtime, source, NULL, &sim.program));
    sim.count = yoke_queue_device_count(sim.queue);
    close(file);
    return sim;
}

static yoke_kernel *kernel_named(const node *sim, const char *name) {
    yoke_kernel *kernel = NULL;
    BENCH_OK(yoke_kernel_create(sim->program, name, &kernel));
    return kernel;
}

static yoke_buffer *new_buffer(const node *sim, size_t size) {
    yoke_buffer *buffer = NULL;
    BENCH_OK(yoke_buffer_create(sim->runtime, size, &buffer));
    return buffer;
}

static double finish(const node *sim) {
    BENCH_OK(yoke_queue_wait(sim->queue));
    return yoke_time(sim->runtime);
}

static double close_node(const node *sim, double start) {
    const double seconds = finish(sim) - start;
    BENCH_OK(yoke_close(sim->runtime));
    return seconds;
}

enum { WARM_STEPS = 20, STEPS = 20, REDUCES = 1, MIRRORS = 2 };

/* Seconds of a step on a square of floats, once the shares have settled. */
static double field_step(const char *devices, size_t side, unsigned extras) {
    const node sim = open_node(devices);
    yoke_kernel *diffuse = kernel_named(&sim, "diffuse");
    yoke_kernel *mirror = kernel_named(&sim, "mirror_sides");
    const size_t size = side * side * sizeof(float);
    yoke_buffer *fields[] = {new_buffer(&sim, size), new_buffer(&sim, size)};
    const yoke_argument width = yoke_uint((uint32_t)side);
    double start = 0;
    for (size_t step = 0; step < WARM_STEPS + STEPS; step++) {
        start = step == WARM_STEPS ? finish(&sim) : start;
        yoke_buffer *next = fields[1 - step % 2];
        BENCH_OK(YOKE_LAUNCH(sim.queue, diffuse,
                             yoke_with_offset(yoke_range2(side - 2, side - 2), 1, 1, 0), width,
                             yoke_uses(fields[step % 2]), yoke_uses(next)));
        if (extras & MIRRORS)
            BENCH_OK(YOKE_LAUNCH(sim.queue, mirror, yoke_range1(side), width, yoke_uses(next)));
        float most = 0;
        if (extras & REDUCES)
            BENCH_OK(yoke_reduce_to_host(sim.queue, YOKE_MAX, &most,
                                         yoke_array_of(next, YOKE_TYPE_FLOAT, side * side)));
    }
    return close_node(&sim, start) / STEPS;
}

#define GPU "\"item_ns\": 0.05, \"memory\": \"4GiB\""
#define PEERS(count) "{\"count\": " #count ", " GPU ", \"peer\": {}}"

static void fields(void) {
    enum { SIDE = 8192 };
    const double alone = field_step(PEERS(1), SIDE, REDUCES);
    report("stencil and a reduction, 8 sim peers", "summed speed", "devices",
           alone / field_step(PEERS(8), SIDE, REDUCES), 8, BENCH_AT_LEAST, 0.85);
    report("stencil and its boundary, 8 sim peers", "summed speed", "devices",
           field_step(PEERS(1), SIDE, MIRRORS) / field_step(PEERS(8), SIDE, MIRRORS), 8,
           BENCH_AT_LEAST, 0.85);
    report("stencil and a reduction, 2 fast and 2 slow sim devices", "summed speed", "devices",
           alone / field_step("{\"count\": 2, " GPU "}, {\"count\": 2, \"item_ns\": 0.2, "
                              "\"gflops\": 2000}",
                              SIDE, REDUCES),
           2.5, BENCH_AT_LEAST, 0.85);
    /* The two fields have 512 MiB. */
    report("stencil and a reduction on 6 times the memory of one of 8 sim peers",
           "with room to spare", "ms",
           1e3 * field_step("{\"count\": 8, \"item_ns\": 0.05, \"memory\": 89478485, \"peer\": {}}",
                            SIDE, REDUCES),
           1e3 * field_step(PEERS(8), SIDE, REDUCES), BENCH_AT_MOST, 1.05);
}

enum { GRID = 8, PATCHES = GRID * GRID, CELLS = 256, SIDE = CELLS + 2, PATCH_STEPS = 200 };

typedef enum pinning { UNPINNED, ROWS, COLUMNS, BLOCKS } pinning;

/* Ghosts go straight from patch to patch, or by way of a small buffer for each side. */
typedef enum exchange { BY_KERNELS, BY_COPIES, PACKED } exchange;

typedef struct grid {
    node sim;
    pinning pinning;
    exchange exchange;
    yoke_kernel *smooth, *ghosts;
    yoke_buffer *cells[2][PATCHES], *packed[PATCHES][4];
} grid;

static yoke_command_options options_for(const grid *of, size_t patch) {
    const size_t x = patch % GRID;
    const size_t y = patch / GRID;
    const size_t count = of->sim.count;
    const size_t device = of->pinning == ROWS      ? y * count / GRID
                          : of->pinning == COLUMNS ? x * count / GRID
                                                   : (y * count / 2 / GRID) * 2 + x * 2 / GRID;
    return (yoke_command_options){
        sizeof(yoke_command_options),
        .device = of->pinning == UNPINNED ? NULL : yoke_queue_device(of->sim.queue, device)};
}

typedef struct line {
    yoke_buffer *buffer;
    uint32_t first, stride;
} line;

static void move_line(const grid *of, size_t patch, line to, line from) {
    const yoke_command_options options = options_for(of, patch);
    const size_t cell = sizeof(double);
    if (of->exchange == BY_COPIES)
        BENCH_OK(yoke_copy_region(
            of->sim.queue,
            yoke_pitched(yoke_in_buffer(to.buffer, to.first * cell), to.stride * cell, 0),
            yoke_pitched(yoke_in_buffer(from.buffer, from.first * cell), from.stride * cell, 0),
            cell, CELLS, 1, &options));
    else
        BENCH_OK(YOKE_LAUNCH_WITH(of->sim.queue, of->ghosts, &options, yoke_range1(CELLS),
                                  yoke_uint(to.first), yoke_uint(to.stride), yoke_uint(from.first),
                                  yoke_uint(from.stride), yoke_uses(to.buffer),
                                  yoke_uses(from.buffer)));
}

/* With `packing`, only into the small buffers. */
static void exchange_ghosts(const grid *of, yoke_buffer *const *cells, bool packing) {
    static const struct {
        int x, y;
        uint32_t ghost, source, stride;
    } sides[] = {{-1, 0, SIDE, SIDE + CELLS, SIDE},
                 {1, 0, SIDE + CELLS + 1, SIDE + 1, SIDE},
                 {0, -1, 1, CELLS * SIDE + 1, 1},
                 {0, 1, (CELLS + 1) * SIDE + 1, SIDE + 1, 1}};
    for (size_t i = 0; i < 4 * (size_t)PATCHES; i++) {
        const size_t patch = i / 4;
        const int x = (int)(patch % GRID) + sides[i % 4].x;
        const int y = (int)(patch / GRID) + sides[i % 4].y;
        if (x < 0 || x >= GRID || y < 0 || y >= GRID)
            continue;
        const size_t other = (size_t)y * GRID + (size_t)x;
        const line ghost = {cells[patch], sides[i % 4].ghost, sides[i % 4].stride};
        const line inner = {cells[other], sides[i % 4].source, sides[i % 4].stride};
        const line packed = {of->packed[patch][i % 4], 0, 1};
        if (packing)
            move_line(of, other, packed, inner);
        else
            move_line(of, patch, ghost, of->exchange == PACKED ? packed : inner);
    }
}

/* Seconds for all the steps, from a cold start. */
static double patch_steps(const char *devices, exchange how, pinning pinned) {
    grid of = {open_node(devices), pinned, .exchange = how};
    of.smooth = kernel_named(&of.sim, "smooth");
    of.ghosts = kernel_named(&of.sim, "ghosts");
    for (size_t i = 0; i < PATCHES; i++) {
        for (size_t k = 0; k < 4; k++) {
            of.packed[i][k] = new_buffer(&of.sim, CELLS * sizeof(double));
            if (k < 2)
                of.cells[k][i] = new_buffer(&of.sim, (size_t)SIDE * SIDE * sizeof(double));
        }
    }
    const double start = finish(&of.sim);
    for (size_t step = 0; step < PATCH_STEPS; step++) {
        yoke_buffer **now = of.cells[step % 2];
        if (how == PACKED)
            exchange_ghosts(&of, now, true);
        exchange_ghosts(&of, now, false);
        for (size_t i = 0; i < PATCHES; i++) {
            const yoke_command_options options = options_for(&of, i);
            BENCH_OK(YOKE_LAUNCH_WITH(of.sim.queue, of.smooth, &options,
                                      yoke_with_offset(yoke_range2(CELLS, CELLS), 1, 1, 0),
                                      yoke_uint(SIDE), yoke_uses(now[i]),
                                      yoke_uses(of.cells[1 - step % 2][i])));
        }
    }
    return close_node(&of.sim, start);
}

static void patches(const char *name, const char *devices, exchange how) {
    static const char *const ways[] = {"kernels", "copies", "packed buffers"};
    double best = INFINITY;
    for (pinning pinned = ROWS; pinned <= BLOCKS; pinned++)
        best = fmin(best, patch_steps(devices, how, pinned));
    char what[128];
    snprintf(what, sizeof what, "8x8 patches, ghosts by %s, %s", ways[how], name);
    report(what, "the best pinning by hand", "ms", 1e3 * patch_steps(devices, how, UNPINNED),
           1e3 * best, BENCH_AT_MOST, 1.15);
}

/* Short launches on a few vectors, which need each other's results at once. */
static double vector_steps(const char *devices, size_t items) {
    enum { VECTORS = 5 };
    const node sim = open_node(devices);
    yoke_kernel *add = kernel_named(&sim, "add_scaled");
    yoke_buffer *vectors[VECTORS];
    for (size_t i = 0; i < VECTORS; i++)
        vectors[i] = new_buffer(&sim, items * sizeof(float));
    const double start = finish(&sim);
    for (size_t i = 0; i < 1000; i++) {
        BENCH_OK(YOKE_LAUNCH(sim.queue, add, yoke_range1(items), yoke_uses(vectors[i % VECTORS]),
                             yoke_uses(vectors[(i + 1 + i % 3) % VECTORS])));
        float sum = 0;
        if (i % 4 == 3)
            BENCH_OK(
                yoke_reduce_to_host(sim.queue, YOKE_SUM, &sum,
                                    yoke_array_of(vectors[i % VECTORS], YOKE_TYPE_FLOAT, items)));
    }
    return close_node(&sim, start);
}

static void never_much_slower(void) {
    for (size_t items = 1 << 12; items <= 1 << 24; items *= 8) {
        char what[128];
        snprintf(what, sizeof what, "vectors of %zu floats, 1 slow and 3 fast sim devices", items);
        report(what, "the best device", "ms",
               1e3 * vector_steps("{\"item_ns\": 0.5}, {\"count\": 3, " GPU "}", items),
               1e3 * vector_steps(PEERS(1), items), BENCH_AT_MOST, 1.1);
    }
}

/* nodes [quick]: quickly, only one case of the patches. */
int main(int count, char **words) {
    (void)words;
    /* Meson has malloc fill what it hands out, and these gigabytes must stay untouched. */
    mallopt(M_PERTURB, 0);
    fields();
    never_much_slower();
    patches("4 sim peers", "{\"count\": 4, \"peer\": {}}", BY_KERNELS);
    if (count < 2) {
        patches("4 sim devices", "{\"count\": 4, \"item_ns\": 0.3}", BY_COPIES);
        patches("4 sim devices", "{\"count\": 4, \"item_ns\": 0.3}", PACKED);
        patches("8 sim peers", "{\"count\": 8, \"item_ns\": 0.3, \"peer\": {}}", PACKED);
        patches("8 sim peers", "{\"count\": 8, \"item_ns\": 0.05, \"peer\": {}}", BY_KERNELS);
    }
    return all_met ? 0 : 1;
}
