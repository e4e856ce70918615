/* Most launches of a time loop would change no map: the same operation has just run, its buffers
 * are as it left them, and its node is still in the open part of its timeline, where nothing can
 * tell it from a second run (execute/timeline.h). Then that node stands for this run too. */
#ifndef YK_REPEAT_H
#define YK_REPEAT_H

#include "scheduler/execute/issue.h"
#include "scheduler/route/queue.h"

static inline bool yk_order_is_in_timeline(const yoke_queue *queue, const yk_timeline *timeline) {
    const yk_command *last = yk_live(queue->last_ordered);
    return last && last->timeline == timeline && last->stage == YK_ISSUED && !last->parts &&
           !last->failure;
}

/* For a submission without events. */
static inline bool yk_can_repeat(const yoke_queue *queue, yk_operation *operation,
                                 const yk_scheduler *scheduler) {
    const yk_last_run *last = &operation->last;
    return last->queue == queue && !scheduler->broken &&
           yk_timeline_is_open(last->timeline, last->ticket) &&
           yk_buffers_are_unchanged(operation, scheduler) &&
           (!operation->ordered || yk_order_is_in_timeline(queue, last->timeline));
}

/* Returns the driver's status. Drops the lock. */
static inline yoke_status yk_repeat_launch(yk_operation *operation) {
    operation->waiting++;
    operation->lent = true;
    const yoke_status status =
        yk_issue_again(operation->last.timeline, &operation->launch, operation->items);
    operation->lent = false;
    operation->waiting--;
    return status;
}

#endif
