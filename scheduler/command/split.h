/* Splitting one launch over devices, along the slowest dimension of its range. */
#ifndef YK_SPLIT_H
#define YK_SPLIT_H

#include "scheduler/scheduler.h"

/* Whether the launch's parts would give what the whole gives, on all of its eligible devices. */
bool yk_may_split(const yk_command *command);

/* Sets `*later` if the launch has been split, or must wait before that is decided. Its parts are
 * ordinary launches; it is placed when they all are, and finishes when they all have. */
yoke_status yk_split(yk_command *command, uint64_t workers, bool *later);

#endif
