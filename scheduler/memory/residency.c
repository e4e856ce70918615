#include "scheduler/memory/residency.h"

#include "scheduler/memory/coherence.h"
#include "scheduler/memory/pointer.h"

#include <inttypes.h>

static bool uses(const yk_command *command, uint32_t access_count, const yoke_buffer *buffer) {
    for (uint32_t i = 0; i < access_count; i++) {
        if (command->accesses[i].buffer == buffer)
            return true;
    }
    return false;
}

/* Whether a placed command that uses it has yet to start, and so may be waiting for anything. */
static bool is_awaited(const yk_replica *replica) {
    for (size_t i = 0; i < replica->ranges.count; i++) {
        const yk_segment *segment = &replica->ranges.segments[i];
        const yk_command *writer = yk_live(segment->writer);
        if ((writer && writer->stage < YK_ISSUED) || !yk_refs_reached(&segment->readers, YK_ISSUED))
            return true;
    }
    return false;
}

typedef enum use { USE_STALE, USE_NONE_KNOWN, USE_SUBMITTED, USE_PLACED } use;
static bool has_data(const yk_replica *replica) {
    return yk_ranges_any_set(&replica->ranges, 0, SIZE_MAX);
}

static use usefulness(const yk_replica *replica) {
    if (is_awaited(replica))
        return USE_PLACED;
    if (!has_data(replica))
        return USE_STALE;
    return replica->buffer->unplaced ? USE_SUBMITTED : USE_NONE_KNOWN;
}

/* The application has the address of wrapped and of held memory. */
static bool is_pinned(const yk_replica *replica) {
    const yk_memory *memory = &replica->block->memory;
    return replica->block->foreign ||
           (replica->buffer->holds && memory->address &&
            yk_allocation_find(replica->buffer->scheduler, memory->address + memory->offset));
}

static yk_replica *find_victim(yk_space *space, const yk_command *consumer) {
    const bool only_stale = yk_has_flag(consumer->scheduler, YOKE_RUNTIME_NO_EVICTION);
    yk_replica *victim = NULL;
    use victim_use = USE_STALE;
    yk_replica *replica = NULL;
    LIST_FOREACH (replica, &space->replicas, space_link) {
        if ((only_stale && has_data(replica)) || is_pinned(replica) ||
            uses(consumer, consumer->access_count, replica->buffer))
            continue;
        const use own = usefulness(replica);
        if (!victim || own < victim_use ||
            (own == victim_use && replica->last_use < victim->last_use)) {
            victim = replica;
            victim_use = own;
        }
    }
    return victim;
}

static yoke_status evict(yk_replica *victim, const yk_command *consumer) {
    yoke_buffer *buffer = victim->buffer;
    for (size_t begin = 0, end = 0; begin < SIZE_MAX; begin = end) {
        end = yk_ranges_run_end(&victim->ranges, begin, SIZE_MAX);
        if (!yk_ranges_at(&victim->ranges, begin)->set ||
            yk_coherence_source(buffer, victim, NULL, begin, &end))
            continue;
        yk_replica *host = NULL;
        YK_TRY(yk_reside_on_host(buffer, end, consumer, &host));
        yk_coherence_move(host, victim, begin, end, consumer);
    }
    victim->space->worker->counters[YOKE_COUNTER_EVICTIONS] += has_data(victim);
    yk_replica_destroy(victim);
    return YOKE_SUCCESS;
}

yoke_status yk_make_room(yk_space *space, yk_memory_kind kind, size_t size, yk_stage stage,
                         const yk_command *consumer, yk_block **block, bool *starved) {
    for (;;) {
        const yoke_status status = yk_pool_take(&space->pool, kind, size, stage, block);
        if (status != YOKE_ERROR_OUT_OF_MEMORY || consumer->scheduler->broken)
            return status;
        *starved = yk_pool_will_have_room(&space->pool, size, consumer->scheduler->external);
        if (*starved)
            return YOKE_SUCCESS;
        /* Room that depends on an open event or hold is the last resort. */
        yk_replica *victim = space->worker ? find_victim(space, consumer) : NULL;
        *starved =
            (!victim || is_awaited(victim)) && yk_pool_will_have_room(&space->pool, size, false);
        if (*starved)
            return YOKE_SUCCESS;
        if (!victim && yk_has_flag(consumer->scheduler, YOKE_RUNTIME_NO_EVICTION))
            return yk_within(status, "eviction is switched off");
        if (!victim)
            return status;
        YK_TRY(evict(victim, consumer));
    }
}

/* Puts a replica in the block, with the valid bytes of the one that it replaces. */
static yoke_status settle(yoke_buffer *buffer, yk_space *space, yk_block *block,
                          const yk_command *consumer, yk_replica **replica) {
    yk_replica *old = yk_replica_find(buffer, space);
    YK_TRY(yk_replica_create(buffer, space, block, replica));
    if (!old)
        return YOKE_SUCCESS;
    for (size_t begin = 0, end = 0; begin < SIZE_MAX; begin = end) {
        end = yk_ranges_run_end(&old->ranges, begin, SIZE_MAX);
        if (yk_ranges_at(&old->ranges, begin)->set)
            yk_coherence_move(*replica, old, begin, end, consumer);
    }
    yk_replica_destroy(old);
    return YOKE_SUCCESS;
}

