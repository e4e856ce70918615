/* Holds: commands that the application ends. */
#ifndef YK_HOLD_H
#define YK_HOLD_H

#include "scheduler/scheduler.h"

/* Refuses a command that would wait for a hold that this thread has acquired and not released. */
yoke_status yk_holds_check(const yk_command *command);

/* Whether yk_holds_check could refuse anything on this thread. */
bool yk_caller_has_acquired(const yk_scheduler *scheduler);

/* Whether this thread has a hold on the buffer that no poller could end while the thread waits. */
bool yk_caller_holds(const yoke_buffer *buffer);

void yk_holds_release_all(yk_scheduler *scheduler);

#endif
