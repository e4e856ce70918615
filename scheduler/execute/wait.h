/* Waiting, which is also how most progress is made. Every wait may drop the lock. */
#ifndef YK_WAIT_H
#define YK_WAIT_H

#include "scheduler/scheduler.h"

/* Something that only the application can end: a user event or a hold. */
typedef struct yk_external {
    TAILQ_ENTRY(yk_external) link;
    yk_command *command;
    bool is_hold;
    size_t begin, end; /* A hold's bytes. */
} yk_external;

void yk_external_open(yk_external *external);
void yk_external_close(yk_external *external);

/* Polls once for a caller that will ask again. Since such a caller is in effect blocked, the
 * virtual clock moves if nothing else can. */
void yk_wait_briefly(yk_scheduler *scheduler);

/* Makes progress until `done`. The only failure is YOKE_ERROR_TIMEOUT. */
yoke_status yk_wait(yk_scheduler *scheduler, bool (*done)(const void *data), const void *data,
                    double timeout_seconds);

/* Until the command, of which the caller has a reference, has finished. */
void yk_wait_for_command(yk_command *command);

/* For a submitter that finds the scheduler's `room` used up. It waits only for commands that can
 * finish without the caller; if those are too few, the room grows. */
void yk_wait_for_room(yk_scheduler *scheduler);

/* Until none of this thread's pollers has work pending. */
void yk_wait_for_pollers(yk_scheduler *scheduler);

/* Waits until it is done, or what is left may need the caller. Returns whether it is done. */
bool yk_wait_while_sure(yk_scheduler *scheduler, bool (*done)(const void *data), const void *data);

#endif
