/* Making progress. There is no dispatcher: whichever thread makes a command ready moves it on.
 * Threads that wait poll the devices, and one lazily started thread does so while the application
 * computes. Every function here may drop the lock. */
#ifndef YK_PROGRESS_H
#define YK_PROGRESS_H

#include "scheduler/scheduler.h"

/* The longest sleep between two polls, however long nothing happens. */
enum { YK_LONGEST_NAP_NS = 250000 };

/* Finishes, places, issues and runs whatever can be without waiting. */
void yk_advance(yk_scheduler *scheduler);

/* Adds the marks through which finished work will be seen. Without `all`, a timeline that has a
 * mark gets no other, unless its driver needs one to start the work. */
void yk_flush_timelines(yk_scheduler *scheduler, bool all);

/* Asks every device once what has completed, advances, and returns whether anything had. */
bool yk_poll_timelines(yk_scheduler *scheduler);

/* Both of those. */
void yk_poll(yk_scheduler *scheduler);

/* Wakes the progress thread if something needs it. */
void yk_progress_nudge(yk_scheduler *scheduler);

/* Advances, nudges and unlocks: the end of a call that changed something. */
void yk_leave(yk_scheduler *scheduler);

/* Waits on the condition until this time of yk_now_ns, or with UINT64_MAX for ever. */
void yk_sleep_on(yk_scheduler *scheduler, pthread_cond_t *condition, uint64_t until_ns);

/* Joins the progress thread, once the scheduler is closing. */
void yk_progress_stop(yk_scheduler *scheduler);

#endif
