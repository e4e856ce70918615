/* The nodes that call the application: host tasks and native tasks. */
#include "core/profile.h"
#include "scheduler/execute/callback.h"
#include "scheduler/route/kinds.h"

#include <string.h>

enum { VALUE_ALIGNMENT = 16 };

/* What a task is given. It may change its values, which other runs of the operation share. */
typedef struct task_arguments {
    void *addresses[YOKE_MAX_ARGUMENTS];
    _Alignas(
        VALUE_ALIGNMENT) char bytes[YOKE_MAX_VALUE_BYTES + YOKE_MAX_ARGUMENTS * VALUE_ALIGNMENT];
} task_arguments;

static void gather(const yk_launch *launch, task_arguments *given) {
    char *bytes = given->bytes;
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        if (value->kind == YK_VALUE_BYTES) {
            given->addresses[i] = memcpy(bytes, value->bytes, value->size);
            bytes += (value->size + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
        } else {
            given->addresses[i] =
                value->memory.address ? value->memory.address + value->memory.offset : NULL;
        }
    }
}

/* A task that fails without yoke_fail must not pass on an older message. */
static const char *enter_task(yk_scheduler *scheduler, const char *what) {
    yoke_fail(YOKE_ERROR_TASK, "the function returned a failure");
    return yk_callback_begin(scheduler, what);
}

static yoke_status run_host_task(yk_command *command) {
    const yk_node *node = yk_node_of(command);
    const yk_request *request = &node->operation->request;
    task_arguments given;
    gather(node->launch, &given);
    const char *outer = enter_task(command->scheduler, "a host task");
    const yoke_status status = request->task(given.addresses, request->data);
    yk_callback_end(command->scheduler, outer);
    return status;
}

static yoke_status issue_native_task(yk_command *command, yk_stream *stream) {
    const yk_node *node = yk_node_of(command);
    const yk_operation *operation = node->operation;
    const yk_backend *backend = command->worker->backend;
    task_arguments given;
    gather(node->launch, &given);
    for (uint32_t i = 0; i < operation->use_count && backend->native_memory; i++) {
        const uint32_t value = operation->uses[i].value;
        given.addresses[value] = backend->native_memory(node->launch->values[value].memory);
    }
    yoke_native native = {.size = sizeof native, .backend = backend->id};
    YK_TRY(backend->native(command->worker->context, stream, &native));
    const char *outer = enter_task(command->scheduler, "a native task");
    const yoke_status status =
        operation->request.native(&native, given.addresses, operation->request.data);
    yk_callback_end(command->scheduler, outer);
    if (backend->native_end)
        backend->native_end(stream);
    return status;
}

static yoke_status locate_on_host(yk_node *node, bool *later) {
    (void)later;
    node->space = &node->command.scheduler->host;
    return YOKE_SUCCESS;
}

static yoke_status locate_on_device(yk_node *node, bool *later) {
    (void)later;
    YK_TRY(yk_node_assign_first(node));
    const yk_worker *worker = node->command.worker;
    return worker->backend->native
               ? YOKE_SUCCESS
               : yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s has no native handles in this process",
                           worker->device->id);
}

static yoke_status bind_host_task(yk_node *node) {
    static const yk_work work = {"host task", NULL, run_host_task};
    YK_TRY(yk_node_bind_values(node));
    node->command.work = &work;
    node->command.job_kind = YK_JOB_TASK;
    node->command.parts = 1;
    node->command.doubtful = true;
    return YOKE_SUCCESS;
}

static yoke_status bind_native_task(yk_node *node) {
    static const yk_work work = {"native task", issue_native_task, NULL};
    YK_TRY(yk_node_bind_values(node));
    node->command.work = &work;
    node->command.doubtful = true;
    return YOKE_SUCCESS;
}

/* Always the first stream: a vendor's library binds a handle, and its workspace, to one. */
static void choose_timeline(yk_node *node, const yk_predecessor *before, size_t count) {
    (void)before, (void)count;
    yk_command *command = &node->command;
    command->timeline = yk_node_foreign_timeline(node);
    command->chained = !command->timeline;
    if (!command->timeline)
        command->timeline = command->worker->timelines;
}

static void end(yk_node *node) {
    const yk_command *command = &node->command;
    yk_profile *profile = command->scheduler->runtime->profile;
    if (profile && !command->failure)
        yk_profile_work(profile, command->worker ? command->worker->device->id : "host",
                        command->name, NULL,
                        (yk_period){command->start_ns, command->start_ns + command->duration_ns});
}

const yk_node_kind yk_host_task_kind = {sizeof(yk_node), locate_on_host, bind_host_task,
                                        .end = end};
const yk_node_kind yk_native_task_kind = {sizeof(yk_node), locate_on_device, bind_native_task,
                                          choose_timeline, .end = end};
