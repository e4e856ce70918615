/* Submitting the steps of a graph: a nest whole where that is of use and holds nothing up. */
#ifndef YK_STEPS_H
#define YK_STEPS_H

#include "scheduler/graph/dag.h"
#include "scheduler/route/queue.h"

/* Returns whether the nest, which has its ways, is to be submitted as one operation; if not, its
 * steps are. The caller does one or the other. May drop the lock. */
bool yk_nest_goes_whole(const yoke_queue *queue, yk_operation *nest);

/* Takes the events and the priority of the options. May drop the lock. */
yoke_status yk_step_submit(yoke_queue *queue, const yk_step *step,
                           const yoke_command_options *options);

#endif
