/* Submission order. Commands whose accesses conflict are placed in the order in which they were
 * submitted; placing then orders their execution. Only commands that cannot be placed at once are
 * recorded, so a queue that keeps up pays nothing here. */
#ifndef YK_ORDER_H
#define YK_ORDER_H

#include "scheduler/command/command.h"

/* Blocks a command that is not yet admitted until the earlier ones that it conflicts with, and
 * those in `after`, are placed. */
void yk_order_follow(yk_command *command);

/* Lets later commands find this one. */
void yk_order_record(yk_command *command);

#endif
