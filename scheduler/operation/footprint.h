/* The bytes that a launch or a task touches, from what its arguments declare. */
#ifndef YK_OPERATION_FOOTPRINT_H
#define YK_OPERATION_FOOTPRINT_H

#include "scheduler/operation/accesses.h"

/* Refuses an argument that states bytes outside its buffer, which has `size` bytes. */
yoke_status yk_declaration_check(const yoke_argument *argument, size_t size);

/* What one argument states, for the whole range. */
yk_access yk_declared_access(const yk_operation *operation, const yk_use *use);

/* Sets the accesses of an operation that has its uses and its range, and whether it may be split.
 */
yoke_status yk_footprint_assign(yk_operation *operation);

/* Adds the accesses of `count` indices of a launch's slowest dimension, from the global id `first`
 * on. The list is not merged. */
yoke_status yk_footprint_of_part(const yk_operation *operation, size_t first, size_t count,
                                 yk_access_list *list);

/* Those indices as an operation of their own, with one reference. */
yoke_status yk_operation_part(const yk_operation *whole, size_t first, size_t count,
                              yk_operation **part);

#endif
