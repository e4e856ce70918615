/* Factors a symmetric positive definite matrix tile by tile, over all the devices of one queue. */
#include "example.h"
#include "tasks.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: cholesky [--tiles COUNT] [--side POINTS] [--repeats COUNT] [SELECTOR]\n"
    "Factors a matrix of COUNT x COUNT tiles on all the selected devices (default: all), and\n"
    "checks the residual. The time is that of the fastest repeat.\n";

static const char source[] = {
#include "tiles.cl.inc"
};

typedef struct problem {
    size_t order, side, repeats;
    const char *selector;
    double *factor; /* The tiles, one after another. */
    yoke_buffer **tiles;
    cholesky_task *tasks;
    size_t task_count;
} problem;

/* An exponential covariance, which is positive definite. */
static double entry(size_t row, size_t column) {
    return exp(-fabs((double)row - (double)column) / 200);
}

static double *factor_at(const problem *matrix, size_t row, size_t column) {
    const size_t side = matrix->side;
    return matrix->factor + (cholesky_tile(row / side, column / side) * side + row % side) * side +
           column % side;
}

static int build(yoke_runtime *runtime, size_t side, yoke_kernel **kernels) {
    char define[32];
    snprintf(define, sizeof define, "SIDE=%zu", side);
    const yoke_program_options options = {.size = sizeof options,
                                          .name = "tiles.cl",
                                          .defines = (const char *[]){define},
                                          .define_count = 1};
    yoke_program *program = NULL;
    int failed = yoke_program_create(runtime, source, &options, &program);
    for (size_t step = 0; step < CHOLESKY_STEPS && !failed; step++)
        failed = yoke_kernel_create(program, cholesky_step_names[step], &kernels[step]);
    return failed;
}

static int factorise(yoke_queue *queue, yoke_kernel **kernels, const problem *matrix,
                     double *seconds) {
    const size_t tile_count = cholesky_tile(matrix->order, 0);
    const size_t points = matrix->side * matrix->side;
    const size_t size = points * sizeof(double);
    int failed = 0;
    for (size_t i = 0; i < tile_count && !failed; i++)
        failed = yoke_write(queue, matrix->tiles[i], 0, matrix->factor + i * points, size);
    const double start = yoke_time(yoke_queue_runtime(queue));
    for (size_t i = 0; i < matrix->task_count && !failed; i++)
        failed =
            cholesky_submit(queue, kernels, matrix->tiles, matrix->side, &matrix->tasks[i], NULL);
    failed = failed || yoke_queue_wait(queue);
    *seconds = fmin(*seconds, yoke_time(yoke_queue_runtime(queue)) - start);
    return failed;
}

static int report(yoke_queue *queue, const problem *matrix, double seconds) {
    const double n = (double)(matrix->order * matrix->side);
    printf("%.0f x %.0f in %zu tasks: %.3f ms, %.1f GFLOP/s\n", n, n, matrix->task_count,
           seconds * 1e3, n * n * n / 3 / seconds * 1e-9);
    for (size_t i = 0; i < yoke_queue_device_count(queue); i++) {
        const yoke_device *device = yoke_queue_device(queue, i);
        uint64_t launches = 0;
        if (yoke_counter_read(yoke_queue_runtime(queue), device, YOKE_COUNTER_LAUNCHES, &launches))
            return 1;
        printf("  %s (%s) ran %.0f%% of them\n", yoke_device_id(device),
               yoke_device_get_properties(device)->name,
               100 * (double)launches / (double)(matrix->task_count * matrix->repeats));
    }
    return 0;
}

static int solve(yoke_runtime *runtime, const problem *matrix) {
    const size_t tile_count = cholesky_tile(matrix->order, 0);
    const size_t points = matrix->side * matrix->side;
    for (size_t row = 0; row < matrix->order * matrix->side; row++) {
        for (size_t column = 0; column <= row; column++)
            *factor_at(matrix, row, column) = entry(row, column);
    }
    yoke_queue *queue = NULL;
    yoke_kernel *kernels[CHOLESKY_STEPS];
    double seconds = INFINITY;
    int failed = yoke_queue_create(runtime, matrix->selector, NULL, &queue) ||
                 build(runtime, matrix->side, kernels);
    for (size_t i = 0; i < tile_count && !failed; i++)
        failed = yoke_buffer_create(runtime, points * sizeof(double), &matrix->tiles[i]);
    for (size_t repeat = 0; repeat < matrix->repeats && !failed; repeat++)
        failed = factorise(queue, kernels, matrix, &seconds);
    for (size_t i = 0; i < tile_count && !failed; i++)
        failed = yoke_read(queue, matrix->tiles[i], 0, matrix->factor + i * points,
                           points * sizeof(double));
    return failed || report(queue, matrix, seconds);
}

/* Compares L * (transpose(L) * x) with A * x, which costs far less than forming the product. */
static bool check_residual(const problem *matrix, double *half) {
    const size_t n = matrix->order * matrix->side;
    for (size_t row = 0; row < n; row++) {
        for (size_t column = 0; column <= row; column++)
            half[column] += *factor_at(matrix, row, column) * (2 + sin((double)row));
    }
    double error = 0;
    double norm = 0;
    for (size_t row = 0; row < n; row++) {
        double direct = 0;
        double factored = 0;
        for (size_t column = 0; column < n; column++) {
            direct += entry(row, column) * (2 + sin((double)column));
            factored += column <= row ? *factor_at(matrix, row, column) * half[column] : 0;
        }
        error += (direct - factored) * (direct - factored);
        norm += direct * direct;
    }
    const double residual = sqrt(error / norm);
    const double tolerance = 4 * (double)n * DBL_EPSILON;
    printf("Relative residual: %.2g (%.2g allowed): %s\n", residual, tolerance,
           residual <= tolerance ? "correct" : "WRONG");
    return residual <= tolerance;
}

static problem parse(int count, char **words) {
    problem given = {.order = 12, .side = 128, .repeats = 3};
    const example_option options[] = {
        {"tiles", .number = &given.order, 1, 256},
        {"side", .number = &given.side, 1, 4096},
        {"repeats", .number = &given.repeats, 1, 1000},
        {0},
    };
    const char *selector = example_parse(count, words, usage, options);
    given.selector = selector ? selector : "all";
    return given;
}

int main(int count, char **words) {
    problem matrix = parse(count, words);
    const size_t tile_count = cholesky_tile(matrix.order, 0);
    matrix.factor = calloc(tile_count * matrix.side * matrix.side, sizeof(double));
    matrix.tiles = calloc(tile_count, sizeof(yoke_buffer *));
    matrix.tasks = cholesky_tasks(matrix.order, &matrix.task_count);
    double *half = calloc(matrix.order * matrix.side, sizeof *half);
    yoke_runtime *runtime = NULL;
    int failed = 1;
    if (!matrix.factor || !matrix.tiles || !matrix.tasks || !half)
        fprintf(stderr, "cholesky: no memory for the matrix\n");
    else if (yoke_open(NULL, &runtime) || solve(runtime, &matrix))
        fprintf(stderr, "cholesky: %s\n", yoke_last_error());
    else
        failed = !check_residual(&matrix, half);
    yoke_close(runtime);
    free(half);
    free(matrix.tasks);
    free(matrix.tiles);
    free(matrix.factor);
    return failed;
}
