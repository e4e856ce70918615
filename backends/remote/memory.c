/* Memory of a remote device. Pinned memory is this process's own. */
#include "backends/host/memory.h"
#include "backends/remote/remote.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_TRIES = 16, FIRST_SPARE = 1 << 20 };

yoke_status yk_remote_free_memory(yk_context *context, uint64_t *bytes) {
    const yk_remote_device *device = (yk_remote_device *)context;
    yk_call call;
    yk_remote_ask(device, YK_ASK_FREE_MEMORY, &call);
    const yoke_status status = yk_link_await(device->link, &call);
    *bytes = yk_read_integer(&call.results, INT64_MAX);
    return yk_link_conclude(device->link, &call, status);
}

bool yk_remote_peer(yk_context *context, yk_context *source) {
    const yk_remote_device *device = (yk_remote_device *)context;
    yk_call call;
    yk_write_integer(yk_remote_ask(device, YK_ASK_PEER, &call),
                     ((yk_remote_device *)source)->index);
    const yoke_status status = yk_link_await(device->link, &call);
    const bool reaches = yk_read_integer(&call.results, true);
    return !yk_link_conclude(device->link, &call, status) && reaches;
}

static yoke_status allocate(const yk_remote_device *device, yk_memory_kind kind, size_t size,
                            uint64_t *number, uintptr_t *address) {
    yk_call call;
    *number = yk_link_new_number(device->link);
    yk_writer *writer = yk_remote_ask(device, YK_ASK_ALLOC, &call);
    yk_write_integer(writer, *number);
    yk_write_integer(writer, kind);
    yk_write_integer(writer, size);
    const yoke_status status = yk_link_await(device->link, &call);
    *address = yk_read_integer(&call.results, UINTPTR_MAX - size);
    return yk_link_conclude(device->link, &call, status);
}

static bool reserve_addresses(void *wanted, size_t size) {
    void *given = mmap(wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (given != wanted && given != MAP_FAILED)
        munmap(given, size);
    return wanted && given == wanted;
}

/* A kernel may find a pointer in memory, so it must have the value that it has on the server. Here
 * those addresses are kept free, since a pointer also says whose memory it is. If they are taken,
 * the allocation stays for a while, and a larger one is tried, which lies elsewhere. */
static yoke_status allocate_pointer(const yk_remote_device *device, size_t size,
                                    yk_remote_memory *made, char **pointer) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t in_the_way[MOST_TRIES];
    size_t count = 0;
    yoke_status status = YOKE_SUCCESS;
    made->reserved = (YK_MAX(size, 1) + page - 1) / page * page;
    while (!status) {
        const size_t spare = count ? (size_t)FIRST_SPARE << (count - 1) : page;
        uintptr_t address = 0;
        status =
            allocate(device, YK_MEMORY_DEVICE, made->reserved + spare, &made->number, &address);
        made->start = -address % page;
        *pointer = (char *)(address + made->start); // NOLINT(performance-no-int-to-ptr)
        if (status || reserve_addresses(*pointer, made->reserved))
            break;
        in_the_way[count++] = made->number;
        if (count == MOST_TRIES)
            status = yoke_fail(YOKE_ERROR_OUT_OF_MEMORY,
                               "the addresses that the server gives are in use in this process");
    }
    while (count)
        yk_link_tell(device->link, YK_DO_FREE, in_the_way[--count]);
    return status;
}

yoke_status yk_remote_alloc(yk_context *context, yk_memory_kind kind, size_t size,
                            yk_memory *memory) {
    const yk_remote_device *device = (yk_remote_device *)context;
    if (kind == YK_MEMORY_PINNED)
        return yk_host_alloc(context, kind, size, memory);
    if (kind == YK_MEMORY_SHARED)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "a remote device shares no memory with the host");
    yk_remote_memory *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    char *pointer = NULL;
    uintptr_t address = 0;
    const yoke_status status = kind == YK_MEMORY_DEVICE
                                   ? allocate_pointer(device, size, made, &pointer)
                                   : allocate(device, kind, size, &made->number, &address);
    if (status) {
        free(made);
        return status;
    }
    /* A buffer has no address here. But a merged launch passes `address` plus `offset` to its
     * kernel as a number, so its offsets start at the address that it has there. */
    made->start -= address;
    *memory = (yk_memory){made, pointer, address, kind};
    return YOKE_SUCCESS;
}

void yk_remote_free(yk_context *context, yk_memory memory) {
    if (memory.kind == YK_MEMORY_PINNED) {
        yk_host_free(context, memory);
        return;
    }
    yk_remote_memory *own = memory.handle;
    if (own->reserved)
        munmap(memory.address, own->reserved);
    yk_link_tell(((yk_remote_device *)context)->link, YK_DO_FREE, own->number);
    free(own);
}
