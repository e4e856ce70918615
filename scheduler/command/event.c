#include "scheduler/command/event.h"

#include "scheduler/command/progress.h"
#include "scheduler/command/queue.h"

/* Its one blocker stands for the application. */
static const yk_command_type user_event_type = {.name = "user event"};

static bool is_open(const yk_command *event) {
    return event->type == &user_event_type && event->stage != YK_DONE && event->blockers;
}

static yoke_status enter(const yoke_event *event) {
    return event ? yk_enter(event->scheduler->runtime) : yk_null_argument("event");
}

static bool is_done(const void *event) {
    return ((const yk_command *)event)->stage == YK_DONE;
}

yoke_status yoke_event_wait_for(yoke_event *event, double timeout_seconds) {
    YK_TRY(yk_may_wait());
    YK_TRY(enter(event));
    yoke_status status = yk_wait(event->scheduler, is_done, event, timeout_seconds);
    if (!status)
        status = yk_command_report(event);
    yk_leave(event->scheduler);
    return status;
}

yoke_status yoke_event_wait(yoke_event *event) {
    return yoke_event_wait_for(event, YOKE_FOREVER);
}

yoke_status yoke_event_test(yoke_event *event, bool *complete) {
    if (!complete)
        return yk_null_argument("complete");
    YK_TRY(enter(event));
    if (!is_done(event)) {
        yk_pollers_run(event->scheduler);
        yk_wait_briefly(event->scheduler);
    }
    *complete = is_done(event);
    const yoke_status status = *complete ? yk_command_report(event) : YOKE_SUCCESS;
    yk_leave(event->scheduler);
    return status;
}

yoke_status yoke_event_duration(yoke_event *event, double *seconds) {
    if (!seconds)
        return yk_null_argument("seconds");
    YK_TRY(yoke_event_wait(event));
    /* A finished command no longer changes. */
    if (!event->asked_time)
        return yoke_fail(YOKE_ERROR_STATE, "the command was submitted without YOKE_COMMAND_TIMED");
    if (event->lane && !event->duration_ns)
        return yoke_fail(YOKE_ERROR_ABSENT, "%s gave no time for the command",
                         event->worker->device->id);
    *seconds = (double)event->duration_ns * 1e-9;
    return YOKE_SUCCESS;
}

yoke_device *yoke_event_device(yoke_event *event) {
    if (enter(event))
        return NULL;
    yoke_device *device = event->stage >= YK_PLACED && event->worker ? event->worker->device : NULL;
    yk_unlock(event->scheduler);
    return device;
}

yoke_status yoke_event_create(yoke_runtime *runtime, yoke_event **event) {
    if (!event)
        return yk_null_argument("event");
    *event = NULL;
    YK_TRY(yk_enter(runtime));
    yk_scheduler *scheduler = runtime->scheduler;
    const yoke_status status = yk_command_create(scheduler, &user_event_type, (yk_room){0}, event);
    if (!status) {
        (*event)->references++;
        yk_command_admit(*event);
        yk_command_reach(*event, YK_PLACED);
        scheduler->external++;
    }
    yk_unlock(scheduler);
    return status;
}

static void complete(yk_command *event, yoke_status status) {
    if (status)
        event->failure = yk_failure_create(status);
    event->scheduler->external--;
    event->scheduler->reconsider = true;
    yk_command_unblock(event);
}

yoke_status yoke_event_complete(yoke_event *event, yoke_status outcome) {
    YK_TRY(enter(event));
    yk_scheduler *scheduler = event->scheduler;
    yoke_status status = YOKE_SUCCESS;
    if (is_open(event))
        complete(event, outcome);
    else
        status = yoke_fail(YOKE_ERROR_STATE, "only a user event can be completed, and only once");
    yk_leave(scheduler);
    return status;
}

static void give_up(yk_command *event) {
    if (is_open(event))
        complete(event, yoke_fail(YOKE_ERROR_TASK, "a user event ended before it was completed"));
}

void yoke_event_release(yoke_event *event) {
    if (!event || enter(event))
        return;
    yk_scheduler *scheduler = event->scheduler;
    give_up(event);
    yk_command_release(event);
    yk_leave(scheduler);
}

void yk_user_events_fail_all(yk_scheduler *scheduler) {
    for (yk_command *slot = scheduler->slots; slot; slot = slot->next_slot)
        give_up(slot);
}
