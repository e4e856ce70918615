#include "scheduler/route/recording.h"
#include "scheduler/api/enter.h"
#include "scheduler/distribute/distribute.h"
#include "scheduler/route/submit.h"

#include <string.h>

static yk_scheduler *scheduler_of(const yoke_recording *recording) {
    return recording->queue->list.scheduler;
}

void yoke_recording_release(yoke_recording *recording) {
    if (!recording || yk_enter(scheduler_of(recording)->runtime))
        return;
    yk_scheduler *scheduler = scheduler_of(recording);
    yk_recording_end(recording);
    yk_leave(scheduler);
}

yoke_status yoke_record_begin(yoke_queue *queue) {
    YK_TRY(yk_enter_to_submit(queue));
    yoke_status status = yk_refuse_while_recording(queue, "the start of a recording");
    if (!status)
        status = yk_recording_begin(queue);
    yk_leave(queue->list.scheduler);
    return status;
}

size_t yoke_record_position(yoke_queue *queue) {
    if (!queue || yk_enter(queue->list.scheduler->runtime))
        return 0;
    const size_t position = queue->recording ? queue->recording->count : 0;
    yk_unlock(queue->list.scheduler);
    return position;
}

bool yoke_record_active(yoke_queue *queue) {
    return queue && queue->recording;
}

yoke_status yoke_record_end(yoke_queue *queue, yoke_recording **recording) {
    if (!recording)
        return yk_null_argument("recording");
    *recording = NULL;
    YK_TRY(yk_enter_to_submit(queue));
    *recording = queue->recording;
    queue->recording = NULL;
    yk_leave(queue->list.scheduler);
    return *recording ? YOKE_SUCCESS : yoke_fail(YOKE_ERROR_STATE, "the queue is not recording");
}

/* Takes the recording's lock, and then the scheduler's. */
static yoke_status enter(yoke_recording *recording) {
    if (!recording)
        return yk_null_argument("recording");
    YK_TRY(yk_runtime_check(scheduler_of(recording)->runtime));
    YK_TRY(yk_may_wait());
    pthread_mutex_lock(&recording->lock);
    const yoke_status status = yk_enter_to_submit(recording->queue);
    if (status)
        pthread_mutex_unlock(&recording->lock);
    return status;
}

static yoke_status leave(yoke_recording *recording, yoke_status status) {
    yk_leave(scheduler_of(recording));
    pthread_mutex_unlock(&recording->lock);
    return status;
}

static yoke_status check_step(const yoke_recording *recording, size_t index) {
    if (index >= recording->count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the recording has %zu steps, and no step %zu",
                         recording->count, index);
    return YOKE_SUCCESS;
}

static yoke_status set_argument(yoke_recording *recording, size_t step, size_t index,
                                yoke_argument argument) {
    YK_TRY(check_step(recording, step));
    yk_request request = recording->steps[step].request;
    /* To the application, a copy has no arguments and a fill only its pattern. */
    const bool is_fill = request.kind == YK_OPERATION_FILL;
    const size_t hidden = request.kind == YK_OPERATION_COPY ? 2 : is_fill;
    if (index >= request.count - hidden)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "step %zu has %zu arguments, and no argument %zu",
                         step, request.count - hidden, index);
    if (is_fill && argument.kind == YOKE_ARGUMENT_SCALAR)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "give a fill's pattern with yoke_value");
    if (is_fill && argument.kind != YOKE_ARGUMENT_BYTES)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "a fill's one argument is its pattern");
    yk_recorded_withdraw_promises(&recording->steps[step], false);
    yoke_argument arguments[YOKE_MAX_ARGUMENTS];
    request.arguments = memcpy(arguments, request.arguments, request.count * sizeof argument);
    arguments[hidden + index] = argument;
    return yk_recording_replace(recording, step, &request);
}

yoke_status yoke_recording_set_argument(yoke_recording *recording, size_t step, size_t index,
                                        yoke_argument argument) {
    YK_TRY(enter(recording));
    return leave(recording, set_argument(recording, step, index, argument));
}

static yoke_status set_range(yoke_recording *recording, size_t step, yoke_range range) {
    YK_TRY(check_step(recording, step));
    yk_request request = recording->steps[step].request;
    if (request.kind != YK_OPERATION_LAUNCH)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "step %zu is no launch, and has no range", step);
    yk_recorded_withdraw_promises(&recording->steps[step],
                                  memcmp(&range, &request.range, sizeof range) != 0);
    request.range = range;
    return yk_recording_replace(recording, step, &request);
}

yoke_status yoke_recording_set_range(yoke_recording *recording, size_t step, yoke_range range) {
    YK_TRY(enter(recording));
    return leave(recording, set_range(recording, step, range));
}

yoke_status yoke_recording_swap_buffers(yoke_recording *recording, yoke_buffer *first,
                                        yoke_buffer *second) {
    if (!first || !second)
        return yk_null_argument("a buffer");
    if (recording && (first->scheduler != scheduler_of(recording) ||
                      second->scheduler != scheduler_of(recording)))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "a buffer belongs to another runtime");
    YK_TRY(enter(recording));
    yk_recording_swap(recording, first, second);
    return leave(recording, YOKE_SUCCESS);
}

static yoke_status replay(yoke_recording *recording, const yoke_command_options *options) {
    if (options->event || options->wait_count)
        YK_TRY(yk_refuse_while_recording(recording->queue, "a command with events"));
    YK_TRY(scheduler_of(recording)->forget_spread ? yk_distribute_replay(recording, options)
                                                  : yk_recording_replay(recording, options));
    return options->event ? yk_submit_mark(recording->queue, options->event) : YOKE_SUCCESS;
}

yoke_status yoke_replay(yoke_recording *recording, const yoke_command_options *given) {
    if (!recording)
        return yk_null_argument("recording");
    yoke_command_options options;
    YK_TRY(yk_command_options_read(recording->queue, given, &options));
    if (options.flags || options.device)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "a replay takes no flags and no device; give them to its steps");
    YK_TRY(enter(recording));
    return leave(recording, replay(recording, &options));
}
