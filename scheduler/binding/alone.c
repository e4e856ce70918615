/* Planning for a rank that sees no mask but its own. Any choice that depends on that mask collides
 * for some pair of masks, so such a rank has balance or locality for certain, but not both. */
#include "scheduler/binding/plan.h"

#include "core/base/error.h"

#include <stdlib.h>

/* What a rank takes the node's ranks to be. */
typedef struct guess {
    size_t count;
    yk_rank_state *ranks;
    hwloc_cpuset_t *blocks;
    hwloc_bitmap_t nothing;
} guess;

/* Lays the ranks in equal blocks in CPU order over the job's cores. */
static yoke_status lay_blocks(const yk_machine *machine, const yk_lone_rank *lone, guess *all) {
    hwloc_const_cpuset_t *cores =
        (hwloc_const_cpuset_t *)calloc(machine->core_count, sizeof(hwloc_const_cpuset_t));
    size_t count = 0;
    yoke_status status =
        cores ? yk_job_cores(machine, lone->cpus, cores, &count) : yk_out_of_memory();
    for (size_t i = 0; i < all->count && !status; i++) {
        const size_t first = i * count / all->count;
        all->ranks[i].cpus = all->blocks[i] = hwloc_bitmap_dup(cores[first]);
        int failed = !all->blocks[i];
        for (size_t core = first + 1; core < (i + 1) * count / all->count && !failed; core++)
            failed = hwloc_bitmap_or(all->blocks[i], all->blocks[i], cores[core]);
        status = failed ? yk_out_of_memory() : YOKE_SUCCESS;
    }
    free((void *)cores);
    return status;
}

/* A cpuset may be the job's, or one of several that each hold one rank. Ranks agree on GPUs near it
 * only in the first case, which is certain if the node is far too small for the second. */
static bool cpuset_is_the_job_s(const yk_machine *machine, size_t ranks) {
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(machine->topology);
    return yk_count_cores(machine, allowed) * ranks >= 2 * machine->core_count;
}

static bool is_alike(const yk_lone_rank *lone, size_t rank) {
    return !lone->alike || !lone->size || hwloc_bitmap_isset(lone->alike, (unsigned)rank);
}

static yoke_status plan_guess(const yk_machine *machine, const yk_lone_rank *lone, bool pinned,
                              size_t per_rank, guess *all, yk_plan **plan) {
    if (!all->ranks || !all->blocks || !all->nothing)
        return yk_out_of_memory();
    if (!pinned && !lone->alike && !cpuset_is_the_job_s(machine, all->count))
        return yk_plan_create(machine, NULL, all->count, per_rank, plan);
    for (size_t i = 0; i < all->count; i++)
        all->ranks[i] = (yk_rank_state){.cpus = pinned && lone->masks ? lone->masks[i] : NULL,
                                        .visible = is_alike(lone, i) ? NULL : all->nothing,
                                        .pinned = pinned};
    if (pinned && !lone->masks)
        YK_TRY(lay_blocks(machine, lone, all));
    YK_TRY(yk_plan_create(machine, all->ranks, all->count, per_rank, plan));
    for (size_t i = 0; i < all->count; i++)
        (*plan)->ranks[i].hidden = !is_alike(lone, i);
    return YOKE_SUCCESS;
}

static yoke_status plan_all(const yk_machine *machine, const yk_lone_rank *lone, bool pinned,
                            yk_plan **plan) {
    const bool by_modulo = !lone->size && !lone->alike;
    const size_t per_rank = by_modulo ? YK_MAX(lone->per_rank, 1) : lone->per_rank;
    const size_t count = YK_MAX(by_modulo ? machine->site_count / per_rank : lone->size, 1);
    guess all = {.count = count,
                 .ranks = calloc(count, sizeof(yk_rank_state)),
                 .blocks = (hwloc_cpuset_t *)calloc(count, sizeof(hwloc_cpuset_t)),
                 .nothing = hwloc_bitmap_alloc()};
    const yoke_status status = plan_guess(machine, lone, pinned, per_rank, &all, plan);
    for (size_t i = 0; all.blocks && i < count; i++)
        hwloc_bitmap_free(all.blocks[i]);
    hwloc_bitmap_free(all.nothing);
    free((void *)all.blocks);
    free(all.ranks);
    return status;
}

