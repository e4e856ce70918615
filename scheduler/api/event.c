/* Events, and the pollers that complete them. */
#include "scheduler/api/enter.h"
#include "scheduler/route/user_event.h"

static yoke_status enter(const yoke_event *event) {
    return event ? yk_enter(event->scheduler->runtime) : yk_null_argument("event");
}

static bool is_done(const void *event) {
    return !((const yoke_event *)event)->node;
}

static yoke_status wait_for(yoke_event *event, double timeout_seconds) {
    YK_TRY(yk_may_wait());
    YK_TRY(enter(event));
    yoke_status status = yk_wait(event->scheduler, is_done, event, timeout_seconds);
    if (!status)
        status = yk_event_report(event);
    yk_leave(event->scheduler);
    return status;
}

yoke_status yoke_event_wait_for(yoke_event *event, double timeout_seconds) {
    return wait_for(event, timeout_seconds);
}

yoke_status yoke_event_wait(yoke_event *event) {
    return wait_for(event, YOKE_FOREVER);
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
    const yoke_status status = *complete ? yk_event_report(event) : YOKE_SUCCESS;
    yk_leave(event->scheduler);
    return status;
}

yoke_status yoke_event_duration(yoke_event *event, double *seconds) {
    if (!seconds)
        return yk_null_argument("seconds");
    YK_TRY(wait_for(event, YOKE_FOREVER));
    /* What a finished event says of its command no longer changes. */
    if (!event->asked_time)
        return yoke_fail(YOKE_ERROR_STATE, "the command was submitted without YOKE_COMMAND_TIMED; "
                                           "set that among the flags of its options");
    if (event->on_device && !event->duration_ns)
        return yoke_fail(YOKE_ERROR_ABSENT, "%s gave no time for the command",
                         event->worker->device->id);
    *seconds = (double)event->duration_ns * 1e-9;
    return YOKE_SUCCESS;
}

yoke_status yoke_event_times(yoke_event *event, double *start, double *end) {
    if (!start || !end)
        return yk_null_argument(start ? "end" : "start");
    double seconds = 0;
    YK_TRY(yoke_event_duration(event, &seconds));
    *start = (double)event->start_ns * 1e-9;
    *end = *start + seconds;
    return YOKE_SUCCESS;
}

yoke_device *yoke_event_device(yoke_event *event) {
    if (enter(event))
        return NULL;
    const yk_worker *worker = event->worker;
    if (event->node && (event->node->command.stage >= YK_PLACED || event->node->counts_children))
        worker = event->node->command.worker;
    yk_unlock(event->scheduler);
    return worker ? worker->device : NULL;
}

yoke_status yoke_event_create(yoke_runtime *runtime, yoke_event **event) {
    if (!event)
        return yk_null_argument("event");
    *event = NULL;
    YK_TRY(yk_enter(runtime));
    const yoke_status status = yk_user_event_create(runtime->scheduler, event);
    yk_unlock(runtime->scheduler);
    return status;
}

yoke_status yoke_event_complete(yoke_event *event, yoke_status outcome) {
    YK_TRY(enter(event));
    yk_scheduler *scheduler = event->scheduler;
    yoke_status status = YOKE_SUCCESS;
    if (yk_user_event_is_open(event->node))
        yk_user_event_complete(event->node, outcome);
    else
        status = yoke_fail(YOKE_ERROR_STATE, "only a user event can be completed, and only once");
    yk_leave(scheduler);
    return status;
}

void yoke_event_release(yoke_event *event) {
    if (!event || enter(event))
        return;
    yk_scheduler *scheduler = event->scheduler;
    if (yk_user_event_is_open(event->node))
        yk_user_event_give_up(event->node);
    if (event->node)
        event->node->event = NULL;
    yk_event_destroy(event);
    yk_leave(scheduler);
}

yoke_status yoke_poller_add(yoke_runtime *runtime, yoke_poll_function poll, void *data) {
    if (!poll)
        return yk_null_argument("poll");
    YK_TRY(yk_enter(runtime));
    const yoke_status status = yk_poller_add(runtime->scheduler, poll, data);
    yk_unlock(runtime->scheduler);
    return status;
}

void yoke_poller_remove(yoke_runtime *runtime, yoke_poll_function poll, void *data) {
    if (yk_enter(runtime))
        return;
    yk_poller_remove(runtime->scheduler, poll, data);
    yk_unlock(runtime->scheduler);
}
