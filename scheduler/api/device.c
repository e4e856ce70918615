#include "scheduler/api/device.h"

#include "core/program/background.h"
#include "scheduler/execute/staging.h"
#include "scheduler/route/fault.h"

#include <stdlib.h>

/* Guesses for a link that no transfer has measured: staged copies over PCI Express. */
static const double usual_link_rate = 12e9;
static const double usual_link_latency = 15e-6;

static void describe(yk_worker *worker, yoke_device *device) {
    yk_scheduler *scheduler = device->runtime->scheduler;
    worker->scheduler = scheduler;
    worker->device = device;
    worker->backend = device->backend;
    worker->context = device->context;
    worker->properties = *yoke_device_get_properties(device);
    worker->traits = device->traits;
    if (worker->traits.relative_speed <= 0)
        worker->traits.relative_speed = YK_MAX(yk_device_nominal_speed(device), 1.0);
    if (worker->traits.link_bytes_per_second <= 0) {
        worker->traits.link_bytes_per_second = usual_link_rate;
        worker->traits.link_latency_seconds = usual_link_latency;
    }
    worker->own.worker = worker;
    worker->space = worker->traits.host_memory ? &scheduler->host : &worker->own;
    yk_pool_init(&worker->own.pool, scheduler, worker);
    yk_pool_init(&worker->pinned, scheduler, worker);
    if (!worker->traits.host_memory)
        yk_pool_set_limit(&worker->own.pool, scheduler->memory_limit);
    worker->stream_count = YK_MIN(YK_MAX(worker->traits.streams, 1), YK_MOST_STREAMS);
    for (unsigned i = 0; i < YK_TIMELINES; i++)
        yk_timeline_init(&worker->timelines[i], worker, i);
}

static void enlist(yk_worker *worker) {
    yk_scheduler *scheduler = worker->scheduler;
    yk_lock(scheduler);
    worker->index = scheduler->worker_count++;
    worker->bit = UINT64_C(1) << worker->index;
    scheduler->workers[worker->index] = worker;
    if (worker->traits.host_memory)
        scheduler->host_workers |= worker->bit;
    if (worker->backend->due && !scheduler->virtual_time) {
        scheduler->runtime->virtual_ns = yk_clock_ns(scheduler);
        scheduler->virtual_time = true;
    }
    yk_timeline_enlist(worker->timelines);
    worker->device->worker = worker;
    yk_unlock(scheduler);
}

static yoke_status create(yoke_device *device) {
    if (device->runtime->scheduler->worker_count == YOKE_MAX_DEVICES)
        return yoke_fail(YOKE_ERROR_LIMIT, "a runtime uses at most %d devices", YOKE_MAX_DEVICES);
    yk_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return yk_out_of_memory();
    describe(worker, device);
    if (device->runtime->options.tuning != YOKE_TUNING_OFF)
        yk_builders_prepare(device);
    const yoke_status status = yk_timeline_open(worker->timelines, NULL);
    if (!status) {
        enlist(worker);
        return YOKE_SUCCESS;
    }
    free(worker);
    return yk_within(status, "%s", device->id);
}

yoke_status yk_worker_open(yoke_device *device, yk_worker **worker) {
    if (!device)
        return yk_null_argument("device");
    YK_TRY(yk_runtime_check(device->runtime));
    if (!device->worker) {
        YK_TRY(yk_device_open(device));
        pthread_mutex_t *lock = &device->runtime->scheduler->open_lock;
        pthread_mutex_lock(lock);
        const yoke_status status = device->worker ? YOKE_SUCCESS : create(device);
        pthread_mutex_unlock(lock);
        YK_TRY(status);
    }
    *worker = device->worker;
    return YOKE_SUCCESS;
}

void yk_worker_destroy(yk_worker *worker) {
    yk_stagers_destroy(worker);
    yk_fault_records_destroy(worker);
    yk_pool_empty(&worker->own.pool);
    yk_pool_empty(&worker->pinned);
    yk_failure_release(worker->lost);
    free(worker);
}

yoke_status yoke_device_native(yoke_device *device, yoke_native *native) {
    if (!native)
        return yk_null_argument("native");
    if (native->size < sizeof *native)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "set yoke_native.size to sizeof(yoke_native)");
    yk_worker *worker = NULL;
    YK_TRY(yk_worker_open(device, &worker));
    *native = (yoke_native){.size = sizeof *native, .backend = worker->backend->id};
    return worker->backend->native ? worker->backend->native(worker->context, NULL, native)
                                   : YOKE_SUCCESS;
}

yoke_status yoke_device_wait_native(yoke_device *device) {
    yk_worker *worker = NULL;
    YK_TRY(yk_worker_open(device, &worker));
    return worker->backend->wait_all
               ? yk_within(worker->backend->wait_all(worker->context), "%s", device->id)
               : YOKE_SUCCESS;
}
