/* Allocating, copying and filling ordinary memory, for the host and the sim devices. */
#ifndef YK_HOST_MEMORY_H
#define YK_HOST_MEMORY_H

#include "core/backend.h"

yoke_status yk_host_alloc(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory);
void yk_host_free(yk_context *context, yk_memory memory);
yoke_status yk_host_wrap(yk_context *context, yk_memory_kind kind, void *native, size_t size,
                         yk_memory *memory);
void yk_host_unwrap(yk_context *context, yk_memory memory);

/* These do the bytes [begin, end) of the whole, counted in the order of rows and slices. A fill's
 * bounds are multiples of its pattern's size. */
void yk_host_copy_part(const yk_copy *copy, size_t begin, size_t end);
void yk_host_fill_part(const yk_fill *fill, size_t begin, size_t end);

static inline size_t yk_copy_size(const yk_copy *copy) {
    return copy->extent[0] * copy->extent[1] * copy->extent[2];
}

#endif
