/* From a command that may start to Yoke's calls.
 *
 * Yoke orders whatever shares a buffer, on any queue, so a kernel need not wait for its list. The
 * list matters to the application's memory and to later events. An idle task that waits for it
 * serves both, since Yoke keeps tasks and transfers in their queue's order. It takes a thread's
 * time and keeps launches from being gathered, so it is put off while nothing could tell (owed.h).
 */
#include "bindings/opencl/command.h"
#include "bindings/opencl/memory.h"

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

/* The object whose release may have to wait for the command (memory.h), or NULL. An unmapping with
 * no work counts if earlier transfers could be using the host pointer that it gives back. */
static cl_mem lender_of(cl_command_queue queue, const icd_command *command) {
    cl_mem memory = command->memories[command->memories[0] ? 0 : 1];
    if (!memory || command->blocking || (command->memories[0] && command->memories[1]) ||
        command->type == CL_COMMAND_FILL_BUFFER || yoke_record_active(queue->queue))
        return NULL;
    const bool returns_pointer =
        command->type == CL_COMMAND_UNMAP_MEM_OBJECT && (memory->flags & CL_MEM_USE_HOST_PTR);
    return command->submit || returns_pointer ? memory : NULL;
}

static yoke_status submit(cl_command_queue queue, const icd_command *command, yoke_event **wait,
                          size_t count, cl_event event) {
    icd_mark_last_event(queue);
    queue->submissions++;
    cl_mem lender = lender_of(queue, command);
    yoke_event *transfer = NULL;
    const yoke_command_options remembered = {sizeof remembered, .event = &transfer};
    yoke_status status = YOKE_SUCCESS;
    if (count) {
        const yoke_command_options options = {sizeof options, .wait = wait, .wait_count = count};
        status = icd_submit_idle_task(queue, NULL, 0, &options);
    }
    if (!status && event && (queue->flags & CL_QUEUE_PROFILING_ENABLE))
        status = submit_timed(queue, command, wait, count, event);
    else if (!status && command->submit)
        status = command->submit(command, queue, lender ? &remembered : NULL);
    if (!status && lender && !transfer)
        status = yoke_queue_mark(queue->queue, &transfer);
    if (transfer)
        icd_memory_remember(lender, transfer);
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

/* Submits the command after a task that waits for its list, and for all that the queue owes. */
static yoke_status submit_paying(cl_command_queue queue, const icd_command *command,
                                 icd_order order, cl_event event) {
    yoke_event *few[FEW_EVENTS + ICD_MOST_OWED + 1];
    yoke_event **wait = order.count > FEW_EVENTS
                            ? (yoke_event **)calloc(order.count + ICD_MOST_OWED + 1, sizeof few[0])
                            : few;
    if (!wait)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "out of memory");
    icd_owed owed;
    icd_owed_copy(queue, &owed);
    size_t count = 0;
    for (cl_uint i = 0; i < order.count + owed.count; i++) {
        cl_event before = i < order.count ? order.wait[i] : owed.events[i - order.count];
        if (before->queue != queue && (wait[count] = unfinished_mark(before)))
            count++;
    }
    pthread_mutex_lock(&queue->lock);
    const yoke_status status = submit(queue, command, wait, count, event);
    pthread_mutex_unlock(&queue->lock);
    icd_owed_end(queue, &owed, !status);
    if (wait != few)
        free((void *)wait);
    return status;
}

/* Returns whether the command could be submitted with its list left owing. The application may wait
 * for a borrowed queue without this library's knowing. */
static bool submit_owing(cl_command_queue queue, const icd_command *command, icd_order order,
                         yoke_status *status) {
    if ((command->submit && !command->kernel) || (queue->borrowed && order.count))
        return false;
    pthread_mutex_lock(&queue->lock);
    const bool owing = icd_owed_add(queue, order.wait, order.count);
    if (owing)
        *status = submit(queue, command, NULL, 0, NULL);
    pthread_mutex_unlock(&queue->lock);
    return owing;
}

cl_int icd_submit(cl_command_queue queue, const icd_command *command, icd_order order,
                  cl_event event) {
    yoke_status status = YOKE_SUCCESS;
    if (event || !submit_owing(queue, command, order, &status))
        status = submit_paying(queue, command, order, event);
    const cl_int error = icd_report(queue->context, status);
    return error == CL_INVALID_VALUE && command->kernel ? CL_INVALID_KERNEL_ARGS : error;
}

void icd_submit_owed(cl_command_queue queue) {
    pthread_mutex_lock(&queue->lock);
    const bool owes = queue->owed.count;
    pthread_mutex_unlock(&queue->lock);
    if (!owes || !icd_enter(queue->context->platform))
        return;
    icd_report(queue->context, submit_paying(queue, &(icd_command){0}, (icd_order){0}, NULL));
    icd_leave(queue->context->platform);
}
