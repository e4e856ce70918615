#include "scheduler/memory/pool.h"

#include "scheduler/scheduler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    GRANULE = 256,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    /* Large host blocks start a few pages into a huge page, each at another, so that arrays which
     * are walked together do not compete for the same sets of the caches. */
    SHIFTS = 15,
    ALWAYS_KEPT = 64 << 20, /* Pooled bytes that are never worth a call to the driver. */
    BUSY_BLOCKS_PASSED = 16 /* By a search that may as well give up. */
};

void yk_pool_init(yk_pool *pool, yk_scheduler *scheduler, yk_worker *worker) {
    *pool = (yk_pool){.scheduler = scheduler, .worker = worker, .limit = UINT64_MAX};
    TAILQ_INIT(&pool->by_age);
}

void yk_pool_set_limit(yk_pool *pool, uint64_t limit) {
    const uint64_t all = pool->worker->properties.global_mem_size;
    pool->limit = YK_MIN(limit ? limit : UINT64_MAX, all ? all : UINT64_MAX);
}

size_t yk_pool_rounded(size_t size) {
    return size ? (size + GRANULE - 1) & ~(size_t)(GRANULE - 1) : GRANULE;
}

static const char *name_of(const yk_pool *pool) {
    return pool->worker ? pool->worker->device->id : "the host";
}

uint64_t yk_pool_largest(const yk_pool *pool) {
    const yk_worker *worker = pool->worker;
    return worker && pool != &worker->pinned && worker->properties.max_mem_alloc_size_dev
               ? worker->properties.max_mem_alloc_size_dev
               : pool->scheduler->host_memory;
}

yoke_status yk_pool_check_size(const yk_pool *pool, size_t size) {
    const uint64_t largest = yk_pool_largest(pool);
    if (size > largest)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "%zu bytes are more than the largest allocation on %s, %" PRIu64
                         " bytes; use smaller buffers, or a queue over more devices",
                         size, name_of(pool), largest);
    if (yk_pool_rounded(size) > pool->limit)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "%zu bytes are more than the memory limit of %s, %" PRIu64 " bytes", size,
                         name_of(pool), pool->limit);
    return YOKE_SUCCESS;
}

static void destroy_block(yk_pool_block *block) {
    const yk_worker *worker = block->pool->worker;
    if (block->pages)
        yk_pages_destroy(block->pages);
    else if (worker && block->foreign)
        worker->backend->unwrap(worker->context, block->memory);
    else if (worker)
        worker->backend->free(worker->context, block->memory);
    else
        free(block->allocated);
    yk_refs_free(&block->fence);
    free(block);
}

static void destroy_blocks(struct yk_pool_blocks *blocks) {
    for (yk_pool_block *block = TAILQ_FIRST(blocks), *next = NULL; block; block = next) {
        next = TAILQ_NEXT(block, by_age);
        destroy_block(block);
    }
    TAILQ_INIT(blocks);
}

void yk_pool_empty(yk_pool *pool) {
    destroy_blocks(&pool->by_age);
}

static void unlist(yk_pool *pool, yk_pool_block *block) {
    yk_tree_remove(&pool->by_size, &block->by_size);
    TAILQ_REMOVE(&pool->by_age, block, by_age);
    pool->pooled -= block->charged;
}

/* Moves idle blocks to `doomed`, the oldest first, until no more than `pooled` bytes are left or it
 * has passed `most_busy` others. */
static void shrink_to(yk_pool *pool, uint64_t pooled, size_t most_busy,
                      struct yk_pool_blocks *doomed) {
    yk_pool_block *block = pool->scheduler->broken ? NULL : TAILQ_FIRST(&pool->by_age);
    for (yk_pool_block *next = NULL; block && pool->pooled > pooled && most_busy; block = next) {
        next = TAILQ_NEXT(block, by_age);
        if (yk_refs_reached(&block->fence, YK_DONE)) {
            unlist(pool, block);
            TAILQ_INSERT_TAIL(doomed, block, by_age);
        } else {
            most_busy--;
        }
    }
}

