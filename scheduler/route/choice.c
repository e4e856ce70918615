#include "scheduler/route/choice.h"

#include "scheduler/operation/declared.h"
/* Pointers' owners are their allocations' serial numbers, which no buffer's address can equal. */
static const uint64_t pointer_owner = UINT64_C(1) << 63;

/* Memory that is wrapped twice is one buffer, so different roots never overlap. */
static yk_extent extent_of_use(const yk_use *use) {
    const yoke_buffer *root = use->buffer;
    const uintptr_t start = root->home ? root->home_address : 0;
    return (yk_extent){(uintptr_t)root, use->origin, use->origin + use->size,
                       .addressed = root->home,
                       .aligned = (start | use->origin) % YK_FORM_ALIGNMENT == 0};
}

/* A kernel may index a pointer backwards, so it stands for all of its allocation. */
static yk_extent extent_of_pointer(const yk_pointer_use *pointer, bool beside_wrapped) {
    return (yk_extent){pointer_owner | pointer->serial,
                       0,
                       UINT64_MAX,
                       .addressed = true,
                       .unknown = !pointer->allocation || beside_wrapped,
                       .aligned = (uintptr_t)pointer->address % YK_FORM_ALIGNMENT == 0};
}

static void locate(const yk_subject *subject, yk_extent *extents) {
    const yk_operation *operation = subject->data;
    for (size_t i = 0; i < YK_MIN(operation->launch.value_count, (size_t)YK_FORM_PARAMETERS); i++)
        extents[i] = (yk_extent){.aligned = true};
    bool wrapped = false;
    for (const yk_use *use = operation->uses; use < operation->uses + operation->use_count; use++) {
        wrapped |= use->buffer->home != NULL;
        if (use->value < YK_FORM_PARAMETERS)
            extents[use->value] = extent_of_use(use);
    }
    for (uint32_t i = 0; i < operation->pointer_count; i++) {
        if (operation->pointers[i].value < YK_FORM_PARAMETERS)
            extents[operation->pointers[i].value] =
                extent_of_pointer(&operation->pointers[i], wrapped);
    }
}

static void fix_group(const size_t group[3], yk_subject *subject) {
    const size_t *required = subject->plain->signature->required_group;
    memcpy(subject->shape.group, required[0] ? required : group, sizeof subject->shape.group);
}

void yk_choose_launch(const yk_operation *operation, const yk_worker *worker, bool peek,
                      yk_group_choice *choice) {
    const yk_kernel_entry *entry = operation->kernel->entries[worker->index];
    const yk_launch *launch = &operation->launch;
    yk_subject subject = {operation->shape,
                          entry->variant,
                          launch,
                          operation->kernel->kernel,
                          operation->guard ? NULL : locate,
                          operation};
    subject.shape.part = memcmp(launch->count, launch->global, sizeof launch->count) != 0;
    fix_group(operation->group, &subject);
    yk_timing_choose(entry->timing, &subject, peek, choice);
}

void yk_choose_for_range(const yk_kernel_entry *entry, const size_t group[3], const yk_shape *shape,
                         yk_group_choice *choice) {
    yk_subject subject = {*shape, .plain = entry->variant};
    fix_group(group, &subject);
    yk_timing_choose(entry->timing, &subject, true, choice);
}
