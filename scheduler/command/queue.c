#include "scheduler/command/queue.h"

#include "core/base/options.h"
#include "scheduler/command/progress.h"
#include "scheduler/command/recording.h"
#include "scheduler/command/submit.h"
#include "scheduler/worker.h"

#include <stdlib.h>

static yoke_status choose_devices(yoke_runtime *runtime, const char *selector,
                                  const yoke_queue_options *options, yoke_device **devices,
                                  size_t *count) {
    if (options->device_count && selector)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "give a selector or devices, not both");
    *count = options->device_count;
    if (!*count)
        YK_TRY(yoke_select(runtime, selector, devices, YOKE_MAX_DEVICES, count));
    if (*count > YOKE_MAX_DEVICES)
        return yoke_fail(YOKE_ERROR_LIMIT, "%zu devices are more than the %d that a queue can span",
                         *count, YOKE_MAX_DEVICES);
    if (options->native_stream && *count > 1)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "a queue on a native stream has one device, not %zu",
                         *count);
    for (size_t i = 0; i < options->device_count; i++) {
        devices[i] = options->devices ? options->devices[i] : NULL;
        if (!devices[i] || devices[i]->runtime != runtime)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "devices[%zu] is no device of this runtime", i);
    }
    return YOKE_SUCCESS;
}

static yoke_status open_devices(yoke_queue *queue, yoke_device **devices, size_t count,
                                void *native_stream) {
    yk_worker *worker = NULL;
    for (size_t i = 0; i < count; i++) {
        YK_TRY(yk_worker_open(devices[i], &worker));
        if (!(queue->workers & worker->bit))
            queue->order[queue->worker_count++] = worker;
        queue->workers |= worker->bit;
    }
    if (!native_stream || !worker)
        return YOKE_SUCCESS;
    queue->foreign_lane = malloc(sizeof *queue->foreign_lane);
    if (!queue->foreign_lane)
        return yk_out_of_memory();
    return yk_within(yk_lane_open(queue->foreign_lane, worker, YK_LANE_COMPUTE, native_stream),
                     "%s", worker->device->id);
}

yoke_status yoke_queue_create(yoke_runtime *runtime, const char *selector,
                              const yoke_queue_options *given, yoke_queue **created) {
    if (!created)
        return yk_null_argument("queue");
    *created = NULL;
    YK_TRY(yk_runtime_check(runtime));
    yoke_queue_options options;
    YK_TRY(yk_options_read(given, &options, sizeof options, "yoke_queue_options"));
    yoke_device *devices[YOKE_MAX_DEVICES] = {NULL};
    size_t count = 0;
    YK_TRY(choose_devices(runtime, selector, &options, devices, &count));
    yoke_queue *queue = calloc(1, sizeof *queue + count * sizeof(yk_worker *));
    if (!queue)
        return yk_out_of_memory();
    const yoke_status status = open_devices(queue, devices, count, options.native_stream);
    if (status) {
        free(queue->foreign_lane);
        free(queue);
        return status;
    }
    yk_scheduler *scheduler = queue->scheduler = runtime->scheduler;
    queue->handles = queue->references = queue->report_epoch = 1;
    TAILQ_INIT(&queue->commands);
    for (size_t i = 0; i < queue->worker_count; i++)
        queue->order[i]->device->queued = true;
    yk_lock(scheduler);
    if (queue->foreign_lane)
        yk_lane_enlist(queue->foreign_lane);
    const bool predicts =
        queue->worker_count > 1 && !yk_has_flag(scheduler, YOKE_RUNTIME_REPRODUCIBLE);
    for (size_t i = 0; i < queue->worker_count; i++)
        queue->order[i]->predicted |= predicts;
    LIST_INSERT_HEAD(&scheduler->queues, queue, link);
    yk_unlock(scheduler);
    *created = queue;
    return YOKE_SUCCESS;
}

void yk_queue_unreference(yoke_queue *queue) {
    if (--queue->references)
        return;
    if (queue->unreported.count && !queue->scheduler->unreported)
        queue->scheduler->unreported = yk_failure_retain(yk_backlog_first(&queue->unreported));
    yk_backlog_clear(&queue->unreported);
    LIST_REMOVE(queue, link);
    free(queue);
}

void yk_queue_drop_handle(yoke_queue *queue) {
    if (--queue->handles)
        return;
    if (queue->last_ordered)
        yk_command_release(queue->last_ordered);
    queue->last_ordered = NULL;
    yk_queue_unreference(queue);
}

void yoke_queue_release(yoke_queue *queue) {
    if (!queue || yk_enter(queue->scheduler->runtime))
        return;
    yk_scheduler *scheduler = queue->scheduler;
    if (queue->recording)
        yk_recording_end(queue->recording);
    yk_queue_drop_handle(queue);
    yk_leave(scheduler);
}

void yk_queues_destroy(yk_scheduler *scheduler) {
    for (yoke_queue *queue = LIST_FIRST(&scheduler->queues), *next = NULL; queue; queue = next) {
        next = LIST_NEXT(queue, link);
        yk_backlog_clear(&queue->unreported);
        free(queue);
    }
}

yoke_runtime *yoke_queue_runtime(const yoke_queue *queue) {
    return queue ? queue->scheduler->runtime : NULL;
}

size_t yoke_queue_device_count(const yoke_queue *queue) {
    return queue ? queue->worker_count : 0;
}

yoke_device *yoke_queue_device(const yoke_queue *queue, size_t index) {
    return queue && index < queue->worker_count ? queue->order[index]->device : NULL;
}

yk_worker *yk_queue_first_of(const yoke_queue *queue, uint64_t workers) {
    for (size_t i = 0; i < queue->worker_count; i++) {
        if (queue->order[i]->bit & workers)
            return queue->order[i];
    }
    return yk_first_worker(queue->scheduler, workers);
}

