#include "backends/host/pages.h"

#include "core/base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux allows a process about 65,000 mappings, and each separate backing takes two. */
enum { SMALLEST_PAGE = 64 << 10 };

typedef struct host_backing {
    char *start;
    size_t size;
} host_backing;

size_t yk_host_page_size(void) {
    return YK_MAX((size_t)sysconf(_SC_PAGESIZE), (size_t)SMALLEST_PAGE);
}

yoke_status yk_host_reserve(yk_context *context, size_t size, yk_memory *memory) {
    (void)context;
    char *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY,
                         "the host cannot reserve %zu bytes of addresses: %s", size,
                         strerror(errno));
    *memory = (yk_memory){.handle = start, .address = start, .kind = YK_MEMORY_BUFFER};
    return YOKE_SUCCESS;
}

/* Linux counts the memory when it becomes writable, and so can refuse it here as it does malloc. */
yoke_status yk_host_back(yk_context *context, yk_memory at, size_t size, yk_backing **backing) {
    (void)context;
    host_backing *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (host_backing){at.address + at.offset, size};
    if (mprotect(made->start, size, PROT_READ | PROT_WRITE) == 0) {
        *backing = (yk_backing *)made;
        return YOKE_SUCCESS;
    }
    const yoke_status status = yoke_fail(
        YOKE_ERROR_OUT_OF_MEMORY, "the host cannot map %zu bytes: %s", size, strerror(errno));
    free(made);
    return status;
}

/* Closing the pages may fail for want of mappings, but they are given back first. */
void yk_host_unback(yk_context *context, yk_backing *backing) {
    (void)context;
    host_backing *ended = (host_backing *)backing;
    madvise(ended->start, ended->size, MADV_DONTNEED);
    mprotect(ended->start, ended->size, PROT_NONE);
    free(ended);
}

void yk_host_unreserve(yk_context *context, yk_memory memory, size_t size) {
    (void)context;
    munmap(memory.address, size);
}

size_t yk_host_backing_size(const yk_backing *backing) {
    return ((const host_backing *)backing)->size;
}
