#include "core/base/options.h"
#include "scheduler/api/device.h"
#include "scheduler/api/enter.h"
#include "scheduler/distribute/distribute.h"
#include "scheduler/route/helpers.h"
#include "scheduler/route/recording.h"
#include "scheduler/route/submit.h"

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
        if (!(queue->list.workers & worker->bit))
            queue->list.order[queue->list.count++] = worker;
        queue->list.workers |= worker->bit;
    }
    if (!native_stream || !worker)
        return YOKE_SUCCESS;
    queue->foreign = malloc(sizeof *queue->foreign);
    if (!queue->foreign)
        return yk_out_of_memory();
    yk_timeline_init(queue->foreign, worker, 0);
    queue->foreign->foreign = true;
    return yk_within(yk_timeline_open(queue->foreign, native_stream), "%s", worker->device->id);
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
    yoke_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return yk_out_of_memory();
    const yoke_status status = open_devices(queue, devices, count, options.native_stream);
    if (status) {
        free(queue->foreign);
        free(queue);
        return status;
    }
    yk_scheduler *scheduler = queue->list.scheduler = runtime->scheduler;
    queue->handles = queue->references = queue->report_epoch = 1;
    TAILQ_INIT(&queue->nodes);
    for (size_t i = 0; i < queue->list.count; i++)
        queue->list.order[i]->device->queued = true;
    yk_lock(scheduler);
    if (queue->foreign)
        yk_timeline_enlist(queue->foreign);
    queue->predicts = queue->list.count > 1 && !yk_has_flag(scheduler, YOKE_RUNTIME_REPRODUCIBLE);
    queue->leader = queue->predicts ? yk_leader_of(scheduler, queue->list.workers) : NULL;
    if (queue->leader)
        queue->leader->load.leads++;
    for (size_t i = 0; i < queue->list.count; i++)
        queue->list.order[i]->load.queues += queue->predicts;
    LIST_INSERT_HEAD(&scheduler->queues, queue, link);
    yk_unlock(scheduler);
    *created = queue;
    return YOKE_SUCCESS;
}

void yoke_queue_release(yoke_queue *queue) {
    if (!queue || yk_enter(queue->list.scheduler->runtime))
        return;
    yk_scheduler *scheduler = queue->list.scheduler;
    if (queue->recording)
        yk_recording_end(queue->recording);
    yk_queue_drop_handle(queue);
    yk_leave(scheduler);
}

yoke_runtime *yoke_queue_runtime(const yoke_queue *queue) {
    return queue ? queue->list.scheduler->runtime : NULL;
}

size_t yoke_queue_device_count(const yoke_queue *queue) {
    return queue ? queue->list.count : 0;
}

yoke_device *yoke_queue_device(const yoke_queue *queue, size_t index) {
    return queue && index < queue->list.count ? queue->list.order[index]->device : NULL;
}

yoke_status yoke_queue_mark(yoke_queue *queue, yoke_event **event) {
    if (!event)
        return yk_null_argument("event");
    *event = NULL;
    YK_TRY(yk_enter_to_submit(queue));
    yoke_status status = yk_refuse_while_recording(queue, "an event");
    if (!status && yk_distributes(queue))
        status = yk_distribute_mark(queue);
    if (!status)
        status = yk_submit_mark(queue, event);
    yk_leave(queue->list.scheduler);
    return status;
}

typedef struct horizon {
    const yoke_queue *queue;
    uint64_t position;
} horizon;

static bool is_past(const void *data) {
    const horizon *until = data;
    const yk_node *first = TAILQ_FIRST(&until->queue->nodes);
    return !first || first->position > until->position;
}

static yoke_status wait_for_queue(yoke_queue *queue, double timeout_seconds) {
    YK_TRY(yk_refuse_while_recording(queue, "waiting"));
    if (yk_distributes(queue))
        return yk_distribute_wait(queue, timeout_seconds);
    YK_TRY(yk_wait(queue->list.scheduler, is_past, &(horizon){queue, queue->positions},
                   timeout_seconds));
    return yk_queue_report(queue);
}

yoke_status yoke_queue_wait_for(yoke_queue *queue, double timeout_seconds) {
    if (!queue)
        return yk_null_argument("queue");
    YK_TRY(yk_may_wait());
    YK_TRY(yk_enter(queue->list.scheduler->runtime));
    const yoke_status status = wait_for_queue(queue, timeout_seconds);
    yk_leave(queue->list.scheduler);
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
        const yk_node *first = TAILQ_FIRST(&queue->nodes);
        if ((queue->list.workers & until->worker->bit) && first && first->command.id <= until->id)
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
