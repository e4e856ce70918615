#include "scheduler/binding/node.h"

#include "core/base/ascii.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/device/target.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool yk_same_device(const yoke_device *first, const yoke_device *second) {
    if (first == second)
        return true;
    const yoke_device_properties *a = yoke_device_get_properties(first);
    const yoke_device_properties *b = yoke_device_get_properties(second);
    return a->backend != b->backend && a->pci_address && b->pci_address &&
           strcmp(a->pci_address, b->pci_address) == 0 && a->partition == b->partition;
}

yoke_status yk_candidates_set(yk_candidates *candidates, yoke_device *const *devices,
                              size_t count) {
    if (count > YOKE_MAX_BOUND_DEVICES)
        return yoke_fail(YOKE_ERROR_LIMIT, "a node's ranks can share at most %d devices, not %zu",
                         YOKE_MAX_BOUND_DEVICES, count);
    candidates->count = count;
    candidates->site_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (!yk_same_device(devices[first], devices[i]))
            first++;
        candidates->devices[i] = devices[i];
        if (yoke_device_get_properties(devices[i])->type == YOKE_DEVICE_CPU)
            candidates->sites[i] = -1;
        else
            candidates->sites[i] =
                first < i ? candidates->sites[first] : (int)candidates->site_count++;
    }
    return YOKE_SUCCESS;
}

yoke_status yk_candidates_select(yk_candidates *candidates, yoke_runtime *runtime,
                                 const char *selector) {
    yoke_device *devices[YOKE_MAX_BOUND_DEVICES];
    size_t count = 0;
    YK_TRY(yk_select_unshared(runtime, selector, devices, YK_COUNT(devices), &count));
    return yk_candidates_set(candidates, devices, count);
}

yoke_device *yk_candidates_device(const yk_candidates *candidates, size_t site) {
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->sites[i] == (int)site)
            return candidates->devices[i];
    }
    return NULL;
}

static bool spells(const char *word, size_t length, const char *name) {
    return name && strlen(name) == length && yk_same_start(word, name, length);
}

/* A word is an id, a UUID or a PCI address. An address claims the first device there that is not
 * claimed yet, because partitions are numbered anew when some are hidden or moved to the front. */
static bool claim(const yk_candidates *candidates, const char *word, size_t length, bool *claimed) {
    for (size_t site = 0; site < candidates->site_count; site++) {
        const yoke_device *device = yk_candidates_device(candidates, site);
        if (!claimed[site] &&
            (spells(word, length, yoke_device_id(device)) ||
             spells(word, length, yoke_device_get_properties(device)->uuid) ||
             spells(word, length, yoke_device_get_properties(device)->pci_address))) {
            claimed[site] = true;
            return true;
        }
    }
    return false;
}

bool yk_candidates_keep_given(yk_candidates *candidates) {
    bool claimed[YOKE_MAX_BOUND_DEVICES] = {false};
    bool any = false;
    for (const char *word = yk_env(YK_ENV_RANK_DEVICES); word && *word;) {
        const size_t length = strcspn(word, ", ");
        any |= claim(candidates, word, length, claimed);
        word += length + strspn(word + length, ", ");
    }
    if (!any)
        return false;
    yoke_device *kept[YOKE_MAX_BOUND_DEVICES];
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->sites[i] < 0 || claimed[candidates->sites[i]])
            kept[count++] = candidates->devices[i];
    }
    return yk_candidates_set(candidates, kept, count) == YOKE_SUCCESS;
}

