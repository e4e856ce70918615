/* Checking a command's arguments, and turning them into its values and accesses. */
#ifndef YK_ARGUMENTS_H
#define YK_ARGUMENTS_H

#include "scheduler/scheduler.h"

static inline bool yk_is_access(const yoke_argument *argument) {
    return argument->kind >= YOKE_ARGUMENT_READS && argument->kind <= YOKE_ARGUMENT_OVERWRITES;
}

static inline bool yk_is_value(const yoke_argument *argument) {
    return argument->kind == YOKE_ARGUMENT_SCALAR || argument->kind == YOKE_ARGUMENT_BYTES;
}

static inline bool yk_is_floating(yoke_type type) {
    return type == YOKE_TYPE_FLOAT || type == YOKE_TYPE_DOUBLE;
}

static inline bool yk_argument_fits(const yk_parameter *parameter, const yoke_argument *argument) {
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
           yk_is_floating(parameter->type) == yk_is_floating(argument->type);
}

/* These two need no lock. The first checks each argument on its own. */
yoke_status yk_arguments_check(const yk_scheduler *scheduler, const yoke_argument *arguments,
                               size_t count);
yoke_status yk_arguments_match(const yk_signature *signature, const yoke_argument *arguments,
                               size_t count);

yk_room yk_arguments_room(size_t state_size, const yoke_argument *arguments, size_t count);

/* Fills a command that was made with that room. A sliced access is narrowed to the range, if there
 * is one. */
yoke_status yk_arguments_take(yk_command *command, size_t state_size,
                              const yoke_argument *arguments, size_t count,
                              const yoke_range *range);

/* Narrows the command's devices to those that can use its pointers. */
yoke_status yk_arguments_tie(yk_command *command, const yoke_argument *arguments);

/* The bytes that an access states, checked against the buffer's present size. */
yoke_status yk_access_resolve(const yoke_argument *argument, const yoke_range *range,
                              yk_access *access);

/* Narrows a sliced access to these indices of the slowest dimension. */
void yk_access_narrow(yk_access *access, size_t first, size_t count);

/* Sets the values of the accesses from their replicas. */
void yk_arguments_bind(yk_command *command);

#endif
