#include "scheduler/route/reach.h"

#include "core/facts/footprint.h"
#include "core/program/key.h"

enum { KEPT = 4, MOST_EVALUATIONS = 64 };

typedef struct reach {
    yk_key key;
    uint64_t bounded; /* A bit for each parameter. */
    yk_interval hulls[YK_FORM_PARAMETERS];
} reach;

struct yk_reaches {
    size_t evaluations;
    reach kept[KEPT];
};

static yk_key key_of(const yk_operation *operation, const yk_facts *facts) {
    const yk_launch *launch = &operation->launch;
    yk_key key = {0};
    yk_key_add_integer(&key, launch->dimensions);
    yk_key_add(&key, launch->global, sizeof launch->global);
    yk_key_add(&key, launch->offset, sizeof launch->offset);
    yk_key_add(&key, operation->group, sizeof operation->group);
    for (size_t i = 0; i < facts->dependency_count; i++) {
        const yk_dependency *used = &facts->dependencies[i];
        uint64_t bits = 0;
        memcpy(&bits, (const char *)launch->values[used->parameter].bytes + used->offset,
               used->size);
        yk_key_add_integer(&key, bits & used->mask);
    }
    return key;
}

static bool is_bounded(const yk_touched *touched) {
    return touched->precision != YK_UNKNOWN && !touched->may_overrun;
}

static yk_interval hull_of(const yk_footprint *footprint) {
    const yk_interval read = yk_bytes_hull(&footprint->read.possible);
    const yk_interval written = yk_bytes_hull(&footprint->written.possible);
    if (read.begin == read.end || written.begin == written.end)
        return read.begin == read.end ? written : read;
    return (yk_interval){YK_MIN(read.begin, written.begin), YK_MAX(read.end, written.end)};
}

/* Each pointer passes for a huge buffer, so an access before it counts as an overrun. */
static void evaluate(const yk_operation *operation, const yk_facts *facts, reach *found) {
    const yk_launch *launch = &operation->launch;
    yk_actual actuals[YOKE_MAX_ARGUMENTS];
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        actuals[i] = value->kind == YK_VALUE_BYTES    ? (yk_actual){value->bytes, value->size}
                     : value->kind == YK_VALUE_MEMORY ? (yk_actual){NULL, YK_LARGEST_BUFFER}
                                                      : (yk_actual){0};
    }
    yk_situation situation = {facts, actuals, launch->value_count,
                              .dimensions = launch->dimensions};
    for (size_t d = 0; d < 3; d++) {
        situation.count[d] = situation.global[d] = launch->global[d];
        situation.first[d] = situation.offset[d] = launch->offset[d];
        situation.group[d] = operation->group[d];
    }
    yk_footprint *footprints = calloc(launch->value_count, sizeof *footprints);
    if (!footprints)
        return;
    const bool known = !yk_footprints(&situation, footprints);
    for (size_t i = 0; known && i < YK_MIN(launch->value_count, (size_t)YK_FORM_PARAMETERS); i++) {
        found->bounded |=
            (uint64_t)(is_bounded(&footprints[i].read) && is_bounded(&footprints[i].written)) << i;
        found->hulls[i] = hull_of(&footprints[i]);
    }
    yk_footprints_clear(footprints, launch->value_count);
    free(footprints);
}

static const reach *find_reach(const yk_operation *operation, yk_kernel_entry *entry) {
    if (!entry->reaches && !(entry->reaches = calloc(1, sizeof *entry->reaches)))
        return NULL;
    struct yk_reaches *all = entry->reaches;
    const yk_key key = key_of(operation, entry->facts);
    for (size_t i = 0; i < YK_MIN(all->evaluations, (size_t)KEPT); i++) {
        if (yk_key_equal(all->kept[i].key, key))
            return &all->kept[i];
    }
    if (all->evaluations == MOST_EVALUATIONS)
        return NULL;
    reach *made = &all->kept[all->evaluations++ % KEPT];
    *made = (reach){.key = key};
    evaluate(operation, entry->facts, made);
    return made;
}

void yk_narrow_pointers(const yk_operation *operation, yk_kernel_entry *entry, yk_extent *extents) {
    const reach *found = entry->facts ? find_reach(operation, entry) : NULL;
    for (uint32_t i = 0; found && i < operation->pointer_count; i++) {
        const yk_pointer_use *pointer = &operation->pointers[i];
        if (pointer->value >= YK_FORM_PARAMETERS || !(found->bounded >> pointer->value & 1))
            continue;
        yk_extent *extent = &extents[pointer->value];
        extent->begin = (uintptr_t)pointer->address + found->hulls[pointer->value].begin;
        extent->end = (uintptr_t)pointer->address + found->hulls[pointer->value].end;
    }
}
