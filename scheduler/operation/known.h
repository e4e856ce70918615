/* What a kernel's facts say of a launch, and how its declarations stand with that.
 * docs/declarations.md states the rules. */
#ifndef YK_KNOWN_H
#define YK_KNOWN_H

#include "scheduler/operation/accesses.h"
#include "scheduler/operation/evaluation.h"

/* Refuses a launch that is certain to leave a buffer, and pads those that it reads just past. */
yoke_status yk_known_check_bounds(yk_operation *launch, const yk_known *known);

/* Notes in the uses which declarations are contradicted or unproved, and warns of the first kind.
 * Under YOKE_CHECK, a false promise to overwrite is refused instead. */
yoke_status yk_known_judge(yk_operation *launch, const yk_known *known);

/* Adds the accesses of one use, which has been judged. */
yoke_status yk_known_add(const yk_operation *launch, const yk_use *use, const yk_known *known,
                         yk_access_list *list);

#endif