/* The nearest site that the rank does not hold yet; the `turn`th of them if several are as near. */
static size_t nearest_site(const yk_machine *machine, const yk_rank_plan *rank, size_t turn) {
    const yk_site *ties[YOKE_MAX_BOUND_DEVICES];
    size_t count = 0;
    int64_t least = INT64_MAX;
    for (const yk_site *site = machine->sites; site < machine->sites + machine->site_count;
         site++) {
        const int64_t cost = yk_locality_cost(site, rank->cpus);
        if (cost > least || hwloc_bitmap_isset(rank->sites, (unsigned)site->index))
            continue;
        if (cost < least)
            count = 0;
        least = cost;
        ties[count++] = site;
    }
    yk_sites_sort(ties, count);
    return count ? ties[turn % count]->index : 0;
}

/* Takes as many sites as the balanced plan gave, but the nearest ones. */
static yoke_status take_nearest(const yk_machine *machine, const yk_lone_rank *lone,
                                yk_rank_plan *rank) {
    const size_t wanted = (size_t)hwloc_bitmap_weight(rank->sites);
    hwloc_bitmap_zero(rank->sites);
    for (size_t i = 0; i < wanted; i++) {
        const size_t site = nearest_site(machine, rank, lone->rank * wanted);
        if (hwloc_bitmap_set(rank->sites, (unsigned)site))
            return yk_out_of_memory();
    }
    rank->premise = "by the nearest policy, which does not know what other ranks take";
    rank->sharers = 0;
    return YOKE_SUCCESS;
}

static yoke_status keep_mask(const yk_machine *machine, const yk_lone_rank *lone, yk_plan *plan,
                             yk_rank_plan *rank) {
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(machine->topology);
    if (hwloc_bitmap_and(rank->cpus, lone->cpus, all))
        return yk_out_of_memory();
    if (hwloc_bitmap_iszero(rank->cpus))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "none of this rank's CPUs is in the topology");
    for (size_t i = 0; !lone->masks && i < plan->rank_count; i++)
        plan->ranks[i].premise = "if it lies where blocks in CPU order would put it";
    if (!lone->masks)
        rank->premise = "taking the ranks to lie in blocks in CPU order";
    else if (!hwloc_bitmap_isequal(lone->masks[lone->rank], lone->cpus))
        rank->premise = "taking the ranks to lie where the launcher put them";
    return lone->nearest ? take_nearest(machine, lone, rank) : YOKE_SUCCESS;
}

/* A rank in a cpuset of its own has every CPU that it is allowed, and is pinned all the same. */
static bool is_pinned(const yk_machine *machine, const yk_lone_rank *lone) {
    const bool listed = lone->masks && hwloc_bitmap_isequal(lone->masks[lone->rank], lone->cpus);
    for (size_t i = 0; listed && i < lone->size; i++) {
        if (!hwloc_bitmap_isincluded(lone->masks[i], lone->cpus))
            return true;
    }
    return yk_machine_pins(machine, lone->cpus);
}

static yoke_status settle(const yk_machine *machine, const yk_lone_rank *lone, bool pinned,
                          yk_plan *plan, yk_rank_plan *rank) {
    if (pinned)
        YK_TRY(keep_mask(machine, lone, plan, rank));
    else if (lone->alike)
        YK_TRY(yk_plan_cores_unseen(machine, plan, rank));
    if (!lone->size && !lone->alike && !(pinned && lone->nearest)) {
        rank->premise = "by rank modulo count, because the number of ranks is not known";
        rank->sharers = 0;
    }
    yk_plan_measure(machine, rank);
    return yk_plan_networks(machine, plan);
}

yoke_status yk_plan_alone(const yk_machine *machine, const yk_lone_rank *lone, yk_plan **plan,
                          size_t *own) {
    *own = 0;
    const bool pinned = is_pinned(machine, lone);
    if (lone->size == 1) {
        const yk_rank_state only = {.cpus = lone->cpus, .pinned = pinned};
        return yk_plan_create(machine, &only, 1, lone->per_rank, plan);
    }
    YK_TRY(plan_all(machine, lone, pinned, plan));
    *own = lone->rank % (*plan)->rank_count;
    const yoke_status status = settle(machine, lone, pinned, *plan, &(*plan)->ranks[*own]);
    if (status) {
        yk_plan_destroy(*plan);
        *plan = NULL;
    }
    return status;
}
