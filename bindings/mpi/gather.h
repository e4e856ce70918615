/* Every rank's text on every rank. */
#ifndef YK_MPI_GATHER_H
#define YK_MPI_GATHER_H

#include "context.h"

typedef struct yk_mpi_texts {
    int rank, count;
    const char **texts; /* Rank i's bytes start at texts[i]... */
    int *sizes;         /* ...and are this many. */
    int *offsets;
    char *bytes;
} yk_mpi_texts;

/* Collective. It fails on all ranks if `status` is a failure on one. Free `all` in either case. */
yoke_status yk_mpi_gather(yoke_runtime *runtime, MPI_Comm communicator, yoke_status status,
                          const char *bytes, size_t size, yk_mpi_texts *all);

void yk_mpi_texts_free(yk_mpi_texts *all);

#endif
