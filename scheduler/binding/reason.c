/* A rank's plan in words. */
#include "scheduler/binding/plan.h"

#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>

static void describe_devices(FILE *text, const yk_machine *machine, const yk_rank_plan *rank) {
    static const char *const places[YK_DISTANCE_COUNT] = {
        [YK_LOCAL] = "local to its cores",
        [YK_SAME_NUMA_NODE] = "on the NUMA node of its cores",
        [YK_SAME_PACKAGE] = "not local: on another NUMA node of its package",
        [YK_REMOTE] = "not local: on another package",
    };
    const int count = hwloc_bitmap_weight(rank->sites);
    bool located = false;
    YK_EACH_BIT(site, rank->sites) {
        located |= machine->sites[site].located;
    }
    if (rank->pinned)
        fputs("pinned, so it keeps its CPUs and gets ", text);
    else
        fputs("not pinned, so it gets cores near ", text);
    if (count == 1)
        fputs("a GPU", text);
    else
        fprintf(text, "%d GPUs", count);
    if (rank->premise)
        fprintf(text, ", %s", rank->premise);
    if (!located)
        fprintf(text, "; where %s in the node is not known", count == 1 ? "it lies" : "they lie");
    else if (count == 1)
        fprintf(text, "; the GPU is %s", places[rank->distance]);
    else
        fprintf(text, "; %s is %s", rank->distance ? "the farthest" : "each",
                places[rank->distance]);
    if (rank->distance >= YK_SAME_PACKAGE && !rank->premise)
        fputs(rank->pinned ? ", as balance comes first" : ", as no nearer core is free", text);
    if (rank->sharers > 1)
        fprintf(text, "; %zu ranks share it", rank->sharers);
    if (rank->sharing_assumed)
        fputs("; whether other ranks see the same GPUs is unknown, so it assumes that they do",
              text);
}

yoke_status yk_plan_reason(const yk_machine *machine, const yk_rank_plan *rank, char **reason) {
    size_t size = 0;
    *reason = NULL;
    FILE *text = open_memstream(reason, &size);
    if (!text)
        return yk_out_of_memory();
    if (rank->hidden)
        fputs("the launcher gave it other GPUs, which this rank does not see", text);
    else if (!hwloc_bitmap_iszero(rank->sites))
        describe_devices(text, machine, rank);
    else
        fprintf(text, "it sees no GPU, so it runs on the host, on %s",
                rank->pinned ? "the CPUs that it is pinned to" : "its share of the cores");
    if (rank->shares_cores)
        fputs("; it shares a core, as ranks outnumber cores", text);
    const bool failed = ferror(text);
    if (fclose(text) || failed || !*reason) {
        free(*reason);
        *reason = NULL;
        return yk_out_of_memory();
    }
    return YOKE_SUCCESS;
}

const char *yk_plan_advice(const yk_machine *machine, const yk_rank_plan *rank) {
    for (size_t site = 0; rank->pinned && rank->premise && site < machine->site_count; site++) {
        if (machine->sites[site].located && !hwloc_bitmap_isset(rank->sites, (unsigned)site) &&
            yk_site_least_distance(&machine->sites[site], rank->cpus) < rank->distance)
            return "this rank's GPU is not local to its CPUs, although another GPU is nearer. "
                   "Have the launcher pin the ranks in blocks in CPU order or not at all, call "
                   "yoke_mpi_bind, or set YOKE_BIND_POLICY=nearest";
    }
    return NULL;
}
