#include "scheduler/command/place.h"

#include "scheduler/command/placement.h"
#include "scheduler/command/queue.h"
#include "scheduler/command/trace.h"
#include "scheduler/memory/coherence.h"
#include "scheduler/memory/residency.h"
#include "scheduler/worker.h"

yoke_status yk_usable_workers(const yk_command *command, uint64_t *workers) {
    *workers = command->eligible & ~command->scheduler->lost_workers;
    if (*workers)
        return YOKE_SUCCESS;
    yk_failure_raise(yk_first_worker(command->scheduler, command->eligible)->lost);
    return YOKE_ERROR_DEVICE_LOST;
}

yk_worker *yk_preferred_worker(const yk_command *command, uint64_t workers) {
    return command->queue ? yk_queue_first_of(command->queue, workers)
                          : yk_first_worker(command->scheduler, workers);
}

static yoke_status locate(yk_command *command, bool *later) {
    if (command->type->locate)
        return command->type->locate(command, later);
    uint64_t workers = 0;
    YK_TRY(yk_usable_workers(command, &workers));
    yk_assign(command, yk_preferred_worker(command, workers), "the first device");
    return YOKE_SUCCESS;
}

yoke_status yk_place_prepare(yk_command *command, bool *later) {
    *later = false;
    if (command->scheduler->broken)
        return yk_failure_raise(command->scheduler->broken);
    if (command->delegated)
        return YOKE_SUCCESS;
    yk_coherence_check(command);
    if (command->failure)
        return YOKE_SUCCESS;
    YK_TRY(locate(command, later));
    if (*later || command->delegated)
        return YOKE_SUCCESS;
    YK_TRY(yk_reside(command, later));
    if (*later)
        TAILQ_INSERT_TAIL(&command->scheduler->starved, command, link);
    return YOKE_SUCCESS;
}

static void follow_predecessors(yk_command *command) {
    for (uint32_t i = 0; i < command->after_count; i++) {
        const yk_predecessor before = command->after[i];
        if (command->scheduler->trace)
            yk_trace_dependency(command, before.command->id);
        if (command->reads_at_issue)
            yk_command_await(command, before.command, YK_DONE, before.need);
        else
            yk_command_follow(command, before.command, before.need);
        yk_command_release(before.command);
    }
    command->after_count = 0;
}

void yk_place_commit(yk_command *command) {
    if (!command->failure && !command->delegated && command->type->bind)
        yk_command_fail(command, command->type->bind(command));
    if (command->delegated) {
        command->space = NULL;
    } else if (command->failure) {
        command->space = NULL;
        command->lane = NULL;
        command->parts = 0;
        yk_coherence_abandon(command);
    } else {
        yk_coherence_commit(command);
    }
    follow_predecessors(command);
    yk_command_reach(command, YK_PLACED);
    yk_command_unblock(command);
}

void yk_place(yk_command *command) {
    bool later = false;
    command->worker = NULL;
    const yoke_status status = yk_place_prepare(command, &later);
    if (status == YOKE_ERROR_DEVICE_LOST && command->worker && !command->worker->lost) {
        yk_worker_lose(command->worker); /* The command has not started, and may go elsewhere. */
        yk_commands_insert(&command->scheduler->ready, command);
        return;
    }
    yk_command_fail(command, status);
    if (status || !later)
        yk_place_commit(command);
}

void yk_place_waiting(yk_scheduler *scheduler) {
    yk_commands starved = TAILQ_HEAD_INITIALIZER(starved);
    TAILQ_CONCAT(&starved, &scheduler->starved, link);
    for (yk_command *command = NULL; (command = yk_commands_take(&starved));)
        yk_place(command);
    if (scheduler->tentative)
        yk_fill_windows(scheduler);
}
