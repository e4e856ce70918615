#include "scheduler/memory/buffer.h"

#include <stdlib.h>

yoke_status yk_buffer_check_size(size_t size) {
    if (size > YK_LARGEST_BUFFER)
        return yoke_fail(
            YOKE_ERROR_LIMIT,
            "%zu bytes are more than the largest buffer, %zu bytes; was a number negative?", size,
            YK_LARGEST_BUFFER);
    return YOKE_SUCCESS;
}

yoke_status yk_buffer_create(yk_scheduler *scheduler, size_t size, yoke_buffer **created) {
    YK_TRY(yk_buffer_check_size(size));
    yoke_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return yk_out_of_memory();
    buffer->scheduler = scheduler;
    buffer->root = buffer;
    buffer->size = size;
    buffer->resized = ++scheduler->layout;
    buffer->handles = 1;
    LIST_INSERT_HEAD(&scheduler->buffers, buffer, link);
    *created = buffer;
    return YOKE_SUCCESS;
}

yoke_status yk_buffer_create_view(yoke_buffer *of, size_t offset, size_t size,
                                  yoke_buffer **created) {
    YK_TRY(yk_buffer_create(of->scheduler, size, created));
    (*created)->root = of->root;
    (*created)->origin = of->origin + offset;
    of->root->handles++;
    of->root->views++;
    return YOKE_SUCCESS;
}

static void unlist(yoke_buffer *buffer) {
    if (buffer->listed)
        yk_tree_remove(&buffer->home->wrapped, &buffer->wrapped);
    buffer->listed = false;
}

static void destroy_replicas(yoke_buffer *buffer) {
    while (buffer->replicas)
        yk_replica_destroy(buffer->replicas);
}

static void destroy(yoke_buffer *buffer) {
    destroy_replicas(buffer);
    LIST_REMOVE(buffer, link);
    buffer->scheduler->layout++;
    yk_usage_clear(&buffer->order, NULL);
    yk_usage_clear(&buffer->held, NULL);
    yk_intervals_clear(&buffer->poison);
    yk_failure_release(buffer->poison_cause);
    free(buffer);
}

void yk_buffer_collect(yoke_buffer *buffer) {
    if (buffer->root != buffer) {
        yoke_buffer *view = buffer;
        buffer = view->root;
        destroy(view);
        buffer->handles--;
        buffer->views--;
    }
    if (buffer->handles)
        return;
    unlist(buffer);
    if (buffer->spread)
        buffer->scheduler->forget_spread(buffer);
    /* Blocks of the pool are fenced by their users, but the application's memory has to be idle. */
    if (buffer->references == 0)
        destroy(buffer);
    else if (buffer->unplaced == 0 && !buffer->home)
        destroy_replicas(buffer);
}

void yk_buffers_destroy(yk_scheduler *scheduler) {
    for (yoke_buffer *buffer = LIST_FIRST(&scheduler->buffers), *next = NULL; buffer;
         buffer = next) {
        next = LIST_NEXT(buffer, link);
        destroy(buffer);
    }
}

static yoke_buffer *wrapper_of(const yk_tree_node *node) {
    return YK_OWNER(node, yoke_buffer, wrapped);
}

/* Memory without an address is known by its handle, which counts as one byte. */
static size_t span_of(const yoke_buffer *buffer) {
    return yk_replica_find(buffer, buffer->home)->block->memory.address ? buffer->size : 1;
}

static bool ends_after(const yk_tree_node *node, const void *address) {
    const yoke_buffer *buffer = wrapper_of(node);
    return buffer->home_address + span_of(buffer) > *(const uintptr_t *)address;
}

/* The buffers whose wrappers have all been released do not stand in its way: their memory may have
 * been freed, and allocated again. */
static yoke_status enlist(yoke_buffer *buffer) {
    yk_tree *all = &buffer->home->wrapped;
    for (;;) {
        yoke_buffer *next = wrapper_of(yk_tree_find(all, ends_after, &buffer->home_address));
        if (!next || next->home_address >= buffer->home_address + span_of(buffer)) {
            yk_tree_insert(all, &buffer->wrapped, next ? &next->wrapped : NULL);
            buffer->listed = true;
            return YOKE_SUCCESS;
        }
        if (next->wrappers)
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "the memory overlaps the %zu bytes at %p that another buffer wraps, "
                             "and does not lie inside them; wrap the whole of it first",
                             next->size, (void *)next->home_address);
        unlist(next);
    }
}

static yoke_status adopt(yoke_buffer *buffer, yk_space *space, void *memory) {
    yk_pool_block *block = NULL;
    yk_replica *replica = NULL;
    YK_TRY(yk_pool_wrap(&space->pool, YK_MEMORY_BUFFER, memory, buffer->size, &block));
    YK_TRY(yk_replica_create(buffer, space, block, &replica));
    buffer->home = buffer->last_space = space;
    buffer->home_address = (uintptr_t)memory;
    YK_TRY(yk_intervals_add(&replica->valid, 0, buffer->size));
    return enlist(buffer);
}

yoke_status yk_buffer_wrap(yk_space *space, void *memory, size_t size, yoke_buffer **created) {
    const uintptr_t address = (uintptr_t)memory;
    yoke_buffer *outer = wrapper_of(yk_tree_find(&space->wrapped, ends_after, &address));
    if (outer && outer->home_address <= address &&
        size <= outer->size - (address - outer->home_address)) {
        YK_TRY(yk_buffer_create_view(outer, address - outer->home_address, size, created));
        outer->wrappers++;
        return YOKE_SUCCESS;
    }
    yoke_buffer *buffer = NULL;
    YK_TRY(yk_buffer_create(space->pool.scheduler, size, &buffer));
    const yoke_status status = adopt(buffer, space, memory);
    if (status) {
        yk_buffer_drop_handle(buffer);
        return status;
    }
    buffer->wrappers = 1;
    *created = buffer;
    return YOKE_SUCCESS;
}
