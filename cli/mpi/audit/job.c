/* From the ranks' records to nodes, and the list of their faults. */
#include "cli/mpi/audit/audit.h"

#include "core/base/error.h"
#include "scheduler/binding/plan.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *const audit_kind_names[AUDIT_KIND_COUNT] = {
    [AUDIT_UNBOUND] = "unbound",
    [AUDIT_WRONG_LAUNCHER] = "wrong_launcher",
    [AUDIT_NO_GPU] = "no_gpu",
    [AUDIT_SHARED_GPU] = "shared_gpu",
    [AUDIT_IDLE_GPU] = "idle_gpu",
    [AUDIT_FAR_GPU] = "far_gpu",
    [AUDIT_OVERLAPPING_CORES] = "overlapping_cores",
    [AUDIT_FAR_MEMORY] = "far_memory",
    [AUDIT_ODD_NODE] = "odd_node",
    [AUDIT_ODD_DRIVER] = "odd_driver",
};

static bool is_gpu(const json_t *gpu) {
    return audit_text(gpu, "key") && audit_text(gpu, "name");
}

static bool is_address(const json_t *address) {
    return json_is_string(address);
}

static bool is_trait(const json_t *trait) {
    return json_is_string(json_array_get(trait, 0)) && json_is_string(json_array_get(trait, 1));
}

static yoke_status check_list(const json_t *list, const char *name,
                              bool (*is_item)(const json_t *)) {
    bool sound = !list || json_is_array(list);
    for (size_t i = 0; sound && i < json_array_size(list); i++)
        sound = is_item(json_array_get(list, i));
    return sound ? YOKE_SUCCESS : yoke_fail(YOKE_ERROR_FORMAT, "\"%s\" is malformed", name);
}

static yoke_status read_rank(json_t *record, hwloc_bitmap_t scratch, audit_rank *rank) {
    json_error_t error;
    *rank = (audit_rank){.launcher = audit_text(record, "launcher"),
                         .network = audit_text(record, "network"),
                         .error = audit_text(record, "error"),
                         .memory_local = true};
    if (json_unpack_ex(
            record, &error, 0, "{si ss ss ss ss s?i s?i s?i s?b s?b s?b s?I s?o s?o s?o s?o}",
            "rank", &rank->rank, "node", &rank->node, "cpus", &rank->cpus, "cores", &rank->cores,
            "memory", &rank->memory, "node_id", &rank->node_id, "launcher_size",
            &rank->launcher_size, "allocated_gpus", &rank->allocated_gpus, "pinned", &rank->pinned,
            "memory_local", &rank->memory_local, "expects_gpu", &rank->expects_gpu, "memory_bytes",
            &rank->memory_bytes, "gpus", &rank->gpus, "visible_gpus", &rank->visible_gpus,
            "job_gpus", &rank->job_gpus, "traits", &rank->traits))
        return yoke_fail(YOKE_ERROR_FORMAT, "%s", error.text);
    YK_TRY(check_list(rank->gpus, "gpus", is_gpu));
    YK_TRY(check_list(rank->visible_gpus, "visible_gpus", is_gpu));
    YK_TRY(check_list(rank->job_gpus, "job_gpus", is_address));
    YK_TRY(check_list(rank->traits, "traits", is_trait));
    return *rank->cores ? yk_cpus_parse(rank->cores, scratch) : YOKE_SUCCESS;
}

static int compare_numbers(int first, int second) {
    return (first > second) - (first < second);
}

static int compare_places(const audit_rank *first, const audit_rank *second) {
    const int by_id = compare_numbers(first->node_id, second->node_id);
    return by_id ? by_id : strcmp(first->node, second->node);
}

static int compare_ranks(const void *first, const void *second) {
    const int by_place = compare_places(first, second);
    return by_place ? by_place
                    : compare_numbers(((const audit_rank *)first)->rank,
                                      ((const audit_rank *)second)->rank);
}

static int compare_nodes(const void *first, const void *second) {
    return compare_numbers(((const audit_node *)first)->ranks->rank,
                           ((const audit_node *)second)->ranks->rank);
}

