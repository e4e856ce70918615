/* A rank's share of the devices that it sees, planned with no word to other ranks. */
#ifndef YK_SHARE_H
#define YK_SHARE_H

#include "scheduler/binding/launcher.h"
#include "scheduler/binding/plan.h"

typedef struct yk_share_request {
    const yk_environment *environment; /* NULL if the rank is only imagined. */
    yk_launcher launcher;
    hwloc_const_cpuset_t cpus;
    const char *visibility; /* The variable that hides the sites' driver's devices, or NULL. */
    size_t per_rank;
    bool nearest, exclusive;
    bool private_gpus; /* The user says that no other rank sees the sites. */
} yk_share_request;

/* The rank's part is (*plan)->ranks[*own]. The caller destroys the plan, also after a failure. */
yoke_status yk_share_plan(const yk_machine *machine, const yk_share_request *request,
                          yk_plan **plan, size_t *own);

#endif
