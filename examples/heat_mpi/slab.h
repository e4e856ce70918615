/* A rank's slab of the cube: its own planes, and one more on either side. */
#ifndef HEAT_SLAB_H
#define HEAT_SLAB_H

#include <yoke/mpi.h>

typedef struct slab {
    size_t edge;
    size_t first, count; /* Its own planes. */
    int below, above;    /* The neighbouring ranks, or MPI_PROC_NULL at a wall. */
    yoke_queue *queue;
    yoke_kernel *diffuse;
    yoke_buffer *now, *next;
} slab;

/* Part `rank` of `ranks`, in its first state. */
yoke_status slab_create(yoke_queue *queue, yoke_kernel *diffuse, size_t edge, int rank, int ranks,
                        slab *part);

/* Submits one step, without waiting. It takes part in the exchange even if it fails. `mpi` may be
 * NULL for a slab that is the whole cube. */
yoke_status slab_step(slab *part, yoke_mpi *mpi);

/* Its own planes, in memory from malloc. */
yoke_status slab_read(const slab *part, float **planes);

#endif
