/* A node as the planner sees it: an hwloc topology, and where its devices hang in it. */
#ifndef YK_MACHINE_H
#define YK_MACHINE_H

#include "scheduler/binding/topology.h"

#include <yoke/binding.h>

enum { YK_ADDRESS_SIZE = 24 };

/* From a CPU to a device. */
typedef enum yk_distance {
    YK_LOCAL,
    YK_SAME_NUMA_NODE,
    YK_SAME_PACKAGE,
    YK_REMOTE,
    YK_DISTANCE_COUNT
} yk_distance;

typedef struct yk_site {
    char pci_address[YK_ADDRESS_SIZE]; /* Empty if it is not known. */
    int partition;                     /* -1 for a whole device. */
    size_t index;                      /* How many sites were added before it. */
    hwloc_obj_t card;                  /* NULL if hwloc does not list it. */
    bool located;                      /* If not, every CPU counts as local. */
    hwloc_bitmap_t within[YK_REMOTE];  /* The CPUs at each distance or less; never empty. */
} yk_site;

typedef struct yk_machine {
    hwloc_topology_t topology; /* With the CPUs that this process may not use. */
    hwloc_obj_t *cores;        /* In hwloc's order. */
    size_t core_count;
    hwloc_nodeset_t host_nodes; /* The NUMA nodes of ordinary memory: not a GPU's, nor a tier. */
    yk_site sites[YOKE_MAX_BOUND_DEVICES];
    size_t site_count;
} yk_machine;

/* Loads an XML file, or with NULL this node, without sites. Loads no GPU driver. */
yoke_status yk_machine_load(const char *path, yk_machine **machine);

/* Takes over a loaded topology, also on failure. */
yoke_status yk_machine_adopt(hwloc_topology_t topology, yk_machine **machine);

void yk_machine_clear_sites(yk_machine *machine);
void yk_machine_destroy(yk_machine *machine);

/* Adds a device. `local_cpus`, a list, places one that hwloc does not know. Both may be NULL. */
yoke_status yk_machine_add_site(yk_machine *machine, const char *pci_address, int partition,
                                const char *local_cpus);

/* Adds the GPUs that the topology itself shows, each partition or tile as a site. */
yoke_status yk_machine_add_gpus(yk_machine *machine);

size_t yk_machine_count_gpus(const yk_machine *machine);

/* Makes `bus` the same node with a site for each card on the PCI bus that is a GPU by the maker of
 * one of the machine's sites, hidden or not. Clear its sites afterwards, also after a failure. */
yoke_status yk_machine_on_bus(const yk_machine *machine, yk_machine *bus);

/* Partitions at one address count as one. */
size_t yk_machine_count_cards(const yk_machine *machine);

/* Whether every site is a card of the topology, and no partition of one. */
bool yk_machine_has_whole_cards(const yk_machine *machine);

/* The host's NUMA nodes that are local to any of these CPUs. */
yoke_status yk_machine_nodes_of(const yk_machine *machine, hwloc_const_cpuset_t cpus,
                                hwloc_nodeset_t nodes);

/* Whether a process with this mask is pinned: it lacks a CPU that it is allowed. */
bool yk_machine_pins(const yk_machine *machine, hwloc_const_cpuset_t cpus);

/* Of the farthest of these CPUs, and of the nearest. */
yk_distance yk_site_distance(const yk_site *site, hwloc_const_cpuset_t cpus);
yk_distance yk_site_least_distance(const yk_site *site, hwloc_const_cpuset_t cpus);

/* Reads a list such as "0-3,8". */
yoke_status yk_cpus_parse(const char *list, hwloc_bitmap_t cpus);

#endif
