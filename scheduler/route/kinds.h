/* How each kind of operation is located and bound. */
#ifndef YK_KINDS_H
#define YK_KINDS_H

#include "scheduler/route/node.h"

extern const yk_node_kind yk_launch_kind;                         /* launch.c */
extern const yk_node_kind yk_copy_kind;                           /* copy.c; fills too */
extern const yk_node_kind yk_host_task_kind, yk_native_task_kind; /* task.c */
extern const yk_node_kind yk_graph_kind;                          /* replay.c */
/* upkeep.c */
extern const yk_node_kind yk_empty_kind, yk_hold_kind, yk_resize_kind, yk_write_back_kind;

#endif
