#include "scheduler/memory/buffer.h"

#include <stdlib.h>

/* The application has the address of wrapped and of held memory. */
static bool is_evictable(const yk_replica *replica) {
    return replica->space->worker && !replica->block->foreign && !replica->holds;
}

static bool has_later_key(const yk_tree_node *node, const void *key) {
    return YK_OWNER(node, yk_replica, evictable)->sorted_by > *(const uint64_t *)key;
}

static void enlist(yk_replica *replica, uint64_t key) {
    yk_tree *all = &replica->space->evictable;
    replica->sorted_by = key;
    if (is_evictable(replica))
        yk_tree_insert(all, &replica->evictable, yk_tree_find(all, has_later_key, &key));
}

static void unlist(yk_replica *replica) {
    if (is_evictable(replica))
        yk_tree_remove(&replica->space->evictable, &replica->evictable);
}

void yk_replica_sort(yk_replica *replica, uint64_t key) {
    unlist(replica);
    enlist(replica, key);
}

void yk_replica_hold(yk_replica *replica) {
    unlist(replica);
    replica->holds++;
}

void yk_replica_unhold(yk_replica *replica) {
    replica->holds--;
    enlist(replica, 0);
}

yoke_status yk_replica_create(yoke_buffer *buffer, yk_space *space, yk_pool_block *block,
                              yk_replica **created) {
    yk_replica *replica = calloc(1, sizeof *replica);
    if (!replica || yk_usage_inherit(&replica->usage, &block->fence)) {
        free(replica);
        yk_pool_give(block);
        return yk_out_of_memory();
    }
    replica->buffer = buffer;
    replica->space = space;
    replica->block = block;
    replica->memory = block->memory;
    if (block->kind == YK_MEMORY_PINNED)
        replica->memory = (yk_memory){.address = block->memory.address + block->memory.offset,
                                      .kind = YK_MEMORY_HOST};
    replica->next = buffer->replicas;
    buffer->replicas = replica;
    LIST_INSERT_HEAD(&space->replicas, replica, space_link);
    enlist(replica, 0);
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
    unlist(replica);
    yk_buffer_note_change(buffer);
    yk_must(buffer->scheduler, yk_usage_clear(&replica->usage, &replica->block->fence));
    yk_pool_give(replica->block);
    yk_intervals_clear(&replica->valid);
    free(replica);
}
