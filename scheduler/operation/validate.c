#include "scheduler/operation/validate.h"

#include "scheduler/operation/arguments.h"
#include "scheduler/operation/copy.h"
#include "scheduler/operation/division.h"
#include "scheduler/operation/footprint.h"
#include "scheduler/operation/launch.h"
#include "scheduler/operation/room.h"

static const char *name_of(const yk_request *request) {
    switch (request->kind) {
    case YK_OPERATION_LAUNCH:
        return yk_kernel_name(request->kernel);
    case YK_OPERATION_COPY:
        if (yk_is_access(&request->arguments[0]) == yk_is_access(&request->arguments[1]))
            return "copy";
        return yk_is_access(&request->arguments[0]) ? "write" : "read";
    case YK_OPERATION_FILL:
        return "fill";
    case YK_OPERATION_HOST_TASK:
        return request->name ? request->name : "host task";
    case YK_OPERATION_NATIVE_TASK:
        return "native task";
    case YK_OPERATION_HOLD:
        return "acquire";
    case YK_OPERATION_RESIZE:
        return "resize";
    case YK_OPERATION_WRITE_BACK:
        return "write-back";
    default:
        return "empty command";
    }
}

static bool is_task(yk_operation_kind kind) {
    return kind == YK_OPERATION_HOST_TASK || kind == YK_OPERATION_NATIVE_TASK;
}

static bool is_copy(yk_operation_kind kind) {
    return kind == YK_OPERATION_COPY || kind == YK_OPERATION_FILL;
}

static yoke_status check_task(const yk_scheduler *scheduler, const yk_request *request) {
    if (!request->task && !request->native)
        return yk_null_argument("function");
    YK_TRY(yk_arguments_check(scheduler, request->arguments, request->count));
    for (size_t i = 0; i < request->count; i++) {
        if (request->arguments[i].kind == YOKE_ARGUMENT_LOCAL)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "argument %zu: a task has no local memory", i);
    }
    return YOKE_SUCCESS;
}

static yoke_status check_hold(const yk_scheduler *scheduler, const yk_request *request) {
    if (!yk_is_access(request->arguments))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "only an access to a buffer can be acquired");
    const yk_worker *worker =
        request->workers ? yk_first_worker(scheduler, request->workers) : NULL;
    if (worker && !worker->properties.device_pointers)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s has no device pointers", worker->device->id);
    return yk_arguments_check(scheduler, request->arguments, 1);
}

/* What does not depend on the buffers' sizes or on the pointers. */
static yoke_status check_request(const yk_worker_list *list, const yk_request *request,
                                 uint64_t *workers) {
    if (request->kind == YK_OPERATION_LAUNCH) {
        yk_unlock(list->scheduler);
        const yoke_status status = yk_launch_check(list, request, workers);
        yk_lock(list->scheduler);
        return status;
    }
    if (is_copy(request->kind)) {
        const yoke_status status = yk_copy_check(list->scheduler, request);
        return status ? yk_within(status, "%s", name_of(request)) : status;
    }
    if (is_task(request->kind))
        return check_task(list->scheduler, request);
    return request->kind == YK_OPERATION_HOLD ? check_hold(list->scheduler, request) : YOKE_SUCCESS;
}

static void take_buffer(yk_operation *operation, uint32_t value, const yoke_buffer *named) {
    yk_use *use = &operation->uses[operation->use_count++];
    *use = (yk_use){named->root, named->origin, named->size, named->root->size, .value = value};
    for (const yk_use *earlier = operation->uses; earlier < use; earlier++)
        use->repeated |= earlier->buffer == use->buffer;
}

static void take_pointer(yk_operation *operation, uint32_t index, const void *address) {
    yk_allocation *allocation = yk_allocation_find(operation->scheduler, address);
    yk_value *value = &yk_values_of(&operation->launch)[index];
    yk_pointer_use *pointer = &operation->pointers[operation->pointer_count++];
    *pointer = (yk_pointer_use){address, allocation, .value = index};
    value->memory = (yk_memory){.address = (char *)address, .kind = YK_MEMORY_HOST};
    value->size = SIZE_MAX;
    if (!allocation)
        return;
    const size_t offset = (uintptr_t)address - yk_allocation_start(allocation);
    pointer->serial = allocation->serial;
    pointer->owner = allocation->owner;
    value->memory = allocation->memory;
    value->memory.offset += offset;
    value->size = allocation->size - offset;
}

static void take_memory(yk_operation *operation) {
    for (uint32_t i = 0; i < operation->request.count; i++) {
        const yoke_argument *argument = &operation->request.arguments[i];
        if (yk_is_access(argument))
            take_buffer(operation, i, argument->value.buffer);
        else if (argument->kind == YOKE_ARGUMENT_POINTER && argument->value.address)
            take_pointer(operation, i, argument->value.address);
    }
    operation->ordered = (operation->pointer_count || is_task(operation->kind)) &&
                         !(operation->request.flags & YOKE_COMMAND_UNORDERED);
}

