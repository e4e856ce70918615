/* Submission order. Nodes whose accesses conflict are placed in the order in which they were
 * submitted; placing then orders their execution. Only nodes that cannot be placed at once are
 * recorded, so a queue that keeps up pays nothing here. */
#ifndef YK_ORDER_H
#define YK_ORDER_H

#include "scheduler/route/node.h"

/* Whether any of the operation's buffers has a user that is not placed. */
static inline bool yk_order_contested(const yk_operation *operation) {
    size_t unplaced = 0;
    for (uint32_t i = 0; i < operation->use_count; i++)
        unplaced |= operation->uses[i].buffer->unplaced;
    return unplaced;
}

/* Lets later nodes find `node`, unless they can already, and keeps its buffers' replicas until it
 * is placed. `follower`, which is mostly the node itself, is blocked until the earlier ones that it
 * conflicts with are placed. */
void yk_order_enter(yk_node *node, yk_node *follower);

/* The node reaches YK_PLACED. */
void yk_order_leave(yk_node *node);

#endif
