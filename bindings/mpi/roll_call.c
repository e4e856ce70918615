/* A collective does not say which ranks it lacks. So a rank that has waited a while for a vote says
 * "here" to the next few, and later names those before it that have not said so. */
#include "job.h"

#include <stdio.h>

enum { ANSWER_SECONDS = 1, WARNING_SECONDS = 5, MOST_TOLD = 16, TAGS = 32768 };

/* After a longer one, the owner was not waiting. */
static const uint64_t longest_poll_gap_ns = 500000000;

static int neighbours(const yoke_mpi *mpi) {
    return YK_MIN(mpi->size - 1, MOST_TOLD);
}

static void say_here(const yk_mpi_job *job) {
    static const char nothing = 0;
    const yoke_mpi *mpi = job->mpi;
    for (int i = 1; i <= neighbours(mpi); i++) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (MPI_Isend(&nothing, 0, MPI_BYTE, (mpi->rank + i) % mpi->size,
                      (int)(job->votes_held % TAGS), mpi->control, &request) == MPI_SUCCESS)
            MPI_Request_free(&request);
    }
}

static bool take_answer(const yk_mpi_job *job, int rank, int tag) {
    int found = 0;
    MPI_Status status;
    return MPI_Iprobe(rank, tag, job->mpi->control, &found, &status) == MPI_SUCCESS && found &&
           MPI_Recv(NULL, 0, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, job->mpi->control,
                    MPI_STATUS_IGNORE) == MPI_SUCCESS;
}

static void warn_of_silence(const yk_mpi_job *job) {
    const yoke_mpi *mpi = job->mpi;
    for (int i = 1; i <= neighbours(mpi); i++) {
        const int rank = (mpi->rank + mpi->size - i) % mpi->size;
        char text[192];
        if (take_answer(job, rank, (int)(job->votes_held % TAGS)))
            continue;
        snprintf(text, sizeof text,
                 "rank %d has waited %d seconds for rank %d to reach the same wait, read or "
                 "reduction of the job's queue",
                 mpi->rank, WARNING_SECONDS, rank);
        yoke_warn(mpi->runtime, "waiting", text);
    }
}

void yk_mpi_roll_call(yk_mpi_job *job) {
    const uint64_t now = yk_mpi_now_ns();
    if (!job->waiting_since_ns || now - job->last_poll_ns > longest_poll_gap_ns)
        job->waiting_since_ns = now;
    job->last_poll_ns = now;
    const uint64_t seconds = (now - job->waiting_since_ns) / 1000000000U;
    if (seconds >= ANSWER_SECONDS && !job->called_roll) {
        job->called_roll = true;
        say_here(job);
    }
    if (seconds >= WARNING_SECONDS && !job->warned) {
        job->warned = true;
        warn_of_silence(job);
    }
}

/* Answers are left over from slow votes, of which this rank need not have noticed any. */
void yk_mpi_roll_call_end(yk_mpi_job *job) {
    enum { VOTES_BETWEEN_DRAINS = 64 };
    if (job->votes_held % VOTES_BETWEEN_DRAINS == 0)
        yk_mpi_roll_call_drain(job);
    job->votes_held++;
    job->waiting_since_ns = 0;
    job->called_roll = job->warned = false;
}

void yk_mpi_roll_call_drain(const yk_mpi_job *job) {
    while (take_answer(job, MPI_ANY_SOURCE, MPI_ANY_TAG))
        continue;
}
