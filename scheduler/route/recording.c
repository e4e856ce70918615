#include "scheduler/route/recording.h"

#include "core/base/array.h"
#include "scheduler/operation/remember.h"
#include "scheduler/operation/validate.h"
#include "scheduler/passes/passes.h"
#include "scheduler/route/steps.h"
#include "scheduler/route/submit.h"
#include "scheduler/route/ways.h"

#include <string.h>

yoke_status yk_recording_begin(yoke_queue *queue) {
    yoke_recording *recording = calloc(1, sizeof *recording);
    if (!recording)
        return yk_out_of_memory();
    recording->queue = queue;
    pthread_mutex_init(&recording->lock, NULL);
    LIST_INSERT_HEAD(&queue->list.scheduler->recordings, recording, link);
    queue->handles++;
    queue->recording = recording;
    return YOKE_SUCCESS;
}

/* One block with the arguments and the bytes of their values. */
static yoke_status copy_arguments(yk_request *request) {
    size_t size = request->count * sizeof(yoke_argument);
    for (size_t i = 0; i < request->count; i++)
        size += request->arguments[i].kind == YOKE_ARGUMENT_BYTES ? request->arguments[i].size : 0;
    yoke_argument *copy = malloc(size + 1);
    if (!copy)
        return yk_out_of_memory();
    char *bytes = (char *)(copy + request->count);
    for (size_t i = 0; i < request->count; i++) {
        copy[i] = request->arguments[i];
        if (copy[i].kind == YOKE_ARGUMENT_BYTES) {
            copy[i].value.address = memcpy(bytes, copy[i].value.address, copy[i].size);
            bytes += copy[i].size;
        }
    }
    request->arguments = copy;
    return YOKE_SUCCESS;
}

static yoke_status keep_step(yk_operation *operation, int32_t priority, yk_recorded *step) {
    *step = (yk_recorded){operation->request, operation, .priority = priority};
    YK_TRY(copy_arguments(&step->request));
    for (size_t i = 0; i < operation->request.count; i++) {
        if (yk_is_access(&operation->request.arguments[i]))
            operation->request.arguments[i].value.buffer->handles++;
    }
    if (operation->kernel)
        yk_kernel_state_use(operation->kernel);
    yk_operation_retain(operation);
    return YOKE_SUCCESS;
}

static void drop_step(yoke_recording *recording, yk_recorded *step) {
    recording->current_at = 0;
    recording->planned = false;
    yk_operation_release(step->operation);
    for (size_t i = 0; i < step->request.count; i++) {
        if (yk_is_access(&step->request.arguments[i]))
            yk_buffer_drop_handle(step->request.arguments[i].value.buffer);
    }
    if (step->request.kind == YK_OPERATION_LAUNCH)
        yk_kernel_state_unuse(yk_kernel_get_slot(step->request.kernel)->state);
    free((void *)step->request.arguments);
}

yoke_status yk_recording_append(yoke_recording *recording, yk_operation *operation,
                                int32_t priority) {
    YK_TRY(YK_RESERVE(recording->steps, recording->capacity, recording->count + 1));
    YK_TRY(keep_step(operation, priority, &recording->steps[recording->count]));
    recording->count++;
    return YOKE_SUCCESS;
}

void yk_recording_end(yoke_recording *recording) {
    yk_dag_clear(&recording->plan);
    for (size_t i = 0; i < recording->count; i++)
        drop_step(recording, &recording->steps[i]);
    if (recording->queue->recording == recording)
        recording->queue->recording = NULL;
    yk_queue_drop_handle(recording->queue);
    LIST_REMOVE(recording, link);
    pthread_mutex_destroy(&recording->lock);
    free(recording->steps);
    free(recording);
}

/* A step that promised to overwrite all of a buffer did so for the size that the buffer had then.
 * Of a larger one it may leave some bytes alone, which must keep their values. */
