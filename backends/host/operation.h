/* Running one launch, copy or fill: on the calling thread if it is small, else on the whole pool.
 */
#ifndef YK_HOST_OPERATION_H
#define YK_HOST_OPERATION_H

#include "backends/host/call.h"
#include "backends/host/memory.h"
#include "backends/host/pool.h"

/* Copies and fills of at least this size are shared out. */
enum { YK_CREW_BYTES = 1024 * 1024 };

/* A pool, and what each of its threads needs to run kernels. */
typedef struct yk_crew {
    yk_pool *pool;
    yk_workspace *workspaces;
    /* The threads that are working off a stream. The padding keeps it out of the cache lines that
     * the submitting thread reads. */
    char before_serving[YK_CACHE_LINE];
    _Atomic unsigned serving;
    char after_serving[YK_CACHE_LINE];
} yk_crew;

yoke_status yk_crew_init(yk_crew *crew);
void yk_crew_destroy(yk_crew *crew);

/* `thread` is the caller's number in the pool. A launch fails only for want of memory. */
bool yk_crew_launch(yk_crew *crew, unsigned thread, const yk_host_call *call);
void yk_crew_copy(yk_crew *crew, unsigned thread, const yk_copy *copy);
void yk_crew_fill(yk_crew *crew, unsigned thread, const yk_fill *fill);

#endif
