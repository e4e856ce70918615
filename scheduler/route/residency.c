#include "scheduler/route/residency.h"

#include "scheduler/execute/callback.h"
#include "scheduler/execute/wait.h"
#include "scheduler/memory/eviction.h"
#include "scheduler/operation/room.h"
#include "scheduler/route/evict.h"
#include "scheduler/route/fetch.h"
#include "scheduler/route/order.h"

/* A device's memory is evicted by slabs, so none is larger than this share of it. */
enum { SLABS_IN_A_DEVICE = 8 };

/* The pool has refused `size` bytes with `status`. Frees some memory that `consumer` does not want,
 * or sets `*starved` if placed commands will. `node` is the consumer, or NULL. */
static yoke_status make_room(yk_space *space, size_t size, yoke_status status,
                             const yk_command *consumer, yk_node *node, bool *starved) {
    const yk_scheduler *scheduler = consumer->scheduler;
    const yk_pool *pool = &space->pool;
    if (status != YOKE_ERROR_OUT_OF_MEMORY || scheduler->broken)
        return status;
    *starved = yk_pool_will_have_room(pool, size);
    const size_t lacking = pool->used + size > pool->limit ? pool->used + size - pool->limit : size;
    bool freed = false;
    node = space->worker ? node : NULL;
    if (node && !*starved)
        YK_TRY(yk_shed(node, YK_SHED_STALE, lacking, &freed, starved));
    yk_replica *victim = freed || *starved ? NULL : yk_choose_victim(space, consumer->id);
    if (victim)
        return yk_evict(victim, consumer);
    for (yk_shedding level = YK_SHED_UNWANTED;
         node && !freed && !*starved && level <= YK_SHED_OVERHANGING; level++)
        YK_TRY(yk_shed(node, level, lacking, &freed, starved));
    if (freed || *starved)
        return YOKE_SUCCESS;
    return yk_has_flag(scheduler, YOKE_RUNTIME_NO_EVICTION)
               ? yk_within(status, "eviction is switched off")
               : status;
}

size_t yk_padded_size(const yk_use *use, const yk_space *space, const yk_replica *replica) {
    const size_t padded = use->buffer_size + use->padding;
    const bool fixed = replica && (replica->holds || replica->block->foreign);
    const bool ample = padded < space->pool.limit / 4 && !yk_pool_check_size(&space->pool, padded);
    return !fixed && ample ? padded : use->buffer_size;
}

/* Other libraries are given the address of a held replica, and some cannot use reserved ones. */
static bool wants_whole(const yk_node *node) {
    return node->operation->kind == YK_OPERATION_HOLD && node->space->worker && !node->frugal;
}

static bool can_stay_sparse(const yk_replica *replica, const yk_node *node, const yk_use *use) {
    return replica && replica->block->pages && replica->block->size >= use->buffer_size &&
           (replica->holds || !wants_whole(node));
}

/* Finds pages that the use needs and the replica lacks. */
static bool find_gap(const yk_replica *replica, const yk_node *node, const yk_use *use,
                     size_t *begin, size_t *end) {
    const yk_operation *operation = node->operation;
    const yk_intervals *backed = &replica->block->pages->backed;
    for (uint32_t i = 0; i < operation->access_count; i++) {
        size_t last = 0;
        if (!yk_pages_of(operation, use, &operation->accesses[i], node->space, begin, &last))
            continue;
        for (*end = last; *begin < last; *begin = *end, *end = last) {
            if (!yk_intervals_have(backed, *begin, end))
                return true;
        }
    }
    return false;
}

bool yk_sparse_replica_serves(const yk_replica *replica, const yk_node *node, const yk_use *use) {
    size_t begin = 0;
    size_t end = 0;
    return can_stay_sparse(replica, node, use) && !find_gap(replica, node, use, &begin, &end);
}

static yoke_status fill_gap(yk_node *node, const yk_use *use, yk_replica *replica, bool *starved) {
    yk_space *space = node->space;
    const size_t page = yk_page_size(space);
    const size_t most = YK_MAX(space->pool.limit / SLABS_IN_A_DEVICE / page, 1) * page;
    size_t begin = 0;
    size_t end = 0;
    find_gap(replica, node, use, &begin, &end);
    const size_t size = YK_MIN(end - begin, most);
    const yoke_status status = yk_pool_back(replica->block, begin, begin + size);
    return status ? make_room(space, size, status, &node->command, node, starved) : status;
}

static size_t sparse_size(const yk_node *node, const yk_use *use) {
    const yk_use *first = node->operation->uses;
    while (first->buffer != use->buffer)
        first++;
    return yk_sparse_size(yk_touches_of(node->operation), first, node->space);
}

static bool is_smaller_sparse(const yk_node *node, const yk_use *use) {
    return sparse_size(node, use) < yk_pool_rounded(use->buffer_size);
}

/* A whole replica that has to grow stays whole. */
static bool is_to_be_sparse(const yk_node *node, const yk_use *use, const yk_replica *old) {
    if (node->frugal)
        return is_smaller_sparse(node, use);
    return !wants_whole(node) && !(old && !old->block->pages) &&
           yk_prefers_sparse(use->buffer_size, sparse_size(node, use), node->space,
                             node->meant_for);
}

