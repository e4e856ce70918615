/* Putting commands into a device's streams. */
#ifndef YK_ISSUE_H
#define YK_ISSUE_H

#include "scheduler/execute/worker.h"

/* A mark and a poll cost about as much as one launch, so they are shared by this many. */
enum { YK_COMMANDS_PER_POLL = 512 };

/* Becomes the issuer of a wanted worker that has left the scheduler's list, and issues and marks
 * whatever can be. Drops the lock. */
void yk_worker_issue(yk_worker *worker);

/* yk_command_unblock, for a placed command. If it is the next for its device, this thread issues it
 * at once, and drops the lock to do so. */
void yk_command_start(yk_command *command);

/* Whether the command with this ticket is in the timeline's open part, and nothing is about to
 * follow it on the device. */
static inline bool yk_timeline_is_open(const yk_timeline *timeline, uint64_t ticket) {
    const yk_worker *worker = timeline->worker;
    return ticket > timeline->marked && !worker->issuing && !worker->wanted && !worker->lost;
}

/* Issues the launch of such a command once more. It needs no command of its own, since the first
 * one stands for both until the next mark. Drops the lock. */
static inline yoke_status yk_issue_again(yk_timeline *timeline, const yk_launch *launch,
                                         uint64_t items) {
    yk_worker *worker = timeline->worker;
    yk_scheduler *scheduler = worker->scheduler;
    worker->issuing = true;
    yk_unlock(scheduler);
    const yoke_status status = worker->backend->launch(timeline->stream, launch);
    yk_lock(scheduler);
    worker->issuing = false;
    scheduler->changed = true;
    if (!status) {
        timeline->repeats.launches++;
        timeline->repeats.items += items;
        scheduler->unfinished++;
    }
    if (++worker->unpolled >= YK_COMMANDS_PER_POLL || worker->wanted) {
        worker->wanted = false;
        yk_worker_want(worker);
    }
    return status;
}

#endif
