#include "scheduler/command/arguments.h"

#include "scheduler/memory/pointer.h"

#include <stdio.h>
#include <string.h>

enum { VALUE_ALIGNMENT = 16 };

static size_t padded(size_t size) {
    return (size + VALUE_ALIGNMENT - 1) & ~(size_t)(VALUE_ALIGNMENT - 1);
}

static const char *fault_of(const yk_scheduler *scheduler, const yoke_argument *argument) {
    switch (argument->kind) {
    case YOKE_ARGUMENT_SCALAR:
        return argument->size && argument->size <= sizeof argument->value ? NULL
                                                                          : "is a malformed scalar";
    case YOKE_ARGUMENT_BYTES:
        return argument->value.address && argument->size ? NULL : "is a value without bytes";
    case YOKE_ARGUMENT_LOCAL:
        return argument->size && argument->size <= UINT32_MAX
                   ? NULL
                   : "asks for no local memory, or for over 4 GiB";
    case YOKE_ARGUMENT_POINTER:
        return NULL;
    case YOKE_ARGUMENT_READS:
    case YOKE_ARGUMENT_UPDATES:
    case YOKE_ARGUMENT_OVERWRITES:
        if (!argument->value.buffer)
            return "is a NULL buffer";
        return argument->value.buffer->scheduler == scheduler ? NULL
                                                              : "is a buffer of another runtime";
    default:
        return "was not made by one of the argument functions";
    }
}

yoke_status yk_arguments_check(const yk_scheduler *scheduler, const yoke_argument *arguments,
                               size_t count) {
    if (count && !arguments)
        return yk_null_argument("arguments");
    if (count > YOKE_MAX_ARGUMENTS)
        return yoke_fail(YOKE_ERROR_LIMIT, "%zu arguments are more than the limit of %d", count,
                         YOKE_MAX_ARGUMENTS);
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const char *fault = fault_of(scheduler, &arguments[i]);
        if (fault)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "argument %zu %s", i, fault);
        if (yk_is_value(&arguments[i]) && arguments[i].size > YOKE_MAX_VALUE_BYTES - bytes)
            return yoke_fail(YOKE_ERROR_LIMIT,
                             "argument %zu, of %zu bytes, takes the values past their limit of %d "
                             "bytes; put it in a buffer",
                             i, arguments[i].size, YOKE_MAX_VALUE_BYTES);
        bytes += yk_is_value(&arguments[i]) ? arguments[i].size : 0;
    }
    return YOKE_SUCCESS;
}

enum { DESCRIPTION_SIZE = 64 };

static const char *describe_value(yoke_type type, size_t size, char *text) {
    if (type)
        return yoke_type_name(type);
    snprintf(text, DESCRIPTION_SIZE, size ? "a value of %zu bytes" : "a value", size);
    return text;
}

static yoke_status mismatch(size_t index, const yk_parameter *parameter,
                            const yoke_argument *argument) {
    char texts[2][DESCRIPTION_SIZE];
    const char *wanted = describe_value(parameter->type, parameter->size, texts[0]);
    if (parameter->kind == YK_PARAMETER_MEMORY)
        wanted = parameter->read_only ? "a buffer or pointer to read" : "a buffer or pointer";
    else if (parameter->kind == YK_PARAMETER_LOCAL)
        wanted = "local memory (yoke_local)";
    const char *given = describe_value(argument->type, argument->size, texts[1]);
    if (argument->kind == YOKE_ARGUMENT_OVERWRITES)
        given = "a buffer to overwrite";
    else if (argument->kind == YOKE_ARGUMENT_LOCAL)
        given = "local memory";
    else if (!yk_is_value(argument))
        given = argument->kind == YOKE_ARGUMENT_POINTER ? "a pointer" : "a buffer";
    return yoke_fail(YOKE_ERROR_ARGUMENT, "argument %zu%s%s%s must be %s, but is %s", index,
                     parameter->name ? " (" : "", parameter->name ? parameter->name : "",
                     parameter->name ? ")" : "", wanted, given);
}

yoke_status yk_arguments_match(const yk_signature *signature, const yoke_argument *arguments,
                               size_t count) {
    if (!signature->parameters_known)
        return YOKE_SUCCESS;
    if (count != signature->parameter_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "it takes %zu arguments, but was given %zu",
                         signature->parameter_count, count);
    for (size_t i = 0; i < count; i++) {
        if (!yk_argument_fits(&signature->parameters[i], &arguments[i]))
            return mismatch(i, &signature->parameters[i], &arguments[i]);
    }
    return YOKE_SUCCESS;
}

