/* A user event is a node that stays submitted until the application completes it. */
#ifndef YK_USER_EVENT_H
#define YK_USER_EVENT_H

#include "scheduler/route/node.h"

yoke_status yk_user_event_create(yk_scheduler *scheduler, yoke_event **created);

/* Whether the node, which may be NULL, is a user event that has not been completed. */
bool yk_user_event_is_open(const yk_node *node);

/* For an open one. A failure takes this thread's message. */
void yk_user_event_complete(yk_node *node, yoke_status status);
void yk_user_event_give_up(yk_node *node);

#endif
