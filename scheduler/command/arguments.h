/* Checking a command's arguments, and turning them into its values and accesses. */
#ifndef YK_ARGUMENTS_H
#define YK_ARGUMENTS_H

#include "scheduler/scheduler.h"

static inline bool yk_is_access(const yoke_argument *argument) {
    return argument->kind >= YOKE_ARGUMENT_READS && argument->kind <= YOKE_ARGUMENT_OVERWRITES;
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
