/* Launches, copies, fills and tasks: each is stated as a request, and validated and submitted. */
#include "scheduler/api/copy.h"
#include "scheduler/api/device.h"
#include "scheduler/api/enter.h"
#include "scheduler/distribute/distribute.h"
#include "scheduler/operation/launch.h"
#include "scheduler/operation/remember.h"
#include "scheduler/operation/validate.h"
#include "scheduler/route/helpers.h"
#include "scheduler/route/launch.h"
#include "scheduler/route/recording.h"
#include "scheduler/route/repeat.h"
#include "scheduler/route/submit.h"

#include <string.h>

/* A blocking write up to this size is copied aside, so that the caller need not wait. */
enum { LARGEST_SNAPSHOT = 64 << 10 };

static const yoke_command_options no_options;

static uint64_t allowed_workers(const yoke_queue *queue, const yoke_command_options *options) {
    return options->device ? options->device->worker->bit : queue->list.workers;
}

/* The application's stream cannot wait for what a thread has yet to do after it. */
static bool is_in_stream(const void *data) {
    const yk_command *command = data;
    return command->stage >= (command->parts ? YK_DONE : YK_ISSUED);
}

static yoke_status submit_and_wait(yoke_queue *queue, yk_operation *operation, yk_submission how) {
    yk_node *node = NULL;
    how.node = &node;
    YK_TRY(yk_submit(queue, operation, &how));
    if (how.blocking)
        yk_wait_for_command(&node->command);
    else
        yk_wait(queue->list.scheduler, is_in_stream, &node->command, YOKE_FOREVER);
    const yoke_status status =
        how.blocking ? yk_failure_raise(node->command.failure) : YOKE_SUCCESS;
    yk_command_release(&node->command);
    return status;
}

static yoke_status record(yoke_queue *queue, yk_operation *operation, const yk_submission *how) {
    if (how->options->event || how->options->wait_count)
        return yk_refuse_while_recording(queue, "a command with events");
    return yk_recording_append(queue->recording, operation, how->options->priority);
}

/* Takes the caller's reference to the operation. */
static yoke_status submit(yoke_queue *queue, yk_operation *operation, const yk_submission *how) {
    yoke_status status = YOKE_SUCCESS;
    if (queue->recording && !operation->remembered)
        status = record(queue, operation, how);
    else if (yk_distributes(queue))
        status = yk_distribute(queue, operation, how);
    else if (!(status = yk_check_local(queue, operation)))
        status = how->blocking || queue->foreign ? submit_and_wait(queue, operation, *how)
                                                 : yk_submit(queue, operation, how);
    yk_operation_release(operation);
    return status;
}

/* The same for a launch. */
static yoke_status gather_or_submit(yoke_queue *queue, yk_operation *operation,
                                    const yk_submission *how) {
    if (!yk_gather_offer(queue, operation, how->options))
        return submit(queue, operation, how);
    yk_operation_release(operation);
    return YOKE_SUCCESS;
}

/* The request lacks only what the options say. */
static yoke_status validate_and_submit(yoke_queue *queue, yk_request *request,
                                       const yk_submission *how) {
    yk_operation *operation = NULL;
    request->workers = allowed_workers(queue, how->options);
    request->flags = how->options->flags;
    YK_TRY(yk_note_refusal(queue, yk_validate(&queue->list, request, &operation)));
    if (request->kind != YK_OPERATION_LAUNCH)
        return submit(queue, operation, how);
    if (!queue->recording)
        yk_operation_remember(operation);
    return gather_or_submit(queue, operation, how);
}

static yoke_status run(yoke_queue *queue, yk_request *request, const yoke_command_options *given) {
    yoke_command_options options;
    YK_TRY(yk_command_options_read(queue, given, &options));
    YK_TRY(yk_enter_to_submit(queue));
    const yoke_status status =
        validate_and_submit(queue, request, &(yk_submission){.options = &options});
    yk_leave(queue->list.scheduler);
    return status;
}

/* The driver's own work empties the first-level caches between two launches, so a launch costs what
 * it touches. These two keep what a repeated one does not need out of its way. */
__attribute__((noinline)) static yoke_status
launch_afresh(yoke_queue *queue, yoke_kernel *kernel, const yoke_range *range,
              const yoke_argument *arguments, size_t count, const yoke_command_options *options) {
    yk_request request = {arguments, count, .kind = YK_OPERATION_LAUNCH, .range = *range,
                          .kernel = kernel};
    const yoke_status status =
        validate_and_submit(queue, &request, &(yk_submission){.options = options});
    yk_leave(queue->list.scheduler);
    return status;
}

__attribute__((noinline)) static yoke_status launch_known(yoke_queue *queue,
                                                          yk_operation *operation,
                                                          const yoke_command_options *options,
                                                          yoke_status failed) {
    yk_operation_retain(operation);
    const yoke_status status =
        submit(queue, operation, &(yk_submission){options, .failed = failed});
    yk_leave(queue->list.scheduler);
    return status;
}

