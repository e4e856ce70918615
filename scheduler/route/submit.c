#include "scheduler/route/submit.h"

#include "scheduler/execute/issue.h"
#include "scheduler/passes/passes.h"
#include "scheduler/route/hold.h"
#include "scheduler/route/order.h"
#include "scheduler/route/place.h"

static const yoke_hold *own_hold(yk_ref ref) {
    const yoke_hold *hold = (const yoke_hold *)yk_live(ref);
    return hold && !hold->released && pthread_equal(hold->thread, pthread_self()) ? hold : NULL;
}

static const yoke_hold *find_own_hold(const yk_access *access) {
    YK_EACH_SEGMENT (segment, &access->buffer->held, access->begin, access->end) {
        const yoke_hold *hold = own_hold(segment->writer);
        for (size_t i = 0; !hold && access->writes && i < segment->readers.count; i++)
            hold = own_hold(segment->readers.items[i]);
        if (hold)
            return hold;
    }
    return NULL;
}

yoke_status yk_check_own_holds(const yk_operation *operation) {
    for (uint32_t i = 0; i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        const yoke_hold *hold = access->buffer->blocking_holds ? find_own_hold(access) : NULL;
        if (hold)
            return yoke_fail(YOKE_ERROR_STATE,
                             "%s: this thread has acquired bytes %zu to %zu of the buffer; release "
                             "them first, with yoke_hold_release",
                             operation->name, hold->external.begin, hold->external.end);
    }
    return YOKE_SUCCESS;
}

/* What the application put into its own stream comes before a node that may run outside it. */
static void follow_foreign_stream(yk_node *node) {
    static const yk_command_type type = {0};
    yk_scheduler *scheduler = node->command.scheduler;
    yk_command *fence = NULL;
    if (node->operation->kind == YK_OPERATION_LAUNCH ||
        node->operation->kind == YK_OPERATION_NATIVE_TASK ||
        !yk_must(scheduler, yk_command_create(scheduler, &type, sizeof *fence, &fence)))
        return;
    fence->name = "native stream";
    fence->timeline = node->queue->foreign;
    fence->worker = fence->timeline->worker;
    fence->stage = YK_PLACED;
    yk_node_after(node, fence, YK_NEED_RESULT);
    yk_command_unblock(fence);
}

/* Memory behind pointers has no poison, so a failure passes down the queue's order until it is
 * reported. A blocking read takes nothing from such memory. */
static void follow_queue_order(yk_node *node, bool blocking) {
    yoke_queue *queue = node->queue;
    const bool only_reads = blocking && !node->operation->accesses[0].writes;
    const yk_need need = only_reads ? YK_NEED_ORDER : YK_NEED_DATA;
    yk_command *last = yk_live(queue->last_ordered);
    if (last)
        yk_node_after(node, last, need);
    yk_command_inherit(&node->command, queue->order_failure, need);
    if (blocking)
        return;
    if (queue->order_failure)
        yk_failure_release(queue->order_failure);
    queue->order_failure = NULL;
    queue->last_ordered = yk_ref_to(&node->command);
}

void yk_submit_follow(yk_node *node, const yk_submission *how) {
    const yoke_command_options *options = how->options;
    const yk_operation *operation = node->operation;
    yk_command *command = &node->command;
    command->priority = options->priority;
    for (size_t i = 0; i < options->wait_count; i++) {
        const yoke_event *event = options->wait[i];
        if (event && event->node)
            yk_node_after(node, &event->node->command, YK_NEED_RESULT);
        else if (event)
            yk_command_inherit(command, event->failure, YK_NEED_RESULT);
    }
    if (node->queue && node->queue->foreign)
        follow_foreign_stream(node);
    if (node->queue && operation->ordered)
        follow_queue_order(node, how->blocking);
    for (size_t i = 0; i < node->after_count; i++)
        yk_command_await(command, node->after[i].command, YK_PLACED, YK_NEED_ORDER);
    for (uint32_t i = 0; i < operation->pointer_count; i++) {
        yk_allocation *allocation = operation->pointers[i].allocation;
        if (allocation)
            yk_must(command->scheduler, yk_refs_add(&allocation->users, yk_ref_to(command)));
    }
}

/* A failure of the node before it must still reach the next one in the queue's order. */
static void leave_queue_order(const yk_node *node) {
    yoke_queue *queue = node->queue;
    for (size_t i = 0; i < node->after_count; i++) {
        if (node->after[i].need == YK_NEED_DATA && queue->last_ordered.id == node->command.id)
            queue->last_ordered = yk_ref_to(node->after[i].command);
    }
}

