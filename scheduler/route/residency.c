#include "scheduler/route/residency.h"

#include "scheduler/execute/callback.h"
#include "scheduler/execute/wait.h"
#include "scheduler/memory/eviction.h"
#include "scheduler/route/fetch.h"
#include "scheduler/route/order.h"

static yoke_status evict(yk_replica *victim, const yk_command *consumer) {
    yoke_buffer *buffer = victim->buffer;
    for (size_t begin = 0, end = SIZE_MAX; begin < SIZE_MAX; begin = end, end = SIZE_MAX) {
        if (!yk_intervals_have(&victim->valid, begin, &end) ||
            yk_coherence_source(buffer, victim, NULL, begin, &end))
            continue;
        yk_replica *host = NULL;
        YK_TRY(yk_replica_on_host(buffer, end, consumer, &host));
        yk_move(host, victim, begin, end, consumer);
    }
    victim->space->worker->counters[YOKE_COUNTER_EVICTIONS] += !yk_intervals_empty(&victim->valid);
    yk_replica_destroy(victim);
    return YOKE_SUCCESS;
}

/* Takes a block, evicting replicas that `consumer` does not want. Leaves `*block` NULL if there
 * will be room once placed commands have finished. */
static yoke_status make_room(yk_space *space, yk_memory_kind kind, size_t size,
                             yk_command_stage stage, const yk_command *consumer,
                             yk_pool_block **block) {
    const yk_scheduler *scheduler = consumer->scheduler;
    for (;;) {
        const yoke_status status = yk_pool_take(&space->pool, kind, size, stage, block);
        if (status != YOKE_ERROR_OUT_OF_MEMORY || scheduler->broken)
            return status;
        if (yk_pool_will_have_room(&space->pool, size))
            return YOKE_SUCCESS;
        yk_replica *victim = yk_choose_victim(space, consumer->id);
        if (!victim && space->worker && yk_has_flag(scheduler, YOKE_RUNTIME_NO_EVICTION))
            return yk_within(status, "eviction is switched off");
        if (!victim)
            return status;
        YK_TRY(evict(victim, consumer));
    }
}

size_t yk_padded_size(const yk_use *use, const yk_space *space, const yk_replica *replica) {
    const size_t padded = use->buffer_size + use->padding;
    const bool fixed = replica && (replica->holds || replica->block->foreign);
    const bool ample = padded < space->pool.limit / 4 && !yk_pool_check_size(&space->pool, padded);
    return !fixed && ample ? padded : use->buffer_size;
}

static yoke_status make_replica(yk_node *node, const yk_use *use, bool *starved) {
    yk_space *space = node->space;
    const yk_replica *old = yk_replica_find(use->buffer, space);
    if (old && old->block->foreign)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the wrapped memory has no address");
    const bool for_address = node->operation->kind == YK_OPERATION_HOLD && space->worker && old &&
                             !old->block->memory.address;
    const yk_memory_kind kind = for_address ? YK_MEMORY_DEVICE : YK_MEMORY_BUFFER;
    const size_t size = yk_capacity_for(old, &space->pool, yk_padded_size(use, space, old));
    yk_pool_block *block = yk_pool_reuse(&space->pool, kind, size, YK_ISSUED);
    if (!block && space->worker)
        yk_order_enter(node, node); /* Other threads may submit while the driver allocates. */
    if (!block)
        YK_TRY(make_room(space, kind, size, YK_ISSUED, &node->command, &block));
    *starved = !block;
    if (!block)
        return YOKE_SUCCESS;
    yk_replica *replica = NULL;
    YK_TRY(yk_settle(use->buffer, space, block, &node->command, &replica));
    replica->wanted_by = node->command.id;
    return YOKE_SUCCESS;
}

static yoke_status make_replicas(yk_node *node, bool *starved) {
    const yk_use *first = node->operation->uses;
    const yk_use *end = first + node->operation->use_count;
    for (const yk_use *use = first; use < end; use++) {
        yk_replica *replica = yk_replica_find(use->buffer, node->space);
        if (replica)
            replica->wanted_by = node->command.id;
    }
    for (const yk_use *use = first; use < end && !*starved; use++) {
        while (!*starved &&
               !yk_replica_serves(yk_replica_find(use->buffer, node->space), node, use))
            YK_TRY(make_replica(node, use, starved));
    }
    return YOKE_SUCCESS;
}

/* One of the node's own replicas that is too small or larger than it needs to be. Such a replica
 * can change its size by way of the host, where there is no room for old and new together. */
