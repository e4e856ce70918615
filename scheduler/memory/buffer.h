/* Buffers and their replicas. A buffer has at most one replica in each memory space. */
#ifndef YK_BUFFER_H
#define YK_BUFFER_H

#include "scheduler/memory/ranges.h"
#include "scheduler/scheduler.h"

typedef struct yk_replica {
    struct yk_replica *next;
    LIST_ENTRY(yk_replica) space_link;
    yoke_buffer *buffer;
    yk_space *space;
    yk_block *block;
    /* Set where the bytes are valid once the placed commands have run, with those commands. */
    yk_ranges ranges;
    uint64_t last_use;
} yk_replica;

struct yoke_buffer {
    yk_scheduler *scheduler;
    /* The batches that stand for reading, and for writing, all of it in `batch_memory`. Any other
     * use or change of the buffer clears them. */
    uint64_t batch_reads, batch_writes;
    yk_memory batch_memory;
    yk_replica *replicas;
    size_t size;
    size_t handles;  /* The application's, and those of recorded steps. */
    size_t commands; /* Accesses of unfinished commands. The struct lasts while there are any. */
    size_t unplaced; /* Those not yet placed. The replicas last while there are any. */
    unsigned holds;  /* Placed ones. */
    unsigned blocking_holds;
    yk_ranges order;  /* The unplaced commands; made on demand. */
    yk_ranges poison; /* Exists only while some byte is poisoned. */
    yk_failure *poison_cause;
    yk_space *home;       /* Of the application's own memory, if the buffer wraps that. */
    yk_space *last_space; /* Where a whole launch last used it. */
    unsigned streak;      /* Launches since it last moved. */
    uint64_t fixed;       /* The worker that reproducible placement gave it. */
    LIST_ENTRY(yoke_buffer) link;
};

static inline void yk_buffer_touch(yoke_buffer *buffer) {
    buffer->batch_reads = buffer->batch_writes = 0;
}

static inline yk_replica *yk_replica_find(const yoke_buffer *buffer, const yk_space *space) {
    yk_replica *replica = buffer->replicas;
    while (replica && replica->space != space)
        replica = replica->next;
    return replica;
}

static inline yk_memory yk_replica_memory(const yk_replica *replica, size_t offset) {
    yk_memory memory = replica->block->memory;
    memory.offset += offset;
    return memory;
}

/* Takes the block, also if it fails. No byte is valid, and writers wait for the block's fence. */
yoke_status yk_replica_create(yoke_buffer *buffer, yk_space *space, yk_block *block,
                              yk_replica **created);

/* Its block returns to the pool, fenced by the commands that still use it. */
void yk_replica_destroy(yk_replica *replica);

/* Frees whatever of a buffer without handles is no longer needed. */
void yk_buffer_collect(yoke_buffer *buffer);

void yk_buffer_drop_handle(yoke_buffer *buffer);

/* Waits for its commands, unless they may be waiting for the caller. The caller has a handle. */
void yk_buffer_await_idle(yoke_buffer *buffer);

/* Brings the newest bytes of every wrapping buffer home. */
void yk_buffers_write_back_all(yk_scheduler *scheduler);

void yk_buffers_destroy(yk_scheduler *scheduler);

#endif
