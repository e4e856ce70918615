/* Finding room for replicas, by eviction if need be. No buffer's contents change, whatever the
 * outcome. A driver allocates without the lock, so everything here may drop it. */
#ifndef YK_RESIDENCY_H
#define YK_RESIDENCY_H

#include "scheduler/route/node.h"

/* The bytes that a replica needs for the use. Memory whose address the application has cannot be
 * replaced by a padded block, and padding must not make a buffer too large for its device. */
size_t yk_padded_size(const yk_use *use, const yk_space *space, const yk_replica *replica);

bool yk_sparse_replica_serves(const yk_replica *replica, const yk_node *node, const yk_use *use);

static inline bool yk_replica_serves(const yk_replica *replica, const yk_node *node,
                                     const yk_use *use) {
    if (replica && replica->block->pages)
        return yk_sparse_replica_serves(replica, node, use);
    return replica &&
           replica->block->size >=
               (use->padding ? yk_padded_size(use, node->space, replica) : use->buffer_size) &&
           (node->operation->kind != YK_OPERATION_HOLD || replica->memory.address);
}

/* Whether each of the node's buffers has a replica in its space that will do. */
static inline bool yk_is_resident(const yk_node *node) {
    const yk_operation *operation = node->operation;
    for (const yk_use *use = operation->uses; use < operation->uses + operation->use_count; use++) {
        if (!yk_replica_serves(yk_replica_find(use->buffer, node->space), node, use))
            return false;
    }
    return true;
}

/* Makes that so, or sets `*later` and has the node placed again when there may be room. */
yoke_status yk_reside(yk_node *node, bool *later);

/* Places again the nodes that wait for memory, as far as there is some. */
void yk_retry_starved(yk_scheduler *scheduler);

/* A hold in the space has ended. */
void yk_retry_held_up(yk_space *space);

/* Takes an idle block of the device's own memory, waiting for room if some is sure to come. */
yoke_status yk_take_device_block(yk_worker *worker, yk_memory_kind kind, size_t size,
                                 yk_pool_block **block);

#endif
