#include "scheduler/binding/launcher.h"

#include "core/base/error.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/binding.h>

typedef struct launcher_row {
    const char *rank, *size, *job_rank;
} launcher_row;

/* Slurm is last, because a batch script's SLURM_LOCALID=0 leaks into the ranks of mpirun. */
static const launcher_row rows[] = {
    {"YOKE_LOCAL_RANK", "YOKE_LOCAL_SIZE", NULL},
    {"LOCAL_RANK", "LOCAL_WORLD_SIZE", "RANK"},
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_RANK"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_RANK"},
    {"JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE", "JSM_NAMESPACE_RANK"},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PALS_RANKID"},
    {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE", "PMI_RANK"},
    {"FLUX_TASK_LOCAL_ID", NULL, "FLUX_TASK_RANK"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_PROCID"},
};
static const launcher_row *const own_row = &rows[0];
static const launcher_row *const slurm_row = &rows[YK_COUNT(rows) - 1];

typedef struct variables {
    yk_lookup lookup;
    void *data;
} variables;

const char *yk_lookup_environment(const char *name, void *data) {
    (void)data;
    return secure_getenv(name);
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* NULL if the variable is unset or blank. */
static const char *value_of(variables from, const char *name) {
    const char *text = name ? from.lookup(name, from.data) : NULL;
    return text && *skip_spaces(text) ? skip_spaces(text) : NULL;
}

/* Returns what follows the number, or NULL if there is none that fits an int. */
static const char *parse_number(const char *text, int *number) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *rest = NULL;
    const unsigned long long value = strtoull(text, &rest, 10);
    if (value > INT_MAX)
        return NULL;
    *number = (int)value;
    return skip_spaces(rest);
}

/* Leaves `*number` alone if the variable is unset. */
static yoke_status read_number(variables from, const char *name, int least, int most, int *number) {
    const char *text = value_of(from, name);
    if (!text)
        return YOKE_SUCCESS;
    const char *rest = parse_number(text, number);
    if (!rest || *rest || *number < least || *number > most)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%s is \"%.64s\"; it must be a whole number from %d to %d", name, text,
                         least, most);
    return YOKE_SUCCESS;
}

/* Reads "2" or "2(x3)". */
static const char *parse_run(const char *text, int *tasks, int *nodes) {
    *nodes = 1;
    text = parse_number(text, tasks);
    if (!text || strncmp(text, "(x", 2) != 0)
        return text;
    text = parse_number(text + 2, nodes);
    return text && *text == ')' ? skip_spaces(text + 1) : NULL;
}

/* Slurm lists every node's count: "2(x3),1" is 2, 2, 2, 1. */
static yoke_status read_slurm_size(variables from, int *size) {
    const char *const list = value_of(from, slurm_row->size);
    int node = -1;
    if (list)
        YK_TRY(read_number(from, "SLURM_NODEID", 0, INT_MAX, &node));
    if (node < 0)
        return YOKE_SUCCESS;
    int64_t first = 0;
    for (const char *text = list;; text++) {
        int tasks = 0;
        int nodes = 0;
        text = parse_run(text, &tasks, &nodes);
        if (!text || (*text && *text != ',') || tasks > YOKE_MAX_LOCAL_RANKS)
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "%s is \"%.64s\"; it must be counts of at most %d, such as 2(x3),1",
                             slurm_row->size, list, YOKE_MAX_LOCAL_RANKS);
        if (node >= first && node < first + nodes)
            *size = tasks;
        first += nodes;
        if (!*text)
            break;
    }
    if (*size == 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "SLURM_NODEID is %d, but %s (\"%.64s\") has no tasks on that node", node,
                         slurm_row->size, list);
    return YOKE_SUCCESS;
}

static yoke_status read_row(variables from, const launcher_row *row, yk_launcher *launcher) {
    yk_launcher found = {.source = row->rank};
    YK_TRY(read_number(from, row->rank, 0, YOKE_MAX_LOCAL_RANKS - 1, &found.rank));
    if (row == slurm_row)
        YK_TRY(read_slurm_size(from, &found.size));
    else
        YK_TRY(read_number(from, row->size, 1, YOKE_MAX_LOCAL_RANKS, &found.size));
    const char *size_source = row->size;
    if (found.size == 0) { /* The user may supply what the launcher leaves out. */
        size_source = own_row->size;
        YK_TRY(read_number(from, size_source, 1, YOKE_MAX_LOCAL_RANKS, &found.size));
    }
    if (found.size && found.rank >= found.size)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is %d, which is not below the %d ranks of %s",
                         row->rank, found.rank, found.size, size_source);
    *launcher = found;
    return YOKE_SUCCESS;
}

/* A job's batch script or interactive shell has SLURM_LOCALID=0 too, but is in no step of srun. A
 * program that it starts directly has all of the job's GPUs to itself. */
static bool is_outside_slurm_steps(variables from) {
    const char *rank = value_of(from, slurm_row->rank);
    return rank && strcmp(rank, "0") == 0 && value_of(from, "SLURM_JOB_ID") &&
           !value_of(from, "SLURM_STEP_ID") && !value_of(from, slurm_row->size);
}

static yoke_status read_from(variables from, const launcher_row *first, yk_launcher *launcher) {
    *launcher = (yk_launcher){0};
    for (const launcher_row *row = first; row <= slurm_row; row++) {
        if (value_of(from, row->rank) && !(row == slurm_row && is_outside_slurm_steps(from)))
            return read_row(from, row, launcher);
    }
    return YOKE_SUCCESS;
}

yoke_status yk_launcher_read(yk_lookup lookup, void *data, yk_launcher *launcher) {
    return read_from((variables){lookup, data}, own_row, launcher);
}

bool yk_launcher_disagrees(yk_lookup lookup, void *data, const yk_launcher *chosen, char *message,
                           size_t size) {
    const launcher_row *first = own_row;
    for (const launcher_row *row = own_row; chosen->source && row <= slurm_row; row++) {
        if (strcmp(chosen->source, row->rank) != 0)
            continue;
        if (row != own_row)
            return false;
        first = own_row + 1;
    }
    yk_launcher other;
    if (read_from((variables){lookup, data}, first, &other)) {
        snprintf(message, size, "%s is used, and the launcher is ignored: %s", chosen->source,
                 yoke_last_error());
        return true;
    }
    const bool sizes_differ = other.size && chosen->size && other.size != chosen->size;
    if (!other.source || (other.rank == chosen->rank && !sizes_differ))
        return false;
    if (sizes_differ)
        snprintf(message, size, "%s makes this local rank %d of %d, but %s says %d of %d",
                 chosen->source, chosen->rank, chosen->size, other.source, other.rank, other.size);
    else
        snprintf(message, size, "%s makes this local rank %d, but %s says %d", chosen->source,
                 chosen->rank, other.source, other.rank);
    return true;
}

int yk_launcher_job_rank(yk_lookup lookup, void *data) {
    const variables from = {lookup, data};
    for (const launcher_row *row = own_row; row <= slurm_row; row++) {
        const char *text = value_of(from, row->job_rank);
        int rank = 0;
        if (text && value_of(from, row->rank) && (text = parse_number(text, &rank)) && !*text)
            return rank;
    }
    return -1;
}
