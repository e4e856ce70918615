/* The accesses of some indices of a launch, once its declarations are judged (footprint.h). */
#ifndef YK_OPERATION_PART_H
#define YK_OPERATION_PART_H

#include "scheduler/operation/known.h"

/* Those of the first of the workers; NULL for native code. */
static inline const yk_facts *yk_facts_on(const yk_operation *operation, uint64_t workers) {
    return operation->kernel->entries[__builtin_ctzll(workers)]->facts;
}

/* Adds the accesses of `count` indices of a launch's slowest dimension, from the global id `first`
 * on, to an empty list, and merges them. */
yoke_status yk_footprint_of_part(const yk_operation *operation, size_t first, size_t count,
                                 yk_access_list *list);

/* Those indices as an operation of their own, with one reference. */
yoke_status yk_operation_part(const yk_operation *whole, size_t first, size_t count,
                              yk_operation **created);

/* The two sources of those accesses, which are not merged yet. */
yoke_status yk_footprint_add_declared(const yk_operation *operation, size_t first, size_t count,
                                      yk_access_list *list);
yoke_status yk_footprint_add_known(const yk_operation *launch, const yk_known *known,
                                   yk_access_list *list);

/* Gives the operation the accesses of its own range. */
yoke_status yk_footprint_set_accesses(yk_operation *operation);

#endif
