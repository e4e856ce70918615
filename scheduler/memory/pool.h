/* Memory kept for reuse, and the accounts of one memory. */
#ifndef YK_POOL_H
#define YK_POOL_H

#include "scheduler/execute/refs.h"
#include "scheduler/memory/pages.h"

typedef struct yk_pool_block {
    yk_memory memory;
    size_t size;
    yk_pages *pages; /* If it is sparse. */
    size_t charged;  /* The bytes that it counts for: its size, or its pages that have memory. */
    void *allocated; /* What to free, for ordinary host memory. */
    struct yk_pool *pool;
    yk_memory_kind kind; /* As it was asked for. */
    bool foreign;        /* The application's: neither counted, pooled nor freed. */
    yk_refs fence;       /* The commands that may still use it for an earlier owner. */
    yk_tree_node by_size;
    TAILQ_ENTRY(yk_pool_block) by_age;
} yk_pool_block;

TAILQ_HEAD(yk_pool_blocks, yk_pool_block);

typedef struct yk_pool {
    yk_scheduler *scheduler;
    yk_worker *worker; /* NULL for ordinary host memory. */
    uint64_t limit;
    uint64_t used, pooled; /* Bytes. */
    uint64_t peak_used, peak;
    uint64_t allocations;
    yk_tree by_size;              /* The pooled blocks by kind, size and age. */
    struct yk_pool_blocks by_age; /* The same, the oldest first. */
} yk_pool;

void yk_pool_init(yk_pool *pool, yk_scheduler *scheduler, yk_worker *worker);

/* Frees every pooled block. Without the lock. */
void yk_pool_empty(yk_pool *pool);

/* 0 means all that the device has. */
void yk_pool_set_limit(yk_pool *pool, uint64_t limit);

/* The bytes that a block of this size counts for. */
size_t yk_pool_rounded(size_t size);

uint64_t yk_pool_largest(const yk_pool *pool); /* Of one allocation, whatever the limit. */

/* Refuses a size that this memory could not hold even if it were empty. */
yoke_status yk_pool_check_size(const yk_pool *pool, size_t size);

/* A pooled block whose fence has reached `stage`, or NULL. */
yk_pool_block *yk_pool_reuse(yk_pool *pool, yk_memory_kind kind, size_t size,
                             yk_command_stage stage);

/* Reuses a block, or allocates one. For a driver's memory, that drops the lock. */
yoke_status yk_pool_take(yk_pool *pool, yk_memory_kind kind, size_t size, yk_command_stage stage,
                         yk_pool_block **taken);

/* A sparse block, which may have memory in any of its pages or none. Drops the lock likewise. */
yoke_status yk_pool_reserve(yk_pool *pool, size_t size, yk_pool_block **taken);

/* Gives memory to whole pages of a sparse block that have none. Drops the lock likewise. */
yoke_status yk_pool_back(yk_pool_block *block, size_t begin, size_t end);

/* Takes the memory from a slab that no command uses, and frees the slab. Drops the lock. */
void yk_pool_unback(yk_pool_block *block, yk_slab *slab);

yoke_status yk_pool_wrap(yk_pool *pool, yk_memory_kind kind, void *native, size_t size,
                         yk_pool_block **wrapped);

/* The caller has filled the fence. A foreign block must be idle. */
void yk_pool_give(yk_pool_block *block);

/* Whether blocks whose users are sure to finish may then make room for this size. */
bool yk_pool_will_have_room(const yk_pool *pool, size_t size);

/* Frees the idle blocks. Drops the lock. */
void yk_pool_trim(yk_pool *pool);

#endif
