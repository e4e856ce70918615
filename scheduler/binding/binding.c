/* The public calls of <yoke/binding.h>. */
#include "scheduler/binding/state.h"

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/runtime.h"

#include <stdlib.h>

typedef struct request {
    yoke_bind_options options;
    yk_candidates candidates;
    yk_binding_state *state; /* Locked. */
    yk_plan *plan;
} request;

static yoke_status begin(yoke_runtime *runtime, const yoke_bind_options *given, request *call) {
    call->plan = NULL;
    YK_TRY(yk_runtime_check(runtime));
    YK_TRY(yk_options_read(given, &call->options, sizeof call->options, "yoke_bind_options"));
    if (call->options.flags & ~(uint32_t)(YOKE_BIND_CPUS | YOKE_BIND_MEMORY | YOKE_BIND_EXCLUSIVE))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "yoke_bind_options.flags has an unknown bit: %#x",
                         call->options.flags);
    YK_TRY(yk_candidates_select(&call->candidates, runtime, call->options.selector));
    return yk_binding_enter(runtime, &call->state);
}

static yoke_status end(request *call, yoke_status status) {
    yk_plan_destroy(call->plan);
    yk_binding_leave(call->state);
    return status;
}

static yoke_status write_texts(yk_binding_state *state, const yk_rank_plan *rank,
                               yoke_binding *binding) {
    char *cpus = NULL;
    char *numa_nodes = NULL;
    char *reason = NULL;
    YK_TRY(yk_node_lists(state->machine, rank->cpus, &cpus, &numa_nodes));
    const yoke_status first = yk_binding_keep(state, cpus);
    YK_TRY(yk_binding_keep(state, numa_nodes));
    YK_TRY(first);
    YK_TRY(yk_plan_reason(state->machine, rank, &reason));
    binding->cpus = cpus;
    binding->numa_nodes = numa_nodes;
    binding->reason = reason;
    return yk_binding_keep(state, reason);
}

/* Applies the plan and makes it the runtime's. */
static yoke_status adopt(request *call, const yk_launcher *launcher, size_t own,
                         const yoke_binding **result) {
    yk_binding_state *state = call->state;
    const yk_rank_plan *rank = &call->plan->ranks[own];
    yoke_binding *binding =
        calloc(1, sizeof *binding + call->candidates.count * sizeof(yoke_device *));
    YK_TRY(yk_binding_keep(state, binding));
    yoke_device **devices = (yoke_device **)(binding + 1);
    *binding = (yoke_binding){
        .size = sizeof *binding,
        .local_rank = launcher->rank,
        .local_size = launcher->size,
        .source = launcher->source,
        .devices = devices,
        .device_count = yk_binding_devices(&call->candidates, rank, devices),
        .network = rank->network,
        .ranks_per_device = (int32_t)rank->sharers,
        .pinned = rank->pinned,
        .local = rank->distance == YK_LOCAL,
    };
    YK_TRY(write_texts(state, rank, binding));
    YK_TRY(yk_node_apply(state->machine, rank->cpus, call->options.flags));
    state->cpus_changed |= (call->options.flags & YOKE_BIND_CPUS) != 0;
    state->bound = binding;
    if (result)
        *result = binding;
    return YOKE_SUCCESS;
}

static yoke_status bind_alone(request *call, const yoke_binding **binding) {
    yk_launcher launcher;
    size_t own = 0;
    YK_TRY(yk_binding_identify(call->state, &launcher));
    if (!launcher.source)
        launcher = (yk_launcher){"no launcher", 0, 1};
    YK_TRY(yk_binding_plan_alone(call->state, &call->options, &launcher, &call->candidates,
                                 &call->plan, &own));
    return adopt(call, &launcher, own, binding);
}

yoke_status yoke_bind(yoke_runtime *runtime, const yoke_bind_options *options,
                      const yoke_binding **binding) {
    request call;
    if (binding)
        *binding = NULL;
    YK_TRY(begin(runtime, options, &call));
    return end(&call, bind_alone(&call, binding));
}

yoke_status yoke_bind_describe(yoke_runtime *runtime, const yoke_bind_options *options,
                               const char **description) {
    request call;
    char *text = NULL;
    if (!description)
        return yk_null_argument("description");
    *description = NULL;
    YK_TRY(begin(runtime, options, &call));
    yk_candidates_keep_given(&call.candidates);
    yoke_status status = yk_binding_describe(call.state, &call.candidates, &text);
    if (!status)
        status = yk_binding_keep(call.state, text);
    if (!status)
        *description = text;
    return end(&call, status);
}

yoke_status yoke_bind_among(yoke_runtime *runtime, const yoke_bind_options *options,
                            const char *const *descriptions, size_t count, size_t local_rank,
                            const yoke_binding **binding) {
    request call;
    if (binding)
        *binding = NULL;
    if (!descriptions)
        return yk_null_argument("descriptions");
    if (local_rank >= count || count > YOKE_MAX_LOCAL_RANKS)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "local_rank is %zu and count is %zu; the rank must be below the count, "
                         "and that at most %d",
                         local_rank, count, YOKE_MAX_LOCAL_RANKS);
    YK_TRY(begin(runtime, options, &call));
    yk_candidates_keep_given(&call.candidates);
    const yk_launcher launcher = {"the ranks' descriptions", (int)local_rank, (int)count};
    yoke_status status =
        yk_binding_plan_among(call.state, descriptions, count, local_rank,
                              call.options.devices_per_rank, &call.candidates, &call.plan);
    if (!status && yk_binding_is_exclusive(call.state, &call.options))
        status = yk_plan_check_exclusive(call.state->machine, call.plan);
    if (!status)
        status = adopt(&call, &launcher, local_rank, binding);
    return end(&call, status);
}