yoke_status yk_operation_take_range(yk_operation *operation) {
    const yk_request *request = &operation->request;
    yk_launch *launch = &operation->launch;
    yoke_range range;
    YK_TRY(yk_range_read(&request->range, &range));
    launch->dimensions = operation->shape.dimensions = (unsigned)range.dimensions;
    for (size_t axis = 0; axis < 3; axis++) {
        operation->shape.count[axis] = launch->count[axis] = launch->global[axis] =
            range.global[axis];
        launch->first[axis] = launch->offset[axis] = range.offset[axis];
        operation->group[axis] = range.group[axis];
    }
    operation->items = range.global[0] * range.global[1] * range.global[2];
    operation->shape.tune = request->flags & YOKE_COMMAND_TUNE;
    for (size_t i = 0; i < request->count; i++) {
        if (request->arguments[i].kind == YOKE_ARGUMENT_LOCAL)
            operation->shape.local_bytes += request->arguments[i].size;
    }
    return YOKE_SUCCESS;
}

/* Leaves the devices that can use the launch's pointers, and might hold its bytes. */
static yoke_status narrow_workers(const yk_worker_list *list, yk_operation *operation) {
    for (uint32_t i = 0; i < operation->pointer_count; i++) {
        const yk_pointer_use *pointer = &operation->pointers[i];
        const yoke_status status =
            yk_allocation_tie(list->scheduler, pointer->allocation, &operation->workers);
        if (status)
            return yoke_fail(status, "argument %u %s", pointer->value, yoke_last_error());
    }
    uint64_t fitting = 0;
    for (uint64_t rest = operation->workers; rest; rest &= rest - 1) {
        const yk_worker *worker = yk_first_worker(list->scheduler, rest);
        const bool whole = !yk_operation_check_whole(operation, worker->space);
        const bool sparse = !whole && yk_page_size(worker->space);
        fitting |= whole || sparse ? worker->bit : 0;
        operation->oversized |= sparse;
    }
    if (!fitting)
        return yk_operation_check_whole(operation, yk_first_of(list, operation->workers)->space);
    operation->workers = fitting;
    return YOKE_SUCCESS;
}

/* Leaves the devices that can hold the launch's footprint, or that of its smallest pieces. */
static yoke_status narrow_by_footprint(const yk_worker_list *list, yk_operation *launch) {
    uint64_t fitting = 0;
    for (uint64_t rest = launch->workers; rest; rest &= rest - 1) {
        const yk_worker *worker = yk_first_worker(list->scheduler, rest);
        fitting |= yk_pieces_check_fit(launch, worker->space) ? 0 : worker->bit;
    }
    if (!fitting)
        return yk_pieces_check_fit(launch, yk_first_of(list, launch->workers)->space);
    launch->workers = fitting;
    return YOKE_SUCCESS;
}

static yoke_status complete_launch(const yk_worker_list *list, yk_operation *operation) {
    operation->kernel = yk_kernel_get_slot(operation->request.kernel)->state;
    YK_TRY(yk_operation_take_range(operation));
    if (!operation->items) {
        operation->kind = YK_OPERATION_EMPTY;
        return YOKE_SUCCESS;
    }
    take_memory(operation);
    while (yk_slowest_axis(operation) && operation->launch.count[yk_slowest_axis(operation)] == 1 &&
           !yk_has_slices(operation))
        operation->axes_skipped++;
    operation->axis_fixed = list->among_ranks;
    YK_TRY(narrow_workers(list, operation));
    YK_TRY(yk_footprint_assign(operation));
    /* A guard will narrow what is unproved, and the launch is judged when it is placed. */
    return operation->oversized && !operation->unproved ? narrow_by_footprint(list, operation)
                                                        : YOKE_SUCCESS;
}

static yoke_status complete_copy(const yk_worker_list *list, yk_operation *operation) {
    const size_t *extent = operation->request.region.extent;
    if (!extent[0] || !extent[1] || !extent[2]) {
        operation->kind = YK_OPERATION_EMPTY;
        return YOKE_SUCCESS;
    }
    if (yk_has_flag(list->scheduler, YOKE_RUNTIME_REPRODUCIBLE))
        operation->workers = yk_first_of(list, operation->workers)->bit;
    take_memory(operation);
    return yk_copy_assign(operation);
}

static yoke_status complete(const yk_worker_list *list, yk_operation *operation) {
    if (operation->kind == YK_OPERATION_LAUNCH)
        return complete_launch(list, operation);
    if (is_copy(operation->kind))
        return complete_copy(list, operation);
    take_memory(operation);
    if (operation->kind != YK_OPERATION_RESIZE)
        return yk_footprint_assign(operation);
    /* It may replace the buffer's memory, so it conflicts with every use, even an empty one. */
    operation->accesses[operation->access_count++] =
        (yk_access){operation->uses[0].buffer, 0, SIZE_MAX, .writes = true};
    return YOKE_SUCCESS;
}

yoke_status yk_validate(const yk_worker_list *list, const yk_request *request,
                        yk_operation **validated) {
    uint64_t workers = request->workers;
    YK_TRY(check_request(list, request, &workers));
    yk_operation *operation = NULL;
    YK_TRY(yk_operation_allocate(list->scheduler, request, &operation));
    operation->workers = workers;
    operation->name = name_of(request);
    const yoke_status status = complete(list, operation);
    if (status) {
        yk_within(status, "%s", operation->name);
        yk_operation_free(operation);
        return status;
    }
    yk_operation_retain(operation);
    *validated = operation;
    return YOKE_SUCCESS;
}
