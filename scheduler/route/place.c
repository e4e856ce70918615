#include "scheduler/route/place.h"

#include "core/base/message.h"
#include "scheduler/execute/worker.h"
#include "scheduler/graph/nest.h"
#include "scheduler/route/fetch.h"
#include "scheduler/route/hazards.h"
#include "scheduler/route/kinds.h"
#include "scheduler/route/order.h"
#include "scheduler/route/pieces.h"
#include "scheduler/route/placement.h"
#include "scheduler/route/residency.h"

static void place(yk_command *command) {
    yk_node *node = yk_node_of(command);
    bool later = false;
    /* The thread may be on its way out of a call that has failed, and a full pool refuses much. */
    yk_message saved;
    yk_message_save(&saved);
    const yoke_status status = yk_place_prepare(node, &later);
    if (status || !later) {
        yk_command_fail(command, status);
        yk_place_commit(node);
        yk_command_unblock(command);
    }
    yk_message_restore(&saved, YOKE_SUCCESS);
}

yoke_status yk_node_for(yoke_queue *queue, yk_operation *operation, yk_node **created) {
    static const yk_command_type type = {place, yk_node_issued, yk_node_end};
    static const yk_node_kind *const kinds[] = {[YK_OPERATION_EMPTY] = &yk_empty_kind,
                                                [YK_OPERATION_LAUNCH] = &yk_launch_kind,
                                                [YK_OPERATION_COPY] = &yk_copy_kind,
                                                [YK_OPERATION_FILL] = &yk_copy_kind,
                                                [YK_OPERATION_HOST_TASK] = &yk_host_task_kind,
                                                [YK_OPERATION_NATIVE_TASK] = &yk_native_task_kind,
                                                [YK_OPERATION_HOLD] = &yk_hold_kind,
                                                [YK_OPERATION_RESIZE] = &yk_resize_kind,
                                                [YK_OPERATION_WRITE_BACK] = &yk_write_back_kind,
                                                [YK_OPERATION_GRAPH] = &yk_graph_kind};
    const yk_node_kind *kind = kinds[operation->kind];
    YK_TRY(yk_node_create(operation->scheduler, &type, kind->size, queue, operation, created));
    (*created)->kind = kind;
    if (yk_several(operation->workers) && !queue->predicts && kind == &yk_launch_kind)
        yk_fix_worker(*created);
    return YOKE_SUCCESS;
}

/* Every step follows the node's events, and only an ordered one the queue's order. */
static void pass_on_predecessors(const yk_node *node, yk_node *child, yk_node **last_ordered) {
    const bool ordered = child->operation->ordered;
    /* The parts of one operation are not in each other's way. */
    *last_ordered = node->operation->kind == YK_OPERATION_GRAPH ? *last_ordered : NULL;
    for (size_t i = 0; i < node->after_count; i++) {
        if (node->after[i].need == YK_NEED_RESULT || (ordered && !*last_ordered))
            yk_node_after(child, node->after[i].command, node->after[i].need);
    }
    if (ordered && *last_ordered)
        yk_node_after(child, &(*last_ordered)->command, YK_NEED_DATA);
    *last_ordered = ordered ? child : *last_ordered;
}

static yoke_status add_children(yk_node *node, const yk_dag *graph, yk_node **children) {
    yk_node *last_ordered = NULL;
    for (size_t i = 0; i < graph->count; i++) {
        const yk_step *step = &graph->steps[i];
        YK_TRY(yk_node_for(node->queue, step->operation, &children[i]));
        yk_command *child = &children[i]->command;
        yk_node_adopt(node, children[i]);
        yk_order_enter(children[i], children[i]);
        children[i]->meant_for = step->meant_for;
        children[i]->eligible |= step->meant_for ? step->meant_for->bit : 0;
        child->priority = node->command.priority;
        child->timed = node->command.timed;
        child->alone = node->command.alone;
        pass_on_predecessors(node, children[i], &last_ordered);
        for (size_t edge = 0; edge < step->after_count; edge++)
            yk_command_await(child, &children[step->after[edge]]->command, YK_PLACED,
                             YK_NEED_ORDER);
        yk_command_await(&node->command, child, YK_PLACED, YK_NEED_ORDER);
        yk_command_unblock(child);
    }
    return YOKE_SUCCESS;
}

/* Makes each step of the node's expansion a node. The node keeps their place in the order: it is
 * placed when they all are, and finishes when they all have. */
static void expand(yk_node *node) {
    yk_scheduler *scheduler = node->command.scheduler;
    const yk_dag *graph = &node->expansion->nest->graph;
    yk_node **children = calloc(graph->count, sizeof *children);
    yk_must(scheduler, children ? add_children(node, graph, children) : yk_out_of_memory());
    free(children);
    yk_operation_release(node->expansion);
    node->expansion = NULL;
    node->expanded = true;
    yk_command_unblock(&node->command);
}

/* Returns whether the node has failed. The steps of a graph are judged one by one. */
static bool inherit_failures(yk_node *node) {
    const yk_operation *operation = node->operation;
    if (operation->kind == YK_OPERATION_GRAPH)
        return node->command.failure;
    for (size_t i = 0; i < node->after_count; i++)
        yk_command_inherit(&node->command, node->after[i].command->failure, node->after[i].need);
    for (uint32_t i = 0; !node->settled && i < operation->access_count; i++)
        yk_command_inherit(&node->command, yk_access_poison(&operation->accesses[i]), YK_NEED_DATA);
    return node->command.failure;
}

