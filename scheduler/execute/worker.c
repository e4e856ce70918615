#include "scheduler/execute/worker.h"

void yk_worker_lose(yk_worker *worker) {
    if (worker->lost)
        return;
    yk_scheduler *scheduler = worker->scheduler;
    yk_within(YOKE_ERROR_DEVICE_LOST, "%s is lost", worker->device->id);
    worker->lost = yk_failure_create(YOKE_ERROR_DEVICE_LOST);
    scheduler->lost_workers |= worker->bit;
    scheduler->retry_due = true;
    yk_device_warn(worker->device, "device_lost", yk_failure_message(worker->lost));
    scheduler->forget_device(worker);
    yk_worker_want(worker);
}

bool yk_worker_reaches(yk_worker *worker, yk_worker *source) {
    if (!(worker->peers_asked & source->bit)) {
        worker->peers_asked |= source->bit;
        if (worker->backend == source->backend && worker->backend->peer &&
            worker->backend->peer(worker->context, source->context))
            worker->peers |= source->bit;
    }
    return worker->peers & source->bit;
}
