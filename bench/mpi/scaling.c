/* mpirun -n 2 message-scaling: ten times the messages in at most 15 times the time. */
#include "bench/ratio.h"

#include <math.h>
#include <yoke/mpi.h>

enum { FEW = 3000, MANY = 10 * FEW, REPEATS = 5, STRIDE = 8 };

static yoke_mpi *mpi;
static yoke_mpi_message sends[MANY], receives[MANY];

static void in_one_exchange(size_t count) {
    BENCH_OK(yoke_mpi_exchange(mpi, sends, count, receives, count, NULL));
}

static void receives_first(size_t count) {
    for (size_t i = 0; i < count; i++)
        BENCH_OK(yoke_mpi_exchange(mpi, NULL, 0, &receives[i], 1, NULL));
    for (size_t i = 0; i < count; i++)
        BENCH_OK(yoke_mpi_exchange(mpi, &sends[i], 1, NULL, 0, NULL));
}

static double least_seconds(void (*work)(size_t count), size_t count) {
    double least = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = bench_seconds();
        work(count);
        BENCH_OK(yoke_mpi_wait(mpi));
        least = fmin(least, bench_seconds() - start);
    }
    return least;
}

static void compare(int rank, const char *what, void (*work)(size_t count)) {
    const double few = least_seconds(work, FEW);
    const double many = least_seconds(work, MANY);
    if (rank == 0)
        bench_report(what, "the same, 3000", "s", many, few, BENCH_AT_MOST, 15);
}

int main(void) {
    int provided = 0;
    int rank = 0;
    int ranks = 0;
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_buffer *source = NULL;
    yoke_buffer *landing = NULL;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int peer = ranks - 1 - rank;
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "host", NULL, &queue));
    BENCH_OK(yoke_mpi_create(queue, MPI_COMM_WORLD, NULL, &mpi));
    BENCH_OK(yoke_buffer_create(runtime, (size_t)MANY * STRIDE, &source));
    BENCH_OK(yoke_buffer_create(runtime, (size_t)MANY * STRIDE, &landing));
    for (size_t i = 0; i < MANY; i++) {
        sends[i] = (yoke_mpi_message){source, i * STRIDE, STRIDE / 2, peer, 0};
        receives[i] = (yoke_mpi_message){landing, i * STRIDE, STRIDE / 2, peer, 0};
    }
    compare(rank, "time for messages in one exchange, 30000", in_one_exchange);
    compare(rank, "time for receives before their sends, 30000", receives_first);
    BENCH_OK(yoke_close(runtime));
    MPI_Finalize();
    return 0;
}
