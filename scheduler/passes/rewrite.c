#include "scheduler/passes/rewrite.h"

#include "scheduler/passes/joining.h"

/* In the order in which they run: fused launches can be merged, and both can start early. */
static const struct {
    yk_rewrite rewrite;
    yk_rewriter *run;
} passes[] = {{YK_REWRITE_FUSE, yk_pass_fuse},
              {YK_REWRITE_MERGE, yk_pass_merge},
              {YK_REWRITE_EARLY, yk_pass_early}};

/* `graph` is empty until a pass has changed something. */
static yoke_status run_pass(yk_rewriter *pass, yk_rewriting *state, const yk_dag *original,
                            yk_dag *graph) {
    yk_dag made = {0};
    state->changed = false;
    YK_TRY(yk_dag_link(graph));
    const yoke_status status = pass(state, graph->count ? graph : original, &made);
    yk_dag_clear(state->changed ? graph : &made);
    if (state->changed)
        *graph = made;
    return status;
}

yoke_status yk_rewrite_nest(const yk_operation *original, unsigned rewrites, bool *pending,
                            yk_operation **rewritten) {
    yk_rewriting state = {.worker = original->nest->worker};
    yk_dag graph = {0};
    yoke_status status = YOKE_SUCCESS;
    *rewritten = NULL;
    for (size_t i = 0; i < YK_COUNT(passes) && !status && !state.pending; i++) {
        if (rewrites >> passes[i].rewrite & 1)
            status = run_pass(passes[i].run, &state, &original->nest->graph, &graph);
    }
    if (!status && !state.pending && graph.count)
        status = yk_nest_create_like(&graph, original, rewritten);
    yk_dag_clear(&graph);
    *pending = state.pending;
    return status;
}

bool yk_rewrite_refresh(yk_operation *rewritten) {
    yk_nest *nest = rewritten->nest;
    nest->serial = ++rewritten->scheduler->last_id;
    for (size_t i = 0; i < nest->graph.count; i++) {
        yk_operation *step = nest->graph.steps[i].operation;
        if (step->nest && !yk_rewrite_refresh(step))
            return false;
    }
    if (!nest->joint)
        return true;
    return yk_is_merged(rewritten) ? yk_merged_refresh(rewritten) : yk_fused_refresh(rewritten);
}
