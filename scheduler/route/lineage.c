#include "scheduler/route/lineage.h"

#include "core/device/target.h"
#include "scheduler/passes/rewrite.h"

#include <math.h>

/* A lineage's sizes may drift by this factor before its verdict is doubted. */
static const double drift_factor = 2;

static void destroy(yk_cleanup *cleanup) {
    yk_lineage *ended = YK_OWNER(cleanup, yk_lineage, cleanup);
    yk_unlock(ended->worker->scheduler);
    for (size_t i = 0; i < YK_REWRITE_SETS; i++)
        yk_driver_graph_clear(&ended->graphs[i], ended->worker->backend);
    yk_lock(ended->worker->scheduler);
    free(ended);
}

void yk_lineage_release(yk_lineage *lineage) {
    if (lineage && --lineage->references == 0)
        yk_cleanup_add(lineage->worker->scheduler, &lineage->cleanup);
}

/* The same in every run for one set of kernels, however often and in whichever order they come. */
static uint64_t hash_kernels(const yk_dag *graph) {
    uint64_t largest[64] = {0};
    for (size_t i = 0; i < graph->count; i++) {
        const yk_operation *step = graph->steps[i].operation;
        const uint64_t identity = yk_may_rewrite(step) ? yk_entry_of(step)->variant->identity : 0;
        uint64_t *place = &largest[identity % YK_COUNT(largest)];
        *place = YK_MAX(*place, identity);
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < YK_COUNT(largest); i++)
        hash += largest[i];
    return hash;
}

static yk_key make_key(const yk_lineage *lineage, const yk_dag *graph) {
    size_t roots = 0;
    for (size_t i = 0; i < graph->count; i++)
        roots += !graph->steps[i].after_count;
    const double sizes[] = {lineage->mean_items, (double)graph->count, (double)roots};
    yk_key key = {0};
    yk_key_add_integer(&key, lineage->kernels);
    for (size_t i = 0; i < YK_COUNT(sizes); i++)
        yk_key_add_integer(&key, (uint64_t)ilogb(sizes[i] + 1));
    yk_key_add_text(&key, lineage->worker->backend->name);
    yk_key_add_text(&key, yk_target_string(lineage->worker->device->description, "name"));
    return key;
}

static void adopt(yk_lineage *lineage, const yk_nest *nest) {
    if (nest->joint || !yk_rewrites_on(nest->worker))
        return;
    const uint64_t kernels = hash_kernels(&nest->graph);
    const double items = (double)nest->tally.items / (double)nest->graph.count;
    if (kernels == lineage->kernels && items <= lineage->mean_items * drift_factor &&
        lineage->mean_items <= items * drift_factor)
        return;
    lineage->kernels = kernels;
    lineage->mean_items = items;
    lineage->key = make_key(lineage, &nest->graph);
    lineage->generation++;
    lineage->submissions = lineage->plannings = 0;
    memset(lineage->learning_runs + 1, 0, sizeof lineage->learning_runs - sizeof(unsigned));
    yk_contest_start(&lineage->contest, 0, kernels ? YK_REWRITE_SETS - 1 : 0);
}

yoke_status yk_lineage_join(const yk_nest *nest, yk_lineage *earlier, yk_lineage **lineage) {
    yk_lineage *joined = earlier && earlier->worker == nest->worker ? earlier : NULL;
    if (!joined) {
        joined = calloc(1, sizeof *joined);
        if (!joined)
            return yk_out_of_memory();
        joined->worker = nest->worker;
        joined->cleanup.run = destroy;
    }
    joined->references++;
    adopt(joined, nest);
    *lineage = joined;
    return YOKE_SUCCESS;
}

void yk_lineage_consult(yk_lineage *lineage) {
    yk_scheduler *scheduler = lineage->worker->scheduler;
    const yk_key key = lineage->key;
    unsigned kept = 0;
    if (!lineage->contest.untried) {
        yk_verdicts_add(scheduler->verdicts, key, lineage->contest.kept);
        return;
    }
    if (!yk_verdicts_find(scheduler->verdicts, key, &kept)) {
        if (scheduler->runtime->options.tuning != YOKE_TUNING_FROZEN)
            return;
        yk_unlock(scheduler);
        kept = yk_verdicts_read(scheduler->verdicts, key) % YK_REWRITE_SETS;
        yk_lock(scheduler);
        yk_verdicts_add(scheduler->verdicts, key, kept);
    }
    yk_contest_start(&lineage->contest, kept, 0);
}
