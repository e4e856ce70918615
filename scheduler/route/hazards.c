#include "scheduler/route/hazards.h"

static yk_ref join(const yk_hazards *hazards, yk_refs *members, yk_command_stage stage,
                   yk_need need) {
    yk_scheduler *scheduler = hazards->command->scheduler;
    yk_ref joined = {0};
    yk_must(scheduler, yk_refs_join(scheduler, members, stage, need, &joined));
    return joined;
}

yk_ref yk_join_users(yk_hazards *hazards, yk_refs *members, yk_need need) {
    return join(hazards, members, YK_DONE, need);
}

yk_ref yk_join_unplaced(yk_hazards *hazards, yk_refs *members, yk_need need) {
    return join(hazards, members, YK_PLACED, need);
}
