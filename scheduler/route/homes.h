/* A command runs at the home of the buffer that it writes, if that has one: the application's, or
 * one that the queue has found by partitioning its repeated step (policy/placement/step.h). */
#ifndef YK_HOMES_H
#define YK_HOMES_H

#include "scheduler/route/node.h"

/* The application's, among the operation's workers; or NULL. */
yk_worker *yk_given_home(const yk_operation *operation);

/* Either kind, among these workers; or NULL. Adds the node to what its queue knows of the step. */
yk_worker *yk_home_of(yk_node *node, uint64_t workers);

#endif
