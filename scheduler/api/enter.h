/* What the public entry points share. Nothing outside api/ calls those. */
#ifndef YK_ENTER_H
#define YK_ENTER_H

#include "scheduler/execute/callback.h"
#include "scheduler/execute/progress.h"
#include "scheduler/execute/wait.h"
#include "scheduler/route/gather.h"

/* Takes the lock, unless the runtime is NULL or the parent process's. It is for a call that cannot
 * tell whether launches are being gathered. */
static inline yoke_status yk_enter_aside(const yoke_runtime *runtime) {
    YK_TRY(yk_runtime_check(runtime));
    yk_lock(runtime->scheduler);
    return YOKE_SUCCESS;
}

/* The same for any other call, which comes after them. */
static inline yoke_status yk_enter(const yoke_runtime *runtime) {
    YK_TRY(yk_enter_aside(runtime));
    yk_gather_end(runtime->scheduler);
    return YOKE_SUCCESS;
}

/* Takes the lock for a launch, once there is room for more commands. */
static inline yoke_status yk_enter_to_launch(const yoke_queue *queue) {
    if (!queue)
        return yk_null_argument("queue");
    yk_scheduler *scheduler = queue->list.scheduler;
    if (scheduler->callbacks)
        YK_TRY(yk_may_wait());
    YK_TRY(yk_runtime_check(scheduler->runtime));
    yk_lock(scheduler);
    if (scheduler->poller_count && yk_pollers_run(scheduler))
        yk_poll(scheduler);
    if (scheduler->unfinished >= scheduler->room)
        yk_wait_for_room(scheduler);
    return YOKE_SUCCESS;
}

/* The same for any other call that submits. */
static inline yoke_status yk_enter_to_submit(const yoke_queue *queue) {
    YK_TRY(yk_enter_to_launch(queue));
    yk_gather_end(queue->list.scheduler);
    return YOKE_SUCCESS;
}

/* Refuses a device that is neither NULL nor one of the queue's. Without the lock. */
yoke_status yk_check_own_device(const yoke_queue *queue, const yoke_device *device);

/* Reads and checks the options, and clears the event that they ask for. Without the lock. */
yoke_status yk_command_options_read(const yoke_queue *queue, const yoke_command_options *given,
                                    yoke_command_options *options);

yoke_status yk_refuse_while_recording(const yoke_queue *queue, const char *what);

#endif
