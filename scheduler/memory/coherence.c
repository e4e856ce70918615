#include "scheduler/memory/coherence.h"

#include "scheduler/execute/worker.h"

bool yk_coherence_direct(const yk_space *to, const yk_space *from) {
    return !to->worker || !from->worker || yk_worker_reaches(to->worker, from->worker);
}

/* A direct source beats one that needs the host; then one that is written already beats one that is
 * not; then a peer beats the host. */
static int rank_source(const yk_replica *source, const yk_space *to, size_t begin) {
    if (to && !yk_coherence_direct(to, source->space))
        return 0;
    const bool peer = to && to->worker && source->space->worker;
    return 1 + peer + 2 * !yk_live(yk_usage_at(&source->usage, begin)->writer);
}

yk_replica *yk_coherence_source(const yoke_buffer *buffer, const yk_replica *skipped,
                                const yk_space *to, size_t begin, size_t *end) {
    yk_replica *best = NULL;
    int best_rank = -1;
    size_t best_end = *end;
    size_t nowhere_end = *end;
    for (yk_replica *replica = buffer->replicas; replica; replica = replica->next) {
        size_t run_end = *end;
        if (replica == skipped)
            continue;
        if (!yk_intervals_have(&replica->valid, begin, &run_end)) {
            nowhere_end = YK_MIN(nowhere_end, run_end);
            continue;
        }
        const int rank = rank_source(replica, to, begin);
        if (rank > best_rank) {
            best = replica;
            best_rank = rank;
            best_end = run_end;
        }
    }
    *end = best ? best_end : nowhere_end;
    return best;
}

void yk_coherence_add(yk_replica *replica, size_t begin, size_t end) {
    yk_buffer_note_change(replica->buffer);
    yk_must(replica->buffer->scheduler, yk_intervals_add(&replica->valid, begin, end));
}

void yk_coherence_drop(yk_replica *replica, size_t begin, size_t end) {
    yk_buffer_note_change(replica->buffer);
    yk_must(replica->buffer->scheduler, yk_intervals_remove(&replica->valid, begin, end));
    if (yk_intervals_empty(&replica->valid))
        yk_replica_sort(replica, 0);
}

static void forget_elsewhere(yoke_buffer *buffer, const yk_replica *kept, size_t begin,
                             size_t end) {
    for (yk_replica *replica = buffer->replicas; replica; replica = replica->next) {
        if (replica != kept && yk_intervals_meet(&replica->valid, begin, end))
            yk_coherence_drop(replica, begin, end);
    }
    if (!yk_intervals_empty(&buffer->poison))
        yk_must(buffer->scheduler, yk_intervals_remove(&buffer->poison, begin, end));
}

void yk_coherence_write(yk_replica *replica, size_t begin, size_t end) {
    if (!yk_intervals_cover(&replica->valid, begin, end))
        yk_coherence_add(replica, begin, end);
    forget_elsewhere(replica->buffer, replica, begin, end);
}

void yk_coherence_discard(yoke_buffer *buffer, size_t begin, size_t end) {
    forget_elsewhere(buffer, NULL, begin, end);
}

static void poison(yoke_buffer *buffer, size_t begin, size_t end, yk_failure *cause) {
    yk_buffer_note_change(buffer);
    yk_must(buffer->scheduler, yk_intervals_add(&buffer->poison, begin, end));
    yk_failure *earlier = buffer->poison_cause;
    buffer->poison_cause = yk_failure_retain(cause);
    yk_failure_release(earlier);
}

void yk_coherence_poison(const yk_access *access, yk_failure *cause) {
    if (!access->writes)
        return;
    forget_elsewhere(access->buffer, NULL, access->begin, access->end);
    poison(access->buffer, access->begin, access->end, cause);
}

/* Drops a replica's valid bytes in the range. A copy that was planned from them is itself bound to
 * fail, and then comes here too. */
static void forget(yk_replica *replica, size_t begin, size_t end, yk_failure *cause) {
    for (size_t run_end = end; begin < end; begin = run_end, run_end = end) {
        if (!yk_intervals_have(&replica->valid, begin, &run_end))
            continue;
        if (!yk_coherence_source(replica->buffer, replica, NULL, begin, &run_end))
            poison(replica->buffer, begin, run_end, cause);
        yk_coherence_drop(replica, begin, run_end);
    }
}

void yk_coherence_fail(const yk_access *access, const yk_space *space, const yk_command *command) {
    yk_replica *replica = access->writes ? yk_replica_find(access->buffer, space) : NULL;
    const yk_segment *segment = NULL;
    for (size_t begin = access->begin; replica && begin < access->end; begin = segment->end) {
        yk_must(command->scheduler, yk_usage_unfold_at(&replica->usage, begin, &segment));
        if (segment->writer.id == command->id)
            forget(replica, begin, YK_MIN(segment->end, access->end), command->failure);
    }
}

void yk_coherence_forget_device(yk_worker *worker) {
    yk_replica *replica = NULL;
    LIST_FOREACH (replica, &worker->own.replicas, space_link)
        forget(replica, 0, SIZE_MAX, worker->lost);
}
