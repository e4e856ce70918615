/* The node that runs a nest. It goes to the driver whole unless its steps could fare differently:
 * step by step they can evict in between, and a failure reaches only those that depend on it. */
#include "scheduler/execute/streams.h"
#include "scheduler/execute/worker.h"
#include "scheduler/memory/coherence.h"
#include "scheduler/route/driver_graph.h"
#include "scheduler/route/kinds.h"
#include "scheduler/route/launch.h"

typedef struct graph_node {
    yk_node node;
    yk_graph_run run;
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
    if (!nest->driver_graph || nest->driver_graph->refused || nest->worker->lost)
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

static yoke_status locate(yk_node *node, bool *later) {
    (void)later;
    if (can_run_whole(node)) {
        yk_node_assign(node, node->operation->nest->worker);
    } else {
        node->expansion = node->operation;
        yk_operation_retain(node->expansion);
    }
    return YOKE_SUCCESS;
}

static yoke_status issue(yk_command *command, yk_stream *stream) {
    graph_node *running = (graph_node *)command;
    return yk_driver_graph_issue(running->node.operation->nest, running->node.launch, stream,
                                 &running->run);
}

static yoke_status choose_launches(yk_nest *nest) {
    nest->choices = calloc(nest->graph.count, sizeof *nest->choices);
    if (!nest->choices)
        return yk_out_of_memory();
    for (size_t i = 0; i < nest->graph.count; i++) {
        const yk_operation *step = nest->graph.steps[i].operation;
        if (step->kind != YK_OPERATION_LAUNCH)
            continue;
        yk_choose_launch(step, nest->worker, true, &nest->choices[i]);
        nest->launches++;
    }
    return YOKE_SUCCESS;
}

static yoke_status bind(yk_node *node) {
    static const yk_work work = {"replay", issue, NULL};
    yk_nest *nest = node->operation->nest;
    if (!nest->choices)
        YK_TRY(choose_launches(nest));
    YK_TRY(yk_node_bind_values(node));
    node->command.work = &work;
    ((graph_node *)node)->run.same_memory = node->settled;
    yk_command *previous = yk_live(nest->driver_graph->last_run);
    if (previous)
        yk_node_after(node, previous, YK_NEED_ORDER);
    nest->driver_graph->last_run = yk_ref_to(&node->command);
    return YOKE_SUCCESS;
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
        uint64_t *counters = command->worker->counters;
        counters[YOKE_COUNTER_GRAPH_LAUNCHES] += ended->run.as_graph;
        counters[YOKE_COUNTER_LAUNCHES] += node->operation->nest->launches;
        counters[YOKE_COUNTER_ITEMS] += node->operation->items;
    }
    if (ended->run.replaced) {
        command->references++;
        ended->cleanup.run = destroy_replaced;
        yk_cleanup_add(command->scheduler, &ended->cleanup);
    }
}

const yk_node_kind yk_graph_kind = {sizeof(graph_node), locate, bind, choose_timeline, .end = end};
