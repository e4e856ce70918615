#include "scheduler/command/launch.h"

#include "scheduler/command/arguments.h"
#include "scheduler/command/batch.h"
#include "scheduler/command/place.h"
#include "scheduler/command/placement.h"
#include "scheduler/command/split.h"
#include "scheduler/command/trace.h"
#include "scheduler/memory/residency.h"
#include "scheduler/worker.h"

#include <string.h>

static yoke_status locate(yk_command *command, bool *later) {
    uint64_t workers = 0;
    YK_TRY(yk_usable_workers(command, &workers));
    const yk_launch_state *state = command->state;
    if (state->meant_for && (workers & state->meant_for->bit))
        workers = state->meant_for->bit;
    if (workers & (workers - 1)) {
        if (state->splittable && !state->whole)
            YK_TRY(yk_split(command, workers, later));
        if (!*later)
            yk_choose_worker(command, workers, later);
        return YOKE_SUCCESS;
    }
    yk_assign(command, yk_preferred_worker(command, workers),
              command->reason ? command->reason : "the only device that it may use");
    return YOKE_SUCCESS;
}

void yk_launch_choose_group(yk_launch_state *state, const yk_worker *worker, bool peek) {
    const yk_kernel_entry *entry = state->kernel->entries[worker->index];
    const size_t *required = entry->variant->signature->required_group;
    yk_launch *launch = &state->launch;
    launch->function = entry->variant->function;
    memcpy(state->shape.count, launch->count, sizeof launch->count);
    if (launch->group[0] || required[0]) {
        memcpy(state->choice.group, required[0] ? required : launch->group, sizeof launch->group);
        state->choice.reason = required[0] ? "the kernel requires it" : "the caller gave it";
    } else if (!state->choice.measure) {
        yk_timing_choose(entry->timing, &state->shape, peek, &state->choice);
    }
    memcpy(launch->group, state->choice.group, sizeof launch->group);
}

static yoke_status bind(yk_command *command) {
    yk_launch_state *state = command->state;
    yk_scheduler *scheduler = command->scheduler;
    yk_arguments_bind(command);
    yk_launch_choose_group(state, command->worker, false);
    command->lane = yk_compute_lane(command);
    command->timed |= state->choice.measure;
    scheduler->measuring += state->choice.measure;
    scheduler->measured += state->choice.measure;
    if (command->worker->predicted)
        yk_load_add(command);
    if (scheduler->trace)
        yk_trace_group(command, &state->choice);
    return YOKE_SUCCESS;
}

static yoke_status issue(yk_command *command, yk_stream *stream) {
    return command->worker->backend->launch(stream, &((yk_launch_state *)command->state)->launch);
}

static void account(yk_command *command, const yk_launch_state *state) {
    yk_worker *worker = command->worker;
    command->scheduler->measuring -= state->choice.measure;
    if (state->choice.measure || command->duration_ns)
        yk_timing_report(state->kernel->entries[worker->index]->timing, &state->shape,
                         &state->choice, command->failure ? 0 : command->duration_ns);
    if (command->failure)
        return;
    const size_t *count = state->launch.count;
    worker->counters[YOKE_COUNTER_LAUNCHES]++;
    worker->counters[YOKE_COUNTER_ITEMS] += count[0] * count[1] * count[2];
    worker->counters[YOKE_COUNTER_SPLIT_PARTS] += state->whole != NULL;
}

static void end(yk_command *command) {
    yk_launch_state *state = command->state;
    if (command->lane)
        account(command, state);
    if (state->whole) {
        state->whole->duration_ns = YK_MAX(state->whole->duration_ns, command->duration_ns);
        yk_command_release(state->whole);
    }
    yk_kernel_state_unuse(state->kernel);
}

const yk_command_type yk_launch_type = {
    .name = "launch", .locate = locate, .bind = bind, .issue = issue, .end = end};

/* Leaves the devices that have the memory. */
static yoke_status keep_fitting(yk_command *command) {
    uint64_t fitting = 0;
    for (uint64_t rest = command->eligible; rest; rest &= rest - 1) {
        const yk_worker *worker = yk_first_worker(command->scheduler, rest);
        fitting |= yk_check_fit(command, worker->space) ? 0 : worker->bit;
    }
    if (!fitting)
        return yk_within(
            yk_check_fit(command, yk_preferred_worker(command, command->eligible)->space), "%s",
            command->name);
    command->eligible = fitting;
    return YOKE_SUCCESS;
}

void yk_launch_set_range(yk_launch *launch, yk_shape *shape, const yoke_range *range) {
    launch->dimensions = shape->dimensions = (unsigned)range->dimensions;
    for (size_t axis = 0; axis < 3; axis++) {
        shape->count[axis] = launch->count[axis] = launch->global[axis] = range->global[axis];
        launch->first[axis] = launch->offset[axis] = range->offset[axis];
        launch->group[axis] = range->group[axis];
    }
}

