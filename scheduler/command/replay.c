/* Submitting a recording's steps. */
#include "scheduler/command/graph.h"

#include "scheduler/command/hold.h"
#include "scheduler/command/progress.h"
#include "scheduler/command/recording.h"

/* So that a replay which is refused has submitted nothing. */
static yoke_status check_steps(yoke_recording *recording) {
    yk_lock(recording->scheduler);
    const uint64_t layout = recording->scheduler->layout;
    const bool holding =
        !recording->queue->recording && yk_caller_has_acquired(recording->scheduler);
    yk_unlock(recording->scheduler);
    for (size_t i = 0; i < recording->count && (holding || layout != recording->checked_layout);
         i++) {
        const yk_recorded *recorded = &recording->steps[i];
        YK_TRY(yk_within(yk_recorded_check(recording, &recorded->step, &recorded->options, holding),
                         "step %zu", i));
    }
    recording->checked_layout = layout;
    return YOKE_SUCCESS;
}

/* With no step to wait for the events, the replay's own event would not follow them. */
static yoke_status submit_nothing(yoke_queue *queue, yoke_command_options options) {
    options.event = NULL;
    YK_TRY(yk_submit_enter(queue));
    yk_command *command = NULL;
    yoke_status status = yk_submit_create(queue, &options, &yk_empty_type, (yk_room){0}, &command);
    if (!status)
        status = yk_submit(command, &options);
    yk_leave(queue->scheduler);
    return status;
}

static yoke_status submit_steps(yoke_recording *recording, const yoke_command_options *given) {
    if (recording->count == 0 && given->event)
        return submit_nothing(recording->queue, *given);
    for (size_t i = 0, submitted = 0; i < recording->count; i += YK_MAX(submitted, 1)) {
        const yk_recorded *recorded = &recording->steps[i];
        yoke_command_options options = recorded->options;
        options.size = sizeof options;
        options.wait = given->wait;
        options.wait_count = given->wait_count;
        options.priority = given->priority ? given->priority : options.priority;
        submitted = 0;
        yoke_status status = YOKE_SUCCESS;
        if (recorded->run)
            status = yk_run_submit(recorded->run, &options, &submitted);
        if (!status && !submitted && recorded->step.kernel)
            status = yoke_launch(recording->queue, recorded->step.kernel, recorded->step.range,
                                 recorded->step.arguments, recorded->step.argument_count, &options);
        else if (!status && !submitted)
            status = yk_step_submit(recording->queue, &recorded->step, &options);
        YK_TRY(yk_within(status, "step %zu", i));
    }
    return YOKE_SUCCESS;
}

yoke_status yoke_replay(yoke_recording *recording, const yoke_command_options *given) {
    if (!recording)
        return yk_null_argument("recording");
    yoke_command_options options;
    YK_TRY(yk_command_options_read(recording->queue, given, &options));
    YK_TRY(yk_runtime_check(recording->scheduler->runtime));
    YK_TRY(yk_may_wait());
    if (options.flags || options.device)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "a replay takes no flags and no device; give them to its steps");
    if (options.event)
        YK_TRY(yk_refuse_while_recording(recording->queue, "a command with events"));
    pthread_mutex_lock(&recording->lock);
    yoke_status status = check_steps(recording);
    if (!status)
        status = submit_steps(recording, &options);
    pthread_mutex_unlock(&recording->lock);
    return status || !options.event ? status : yoke_queue_mark(recording->queue, options.event);
}
