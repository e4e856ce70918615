/* Queues: which devices a command may use, the order of its pointers, and its failures. */
#ifndef YK_QUEUE_H
#define YK_QUEUE_H

#include "scheduler/scheduler.h"

/* How the queue's launches have been split so far. */
typedef struct yk_split_history {
    double shares[YOKE_MAX_DEVICES]; /* By worker; all 0 before the first. */
    yk_ref recent[2];                /* The older first. */
} yk_split_history;

struct yoke_queue {
    /* Constant. */
    yk_scheduler *scheduler;
    uint64_t workers;
    size_t worker_count;
    yk_lane *foreign_lane;

    size_t handles;       /* The application's and its recordings'. */
    size_t references;    /* One for all handles, and one for each command's slot. */
    yk_commands commands; /* Unfinished, by position. */
    uint64_t positions;
    yk_command *last_ordered; /* Retained. */
    uint64_t report_epoch;    /* Rises when all are reported. */
    size_t fixed_buffers;     /* Dealt to its devices in turn, for reproducible placement. */
    struct yoke_recording *_Atomic recording;
    yk_split_history split;
    yk_backlog unreported;
    LIST_ENTRY(yoke_queue) link;
    yk_worker *order[]; /* As the selector gave them. */
};

/* The lane for the kernels of a command that has its worker. */
static inline yk_lane *yk_compute_lane(const yk_command *command) {
    yk_lane *foreign = command->queue ? command->queue->foreign_lane : NULL;
    return foreign && foreign->worker == command->worker ? foreign
                                                         : &command->worker->lanes[YK_LANE_COMPUTE];
}

/* The first of these workers in the selector's order, or else the one with the lowest bit. */
yk_worker *yk_queue_first_of(const yoke_queue *queue, uint64_t workers);

/* Makes waiting for its queue wait for the command. */
void yk_queue_append(yk_command *command);

/* Makes the queue's next ordered command follow this one. */
void yk_queue_order_after(yk_command *command);

/* The command has finished. */
void yk_queue_remove(yk_command *command);

/* Whether the command's failure is one that the application has not been told of. */
bool yk_unreported(const yk_command *command);

/* Returns a finished command's status, which then counts as reported. */
yoke_status yk_command_report(yk_command *command);

/* An admitted command that finishes after all that are in the queue; the caller gets a reference.
 */
yoke_status yk_queue_add_marker(yoke_queue *queue, yk_command **created);

void yk_queue_drop_handle(yoke_queue *queue);
void yk_queue_unreference(yoke_queue *queue);

/* A failure that is not reported, of any queue that there is or was. */
yoke_status yk_queues_report_all(yk_scheduler *scheduler);

void yk_queues_destroy(yk_scheduler *scheduler);

#endif
