#include "scheduler/operation/division.h"
#include "scheduler/passes/passes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static bool has_conflict(const yk_dag *parts) {
    for (size_t i = 0; i < parts->count; i++) {
        const yk_operation *own = parts->steps[i].operation;
        for (size_t earlier = 0; earlier < i; earlier++) {
            const yk_operation *other = parts->steps[earlier].operation;
            if (parts->steps[i].meant_for != parts->steps[earlier].meant_for &&
                yk_accesses_conflict(own->accesses, own->access_count, other->accesses,
                                     other->access_count))
                return true;
        }
    }
    return false;
}

yoke_status yk_pass_split(yk_operation *launch, const yk_part *parts, size_t count, yk_dag *graph) {
    for (const yk_part *part = parts; part < parts + count; part++) {
        yk_step step = {.meant_for = part->worker};
        YK_TRY(yk_operation_of_grains(launch, part->begin, part->end, &step.operation));
        const yoke_status status = yk_dag_add(graph, &step);
        yk_operation_release(step.operation);
        YK_TRY(status);
    }
    const uint64_t hash = XXH3_64bits(parts, count * sizeof *parts);
    if (launch->seam || hash == launch->apart || !has_conflict(graph))
        launch->apart = hash;
    else
        yk_dag_clear(graph);
    return YOKE_SUCCESS;
}
