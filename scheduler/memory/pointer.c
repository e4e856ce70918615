#include "scheduler/memory/pointer.h"

#include "core/base/array.h"
#include "scheduler/command/progress.h"
#include "scheduler/memory/residency.h"
#include "scheduler/worker.h"

#include <stdlib.h>
#include <string.h>

static uintptr_t start_of(const yk_allocation *allocation) {
    return (uintptr_t)allocation->memory.address + allocation->memory.offset;
}

/* How many allocations start at or below the address. */
static size_t count_below(const yk_scheduler *scheduler, uintptr_t address) {
    size_t low = 0;
    for (size_t high = scheduler->allocation_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (start_of(scheduler->allocations[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

yk_allocation *yk_allocation_find(const yk_scheduler *scheduler, const void *address) {
    const size_t below = count_below(scheduler, (uintptr_t)address);
    yk_allocation *allocation = below ? scheduler->allocations[below - 1] : NULL;
    return allocation && (uintptr_t)address - start_of(allocation) < allocation->size ? allocation
                                                                                      : NULL;
}

yk_end yk_pointer_resolve(yk_command *command, const void *address, size_t *bytes_left) {
    command->ordered = true;
    yk_allocation *allocation = yk_allocation_find(command->scheduler, address);
    if (!allocation) {
        *bytes_left = SIZE_MAX;
        return (yk_end){.memory = {.address = (char *)address, .kind = YK_MEMORY_HOST}};
    }
    command->allocations[command->allocation_count++] = allocation;
    const size_t offset = (uintptr_t)address - start_of(allocation);
    yk_end end = {.memory = allocation->memory, .owner = allocation->owner};
    end.memory.offset += offset;
    *bytes_left = allocation->size - offset;
    return end;
}

static uint64_t workers_reaching(const yk_scheduler *scheduler, const yk_allocation *allocation) {
    const yk_worker *owner = allocation ? allocation->owner : NULL;
    if (!owner || owner->traits.host_memory)
        return scheduler->host_workers;
    if (allocation->memory.kind == YK_MEMORY_PINNED)
        return scheduler->host_workers | (owner->properties.pinned_pointers ? owner->bit : 0);
    return owner->bit | (allocation->memory.kind == YK_MEMORY_SHARED ? scheduler->host_workers : 0);
}

yoke_status yk_pointer_tie(const yk_scheduler *scheduler, const void *address, uint64_t *workers) {
    const yk_allocation *allocation = yk_allocation_find(scheduler, address);
    const yk_worker *owner = allocation ? allocation->owner : NULL;
    const uint64_t reaching = *workers & workers_reaching(scheduler, allocation);
    if (!reaching)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "points to %s%s, which %s cannot use",
                         owner ? "memory of " : "ordinary host memory",
                         owner ? owner->device->id : "",
                         yk_first_worker(scheduler, *workers)->device->id);
    *workers = owner && (reaching & owner->bit) ? owner->bit : reaching;
    return YOKE_SUCCESS;
}

yoke_status yoke_pointer_check(yoke_device *device, const void *pointer) {
    yk_worker *worker = NULL;
    YK_TRY(yk_worker_open(device, &worker));
    uint64_t workers = worker->bit;
    yk_lock(worker->scheduler);
    const yoke_status status =
        pointer ? yk_pointer_tie(worker->scheduler, pointer, &workers) : YOKE_SUCCESS;
    yk_unlock(worker->scheduler);
    return status ? yoke_fail(status, "%p %s", pointer, yoke_last_error()) : status;
}

static yoke_status enlist(yk_scheduler *scheduler, yk_allocation contents,
                          yk_allocation **created) {
    YK_TRY(YK_RESERVE(scheduler->allocations, scheduler->allocation_capacity,
                      scheduler->allocation_count + 1));
    yk_allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return yk_out_of_memory();
    *allocation = contents;
    const size_t at = count_below(scheduler, start_of(allocation));
    memmove(scheduler->allocations + at + 1, scheduler->allocations + at,
            (scheduler->allocation_count++ - at) * sizeof(yk_allocation *));
    scheduler->allocations[at] = *created = allocation;
    return YOKE_SUCCESS;
}

static void unlist(yk_scheduler *scheduler, yk_allocation *allocation) {
    size_t at = count_below(scheduler, start_of(allocation)) - 1;
    while (scheduler->allocations[at] != allocation)
        at--;
    memmove(scheduler->allocations + at, scheduler->allocations + at + 1,
            (--scheduler->allocation_count - at) * sizeof(yk_allocation *));
    scheduler->layout++;
}

static void destroy(yk_allocation *allocation) {
    if (allocation->block) {
        yk_refs_free(&allocation->block->fence);
        allocation->block->fence = allocation->users;
        yk_pool_give(allocation->block);
    } else {
        yk_refs_free(&allocation->users);
    }
    free(allocation);
}

void yk_allocations_destroy(yk_scheduler *scheduler) {
    for (size_t i = 0; i < scheduler->allocation_count; i++)
        destroy(scheduler->allocations[i]);
    free(scheduler->allocations);
}

yoke_status yk_allocation_hold(const yk_replica *replica, yk_allocation **allocation) {
    yk_scheduler *scheduler = replica->buffer->scheduler;
    const yk_memory memory = replica->block->memory;
    *allocation = yk_allocation_find(scheduler, memory.address + memory.offset);
    if (!*allocation)
        YK_TRY(enlist(scheduler,
                      (yk_allocation){.memory = memory,
                                      .size = replica->block->size,
                                      .owner = replica->space->worker},
                      allocation));
    (*allocation)->holds++;
    return YOKE_SUCCESS;
}

void yk_allocation_unhold(yk_scheduler *scheduler, yk_allocation *allocation) {
    if (--allocation->holds == 0 && !allocation->block) {
        unlist(scheduler, allocation);
        destroy(allocation);
    }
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

static yoke_status publish(yk_worker *worker, yk_block *block, size_t size) {
    yk_allocation *allocation = NULL;
    const yoke_status status = enlist(
        worker->scheduler,
        (yk_allocation){.memory = block->memory, .size = size, .owner = worker, .block = block},
        &allocation);
    if (status)
        yk_pool_give(block);
    return status;
}

typedef struct request {
    const yk_pool *pool;
    size_t size;
    uint64_t finished;
} request;

static bool worth_retrying(const void *data) {
    const request *asked = data;
    const yk_scheduler *scheduler = asked->pool->scheduler;
    return scheduler->last_id - scheduler->unfinished != asked->finished ||
           !yk_pool_will_have_room(asked->pool, asked->size, false);
}

static yoke_status take_block(yk_worker *worker, yoke_pointer_kind kind, size_t size,
                              yk_block **block) {
    yk_scheduler *scheduler = worker->scheduler;
    yk_pool *pool = pool_for(worker, kind);
    if (pool->pooled)
        yk_poll(scheduler);
    YK_TRY(yk_failure_raise(worker->lost));
    if (kind == YOKE_POINTER_PINNED)
        return yk_pool_take(pool, YK_MEMORY_PINNED, size, YK_DONE, block);
    const yk_command nobody = {.scheduler = scheduler};
    for (;;) {
        bool starved = false;
        YK_TRY(yk_make_room(&worker->own, (yk_memory_kind)kind, size, YK_DONE, &nobody, block,
                            &starved));
        if (!starved)
            return YOKE_SUCCESS;
        YK_TRY(yk_may_wait());
        const request asked = {pool, size, scheduler->last_id - scheduler->unfinished};
        yk_wait(scheduler, worth_retrying, &asked, YOKE_FOREVER);
    }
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
    yk_block *block = NULL;
    yoke_status status = take_block(worker, kind, size, &block);
    if (!status)
        status = publish(worker, block, size);
    if (!status)
        *pointer = block->memory.address + block->memory.offset;
    yk_leave(worker->scheduler);
    return status;
}

static yoke_status wrap(yk_worker *worker, yoke_pointer_kind kind, char *pointer, size_t size) {
    const yk_scheduler *scheduler = worker->scheduler;
    if (yk_allocation_find(scheduler, pointer) ||
        count_below(scheduler, (uintptr_t)pointer) !=
            count_below(scheduler, (uintptr_t)pointer + size - 1))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the memory at %p overlaps some that Yoke knows",
                         (void *)pointer);
    yk_block *block = NULL;
    YK_TRY(yk_pool_wrap(pool_for(worker, kind), (yk_memory_kind)kind, pointer, size, &block));
    return publish(worker, block, size);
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
    if (!allocation || !allocation->block || start_of(allocation) != (uintptr_t)pointer)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%p did not come from yoke_malloc, or has been freed already", pointer);
    if (allocation->holds)
        return yoke_fail(YOKE_ERROR_STATE, "a buffer over %p is acquired", pointer);
    if (allocation->block->foreign)
        YK_TRY(yk_may_wait());
    unlist(scheduler, allocation);
    if (allocation->block->foreign)
        yk_wait(scheduler, users_finished, allocation, YOKE_FOREVER);
    destroy(allocation);
    return YOKE_SUCCESS;
}

yoke_status yoke_free(yoke_runtime *runtime, void *pointer) {
    YK_TRY(yk_enter(runtime));
    const yoke_status status = pointer ? free_pointer(runtime->scheduler, pointer) : YOKE_SUCCESS;
    yk_leave(runtime->scheduler);
    return status;
}
