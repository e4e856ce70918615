/* Freeing a device's memory. Bytes that only it has go to the host first. */
#ifndef YK_EVICT_H
#define YK_EVICT_H

#include "scheduler/route/node.h"

/* Copies to the host the bytes of the range that no other replica has. */
yoke_status yk_save(yk_replica *replica, size_t begin, size_t end, const yk_command *consumer);

yoke_status yk_evict(yk_replica *victim, const yk_command *consumer);

/* Which slabs of a node's own sparse replicas may go. Each level includes those before it. */
typedef enum yk_shedding {
    YK_SHED_STALE,      /* Idle ones with no valid byte, that the node does not need. */
    YK_SHED_UNWANTED,   /* All that it does not need. */
    YK_SHED_OVERHANGING /* Those that it needs only a part of. */
} yk_shedding;

/* Takes about `size` bytes from those slabs, the longest unused first. Sets `*freed` if some
 * are free now, and else `*coming` if some will be once placed commands have finished. The caller
 * has the space's turn. May drop the lock. */
yoke_status yk_shed(yk_node *node, yk_shedding level, size_t size, bool *freed, bool *coming);

#endif
