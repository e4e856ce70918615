/* The faults that show within one node. */
#include "cli/mpi/audit/audit.h"

#include "core/base/error.h"
#include "scheduler/binding/machine.h"

#include <stdlib.h>
#include <string.h>

typedef struct search {
    audit_job *job;
    audit_node *node;
    bool any_gpu;         /* Some rank of the job has one. */
    hwloc_bitmap_t ranks; /* Those at fault. */
    hwloc_bitmap_t cores, taken, twice;
} search;

static void blame(search *state, size_t rank) {
    state->job->out_of_memory |= hwloc_bitmap_set(state->ranks, (unsigned)rank) != 0;
}

static void report(search *state, audit_kind kind, const char *words) {
    audit_add_fault(state->job, state->node, kind, state->ranks, "%s", words);
    hwloc_bitmap_zero(state->ranks);
}

/* Returns whether there are any. What such ranks would have taken is not known. */
static bool find_unbound(search *state) {
    const audit_node *node = state->node;
    const char *first_error = NULL;
    for (size_t i = 0; i < node->count; i++) {
        if (node->ranks[i].error)
            blame(state, i);
        first_error = first_error ? first_error : node->ranks[i].error;
    }
    report(state, AUDIT_UNBOUND, first_error ? first_error : "");
    return first_error != NULL;
}

/* Under another MPI's launcher, each process is a job of one rank. */
static void find_wrong_launcher(search *state) {
    const audit_rank *first = state->node->ranks;
    if (state->job->rank_count == 1 && first->launcher_size > 1)
        audit_add_fault(state->job, state->node, AUDIT_WRONG_LAUNCHER, NULL,
                        "the launcher started %d ranks on the node, but MPI's job has one",
                        first->launcher_size);
}

static void find_ranks_without_gpu(search *state) {
    for (size_t i = 0; i < state->node->count; i++) {
        const audit_rank *rank = &state->node->ranks[i];
        if (!rank->error && !json_array_size(rank->gpus) && (state->any_gpu || rank->expects_gpu))
            blame(state, i);
    }
    report(state, AUDIT_NO_GPU,
           state->any_gpu ? "no GPU, although other ranks have one"
                          : "no GPU, although the PCI bus has one");
}

/* An object from each taken GPU's key to its name and then its local ranks. */
static json_t *list_users(const audit_node *node) {
    json_t *users = json_object();
    for (size_t rank = 0; rank < node->count; rank++) {
        for (size_t i = 0; i < json_array_size(node->ranks[rank].gpus); i++) {
            const json_t *gpu = json_array_get(node->ranks[rank].gpus, i);
            const char *key = audit_text(gpu, "key");
            if (!json_object_get(users, key))
                cli_json_put(&users, key, json_pack("[s]", audit_text(gpu, "name")));
            if (json_array_append_new(json_object_get(users, key),
                                      json_integer((json_int_t)rank))) {
                json_decref(users);
                return NULL;
            }
        }
    }
    return users;
}

static void find_shared_gpus(search *state, json_t *users) {
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (users, key, list) {
        if (json_array_size(list) - 1 <= state->job->ranks_per_gpu)
            continue;
        for (size_t i = 1; i < json_array_size(list); i++)
            blame(state, (size_t)json_integer_value(json_array_get(list, i)));
        audit_add_fault(state->job, state->node, AUDIT_SHARED_GPU, state->ranks,
                        "they share GPU %s", json_string_value(json_array_get(list, 0)));
        hwloc_bitmap_zero(state->ranks);
    }
}

/* `addresses` has those of the visible GPUs as keys. */
static void find_unseen_gpus(search *state, const json_t *addresses, size_t visible) {
    const audit_rank *first = state->node->ranks;
    size_t named = 0;
    for (size_t i = 0; i < json_array_size(first->job_gpus); i++) {
        const char *address = json_string_value(json_array_get(first->job_gpus, i));
        if (json_object_get(addresses, address))
            continue;
        audit_add_fault(state->job, state->node, AUDIT_IDLE_GPU, NULL,
                        "GPU %s is idle: no rank sees it", address);
        named++;
    }
    if (!named && first->allocated_gpus > 0 && (size_t)first->allocated_gpus > visible)
        audit_add_fault(state->job, state->node, AUDIT_IDLE_GPU, NULL,
                        "the job has %d GPUs on the node, but its ranks see only %zu",
                        first->allocated_gpus, visible);
}

