/* What one rank finds out about itself. */
#include "cli/mpi/audit/audit.h"

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/device/target.h"
#include "scheduler/binding/node.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct self {
    yk_machine *machine; /* Its sites are the GPUs that the rank sees. */
    hwloc_cpuset_t cpus;
    yk_candidates candidates;
    json_t *record;
} self;

static json_t *list_to_json(hwloc_const_bitmap_t set) {
    char *list = NULL;
    json_t *text = set && hwloc_bitmap_list_asprintf(&list, set) >= 0 ? json_string(list) : NULL;
    free(list);
    return text;
}

static void record_launcher(self *own) {
    const yk_environment *from = &yk_process_environment;
    yk_launcher launcher;
    if (yk_launcher_read(from, &launcher)) /* The binding has failed for the same reason. */
        launcher = (yk_launcher){0};
    const bool slurm = yk_launcher_is(from, &launcher, "SLURM_LOCALID");
    const int allocated = yk_variable_number(from, "SLURM_GPUS_ON_NODE");
    cli_json_put(&own->record, "launcher",
                 launcher.source ? json_string(slurm ? "SLURM_LOCALID" : launcher.source)
                                 : json_null());
    cli_json_put(&own->record, "launcher_size", json_integer(launcher.size));
    cli_json_put(&own->record, "allocated_gpus", json_integer(YK_MAX(allocated, 0)));
}

static void record_cpus(self *own) {
    const yk_machine *machine = own->machine;
    hwloc_bitmap_t cores = hwloc_bitmap_alloc();
    for (size_t core = 0; cores && core < machine->core_count; core++) {
        if (hwloc_bitmap_intersects(machine->cores[core]->cpuset, own->cpus))
            hwloc_bitmap_set(cores, (unsigned)core);
    }
    cli_json_put(&own->record, "cpus", list_to_json(own->cpus));
    cli_json_put(&own->record, "cores", list_to_json(cores));
    cli_json_put(&own->record, "pinned", json_boolean(yk_machine_pins(machine, own->cpus)));
    hwloc_bitmap_free(cores);
}

/* A node that is local to the CPUs counts, also one of HBM or of expansion memory. */
static bool reaches_local_memory(const self *own, hwloc_const_nodeset_t nodes) {
    hwloc_topology_t topology = own->machine->topology;
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));) {
        if (hwloc_bitmap_isset(nodes, node->os_index) &&
            hwloc_bitmap_intersects(node->cpuset, own->cpus))
            return true;
    }
    return false;
}

