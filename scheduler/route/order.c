#include "scheduler/route/order.h"

#include "scheduler/route/hazards.h"

static void record(yk_node *node, yk_node *follower) {
    const yk_operation *operation = node->operation;
    yk_hazards hazards = yk_hazards_begin(&node->command, yk_join_unplaced);
    for (uint32_t i = 0; i < operation->access_count; i++) {
        const yk_access *access = &operation->accesses[i];
        yk_usage_note(&access->buffer->order, access->begin, access->end, false, access->writes,
                      &hazards);
    }
    yk_hazards_end(&hazards);
    for (size_t i = 0; i < hazards.count; i++)
        yk_command_await(&follower->command, hazards.items[i].command, YK_PLACED, YK_NEED_ORDER);
}

void yk_order_enter(yk_node *node, yk_node *follower) {
    if (!node->in_order)
        record(node, follower);
    for (uint32_t i = 0; !node->unplaced && i < node->operation->use_count; i++) {
        yoke_buffer *buffer = node->operation->uses[i].buffer;
        buffer->unplaced++;
        yk_buffer_note_change(buffer);
    }
    node->in_order = node->unplaced = true;
}

void yk_order_leave(yk_node *node) {
    yk_command_reach(&node->command, YK_PLACED);
    for (uint32_t i = 0; node->unplaced && i < node->operation->use_count; i++) {
        yoke_buffer *buffer = node->operation->uses[i].buffer;
        if (--buffer->unplaced == 0 && buffer->handles == 0)
            yk_buffer_collect(buffer);
    }
}