static yoke_status find_memory(yk_node *node, bool *later) {
    const yk_scheduler *scheduler = node->command.scheduler;
    const yoke_status status = yk_reside(node, later);
    if (status != YOKE_ERROR_OUT_OF_MEMORY || !node->kind->retreat || !node->space->worker ||
        scheduler->broken || yk_has_flag(scheduler, YOKE_RUNTIME_NO_EVICTION))
        return status;
    YK_TRY(node->kind->retreat(node, status));
    return node->expansion ? YOKE_SUCCESS : yk_reside(node, later);
}

static yoke_status find_place(yk_node *node, bool *later) {
    yk_command *command = &node->command;
    yk_operation *operation = node->operation;
    yk_worker *worker = command->worker;
    yk_space *space = node->space;
    command->worker = NULL;
    node->space = NULL;
    node->settled = operation->last.space && !operation->lent &&
                    yk_buffers_are_unchanged(operation, command->scheduler);
    if (command->scheduler->broken)
        return yk_failure_raise(command->scheduler->broken);
    if (node->expanded || inherit_failures(node))
        return YOKE_SUCCESS;
    /* Nodes that changed their devices while they wait for room could evict each other for ever. */
    if (node->first_in_line && worker && !worker->lost && operation->kind != YK_OPERATION_GRAPH) {
        command->worker = worker;
        node->space = space;
    } else {
        YK_TRY(node->kind->locate(node, later));
    }
    if (node->expansion) {
        expand(node);
        *later = true;
    }
    node->settled &= node->space == operation->last.space;
    if (*later || !node->space || node->settled || yk_is_resident(node))
        return YOKE_SUCCESS;
    YK_TRY(find_memory(node, later));
    if (node->expansion) {
        expand(node);
        *later = true;
    }
    if (!*later) /* Commands may have failed while the driver allocated. */
        inherit_failures(node);
    return YOKE_SUCCESS;
}

yoke_status yk_place_prepare(yk_node *node, bool *later) {
    for (;;) {
        const yoke_status status = find_place(node, later);
        yk_worker *worker = node->command.worker;
        if (status != YOKE_ERROR_DEVICE_LOST || !worker || worker->lost)
            return status;
        yk_worker_lose(worker); /* The node has not started, and may go elsewhere. */
    }
}

static void fetch_inputs(yk_node *node) {
    const yk_operation *operation = node->operation;
    for (uint32_t i = 0; i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        yk_replica *replica = yk_replica_find(access->buffer, node->space);
        if (access->reads && !yk_intervals_cover(&replica->valid, access->begin, access->end))
            yk_fetch(replica, access->begin, access->end, &node->command);
    }
}

static void note_accesses(const yk_node *node, yk_hazards *hazards) {
    yk_operation *operation = node->operation;
    for (uint32_t i = 0; i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        yk_replica *replica = yk_replica_find(access->buffer, node->space);
        yk_usage_note(&replica->usage, access->begin, access->end, access->reads, access->writes,
                      hazards);
        replica->last_use = node->command.id;
        if (access->writes && !node->settled)
            yk_coherence_write(replica, access->begin, access->end);
    }
    if (node->launch == &operation->launch) {
        operation->last.space = node->space;
        operation->last.epoch = node->command.scheduler->epoch;
    }
}

static void note_predecessors(yk_node *node, yk_hazards *hazards) {
    for (size_t i = 0; i < node->after_count; i++) {
        const yk_predecessor before = node->after[i];
        const yk_need need = node->refused ? YK_NEED_ORDER : before.need;
        yk_hazards_add(hazards, yk_ref_to(before.command), need);
        if (node->reads_at_issue)
            yk_command_await(&node->command, before.command, YK_DONE, need);
    }
    yk_node_forget_after(node);
}

/* A node that has failed by now takes no memory, and poisons what it was to write. */
static void give_up(yk_node *node) {
    const yk_operation *operation = node->operation;
    node->space = NULL;
    for (uint32_t i = 0; !node->expanded && i < operation->access_count; i++)
        yk_coherence_poison(&operation->accesses[i], node->command.failure);
}

void yk_place_commit(yk_node *node) {
    yk_command *command = &node->command;
    if (node->space && !command->failure) {
        if (node->kind->bind)
            yk_command_fail(command, node->kind->bind(node));
        node->bound = !command->failure;
    }
    if (node->bound && !node->settled)
        fetch_inputs(node);
    else if (command->failure)
        give_up(node);
    yk_hazards hazards = yk_hazards_begin(command, yk_join_users);
    if (node->after_count)
        note_predecessors(node, &hazards);
    if (node->bound)
        note_accesses(node, &hazards);
    yk_hazards_end(&hazards);
    if (node->bound && node->kind->choose_timeline)
        node->kind->choose_timeline(node, hazards.items, hazards.count);
    yk_hazards_follow(&hazards);
    if (node->bound && node->operation->passing)
        yk_piece_write_back(node);
    /* While it waits on the host, an earlier launch that is repeated would overtake it. */
    if (command->blockers > 1 || command->doubtful)
        yk_node_unsettle(node);
    command->blockers += node->children;
    node->counts_children = true;
    yk_order_leave(node);
}

void yk_place_waiting(yk_scheduler *scheduler) {
    if (scheduler->starved)
        yk_retry_starved(scheduler);
    if (scheduler->tentative)
        yk_fill_windows(scheduler);
}
