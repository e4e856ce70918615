#include "scheduler/route/hold.h"

#include "scheduler/api/enter.h"
#include "scheduler/distribute/distribute.h"
#include "scheduler/operation/remember.h"
#include "scheduler/operation/validate.h"
#include "scheduler/route/wrapped.h"

static yoke_status begin(yoke_queue *queue, const yoke_argument *access, const yoke_device *device,
                         const yoke_command_options *options, bool blocking, yoke_hold **hold) {
    YK_TRY(yk_refuse_while_recording(queue, "a hold"));
    const yk_request request = {access, 1, device ? device->worker->bit : 0,
                                .kind = YK_OPERATION_HOLD};
    yk_operation *operation = yk_hold_recall(queue->list.scheduler, &request);
    if (operation) {
        yk_operation_retain(operation);
    } else {
        YK_TRY(yk_validate(&queue->list, &request, &operation));
        yk_hold_remember(operation);
    }
    yoke_status status = yk_check_local(queue, operation);
    if (!status)
        status = (yk_distributes(queue) ? yk_distribute_hold
                                        : yk_hold_begin)(queue, operation, blocking, options, hold);
    yk_operation_release(operation);
    return status;
}

static yoke_status acquire(yoke_queue *queue, yoke_argument access, yoke_device *device,
                           const yoke_command_options *given, bool blocking, yoke_hold **hold) {
    if (!hold)
        return yk_null_argument("hold");
    *hold = NULL;
    yoke_command_options options;
    YK_TRY(yk_command_options_read(queue, given, &options));
    YK_TRY(yk_check_own_device(queue, device));
    YK_TRY(yk_enter_to_submit(queue));
    const yoke_status status = begin(queue, &access, device, &options, blocking, hold);
    yk_leave(queue->list.scheduler);
    return status;
}

yoke_status yoke_acquire(yoke_queue *queue, yoke_argument access, yoke_device *device,
                         yoke_hold **hold) {
    return acquire(queue, access, device, NULL, true, hold);
}

yoke_status yoke_acquire_async(yoke_queue *queue, yoke_argument access, yoke_device *device,
                               const yoke_command_options *options, yoke_hold **hold) {
    return acquire(queue, access, device, options, false, hold);
}

yoke_status yoke_hold_test(yoke_hold *hold, bool *ready) {
    if (!hold || !ready)
        return yk_null_argument(hold ? "ready" : "hold");
    yk_scheduler *scheduler = hold->gate.command.scheduler;
    YK_TRY(yk_enter(scheduler->runtime));
    if (!yk_hold_is_ready(hold) && yk_distributes(hold->gate.queue))
        yk_pollers_run(scheduler);
    if (!yk_hold_is_ready(hold))
        yk_wait_briefly(scheduler);
    *ready = yk_hold_is_ready(hold);
    const yoke_status status = *ready ? yk_failure_raise(hold->gate.command.failure) : YOKE_SUCCESS;
    yk_leave(scheduler);
    return status;
}

void *yoke_hold_pointer(yoke_hold *hold) {
    if (!hold || yk_enter(hold->gate.command.scheduler->runtime))
        return NULL;
    void *pointer = NULL;
    if (yk_hold_is_ready(hold) && !hold->gate.command.failure) {
        const yk_memory memory =
            yk_replica_memory(hold->replica, hold->gate.operation->uses[0].origin);
        pointer = memory.address + memory.offset;
    }
    yk_unlock(hold->gate.command.scheduler);
    return pointer;
}

static void release(yoke_hold *hold, yoke_status status) {
    if (!hold || yk_enter(hold->gate.command.scheduler->runtime))
        return;
    yk_command *command = &hold->gate.command;
    yk_scheduler *scheduler = command->scheduler;
    if (status && !command->failure)
        command->failure = yk_failure_create(status);
    yoke_buffer *buffer = yk_hold_buffer(hold);
    const bool returns_memory = buffer->home && !buffer->handles;
    yk_hold_release(hold);
    if (returns_memory) {
        buffer->handles++;
        yk_wrapped_await_idle(buffer);
        yk_buffer_drop_handle(buffer);
    }
    yk_leave(scheduler);
}

void yoke_hold_fail(yoke_hold *hold, yoke_status status) {
    release(hold, status);
}

void yoke_hold_release(yoke_hold *hold) {
    release(hold, YOKE_SUCCESS);
}
