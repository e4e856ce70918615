/* The memory behind the addresses that commands are given. */
#ifndef YK_ALLOCATION_H
#define YK_ALLOCATION_H

#include "scheduler/memory/buffer.h"

typedef struct yk_allocation {
    yk_tree_node node; /* Beside the address, so that a search touches one cache line for each. */
    yk_memory memory;
    size_t size;
    yk_worker *owner;     /* NULL for a buffer held on the host. */
    yk_pool_block *block; /* NULL if it is there only for holds. */
    uint64_t serial;      /* No other allocation has had it. */
    unsigned holds;
    yk_refs users;
} yk_allocation;

static inline uintptr_t yk_allocation_start(const yk_allocation *allocation) {
    return (uintptr_t)allocation->memory.address + allocation->memory.offset;
}

/* The allocation that the address lies in, or NULL. */
yk_allocation *yk_allocation_find(const yk_scheduler *scheduler, const void *address);

bool yk_allocations_overlap(const yk_scheduler *scheduler, const void *address, size_t size);

/* Makes the block's addresses known. Takes the block, also if it fails. */
yoke_status yk_allocation_add(yk_worker *owner, yk_pool_block *block, size_t size);

/* Its addresses become unknown. Destroying it returns its block, fenced by its users. */
void yk_allocation_unlist(yk_scheduler *scheduler, yk_allocation *allocation);
void yk_allocation_destroy(yk_allocation *allocation);

/* Makes a held replica's addresses known, and undoes that. */
yoke_status yk_allocation_hold(const yk_replica *replica, yk_allocation **allocation);
void yk_allocation_unhold(yk_scheduler *scheduler, yk_allocation *allocation);

/* Narrows `workers` to the allocation's own device if that is among them, else to those whose
 * kernels can use it. NULL is ordinary memory. If none can, the message starts with "points to". */
yoke_status yk_allocation_tie(const yk_scheduler *scheduler, const yk_allocation *allocation,
                              uint64_t *workers);

/* Without the lock. */
void yk_allocations_destroy(yk_scheduler *scheduler);

/* The device whose own memory this is; NULL if the host can address it. */
static inline yk_worker *yk_device_of(yk_worker *owner, yk_memory_kind kind) {
    return owner && !owner->traits.host_memory && kind != YK_MEMORY_PINNED ? owner : NULL;
}

#endif
