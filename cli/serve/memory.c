/* The client's allocations, and the chunks through which their bytes cross. */
#include "cli/serve/internal.h"

#include <stdlib.h>
#include <sys/mman.h>

static const size_t largest_allocation = (size_t)1 << 48;
static const size_t margins = 2 * (size_t)YOKE_READ_MARGIN;

/* A kernel may read a little beyond either end. */
static yoke_status map_on_host(size_t size, yk_memory *memory) {
    char *start =
        mmap(NULL, size + margins, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "the server cannot allocate %zu bytes", size);
    madvise(start, size + margins, MADV_HUGEPAGE);
    *memory = (yk_memory){.address = start + YOKE_READ_MARGIN, .kind = YK_MEMORY_HOST};
    return YOKE_SUCCESS;
}

static yoke_status allocate(serve_memory *made, yk_memory_kind kind) {
    const serve_device *device = made->device;
    if (device->lost)
        return yoke_fail(YOKE_ERROR_DEVICE_LOST, "%s", device->fault);
    if (device->device->traits.host_memory)
        return map_on_host(made->size, &made->memory);
    return device->backend->alloc(device->context, kind, made->size, &made->memory);
}

static void deallocate(const serve_memory *memory) {
    if (memory->memory.kind == YK_MEMORY_HOST)
        munmap(memory->memory.address - YOKE_READ_MARGIN, memory->size + margins);
    else
        memory->device->backend->free(memory->device->context, memory->memory);
}

yoke_status serve_alloc(server *self, yk_reader *fields) {
    const uint64_t request = yk_read_integer(fields, UINT64_MAX);
    serve_memory wanted = {.device = serve_read_device(self, fields)};
    wanted.handle = (yk_handle){yk_read_integer(fields, UINT64_MAX), YK_HANDLE_MEMORY};
    const yk_memory_kind kind = (yk_memory_kind)yk_read_integer(fields, YK_MEMORY_BUFFER);
    wanted.size = yk_read_integer(fields, SIZE_MAX);
    fields->malformed |= kind != YK_MEMORY_BUFFER && kind != YK_MEMORY_DEVICE;
    YK_TRY(yk_message_check(fields));
    const yoke_status outcome =
        wanted.size > largest_allocation
            ? yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "no device has %zu bytes", wanted.size)
            : allocate(&wanted, kind);
    if (!outcome) {
        serve_memory *made = malloc(sizeof *made);
        if (made)
            *made = wanted;
        const yoke_status status =
            made ? yk_handles_add(&self->handles, &made->handle) : yk_out_of_memory();
        if (status) {
            deallocate(&wanted);
            free(made);
            return status;
        }
    }
    yk_writer reply = serve_reply(request, outcome);
    yk_write_integer(&reply, (uintptr_t)wanted.memory.address + wanted.memory.offset);
    serve_say(self, &reply, NULL, 0);
    return YOKE_SUCCESS;
}

void serve_memory_destroy(serve_memory *memory) {
    yk_handles_remove(&memory->device->server->handles, &memory->handle);
    deallocate(memory);
    free(memory);
}

yoke_status serve_free(server *self, yk_reader *fields) {
    serve_memory *memory = yk_handles_read(&self->handles, fields, YK_HANDLE_MEMORY);
    YK_TRY(yk_message_check(fields));
    serve_memory_destroy(memory);
    return YOKE_SUCCESS;
}

serve_memory *serve_read_place(server *self, yk_reader *fields, yk_memory *place, size_t *room) {
    const uint64_t number = yk_read_integer(fields, UINT64_MAX);
    serve_memory *memory = yk_handles_find(&self->handles, number, YK_HANDLE_MEMORY);
    fields->malformed |= number && !memory;
    const size_t size = memory ? memory->size : 0;
    const size_t offset = yk_read_integer(fields, size);
    *place = memory ? memory->memory : (yk_memory){0};
    place->offset += offset;
    *room = size - offset;
    return memory;
}

static yoke_status create_chunk(const serve_device *device, serve_chunk **chunk) {
    serve_chunk *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    const yoke_status status =
        device->device->traits.direct_copies
            ? map_on_host(CHUNK_SIZE, &made->memory)
            : device->backend->alloc(device->context, YK_MEMORY_PINNED, CHUNK_SIZE, &made->memory);
    if (status)
        free(made);
    else
        *chunk = made;
    return status;
}

/* The chunk that was used last is the likeliest to be in a cache. */
serve_chunk *serve_chunk_take(serve_device *device) {
    server *self = device->server;
    serve_chunk *chunk = NULL;
    pthread_mutex_lock(&self->lock);
    while (!device->idle_chunks && device->chunk_count == MOST_CHUNKS)
        pthread_cond_wait(&self->change, &self->lock);
    if (!device->lost && (chunk = device->idle_chunks))
        device->idle_chunks = chunk->next;
    pthread_mutex_unlock(&self->lock);
    if (!chunk && !device->lost && !serve_check(device, create_chunk(device, &chunk)))
        device->chunk_count++;
    return chunk;
}

void serve_chunks_destroy(serve_device *device) {
    for (serve_chunk *chunk = NULL; (chunk = device->idle_chunks);) {
        device->idle_chunks = chunk->next;
        deallocate(&(serve_memory){.device = device, .memory = chunk->memory, .size = CHUNK_SIZE});
        free(chunk);
    }
}
