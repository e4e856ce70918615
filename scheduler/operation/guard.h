/* Launches of a form of the kernel that checks its own accesses (core/facts/check.h): all of them
 * under YOKE_CHECK, and else those through the arguments whose declarations are unproved. */
#ifndef YK_GUARD_H
#define YK_GUARD_H

#include "core/facts/check.h"
#include "scheduler/operation/operation.h"

typedef struct yk_guard {
    yk_form form;
    const yk_variant *variants[YOKE_MAX_DEVICES]; /* By worker. */
    const yk_signature *plain;
    size_t packed_size;
    size_t count; /* Of the arguments. */
    /* One for each argument; then the form's value; then the size of each argument's memory. */
    _Alignas(16) yk_allowance allowances[];
} yk_guard;

static inline yk_allowance *yk_guard_packed(const yk_guard *guard) {
    return (yk_allowance *)guard->allowances + guard->count;
}

static inline size_t *yk_guard_sizes(const yk_guard *guard) {
    return (size_t *)(yk_guard_packed(guard) + guard->count + 1);
}

/* Gives the launch in such a form, with one reference; or NULL if one of its devices has none. It
 * relies on the declarations that it guards. Drops the lock, to build the form. */
yoke_status yk_operation_guard(const yk_operation *launch, bool checks, yk_operation **guarded);

#endif
