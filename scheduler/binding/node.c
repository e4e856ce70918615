#include "scheduler/binding/node.h"

#include "core/base/affinity.h"
#include "core/base/ascii.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/device/target.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_here(const yoke_device *device) {
    return !yoke_target_has(yoke_device_target(device), "remote_id");
}

bool yk_same_device(const yoke_device *first, const yoke_device *second) {
    if (first == second)
        return true;
    const yoke_device_properties *a = yoke_device_get_properties(first);
    const yoke_device_properties *b = yoke_device_get_properties(second);
    return a->backend != b->backend && is_here(first) && is_here(second) && a->pci_address &&
           b->pci_address && strcmp(a->pci_address, b->pci_address) == 0 &&
           a->partition == b->partition;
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
        if (yoke_device_get_properties(devices[i])->type == YOKE_DEVICE_CPU || !is_here(devices[i]))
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

/* Ordinals and partition numbers depend on what is hidden, so they serve only where there is
 * nothing better. */
void yk_candidates_key(const yk_candidates *candidates, size_t site, char key[YK_KEY_SIZE]) {
    const yoke_device *device = yk_candidates_device(candidates, site);
    const yoke_device_properties *own = yoke_device_get_properties(device);
    if (!own->pci_address && !own->uuid) {
        snprintf(key, YK_KEY_SIZE, "%s", yoke_device_id(device));
        return;
    }
    long long repeat = own->uuid ? 0 : own->partition;
    for (size_t earlier = 0; own->uuid && earlier < site; earlier++) {
        const yoke_device_properties *other =
            yoke_device_get_properties(yk_candidates_device(candidates, earlier));
        repeat += strcmp(yk_or_empty(other->uuid), own->uuid) == 0 &&
                  strcmp(yk_or_empty(other->pci_address), yk_or_empty(own->pci_address)) == 0;
    }
    snprintf(key, YK_KEY_SIZE, "%s/%s/%lld", yk_or_empty(own->pci_address), yk_or_empty(own->uuid),
             repeat);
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

yoke_status yk_node_complete_request(const yk_candidates *candidates, yk_share_request *request) {
    const yoke_device *first = yk_candidates_device(candidates, 0);
    request->environment = &yk_process_environment;
    if (first)
        request->visibility = yk_target_string(yoke_device_target(first), "visibility_variable");
    return yk_env_flag(YK_ENV_PRIVATE_GPUS, &request->private_gpus);
}

yoke_status yk_node_cpus(hwloc_cpuset_t *cpus) {
    yk_affinity mask;
    yk_affinity_of_threads(&mask);
    *cpus = hwloc_bitmap_alloc();
    int failed = !*cpus;
    for (unsigned cpu = 0; cpu < YK_MAX_CPUS && !failed; cpu++)
        failed = CPU_ISSET_S(cpu, sizeof mask, mask.sets) && hwloc_bitmap_set(*cpus, cpu);
    if (failed)
        return yk_out_of_memory();
    if (hwloc_bitmap_iszero(*cpus))
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "this process's CPU mask cannot be read");
    return YOKE_SUCCESS;
}

/* hwloc cannot tell `numactl --localalloc` from no policy. */
static bool has_memory_policy(void) {
    int mode = MPOL_DEFAULT;
    return syscall(SYS_get_mempolicy, &mode, NULL, 0UL, NULL, 0UL) == 0 && mode != MPOL_DEFAULT;
}

/* Without HWLOC_MEMBIND_STRICT the nodes are preferred, so a full one does not kill the job. A
 * machine with one node has nothing to choose, and its kernel may lack the call. */
static yoke_status bind_memory(const yk_machine *machine, hwloc_const_cpuset_t cpus) {
    static _Thread_local bool policy_is_ours;
    if (hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_NUMANODE) < 2 ||
        (!policy_is_ours && has_memory_policy()))
        return YOKE_SUCCESS;
    if (!hwloc_topology_is_thissystem(machine->topology))
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "memory cannot be bound, as an HWLOC_ variable "
                                                 "says that the topology is another machine's");
    hwloc_nodeset_t nodes = hwloc_bitmap_alloc();
    yoke_status status = nodes ? yk_machine_nodes_of(machine, cpus, nodes) : yk_out_of_memory();
    if (!status &&
        hwloc_set_membind(machine->topology, nodes, HWLOC_MEMBIND_BIND, HWLOC_MEMBIND_BYNODESET))
        status = yoke_fail(YOKE_ERROR_UNAVAILABLE, "memory cannot be bound: %s", strerror(errno));
    policy_is_ours |= !status;
    hwloc_bitmap_free(nodes);
    return status;
}

yoke_status yk_node_apply(const yk_machine *machine, hwloc_const_cpuset_t cpus, uint32_t flags) {
    yk_affinity before;
    yk_affinity wanted = {0};
    yk_affinity_of_threads(&before);
    YK_EACH_BIT(cpu, cpus) {
        CPU_SET_S(cpu, sizeof wanted, wanted.sets);
    }
    /* Threads that are inside the CPUs already keep the places that they were given. */
    const bool moves =
        flags & YOKE_BIND_CPUS && !CPU_EQUAL_S(sizeof before, before.sets, wanted.sets);
    if (moves)
        YK_TRY(yk_affinity_set(&wanted));
    const yoke_status status = flags & YOKE_BIND_MEMORY ? bind_memory(machine, cpus) : YOKE_SUCCESS;
    if (status && moves)
        yk_affinity_set(&before);
    return status;
}

yoke_status yk_node_lists(const yk_machine *machine, hwloc_const_cpuset_t cpus, char **cpu_list,
                          char **numa_list) {
    *cpu_list = *numa_list = NULL;
    hwloc_nodeset_t nodes = hwloc_bitmap_alloc();
    const bool failed = !nodes || yk_machine_nodes_of(machine, cpus, nodes) ||
                        hwloc_bitmap_list_asprintf(cpu_list, cpus) < 0 ||
                        hwloc_bitmap_list_asprintf(numa_list, nodes) < 0;
    hwloc_bitmap_free(nodes);
    if (!failed)
        return YOKE_SUCCESS;
    free(*cpu_list);
    *cpu_list = *numa_list = NULL;
    return yk_out_of_memory();
}
