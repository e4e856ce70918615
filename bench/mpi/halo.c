/* mpirun -n 2 halo cuda:0|host: a halo exchange against hand-written MPI with the same copies. */
#include "bench/ratio.h"
#include "by_hand.h"

#include <string.h>
#include <yoke/mpi.h>

enum { SAMPLES = 15 };

typedef struct contest {
    const char *selector;
    const by_hand *baseline;
    int rank, peer;
    yoke_queue *queue;
    yoke_mpi *mpi;
} contest;

static void run(const contest *all, yoke_buffer *field, size_t plane, int steps) {
    for (int step = 0; step < steps; step++) {
        const size_t from = (size_t)(step % 2) * 2 * plane;
        const size_t to = 2 * plane - from;
        const yoke_mpi_message sends[] = {{field, from, plane, all->peer, 0},
                                          {field, from + plane, plane, all->peer, 1}};
        const yoke_mpi_message receives[] = {{field, to, plane, all->peer, 0},
                                             {field, to + plane, plane, all->peer, 1}};
        BENCH_OK(yoke_mpi_exchange(all->mpi, sends, 2, receives, 2, NULL));
    }
    BENCH_OK(yoke_queue_wait(all->queue));
}

static unsigned char pattern(size_t index, int rank) {
    return (unsigned char)((index * 2654435761U >> 11) + (size_t)rank);
}

/* After an even number of steps the first half is back, and the second is the peer's first. */
static void verify(const contest *all, yoke_buffer *field, unsigned char *bytes, size_t plane) {
    BENCH_OK(yoke_read(all->queue, field, 0, bytes, 4 * plane));
    for (size_t i = 0; i < 4 * plane; i++) {
        if (bytes[i] != pattern(i % (2 * plane), i < 2 * plane ? all->rank : all->peer))
            BENCH_OK(yoke_fail(YOKE_ERROR_CHECK, "byte %zu is wrong", i));
    }
}

static void compare(const contest *all, size_t edge) {
    const size_t plane = edge * edge * sizeof(float);
    const int steps = edge > 512 ? 10 : 60;
    unsigned char *bytes = malloc(4 * plane);
    yoke_buffer *field = NULL;
    if (!bytes)
        exit(1);
    for (size_t i = 0; i < 4 * plane; i++)
        bytes[i] = pattern(i, all->rank);
    all->baseline->create(bytes, plane);
    BENCH_OK(yoke_buffer_create(yoke_queue_runtime(all->queue), 4 * plane, &field));
    BENCH_OK(yoke_write(all->queue, field, 0, bytes, 4 * plane));
    run(all, field, plane, steps);
    double ours[SAMPLES];
    double theirs[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = bench_seconds();
        all->baseline->run(plane, all->peer, steps);
        MPI_Barrier(MPI_COMM_WORLD);
        const double middle = bench_seconds();
        run(all, field, plane, steps);
        MPI_Barrier(MPI_COMM_WORLD);
        ours[i] = (bench_seconds() - middle) / steps * 1e6;
        theirs[i] = (middle - start) / steps * 1e6;
    }
    verify(all, field, bytes, plane);
    char what[128];
    snprintf(what, sizeof what, "halo exchange of two %zu^2 float planes on %s", edge,
             all->selector);
    if (all->rank == 0)
        bench_report(what, "hand-written MPI", "us", bench_median(ours, SAMPLES),
                     bench_median(theirs, SAMPLES), BENCH_AT_MOST, 1.10);
    yoke_buffer_release(field);
    free(bytes);
}

int main(int count, char **words) {
    contest all = {.selector = count > 1 ? words[1] : "host", .baseline = &by_hand_on_host};
    const bool on_host = strcmp(all.selector, "host") == 0;
    const yoke_mpi_options same_copies = {.size = sizeof same_copies,
                                          .transfer = on_host ? YOKE_MPI_TRANSFER_DIRECT
                                                              : YOKE_MPI_TRANSFER_STAGED};
#if HAVE_CUDA
    all.baseline = on_host ? &by_hand_on_host : &by_hand_on_cuda;
#endif
    int provided = 0;
    yoke_runtime *runtime = NULL;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &all.rank);
    all.peer = all.rank ^ 1;
    BENCH_OK(yoke_open(NULL, &runtime));
    const bool missing = yoke_queue_create(runtime, all.selector, NULL, &all.queue);
    if (missing) {
        printf("skipped: no device matches %s\n", all.selector);
    } else {
        BENCH_OK(yoke_mpi_create(all.queue, MPI_COMM_WORLD, &same_copies, &all.mpi));
        for (size_t edge = 128; edge <= 1024; edge *= 2)
            compare(&all, edge);
    }
    BENCH_OK(yoke_close(runtime));
    MPI_Finalize();
    return missing ? BENCH_SKIPPED : 0;
}
