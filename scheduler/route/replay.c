/* The node that runs a nest. It goes to the driver whole unless its steps could fare differently:
 * step by step they can evict in between, and a failure reaches only those that depend on it. */
#include "scheduler/execute/streams.h"
#include "scheduler/execute/worker.h"
#include "scheduler/memory/coherence.h"
#include "scheduler/route/kinds.h"
#include "scheduler/route/ways.h"

typedef struct graph_node {
    yk_node node;
    yk_pick pick;
    yk_graph_run run;
    yk_tally tally;
    yk_cleanup cleanup;
} graph_node;

static bool input_may_fail(const yk_access *access, const yk_worker *worker) {
    for (const yk_replica *replica = access->buffer->replicas; replica; replica = replica->next) {
        if (!yk_intervals_meet(&replica->valid, access->begin, access->end))
            continue;
        YK_EACH_SEGMENT (segment, &replica->usage, access->begin, access->end) {
            const yk_command *writer = yk_live(segment->writer);
            if (writer && yk_may_fail(writer, worker))
                return true;
        }
    }
    return yk_access_poison(access);
}

static bool can_run_whole(const yk_node *node) {
    const yk_operation *operation = node->operation;
    const yk_nest *nest = operation->nest;
    if (!nest->worker || nest->worker->lost)
        return false;
    for (size_t i = 0; i < node->after_count; i++) {
        const yk_command *before = node->after[i].command;
        if (before->failure || (node->after[i].need == YK_NEED_DATA && before->stage != YK_DONE &&
                                yk_may_fail(before, nest->worker)))
            return false;
    }
    if (node->settled)
        return true;
    for (uint32_t i = 0; i < operation->access_count; i++) {
        if (operation->accesses[i].reads && input_may_fail(&operation->accesses[i], nest->worker))
            return false;
    }
    return !yk_operation_check_fit(operation, nest->worker->space);
}

static void expand_to(yk_node *node, yk_operation *steps) {
    node->expansion = steps;
    yk_operation_retain(steps);
}

/* Returns whether the node is to wait. One that was just submitted has been prepared for. */
static bool pick_way(graph_node *running, bool *later) {
    yk_node *node = &running->node;
    yk_operation *nest = node->operation;
    const yk_lineage *lineage = nest->nest->ways->lineage;
    if (node->unplaced) {
        yk_ways_prepare(nest);
        node->settled &= !nest->lent && nest->last.space &&
                         yk_buffers_are_unchanged(nest, node->command.scheduler);
    }
    running->pick = yk_ways_pick(nest);
    yk_command *behind = yk_live(lineage->runs[lineage->run_count % YK_RUNS_AHEAD]);
    if (behind && yk_ways_are_paced(nest, &running->pick))
        yk_node_park(node, behind, later);
    return *later;
}

static yoke_status locate(yk_node *node, bool *later) {
    graph_node *running = (graph_node *)node;
    yk_operation *nest = node->operation;
    if (yk_is_merged(nest) && !nest->nest->ways)
        YK_TRY(yk_ways_attach(nest, NULL));
    if (nest->nest->ways && pick_way(running, later))
        return YOKE_SUCCESS;
    if (!nest->nest->ways || !can_run_whole(node)) {
        expand_to(node, nest);
    } else if (running->pick.whole) {
        yk_node_assign(node, nest->nest->worker);
    } else {
        yk_ways_take(nest, &running->pick, &node->command);
        expand_to(node, yk_way_nest(nest, running->pick.set));
    }
    return YOKE_SUCCESS;
}

static yk_driver_graph *driver_graph_of(const graph_node *running) {
    return &running->node.operation->nest->ways->lineage->graphs[running->pick.set];
}

static yoke_status issue(yk_command *command, yk_stream *stream) {
    graph_node *running = (graph_node *)command;
    return yk_driver_graph_issue(driver_graph_of(running), running->node.launch, stream,
                                 &running->run);
}

static yoke_status bind(yk_node *node) {
    static const yk_work work = {"replay", issue, NULL};
    graph_node *running = (graph_node *)node;
    yk_command *command = &node->command;
    yk_ways *ways = node->operation->nest->ways;
    yk_way *way = &ways->ways[running->pick.set];
    YK_TRY(yk_node_bind_values(node));
    command->work = &work;
    command->timed |= running->pick.side != YK_SIDE_NEITHER;
    command->alone |= running->pick.side != YK_SIDE_NEITHER;
    yk_ways_take(node->operation, &running->pick, command);
    way->issuing++;
    ways->binding += !node->settled;
    running->run = (yk_graph_run){yk_way_nest(node->operation, running->pick.set), way->choices,
                                  command->worker, .binding = ways->binding};
    running->tally = running->run.nest->nest->tally;
    yk_driver_graph *kept = driver_graph_of(running);
    yk_command *previous = yk_live(kept->last_run);
    if (previous)
        yk_node_after(node, previous, YK_NEED_ORDER);
    kept->last_run = yk_ref_to(command);
    return YOKE_SUCCESS;
}

static void issued(yk_node *node) {
    node->operation->nest->ways->ways[((graph_node *)node)->pick.set].issuing--;
}

static void choose_timeline(yk_node *node, const yk_predecessor *before, size_t count) {
    yk_choose_stream(&node->command, before, count, YK_WEIGHT_BRIEF);
}

static void destroy_replaced(yk_cleanup *cleanup) {
    graph_node *ended = YK_OWNER(cleanup, graph_node, cleanup);
    yk_command *command = &ended->node.command;
    yk_unlock(command->scheduler);
    command->worker->backend->graph_destroy(ended->run.replaced);
    yk_lock(command->scheduler);
    yk_command_release(command);
}

static void end(yk_node *node) {
    graph_node *ended = (graph_node *)node;
    yk_command *command = &node->command;
    if (!command->failure) {
        command->worker->counters[YOKE_COUNTER_GRAPH_LAUNCHES] += ended->run.as_graph;
        ended->tally.rewritten[YK_REWRITE_EARLY] *= ended->run.as_graph;
        yk_tally_count(&ended->tally, command->worker);
    }
    if (ended->pick.side != YK_SIDE_NEITHER)
        yk_ways_report(node->operation, &ended->pick, command->failure ? 0 : command->duration_ns);
    if (ended->run.replaced) {
        command->references++;
        ended->cleanup.run = destroy_replaced;
        yk_cleanup_add(command->scheduler, &ended->cleanup);
    }
}

const yk_node_kind yk_graph_kind = {sizeof(graph_node), locate, bind,
                                    choose_timeline,    issued, .end = end};
