#include "scheduler/operation/footprint.h"

static size_t stated_size(const yoke_argument *argument, size_t size) {
    return argument->size == YOKE_WHOLE ? size - YK_MIN(argument->offset, size) : argument->size;
}

yoke_status yk_declaration_check(const yoke_argument *argument, size_t size) {
    const size_t length = stated_size(argument, size);
    if (argument->offset > size || length > size - argument->offset)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%zu bytes at offset %zu are outside the buffer's %zu bytes", length,
                         argument->offset, size);
    return YOKE_SUCCESS;
}

static const yoke_argument *argument_of(const yk_operation *operation, const yk_use *use) {
    return &operation->request.arguments[use->value];
}

static bool is_sliced(const yk_operation *operation, const yk_use *use) {
    return operation->kind == YK_OPERATION_LAUNCH && argument_of(operation, use)->stride;
}

/* What the argument states for these indices of the slowest dimension. */
static yk_access declared(const yk_operation *operation, const yk_use *use, size_t first,
                          size_t count) {
    const yoke_argument *argument = argument_of(operation, use);
    const size_t base = use->origin + argument->offset;
    const size_t size = stated_size(argument, use->size);
    /* The halo's slices are written only in part, if at all. */
    const bool reads =
        argument->kind != YOKE_ARGUMENT_OVERWRITES || (argument->stride && argument->halo);
    yk_access access = {
        use->buffer, base, base + size, reads, argument->kind != YOKE_ARGUMENT_READS, !reads};
    if (!is_sliced(operation, use) || !size)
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

yoke_status yk_footprint_of_part(const yk_operation *operation, size_t first, size_t count,
                                 yk_access_list *list) {
    for (uint32_t i = 0; i < operation->use_count; i++)
        YK_TRY(yk_accesses_add(list, declared(operation, &operation->uses[i], first, count)));
    return YOKE_SUCCESS;
}

static unsigned slowest_axis(const yk_operation *operation) {
    return operation->launch.dimensions ? operation->launch.dimensions - 1 : 0;
}

yk_access yk_declared_access(const yk_operation *operation, const yk_use *use) {
    const unsigned axis = slowest_axis(operation);
    return declared(operation, use, operation->launch.first[axis], operation->launch.count[axis]);
}

static yoke_status check_slices(const yk_operation *operation, const yk_use *use) {
    const yoke_argument *argument = argument_of(operation, use);
    const unsigned axis = slowest_axis(operation);
    const size_t last = operation->launch.first[axis] + operation->launch.count[axis] - 1;
    const size_t size = stated_size(argument, use->size);
    if (size && last <= (size - 1) / argument->stride)
        return YOKE_SUCCESS;
    return yoke_fail(
        YOKE_ERROR_ARGUMENT,
        "argument %u: index %zu, with slices of %zu bytes, is outside the access's %zu bytes",
        use->value, last, argument->stride, size);
}

/* Whether every index writes its own slice of this argument, which no other index touches. */
static bool writes_apart(const yk_operation *operation, const yk_use *use) {
    const yoke_argument *own = argument_of(operation, use);
    const yk_access written = yk_declared_access(operation, use);
    for (const yk_use *other = operation->uses; other < operation->uses + operation->use_count;
         other++) {
        const yoke_argument *argument = argument_of(operation, other);
        const yk_access touched = yk_declared_access(operation, other);
        const bool same_slices = argument->stride == own->stride && !argument->halo &&
                                 other->origin + argument->offset == use->origin + own->offset;
        if (!same_slices && yk_accesses_conflict(&written, 1, &touched, 1))
            return false;
    }
    return own->stride && !own->halo;
}

static bool may_split(const yk_operation *operation) {
    if (operation->kind != YK_OPERATION_LAUNCH || !yk_several(operation->workers) ||
        operation->pointer_count || (operation->request.flags & YOKE_COMMAND_WHOLE) ||
        !operation->access_count || !operation->accesses[0].writes)
        return false;
    for (uint64_t rest = operation->workers; rest; rest &= rest - 1) {
        if (!operation->kernel->entries[__builtin_ctzll(rest)]->variant->signature->guarded)
            return false;
    }
    for (uint32_t i = 0; i < operation->use_count; i++) {
        const yk_use *use = &operation->uses[i];
        if (yk_declared_access(operation, use).writes && !writes_apart(operation, use))
            return false;
    }
    return true;
}

static yoke_status assign_accesses(yk_operation *operation) {
    const unsigned axis = slowest_axis(operation);
    yk_access_list list;
    yk_accesses_init(&list);
    yoke_status status = yk_footprint_of_part(operation, operation->launch.first[axis],
                                              operation->launch.count[axis], &list);
    if (!status)
        status = yk_accesses_assign(&list, operation);
    yk_accesses_free(&list);
    return status;
}

yoke_status yk_footprint_assign(yk_operation *operation) {
    for (uint32_t i = 0; i < operation->use_count; i++) {
        const yk_use *use = &operation->uses[i];
        const yoke_argument *argument = argument_of(operation, use);
        const yoke_status status = yk_declaration_check(argument, use->size);
        if (status)
            return operation->kind == YK_OPERATION_HOLD
                       ? status
                       : yk_within(status, "argument %u", use->value);
        if (is_sliced(operation, use)) {
            YK_TRY(check_slices(operation, use));
            operation->halo_bytes += 2 * (double)argument->halo * (double)argument->stride;
        }
    }
    YK_TRY(assign_accesses(operation));
    operation->splittable = may_split(operation);
    return YOKE_SUCCESS;
}

yoke_status yk_operation_part(const yk_operation *whole, size_t first, size_t count,
                              yk_operation **created) {
    yk_operation *part = NULL;
    YK_TRY(yk_operation_copy(whole, &part));
    const unsigned axis = slowest_axis(whole);
    part->items = whole->items / whole->launch.count[axis] * count;
    part->launch.first[axis] = first;
    part->launch.count[axis] = part->shape.count[axis] = count;
    const yoke_status status = assign_accesses(part);
    if (status) {
        yk_operation_free(part);
        return status;
    }
    yk_operation_retain(part);
    *created = part;
    return YOKE_SUCCESS;
}