static void describe(yk_command *command, const yk_step *step, const yoke_range *range,
                     const yoke_command_options *options) {
    yk_launch_state *state = command->state;
    yk_launch *launch = &state->launch;
    yk_launch_set_range(launch, &state->shape, range);
    if (step->trial)
        state->choice = *step->trial;
    launch->values = command->values;
    launch->value_count = step->argument_count;
    state->shape.tune = options->flags & YOKE_COMMAND_TUNE;
    for (size_t i = 0; i < step->argument_count; i++) {
        if (step->arguments[i].kind == YOKE_ARGUMENT_LOCAL)
            state->shape.local_bytes += step->arguments[i].size;
    }
}

static yoke_status build(yoke_queue *queue, const yk_step *step, uint64_t workers,
                         const yoke_command_options *options, yk_command **built) {
    yoke_range range;
    YK_TRY(yk_range_read(&step->range, &range));
    if (!range.global[0] || !range.global[1] || !range.global[2])
        return yk_submit_create(queue, options, &yk_empty_type, (yk_room){0}, built);
    YK_TRY(yk_submit_create(
        queue, options, &yk_launch_type,
        yk_arguments_room(sizeof(yk_launch_state), step->arguments, step->argument_count), built));
    yk_command *command = *built;
    yk_launch_state *state = command->state;
    state->kernel = yk_kernel_state_of(step->kernel);
    yk_kernel_state_use(state->kernel);
    command->name = state->kernel->name;
    command->eligible = workers;
    describe(command, step, &range, options);
    YK_TRY(
        yk_arguments_take(command, sizeof *state, step->arguments, step->argument_count, &range));
    if (command->ordered)
        YK_TRY(yk_arguments_tie(command, step->arguments));
    if (!(command->eligible & (command->eligible - 1)))
        return YOKE_SUCCESS;
    YK_TRY(keep_fitting(command));
    if (yk_has_flag(queue->scheduler, YOKE_RUNTIME_REPRODUCIBLE))
        yk_fix_worker(command);
    state->splittable = !(options->flags & YOKE_COMMAND_WHOLE) && yk_may_split(command);
    return YOKE_SUCCESS;
}

const yk_step_kind yk_launch_kind = {.check = yk_launch_check, .build = build};

static bool is_plain(const yoke_command_options *options) {
    return !(options->flags & ~(uint32_t)YOKE_COMMAND_WHOLE) && !options->event &&
           !options->wait_count;
}

yoke_status yoke_launch(yoke_queue *queue, yoke_kernel *kernel, yoke_range range,
                        const yoke_argument *arguments, size_t count,
                        const yoke_command_options *given) {
    yoke_command_options options;
    if (given)
        YK_TRY(yk_command_options_read(queue, given, &options));
    if (!queue)
        return yk_null_argument("queue");
    yk_group_choice choice;
    choice.measure = false;
    if (!given || is_plain(&options)) {
        bool taken = false;
        const yoke_status status =
            yk_batch_launch(queue, kernel, &range, arguments, count, &choice, &taken);
        if (taken)
            return status;
    }
    if (!given)
        options = (yoke_command_options){0};
    const yk_step step = {.kind = &yk_launch_kind,
                          .arguments = arguments,
                          .argument_count = count,
                          .kernel = kernel,
                          .range = range,
                          .trial = choice.measure ? &choice : NULL};
    if (yk_has_flag(queue->scheduler, YOKE_RUNTIME_CHECK) && !queue->recording)
        return yk_launch_checked(queue, &step, &options);
    return yk_step_submit(queue, &step, &options);
}

yoke_status yoke_group_size(yoke_kernel *kernel, yoke_device *device, yoke_range given,
                            size_t group[3], const char **reason) {
    if (!group)
        return yk_null_argument("group");
    yk_worker *worker = NULL;
    yk_launch_state state = {0};
    yk_kernel_entry *entry = NULL;
    yoke_range range;
    YK_TRY(yk_worker_open(device, &worker));
    YK_TRY(yk_kernel_state_open(worker->scheduler, kernel, &state.kernel));
    YK_TRY(yk_kernel_entry_open(state.kernel, worker, &entry));
    YK_TRY(yk_range_read(&given, &range));
    YK_TRY(yk_within(yk_group_check(entry->variant, worker, &range), "%s", state.kernel->name));
    for (size_t axis = 0; axis < 3; axis++)
        range.global[axis] = YK_MAX(range.global[axis], 1);
    yk_launch_set_range(&state.launch, &state.shape, &range);
    yk_lock(worker->scheduler);
    yk_launch_choose_group(&state, worker, true);
    yk_unlock(worker->scheduler);
    memcpy(group, state.launch.group, sizeof state.launch.group);
    if (reason)
        *reason = state.choice.reason;
    return YOKE_SUCCESS;
}
