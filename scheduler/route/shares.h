/* Deciding whether to split a launch over devices, and into which shares. */
#ifndef YK_ROUTE_SHARES_H
#define YK_ROUTE_SHARES_H

#include "scheduler/route/node.h"

/* Sets the node's `expansion` to its parts; or sets `*later` if it must wait before that is
 * decided; or does neither if it is to stay whole. */
yoke_status yk_consider_split(yk_node *node, uint64_t workers, bool *later);

#endif
