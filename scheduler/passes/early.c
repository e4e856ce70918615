#include "scheduler/passes/joining.h"

/* An early start saves under a microsecond, and takes room from the kernel before. */
static const double longest_seconds = 20e-6;
enum { LARGEST_UNMEASURED = 1 << 22, FEWEST_FOLLOWERS = 2 };

static bool is_brief(const yk_operation *operation) {
    if (!yk_may_rewrite(operation) && !yk_is_merged(operation))
        return false;
    double seconds = 0;
    return yk_timing_predict(yk_entry_of(operation)->timing, (double)operation->items, &seconds)
               ? seconds < longest_seconds
               : operation->items <= LARGEST_UNMEASURED;
}

static size_t count_followers(const yk_dag *graph) {
    size_t count = 0;
    for (const yk_step *step = graph->steps; step < graph->steps + graph->count; step++)
        count += step->after_count == 1 && is_brief(step->operation) &&
                 is_brief(graph->steps[step->after[0]].operation);
    return count;
}

/* The form also lets its own follower start, so the first of a chain gets it too. */
yoke_status yk_pass_early(yk_rewriting *state, const yk_dag *given, yk_dag *made) {
    static const yk_form form = {.starts_early = true};
    if (!state->worker->traits.early_starts || count_followers(given) < FEWEST_FOLLOWERS)
        return YOKE_SUCCESS;
    for (size_t i = 0; i < given->count; i++) {
        yk_step step = given->steps[i];
        if (is_brief(step.operation))
            state->pending |=
                yk_kernel_try_form(step.operation->kernel->kernel, state->worker->device, &form,
                                   &step.early) == YK_FORM_PENDING;
        state->changed |= step.early != NULL;
        YK_TRY(yk_dag_add(made, &step));
    }
    return YOKE_SUCCESS;
}
