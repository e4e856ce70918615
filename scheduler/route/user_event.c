#include "scheduler/route/user_event.h"

#include "scheduler/execute/wait.h"

typedef struct user_event {
    yk_node node;
    yk_external external;
    bool completed;
} user_event;

static const yk_command_type type = {.end = yk_node_end};

yoke_status yk_user_event_create(yk_scheduler *scheduler, yoke_event **created) {
    yoke_event *event = NULL;
    yk_node *node = NULL;
    YK_TRY(yk_event_create(scheduler, &event));
    const yoke_status status =
        yk_node_create(scheduler, &type, sizeof(user_event), NULL, NULL, &node);
    if (status) {
        yk_event_destroy(event);
        return status;
    }
    node->command.name = "user event";
    yk_node_give_event(node, event);
    ((user_event *)node)->external.command = &node->command;
    yk_external_open(&((user_event *)node)->external);
    *created = event;
    return YOKE_SUCCESS;
}

bool yk_user_event_is_open(const yk_node *node) {
    return node && node->command.type == &type && !((const user_event *)node)->completed;
}

void yk_user_event_complete(yk_node *node, yoke_status status) {
    user_event *event = (user_event *)node;
    if (status)
        node->command.failure = yk_failure_create(status);
    event->completed = true;
    yk_external_close(&event->external);
    yk_command_unblock(&node->command);
}

void yk_user_event_give_up(yk_node *node) {
    yk_user_event_complete(
        node, yoke_fail(YOKE_ERROR_TASK, "a user event ended before it was completed"));
}
