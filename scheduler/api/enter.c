#include "scheduler/api/enter.h"

#include "core/base/options.h"

enum {
    KNOWN_FLAGS =
        YOKE_COMMAND_TIMED | YOKE_COMMAND_UNORDERED | YOKE_COMMAND_WHOLE | YOKE_COMMAND_TUNE
};

yoke_status yk_check_own_device(const yoke_queue *queue, const yoke_device *device) {
    const yk_worker *worker = device ? device->worker : NULL;
    if (device && (!worker || worker->scheduler != queue->list.scheduler ||
                   !(worker->bit & queue->list.workers)))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is not one of the queue's devices", device->id);
    return YOKE_SUCCESS;
}

yoke_status yk_command_options_read(const yoke_queue *queue, const yoke_command_options *given,
                                    yoke_command_options *options) {
    if (!given) {
        *options = (yoke_command_options){0};
        return queue ? YOKE_SUCCESS : yk_null_argument("queue");
    }
    YK_TRY(yk_options_read(given, options, sizeof *options, "yoke_command_options"));
    yk_options_clear_event(options);
    if (!queue)
        return yk_null_argument("queue");
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "unknown command flags %#x", options->flags);
    if (options->wait_count && !options->wait)
        return yk_null_argument("the list of events to wait for");
    for (size_t i = 0; i < options->wait_count; i++) {
        if (options->wait[i] && options->wait[i]->scheduler != queue->list.scheduler)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "wait[%zu] belongs to another runtime", i);
    }
    return yk_check_own_device(queue, options->device);
}

yoke_status yk_refuse_while_recording(const yoke_queue *queue, const char *what) {
    if (queue->recording)
        return yoke_fail(
            YOKE_ERROR_STATE,
            "the queue is recording, and %s cannot be recorded; end the recording first", what);
    return YOKE_SUCCESS;
}
