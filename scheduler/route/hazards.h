/* Collecting a command's hazards in the scheduler's room for them, one command at a time. */
#ifndef YK_HAZARDS_H
#define YK_HAZARDS_H

#include "scheduler/memory/usage.h"
#include "scheduler/scheduler.h"

/* For the users of memory, and for the order of placement. */
yk_ref yk_join_users(yk_hazards *hazards, yk_refs *members, yk_need need);
yk_ref yk_join_unplaced(yk_hazards *hazards, yk_refs *members, yk_need need);

static inline yk_hazards yk_hazards_begin(yk_command *command,
                                          yk_ref (*join)(yk_hazards *, yk_refs *, yk_need)) {
    yk_scheduler *scheduler = command->scheduler;
    return (yk_hazards){command,
                        ++scheduler->hazard_stamp,
                        scheduler->hazards,
                        .capacity = scheduler->hazard_capacity,
                        .traced = scheduler->trace && join == yk_join_users,
                        .join = join};
}

/* The items stay valid until the next command's are collected. */
static inline void yk_hazards_end(const yk_hazards *hazards) {
    yk_scheduler *scheduler = hazards->command->scheduler;
    scheduler->hazards = hazards->items;
    scheduler->hazard_capacity = hazards->capacity;
    yk_must(scheduler, hazards->status);
}

static inline void yk_hazards_follow(const yk_hazards *hazards) {
    for (size_t i = 0; i < hazards->count; i++)
        yk_command_follow(hazards->command, hazards->items[i].command, hazards->items[i].need);
}

#endif
