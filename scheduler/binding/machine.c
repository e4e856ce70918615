#include "scheduler/binding/machine.h"

#include "core/base/error.h"
#include "scheduler/binding/cards.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

yoke_status yk_machine_load(const char *path, yk_machine **machine) {
    hwloc_topology_t topology = NULL;
    *machine = NULL;
    YK_TRY(path ? yk_topology_of_file(path, &topology) : yk_topology_of_node(&topology));
    return yk_machine_adopt(topology, machine);
}

/* Where a topology has no cores, its hardware threads stand for them. */
static yoke_status list_cores(yk_machine *machine) {
    hwloc_topology_t topology = machine->topology;
    const hwloc_obj_type_t type =
        hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) > 0 ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
    const int count = YK_MAX(hwloc_get_nbobjs_by_type(topology, type), 0);
    machine->cores = (hwloc_obj_t *)calloc((size_t)count + 1, sizeof(hwloc_obj_t));
    if (!machine->cores)
        return yk_out_of_memory();
    for (int i = 0; i < count; i++) {
        hwloc_obj_t core = hwloc_get_obj_by_type(topology, type, (unsigned)i);
        if (core && !hwloc_bitmap_iszero(core->cpuset))
            machine->cores[machine->core_count++] = core;
    }
    if (!machine->core_count)
        return yoke_fail(YOKE_ERROR_FORMAT, "the topology has no cores and no hardware threads");
    return YOKE_SUCCESS;
}

static bool is_gpu_memory(hwloc_obj_t node) {
    return (node->subtype && strcmp(node->subtype, "GPUMemory") == 0) ||
           hwloc_obj_get_info_by_name(node, "PCIBusID");
}

/* Linux numbers the nodes that have CPUs first. A later one that brings no CPU of its own is
 * expansion memory, or a GPU's that this hwloc does not recognise, as on Grace Hopper. */
static yoke_status find_host_nodes(yk_machine *machine) {
    hwloc_topology_t topology = machine->topology;
    hwloc_const_nodeset_t all = hwloc_topology_get_topology_nodeset(topology);
    hwloc_cpuset_t served = hwloc_bitmap_alloc();
    machine->host_nodes = hwloc_bitmap_alloc();
    int failed = !served || !machine->host_nodes;
    for (int number = -1; !failed && (number = hwloc_bitmap_next(all, number)) >= 0;) {
        hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topology, (unsigned)number);
        if (node && !is_gpu_memory(node) && !hwloc_bitmap_isincluded(node->cpuset, served))
            failed = hwloc_bitmap_or(served, served, node->cpuset) ||
                     hwloc_bitmap_set(machine->host_nodes, (unsigned)number);
    }
    hwloc_bitmap_free(served);
    return failed ? yk_out_of_memory() : YOKE_SUCCESS;
}

yoke_status yk_machine_adopt(hwloc_topology_t topology, yk_machine **machine) {
    yk_machine *made = calloc(1, sizeof *made);
    *machine = NULL;
    if (!made) {
        hwloc_topology_destroy(topology);
        return yk_out_of_memory();
    }
    made->topology = topology;
    yoke_status status = list_cores(made);
    if (!status)
        status = find_host_nodes(made);
    if (status)
        yk_machine_destroy(made);
    else
        *machine = made;
    return status;
}

void yk_machine_clear_sites(yk_machine *machine) {
    for (size_t i = 0; i < machine->site_count; i++) {
        for (size_t distance = 0; distance < YK_REMOTE; distance++)
            hwloc_bitmap_free(machine->sites[i].within[distance]);
    }
    machine->site_count = 0;
}

void yk_machine_destroy(yk_machine *machine) {
    if (!machine)
        return;
    yk_machine_clear_sites(machine);
    hwloc_topology_destroy(machine->topology);
    hwloc_bitmap_free(machine->host_nodes);
    free((void *)machine->cores);
    free(machine);
}

