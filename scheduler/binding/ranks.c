#include "scheduler/binding/ranks.h"

#include "core/base/error.h"
#include "scheduler/binding/state.h"

static yoke_status local_rank(yoke_runtime *runtime, bool *launched, int *rank) {
    yk_binding_state *state = NULL;
    yk_launcher launcher = {0};
    YK_TRY(yk_binding_enter(runtime, &state));
    const yoke_status status = yk_binding_identify(state, &launcher);
    yk_binding_leave(state);
    *launched = !status && launcher.source;
    *rank = status ? 0 : launcher.rank;
    return status;
}

/* Returns whether the binding has any of the candidates' GPUs. */
static bool follow(const yoke_binding *bound, const yk_candidates *candidates,
                   yoke_device **devices, size_t *count) {
    bool held[YOKE_MAX_BOUND_DEVICES] = {false};
    bool any = false;
    for (size_t i = 0; i < candidates->count; i++) {
        for (size_t j = 0; j < bound->device_count && candidates->sites[i] >= 0; j++)
            held[i] |= yk_same_device(candidates->devices[i], bound->devices[j]);
        any |= held[i];
    }
    if (!any)
        return false;
    *count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        if (held[i] || candidates->sites[i] < 0)
            devices[(*count)++] = candidates->devices[i];
    }
    return true;
}

static yoke_status take_share(yk_binding_state *state, yoke_device **devices, size_t *count) {
    static const yoke_bind_options defaults = {0};
    yk_launcher launcher;
    yk_candidates candidates;
    YK_TRY(yk_binding_identify(state, &launcher));
    if (!launcher.source)
        return YOKE_SUCCESS;
    YK_TRY(yk_candidates_set(&candidates, devices, *count));
    if (state->bound && follow(state->bound, &candidates, devices, count))
        return YOKE_SUCCESS;
    /* With no choice to make, spare the time that the topology takes to load. */
    if (candidates.site_count <= (yk_binding_is_exclusive(state, &defaults) ? 0U : 1U))
        return YOKE_SUCCESS;
    yk_plan *plan = NULL;
    size_t own = 0;
    const yoke_status status =
        yk_binding_plan_alone(state, &defaults, &launcher, &candidates, &plan, &own);
    if (!status)
        *count = yk_binding_devices(&candidates, &plan->ranks[own], devices);
    yk_plan_destroy(plan);
    return status;
}

static yoke_status share(yoke_runtime *runtime, yoke_device **devices, size_t *count) {
    yk_binding_state *state = NULL;
    YK_TRY(yk_binding_enter(runtime, &state));
    const yoke_status status = take_share(state, devices, count);
    yk_binding_leave(state);
    return status;
}

const yk_rank_hooks yk_launcher_hooks = {.local_rank = local_rank, .share = share};

int yk_job_rank(const yoke_runtime *runtime) {
    const int rank = yk_launcher_job_rank(&yk_process_environment);
    if (rank >= 0)
        return rank;
    if (runtime->options.local_size)
        return runtime->options.local_rank;
    yk_launcher launcher;
    return yk_launcher_read(&yk_process_environment, &launcher) ? 0 : launcher.rank;
}
