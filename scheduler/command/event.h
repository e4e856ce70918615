/* Events. An event is a command's slot, kept by a reference. */
#ifndef YK_EVENT_H
#define YK_EVENT_H

#include "scheduler/scheduler.h"

/* Fails the user events that are not complete. */
void yk_user_events_fail_all(yk_scheduler *scheduler);

#endif
