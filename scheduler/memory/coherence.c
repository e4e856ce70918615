#include "scheduler/memory/coherence.h"

#include "scheduler/command/trace.h"
#include "scheduler/memory/residency.h"
#include "scheduler/memory/transfer.h"
#include "scheduler/worker.h"

static void follow(yk_command *command, yk_ref ref, yk_need need) {
    if (command->scheduler->trace)
        yk_trace_dependency(command, ref.id);
    yk_command *predecessor = yk_live(ref);
    if (predecessor)
        yk_command_follow(command, predecessor, need);
}

static void follow_writers(yk_command *command, const yk_replica *replica, size_t begin,
                           size_t end) {
    YK_EACH_SEGMENT (segment, &replica->ranges, begin, end) {
        follow(command, segment->writer, YK_NEED_DATA);
    }
}

static void note_read(yk_command *command, yk_replica *replica, size_t begin, size_t end) {
    follow_writers(command, replica, begin, end);
    yk_keep_books(command->scheduler, yk_ranges_add_reader(&replica->ranges, begin, end, command));
}

static void note_write(yk_command *command, yk_replica *replica, size_t begin, size_t end) {
    YK_EACH_SEGMENT (segment, &replica->ranges, begin, end) {
        follow(command, segment->writer, YK_NEED_ORDER);
        for (size_t i = 0; i < segment->readers.count; i++)
            follow(command, segment->readers.items[i], YK_NEED_ORDER);
    }
    yk_keep_books(command->scheduler, yk_ranges_set_writer(&replica->ranges, begin, end, command));
}

static void invalidate(yoke_buffer *buffer, const yk_replica *kept, size_t begin, size_t end) {
    for (yk_replica *replica = buffer->replicas; replica; replica = replica->next) {
        if (replica != kept)
            yk_keep_books(buffer->scheduler, yk_ranges_set(&replica->ranges, begin, end, false));
    }
}

static void poison(yoke_buffer *buffer, size_t begin, size_t end, yk_failure *cause) {
    yk_scheduler *scheduler = buffer->scheduler;
    if (!buffer->poison.count && !yk_keep_books(scheduler, yk_ranges_init(&buffer->poison)))
        return;
    yk_keep_books(scheduler, yk_ranges_set(&buffer->poison, begin, end, true));
    yk_failure *earlier = buffer->poison_cause;
    buffer->poison_cause = yk_failure_retain(cause);
    yk_failure_release(earlier);
}

static void cleanse(yoke_buffer *buffer, size_t begin, size_t end) {
    if (!buffer->poison.count)
        return;
    yk_keep_books(buffer->scheduler, yk_ranges_set(&buffer->poison, begin, end, false));
    if (!yk_ranges_any_set(&buffer->poison, 0, SIZE_MAX))
        yk_ranges_free(&buffer->poison);
}

void yk_coherence_check(yk_command *command) {
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *access = &command->accesses[i];
        const yoke_buffer *buffer = access->buffer;
        if (buffer->poison.count && access->reads && access->begin < access->end &&
            yk_ranges_any_set(&buffer->poison, access->begin, access->end))
            yk_command_inherit(command, buffer->poison_cause, YK_NEED_DATA);
    }
}

static int directness(const yk_replica *source, const yk_space *to) {
    if (!to || !to->worker || !source->space->worker)
        return 1;
    return yk_worker_reaches(to->worker, source->space->worker) ? 2 : 0;
}

yk_replica *yk_coherence_source(const yoke_buffer *buffer, const yk_replica *skipped, yk_space *to,
                                size_t begin, size_t *end) {
    yk_replica *best = NULL;
    int best_rank = -1;
    for (yk_replica *replica = buffer->replicas; replica; replica = replica->next) {
        const yk_segment *segment = yk_ranges_at(&replica->ranges, begin);
        if (replica == skipped || !segment->set)
            continue;
        const int direct = directness(replica, to);
        const int rank = direct ? direct + 2 * !yk_live(segment->writer) : 0;
        if (rank > best_rank) {
            best = replica;
            best_rank = rank;
        }
    }
    for (yk_replica *replica = buffer->replicas; replica; replica = replica->next) {
        if (best ? replica == best : replica != skipped)
            *end = yk_ranges_run_end(&replica->ranges, begin, *end);
    }
    return best;
}

