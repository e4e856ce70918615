#include "scheduler/passes/passes.h"

#include "scheduler/execute/worker.h"
#include "scheduler/operation/copy.h"

/* In the order in which they run. Nesting is last, since it hides the steps from the others. */
static yk_pass *const passes[] = {yk_pass_nest};

yoke_status yk_passes_run(const yk_pass_setting *setting, yk_dag *graph) {
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < YK_COUNT(passes) && !status; i++) {
        yk_dag made = {0};
        status = passes[i](setting, graph, &made);
        yk_dag_clear(graph);
        *graph = made;
    }
    if (status)
        yk_dag_clear(graph);
    return status;
}

static bool needs_relay(const yk_operation *copy) {
    yk_worker *target = yk_copy_device(copy, 0);
    yk_worker *source = yk_copy_device(copy, 1);
    return target && source && target != source && !yk_worker_reaches(target, source);
}

yoke_status yk_operation_lower(const yk_worker_list *list, const yk_operation *operation,
                               yk_operation **lowered) {
    yk_dag graph = {0};
    yoke_status status = YOKE_SUCCESS;
    *lowered = NULL;
    if (operation->kind == YK_OPERATION_COPY && needs_relay(operation))
        status = yk_pass_relay(list, operation, &graph);
    else if (operation->kind == YK_OPERATION_LAUNCH && list->scheduler->checking &&
             operation->use_count)
        status = yk_pass_check(list, operation, &graph);
    if (!status && graph.count)
        status = yk_nest_create(&graph, operation->name, NULL, lowered);
    yk_dag_clear(&graph);
    return status;
}
