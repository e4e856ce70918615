/* Yoke over MPI: libyoke-mpi, `pkg-config yoke-mpi`.
 *
 * MPI_THREAD_FUNNELED is enough: MPI is then called only on the thread that calls these functions,
 * whenever it submits or waits. Before it blocks anywhere else, such as in its own MPI call, it
 * must call yoke_mpi_wait. Under MPI_THREAD_MULTIPLE a thread of Yoke's moves the messages
 * meanwhile.
 *
 * A rank that fails still takes part: it gets its own error, and its peers get YOKE_ERROR_PEER.
 */
#ifndef YOKE_MPI_H
#define YOKE_MPI_H

#include <mpi.h>
#include <yoke/yoke.h>

YOKE_BEGIN_DECLARATIONS

/* A queue joined to a communicator. Only the thread that created it may use it. */
typedef struct yoke_mpi yoke_mpi;

/* Collective. Succeeds if `status` is success on every rank. Otherwise a rank that failed keeps its
 * status and message, and the others get the lowest such rank's message. `runtime` may be NULL; if
 * not, its operations advance meanwhile. */
YOKE_API yoke_status yoke_mpi_agree(yoke_runtime *runtime, MPI_Comm communicator,
                                    yoke_status status);

/* Collective. As yoke_bind, but from the real CPU mask and visible devices of each of the
 * communicator's ranks on this node. Pass a NULL runtime if yoke_open failed. */
YOKE_API yoke_status yoke_mpi_bind(yoke_runtime *runtime, MPI_Comm communicator,
                                   const yoke_bind_options *options, const yoke_binding **binding);

/* Collective. A queue over all ranks, for which <yoke/job.h> has the rules. The ranks of each node
 * share out the selector's devices, as in yoke_mpi_bind. If the options name devices, or the
 * selector is NULL after yoke_mpi_bind, each rank keeps to those. Pass a NULL runtime if yoke_open
 * failed. yoke_close, or MPI_Finalize if that comes first, waits for the other ranks. */
YOKE_API yoke_status yoke_mpi_queue_create(yoke_runtime *runtime, MPI_Comm communicator,
                                           const char *selector, const yoke_queue_options *options,
                                           yoke_queue **queue);

/* Collective. Waits for a job's queue, and has each rank write the bytes that it keeps into one
 * file. A file that is there already is replaced only once the new one is complete. */
YOKE_API yoke_status yoke_mpi_checkpoint_write(yoke_queue *queue, const char *path,
                                               yoke_buffer *const *buffers, size_t count);

/* Collective. Fills the buffers from such a file, which any number of ranks may have written. Each
 * has the size that it had then, or is empty and is given that size. */
YOKE_API yoke_status yoke_mpi_checkpoint_read(yoke_queue *queue, const char *path,
                                              yoke_buffer *const *buffers, size_t count);

/* ---- Messages that the program states itself, on an ordinary queue ---- */

typedef enum yoke_mpi_transfer {
    YOKE_MPI_TRANSFER_DEFAULT = 0, /* What YOKE_MPI_GPU_AWARE says, else what MPI says. */
    YOKE_MPI_TRANSFER_STAGED = 1,  /* Through pinned host memory. */
    YOKE_MPI_TRANSFER_DIRECT = 2   /* MPI is given the buffer's own memory. */
} yoke_mpi_transfer;

typedef struct yoke_mpi_options {
    size_t size;
    yoke_mpi_transfer transfer;
    /* An exchange or reduction waits to be submitted while this many repeats of it, with the same
     * buffers, offsets, peers and tags, are unfinished. That bounds a loop's staging memory. If the
     * wait takes long, the operation is submitted anyway and the depth doubles for a while. */
    size_t depth;
} yoke_mpi_options;

#define YOKE_MPI_DEFAULT_DEPTH 1
/* The same limit on all operations together. It gives way likewise, so more may be unfinished. */
#define YOKE_MPI_MAX_OPERATIONS 1024

/* Collective. Duplicates the communicator, so that its messages never meet the application's. Pass
 * a NULL queue if creating that failed. Submit nothing once the queue is released. */
YOKE_API yoke_status yoke_mpi_create(yoke_queue *queue, MPI_Comm communicator,
                                     const yoke_mpi_options *options, yoke_mpi **mpi);

/* Waits for its operations. yoke_close and MPI_Finalize do the same, and may come in any order. */
YOKE_API void yoke_mpi_release(yoke_mpi *mpi);

