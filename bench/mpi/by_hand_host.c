#include "by_hand.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static char *planes;

static void create(const void *field, size_t plane) {
    free(planes);
    planes = aligned_alloc(4096, 4 * plane);
    if (!planes)
        exit(1);
    memcpy(planes, field, 4 * plane);
}

static void run(size_t plane, int peer, int steps) {
    for (int step = 0; step < steps; step++) {
        char *from = planes + (size_t)(step % 2) * 2 * plane;
        char *to = planes + (size_t)(1 - step % 2) * 2 * plane;
        MPI_Request requests[4];
        MPI_Status statuses[4];
        for (int way = 0; way < 2; way++)
            MPI_Irecv(to + way * plane, (int)plane, MPI_BYTE, peer, way, MPI_COMM_WORLD,
                      &requests[way]);
        for (int way = 0; way < 2; way++)
            MPI_Isend(from + way * plane, (int)plane, MPI_BYTE, peer, way, MPI_COMM_WORLD,
                      &requests[2 + way]);
        MPI_Waitall(4, requests, statuses);
    }
}

const by_hand by_hand_on_host = {create, run};
