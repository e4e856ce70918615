/* The transport of a job's queue (<yoke/job.h>). It belongs to a yoke_mpi that only it uses. */
#ifndef YK_MPI_JOB_H
#define YK_MPI_JOB_H

#include "context.h"

/* A comparison or an agreement, from its call until its event is completed. */
typedef struct yk_mpi_vote {
    STAILQ_ENTRY(yk_mpi_vote) link;
    yoke_event *outcome; /* NULL for a comparison. */
    yoke_event *done;
    int64_t digest;
    bool failed;
    char note[YK_MPI_MESSAGE_SIZE / 2];
} yk_mpi_vote;

/* What one rank tells all others. */
typedef struct yk_mpi_statement {
    int64_t digest;
    char text[YK_MPI_MESSAGE_SIZE];
} yk_mpi_statement;

typedef struct yk_mpi_job {
    yoke_mpi *mpi;
    int64_t members; /* As the transport has them. */
    size_t merge_size;
    bool joined, leaving;
    yoke_mpi_message *messages; /* Of the exchange that is being submitted. */
    size_t message_capacity;

    /* Votes are held one at a time, each as a few collectives on the context's `control`. */
    STAILQ_HEAD(, yk_mpi_vote) votes;
    void (*next)(struct yk_mpi_job *job); /* Once `request` is complete; NULL between votes. */
    MPI_Request request;
    bool polling;
    int64_t words[3];
    int culprit;
    yk_mpi_statement first, other;
    yk_mpi_failure own;
    yk_mpi_failure ended; /* Once the ranks have been found to differ. */
    char *spare_merge;    /* For the merges that only other ranks have started by then. */

    /* The roll call, which finds the ranks that a vote is waiting for. */
    uint64_t votes_held, waiting_since_ns, last_poll_ns;
    bool called_roll, warned;
} yk_mpi_job;

/* ---- job.c ---- */

/* The context of a job's queue, or an error. */
yoke_status yk_mpi_find_job(yoke_queue *queue, yoke_mpi **mpi);

/* Leaves the job while MPI still works, and frees it. */
void yk_mpi_job_end(yoke_mpi *mpi);

/* ---- votes.c: the transport's `compare` and `agree`, and the poller that advances them ---- */

void yk_mpi_compare(void *data, uint64_t digest, bool failed, const char *note, yoke_event *done);
void yk_mpi_agree_later(void *data, yoke_event *outcome, yoke_event *done);
bool yk_mpi_poll_votes(void *data);

/* ---- roll_call.c ---- */

/* For each poll that finds a collective of a vote unfinished. */
void yk_mpi_roll_call(yk_mpi_job *job);

/* For a vote that is over. */
void yk_mpi_roll_call_end(yk_mpi_job *job);

/* Takes the answers that nobody has needed. */
void yk_mpi_roll_call_drain(const yk_mpi_job *job);

/* ---- merge.c ---- */

yoke_status yk_mpi_merge(void *data, const yoke_piece *wanted, size_t wanted_count,
                         const yoke_piece *known, size_t known_count);

#endif
