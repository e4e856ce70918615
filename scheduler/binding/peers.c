#include "scheduler/binding/peers.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

/* What this rank sees, and who tells it of the others. */
typedef struct view {
    const yk_environment *from;
    const yk_launcher *launcher;
    const yk_machine *machine;
    const char *visibility;
    int cards;       /* Launchers count cards, of which the sites may be partitions. */
    bool sees_all;   /* The PCI bus has no other GPU of the kind. */
    bool misses_one; /* It has one. Where it lists none of the sites, neither is set. */
} view;

static yoke_status look(view *seen) {
    const yk_machine *machine = seen->machine;
    yk_machine bus;
    const yoke_status status = yk_machine_on_bus(machine, &bus);
    seen->cards = (int)yk_machine_count_cards(machine);
    seen->misses_one = bus.site_count > (size_t)seen->cards ||
                       (machine->site_count == 1 && yk_machine_count_gpus(machine) > 1);
    seen->sees_all = !seen->misses_one && yk_machine_has_whole_cards(machine);
    yk_machine_clear_sites(&bus);
    return status;
}

static yoke_status set_alike(yk_peers *peers, int first, int count, bool known) {
    peers->known = known;
    hwloc_bitmap_free(peers->alike);
    peers->alike = hwloc_bitmap_alloc();
    if (!peers->alike || hwloc_bitmap_set_range(peers->alike, (unsigned)first, first + count - 1))
        return yk_out_of_memory();
    return YOKE_SUCCESS;
}

yoke_status yk_peers_set_private(const yk_launcher *launcher, yk_peers *peers) {
    return set_alike(peers, launcher->rank, 1, true);
}

/* What follows `word` in the text, or NULL. */
static const char *after(const char *text, const char *word) {
    const char *found = text ? strstr(text, word) : NULL;
    return found ? found + strlen(word) : NULL;
}

/* Slurm's lists have an entry for each local task, as in 0x3*2,0xc, and start again at their end.
 * Stores where each task's entry starts. */
static bool spread_list(const char *list, const char **entries, size_t count) {
    const char *entry = list;
    for (size_t task = 0; task < count;) {
        const size_t length = strspn(entry, "0123456789abcdefABCDEFxX");
        const char *rest = entry + length;
        int repeats = 1;
        if (*rest == '*')
            rest = yk_parse_int(rest + 1, &repeats);
        if (!length || !rest || repeats < 1)
            return false;
        for (; repeats > 0 && task < count; repeats--)
            entries[task++] = entry;
        entry = *rest == ',' ? rest + 1 : list;
    }
    return true;
}

/* An entry is a mask in hexadecimal, or else one number. */
static bool read_entry(const char *entry, bool is_mask, hwloc_bitmap_t set) {
    if (!is_mask) {
        const unsigned long number = strtoul(entry, NULL, strncmp(entry, "0x", 2) == 0 ? 16 : 10);
        return number <= YK_LARGEST_CPU_NUMBER && !hwloc_bitmap_only(set, (unsigned)number);
    }
    char *text = strndup(entry, strspn(entry, "0123456789abcdefABCDEFxX"));
    const bool read = text && !hwloc_bitmap_taskset_sscanf(set, text);
    free(text);
    return read && !hwloc_bitmap_iszero(set) && hwloc_bitmap_last(set) <= YK_LARGEST_CPU_NUMBER;
}

static void free_sets(hwloc_bitmap_t *sets, size_t count) {
    for (size_t i = 0; sets && i < count; i++)
        hwloc_bitmap_free(sets[i]);
    free((void *)sets);
}

/* Each task's set. NULL if the list cannot be read: it then tells nothing. */
static hwloc_bitmap_t *read_sets(const char *list, bool are_masks, size_t count) {
    const char **entries = (const char **)calloc(count + 1, sizeof *entries);
    hwloc_bitmap_t *sets = (hwloc_bitmap_t *)calloc(count + 1, sizeof(hwloc_bitmap_t));
    bool read = count && entries && sets && spread_list(list, entries, count);
    for (size_t i = 0; read && i < count; i++) {
        sets[i] = hwloc_bitmap_alloc();
        read = sets[i] && read_entry(entries[i], are_masks, sets[i]);
    }
    free((void *)entries);
    if (!read)
        free_sets(sets, count);
    return read ? sets : NULL;
}

static void read_slurm_masks(const view *seen, yk_peers *peers) {
    const char *type = yk_variable_text(seen->from, "SLURM_CPU_BIND_TYPE");
    const char *list = yk_variable_text(seen->from, "SLURM_CPU_BIND_LIST");
    const size_t count = (size_t)seen->launcher->size;
    if (!list || !(after(type, "mask_cpu") || after(type, "map_cpu")))
        return;
    hwloc_bitmap_t *masks = read_sets(list, after(type, "mask_cpu") != NULL, count);
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(seen->machine->topology);
    for (size_t i = 0; masks && i < count; i++) {
        if (!hwloc_bitmap_intersects(masks[i], all)) {
            free_sets(masks, count);
            return;
        }
    }
    peers->masks = masks;
    peers->mask_count = masks ? count : 0;
}

/* --gpu-bind=mask_gpu and map_gpu name each task's GPUs. */
static yoke_status follow_gpu_list(const view *seen, const char *list, bool are_masks,
                                   yk_peers *peers) {
    const size_t count = (size_t)seen->launcher->size;
    hwloc_bitmap_t *sets = read_sets(list, are_masks, count);
    if (!sets)
        return YOKE_SUCCESS;
    hwloc_const_bitmap_t own = sets[seen->launcher->rank];
    yoke_status status = YOKE_SUCCESS;
    if (hwloc_bitmap_weight(own) >= seen->cards)
        status = yk_peers_set_private(seen->launcher, peers);
    for (size_t i = 0; peers->alike && !status && i < count; i++) {
        if (!hwloc_bitmap_isequal(sets[i], own))
            peers->known &= !hwloc_bitmap_intersects(sets[i], own);
        else if (hwloc_bitmap_set(peers->alike, (unsigned)i))
            status = yk_out_of_memory();
    }
    free_sets(sets, count);
    return status;
}