/* Staged or direct, with the reason as static text if `reason` is not NULL. */
YOKE_API yoke_mpi_transfer yoke_mpi_get_transfer(const yoke_mpi *mpi, const char **reason);

/* Bytes of a buffer, for or from one rank. */
typedef struct yoke_mpi_message {
    yoke_buffer *buffer; /* May be NULL if the size is 0. */
    size_t offset;
    size_t size; /* The same at both ends; may be 0. */
    int peer;    /* With MPI_PROC_NULL the message is skipped. No wildcards. */
    int tag;
} yoke_mpi_message;

/* The operations below are commands of the queue. They return at once, are ordered with the
 * commands that use the same bytes, and block no stream. Those with the same peer and tag start in
 * submission order. A program finishes if it would with every send buffered. Of the options they
 * use the events and the priority.
 *
 * An operation whose bytes are poisoned, whose awaited event fails, or that is refused for its
 * buffers or options, tells its peers; the bytes that they were to receive are then poisoned. Only
 * a wrong peer, tag, type or count, or a host without memory, keeps a rank from taking part. */

YOKE_API yoke_status yoke_mpi_send(yoke_mpi *mpi, yoke_buffer *buffer, size_t offset, size_t size,
                                   int peer, int tag, const yoke_command_options *options);
YOKE_API yoke_status yoke_mpi_receive(yoke_mpi *mpi, yoke_buffer *buffer, size_t offset,
                                      size_t size, int peer, int tag,
                                      const yoke_command_options *options);

/* Sends and receives together. What is sent is what the buffers held before the exchange. */
YOKE_API yoke_status yoke_mpi_exchange(yoke_mpi *mpi, const yoke_mpi_message *sends,
                                       size_t send_count, const yoke_mpi_message *receives,
                                       size_t receive_count, const yoke_command_options *options);

/* For an exchange whose sizes only the senders know: waits, and sets the size of each of `receives`
 * to that of the matching send (0 for MPI_PROC_NULL). Buffers and offsets are ignored. */
YOKE_API yoke_status yoke_mpi_exchange_sizes(yoke_mpi *mpi, const yoke_mpi_message *sends,
                                             size_t send_count, yoke_mpi_message *receives,
                                             size_t receive_count);

/* Combines `count` elements over all ranks, element by element. The ends may be the same. The type
 * has 32 or 64 bits. It is always staged, as MPI libraries do not reduce device memory in the
 * background. Offsets are bytes. */
YOKE_API yoke_status yoke_mpi_all_reduce(yoke_mpi *mpi, yoke_buffer *to, size_t to_offset,
                                         yoke_buffer *from, size_t from_offset, size_t count,
                                         yoke_type type, yoke_operation operation,
                                         const yoke_command_options *options);

/* Waits for the operations submitted so far, and returns the first failure among them since the
 * last wait. yoke_queue_wait waits for them too. */
YOKE_API yoke_status yoke_mpi_wait(yoke_mpi *mpi);

/* Advances the operations without waiting: for long stretches of work outside Yoke. */
YOKE_API void yoke_mpi_progress(yoke_mpi *mpi);

typedef struct yoke_mpi_target {
    int rank;
    const yoke_target *target;
} yoke_mpi_target;

/* Collective. Describes the devices of every rank's queue, in rank order. The list is valid until
 * the next such call or the release. */
YOKE_API yoke_status yoke_mpi_gather_targets(yoke_mpi *mpi, const yoke_mpi_target **targets,
                                             size_t *count);

/* Collective. As yoke_program_create, but among ranks whose queues have the same kinds of device
 * only the lowest compiles, and the others receive its binaries. */
YOKE_API yoke_status yoke_mpi_program_create(yoke_mpi *mpi, const void *source,
                                             const yoke_program_options *options,
                                             yoke_program **program);

/* The same four calls, for a communicator's Fortran handle. */
YOKE_API yoke_status yoke_mpi_agree_f(yoke_runtime *runtime, int communicator, yoke_status status);
YOKE_API yoke_status yoke_mpi_bind_f(yoke_runtime *runtime, int communicator,
                                     const yoke_bind_options *options,
                                     const yoke_binding **binding);
YOKE_API yoke_status yoke_mpi_queue_create_f(yoke_runtime *runtime, int communicator,
                                             const char *selector,
                                             const yoke_queue_options *options, yoke_queue **queue);
YOKE_API yoke_status yoke_mpi_create_f(yoke_queue *queue, int communicator,
                                       const yoke_mpi_options *options, yoke_mpi **mpi);

YOKE_END_DECLARATIONS

#endif
