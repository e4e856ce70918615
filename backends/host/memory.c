#include "backends/host/memory.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 128 };

yoke_status yk_host_alloc(yk_context *context, yk_memory_kind kind, size_t size,
                          yk_memory *memory) {
    void *address = NULL;
    if (posix_memalign(&address, ALIGNMENT, size ? size : 1))
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "the host cannot allocate %zu bytes", size);
    return yk_host_wrap(context, kind, address, size, memory);
}

void yk_host_free(yk_context *context, yk_memory memory) {
    (void)context;
    free(memory.handle);
}

yoke_status yk_host_wrap(yk_context *context, yk_memory_kind kind, void *native, size_t size,
                         yk_memory *memory) {
    (void)context;
    (void)size;
    *memory = (yk_memory){.handle = native, .address = native, .kind = kind};
    return YOKE_SUCCESS;
}

void yk_host_unwrap(yk_context *context, yk_memory memory) {
    (void)context;
    (void)memory;
}

static char *row_start(const yk_copy_end *end, size_t row, size_t slice) {
    return end->memory.address + end->memory.offset + row * end->row_pitch +
           slice * end->slice_pitch;
}

void yk_host_copy_part(const yk_copy *copy, size_t begin, size_t end) {
    size_t column = begin % copy->extent[0];
    size_t row = begin / copy->extent[0] % copy->extent[1];
    size_t slice = begin / copy->extent[0] / copy->extent[1];
    while (begin < end) {
        const size_t size = YK_MIN(copy->extent[0] - column, end - begin);
        memcpy(row_start(&copy->to, row, slice) + column,
               row_start(&copy->from, row, slice) + column, size);
        begin += size;
        column = 0;
        if (++row == copy->extent[1]) {
            row = 0;
            slice++;
        }
    }
}

void yk_host_fill_part(const yk_fill *fill, size_t begin, size_t end) {
    char *to = fill->to.address + fill->to.offset;
    const unsigned char *pattern = fill->pattern;
    if (!memcmp(pattern, pattern + 1, fill->pattern_size - 1)) {
        memset(to + begin, pattern[0], end - begin);
        return;
    }
    char block[4 * YOKE_MAX_PATTERN_SIZE];
    for (size_t i = 0; i < sizeof block; i += fill->pattern_size)
        memcpy(block + i, pattern, fill->pattern_size);
    for (; end - begin >= sizeof block; begin += sizeof block)
        memcpy(to + begin, block, sizeof block);
    memcpy(to + begin, block, end - begin);
}
