/* Solves the heat equation in 3-D on one device or several, and checks the result. */
#include "example.h"
#include "problem.h"

#include <stdio.h>
#include <stdlib.h>
#include <yoke/yoke.h>

static const char usage[] =
    "Usage: heat [--edge POINTS] [--steps COUNT] [--picture FILE.png] [SELECTOR]\n"
    "Solves the heat equation in a cube and compares the result with the exact solution.\n"
    "  heat cuda:0           on the first CUDA device\n"
    "  heat --edge 512 all   split over every device\n";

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
    return yoke_queue_create(runtime, given->selector, NULL, &heat->queue) ||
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
     * over the queue's devices, and move only the planes where they meet. */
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
            example_progress((double)done / (double)total);
        }
    }
    return status;
}

static int solve(yoke_runtime *runtime, const settings *given, float *grid) {
    solver heat = {0};
    if (create(runtime, given, &heat))
        return 1;
    printf("%zu^3 points, %zu steps, on\n", given->edge, given->steps);
    for (size_t i = 0; i < yoke_queue_device_count(heat.queue); i++) {
        const yoke_device *device = yoke_queue_device(heat.queue, i);
        printf("  %s (%s)\n", yoke_device_id(device), yoke_device_get_properties(device)->name);
    }

    /* The first steps also move the grid and try group sizes, so they are not timed. */
    const size_t untimed = given->steps / 4;
    const size_t size = yoke_buffer_size(heat.now);
    heat_initialise(given->edge, 0, given->edge, grid);
    if (yoke_write(heat.queue, heat.now, 0, grid, size) || advance(&heat, 0, untimed, given->steps))
        return 1;
    const double start = yoke_time(runtime);
    if (advance(&heat, untimed, given->steps, given->steps))
        return 1;
    const double seconds = (yoke_time(runtime) - start) / (double)(given->steps - untimed);
    printf("%.4f ms per step, %.1f GB/s\n", seconds * 1e3, 2 * (double)size / seconds * 1e-9);
    return yoke_read(heat.queue, heat.now, 0, grid, size) != YOKE_SUCCESS;
}

static bool check_and_draw(const settings *given, const float *grid) {
    const size_t edge = given->edge;
    const double error = heat_error(edge, given->steps, 0, edge, grid);
    const double tolerance = heat_tolerance(edge, given->steps);
    printf("Largest difference from the exact solution: %.3g (%.3g allowed): %s\n", error,
           tolerance, error <= tolerance ? "correct" : "WRONG");
    if (given->picture) {
        if (!heat_draw(given->picture, edge, grid + edge / 2 * edge * edge))
            return false;
        printf("The middle slice is in %s\n", given->picture);
    }
    return error <= tolerance;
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
    float *grid = malloc(given.edge * given.edge * given.edge * sizeof *grid);
    if (!grid) {
        fprintf(stderr, "heat: no memory for %zu^3 points\n", given.edge);
        return 1;
    }
    yoke_runtime *runtime = NULL;
    int failed = yoke_open(NULL, &runtime) || solve(runtime, &given, grid);
    if (failed)
        fprintf(stderr, "heat: %s\n", yoke_last_error());
    else
        failed = !check_and_draw(&given, grid);
    yoke_close(runtime);
    free(grid);
    return failed;
}