/* A buffer that has grown once tends to grow again. */
static size_t capacity_for(const yk_replica *old, const yk_pool *pool, size_t size) {
    if (!old || size <= old->block->size)
        return old ? old->block->size : size;
    const size_t generous = YK_MAX(size, old->block->size + old->block->size / 4);
    const bool ample = pool->used + generous < pool->limit / 2;
    return ample && !yk_pool_check_size(pool, generous) ? generous : size;
}

yoke_status yk_reside_on_host(yoke_buffer *buffer, size_t end, const yk_command *consumer,
                              yk_replica **replica) {
    yk_space *host = &buffer->scheduler->host;
    *replica = yk_replica_find(buffer, host);
    if (*replica && (*replica)->block->size >= end)
        return YOKE_SUCCESS;
    /* Other accesses of the consumer keep their replicas, which are large enough already. */
    yk_block *block = NULL;
    YK_TRY(yk_pool_take(&host->pool, YK_MEMORY_BUFFER,
                        capacity_for(*replica, &host->pool, YK_MAX(end, buffer->size)), YK_ISSUED,
                        &block));
    return settle(buffer, host, block, consumer, replica);
}

/* One of the command's own replicas that is too small or larger than it needs to be. Such a replica
 * can change its size by way of the host, where there is no room for old and new together. */
static yk_replica *find_misfit(const yk_command *command) {
    if (!command->space->worker || yk_has_flag(command->scheduler, YOKE_RUNTIME_NO_EVICTION))
        return NULL;
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *access = &command->accesses[i];
        yk_replica *replica = yk_replica_find(access->buffer, command->space);
        if (replica && !is_pinned(replica) &&
            replica->block->size != yk_pool_rounded(access->buffer_size))
            return replica;
    }
    return NULL;
}

static yoke_status make_replica(yk_command *command, yk_access *access, bool *starved) {
    yk_space *space = command->space;
    yk_replica *old = access->replica;
    if (old && old->block->foreign)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the wrapped memory has no address");
    const yk_memory_kind kind =
        command->needs_address && space->worker && old && !old->block->memory.address
            ? YK_MEMORY_DEVICE
            : YK_MEMORY_BUFFER;
    YK_TRY(yk_check_fit(command, space));
    const size_t size = capacity_for(old, &space->pool, access->buffer_size);
    yk_block *block = NULL;
    YK_TRY(yk_make_room(space, kind, size, YK_ISSUED, command, &block, starved));
    return *starved ? YOKE_SUCCESS
                    : settle(access->buffer, space, block, command, &access->replica);
}

static bool serves(const yk_replica *replica, const yk_access *access, bool needs_address) {
    return replica && replica->block->size >= access->buffer_size &&
           (!needs_address || replica->block->memory.address);
}

/* Commands that want room take turns, or each would evict what the other had gathered. */
static bool must_queue(const yk_command *command) {
    const yk_command *other = NULL;
    TAILQ_FOREACH (other, &command->scheduler->starved, link) {
        if (other->space == command->space)
            return true;
    }
    return false;
}

static yoke_status find_replicas(yk_command *command, bool *starved) {
    for (uint32_t i = 0; i < command->access_count; i++) {
        yk_access *access = &command->accesses[i];
        access->replica = yk_replica_find(access->buffer, command->space);
        while (!serves(access->replica, access, command->needs_address)) {
            *starved = must_queue(command);
            if (!*starved)
                YK_TRY(make_replica(command, access, starved));
            if (*starved)
                return YOKE_SUCCESS;
        }
        access->replica->last_use = command->id;
    }
    return YOKE_SUCCESS;
}

yoke_status yk_reside(yk_command *command, bool *starved) {
    yoke_status status = find_replicas(command, starved);
    for (uint32_t tries = 0; status == YOKE_ERROR_OUT_OF_MEMORY && tries < command->access_count;
         tries++) {
        yk_replica *misfit = command->scheduler->broken ? NULL : find_misfit(command);
        if (!misfit)
            break;
        YK_TRY(evict(misfit, command));
        status = find_replicas(command, starved);
    }
    return status;
}

yoke_status yk_check_fit(const yk_command *command, const yk_space *space) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *access = &command->accesses[i];
        if (access->buffer->home == space || uses(command, i, access->buffer))
            continue;
        YK_TRY(yk_pool_check_size(&space->pool, access->buffer_size));
        total += yk_pool_rounded(access->buffer_size);
    }
    if (space->worker && total > space->pool.limit)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "the command's buffers take %" PRIu64 " bytes, and %s has %" PRIu64, total,
                         space->worker->device->id, space->pool.limit);
    return YOKE_SUCCESS;
}
