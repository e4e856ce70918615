#include "scheduler/operation/operation.h"

#include "scheduler/operation/accesses.h"

#include <string.h>

enum { VALUE_ALIGNMENT = 16 };

/* A scalar's bytes are those in the copy of its argument, which therefore starts off a boundary. */
enum { ARGUMENTS_SHIFT = VALUE_ALIGNMENT - offsetof(yoke_argument, value) };
_Static_assert(sizeof(yoke_argument) % VALUE_ALIGNMENT == 0, "every scalar must be aligned");

static size_t padded(size_t size) {
    return (size + VALUE_ALIGNMENT - 1) & ~(size_t)(VALUE_ALIGNMENT - 1);
}

static void copy_values(yk_operation *operation, yoke_argument *arguments, char *bytes) {
    for (size_t i = 0; i < operation->request.count; i++) {
        yoke_argument *argument = &arguments[i];
        yk_value *value = &yk_values_of(&operation->launch)[i];
        *argument = operation->request.arguments[i];
        *value = (yk_value){.kind = YK_VALUE_MEMORY};
        if (argument->kind == YOKE_ARGUMENT_BYTES) {
            argument->value.address = memcpy(bytes, argument->value.address, argument->size);
            *value = (yk_value){YK_VALUE_BYTES, argument->size, .bytes = bytes};
            bytes += padded(argument->size);
        } else if (argument->kind == YOKE_ARGUMENT_SCALAR) {
            *value = (yk_value){YK_VALUE_BYTES, argument->size, .bytes = &argument->value};
        } else if (argument->kind == YOKE_ARGUMENT_LOCAL) {
            *value = (yk_value){YK_VALUE_LOCAL, .size = argument->size};
        }
    }
    operation->request.arguments = arguments;
}

yoke_status yk_operation_allocate(yk_scheduler *scheduler, const yk_request *request,
                                  yk_operation **created) {
    size_t uses = 0;
    size_t pointers = 0;
    size_t bytes = 0;
    for (size_t i = 0; i < request->count; i++) {
        const yoke_argument *argument = &request->arguments[i];
        uses += yk_is_access(argument);
        pointers += argument->kind == YOKE_ARGUMENT_POINTER;
        bytes += argument->kind == YOKE_ARGUMENT_BYTES ? padded(argument->size) : 0;
    }
    const size_t arguments_at = padded(sizeof(yk_operation)) + ARGUMENTS_SHIFT;
    const size_t values_at = arguments_at + request->count * sizeof(yoke_argument);
    const size_t uses_at = values_at + request->count * sizeof(yk_value);
    const size_t accesses_at = uses_at + uses * sizeof(yk_use);
    const size_t pointers_at = accesses_at + uses * sizeof(yk_access);
    const size_t bytes_at = padded(pointers_at + pointers * sizeof(yk_pointer_use));
    char *memory = malloc(bytes_at + bytes);
    if (!memory)
        return yk_out_of_memory();
    yk_operation *operation = *created = (yk_operation *)memory;
    *operation = (yk_operation){
        .request = *request,
        .current_at = scheduler->layout,
        .launch = {.values = (yk_value *)(memory + values_at), .value_count = request->count},
        .kind = request->kind,
        .workers = request->workers,
        .uses = (yk_use *)(memory + uses_at),
        .accesses = (yk_access *)(memory + accesses_at),
        .pointers = (yk_pointer_use *)(memory + pointers_at),
        .scheduler = scheduler};
    copy_values(operation, (yoke_argument *)(memory + arguments_at), memory + bytes_at);
    return YOKE_SUCCESS;
}

yoke_status yk_operation_copy(const yk_operation *original, yk_operation **created) {
    YK_TRY(yk_operation_allocate(original->scheduler, &original->request, created));
    yk_operation *copy = *created;
    yk_value *values = yk_values_of(&copy->launch);
    copy->launch = original->launch;
    copy->launch.values = values;
    copy->current_at = original->current_at;
    copy->items = original->items;
    copy->grain = original->grain;
    copy->axes_skipped = original->axes_skipped;
    copy->axis_fixed = original->axis_fixed;
    copy->fine_writes = original->fine_writes;
    copy->oversized = original->oversized;
    copy->ordered = original->ordered;
    copy->among_ranks = original->among_ranks;
    copy->kind = original->kind;
    copy->workers = original->workers;
    copy->kernel = original->kernel;
    copy->name = original->name;
    copy->shape = original->shape;
    memcpy(copy->group, original->group, sizeof copy->group);
    copy->fact_workers = original->fact_workers;
    copy->use_count = original->use_count;
    memcpy(copy->uses, original->uses, original->use_count * sizeof *copy->uses);
    for (; copy->pointer_count < original->pointer_count; copy->pointer_count++) {
        const yk_pointer_use *pointer = &original->pointers[copy->pointer_count];
        copy->pointers[copy->pointer_count] = *pointer;
        values[pointer->value] = original->launch.values[pointer->value];
    }
    if (!original->guard)
        return YOKE_SUCCESS;
    copy->guard_size = original->guard_size;
    copy->guard = malloc(copy->guard_size);
    if (!copy->guard) {
        yk_operation_free(copy);
        return yk_out_of_memory();
    }
    memcpy(copy->guard, original->guard, copy->guard_size);
    return YOKE_SUCCESS;
}

yoke_status yk_operation_duplicate(const yk_operation *original, yk_operation **created) {
    yk_operation *copy = NULL;
    YK_TRY(yk_operation_copy(original, &copy));
    copy->unproved = original->unproved;
    copy->shaping = original->shaping;
    copy->hash = original->hash;
    const yoke_status status = yk_accesses_assign(
        &(yk_access_list){.items = original->accesses, .count = original->access_count}, copy);
    if (status) {
        yk_operation_free(copy);
        return status;
    }
    yk_operation_retain(copy);
    *created = copy;
    return YOKE_SUCCESS;
}

void yk_operation_retain(yk_operation *operation) {
    if (operation->references++)
        return;
    if (operation->kernel)
        yk_kernel_state_use(operation->kernel);
    for (uint32_t i = 0; i < operation->use_count; i++)
        operation->uses[i].buffer->references++;
}

void yk_operation_release(yk_operation *operation) {
    if (--operation->references)
        return;
    if (operation->kernel)
        yk_kernel_state_unuse(operation->kernel);
    for (uint32_t i = 0; i < operation->use_count; i++)
        yk_buffer_unreference(operation->uses[i].buffer);
    if (operation->nest)
        operation->destroy_nest(operation->nest);
    if (!operation->remembered)
        yk_operation_free(operation);
}

bool yk_operation_recheck(yk_operation *operation) {
    const yk_scheduler *scheduler = operation->scheduler;
    if (scheduler->limits_changed > operation->current_at)
        return false;
    for (uint32_t i = 0; i < operation->use_count; i++) {
        const yoke_buffer *named =
            operation->request.arguments[operation->uses[i].value].value.buffer;
        if (named->scheduler != scheduler ||
            YK_MAX(named->resized, named->root->resized) > operation->current_at)
            return false;
    }
    for (uint32_t i = 0; i < operation->pointer_count; i++) {
        const yk_allocation *found = yk_allocation_find(scheduler, operation->pointers[i].address);
        if ((found ? found->serial : 0) != operation->pointers[i].serial)
            return false;
    }
    operation->current_at = scheduler->layout;
    return true;
}
