/* Solves the heat equation in 3-D, and checks the result. `heat` runs on one device or a node's.
 * `heat_job` is this file with WITH_MPI, and runs on all ranks: only the queue differs. */
#include "example.h"
#include "problem.h"
#include "queue.h"

#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: heat [--edge POINTS] [--steps COUNT] [--picture FILE.png] [SELECTOR]\n"
    "Solves the heat equation in a cube and compares the result with the exact solution.\n"
    "  heat cuda:0                        on the first CUDA device\n"
    "  heat --edge 512 all                split over every device\n"
    "  mpirun -n 8 heat_job --edge 1024   split over the ranks of a job\n";

typedef struct settings {
    size_t edge;
    size_t steps;
    const char *picture;
    const char *selector;
} settings;

typedef struct solver {
    size_t edge;
    yoke_queue *queue;
    yoke_kernel *diffuse;
    yoke_buffer *now;
    yoke_buffer *next;
} solver;

static int create(yoke_runtime *runtime, const settings *given, solver *heat) {
    const size_t size = given->edge * given->edge * given->edge * sizeof(float);
    const yoke_program_options options = {.size = sizeof options, .name = "heat.cl"};
    yoke_program *program = NULL;
    heat->edge = given->edge;
    /* A new buffer reads as zero, which gives `next` its cold walls. */
    return example_queue_create(runtime, given->selector, &heat->queue) ||
           yoke_program_create(runtime, heat_source, &options, &program) ||
           yoke_kernel_create(program, "diffuse", &heat->diffuse) ||
           yoke_buffer_create(runtime, size, &heat->now) ||
           yoke_buffer_create(runtime, size, &heat->next);
}

static yoke_status step(solver *heat) {
    const size_t inner = heat->edge - 2;
    yoke_buffer *const from = heat->now;
    yoke_buffer *const to = heat->next;
    heat->now = to;
    heat->next = from;
    /* Yoke sees that plane z is computed from planes z - 1 to z + 1. So it can split the launch
     * over the queue's devices and ranks, and move only the planes where they meet. */
    return YOKE_LAUNCH(
        heat->queue, heat->diffuse, yoke_with_offset(yoke_range3(inner, inner, inner), 1, 1, 1),
        yoke_uint((uint32_t)heat->edge), yoke_float(HEAT_RATE), yoke_uses(from), yoke_uses(to));
}

/* Runs steps [first, end) of `total`, and waits. */
static yoke_status advance(solver *heat, size_t first, size_t end, size_t total) {
    const size_t report_interval = total / 20 + 1;
    yoke_status status = YOKE_SUCCESS;
    for (size_t done = first + 1; done <= end && !status; done++) {
        status = step(heat);
        if (!status && (done % report_interval == 0 || done == end)) {
            status = yoke_queue_wait(heat->queue);
            if (yoke_queue_rank(heat->queue) == 0)
                example_progress((double)done / (double)total);
        }
    }
    return status;
}

/* `planes` is this rank's share of the grid: all of it, if there is one rank. */
static int solve(solver *heat, const settings *given, size_t first, size_t count, float *planes) {
    yoke_runtime *runtime = yoke_queue_runtime(heat->queue);
    const size_t plane = given->edge * given->edge * sizeof(float);
    /* The first steps also move the grid and try group sizes, so they are not timed. */
    const size_t untimed = given->steps / 4;
    heat_initialise(given->edge, first, count, planes);
    if (yoke_write_share(heat->queue, heat->now, first * plane, planes, count * plane) ||
        advance(heat, 0, untimed, given->steps))
        return 1;
    const double start = yoke_time(runtime);
    if (advance(heat, untimed, given->steps, given->steps))
        return 1;
    const double seconds = (yoke_time(runtime) - start) / (double)(given->steps - untimed);
    if (yoke_queue_rank(heat->queue) == 0)
        printf("%.4f ms per step, %.1f GB/s\n", seconds * 1e3,
               2 * (double)yoke_buffer_size(heat->now) / seconds * 1e-9);
    return yoke_read_share(heat->queue, heat->now, first * plane, planes, count * plane) !=
           YOKE_SUCCESS;
}

/* Replaces each rank's error by the largest. */
static int find_largest(yoke_queue *queue, float *error) {
    const size_t ranks = (size_t)yoke_queue_rank_count(queue);
    const size_t offset = (size_t)yoke_queue_rank(queue) * sizeof *error;
    yoke_buffer *errors = NULL;
    return ranks > 1 &&
           (yoke_buffer_create(yoke_queue_runtime(queue), ranks * sizeof *error, &errors) ||
            yoke_write_share(queue, errors, offset, error, sizeof *error) ||
            yoke_reduce_to_host(queue, YOKE_MAX, error,
                                yoke_array_of(errors, YOKE_TYPE_FLOAT, ranks)));
}

typedef enum outcome { CORRECT, WRONG, FAILED } outcome;

static outcome check_and_draw(const solver *heat, const settings *given, size_t first, size_t count,
                              float *planes) {
    const size_t plane = given->edge * given->edge * sizeof(float);
    const bool speaks = yoke_queue_rank(heat->queue) == 0;
    const double tolerance = heat_tolerance(given->edge, given->steps);
    float error = (float)heat_error(given->edge, given->steps, first, count, planes);
    if (find_largest(heat->queue, &error) ||
        (given->picture && yoke_read_share(heat->queue, heat->now, given->edge / 2 * plane, planes,
                                           speaks ? plane : 0)))
        return FAILED;
    if (speaks)
        printf("Largest difference from the exact solution: %.3g (%.3g allowed): %s\n", error,
               tolerance, error <= tolerance ? "correct" : "WRONG");
    if (speaks && given->picture) {
        if (!heat_draw(given->picture, given->edge, planes))
            return WRONG;
        printf("The middle slice is in %s\n", given->picture);
    }
    return error <= tolerance ? CORRECT : WRONG;
}

static outcome run(yoke_runtime *runtime, const settings *given) {
    solver heat = {0};
    size_t first = 0;
    size_t count = 0;
    if (create(runtime, given, &heat))
        return FAILED;
    if (yoke_queue_rank(heat.queue) == 0)
        printf("%zu^3 points, %zu steps, on\n", given->edge, given->steps);
    example_print_devices(heat.queue);
    yoke_queue_share(heat.queue, given->edge, &first, &count);
    float *planes = malloc((count + 1) * given->edge * given->edge * sizeof *planes);
    if (!planes) {
        yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "no memory for %zu planes", count);
        return FAILED;
    }
    const outcome result = solve(&heat, given, first, count, planes)
                               ? FAILED
                               : check_and_draw(&heat, given, first, count, planes);
    free(planes);
    return result;
}

static settings parse(int count, char **words) {
    settings given = {.edge = 128, .steps = 600};
    const example_option options[] = {
        {"edge", .number = &given.edge, HEAT_SMALLEST_EDGE, HEAT_LARGEST_EDGE},
        {"steps", .number = &given.steps, 1, 1000000000},
        {"picture", .text = &given.picture},
        {0},
    };
    given.selector = example_parse(count, words, usage, options);
    return given;
}

int main(int count, char **words) {
    const settings given = parse(count, words);
    yoke_runtime *runtime = example_open();
    const outcome result = run(runtime, &given);
    if (result == FAILED)
        fprintf(stderr, "heat: %s\n", yoke_last_error());
    example_close(runtime);
    return result != CORRECT;
}
