#include "scheduler/api/enter.h"

static uint64_t pool_counter(const yk_pool *pool, yoke_counter counter) {
    switch (counter) {
    case YOKE_COUNTER_DRIVER_ALLOCATIONS:
        return pool->allocations;
    case YOKE_COUNTER_MEMORY_IN_USE:
        return pool->used;
    case YOKE_COUNTER_MEMORY_POOLED:
        return pool->pooled;
    case YOKE_COUNTER_MEMORY_PEAK:
        return pool->peak;
    default:
        return 0;
    }
}

static uint64_t read_counter(const yk_scheduler *scheduler, const yoke_device *device,
                             yoke_counter counter) {
    if (!device && counter == YOKE_COUNTER_FAILED_COMMANDS)
        return scheduler->failed_commands;
    uint64_t sum = 0;
    if (!device || device->backend->id == YOKE_BACKEND_HOST)
        sum += pool_counter(&scheduler->host.pool, counter);
    for (unsigned i = 0; i < scheduler->worker_count; i++) {
        const yk_worker *worker = scheduler->workers[i];
        if (!device || worker->device == device)
            sum += worker->counters[counter] + pool_counter(&worker->own.pool, counter);
        if (!device || device->backend->id == YOKE_BACKEND_HOST)
            sum += pool_counter(&worker->pinned, counter);
    }
    return sum;
}

yoke_status yoke_counter_read(yoke_runtime *runtime, const yoke_device *device,
                              yoke_counter counter, uint64_t *value) {
    if (!value)
        return yk_null_argument("value");
    if ((size_t)counter >= YK_COUNTER_COUNT)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "there is no counter %d", (int)counter);
    YK_TRY(yk_enter(runtime));
    /* A transfer may be known to have finished only through the launch that followed it. */
    yk_poll(runtime->scheduler);
    *value = read_counter(runtime->scheduler, device, counter);
    yk_leave(runtime->scheduler);
    return YOKE_SUCCESS;
}
