/* One rank's part of the simulation. A failure is reported, and ends the job. */
#ifndef SPH_SIMULATION_H
#define SPH_SIMULATION_H

#include "sod.h"

#include <yoke/mpi.h>

typedef struct simulation {
    sod_state state;
    tube shape;
    int rank, ranks;
    size_t count; /* The particles on this rank now, ghosts included. */

    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_mpi *mpi;
    yoke_mpi_message *sends, *receives; /* One for each other rank. */
    yoke_kernel *predict, *flag_between, *locate, *find_starts, *sum_density, *accelerate;
    yoke_buffer *particles, *leaving, *arrived, *sorted;
    yoke_buffer *flags, *cells, *order, *starts, *limits;
} simulation;

/* Rank 0 starts with all the particles. */
void simulation_open(simulation *sph, const char *selector, const char *kernel_file,
                     const particle *particles);

/* Advances by state.dt, and chooses the next step. A step of 0 only computes the forces. */
void simulation_step(simulation *sph);

/* Brings every particle to rank 0, which stores them by id. There it returns whether each of the
 * `count` came exactly once. It is the last thing to do before closing. */
bool simulation_collect(simulation *sph, particle *particles, size_t count);

void simulation_close(simulation *sph);

#endif
