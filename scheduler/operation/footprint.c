#include "scheduler/operation/footprint.h"

#include "scheduler/operation/division.h"
#include "scheduler/operation/known.h"

static void find_distinct_facts(yk_operation *launch) {
    for (uint64_t rest = launch->workers; rest; rest &= rest - 1) {
        const yk_facts *facts = yk_facts_on(launch, rest);
        uint64_t known = launch->fact_workers;
        while (known && yk_facts_on(launch, known) != facts)
            known &= known - 1;
        if (known)
            continue;
        launch->fact_workers |= rest & -rest;
        for (size_t i = 0; facts && i < facts->dependency_count; i++)
            launch->shaping |= UINT64_C(1) << YK_MIN(facts->dependencies[i].parameter, 63);
    }
}

/* Only a launch that may have to be cut pays for finding out whether it can be. */
static bool may_be_cut(const yk_operation *launch) {
    return yk_several(launch->workers) || launch->oversized || launch->among_ranks;
}

static yoke_status judge_splitting(yk_operation *launch) {
    return may_be_cut(launch) ? yk_operation_judge_division(launch) : YOKE_SUCCESS;
}

yoke_status yk_footprint_derive(yk_operation *operation) {
    YK_TRY(yk_footprint_set_accesses(operation));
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
        status = yk_footprint_add_known(launch, known, list);
    yk_known_release(known);
    return status;
}

static yoke_status judge_all(yk_operation *launch, yk_access_list *list) {
    const unsigned axis = yk_slowest_axis(launch);
    for (uint64_t rest = launch->fact_workers; rest; rest &= rest - 1)
        YK_TRY(yk_facts_on(launch, rest)
                   ? judge(launch, yk_facts_on(launch, rest), list)
                   : yk_footprint_add_declared(launch, launch->launch.first[axis],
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
        return yk_footprint_set_accesses(operation);
    find_distinct_facts(operation);
    yk_access_list list;
    yk_accesses_init(&list);
    const yoke_status status = operation->use_count ? judge_all(operation, &list) : YOKE_SUCCESS;
    yk_accesses_free(&list);
    return status;
}
