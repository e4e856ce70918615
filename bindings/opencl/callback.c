#include "bindings/opencl/callback.h"

#include <stdlib.h>

/* The earlier stages are told first, and each one's functions in the order that they were set. */
static icd_callback *in_calling_order(icd_callback *latest) {
    icd_callback *stages[CL_SUBMITTED + 1] = {0};
    for (icd_callback *next; latest; latest = next) {
        next = latest->next;
        latest->next = stages[latest->status];
        stages[latest->status] = latest;
    }
    icd_callback *first = NULL;
    icd_callback **end = &first;
    for (int stage = CL_SUBMITTED; stage >= CL_COMPLETE; stage--) {
        for (*end = stages[stage]; *end;)
            end = &(*end)->next;
    }
    return first;
}

void icd_callbacks_run(cl_event event, cl_int status) {
    pthread_mutex_lock(&icd_events_lock);
    icd_callback *callback = in_calling_order(event->callbacks);
    event->callbacks = NULL;
    pthread_mutex_unlock(&icd_events_lock);
    if (!callback)
        return;
    for (icd_callback *next; callback; callback = next) {
        callback->function(event, status < 0 ? status : callback->status, callback->data);
        next = callback->next;
        free(callback);
    }
    icd_release(event);
}

static void *watch(void *data) {
    cl_command_queue queue = data;
    pthread_mutex_lock(&icd_events_lock);
    for (cl_event event; (event = STAILQ_FIRST(&queue->watched));) {
        STAILQ_REMOVE_HEAD(&queue->watched, watched);
        pthread_mutex_unlock(&icd_events_lock);
        const cl_int status = icd_event_wait(event);
        /* At exit, the application's own objects may be gone. */
        if (!queue->context->platform->closed)
            icd_callbacks_run(event, status);
        pthread_mutex_lock(&icd_events_lock);
    }
    queue->has_watcher = false;
    pthread_mutex_unlock(&icd_events_lock);
    icd_release(queue);
    return NULL;
}

/* If no thread can be started, the next event tries again. */
void icd_callbacks_watch(cl_event event) {
    cl_command_queue queue = event->queue;
    STAILQ_INSERT_TAIL(&queue->watched, event, watched);
    pthread_t thread;
    if (queue->has_watcher || pthread_create(&thread, NULL, watch, queue))
        return;
    pthread_detach(thread);
    icd_retain(queue);
    queue->has_watcher = true;
}

/* Returns whether the event has yet to reach the callback's stage, and then keeps the callback. */
static bool keep(cl_event event, icd_callback *callback) {
    pthread_mutex_lock(&icd_events_lock);
    const bool early = event->status > callback->status;
    if (early && !event->callbacks) {
        icd_retain(event);
        if (!icd_event_is_open(event))
            icd_callbacks_watch(event);
    }
    if (early) {
        callback->next = event->callbacks;
        event->callbacks = callback;
    }
    pthread_mutex_unlock(&icd_events_lock);
    return early;
}

cl_int clSetEventCallback(cl_event event, cl_int stage, icd_event_function *function, void *data) {
    if (!icd_is(event, ICD_EVENT))
        return CL_INVALID_EVENT;
    if (!function || stage < CL_COMPLETE || stage > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    icd_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    *callback = (icd_callback){NULL, stage, function, data};
    icd_event_status(event);
    if (keep(event, callback))
        return CL_SUCCESS;
    free(callback);
    const cl_int status = event->status;
    function(event, status < 0 ? status : stage, data);
    return CL_SUCCESS;
}
