#include "by_hand.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static char *planes;

static void create(const void *field, size_t plane) {
    free(planes);
    const size_t size = (4 * plane + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    planes = aligned_alloc(HUGE_PAGE, size);
    if (!planes)
        exit(1);
    /* As Yoke's large buffers have them. They speed up copies between processes. */
    if (4 * plane >= HUGE_PAGE)
        madvise(planes, size, MADV_HUGEPAGE);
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

static void ping_pong(size_t plane, int peer, bool serves, int trips) {
    for (int turn = 0; turn < 2 * trips; turn++) {
        if (serves == (turn % 2 == 0))
            MPI_Send(planes, (int)plane, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(planes, (int)plane, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

const by_hand by_hand_on_host = {create, run, ping_pong};
