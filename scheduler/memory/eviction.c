#include "scheduler/memory/eviction.h"

/* Of the replicas that have been unused for longest, this many are compared. */
enum { CANDIDATES = 32 };

typedef enum usefulness { STALE, NO_KNOWN_USE, WANTED_BY_SUBMITTED, WANTED_BY_PLACED } usefulness;

static usefulness usefulness_of(const yk_replica *replica) {
    if (!yk_usage_reached(&replica->usage, YK_ISSUED))
        return WANTED_BY_PLACED;
    if (yk_intervals_empty(&replica->valid))
        return STALE;
    return replica->buffer->unplaced ? WANTED_BY_SUBMITTED : NO_KNOWN_USE;
}

static uint64_t key_of(const yk_replica *replica) {
    return yk_intervals_empty(&replica->valid) ? 0 : replica->last_use;
}

yk_replica *yk_choose_victim(yk_space *space, uint64_t wanted_by) {
    const bool only_stale = yk_has_flag(space->pool.scheduler, YOKE_RUNTIME_NO_EVICTION);
    yk_replica *victim = NULL;
    usefulness least = WANTED_BY_PLACED;
    const yk_tree_node *passed = NULL;
    for (int compared = 0; compared < CANDIDATES && least > NO_KNOWN_USE;) {
        const yk_tree_node *node = passed ? yk_tree_next(passed) : space->evictable.first;
        yk_replica *replica = YK_OWNER(node, yk_replica, evictable);
        if (!replica || (only_stale && replica->sorted_by))
            break;
        /* A use only notes its time, so that launches stay cheap. The order catches up here. */
        if (replica->sorted_by < key_of(replica)) {
            yk_replica_sort(replica, key_of(replica));
            continue;
        }
        passed = node;
        if (replica->wanted_by == wanted_by || (only_stale && !yk_intervals_empty(&replica->valid)))
            continue;
        const usefulness own = usefulness_of(replica);
        if (!victim || own < least) {
            victim = replica;
            least = own;
        }
        compared++;
    }
    return victim;
}
