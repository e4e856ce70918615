/* Calling the application: tasks, and the pollers that drive outside work on one thread. */
#ifndef YK_CALLBACK_H
#define YK_CALLBACK_H

#include "scheduler/scheduler.h"

/* These four need no lock. The first two bracket a call of the application's code, which `what`
 * names. */
const char *yk_callback_begin(yk_scheduler *scheduler, const char *what);
void yk_callback_end(yk_scheduler *scheduler, const char *outer);
bool yk_in_callback(void);

/* Refuses a call from inside a task or a poller, where waiting would be a deadlock. */
yoke_status yk_may_wait(void);

yoke_status yk_poller_add(yk_scheduler *scheduler, yoke_poll_function poll, void *data);
void yk_poller_remove(yk_scheduler *scheduler, yoke_poll_function poll, const void *data);

/* Runs this thread's pollers, and returns whether any has work pending. Drops the lock. */
bool yk_pollers_run(yk_scheduler *scheduler);

void yk_pollers_destroy(yk_scheduler *scheduler);

#endif
