/* Sparse memory: the addresses of a whole buffer, of which only some pages have memory.
 *
 * The buffer starts YOKE_READ_MARGIN bytes into the reservation, and as many follow its end.
 * Offsets here are the reservation's. The host's system backs a page when it is first touched, so
 * there the pages are only counted. */
#ifndef YK_PAGES_H
#define YK_PAGES_H

#include "scheduler/execute/command.h"
#include "scheduler/memory/intervals.h"

#include <yoke/argument.h>

enum { YK_HOST_PAGE = 64 << 10 };

/* Pages of a device that got their memory together, and can only lose it together. */
typedef struct yk_slab {
    LIST_ENTRY(yk_slab) link;
    size_t begin, end;
    yk_backing *backing;
} yk_slab;

typedef struct yk_pages {
    const yk_worker *worker; /* NULL on the host. */
    yk_memory reservation;
    size_t reserved;
    yk_intervals backed;
    LIST_HEAD(, yk_slab) slabs;
} yk_pages;

/* These call the driver, and for a device they need no lock. */

/* `memory` receives the place of the buffer's first byte. On the host that is `shift` bytes further
 * on, a multiple of the system's page. */
yoke_status yk_pages_reserve(const yk_worker *worker, size_t size, size_t shift, yk_pages **created,
                             yk_memory *memory);
void yk_pages_destroy(yk_pages *pages);

/* Gives memory to the slab's pages, and takes it away. Neither changes `pages`. */
yoke_status yk_slab_back(const yk_pages *pages, yk_slab *slab);
void yk_slab_unback(const yk_pages *pages, const yk_slab *slab);

#endif
