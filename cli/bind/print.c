/* A plan as a table and as JSON. */
#include "cli/bind/bind.h"

#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The sites of a rank, in PCI order. */
static size_t sorted_sites(const bind_job *job, const yk_rank_plan *rank, const yk_site **sites) {
    size_t count = 0;
    YK_EACH_BIT(index, rank->sites) {
        sites[count++] = &job->machine->sites[index];
    }
    yk_sites_sort(sites, count);
    return count;
}

static json_t *devices_to_json(const bind_job *job, const yk_rank_plan *rank) {
    const yk_site *sites[YOKE_MAX_BOUND_DEVICES];
    const size_t count = sorted_sites(job, rank, sites);
    json_t *devices = json_array();
    for (size_t i = 0; i < count; i++) {
        const yk_site *site = sites[i];
        const yoke_device *device = yk_candidates_device(&job->candidates, site->index);
        json_t *entry = json_pack("{ss? so ss?}", "pci_address",
                                  *site->pci_address ? site->pci_address : NULL, "partition",
                                  site->partition < 0 ? json_null() : json_integer(site->partition),
                                  "id", device ? yoke_device_id(device) : NULL);
        if (json_array_append_new(devices, entry)) {
            json_decref(devices);
            return NULL;
        }
    }
    return devices;
}

static json_t *rank_to_json(const bind_job *job, size_t index) {
    const yk_rank_plan *rank = bind_rank(job, index);
    char *cpus = NULL;
    char *numa_nodes = NULL;
    char *reason = NULL;
    json_t *entry = NULL;
    if (!yk_node_lists(job->machine, rank->cpus, &cpus, &numa_nodes) &&
        !yk_plan_reason(job->machine, rank, &reason))
        entry = json_pack("{si ss so ss ss ss? sb sb so sb}", "rank", (int)index, "cpus", cpus,
                          "devices", devices_to_json(job, rank), "reason", reason, "numa_nodes",
                          numa_nodes, "network", rank->network, "pinned", rank->pinned, "local",
                          rank->distance == YK_LOCAL, "ranks_per_device",
                          rank->sharers ? json_integer((json_int_t)rank->sharers) : json_null(),
                          "hidden", rank->hidden);
    free(cpus);
    free(numa_nodes);
    free(reason);
    return entry;
}

static json_t *ranks_to_json(const bind_job *job) {
    json_t *ranks = json_array();
    for (size_t i = 0; i < job->rank_count; i++) {
        if (json_array_append_new(ranks, rank_to_json(job, i))) {
            json_decref(ranks);
            return NULL;
        }
    }
    return ranks;
}

cli_exit bind_print_json(const bind_job *job) {
    const yk_launcher *launcher = &job->launcher;
    return cli_print_json(json_pack("{si so ss? si so}", "format", 1, "local_rank",
                                    launcher->source ? json_integer(launcher->rank) : json_null(),
                                    "local_rank_source", launcher->source, "device_count",
                                    (int)job->machine->site_count, "ranks", ranks_to_json(job)));
}

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "-";
}

/* Prints the devices if asked, and returns their width either way. */
static int show_devices(const json_t *rank, bool print) {
    const json_t *devices = json_object_get(rank, "devices");
    const char *none = json_is_true(json_object_get(rank, "hidden")) ? "hidden" : "host";
    int width = 0;
    for (size_t i = 0; i < YK_MAX(json_array_size(devices), 1); i++) {
        const json_t *device = json_array_get(devices, i);
        const json_t *partition = json_object_get(device, "partition");
        const char *id = json_string_value(json_object_get(device, "id"));
        const char *address = json_string_value(json_object_get(device, "pci_address"));
        char part[16] = "";
        char text[128];
        if (json_is_integer(partition))
            snprintf(part, sizeof part, "/%d", (int)json_integer_value(partition));
        width += snprintf(text, sizeof text, "%s%s%s%s%s%s", i ? " " : "", device ? "" : none,
                          id ? id : "", id && address ? "@" : "", address ? address : "", part);
        if (print)
            fputs(text, stdout);
    }
    return width;
}

cli_exit bind_print_table(const bind_job *job) {
    static const char *const keys[] = {"cpus", "numa_nodes", "network"};
    static const char *const titles[] = {"CPUs", "NUMA", "Network"};
    json_t *ranks = ranks_to_json(job);
    if (!ranks)
        return cli_report(yk_out_of_memory());
    size_t widths[YK_COUNT(keys)];
    int devices_width = (int)strlen("Devices");
    printf("GPUs: %zu. Ranks: %zu.", job->machine->site_count, job->rank_count);
    if (job->launcher.source)
        printf(" This is local rank %d (*), from %s.", job->launcher.rank, job->launcher.source);
    printf("\n\nRank   ");
    for (size_t column = 0; column < YK_COUNT(keys); column++) {
        widths[column] = strlen(titles[column]);
        for (size_t i = 0; i < job->rank_count; i++)
            widths[column] =
                YK_MAX(widths[column], strlen(text_of(json_array_get(ranks, i), keys[column])));
        printf("%-*s", (int)widths[column] + 2, titles[column]);
    }
    for (size_t i = 0; i < job->rank_count; i++)
        devices_width = YK_MAX(devices_width, show_devices(json_array_get(ranks, i), false));
    printf("%-*sReason\n", devices_width + 2, "Devices");
    for (size_t i = 0; i < job->rank_count; i++) {
        const json_t *rank = json_array_get(ranks, i);
        printf("%4zu%c  ", i, job->launcher.source && (int)i == job->launcher.rank ? '*' : ' ');
        for (size_t column = 0; column < YK_COUNT(keys); column++)
            cli_print_text(text_of(rank, keys[column]), (int)widths[column] + 2);
        const int width = show_devices(rank, true);
        printf("%*s%s\n", devices_width + 2 - width, "", text_of(rank, "reason"));
    }
    json_decref(ranks);
    return CLI_SUCCESS;
}
