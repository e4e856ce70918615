/* Between the pure planner and this process: its devices, its CPU mask and its memory policy. */
#ifndef YK_NODE_H
#define YK_NODE_H

#include "scheduler/binding/share.h"

#include <yoke/device.h>

/* Devices to share out, in the selector's order. */
typedef struct yk_candidates {
    yoke_device *devices[YOKE_MAX_BOUND_DEVICES];
    int sites[YOKE_MAX_BOUND_DEVICES]; /* -1 for a CPU device. Aliases have the same site. */
    size_t count;
    size_t site_count;
} yk_candidates;

yoke_status yk_candidates_set(yk_candidates *candidates, yoke_device *const *devices, size_t count);

/* What the selector names before it is shared out; NULL is YOKE_DEVICES, else the best kind. */
yoke_status yk_candidates_select(yk_candidates *candidates, yoke_runtime *runtime,
                                 const char *selector);

/* Keeps only the devices that `yoke bind` gave this process, if it gave any of them. */
bool yk_candidates_keep_given(yk_candidates *candidates);

/* The first device at a site. */
yoke_device *yk_candidates_device(const yk_candidates *candidates, size_t site);

enum { YK_KEY_SIZE = 160 };

/* Names the device at a site alike in every process of the node. */
void yk_candidates_key(const yk_candidates *candidates, size_t site, char key[YK_KEY_SIZE]);

static inline const char *yk_or_empty(const char *text) {
    return text ? text : "";
}

/* Makes them the machine's sites. */
yoke_status yk_candidates_place(const yk_candidates *candidates, yk_machine *machine);

/* Whether two devices are one, perhaps through two backends. */
bool yk_same_device(const yoke_device *first, const yoke_device *second);

/* Resolves YOKE_BIND_POLICY_DEFAULT. */
yoke_status yk_policy_is_nearest(yoke_bind_policy policy, bool *nearest);

/* Completes a request of this process's: the sites' visibility variable, and what the user says. */
yoke_status yk_node_complete_request(const yk_candidates *candidates, yk_share_request *request);

/* The CPUs of this process's threads together. The caller frees the set. */
yoke_status yk_node_cpus(hwloc_cpuset_t *cpus);

/* Applies YOKE_BIND_CPUS and YOKE_BIND_MEMORY, or neither if one fails. A memory policy that the
 * launcher or the application has set stays. */
yoke_status yk_node_apply(const yk_machine *machine, hwloc_const_cpuset_t cpus, uint32_t flags);

/* The CPUs and their NUMA nodes as lists, in memory from malloc. */
yoke_status yk_node_lists(const yk_machine *machine, hwloc_const_cpuset_t cpus, char **cpu_list,
                          char **numa_list);

#endif
