#include "scheduler/route/fault.h"

#include "scheduler/operation/guard.h"
#include "scheduler/policy/tuning/rule.h"

#include <string.h>

/* They are few and small, and are kept outside the pools so that a full device has one too. */
typedef struct yk_fault_record {
    struct yk_fault_record *next;
    yk_memory on_device, on_host;
    bool has_device_memory, has_pinned_memory;
    _Alignas(16) yk_fault own; /* Stands for whichever of the two is ordinary memory. */
} yk_fault_record;

static void destroy(const yk_worker *worker, yk_fault_record *record) {
    if (record->has_device_memory)
        worker->backend->free(worker->context, record->on_device);
    if (record->has_pinned_memory)
        worker->backend->free(worker->context, record->on_host);
    free(record);
}

void yk_fault_records_destroy(yk_worker *worker) {
    for (yk_fault_record *record = NULL; (record = worker->fault_records);) {
        worker->fault_records = record->next;
        destroy(worker, record);
    }
}

static yoke_status allocate(const yk_worker *worker, yk_fault_record *record) {
    record->on_device = record->on_host =
        (yk_memory){.address = (char *)&record->own, .kind = YK_MEMORY_HOST};
    if (worker->traits.host_memory)
        return YOKE_SUCCESS;
    const yoke_status status = worker->backend->alloc(worker->context, YK_MEMORY_BUFFER,
                                                      sizeof(yk_fault), &record->on_device);
    /* A device with no byte left writes to the host, which costs something only after a fault. */
    if (status && (status != YOKE_ERROR_OUT_OF_MEMORY || !worker->properties.pinned_pointers))
        return status;
    record->has_device_memory = !status;
    if (!status && worker->traits.direct_copies)
        return YOKE_SUCCESS;
    YK_TRY(worker->backend->alloc(worker->context, YK_MEMORY_PINNED, sizeof(yk_fault),
                                  &record->on_host));
    record->has_pinned_memory = true;
    record->on_device = status ? record->on_host : record->on_device;
    return YOKE_SUCCESS;
}

static yoke_status take_record(yk_worker *worker, yk_fault_record **taken) {
    yk_lock(worker->scheduler);
    yk_fault_record *record = *taken = worker->fault_records;
    if (record)
        worker->fault_records = record->next;
    yk_unlock(worker->scheduler);
    if (record)
        return YOKE_SUCCESS;
    record = calloc(1, sizeof *record);
    if (!record)
        return yk_out_of_memory();
    const yoke_status status = allocate(worker, record);
    if (status)
        destroy(worker, record);
    else
        *taken = record;
    return status;
}

static yk_fault *fault_in(const yk_fault_record *record) {
    return (yk_fault *)(record->on_host.address + record->on_host.offset);
}

static yoke_status launch_form(const yk_launch_node *node, yk_stream *stream) {
    const yk_guard *guard = node->node.operation->guard;
    yk_value values[YOKE_MAX_ARGUMENTS + 2];
    yk_launch launch = *node->node.launch;
    launch.values = memcpy(values, launch.values, launch.value_count * sizeof *values);
    values[launch.value_count++] =
        (yk_value){YK_VALUE_MEMORY, sizeof(yk_fault), .memory = node->fault->on_device};
    values[launch.value_count++] =
        (yk_value){YK_VALUE_BYTES, guard->packed_size, .bytes = yk_guard_packed(guard)};
    return node->node.command.worker->backend->launch(stream, &launch);
}

static yoke_status issue(yk_command *command, yk_stream *stream) {
    static const _Alignas(16) uint32_t zero = 0;
    yk_launch_node *launch = yk_launch_node_of(command);
    yk_worker *worker = command->worker;
    YK_TRY(take_record(worker, &launch->fault));
    const yk_fault_record *record = launch->fault;
    const size_t size = sizeof(yk_fault);
    memset(fault_in(record), 0, size);
    if (!record->has_device_memory)
        return launch_form(launch, stream);
    YK_TRY(worker->backend->fill(stream, &(yk_fill){record->on_device, size, &zero, sizeof zero}));
    YK_TRY(launch_form(launch, stream));
    const yk_copy copy = {
        {record->on_host, record->has_pinned_memory ? worker->context : NULL, size, size},
        {record->on_device, worker->context, size, size},
        {size, 1, 1}};
    return worker->backend->copy(stream, &copy);
}

static yoke_status report(yk_command *command) {
    const yk_launch_node *launch = yk_launch_node_of(command);
    const yk_guard *guard = launch->node.operation->guard;
    return yk_fault_report(fault_in(launch->fault), guard->plain, guard->allowances,
                           yk_guard_sizes(guard));
}

void yk_fault_bind(yk_launch_node *launch) {
    static const yk_work work = {"launch", issue, report};
    yk_command *command = &launch->node.command;
    const yk_operation *operation = launch->node.operation;
    const yk_variant *variant = operation->guard->variants[command->worker->index];
    /* The form starts no trial of the tuner's, and may have lower limits than the plain kernel. */
    yk_choose_launch(operation, command->worker, true, &launch->choice);
    if (!operation->group[0] && !variant->signature->required_group[0]) {
        const yk_group_limits limits =
            yk_group_limits_of(variant, command->worker->device->description);
        if (!yk_group_allowed(&limits, &operation->shape, launch->choice.group))
            launch->choice.reason =
                yk_default_group(&limits, &operation->shape, launch->choice.group);
    }
    launch->choice.lasting = false;
    launch->node.launch->function = variant->function;
    command->work = &work;
    command->parts = 1;
    command->job_kind = YK_JOB_QUICK;
    command->doubtful = true;
}

void yk_fault_end(yk_launch_node *launch) {
    yk_worker *worker = launch->node.command.worker;
    if (!launch->fault)
        return;
    launch->fault->next = worker->fault_records;
    worker->fault_records = launch->fault;
}
