#include "scheduler/execute/worker.h"
#include "scheduler/operation/copy.h"
#include "scheduler/operation/guard.h"
#include "scheduler/passes/passes.h"

/* A smaller buffer moves in about the time that it takes to read a guard's verdict. */
enum { SMALLEST_GUARDED = 64 << 10 };

static bool needs_relay(const yk_operation *copy) {
    yk_worker *target = yk_copy_device(copy, 0);
    yk_worker *source = yk_copy_device(copy, 1);
    return target && source && target != source && !yk_worker_reaches(target, source);
}

/* Whether to assume the worst of the use could make the launch wait, fail or move bytes. */
static bool safe_bound_costs(const yk_use *use, const yk_space *space) {
    const yoke_buffer *buffer = use->buffer;
    bool elsewhere = false;
    for (const yk_replica *replica = buffer->replicas; replica; replica = replica->next)
        elsewhere |= replica->space != space && !yk_intervals_empty(&replica->valid);
    return buffer->unplaced || !yk_intervals_empty(&buffer->poison) ||
           (elsewhere && use->size >= SMALLEST_GUARDED);
}

static bool needs_guard(const yk_operation *launch) {
    const yk_space *space = yk_first_worker(launch->scheduler, launch->workers)->space;
    for (const yk_use *use = launch->uses; use < launch->uses + launch->use_count; use++) {
        if (use->unproved &&
            (yk_several(launch->workers) || launch->oversized || safe_bound_costs(use, space)))
            return true;
    }
    return false;
}

static yoke_status add_checked(const yk_worker_list *list, const yk_operation *launch,
                               yk_dag *graph) {
    yk_operation *checked = NULL;
    YK_TRY(yk_operation_guard(launch, true, &checked));
    if (!checked)
        return launch->use_count ? yk_pass_compare(list, launch, graph) : YOKE_SUCCESS;
    const yoke_status status = yk_pass_promises(list, checked, graph);
    yk_operation_release(checked);
    return status;
}

static yoke_status lower(const yk_worker_list *list, const yk_operation *operation,
                         yk_operation **lowered) {
    if (operation->kind == YK_OPERATION_LAUNCH && !list->scheduler->checking)
        return needs_guard(operation) ? yk_operation_guard(operation, false, lowered)
                                      : YOKE_SUCCESS;
    yk_dag graph = {0};
    yoke_status status = YOKE_SUCCESS;
    if (operation->kind == YK_OPERATION_LAUNCH)
        status = add_checked(list, operation, &graph);
    else if (operation->kind == YK_OPERATION_COPY && needs_relay(operation))
        status = yk_pass_relay(list, operation, &graph);
    if (!status && graph.count == 1)
        yk_operation_retain(*lowered = graph.steps[0].operation);
    else if (!status && graph.count)
        status = yk_nest_create(&graph, operation->name, NULL, lowered);
    yk_dag_clear(&graph);
    return status;
}

yoke_status yk_operation_lower(const yk_worker_list *list, yk_operation *operation,
                               yk_operation **lowered) {
    *lowered = NULL;
    operation->waiting++; /* Its values must stay as they are while the lock is dropped. */
    const yoke_status status = lower(list, operation, lowered);
    operation->waiting--;
    return status;
}
