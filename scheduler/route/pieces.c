#include "scheduler/route/pieces.h"

#include "scheduler/graph/nest.h"
#include "scheduler/operation/division.h"
#include "scheduler/operation/room.h"
#include "scheduler/route/estimate.h"
#include "scheduler/route/evict.h"
#include "scheduler/route/fetch.h"
#include "scheduler/route/order.h"

enum {
    /* One arrives, one runs and one leaves; the others cover the time that the host takes to notice
     * that, and the driver to map pages. */
    PIECES_IN_MEMORY = 5,
    PINNED_SHARE_OF_HOST = 4
};

/* What every piece needs, such as a table and the halos, is there only once. */
static size_t grains_per_piece(const yk_operation *launch, const yk_space *space, uint64_t limit) {
    const uint64_t least = YK_MIN(yk_room_of_grains(launch, 1, space), limit);
    const uint64_t budget = least + (limit - least) / PIECES_IN_MEMORY;
    size_t fitting = 1;
    for (size_t too_many = yk_grains(launch); too_many - fitting > 1 + fitting / 32;) {
        const size_t middle = fitting + (too_many - fitting) / 2;
        *(yk_room_of_grains(launch, middle, space) <= budget ? &fitting : &too_many) = middle;
    }
    return fitting;
}

static double seconds_to_fetch(const yk_operation *launch, size_t begin, size_t end,
                               yk_worker *worker) {
    yk_access_list list;
    yk_accesses_init(&list);
    const double seconds = yk_footprint_of_grains(launch, begin, end, &list)
                               ? 0
                               : yk_estimate_transfers(list.items, list.count, worker);
    yk_accesses_free(&list);
    return seconds;
}

/* A sweep starts at the end where the last one stopped, and uses what that left in the device. */
static bool starts_at_the_end(const yk_operation *launch, size_t size, yk_worker *worker) {
    const size_t grains = yk_grains(launch);
    return yk_may_split(launch) && 2 * seconds_to_fetch(launch, grains - size, grains, worker) <
                                       seconds_to_fetch(launch, 0, size, worker);
}

static yoke_status add_pieces(const yk_operation *launch, yk_worker *worker, uint64_t limit,
                              yk_dag *graph) {
    const size_t grains = yk_grains(launch);
    const size_t most = grains_per_piece(launch, worker->space, limit);
    const size_t count = (grains + most - 1) / most;
    const size_t size = (grains + count - 1) / count;
    const bool backwards = starts_at_the_end(launch, size, worker);
    for (size_t i = 0; i < count; i++) {
        const size_t begin = (backwards ? count - 1 - i : i) * size;
        if (begin >= grains)
            continue;
        yk_step step = {.meant_for = worker};
        YK_TRY(
            yk_operation_of_grains(launch, begin, YK_MIN(begin + size, grains), &step.operation));
        step.operation->passing = true;
        const yoke_status status = yk_dag_add(graph, &step);
        yk_operation_release(step.operation);
        YK_TRY(status);
    }
    return YOKE_SUCCESS;
}

static bool can_be_pinned(const yoke_buffer *buffer) {
    const yk_replica *replica = yk_replica_find(buffer, &buffer->scheduler->host);
    return !replica ||
           !(replica->holds || replica->block->foreign || replica->block->kind == YK_MEMORY_PINNED);
}

/* A buffer that streams through the device crosses the link at every launch, and only pinned
 * memory does that at full speed in both directions. Without any, the copies are staged. */
static yoke_status pin_on_host(yk_node *node, const yk_use *use) {
    yk_worker *worker = node->command.worker;
    yk_scheduler *scheduler = worker->scheduler;
    const yk_replica *old = yk_replica_find(use->buffer, &scheduler->host);
    const size_t size = YK_MAX(use->buffer_size, old ? old->block->size : 0);
    const size_t touched = yk_sparse_size(yk_touches_of(node->operation), use, worker->space);
    if (use->repeated || touched == SIZE_MAX || touched < size / 4 * 3 ||
        !can_be_pinned(use->buffer) ||
        worker->pinned.used + size > scheduler->host_memory / PINNED_SHARE_OF_HOST)
        return YOKE_SUCCESS;
    yk_order_enter(node, node); /* Other threads may submit while the driver allocates. */
    yk_pool_block *block = NULL;
    if (yk_pool_take(&worker->pinned, YK_MEMORY_PINNED, size, YK_DONE, &block))
        return YOKE_SUCCESS;
    old = yk_replica_find(use->buffer, &scheduler->host);
    if (!can_be_pinned(use->buffer) || (old && old->block->size > block->size)) {
        yk_pool_give(block);
        return YOKE_SUCCESS;
    }
    yk_replica *replica = NULL;
    return yk_settle(use->buffer, &scheduler->host, block, &node->command, &replica);
}

static bool may_cut(const yk_node *node) {
    return node->space->worker && node->operation->grain && yk_grains(node->operation) > 1 &&
           !yk_has_flag(node->command.scheduler, YOKE_RUNTIME_NO_EVICTION);
}

static yoke_status cut(yk_node *node, uint64_t limit) {
    const yk_operation *launch = node->operation;
    yk_worker *worker = node->command.worker;
    for (uint32_t i = 0; i < launch->use_count && !worker->traits.direct_copies; i++)
        YK_TRY(pin_on_host(node, &launch->uses[i]));
    yk_dag graph = {0};
    yoke_status status = add_pieces(launch, worker, limit, &graph);
    if (!status)
        status = yk_nest_create(&graph, launch->name, NULL, &node->expansion);
    yk_dag_clear(&graph);
    node->space = NULL;
    return status;
}

yoke_status yk_consider_pieces(yk_node *node) {
    return may_cut(node) && yk_operation_check_fit(node->operation, node->space)
               ? cut(node, node->space->pool.limit)
               : YOKE_SUCCESS;
}

yoke_status yk_retreat_to_pieces(yk_node *node, yoke_status status) {
    yk_operation *launch = node->operation;
    /* A guard that was made for the whole range says nothing of single slices. */
    if (!launch->grain && !launch->guard && launch->fact_workers)
        launch->grain = yk_least_grain(launch);
    if (!may_cut(node))
        return status;
    const uint64_t needed = yk_room_needed(yk_touches_of(launch), node->space);
    return yk_room_of_grains(launch, 1, node->space) < needed ? cut(node, needed) : status;
}

/* What every piece updates, such as a histogram, is whole in the device and stays. */
void yk_piece_write_back(const yk_node *node) {
    const yk_operation *piece = node->operation;
    for (uint32_t i = 0; i < piece->access_count && piece->accesses[i].writes; i++) {
        const yk_access *access = &piece->accesses[i];
        yk_replica *replica = yk_replica_find(access->buffer, node->space);
        /* Eviction will try again, and can report it. */
        if (replica->block->pages && node->space->worker &&
            yk_save(replica, access->begin, access->end, &node->command))
            return;
    }
}
