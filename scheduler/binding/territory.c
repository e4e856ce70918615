/* Which cores a job's ranks have, as far as one rank can tell. Every rank must come to the same
 * answer, so only what they all see counts: the cpuset, the PCI bus and the visible GPUs. */
#include "scheduler/binding/plan.h"

#include "core/base/error.h"

size_t yk_count_cores(const yk_machine *machine, hwloc_const_cpuset_t cpus) {
    size_t count = 0;
    for (size_t core = 0; core < machine->core_count; core++)
        count += hwloc_bitmap_intersects(machine->cores[core]->cpuset, cpus) != 0;
    return count;
}

static yk_distance distance_to_nearest(const yk_machine *machine, hwloc_const_cpuset_t cpus) {
    yk_distance least = YK_REMOTE;
    for (size_t site = 0; site < machine->site_count; site++)
        least = YK_MIN(least, yk_site_distance(&machine->sites[site], cpus));
    return least;
}

/* Cores that are nearer to a GPU that this job does not see are likely another job's. */
static yoke_status list_near_cores(const yk_machine *machine, hwloc_const_cpuset_t *cores,
                                   size_t *count) {
    yk_machine bus;
    const yoke_status status = yk_machine_on_bus(machine, &bus);
    for (size_t core = 0; !status && core < machine->core_count; core++) {
        hwloc_const_cpuset_t cpus = machine->cores[core]->cpuset;
        if (distance_to_nearest(machine, cpus) <= distance_to_nearest(&bus, cpus))
            cores[(*count)++] = cpus;
    }
    yk_machine_clear_sites(&bus);
    return status;
}

yoke_status yk_job_cores(const yk_machine *machine, hwloc_const_cpuset_t own,
                         hwloc_const_cpuset_t *cores, size_t *count) {
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(machine->topology);
    const size_t allowed_cores = yk_count_cores(machine, allowed);
    /* A cpuset with no core beyond the rank's own is the rank's, and not the job's. */
    const bool by_cpuset =
        allowed_cores < machine->core_count && allowed_cores > yk_count_cores(machine, own);
    *count = 0;
    if (!by_cpuset)
        YK_TRY(list_near_cores(machine, cores, count));
    const bool found = *count > 0;
    for (size_t core = 0; !found && core < machine->core_count; core++) {
        if (!by_cpuset || hwloc_bitmap_intersects(machine->cores[core]->cpuset, allowed))
            cores[(*count)++] = machine->cores[core]->cpuset;
    }
    return YOKE_SUCCESS;
}

/* Deals the cores to all the node's GPUs, hidden or not, and takes those of the rank's. */
static yoke_status take_cores_of_cards(const yk_machine *machine, const yk_machine *bus,
                                       yk_rank_plan *rank) {
    yk_plan *plan = NULL;
    YK_TRY(yk_plan_create(bus, NULL, bus->site_count, 1, &plan));
    int failed = 0;
    hwloc_bitmap_zero(rank->cpus);
    rank->shares_cores = false;
    for (const yk_rank_plan *part = plan->ranks; part < plan->ranks + plan->rank_count; part++) {
        const struct hwloc_obj *card = bus->sites[hwloc_bitmap_first(part->sites)].card;
        YK_EACH_BIT(site, rank->sites) {
            if (machine->sites[site].card == card)
                failed |= hwloc_bitmap_or(rank->cpus, rank->cpus, part->cpus);
        }
    }
    yk_plan_destroy(plan);
    return failed ? yk_out_of_memory() : YOKE_SUCCESS;
}

/* With nothing known of the others' GPUs, all might want the cores that this rank wants. */
static yoke_status take_equal_part(const yk_machine *machine, yk_plan *plan,
                                   const yk_rank_plan *own) {
    int failed = 0;
    for (yk_rank_plan *rank = plan->ranks; rank < plan->ranks + plan->rank_count; rank++) {
        rank->shares_cores = false;
        if (rank->hidden)
            failed |= hwloc_bitmap_copy(rank->sites, own->sites);
    }
    const yoke_status status =
        failed ? yk_out_of_memory()
               : yk_plan_cores(machine, hwloc_topology_get_allowed_cpuset(machine->topology), plan);
    for (yk_rank_plan *rank = plan->ranks; rank < plan->ranks + plan->rank_count; rank++) {
        if (rank->hidden)
            hwloc_bitmap_zero(rank->sites);
    }
    return status;
}

/* Whether each GPU of the bus can have a core, and the rank's are all among them. */
static bool can_deal_to_cards(const yk_machine *machine, const yk_machine *bus) {
    size_t listed = 0;
    for (size_t site = 0; site < machine->site_count; site++) {
        for (size_t card = 0; card < bus->site_count; card++)
            listed += bus->sites[card].card == machine->sites[site].card;
    }
    return listed == machine->site_count && yk_machine_has_whole_cards(machine) &&
           bus->site_count <=
               yk_count_cores(machine, hwloc_topology_get_allowed_cpuset(machine->topology));
}

yoke_status yk_plan_cores_unseen(const yk_machine *machine, yk_plan *plan, yk_rank_plan *own) {
    yk_machine bus;
    yoke_status status = yk_machine_on_bus(machine, &bus);
    if (!status)
        status = own->sharers == 1 && can_deal_to_cards(machine, &bus)
                     ? take_cores_of_cards(machine, &bus, own)
                     : take_equal_part(machine, plan, own);
    yk_machine_clear_sites(&bus);
    return status;
}
