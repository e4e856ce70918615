/* Timing on all ranks at once: each sample starts at a barrier, and all ranks go on until every one
 * has enough. So ranks that share a link or a memory bus always compete for it. */
#include "cli/mpi/bench/team.h"

#include "core/base/error.h"

#include <math.h>

enum { WARM_UP_BATCHES = 4, MAX_BATCH = 10000 };

typedef struct stopwatch {
    const team *all;
    const team_task *task;
    bool takes_part;
    yoke_status status; /* The first failure. */
    char message[TEAM_MESSAGE_SIZE];
} stopwatch;

yoke_status team_agree(const team *all, MPI_Comm group, yoke_status status) {
    int size = 0;
    int own = 0;
    MPI_Comm_size(group, &size);
    MPI_Comm_rank(group, &own);
    /* A rank that only heard of a failure comes after those that had one. */
    int first = !status ? 2 * size : status == YOKE_ERROR_PEER ? size + own : own;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, group);
    if (first == 2 * size || size == 1)
        return status;
    struct {
        yoke_status status;
        char message[TEAM_MESSAGE_SIZE];
    } failure = {status, ""};
    snprintf(failure.message, sizeof failure.message, "rank %d: %s", all->rank, yoke_last_error());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first % size, group);
    return yoke_fail(failure.status, "%s", failure.message);
}

static void note_status(stopwatch *watch, yoke_status status) {
    if (!status || watch->status)
        return;
    watch->status = status;
    snprintf(watch->message, sizeof watch->message, "%s", yoke_last_error());
}

/* The steps go on after a failure, because a peer waits for them. Gives the seconds of a step. */
static double run_batch(stopwatch *watch, size_t batch) {
    const team *all = watch->all;
    const team_task *task = watch->task;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = yoke_time(all->station.runtime);
    for (size_t step = 0; watch->takes_part && step < batch; step++)
        note_status(watch, task->step(task->data));
    if (task->mpi)
        note_status(watch, yoke_mpi_wait(task->mpi));
    note_status(watch, yoke_queue_wait(all->station.queue));
    double seconds = (yoke_time(all->station.runtime) - start) / (double)batch;
    /* A virtual clock stands still while the peer has its turn. */
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE,
                  all->simulated && task->in_turn ? MPI_SUM : MPI_MAX, task->group);
    return seconds;
}

/* The same on every rank. The first step may build a kernel or connect two ranks. */
static size_t warm_up(stopwatch *watch) {
    size_t batch = 1;
    run_batch(watch, batch);
    for (int i = 0; i < WARM_UP_BATCHES; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        run_batch(watch, batch);
        double step = (MPI_Wtime() - start) / (double)batch;
        MPI_Allreduce(MPI_IN_PLACE, &step, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        const double fitting = round(watch->all->timing.sample_seconds / step);
        batch = (size_t)fmax(1, fmin(fitting, (double)YK_MIN(16 * batch, MAX_BATCH)));
    }
    return batch;
}

yoke_status team_measure(const team *all, const team_task *task, yoke_status prepared,
                         bench_samples *seconds) {
    stopwatch watch = {all, task, .status = YOKE_SUCCESS};
    note_status(&watch, team_agree(all, task->group, prepared));
    watch.takes_part = task->step && !watch.status;
    const size_t batch = warm_up(&watch);
    const double start = MPI_Wtime();
    seconds->count = 0;
    for (int more = true; more;) {
        const double sample = run_batch(&watch, batch);
        seconds->values[seconds->count++] = sample;
        if (watch.takes_part && sample <= 0)
            note_status(&watch, yoke_fail(YOKE_ERROR_UNSUPPORTED,
                                          "it takes no time on the simulated clock"));
        more = watch.takes_part && !watch.status &&
               bench_needs_more(seconds, all->timing, MPI_Wtime() - start);
        MPI_Allreduce(MPI_IN_PLACE, &more, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    }
    if (watch.status)
        yoke_fail(watch.status, "%s", watch.message);
    return watch.takes_part ? team_agree(all, task->group, watch.status) : watch.status;
}
