/* What the parts of libyoke-mpi share. Of libyoke it links only the public API; the few helpers
 * of core/base that it uses are compiled into it. */
#ifndef YK_MPI_CONTEXT_H
#define YK_MPI_CONTEXT_H

#include "core/base/error.h"

#include <pthread.h>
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
    yk_mpi_role role;
    yoke_mpi_message message;
    char *bytes;         /* On the host; NULL while `hold` has them. */
    char *scratch;       /* Where a refused operation receives; from malloc. */
    yoke_hold *hold;     /* Direct: it starts when this is ready, and releases it. */
    yoke_event *fetched; /* Staged: it starts when this is complete... */
    yoke_event *arrived; /* ...completes this user event... */
    yoke_event *stored;  /* ...and its bytes are in use until this is complete. */
    MPI_Request handle;
    bool done;
    char notice; /* The byte by which an empty message says that its sender failed. */
} yk_mpi_request;

typedef struct yk_mpi_operation {
    TAILQ_ENTRY(yk_mpi_operation) link;
    yk_mpi_request *requests; /* They start in this order. */
    size_t count, capacity;
    size_t started, finished;
    uint64_t pattern; /* Equal for an operation and its repeats; 0 if the depth ignores it. */
    bool doomed;      /* Refused, or its input failed: what it has not sent yet says so. */
    yk_mpi_failure failure;
    yoke_type type; /* Of a reduction. */
    yoke_operation reduction;
    yoke_event *transferred; /* A user event: every request has finished. */
    char *staging;           /* Kept when the operation is reused. */
    size_t staging_size;
    bool staging_pinned;
} yk_mpi_operation;

TAILQ_HEAD(yk_mpi_operations, yk_mpi_operation);

/* A runtime's contexts. */
typedef struct yk_mpi_registry {
    pthread_mutex_t lock;
    LIST_HEAD(, yoke_mpi) contexts;
} yk_mpi_registry;

struct yoke_mpi {
    LIST_ENTRY(yoke_mpi) link;
    yk_mpi_registry *registry;
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_device *device; /* The queue's one device, unless that computes in the host's memory. */
    pthread_t thread;
    MPI_Comm data;    /* For operations, which start later than they are submitted. */
    MPI_Comm control; /* For collective calls that block. */
    int rank, size, largest_tag;
    int finalize_key;
    bool connected; /* False once MPI is finalized. */
    bool polling;
    yoke_mpi_transfer transfer;
    const char *transfer_reason;
    size_t depth;
    struct yk_mpi_operations active; /* In submission order. */
    struct yk_mpi_operations spare;
    size_t active_count;
    yk_mpi_failure unreported;
    yoke_mpi_target *targets;
    size_t target_count;
};

/* Keeps this thread's last error, unless a failure is kept already. Returns `status`. */
yoke_status yk_mpi_remember(yk_mpi_failure *failure, yoke_status status);

/* Makes the failure this thread's last error, and returns its status. */
yoke_status yk_mpi_recall(const yk_mpi_failure *failure);

yoke_status yk_mpi_check(int code, const char *call);

/* Refuses calls before MPI_Init, after MPI_Finalize, and on a communicator that is not usable. */
yoke_status yk_mpi_check_communicator(MPI_Comm communicator);

/* Refuses NULL, another thread, and a finalized MPI. */
yoke_status yk_mpi_check_context(const yoke_mpi *mpi);

/* Advances this thread's contexts in the runtime, which may be NULL. */
void yk_mpi_progress_all(yoke_runtime *runtime);

/* Staged or direct, for this queue. */
yoke_status yk_mpi_choose_transfer(yoke_mpi *mpi, yoke_mpi_transfer wish);

void yk_mpi_forget_targets(yoke_mpi *mpi);

/* Adds a message's place and address to an operation's pattern. Never 0. */
uint64_t yk_mpi_pattern(uint64_t pattern, const yoke_mpi_message *message);

/* Waits for room, and gives an operation with zeroed requests and at least this much staging. If
 * there is no memory for the staging, the operation is doomed. */
yoke_status yk_mpi_operation_begin(yoke_mpi *mpi, size_t count, size_t staging_size,
                                   uint64_t pattern, yk_mpi_operation **operation);

/* If `status` is a failure, the operation will tell its peers. Returns whether it is doomed. */
bool yk_mpi_doom(yk_mpi_operation *operation, yoke_status status);

/* Hands it to the poller, and returns the failure that it was refused for, if any. */
yoke_status yk_mpi_operation_commit(yoke_mpi *mpi, yk_mpi_operation *operation,
                                    const yoke_command_options *options);

/* Hands over one that has no commands, waits for it, and returns its failure. */
yoke_status yk_mpi_operation_run(yoke_mpi *mpi, yk_mpi_operation *operation);

/* Waits until every operation has left MPI and its staging. */
void yk_mpi_drain(yoke_mpi *mpi);
void yk_mpi_free_spares(yoke_mpi *mpi);

/* A yoke_poll_function: starts and finishes requests. */
bool yk_mpi_poll(void *data);

/* Starts a reduction, and reads its outcome. */
yoke_status yk_mpi_reduction_start(yoke_mpi *mpi, const yk_mpi_operation *operation,
                                   yk_mpi_request *request);
yoke_status yk_mpi_reduction_outcome(const yk_mpi_operation *operation,
                                     const yk_mpi_request *request);

#endif
