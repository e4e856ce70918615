/* A launch gets its form and group when it is placed. A program that submits far ahead would have
 * them all placed before the first was timed, or any form was built. So while a kernel's search
 * goes on, only enough of its launches are placed to keep the device busy. The caller never waits.
 */
#ifndef YK_PACE_H
#define YK_PACE_H

#include "scheduler/route/launch.h"

/* Gives a launch its only worker; or sets `*later`, having arranged for it to be placed again. */
void yk_pace_assign(yk_node *node, yk_worker *worker, bool *later);

/* Once the launch has its choice. */
void yk_pace_note(yk_launch_node *launch);

#endif