static yk_replica *find_misfit(const yk_node *node) {
    const yk_scheduler *scheduler = node->command.scheduler;
    if (!node->space->worker || scheduler->broken ||
        yk_has_flag(scheduler, YOKE_RUNTIME_NO_EVICTION))
        return NULL;
    for (uint32_t i = 0; i < node->operation->use_count; i++) {
        const yk_use *use = &node->operation->uses[i];
        yk_replica *replica = yk_replica_find(use->buffer, node->space);
        if (replica && !replica->holds && !replica->block->foreign &&
            replica->block->size != yk_pool_rounded(use->buffer_size))
            return replica;
    }
    return NULL;
}

static yoke_status gather(yk_node *node, bool *starved) {
    yoke_status status = make_replicas(node, starved);
    for (uint32_t tries = 0;
         status == YOKE_ERROR_OUT_OF_MEMORY && tries < node->operation->use_count; tries++) {
        yk_replica *misfit = find_misfit(node);
        if (!misfit)
            break;
        YK_TRY(evict(misfit, &node->command));
        status = make_replicas(node, starved);
    }
    return status;
}

/* Notes a miss, so that the holder of the turn has the others try again. */
static bool turn_is_free(yk_space *space) {
    space->turn_missed |= space->turn_taken;
    return !space->turn_taken;
}

static void end_turn(yk_space *space) {
    yk_scheduler *scheduler = space->pool.scheduler;
    scheduler->retry_due |= space->turn_missed;
    scheduler->changed = true;
    space->turn_taken = space->turn_missed = false;
}

static void starve(yk_node *node) {
    yk_command_list *line = &node->space->starved;
    if (node->first_in_line && line->first) {
        node->command.next = line->first;
        line->first = &node->command;
    } else {
        yk_list_append(line, &node->command);
    }
    node->command.scheduler->starved++;
}

yoke_status yk_reside(yk_node *node, bool *later) {
    yk_space *space = node->space;
    YK_TRY(yk_operation_check_fit(node->operation, space));
    yoke_status status = YOKE_SUCCESS;
    *later = !turn_is_free(space) || (space->starved.first && !node->first_in_line);
    if (!*later) {
        space->turn_taken = true;
        status = gather(node, later);
        end_turn(space);
    }
    if (status == YOKE_ERROR_OUT_OF_MEMORY && space->ending_holds &&
        !node->command.scheduler->broken) {
        yk_list_append(&space->held_up, &node->command);
        *later = true;
        return YOKE_SUCCESS;
    }
    if (*later)
        starve(node);
    return status;
}

static void retry_line(yk_space *space) {
    while (space->starved.first && turn_is_free(space)) {
        yk_command *command = yk_list_take(&space->starved);
        command->scheduler->starved--;
        yk_node_of(command)->first_in_line = true;
        command->type->place(command);
        if (space->starved.first == command)
            return;
    }
}

void yk_retry_starved(yk_scheduler *scheduler) {
    retry_line(&scheduler->host);
    for (unsigned i = 0; i < scheduler->worker_count; i++)
        retry_line(&scheduler->workers[i]->own);
}

void yk_retry_held_up(yk_space *space) {
    for (yk_command *command = NULL; (command = yk_list_take(&space->held_up));)
        yk_commands_insert(&command->scheduler->ready, command);
}

typedef struct attempt {
    const yk_space *space;
    size_t size;
    uint64_t finished; /* The scheduler's count when it failed. */
} attempt;

static bool worth_retrying(const void *data) {
    const attempt *failed = data;
    const yk_pool *pool = &failed->space->pool;
    return !failed->space->turn_taken && (pool->scheduler->finished != failed->finished ||
                                          !yk_pool_will_have_room(pool, failed->size));
}

yoke_status yk_take_device_block(yk_worker *worker, yk_memory_kind kind, size_t size,
                                 yk_pool_block **block) {
    yk_scheduler *scheduler = worker->scheduler;
    yk_space *space = &worker->own;
    const yk_command nobody = {.id = UINT64_MAX, .scheduler = scheduler};
    for (*block = NULL;;) {
        const bool has_turn = !space->turn_taken;
        if (has_turn) {
            space->turn_taken = true;
            const yoke_status status = make_room(space, kind, size, YK_DONE, &nobody, block);
            end_turn(space);
            if (status || *block)
                return status;
            YK_TRY(yk_may_wait());
        }
        const attempt failed = {space, size, has_turn ? scheduler->finished : UINT64_MAX};
        yk_wait(scheduler, worth_retrying, &failed, YOKE_FOREVER);
    }
}
