/* Sod's shock tube by smoothed-particle hydrodynamics. Against an installed Yoke, in this folder:
 *   mpicc -I../common *.c ../common/example.c -o sph -lm \
 *       $(pkg-config --cflags --libs yoke-mpi stb libxxhash) */
#include "example.h"
#include "simulation.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef SPH_KERNELS
#define SPH_KERNELS "sph.cl"
#endif

static const char usage[] =
    "Usage: [mpirun -n RANKS] sph [OPTION...] [SELECTOR]\n"
    "Runs Sod's shock tube to t = 0.2, and compares it with the exact solution.\n"
    "  --resolution N     particles along a unit length of the dense gas (256)\n"
    "  --strips N         the tube's width, in strips of 17 particles (1)\n"
    "  --steps N          stop after this step\n"
    "  --checkpoint FILE  save the state at the end\n"
    "  --restart FILE     go on from that state, with any number of ranks\n"
    "  --plot FILE.svg    draw the result\n"
    "  --table FILE.csv   list the particles\n"
    "  --kernels FILE     where sph.cl is\n";

/* The first steps also compile kernels and allocate. */
enum { UNTIMED_STEPS = 10 };

typedef struct settings {
    sod_state state;
    size_t last_step;
    const char *checkpoint, *restart, *plot, *table, *kernels, *selector;
} settings;

static settings parse(int count, char **words) {
    settings given = {.last_step = SIZE_MAX, .kernels = SPH_KERNELS};
    size_t resolution = 256;
    size_t strips = 1;
    const example_option options[] = {
        {"resolution", .number = &resolution, SOD_LEAST_RESOLUTION, SOD_MOST_RESOLUTION},
        {"strips", .number = &strips, 1, SOD_MOST_STRIPS},
        {"steps", .number = &given.last_step, 0, 1000000000},
        {"checkpoint", .text = &given.checkpoint},
        {"restart", .text = &given.restart},
        {"plot", .text = &given.plot},
        {"table", .text = &given.table},
        {"kernels", .text = &given.kernels},
        {0},
    };
    given.selector = example_parse(count, words, usage, options);
    given.state = (sod_state){.resolution = (uint32_t)resolution, .strips = (uint32_t)strips};
    return given;
}

static bool prepare(const settings *given, sod_state *state, particle **particles) {
    if (given->restart)
        return checkpoint_load(given->restart, state, particles);
    const size_t count = sod_particles(state, NULL);
    *particles = malloc(count * sizeof **particles);
    if (!*particles) {
        fprintf(stderr, "sph: no memory for %zu particles\n", count);
        return false;
    }
    sod_particles(state, *particles);
    state->first_energy = sod_energy(*particles, count);
    return true;
}

static void run(simulation *sph, size_t last_step) {
    uint64_t fewest = UINT64_MAX;
    uint64_t most = 0;
    size_t taken = 0;
    double start = 0;
    while (sph->state.time < SOD_END_TIME && (sph->state.steps < last_step || sph->state.dt == 0)) {
        simulation_step(sph);
        if (++taken == UNTIMED_STEPS)
            start = yoke_time(sph->runtime);
        fewest = sph->count < fewest ? sph->count : fewest;
        most = sph->count > most ? sph->count : most;
        if (sph->rank == 0)
            example_progress(sph->state.time / SOD_END_TIME);
    }
    if (sph->rank == 0)
        example_progress(1);
    if (sph->rank == 0 && taken > UNTIMED_STEPS)
        printf("%.3f ms per step\n",
               (yoke_time(sph->runtime) - start) * 1e3 / (double)(taken - UNTIMED_STEPS));
    if (fewest <= most)
        printf("Rank %d on %s held %llu to %llu particles\n", sph->rank,
               yoke_device_id(yoke_queue_device(sph->queue, 0)), (unsigned long long)fewest,
               (unsigned long long)most);
}

static bool report(const settings *given, const sod_state *state, const particle *particles,
                   size_t count) {
    const double drift = fabs(sod_energy(particles, count) / state->first_energy - 1);
    printf("%zu particles, each exactly once, at t = %.4f after %llu steps\n", count, state->time,
           (unsigned long long)state->steps);
    printf("Density error: %.6f\n", sod_density_error(state, particles, count));
    printf("Energy drift: %.6f%s\n", drift, drift < 0.01 ? "" : ", which is too much");
    return (!given->checkpoint || checkpoint_save(given->checkpoint, state, particles)) &&
           (!given->plot || plot_save(given->plot, state->time, particles, count)) &&
           (!given->table || table_save(given->table, particles, count)) && drift < 0.01;
}

int main(int count, char **words) {
    const settings given = parse(count, words);
    simulation sph = {.state = given.state};
    particle *particles = NULL;
    int threading = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &sph.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &sph.ranks);
    bool good = sph.rank != 0 || prepare(&given, &sph.state, &particles);
    MPI_Bcast(&good, 1, MPI_C_BOOL, 0, MPI_COMM_WORLD);
    if (good) {
        MPI_Bcast(&sph.state, sizeof sph.state, MPI_BYTE, 0, MPI_COMM_WORLD);
        const size_t total = sod_particles(&sph.state, NULL);
        simulation_open(&sph, given.selector, given.kernels, particles);
        run(&sph, given.last_step);
        const bool complete = simulation_collect(&sph, particles, total);
        simulation_close(&sph);
        if (sph.rank == 0 && !complete)
            fputs("sph: particles were lost or duplicated\n", stderr);
        good = sph.rank != 0 || (complete && report(&given, &sph.state, particles, total));
    }
    free(particles);
    MPI_Finalize();
    return !good;
}
