/* Two shear layers roll up into vortices, by the lattice-Boltzmann method on a periodic square.
 * `lattice` runs on one device or a node's. `lattice_job` is this file with WITH_MPI.
 *
 * Nothing here says what is sent. Yoke sees that three of the nine planes are read from the row
 * below and three from the row above, and that the first row's neighbour is the last. */
#include "example.h"
#include "queue.h"

#include <math.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: lattice [--edge CELLS] [--steps COUNT] [--picture FILE.png] [SELECTOR]\n"
    "       mpirun -n RANKS lattice_job [the same] [--load FILE] [--save FILE]\n"
    "Lets two shear layers roll up, checks the mass and the energy, and draws the vorticity.\n"
    "  --load, --save   start from a checkpoint, or end with one; the ranks may differ in number\n";

static const char source[] = {
#include "lattice.cl.inc"
};

/* In cells a step; and the Reynolds number for each cell of the edge, which keeps it stable. */
static const float speed = 0.08F;
static const float reynolds_per_cell = 40;

typedef struct settings {
    size_t edge, steps;
    const char *picture, *load, *save;
    const char *selector;
} settings;

typedef struct flow {
    size_t edge, cells;
    yoke_queue *queue;
    yoke_kernel *start, *advance, *measure, *curl;
    yoke_buffer *now, *next;
    yoke_buffer *scalars, *velocities;
} flow;

typedef struct totals {
    float mass, energy;
} totals;

static int create(yoke_runtime *runtime, const settings *given, flow *fluid) {
    const yoke_program_options options = {.size = sizeof options, .name = "lattice.cl"};
    const size_t plane = given->edge * given->edge * sizeof(float);
    yoke_program *program = NULL;
    *fluid = (flow){.edge = given->edge, .cells = given->edge * given->edge};
    return example_queue_create(runtime, given->selector, &fluid->queue) ||
           yoke_program_create(runtime, source, &options, &program) ||
           yoke_kernel_create(program, "start", &fluid->start) ||
           yoke_kernel_create(program, "advance", &fluid->advance) ||
           yoke_kernel_create(program, "measure", &fluid->measure) ||
           yoke_kernel_create(program, "curl", &fluid->curl) ||
           yoke_buffer_create(runtime, 9 * plane, &fluid->now) ||
           yoke_buffer_create(runtime, 9 * plane, &fluid->next) ||
           yoke_buffer_create(runtime, plane, &fluid->scalars) ||
           yoke_buffer_create(runtime, 2 * plane, &fluid->velocities);
}

#define ON_EVERY_CELL(fluid, kernel, ...)                                                          \
    YOKE_LAUNCH((fluid)->queue, (fluid)->kernel, yoke_range2((fluid)->edge, (fluid)->edge),        \
                yoke_uint((uint32_t)(fluid)->edge), __VA_ARGS__)

static yoke_status advance(flow *fluid, size_t steps) {
    const float viscosity = speed / reynolds_per_cell;
    yoke_status status = YOKE_SUCCESS;
    for (size_t step = 0; step < steps && !status; step++) {
        yoke_buffer *const from = fluid->now;
        fluid->now = fluid->next;
        fluid->next = from;
        status = ON_EVERY_CELL(fluid, advance, yoke_float(1 / (3 * viscosity + 0.5F)),
                               yoke_uses(from), yoke_uses(fluid->now));
    }
    return status ? status : yoke_queue_wait(fluid->queue);
}

static int measure(const flow *fluid, totals *sums) {
    const yoke_array components =
        yoke_array_of(fluid->velocities, YOKE_TYPE_FLOAT, 2 * fluid->cells);
    return ON_EVERY_CELL(fluid, measure, yoke_uses(fluid->now), yoke_uses(fluid->scalars),
                         yoke_uses(fluid->velocities)) ||
           yoke_reduce_to_host(fluid->queue, YOKE_SUM, &sums->mass,
                               yoke_array_of(fluid->scalars, YOKE_TYPE_FLOAT, fluid->cells)) ||
           yoke_dot_to_host(fluid->queue, &sums->energy, components, components);
}

