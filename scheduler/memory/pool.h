/* Memory kept for reuse, and the accounts of one memory. */
#ifndef YK_POOL_H
#define YK_POOL_H

#include "scheduler/memory/refs.h"

typedef struct yk_block {
    TAILQ_ENTRY(yk_block) link;
    struct yk_pool *pool;
    yk_memory memory;
    yk_memory_kind kind; /* As it was asked for. */
    size_t size;
    bool foreign;  /* The application's: neither counted, pooled nor freed. */
    yk_refs fence; /* The commands that may still use it for an earlier owner. */
} yk_block;

enum { YK_POOL_BINS = 64 };

typedef struct yk_pool {
    yk_scheduler *scheduler;
    yk_worker *worker; /* NULL for ordinary host memory. */
    uint64_t limit;
    uint64_t used, pooled; /* Bytes. */
    uint64_t peak_used, peak;
    uint64_t allocations;
    TAILQ_HEAD(yk_blocks, yk_block) bins[YK_POOL_BINS]; /* By size's logarithm; newest first. */
} yk_pool;

void yk_pool_init(yk_pool *pool, yk_scheduler *scheduler, yk_worker *worker);
void yk_pool_empty(yk_pool *pool);

/* 0 means all that the device has. */
void yk_pool_set_limit(yk_pool *pool, uint64_t limit);

/* The bytes that a block of this size counts for. */
size_t yk_pool_rounded(size_t size);

/* Refuses a size that this memory could not hold even if it were empty. */
yoke_status yk_pool_check_size(const yk_pool *pool, size_t size);

/* Reuses a block whose fence has reached `stage`, or allocates. Only commands that are sure to
 * finish may be left in a fence, so YK_ISSUED is the earliest stage: one that waits for the
 * application could be waiting for the block's new owner. */
yoke_status yk_pool_take(yk_pool *pool, yk_memory_kind kind, size_t size, yk_stage stage,
                         yk_block **taken);

yoke_status yk_pool_wrap(yk_pool *pool, yk_memory_kind kind, void *native, size_t size,
                         yk_block **wrapped);

/* The caller has filled the fence. A foreign block must be idle. */
void yk_pool_give(yk_block *block);

/* Whether blocks that commands still use may make room for this size once those finish.
 * `surely` leaves out commands that still wait for something, which could be the application. */
bool yk_pool_will_have_room(const yk_pool *pool, size_t size, bool surely);

/* Frees the idle blocks. Drops the lock. */
void yk_pool_trim(yk_pool *pool);

#endif