static void take_queue_failure(yk_command *marker) {
    yk_command_inherit(marker, yk_backlog_first(&marker->queue->unreported), YK_NEED_RESULT);
    yk_command_finish_later(marker);
}

static const yk_command_type marker_type = {.name = "mark", .arrive = take_queue_failure};

void yk_queue_append(yk_command *command) {
    command->position = ++command->queue->positions;
    TAILQ_INSERT_TAIL(&command->queue->commands, command, queue_link);
}

void yk_queue_order_after(yk_command *command) {
    yoke_queue *queue = command->queue;
    command->references++;
    if (queue->last_ordered)
        yk_command_release(queue->last_ordered);
    queue->last_ordered = command;
}

void yk_queue_remove(yk_command *command) {
    yoke_queue *queue = command->queue;
    const bool was_first = command == TAILQ_FIRST(&queue->commands);
    TAILQ_REMOVE(&queue->commands, command, queue_link);
    if (command->failure) {
        command->report_epoch = queue->report_epoch;
        yk_backlog_add(&queue->unreported, command->failure);
        queue->scheduler->failed_commands++;
        if (command->worker)
            command->worker->counters[YOKE_COUNTER_FAILED_COMMANDS]++;
    }
    yk_command *first = TAILQ_FIRST(&queue->commands);
    if (was_first && first && first->type == &marker_type)
        yk_command_unblock(first);
}

static yoke_status report_all(yoke_queue *queue) {
    const yoke_status status = yk_failure_raise(yk_backlog_first(&queue->unreported));
    yk_backlog_clear(&queue->unreported);
    queue->report_epoch++;
    return status;
}

bool yk_unreported(const yk_command *command) {
    return command->queue && command->report_epoch == command->queue->report_epoch;
}

yoke_status yk_command_report(yk_command *command) {
    if (yk_unreported(command)) {
        command->report_epoch = 0;
        yk_backlog_remove(&command->queue->unreported, command->failure);
    }
    return yk_failure_raise(command->failure);
}

yoke_status yk_queues_report_all(yk_scheduler *scheduler) {
    yoke_queue *queue = NULL;
    LIST_FOREACH (queue, &scheduler->queues, link)
        YK_TRY(report_all(queue));
    return yk_failure_raise(scheduler->unreported);
}

yoke_status yk_queue_add_marker(yoke_queue *queue, yk_command **created) {
    yk_command *marker = NULL;
    YK_TRY(
        yk_submit_create(queue, &(yoke_command_options){0}, &marker_type, (yk_room){0}, &marker));
    marker->references++;
    yk_command_admit(marker);
    yk_command_reach(marker, YK_PLACED);
    yk_queue_append(marker);
    if (marker == TAILQ_FIRST(&queue->commands))
        yk_command_unblock(marker);
    for (yk_lane *lane = queue->scheduler->lanes; lane; lane = lane->next) {
        if (lane->worker->bit & queue->workers)
            yk_lane_flush(lane);
    }
    *created = marker;
    return YOKE_SUCCESS;
}

yoke_status yoke_queue_mark(yoke_queue *queue, yoke_event **event) {
    if (!event)
        return yk_null_argument("event");
    *event = NULL;
    YK_TRY(yk_submit_enter(queue));
    yoke_status status = yk_refuse_while_recording(queue, "an event");
    if (!status)
        status = yk_queue_add_marker(queue, event);
    yk_leave(queue->scheduler);
    return status;
}

typedef struct horizon {
    const yoke_queue *queue;
    uint64_t position;
} horizon;

static bool is_past(const void *data) {
    const horizon *until = data;
    const yk_command *first = TAILQ_FIRST(&until->queue->commands);
    return !first || first->position > until->position;
}

static yoke_status wait_for_queue(yoke_queue *queue, double timeout_seconds) {
    YK_TRY(yk_refuse_while_recording(queue, "waiting"));
    YK_TRY(
        yk_wait(queue->scheduler, is_past, &(horizon){queue, queue->positions}, timeout_seconds));
    return queue->unreported.count ? report_all(queue) : YOKE_SUCCESS;
}

yoke_status yoke_queue_wait_for(yoke_queue *queue, double timeout_seconds) {
    if (!queue)
        return yk_null_argument("queue");
    YK_TRY(yk_may_wait());
    YK_TRY(yk_enter(queue->scheduler->runtime));
    const yoke_status status = wait_for_queue(queue, timeout_seconds);
    yk_leave(queue->scheduler);
    return status;
}

yoke_status yoke_queue_wait(yoke_queue *queue) {
    return yoke_queue_wait_for(queue, YOKE_FOREVER);
}

typedef struct device_horizon {
    const yk_worker *worker;
    uint64_t id;
} device_horizon;

static bool device_is_past(const void *data) {
    const device_horizon *until = data;
    const yoke_queue *queue = NULL;
    LIST_FOREACH (queue, &until->worker->scheduler->queues, link) {
        const yk_command *first = TAILQ_FIRST(&queue->commands);
        if ((queue->workers & until->worker->bit) && first && first->id <= until->id)
            return false;
    }
    return true;
}

yoke_status yoke_device_wait(yoke_device *device) {
    if (!device)
        return yk_null_argument("device");
    YK_TRY(yk_may_wait());
    YK_TRY(yk_enter(device->runtime));
    yk_scheduler *scheduler = device->runtime->scheduler;
    const yk_worker *worker = device->worker;
    if (worker)
        yk_wait(scheduler, device_is_past, &(device_horizon){worker, scheduler->last_id},
                YOKE_FOREVER);
    const yoke_status status = worker ? yk_failure_raise(worker->lost) : YOKE_SUCCESS;
    yk_leave(scheduler);
    return status;
}
