/* Reserved addresses, and the memory that backs parts of them. Unlike an allocation, a mapping is
 * closed to a peer until that peer is named for it. */
#include "backends/common/gpu/context.h"
#include "core/base/array.h"

#include <stdlib.h>

typedef struct yk_gpu_backing {
    LIST_ENTRY(yk_gpu_backing) link;
    char *start;
    size_t size; /* What is mapped so far. */
} yk_gpu_backing;

yoke_status yk_gpu_reserve(yk_context *context, size_t size, yk_memory *memory) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    void *address = NULL;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own, &before);
    if (!code)
        code = own->driver->pages->reserve(size, own->page_size, &address);
    YK_TRY(yk_within(yk_gpu_finish(own, before, code, "reserving addresses"), "%zu bytes", size));
    *memory = (yk_memory){.handle = address, .address = address, .kind = YK_MEMORY_BUFFER};
    return YOKE_SUCCESS;
}

void yk_gpu_unreserve(yk_context *context, yk_memory memory, size_t size) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    yk_gpu_binding before;
    if (!yk_gpu_enter(own, &before))
        own->driver->pages->unreserve(memory.address, size);
    yk_gpu_leave(own, before);
}

static size_t mapping_size(const yk_gpu_context *context, size_t remaining) {
    return YK_MIN(remaining, context->limits.largest_mapping);
}

/* Names the peers from number `first` on, and then the owner: some releases of ROCm damage a
 * mapping for which a peer is named last. */
static int allow(const yk_gpu_context *context, const yk_gpu_backing *backing, size_t first) {
    int code = 0;
    for (size_t at = 0, size = 0; !code && at < backing->size; at += size) {
        size = mapping_size(context, backing->size - at);
        for (size_t i = first; !code && i <= context->reader_count; i++) {
            const int device = i < context->reader_count ? context->readers[i] : context->device;
            code = context->driver->pages->allow(device, backing->start + at, size);
        }
    }
    return code;
}

static int map(yk_gpu_context *context, yk_gpu_backing *backing, size_t size) {
    while (backing->size < size) {
        const size_t more = mapping_size(context, size - backing->size);
        const int code =
            context->driver->pages->map(context->device, backing->start + backing->size, more);
        if (code)
            return code;
        backing->size += more;
    }
    pthread_mutex_lock(&context->backing_lock);
    const int code = allow(context, backing, 0);
    if (!code)
        LIST_INSERT_HEAD(&context->backings, backing, link);
    pthread_mutex_unlock(&context->backing_lock);
    return code;
}

static void unmap(const yk_gpu_context *context, const yk_gpu_backing *backing) {
    for (size_t at = 0, size = 0; at < backing->size; at += size) {
        size = mapping_size(context, backing->size - at);
        context->driver->pages->unmap(backing->start + at, size);
    }
}

yoke_status yk_gpu_back(yk_context *context, yk_memory at, size_t size, yk_backing **backing) {
    yk_gpu_context *own = (yk_gpu_context *)context;
    yk_gpu_backing *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->start = at.address + at.offset;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own, &before);
    if (!code)
        code = map(own, made, size);
    if (code) {
        unmap(own, made);
        free(made);
    } else {
        *backing = (yk_backing *)made;
    }
    return yk_within(yk_gpu_finish(own, before, code, "mapping"), "%zu bytes of device memory",
                     size);
}

void yk_gpu_unback(yk_context *context, yk_backing *backing) {
    yk_gpu_context *own = (yk_gpu_context *)context;
    yk_gpu_backing *ended = (yk_gpu_backing *)backing;
    pthread_mutex_lock(&own->backing_lock);
    LIST_REMOVE(ended, link);
    pthread_mutex_unlock(&own->backing_lock);
    yk_gpu_binding before;
    if (!yk_gpu_enter(own, &before))
        unmap(own, ended);
    yk_gpu_leave(own, before);
    free(ended);
}

/* Under the lock. */
static int add_reader(yk_gpu_context *source, int reader) {
    for (size_t i = 0; i < source->reader_count; i++) {
        if (source->readers[i] == reader)
            return 0;
    }
    if (YK_RESERVE(source->readers, source->reader_capacity, source->reader_count + 1))
        return YK_GPU_OUT_OF_MEMORY;
    source->readers[source->reader_count++] = reader;
    int code = 0;
    for (const yk_gpu_backing *backing = LIST_FIRST(&source->backings); backing && !code;
         backing = LIST_NEXT(backing, link))
        code = allow(source, backing, source->reader_count - 1);
    if (code)
        source->reader_count--;
    return code;
}

int yk_gpu_share_backings(yk_gpu_context *source, int reader) {
    pthread_mutex_lock(&source->backing_lock);
    const int code = add_reader(source, reader);
    pthread_mutex_unlock(&source->backing_lock);
    return code;
}
