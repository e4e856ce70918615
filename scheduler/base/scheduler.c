#include "scheduler/scheduler.h"

#include "core/base/process.h"

void yk_scheduler_break(yk_scheduler *scheduler, yoke_status status) {
    if (scheduler->broken)
        return;
    yk_within(status, "the scheduler cannot keep track of the commands, and runs no more");
    scheduler->broken = yk_failure_create(status);
}

uint64_t yk_clock_ns(const yk_scheduler *scheduler) {
    return scheduler->virtual_time ? scheduler->runtime->virtual_ns
                                   : yk_now_ns() - scheduler->opened_ns;
}
