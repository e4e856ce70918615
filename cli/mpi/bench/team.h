/* The ranks of `yoke-mpi bench`, which start every test together. All of this is collective over
 * MPI_COMM_WORLD, and a rank that fails in a test still takes part in it. */
#ifndef CLI_MPI_BENCH_TEAM_H
#define CLI_MPI_BENCH_TEAM_H

#include "cli/bench/suite.h"

#include <jansson.h>
#include <yoke/mpi.h>

enum { TEAM_MESSAGE_SIZE = 512 };

/* Nodes are numbered in the order of their first ranks. */
typedef struct team_place {
    int node, local_rank;
} team_place;

typedef struct team {
    int rank, size;
    team_place *places; /* Of every rank. */
    int node_count;
    int node_size;    /* Of this rank's node... */
    int largest_node; /* ...and of the one with the most ranks. */
    bench_station station;
    bool simulated; /* The clock is virtual, and counts only this rank's device. */
    bench_timing timing;
    yoke_mpi *staged;
    yoke_mpi *direct; /* NULL unless every rank can; then `no_direct` says why. */
    char no_direct[TEAM_MESSAGE_SIZE];
    json_t *results; /* This rank's. */
} team;

/* Binds each rank to one of the selector's devices. The runtime is NULL if it did not open. The
 * caller closes the team, also after a failure. */
yoke_status team_open(yoke_runtime *runtime, const char *selector, size_t array_size,
                      bench_timing timing, team *all);
void team_close(team *all);

/* Gives rank 0 the lists "ranks" and "results" of the whole job, and the others NULL. */
yoke_status team_gather(const team *all, json_t **document);

/* As yoke_mpi_agree over a group, but every rank gets the failed one's own status, and the message
 * has its rank in the job. Nothing may be pending. */
yoke_status team_agree(const team *all, MPI_Comm group, yoke_status status);

/* One rank's part in a test. */
typedef struct team_task {
    yoke_status (*step)(void *data); /* NULL for a rank that sits this one out. */
    void *data;
    yoke_mpi *mpi;  /* Whose operations the steps submit; may be NULL. */
    MPI_Comm group; /* The ranks that share one figure: the time of the slowest. */
    bool in_turn;   /* Only one of them works at a time. */
} team_task;

/* Gives samples of the seconds that a step takes. `prepared` is this rank's status so far; a
 * failure on one rank of a group fails all of them. */
yoke_status team_measure(const team *all, const team_task *task, yoke_status prepared,
                         bench_samples *seconds);

/* What a result is of. */
typedef struct team_subject {
    const char *benchmark;
    const char *scope;    /* "device", "host_link", "within_node", "across_nodes" or "job". */
    const char *transfer; /* "staged", "direct" or NULL. */
    int peer;             /* -1 if there is none. */
    size_t size;
    const char *unit;
    double work; /* Of a step, as in bench_job. */
} team_subject;

/* Not collective. Adds a result of this rank, with the last error if `status` is a failure. */
void team_record(team *all, const team_subject *subject, yoke_status status,
                 const bench_samples *seconds);

void team_test_devices(team *all);
void team_test_links(team *all, size_t message_size);
void team_test_collectives(team *all, size_t message_size);

/* One pair's test: the seconds of a round trip of `size` bytes. `peer` is -1 to sit it out. */
yoke_status team_ping_pong(const team *all, yoke_mpi *mpi, int peer, size_t size,
                           bench_samples *seconds);

/* Writes a pattern of words, with `seed` added to each. Not collective. */
yoke_status team_write_words(const team *all, yoke_buffer *buffer, size_t offset, size_t size,
                             uint32_t seed);

/* YOKE_ERROR_CHECK unless it holds the pattern times `factor`, plus `seed`. Not collective. */
yoke_status team_check_words(const team *all, yoke_buffer *buffer, size_t offset, size_t size,
                             uint32_t factor, uint32_t seed);

#endif
