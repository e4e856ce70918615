#include "scheduler/operation/division.h"
#include "scheduler/passes/passes.h"

static bool has_conflict(const yk_dag *parts) {
    for (size_t i = 0; i < parts->count; i++) {
        const yk_operation *own = parts->steps[i].operation;
        for (size_t earlier = 0; earlier < i; earlier++) {
            const yk_operation *other = parts->steps[earlier].operation;
            if (yk_accesses_conflict(own->accesses, own->access_count, other->accesses,
                                     other->access_count))
                return true;
        }
    }
    return false;
}

yoke_status yk_pass_split(const yk_operation *launch, yk_worker *const *workers, size_t count,
                          const size_t *bounds, yk_dag *graph) {
    for (size_t i = 0; i < count; i++) {
        if (bounds[i] == bounds[i + 1])
            continue;
        yk_step step = {.meant_for = workers[i]};
        YK_TRY(yk_operation_of_grains(launch, bounds[i], bounds[i + 1], &step.operation));
        const yoke_status status = yk_dag_add(graph, &step);
        yk_operation_release(step.operation);
        YK_TRY(status);
    }
    if (has_conflict(graph))
        yk_dag_clear(graph);
    return YOKE_SUCCESS;
}
