/* Nodes that differ from most. A trait is a name and a value that should be the same everywhere. */
#include "cli/mpi/audit/audit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A tally is an object from each trait's name to an object from its values to their votes. */
static void vote(audit_job *job, json_t *tally, const char *name, const char *value) {
    if (name && !json_object_get(tally, name))
        json_object_set_new(tally, name, json_object());
    json_t *votes = json_object_get(tally, name);
    const json_int_t so_far = json_integer_value(json_object_get(votes, value));
    job->out_of_memory |= json_object_set_new(votes, value, json_integer(so_far + 1)) != 0;
}

/* Of equally common values, the first that was met. */
static const char *most_common(json_t *votes) {
    const char *best = NULL;
    const char *value = NULL;
    json_t *count = NULL;
    json_object_foreach (votes, value, count) {
        if (!best || json_integer_value(count) > json_integer_value(json_object_get(votes, best)))
            best = value;
    }
    return best;
}

static int compare_sizes(const void *first, const void *second) {
    return (*(const double *)first > *(const double *)second) -
           (*(const double *)first < *(const double *)second);
}

static double median_memory(audit_job *job) {
    double *sizes = calloc(job->node_count, sizeof *sizes);
    job->out_of_memory |= !sizes;
    if (!sizes)
        return 0;
    for (size_t i = 0; i < job->node_count; i++)
        sizes[i] = (double)job->nodes[i].ranks->memory_bytes;
    qsort(sizes, job->node_count, sizeof *sizes, compare_sizes);
    const double median = sizes[job->node_count / 2];
    free(sizes);
    return median;
}

/* Equal nodes' kernels keep slightly different amounts for themselves; one module of 32 is 3%. */
static void find_odd_memory(audit_job *job) {
    const double usual = median_memory(job);
    for (audit_node *node = job->nodes; node < job->nodes + job->node_count; node++) {
        const double own = (double)node->ranks->memory_bytes;
        if (own > 0 && fabs(own - usual) > 0.02 * usual)
            audit_add_fault(job, node, AUDIT_ODD_NODE, NULL,
                            "its memory is %.1f GiB, but %.1f GiB on most nodes", own / 0x1p30,
                            usual / 0x1p30);
    }
}

/* A node with fewer ranks may rightly have been given fewer GPUs, so the name has their number. */
static void count_gpus(audit_job *job, const audit_node *node, json_t *tally) {
    json_t *visible = audit_visible_gpus(node);
    char name[64];
    char value[24];
    snprintf(name, sizeof name, "number of GPUs for %zu rank%s", node->count,
             node->count == 1 ? "" : "s");
    snprintf(value, sizeof value, "%zu", json_object_size(visible));
    job->out_of_memory |= !visible;
    vote(job, tally, name, value);
    json_decref(visible);
}

static void count_traits(audit_job *job, const audit_node *node, json_t *tally) {
    for (const audit_rank *rank = node->ranks; rank < node->ranks + node->count; rank++) {
        for (size_t i = 0; i < json_array_size(rank->traits); i++) {
            const json_t *trait = json_array_get(rank->traits, i);
            vote(job, tally, json_string_value(json_array_get(trait, 0)),
                 json_string_value(json_array_get(trait, 1)));
        }
    }
    count_gpus(job, node, tally);
}

/* `usual` is an object from each trait's name to its most common value. */
static void compare_node(audit_job *job, audit_node *node, const json_t *usual) {
    json_t *own = json_object();
    const char *name = NULL;
    json_t *votes = NULL;
    count_traits(job, node, own);
    json_object_foreach (own, name, votes) {
        const char *expected = audit_text(usual, name);
        const char *value = NULL;
        json_t *count = NULL;
        json_object_foreach (votes, value, count) {
            if (expected && strcmp(value, expected) != 0)
                audit_add_fault(job, node,
                                strcmp(name, "driver") == 0 ? AUDIT_ODD_DRIVER : AUDIT_ODD_NODE,
                                NULL, "its %s is %s, but %s elsewhere", name, value, expected);
        }
    }
    json_decref(own);
}

void audit_find_oddities(audit_job *job) {
    json_t *tally = json_object();
    json_t *usual = json_object();
    const char *name = NULL;
    json_t *votes = NULL;
    for (size_t i = 0; i < job->node_count; i++)
        count_traits(job, &job->nodes[i], tally);
    json_object_foreach (tally, name, votes) {
        cli_json_put(&usual, name, json_string(most_common(votes)));
    }
    job->out_of_memory |= !usual;
    for (size_t i = 0; i < job->node_count; i++)
        compare_node(job, &job->nodes[i], usual);
    find_odd_memory(job);
    json_decref(tally);
    json_decref(usual);
}
