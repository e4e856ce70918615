#include "scheduler/operation/copy.h"
#include "scheduler/passes/passes.h"
#include "scheduler/passes/rewrite.h"

static bool stays_on_device(const yk_operation *copy, const yk_worker *worker) {
    for (uint32_t i = 0; i < copy->pointer_count; i++) {
        if (yk_copy_device(copy, copy->pointers[i].value) != worker)
            return false;
    }
    return !worker->traits.host_memory;
}

/* The device that the operation is sure to run on, if its driver's graphs can hold it or the
 * passes could rewrite it. */
static yk_worker *graph_worker(const yk_pass_setting *setting, const yk_operation *operation) {
    if (!setting->driver_graphs || yk_several(operation->workers) ||
        (operation->request.flags & YOKE_COMMAND_UNORDERED))
        return NULL;
    yk_worker *worker = yk_first_worker(operation->scheduler, operation->workers);
    if (!worker->backend->graph_create)
        return yk_rewrites_on(worker) && yk_may_rewrite(operation) ? worker : NULL;
    const bool copies =
        operation->kind == YK_OPERATION_COPY || operation->kind == YK_OPERATION_FILL;
    const bool fits =
        operation->kind == YK_OPERATION_LAUNCH || (copies && stays_on_device(operation, worker));
    return fits ? worker : NULL;
}

/* Adds the run's steps, or one that stands for them, and leaves the run empty. */
static yoke_status end_run(yk_dag *run, yk_worker *worker, yk_dag *made) {
    yoke_status status = YOKE_SUCCESS;
    if (!worker || run->count < 2) {
        for (size_t i = 0; i < run->count && !status; i++)
            status = yk_dag_add(made, &run->steps[i]);
        yk_dag_clear(run);
        return status;
    }
    yk_step step = {.priority = run->steps[0].priority};
    YK_TRY(yk_nest_create(run, "replay", worker, &step.operation));
    status = yk_dag_add(made, &step);
    yk_operation_release(step.operation);
    return status;
}

yoke_status yk_pass_nest(const yk_pass_setting *setting, yk_dag *given, yk_dag *made) {
    yk_dag run = {0};
    yk_worker *worker = NULL;
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < given->count && !status; i++) {
        const yk_step *step = &given->steps[i];
        if (step->operation->kind == YK_OPERATION_EMPTY)
            continue;
        yk_worker *own = graph_worker(setting, step->operation);
        if (own != worker)
            status = end_run(&run, worker, made);
        worker = own;
        if (!status)
            status = yk_dag_add(&run, step);
    }
    if (!status)
        status = end_run(&run, worker, made);
    yk_dag_clear(&run);
    return status;
}
