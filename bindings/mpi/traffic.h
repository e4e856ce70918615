/* The requests of one yoke_mpi, from their submission until MPI has finished them.
 *
 * A request starts as soon as its bytes are ready and those before it in its channel have started.
 *
 * MPI finishes a long send only when its receive has started, and that receive may be waiting,
 * through the bytes that it overwrites, for a send the other way. So a rank that stands still takes
 * waiting messages early, into memory of its own, and hands each to its receive later. A program
 * then finishes whether or not its messages are buffered.
 */
#ifndef YK_MPI_TRAFFIC_H
#define YK_MPI_TRAFFIC_H

#include "channels.h"

#include <pthread.h>
#include <time.h>

/* The requests that MPI has, as the parallel arrays that MPI_Testsome takes. */
typedef struct yk_mpi_flight {
    yk_mpi_request **requests;
    MPI_Request *handles;
    int *indices;
    MPI_Status *statuses;
    size_t count, capacity;
    size_t sends, sent_bytes;
} yk_mpi_flight;

typedef struct yk_mpi_traffic {
    yoke_runtime *runtime;
    MPI_Comm data;     /* For operations, which start later than they are submitted. */
    MPI_Comm loopback; /* For handing early messages to their receives. */
    /* Requests that are not finished, early messages included. Read without the lock. */
    atomic_size_t unfinished;
    atomic_bool owner_polled; /* Set by each poll of the thread that owns the yoke_mpi. */

    /* Guards the rest. A poll only tries it, since testing an event may call the pollers again. */
    pthread_mutex_t lock;
    yk_mpi_channels waiting;              /* The requests that have not started... */
    TAILQ_HEAD(, yk_mpi_request) blocked; /* ...and the first of each channel, oldest first. */
    yk_mpi_flight flight;
    size_t reserved; /* Room in `flight` for the operation that is being submitted. */
    yk_mpi_channels early;
    size_t early_bytes;
    struct yk_mpi_operations ended; /* Those that the owner has not retired yet. */
    uint64_t next_sweep_ns, next_test_ns;
    bool moved;             /* A request has started or finished since the last poll. */
    uint64_t still_from_ns; /* When the last one did. */
    uint64_t last_poll_ns;  /* The owner's. */
    uint64_t wait_from_ns;  /* Since when the owner has polled with no break, and nothing moved. */
    bool warned_of_peers, warned_of_own; /* In that wait. */
    /* Only the owner sets it. After that nothing starts, so the count stands still. */
    bool abandoned;
    int64_t reductions; /* Those that have started. */
} yk_mpi_traffic;

static inline uint64_t yk_mpi_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* ---- traffic.c: under the lock, apart from the first two ---- */

void yk_mpi_traffic_init(yk_mpi_traffic *traffic, yoke_runtime *runtime);
void yk_mpi_traffic_destroy(yk_mpi_traffic *traffic);

/* Makes room for `count` requests beyond the unfinished and the reserved ones. */
yoke_status yk_mpi_traffic_reserve(yk_mpi_traffic *traffic, size_t count);

/* Takes the operation's requests, and starts those that can start. */
void yk_mpi_traffic_add(yk_mpi_traffic *traffic, yk_mpi_operation *operation);

/* Starts the oldest blocked requests that have become ready; with `all`, looks at every one. */
void yk_mpi_traffic_start(yk_mpi_traffic *traffic, bool all);

/* Finishes the requests that MPI has completed. */
void yk_mpi_traffic_test(yk_mpi_traffic *traffic);

/* Takes a message that waits for a receive, and returns whether there was one. The peer and the tag
 * may be MPI's wildcards. */
bool yk_mpi_traffic_take_early(yk_mpi_traffic *traffic, int peer, int tag);

/* ---- progress.c: without the lock ---- */

/* For ranks whose messages will never match. From now on requests fail instead of starting, and the
 * receives in flight are cancelled. Each rank must then discard what reaches it, until no rank has
 * anything in flight. */
void yk_mpi_traffic_abandon(yk_mpi_traffic *traffic);
void yk_mpi_traffic_discard(yk_mpi_traffic *traffic);
bool yk_mpi_traffic_has_flight(yk_mpi_traffic *traffic);

/* The owner's yoke_poll_function; `data` is the traffic. */
bool yk_mpi_poll(void *data);

/* A poll by a thread that is free to look for early messages even if no request is unfinished, as
 * this rank has been busy elsewhere since `since_ns`. Returns whether anything moved. */
bool yk_mpi_serve(yk_mpi_traffic *traffic, uint64_t since_ns);

#endif