/* The host's allocator is quick, and is called where the lock must not be dropped. */
static void begin_driver_call(const yk_pool *pool) {
    if (!pool->worker)
        return;
    pool->scheduler->allocating++;
    yk_unlock(pool->scheduler);
}

static void end_driver_call(const yk_pool *pool) {
    if (!pool->worker)
        return;
    yk_lock(pool->scheduler);
    pool->scheduler->allocating--;
    pool->scheduler->changed = true;
}

void yk_pool_trim(yk_pool *pool) {
    struct yk_pool_blocks doomed = TAILQ_HEAD_INITIALIZER(doomed);
    shrink_to(pool, 0, SIZE_MAX, &doomed);
    pool->peak_used = pool->used;
    begin_driver_call(pool);
    destroy_blocks(&doomed);
    end_driver_call(pool);
}

static yk_pool_block *block_of(const yk_tree_node *node) {
    return YK_OWNER(node, yk_pool_block, by_size);
}

/* Sparse blocks are a kind of their own. */
enum { SPARSE = -1 };

typedef struct block_key {
    int kind;
    size_t size;
} block_key;

static int kind_of(const yk_pool_block *block) {
    return block->pages ? SPARSE : (int)block->kind;
}

static bool is_as_large(const yk_tree_node *node, const void *key) {
    const yk_pool_block *block = block_of(node);
    const block_key *wanted = key;
    return kind_of(block) != wanted->kind ? kind_of(block) > wanted->kind
                                          : block->size >= wanted->size;
}

/* The oldest of the smallest blocks that have at least this size. */
static yk_tree_node *find_size(const yk_pool *pool, int kind, size_t size) {
    return yk_tree_find(&pool->by_size, is_as_large, &(block_key){kind, size});
}

static void enlist(yk_pool *pool, yk_pool_block *block) {
    yk_tree_insert(&pool->by_size, &block->by_size,
                   find_size(pool, kind_of(block), block->size + 1));
    TAILQ_INSERT_TAIL(&pool->by_age, block, by_age);
    pool->pooled += block->charged;
}

static void count_as_used(yk_pool *pool, size_t size) {
    pool->used += size;
    pool->peak_used = YK_MAX(pool->peak_used, pool->used);
    pool->peak = YK_MAX(pool->peak, pool->used + pool->pooled);
}

static yk_pool_block *reuse(yk_pool *pool, int kind, size_t size, size_t largest,
                            yk_command_stage stage) {
    /* In a full device, a sparse block's pages are more likely wanted in other places. */
    const uint64_t limit = kind == SPARSE ? pool->limit / 2 : pool->limit;
    yk_pool_block *block = block_of(find_size(pool, kind, size));
    for (int passed = 0; passed < BUSY_BLOCKS_PASSED; passed++) {
        if (!block || kind_of(block) != kind || block->size > largest)
            break;
        if (pool->used + block->charged <= limit && yk_refs_reached(&block->fence, stage)) {
            unlist(pool, block);
            count_as_used(pool, block->charged);
            return block;
        }
        block = block_of(yk_tree_next(&block->by_size));
    }
    return NULL;
}

yk_pool_block *yk_pool_reuse(yk_pool *pool, yk_memory_kind kind, size_t size,
                             yk_command_stage stage) {
    size = yk_pool_rounded(size);
    if (pool->scheduler->broken || size > pool->pooled)
        return NULL;
    /* Under a tight limit, a block that is too large would take another buffer's room. */
    const size_t largest = size + (pool->used + 2 * size < pool->limit / 2 ? size / 4 : 0);
    return reuse(pool, (int)kind, size, largest, stage);
}

static size_t next_shift(const yk_pool *pool) {
    return pool->allocations % SHIFTS * PAGE;
}

