/* Copies and fills between any two kinds of memory: choosing how, and carrying it out. A command
 * type that uses these starts its state with the yk_transfer. */
#ifndef YK_TRANSFER_H
#define YK_TRANSFER_H

#include "scheduler/memory/buffer.h"

typedef struct yk_end {
    yk_memory memory;
    yk_worker *owner; /* NULL for ordinary host memory. */
    size_t row_pitch, slice_pitch;
} yk_end;

typedef struct yk_transfer {
    yk_copy copy; /* A fill uses `to` and extent[0]. */
    const void *pattern;
    size_t pattern_size; /* 0 for a copy. */
    bool upload, download;
    yk_worker *peer;
    yk_block *bounce;          /* Pinned memory that a small copy passes through. */
    _Atomic size_t next_piece; /* Of a large one. */
} yk_transfer;

/* The device whose own memory this is; NULL if the host can address it. */
yk_worker *yk_end_device(const yk_end *end);

/* Sets the command's lane or parts. Two ends on different devices are peers. `producer` is the
 * command that writes the source, if that is unfinished. A worker that the command already has is
 * used where both ends are on the host. */
yoke_status yk_transfer_bind_copy(yk_command *command, yk_end to, yk_end from,
                                  const size_t extent[3], const yk_command *producer);
void yk_transfer_bind_fill(yk_command *command, yk_end to, size_t size);

/* The entries of the command's type. */
yoke_status yk_transfer_issue(yk_command *command, yk_stream *stream);
yoke_status yk_transfer_run(yk_command *command);
void yk_transfer_end(yk_command *command);

/* An admitted command that copies between two replicas, or without `from` zeroes one. */
yoke_status yk_transfer_create(yk_replica *to, yk_replica *from, size_t begin, size_t end,
                               const yk_command *consumer, yk_command **created);

static inline yk_end yk_replica_end(const yk_replica *replica, size_t offset) {
    return (yk_end){yk_replica_memory(replica, offset), replica->space->worker, 0, 0};
}

#endif
