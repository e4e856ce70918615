#include "scheduler/binding/launcher.h"

#include "core/base/error.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <yoke/binding.h>

/* Where nothing else tells two launchers apart, the earlier one is more often inside the other. */
typedef enum launcher_kind {
    OWN,
    TORCHRUN,
    FLUX,
    OPEN_MPI,
    MVAPICH,
    HYDRA,
    JSRUN,
    PALS,
    CRAY_PMI,
    SLURM,
    KIND_COUNT
} launcher_kind;

static const struct {
    const char *rank, *size, *job_rank, *job_size, *nodes;
} rows[KIND_COUNT] = {
    [OWN] = {"YOKE_LOCAL_RANK", "YOKE_LOCAL_SIZE"},
    [TORCHRUN] = {"LOCAL_RANK", "LOCAL_WORLD_SIZE", "RANK", "WORLD_SIZE"},
    [FLUX] = {"FLUX_TASK_LOCAL_ID", NULL, "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_NNODES"},
    [OPEN_MPI] = {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
                  "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    [MVAPICH] = {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_RANK",
                 "MV2_COMM_WORLD_SIZE"},
    [HYDRA] = {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE"},
    [JSRUN] = {"JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE", "JSM_NAMESPACE_RANK",
               "JSM_NAMESPACE_SIZE"},
    [PALS] = {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PALS_RANKID"},
    [CRAY_PMI] = {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE", "PMI_RANK", "PMI_SIZE"},
    [SLURM] = {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_PROCID",
               "SLURM_STEP_NUM_TASKS"},
};

/* What one launcher's variables say. */
typedef struct claim {
    launcher_kind kind;
    int rank, size;
    int job_rank, job_size; /* -1 if not known. */
    yk_age age;
} claim;

typedef struct claims {
    claim valid[KIND_COUNT];
    size_t count;
    launcher_kind first_malformed; /* KIND_COUNT if there is none. */
} claims;

/* Leaves `*number` alone if the variable is unset. */
static yoke_status read_number(const yk_environment *from, const char *name, int least, int most,
                               int *number) {
    const char *text = yk_variable_text(from, name);
    if (!text)
        return YOKE_SUCCESS;
    const char *rest = yk_parse_int(text, number);
    if (!rest || *rest || *number < least || *number > most)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%s is \"%.64s\"; it must be a whole number from %d to %d", name, text,
                         least, most);
    return YOKE_SUCCESS;
}

/* Reads "2" or "2(x3)". */
static const char *parse_run(const char *text, int *tasks, int *nodes) {
    *nodes = 1;
    text = yk_parse_int(text, tasks);
    if (!text || strncmp(text, "(x", 2) != 0)
        return text;
    text = yk_parse_int(text + 2, nodes);
    return text && *text == ')' ? yk_skip_spaces(text + 1) : NULL;
}

/* Slurm lists every node's count: "2(x3),1" is 2, 2, 2, 1. */
static yoke_status read_slurm_size(const yk_environment *from, int *size) {
    const char *const list = yk_variable_text(from, rows[SLURM].size);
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
                             rows[SLURM].size, list, YOKE_MAX_LOCAL_RANKS);
        if (node >= first && node < first + nodes)
            *size = tasks;
        first += nodes;
        if (!*text)
            break;
    }
    if (*size == 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "SLURM_NODEID is %d, but %s (\"%.64s\") has no tasks on that node", node,
                         rows[SLURM].size, list);
    return YOKE_SUCCESS;
}

/* A job's batch script or interactive shell has SLURM_LOCALID=0 too, but is in no step of srun. A
 * program that it starts directly has all of the job's GPUs to itself. Its step has no number, or
 * a special one: -5, or the same as 32 bits without a sign. */
static bool is_outside_slurm_steps(const yk_environment *from) {
    if (yk_variable_number(from, rows[SLURM].rank) != 0)
        return false;
    if (yk_variable_text(from, "SLURM_STEP_ID"))
        return yk_variable_number(from, "SLURM_STEP_ID") < 0;
    return yk_variable_text(from, "SLURM_JOB_ID") && !yk_variable_text(from, rows[SLURM].size);
}

/* To PyTorch, -1 means "not distributed". */
static bool is_minus_one(const yk_environment *from, const char *name) {
    const char *text = yk_variable_text(from, name);
    return text && strncmp(text, "-1", 2) == 0 && !*yk_skip_spaces(text + 2);
}

static bool is_present(const yk_environment *from, launcher_kind kind) {
    return yk_variable_text(from, rows[kind].rank) &&
           !(kind == TORCHRUN && is_minus_one(from, rows[kind].rank)) &&
           !(kind == SLURM && is_outside_slurm_steps(from));
}

