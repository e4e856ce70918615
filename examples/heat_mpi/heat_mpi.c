/* Solves the heat equation in 3-D over MPI, a slab to each rank, and checks the result. */
#include "example.h"
#include "problem.h"
#include "slab.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: mpirun -n RANKS heat_mpi [--edge POINTS] [--steps COUNT] [--compare] [SELECTOR]\n"
    "Solves the heat equation in a cube and compares the result with the exact solution.\n"
    "The ranks of a node share out the selector's devices, by default its GPUs.\n"
    "  --compare   each rank also solves the whole cube alone, and compares every bit\n";

typedef struct settings {
    size_t edge;
    size_t steps;
    bool compare;
    const char *selector;
} settings;

typedef struct solver {
    settings given;
    int rank, ranks;
    yoke_runtime *runtime;
    yoke_mpi *mpi;
    slab part;
} solver;

static yoke_status agree(const solver *heat, yoke_status status) {
    return yoke_mpi_agree(heat->runtime, MPI_COMM_WORLD, status);
}

static void report_binding(const solver *heat, const yoke_binding *binding) {
    const char *why = NULL;
    const bool direct = yoke_mpi_get_transfer(heat->mpi, &why) == YOKE_MPI_TRANSFER_DIRECT;
    const yoke_device *device = binding->devices[0];
    printf("rank %d: %s (%s), CPUs %s: %s\n", heat->rank, yoke_device_id(device),
           yoke_device_get_properties(device)->name, binding->cpus, binding->reason);
    if (heat->rank == 0)
        printf("Messages are %s: %s\n", direct ? "direct" : "staged", why);
    fflush(stdout);
}

/* A collective call fails on all ranks or on none, and `agree` makes any other call do the same. So
 * every rank leaves here at the same line. */
static bool set_up(solver *heat) {
    const yoke_bind_options wishes = {.size = sizeof wishes,
                                      .flags = YOKE_BIND_CPUS,
                                      .selector = heat->given.selector,
                                      .devices_per_rank = 1};
    const yoke_program_options options = {.size = sizeof options, .name = "heat.cl"};
    const yoke_binding *binding = NULL;
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    yoke_kernel *diffuse = NULL;
    if (agree(heat, yoke_open(NULL, &heat->runtime)) ||
        yoke_mpi_bind(heat->runtime, MPI_COMM_WORLD, &wishes, &binding))
        return false;
    const yoke_queue_options on = {
        .size = sizeof on, .devices = binding->devices, .device_count = 1};
    if (agree(heat, yoke_queue_create(heat->runtime, NULL, &on, &queue)) ||
        yoke_mpi_create(queue, MPI_COMM_WORLD, NULL, &heat->mpi) ||
        yoke_mpi_program_create(heat->mpi, heat_source, &options, &program) ||
        agree(heat, yoke_kernel_create(program, "diffuse", &diffuse)) ||
        agree(heat,
              slab_create(queue, diffuse, heat->given.edge, heat->rank, heat->ranks, &heat->part)))
        return false;
    report_binding(heat, binding);
    return true;
}

/* A rank that fails goes on exchanging until the ranks next agree, so that none waits for it. */
static yoke_status advance(solver *heat, size_t steps) {
    enum { STEPS_BETWEEN_AGREEMENTS = 200 };
    yoke_status status = YOKE_SUCCESS;
    char first_error[1024] = "";
    for (size_t done = 1; done <= steps; done++) {
        yoke_status now = slab_step(&heat->part, heat->mpi);
        const bool agrees = done % STEPS_BETWEEN_AGREEMENTS == 0 || done == steps;
        if (agrees && !now)
            now = yoke_queue_wait(heat->part.queue);
        if (now && !status) {
            status = now;
            snprintf(first_error, sizeof first_error, "%s", yoke_last_error());
        }
        if (agrees &&
            (status = agree(heat, status ? yoke_fail(status, "%s", first_error) : status)))
            break;
    }
    return status;
}

static yoke_status compare_with_one_rank(const solver *heat, const float *planes) {
    const slab *part = &heat->part;
    const size_t points = part->edge * part->edge;
    slab whole;
    float *expected = NULL;
    yoke_status status = slab_create(part->queue, part->diffuse, part->edge, 0, 1, &whole);
    for (size_t step = 0; step < heat->given.steps && !status; step++)
        status = slab_step(&whole, NULL);
    if (!status)
        status = slab_read(&whole, &expected);
    if (!status &&
        memcmp((const char *)planes, (const char *)(expected + (part->first - 1) * points),
               part->count * points * sizeof *planes) != 0)
        status = yoke_fail(YOKE_ERROR_CHECK, "the field differs from the serial one");
    free(expected);
    return status;
}

/* The same for the same field, however it is cut into slabs. */
static uint64_t checksum(const slab *part, const float *planes) {
    const size_t points = part->edge * part->edge;
    uint64_t sum = 0;
    for (size_t i = 0; i < part->count * points; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &planes[i], sizeof bits);
        sum += bits * (2 * (part->first * points + i) + 1);
    }
    return sum;
}

static yoke_status check(const solver *heat, const float *planes) {
    const settings *given = &heat->given;
    const slab *part = &heat->part;
    const double tolerance = heat_tolerance(given->edge, given->steps);
    double error = heat_error(given->edge, given->steps, part->first, part->count, planes);
    uint64_t sum = checksum(part, planes);
    /* No operation of Yoke's is pending, so MPI's own blocking calls are safe. */
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (heat->rank == 0)
        printf(
            "Checksum %016llx\nLargest difference from the exact solution: %.3g (%.3g allowed)\n",
            (unsigned long long)sum, error, tolerance);
    if (!(error <= tolerance))
        return yoke_fail(YOKE_ERROR_CHECK, "the result is WRONG");
    const yoke_status status =
        given->compare ? agree(heat, compare_with_one_rank(heat, planes)) : YOKE_SUCCESS;
    if (!status && given->compare && heat->rank == 0)
        printf("The field is identical to the serial one\n");
    return status;
}

static bool solve(solver *heat) {
    /* The first steps also try group sizes, so they are not timed. */
    const size_t untimed = heat->given.steps / 4;
    const size_t timed = heat->given.steps - untimed;
    if (!set_up(heat) || advance(heat, untimed))
        return false;
    const double start = MPI_Wtime();
    if (advance(heat, timed))
        return false;
    if (heat->rank == 0)
        printf("%zu^3 points on %d ranks: %.4f ms per step\n", heat->given.edge, heat->ranks,
               (MPI_Wtime() - start) / (double)timed * 1e3);
    float *planes = NULL;
    const bool correct = !agree(heat, slab_read(&heat->part, &planes)) && !check(heat, planes);
    free(planes);
    return correct;
}

static settings parse(int count, char **words) {
    settings given = {.edge = 128, .steps = 600};
    const example_option options[] = {
        {"edge", .number = &given.edge, HEAT_SMALLEST_EDGE, HEAT_LARGEST_EDGE},
        {"steps", .number = &given.steps, 1, 1000000000},
        {"compare", .flag = &given.compare},
        {0},
    };
    given.selector = example_parse(count, words, usage, options);
    return given;
}

int main(int count, char **words) {
    solver heat = {.given = parse(count, words)};
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &heat.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &heat.ranks);
    const bool correct = solve(&heat);
    if (!correct)
        fprintf(stderr, "heat_mpi: rank %d: %s\n", heat.rank, yoke_last_error());
    yoke_close(heat.runtime);
    MPI_Finalize();
    return !correct;
}
