#include "scheduler/route/hold.h"

#include "scheduler/memory/coherence.h"
#include "scheduler/route/hazards.h"
#include "scheduler/route/order.h"
#include "scheduler/route/place.h"
#include "scheduler/route/residency.h"
#include "scheduler/route/submit.h"

/* The hold is released, and its arrival and the users of its pointer have finished. */
static void open_gate(yk_command *command) {
    yoke_hold *hold = (yoke_hold *)command;
    if (command->failure)
        yk_coherence_poison(hold->gate.operation->accesses, command->failure);
    if (hold->replica) {
        yk_allocation_unhold(command->scheduler, hold->allocation);
        yk_replica_unhold(hold->replica);
        hold->replica->space->ending_holds--;
        yk_retry_held_up(hold->replica->space);
    }
    yk_order_leave(&hold->gate);
    yk_command_unblock(command);
}

static void follow_users(yoke_hold *hold) {
    yk_command *command = &hold->gate.command;
    const yk_need need = hold->gate.operation->accesses->writes ? YK_NEED_DATA : YK_NEED_ORDER;
    yk_refs *users = &hold->allocation->users;
    if (users->count)
        yk_command_inherit(command, hold->gate.queue->order_failure, need);
    yk_refs_compact(users);
    for (size_t i = 0; i < users->count; i++)
        yk_command_await(command, users->items[i].command, YK_DONE, need);
}

static void remove_applications_blocker(yoke_hold *hold) {
    hold->released = true;
    if (hold->replica) {
        hold->replica->space->ending_holds += hold->blocking;
        if (yk_hold_is_ready(hold))
            follow_users(hold);
    }
    yk_command_unblock(&hold->gate.command);
}

void yk_hold_release(yoke_hold *hold) {
    yk_external_close(&hold->external);
    LIST_REMOVE(hold, link);
    if (hold->blocking) {
        yk_hold_buffer(hold)->blocking_holds--;
        hold->gate.command.scheduler->blocking_holds--;
        yk_node_enlist(&hold->gate);
    }
    remove_applications_blocker(hold);
}

bool yk_caller_holds(const yoke_buffer *buffer) {
    const yoke_hold *hold = NULL;
    LIST_FOREACH (hold, &buffer->holds, link) {
        if (pthread_equal(hold->thread, pthread_self()) &&
            (hold->blocking || !buffer->scheduler->poller_count))
            return true;
    }
    return false;
}

static yoke_status submit_arrival(yoke_hold *hold, const yoke_command_options *options) {
    yk_node *arrival = NULL;
    YK_TRY(yk_node_for(hold->gate.queue, hold->gate.operation, &arrival));
    yk_node_adopt(&hold->gate, arrival);
    yk_order_enter(&hold->gate, arrival);
    yk_submit_follow(arrival, &(yk_submission){.options = options});
    return yk_submit_place(arrival);
}

static bool is_ready(const void *hold) {
    return yk_hold_is_ready(hold);
}

/* From here on, this thread's commands that conflict with it are refused. */
static yoke_status await_arrival(yoke_hold *hold) {
    yk_command *command = &hold->gate.command;
    const yk_access *access = hold->gate.operation->accesses;
    yk_wait(command->scheduler, is_ready, hold, YOKE_FOREVER);
    YK_TRY(yk_failure_raise(command->failure));
    yk_hazards hazards = yk_hazards_begin(command, NULL);
    yk_usage_note(&access->buffer->held, access->begin, access->end, false, access->writes,
                  &hazards);
    yk_hazards_end(&hazards);
    access->buffer->blocking_holds++;
    command->scheduler->blocking_holds++;
    return YOKE_SUCCESS;
}

static void hand_over(yoke_hold *hold, yoke_event *event) {
    const yk_access *access = hold->gate.operation->accesses;
    const bool empty = access->begin == YK_LARGEST_BUFFER;
    hold->external = (yk_external){.command = &hold->gate.command,
                                   .is_hold = true,
                                   .begin = empty ? 0 : access->begin,
                                   .end = empty ? 0 : access->end};
    yk_external_open(&hold->external);
    LIST_INSERT_HEAD(&access->buffer->holds, hold, link);
    if (!hold->blocking)
        yk_node_enlist(&hold->gate);
    if (event)
        yk_node_give_event(&hold->gate, event);
}

static yoke_status create(yoke_queue *queue, yk_operation *operation, bool blocking,
                          yoke_hold **created) {
    static const yk_command_type type = {.place = open_gate, .end = yk_node_end};
    yk_scheduler *scheduler = operation->scheduler;
    yk_node *gate = NULL;
    YK_TRY(yk_node_create(scheduler, &type, sizeof(yoke_hold), queue, operation, &gate));
    yoke_hold *hold = *created = (yoke_hold *)gate;
    gate->command.worker =
        operation->workers ? yk_first_worker(scheduler, operation->workers) : NULL;
    gate->counts_children = true;
    hold->thread = pthread_self();
    hold->blocking = blocking;
    return YOKE_SUCCESS;
}

yoke_status yk_hold_begin(yoke_queue *queue, yk_operation *operation, bool blocking,
                          const yoke_command_options *options, yoke_hold **begun) {
    yoke_event *event = NULL;
    yoke_hold *hold = NULL;
    YK_TRY(yk_check_own_holds(operation));
    YK_TRY(yk_submit_make_event(operation->scheduler, options, &event));
    yoke_status status = create(queue, operation, blocking, &hold);
    if (!status)
        status = submit_arrival(hold, options);
    if (!status && blocking)
        status = await_arrival(hold);
    if (status) {
        if (hold)
            remove_applications_blocker(hold);
        if (event)
            yk_event_destroy(event);
        return status;
    }
    hand_over(hold, event);
    if (event)
        *options->event = event;
    *begun = hold;
    return YOKE_SUCCESS;
}