static yoke_status refuse(yk_node *node, yoke_status status) {
    yk_command *command = &node->command;
    leave_queue_order(node);
    yk_within(status, "%s", command->name);
    yk_failure_release(command->failure);
    command->failure = NULL;
    command->worker = NULL;
    node->space = NULL;
    node->refused = node->silent = true;
    yk_place_commit(node);
    yk_command_unblock(command);
    return status;
}

yoke_status yk_submit_place(yk_node *node) {
    yk_command *command = &node->command;
    if (command->blockers > 1 || yk_order_contested(node->operation))
        yk_order_enter(node, node);
    if (command->blockers > 1) {
        yk_command_unblock(command);
        return YOKE_SUCCESS;
    }
    bool later = false;
    const yoke_status status = yk_place_prepare(node, &later);
    if (status)
        return refuse(node, status);
    if (later) {
        yk_order_enter(node, node);
    } else {
        yk_place_commit(node);
        yk_command_start(command);
    }
    return YOKE_SUCCESS;
}

yoke_status yk_submit_make_event(yk_scheduler *scheduler, const yoke_command_options *options,
                                 yoke_event **event) {
    *event = NULL;
    if (!options->event)
        return YOKE_SUCCESS;
    YK_TRY(yk_event_create(scheduler, event));
    (*event)->asked_time = options->flags & YOKE_COMMAND_TIMED;
    return YOKE_SUCCESS;
}

static void take_options(yk_node *node, const yk_submission *how, yoke_event *event) {
    yk_command *command = &node->command;
    if (node->queue)
        yk_node_enlist(node);
    if (event) {
        yk_node_give_event(node, event);
        command->timed |= event->asked_time;
        command->alone = event->asked_time;
    }
    command->wants_mark = event || how->blocking;
    node->silent = how->blocking;
    if (how->node) {
        *how->node = node;
        command->references++;
    }
    if (how->failed) {
        command->worker = yk_first_worker(command->scheduler, node->operation->workers);
        yk_command_fail(command, how->failed);
    }
}

static yoke_status submit_node(yoke_queue *queue, yk_operation *operation,
                               const yk_submission *how) {
    yoke_event *event = NULL;
    yk_node *node = NULL;
    YK_TRY(yk_submit_make_event(operation->scheduler, how->options, &event));
    yoke_status status = yk_node_for(queue, operation, &node);
    if (!status) {
        take_options(node, how, event);
        yk_submit_follow(node, how);
        status = yk_submit_place(node);
    }
    if (status && node && how->node)
        yk_command_release(&node->command);
    if (status && node)
        node->event = NULL;
    if (event && status)
        yk_event_destroy(event);
    else if (event)
        *how->options->event = event;
    return status;
}

yoke_status yk_submit(yoke_queue *queue, yk_operation *operation, const yk_submission *how) {
    yk_operation *lowered = NULL;
    if (yk_may_need_lowering(operation) && queue && !how->failed)
        YK_TRY(yk_operation_lower(&queue->list, operation, &lowered));
    operation = lowered ? lowered : operation;
    yoke_status status = operation->scheduler->blocking_holds && queue
                             ? yk_check_own_holds(operation)
                             : YOKE_SUCCESS;
    if (!status)
        status = submit_node(queue, operation, how);
    if (lowered)
        yk_operation_release(lowered);
    return status;
}

static void place_mark(yk_command *command) {
    yk_node *mark = yk_node_of(command);
    yk_command_inherit(command, yk_backlog_first(&mark->queue->unreported), YK_NEED_RESULT);
    yk_command_reach(command, YK_PLACED);
    yk_command_unblock(command);
}

/* Its blocker is removed when it becomes the first of its queue. */
yoke_status yk_submit_mark(yoke_queue *queue, yoke_event **created) {
    static const yk_command_type type = {.place = place_mark, .end = yk_node_end};
    yk_scheduler *scheduler = queue->list.scheduler;
    yoke_event *event = NULL;
    yk_node *mark = NULL;
    YK_TRY(yk_event_create(scheduler, &event));
    const yoke_status status = yk_node_create(scheduler, &type, sizeof *mark, queue, NULL, &mark);
    if (status) {
        yk_event_destroy(event);
        return status;
    }
    mark->command.name = "mark";
    mark->is_mark = true;
    yk_node_give_event(mark, event);
    yk_node_enlist(mark);
    if (mark == TAILQ_FIRST(&queue->nodes))
        yk_command_unblock(&mark->command);
    for (yk_timeline *timeline = scheduler->timelines; timeline; timeline = timeline->next) {
        if (timeline->worker->bit & queue->list.workers)
            yk_timeline_flush(timeline);
    }
    *created = event;
    return YOKE_SUCCESS;
}
