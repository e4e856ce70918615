/* Commands of a job's queue (<yoke/job.h>): each becomes messages, and this rank's part of the
 * work, which takes the ordinary route. Everything here may drop the lock. */
#ifndef YK_DISTRIBUTE_H
#define YK_DISTRIBUTE_H

#include "scheduler/distribute/team.h"
#include "scheduler/route/submit.h"

/* Whether the queue is a job's, and the caller not its transport. */
static inline bool yk_distributes(const yoke_queue *queue) {
    return queue->team &&
           !(pthread_equal(queue->team->thread, pthread_self()) && queue->team->carrying);
}

/* In place of yk_submit, yk_hold_begin and a wait. A blocking submission is also waited for. */
yoke_status yk_distribute(yoke_queue *queue, yk_operation *operation, const yk_submission *how);
yoke_status yk_distribute_hold(yoke_queue *queue, yk_operation *operation, bool blocking,
                               const yoke_command_options *options, yoke_hold **hold);
yoke_status yk_distribute_wait(yoke_queue *queue, double timeout_seconds);

/* Before a mark, so that its event fails if the ranks differ. */
yoke_status yk_distribute_mark(yoke_queue *queue);

/* In place of yk_recording_replay, for any queue of a runtime that has a job. */
yoke_status yk_distribute_replay(yoke_recording *recording, const yoke_command_options *options);

/* Each rank reads, or writes, bytes of its own choice. */
yoke_status yk_distribute_share(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                const void *memory, size_t size, bool writes);

/* The first run of the buffer's bytes from `from` on that this rank keeps; empty if none. */
yoke_status yk_distribute_kept(yoke_queue *queue, yoke_buffer *buffer, size_t from,
                               yk_interval *run);

/* For a buffer that a job has used: before it gets a new size, and before the application has the
 * memory back that it wraps. */
void yk_distribute_resize(yoke_buffer *buffer, size_t size);
void yk_distribute_give_back(yoke_buffer *buffer);

void yk_distribute_begin_leave(yoke_queue *queue);

/* Refuses an operation of one rank alone that reads bytes which are on other ranks, or writes bytes
 * of which others would keep stale copies. */
yoke_status yk_check_present(const yk_operation *operation);

static inline yoke_status yk_check_local(const yoke_queue *queue, const yk_operation *operation) {
    return operation->scheduler->forget_spread && !queue->team ? yk_check_present(operation)
                                                               : YOKE_SUCCESS;
}

/* Returns `status`. A refusal may be why the ranks differ later, so a job keeps its message. */
static inline yoke_status yk_note_refusal(yoke_queue *queue, yoke_status status) {
    if (status && queue->team && !queue->team->refusal)
        queue->team->refusal = yk_failure_create(status);
    return status;
}

#endif
