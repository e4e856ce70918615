/* Recordings: requests as the application stated them, their operations, and the graph that the
 * passes have made of those. Each is made again only when what it comes from has changed. Every
 * function here may drop the scheduler's lock. */
#ifndef YK_RECORDING_H
#define YK_RECORDING_H

#include "scheduler/graph/dag.h"
#include "scheduler/route/queue.h"

typedef struct yk_recorded {
    yk_request request;      /* It owns its arguments, and keeps their buffers and its kernel. */
    yk_operation *operation; /* Retained. */
    int32_t priority;
    bool swapped; /* The request names other buffers than the operation. */
    bool shared;  /* Another recording, or a run of an earlier plan, may yet read the operation. */
    yk_operation *nest; /* That holds it in the plan, while that is current; or NULL. */
} yk_recorded;

struct yoke_recording {
    yoke_queue *queue;
    pthread_mutex_t lock; /* Taken before the scheduler's, to replay or change the steps. */
    yk_recorded *steps;
    size_t count, capacity;
    uint64_t current_at; /* The scheduler's `layout` at which all operations were current; or 0. */
    yk_dag plan;         /* What a replay submits... */
    bool planned;        /* ...unless a step has changed since. */
    LIST_ENTRY(yoke_recording) link;
};

/* The queue records from now on. */
yoke_status yk_recording_begin(yoke_queue *queue);

/* For an operation that is not remembered. Keeps the lock. */
yoke_status yk_recording_append(yoke_recording *recording, yk_operation *operation,
                                int32_t priority);

/* Turns the step's promises to overwrite a whole buffer into updates: all, or those whose buffers
 * have grown since the step was validated. Keeps the lock. */
void yk_recorded_withdraw_promises(const yk_recorded *step, bool all);

/* Changes a step. The request borrows its arguments. If it is refused, the step stays as it was. */
yoke_status yk_recording_replace(yoke_recording *recording, size_t index,
                                 const yk_request *request);

/* The caller's own handles keep both buffers alive throughout. */
void yk_recording_swap(yoke_recording *recording, yoke_buffer *first, yoke_buffer *second);

/* Makes every step's operation current, so that a replay which is refused has submitted nothing. */
yoke_status yk_recording_validate(yoke_recording *recording);

/* Submits the steps after the options' events; or adds them to the queue's new recording. */
yoke_status yk_recording_replay(yoke_recording *recording, const yoke_command_options *options);

/* Frees it, and stops it if it is still being made. Keeps the lock. */
void yk_recording_end(yoke_recording *recording);

#endif
