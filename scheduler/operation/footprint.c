#include "scheduler/operation/footprint.h"

#include "scheduler/operation/division.h"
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
        /* Nor does a part keep what only the whole range has promised. */
        access.reads |= !yk_is_sliced(operation, &operation->uses[i]) &&
                        count != operation->launch.global[yk_slowest_axis(operation)];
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

/* Only a launch that may have to be cut pays for finding out whether it can be. */
static bool may_be_cut(const yk_operation *launch) {
    return yk_several(launch->workers) || launch->oversized || launch->among_ranks;
}

static yoke_status judge_splitting(yk_operation *launch) {
    return may_be_cut(launch) ? yk_operation_judge_division(launch) : YOKE_SUCCESS;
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
    if (!status && yk_has_slices(launch) && may_be_cut(launch) && yk_least_grain(launch))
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