static yoke_status make_sparse(yk_node *node, const yk_use *use, yk_pool_block **block) {
    yk_replica *old = yk_replica_find(use->buffer, node->space);
    if (old && node->space->worker)
        YK_TRY(yk_evict(old, &node->command));
    return yk_pool_reserve(&node->space->pool, use->buffer_size, block);
}

/* Comes one step nearer to a replica that serves. */
static yoke_status make_replica(yk_node *node, const yk_use *use, bool *starved) {
    yk_space *space = node->space;
    yk_replica *old = yk_replica_find(use->buffer, space);
    if (old && old->block->foreign)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the wrapped memory has no address");
    const bool for_address =
        node->operation->kind == YK_OPERATION_HOLD && space->worker && old && !old->memory.address;
    const yk_memory_kind kind = for_address ? YK_MEMORY_DEVICE : YK_MEMORY_BUFFER;
    const size_t size = yk_capacity_for(old, &space->pool, yk_padded_size(use, space, old));
    const bool extends = can_stay_sparse(old, node, use);
    const bool sparse = extends || is_to_be_sparse(node, use, old);
    /* Memory that the pool has anyway is cheaper than new pages, if the rest may be wanted soon. */
    const bool reuses = !extends && !(sparse && (node->frugal || node->meant_for));
    yk_pool_block *block = reuses ? yk_pool_reuse(&space->pool, kind, size, YK_ISSUED) : NULL;
    if (!block && space->worker)
        yk_order_enter(node, node); /* Other threads may submit while the driver allocates. */
    if (extends)
        return fill_gap(node, use, old, starved);
    if (!block && sparse)
        YK_TRY(make_sparse(node, use, &block));
    const yoke_status status =
        block ? YOKE_SUCCESS : yk_pool_take(&space->pool, kind, size, YK_ISSUED, &block);
    if (status)
        return make_room(space, yk_pool_rounded(size), status, &node->command, node, starved);
    /* A hold that was placed meanwhile has fixed the address. */
    if ((old = yk_replica_find(use->buffer, space)) && old->holds && old->block->pages) {
        yk_pool_give(block);
        return YOKE_SUCCESS;
    }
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
    /* Making room for one buffer can take pages from another. */
    while (!*starved && !yk_is_resident(node)) {
        for (const yk_use *use = first; use < end; use++) {
            while (!*starved &&
                   !yk_replica_serves(yk_replica_find(use->buffer, node->space), node, use))
                YK_TRY(make_replica(node, use, starved));
        }
    }
    return YOKE_SUCCESS;
}

/* One of the node's own replicas that is too small or larger than it needs to be. Such a replica
 * can change by way of the host, where there is no room for old and new together. */
static yk_replica *find_misfit(const yk_node *node) {
    if (yk_has_flag(node->command.scheduler, YOKE_RUNTIME_NO_EVICTION))
        return NULL;
    for (uint32_t i = 0; i < node->operation->use_count; i++) {
        const yk_use *use = &node->operation->uses[i];
        yk_replica *replica = yk_replica_find(use->buffer, node->space);
        if (!replica || replica->holds || replica->block->foreign)
            continue;
        const bool sparse = replica->block->pages;
        if (sparse != is_smaller_sparse(node, use) ||
            (!sparse && replica->block->size != yk_pool_rounded(use->buffer_size)))
            return replica;
    }
    return NULL;
}

static yoke_status gather(yk_node *node, bool *starved) {
    yoke_status status = make_replicas(node, starved);
    for (uint32_t tries = 0;
         status == YOKE_ERROR_OUT_OF_MEMORY && node->space->worker &&
         !node->command.scheduler->broken && tries <= node->operation->use_count;
         tries++) {
        yk_replica *misfit = node->frugal ? find_misfit(node) : NULL;
        if (node->frugal && !misfit)
            break;
        if (misfit)
            YK_TRY(yk_evict(misfit, &node->command));
        node->frugal = true;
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
    if (yk_operation_check_whole(node->operation, space)) {
        YK_TRY(yk_operation_check_fit(node->operation, space));
        node->frugal = true;
    }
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

/* Leaves `*block` NULL if there will be room once placed commands have finished. */
static yoke_status take_or_starve(yk_space *space, yk_memory_kind kind, size_t size,
                                  yk_pool_block **block) {
    const yk_command nobody = {.id = UINT64_MAX, .scheduler = space->pool.scheduler};
    for (bool starved = false; !starved;) {
        const yoke_status status = yk_pool_take(&space->pool, kind, size, YK_DONE, block);
        if (!status)
            break;
        YK_TRY(make_room(space, size, status, &nobody, NULL, &starved));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_take_device_block(yk_worker *worker, yk_memory_kind kind, size_t size,
                                 yk_pool_block **block) {
    yk_scheduler *scheduler = worker->scheduler;
    yk_space *space = &worker->own;
    for (*block = NULL;;) {
        const bool has_turn = !space->turn_taken;
        if (has_turn) {
            space->turn_taken = true;
            const yoke_status status = take_or_starve(space, kind, size, block);
            end_turn(space);
            if (status || *block)
                return status;
            YK_TRY(yk_may_wait());
        }
        const attempt failed = {space, size, has_turn ? scheduler->finished : UINT64_MAX};
        yk_wait(scheduler, worth_retrying, &failed, YOKE_FOREVER);
    }
}
