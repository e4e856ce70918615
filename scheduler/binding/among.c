/* Planning from what every rank of a node says of itself:
 *   {"format":1, "cpus":"0-7", "pinned":true,
 *    "devices":[{"key", "pci_address", "partition", "local_cpus"}]} */
#include "scheduler/binding/state.h"

#include "core/base/error.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1 };

yoke_status yk_binding_describe(yk_binding_state *state, const yk_candidates *candidates,
                                char **description) {
    YK_TRY(yk_binding_look(state));
    char *cpus = NULL;
    json_t *devices = json_array();
    bool failed = hwloc_bitmap_list_asprintf(&cpus, state->cpus) < 0;
    for (size_t site = 0; site < candidates->site_count && !failed; site++) {
        const yoke_device_properties *device =
            yoke_device_get_properties(yk_candidates_device(candidates, site));
        char key[YK_KEY_SIZE];
        yk_candidates_key(candidates, site, key);
        failed =
            json_array_append_new(devices, json_pack("{ss ss si ss}", "key", key, "pci_address",
                                                     yk_or_empty(device->pci_address), "partition",
                                                     (int)device->partition, "local_cpus",
                                                     yk_or_empty(device->local_cpus)));
    }
    json_t *document =
        failed ? NULL
               : json_pack("{si ss sb sO}", "format", FORMAT, "cpus", cpus, "pinned",
                           yk_machine_pins(state->machine, state->cpus), "devices", devices);
    *description = document ? json_dumps(document, JSON_COMPACT) : NULL;
    json_decref(document);
    json_decref(devices);
    free(cpus);
    return *description ? YOKE_SUCCESS : yk_out_of_memory();
}

typedef struct gathering {
    yk_machine *machine;
    char keys[YOKE_MAX_BOUND_DEVICES][YK_KEY_SIZE]; /* Of the machine's sites. */
    struct {
        hwloc_bitmap_t cpus, visible;
    } sets[];
} gathering;

/* The number of sites if there is none with this key. */
static size_t find_site(const gathering *all, const char *key) {
    size_t site = 0;
    while (site < all->machine->site_count && strncmp(all->keys[site], key, YK_KEY_SIZE - 1) != 0)
        site++;
    return site;
}

static yoke_status malformed(void) {
    return yoke_fail(YOKE_ERROR_FORMAT, "it is not what this version of yoke_bind_describe gives");
}

static yoke_status read_device(gathering *all, json_t *device, hwloc_bitmap_t visible) {
    const char *key = NULL;
    const char *address = NULL;
    const char *local_cpus = NULL;
    int partition = 0;
    if (json_unpack(device, "{ss ss si ss}", "key", &key, "pci_address", &address, "partition",
                    &partition, "local_cpus", &local_cpus))
        return malformed();
    const size_t site = find_site(all, key);
    if (site == all->machine->site_count) {
        YK_TRY(yk_machine_add_site(all->machine, address, partition, local_cpus));
        snprintf(all->keys[site], YK_KEY_SIZE, "%s", key);
    }
    return hwloc_bitmap_set(visible, (unsigned)site) ? yk_out_of_memory() : YOKE_SUCCESS;
}

static yoke_status read_rank(gathering *all, size_t index, const char *text, yk_rank_state *rank) {
    rank->cpus = all->sets[index].cpus = hwloc_bitmap_alloc();
    rank->visible = all->sets[index].visible = hwloc_bitmap_alloc();
    if (!rank->cpus || !rank->visible)
        return yk_out_of_memory();
    json_t *document = text ? json_loads(text, 0, NULL) : NULL;
    json_t *devices = NULL;
    const char *cpus = NULL;
    int format = 0;
    int pinned = 0;
    yoke_status status = YOKE_SUCCESS;
    if (json_unpack(document, "{si ss sb so}", "format", &format, "cpus", &cpus, "pinned", &pinned,
                    "devices", &devices) ||
        format != FORMAT)
        status = malformed();
    else
        status = yk_cpus_parse(cpus, all->sets[index].cpus);
    rank->pinned = pinned;
    for (size_t i = 0; !status && i < json_array_size(devices); i++)
        status = read_device(all, json_array_get(devices, i), all->sets[index].visible);
    json_decref(document);
    return yk_within(status, "the description of local rank %zu", index);
}

static yoke_status renumber(const gathering *all, size_t own, yk_candidates *candidates) {
    int sites[YOKE_MAX_BOUND_DEVICES];
    bool same = (size_t)hwloc_bitmap_weight(all->sets[own].visible) == candidates->site_count;
    for (size_t site = 0; site < candidates->site_count; site++) {
        char key[YK_KEY_SIZE];
        yk_candidates_key(candidates, site, key);
        sites[site] = (int)find_site(all, key);
        same = same && hwloc_bitmap_isset(all->sets[own].visible, (unsigned)sites[site]);
    }
    if (!same)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "description %zu is not this rank's own with these options", own);
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->sites[i] >= 0)
            candidates->sites[i] = sites[candidates->sites[i]];
    }
    return YOKE_SUCCESS;
}

yoke_status yk_binding_plan_among(yk_binding_state *state, const char *const *descriptions,
                                  size_t count, size_t own, size_t per_rank,
                                  yk_candidates *candidates, yk_plan **plan) {
    YK_TRY(yk_binding_look(state));
    yk_machine_clear_sites(state->machine);
    gathering *all = calloc(1, sizeof *all + count * sizeof all->sets[0]);
    yk_rank_state *ranks = calloc(count, sizeof *ranks);
    yoke_status status = all && ranks ? YOKE_SUCCESS : yk_out_of_memory();
    if (!status)
        all->machine = state->machine;
    for (size_t i = 0; i < count && !status; i++)
        status = read_rank(all, i, descriptions[i], &ranks[i]);
    if (!status)
        status = renumber(all, own, candidates);
    if (!status)
        status = yk_plan_create(state->machine, ranks, count, per_rank, plan);
    for (size_t i = 0; all && i < count; i++) {
        hwloc_bitmap_free(all->sets[i].cpus);
        hwloc_bitmap_free(all->sets[i].visible);
    }
    free(all);
    free(ranks);
    return status;
}
