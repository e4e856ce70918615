#include "scheduler/command/order.h"

#include "scheduler/memory/buffer.h"

static void follow(yk_command *command, yk_ref ref) {
    yk_command *earlier = yk_live(ref);
    if (earlier)
        yk_command_await(command, earlier, YK_PLACED, YK_NEED_ORDER);
}

void yk_order_follow(yk_command *command) {
    for (uint32_t i = 0; i < command->after_count; i++)
        yk_command_await(command, command->after[i].command, YK_PLACED, command->after[i].need);
    for (uint32_t i = 0; i < command->access_count; i++) {
        const yk_access *access = &command->accesses[i];
        const yoke_buffer *buffer = access->buffer;
        if (!buffer->unplaced || !buffer->order.count || access->begin == access->end)
            continue;
        YK_EACH_SEGMENT (segment, &buffer->order, access->begin, access->end) {
            follow(command, segment->writer);
            for (size_t reader = 0; access->writes && reader < segment->readers.count; reader++)
                follow(command, segment->readers.items[reader]);
        }
    }
}

static yoke_status record(yk_command *command, const yk_access *access) {
    yk_ranges *order = &access->buffer->order;
    if (!order->count)
        YK_TRY(yk_ranges_init(order));
    return access->writes ? yk_ranges_set_writer(order, access->begin, access->end, command)
                          : yk_ranges_add_reader(order, access->begin, access->end, command);
}

void yk_order_record(yk_command *command) {
    for (uint32_t i = 0; i < command->access_count; i++) {
        if (command->accesses[i].begin < command->accesses[i].end)
            yk_keep_books(command->scheduler, record(command, &command->accesses[i]));
    }
}
