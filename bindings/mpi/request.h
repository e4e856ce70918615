/* An operation is one call of the application; a request is one of its messages. */
#ifndef YK_MPI_REQUEST_H
#define YK_MPI_REQUEST_H

#include "core/base/error.h"

#include <stdatomic.h>
#include <sys/queue.h>
#include <yoke/mpi.h>

enum { YK_MPI_MESSAGE_SIZE = 1024 };

/* A status with its message, for reporting later or on another rank. */
typedef struct yk_mpi_failure {
    yoke_status status;
    char message[YK_MPI_MESSAGE_SIZE];
} yk_mpi_failure;

typedef enum yk_mpi_role { YK_MPI_SEND, YK_MPI_RECEIVE, YK_MPI_REDUCE } yk_mpi_role;

/* One MPI request, and the commands on either side of it. */
typedef struct yk_mpi_request {
    struct yk_mpi_operation *operation; /* NULL for a message that was taken early (traffic.h). */
    yk_mpi_role role;
    yoke_mpi_message message;
    char *bytes;         /* On the host; NULL while `hold` has them. */
    char *scratch;       /* Where a refused operation receives; from malloc. */
    yoke_hold *hold;     /* Direct: it starts when this is ready, and releases it. */
    yoke_event *fetched; /* Staged: it starts when this is complete... */
    yoke_event *arrived; /* ...completes this user event... */
    yoke_event *stored;  /* ...and its bytes are in use until this is complete. */
    bool done;
    bool lost;   /* Of an early message: MPI failed to deliver it. */
    char notice; /* The byte by which an empty message says that its sender failed. */
    /* Until it starts. */
    struct yk_mpi_request *next_in_channel, *last_in_channel, *next_in_bucket;
    TAILQ_ENTRY(yk_mpi_request) link;
} yk_mpi_request;

/* Once it is active, the traffic's lock guards what its requests change. */
typedef struct yk_mpi_operation {
    TAILQ_ENTRY(yk_mpi_operation) link;
    TAILQ_ENTRY(yk_mpi_operation) ended_link;
    yk_mpi_request *requests;
    size_t count, capacity;
    size_t finished;
    atomic_bool ended; /* Every request has finished. */
    uint64_t pattern;  /* Equal for an operation and its repeats; 0 if the depth ignores it. */
    bool doomed;       /* Refused, or its input failed: what it has not sent yet says so. */
    yk_mpi_failure failure;
    yoke_type type; /* Of a reduction. */
    yoke_operation reduction;
    /* User events that are completed when it has ended, each made only if it is needed. */
    yoke_event *transferred; /* For the command that follows it; with its status. */
    yoke_event *wakeup;      /* For a wait of this library's own. */
    char *staging;           /* Kept when the operation is reused. */
    size_t staging_size;
    bool staging_pinned;
} yk_mpi_operation;

TAILQ_HEAD(yk_mpi_operations, yk_mpi_operation);

/* ---- failure.c ---- */

/* Keeps this thread's last error, unless a failure is kept already. Returns `status`. */
yoke_status yk_mpi_remember(yk_mpi_failure *failure, yoke_status status);

/* Makes the failure this thread's last error, and returns its status. */
yoke_status yk_mpi_recall(const yk_mpi_failure *failure);

yoke_status yk_mpi_check(int code, const char *call);

/* If `status` is a failure, the operation will tell its peers. Returns whether it is doomed. */
bool yk_mpi_doom(yk_mpi_operation *operation, yoke_status status);

/* ---- request.c ---- */

/* Whether the commands before it have finished. A failure among them dooms the operation. */
bool yk_mpi_request_is_ready(yk_mpi_request *request);

yoke_status yk_mpi_request_start(yk_mpi_request *request, MPI_Comm communicator,
                                 MPI_Request *handle);

/* Starts a receive from the message `early`, by sending that over `loopback`, a communicator of
 * this rank alone. So it goes wherever MPI can write, and a wrong length is found as usual. */
yoke_status yk_mpi_request_forward(yk_mpi_request *request, const yk_mpi_request *early,
                                   MPI_Comm loopback, MPI_Request *handle);

/* What became of a request for which MPI gave this code and status. */
yoke_status yk_mpi_request_outcome(const yk_mpi_request *request, int code,
                                   const MPI_Status *status);

/* Lets the commands after it go on. Returns whether it was the last of its operation. */
bool yk_mpi_request_finish(yk_mpi_request *request, yoke_status status);

/* ---- reduction.c ---- */

yoke_status yk_mpi_reduction_start(yk_mpi_request *request, MPI_Comm communicator,
                                   MPI_Request *handle);
yoke_status yk_mpi_reduction_outcome(const yk_mpi_request *request);

#endif
