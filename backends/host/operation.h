/* Running one launch, copy or fill: on the calling thread if it is small, else on the whole pool.
 */
#ifndef YK_HOST_OPERATION_H
#define YK_HOST_OPERATION_H

#include "backends/host/call.h"
#include "backends/host/memory.h"
#include "backends/host/thread_pool.h"

/* Copies and fills of at least this size are shared out. */
enum { YK_SHARED_BYTES = 1024 * 1024 };

/* A pool, and what each of its threads needs to run kernels. */
typedef struct yk_executor {
    yk_thread_pool *pool;
    yk_workspace *workspaces;
    /* The threads that are running a stream's operations. The padding keeps it out of the cache
     * lines that the submitting thread reads. */
    char before_serving[YK_CACHE_LINE];
    _Atomic unsigned serving;
    char after_serving[YK_CACHE_LINE];
} yk_executor;

yoke_status yk_executor_init(yk_executor *executor);
void yk_executor_destroy(yk_executor *executor);

/* `thread` is the caller's number in the pool. A launch fails only for want of memory. */
bool yk_executor_launch(yk_executor *executor, unsigned thread, const yk_host_call *call);
void yk_executor_copy(yk_executor *executor, unsigned thread, const yk_copy *copy);
void yk_executor_fill(yk_executor *executor, unsigned thread, const yk_fill *fill);

#endif
