/* The start and the end of a runtime's scheduler. All are called without the lock. */
#ifndef YK_LIFETIME_H
#define YK_LIFETIME_H

#include "scheduler/execute/callback.h"

yoke_status yk_scheduler_create(yoke_runtime *runtime, yk_scheduler **created);

/* Waits for everything, ends the recordings, and returns a failure that was not reported. */
yoke_status yk_scheduler_drain(yk_scheduler *scheduler);

void yk_scheduler_destroy(yk_scheduler *scheduler);

#endif
