/* Queues over all ranks of a job. yoke_mpi_queue_create (<yoke/mpi.h>) makes one.
 *
 * Every rank submits the same commands, in the same order and from the thread that made the queue.
 * Each runs its share of them, and Yoke sends the bytes that others need. To the calls below any
 * other queue is a job of one rank, so that one program serves a device, a node and a job. */
#ifndef YOKE_JOB_H
#define YOKE_JOB_H

#include <yoke/queue.h>

YOKE_BEGIN_DECLARATIONS

YOKE_API int yoke_queue_rank(const yoke_queue *queue);
YOKE_API int yoke_queue_rank_count(const yoke_queue *queue);

/* Whether every rank's first device is of one kind and size, so that what a program decides from
 * that device's properties is the same on all. */
YOKE_API bool yoke_queue_is_uniform(const yoke_queue *queue);

/* This rank's even share of `count` things, such as the planes of a grid. */
YOKE_API void yoke_queue_share(const yoke_queue *queue, size_t count, size_t *first,
                               size_t *own_count);

/* As yoke_read and yoke_write, but each rank names bytes of its own, or none. All ranks make the
 * call, for the same buffer. Only bytes that the reader lacks travel, and what is written stays
 * with the writer. Two ranks must not write the same byte. */
YOKE_API yoke_status yoke_read_share(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                     void *destination, size_t size);
YOKE_API yoke_status yoke_write_share(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                      const void *source, size_t size);

/* Finds the first run of bytes, from `from` on, that this rank keeps after the commands so far;
 * `*size` is 0 if there is none. Each byte is kept by one rank, which can read it through any queue
 * of its own. No other rank takes part in this call. */
YOKE_API yoke_status yoke_buffer_share(yoke_queue *queue, yoke_buffer *buffer, size_t from,
                                       size_t *offset, size_t *size);

/* ---- For a library that carries a job's messages, as libyoke-mpi does ---- */

/* Bytes of a buffer, and the rank that they go to or come from. */
typedef struct yoke_piece {
    yoke_buffer *buffer;
    size_t offset;
    size_t size;
    int32_t rank;
} yoke_piece;

/* All ranks call the same functions in the same order, except `exchange`, which only those call
 * that have messages. What a function submits to the queue runs on this rank alone. */
typedef struct yoke_transport {
    size_t size;
    int32_t rank;
    int32_t rank_count;
    uint64_t members; /* Equal for jobs of the same processes in the same order. */
    bool uniform;
    size_t merge_size; /* The most bytes of one `merge`. */
    void *data;
    /* Submits messages. Those of two ranks with one `label` match in order. */
    yoke_status (*exchange)(void *data, uint64_t label, const yoke_piece *sends, size_t send_count,
                            const yoke_piece *receives, size_t receive_count);
    /* Submits what gives every rank the `wanted` pieces. Each of their bytes is `known` on at least
     * one rank; the `rank` of a known piece is the index of the wanted one that it lies in. */
    yoke_status (*merge)(void *data, const yoke_piece *wanted, size_t wanted_count,
                         const yoke_piece *known, size_t known_count);
    /* These two complete the user event `done`, in the order of the calls, and release the events.
     * The first does so when every rank has called it. If the digests differ, or a rank has
     * `failed`, it fails everywhere, and so does everything from then on. `note` says what this
     * rank did last, or how it failed. The second does so when `outcome` is complete on every rank,
     * and fails if one of those does. */
    void (*compare)(void *data, uint64_t digest, bool failed, const char *note, yoke_event *done);
    void (*agree)(void *data, yoke_event *outcome, yoke_event *done);
    /* Waits for two numbers of each rank. It is called when no event of the last two is open. */
    yoke_status (*list)(void *data, const uint64_t own[2], uint64_t *all);
} yoke_transport;

/* Makes a new queue this rank's part of a job's. It lasts until yoke_queue_leave. */
YOKE_API yoke_status yoke_queue_join(yoke_queue *queue, const yoke_transport *transport);

/* Whether the application has released the queue and its recordings, and its work is over. */
YOKE_API bool yoke_queue_is_abandoned(yoke_queue *queue);

/* Leaving takes two calls on every rank, both before the runtime ends, so that a process can begin
 * with all its jobs before it waits for any. The first sends every rank the contents of wrapped
 * buffers, and compares once more. The second comes when the transport has finished; the queue then
 * takes no commands. If the ranks turn out to differ, yoke_close says so. */
YOKE_API void yoke_queue_begin_leave(yoke_queue *queue);
YOKE_API void yoke_queue_leave(yoke_queue *queue);

YOKE_END_DECLARATIONS

#endif
