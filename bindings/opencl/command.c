#include "bindings/opencl/command.h"

#include "bindings/opencl/callback.h"
#include "bindings/opencl/kernel.h"

#include <stdlib.h>

/* A held command's place among those that wait for one event. */
typedef struct icd_dependent {
    struct icd_dependent *next;
    struct icd_held *held;
} icd_dependent;

/* It retains all that it names. */
typedef struct icd_held {
    icd_command command;
    cl_event event;
    TAILQ_ENTRY(icd_held) link;
    STAILQ_ENTRY(icd_held) ready;
    size_t blockers; /* Open events. */
    bool doomed;     /* One of them failed. */
    icd_dependent *places;
    cl_uint count;
    cl_event wait[];
} icd_held;

typedef STAILQ_HEAD(, icd_held) ready_list;

static bool is_in_order(cl_command_queue queue) {
    return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static bool has_failure(icd_order order) {
    bool failed = false;
    for (cl_uint i = 0; i < order.count; i++)
        failed |= order.wait[i]->status < 0;
    return failed;
}

/* Ends the command's life here, whether or not it runs. */
static cl_int dispatch(cl_command_queue queue, const icd_command *command, icd_order order,
                       cl_event event, bool doomed) {
    cl_platform_id platform = queue->context->platform;
    if (!icd_enter(platform))
        return ICD_CLOSED;
    const cl_int error = doomed || has_failure(order) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                                      : icd_submit(queue, command, order, event);
    if (command->spent)
        yoke_free(platform->runtime, command->spent);
    icd_leave(platform);
    return error;
}

static void destroy_held(icd_held *held) {
    for (cl_uint i = 0; i < held->count; i++)
        icd_release(held->wait[i]);
    icd_release(held->command.memories[0]);
    icd_release(held->command.memories[1]);
    icd_kernel_thaw(held->command.kernel);
    icd_release(held->event);
    free(held->places);
    free(held);
}

/* The caller holds icd_events_lock, and the event's status is no longer that of an open one. */
static void tell_dependents(cl_event event, ready_list *ready) {
    icd_dependent *oldest = NULL;
    for (icd_dependent *next; event->dependents; event->dependents = next) {
        next = event->dependents->next;
        event->dependents->next = oldest;
        oldest = event->dependents;
    }
    for (; oldest; oldest = oldest->next) {
        oldest->held->doomed |= event->status < 0;
        if (--oldest->held->blockers == 0)
            STAILQ_INSERT_TAIL(ready, oldest->held, ready);
    }
    pthread_cond_broadcast(&icd_events_changed);
}

/* A mark may have failed already. */
static void set_dispatched(cl_event event, cl_int error) {
    cl_int held = CL_QUEUED;
    atomic_compare_exchange_strong(&event->status, &held, error ? error : CL_SUBMITTED);
}

static void release_ready(ready_list *ready) {
    for (icd_held *held; (held = STAILQ_FIRST(ready));) {
        STAILQ_REMOVE_HEAD(ready, ready);
        cl_event event = held->event;
        cl_command_queue queue = event->queue;
        const icd_order order = {held->count, held->wait, NULL};
        const cl_int error = dispatch(queue, &held->command, order, event, held->doomed);
        pthread_mutex_lock(&icd_events_lock);
        set_dispatched(event, error);
        TAILQ_REMOVE(&queue->held, held, link);
        queue->held_count--;
        if (queue->barrier == held)
            queue->barrier = NULL;
        if (error && error != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            queue->unreported = CL_OUT_OF_RESOURCES;
        if (event->callbacks)
            icd_callbacks_watch(event);
        tell_dependents(event, ready);
        pthread_mutex_unlock(&icd_events_lock);
        destroy_held(held);
    }
}

static void depend(icd_held *held, cl_event event) {
    if (!icd_event_is_open(event))
        return;
    icd_dependent *place = &held->places[held->blockers++];
    *place = (icd_dependent){event->dependents, held};
    event->dependents = place;
}

/* The caller holds icd_events_lock. A marker or barrier with no list follows all before it. */
static bool enlist(cl_command_queue queue, icd_held *held) {
    const cl_command_type type = held->command.type;
    const bool follows_all = !is_in_order(queue) && !held->count &&
                             (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER);
    held->places =
        calloc(held->count + 1 + (follows_all ? queue->held_count : 0), sizeof *held->places);
    if (!held->places)
        return false;
    for (cl_uint i = 0; i < held->count; i++)
        depend(held, held->wait[i]);
    if (queue->barrier)
        depend(held, queue->barrier->event);
    for (const icd_held *earlier = TAILQ_LAST(&queue->held, icd_held_list);
         follows_all && earlier != queue->barrier;
         earlier = TAILQ_PREV(earlier, icd_held_list, link))
        depend(held, earlier->event);
    TAILQ_INSERT_TAIL(&queue->held, held, link);
    queue->held_count++;
    if (is_in_order(queue) || type == CL_COMMAND_BARRIER)
        queue->barrier = held;
    return true;
}

static cl_int hold(cl_command_queue queue, const icd_command *command, icd_order order,
                   cl_event event) {
    icd_held *held = calloc(1, sizeof *held + order.count * sizeof(cl_event));
    if (!held)
        return CL_OUT_OF_HOST_MEMORY;
    held->command = *command;
    held->event = icd_retain(event);
    icd_retain(command->memories[0]);
    icd_retain(command->memories[1]);
    held->command.kernel = command->kernel ? icd_kernel_freeze(command->kernel) : NULL;
    for (; held->count < order.count; held->count++)
        held->wait[held->count] = icd_retain(order.wait[held->count]);
    ready_list ready = STAILQ_HEAD_INITIALIZER(ready);
    pthread_mutex_lock(&icd_events_lock);
    const bool listed = (held->command.kernel || !command->kernel) && enlist(queue, held);
    if (listed && !held->blockers)
        STAILQ_INSERT_TAIL(&ready, held, ready);
    pthread_mutex_unlock(&icd_events_lock);
    if (!listed)
        destroy_held(held);
    release_ready(&ready);
    return listed ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_int check_order(cl_command_queue queue, icd_order order, bool *must_hold) {
    if (!order.count != !order.wait)
        return CL_INVALID_EVENT_WAIT_LIST;
    *must_hold = queue->held_count;
    for (cl_uint i = 0; i < order.count; i++) {
        if (!icd_is(order.wait[i], ICD_EVENT))
            return CL_INVALID_EVENT_WAIT_LIST;
        if (order.wait[i]->context != queue->context)
            return CL_INVALID_CONTEXT;
        *must_hold |= icd_event_is_open(order.wait[i]) || order.wait[i]->status < 0;
    }
    return CL_SUCCESS;
}

static cl_int make_event(cl_command_queue queue, cl_command_type type, cl_event *event) {
    cl_platform_id platform = queue->context->platform;
    *event = icd_event_create(queue->context, queue, type);
    if (*event && (queue->flags & CL_QUEUE_PROFILING_ENABLE) && icd_enter(platform)) {
        (*event)->queued_seconds = yoke_time(platform->runtime);
        icd_leave(platform);
    }
    return *event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int icd_enqueue(cl_command_queue queue, const icd_command *command, icd_order order) {
    bool must_hold = false;
    cl_event event = NULL;
    ICD_TRY(check_order(queue, order, &must_hold));
    if (must_hold || order.event)
        ICD_TRY(make_event(queue, command->type, &event));
    cl_int error = must_hold ? hold(queue, command, order, event)
                             : dispatch(queue, command, order, event, false);
    if (!must_hold && event)
        set_dispatched(event, error);
    if (!error && command->blocking)
        error = must_hold ? icd_event_wait(event) : icd_queue_wait(queue);
    if (order.event && !error)
        *order.event = event;
    else
        icd_release(event);
    return error;
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
    if (!icd_is(event, ICD_EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    ready_list ready = STAILQ_HEAD_INITIALIZER(ready);
    icd_retain(event);
    pthread_mutex_lock(&icd_events_lock);
    const bool open = icd_event_is_open(event);
    if (open) {
        event->status = status;
        tell_dependents(event, &ready);
    }
    pthread_mutex_unlock(&icd_events_lock);
    release_ready(&ready);
    if (open)
        icd_callbacks_run(event, status);
    icd_release(event);
    return open ? CL_SUCCESS : CL_INVALID_OPERATION;
}
