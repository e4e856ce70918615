/* The messages that a command needs before it can run. Each of these is for a command that has been
 * counted, so a failure ends the job. */
#ifndef YK_MESSAGES_H
#define YK_MESSAGES_H

#include "scheduler/distribute/team.h"

/* Brings each rank what it reads, and makes it the owner of what it writes. The uses give the
 * pattern's slots their buffers. The team's `receives` then say what this rank waits for. */
yoke_status yk_team_exchange(yk_team *team, yk_pattern *pattern, const yk_use *uses, size_t count);

/* For a command that every rank runs whole: brings all ranks what it reads, and takes all that it
 * touches to be common. */
yoke_status yk_team_gather(yk_team *team, const yk_access *accesses, size_t count);

#endif
