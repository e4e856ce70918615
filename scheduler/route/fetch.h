/* Moving bytes between a buffer's replicas: submits the transfers that memory/ says are missing.
 * Each is a placed command, made on behalf of `consumer`. Nothing here drops the lock. */
#ifndef YK_FETCH_H
#define YK_FETCH_H

#include "scheduler/memory/coherence.h"

/* Makes the range valid in the replica. */
void yk_fetch(yk_replica *replica, size_t begin, size_t end, const yk_command *consumer);

/* One copy between replicas; without `from`, a fill with zeros. */
void yk_move(yk_replica *to, yk_replica *from, size_t begin, size_t end,
             const yk_command *consumer);

/* Puts a replica in the block, with the valid bytes of the one that it replaces, if any. Only
 * on the host may a sparse block replace one. Takes the block, also if it fails. */
yoke_status yk_settle(yoke_buffer *buffer, yk_space *space, yk_pool_block *block,
                      const yk_command *consumer, yk_replica **replica);

/* The size for a replica that replaces `old`, which may be NULL, and needs this many bytes. */
size_t yk_capacity_for(const yk_replica *old, const yk_pool *pool, size_t size);

/* A replica on the host that has memory for the range. */
yoke_status yk_replica_on_host(yoke_buffer *buffer, size_t begin, size_t end,
                               const yk_command *consumer, yk_replica **replica);

#endif
