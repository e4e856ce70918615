/* Placing a command: fixing where it runs, and tying it to what runs before it. */
#ifndef YK_PLACE_H
#define YK_PLACE_H

#include "scheduler/scheduler.h"

/* The first half, after which a new command can still be refused: finds its place and its memory.
 * Sets `*later` if the command now waits somewhere to be placed again. */
yoke_status yk_place_prepare(yk_command *command, bool *later);

/* The second half, for an admitted command. */
void yk_place_commit(yk_command *command);

/* Both, for an admitted command whose turn has come. */
void yk_place(yk_command *command);

/* Tries again the commands that wait for memory or for room in a device's window. */
void yk_place_waiting(yk_scheduler *scheduler);

/* The eligible workers that are not lost; an error if there are none. */
yoke_status yk_usable_workers(const yk_command *command, uint64_t *workers);

/* The first of these workers in the order of the command's queue. */
yk_worker *yk_preferred_worker(const yk_command *command, uint64_t workers);

static inline void yk_assign(yk_command *command, yk_worker *worker, const char *reason) {
    command->worker = worker;
    command->space = worker->space;
    command->reason = reason;
}

#endif
