#include "scheduler/route/node.h"

#include "scheduler/memory/coherence.h"

#include <string.h>

static bool is_task(const yk_operation *operation) {
    return operation->kind == YK_OPERATION_HOST_TASK || operation->kind == YK_OPERATION_NATIVE_TASK;
}

yoke_status yk_node_create(yk_scheduler *scheduler, const yk_command_type *type, size_t size,
                           yoke_queue *queue, yk_operation *operation, yk_node **created) {
    yk_command *command = NULL;
    YK_TRY(yk_command_create(scheduler, type, size, &command));
    yk_node *node = *created = yk_node_of(command);
    node->queue = queue;
    if (queue)
        queue->references++;
    if (!operation)
        return YOKE_SUCCESS;
    yk_operation_retain(operation);
    operation->waiting++;
    node->needs_values = true;
    node->operation = operation;
    node->eligible = operation->workers;
    command->name = operation->name;
    scheduler->tasks += is_task(operation);
    return YOKE_SUCCESS;
}

static yoke_status grow_after(yk_node *node) {
    const bool spilled = node->after_capacity > 1;
    yk_predecessor *after =
        reallocarray(spilled ? node->after : NULL, 4 * node->after_capacity, sizeof *after);
    if (!after)
        return yk_out_of_memory();
    if (!spilled)
        after[0] = node->first_after;
    node->after = after;
    node->after_capacity *= 4;
    return YOKE_SUCCESS;
}

void yk_node_after(yk_node *node, yk_command *predecessor, yk_need need) {
    if (!node->after_capacity) {
        node->after = &node->first_after;
        node->after_capacity = 1;
    } else if (node->after_count == node->after_capacity &&
               !yk_must(node->command.scheduler, grow_after(node))) {
        return;
    }
    node->after[node->after_count++] = (yk_predecessor){predecessor, need};
    predecessor->references++;
}

void yk_node_forget_after(yk_node *node) {
    for (size_t i = 0; i < node->after_count; i++)
        yk_command_release(node->after[i].command);
    if (node->after_capacity > 1)
        free(node->after);
    node->after_count = node->after_capacity = 0;
}

static yoke_status copy_launch(const yk_launch *original, yk_launch **copied) {
    const size_t size = original->value_count * sizeof(yk_value);
    yk_launch *copy = *copied = malloc(sizeof *copy + size);
    if (!copy)
        return yk_out_of_memory();
    *copy = *original;
    copy->values = memcpy(copy + 1, original->values, size);
    return YOKE_SUCCESS;
}

yoke_status yk_node_bind_values(yk_node *node) {
    yk_operation *operation = node->operation;
    if (operation->lent) {
        YK_TRY(copy_launch(&operation->launch, &node->launch));
    } else {
        operation->lent = true;
        operation->last.queue = NULL;
        operation->last.space = NULL;
        node->launch = &operation->launch;
    }
    if (node->settled)
        return YOKE_SUCCESS;
    yk_value *values = yk_values_of(node->launch);
    for (const yk_use *use = operation->uses; use < operation->uses + operation->use_count; use++) {
        values[use->value].memory =
            yk_replica_memory(yk_replica_find(use->buffer, node->space), use->origin);
        values[use->value].size = use->size;
    }
    return YOKE_SUCCESS;
}

static void return_values(yk_node *node) {
    yk_operation *operation = node->operation;
    operation->waiting--;
    node->needs_values = false;
    if (node->launch == &operation->launch)
        operation->lent = false;
    else
        free(node->launch);
    node->launch = NULL;
}

void yk_node_unsettle(const yk_node *node) {
    for (uint32_t i = 0; i < node->operation->use_count; i++)
        yk_buffer_note_change(node->operation->uses[i].buffer);
}

void yk_node_issued(yk_command *command) {
    yk_node *node = yk_node_of(command);
    if (node->kind->issued)
        node->kind->issued(node);
    if (command->failure)
        yk_node_unsettle(node);
    return_values(node);
}

