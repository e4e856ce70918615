/* Deciding whether to split a launch over devices, and how. */
#ifndef YK_ROUTE_SHARES_H
#define YK_ROUTE_SHARES_H

#include "scheduler/route/node.h"

/* Sets the node's `expansion` to its parts; or sets `*later` if it must wait before that is
 * decided; or does neither if it is to stay whole. */
yoke_status yk_consider_split(yk_node *node, uint64_t workers, bool *later);

/* The same for reproducible runs, by a rule that depends on no timing and on no other command. */
yoke_status yk_consider_fixed_split(yk_node *node);

/* Whether a split has spread the launch's data. It goes by the largest access, since every part of
 * a split launch also reads the small tables. */
bool yk_is_divided(const yk_operation *launch);

/* Notes how long a split launch has taken. */
void yk_split_ended(const yk_node *node);

/* How the queue divides a range now, by the order of its devices; NULL before its first split. */
const double *yk_queue_shares(const yoke_queue *queue);

#endif
