/* Pointers, and the application's controls over the pools. */
#include "scheduler/api/device.h"
#include "scheduler/api/enter.h"
#include "scheduler/route/residency.h"

yoke_status yoke_pointer_check(yoke_device *device, const void *pointer) {
    yk_worker *worker = NULL;
    YK_TRY(yk_worker_open(device, &worker));
    uint64_t workers = worker->bit;
    yk_lock(worker->scheduler);
    const yoke_status status =
        pointer ? yk_allocation_tie(worker->scheduler,
                                    yk_allocation_find(worker->scheduler, pointer), &workers)
                : YOKE_SUCCESS;
    yk_unlock(worker->scheduler);
    return status ? yoke_fail(status, "%p %s", pointer, yoke_last_error()) : status;
}

static yoke_status open_for_pointers(yoke_device *device, yoke_pointer_kind kind,
                                     yk_worker **worker) {
    static const char *const names[] = {"device", "pinned", "shared"};
    YK_TRY(yk_worker_open(device, worker));
    if ((size_t)kind >= YK_COUNT(names))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "there is no pointer kind %d", (int)kind);
    const yoke_device_properties *properties = &(*worker)->properties;
    if ((kind == YOKE_POINTER_DEVICE && !properties->device_pointers) ||
        (kind == YOKE_POINTER_SHARED && !properties->shared_pointers))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s has no %s pointers", device->id, names[kind]);
    return YOKE_SUCCESS;
}

static yk_pool *pool_for(yk_worker *worker, yoke_pointer_kind kind) {
    return kind == YOKE_POINTER_PINNED ? &worker->pinned : &worker->own.pool;
}

static yoke_status take_block(yk_worker *worker, yoke_pointer_kind kind, size_t size,
                              yk_pool_block **block) {
    yk_scheduler *scheduler = worker->scheduler;
    yk_pool *pool = pool_for(worker, kind);
    if (pool->pooled)
        yk_poll(scheduler);
    YK_TRY(yk_failure_raise(worker->lost));
    if (kind == YOKE_POINTER_PINNED)
        return yk_pool_take(pool, YK_MEMORY_PINNED, size, YK_DONE, block);
    return yk_take_device_block(worker, (yk_memory_kind)kind, size, block);
}

yoke_status yoke_malloc(yoke_device *device, yoke_pointer_kind kind, size_t size, void **pointer) {
    if (!pointer)
        return yk_null_argument("pointer");
    *pointer = NULL;
    yk_worker *worker = NULL;
    YK_TRY(open_for_pointers(device, kind, &worker));
    if (size == 0)
        return YOKE_SUCCESS;
    yk_lock(worker->scheduler);
    yk_pool_block *block = NULL;
    yoke_status status = take_block(worker, kind, size, &block);
    if (!status)
        status = yk_allocation_add(worker, block, size);
    if (!status)
        *pointer = block->memory.address + block->memory.offset;
    yk_leave(worker->scheduler);
    return status;
}

static yoke_status wrap(yk_worker *worker, yoke_pointer_kind kind, char *pointer, size_t size) {
    if (yk_allocations_overlap(worker->scheduler, pointer, size))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the memory at %p overlaps some that Yoke knows",
                         (void *)pointer);
    yk_pool_block *block = NULL;
    YK_TRY(yk_pool_wrap(pool_for(worker, kind), (yk_memory_kind)kind, pointer, size, &block));
    return yk_allocation_add(worker, block, size);
}

yoke_status yoke_pointer_wrap(yoke_device *device, yoke_pointer_kind kind, void *pointer,
                              size_t size) {
    if (!pointer)
        return yk_null_argument("pointer");
    if (size == 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "cannot wrap 0 bytes");
    yk_worker *worker = NULL;
    YK_TRY(open_for_pointers(device, kind, &worker));
    yk_lock(worker->scheduler);
    const yoke_status status = wrap(worker, kind, pointer, size);
    yk_unlock(worker->scheduler);
    return status;
}

static bool users_finished(const void *allocation) {
    return yk_refs_reached(&((const yk_allocation *)allocation)->users, YK_DONE);
}

static yoke_status free_pointer(yk_scheduler *scheduler, void *pointer) {
    yk_allocation *allocation = yk_allocation_find(scheduler, pointer);
    if (!allocation || !allocation->block || yk_allocation_start(allocation) != (uintptr_t)pointer)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%p did not come from yoke_malloc, or has been freed already", pointer);
    if (allocation->holds)
        return yoke_fail(YOKE_ERROR_STATE, "a buffer over %p is acquired", pointer);
    if (allocation->block->foreign)
        YK_TRY(yk_may_wait());
    yk_allocation_unlist(scheduler, allocation);
    if (allocation->block->foreign)
        yk_wait(scheduler, users_finished, allocation, YOKE_FOREVER);
    yk_allocation_destroy(allocation);
    return YOKE_SUCCESS;
}

yoke_status yoke_free(yoke_runtime *runtime, void *pointer) {
    YK_TRY(yk_enter(runtime));
    const yoke_status status = pointer ? free_pointer(runtime->scheduler, pointer) : YOKE_SUCCESS;
    yk_leave(runtime->scheduler);
    return status;
}

yoke_status yoke_trim(yoke_runtime *runtime) {
    YK_TRY(yk_enter(runtime));
    yk_scheduler *scheduler = runtime->scheduler;
    yk_poll(scheduler);
    yk_pool_trim(&scheduler->host.pool);
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        yk_pool_trim(&scheduler->workers[i]->own.pool);
        yk_pool_trim(&scheduler->workers[i]->pinned);
    }
    yk_leave(scheduler);
    return YOKE_SUCCESS;
}

yoke_status yoke_device_set_memory_limit(yoke_device *device, size_t size) {
    yk_worker *worker = NULL;
    YK_TRY(yk_worker_open(device, &worker));
    if (worker->traits.host_memory && size)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "%s works in the host's memory, from which nothing can be evicted",
                         device->id);
    yk_lock(worker->scheduler);
    yk_gather_end(worker->scheduler);
    yk_pool_set_limit(&worker->own.pool, size);
    worker->scheduler->limits_changed = ++worker->scheduler->layout;
    worker->scheduler->retry_due = true;
    yk_leave(worker->scheduler);
    return YOKE_SUCCESS;
}