/* With no policy, memory comes from the nodes of the CPUs that first touch it. */
static void record_memory(self *own) {
    hwloc_nodeset_t nodes = hwloc_bitmap_alloc();
    hwloc_membind_policy_t policy = HWLOC_MEMBIND_DEFAULT;
    const bool read = nodes && !hwloc_get_membind(own->machine->topology, nodes, &policy,
                                                  HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
    const char *word = NULL;
    if (read && (policy == HWLOC_MEMBIND_BIND || policy == HWLOC_MEMBIND_INTERLEAVE))
        word = policy == HWLOC_MEMBIND_BIND ? "bound" : "interleaved";
    const bool known = word || (nodes && !yk_machine_nodes_of(own->machine, own->cpus, nodes));
    json_t *list = known ? list_to_json(nodes) : NULL;
    cli_json_put(&own->record, "memory",
                 list && word ? json_sprintf("%s %s", json_string_value(list), word)
                              : json_incref(list));
    cli_json_put(&own->record, "memory_local",
                 json_boolean(!word || reaches_local_memory(own, nodes)));
    cli_json_put(
        &own->record, "memory_bytes",
        json_integer((json_int_t)hwloc_get_root_obj(own->machine->topology)->total_memory));
    json_decref(list);
    hwloc_bitmap_free(nodes);
}

static json_t *gpu_to_json(const self *own, size_t index) {
    const yk_site *site = &own->machine->sites[index];
    const char *id = yoke_device_id(yk_candidates_device(&own->candidates, index));
    char key[YK_KEY_SIZE];
    yk_candidates_key(&own->candidates, index, key);
    json_t *name = site->partition >= 0 && *site->pci_address
                       ? json_sprintf("%s/%d", site->pci_address, site->partition)
                       : json_string(*site->pci_address ? site->pci_address : id);
    return json_pack("{ss so ss ss sb}", "key", key, "name", name, "id", id, "pci_address",
                     site->pci_address, "local",
                     yk_site_least_distance(site, own->cpus) <= YK_SAME_NUMA_NODE);
}

/* Ids are a backend's name and the driver's ordinal. */
static size_t first_site(const yk_candidates *candidates) {
    size_t first = 0;
    for (size_t site = 1; site < candidates->site_count; site++) {
        if (strverscmp(yoke_device_id(yk_candidates_device(candidates, site)),
                       yoke_device_id(yk_candidates_device(candidates, first))) < 0)
            first = site;
    }
    return first;
}

static bool takes(const self *own, const audit_choice *choice, const yoke_binding *binding,
                  size_t site) {
    if (choice->first_only)
        return site == first_site(&own->candidates);
    for (size_t i = 0; binding && i < binding->device_count; i++) {
        if (binding->devices[i] == yk_candidates_device(&own->candidates, site))
            return true;
    }
    return false;
}

/* The bus's GPUs are the job's if the job has the whole node, and has not selected among them. */
static json_t *list_job_gpus(const self *own, bool selects) {
    const yk_machine *machine = own->machine;
    const int allocated = yk_variable_number(&yk_process_environment, "SLURM_GPUS_ON_NODE");
    json_t *addresses = json_array();
    yk_machine bus;
    const bool listed = !yk_machine_on_bus(machine, &bus);
    const bool whole =
        allocated >= 0
            ? (size_t)allocated >= bus.site_count
            : yk_count_cores(machine, hwloc_topology_get_allowed_cpuset(machine->topology)) ==
                  machine->core_count;
    for (size_t i = 0; listed && whole && !selects && i < bus.site_count; i++)
        cli_json_append(&addresses, json_string(bus.sites[i].pci_address));
    yk_machine_clear_sites(&bus);
    return addresses;
}

static void record_gpus(self *own, const audit_choice *choice, const yoke_binding *binding) {
    const bool selects = choice->selector || yk_env(YK_ENV_DEVICES);
    json_t *taken = json_array();
    json_t *visible = json_array();
    for (size_t site = 0; site < own->machine->site_count; site++) {
        cli_json_append(&visible, gpu_to_json(own, site));
        if (takes(own, choice, binding, site))
            cli_json_append(&taken, gpu_to_json(own, site));
    }
    cli_json_put(&own->record, "gpus", taken);
    cli_json_put(&own->record, "visible_gpus", visible);
    cli_json_put(&own->record, "job_gpus", list_job_gpus(own, selects));
    cli_json_put(&own->record, "expects_gpu",
                 json_boolean(!selects && yk_machine_count_gpus(own->machine)));
    if (selects) /* It may have left some of the allocation out. */
        cli_json_put(&own->record, "allocated_gpus", json_integer(0));
}

/* UCX, which most MPI libraries use, may have been told which card to take. */
static void record_network(self *own, const yoke_binding *binding) {
    const char *told = yk_variable_text(&yk_process_environment, "UCX_NET_DEVICES");
    const char *name = binding ? binding->network : NULL;
    if (told && strcmp(told, "all") != 0)
        name = told;
    cli_json_put(&own->record, "network", name ? cli_json_text(name) : json_null());
}

static void add_trait(json_t **traits, const char *name, json_t *value) {
    cli_json_append(traits, json_pack("[so]", name, value));
}

static void add_gpu_traits(json_t **traits, const yoke_device *device) {
    const yoke_target *target = yoke_device_target(device);
    const char *version = yk_target_string(target, "driver_version");
    const char *name = yoke_device_get_properties(device)->name;
    uint64_t bytes = 0;
    add_trait(traits, "GPU model", cli_json_text(name ? name : "unknown"));
    if (!yoke_target_get_integer(target, "global_mem_size", &bytes))
        add_trait(traits, "GPU memory", json_sprintf("%.0f GiB", (double)bytes / 0x1p30));
    if (!version)
        version = yk_target_string(target, "api_version");
    if (version)
        add_trait(traits, "driver", cli_json_text(version));
}

/* What should be the same on every node. */
static void record_traits(self *own) {
    const yk_machine *machine = own->machine;
    hwloc_obj_t package = hwloc_get_obj_by_type(machine->topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    size_t cards = 0;
    json_t *traits = yk_count_network_cards(machine, &cards) ? NULL : json_array();
    if (model)
        add_trait(&traits, "CPU model", cli_json_text(model));
    add_trait(&traits, "number of cores", json_sprintf("%zu", machine->core_count));
    add_trait(&traits, "number of hardware threads",
              json_sprintf("%d", hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_PU)));
    add_trait(&traits, "number of NUMA nodes",
              json_sprintf("%d", hwloc_bitmap_weight(machine->host_nodes)));
    add_trait(&traits, "number of GPUs on the PCI bus",
              json_sprintf("%zu", yk_machine_count_gpus(machine)));
    add_trait(&traits, "number of fast network cards", json_sprintf("%zu", cards));
    for (size_t site = 0; site < machine->site_count; site++)
        add_gpu_traits(&traits, yk_candidates_device(&own->candidates, site));
    cli_json_put(&own->record, "traits", traits);
}

static yoke_status look(yoke_runtime *runtime, const audit_choice *choice, self *own) {
    YK_TRY(yk_machine_load(NULL, &own->machine));
    YK_TRY(yk_node_cpus(&own->cpus));
    record_cpus(own);
    record_memory(own);
    if (!runtime)
        return YOKE_SUCCESS;
    YK_TRY(yk_candidates_select(&own->candidates, runtime, choice->selector));
    return yk_candidates_place(&own->candidates, own->machine);
}

json_t *audit_record(yoke_runtime *runtime, const audit_choice *choice,
                     const yoke_binding *binding) {
    self own = {.record = json_pack("{so ss ss ss}", "error",
                                    binding ? json_null() : cli_json_text(yoke_last_error()),
                                    "cpus", "", "cores", "", "memory", "")};
    record_launcher(&own);
    if (look(runtime, choice, &own)) {
        cli_json_put(&own.record, "error", cli_json_text(yoke_last_error()));
    } else {
        record_gpus(&own, choice, binding);
        record_traits(&own);
    }
    record_network(&own, binding);
    hwloc_bitmap_free(own.cpus);
    yk_machine_destroy(own.machine);
    return own.record;
}
