/* The memory behind the addresses that commands are given. */
#ifndef YK_POINTER_H
#define YK_POINTER_H

#include "scheduler/memory/transfer.h"

typedef struct yk_allocation {
    yk_memory memory;
    size_t size;
    yk_worker *owner; /* NULL for a buffer held on the host. */
    yk_block *block;  /* NULL if it is there only for holds. */
    unsigned holds;
    yk_refs users;
} yk_allocation;

/* The allocation that the address lies in, or NULL. */
yk_allocation *yk_allocation_find(const yk_scheduler *scheduler, const void *address);

/* Where the address is; ordinary host memory if it is in no allocation. The command becomes
 * ordered, and will count as a user of the allocation. */
yk_end yk_pointer_resolve(yk_command *command, const void *address, size_t *bytes_left);

/* Narrows `workers` to the address's own device if that is among them, else to those whose kernels
 * can use it. If none can, the message starts with "points to". */
yoke_status yk_pointer_tie(const yk_scheduler *scheduler, const void *address, uint64_t *workers);

/* Makes a held replica's addresses known. */
yoke_status yk_allocation_hold(const yk_replica *replica, yk_allocation **allocation);
void yk_allocation_unhold(yk_scheduler *scheduler, yk_allocation *allocation);

void yk_allocations_destroy(yk_scheduler *scheduler);

#endif