yk_room yk_arguments_room(size_t state_size, const yoke_argument *arguments, size_t count) {
    yk_room room = {.state_size = state_size, .values = count};
    for (size_t i = 0; i < count; i++) {
        room.accesses += yk_is_access(&arguments[i]);
        room.allocations += arguments[i].kind == YOKE_ARGUMENT_POINTER;
        room.bytes += yk_is_value(&arguments[i]) ? padded(arguments[i].size) : 0;
    }
    return room;
}

void yk_access_narrow(yk_access *access, size_t first, size_t count) {
    const size_t slices = (access->end - access->base + access->stride - 1) / access->stride;
    const size_t low = YK_MIN(first - YK_MIN(first, access->halo), slices);
    const size_t high =
        YK_MIN(YK_MIN(first + count, slices) + YK_MIN(access->halo, slices), slices);
    access->begin = YK_MIN(access->base + low * access->stride, access->end);
    access->end = YK_MIN(access->base + high * access->stride, access->end);
}

static yoke_status slice(const yoke_argument *argument, const yoke_range *range,
                         yk_access *access) {
    const size_t first = range->offset[range->dimensions - 1];
    const size_t count = range->global[range->dimensions - 1];
    const size_t size = access->end - access->begin;
    if (size == 0 || first + count - 1 > (size - 1) / argument->stride)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "index %zu, with slices of %zu bytes, is outside the access's %zu bytes",
                         first + count - 1, argument->stride, size);
    access->base = access->begin;
    access->stride = YK_MIN(argument->stride, size);
    access->halo = argument->halo;
    yk_access_narrow(access, first, count);
    return YOKE_SUCCESS;
}

yoke_status yk_access_resolve(const yoke_argument *argument, const yoke_range *range,
                              yk_access *access) {
    const size_t size = argument->value.buffer->size;
    const size_t rest = size - YK_MIN(argument->offset, size);
    const size_t length = argument->size == YOKE_WHOLE ? rest : argument->size;
    if (argument->offset > size || length > rest)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%zu bytes at offset %zu are outside the buffer's %zu bytes", length,
                         argument->offset, size);
    *access = (yk_access){.buffer = argument->value.buffer,
                          .begin = argument->offset,
                          .end = argument->offset + length,
                          .buffer_size = size,
                          .reads = argument->kind != YOKE_ARGUMENT_OVERWRITES,
                          .writes = argument->kind != YOKE_ARGUMENT_READS};
    /* The halo's slices are written only in part, if at all. */
    access->reads |= argument->stride && argument->halo;
    return argument->stride && range ? slice(argument, range, access) : YOKE_SUCCESS;
}

yoke_status yk_arguments_take(yk_command *command, size_t state_size,
                              const yoke_argument *arguments, size_t count,
                              const yoke_range *range) {
    char *bytes = command->storage + padded(state_size);
    command->value_count = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++) {
        const yoke_argument *argument = &arguments[i];
        yk_value *value = &command->values[i];
        *value = (yk_value){.kind = YK_VALUE_MEMORY};
        if (yk_is_access(argument)) {
            yk_access *access = &command->accesses[command->access_count];
            const yoke_status status = yk_access_resolve(argument, range, access);
            if (status)
                return yk_within(status, "%s: argument %u", command->name, i);
            access->value = i;
            command->access_count++;
        } else if (yk_is_value(argument)) {
            if (argument->kind == YOKE_ARGUMENT_SCALAR)
                memcpy(bytes, &argument->value, sizeof argument->value);
            else
                memcpy(bytes, argument->value.address, argument->size);
            *value = (yk_value){.kind = YK_VALUE_BYTES, .size = argument->size, .bytes = bytes};
            bytes += padded(argument->size);
        } else if (argument->kind == YOKE_ARGUMENT_LOCAL) {
            *value = (yk_value){.kind = YK_VALUE_LOCAL, .size = argument->size};
        } else if (argument->value.address) {
            value->memory =
                yk_pointer_resolve(command, argument->value.address, &value->size).memory;
        }
    }
    return YOKE_SUCCESS;
}

yoke_status yk_arguments_tie(yk_command *command, const yoke_argument *arguments) {
    for (uint32_t i = 0; i < command->value_count; i++) {
        if (arguments[i].kind != YOKE_ARGUMENT_POINTER || !arguments[i].value.address)
            continue;
        const yoke_status status =
            yk_pointer_tie(command->scheduler, arguments[i].value.address, &command->eligible);
        if (status)
            return yoke_fail(status, "%s: argument %u %s", command->name, i, yoke_last_error());
    }
    return YOKE_SUCCESS;
}

void yk_arguments_bind(yk_command *command) {
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *access = &command->accesses[i];
        command->values[access->value].memory = access->replica->block->memory;
        command->values[access->value].size = access->buffer_size;
    }
}
