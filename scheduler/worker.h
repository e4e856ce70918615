/* The scheduler's side of an open device. */
#ifndef YK_WORKER_H
#define YK_WORKER_H

#include "scheduler/scheduler.h"

/* Opens the device unless it is open. Called without the lock. */
yoke_status yk_worker_open(yoke_device *device, yk_worker **worker);

/* Called without the lock, after its lanes have closed. */
void yk_worker_destroy(yk_worker *worker);

/* Drops the device, with this thread's message as the cause. */
void yk_worker_lose(yk_worker *worker);

/* Whether `worker` can copy straight from `source`. */
bool yk_worker_reaches(yk_worker *worker, yk_worker *source);

#endif
