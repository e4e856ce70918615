#include "core/forms/conditions.h"

#include "core/base/error.h"
#include "core/facts/facts.h"

/* Every side that is a power of two divides it, so that one form serves all such groups. */
enum { ROUND_THREADS = 1024 };

static void add_place(yk_foldable *foldable, size_t parameter, uint32_t offset, uint32_t size) {
    for (const yk_constant *known = foldable->places; known < foldable->places + foldable->count;
         known++) {
        if (known->parameter == parameter && known->offset == offset && known->size == size)
            return;
    }
    if (foldable->count < YK_MOST_CONSTANTS && size && size <= 8 && !(size & (size - 1)))
        foldable->places[foldable->count++] =
            (yk_constant){0, offset, (uint16_t)parameter, (uint16_t)size};
}

/* Of a struct or a vector, only the integers that take part in addresses are known. */
yk_foldable yk_foldable_of(const yk_signature *signature) {
    const yk_facts *facts = signature->facts;
    if (!facts || facts->effects[YK_EFFECT_ASSEMBLY] || facts->effects[YK_EFFECT_PRINTF])
        return (yk_foldable){0};
    yk_foldable foldable = {.has_forms = true,
                            .nd_range = signature->nd_range,
                            .indirect = facts->effects[YK_EFFECT_INDIRECT]};
    for (size_t i = 0; i < facts->dependency_count; i++) {
        const yk_dependency *used = &facts->dependencies[i];
        if (used->offset + used->size <= signature->parameters[used->parameter].size)
            add_place(&foldable, used->parameter, used->offset, used->size);
    }
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        if (parameter->kind == YK_PARAMETER_MEMORY && i >= YK_FORM_PARAMETERS) {
            foldable.indirect = true;
        } else if (parameter->kind == YK_PARAMETER_MEMORY) {
            foldable.pointers |= UINT64_C(1) << i;
            foldable.written |= (uint64_t)yk_facts_write_through(facts, i) << i;
        } else if (parameter->kind == YK_PARAMETER_VALUE && parameter->type >= YOKE_TYPE_CHAR &&
                   parameter->type < YOKE_TYPE_FLOAT) {
            add_place(&foldable, i, 0, parameter->size);
        }
    }
    return foldable;
}

static bool may_overlap(const yk_extent *a, const yk_extent *b) {
    if (a->allocation && b->allocation && a->allocation != b->allocation)
        return false;
    return a->buffer == b->buffer && a->begin < b->end && b->begin < a->end;
}

static uint64_t find_apart(const yk_foldable *foldable, const yk_extent *extents) {
    uint64_t apart = foldable->indirect ? 0 : foldable->pointers;
    for (uint64_t writers = foldable->written; apart && writers; writers &= writers - 1) {
        const int writer = __builtin_ctzll(writers);
        for (uint64_t rest = foldable->pointers; rest; rest &= rest - 1) {
            const int other = __builtin_ctzll(rest);
            if (other != writer && may_overlap(&extents[writer], &extents[other]))
                apart &= ~(UINT64_C(1) << writer | UINT64_C(1) << other);
        }
    }
    return apart;
}

bool yk_conditions_of(const yk_foldable *foldable, const yk_launch *launch,
                      const yk_extent *extents, yk_conditions *conditions) {
    if (!foldable->has_forms)
        return false;
    *conditions = (yk_conditions){.apart = find_apart(foldable, extents), .steady = YK_ALL_VALUES};
    for (uint64_t rest = foldable->pointers; rest; rest &= rest - 1)
        conditions->aligned |= extents[__builtin_ctzll(rest)].aligned ? rest & (0 - rest) : 0;
    for (size_t d = 0; d < 3; d++) {
        if (launch->offset[d] + launch->global[d] > YK_MOST_FORM_INDEX)
            return false;
        conditions->values[d] = launch->global[d];
        conditions->values[3 + d] = launch->offset[d];
    }
    for (size_t i = 0; i < foldable->count; i++) {
        const yk_constant *place = &foldable->places[i];
        memcpy(&conditions->values[YK_RANGE_VALUES + i],
               (const char *)launch->values[place->parameter].bytes + place->offset, place->size);
    }
    return true;
}

bool yk_conditions_weaken(yk_conditions *conditions, const yk_conditions *other) {
    uint32_t steady = conditions->steady & other->steady;
    for (size_t i = 0; i < YK_MOST_VALUES; i++)
        steady &= ~((uint32_t)(conditions->values[i] != other->values[i]) << i);
    const bool weaker = steady != conditions->steady || (conditions->apart & ~other->apart) ||
                        (conditions->aligned & ~other->aligned);
    conditions->steady = steady;
    conditions->apart &= other->apart;
    conditions->aligned &= other->aligned;
    return weaker;
}

static bool needs_no_guard(const yk_form *form, const yk_arrangement *arrangement, unsigned axis) {
    if (axis >= arrangement->dimensions)
        return true;
    const size_t threads = yk_layout_threads(form->layout, axis, form->given.global[axis]);
    return arrangement->whole && threads && threads % arrangement->group[axis] == 0 &&
           (arrangement->group_is_fixed || threads % ROUND_THREADS == 0);
}

yk_form yk_form_under(const yk_foldable *foldable, const yk_conditions *conditions,
                      const yk_arrangement *arrangement) {
    yk_form form = {.given = {.apart = conditions->apart,
                              .aligned = conditions->aligned,
                              .dimensions = arrangement->dimensions,
                              .fixed_offset = conditions->steady >> 3 & 7,
                              .whole = arrangement->whole},
                    .layout = arrangement->layout};
    for (unsigned d = 0; d < 3; d++) {
        if (conditions->steady >> d & 1)
            form.given.global[d] = (uint32_t)conditions->values[d];
        if (form.given.fixed_offset >> d & 1)
            form.given.offset[d] = (uint32_t)conditions->values[3 + d];
        if (foldable->nd_range && arrangement->group_is_fixed)
            form.given.group[d] = (uint32_t)arrangement->group[d];
        if (!foldable->nd_range && needs_no_guard(&form, arrangement, d))
            form.unguarded |= (uint16_t)(1U << d);
    }
    yk_constant *next = form.given.constants;
    for (size_t i = 0; i < foldable->count; i++) {
        if (conditions->steady >> (YK_RANGE_VALUES + i) & 1) {
            *next = foldable->places[i];
            next++->bits = conditions->values[YK_RANGE_VALUES + i];
        }
    }
    return form;
}
