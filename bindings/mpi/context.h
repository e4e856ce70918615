/* What the parts of libyoke-mpi share. Of libyoke it links only the public API; the few helpers
 * of core/base that it uses are compiled into it. */
#ifndef YK_MPI_CONTEXT_H
#define YK_MPI_CONTEXT_H

#include "background.h"

/* A runtime's contexts. */
typedef struct yk_mpi_registry {
    pthread_mutex_t lock;
    LIST_HEAD(, yoke_mpi) contexts;
    atomic_bool bound; /* By yoke_mpi_bind. */
} yk_mpi_registry;

struct yoke_mpi {
    LIST_ENTRY(yoke_mpi) link;
    yk_mpi_registry *registry;
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_device *device; /* The queue's one device, unless that computes in the host's memory. */
    pthread_t thread;
    MPI_Comm control; /* For collective calls that block. */
    int rank, size, largest_tag;
    int finalize_key;
    bool connected; /* False once MPI is finalized. */
    yoke_mpi_transfer transfer;
    const char *transfer_reason;
    yk_mpi_traffic traffic;
    yk_mpi_background background;
    size_t depth;
    /* The limits on repeats and on all operations as they are now. Each doubles when a wait for it
     * runs out, and is set back once no operation is left. */
    size_t most_repeats, most_operations;
    struct yk_mpi_operations active; /* In submission order. */
    struct yk_mpi_operations spare;
    size_t active_count, active_staging;
    char *scratch; /* For checking the messages of an exchange. */
    size_t scratch_size;
    yk_mpi_failure unreported;
    yoke_mpi_target *targets;
    size_t target_count;
    struct yk_mpi_job *job; /* If it carries the messages of a job's queue. */
};

yoke_status yk_mpi_find_registry(yoke_runtime *runtime, yk_mpi_registry **registry);

/* Refuses calls before MPI_Init, after MPI_Finalize, and on a communicator that is not usable. */
yoke_status yk_mpi_check_communicator(MPI_Comm communicator);

/* Refuses NULL, another thread, and a finalized MPI. */
yoke_status yk_mpi_check_context(const yoke_mpi *mpi);

/* Advances this thread's contexts in the runtime, which may be NULL, for a thread that has waited
 * for other ranks since `since_ns`. */
void yk_mpi_progress_all(yoke_runtime *runtime, uint64_t since_ns);

/* Staged or direct, for this queue. */
yoke_status yk_mpi_choose_transfer(yoke_mpi *mpi, yoke_mpi_transfer wish);

void yk_mpi_forget_targets(yoke_mpi *mpi);

/* Adds a message's place and address to an operation's pattern. Never 0. */
uint64_t yk_mpi_pattern(uint64_t pattern, const yoke_mpi_message *message);

/* Waits for room, and gives an operation with zeroed requests and at least this much staging. If
 * there is no memory for the staging, the operation is doomed. */
yoke_status yk_mpi_operation_begin(yoke_mpi *mpi, size_t count, size_t staging_size,
                                   uint64_t pattern, yk_mpi_operation **operation);

/* Hands it to the traffic, and returns the failure that it was refused for, if any. */
yoke_status yk_mpi_operation_commit(yoke_mpi *mpi, yk_mpi_operation *operation,
                                    const yoke_command_options *options);

/* Hands over one that has no commands, waits for it, and returns its failure. */
yoke_status yk_mpi_operation_run(yoke_mpi *mpi, yk_mpi_operation *operation);

/* Waits until every operation has left MPI and its staging. */
void yk_mpi_drain(yoke_mpi *mpi);
void yk_mpi_free_spares(yoke_mpi *mpi);

#endif
