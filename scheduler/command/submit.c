#include "scheduler/command/submit.h"

#include "core/base/options.h"
#include "scheduler/command/hold.h"
#include "scheduler/command/order.h"
#include "scheduler/command/place.h"
#include "scheduler/command/progress.h"
#include "scheduler/command/recording.h"
#include "scheduler/memory/pointer.h"
#include "scheduler/worker.h"

enum {
    KNOWN_FLAGS =
        YOKE_COMMAND_TIMED | YOKE_COMMAND_UNORDERED | YOKE_COMMAND_WHOLE | YOKE_COMMAND_TUNE
};

static yoke_status stay_nowhere(yk_command *command, bool *later) {
    *later = false;
    command->delegated = true;
    return YOKE_SUCCESS;
}

const yk_command_type yk_empty_type = {.name = "empty command", .locate = stay_nowhere};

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
        if (options->wait[i] && options->wait[i]->scheduler != queue->scheduler)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "wait[%zu] belongs to another runtime", i);
    }
    const yk_worker *pinned = options->device ? options->device->worker : NULL;
    if (options->device &&
        (!pinned || pinned->scheduler != queue->scheduler || !(pinned->bit & queue->workers)))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is not one of the queue's devices",
                         options->device->id);
    return YOKE_SUCCESS;
}

/* Waits for more than one slot, unless the rest may be waiting for the caller. */
static bool has_room(const void *data) {
    const yk_scheduler *scheduler = data;
    const size_t depth = scheduler->runtime->options.depth;
    return scheduler->unfinished < depth - (scheduler->external ? 0 : depth / 8);
}

static bool is_callers_turn(const void *data) {
    const yk_scheduler *scheduler = data;
    return !scheduler->checking || pthread_equal(scheduler->checker, pthread_self());
}

yoke_status yk_submit_enter(yoke_queue *queue) {
    if (!queue)
        return yk_null_argument("queue");
    yk_scheduler *scheduler = queue->scheduler;
    YK_TRY(yk_may_wait());
    YK_TRY(yk_runtime_check(scheduler->runtime));
    yk_lock(scheduler);
    if (scheduler->poller_count && yk_pollers_run(scheduler))
        yk_poll(scheduler);
    if (scheduler->unfinished >= scheduler->runtime->options.depth)
        yk_wait(scheduler, has_room, scheduler, YOKE_FOREVER);
    if (!is_callers_turn(scheduler))
        yk_wait(scheduler, is_callers_turn, scheduler, YOKE_FOREVER);
    return YOKE_SUCCESS;
}

yoke_status yk_refuse_while_recording(const yoke_queue *queue, const char *what) {
    if (queue->recording)
        return yoke_fail(YOKE_ERROR_STATE, "the queue is recording, and %s cannot be recorded",
                         what);
    return YOKE_SUCCESS;
}

static uint64_t allowed_workers(const yoke_queue *queue, const yoke_command_options *options) {
    return options->device ? options->device->worker->bit : queue->workers;
}

yoke_status yk_submit_create(yoke_queue *queue, const yoke_command_options *options,
                             const yk_command_type *type, yk_room room, yk_command **created) {
    YK_TRY(yk_command_create(queue->scheduler, type, room, created));
    yk_command *command = *created;
    command->queue = queue;
    queue->references++;
    command->eligible = allowed_workers(queue, options);
    command->priority = options->priority;
    command->asked_time = options->flags & YOKE_COMMAND_TIMED;
    command->timed |= command->asked_time;
    return YOKE_SUCCESS;
}

/* What the application put into its own stream comes before a command that may run outside it. */
static yoke_status follow_foreign_lane(yk_command *command) {
    static const yk_command_type type = {.name = "native stream"};
    yk_command *fence = NULL;
    YK_TRY(yk_command_create(command->scheduler, &type, (yk_room){0}, &fence));
    fence->lane = command->queue->foreign_lane;
    fence->worker = fence->lane->worker;
    yk_command_admit(fence);
    yk_command_reach(fence, YK_PLACED);
    yk_command_unblock(fence);
    return yk_command_after(command, fence, YK_NEED_RESULT);
}

