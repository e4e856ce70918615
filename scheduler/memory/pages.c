#include "scheduler/memory/pages.h"

#include "scheduler/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static yoke_status reserve_on_host(yk_pages *pages) {
    char *start = mmap(NULL, pages->reserved, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "%s", strerror(errno));
    pages->reservation = (yk_memory){.address = start, .kind = YK_MEMORY_HOST};
    return YOKE_SUCCESS;
}

yoke_status yk_pages_reserve(const yk_worker *worker, size_t size, size_t shift, yk_pages **created,
                             yk_memory *memory) {
    yk_pages *pages = calloc(1, sizeof *pages);
    if (!pages)
        return yk_out_of_memory();
    const size_t page = worker ? worker->traits.page_size : YK_HOST_PAGE;
    const size_t lead = YOKE_READ_MARGIN + (worker ? 0 : shift);
    pages->worker = worker;
    pages->reserved = (lead + size + YOKE_READ_MARGIN + page - 1) / page * page;
    const yoke_status status =
        worker ? worker->backend->reserve(worker->context, pages->reserved, &pages->reservation)
               : reserve_on_host(pages);
    if (status) {
        free(pages);
        return status;
    }
    *memory = pages->reservation;
    if (worker)
        memory->offset += lead;
    else
        memory->address += lead;
    *created = pages;
    return YOKE_SUCCESS;
}

yoke_status yk_slab_back(const yk_pages *pages, yk_slab *slab) {
    const yk_worker *worker = pages->worker;
    const size_t size = slab->end - slab->begin;
    yk_memory at = pages->reservation;
    at.offset += slab->begin;
    if (worker)
        return worker->backend->back(worker->context, at, size, &slab->backing);
    /* A long run that grows by short steps, as when a field is written row by row, has to get its
     * huge pages before they are touched. */
    const bool grows = size < HUGE_PAGE && slab->begin >= HUGE_PAGE &&
                       yk_intervals_cover(&pages->backed, slab->begin - HUGE_PAGE, slab->begin);
    if (size >= HUGE_PAGE || grows)
        madvise(at.address + at.offset,
                grows ? YK_MIN(2 * (size_t)HUGE_PAGE, pages->reserved - slab->begin) : size,
                MADV_HUGEPAGE);
    return YOKE_SUCCESS;
}

void yk_slab_unback(const yk_pages *pages, const yk_slab *slab) {
    if (pages->worker)
        pages->worker->backend->unback(pages->worker->context, slab->backing);
}

void yk_pages_destroy(yk_pages *pages) {
    for (yk_slab *slab = LIST_FIRST(&pages->slabs), *next = NULL; slab; slab = next) {
        next = LIST_NEXT(slab, link);
        yk_slab_unback(pages, slab);
        free(slab);
    }
    if (pages->worker)
        pages->worker->backend->unreserve(pages->worker->context, pages->reservation,
                                          pages->reserved);
    else
        munmap(pages->reservation.address, pages->reserved);
    yk_intervals_clear(&pages->backed);
    free(pages);
}
