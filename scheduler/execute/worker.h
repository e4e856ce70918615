/* What every part of execution may ask of a worker. */
#ifndef YK_EXECUTE_WORKER_H
#define YK_EXECUTE_WORKER_H

#include "scheduler/scheduler.h"

/* Has the present issuer, or else the next thread that advances, look at the worker. */
static inline void yk_worker_want(yk_worker *worker) {
    if (!worker->wanted && !worker->issuing)
        STAILQ_INSERT_TAIL(&worker->scheduler->wanted_workers, worker, wanted_link);
    worker->wanted = true;
}

/* Asks for a mark after everything that is in the timeline. */
static inline void yk_timeline_flush(yk_timeline *timeline) {
    if (timeline->marked == timeline->issued || timeline->worker->lost)
        return;
    timeline->mark_wanted = timeline->worker->marks_wanted = true;
    yk_worker_want(timeline->worker);
}

/* Whether an unfinished command could fail while `worker` stays sound and issues what it gets. */
static inline bool yk_may_fail(const yk_command *command, const yk_worker *worker) {
    const yk_worker *own = command->worker;
    return command->failure || command->doubtful ||
           (own && own != worker && !own->traits.host_memory);
}

/* Drops the device, with this thread's message as the cause. */
void yk_worker_lose(yk_worker *worker);

/* Whether `worker` can copy straight from `source`. */
bool yk_worker_reaches(yk_worker *worker, yk_worker *source);

#endif
