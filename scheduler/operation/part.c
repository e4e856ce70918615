#include "scheduler/operation/part.h"

#include "scheduler/operation/declared.h"

yoke_status yk_footprint_add_declared(const yk_operation *operation, size_t first, size_t count,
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

yoke_status yk_footprint_add_known(const yk_operation *launch, const yk_known *known,
                                   yk_access_list *list) {
    for (uint32_t i = 0; i < launch->use_count; i++)
        YK_TRY(yk_known_add(launch, &launch->uses[i], known, list));
    return YOKE_SUCCESS;
}

yoke_status yk_footprint_of_part(const yk_operation *operation, size_t first, size_t count,
                                 yk_access_list *list) {
    if (!operation->fact_workers)
        YK_TRY(yk_footprint_add_declared(operation, first, count, list));
    for (uint64_t rest = operation->fact_workers; rest; rest &= rest - 1) {
        const yk_facts *facts = yk_facts_on(operation, rest);
        yk_known *known = NULL;
        yoke_status status = facts ? yk_known_evaluate(operation, facts, first, count, &known)
                                   : yk_footprint_add_declared(operation, first, count, list);
        if (facts && !status)
            status = yk_footprint_add_known(operation, known, list);
        yk_known_release(known);
        YK_TRY(status);
    }
    return yk_accesses_merge(list);
}

yoke_status yk_footprint_set_accesses(yk_operation *operation) {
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

yoke_status yk_operation_part(const yk_operation *whole, size_t first, size_t count,
                              yk_operation **created) {
    yk_operation *part = NULL;
    YK_TRY(yk_operation_copy(whole, &part));
    const unsigned axis = yk_slowest_axis(whole);
    part->items = whole->items / whole->launch.count[axis] * count;
    part->launch.first[axis] = first;
    part->launch.count[axis] = part->shape.count[axis] = count;
    const yoke_status status = yk_footprint_set_accesses(part);
    if (status) {
        yk_operation_free(part);
        return status;
    }
    yk_operation_retain(part);
    *created = part;
    return YOKE_SUCCESS;
}