static yoke_status gather_predecessors(yk_command *command, const yoke_command_options *options) {
    for (size_t i = 0; i < options->wait_count; i++) {
        if (options->wait[i])
            YK_TRY(yk_command_after(command, options->wait[i], YK_NEED_RESULT));
    }
    const yoke_queue *queue = command->queue;
    if (queue && queue->foreign_lane && (command->type->run || !command->type->issue))
        YK_TRY(follow_foreign_lane(command));
    command->ordered &= !(options->flags & YOKE_COMMAND_UNORDERED);
    yk_command *last = queue && command->ordered ? queue->last_ordered : NULL;
    if (!last || (last->stage == YK_DONE && !yk_unreported(last)))
        return YOKE_SUCCESS;
    /* Memory behind pointers has no poison, so a failure passes down the queue's order until it is
     * reported. A blocking read takes nothing from such memory. */
    const bool only_reads = command->detached && !command->accesses[0].writes;
    return yk_command_after(command, last, only_reads ? YK_NEED_ORDER : YK_NEED_DATA);
}

static void enter_queue(yk_command *command, const yoke_command_options *options) {
    yoke_queue *queue = command->queue;
    for (uint32_t i = 0; i < command->allocation_count; i++)
        yk_keep_books(command->scheduler, yk_refs_add(&command->allocations[i]->users, command));
    if (queue && !command->unlisted)
        yk_queue_append(command);
    if (queue && command->ordered && !command->detached)
        yk_queue_order_after(command);
    if (options->event) {
        command->references++;
        command->wants_mark = true;
        *options->event = command;
    }
}

static yoke_status prepare(yk_command *command, bool *later) {
    yoke_status status = yk_place_prepare(command, later);
    while (status == YOKE_ERROR_DEVICE_LOST && command->worker && !command->worker->lost) {
        yk_worker_lose(command->worker);
        status = yk_place_prepare(command, later);
    }
    return status ? yk_within(status, "%s", command->name) : status;
}

yoke_status yk_submit(yk_command *command, const yoke_command_options *options) {
    bool blocked = false;
    bool later = false;
    yoke_status status = yk_holds_check(command);
    if (!status)
        status = gather_predecessors(command, options);
    if (!status) {
        yk_order_follow(command);
        blocked = command->blockers > 1;
        status = blocked ? YOKE_SUCCESS : prepare(command, &later);
    }
    if (status) {
        yk_command_discard(command);
        return status;
    }
    yk_command_admit(command);
    enter_queue(command, options);
    if (!blocked && !later) {
        yk_place_commit(command);
        return YOKE_SUCCESS;
    }
    yk_order_record(command);
    if (blocked)
        yk_command_unblock(command);
    return YOKE_SUCCESS;
}

static bool is_done(const void *command) {
    return ((const yk_command *)command)->stage == YK_DONE;
}

/* The application's stream cannot wait for what a thread has yet to do after it. */
static bool is_in_stream(const void *data) {
    const yk_command *command = data;
    return command->stage >= (command->parts ? YK_DONE : YK_ISSUED);
}

static yoke_status submit_and_wait(yk_command *command, const yoke_command_options *options) {
    const bool until_done = command->detached;
    command->references++;
    command->wants_mark |= until_done;
    yoke_status status = yk_submit(command, options);
    if (!status)
        yk_wait(command->scheduler, until_done ? is_done : is_in_stream, command, YOKE_FOREVER);
    if (!status && until_done)
        status = yk_command_report(command);
    yk_command_release(command);
    return status;
}

static yoke_status record(yoke_queue *queue, const yk_step *step,
                          const yoke_command_options *options) {
    if (step->blocking)
        return yk_refuse_while_recording(queue, "a call that blocks");
    if (options->event || options->wait_count)
        return yk_refuse_while_recording(queue, "a command with events");
    return yk_recording_append(queue->recording, step, options);
}

yoke_status yk_step_check(const yoke_queue *queue, const yk_step *step,
                          const yoke_command_options *options, uint64_t *workers) {
    *workers = allowed_workers(queue, options);
    return step->kind->check ? step->kind->check(queue, step, workers) : YOKE_SUCCESS;
}

yoke_status yk_step_submit(yoke_queue *queue, const yk_step *step,
                           const yoke_command_options *options) {
    uint64_t workers = 0;
    YK_TRY(yk_runtime_check(queue->scheduler->runtime));
    YK_TRY(yk_step_check(queue, step, options, &workers));
    YK_TRY(yk_submit_enter(queue));
    yk_command *command = NULL;
    yoke_status status = step->kind->build(queue, step, workers, options, &command);
    if (status || queue->recording) {
        if (command)
            yk_command_discard(command);
        status = status ? status : record(queue, step, options);
    } else if (command->detached || queue->foreign_lane) {
        status = submit_and_wait(command, options);
    } else {
        status = yk_submit(command, options);
    }
    yk_leave(queue->scheduler);
    return status;
}