static yoke_status check_size(const claim *made, const char *size_source) {
    if (made->size && made->rank >= made->size)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is %d, which is not below the %d ranks of %s",
                         rows[made->kind].rank, made->rank, made->size, size_source);
    return YOKE_SUCCESS;
}

static yoke_status read_claim(const yk_environment *from, launcher_kind kind, claim *made) {
    *made = (claim){.kind = kind,
                    .job_rank = yk_variable_number(from, rows[kind].job_rank),
                    .job_size = yk_variable_number(from, rows[kind].job_size)};
    YK_TRY(read_number(from, rows[kind].rank, 0, YOKE_MAX_LOCAL_RANKS - 1, &made->rank));
    if (kind == SLURM)
        YK_TRY(read_slurm_size(from, &made->size));
    else if (kind != TORCHRUN || !is_minus_one(from, rows[kind].size))
        YK_TRY(read_number(from, rows[kind].size, 1, YOKE_MAX_LOCAL_RANKS, &made->size));
    return check_size(made, rows[kind].size);
}

/* A launcher's variables are as young as the youngest: the same launcher may run inside itself. */
static yk_age age_of(const yk_environment *from, const claim *made) {
    const yk_age of_rank = yk_variable_age(from, rows[made->kind].rank);
    const yk_age of_size = made->size ? yk_variable_age(from, rows[made->kind].size) : of_rank;
    return of_size.processes < of_rank.processes ? of_size : of_rank;
}

static void gather_claims(const yk_environment *from, claims *all) {
    *all = (claims){.first_malformed = KIND_COUNT};
    for (launcher_kind kind = OWN + 1; kind < KIND_COUNT; kind++) {
        if (!is_present(from, kind))
            continue;
        if (read_claim(from, kind, &all->valid[all->count]))
            all->first_malformed = YK_MIN(all->first_malformed, kind);
        else
            all->count++;
    }
    for (size_t i = 0; all->count > 1 && i < all->count; i++)
        all->valid[i].age = age_of(from, &all->valid[i]);
}

/* LOCAL_RANK with no size may be a launcher's, but is more often a container's or a script's. */
static bool is_hint(const claim *made) {
    return made->kind == TORCHRUN && !made->size;
}

/* How surely a claim shows that several ranks were started here. An outer launcher mostly starts
 * one process on each node: the inner one's daemon. */
typedef enum evidence { ALONE, HINT_OF_ZERO, MAYBE_ALONE, HINT_OF_SEVERAL, SEVERAL } evidence;

static evidence evidence_of(const claim *made) {
    if (is_hint(made))
        return made->rank ? HINT_OF_SEVERAL : HINT_OF_ZERO;
    if (made->size)
        return made->size > 1 ? SEVERAL : ALONE;
    return made->rank ? SEVERAL : MAYBE_ALONE;
}

/* The process tree decides where it can. It cannot if a daemon passed on another's variables. */
static bool is_inside(const claim *first, const claim *second) {
    const claim *younger = first->age.programs < second->age.programs ? first : second;
    if (first->age.programs != second->age.programs && !is_hint(younger))
        return younger == first;
    if (evidence_of(first) != evidence_of(second))
        return evidence_of(first) > evidence_of(second);
    return first->age.processes < second->age.processes;
}

static bool differ_if_known(int first, int second) {
    return first >= 0 && second >= 0 && first != second;
}

/* Whether `other` counts the same ranks as `chosen`. Any two launchers agree on rank 0, so a size
 * of 1 needs more proof: it would give all the node's GPUs to the first of several ranks. */
static bool counts_the_same_ranks(const claim *chosen, const claim *other) {
    if (other->rank != chosen->rank || differ_if_known(chosen->job_rank, other->job_rank) ||
        differ_if_known(chosen->job_size, other->job_size))
        return false;
    if (!is_hint(chosen) && chosen->age.programs != other->age.programs)
        return false;
    return other->size > 1 || (chosen->job_size > 0 && other->job_size > 0) ||
           (chosen->kind == PALS && other->kind == CRAY_PMI);
}

static int borrow_size(const yk_environment *from, const claims *all, const claim *chosen) {
    const bool one_node =
        chosen->job_size == 1 || yk_variable_number(from, rows[chosen->kind].nodes) == 1;
    if (one_node && chosen->job_size > chosen->rank && chosen->job_size <= YOKE_MAX_LOCAL_RANKS)
        return chosen->job_size;
    for (const claim *other = all->valid; other < all->valid + all->count; other++) {
        if (other->size && counts_the_same_ranks(chosen, other))
            return other->size;
    }
    return 0;
}

