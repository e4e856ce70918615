/* Queues and events: which devices a command may use, the order of its pointers, and how the
 * application learns of its end. */
#ifndef YK_QUEUE_H
#define YK_QUEUE_H

#include "scheduler/operation/operation.h"

struct yoke_queue {
    struct yoke_recording *_Atomic recording;
    yk_timeline *foreign; /* The application's own stream, if it gave one. */
    yk_worker *leader;    /* If it predicts, and has one (helpers.h). */
    size_t references;    /* One for all handles, and one for each node and each failed event. */
    uint64_t positions;
    TAILQ_HEAD(, yk_node) nodes; /* Unfinished, by position. */
    yk_worker_list list;

    yk_ref last_ordered;
    /* The failure with which that one has finished, until it is reported. */
    yk_failure *order_failure;
    size_t handles;        /* The application's and its recordings'. */
    uint64_t report_epoch; /* Rises when all failures are reported. */
    size_t fixed_buffers;  /* Dealt to its devices in turn, for reproducible placement. */
    bool predicts;         /* It places launches by their predicted times. */
    struct yk_team *team;  /* From malloc, if it is a job's. */
    /* From malloc, once it has several devices to choose from (shares.c, homes.c). */
    struct yk_split_history *split;
    struct yk_step_graph *step;
    yk_backlog unreported;
    LIST_ENTRY(yoke_queue) link;
};

/* A handle: it names a node until that finishes, and then keeps how it ended. */
struct yoke_event {
    yk_scheduler *scheduler;
    struct yk_node *node;
    yk_failure *failure;
    yoke_queue *queue;     /* Referenced, if the failure is one for it to report... */
    uint64_t report_epoch; /* ...and its epoch then. */
    uint64_t id;           /* The node's. */
    yk_worker *worker;
    uint64_t start_ns, duration_ns;
    bool asked_time, on_device;
    LIST_ENTRY(yoke_event) link;
};

void yk_queue_drop_handle(yoke_queue *queue);
void yk_queue_unreference(yoke_queue *queue);

/* Returns the queue's first failure that is not reported; they all count as reported then. */
yoke_status yk_queue_report(yoke_queue *queue);

/* A failure that is not reported, of any queue that there is or was. */
yoke_status yk_queues_report_all(yk_scheduler *scheduler);

/* Keeps a failure that no queue has for yoke_close. */
void yk_report_at_close(yk_scheduler *scheduler, yk_failure *failure);

/* The event has no node yet. */
yoke_status yk_event_create(yk_scheduler *scheduler, yoke_event **created);

/* Returns a finished event's status, which then counts as reported. */
yoke_status yk_event_report(yoke_event *event);

/* For an event that has no node. */
void yk_event_destroy(yoke_event *event);

/* Frees the queues and the events. Without the lock. */
void yk_queues_destroy(yk_scheduler *scheduler);

#endif
