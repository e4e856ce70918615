#include "scheduler/operation/footprint.h"

#include "scheduler/operation/declared.h"
#include "scheduler/operation/known.h"

static const yk_facts *facts_on(const yk_operation *operation, uint64_t workers) {
    return operation->kernel->entries[__builtin_ctzll(workers)]->facts;
}

static void find_distinct_facts(yk_operation *launch) {
    for (uint64_t rest = launch->workers; rest; rest &= rest - 1) {
        const yk_facts *facts = facts_on(launch, rest);
        uint64_t known = launch->fact_workers;
        while (known && facts_on(launch, known) != facts)
            known &= known - 1;
        if (known)
            continue;
        launch->fact_workers |= rest & -rest;
        for (size_t i = 0; facts && i < facts->dependency_count; i++)
            launch->shaping |= UINT64_C(1) << YK_MIN(facts->dependencies[i].parameter, 63);
    }
}

static yoke_status add_declared(const yk_operation *operation, size_t first, size_t count,
                                yk_access_list *list) {
    for (uint32_t i = 0; i < operation->use_count; i++) {
        yk_access access = yk_declared_for(operation, &operation->uses[i], first, count);
        /* Another device has facts, which may contradict the promise. */
        access.reads |= yk_several(operation->fact_workers);
        access.turn = !access.reads;
        YK_TRY(yk_accesses_add(list, access));
    }
    return YOKE_SUCCESS;
}

static yoke_status add_known(const yk_operation *launch, const yk_known *known,
                             yk_access_list *list) {
    for (uint32_t i = 0; i < launch->use_count; i++)
        YK_TRY(yk_known_add(launch, &launch->uses[i], known, list));
    return YOKE_SUCCESS;
}

yoke_status yk_footprint_of_part(const yk_operation *operation, size_t first, size_t count,
                                 yk_access_list *list) {
    if (!operation->fact_workers)
        YK_TRY(add_declared(operation, first, count, list));
    for (uint64_t rest = operation->fact_workers; rest; rest &= rest - 1) {
        const yk_facts *facts = facts_on(operation, rest);
        yk_known *known = NULL;
        yoke_status status = facts ? yk_known_evaluate(operation, facts, first, count, &known)
                                   : add_declared(operation, first, count, list);
        if (facts && !status)
            status = add_known(operation, known, list);
        yk_known_release(known);
        YK_TRY(status);
    }
    return yk_accesses_merge(list);
}

static yoke_status assign_accesses(yk_operation *operation) {
    const unsigned axis = yk_slowest_axis(operation);
    yk_access_list list;
    yk_accesses_init(&list);
    yoke_status status = yk_footprint_of_part(operation, operation->launch.first[axis],
                                              operation->launch.count[axis], &list);
    if (!status)
        status = yk_accesses_assign(&list, operation);
    yk_accesses_free(&list);
    return status;
}

static bool has_slices(const yk_operation *launch) {
    bool sliced = false;
    for (uint32_t i = 0; i < launch->use_count; i++)
        sliced |= yk_is_sliced(launch, &launch->uses[i]);
    return sliced;
}

/* All but whether the parts would get in each other's way. Slices ask for a split, whatever else
 * the kernel does. */
static bool could_split(const yk_operation *launch) {
    if (launch->kind != YK_OPERATION_LAUNCH || !yk_several(launch->workers) ||
        launch->pointer_count || (launch->request.flags & YOKE_COMMAND_WHOLE) ||
        launch->launch.count[yk_slowest_axis(launch)] < 2)
        return false;
    for (uint64_t rest = launch->workers; rest; rest &= rest - 1) {
        const yk_kernel_entry *entry = launch->kernel->entries[__builtin_ctzll(rest)];
        if (!entry->variant->signature->guarded ||
            (entry->facts && !has_slices(launch) &&
             yk_facts_against_split(entry->facts) != YK_EFFECT_COUNT))
            return false;
    }
    return true;
}

/* The bytes that both halves read. Where that is most of an access, it is a table that every part
 * gets once, and no halo. */
static double shared_halo(const yk_access_list halves[2]) {
    double bytes = 0;
    for (const yk_access *a = halves[0].items; a < halves[0].items + halves[0].count; a++) {
        for (const yk_access *b = halves[1].items; b < halves[1].items + halves[1].count; b++) {
            const size_t begin = YK_MAX(a->begin, b->begin);
            const size_t end = YK_MIN(a->end, b->end);
            if (a->buffer == b->buffer && a->reads && begin < end &&
                2 * (end - begin) < YK_MAX(a->end - a->begin, b->end - b->begin))
                bytes += (double)(end - begin);
        }
    }
    return bytes;
}

