#include "scheduler/command/hold.h"

#include "scheduler/command/arguments.h"
#include "scheduler/command/progress.h"
#include "scheduler/command/submit.h"
#include "scheduler/memory/pointer.h"

/* The state of its command, which lasts until it is released. */
struct yoke_hold {
    LIST_ENTRY(yoke_hold) link;
    yk_command *command;
    yk_worker *worker; /* NULL for the host. */
    yk_allocation *allocation;
    void *pointer;
    pthread_t thread;
    bool blocking, ready, released;
};

static yoke_status locate(yk_command *command, bool *later) {
    *later = false;
    yk_worker *worker = command->worker = ((yoke_hold *)command->state)->worker;
    command->space = worker ? worker->space : &command->scheduler->host;
    return worker ? yk_failure_raise(worker->lost) : YOKE_SUCCESS;
}

static yoke_status bind(yk_command *command) {
    yoke_hold *hold = command->state;
    const yk_replica *replica = command->accesses[0].replica;
    YK_TRY(yk_allocation_hold(replica, &hold->allocation));
    hold->pointer = replica->block->memory.address + replica->block->memory.offset;
    replica->buffer->holds++;
    return YOKE_SUCCESS;
}

/* First when the bytes are there, and again when the users of its pointer have finished. */
static void arrive(yk_command *command) {
    yoke_hold *hold = command->state;
    hold->ready = true;
    command->scheduler->changed = true;
    if (hold->released)
        yk_command_finish_later(command);
}

static void end(yk_command *command) {
    const yoke_hold *hold = command->state;
    if (!hold->allocation)
        return;
    command->accesses[0].buffer->holds--;
    yk_allocation_unhold(command->scheduler, hold->allocation);
}

static const yk_command_type hold_type = {
    .name = "acquire", .locate = locate, .bind = bind, .arrive = arrive, .end = end};

static bool conflict(const yk_access *first, const yk_access *second) {
    return first->buffer == second->buffer && (first->writes || second->writes) &&
           YK_MAX(first->begin, second->begin) < YK_MIN(first->end, second->end);
}

yoke_status yk_holds_check(const yk_command *command) {
    const yoke_hold *hold = NULL;
    LIST_FOREACH (hold, &command->scheduler->holds, link) {
        if (!hold->blocking || !command->queue || !pthread_equal(hold->thread, pthread_self()))
            continue;
        const yk_access *held = &hold->command->accesses[0];
        for (uint32_t i = 0; i < command->access_count; i++) {
            if (conflict(held, &command->accesses[i]))
                return yoke_fail(YOKE_ERROR_STATE,
                                 "%s: this thread has acquired bytes %zu to %zu of the buffer; "
                                 "release them first",
                                 command->name, held->begin, held->end);
        }
    }
    return YOKE_SUCCESS;
}

bool yk_caller_has_acquired(const yk_scheduler *scheduler) {
    const yoke_hold *hold = NULL;
    LIST_FOREACH (hold, &scheduler->holds, link) {
        if (hold->blocking && pthread_equal(hold->thread, pthread_self()))
            return true;
    }
    return false;
}

bool yk_caller_holds(const yoke_buffer *buffer) {
    const yoke_hold *hold = NULL;
    LIST_FOREACH (hold, &buffer->scheduler->holds, link) {
        if (hold->command->accesses[0].buffer == buffer &&
            pthread_equal(hold->thread, pthread_self()) &&
            (hold->blocking || !buffer->scheduler->poller_count))
            return true;
    }
    return false;
}

static void follow_users(yoke_hold *hold) {
    yk_command *command = hold->command;
    const yk_need need = command->accesses[0].writes ? YK_NEED_DATA : YK_NEED_ORDER;
    const yk_refs *users = &hold->allocation->users;
    for (size_t i = 0; i < users->count; i++) {
        yk_command *user = yk_live(users->items[i]);
        if (user)
            yk_command_await(command, user, YK_DONE, need);
    }
    const yk_command *last = command->queue->last_ordered;
    if (users->count && last && yk_unreported(last))
        yk_command_inherit(command, last->failure, need);
}

static void release(yoke_hold *hold) {
    yk_command *command = hold->command;
    LIST_REMOVE(hold, link);
    command->scheduler->external--;
    command->accesses[0].buffer->blocking_holds -= hold->blocking;
    hold->released = true;
    if (!command->position)
        yk_queue_append(command);
    if (!hold->ready)
        return;
    command->blockers++;
    if (hold->allocation)
        follow_users(hold);
    yk_command_unblock(command);
}

