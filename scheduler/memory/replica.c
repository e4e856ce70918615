#include "scheduler/memory/buffer.h"

#include <stdlib.h>

yoke_status yk_replica_create(yoke_buffer *buffer, yk_space *space, yk_block *block,
                              yk_replica **created) {
    yk_replica *replica = calloc(1, sizeof *replica);
    if (!replica || yk_ranges_init(&replica->ranges)) {
        free(replica);
        yk_pool_give(block);
        return yk_out_of_memory();
    }
    replica->ranges.segments[0].readers = block->fence;
    block->fence = (yk_refs){0};
    replica->buffer = buffer;
    replica->space = space;
    replica->block = block;
    replica->next = buffer->replicas;
    buffer->replicas = replica;
    LIST_INSERT_HEAD(&space->replicas, replica, space_link);
    *created = replica;
    return YOKE_SUCCESS;
}

void yk_replica_destroy(yk_replica *replica) {
    yoke_buffer *buffer = replica->buffer;
    yk_replica **link = &buffer->replicas;
    while (*link != replica)
        link = &(*link)->next;
    *link = replica->next;
    LIST_REMOVE(replica, space_link);
    yk_buffer_touch(buffer);
    yk_keep_books(buffer->scheduler, yk_ranges_users(&replica->ranges, &replica->block->fence));
    yk_pool_give(replica->block);
    yk_ranges_free(&replica->ranges);
    free(replica);
}