yoke_status yk_cpus_parse(const char *list, hwloc_bitmap_t cpus) {
    hwloc_bitmap_zero(cpus);
    for (const char *text = list;; text++) {
        char *rest = NULL;
        text += strspn(text, " ");
        if (!isdigit((unsigned char)*text))
            break;
        const unsigned long first = strtoul(text, &rest, 10);
        unsigned long last = first;
        if (rest[0] == '-' && isdigit((unsigned char)rest[1]))
            last = strtoul(rest + 1, &rest, 10);
        if (last < first || last > YK_LARGEST_CPU_NUMBER)
            break;
        if (hwloc_bitmap_set_range(cpus, (unsigned)first, (int)last))
            return yk_out_of_memory();
        text = rest + strspn(rest, " ");
        if (!*text)
            return YOKE_SUCCESS;
        if (*text != ',')
            break;
    }
    return yoke_fail(YOKE_ERROR_ARGUMENT,
                     "\"%.64s\" is not a list of CPUs from 0 to %d, such as 0-3,8", list,
                     YK_LARGEST_CPU_NUMBER);
}

/* Sets `wider` to `cpus` and every object of this type that they touch. */
static int widen(const yk_machine *machine, hwloc_obj_type_t type, hwloc_const_cpuset_t cpus,
                 hwloc_cpuset_t wider) {
    int failed = hwloc_bitmap_copy(wider, cpus);
    for (hwloc_obj_t object = NULL;
         (object = hwloc_get_next_obj_by_type(machine->topology, type, object));) {
        /* Expansion memory that serves a whole package or machine says nothing of nearness. */
        const bool spans_others = type == HWLOC_OBJ_NUMANODE && object->parent->arity &&
                                  object->parent->first_child->memory_arity;
        const bool foreign = type == HWLOC_OBJ_NUMANODE &&
                             !hwloc_bitmap_isset(machine->host_nodes, object->os_index);
        if (!spans_others && !foreign && hwloc_bitmap_intersects(object->cpuset, cpus))
            failed |= hwloc_bitmap_or(wider, wider, object->cpuset);
    }
    return failed;
}

static yoke_status locate(const yk_machine *machine, const char *local_cpus, yk_site *site) {
    hwloc_topology_t topology = machine->topology;
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(topology);
    hwloc_cpuset_t local = site->within[YK_LOCAL];
    int failed = 0;
    if (site->card) {
        /* A device can hang from a NUMA node that has no CPUs. */
        hwloc_obj_t holder = hwloc_get_non_io_ancestor_obj(topology, site->card);
        while (holder->parent && hwloc_bitmap_iszero(holder->cpuset))
            holder = holder->parent;
        failed = hwloc_bitmap_copy(local, holder->cpuset);
    } else if (local_cpus && *local_cpus) {
        YK_TRY(yk_cpus_parse(local_cpus, local));
        failed = hwloc_bitmap_and(local, local, all);
    }
    site->located = !hwloc_bitmap_iszero(local);
    if (!site->located)
        failed |= hwloc_bitmap_copy(local, all);
    failed |= widen(machine, HWLOC_OBJ_NUMANODE, local, site->within[YK_SAME_NUMA_NODE]);
    failed |= widen(machine, HWLOC_OBJ_PACKAGE, site->within[YK_SAME_NUMA_NODE],
                    site->within[YK_SAME_PACKAGE]);
    return failed ? yk_out_of_memory() : YOKE_SUCCESS;
}

static void format_address(const struct hwloc_obj *card, char address[YK_ADDRESS_SIZE]) {
    const struct hwloc_pcidev_attr_s *pci = &card->attr->pcidev;
    snprintf(address, YK_ADDRESS_SIZE, "%04x:%02x:%02x.%x", (unsigned)pci->domain, pci->bus,
             pci->dev, pci->func);
}

static hwloc_obj_t find_card(hwloc_topology_t topology, const char *pci_address) {
    for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(topology, card));) {
        char address[YK_ADDRESS_SIZE];
        format_address(card, address);
        if (strcmp(address, pci_address) == 0)
            return card;
    }
    return NULL;
}