void yk_recorded_withdraw_promises(const yk_recorded *step, bool all) {
    const yk_operation *operation = step->operation;
    if (operation->request.kind == YK_OPERATION_COPY ||
        operation->request.kind == YK_OPERATION_FILL)
        return;
    for (size_t i = 0, use = 0; i < step->request.count; i++) {
        yoke_argument *argument = (yoke_argument *)&step->request.arguments[i];
        if (!yk_is_access(argument))
            continue;
        const size_t size = use < operation->use_count ? operation->uses[use++].size : 0;
        if (argument->kind == YOKE_ARGUMENT_OVERWRITES && argument->size == YOKE_WHOLE &&
            (all || argument->value.buffer->size > size))
            argument->kind = YOKE_ARGUMENT_UPDATES;
    }
}

/* A launch whose footprints stay the same takes new values in place, and so keeps the plan. */
static bool take_values(const yoke_recording *recording, const yk_recorded *step,
                        const yk_request *request) {
    if (!recording->planned || step->swapped || step->shared ||
        step->operation->kind != YK_OPERATION_LAUNCH || (step->nest && step->nest->waiting))
        return false;
    const yk_service service = yk_operation_serve(step->operation, &request->range,
                                                  request->arguments, request->count, true);
    if (service != YK_SERVES_CHANGED)
        return service == YK_SERVES;
    yoke_argument *kept = (yoke_argument *)step->request.arguments;
    for (size_t i = 0; i < request->count; i++) {
        if (kept[i].kind == YOKE_ARGUMENT_SCALAR)
            kept[i].value = request->arguments[i].value;
        else if (kept[i].kind == YOKE_ARGUMENT_BYTES)
            memmove((void *)kept[i].value.address, request->arguments[i].value.address,
                    kept[i].size);
    }
    if (step->nest)
        step->nest->nest->ways->new_values = true;
    return true;
}

yoke_status yk_recording_replace(yoke_recording *recording, size_t index,
                                 const yk_request *request) {
    if (take_values(recording, &recording->steps[index], request))
        return YOKE_SUCCESS;
    yk_operation *operation = NULL;
    yk_recorded changed;
    YK_TRY(yk_within(yk_validate(&recording->queue->list, request, &operation), "step %zu", index));
    const yoke_status status = keep_step(operation, recording->steps[index].priority, &changed);
    yk_operation_release(operation);
    YK_TRY(status);
    drop_step(recording, &recording->steps[index]);
    recording->steps[index] = changed;
    return YOKE_SUCCESS;
}

void yk_recording_swap(yoke_recording *recording, yoke_buffer *first, yoke_buffer *second) {
    for (yk_recorded *step = recording->steps; step < recording->steps + recording->count; step++) {
        bool changed = false;
        for (size_t i = 0; i < step->request.count; i++) {
            yoke_buffer **buffer = (yoke_buffer **)&step->request.arguments[i].value.buffer;
            if (!yk_is_access(&step->request.arguments[i]) ||
                (*buffer != first && *buffer != second))
                continue;
            (*buffer)->handles--;
            *buffer = *buffer == first ? second : first;
            (*buffer)->handles++;
            changed = true;
        }
        step->swapped |= changed;
        recording->current_at = changed ? 0 : recording->current_at;
    }
}

yoke_status yk_recording_validate(yoke_recording *recording) {
    const yk_worker_list *list = &recording->queue->list;
    const uint64_t layout = list->scheduler->layout;
    for (size_t i = 0; i < recording->count && recording->current_at != layout; i++) {
        yk_recorded *step = &recording->steps[i];
        if (!step->swapped && yk_operation_is_current(step->operation, list->scheduler))
            continue;
        yk_recorded_withdraw_promises(step, false);
        yk_operation *operation = NULL;
        YK_TRY(yk_within(yk_validate(list, &step->request, &operation), "step %zu", i));
        yk_operation_release(step->operation);
        step->operation = operation;
        step->swapped = step->shared = recording->planned = false;
    }
    recording->current_at = layout;
    if (!list->scheduler->blocking_holds || recording->queue->recording)
        return YOKE_SUCCESS;
    for (size_t i = 0; i < recording->count; i++) {
        /* A guard may yet keep an unproved step from the held bytes. */
        if (!recording->steps[i].operation->unproved)
            YK_TRY(yk_within(yk_check_own_holds(recording->steps[i].operation), "step %zu", i));
    }
    return YOKE_SUCCESS;
}

