#include "scheduler/passes/joining.h"

yk_kernel_state *yk_rewriting_join(yk_rewriting *state, yoke_kernel *const *parts, size_t count,
                                   const yk_joint *joint) {
    static const yk_form plain;
    yk_worker *worker = state->worker;
    yoke_kernel *kernel = yk_kernel_join(parts, count, joint);
    if (!kernel)
        return NULL;
    yk_kernel_state *opened = yk_kernel_get_slot(kernel)->state;
    if (opened && opened->entries[worker->index])
        return opened;
    const yk_variant *variant = NULL;
    const yk_readiness readiness = yk_kernel_try_form(kernel, worker->device, &plain, &variant);
    state->pending |= readiness == YK_FORM_PENDING;
    if (readiness != YK_FORM_READY)
        return NULL;
    yk_kernel_entry *entry = NULL;
    yk_unlock(worker->scheduler);
    const bool failed = yk_kernel_state_open(worker->scheduler, kernel, &opened) ||
                        yk_kernel_entry_open(opened, worker, &entry);
    yk_lock(worker->scheduler);
    return failed ? NULL : opened;
}

yoke_status yk_rewriting_add(yk_rewriting *state, const yk_dag *steps, yk_operation *joined,
                             yk_dag *made) {
    for (size_t i = 0; !joined && i < steps->count; i++)
        YK_TRY(yk_dag_add(made, &steps->steps[i]));
    if (!joined)
        return YOKE_SUCCESS;
    state->changed = true;
    const yoke_status status = yk_dag_add(made, &(yk_step){.operation = joined});
    yk_operation_release(joined);
    return status;
}

yoke_status yk_joined_note(yk_operation *joined, const yk_joint *joint) {
    yk_nest *nest = joined->nest;
    nest->joint = malloc(sizeof *joint);
    if (!nest->joint)
        return yk_out_of_memory();
    *nest->joint = *joint;
    nest->tally.rewritten[joint->dimensions ? YK_REWRITE_MERGE : YK_REWRITE_FUSE] =
        nest->tally.launches;
    return YOKE_SUCCESS;
}

yk_reach yk_reach_of(const yk_operation *launch, uint32_t index) {
    yk_reach reach;
    if (index < launch->use_count) {
        const yk_use *use = &launch->uses[index];
        reach = (yk_reach){use->buffer,
                           {use->origin, use->origin + use->size},
                           use->origin,
                           .parameter = use->value};
    } else {
        const yk_pointer_use *pointer = &launch->pointers[index - launch->use_count];
        reach = (yk_reach){NULL, yk_pointer_reach(&launch->launch.values[pointer->value]),
                           (uintptr_t)pointer->address, .parameter = pointer->value};
    }
    reach.writes = yk_facts_write_through(yk_entry_of(launch)->facts, reach.parameter);
    return reach;
}

/* A pointer may lead into the application's own memory, and so into a buffer that wraps it. */
static bool may_be_behind(const yk_reach *pointer, const yk_reach *other) {
    return !pointer->buffer && other->buffer->home;
}

bool yk_reaches_meet(const yk_reach *a, const yk_reach *b) {
    if (a->buffer == b->buffer)
        return a->bytes.begin < b->bytes.end && b->bytes.begin < a->bytes.end;
    return a->buffer ? may_be_behind(b, a) : may_be_behind(a, b);
}
