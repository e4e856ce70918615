/* Giving launches to the devices of a queue that has several.
 *
 * A device is committed to only a short window of work. The rest waits in its tentative set, which
 * counts as load, and is judged again on leaving it; a device that runs dry takes from the longest
 * set. So a wrong prediction costs at most a window. */
#ifndef YK_PLACEMENT_H
#define YK_PLACEMENT_H

#include "scheduler/route/launch.h"

/* Assigns the launch to one of the workers, or sets `*later`. */
void yk_choose_worker(yk_launch_node *launch, uint64_t workers, bool *later);

/* Places tentative launches wherever there is room. May drop the lock. */
void yk_fill_windows(yk_scheduler *scheduler);

/* Makes one worker the only eligible one, by a rule that depends on submission order alone. */
void yk_fix_worker(yk_node *node);

/* A launch has been bound to its worker; a launch that counted as load has finished. */
void yk_load_add(yk_launch_node *launch);
void yk_load_remove(const yk_launch_node *launch);

#endif
