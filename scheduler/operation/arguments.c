#include "scheduler/operation/arguments.h"

#include <stdio.h>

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
    case YOKE_ARGUMENT_USES:
    case YOKE_ARGUMENT_READS:
    case YOKE_ARGUMENT_UPDATES:
    case YOKE_ARGUMENT_OVERWRITES:
        if (!argument->value.buffer)
            return "is a NULL buffer; check what yoke_buffer_create returned, or pass "
                   "yoke_pointer(NULL) for no memory";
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

static bool is_floating(yoke_type type) {
    return type == YOKE_TYPE_FLOAT || type == YOKE_TYPE_DOUBLE;
}

static bool fits(const yk_parameter *parameter, const yoke_argument *argument) {
    const bool opaque = parameter->kind == YK_PARAMETER_OPAQUE;
    if (argument->kind == YOKE_ARGUMENT_LOCAL)
        return parameter->kind == YK_PARAMETER_LOCAL || (opaque && parameter->size == 4);
    if (!yk_is_value(argument))
        return (parameter->kind == YK_PARAMETER_MEMORY || (opaque && parameter->size == 8)) &&
               !(parameter->read_only && argument->kind == YOKE_ARGUMENT_OVERWRITES);
    if (!opaque && parameter->kind != YK_PARAMETER_VALUE)
        return false;
    if (parameter->size && parameter->size != argument->size)
        return false;
    return !parameter->type || !argument->type ||
           is_floating(parameter->type) == is_floating(argument->type);
}

enum { DESCRIPTION_SIZE = 64 };

static const char *describe_value(yoke_type type, size_t size, char *text) {
    if (type)
        return yoke_type_name(type);
    snprintf(text, DESCRIPTION_SIZE, size ? "a value of %zu bytes" : "a value", size);
    return text;
}

/* Adds to the present message how such an argument is made. */
static yoke_status advise(const yk_parameter *parameter) {
    const char *message = yoke_last_error();
    if (parameter->kind == YK_PARAMETER_MEMORY)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s; pass yoke_uses(buffer)", message);
    if (parameter->type)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s; pass yoke_%s(value)", message,
                         yoke_type_name(parameter->type));
    return YOKE_ERROR_ARGUMENT;
}

static yoke_status miscount(const yk_signature *signature, size_t count) {
    yoke_fail(YOKE_ERROR_ARGUMENT, "it takes %zu arguments, but was given %zu",
              signature->parameter_count, count);
    for (size_t i = 0; i < signature->parameter_count && signature->parameters[i].name; i++)
        yoke_fail(YOKE_ERROR_ARGUMENT, "%s%s %s", yoke_last_error(),
                  i ? "," : "; pass one for each of", signature->parameters[i].name);
    return YOKE_ERROR_ARGUMENT;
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
    yoke_fail(YOKE_ERROR_ARGUMENT, "argument %zu%s%s%s must be %s, but is %s", index,
              parameter->name ? " (" : "", parameter->name ? parameter->name : "",
              parameter->name ? ")" : "", wanted, given);
    return advise(parameter);
}

yoke_status yk_arguments_match(const yk_signature *signature, const yoke_argument *arguments,
                               size_t count) {
    if (!signature->parameters_known)
        return YOKE_SUCCESS;
    if (count != signature->parameter_count)
        return miscount(signature, count);
    for (size_t i = 0; i < count; i++) {
        if (!fits(&signature->parameters[i], &arguments[i]))
            return mismatch(i, &signature->parameters[i], &arguments[i]);
    }
    return YOKE_SUCCESS;
}