/* The kernel's state, if launches on this queue may be recalled from it. */
static yk_kernel_state *recalling_state(const yoke_queue *queue, yoke_kernel *kernel) {
    yk_kernel_state *state = kernel ? yk_kernel_get_slot(kernel)->state : NULL;
    return state && state->scheduler == queue->list.scheduler && !queue->recording ? state : NULL;
}

/* For a launch that finds others gathered. */
__attribute__((noinline)) static yoke_status
launch_next(yoke_queue *queue, yoke_kernel *kernel, const yoke_range *range,
            const yoke_argument *arguments, size_t count, const yoke_command_options *options) {
    yk_scheduler *scheduler = queue->list.scheduler;
    yk_kernel_state *state = recalling_state(queue, kernel);
    const uint64_t workers = allowed_workers(queue, options);
    yoke_status status = YOKE_SUCCESS;
    if (!yk_gather_expected(queue, state, range, arguments, count, workers, options)) {
        yk_operation *operation =
            state ? yk_operation_recall(state, range, arguments, count, workers, options->flags)
                  : NULL;
        if (!operation)
            return launch_afresh(queue, kernel, range, arguments, count, options);
        yk_operation_retain(operation);
        status = gather_or_submit(queue, operation, &(yk_submission){.options = options});
    } else if (scheduler->gathering) {
        yk_unlock(scheduler);
        return YOKE_SUCCESS;
    }
    yk_leave(scheduler);
    return status;
}

/* Whether a launch that has been seen before goes as if it named the queue's leader. A trace shows
 * the reasons that placement has. */
__attribute__((noinline)) static bool goes_to_leader(yoke_queue *queue, yk_kernel_state *state,
                                                     const yoke_range *range,
                                                     const yoke_argument *arguments, size_t count,
                                                     const yoke_command_options *options) {
    if (options->device || yk_distributes(queue) || state->scheduler->trace)
        return false;
    const yk_operation *operation =
        yk_operation_recall(state, range, arguments, count, queue->list.workers, options->flags);
    return operation && yk_is_for_leader(operation, queue->leader);
}

yoke_status yoke_launch(yoke_queue *queue, yoke_kernel *kernel, yoke_range range,
                        const yoke_argument *arguments, size_t count,
                        const yoke_command_options *given) {
    yoke_command_options read;
    const yoke_command_options *options = given ? &read : &no_options;
    if (given)
        YK_TRY(yk_command_options_read(queue, given, &read));
    YK_TRY(yk_enter_to_launch(queue));
    yk_scheduler *scheduler = queue->list.scheduler;
    yk_kernel_state *state = recalling_state(queue, kernel);
    if (queue->leader && state && goes_to_leader(queue, state, &range, arguments, count, options)) {
        read = *options;
        read.device = queue->leader->device;
        options = given = &read;
    }
    if (scheduler->gathering)
        return launch_next(queue, kernel, &range, arguments, count, options);
    yk_operation *operation = NULL;
    if (state)
        operation =
            yk_operation_recall(state, &range, arguments, count,
                                given ? allowed_workers(queue, options) : queue->list.workers,
                                given ? options->flags : 0);
    if (!operation)
        return launch_afresh(queue, kernel, &range, arguments, count, options);
    if (yk_gather_offer(queue, operation, options)) {
        yk_leave(scheduler);
        return YOKE_SUCCESS;
    }
    if ((given && (options->event || options->wait_count)) ||
        !yk_can_repeat(queue, operation, scheduler))
        return launch_known(queue, operation, options, YOKE_SUCCESS);
    const yoke_status failed = yk_repeat_launch(operation);
    if (failed)
        return launch_known(queue, operation, options, failed);
    if (scheduler->edges || scheduler->unflushed || !STAILQ_EMPTY(&scheduler->wanted_workers))
        yk_leave(scheduler);
    else
        yk_unlock(scheduler);
    return YOKE_SUCCESS;
}

yoke_status yoke_group_size(yoke_kernel *kernel, yoke_device *device, yoke_range given,
                            size_t group[3], const char **reason) {
    if (!group)
        return yk_null_argument("group");
    yk_worker *worker = NULL;
    yk_kernel_state *state = NULL;
    yk_kernel_entry *entry = NULL;
    yoke_range range;
    YK_TRY(yk_worker_open(device, &worker));
    YK_TRY(yk_kernel_state_open(worker->scheduler, kernel, &state));
    YK_TRY(yk_kernel_entry_open(state, worker, &entry));
    YK_TRY(yk_range_read(&given, &range));
    YK_TRY(yk_within(yk_group_check(entry->variant, worker, &range), "%s", state->name));
    yk_shape shape = {.dimensions = (unsigned)range.dimensions};
    for (size_t axis = 0; axis < 3; axis++)
        shape.count[axis] = YK_MAX(range.global[axis], 1);
    yk_group_choice choice;
    yk_lock(worker->scheduler);
    yk_choose_for_range(entry, range.group, &shape, &choice);
    yk_unlock(worker->scheduler);
    memcpy(group, choice.group, sizeof choice.group);
    if (reason)
        *reason = choice.reason;
    return YOKE_SUCCESS;
}

