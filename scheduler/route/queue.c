#include "scheduler/route/queue.h"

#include "scheduler/policy/placement/step.h"

static void forget_order_failure(yoke_queue *queue) {
    yk_failure_release(queue->order_failure);
    queue->order_failure = NULL;
}

void yk_report_at_close(yk_scheduler *scheduler, yk_failure *failure) {
    if (failure && !scheduler->unreported)
        scheduler->unreported = yk_failure_retain(failure);
}

static void destroy(yoke_queue *queue) {
    forget_order_failure(queue);
    yk_backlog_clear(&queue->unreported);
    free(queue->team);
    free(queue->split);
    yk_step_graph_destroy(queue->step);
    free(queue);
}

void yk_queue_unreference(yoke_queue *queue) {
    if (--queue->references)
        return;
    yk_report_at_close(queue->list.scheduler, yk_backlog_first(&queue->unreported));
    for (size_t i = 0; queue->predicts && i < queue->list.count; i++)
        queue->list.order[i]->load.queues--;
    if (queue->leader)
        queue->leader->load.leads--;
    LIST_REMOVE(queue, link);
    destroy(queue);
}

void yk_queue_drop_handle(yoke_queue *queue) {
    if (--queue->handles == 0)
        yk_queue_unreference(queue);
}

yoke_status yk_queue_report(yoke_queue *queue) {
    if (!queue->unreported.count)
        return YOKE_SUCCESS;
    const yoke_status status = yk_failure_raise(yk_backlog_first(&queue->unreported));
    yk_backlog_clear(&queue->unreported);
    forget_order_failure(queue);
    queue->report_epoch++;
    return status;
}

yoke_status yk_queues_report_all(yk_scheduler *scheduler) {
    yoke_queue *queue = NULL;
    LIST_FOREACH (queue, &scheduler->queues, link)
        YK_TRY(yk_queue_report(queue));
    return yk_failure_raise(scheduler->unreported);
}

yoke_status yk_event_create(yk_scheduler *scheduler, yoke_event **created) {
    yoke_event *event = malloc(sizeof *event);
    if (!event)
        return yk_out_of_memory();
    *event = (yoke_event){.scheduler = scheduler};
    LIST_INSERT_HEAD(&scheduler->events, event, link);
    *created = event;
    return YOKE_SUCCESS;
}

yoke_status yk_event_report(yoke_event *event) {
    yoke_queue *queue = event->queue;
    if (queue && event->report_epoch == queue->report_epoch) {
        yk_backlog_remove(&queue->unreported, event->failure);
        if (queue->last_ordered.id == event->id)
            forget_order_failure(queue);
    }
    event->queue = NULL;
    if (queue)
        yk_queue_unreference(queue);
    return yk_failure_raise(event->failure);
}

void yk_event_destroy(yoke_event *event) {
    if (event->queue)
        yk_queue_unreference(event->queue);
    yk_failure_release(event->failure);
    LIST_REMOVE(event, link);
    free(event);
}

void yk_queues_destroy(yk_scheduler *scheduler) {
    for (yoke_event *event = LIST_FIRST(&scheduler->events), *next = NULL; event; event = next) {
        next = LIST_NEXT(event, link);
        yk_failure_release(event->failure);
        free(event);
    }
    for (yoke_queue *queue = LIST_FIRST(&scheduler->queues), *next = NULL; queue; queue = next) {
        next = LIST_NEXT(queue, link);
        destroy(queue);
    }
}
