#include "scheduler/operation/room.h"

#include <inttypes.h>

/* A smaller buffer is quickly reused from the pool, and has little to save. */
enum { FEWEST_PREFERRED_PAGES = 16 };

bool yk_may_be_sparse(const yoke_buffer *buffer, size_t size, const yk_space *space) {
    return yk_page_size(space) && size > 2 * yk_page_size(space) && buffer->home != space;
}

bool yk_prefers_sparse(size_t size, size_t needed, const yk_space *space, bool share) {
    return size >= FEWEST_PREFERRED_PAGES * yk_page_size(space) &&
           needed <= size / 8 * (share ? 7 : 5);
}

static void round_out(size_t page, size_t *begin, size_t *end) {
    *begin &= ~(page - 1);
    *end = (*end + page - 1) & ~(page - 1);
}

void yk_widen_to_pages(const yk_space *space, size_t *begin, size_t *end) {
    *begin += YOKE_READ_MARGIN;
    *end += YOKE_READ_MARGIN;
    round_out(yk_page_size(space), begin, end);
}

/* Whether the accesses hold every byte of a buffer that a kernel reads, even to drop it. */
static bool has_facts(const yk_operation *operation) {
    return operation->kernel && operation->fact_workers && !yk_several(operation->fact_workers) &&
           operation->kernel->entries[__builtin_ctzll(operation->fact_workers)]->facts;
}

bool yk_pages_of(const yk_operation *operation, const yk_use *use, const yk_access *access,
                 const yk_space *space, size_t *begin, size_t *end) {
    if (access->buffer != use->buffer || access->begin >= use->buffer_size)
        return false;
    const size_t page = yk_page_size(space);
    const bool runs_kernels =
        operation->kind == YK_OPERATION_LAUNCH || operation->kind == YK_OPERATION_GRAPH;
    const size_t margin = runs_kernels && space->worker ? YK_MIN(page, YOKE_READ_MARGIN) : 0;
    const size_t inner = has_facts(operation) ? 0 : margin;
    const size_t outer = YK_MAX(margin, use->padding);
    const size_t last = YK_MIN(access->end, use->buffer_size);
    const bool at_start = access->reads && access->begin <= use->origin;
    const bool at_end = access->reads && last >= use->origin + use->size;
    *begin = YOKE_READ_MARGIN + access->begin - (at_start ? outer : inner);
    *end = YOKE_READ_MARGIN + last + (at_end ? outer : inner);
    round_out(page, begin, end);
    return true;
}

yoke_status yk_pages_wanted(yk_touches touches, const yk_use *use, const yk_space *space,
                            yk_intervals *pages) {
    const yk_operation *operation = touches.operation;
    for (const yk_use *same = use; same < operation->uses + operation->use_count; same++) {
        for (size_t i = 0, begin = 0, end = 0; same->buffer == use->buffer && i < touches.count;
             i++) {
            if (yk_pages_of(operation, same, &touches.accesses[i], space, &begin, &end))
                YK_TRY(yk_intervals_add(pages, begin, end));
        }
    }
    return YOKE_SUCCESS;
}

size_t yk_sparse_size(yk_touches touches, const yk_use *use, const yk_space *space) {
    if (!yk_may_be_sparse(use->buffer, use->buffer_size, space))
        return SIZE_MAX;
    yk_intervals pages = {0};
    const yoke_status status = yk_pages_wanted(touches, use, space, &pages);
    size_t size = 0;
    for (const yk_tree_node *run = pages.runs.first; run; run = yk_tree_next(run))
        size += yk_run_at(run)->end - yk_run_at(run)->begin;
    yk_intervals_clear(&pages);
    return status ? SIZE_MAX : size;
}

uint64_t yk_room_needed(yk_touches touches, const yk_space *space) {
    const yk_operation *operation = touches.operation;
    uint64_t total = 0;
    for (const yk_use *use = operation->uses; use < operation->uses + operation->use_count; use++) {
        if (use->repeated || use->buffer->home == space)
            continue;
        const size_t size =
            YK_MIN(yk_sparse_size(touches, use, space), yk_pool_rounded(use->buffer_size));
        if (YK_MIN(size, use->buffer_size) > yk_pool_largest(&space->pool))
            return UINT64_MAX;
        total += size;
    }
    return total;
}

static yoke_status check_total(uint64_t total, const yk_space *space) {
    if (total > space->pool.limit)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "the command's buffers take %" PRIu64 " bytes, and %s has %" PRIu64, total,
                         space->worker->device->id, space->pool.limit);
    return YOKE_SUCCESS;
}

yoke_status yk_operation_check_whole(const yk_operation *operation, const yk_space *space) {
    uint64_t total = 0;
    for (const yk_use *use = operation->uses; use < operation->uses + operation->use_count; use++) {
        if (use->repeated || use->buffer->home == space)
            continue;
        YK_TRY(yk_pool_check_size(&space->pool, use->buffer_size));
        total += yk_pool_rounded(use->buffer_size);
    }
    return check_total(total, space);
}

yoke_status yk_operation_check_fit(const yk_operation *operation, const yk_space *space) {
    const yoke_status status = yk_operation_check_whole(operation, space);
    if (!status || !yk_page_size(space))
        return status;
    const uint64_t needed = yk_room_needed(yk_touches_of(operation), space);
    return needed == UINT64_MAX ? status : check_total(needed, space);
}
