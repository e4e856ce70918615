/* Giving launches to the devices of a queue that has several.
 *
 * A device is committed to only a short window of work. The rest waits in its tentative list, which
 * counts as load, and is judged again on leaving it; a device that runs dry takes from the longest
 * list. So a wrong prediction costs at most a window. */
#ifndef YK_PLACEMENT_H
#define YK_PLACEMENT_H

#include "scheduler/scheduler.h"

/* Assigns the launch to one of the workers, or sets `*later`. */
void yk_choose_worker(yk_command *command, uint64_t workers, bool *later);

/* Commits tentative launches wherever there is room. */
void yk_fill_windows(yk_scheduler *scheduler);

/* Makes one worker the only eligible one, by a rule that depends on submission order alone. */
void yk_fix_worker(yk_command *command);

/* Has the command placed again when `other` has finished. */
void yk_park(yk_command *command, yk_command *other, bool *later);

/* A launch has been bound to its worker; a launch that counted as load has finished. */
void yk_load_add(yk_command *command);
void yk_load_remove(yk_command *command);

#endif