/* Tries two halves. The parts of a real split are checked again. */
static yoke_status judge_splitting(yk_operation *launch) {
    if (!could_split(launch) || !launch->access_count || !launch->accesses[0].writes)
        return YOKE_SUCCESS;
    const size_t first = launch->launch.first[yk_slowest_axis(launch)];
    const size_t count = launch->launch.count[yk_slowest_axis(launch)];
    yk_access_list halves[2];
    yk_accesses_init(&halves[0]);
    yk_accesses_init(&halves[1]);
    yoke_status status = yk_footprint_of_part(launch, first, count / 2, &halves[0]);
    if (!status)
        status = yk_footprint_of_part(launch, first + count / 2, count - count / 2, &halves[1]);
    launch->splittable = !status && !yk_accesses_conflict(halves[0].items, halves[0].count,
                                                          halves[1].items, halves[1].count);
    launch->halo_bytes = launch->splittable ? shared_halo(halves) : 0;
    yk_accesses_free(&halves[0]);
    yk_accesses_free(&halves[1]);
    return status;
}

yoke_status yk_footprint_derive(yk_operation *operation) {
    YK_TRY(assign_accesses(operation));
    return judge_splitting(operation);
}

/* What slices declare of single indices matters only to a split. Three indices are tried, to warn
 * and to choose a guard; a part's accesses hold its footprint whatever these show. */
static yoke_status judge_slices(yk_operation *launch, const yk_facts *facts) {
    const size_t first = launch->launch.first[yk_slowest_axis(launch)];
    const size_t count = launch->launch.count[yk_slowest_axis(launch)];
    yoke_status status = YOKE_SUCCESS;
    for (size_t sample = 0; sample < 3 && !status; sample++) {
        yk_known *known = NULL;
        status = yk_known_evaluate(
            launch, facts, first + (count - 1) / 2 * sample + (sample == 2 ? (count - 1) % 2 : 0),
            1, &known);
        if (!status)
            status = yk_known_judge(launch, known);
        yk_known_release(known);
    }
    return status;
}

/* Also adds the accesses, so that the usual launch is evaluated only once. */
static yoke_status judge(yk_operation *launch, const yk_facts *facts, yk_access_list *list) {
    const unsigned axis = yk_slowest_axis(launch);
    yk_known *known = NULL;
    yoke_status status = yk_known_evaluate(launch, facts, launch->launch.first[axis],
                                           launch->launch.count[axis], &known);
    if (!status)
        status = yk_known_check_bounds(launch, known);
    if (!status)
        status = yk_known_judge(launch, known);
    if (!status && has_slices(launch) && could_split(launch))
        status = judge_slices(launch, facts);
    if (!status)
        status = add_known(launch, known, list);
    yk_known_release(known);
    return status;
}

static yoke_status judge_all(yk_operation *launch, yk_access_list *list) {
    const unsigned axis = yk_slowest_axis(launch);
    for (uint64_t rest = launch->fact_workers; rest; rest &= rest - 1)
        YK_TRY(facts_on(launch, rest) ? judge(launch, facts_on(launch, rest), list)
                                      : add_declared(launch, launch->launch.first[axis],
                                                     launch->launch.count[axis], list));
    for (uint32_t i = 0; i < launch->use_count; i++)
        launch->unproved |= launch->uses[i].unproved;
    YK_TRY(yk_accesses_merge(list));
    YK_TRY(yk_accesses_assign(list, launch));
    return judge_splitting(launch);
}

yoke_status yk_footprint_assign(yk_operation *operation) {
    YK_TRY(yk_declarations_check(operation));
    if (operation->kind != YK_OPERATION_LAUNCH)
        return assign_accesses(operation);
    find_distinct_facts(operation);
    yk_access_list list;
    yk_accesses_init(&list);
    const yoke_status status = operation->use_count ? judge_all(operation, &list) : YOKE_SUCCESS;
    yk_accesses_free(&list);
    return status;
}

yoke_status yk_operation_part(const yk_operation *whole, size_t first, size_t count,
                              yk_operation **created) {
    yk_operation *part = NULL;
    YK_TRY(yk_operation_copy(whole, &part));
    const unsigned axis = yk_slowest_axis(whole);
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