/* Leaves OWN as the kind if there is no launcher. */
static yoke_status choose(const yk_environment *from, claims *all, claim *chosen) {
    gather_claims(from, all);
    *chosen = (claim){.kind = OWN, .job_rank = -1};
    for (size_t i = 0; i < all->count; i++) {
        if (i == 0 || is_inside(&all->valid[i], chosen))
            *chosen = all->valid[i];
    }
    const bool in_doubt =
        !all->count || (all->first_malformed < chosen->kind && evidence_of(chosen) != SEVERAL);
    if (all->first_malformed != KIND_COUNT && in_doubt)
        return read_claim(from, all->first_malformed, chosen);
    if (all->count && !chosen->size)
        chosen->size = borrow_size(from, all, chosen);
    return YOKE_SUCCESS;
}

/* The user's rank stands, and takes a missing size from a launcher that agrees on it. */
static yoke_status read_own(const yk_environment *from, claim *own) {
    claims all;
    claim launched;
    YK_TRY(read_claim(from, OWN, own));
    if (!own->size && !choose(from, &all, &launched) && launched.rank == own->rank &&
        launched.size > 1)
        own->size = launched.size;
    return YOKE_SUCCESS;
}

yoke_status yk_launcher_read(const yk_environment *from, yk_launcher *launcher) {
    claims all;
    claim chosen;
    *launcher = (yk_launcher){0};
    if (is_present(from, OWN)) {
        YK_TRY(read_own(from, &chosen));
    } else {
        YK_TRY(choose(from, &all, &chosen));
        if (!all.count)
            return YOKE_SUCCESS;
        if (!yk_variable_text(from, rows[chosen.kind].size) || !chosen.size) {
            YK_TRY(read_number(from, rows[OWN].size, 1, YOKE_MAX_LOCAL_RANKS, &chosen.size));
            YK_TRY(check_size(&chosen, rows[OWN].size));
        }
    }
    *launcher = (yk_launcher){rows[chosen.kind].rank, chosen.rank, chosen.size};
    return YOKE_SUCCESS;
}

/* KIND_COUNT for a source that is no variable. */
static launcher_kind kind_of(const char *source) {
    launcher_kind kind = OWN;
    while (kind < KIND_COUNT && strcmp(source, rows[kind].rank) != 0)
        kind++;
    return kind;
}

/* What would count if `chosen`, an explicit choice, had not been made. */
static yoke_status read_next(const yk_environment *from, const yk_launcher *chosen,
                             yk_launcher *next) {
    if (kind_of(chosen->source) != OWN)
        return yk_launcher_read(from, next);
    claims all;
    claim found;
    YK_TRY(choose(from, &all, &found));
    *next = (yk_launcher){all.count ? rows[found.kind].rank : NULL, found.rank, found.size};
    return YOKE_SUCCESS;
}

bool yk_launcher_disagrees(const yk_environment *from, const yk_launcher *chosen, char *message,
                           size_t size) {
    const launcher_kind kind = kind_of(chosen->source);
    yk_launcher other;
    if (kind != OWN && kind != KIND_COUNT)
        return false;
    if (read_next(from, chosen, &other)) {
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

bool yk_launcher_is(const yk_environment *from, const yk_launcher *chosen,
                    const char *rank_variable) {
    const launcher_kind kind = chosen->source ? kind_of(chosen->source) : KIND_COUNT;
    if (!chosen->source || kind == kind_of(rank_variable))
        return chosen->source != NULL;
    claims all;
    gather_claims(from, &all);
    const claim *asked = NULL;
    const claim *giver = NULL; /* It stays NULL for an explicit rank. */
    for (const claim *each = all.valid; each < all.valid + all.count; each++) {
        asked = each->kind == kind_of(rank_variable) ? each : asked;
        giver = each->kind == kind ? each : giver;
    }
    return asked && asked->size > 1 && asked->rank == chosen->rank && asked->size == chosen->size &&
           (!giver || counts_the_same_ranks(giver, asked));
}

bool yk_launcher_inherits(const yk_environment *from, const yk_launcher *chosen, const char *name) {
    return chosen->source && kind_of(chosen->source) != KIND_COUNT &&
           yk_variable_age(from, name).programs > yk_variable_age(from, chosen->source).programs;
}

int yk_launcher_job_rank(const yk_environment *from) {
    claims all;
    claim chosen;
    if (choose(from, &all, &chosen))
        return -1;
    for (size_t i = 0; chosen.job_rank < 0 && i < all.count; i++) {
        if (counts_the_same_ranks(&chosen, &all.valid[i]))
            chosen.job_rank = all.valid[i].job_rank;
    }
    return chosen.job_rank;
}
