#include "scheduler/passes/joining.h"
#include "scheduler/policy/tuning/rule.h"

/* An early start saves under a microsecond, and takes room from the kernel before. The limit is
 * generous, since a brief kernel may have been timed only once, and cold. */
static const double longest_seconds = 100e-6;
enum { LARGEST_UNMEASURED = 1 << 22, FEWEST_FOLLOWERS = 2, SMALLER_DEVICE = 4 };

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

/* Each group takes time to start and to retire, and here that is most of the kernel's. So it gets
 * the group that would suit a far smaller device. */
static void enlarge_group(const yk_worker *worker, yk_step *step) {
    const yk_operation *launch = step->operation;
    const yk_signature *signature = step->early->signature;
    if (yk_is_merged(launch) || signature->nd_range || signature->required_group[0] ||
        launch->group[0])
        return;
    yk_group_limits limits = yk_group_limits_of(step->early, worker->device->description);
    limits.compute_units = YK_MAX(limits.compute_units / SMALLER_DEVICE, (size_t)1);
    yk_default_group(&limits, &launch->shape, step->early_group);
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
        if (step.early)
            enlarge_group(state->worker, &step);
        state->changed |= step.early != NULL;
        YK_TRY(yk_dag_add(made, &step));
    }
    return YOKE_SUCCESS;
}
