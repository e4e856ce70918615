#include "scheduler/command/recording.h"

#include "core/base/array.h"
#include "scheduler/command/arguments.h"
#include "scheduler/command/graph.h"
#include "scheduler/command/hold.h"
#include "scheduler/command/progress.h"
#include "scheduler/memory/buffer.h"

#include <stdlib.h>
#include <string.h>

/* Visits the places where a step names a buffer: its arguments, then the two ends of a copy. */
static yoke_buffer **buffer_at(yk_step *step, size_t place) {
    if (place >= step->argument_count)
        return place == step->argument_count ? &step->to.buffer : &step->from.buffer;
    yoke_argument *argument = (yoke_argument *)&step->arguments[place];
    return yk_is_access(argument) ? &argument->value.buffer : NULL;
}

static void count_handles(yk_step *step, bool add) {
    for (size_t place = 0; place < step->argument_count + 2; place++) {
        yoke_buffer **buffer = buffer_at(step, place);
        if (buffer && *buffer && add)
            (*buffer)->handles++;
        else if (buffer && *buffer)
            yk_buffer_drop_handle(*buffer);
    }
}

/* One block with the arguments and the bytes of their values. */
static yoke_status copy_arguments(const yoke_argument *arguments, size_t count,
                                  const yoke_argument **copied) {
    size_t size = count * sizeof *arguments;
    for (size_t i = 0; i < count; i++)
        size += arguments[i].kind == YOKE_ARGUMENT_BYTES ? arguments[i].size : 0;
    yoke_argument *copy = malloc(size + 1);
    if (!copy)
        return yk_out_of_memory();
    char *bytes = (char *)(copy + count);
    for (size_t i = 0; i < count; i++) {
        copy[i] = arguments[i];
        if (copy[i].kind == YOKE_ARGUMENT_BYTES) {
            copy[i].value.address = memcpy(bytes, arguments[i].value.address, copy[i].size);
            bytes += copy[i].size;
        }
    }
    *copied = copy;
    return YOKE_SUCCESS;
}

yoke_status yk_recording_append(yoke_recording *recording, const yk_step *step,
                                const yoke_command_options *options) {
    YK_TRY(YK_RESERVE(recording->steps, recording->capacity, recording->count + 1));
    yk_recorded *recorded = &recording->steps[recording->count];
    *recorded = (yk_recorded){*step, *options, NULL};
    recorded->step.trial = NULL;
    YK_TRY(copy_arguments(step->arguments, step->argument_count, &recorded->step.arguments));
    count_handles(&recorded->step, true);
    if (step->kernel)
        yk_kernel_retain(step->kernel);
    recording->count++;
    return YOKE_SUCCESS;
}

static void destroy(yk_chore *chore) {
    yoke_recording *recording = (yoke_recording *)chore;
    yk_scheduler *scheduler = recording->scheduler;
    yk_unlock(scheduler);
    for (size_t i = 0; i < recording->count; i++) {
        yoke_kernel_release(recording->steps[i].step.kernel);
        free((void *)recording->steps[i].step.arguments);
    }
    pthread_mutex_destroy(&recording->lock);
    free(recording->steps);
    free(recording);
    yk_lock(scheduler);
}

void yk_recording_end(yoke_recording *recording) {
    for (size_t i = 0; i < recording->count; i++) {
        if (recording->steps[i].run)
            yk_run_release(recording->steps[i].run);
        count_handles(&recording->steps[i].step, false);
    }
    if (recording->queue->recording == recording)
        recording->queue->recording = NULL;
    yk_queue_drop_handle(recording->queue);
    LIST_REMOVE(recording, link);
    yk_chore_add(recording->scheduler, &recording->chore);
}

void yk_recordings_end_all(yk_scheduler *scheduler) {
    while (!LIST_EMPTY(&scheduler->recordings))
        yk_recording_end(LIST_FIRST(&scheduler->recordings));
}

void yoke_recording_release(yoke_recording *recording) {
    if (!recording || yk_enter(recording->scheduler->runtime))
        return;
    yk_scheduler *scheduler = recording->scheduler;
    yk_recording_end(recording);
    yk_leave(scheduler);
}

static yoke_status begin(yoke_queue *queue) {
    YK_TRY(yk_refuse_while_recording(queue, "the start of a recording"));
    yoke_recording *recording = calloc(1, sizeof *recording);
    if (!recording)
        return yk_out_of_memory();
    recording->chore.run = destroy;
    recording->scheduler = queue->scheduler;
    recording->queue = queue;
    recording->checked_layout = queue->scheduler->layout;
    pthread_mutex_init(&recording->lock, NULL);
    LIST_INSERT_HEAD(&queue->scheduler->recordings, recording, link);
    queue->handles++;
    queue->recording = recording;
    return YOKE_SUCCESS;
}

yoke_status yoke_record_begin(yoke_queue *queue) {
    YK_TRY(yk_submit_enter(queue));
    const yoke_status status = begin(queue);
    yk_leave(queue->scheduler);
    return status;
}

size_t yoke_record_position(yoke_queue *queue) {
    if (!queue || yk_enter(queue->scheduler->runtime))
        return 0;
    const size_t position = queue->recording ? queue->recording->count : 0;
    yk_unlock(queue->scheduler);
    return position;
}

bool yoke_record_active(yoke_queue *queue) {
    return queue && queue->recording;
}

