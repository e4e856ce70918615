#include "scheduler/binding/plan.h"

#include "core/base/error.h"
#include "scheduler/binding/matching.h"

#include <stdlib.h>
#include <string.h>

/* A cost is locality, in units larger than a preference that only breaks ties. */
enum { LOCALITY_UNIT = 1 << 30, LOCALITY_STEPS = 120 };

static const int64_t weights[YK_DISTANCE_COUNT] = {0, 1, 4, 8};

int64_t yk_locality_cost(const yk_site *site, hwloc_const_cpuset_t cpus) {
    const yk_distance farthest = yk_site_distance(site, cpus);
    if (farthest == YK_LOCAL || !hwloc_bitmap_intersects(cpus, site->within[farthest - 1]))
        return weights[farthest] * LOCALITY_STEPS;
    int64_t sum = 0;
    int64_t count = 0;
    YK_EACH_BIT(cpu, cpus) {
        yk_distance distance = YK_LOCAL;
        while (distance < YK_REMOTE && !hwloc_bitmap_isset(site->within[distance], (unsigned)cpu))
            distance++;
        sum += weights[distance];
        count++;
    }
    return (sum * LOCALITY_STEPS + count - 1) / YK_MAX(count, 1);
}

void yk_plan_destroy(yk_plan *plan) {
    for (size_t i = 0; plan && i < plan->rank_count; i++) {
        hwloc_bitmap_free(plan->ranks[i].sites);
        hwloc_bitmap_free(plan->ranks[i].cpus);
    }
    free(plan);
}

/* Copies the masks, and finds which ranks are pinned. */
static yoke_status take_masks(const yk_machine *machine, const yk_rank_state *ranks,
                              yk_plan *plan) {
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(machine->topology);
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(machine->topology);
    for (size_t i = 0; i < plan->rank_count; i++) {
        yk_rank_plan *rank = &plan->ranks[i];
        rank->sites = hwloc_bitmap_alloc();
        rank->cpus = hwloc_bitmap_dup(ranks && ranks[i].cpus ? ranks[i].cpus : allowed);
        if (!rank->sites || !rank->cpus || hwloc_bitmap_and(rank->cpus, rank->cpus, all))
            return yk_out_of_memory();
        if (hwloc_bitmap_iszero(rank->cpus))
            return yoke_fail(YOKE_ERROR_ARGUMENT, "none of rank %zu's CPUs is in the topology", i);
    }
    /* A rank in a cpuset of its own has every CPU that it is allowed, and is pinned all the same.
     */
    for (size_t i = 0; ranks && i < plan->rank_count; i++) {
        yk_rank_plan *rank = &plan->ranks[i];
        rank->pinned = ranks[i].pinned;
        for (size_t other = 0; other < plan->rank_count && !rank->pinned; other++)
            rank->pinned = !hwloc_bitmap_isincluded(plan->ranks[other].cpus, rank->cpus);
    }
    return YOKE_SUCCESS;
}

static size_t first_core(const yk_machine *machine, hwloc_const_cpuset_t cpus) {
    size_t core = 0;
    while (core < machine->core_count &&
           !hwloc_bitmap_intersects(machine->cores[core]->cpuset, cpus))
        core++;
    return core;
}

/* Places ranks and sites along one line in CPU order, four steps to a site. Preferring neighbours
 * on it makes ranks take equally near sites in order, and spread over cards before tiles. */
static void line_up(const yk_machine *machine, const yk_plan *plan, size_t *keys,
                    int64_t *rank_places, int64_t *site_places) {
    const size_t sites = machine->site_count;
    for (size_t i = 0; i < sites; i++)
        keys[i] = first_core(machine, machine->sites[i].within[YK_LOCAL]);
    for (size_t i = 0; i < sites; i++) {
        site_places[i] = 2;
        for (size_t j = 0; j < sites; j++) {
            if (keys[j] < keys[i] ||
                (keys[j] == keys[i] && yk_site_compare(&machine->sites[j], &machine->sites[i]) < 0))
                site_places[i] += 4;
        }
    }
    for (size_t i = 0; i < plan->rank_count; i++)
        keys[i] = first_core(machine, plan->ranks[i].cpus);
    for (size_t i = 0; i < plan->rank_count; i++) {
        size_t before = 0;
        for (size_t j = 0; j < plan->rank_count; j++)
            before += keys[j] < keys[i] || (keys[j] == keys[i] && j < i);
        rank_places[i] = (int64_t)((4 * before + 2) * sites / plan->rank_count);
    }
}

