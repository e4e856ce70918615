/* Making progress. There is no dispatcher: whichever thread makes a command ready moves it on.
 * Threads that wait poll the devices, and one lazily started thread does so while the application
 * computes. Every function here may drop the lock. */
#ifndef YK_PROGRESS_H
#define YK_PROGRESS_H

#include "scheduler/scheduler.h"

/* Finishes, places, issues and runs whatever can be without waiting. */
void yk_advance(yk_scheduler *scheduler);

/* Asks every device once what has completed, and advances. */
void yk_poll(yk_scheduler *scheduler);

/* Wakes the progress thread if something needs it. */
void yk_progress_nudge(yk_scheduler *scheduler);

/* Advances, nudges and unlocks: the end of a call that changed something. */
void yk_leave(yk_scheduler *scheduler);

/* Refuses a call from inside a task or a poller, where waiting would be a deadlock. It needs no
 * lock. */
yoke_status yk_may_wait(void);

/* Brackets a call of the application's code, which `what` names. Returns what to restore. */
const char *yk_set_callback(const char *what);
bool yk_in_callback(void);

/* Polls once for a caller that will ask again. Since such a caller is in effect blocked, the
 * virtual clock moves if nothing else can. */
void yk_wait_briefly(yk_scheduler *scheduler);

/* Makes progress until `done`. The only failure is YOKE_ERROR_TIMEOUT. */
yoke_status yk_wait(yk_scheduler *scheduler, bool (*done)(const void *data), const void *data,
                    double timeout_seconds);

/* Runs this thread's pollers, and returns whether any has work pending. */
bool yk_pollers_run(yk_scheduler *scheduler);

/* Waits until none of this thread's pollers has work pending. */
void yk_pollers_drain(yk_scheduler *scheduler);

void yk_pollers_destroy(yk_scheduler *scheduler);

/* Joins the progress thread, once the scheduler is closing. */
void yk_progress_stop(yk_scheduler *scheduler);

#endif
