#include "scheduler/memory/allocation.h"

#include <stdlib.h>

static yk_allocation *allocation_of(const yk_tree_node *node) {
    return YK_OWNER(node, yk_allocation, node);
}

static bool starts_above(const yk_tree_node *node, const void *address) {
    return yk_allocation_start(allocation_of(node)) > (uintptr_t)address;
}

static yk_tree_node *first_above(const yk_scheduler *scheduler, const void *address) {
    return yk_tree_find(&scheduler->allocations, starts_above, address);
}

yk_allocation *yk_allocation_find(const yk_scheduler *scheduler, const void *address) {
    const yk_tree_node *above = first_above(scheduler, address);
    yk_allocation *found =
        allocation_of(above ? yk_tree_previous(above) : scheduler->allocations.last);
    return found && (uintptr_t)address - yk_allocation_start(found) < found->size ? found : NULL;
}

bool yk_allocations_overlap(const yk_scheduler *scheduler, const void *address, size_t size) {
    const yk_allocation *above = allocation_of(first_above(scheduler, address));
    return yk_allocation_find(scheduler, address) ||
           (above && yk_allocation_start(above) - (uintptr_t)address < size);
}

static uint64_t workers_reaching(const yk_scheduler *scheduler, const yk_allocation *allocation) {
    const yk_worker *owner = allocation ? allocation->owner : NULL;
    if (!owner || owner->traits.host_memory)
        return scheduler->host_workers;
    if (allocation->memory.kind == YK_MEMORY_PINNED)
        return scheduler->host_workers | (owner->properties.pinned_pointers ? owner->bit : 0);
    return owner->bit | (allocation->memory.kind == YK_MEMORY_SHARED ? scheduler->host_workers : 0);
}

yoke_status yk_allocation_tie(const yk_scheduler *scheduler, const yk_allocation *allocation,
                              uint64_t *workers) {
    const yk_worker *owner = allocation ? allocation->owner : NULL;
    const uint64_t reaching = *workers & workers_reaching(scheduler, allocation);
    if (!reaching)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "points to %s%s, which %s cannot use; put the data in a buffer, with "
                         "yoke_write or yoke_buffer_wrap",
                         owner ? "memory of " : "ordinary host memory",
                         owner ? owner->device->id : "",
                         yk_first_worker(scheduler, *workers)->device->id);
    *workers = owner && (reaching & owner->bit) ? owner->bit : reaching;
    return YOKE_SUCCESS;
}

static yoke_status enlist(yk_scheduler *scheduler, yk_allocation contents,
                          yk_allocation **created) {
    yk_allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return yk_out_of_memory();
    *allocation = contents;
    allocation->serial = ++scheduler->layout;
    yk_tree_insert(&scheduler->allocations, &allocation->node,
                   first_above(scheduler, (const void *)yk_allocation_start(allocation)));
    *created = allocation;
    return YOKE_SUCCESS;
}

yoke_status yk_allocation_add(yk_worker *owner, yk_pool_block *block, size_t size) {
    yk_allocation *allocation = NULL;
    const yoke_status status = enlist(
        owner->scheduler,
        (yk_allocation){.memory = block->memory, .size = size, .owner = owner, .block = block},
        &allocation);
    if (status)
        yk_pool_give(block);
    return status;
}

void yk_allocation_unlist(yk_scheduler *scheduler, yk_allocation *allocation) {
    yk_tree_remove(&scheduler->allocations, &allocation->node);
    scheduler->layout++;
}

void yk_allocation_destroy(yk_allocation *allocation) {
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
    while (scheduler->allocations.first) {
        yk_allocation *allocation = allocation_of(scheduler->allocations.first);
        yk_allocation_unlist(scheduler, allocation);
        yk_allocation_destroy(allocation);
    }
}

yoke_status yk_allocation_hold(const yk_replica *replica, yk_allocation **allocation) {
    yk_scheduler *scheduler = replica->buffer->scheduler;
    const yk_memory memory = replica->memory;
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
        yk_allocation_unlist(scheduler, allocation);
        yk_allocation_destroy(allocation);
    }
}
