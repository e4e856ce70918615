#include "scheduler/memory/pool.h"

#include "scheduler/worker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    GRANULE = 256,
    HUGE_PAGE = 2 << 20,
    ALWAYS_KEPT = 64 << 20 /* Pooled bytes that are never worth a call to the driver. */
};

void yk_pool_init(yk_pool *pool, yk_scheduler *scheduler, yk_worker *worker) {
    *pool = (yk_pool){.scheduler = scheduler, .worker = worker, .limit = UINT64_MAX};
    for (unsigned bin = 0; bin < YK_POOL_BINS; bin++)
        TAILQ_INIT(&pool->bins[bin]);
}

void yk_pool_set_limit(yk_pool *pool, uint64_t limit) {
    const uint64_t all = pool->worker->properties.global_mem_size;
    pool->limit = YK_MIN(limit ? limit : UINT64_MAX, all ? all : UINT64_MAX);
}

size_t yk_pool_rounded(size_t size) {
    return size ? (size + GRANULE - 1) & ~(size_t)(GRANULE - 1) : GRANULE;
}

static unsigned bin_of(size_t size) {
    return 63U - (unsigned)__builtin_clzll(size);
}

static const char *name_of(const yk_pool *pool) {
    return pool->worker ? pool->worker->device->id : "the host";
}

yoke_status yk_pool_check_size(const yk_pool *pool, size_t size) {
    const yk_worker *worker = pool->worker;
    uint64_t largest = pool->scheduler->host_memory;
    if (worker && pool != &worker->pinned && worker->properties.max_mem_alloc_size_dev)
        largest = worker->properties.max_mem_alloc_size_dev;
    if (size > largest)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "%zu bytes are more than the largest allocation on %s, %" PRIu64 " bytes",
                         size, name_of(pool), largest);
    if (yk_pool_rounded(size) > pool->limit)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "%zu bytes are more than the memory limit of %s, %" PRIu64 " bytes", size,
                         name_of(pool), pool->limit);
    return YOKE_SUCCESS;
}

static void destroy_block(yk_block *block) {
    const yk_worker *worker = block->pool->worker;
    if (worker && block->foreign)
        worker->backend->unwrap(worker->context, block->memory);
    else if (worker)
        worker->backend->free(worker->context, block->memory);
    else if (!block->foreign)
        free(block->memory.address);
    yk_refs_free(&block->fence);
    free(block);
}

static void unlist(yk_pool *pool, unsigned bin, yk_block *block) {
    TAILQ_REMOVE(&pool->bins[bin], block, link);
    pool->pooled -= block->size;
}

/* Takes out the largest idle block that has lain longest. */
static yk_block *take_idle(yk_pool *pool) {
    for (unsigned bin = YK_POOL_BINS; bin-- > 0 && !pool->scheduler->broken;) {
        yk_block *block = NULL;
        TAILQ_FOREACH_REVERSE (block, &pool->bins[bin], yk_blocks, link) {
            if (yk_refs_reached(&block->fence, YK_DONE)) {
                unlist(pool, bin, block);
                return block;
            }
        }
    }
    return NULL;
}

/* Returns whether it freed anything. */
static bool shrink_to(yk_pool *pool, uint64_t pooled) {
    const uint64_t before = pool->pooled;
    for (yk_block *block = NULL; pool->pooled > pooled && (block = take_idle(pool));)
        destroy_block(block);
    return pool->pooled < before;
}

void yk_pool_trim(yk_pool *pool) {
    for (yk_block *block = NULL; (block = take_idle(pool));) {
        yk_unlock(pool->scheduler);
        destroy_block(block);
        yk_lock(pool->scheduler);
    }
    pool->peak_used = pool->used;
}

void yk_pool_empty(yk_pool *pool) {
    for (unsigned bin = 0; bin < YK_POOL_BINS; bin++) {
        for (yk_block *block = TAILQ_FIRST(&pool->bins[bin]), *next = NULL; block; block = next) {
            next = TAILQ_NEXT(block, link);
            destroy_block(block);
        }
    }
}

static yk_block *reuse(yk_pool *pool, yk_memory_kind kind, size_t size, yk_stage stage) {
    /* Under a tight limit, a block that is too large would take another buffer's room. */
    const size_t largest = size + (pool->used + 2 * size < pool->limit / 2 ? size / 4 : 0);
    for (unsigned bin = bin_of(size); bin <= bin_of(largest); bin++) {
        yk_block *block = NULL;
        TAILQ_FOREACH (block, &pool->bins[bin], link) {
            if (block->kind == kind && block->size >= size && block->size <= largest &&
                yk_refs_reached(&block->fence, stage)) {
                unlist(pool, bin, block);
                return block;
            }
        }
    }
    return NULL;
}

