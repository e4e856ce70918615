/* The commands that call the application: host tasks and native tasks. */
#include "scheduler/command/arguments.h"
#include "scheduler/command/progress.h"
#include "scheduler/command/submit.h"

typedef struct task_state {
    yoke_task_function task;
    yoke_native_function native;
    void *data;
} task_state;

static void gather_addresses(const yk_command *command, void **addresses) {
    for (uint32_t i = 0; i < command->value_count; i++) {
        const yk_value *value = &command->values[i];
        if (value->kind == YK_VALUE_BYTES)
            addresses[i] = (void *)value->bytes;
        else
            addresses[i] =
                value->memory.address ? value->memory.address + value->memory.offset : NULL;
    }
}

/* A task that fails without yoke_fail must not pass on an older message. */
static const char *enter_task(const char *what) {
    yoke_fail(YOKE_ERROR_TASK, "the function returned a failure");
    return yk_set_callback(what);
}

static yoke_status locate_on_host(yk_command *command, bool *later) {
    *later = false;
    command->space = &command->scheduler->host;
    return YOKE_SUCCESS;
}

static yoke_status bind_host_task(yk_command *command) {
    yk_arguments_bind(command);
    command->job_kind = YK_JOB_TASK;
    command->parts = 1;
    return YOKE_SUCCESS;
}

static yoke_status run_host_task(yk_command *command) {
    const task_state *state = command->state;
    void *addresses[YOKE_MAX_ARGUMENTS];
    gather_addresses(command, addresses);
    const char *outer = enter_task("a host task");
    const yoke_status status = state->task(addresses, state->data);
    yk_set_callback(outer);
    return status;
}

static yoke_status bind_native_task(yk_command *command) {
    yk_arguments_bind(command);
    command->lane = yk_compute_lane(command);
    return YOKE_SUCCESS;
}

static yoke_status issue_native_task(yk_command *command, yk_stream *stream) {
    const task_state *state = command->state;
    const yk_backend *backend = command->worker->backend;
    void *addresses[YOKE_MAX_ARGUMENTS];
    gather_addresses(command, addresses);
    for (uint32_t i = 0; i < command->access_count && backend->native_memory; i++) {
        const uint32_t value = command->accesses[i].value;
        addresses[value] = backend->native_memory(command->values[value].memory);
    }
    yoke_native native = {.size = sizeof native, .backend = backend->id};
    if (!backend->native)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the backend has no native handles");
    YK_TRY(backend->native(command->worker->context, stream, &native));
    const char *outer = enter_task("a native task");
    const yoke_status status = state->native(&native, addresses, state->data);
    yk_set_callback(outer);
    if (backend->native_end)
        backend->native_end(stream);
    return status;
}

static const yk_command_type host_task_type = {
    .name = "host task", .locate = locate_on_host, .bind = bind_host_task, .run = run_host_task};

static const yk_command_type native_task_type = {
    .name = "native task", .bind = bind_native_task, .issue = issue_native_task};

static yoke_status build(yoke_queue *queue, const yk_step *step, uint64_t workers,
                         const yoke_command_options *options, yk_command **built) {
    (void)workers;
    if (!step->task && !step->native)
        return yk_null_argument("function");
    YK_TRY(yk_arguments_check(queue->scheduler, step->arguments, step->argument_count));
    for (size_t i = 0; i < step->argument_count; i++) {
        if (step->arguments[i].kind == YOKE_ARGUMENT_LOCAL)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "argument %zu: a task has no local memory", i);
    }
    YK_TRY(yk_submit_create(
        queue, options, step->task ? &host_task_type : &native_task_type,
        yk_arguments_room(sizeof(task_state), step->arguments, step->argument_count), built));
    yk_command *command = *built;
    *(task_state *)command->state = (task_state){step->task, step->native, step->data};
    command->ordered = true;
    YK_TRY(yk_arguments_take(command, sizeof(task_state), step->arguments, step->argument_count,
                             NULL));
    return YOKE_SUCCESS;
}

static yoke_status submit(yoke_queue *queue, yk_step step, const yoke_command_options *given) {
    static const yk_step_kind kind = {.build = build};
    yoke_command_options options;
    YK_TRY(yk_command_options_read(queue, given, &options));
    step.kind = &kind;
    return yk_step_submit(queue, &step, &options);
}

yoke_status yoke_host_task(yoke_queue *queue, yoke_task_function function, void *data,
                           const yoke_argument *arguments, size_t count,
                           const yoke_command_options *options) {
    return submit(
        queue,
        (yk_step){.arguments = arguments, .argument_count = count, .task = function, .data = data},
        options);
}

yoke_status yoke_native_task(yoke_queue *queue, yoke_native_function function, void *data,
                             const yoke_argument *arguments, size_t count,
                             const yoke_command_options *options) {
    return submit(
        queue,
        (yk_step){
            .arguments = arguments, .argument_count = count, .native = function, .data = data},
        options);
}