yoke_status yk_candidates_place(const yk_candidates *candidates, yk_machine *machine) {
    yk_machine_clear_sites(machine);
    for (size_t site = 0; site < candidates->site_count; site++) {
        const yoke_device_properties *device =
            yoke_device_get_properties(yk_candidates_device(candidates, site));
        YK_TRY(yk_machine_add_site(machine, device->pci_address, (int)device->partition,
                                   device->local_cpus));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_policy_is_nearest(yoke_bind_policy policy, bool *nearest) {
    if ((unsigned)policy > YOKE_BIND_POLICY_NEAREST)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%d is not a yoke_bind_policy", (int)policy);
    const char *text = policy == YOKE_BIND_POLICY_DEFAULT ? yk_env(YK_ENV_BIND_POLICY) : NULL;
    *nearest = policy == YOKE_BIND_POLICY_NEAREST || (text && yk_same_word(text, "nearest"));
    if (text && !*nearest && !yk_same_word(text, "balanced"))
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "YOKE_BIND_POLICY is \"%.64s\"; it must be balanced or nearest", text);
    return YOKE_SUCCESS;
}

static bool sees_only_its_own(const yk_machine *machine, const yk_candidates *candidates) {
    if (candidates->site_count != 1)
        return false;
    const yoke_target *device = yoke_device_target(yk_candidates_device(candidates, 0));
    const char *variable = yk_target_string(device, "visibility_variable");
    return (variable && secure_getenv(variable)) || yk_machine_count_gpus(machine) > 1;
}

void yk_node_allow_for_hiding(const yk_machine *machine, const yk_candidates *candidates,
                              yk_rank_plan *rank) {
    if (sees_only_its_own(machine, candidates)) {
        rank->premise = "the only one that it sees";
        rank->sharers = 0;
    }
}

yoke_status yk_node_check_exclusive(const yk_machine *machine, const yk_candidates *candidates,
                                    const yk_lone_rank *rank, const yk_plan *plan) {
    if (!machine->site_count || sees_only_its_own(machine, candidates))
        return YOKE_SUCCESS;
    if (!rank->size && rank->rank >= plan->rank_count)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "local rank %zu would share a GPU, and exclusive use was asked for: it "
                         "sees %zu GPU%s",
                         rank->rank, machine->site_count, machine->site_count == 1 ? "" : "s");
    return yk_plan_check_exclusive(machine, plan);
}

yoke_status yk_node_cpus(const yk_machine *machine, hwloc_cpuset_t *cpus) {
    *cpus = hwloc_bitmap_alloc();
    if (!*cpus)
        return yk_out_of_memory();
    if (hwloc_get_cpubind(machine->topology, *cpus, HWLOC_CPUBIND_PROCESS))
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "this process's CPU mask cannot be read: %s",
                         strerror(errno));
    return YOKE_SUCCESS;
}

/* Without HWLOC_MEMBIND_STRICT the nodes are preferred, so a full one does not kill the job. A
 * machine with one node has nothing to choose, and its kernel may lack the call. */
static yoke_status bind_memory(hwloc_topology_t topology, hwloc_const_cpuset_t cpus) {
    if (hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) > 1 &&
        hwloc_set_membind(topology, cpus, HWLOC_MEMBIND_BIND, 0))
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "memory cannot be bound: %s", strerror(errno));
    return YOKE_SUCCESS;
}

yoke_status yk_node_apply(const yk_machine *machine, hwloc_const_cpuset_t cpus, uint32_t flags) {
    hwloc_cpuset_t before = NULL;
    yoke_status status = yk_node_cpus(machine, &before);
    const bool moves = !status && flags & YOKE_BIND_CPUS && !hwloc_bitmap_isequal(before, cpus);
    if (moves && hwloc_set_cpubind(machine->topology, cpus, HWLOC_CPUBIND_PROCESS))
        status = yoke_fail(YOKE_ERROR_UNAVAILABLE, "CPUs cannot be bound: %s", strerror(errno));
    if (!status && flags & YOKE_BIND_MEMORY)
        status = bind_memory(machine->topology, cpus);
    if (status && moves)
        hwloc_set_cpubind(machine->topology, before, HWLOC_CPUBIND_PROCESS);
    hwloc_bitmap_free(before);
    return status;
}

yoke_status yk_node_lists(const yk_machine *machine, hwloc_const_cpuset_t cpus, char **cpu_list,
                          char **numa_list) {
    *cpu_list = *numa_list = NULL;
    hwloc_nodeset_t nodes = hwloc_bitmap_alloc();
    const bool failed = !nodes || hwloc_cpuset_to_nodeset(machine->topology, cpus, nodes) ||
                        hwloc_bitmap_list_asprintf(cpu_list, cpus) < 0 ||
                        hwloc_bitmap_list_asprintf(numa_list, nodes) < 0;
    hwloc_bitmap_free(nodes);
    if (!failed)
        return YOKE_SUCCESS;
    free(*cpu_list);
    *cpu_list = *numa_list = NULL;
    return yk_out_of_memory();
}