yoke_status yk_node_usable_workers(const yk_node *node, uint64_t *workers) {
    const yk_scheduler *scheduler = node->command.scheduler;
    *workers = node->eligible & ~scheduler->lost_workers;
    if (*workers)
        return YOKE_SUCCESS;
    yk_failure_raise(yk_first_worker(scheduler, node->eligible)->lost);
    return YOKE_ERROR_DEVICE_LOST;
}

yoke_status yk_node_assign_first(yk_node *node) {
    uint64_t workers = 0;
    YK_TRY(yk_node_usable_workers(node, &workers));
    yk_node_assign(node, yk_first_of(&node->queue->list, workers));
    return YOKE_SUCCESS;
}

void yk_node_park(yk_node *node, yk_command *other, bool *later) {
    yk_command_await(&node->command, other, YK_DONE, YK_NEED_ORDER);
    yk_command_unblock(&node->command);
    *later = true;
}

static void note_failure(const yk_node *node) {
    const yk_command *command = &node->command;
    yoke_queue *queue = node->queue;
    if (node->refused)
        return;
    command->scheduler->failed_commands++;
    if (command->worker)
        command->worker->counters[YOKE_COUNTER_FAILED_COMMANDS]++;
    if (node->silent)
        return;
    yk_backlog_add(&queue->unreported, command->failure);
    if (queue->last_ordered.id == command->id)
        queue->order_failure = yk_failure_retain(command->failure);
    if (node->event) {
        node->event->queue = queue;
        node->event->report_epoch = queue->report_epoch;
        queue->references++;
    }
}

static void leave_queue(yk_node *node) {
    yoke_queue *queue = node->queue;
    const bool was_first = node == TAILQ_FIRST(&queue->nodes);
    TAILQ_REMOVE(&queue->nodes, node, queue_link);
    if (node->command.failure)
        note_failure(node);
    yk_node *first = TAILQ_FIRST(&queue->nodes);
    if (was_first && first && first->is_mark)
        yk_command_unblock(&first->command);
}

static void tell_event(const yk_node *node) {
    const yk_command *command = &node->command;
    yoke_event *event = node->event;
    event->node = NULL;
    event->failure = command->failure ? yk_failure_retain(command->failure) : NULL;
    event->worker = command->worker;
    event->start_ns = command->start_ns;
    event->duration_ns = command->duration_ns;
    event->on_device = command->timeline;
}

static void tell_parent(const yk_node *node) {
    yk_command *parent = &node->parent->command;
    yk_command_inherit(parent, node->command.failure, YK_NEED_RESULT);
    if (node->operation && node->operation->kind != YK_OPERATION_HOST_TASK)
        parent->duration_ns = node->operation->passing
                                  ? parent->duration_ns + node->command.duration_ns
                                  : YK_MAX(parent->duration_ns, node->command.duration_ns);
    if (!parent->start_ns || (node->command.start_ns && node->command.start_ns < parent->start_ns))
        parent->start_ns = node->command.start_ns;
    node->parent->children--;
    if (node->parent->counts_children)
        yk_command_unblock(parent);
}

void yk_node_end(yk_command *command) {
    yk_node *node = yk_node_of(command);
    yk_operation *operation = node->operation;
    for (uint32_t i = 0; command->failure && node->space && i < operation->access_count; i++)
        yk_coherence_fail(&operation->accesses[i], node->space, command);
    if (node->bound && node->kind->end)
        node->kind->end(node);
    if (node->expanded && node->kind->end_expanded)
        node->kind->end_expanded(node);
    if (node->needs_values)
        return_values(node);
    if (node->position)
        leave_queue(node);
    else if (operation && operation->kind == YK_OPERATION_WRITE_BACK)
        yk_report_at_close(command->scheduler, command->failure);
    if (node->event)
        tell_event(node);
    if (node->parent)
        tell_parent(node);
    if (operation) {
        command->scheduler->tasks -= is_task(operation);
        yk_operation_release(operation);
    }
    if (node->queue)
        yk_queue_unreference(node->queue);
}
