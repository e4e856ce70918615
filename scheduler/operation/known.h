/* What a kernel's facts say of a launch, and how its declarations stand with that.
 * docs/declarations.md states the rules. */
#ifndef YK_KNOWN_H
#define YK_KNOWN_H

#include "core/facts/footprint.h"
#include "scheduler/operation/accesses.h"

/* The footprints of some indices of a launch's slowest dimension, under one set of facts. */
typedef struct yk_known {
    const yk_facts *facts;
    size_t first, count;
    yk_footprint *footprints; /* By argument. */
    size_t argument_count;
} yk_known;

/* The caller clears `known`, also after a failure. */
yoke_status yk_known_evaluate(const yk_operation *launch, const yk_facts *facts, size_t first,
                              size_t count, yk_known *known);
void yk_known_clear(yk_known *known);

/* Refuses a launch that is certain to leave a buffer, and pads those that it reads just past. */
yoke_status yk_known_check_bounds(yk_operation *launch, const yk_known *known);

/* Notes in the uses which declarations are contradicted or unproved, and warns of the first kind.
 * Under YOKE_CHECK, a false promise to overwrite is refused instead. */
yoke_status yk_known_judge(yk_operation *launch, const yk_known *known);

/* Adds the accesses of one use, which has been judged. */
yoke_status yk_known_add(const yk_operation *launch, const yk_use *use, const yk_known *known,
                         yk_access_list *list);

#endif
