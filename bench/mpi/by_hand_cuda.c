/* Through pinned memory, with a stream for each way so that the two overlap. */
#include "by_hand.h"

#include "bench/driver/bare.h"

#include <mpi.h>

static CUdeviceptr planes;
static char *staging; /* Two planes to send, then two to receive for even steps and two for odd. */
static CUstream streams[2];

static void create(const void *field, size_t plane) {
    if (!streams[0]) {
        bare_start(NULL);
        BARE(cuStreamCreate(&streams[0], CU_STREAM_NON_BLOCKING));
        BARE(cuStreamCreate(&streams[1], CU_STREAM_NON_BLOCKING));
    }
    BARE(cuMemAlloc(&planes, 4 * plane));
    BARE(cuMemAllocHost((void **)&staging, 6 * plane));
    BARE(cuMemcpyHtoD(planes, field, 4 * plane));
}

static void run(size_t plane, int peer, int steps) {
    for (int step = 0; step < steps; step++) {
        const CUdeviceptr from = planes + (size_t)(step % 2) * 2 * plane;
        const CUdeviceptr to = planes + (size_t)(1 - step % 2) * 2 * plane;
        char *received = staging + (size_t)(1 + step % 2) * 2 * plane;
        MPI_Request sends[2];
        MPI_Request receives[2];
        MPI_Status statuses[2];
        for (int way = 0; way < 2; way++) {
            MPI_Irecv(received + way * plane, (int)plane, MPI_BYTE, peer, way, MPI_COMM_WORLD,
                      &receives[way]);
            BARE(cuMemcpyDtoHAsync(staging + way * plane, from + way * plane, plane, streams[way]));
        }
        for (int way = 0; way < 2; way++) {
            BARE(cuStreamSynchronize(streams[way]));
            MPI_Isend(staging + way * plane, (int)plane, MPI_BYTE, peer, way, MPI_COMM_WORLD,
                      &sends[way]);
        }
        for (int way = 0; way < 2; way++) {
            MPI_Wait(&receives[way], statuses);
            BARE(cuMemcpyHtoDAsync(to + way * plane, received + way * plane, plane, streams[way]));
        }
        MPI_Waitall(2, sends, statuses);
    }
    BARE(cuStreamSynchronize(streams[0]));
    BARE(cuStreamSynchronize(streams[1]));
}

static void ping_pong(size_t plane, int peer, bool serves, int trips) {
    for (int turn = 0; turn < 2 * trips; turn++) {
        if (serves == (turn % 2 == 0)) {
            BARE(cuMemcpyDtoHAsync(staging, planes, plane, streams[0]));
            BARE(cuStreamSynchronize(streams[0]));
            MPI_Send(staging, (int)plane, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(staging, (int)plane, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            BARE(cuMemcpyHtoDAsync(planes, staging, plane, streams[0]));
        }
    }
    BARE(cuStreamSynchronize(streams[0]));
}

const by_hand by_hand_on_cuda = {create, run, ping_pong};