void yk_holds_release_all(yk_scheduler *scheduler) {
    while (!LIST_EMPTY(&scheduler->holds))
        release(LIST_FIRST(&scheduler->holds));
}

static yoke_status begin(yoke_queue *queue, yoke_argument access, bool blocking,
                         const yoke_command_options *options, yoke_hold **begun) {
    YK_TRY(yk_refuse_while_recording(queue, "a hold"));
    if (!yk_is_access(&access))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "only an access to a buffer can be acquired");
    YK_TRY(yk_arguments_check(queue->scheduler, &access, 1));
    yk_access resolved;
    YK_TRY(yk_within(yk_access_resolve(&access, NULL, &resolved), "acquire"));
    yk_worker *worker = options->device ? options->device->worker : NULL;
    if (worker && !worker->properties.device_pointers)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s has no device pointers", worker->device->id);
    yk_command *command = NULL;
    YK_TRY(yk_submit_create(queue, options, &hold_type,
                            (yk_room){.state_size = sizeof(yoke_hold), .accesses = 1}, &command));
    command->accesses[command->access_count++] = resolved;
    command->needs_address = true;
    command->unlisted = blocking;
    yoke_hold *hold = command->state;
    *hold = (yoke_hold){
        .command = command, .worker = worker, .thread = pthread_self(), .blocking = blocking};
    YK_TRY(yk_submit(command, options));
    LIST_INSERT_HEAD(&queue->scheduler->holds, hold, link);
    queue->scheduler->external++;
    resolved.buffer->blocking_holds += blocking;
    *begun = hold;
    return YOKE_SUCCESS;
}

static bool is_ready(const void *hold) {
    return ((const yoke_hold *)hold)->ready;
}

static yoke_status wait_until_ready(yoke_hold **hold) {
    yk_command *command = (*hold)->command;
    command->scheduler->external--; /* Nobody else can end it yet, so the wait may block. */
    yk_wait(command->scheduler, is_ready, *hold, YOKE_FOREVER);
    command->scheduler->external++;
    if (!command->failure)
        return YOKE_SUCCESS;
    command->references++;
    release(*hold);
    *hold = NULL;
    yk_advance(command->scheduler);
    const yoke_status status = yk_command_report(command);
    yk_command_release(command);
    return status;
}

static yoke_status acquire(yoke_queue *queue, yoke_argument access, yoke_device *device,
                           const yoke_command_options *given, bool blocking, yoke_hold **hold) {
    if (!hold)
        return yk_null_argument("hold");
    *hold = NULL;
    yoke_command_options options;
    YK_TRY(yk_command_options_read(
        queue, &(yoke_command_options){.size = sizeof options, .device = device}, &options));
    YK_TRY(yk_command_options_read(queue, given, &options));
    options.device = device;
    YK_TRY(yk_submit_enter(queue));
    yoke_status status = begin(queue, access, blocking, &options, hold);
    if (*hold && blocking)
        status = wait_until_ready(hold);
    yk_leave(queue->scheduler);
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
    yk_scheduler *scheduler = hold->command->scheduler;
    YK_TRY(yk_enter(scheduler->runtime));
    if (!hold->ready)
        yk_wait_briefly(scheduler);
    *ready = hold->ready;
    const yoke_status status = *ready ? yk_failure_raise(hold->command->failure) : YOKE_SUCCESS;
    yk_leave(scheduler);
    return status;
}

void *yoke_hold_pointer(yoke_hold *hold) {
    if (!hold || yk_enter(hold->command->scheduler->runtime))
        return NULL;
    void *pointer = hold->ready && !hold->command->failure ? hold->pointer : NULL;
    yk_unlock(hold->command->scheduler);
    return pointer;
}

void yoke_hold_fail(yoke_hold *hold, yoke_status status) {
    if (!hold || yk_enter(hold->command->scheduler->runtime))
        return;
    yk_command *command = hold->command;
    yk_scheduler *scheduler = command->scheduler;
    if (status && !command->failure)
        command->failure = yk_failure_create(status);
    yoke_buffer *buffer = command->accesses[0].buffer;
    const bool returns_memory = buffer->home && !buffer->handles;
    release(hold);
    if (returns_memory) {
        buffer->handles++;
        yk_buffer_await_idle(buffer);
        yk_buffer_drop_handle(buffer);
    }
    yk_leave(scheduler);
}

void yoke_hold_release(yoke_hold *hold) {
    yoke_hold_fail(hold, YOKE_SUCCESS);
}
