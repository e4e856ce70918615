#include "scheduler/passes/passes.h"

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
