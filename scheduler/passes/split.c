#include "scheduler/operation/footprint.h"
#include "scheduler/passes/passes.h"

yoke_status yk_pass_split(const yk_operation *launch, yk_worker *const *workers, size_t count,
                          const size_t *bounds, yk_dag *graph) {
    const size_t first = launch->launch.first[launch->launch.dimensions - 1];
    for (size_t i = 0; i < count; i++) {
        if (bounds[i] == bounds[i + 1])
            continue;
        yk_step step = {.meant_for = workers[i]};
        YK_TRY(yk_operation_part(launch, first + bounds[i], bounds[i + 1] - bounds[i],
                                 &step.operation));
        const yoke_status status = yk_dag_add(graph, &step);
        yk_operation_release(step.operation);
        YK_TRY(status);
    }
    return YOKE_SUCCESS;
}
