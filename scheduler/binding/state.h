/* What a runtime remembers of binding, and the steps that its entry points share. */
#ifndef YK_BINDING_STATE_H
#define YK_BINDING_STATE_H

#include "scheduler/binding/launcher.h"
#include "scheduler/binding/node.h"

#include <pthread.h>

typedef struct yk_binding_state {
    yoke_runtime *runtime;
    pthread_mutex_t lock; /* Guards everything below. */
    yk_machine *machine;  /* Loaded on first need. */
    hwloc_cpuset_t cpus;  /* The mask as it was before Yoke changed it. */
    bool cpus_changed;
    const yoke_binding *bound; /* The last one made. */
    bool warned_of_launcher, warned_of_distance;
    void **kept; /* Freed with the runtime. */
    size_t kept_count, kept_capacity;
} yk_binding_state;

/* Finds the state and locks it. */
yoke_status yk_binding_enter(yoke_runtime *runtime, yk_binding_state **state);
void yk_binding_leave(yk_binding_state *state);

/* Loads the machine if need be, and reads the mask. */
yoke_status yk_binding_look(yk_binding_state *state);

/* Has the runtime free this memory from malloc. NULL is the failure to allocate it. */
yoke_status yk_binding_keep(yk_binding_state *state, void *memory);

/* From the last binding, else the runtime's options, else the launcher. */
yoke_status yk_binding_identify(yk_binding_state *state, yk_launcher *launcher);

/* Plans for this rank alone, and warns if its GPU is far. Narrows the candidates if `yoke bind`
 * has chosen already. The caller destroys the plan, also after a failure. */
yoke_status yk_binding_plan_alone(yk_binding_state *state, const yoke_bind_options *options,
                                  const yk_launcher *launcher, yk_candidates *candidates,
                                  yk_plan **plan, size_t *own);

bool yk_binding_is_exclusive(const yk_binding_state *state, const yoke_bind_options *options);

/* Stores the CPU devices and those at the plan's sites, and returns how many that is. */
size_t yk_binding_devices(const yk_candidates *candidates, const yk_rank_plan *rank,
                          yoke_device **devices);

/* Describes the rank's CPUs and devices as JSON. */
yoke_status yk_binding_describe(yk_binding_state *state, const yk_candidates *candidates,
                                char **description);

/* Plans from all ranks' descriptions, and renumbers the candidates' sites to match. */
yoke_status yk_binding_plan_among(yk_binding_state *state, const char *const *descriptions,
                                  size_t count, size_t own, size_t per_rank,
                                  yk_candidates *candidates, yk_plan **plan);

#endif
