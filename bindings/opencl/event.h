/* The event of a command is a mark in Yoke's queue, so it completes after all earlier commands. A
 * mark costs time and ends Yoke's chance to fuse, so it is made only when the event is asked about,
 * or is still alive at the queue's next command. */
#ifndef ICD_EVENT_H
#define ICD_EVENT_H

#include "bindings/opencl/queue.h"

typedef void icd_event_function(cl_event event, cl_int status, void *data);

typedef struct icd_callback {
    struct icd_callback *next;
    cl_int status;
    icd_event_function *function;
    void *data;
} icd_callback;

struct _cl_event {
    icd_object object;
    cl_context context;
    cl_command_queue queue; /* NULL for a user event. */
    cl_command_type type;
    /* CL_QUEUED while its command is held, then CL_SUBMITTED until it is seen to have ended. */
    _Atomic cl_int status;
    yoke_event *mark;  /* Guarded by the queue's lock until it is set. */
    yoke_event *timed; /* The command's own event, on a queue that profiles. */
    double queued_seconds, submitted_seconds;

    /* Guarded by icd_events_lock. */
    struct icd_dependent *dependents; /* The held commands that wait for it. */
    icd_callback *callbacks;          /* The latest first. While there are any, it is retained. */
    STAILQ_ENTRY(_cl_event) watched;
};

/* One lock for all that is held or waits for a callback. The condition tells that an event is no
 * longer open. */
extern pthread_mutex_t icd_events_lock;
extern pthread_cond_t icd_events_changed;

/* Whether it waits for the application: it is a user event that is not set, or a held command's. */
static inline bool icd_event_is_open(cl_event event) {
    return event->status == (event->queue ? CL_QUEUED : CL_SUBMITTED);
}

/* NULL if there is no memory. `queue` may be NULL. */
cl_event icd_event_create(cl_context context, cl_command_queue queue, cl_command_type type);

/* The caller has entered the platform, and holds the queue's lock. */
void icd_mark_last_event(cl_command_queue queue);

/* For an event that is not open: its mark, or NULL if it is known to have ended. The caller has
 * entered the platform, and holds no queue's lock. */
yoke_event *icd_event_mark(cl_event event);

/* Gives its final status. */
cl_int icd_event_wait(cl_event event);
cl_int icd_event_status(cl_event event);

#endif