static void find_idle_gpus(search *state, const json_t *users) {
    json_t *visible = audit_visible_gpus(state->node);
    json_t *addresses = json_object();
    const char *key = NULL;
    json_t *gpu = NULL;
    json_object_foreach (visible, key, gpu) {
        if (audit_text(gpu, "pci_address"))
            cli_json_put(&addresses, audit_text(gpu, "pci_address"), json_true());
        if (!json_object_get(users, key))
            audit_add_fault(state->job, state->node, AUDIT_IDLE_GPU, NULL,
                            "GPU %s is idle: no rank takes it", audit_text(gpu, "name"));
    }
    find_unseen_gpus(state, addresses, json_object_size(visible));
    state->job->out_of_memory |= !visible || !addresses;
    json_decref(visible);
    json_decref(addresses);
}

static void find_far_gpus_and_memory(search *state) {
    const audit_node *node = state->node;
    for (size_t rank = 0; rank < node->count; rank++) {
        for (size_t i = 0; i < json_array_size(node->ranks[rank].gpus); i++) {
            if (json_is_false(json_object_get(json_array_get(node->ranks[rank].gpus, i), "local")))
                blame(state, rank);
        }
    }
    report(state, AUDIT_FAR_GPU, "the GPU is far from the CPUs, on another NUMA node");
    for (size_t rank = 0; rank < node->count; rank++) {
        if (!node->ranks[rank].memory_local)
            blame(state, rank);
    }
    report(state, AUDIT_FAR_MEMORY, "memory is bound to NUMA nodes that are far from the CPUs");
}

static void read_cores(search *state, const audit_rank *rank) {
    hwloc_bitmap_zero(state->cores);
    state->job->out_of_memory |= *rank->cores && yk_cpus_parse(rank->cores, state->cores);
}

/* Two threads of one core count as that core. */
static void find_overlapping_cores(search *state) {
    const audit_node *node = state->node;
    int failed = 0;
    hwloc_bitmap_zero(state->taken);
    hwloc_bitmap_zero(state->twice);
    for (size_t i = 0; i < node->count; i++) {
        read_cores(state, &node->ranks[i]);
        failed |= hwloc_bitmap_and(state->ranks, state->cores, state->taken) ||
                  hwloc_bitmap_or(state->twice, state->twice, state->ranks) ||
                  hwloc_bitmap_or(state->taken, state->taken, state->cores);
    }
    hwloc_bitmap_zero(state->ranks);
    bool pinned = false;
    for (size_t i = 0; i < node->count; i++) {
        read_cores(state, &node->ranks[i]);
        if (hwloc_bitmap_intersects(state->cores, state->twice)) {
            blame(state, i);
            pinned |= node->ranks[i].pinned != 0;
        }
    }
    char *list = NULL;
    state->job->out_of_memory |= failed || hwloc_bitmap_list_asprintf(&list, state->twice) < 0;
    audit_add_fault(state->job, state->node, AUDIT_OVERLAPPING_CORES, state->ranks,
                    "they %soverlap on core%s %s", pinned ? "" : "are not pinned, so they ",
                    hwloc_bitmap_weight(state->twice) > 1 ? "s" : "", list ? list : "");
    hwloc_bitmap_zero(state->ranks);
    free(list);
}

static void examine_node(search *state) {
    json_t *users = list_users(state->node);
    state->job->out_of_memory |= !users;
    const bool unbound = find_unbound(state);
    find_wrong_launcher(state);
    find_ranks_without_gpu(state);
    find_shared_gpus(state, users);
    if (!unbound)
        find_idle_gpus(state, users);
    find_far_gpus_and_memory(state);
    find_overlapping_cores(state);
    json_decref(users);
}

void audit_find_faults(audit_job *job) {
    search state = {.job = job};
    hwloc_bitmap_t *sets[] = {&state.ranks, &state.cores, &state.taken, &state.twice};
    for (size_t i = 0; i < YK_COUNT(sets); i++) {
        *sets[i] = hwloc_bitmap_alloc();
        job->out_of_memory |= !*sets[i];
    }
    for (size_t i = 0; i < job->rank_count; i++)
        state.any_gpu |= json_array_size(job->ranks[i].gpus) > 0;
    for (state.node = job->nodes; state.node < job->nodes + job->node_count && !job->out_of_memory;
         state.node++)
        examine_node(&state);
    for (size_t i = 0; i < YK_COUNT(sets); i++)
        hwloc_bitmap_free(*sets[i]);
}