static yoke_status form_nodes(audit_job *job) {
    qsort(job->ranks, job->rank_count, sizeof *job->ranks, compare_ranks);
    for (const audit_rank *rank = job->ranks; rank < job->ranks + job->rank_count; rank++) {
        if (rank == job->ranks || compare_places(rank - 1, rank))
            job->nodes[job->node_count++] = (audit_node){rank->node, rank, 0, json_array()};
        if (++job->nodes[job->node_count - 1].count > YOKE_MAX_LOCAL_RANKS)
            return yoke_fail(YOKE_ERROR_LIMIT, "%s has more than %d ranks", rank->node,
                             YOKE_MAX_LOCAL_RANKS);
    }
    qsort(job->nodes, job->node_count, sizeof *job->nodes, compare_nodes);
    return YOKE_SUCCESS;
}

yoke_status audit_job_read(audit_job *job) {
    job->rank_count = json_array_size(job->records);
    if (!job->rank_count)
        return yoke_fail(YOKE_ERROR_FORMAT, "it has no ranks");
    job->ranks = calloc(job->rank_count, sizeof *job->ranks);
    job->nodes = calloc(job->rank_count, sizeof *job->nodes);
    job->faults = json_object();
    hwloc_bitmap_t scratch = hwloc_bitmap_alloc();
    yoke_status status =
        job->ranks && job->nodes && job->faults && scratch ? YOKE_SUCCESS : yk_out_of_memory();
    for (size_t i = 0; i < job->rank_count && !status; i++)
        status = yk_within(read_rank(json_array_get(job->records, i), scratch, &job->ranks[i]),
                           "entry %zu of \"ranks\"", i);
    hwloc_bitmap_free(scratch);
    return status ? status : form_nodes(job);
}

void audit_job_clear(audit_job *job) {
    for (size_t i = 0; i < job->node_count; i++)
        json_decref(job->nodes[i].messages);
    free(job->nodes);
    free(job->ranks);
    json_decref(job->faults);
    json_decref(job->records);
}

json_t *audit_visible_gpus(const audit_node *node) {
    json_t *all = json_object();
    for (const audit_rank *rank = node->ranks; rank < node->ranks + node->count; rank++) {
        for (size_t i = 0; i < json_array_size(rank->visible_gpus); i++) {
            json_t *gpu = json_array_get(rank->visible_gpus, i);
            cli_json_put(&all, audit_text(gpu, "key"), json_incref(gpu));
        }
    }
    return all;
}

/* It speaks of local ranks, so that it reads the same on every node that has the fault. */
static json_t *word_message(hwloc_const_bitmap_t ranks, const json_t *words) {
    char *list = NULL;
    if (!words || (ranks && hwloc_bitmap_list_asprintf(&list, ranks) < 0))
        return NULL;
    json_t *message =
        ranks ? json_sprintf("local rank%s %s: %s", hwloc_bitmap_weight(ranks) > 1 ? "s" : "", list,
                             json_string_value(words))
              : json_copy((json_t *)words);
    free(list);
    return message;
}

static json_t *find_fault(audit_job *job, const audit_node *node, audit_kind kind,
                          json_t *message) {
    const char *key = json_string_value(message);
    if (key && !json_object_get(job->faults, key))
        json_object_set_new(job->faults, key,
                            json_pack("{ss sO so s[] s[]}", "kind", audit_kind_names[kind],
                                      "message", message, "cure",
                                      audit_cure(kind, node->ranks->launcher), "nodes", "ranks"));
    return json_object_get(job->faults, key);
}

void audit_add_fault(audit_job *job, audit_node *node, audit_kind kind, hwloc_const_bitmap_t ranks,
                     const char *format, ...) {
    if (job->allowed[kind] || (ranks && hwloc_bitmap_iszero(ranks)))
        return;
    va_list arguments;
    va_start(arguments, format);
    json_t *words = json_vsprintf(format, arguments);
    va_end(arguments);
    json_t *message = word_message(ranks, words);
    json_t *fault = find_fault(job, node, kind, message);
    int failed = json_array_append_new(json_object_get(fault, "nodes"), json_string(node->name));
    for (size_t i = 0; i < node->count; i++) {
        if (!ranks || hwloc_bitmap_isset(ranks, (unsigned)i))
            failed |= json_array_append_new(json_object_get(fault, "ranks"),
                                            json_integer(node->ranks[i].rank));
    }
    job->out_of_memory |= json_array_append_new(node->messages, message) || failed;
    json_decref(words);
}