/* Blue turns with the clock, and red against it. */
static void paint(const flow *fluid, const float *vorticity, uint8_t *pixels) {
    static const double colours[2][3] = {{33, 102, 172}, {178, 24, 43}};
    float peak = 1e-30F;
    for (size_t i = 0; i < fluid->cells; i++)
        peak = fmaxf(peak, fabsf(vorticity[i]));
    for (size_t i = 0; i < fluid->cells; i++) {
        const size_t row = fluid->edge - 1 - i / fluid->edge;
        const float value = vorticity[row * fluid->edge + i % fluid->edge];
        for (size_t channel = 0; channel < 3; channel++)
            pixels[3 * i + channel] =
                (uint8_t)(255 + (colours[value > 0][channel] - 255) * fmin(fabsf(value) / peak, 1));
    }
}

/* Only rank 0 asks for the field, so only it receives any. */
static int draw(const flow *fluid, const char *path) {
    const size_t cells = yoke_queue_rank(fluid->queue) == 0 ? fluid->cells : 0;
    float *vorticity = malloc(cells * sizeof *vorticity + 1);
    uint8_t *pixels = malloc(3 * cells + 1);
    int failed =
        ON_EVERY_CELL(fluid, curl, yoke_uses(fluid->velocities), yoke_uses(fluid->scalars)) ||
        yoke_read_share(fluid->queue, fluid->scalars, 0, vorticity, cells * sizeof *vorticity);
    if (!failed && cells && vorticity && pixels) {
        paint(fluid, vorticity, pixels);
        if (example_write_png(path, pixels, fluid->edge, fluid->edge))
            printf("The vorticity is in %s\n", path);
        else
            failed = yoke_fail(YOKE_ERROR_FILE, "there is no picture") != YOKE_SUCCESS;
    } else if (!failed && cells) {
        failed = yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "no memory for the picture") != YOKE_SUCCESS;
    }
    free(vorticity);
    free(pixels);
    return failed;
}

static yoke_status use_checkpoint(const flow *fluid, const char *path, bool saves) {
#ifdef WITH_MPI
    return (saves ? yoke_mpi_checkpoint_write : yoke_mpi_checkpoint_read)(fluid->queue, path,
                                                                          &fluid->now, 1);
#else
    (void)fluid, (void)saves;
    return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s: only lattice_job has checkpoints", path);
#endif
}

static int run(yoke_runtime *runtime, const settings *given) {
    flow fluid;
    totals before;
    totals after;
    if (create(runtime, given, &fluid))
        return 1;
    const bool speaks = yoke_queue_rank(fluid.queue) == 0;
    if (speaks)
        printf("%zu^2 cells, %zu steps, on\n", given->edge, given->steps);
    example_print_devices(fluid.queue);
    if ((given->load ? use_checkpoint(&fluid, given->load, false)
                     : ON_EVERY_CELL(&fluid, start, yoke_float(speed), yoke_uses(fluid.now))) ||
        measure(&fluid, &before))
        return 1;
    const double start = yoke_time(runtime);
    if (advance(&fluid, given->steps))
        return 1;
    const double seconds = yoke_time(runtime) - start;
    if (measure(&fluid, &after) || (given->save && use_checkpoint(&fluid, given->save, true)) ||
        (given->picture && draw(&fluid, given->picture)))
        return 1;
    /* Collisions keep the mass but for rounding, and viscosity takes some of the energy. */
    const double drift = after.mass / before.mass - 1;
    const double kept = after.energy / before.energy;
    const bool plausible =
        fabs(drift) < 1e-5 + 1e-7 * (double)given->steps && kept > 0 && kept < 1.001;
    if (speaks)
        printf("%.1f million cells a second\nThe mass changed by %.1e, and %.1f%% of the energy is "
               "left\n",
               (double)fluid.cells * (double)given->steps / seconds * 1e-6, drift, 100 * kept);
    return !plausible && yoke_fail(YOKE_ERROR_CHECK, "the result is WRONG");
}

int main(int count, char **words) {
    settings given = {.edge = 256};
    const example_option options[] = {
        {"edge", .number = &given.edge, 32, 16384},
        {"steps", .number = &given.steps, 1, 1000000000},
        {"picture", .text = &given.picture},
        {"load", .text = &given.load},
        {"save", .text = &given.save},
        {0},
    };
    given.selector = example_parse(count, words, usage, options);
    if (!given.steps) /* The time in which a stream crosses the square. */
        given.steps = (size_t)((float)given.edge / speed);
    yoke_runtime *runtime = example_open();
    const int failed = run(runtime, &given);
    if (failed)
        fprintf(stderr, "lattice: %s\n", yoke_last_error());
    example_close(runtime);
    return failed;
}
