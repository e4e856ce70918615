#ifndef YK_API_COPY_H
#define YK_API_COPY_H

#include <yoke/queue.h>

/* Copies between a buffer and the caller's memory. Without the lock. */
yoke_status yk_copy_with_memory(yoke_queue *queue, yoke_buffer *buffer, size_t offset,
                                const void *memory, size_t size, bool to_buffer, bool blocking,
                                const yoke_command_options *given);

#endif