yoke_status yoke_record_end(yoke_queue *queue, yoke_recording **recording) {
    if (!recording)
        return yk_null_argument("recording");
    *recording = NULL;
    YK_TRY(yk_submit_enter(queue));
    *recording = queue->recording;
    queue->recording = NULL;
    if (*recording)
        yk_runs_find(*recording);
    yk_leave(queue->scheduler);
    return *recording ? YOKE_SUCCESS : yoke_fail(YOKE_ERROR_STATE, "the queue is not recording");
}

yoke_status yk_recorded_check(yoke_recording *recording, const yk_step *step,
                              const yoke_command_options *options, bool against_holds) {
    uint64_t workers = 0;
    YK_TRY(yk_step_check(recording->queue, step, options, &workers));
    yk_lock(recording->scheduler);
    yk_command *command = NULL;
    yoke_status status = step->kind->build(recording->queue, step, workers, options, &command);
    if (!status && against_holds)
        status = yk_holds_check(command);
    if (command)
        yk_command_discard(command);
    yk_leave(recording->scheduler);
    return status;
}

static yoke_status lock(yoke_recording *recording) {
    if (!recording)
        return yk_null_argument("recording");
    YK_TRY(yk_runtime_check(recording->scheduler->runtime));
    YK_TRY(yk_may_wait());
    pthread_mutex_lock(&recording->lock);
    return YOKE_SUCCESS;
}

/* `changed` borrows its arguments. */
static yoke_status replace_step(yoke_recording *recording, size_t index, yk_step changed) {
    yk_recorded *recorded = &recording->steps[index];
    YK_TRY(yk_within(yk_recorded_check(recording, &changed, &recorded->options, false), "step %zu",
                     index));
    YK_TRY(copy_arguments(changed.arguments, changed.argument_count, &changed.arguments));
    yk_lock(recording->scheduler);
    count_handles(&changed, true);
    count_handles(&recorded->step, false);
    free((void *)recorded->step.arguments);
    recorded->step = changed;
    yk_runs_touch(recording, index);
    yk_leave(recording->scheduler);
    return YOKE_SUCCESS;
}

static yoke_status find_step(const yoke_recording *recording, size_t index, yk_step *step) {
    if (index >= recording->count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the recording has %zu steps, and no step %zu",
                         recording->count, index);
    *step = recording->steps[index].step;
    return YOKE_SUCCESS;
}

static yoke_status set_argument(yoke_recording *recording, size_t step_index, size_t index,
                                yoke_argument argument) {
    yk_step step = {0};
    YK_TRY(find_step(recording, step_index, &step));
    if (index >= step.argument_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "step %zu has %zu arguments, and no argument %zu",
                         step_index, step.argument_count, index);
    const bool is_pattern = step.to.buffer || step.to.pointer;
    if (is_pattern && argument.kind == YOKE_ARGUMENT_SCALAR)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "give a fill's pattern with yoke_value");
    if (is_pattern && argument.kind != YOKE_ARGUMENT_BYTES)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "a fill's one argument is its pattern");
    yoke_argument arguments[YOKE_MAX_ARGUMENTS];
    step.arguments = memcpy(arguments, step.arguments, step.argument_count * sizeof argument);
    arguments[index] = argument;
    return replace_step(recording, step_index, step);
}

yoke_status yoke_recording_set_argument(yoke_recording *recording, size_t step, size_t index,
                                        yoke_argument argument) {
    YK_TRY(lock(recording));
    const yoke_status status = set_argument(recording, step, index, argument);
    pthread_mutex_unlock(&recording->lock);
    return status;
}

static yoke_status set_range(yoke_recording *recording, size_t index, yoke_range range) {
    yk_step step = {0};
    YK_TRY(find_step(recording, index, &step));
    if (!step.kernel)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "step %zu is no launch, and has no range", index);
    step.range = range;
    return replace_step(recording, index, step);
}

yoke_status yoke_recording_set_range(yoke_recording *recording, size_t step, yoke_range range) {
    YK_TRY(lock(recording));
    const yoke_status status = set_range(recording, step, range);
    pthread_mutex_unlock(&recording->lock);
    return status;
}

/* The caller's own handles keep both buffers alive throughout. */
static void swap(yoke_recording *recording, yoke_buffer *first, yoke_buffer *second) {
    for (size_t i = 0; i < recording->count; i++) {
        yk_step *step = &recording->steps[i].step;
        for (size_t place = 0; place < step->argument_count + 2; place++) {
            yoke_buffer **buffer = buffer_at(step, place);
            if (!buffer || (*buffer != first && *buffer != second))
                continue;
            (*buffer)->handles--;
            *buffer = *buffer == first ? second : first;
            (*buffer)->handles++;
        }
        if (recording->steps[i].run)
            yk_runs_touch(recording, i);
    }
    if (first->size != second->size)
        recording->checked_layout = recording->scheduler->layout - 1;
}

yoke_status yoke_recording_swap_buffers(yoke_recording *recording, yoke_buffer *first,
                                        yoke_buffer *second) {
    if (!first || !second)
        return yk_null_argument("a buffer");
    if (recording &&
        (first->scheduler != recording->scheduler || second->scheduler != recording->scheduler))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "a buffer belongs to another runtime");
    YK_TRY(lock(recording));
    yk_lock(recording->scheduler);
    swap(recording, first, second);
    yk_leave(recording->scheduler);
    pthread_mutex_unlock(&recording->lock);
    return YOKE_SUCCESS;
}