void yk_coherence_move(yk_replica *to, yk_replica *from, size_t begin, size_t end,
                       const yk_command *consumer) {
    yk_command *command = NULL;
    if (!yk_keep_books(consumer->scheduler,
                       yk_transfer_create(to, from, begin, end, consumer, &command)))
        return;
    if (from)
        note_read(command, from, begin, end);
    note_write(command, to, begin, end);
    yk_command_reach(command, YK_PLACED);
    yk_command_unblock(command);
}

void yk_coherence_fetch(yk_replica *replica, size_t begin, size_t end, const yk_command *consumer) {
    yoke_buffer *buffer = replica->buffer;
    for (size_t run_end = 0; begin < end && !buffer->scheduler->broken; begin = run_end) {
        run_end = yk_ranges_run_end(&replica->ranges, begin, end);
        if (yk_ranges_at(&replica->ranges, begin)->set)
            continue;
        yk_replica *source = yk_coherence_source(buffer, replica, replica->space, begin, &run_end);
        if (source && !directness(source, replica->space)) {
            yk_replica *relay = NULL;
            if (!yk_keep_books(buffer->scheduler,
                               yk_reside_on_host(buffer, run_end, consumer, &relay)))
                return;
            yk_coherence_fetch(relay, begin, run_end, consumer);
            source = relay;
        }
        /* Halos move at every step, and say nothing of how long the bulk stays put. */
        if (source && run_end - begin >= buffer->size / 4)
            buffer->streak = 0;
        yk_coherence_move(replica, source, begin, run_end, consumer);
    }
}

void yk_coherence_commit(yk_command *command) {
    const yk_access *last = command->accesses + command->access_count;
    for (const yk_access *access = command->accesses; access < last; access++) {
        if (!access->reads || access->begin == access->end)
            continue;
        const yk_segment *first = yk_ranges_at(&access->replica->ranges, access->begin);
        if (!first->set || first->end < access->end)
            yk_coherence_fetch(access->replica, access->begin, access->end, command);
        if (access->writes)
            follow_writers(command, access->replica, access->begin, access->end);
        else
            note_read(command, access->replica, access->begin, access->end);
    }
    for (const yk_access *access = command->accesses; access < last; access++) {
        if (!access->writes || access->begin == access->end)
            continue;
        note_write(command, access->replica, access->begin, access->end);
        invalidate(access->buffer, access->replica, access->begin, access->end);
        cleanse(access->buffer, access->begin, access->end);
    }
}

void yk_coherence_discard(const yk_access *access) {
    invalidate(access->buffer, NULL, access->begin, access->end);
    cleanse(access->buffer, access->begin, access->end);
}

void yk_coherence_abandon(yk_command *command) {
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *access = &command->accesses[i];
        if (access->writes && access->begin < access->end) {
            invalidate(access->buffer, NULL, access->begin, access->end);
            poison(access->buffer, access->begin, access->end, command->failure);
        }
    }
}

/* Drops the valid bytes of a range that `writer` wrote, or with NULL all of them. A copy that was
 * planned from them is itself bound to fail, and then comes here too. */
static void forget(yk_replica *replica, size_t begin, size_t end, const yk_command *writer,
                   yk_failure *cause) {
    yoke_buffer *buffer = replica->buffer;
    yk_buffer_touch(buffer);
    for (size_t run_end = 0; begin < end; begin = run_end) {
        const yk_segment *segment = yk_ranges_at(&replica->ranges, begin);
        run_end = YK_MIN(segment->end, end);
        if (!segment->set || (writer && yk_live(segment->writer) != writer))
            continue;
        if (!yk_coherence_source(buffer, replica, NULL, begin, &run_end))
            poison(buffer, begin, run_end, cause);
        yk_keep_books(buffer->scheduler, yk_ranges_set(&replica->ranges, begin, run_end, false));
    }
}

void yk_coherence_fail(yk_command *command) {
    for (uint32_t i = 0; i < command->access_count && command->space; i++) {
        const yk_access *access = &command->accesses[i];
        yk_replica *replica = yk_replica_find(access->buffer, command->space);
        if (replica && access->writes)
            forget(replica, access->begin, access->end, command, command->failure);
    }
}

void yk_coherence_lose(yk_space *space, yk_failure *cause) {
    yk_replica *replica = NULL;
    LIST_FOREACH (replica, &space->replicas, space_link)
        forget(replica, 0, SIZE_MAX, NULL, cause);
}