/* Each nest of the new plan goes on from the one in its place in the old. */
static yoke_status attach_ways(const yk_dag *made, const yk_dag *old) {
    for (size_t i = 0, at = 0; i < made->count; i++) {
        const yk_nest *nest = made->steps[i].operation->nest;
        if (!nest || !nest->worker)
            continue;
        while (at < old->count && !old->steps[at].operation->nest)
            at++;
        const yk_ways *earlier = at < old->count ? old->steps[at++].operation->nest->ways : NULL;
        YK_TRY(yk_ways_attach(made->steps[i].operation, earlier ? earlier->lineage : NULL));
    }
    return YOKE_SUCCESS;
}

static void note_shared(yoke_recording *recording) {
    for (size_t i = 0; i < recording->count; i++)
        recording->steps[i].shared = true;
}

/* The passes keep the steps in their order, and leave out those that are empty. */
static void replace_plan(yoke_recording *recording, const yk_dag *made) {
    bool waiting = false;
    for (size_t i = 0; i < recording->plan.count; i++)
        waiting |= recording->plan.steps[i].operation->waiting;
    if (waiting)
        note_shared(recording);
    yk_dag_clear(&recording->plan);
    recording->plan = *made;
    yk_recorded *step = recording->steps;
    for (size_t i = 0; i < made->count; i++) {
        yk_operation *planned = made->steps[i].operation;
        for (size_t left = planned->nest ? planned->nest->graph.count : 1; left; step++) {
            step->nest = planned->nest ? planned : NULL;
            left -= step->operation->kind != YK_OPERATION_EMPTY;
        }
    }
}

static yoke_status make_plan(yoke_recording *recording) {
    const yoke_queue *queue = recording->queue;
    const yk_scheduler *scheduler = queue->list.scheduler;
    const yk_pass_setting setting = {&queue->list, !scheduler->observed && !scheduler->checking &&
                                                       !queue->foreign};
    yk_dag made = {0};
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < recording->count && !status; i++)
        status = yk_dag_add(&made, &(yk_step){recording->steps[i].operation,
                                              .priority = recording->steps[i].priority});
    if (!status)
        status = yk_passes_run(&setting, &made);
    if (!status)
        status = attach_ways(&made, &recording->plan);
    if (status)
        yk_dag_clear(&made);
    else
        replace_plan(recording, &made);
    recording->planned = !status;
    return status;
}

static yoke_status submit_plan(yoke_queue *queue, const yk_dag *plan,
                               const yoke_command_options *options) {
    for (size_t i = 0; i < plan->count; i++)
        YK_TRY(yk_step_submit(queue, &plan->steps[i], options));
    return YOKE_SUCCESS;
}

/* With no step to wait for the events, the replay's own event would not follow them. */
static yoke_status submit_nothing(yoke_queue *queue, const yoke_command_options *options) {
    yk_step step = {0};
    YK_TRY(yk_validate(&queue->list, &(yk_request){.kind = YK_OPERATION_EMPTY}, &step.operation));
    const yoke_status status = yk_step_submit(queue, &step, options);
    yk_operation_release(step.operation);
    return status;
}

static yoke_status append_to(yoke_recording *other, yoke_recording *recording, int32_t priority) {
    note_shared(recording);
    for (const yk_recorded *step = recording->steps; step < recording->steps + recording->count;
         step++) {
        YK_TRY(yk_recording_append(other, step->operation, priority ? priority : step->priority));
        other->steps[other->count - 1].shared = true;
    }
    return YOKE_SUCCESS;
}

yoke_status yk_recording_replay(yoke_recording *recording, const yoke_command_options *options) {
    yoke_queue *queue = recording->queue;
    YK_TRY(yk_recording_validate(recording));
    if (queue->recording)
        return append_to(queue->recording, recording, options->priority);
    if (!recording->planned)
        YK_TRY(make_plan(recording));
    return recording->plan.count ? submit_plan(queue, &recording->plan, options)
                                 : submit_nothing(queue, options);
}
