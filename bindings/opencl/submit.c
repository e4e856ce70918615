/* From a command that may start to Yoke's calls.
 *
 * Yoke orders whatever shares a buffer, on any queue, so a kernel need not wait for its list. The
 * list matters to the application's memory and to later events. An idle task that waits for it
 * serves both, since Yoke keeps tasks and transfers in their queue's order. */
#include "bindings/opencl/command.h"

#include <stdlib.h>

enum { FEW_EVENTS = 8 };

static yoke_status idle(void *const *arguments, void *data) {
    (void)arguments;
    (void)data;
    return YOKE_SUCCESS;
}

yoke_status icd_submit_idle_task(cl_command_queue queue, const yoke_argument *accesses,
                                 size_t count, const yoke_command_options *options) {
    return yoke_host_task(queue->queue, idle, NULL, accesses, count, options);
}

/* Times must be in the order of their commands, so here the command itself waits. One with no work
 * is timed when all before it have ended. `wait` has room for one more. */
static yoke_status submit_timed(cl_command_queue queue, const icd_command *command,
                                yoke_event **wait, size_t count, cl_event event) {
    yoke_event *mark = NULL;
    yoke_status status = command->submit ? YOKE_SUCCESS : yoke_queue_mark(queue->queue, &mark);
    wait[count] = mark ? mark : queue->timed ? queue->timed->timed : NULL;
    const yoke_command_options options = {sizeof options, YOKE_COMMAND_TIMED, .wait = wait,
                                          .wait_count = count + 1, .event = &event->timed};
    event->submitted_seconds = yoke_time(queue->context->platform->runtime);
    if (!status)
        status = command->submit ? command->submit(command, queue, &options)
                                 : icd_submit_idle_task(queue, NULL, 0, &options);
    yoke_event_release(mark);
    if (!status)
        queue->timed = event;
    return status;
}

static yoke_status submit(cl_command_queue queue, const icd_command *command, yoke_event **wait,
                          size_t count, cl_event event) {
    icd_mark_last_event(queue);
    queue->submissions++;
    yoke_status status = YOKE_SUCCESS;
    if (count) {
        const yoke_command_options options = {sizeof options, .wait = wait, .wait_count = count};
        status = icd_submit_idle_task(queue, NULL, 0, &options);
    }
    if (!status && event && (queue->flags & CL_QUEUE_PROFILING_ENABLE))
        status = submit_timed(queue, command, wait, count, event);
    else if (!status && command->submit)
        status = command->submit(command, queue, NULL);
    if (!status)
        queue->unmarked = event;
    return status;
}

/* Waiting for a mark costs a task, so one that has succeeded is left out. */
static yoke_event *unfinished_mark(cl_event event) {
    yoke_event *mark = icd_event_mark(event);
    bool ended = false;
    return mark && !yoke_event_test(mark, &ended) && ended ? NULL : mark;
}

cl_int icd_submit(cl_command_queue queue, const icd_command *command, icd_order order,
                  cl_event event) {
    yoke_event *few[FEW_EVENTS + 1];
    yoke_event **wait =
        order.count > FEW_EVENTS ? (yoke_event **)calloc(order.count + 1, sizeof few[0]) : few;
    if (!wait)
        return CL_OUT_OF_HOST_MEMORY;
    size_t count = 0;
    for (cl_uint i = 0; i < order.count; i++) {
        if (order.wait[i]->queue != queue && (wait[count] = unfinished_mark(order.wait[i])))
            count++;
    }
    pthread_mutex_lock(&queue->lock);
    const yoke_status status = submit(queue, command, wait, count, event);
    pthread_mutex_unlock(&queue->lock);
    if (wait != few)
        free((void *)wait);
    const cl_int error = icd_report(queue->context, status);
    return error == CL_INVALID_VALUE && command->kernel ? CL_INVALID_KERNEL_ARGS : error;
}