/* --gpu-bind=closest shows each task the GPUs near its CPUs, so neighbours see the same ones. */
static yoke_status follow_closest(const view *seen, int on_node, yk_peers *peers) {
    const yk_launcher *launcher = seen->launcher;
    const yk_machine *machine = seen->machine;
    if (!peers->masks || !machine->sites[0].located) {
        const int group = on_node > 0 ? launcher->size * seen->cards / on_node : 0;
        return group ? set_alike(peers, launcher->rank / group * group, group, false)
                     : YOKE_SUCCESS;
    }
    YK_TRY(set_alike(peers, launcher->rank, 1, false));
    for (size_t rank = 0; rank < peers->mask_count; rank++) {
        for (size_t site = 0; site < machine->site_count; site++) {
            if (yk_site_least_distance(&machine->sites[site], peers->masks[rank]) == YK_LOCAL &&
                hwloc_bitmap_set(peers->alike, (unsigned)rank))
                return yk_out_of_memory();
        }
    }
    return YOKE_SUCCESS;
}

/* The count that ends "2", "a100:2" or "gres/gpu=2,cpu=8"; 0 if there is none. */
static int last_number(const char *text) {
    size_t start = text ? strcspn(text, ",+") : 0;
    int number = 0;
    while (start > 0 && !strchr(":=", text[start - 1]))
        start--;
    return text && yk_parse_int(text + start, &number) ? number : 0;
}

/* The step's own --gpu-bind comes first: --gpus-per-task may be the batch job's, and overridden. */
static const char *slurm_binding(const yk_environment *from) {
    static const char *const names[] = {"SLURMD_TRES_BIND", "SLURM_TRES_BIND"};
    for (size_t i = 0; i < YK_COUNT(names); i++) {
        const char *binding = after(yk_variable_text(from, names[i]), "gpu:");
        if (binding)
            return binding;
    }
    return yk_variable_text(from, "SLURM_GPU_BIND");
}

static int slurm_gpus_per_task(const yk_environment *from, const char *binding) {
    if (binding)
        return last_number(after(binding, "single:")) == 1
                   ? 1
                   : last_number(after(binding, "per_task:"));
    const char *asked = yk_variable_text(from, "SLURM_GPUS_PER_TASK");
    return last_number(asked ? asked : after(yk_variable_text(from, "SLURM_TRES_PER_TASK"), "gpu"));
}

static yoke_status ask_slurm(const view *seen, yk_peers *peers) {
    const char *binding = slurm_binding(seen->from);
    const int on_node = yk_variable_number(seen->from, "SLURM_GPUS_ON_NODE");
    const bool too_few = on_node > seen->cards && on_node < seen->cards * seen->launcher->size;
    if (slurm_gpus_per_task(seen->from, binding) >= seen->cards)
        return too_few ? YOKE_SUCCESS : yk_peers_set_private(seen->launcher, peers);
    if (after(binding, "mask_gpu:"))
        return follow_gpu_list(seen, after(binding, "mask_gpu:"), true, peers);
    if (after(binding, "map_gpu:"))
        return follow_gpu_list(seen, after(binding, "map_gpu:"), false, peers);
    if (after(binding, "closest") && on_node != seen->cards)
        return follow_closest(seen, on_node, peers);
    peers->known |= on_node == seen->cards && (!binding || after(binding, "none"));
    return YOKE_SUCCESS;
}

/* Intel MPI deals out the GPUs unless the user has set their variable for the whole job. A rank
 * that gets one may share it, if there are more ranks than GPUs. */
static bool intel_mpi_pins(const view *seen) {
    if (!yk_variable_text(seen->from, seen->visibility) || seen->machine->site_count < 2)
        return false;
    const int pin = yk_variable_number(seen->from, "I_MPI_OFFLOAD_PIN");
    const bool implied = pin < 0 && yk_variable_number(seen->from, "I_MPI_OFFLOAD") > 0 &&
                         strcmp(seen->visibility, "ZE_AFFINITY_MASK") == 0;
    const yk_launcher hydra = {.source = "MPI_LOCALRANKID"};
    return (pin > 0 || implied) && !yk_launcher_inherits(seen->from, &hydra, seen->visibility);
}

yoke_status yk_peers_read(const yk_environment *from, const yk_launcher *launcher,
                          const yk_machine *machine, const char *visibility, yk_peers *peers) {
    view seen = {.from = from, .launcher = launcher, .machine = machine, .visibility = visibility};
    *peers = (yk_peers){.known = true};
    if (launcher->size == 1 || !machine->site_count)
        return YOKE_SUCCESS;
    YK_TRY(look(&seen));
    const bool slurm = yk_launcher_is(from, launcher, "SLURM_LOCALID");
    if (slurm)
        read_slurm_masks(&seen, peers);
    if (seen.sees_all)
        return YOKE_SUCCESS;
    peers->known = !seen.misses_one && !yk_variable_text(from, visibility);
    if (slurm)
        return ask_slurm(&seen, peers);
    if (yk_launcher_is(from, launcher, "MPI_LOCALRANKID") && intel_mpi_pins(&seen))
        return yk_peers_set_private(launcher, peers);
    return YOKE_SUCCESS;
}

void yk_peers_clear(yk_peers *peers) {
    hwloc_bitmap_free(peers->alike);
    free_sets(peers->masks, peers->mask_count);
    *peers = (yk_peers){0};
}
