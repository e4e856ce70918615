/* Placing a node: fixing where it runs, and tying it to what runs before it. */
#ifndef YK_PLACE_H
#define YK_PLACE_H

#include "scheduler/route/node.h"

/* A node of the operation's kind. It will be placed when its one blocker is removed. */
yoke_status yk_node_for(yoke_queue *queue, yk_operation *operation, yk_node **created);

/* The first half, after which a new node can still be refused: finds its place and its memory. Sets
 * `*later` if the node now waits somewhere to be placed again. May drop the lock. */
yoke_status yk_place_prepare(yk_node *node, bool *later);

/* The second half. The node keeps one blocker, which the caller removes. */
void yk_place_commit(yk_node *node);

/* Tries again the nodes that wait for memory or for room in a device's window. */
void yk_place_waiting(yk_scheduler *scheduler);

#endif
