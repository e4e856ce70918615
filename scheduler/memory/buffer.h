/* Buffers and their replicas. A buffer has at most one replica in each memory space.
 *
 * A view is a buffer that stands for some bytes of another, its root. Only a root has replicas and
 * users; the validator turns every access to a view into one to its root. */
#ifndef YK_BUFFER_H
#define YK_BUFFER_H

#include "scheduler/memory/intervals.h"
#include "scheduler/memory/usage.h"
#include "scheduler/scheduler.h"

/* Beyond any machine, and far enough from SIZE_MAX that sums of offsets cannot wrap. No buffer has
 * a byte at this offset. */
#define YK_LARGEST_BUFFER ((size_t)1 << 48)

/* Bytes of a root buffer, and what a command does with them. A command that is given a buffer and
 * touches none of it has an access at YK_LARGEST_BUFFER that does nothing, which keeps the memory
 * alive. */
typedef struct yk_access {
    yoke_buffer *buffer;
    size_t begin, end;
    bool reads, writes;
    uint32_t turn; /* Only for yk_accesses_merge. */
} yk_access;

typedef struct yk_replica {
    yk_space *space;
    struct yk_replica *next;
    yk_memory memory; /* Its block's, but always ordinary on the host, even if it is pinned. */
    yk_pool_block *block;
    uint64_t last_use;  /* A command's id. */
    yk_intervals valid; /* Once the placed commands have run. */
    yk_usage usage;     /* By placed commands. */
    yoke_buffer *buffer;
    unsigned holds;     /* The application has its address, so it stays. */
    uint64_t wanted_by; /* The id of a command that is gathering its replicas. */
    uint64_t sorted_by; /* Its key among the evictable ones: `last_use` as it once was, or 0. */
    yk_tree_node evictable;
    LIST_ENTRY(yk_replica) space_link;
} yk_replica;

struct yoke_buffer {
    yk_scheduler *scheduler;
    uint64_t resized; /* The scheduler's `layout` when it got its size. */
    uint64_t
        changed; /* Its `epoch` when a byte's state, or the order of its users, last changed. */
    yk_replica *replicas;
    size_t unplaced;   /* Commands that wait to be placed. The replicas last while there are any. */
    size_t references; /* Operations in use, and transfers. The struct lasts while there are any. */
    yk_intervals poison;

    size_t size;
    size_t handles; /* The application's, and those of recorded steps and of views. */
    size_t views;
    yoke_buffer *root;
    size_t origin;  /* Of a view, in its root. */
    yk_usage order; /* By commands that are not yet placed. */
    yk_usage held;  /* By blocking holds. */
    LIST_HEAD(, yoke_hold) holds;
    size_t blocking_holds;
    yk_failure *poison_cause;
    yk_space *last_space; /* Where a whole launch last used it. */
    unsigned streak;      /* Launches since it last moved. */
    bool divided;         /* The last launch that used it was split. */
    yk_worker *preferred; /* The home device that the application gave it. */
    uint64_t fixed;       /* The worker that reproducible placement gave it. */
    uint64_t numbering;   /* The last walk over a graph that met it... */
    size_t number;        /* ...and how many other buffers that had met before. */

    struct yk_spread *spread; /* Once a job's queue has used it, and while it has handles. */

    /* If it is over the application's own memory. */
    yk_space *home;
    uintptr_t home_address;
    size_t wrappers; /* The application's handles, views included. */
    bool listed;     /* Among its home's wrapped buffers. */
    bool given_back; /* The application has released this handle. */
    yk_tree_node wrapped;
    LIST_ENTRY(yoke_buffer) link;
};

/* Launches that were remembered as changing nothing in the buffer's maps may now do so. */
static inline void yk_buffer_note_change(yoke_buffer *buffer) {
    buffer->changed = ++buffer->scheduler->epoch;
}

static inline yk_replica *yk_replica_find(const yoke_buffer *buffer, const yk_space *space) {
    yk_replica *replica = buffer->replicas;
    while (replica && replica->space != space)
        replica = replica->next;
    return replica;
}

static inline yk_memory yk_replica_memory(const yk_replica *replica, size_t offset) {
    yk_memory memory = replica->memory;
    memory.offset += offset;
    return memory;
}

/* Takes the block, also if it fails. No byte is valid, and writers wait for the block's fence. It
 * comes before any replica that the buffer has in that space. */
yoke_status yk_replica_create(yoke_buffer *buffer, yk_space *space, yk_pool_block *block,
                              yk_replica **created);

/* Its block returns to the pool, fenced by the commands that still use it. */
void yk_replica_destroy(yk_replica *replica);

/* Keeps it from being evicted, or undoes that. */
void yk_replica_hold(yk_replica *replica);
void yk_replica_unhold(yk_replica *replica);

/* Moves a replica among the evictable ones of its space, if it is one. Key 0 is the front. */
void yk_replica_sort(yk_replica *replica, uint64_t key);

yoke_status yk_buffer_check_size(size_t size);

/* Each gives a buffer with one handle. */
yoke_status yk_buffer_create(yk_scheduler *scheduler, size_t size, yoke_buffer **created);
yoke_status yk_buffer_create_view(yoke_buffer *of, size_t offset, size_t size,
                                  yoke_buffer **created);

/* Memory that lies inside what a buffer already wraps gives a view of that buffer. */
yoke_status yk_buffer_wrap(yk_space *space, void *memory, size_t size, yoke_buffer **created);

/* Frees whatever of a buffer is no longer needed, after one of its counts has fallen. */
void yk_buffer_collect(yoke_buffer *buffer);

static inline void yk_buffer_drop_handle(yoke_buffer *buffer) {
    if (--buffer->handles == 0)
        yk_buffer_collect(buffer);
}

static inline void yk_buffer_unreference(yoke_buffer *buffer) {
    if (--buffer->references == 0 && buffer->handles == 0)
        yk_buffer_collect(buffer);
}

/* Without the lock. */
void yk_buffers_destroy(yk_scheduler *scheduler);

#endif
