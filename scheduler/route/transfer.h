/* Copies and fills between any two kinds of memory: choosing how, and carrying it out. */
#ifndef YK_TRANSFER_H
#define YK_TRANSFER_H

#include "scheduler/memory/allocation.h"

typedef struct yk_end {
    yk_memory memory;
    yk_worker *owner;              /* NULL for ordinary host memory. */
    size_t row_pitch, slice_pitch; /* 0 is tightly packed. */
} yk_end;

/* Zero before it is planned. */
typedef struct yk_transfer {
    yk_copy copy; /* A fill uses `to` and extent[0]. */
    const void *pattern;
    size_t pattern_size; /* 0 for a copy. */
    bool upload, download;
    bool aside;     /* However small it is, kernels that do not need it go on meanwhile. */
    bool in_stream; /* Else it is only a job. */
    bool bounced;   /* It is small, and passes through `bounce`, which is pinned. */
    yk_worker *peer;
    yk_pool_block *bounce;
    _Atomic size_t next_piece; /* Of a large one. */
} yk_transfer;

static inline yk_end yk_replica_end(const yk_replica *replica, size_t offset) {
    yk_end end = {replica->block->memory, replica->block->pool->worker, 0, 0};
    end.memory.offset += offset;
    return end;
}

/* The copy as a driver of `device` gets it. */
yk_copy yk_copy_between(yk_end to, yk_end from, const size_t extent[3], const yk_worker *device);

/* These make the transfer the command's work. Two ends on different devices are peers. A worker
 * that the command already has is used where both ends are on the host, if it works there. */
void yk_transfer_plan_copy(yk_command *command, yk_transfer *transfer, yk_end to, yk_end from,
                           const size_t extent[3]);
void yk_transfer_plan_fill(yk_command *command, yk_transfer *transfer, yk_end to, size_t size,
                           const void *pattern, size_t pattern_size);

/* `foreign` is the application's stream on the command's worker, or NULL. */
void yk_transfer_choose_timeline(yk_command *command, yk_timeline *foreign,
                                 const yk_predecessor *before, size_t count);

/* The command has finished. */
void yk_transfer_end(yk_command *command);

#endif
