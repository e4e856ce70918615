/* The one way of an operation into the scheduler. Everything here may drop the lock. */
#ifndef YK_SUBMIT_H
#define YK_SUBMIT_H

#include "scheduler/route/node.h"

typedef struct yk_submission {
    const yoke_command_options *options; /* Its events, its priority, and whether it is timed. */
    /* The caller will wait for it and report its failure, so nothing is ordered after it. */
    bool blocking;
    /* The launch, which has one device, has already been refused, with this status and this
     * thread's message. */
    yoke_status failed;
    yk_node **node; /* If set, receives the node with a reference. */
} yk_submission;

/* Submits the operation, or refuses it and changes nothing. `queue` is NULL for the scheduler's
 * own. */
yoke_status yk_submit(yoke_queue *queue, yk_operation *operation, const yk_submission *how);

/* Refuses an operation that would wait for a hold which this thread has acquired. */
yoke_status yk_check_own_holds(const yk_operation *operation);

/* For a node that its caller has made. The first ties it to the options' events and its queue's
 * order. The second places it unless it is blocked; if that is refused, it ends as if empty. */
void yk_submit_follow(yk_node *node, const yk_submission *how);
yoke_status yk_submit_place(yk_node *node);

/* Makes the event that the options ask for, or gives NULL. */
yoke_status yk_submit_make_event(yk_scheduler *scheduler, const yoke_command_options *options,
                                 yoke_event **event);

/* An event that completes after all that is in the queue. */
yoke_status yk_submit_mark(yoke_queue *queue, yoke_event **created);

#endif
