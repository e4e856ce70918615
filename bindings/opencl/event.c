#include "bindings/opencl/event.h"

pthread_mutex_t icd_events_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t icd_events_changed = PTHREAD_COND_INITIALIZER;

static void destroy(void *object) {
    cl_event event = object;
    cl_command_queue queue = event->queue;
    if (queue) {
        pthread_mutex_lock(&queue->lock);
        if (queue->unmarked == event)
            queue->unmarked = NULL;
        if (queue->timed == event)
            queue->timed = NULL;
        pthread_mutex_unlock(&queue->lock);
    }
    if ((event->mark || event->timed) && icd_enter(event->context->platform)) {
        yoke_event_release(event->mark);
        yoke_event_release(event->timed);
        icd_leave(event->context->platform);
    }
    icd_release(queue ? (void *)queue : event->context);
}

cl_event icd_event_create(cl_context context, cl_command_queue queue, cl_command_type type) {
    cl_event event = icd_create(ICD_EVENT, sizeof *event, destroy);
    if (!event)
        return NULL;
    icd_retain(queue ? (void *)queue : context);
    event->context = context;
    event->queue = queue;
    event->type = type;
    event->status = queue ? CL_QUEUED : CL_SUBMITTED;
    return event;
}

void icd_mark_last_event(cl_command_queue queue) {
    cl_event event = queue->unmarked;
    queue->unmarked = NULL;
    if (event && yoke_queue_mark(queue->queue, &event->mark))
        event->status = CL_OUT_OF_HOST_MEMORY;
}

yoke_event *icd_event_mark(cl_event event) {
    if (event->status <= CL_COMPLETE)
        return NULL;
    pthread_mutex_lock(&event->queue->lock);
    if (event->queue->unmarked == event)
        icd_mark_last_event(event->queue);
    pthread_mutex_unlock(&event->queue->lock);
    return event->mark;
}

/* Learns from Yoke whether the command of an event that is not open has ended. */
static cl_int observe(cl_event event, bool waits) {
    cl_platform_id platform = event->context->platform;
    if (event->status <= CL_COMPLETE)
        return event->status;
    if (!icd_enter(platform))
        return ICD_CLOSED;
    yoke_event *mark = icd_event_mark(event);
    bool ended = waits;
    if (mark) {
        const yoke_status status = waits ? yoke_event_wait(mark) : yoke_event_test(mark, &ended);
        if (ended)
            event->status = icd_report(event->context, status);
    }
    icd_leave(platform);
    return event->status;
}

cl_int icd_event_status(cl_event event) {
    const cl_int status = event->status;
    return event->queue && status == CL_SUBMITTED ? observe(event, false) : status;
}

cl_int icd_event_wait(cl_event event) {
    if (icd_event_is_open(event)) {
        pthread_mutex_lock(&icd_events_lock);
        while (icd_event_is_open(event))
            pthread_cond_wait(&icd_events_changed, &icd_events_lock);
        pthread_mutex_unlock(&icd_events_lock);
    }
    return observe(event, true);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    if (!count || !events)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!icd_is(events[i], ICD_EVENT))
            return CL_INVALID_EVENT;
        if (events[i]->context != events[0]->context)
            return CL_INVALID_CONTEXT;
    }
    bool failed = false;
    for (cl_uint i = 0; i < count; i++)
        failed |= icd_event_wait(events[i]) < 0;
    return failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_event clCreateUserEvent(cl_context context, cl_int *stored) {
    if (!icd_is(context, ICD_CONTEXT))
        return icd_deliver(NULL, CL_INVALID_CONTEXT, stored);
    cl_event event = icd_event_create(context, NULL, CL_COMMAND_USER);
    return icd_deliver(event, event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, stored);
}

cl_int clRetainEvent(cl_event event) {
    return icd_retain_handle(event, ICD_EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event) {
    return icd_release_handle(event, ICD_EVENT, CL_INVALID_EVENT);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void *answer,
                      size_t *size) {
    const icd_query query = {capacity, answer, size};
    if (!icd_is(event, ICD_EVENT))
        return CL_INVALID_EVENT;
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return ICD_ANSWER(query, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return ICD_ANSWER(query, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE:
        return ICD_ANSWER(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ICD_ANSWER(query, cl_int, icd_event_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return ICD_ANSWER(query, cl_uint, event->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_ulong nanoseconds(double seconds) {
    return (cl_ulong)(seconds * 1e9 + 0.5);
}

/* Queued, submitted, started, ended, and ended with all its children. A command with no work has no
 * start of its own. No time is 0, which programs take for a missing one. */
static cl_int read_times(cl_event event, cl_ulong times[5]) {
    double start = 0;
    double end = 0;
    if (!icd_enter(event->context->platform))
        return ICD_CLOSED;
    const yoke_status status = yoke_event_times(event->timed, &start, &end);
    icd_leave(event->context->platform);
    times[0] = 1 + nanoseconds(event->queued_seconds);
    times[1] = 1 + nanoseconds(event->submitted_seconds);
    times[2] = start > event->submitted_seconds ? 1 + nanoseconds(start) : times[1];
    times[3] = times[4] = times[2] + nanoseconds(end - start);
    return status ? CL_PROFILING_INFO_NOT_AVAILABLE : CL_SUCCESS;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity,
                               void *answer, size_t *size) {
    if (!icd_is(event, ICD_EVENT))
        return CL_INVALID_EVENT;
    if (icd_event_status(event) != CL_COMPLETE || !event->timed)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE)
        return CL_INVALID_VALUE;
    cl_ulong times[5];
    ICD_TRY(read_times(event, times));
    return icd_answer((icd_query){capacity, answer, size},
                      &times[name - CL_PROFILING_COMMAND_QUEUED], sizeof *times);
}
