#include "scheduler/operation/declared.h"

#include <string.h>

const size_t *yk_fixed_group(const yk_operation *launch) {
    const size_t *required = NULL;
    for (uint64_t rest = launch->workers; rest && !launch->group[0]; rest &= rest - 1) {
        const size_t *own =
            launch->kernel->entries[__builtin_ctzll(rest)]->variant->signature->required_group;
        if (required && memcmp(own, required, sizeof launch->group) != 0)
            return launch->group;
        required = own;
    }
    return required ? required : launch->group;
}

static size_t stated_size(const yoke_argument *argument, size_t size) {
    return argument->size == YOKE_WHOLE ? size - YK_MIN(argument->offset, size) : argument->size;
}

yoke_status yk_declaration_check(const yoke_argument *argument, size_t size) {
    const size_t length = stated_size(argument, size);
    if (argument->offset > size || length > size - argument->offset)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%zu bytes at offset %zu are outside the buffer's %zu bytes; sizes and "
                         "offsets count bytes, not items",
                         length, argument->offset, size);
    return YOKE_SUCCESS;
}

yk_access yk_declared_for(const yk_operation *operation, const yk_use *use, size_t first,
                          size_t count) {
    const yoke_argument *argument = yk_argument_of(operation, use);
    const size_t base = use->origin + argument->offset;
    const size_t size = stated_size(argument, use->size);
    /* The halo's slices are written only in part, if at all. */
    const bool reads =
        argument->kind != YOKE_ARGUMENT_OVERWRITES || (argument->stride && argument->halo);
    yk_access access = {
        use->buffer, base, base + size, reads, argument->kind != YOKE_ARGUMENT_READS, !reads};
    if (!yk_is_sliced(operation, use) || !size)
        return access;
    const size_t stride = YK_MIN(argument->stride, size);
    const size_t slices = (size + stride - 1) / stride;
    const size_t low = YK_MIN(first - YK_MIN(first, argument->halo), slices);
    const size_t high =
        YK_MIN(YK_MIN(first + count, slices) + YK_MIN(argument->halo, slices), slices);
    access.begin = base + YK_MIN(low * stride, size);
    access.end = base + YK_MIN(high * stride, size);
    return access;
}

yk_access yk_declared_access(const yk_operation *operation, const yk_use *use) {
    const unsigned axis = yk_slowest_axis(operation);
    return yk_declared_for(operation, use, operation->launch.first[axis],
                           operation->launch.count[axis]);
}

static yoke_status check_slices(const yk_operation *operation, const yk_use *use) {
    const yoke_argument *argument = yk_argument_of(operation, use);
    const unsigned axis = yk_slowest_axis(operation);
    const size_t last = operation->launch.first[axis] + operation->launch.count[axis] - 1;
    const size_t size = stated_size(argument, use->size);
    if (size && last <= (size - 1) / argument->stride)
        return YOKE_SUCCESS;
    return yoke_fail(
        YOKE_ERROR_ARGUMENT,
        "argument %u: index %zu, with slices of %zu bytes, is outside the access's %zu bytes",
        use->value, last, argument->stride, size);
}

yoke_status yk_declarations_check(const yk_operation *operation) {
    for (const yk_use *use = operation->uses; use < operation->uses + operation->use_count; use++) {
        const yoke_status status = yk_declaration_check(yk_argument_of(operation, use), use->size);
        if (status && operation->kind == YK_OPERATION_HOLD)
            return status;
        if (status)
            return yk_within(status, "argument %u", use->value);
        if (yk_is_sliced(operation, use))
            YK_TRY(check_slices(operation, use));
    }
    return YOKE_SUCCESS;
}