static int64_t cost_of(const yk_site *site, const yk_rank_state *state, const yk_rank_plan *rank,
                       bool wanted, int64_t gap) {
    if (!state)
        return !wanted;
    if (state->visible && !hwloc_bitmap_isset(state->visible, (unsigned)site->index))
        return YK_HIDDEN;
    if (rank->pinned)
        return yk_locality_cost(site, rank->cpus) * LOCALITY_UNIT + gap * gap;
    const int64_t nearest = weights[yk_site_least_distance(site, rank->cpus)] * LOCALITY_STEPS;
    return nearest * LOCALITY_UNIT + !wanted;
}

static bool sees_nothing(const yk_rank_state *ranks, size_t rank) {
    return ranks && ranks[rank].visible && hwloc_bitmap_iszero(ranks[rank].visible);
}

/* Ranks that see no site take no turn. */
static void mark_wanted(const yk_machine *machine, const yk_rank_state *ranks, size_t count,
                        size_t per_rank, bool *wanted) {
    const size_t sites = machine->site_count;
    size_t takers = 0;
    for (size_t rank = 0; rank < count; rank++)
        takers += !sees_nothing(ranks, rank);
    if (takers)
        yk_plan_in_order(machine, takers, per_rank, wanted);
    for (size_t rank = count; rank-- > 0;) {
        if (!sees_nothing(ranks, rank))
            memmove(wanted + rank * sites, wanted + --takers * sites, sites);
    }
}

static yoke_status price(const yk_machine *machine, const yk_rank_state *ranks, size_t per_rank,
                         const yk_plan *plan, int64_t *cost) {
    const size_t sites = machine->site_count;
    int64_t site_places[YOKE_MAX_BOUND_DEVICES];
    int64_t *rank_places = calloc(plan->rank_count, sizeof *rank_places);
    size_t *keys = calloc(plan->rank_count + sites, sizeof *keys);
    bool *wanted = calloc(plan->rank_count, sites);
    const bool allocated = rank_places && keys && wanted;
    if (allocated) {
        line_up(machine, plan, keys, rank_places, site_places);
        mark_wanted(machine, ranks, plan->rank_count, per_rank, wanted);
    }
    for (size_t cell = 0; allocated && cell < plan->rank_count * sites; cell++) {
        const size_t rank = cell / sites;
        const size_t site = cell % sites;
        const yk_rank_state *state = ranks ? &ranks[rank] : NULL;
        cost[cell] = cost_of(&machine->sites[site], state, &plan->ranks[rank], wanted[cell],
                             rank_places[rank] - site_places[site]);
    }
    free(rank_places);
    free(keys);
    free(wanted);
    return allocated ? YOKE_SUCCESS : yk_out_of_memory();
}

static yoke_status record_sites(const yk_matching *matching, size_t per_rank, yk_plan *plan) {
    const size_t sites = matching->device_count;
    size_t loads[YOKE_MAX_BOUND_DEVICES] = {0};
    for (size_t cell = 0; cell < plan->rank_count * sites; cell++) {
        loads[cell % sites] += matching->holds[cell];
        if (matching->holds[cell] &&
            hwloc_bitmap_set(plan->ranks[cell / sites].sites, (unsigned)(cell % sites)))
            return yk_out_of_memory();
    }
    for (size_t i = 0; i < plan->rank_count; i++) {
        yk_rank_plan *rank = &plan->ranks[i];
        const size_t count = (size_t)hwloc_bitmap_weight(rank->sites);
        if (count && count < per_rank)
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "each rank is to have %zu devices, but rank %zu sees only %zu",
                             per_rank, i, count);
        YK_EACH_BIT(site, rank->sites) {
            rank->sharers = YK_MAX(rank->sharers, loads[site]);
        }
    }
    return YOKE_SUCCESS;
}

