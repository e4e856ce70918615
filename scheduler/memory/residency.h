/* Finding room for replicas, by eviction if need be. */
#ifndef YK_RESIDENCY_H
#define YK_RESIDENCY_H

#include "scheduler/memory/buffer.h"

/* Gives each access a replica in the command's space. Sets `*starved` if there will be room only
 * after other commands have finished. No buffer's contents change, whatever the outcome. */
yoke_status yk_reside(yk_command *command, bool *starved);

/* A replica on the host that reaches at least to `end`. */
yoke_status yk_reside_on_host(yoke_buffer *buffer, size_t end, const yk_command *consumer,
                              yk_replica **replica);

/* Takes a block, evicting replicas that `consumer` does not use. */
yoke_status yk_make_room(yk_space *space, yk_memory_kind kind, size_t size, yk_stage stage,
                         const yk_command *consumer, yk_block **block, bool *starved);

/* Refuses a command whose buffers could not all be in the space at once. */
yoke_status yk_check_fit(const yk_command *command, const yk_space *space);

#endif
