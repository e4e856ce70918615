/* The memory that an operation needs in a space. A replica is whole, or it is sparse and has only
 * the pages that its commands touch (memory/pages.h). */
#ifndef YK_ROOM_H
#define YK_ROOM_H

#include "scheduler/operation/operation.h"

/* What some indices of an operation touch. */
typedef struct yk_touches {
    const yk_operation *operation;
    const yk_access *accesses;
    size_t count;
} yk_touches;

static inline yk_touches yk_touches_of(const yk_operation *operation) {
    return (yk_touches){operation, operation->accesses, operation->access_count};
}

/* 0 if the space has only whole replicas. */
static inline size_t yk_page_size(const yk_space *space) {
    return space->worker ? space->worker->traits.page_size : YK_HOST_PAGE;
}

bool yk_may_be_sparse(const yoke_buffer *buffer, size_t size, const yk_space *space);

/* Whether a replica of this size that needs only `needed` bytes is better sparse than from the
 * pool. A `share` of a split launch is not likely to need more later. */
bool yk_prefers_sparse(size_t size, size_t needed, const yk_space *space, bool share);

/* Widens a range of a buffer to pages of its reservation. */
void yk_widen_to_pages(const yk_space *space, size_t *begin, size_t *end);

/* The pages that one of the accesses needs. Returns false if it needs none. */
bool yk_pages_of(const yk_operation *operation, const yk_use *use, const yk_access *access,
                 const yk_space *space, size_t *begin, size_t *end);

/* Adds all the pages that a sparse replica of the use's buffer needs. */
yoke_status yk_pages_wanted(yk_touches touches, const yk_use *use, const yk_space *space,
                            yk_intervals *pages);

/* The bytes of those; SIZE_MAX if the replica cannot be sparse, or without memory to find out. */
size_t yk_sparse_size(yk_touches touches, const yk_use *use, const yk_space *space);

/* The fewest bytes with which it can run; UINT64_MAX if a buffer is too large for the space. */
uint64_t yk_room_needed(yk_touches touches, const yk_space *space);

/* Refuses an operation whose buffers could not all be whole in the space at once. */
yoke_status yk_operation_check_whole(const yk_operation *operation, const yk_space *space);

#endif