yoke_status yk_machine_add_site(yk_machine *machine, const char *pci_address, int partition,
                                const char *local_cpus) {
    if (machine->site_count == YOKE_MAX_BOUND_DEVICES)
        return yoke_fail(YOKE_ERROR_LIMIT, "a node's ranks can share at most %d devices",
                         YOKE_MAX_BOUND_DEVICES);
    yk_site *site = &machine->sites[machine->site_count];
    *site = (yk_site){.partition = partition, .index = machine->site_count++};
    snprintf(site->pci_address, sizeof site->pci_address, "%s", pci_address ? pci_address : "");
    site->card = find_card(machine->topology, site->pci_address);
    for (size_t distance = 0; distance < YK_REMOTE; distance++) {
        site->within[distance] = hwloc_bitmap_alloc();
        if (!site->within[distance])
            return yk_out_of_memory();
    }
    return locate(machine, local_cpus, site);
}

yoke_status yk_machine_add_gpus(yk_machine *machine) {
    for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(machine->topology, card));) {
        char address[YK_ADDRESS_SIZE];
        format_address(card, address);
        const size_t count = yk_card_count_gpus(card);
        for (size_t i = 0; i < count; i++)
            YK_TRY(yk_machine_add_site(machine, address, count > 1 ? (int)i : -1, NULL));
    }
    return YOKE_SUCCESS;
}

size_t yk_machine_count_gpus(const yk_machine *machine) {
    size_t count = 0;
    for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(machine->topology, card));)
        count += yk_card_count_gpus(card);
    return count;
}

static bool has_site_by_maker(const yk_machine *machine, const struct hwloc_obj *card) {
    for (const yk_site *site = machine->sites; site < machine->sites + machine->site_count;
         site++) {
        if (site->card && site->card->attr->pcidev.vendor_id == card->attr->pcidev.vendor_id)
            return true;
    }
    return false;
}

yoke_status yk_machine_on_bus(const yk_machine *machine, yk_machine *bus) {
    *bus = (yk_machine){.topology = machine->topology,
                        .cores = machine->cores,
                        .core_count = machine->core_count,
                        .host_nodes = machine->host_nodes};
    for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(machine->topology, card));) {
        char address[YK_ADDRESS_SIZE];
        format_address(card, address);
        if (yk_card_count_gpus(card) && has_site_by_maker(machine, card) &&
            bus->site_count < YOKE_MAX_BOUND_DEVICES)
            YK_TRY(yk_machine_add_site(bus, address, -1, NULL));
    }
    return YOKE_SUCCESS;
}

size_t yk_machine_count_cards(const yk_machine *machine) {
    size_t count = 0;
    for (const yk_site *site = machine->sites; site < machine->sites + machine->site_count;
         site++) {
        const yk_site *first = machine->sites;
        while (strcmp(first->pci_address, site->pci_address) != 0)
            first++;
        count += first == site || !*site->pci_address;
    }
    return count;
}

bool yk_machine_has_whole_cards(const yk_machine *machine) {
    for (size_t i = 0; i < machine->site_count; i++) {
        if (!machine->sites[i].card || machine->sites[i].partition >= 0)
            return false;
    }
    return true;
}

yoke_status yk_machine_nodes_of(const yk_machine *machine, hwloc_const_cpuset_t cpus,
                                hwloc_nodeset_t nodes) {
    const bool failed = hwloc_cpuset_to_nodeset(machine->topology, cpus, nodes) ||
                        hwloc_bitmap_and(nodes, nodes, machine->host_nodes);
    return failed ? yk_out_of_memory() : YOKE_SUCCESS;
}

yk_distance yk_site_distance(const yk_site *site, hwloc_const_cpuset_t cpus) {
    yk_distance distance = YK_LOCAL;
    while (distance < YK_REMOTE && !hwloc_bitmap_isincluded(cpus, site->within[distance]))
        distance++;
    return distance;
}

yk_distance yk_site_least_distance(const yk_site *site, hwloc_const_cpuset_t cpus) {
    yk_distance distance = YK_LOCAL;
    while (distance < YK_REMOTE && !hwloc_bitmap_intersects(cpus, site->within[distance]))
        distance++;
    return distance;
}

bool yk_machine_pins(const yk_machine *machine, hwloc_const_cpuset_t cpus) {
    return !hwloc_bitmap_isincluded(hwloc_topology_get_allowed_cpuset(machine->topology), cpus);
}
