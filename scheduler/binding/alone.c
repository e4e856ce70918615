/* Planning for a rank that sees no mask but its own. Any choice that depends on that mask collides
 * for some pair of masks, so such a rank has balance or locality for certain, but not both. */
#include "scheduler/binding/plan.h"

#include "core/base/error.h"

#include <stdlib.h>

/* Plans for ranks that lie in equal blocks in CPU order, over the whole machine. */
static yoke_status plan_blocks(const yk_machine *machine, size_t count, size_t per_rank,
                               yk_plan **plan) {
    yk_rank_state *ranks = calloc(count, sizeof *ranks);
    hwloc_cpuset_t *blocks = calloc(count, sizeof(hwloc_cpuset_t));
    int failed = !ranks || !blocks;
    for (size_t i = 0; i < count && !failed; i++) {
        const size_t first = i * machine->core_count / count;
        const size_t end = (i + 1) * machine->core_count / count;
        ranks[i].cpus = blocks[i] = hwloc_bitmap_dup(machine->cores[first]->cpuset);
        ranks[i].pinned = true;
        failed = !blocks[i];
        for (size_t core = first + 1; core < end && !failed; core++)
            failed = hwloc_bitmap_or(blocks[i], blocks[i], machine->cores[core]->cpuset);
    }
    const yoke_status status =
        failed ? yk_out_of_memory() : yk_plan_create(machine, ranks, count, per_rank, plan);
    for (size_t i = 0; blocks && i < count; i++)
        hwloc_bitmap_free(blocks[i]);
    free(blocks);
    free(ranks);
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
    for (size_t i = 0; i < plan->rank_count; i++)
        plan->ranks[i].premise = "if it lies where blocks in CPU order would put it";
    rank->premise = "taking the ranks to lie in blocks in CPU order";
    if (lone->nearest)
        YK_TRY(take_nearest(machine, lone, rank));
    yk_plan_measure(machine, rank);
    return yk_plan_networks(machine, plan);
}

yoke_status yk_plan_alone(const yk_machine *machine, const yk_lone_rank *lone, yk_plan **plan,
                          size_t *own) {
    *own = 0;
    const bool pinned = yk_machine_pins(machine, lone->cpus);
    if (lone->size == 1) {
        const yk_rank_state only = {.cpus = lone->cpus, .pinned = pinned};
        return yk_plan_create(machine, &only, 1, lone->per_rank, plan);
    }
    const size_t per_rank = lone->size ? lone->per_rank : YK_MAX(lone->per_rank, 1);
    const size_t count = lone->size ? lone->size : YK_MAX(machine->site_count / per_rank, 1);
    *own = lone->rank % count;
    YK_TRY(pinned ? plan_blocks(machine, count, per_rank, plan)
                  : yk_plan_create(machine, NULL, count, per_rank, plan));
    yk_rank_plan *rank = &(*plan)->ranks[*own];
    const yoke_status status = pinned ? keep_mask(machine, lone, *plan, rank) : YOKE_SUCCESS;
    if (status) {
        yk_plan_destroy(*plan);
        *plan = NULL;
        return status;
    }
    if (!lone->size && !(pinned && lone->nearest)) {
        rank->premise = "by rank modulo count, because the number of ranks is not known";
        rank->sharers = 0;
    }
    return YOKE_SUCCESS;
}