static yoke_status allocate_memory(yk_pool *pool, yk_block *block) {
    yk_worker *worker = pool->worker;
    if (worker) {
        const uint64_t largest = worker->properties.max_mem_alloc_size_dev;
        const bool rounded_past = largest < block->size && largest + GRANULE > block->size;
        return worker->backend->alloc(worker->context, block->kind,
                                      rounded_past ? largest : block->size, &block->memory);
    }
    void *address = NULL;
    const bool huge = block->size >= HUGE_PAGE;
    if (posix_memalign(&address, huge ? 4096 : GRANULE, block->size))
        return yk_out_of_memory();
    if (huge)
        madvise(address, block->size & ~(size_t)4095, MADV_HUGEPAGE);
    block->memory = (yk_memory){.address = address, .kind = YK_MEMORY_HOST};
    return YOKE_SUCCESS;
}

static yoke_status allocate(yk_pool *pool, yk_memory_kind kind, size_t size, yk_block **created) {
    const uint64_t room = pool->limit - YK_MIN(pool->limit, pool->used);
    if (size <= room)
        shrink_to(pool, YK_MIN(room - size, YK_MAX(pool->peak_used, (uint64_t)ALWAYS_KEPT)));
    if (size > room || pool->pooled > room - size)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY,
                         "%" PRIu64 " of its %" PRIu64 " bytes are in use",
                         pool->used + pool->pooled, pool->limit);
    yk_block *block = malloc(sizeof *block);
    if (!block)
        return yk_out_of_memory();
    *block = (yk_block){.pool = pool, .kind = kind, .size = size};
    yoke_status status = allocate_memory(pool, block);
    if (status == YOKE_ERROR_OUT_OF_MEMORY && shrink_to(pool, 0))
        status = allocate_memory(pool, block);
    if (status) {
        free(block);
        return status;
    }
    pool->allocations++;
    *created = block;
    return YOKE_SUCCESS;
}

yoke_status yk_pool_take(yk_pool *pool, yk_memory_kind kind, size_t size, yk_stage stage,
                         yk_block **taken) {
    YK_TRY(yk_failure_raise(pool->scheduler->broken));
    YK_TRY(yk_pool_check_size(pool, size));
    yk_block *block = reuse(pool, kind, yk_pool_rounded(size), stage);
    if (!block) {
        const yoke_status status = allocate(pool, kind, yk_pool_rounded(size), &block);
        if (status) {
            yk_within(status, "cannot allocate %zu bytes on %s", size, name_of(pool));
            return status;
        }
    }
    pool->used += block->size;
    pool->peak_used = YK_MAX(pool->peak_used, pool->used);
    pool->peak = YK_MAX(pool->peak, pool->used + pool->pooled);
    *taken = block;
    return YOKE_SUCCESS;
}

bool yk_pool_will_have_room(const yk_pool *pool, size_t size, bool surely) {
    if (pool->used + yk_pool_rounded(size) > pool->limit || pool->scheduler->broken)
        return false;
    for (unsigned bin = 0; bin < YK_POOL_BINS; bin++) {
        const yk_block *block = NULL;
        TAILQ_FOREACH (block, &pool->bins[bin], link) {
            /* A freed pointer's user that is not placed may be waiting for this very room. */
            if (yk_refs_reached(&block->fence, YK_PLACED) &&
                !yk_refs_reached(&block->fence, YK_DONE) &&
                !(surely && yk_refs_blocked(&block->fence)))
                return true;
        }
    }
    return false;
}

yoke_status yk_pool_wrap(yk_pool *pool, yk_memory_kind kind, void *native, size_t size,
                         yk_block **wrapped) {
    const yk_worker *worker = pool->worker;
    yk_memory memory = {.address = native, .kind = YK_MEMORY_HOST};
    if (worker && !worker->backend->wrap)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s cannot use memory that it did not allocate",
                         name_of(pool));
    yk_block *block = malloc(sizeof *block);
    if (!block)
        return yk_out_of_memory();
    const yoke_status status =
        worker ? worker->backend->wrap(worker->context, kind, native, size, &memory) : YOKE_SUCCESS;
    if (status) {
        free(block);
        yk_within(status, "%s", name_of(pool));
        return status;
    }
    *block =
        (yk_block){.pool = pool, .memory = memory, .kind = kind, .size = size, .foreign = true};
    *wrapped = block;
    return YOKE_SUCCESS;
}

void yk_pool_give(yk_block *block) {
    if (block->foreign) {
        destroy_block(block);
        return;
    }
    yk_pool *pool = block->pool;
    pool->used -= block->size;
    pool->pooled += block->size;
    pool->scheduler->reconsider |= !TAILQ_EMPTY(&pool->scheduler->starved);
    TAILQ_INSERT_HEAD(&pool->bins[bin_of(block->size)], block, link);
}
