#include "scheduler/route/choice.h"

#include "scheduler/operation/declared.h"
#include "scheduler/route/reach.h"

typedef struct located {
    const yk_operation *operation;
    yk_kernel_entry *entry;
} located;

static yk_extent extent_of_use(const yk_use *use) {
    const yoke_buffer *root = use->buffer;
    const uintptr_t start = (root->home ? root->home_address : 0) + use->origin;
    return (yk_extent){root->home ? NULL : root, 0, start, start + use->size,
                       ((start - use->origin) | use->origin) % YK_FORM_ALIGNMENT == 0};
}

/* Whether it matters how far the launch reaches from this pointer. */
static bool has_neighbour(const yk_operation *operation, const yk_pointer_use *pointer) {
    bool found = false;
    for (uint32_t i = 0; i < operation->use_count; i++)
        found |= operation->uses[i].buffer->home != NULL;
    for (const yk_pointer_use *other = operation->pointers; other < pointer; other++)
        found |= other->serial == pointer->serial || !other->serial || !pointer->serial;
    return found;
}

/* A kernel may index a pointer backwards, so at first it stands for all of its allocation. */
static void locate(const yk_subject *subject, yk_extent *extents) {
    const located *launch = subject->data;
    const yk_operation *operation = launch->operation;
    for (size_t i = 0; i < YK_MIN(operation->launch.value_count, (size_t)YK_FORM_PARAMETERS); i++)
        extents[i] = (yk_extent){.aligned = true};
    for (const yk_use *use = operation->uses; use < operation->uses + operation->use_count; use++) {
        if (use->value < YK_FORM_PARAMETERS)
            extents[use->value] = extent_of_use(use);
    }
    bool crowded = false;
    for (uint32_t i = 0; i < operation->pointer_count; i++) {
        const yk_pointer_use *pointer = &operation->pointers[i];
        crowded |= has_neighbour(operation, pointer);
        if (pointer->value < YK_FORM_PARAMETERS)
            extents[pointer->value] =
                (yk_extent){NULL, pointer->serial, 0, UINT64_MAX,
                            (uintptr_t)pointer->address % YK_FORM_ALIGNMENT == 0};
    }
    if (crowded)
        yk_narrow_pointers(operation, launch->entry, extents);
}

static void fix_group(const size_t group[3], yk_subject *subject) {
    const size_t *required = subject->plain->signature->required_group;
    memcpy(subject->shape.group, required[0] ? required : group, sizeof subject->shape.group);
}

void yk_choose_launch(const yk_operation *operation, const yk_worker *worker, bool peek,
                      yk_group_choice *choice) {
    yk_kernel_entry *entry = operation->kernel->entries[worker->index];
    const yk_launch *launch = &operation->launch;
    yk_subject subject = {operation->shape,
                          entry->variant,
                          launch,
                          operation->kernel->kernel,
                          operation->guard ? NULL : locate,
                          &(located){operation, entry}};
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
