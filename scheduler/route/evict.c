#include "scheduler/route/evict.h"

#include "core/base/array.h"
#include "scheduler/operation/room.h"
#include "scheduler/route/fetch.h"

yoke_status yk_save(yk_replica *replica, size_t begin, size_t end, const yk_command *consumer) {
    yoke_buffer *buffer = replica->buffer;
    for (size_t run_end = end; begin < end; begin = run_end, run_end = end) {
        if (!yk_intervals_have(&replica->valid, begin, &run_end) ||
            yk_coherence_source(buffer, replica, NULL, begin, &run_end))
            continue;
        yk_replica *host = NULL;
        YK_TRY(yk_replica_on_host(buffer, begin, run_end, consumer, &host));
        yk_move(host, replica, begin, run_end, consumer);
    }
    return YOKE_SUCCESS;
}

yoke_status yk_evict(yk_replica *victim, const yk_command *consumer) {
    YK_TRY(yk_save(victim, 0, SIZE_MAX, consumer));
    victim->space->worker->counters[YOKE_COUNTER_EVICTIONS] += !yk_intervals_empty(&victim->valid);
    yk_replica_destroy(victim);
    return YOKE_SUCCESS;
}

typedef struct candidate {
    yk_replica *replica;
    yk_slab *slab;
    size_t begin, end; /* The buffer's bytes in it. */
    uint64_t latest;
    bool busy, valid;
} candidate;

typedef struct candidates {
    candidate *items;
    size_t count, capacity;
} candidates;

/* A kernel may also read a little beyond its accesses, and so use the slab next to them. */
static yoke_status survey(candidate *of) {
    const size_t margin = YOKE_READ_MARGIN;
    of->begin = of->slab->begin - YK_MIN(of->slab->begin, margin);
    of->end = of->slab->end - YK_MIN(of->slab->end, margin);
    of->valid = of->end && yk_intervals_meet(&of->replica->valid, of->begin, of->end);
    return yk_usage_latest(&of->replica->usage, of->begin - YK_MIN(of->begin, margin),
                           of->end + margin, &of->latest, &of->busy);
}

static yoke_status add_candidates(const yk_node *node, const yk_use *use, yk_shedding level,
                                  const yk_intervals *wanted, candidates *found) {
    yk_replica *replica = yk_replica_find(use->buffer, node->space);
    const bool keeps_valid = yk_has_flag(node->command.scheduler, YOKE_RUNTIME_NO_EVICTION);
    yk_slab *slab = NULL;
    LIST_FOREACH (slab, &replica->block->pages->slabs, link) {
        if (level == YK_SHED_OVERHANGING ? yk_intervals_cover(wanted, slab->begin, slab->end)
                                         : yk_intervals_meet(wanted, slab->begin, slab->end))
            continue;
        candidate own = {replica, .slab = slab};
        YK_TRY(survey(&own));
        if ((own.valid && keeps_valid) || (level == YK_SHED_STALE && (own.valid || own.busy)))
            continue;
        YK_TRY(YK_RESERVE(found->items, found->capacity, found->count + 1));
        found->items[found->count++] = own;
    }
    return YOKE_SUCCESS;
}

static yoke_status list_candidates(const yk_node *node, yk_shedding level, candidates *found) {
    const yk_operation *operation = node->operation;
    yoke_status status = YOKE_SUCCESS;
    for (uint32_t i = 0; i < operation->use_count && !status; i++) {
        const yk_use *use = &operation->uses[i];
        const yk_replica *replica = yk_replica_find(use->buffer, node->space);
        if (use->repeated || !replica || !replica->block->pages || replica->holds)
            continue;
        yk_intervals wanted = {0};
        status = yk_pages_wanted(yk_touches_of(operation), use, node->space, &wanted);
        if (!status)
            status = add_candidates(node, use, level, &wanted, found);
        yk_intervals_clear(&wanted);
    }
    return status;
}

static int by_last_use(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if (a->busy != b->busy)
        return a->busy - b->busy;
    if (a->latest != b->latest)
        return a->latest < b->latest ? -1 : 1;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

/* Its bytes stay valid until its pages go, so a command that comes for them meanwhile is served. */
static yoke_status shed(candidate *chosen, const yk_command *consumer, bool *freed, bool *coming) {
    yk_replica *replica = chosen->replica;
    YK_TRY(yk_save(replica, chosen->begin, chosen->end, consumer));
    YK_TRY(survey(chosen));
    YK_TRY(yk_failure_raise(consumer->scheduler->broken));
    *(chosen->busy ? coming : freed) = true;
    if (chosen->busy)
        return YOKE_SUCCESS;
    replica->space->worker->counters[YOKE_COUNTER_EVICTIONS] += chosen->valid;
    if (chosen->valid)
        yk_coherence_drop(replica, chosen->begin, chosen->end);
    yk_buffer_note_change(replica->buffer);
    yk_pool_unback(replica->block, chosen->slab);
    return YOKE_SUCCESS;
}

yoke_status yk_shed(yk_node *node, yk_shedding level, size_t size, bool *freed, bool *coming) {
    candidates found = {0};
    yoke_status status = list_candidates(node, level, &found);
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, by_last_use);
    for (size_t i = 0, taken = 0; i < found.count && taken < size && !status; i++) {
        candidate *chosen = &found.items[i];
        /* Another thread may have held the replica while the driver took the last slab. */
        if (chosen->replica->holds)
            continue;
        taken += chosen->slab->end - chosen->slab->begin;
        status = shed(chosen, &node->command, freed, coming);
    }
    free(found.items);
    *coming &= !*freed;
    return status;
}