static yoke_status allocate_memory(const yk_pool *pool, yk_pool_block *block) {
    const yk_worker *worker = pool->worker;
    if (worker) {
        const uint64_t largest = worker->properties.max_mem_alloc_size_dev;
        const bool rounded_past = largest < block->size && largest + GRANULE > block->size;
        return worker->backend->alloc(worker->context, block->kind,
                                      rounded_past ? largest : block->size, &block->memory);
    }
    void *address = NULL;
    const bool huge = block->size >= HUGE_PAGE;
    /* A large block is mapped on its own, so a read just before it would fault without a margin. */
    const size_t shift =
        (block->size >= YOKE_READ_MARGIN ? YOKE_READ_MARGIN : 0) + (huge ? next_shift(pool) : 0);
    if (posix_memalign(&address, huge ? HUGE_PAGE : GRANULE, shift + block->size))
        return yk_out_of_memory();
    if (huge)
        madvise(address, (shift + block->size) / PAGE * PAGE, MADV_HUGEPAGE);
    block->allocated = address;
    block->memory = (yk_memory){.address = (char *)address + shift, .kind = YK_MEMORY_HOST};
    return YOKE_SUCCESS;
}

/* Memory for a new block, or for a slab of a sparse one. */
typedef struct demand {
    yk_pool_block *block;
    yk_slab *slab;
    size_t size;
} demand;

/* The bytes count as used meanwhile, so that no other thread takes their room. */
static yoke_status free_then_allocate(yk_pool *pool, struct yk_pool_blocks *doomed, demand wanted) {
    pool->used += wanted.size;
    begin_driver_call(pool);
    destroy_blocks(doomed);
    const yoke_status status = wanted.slab ? yk_slab_back(wanted.block->pages, wanted.slab)
                                           : allocate_memory(pool, wanted.block);
    end_driver_call(pool);
    pool->used -= wanted.size;
    return status;
}

static yoke_status allocate(yk_pool *pool, demand wanted) {
    struct yk_pool_blocks doomed = TAILQ_HEAD_INITIALIZER(doomed);
    const uint64_t room = pool->limit - YK_MIN(pool->limit, pool->used);
    if (wanted.size <= room)
        shrink_to(pool, room - wanted.size, SIZE_MAX, &doomed);
    if (wanted.size > room || pool->pooled > room - wanted.size) {
        /* Freeing the idle blocks would not be enough, so they stay. */
        for (yk_pool_block *idle = NULL; (idle = TAILQ_FIRST(&doomed));) {
            TAILQ_REMOVE(&doomed, idle, by_age);
            enlist(pool, idle);
        }
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY,
                         "%" PRIu64 " of its %" PRIu64 " bytes are in use",
                         pool->used + pool->pooled, pool->limit);
    }
    shrink_to(pool, YK_MAX(pool->peak_used, (uint64_t)ALWAYS_KEPT), BUSY_BLOCKS_PASSED, &doomed);
    yoke_status status = free_then_allocate(pool, &doomed, wanted);
    /* Blocks may become idle while the driver is asked, so this goes on until none has. */
    while (status == YOKE_ERROR_OUT_OF_MEMORY) {
        shrink_to(pool, 0, SIZE_MAX, &doomed);
        if (TAILQ_EMPTY(&doomed))
            break;
        status = free_then_allocate(pool, &doomed, wanted);
    }
    if (status)
        return status;
    pool->allocations++;
    wanted.block->charged += wanted.size;
    count_as_used(pool, wanted.size);
    return YOKE_SUCCESS;
}

yoke_status yk_pool_take(yk_pool *pool, yk_memory_kind kind, size_t size, yk_command_stage stage,
                         yk_pool_block **taken) {
    YK_TRY(yk_failure_raise(pool->scheduler->broken));
    YK_TRY(yk_pool_check_size(pool, size));
    *taken = yk_pool_reuse(pool, kind, size, stage);
    if (*taken)
        return YOKE_SUCCESS;
    yk_pool_block *block = malloc(sizeof *block);
    if (!block)
        return yk_out_of_memory();
    *block = (yk_pool_block){.pool = pool, .kind = kind, .size = yk_pool_rounded(size)};
    const yoke_status status = allocate(pool, (demand){block, .size = block->size});
    if (status) {
        free(block);
        yk_within(status, "cannot allocate %zu bytes on %s", size, name_of(pool));
        return status;
    }
    *taken = block;
    return YOKE_SUCCESS;
}

