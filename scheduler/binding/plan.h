/* The planner: a pure function of a machine and its ranks' CPU masks. */
#ifndef YK_PLAN_H
#define YK_PLAN_H

#include "scheduler/binding/machine.h"

typedef struct yk_rank_state {
    hwloc_const_cpuset_t cpus;    /* NULL is every CPU that the topology allows. */
    hwloc_const_bitmap_t visible; /* The sites that it sees; NULL is all. */
    bool pinned;                  /* See yk_machine_pins. */
} yk_rank_state;

typedef struct yk_rank_plan {
    hwloc_bitmap_t sites; /* Empty if it runs on the host. */
    hwloc_cpuset_t cpus;
    bool pinned;
    bool shares_cores;    /* Unpinned, and there were too few. */
    bool hidden;          /* It sees other GPUs than the rank that made the plan. */
    bool sharing_assumed; /* Other ranks may see its GPUs, or others. */
    yk_distance distance; /* To the farthest of its sites. */
    size_t sharers;       /* Ranks on the most shared of its sites; 0 if that is not known. */
    const char *network;  /* Belongs to the topology; may be NULL. */
    const char *premise;  /* What had to be assumed of the other ranks; may be NULL. */
} yk_rank_plan;

typedef struct yk_plan {
    size_t rank_count;
    yk_rank_plan ranks[];
} yk_plan;

/* Plans for ranks whose masks are all known. `ranks` may be NULL if none is pinned. With
 * `per_rank` 0 every site is given out. */
yoke_status yk_plan_create(const yk_machine *machine, const yk_rank_state *ranks, size_t count,
                           size_t per_rank, yk_plan **plan);

/* A rank that knows only what its launcher tells it. */
typedef struct yk_lone_rank {
    size_t rank;
    size_t size; /* 0 if it is not known. */
    hwloc_const_cpuset_t cpus;
    bool nearest;
    size_t per_rank;
    hwloc_const_bitmap_t alike;  /* The only ranks that see its sites; NULL is all. */
    const hwloc_cpuset_t *masks; /* `size` of them, if the launcher tells; else NULL. */
} yk_lone_rank;

/* Plans for such a rank. Its part is (*plan)->ranks[*own]; the others are guesses. */
yoke_status yk_plan_alone(const yk_machine *machine, const yk_lone_rank *lone, yk_plan **plan,
                          size_t *own);

void yk_plan_destroy(yk_plan *plan);

/* Why the rank got what it did, in words, in memory from malloc. */
yoke_status yk_plan_reason(const yk_machine *machine, const yk_rank_plan *rank, char **reason);

/* What to tell a rank that planned alone and would have been nearer to another site; else NULL. */
const char *yk_plan_advice(const yk_machine *machine, const yk_rank_plan *rank);

/* Fails, saying which, if two ranks share a site. */
yoke_status yk_plan_check_exclusive(const yk_machine *machine, const yk_plan *plan);

/* What the planner minimises: the mean over the CPUs of a weight for their distance. */
int64_t yk_locality_cost(const yk_site *site, hwloc_const_cpuset_t cpus);

/* Orders by PCI address and partition; sites without an address come last. */
int yk_site_compare(const yk_site *first, const yk_site *second);
void yk_sites_sort(const yk_site **sites, size_t count);

/* The cores that have any of these CPUs. */
size_t yk_count_cores(const yk_machine *machine, hwloc_const_cpuset_t cpus);

/* The cards that ranks may be given. */
yoke_status yk_count_network_cards(const yk_machine *machine, size_t *count);

/* The planner's steps, which only it calls. */

/* Marks in `wanted`, a row for each rank, the sites that unpinned ranks would take in order. */
void yk_plan_in_order(const yk_machine *machine, size_t rank_count, size_t per_rank, bool *wanted);

/* Gives the unpinned ranks whole cores out of `available`, near their sites. */
yoke_status yk_plan_cores(const yk_machine *machine, hwloc_const_cpuset_t available, yk_plan *plan);

/* Gives an unpinned rank cores that the ranks with hidden GPUs, which plan alike, do not take. */
yoke_status yk_plan_cores_unseen(const yk_machine *machine, yk_plan *plan, yk_rank_plan *own);

/* The cores over which the job's pinned ranks lie, at least one. `cores` has room for all. */
yoke_status yk_job_cores(const yk_machine *machine, hwloc_const_cpuset_t own,
                         hwloc_const_cpuset_t *cores, size_t *count);

yoke_status yk_plan_networks(const yk_machine *machine, yk_plan *plan);

/* Sets the rank's `distance` from its sites and CPUs. */
void yk_plan_measure(const yk_machine *machine, yk_rank_plan *rank);

#define YK_EACH_BIT(bit, bitmap)                                                                   \
    for (int(bit) = hwloc_bitmap_first(bitmap); (bit) >= 0; (bit) = hwloc_bitmap_next(bitmap, bit))

#endif