static yoke_status plan_sites(const yk_machine *machine, const yk_rank_state *ranks,
                              size_t per_rank, yk_plan *plan) {
    if (!machine->site_count)
        return YOKE_SUCCESS;
    if (per_rank > machine->site_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "each rank is to have %zu devices, but there are only %zu", per_rank,
                         machine->site_count);
    int64_t *cost = calloc(plan->rank_count * machine->site_count, sizeof *cost);
    bool *holds = calloc(plan->rank_count, machine->site_count);
    const yk_matching matching = {plan->rank_count, machine->site_count, cost, holds};
    yoke_status status =
        cost && holds ? price(machine, ranks, per_rank, plan, cost) : yk_out_of_memory();
    if (!status) {
        yk_match(&matching, per_rank);
        status = record_sites(&matching, per_rank, plan);
    }
    free(cost);
    free(holds);
    return status;
}

/* Unpinned ranks all have the same mask. They keep off the pinned ranks' cores if any are left. */
static yoke_status plan_free_cores(const yk_machine *machine, yk_plan *plan) {
    const yk_rank_plan *unpinned = plan->ranks;
    while (unpinned < plan->ranks + plan->rank_count && unpinned->pinned)
        unpinned++;
    if (unpinned == plan->ranks + plan->rank_count)
        return YOKE_SUCCESS;
    hwloc_cpuset_t available = hwloc_bitmap_dup(unpinned->cpus);
    int failed = !available;
    for (size_t i = 0; i < plan->rank_count && !failed; i++) {
        for (size_t core = 0; plan->ranks[i].pinned && core < machine->core_count; core++) {
            if (hwloc_bitmap_intersects(machine->cores[core]->cpuset, plan->ranks[i].cpus))
                failed |= hwloc_bitmap_andnot(available, available, machine->cores[core]->cpuset);
        }
    }
    if (!failed && hwloc_bitmap_iszero(available))
        failed = hwloc_bitmap_copy(available, unpinned->cpus);
    const yoke_status status =
        failed ? yk_out_of_memory() : yk_plan_cores(machine, available, plan);
    hwloc_bitmap_free(available);
    return status;
}

void yk_plan_measure(const yk_machine *machine, yk_rank_plan *rank) {
    rank->distance = YK_LOCAL;
    YK_EACH_BIT(site, rank->sites) {
        const yk_distance distance = yk_site_least_distance(&machine->sites[site], rank->cpus);
        rank->distance = YK_MAX(rank->distance, distance);
    }
}

yoke_status yk_plan_create(const yk_machine *machine, const yk_rank_state *ranks, size_t count,
                           size_t per_rank, yk_plan **plan) {
    *plan = NULL;
    if (count < 1 || count > YOKE_MAX_LOCAL_RANKS)
        return yoke_fail(YOKE_ERROR_LIMIT, "a node can have 1 to %d ranks, not %zu",
                         YOKE_MAX_LOCAL_RANKS, count);
    yk_plan *made = calloc(1, sizeof *made + count * sizeof made->ranks[0]);
    if (!made)
        return yk_out_of_memory();
    made->rank_count = count;
    yoke_status status = take_masks(machine, ranks, made);
    if (!status)
        status = plan_sites(machine, ranks, per_rank, made);
    if (!status)
        status = plan_free_cores(machine, made);
    if (!status)
        status = yk_plan_networks(machine, made);
    if (status) {
        yk_plan_destroy(made);
        return status;
    }
    for (size_t i = 0; i < count; i++)
        yk_plan_measure(machine, &made->ranks[i]);
    *plan = made;
    return YOKE_SUCCESS;
}

yoke_status yk_plan_check_exclusive(const yk_machine *machine, const yk_plan *plan) {
    for (size_t i = 0; i < plan->rank_count; i++) {
        if (plan->ranks[i].sharers > 1)
            return yoke_fail(YOKE_ERROR_LIMIT,
                             "%zu ranks would share a GPU, and exclusive use was asked for: the "
                             "node has %zu ranks, which see %zu GPU%s",
                             plan->ranks[i].sharers, plan->rank_count, machine->site_count,
                             machine->site_count == 1 ? "" : "s");
    }
    return YOKE_SUCCESS;
}
