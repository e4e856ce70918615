/* A command queue is one of Yoke's queues.
 *
 * Yoke runs commands as if one by one in the order of submission, which suits both of OpenCL's
 * kinds of queue. But a command that waits for a user event must not keep back those that do not
 * depend on it. So it is held here (command.c) until all that it waits for has been submitted, and
 * whatever Yoke has been given finishes by itself. */
#ifndef ICD_QUEUE_H
#define ICD_QUEUE_H

#include "bindings/opencl/context.h"
#include "bindings/opencl/owed.h"

#include <sys/queue.h>

struct _cl_command_queue {
    icd_object object;
    cl_context context;
    cl_device_id device;
    size_t place; /* Of the device in the context. */
    yoke_queue *queue;
    bool borrowed; /* The queue is the application's. */
    cl_command_queue_properties flags;
    cl_queue_properties properties[3]; /* As they were given. */
    size_t property_count;

    /* Held while submitting, and before icd_events_lock. Guards these four. The two events
     * are not retained. */
    pthread_mutex_t lock;
    uint64_t submissions;
    icd_owed owed;
    cl_event unmarked; /* The event of the last command, if it has no mark yet. */
    cl_event timed;    /* That of the last command that is timed. */

    /* Changed under icd_events_lock. */
    TAILQ_HEAD(icd_held_list, icd_held) held;
    atomic_size_t held_count;
    struct icd_held *barrier;         /* The last held command that all later ones follow. */
    cl_int unreported;                /* The error of a held command that Yoke refused. */
    STAILQ_HEAD(, _cl_event) watched; /* Submitted events with callbacks. Retained. */
    bool has_watcher;
};

/* With a NULL `queue`, it opens one. */
cl_int icd_queue_create(cl_context context, cl_device_id device, yoke_queue *queue,
                        cl_command_queue *made);

/* Waits for the commands that have been submitted, but not for those that are held. */
cl_int icd_queue_wait(cl_command_queue queue);

#endif