static yoke_argument argument_at(const yoke_location *location, yoke_argument_kind kind) {
    if (location->buffer)
        return yoke_part(yoke_access(kind, location->buffer), location->offset, YOKE_WHOLE);
    return yoke_pointer(location->pointer ? (const char *)location->pointer + location->offset
                                          : NULL);
}

static yoke_status copy(yoke_queue *queue, const yoke_location *to, const yoke_location *from,
                        size_t row_size, size_t rows, size_t slices,
                        const yoke_command_options *options) {
    const yoke_argument ends[] = {argument_at(to, YOKE_ARGUMENT_OVERWRITES),
                                  argument_at(from, YOKE_ARGUMENT_READS)};
    yk_request request = {ends, 2, .kind = YK_OPERATION_COPY,
                          .region = {{row_size, rows, slices},
                                     {to->row_pitch, from->row_pitch},
                                     {to->slice_pitch, from->slice_pitch}}};
    return run(queue, &request, options);
}

yoke_status yoke_copy_region(yoke_queue *queue, yoke_location to, yoke_location from,
                             size_t row_size, size_t rows, size_t slices,
                             const yoke_command_options *options) {
    return copy(queue, &to, &from, row_size, rows, slices, options);
}

yoke_status yoke_copy(yoke_queue *queue, yoke_location to, yoke_location from, size_t size,
                      const yoke_command_options *options) {
    return copy(queue, &to, &from, size, 1, 1, options);
}

/* Whether the source is the host's, and no earlier command may still write it or have failed to. */
static bool can_snapshot(const yoke_queue *queue, const void *source, size_t size) {
    return size && size <= LARGEST_SNAPSHOT && !queue->foreign && !yk_live(queue->last_ordered) &&
           !queue->order_failure && !yk_allocation_find(queue->list.scheduler, source);
}

yoke_status yk_copy_with_memory(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                const void *memory, size_t size, bool to_buffer, bool blocking,
                                const yoke_command_options *given) {
    yoke_command_options options;
    YK_TRY(yk_command_options_read(queue, given, &options));
    if (!buffer)
        return yk_null_argument("buffer");
    if (!memory && size)
        return yk_null_argument(to_buffer ? "source" : "destination");
    yoke_argument ends[2];
    ends[to_buffer] = yoke_pointer(memory);
    ends[!to_buffer] =
        yoke_part(to_buffer ? yoke_overwrites(buffer) : yoke_reads(buffer), offset, YOKE_WHOLE);
    yk_request request = {ends, 2, .kind = YK_OPERATION_COPY, .region = {.extent = {size, 1, 1}}};
    YK_TRY(yk_enter_to_submit(queue));
    const bool snapshot = blocking && to_buffer && can_snapshot(queue, memory, size);
    if (snapshot)
        ends[1] = yoke_value(memory, size);
    yoke_status status =
        blocking ? yk_refuse_while_recording(queue, "a call that blocks") : YOKE_SUCCESS;
    if (!status)
        status = validate_and_submit(
            queue, &request, &(yk_submission){&options, .blocking = blocking && size && !snapshot});
    yk_leave(queue->list.scheduler);
    return status;
}

yoke_status yoke_write(yoke_queue *queue, yoke_buffer *buffer, size_t offset, const void *source,
                       size_t size) {
    return yk_copy_with_memory(queue, buffer, offset, source, size, true, true, NULL);
}

yoke_status yoke_read(yoke_queue *queue, yoke_buffer *buffer, size_t offset, void *destination,
                      size_t size) {
    return yk_copy_with_memory(queue, buffer, offset, destination, size, false, true, NULL);
}

yoke_status yoke_write_async(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                             const void *source, size_t size, const yoke_command_options *options) {
    return yk_copy_with_memory(queue, buffer, offset, source, size, true, false, options);
}

yoke_status yoke_read_async(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                            void *destination, size_t size, const yoke_command_options *options) {
    return yk_copy_with_memory(queue, buffer, offset, destination, size, false, false, options);
}

yoke_status yoke_fill(yoke_queue *queue, yoke_location to, const void *pattern, size_t pattern_size,
                      size_t size, const yoke_command_options *options) {
    const yoke_argument arguments[] = {argument_at(&to, YOKE_ARGUMENT_OVERWRITES),
                                       yoke_value(pattern, pattern_size)};
    yk_request request = {arguments, 2, .kind = YK_OPERATION_FILL,
                          .region = {.extent = {size, 1, 1}}};
    return run(queue, &request, options);
}

yoke_status yoke_host_task(yoke_queue *queue, yoke_task_function function, void *data,
                           const yoke_argument *arguments, size_t count,
                           const yoke_command_options *options) {
    yk_request request = {arguments, count, .kind = YK_OPERATION_HOST_TASK, .task = function,
                          .data = data};
    return run(queue, &request, options);
}

yoke_status yoke_native_task(yoke_queue *queue, yoke_native_function function, void *data,
                             const yoke_argument *arguments, size_t count,
                             const yoke_command_options *options) {
    yk_request request = {arguments, count, .kind = YK_OPERATION_NATIVE_TASK, .native = function,
                          .data = data};
    return run(queue, &request, options);
}
