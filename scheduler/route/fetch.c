#include "scheduler/route/fetch.h"

#include "scheduler/operation/room.h"
#include "scheduler/route/hazards.h"
#include "scheduler/route/transfer.h"

enum { LARGEST_GATHERED = 64 << 10, FEWEST_GATHERED = 3 };

typedef struct move {
    yk_command command;
    yk_transfer transfer;
    yk_access written; /* Its buffer is referenced. */
    const yk_space *space;
} move;

static void end_move(yk_command *command) {
    const move *ended = (move *)command;
    if (command->failure)
        yk_coherence_fail(&ended->written, ended->space, command);
    yk_transfer_end(command);
    yk_buffer_unreference(ended->written.buffer);
}

static void plan(move *made, const yk_replica *to, const yk_replica *from) {
    static const _Alignas(16) char zeros[4] = {0};
    const size_t begin = made->written.begin;
    const size_t size = made->written.end - begin;
    made->command.name = from ? "transfer" : "zero";
    const yk_replica *on_device = to->space->worker || !from ? to : from;
    const yk_worker *device = on_device->space->worker;
    made->transfer.aside = device && (on_device->block->pages || device->load.queues);
    if (from)
        yk_transfer_plan_copy(&made->command, &made->transfer, yk_replica_end(to, begin),
                              yk_replica_end(from, begin), (size_t[]){size, 1, 1});
    else
        yk_transfer_plan_fill(&made->command, &made->transfer, yk_replica_end(to, begin), size,
                              zeros, (begin | size) % sizeof zeros ? 1 : sizeof zeros);
}

void yk_move(yk_replica *to, yk_replica *from, size_t begin, size_t end,
             const yk_command *consumer) {
    static const yk_command_type type = {.end = end_move};
    yk_scheduler *scheduler = consumer->scheduler;
    yk_command *command = NULL;
    if (!yk_must(scheduler, yk_command_create(scheduler, &type, sizeof(move), &command)))
        return;
    move *made = (move *)command;
    made->written = (yk_access){to->buffer, begin, end, .writes = true};
    made->space = to->space;
    to->buffer->references++;
    command->worker = consumer->worker;
    command->priority = consumer->priority;
    plan(made, to, from);

    yk_hazards hazards = yk_hazards_begin(command, yk_join_users);
    yk_usage_note(&to->usage, begin, end, false, true, &hazards);
    if (from)
        yk_usage_note(&from->usage, begin, end, true, false, &hazards);
    yk_hazards_end(&hazards);
    yk_coherence_add(to, begin, end);
    yk_transfer_choose_timeline(command, NULL, hazards.items, hazards.count);
    yk_hazards_follow(&hazards);
    yk_command_reach(command, YK_PLACED);
    yk_command_unblock(command);
}

static yoke_status back_on_host(yk_pool_block *block, size_t begin, size_t end) {
    yk_widen_to_pages(&block->pool->scheduler->host, &begin, &end);
    for (size_t run_end = end; block->pages && begin < end; begin = run_end, run_end = end) {
        if (!yk_intervals_have(&block->pages->backed, begin, &run_end))
            YK_TRY(yk_pool_back(block, begin, run_end));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_settle(yoke_buffer *buffer, yk_space *space, yk_pool_block *block,
                      const yk_command *consumer, yk_replica **replica) {
    yk_replica *old = yk_replica_find(buffer, space);
    for (const yk_tree_node *run = old ? old->valid.runs.first : NULL; run;
         run = yk_tree_next(run)) {
        const yoke_status status = back_on_host(block, yk_run_at(run)->begin, yk_run_at(run)->end);
        if (status) {
            yk_pool_give(block);
            return status;
        }
    }
    YK_TRY(yk_replica_create(buffer, space, block, replica));
    if (!old)
        return YOKE_SUCCESS;
    for (const yk_tree_node *run = old->valid.runs.first; run; run = yk_tree_next(run))
        yk_move(*replica, old, yk_run_at(run)->begin, yk_run_at(run)->end, consumer);
    yk_replica_destroy(old);
    return YOKE_SUCCESS;
}

/* A buffer that has grown once tends to grow again. */
size_t yk_capacity_for(const yk_replica *old, const yk_pool *pool, size_t size) {
    if (!old || size <= old->block->size)
        return old ? old->block->size : size;
    const size_t generous = YK_MAX(size, old->block->size + old->block->size / 4);
    const bool ample = pool->used + generous < pool->limit / 2;
    return ample && !yk_pool_check_size(pool, generous) ? generous : size;
}

yoke_status yk_replica_on_host(yoke_buffer *buffer, size_t begin, size_t end,
                               const yk_command *consumer, yk_replica **replica) {
    yk_space *host = &buffer->scheduler->host;
    *replica = yk_replica_find(buffer, host);
    if (*replica && (*replica)->block->size >= end)
        return back_on_host((*replica)->block, begin, end);
    const size_t size = YK_MAX(end, buffer->size);
    const bool whole = *replica && !(*replica)->block->pages;
    yk_pool_block *block = NULL;
    if (!whole && yk_prefers_sparse(size, end - begin, host, false))
        YK_TRY(yk_pool_reserve(&host->pool, size, &block));
    else
        YK_TRY(yk_pool_take(&host->pool, YK_MEMORY_BUFFER,
                            yk_capacity_for(*replica, &host->pool, size), YK_ISSUED, &block));
    YK_TRY(yk_settle(buffer, host, block, consumer, replica));
    return back_on_host(block, begin, end);
}

/* A device takes one copy at a time. A few bytes from each of many others, such as the totals of a
 * reduction, therefore come sooner if those all send them to the host at once. */
static bool is_better_gathered(const yk_replica *replica, size_t begin, size_t end) {
    size_t holders = 0;
    for (const yk_replica *other = replica->buffer->replicas; other; other = other->next)
        holders += other != replica && other->space->worker &&
                   yk_intervals_meet(&other->valid, begin, end);
    return replica->space->worker && end - begin <= LARGEST_GATHERED && holders >= FEWEST_GATHERED;
}

static void bring_to_host(yk_replica *host, size_t begin, size_t end, const yk_command *consumer) {
    for (size_t run_end = end; begin < end && !host->buffer->scheduler->broken;
         begin = run_end, run_end = end) {
        if (!yk_intervals_have(&host->valid, begin, &run_end)) {
            yk_replica *source = yk_coherence_source(host->buffer, host, NULL, begin, &run_end);
            yk_move(host, source, begin, run_end, consumer);
        }
    }
}

void yk_fetch(yk_replica *replica, size_t begin, size_t end, const yk_command *consumer) {
    yoke_buffer *buffer = replica->buffer;
    const bool gathered = is_better_gathered(replica, begin, end);
    for (size_t run_end = end; begin < end && !buffer->scheduler->broken;
         begin = run_end, run_end = end) {
        if (yk_intervals_have(&replica->valid, begin, &run_end))
            continue;
        yk_replica *source =
            gathered ? NULL : yk_coherence_source(buffer, replica, replica->space, begin, &run_end);
        if (gathered || (source && !yk_coherence_direct(replica->space, source->space))) {
            if (!yk_must(buffer->scheduler,
                         yk_replica_on_host(buffer, begin, run_end, consumer, &source)))
                return;
            bring_to_host(source, begin, run_end, consumer);
        }
        /* Halos move at every step, and say nothing of how long the bulk stays put. */
        if (source && run_end - begin >= buffer->size / 4)
            buffer->streak = 0;
        yk_move(replica, source, begin, run_end, consumer);
    }
}
