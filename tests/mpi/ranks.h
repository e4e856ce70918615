/* A cmocka group that runs on every rank. Rank 0 reports; a failure on any rank ends the job. */
#ifndef TEST_RANKS_H
#define TEST_RANKS_H

#include "tests/support/test.h"

#include <stdlib.h>
#include <unistd.h>
#include <yoke/mpi.h>

static int rank, ranks;

static inline void start_ranks_at(int thread_level) {
    int provided = 0;
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (rank != 0) /* The launcher would mix their lines into the first rank's report. */
        dup2(STDERR_FILENO, STDOUT_FILENO);
}

static inline void start_ranks(void) {
    start_ranks_at(MPI_THREAD_FUNNELED);
}

/* Four simulated GPUs, whose PCI order is the reverse of their ordinals. */
static inline yoke_runtime *open_with_four_gpus(uint32_t flags) {
    const yoke_options options = {
        .size = sizeof options, .flags = flags, .sim_file = TEST_FOLDER "/four_gpus.json"};
    yoke_runtime *runtime = NULL;
    assert_ok(yoke_open(&options, &runtime));
    return runtime;
}

#endif
