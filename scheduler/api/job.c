/* Queues over the ranks of a job, and the calls that treat any other queue as a job of one. */
#include "core/base/options.h"
#include "scheduler/api/copy.h"
#include "scheduler/api/enter.h"
#include "scheduler/distribute/distribute.h"

int yoke_queue_rank(const yoke_queue *queue) {
    return queue && queue->team ? queue->team->rank : 0;
}

int yoke_queue_rank_count(const yoke_queue *queue) {
    return queue && queue->team ? queue->team->ranks : 1;
}

bool yoke_queue_is_uniform(const yoke_queue *queue) {
    return !queue || !queue->team || queue->team->transport.uniform;
}

void yoke_queue_share(const yoke_queue *queue, size_t count, size_t *first, size_t *own_count) {
    const size_t rank = queue && queue->team ? (size_t)queue->team->rank : 0;
    const size_t ranks = queue && queue->team ? (size_t)queue->team->ranks : 1;
    if (first)
        *first = yk_fraction(count, rank, ranks);
    if (own_count)
        *own_count = yk_fraction(count, rank + 1, ranks) - yk_fraction(count, rank, ranks);
}

static yoke_status copy_share(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                              const void *memory, size_t size, bool writes) {
    if (!queue || !queue->team)
        return yk_copy_with_memory(queue, buffer, offset, memory, size, writes, true, NULL);
    YK_TRY(yk_enter_to_submit(queue));
    yoke_status status = yk_refuse_while_recording(queue, "a call that blocks");
    if (!status)
        status = yk_distribute_share(queue, buffer, offset, memory, size, writes);
    yk_leave(queue->list.scheduler);
    return status;
}

yoke_status yoke_read_share(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                            void *destination, size_t size) {
    return copy_share(queue, buffer, offset, destination, size, false);
}

yoke_status yoke_write_share(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                             const void *source, size_t size) {
    return copy_share(queue, buffer, offset, source, size, true);
}

yoke_status yoke_buffer_share(yoke_queue *queue, yoke_buffer *buffer, size_t from, size_t *offset,
                              size_t *size) {
    if (!queue || !buffer || !offset || !size)
        return yk_null_argument(!queue    ? "queue"
                                : !buffer ? "buffer"
                                : !offset ? "offset"
                                          : "size");
    if (buffer->scheduler != queue->list.scheduler)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the buffer belongs to another runtime");
    YK_TRY(yk_enter(buffer->scheduler->runtime));
    from = YK_MIN(from, buffer->size);
    yk_interval run = {queue->team ? buffer->size : from, buffer->size};
    const yoke_status status =
        queue->team ? yk_distribute_kept(queue, buffer, from, &run) : YOKE_SUCCESS;
    yk_leave(buffer->scheduler);
    *offset = run.begin;
    *size = run.end - run.begin;
    return status;
}

yoke_status yoke_queue_join(yoke_queue *queue, const yoke_transport *given) {
    yoke_transport transport;
    YK_TRY(yk_options_read(given, &transport, sizeof transport, "yoke_transport"));
    if (transport.rank < 0 || transport.rank >= transport.rank_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "rank %d is not one of %d ranks", transport.rank,
                         transport.rank_count);
    if (!transport.exchange || !transport.merge || !transport.compare || !transport.agree ||
        !transport.list)
        return yk_null_argument("a function of the transport");
    YK_TRY(yk_enter_to_submit(queue));
    const yoke_status status = yk_team_join(queue, &transport);
    yk_leave(queue->list.scheduler);
    return status;
}

/* Takes the lock if the queue is a job's that has not been left. */
static bool enter_job(const yoke_queue *queue) {
    return queue && queue->team && queue->team->transport.exchange &&
           !yk_enter(queue->list.scheduler->runtime);
}

bool yoke_queue_is_abandoned(yoke_queue *queue) {
    if (!enter_job(queue))
        return false;
    const bool abandoned = queue->handles == 1 && TAILQ_EMPTY(&queue->nodes);
    yk_leave(queue->list.scheduler);
    return abandoned;
}

void yoke_queue_begin_leave(yoke_queue *queue) {
    if (!enter_job(queue))
        return;
    yk_distribute_begin_leave(queue);
    yk_leave(queue->list.scheduler);
}

void yoke_queue_leave(yoke_queue *queue) {
    if (!enter_job(queue))
        return;
    yk_scheduler *scheduler = queue->list.scheduler;
    yk_team_leave(queue->team);
    yk_leave(scheduler);
}
