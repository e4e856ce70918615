#include "scheduler/binding/share.h"

#include "core/base/error.h"
#include "scheduler/binding/peers.h"

static yoke_status find_peers(const yk_machine *machine, const yk_share_request *request,
                              yk_peers *peers) {
    *peers = (yk_peers){.known = true};
    if (request->environment)
        YK_TRY(yk_peers_read(request->environment, &request->launcher, machine, request->visibility,
                             peers));
    return request->private_gpus && machine->site_count
               ? yk_peers_set_private(&request->launcher, peers)
               : YOKE_SUCCESS;
}

/* A rank that sees one GPU has no better choice, and the launcher has likely given each its own. */
static yoke_status check_exclusive(const yk_machine *machine, const yk_lone_rank *rank,
                                   const yk_peers *peers, const yk_plan *plan) {
    if (!machine->site_count || (!peers->known && machine->site_count == 1))
        return YOKE_SUCCESS;
    if (!rank->size && !peers->alike && rank->rank >= plan->rank_count)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "local rank %zu would share a GPU, and exclusive use was asked for: it "
                         "sees %zu GPU%s",
                         rank->rank, machine->site_count, machine->site_count == 1 ? "" : "s");
    const yoke_status status = yk_plan_check_exclusive(machine, plan);
    return peers->known ? status
                        : yk_within(status, "if other ranks see the same GPUs (if none does, set "
                                            "YOKE_PRIVATE_GPUS=1)");
}

static void state_premise(const yk_machine *machine, const yk_peers *peers, yk_plan *plan,
                          yk_rank_plan *rank) {
    if (peers->known) {
        if (peers->alike && hwloc_bitmap_weight(peers->alike) == 1)
            rank->premise = "which no other rank sees";
        return;
    }
    for (size_t i = 0; i < plan->rank_count; i++)
        plan->ranks[i].sharers = 0;
    if (machine->site_count == 1)
        rank->premise = "the only one that it sees";
    rank->sharing_assumed = true;
}

yoke_status yk_share_plan(const yk_machine *machine, const yk_share_request *request,
                          yk_plan **plan, size_t *own) {
    yk_peers peers;
    *plan = NULL;
    yoke_status status = find_peers(machine, request, &peers);
    const yk_lone_rank lone = {.rank = (size_t)request->launcher.rank,
                               .size = (size_t)request->launcher.size,
                               .cpus = request->cpus,
                               .nearest = request->nearest,
                               .per_rank = request->per_rank,
                               .alike = peers.alike,
                               .masks = peers.masks};
    if (!status)
        status = yk_plan_alone(machine, &lone, plan, own);
    if (!status && request->exclusive)
        status = check_exclusive(machine, &lone, &peers, *plan);
    if (!status)
        state_premise(machine, &peers, *plan, &(*plan)->ranks[*own]);
    yk_peers_clear(&peers);
    return status;
}
