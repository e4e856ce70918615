#include "scheduler/binding/machine.h"

#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10de, VENDOR_INTEL = 0x8086 };
enum { CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12, LARGEST_CPU_NUMBER = 65535 };

static yoke_status explain_unreadable(const char *path, const char *text) {
    static const char tag[] = "<topology version=\"";
    const char *version = strstr(text, tag);
    if (version && strtol(version + strlen(tag), NULL, 10) > HWLOC_VERSION_MAJOR)
        return yoke_fail(YOKE_ERROR_FORMAT,
                         "the topology %s is in XML format %.3s, which hwloc %s cannot load; "
                         "export it with `lstopo --export-xml-flags v2`",
                         path, version + strlen(tag), HWLOC_VERSION);
    return yoke_fail(YOKE_ERROR_FORMAT,
                     "the topology %s is not XML that hwloc can load; make it with `lstopo F.xml`",
                     path);
}

static yoke_status load_file(hwloc_topology_t topology, const char *path) {
    char *bytes = NULL;
    size_t size = 0;
    YK_TRY(yk_within(yk_file_read(path, YK_MAX_TOPOLOGY_BYTES, &bytes, &size), "topology"));
    /* hwloc's own parser takes neither a carriage return nor anything before the first tag. */
    size_t length = 0;
    for (const char *from = yk_skip_byte_order_mark(bytes); *from; from++) {
        if (*from != '\r' && (length || !yk_is_space(*from)))
            bytes[length++] = *from;
    }
    bytes[length] = '\0';
    yoke_status status = YOKE_SUCCESS;
    if (!strstr(bytes, "</topology>") ||
        hwloc_topology_set_xmlbuffer(topology, bytes, (int)length + 1) ||
        hwloc_topology_load(topology))
        status = explain_unreadable(path, bytes);
    free(bytes);
    return status;
}

static yoke_status load_this_node(hwloc_topology_t topology) {
    /* These would start drivers that the application has not asked for; "pci" only adds names to
     * what hwloc reads from sysfs. One that this hwloc lacks cannot be excluded, and need not be.
     */
    static const char *const plugins[] = {"cuda",      "nvml", "opencl", "rsmi",
                                          "levelzero", "gl",   "pci"};
    for (size_t i = 0; i < YK_COUNT(plugins); i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      plugins[i]);
    if (hwloc_topology_load(topology))
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "hwloc cannot read this node's topology: %s",
                         strerror(errno));
    return YOKE_SUCCESS;
}

yoke_status yk_machine_load(const char *path, yk_machine **machine) {
    *machine = NULL;
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology))
        return yk_out_of_memory();
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    const yoke_status status = path ? load_file(topology, path) : load_this_node(topology);
    if (status) {
        hwloc_topology_destroy(topology);
        return status;
    }
    return yk_machine_adopt(topology, machine);
}

yoke_status yk_machine_adopt(hwloc_topology_t topology, yk_machine **machine) {
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    const unsigned count = hwloc_get_nbobjs_by_depth(topology, depth);
    yk_machine *made = calloc(1, sizeof *made);
    hwloc_obj_t *cores = calloc(count + 1, sizeof(hwloc_obj_t));
    *machine = NULL;
    if (!made || !cores) {
        free(made);
        free(cores);
        hwloc_topology_destroy(topology);
        return yk_out_of_memory();
    }
    made->topology = topology;
    made->cores = cores;
    for (unsigned i = 0; i < count; i++) {
        hwloc_obj_t core = hwloc_get_obj_by_depth(topology, depth, i);
        if (!hwloc_bitmap_iszero(core->cpuset))
            cores[made->core_count++] = core;
    }
    if (!made->core_count) {
        yk_machine_destroy(made);
        return yoke_fail(YOKE_ERROR_FORMAT, "the topology has no cores");
    }
    *machine = made;
    return YOKE_SUCCESS;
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
    free(machine->cores);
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
        if (last < first || last > LARGEST_CPU_NUMBER)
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
                     LARGEST_CPU_NUMBER);
}

/* Sets `wider` to `cpus` and every object of this type that they touch. */
static int widen(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_const_cpuset_t cpus,
                 hwloc_cpuset_t wider) {
    int failed = hwloc_bitmap_copy(wider, cpus);
    for (hwloc_obj_t object = NULL;
         (object = hwloc_get_next_obj_by_type(topology, type, object));) {
        /* Expansion memory that serves a whole package or machine says nothing of nearness. */
        const bool spans_others = type == HWLOC_OBJ_NUMANODE && object->parent->arity &&
                                  object->parent->first_child->memory_arity;
        if (!spans_others && hwloc_bitmap_intersects(object->cpuset, cpus))
            failed |= hwloc_bitmap_or(wider, wider, object->cpuset);
    }
    return failed;
}

static yoke_status locate(hwloc_topology_t topology, const char *local_cpus, yk_site *site) {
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
    failed |= widen(topology, HWLOC_OBJ_NUMANODE, local, site->within[YK_SAME_NUMA_NODE]);
    failed |= widen(topology, HWLOC_OBJ_PACKAGE, site->within[YK_SAME_NUMA_NODE],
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
    return locate(machine->topology, local_cpus, site);
}

/* Each of hwloc's plug-ins lists the card's devices again, so the longest list counts. */
static size_t count_compute_devices(const struct hwloc_obj *card) {
    static const char *const families[] = {"cuda", "nvml", "rsmi", "ze", "opencl"};
    size_t most = 0;
    for (size_t i = 0; i < YK_COUNT(families); i++) {
        size_t count = 0;
        for (hwloc_obj_t child = card->io_first_child; child; child = child->next_sibling) {
            if (child->name && strncmp(child->name, families[i], strlen(families[i])) == 0)
                count += YK_MAX(child->io_arity, 1U); /* Tiles are their card's children. */
        }
        most = YK_MAX(most, count);
    }
    return most;
}

static size_t count_gpus_on(const struct hwloc_obj *card) {
    enum { ATI_MANAGEMENT_ADAPTER = 0x515e };
    const struct hwloc_pcidev_attr_s *pci = &card->attr->pcidev;
    const size_t listed = count_compute_devices(card);
    if (listed)
        return listed;
    const bool display = pci->class_id >> 8 == CLASS_DISPLAY;
    if (pci->vendor_id == VENDOR_INTEL) /* Its accelerators are not GPUs. */
        return display;
    const bool makes_gpus =
        pci->vendor_id == VENDOR_NVIDIA ||
        (pci->vendor_id == VENDOR_AMD && pci->device_id != ATI_MANAGEMENT_ADAPTER);
    return makes_gpus && (display || pci->class_id >> 8 == CLASS_ACCELERATOR);
}

yoke_status yk_machine_add_gpus(yk_machine *machine) {
    for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(machine->topology, card));) {
        char address[YK_ADDRESS_SIZE];
        format_address(card, address);
        const size_t count = count_gpus_on(card);
        for (size_t i = 0; i < count; i++)
            YK_TRY(yk_machine_add_site(machine, address, count > 1 ? (int)i : -1, NULL));
    }
    return YOKE_SUCCESS;
}

size_t yk_machine_count_gpus(const yk_machine *machine) {
    size_t count = 0;
    for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(machine->topology, card));)
        count += count_gpus_on(card);
    return count;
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
