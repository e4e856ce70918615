#include "scheduler/operation/guard.h"

#include "scheduler/operation/declared.h"
#include "scheduler/operation/footprint.h"
#include "scheduler/operation/launch.h"

static void allow_buffer(const yk_operation *launch, const yk_use *use, yk_guard *guard) {
    const yoke_argument *argument = yk_argument_of(launch, use);
    const yk_access declared = yk_declared_access(launch, use);
    yk_allowance *allowed = &guard->allowances[use->value];
    *allowed = (yk_allowance){(int64_t)(declared.begin - use->origin),
                              (int64_t)(declared.end - use->origin),
                              .rights = YK_MAY_READ | (declared.writes ? YK_MAY_WRITE : 0)};
    yk_guard_sizes(guard)[use->value] = use->size;
    if (!guard->form.checks) { /* Reads just outside the buffer are harmless. */
        allowed->begin -= allowed->begin == 0 ? YOKE_READ_MARGIN : 0;
        allowed->end += allowed->end == (int64_t)use->size ? YOKE_READ_MARGIN : 0;
    }
    /* Without a split, no result rests on what slices say of single indices. */
    if (!yk_is_sliced(launch, use) || !(guard->form.checks || launch->grain))
        return;
    allowed->begin = (int64_t)argument->offset;
    allowed->stride = YK_MIN(argument->stride, use->size);
    allowed->halo = (uint32_t)YK_MIN(argument->halo, UINT32_MAX);
    allowed->dimension = (uint8_t)yk_slowest_axis(launch);
}

/* A pointer may reach all of its allocation, and anywhere if Yoke does not know that. */
static void allow_pointer(const yk_operation *launch, const yk_pointer_use *pointer,
                          yk_guard *guard) {
    const size_t left = launch->launch.values[pointer->value].size;
    yk_allowance *allowed = &guard->allowances[pointer->value];
    allowed->begin = -(int64_t)YK_LARGEST_BUFFER;
    allowed->end = (int64_t)YK_LARGEST_BUFFER;
    if (pointer->allocation) {
        allowed->begin = (int64_t)left - (int64_t)pointer->allocation->size;
        allowed->end = (int64_t)left;
    }
    yk_guard_sizes(guard)[pointer->value] = (size_t)allowed->end;
}

static void allow(const yk_operation *launch, yk_guard *guard) {
    for (size_t i = 0; i < guard->count; i++) {
        const yk_value *value = &launch->launch.values[i];
        const size_t size = value->kind == YK_VALUE_LOCAL ? value->size : 0;
        guard->allowances[i] =
            (yk_allowance){.end = (int64_t)size, .rights = YK_MAY_READ | YK_MAY_WRITE};
        yk_guard_sizes(guard)[i] = size;
    }
    for (uint32_t i = 0; i < launch->use_count; i++)
        allow_buffer(launch, &launch->uses[i], guard);
    for (uint32_t i = 0; i < launch->pointer_count; i++)
        allow_pointer(launch, &launch->pointers[i], guard);
    guard->packed_size =
        yk_allowances_pack(&guard->form, guard->plain, guard->allowances, yk_guard_packed(guard));
}

static yoke_status prepare(yk_operation *launch, bool checks) {
    const size_t count = launch->request.count;
    launch->guard_size =
        sizeof(yk_guard) + (2 * count + 1) * sizeof(yk_allowance) + count * sizeof(size_t);
    yk_guard *guard = launch->guard = calloc(1, launch->guard_size);
    if (!guard)
        return yk_out_of_memory();
    guard->form.checks = checks;
    guard->plain = launch->kernel->entries[__builtin_ctzll(launch->workers)]->variant->signature;
    guard->count = count;
    for (yk_use *use = launch->uses; use < launch->uses + launch->use_count; use++) {
        use->guarded = use->unproved;
        if (use->guarded && !checks)
            yk_form_guard(&guard->form, use->value);
    }
    YK_TRY(yk_footprint_derive(launch));
    allow(launch, guard);
    return YOKE_SUCCESS;
}

/* Without the lock. A form may allow smaller groups than the plain kernel does. */
static yoke_status build_forms(const yk_operation *launch) {
    yk_guard *guard = launch->guard;
    yoke_range range;
    YK_TRY(yk_range_read(&launch->request.range, &range));
    for (uint64_t rest = launch->workers; rest; rest &= rest - 1) {
        const yk_worker *worker = yk_first_worker(launch->scheduler, rest);
        const yk_variant **variant = &guard->variants[worker->index];
        YK_TRY(yk_kernel_form(launch->request.kernel, worker->device, &guard->form, variant));
        YK_TRY(yk_group_check(*variant, worker, &range));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_operation_guard(const yk_operation *launch, bool checks, yk_operation **guarded) {
    *guarded = NULL;
    for (uint64_t rest = launch->fact_workers; rest; rest &= rest - 1) {
        if (!launch->kernel->entries[__builtin_ctzll(rest)]->facts)
            return YOKE_SUCCESS;
    }
    yk_operation *copy = NULL;
    YK_TRY(yk_operation_copy(launch, &copy));
    yk_operation_retain(copy);
    yoke_status status = prepare(copy, checks);
    bool lacking = false;
    if (!status) {
        yk_unlock(launch->scheduler);
        status = build_forms(copy);
        yk_lock(launch->scheduler);
        /* So it is with a bundle that lacks the form, on a node that has no compiler. */
        lacking = status && status != YOKE_ERROR_OUT_OF_MEMORY && status != YOKE_ERROR_DEVICE_LOST;
    }
    if (status)
        yk_operation_release(copy);
    else
        *guarded = copy;
    return lacking ? YOKE_SUCCESS : status;
}
