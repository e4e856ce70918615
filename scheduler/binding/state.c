#include "scheduler/binding/state.h"

#include "core/base/array.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/device/device.h"

#include <stdlib.h>

static yoke_status create_state(yoke_runtime *runtime, void **made) {
    yk_binding_state *state = calloc(1, sizeof *state);
    if (!state)
        return yk_out_of_memory();
    state->runtime = runtime;
    pthread_mutex_init(&state->lock, NULL);
    *made = state;
    return YOKE_SUCCESS;
}

static void destroy_state(void *data) {
    yk_binding_state *state = data;
    for (size_t i = 0; i < state->kept_count; i++)
        free(state->kept[i]);
    free(state->kept);
    hwloc_bitmap_free(state->cpus);
    yk_machine_destroy(state->machine);
    pthread_mutex_destroy(&state->lock);
    free(state);
}

yoke_status yk_binding_enter(yoke_runtime *runtime, yk_binding_state **state) {
    static const char key = 0;
    void *found = NULL;
    YK_TRY(yoke_attachment(runtime, &key, create_state, destroy_state, &found));
    *state = found;
    pthread_mutex_lock(&(*state)->lock);
    return YOKE_SUCCESS;
}

void yk_binding_leave(yk_binding_state *state) {
    pthread_mutex_unlock(&state->lock);
}

yoke_status yk_binding_look(yk_binding_state *state) {
    if (!state->machine)
        YK_TRY(yk_machine_load(NULL, &state->machine));
    if (state->cpus_changed)
        return YOKE_SUCCESS;
    hwloc_bitmap_free(state->cpus);
    return yk_node_cpus(&state->cpus);
}

yoke_status yk_binding_keep(yk_binding_state *state, void *memory) {
    if (!memory || YK_RESERVE(state->kept, state->kept_capacity, state->kept_count + 1)) {
        free(memory);
        return yk_out_of_memory();
    }
    state->kept[state->kept_count++] = memory;
    return YOKE_SUCCESS;
}

yoke_status yk_binding_identify(yk_binding_state *state, yk_launcher *launcher) {
    const yoke_options *options = &state->runtime->options;
    if (state->bound) {
        const yoke_binding *bound = state->bound;
        *launcher = (yk_launcher){bound->source, bound->local_rank, bound->local_size};
        return YOKE_SUCCESS;
    }
    *launcher = (yk_launcher){"yoke_options.local_rank", options->local_rank, options->local_size};
    if (!options->local_size)
        YK_TRY(yk_launcher_read(&yk_process_environment, launcher));
    else if (launcher->rank < 0 || launcher->rank >= launcher->size ||
             launcher->size > YOKE_MAX_LOCAL_RANKS)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "yoke_options has local_rank %d and local_size %d; the rank must be "
                         "below the size, and that at most %d",
                         launcher->rank, launcher->size, YOKE_MAX_LOCAL_RANKS);
    char message[512];
    if (launcher->source && !state->warned_of_launcher &&
        yk_launcher_disagrees(&yk_process_environment, launcher, message, sizeof message)) {
        state->warned_of_launcher = true;
        yk_runtime_warn(state->runtime, "local_rank_disagrees", message);
    }
    return YOKE_SUCCESS;
}

bool yk_binding_is_exclusive(const yk_binding_state *state, const yoke_bind_options *options) {
    return options->flags & YOKE_BIND_EXCLUSIVE ||
           state->runtime->options.flags & YOKE_RUNTIME_EXCLUSIVE;
}

yoke_status yk_binding_plan_alone(yk_binding_state *state, const yoke_bind_options *options,
                                  const yk_launcher *launcher, yk_candidates *candidates,
                                  yk_plan **plan, size_t *own) {
    /* If `yoke bind` started the launcher, what it gave is for all the ranks together. */
    const bool given = yk_candidates_keep_given(candidates) &&
                       !yk_launcher_inherits(&yk_process_environment, launcher,
                                             yk_variables[YK_ENV_RANK_DEVICES].name);
    YK_TRY(yk_binding_look(state));
    const yk_machine *machine = state->machine;
    yk_share_request request = {.launcher =
                                    given ? (yk_launcher){launcher->source, 0, 1} : *launcher,
                                .cpus = state->cpus,
                                .per_rank = options->devices_per_rank,
                                .exclusive = yk_binding_is_exclusive(state, options)};
    YK_TRY(yk_policy_is_nearest(options->policy, &request.nearest));
    YK_TRY(yk_node_complete_request(candidates, &request));
    YK_TRY(yk_candidates_place(candidates, state->machine));
    YK_TRY(yk_share_plan(machine, &request, plan, own));
    yk_rank_plan *rank = &(*plan)->ranks[*own];
    if (given) {
        rank->premise = "as YOKE_RANK_DEVICES says";
        rank->sharers = 0;
        return YOKE_SUCCESS;
    }
    const char *advice = request.nearest ? NULL : yk_plan_advice(machine, rank);
    if (advice && !state->warned_of_distance) {
        state->warned_of_distance = true;
        const size_t site = (size_t)hwloc_bitmap_first(rank->sites);
        yk_device_warn(yk_candidates_device(candidates, site), "device_not_local", advice);
    }
    return YOKE_SUCCESS;
}

size_t yk_binding_devices(const yk_candidates *candidates, const yk_rank_plan *rank,
                          yoke_device **devices) {
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const int site = candidates->sites[i];
        if (site < 0 || hwloc_bitmap_isset(rank->sites, (unsigned)site))
            devices[count++] = candidates->devices[i];
    }
    return count;
}
