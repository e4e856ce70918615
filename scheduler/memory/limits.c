/* The application's controls over the pools. */
#include "scheduler/command/progress.h"
#include "scheduler/worker.h"

yoke_status yoke_trim(yoke_runtime *runtime) {
    YK_TRY(yk_enter(runtime));
    yk_scheduler *scheduler = runtime->scheduler;
    yk_poll(scheduler);
    yk_pool_trim(&scheduler->host.pool);
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        yk_pool_trim(&scheduler->workers[i]->own.pool);
        yk_pool_trim(&scheduler->workers[i]->pinned);
    }
    yk_leave(scheduler);
    return YOKE_SUCCESS;
}

yoke_status yoke_device_set_memory_limit(yoke_device *device, size_t size) {
    yk_worker *worker = NULL;
    YK_TRY(yk_worker_open(device, &worker));
    if (worker->traits.host_memory && size)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "%s works in the host's memory, from which nothing can be evicted",
                         device->id);
    yk_lock(worker->scheduler);
    yk_pool_set_limit(&worker->own.pool, size);
    worker->scheduler->layout++;
    worker->scheduler->reconsider = true;
    yk_leave(worker->scheduler);
    return YOKE_SUCCESS;
}
