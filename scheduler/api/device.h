/* Opening a device for the scheduler. Both are called without the lock. */
#ifndef YK_API_DEVICE_H
#define YK_API_DEVICE_H

#include "scheduler/scheduler.h"

/* Opens the device unless it is open. */
yoke_status yk_worker_open(yoke_device *device, yk_worker **worker);

/* After its timelines have closed. */
void yk_worker_destroy(yk_worker *worker);

#endif
