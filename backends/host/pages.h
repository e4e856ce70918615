/* Reserved addresses in ordinary memory, for the host and the sim devices. A part that is not
 * backed takes no memory, and touching it is a segmentation fault. */
#ifndef YK_HOST_PAGES_H
#define YK_HOST_PAGES_H

#include "core/backend.h"

size_t yk_host_page_size(void);

/* They do not use the context. */
yoke_status yk_host_reserve(yk_context *context, size_t size, yk_memory *memory);
yoke_status yk_host_back(yk_context *context, yk_memory at, size_t size, yk_backing **backing);
void yk_host_unback(yk_context *context, yk_backing *backing);
void yk_host_unreserve(yk_context *context, yk_memory memory, size_t size);

size_t yk_host_backing_size(const yk_backing *backing);

#endif