yoke_status yk_pool_reserve(yk_pool *pool, size_t size, yk_pool_block **taken) {
    YK_TRY(yk_failure_raise(pool->scheduler->broken));
    size = yk_pool_rounded(size);
    *taken = reuse(pool, SPARSE, size, size, YK_ISSUED);
    if (*taken)
        return YOKE_SUCCESS;
    yk_pool_block *block = malloc(sizeof *block);
    if (!block)
        return yk_out_of_memory();
    *block = (yk_pool_block){.pool = pool, .kind = YK_MEMORY_BUFFER, .size = size};
    const size_t shift = next_shift(pool);
    begin_driver_call(pool);
    const yoke_status status =
        yk_pages_reserve(pool->worker, size, shift, &block->pages, &block->memory);
    end_driver_call(pool);
    if (status) {
        free(block);
        yk_within(status, "cannot reserve %zu bytes of addresses on %s", size, name_of(pool));
        return status;
    }
    *taken = block;
    return YOKE_SUCCESS;
}

yoke_status yk_pool_back(yk_pool_block *block, size_t begin, size_t end) {
    yk_pool *pool = block->pool;
    YK_TRY(yk_failure_raise(pool->scheduler->broken));
    if (!pool->worker && block->charged + (end - begin) > pool->scheduler->host_memory)
        return yk_pool_check_size(pool, block->charged + (end - begin));
    yk_slab *slab = malloc(sizeof *slab);
    if (!slab)
        return yk_out_of_memory();
    *slab = (yk_slab){.begin = begin, .end = end};
    const yoke_status status = allocate(pool, (demand){block, slab, end - begin});
    if (status || !pool->worker)
        free(slab);
    else
        LIST_INSERT_HEAD(&block->pages->slabs, slab, link);
    if (status)
        return yk_within(status, "cannot allocate %zu bytes on %s", end - begin, name_of(pool));
    yk_must(pool->scheduler, yk_intervals_add(&block->pages->backed, begin, end));
    return yk_failure_raise(pool->scheduler->broken);
}

void yk_pool_unback(yk_pool_block *block, yk_slab *slab) {
    yk_pool *pool = block->pool;
    const size_t size = slab->end - slab->begin;
    LIST_REMOVE(slab, link);
    yk_must(pool->scheduler, yk_intervals_remove(&block->pages->backed, slab->begin, slab->end));
    begin_driver_call(pool);
    yk_slab_unback(block->pages, slab);
    end_driver_call(pool);
    block->charged -= size;
    pool->used -= size;
    free(slab);
}

bool yk_pool_will_have_room(const yk_pool *pool, size_t size) {
    if (pool->used + yk_pool_rounded(size) > pool->limit || pool->scheduler->broken)
        return false;
    const yk_pool_block *block = NULL;
    TAILQ_FOREACH_REVERSE (block, &pool->by_age, yk_pool_blocks, by_age) {
        /* A freed pointer's user that is not placed may be waiting for this very room. */
        if (yk_refs_reached(&block->fence, YK_PLACED) && !yk_refs_reached(&block->fence, YK_DONE))
            return true;
    }
    return false;
}

yoke_status yk_pool_wrap(yk_pool *pool, yk_memory_kind kind, void *native, size_t size,
                         yk_pool_block **wrapped) {
    const yk_worker *worker = pool->worker;
    yk_memory memory = {.address = native, .kind = YK_MEMORY_HOST};
    if (worker && !worker->backend->wrap)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s cannot use memory that it did not allocate",
                         name_of(pool));
    yk_pool_block *block = malloc(sizeof *block);
    if (!block)
        return yk_out_of_memory();
    const yoke_status status =
        worker ? worker->backend->wrap(worker->context, kind, native, size, &memory) : YOKE_SUCCESS;
    if (status) {
        free(block);
        yk_within(status, "%s", name_of(pool));
        return status;
    }
    *block = (yk_pool_block){
        .pool = pool, .memory = memory, .kind = kind, .size = size, .foreign = true};
    *wrapped = block;
    return YOKE_SUCCESS;
}

void yk_pool_give(yk_pool_block *block) {
    if (block->foreign || !block->charged) {
        destroy_block(block);
        return;
    }
    yk_pool *pool = block->pool;
    pool->used -= block->charged;
    enlist(pool, block);
    pool->scheduler->retry_due |= pool->scheduler->starved > 0;
}
