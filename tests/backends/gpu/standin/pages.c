/* Virtual memory. A mapping is an allocation inside a reserved range. It can be touched only by the
 * work of devices that were named for it: being a peer is not enough. */
#include "tests/backends/gpu/standin/engine.h"

#include <string.h>
#include <sys/mman.h>

enum { GARBAGE = 0xA5, GARBAGE_SIZE = 4096 };

typedef struct reservation {
    object head;
    char *start;
    size_t size;
} reservation;

typedef struct physical {
    object head;
    size_t size;
    bool mapped, released; /* It ends when it is released and not mapped. */
} physical;

static const reservation *find_reservation(const void *address) {
    for (const object *each = living[RESERVATION]; each; each = each->next) {
        const reservation *range = (const reservation *)each;
        if ((uintptr_t)address - (uintptr_t)range->start < range->size)
            return range;
    }
    return NULL;
}

bool pages_are_reserved(const void *address) {
    return find_reservation(address) != NULL;
}

const allocation *pages_first_mapping(const void *address) {
    const reservation *range = find_reservation(address);
    const allocation *first = NULL;
    for (const object *each = living[MEMORY]; range && each; each = each->next) {
        if (find_reservation(((const allocation *)each)->start) == range)
            first = (const allocation *)each; /* The list has the newest first. */
    }
    return first;
}

int pages_reserve(size_t size, size_t alignment, void **address) {
    if (!size || size % GRANULE || alignment > GRANULE || (alignment & (alignment - 1)))
        return violation(INVALID_VALUE, "%zu bytes aligned to %zu", size, alignment);
    char *wide =
        mmap(NULL, size + GRANULE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (wide == MAP_FAILED)
        return OUT_OF_MEMORY;
    const size_t skipped = -(uintptr_t)wide % GRANULE;
    munmap(wide, skipped);
    munmap(wide + skipped + size, GRANULE - skipped);
    reservation *made = object_create(RESERVATION, sizeof *made);
    made->start = *address = wide + skipped;
    made->size = size;
    return 0;
}

int pages_unreserve(void *address, size_t size) {
    const reservation *range = find_reservation(address);
    if (!range || range->start != address || range->size != size)
        return violation(INVALID_VALUE, "%zu bytes at %p are no reserved range", size, address);
    if (pages_first_mapping(address) || work_uses(NULL, address, size))
        return violation(INVALID_VALUE, "the range is still mapped or in use");
    munmap(address, size);
    object_end((void *)range);
    return 0;
}

int pages_create(int device, size_t size, void **handle) {
    TRY(gpu_check(device));
    TRY(gpus[device].fault);
    if (!size || size % GRANULE)
        return violation(INVALID_VALUE, "%zu bytes are not whole granules", size);
    if (size > gpus[device].capacity - gpus[device].used)
        return OUT_OF_MEMORY;
    physical *made = *handle = object_create(PHYSICAL, sizeof *made);
    made->head.device = device;
    made->size = size;
    gpus[device].used += size;
    return 0;
}

static void end_if_unused(physical *memory) {
    if (memory->mapped || !memory->released)
        return;
    gpus[memory->head.device].used -= memory->size;
    object_end(memory);
}

static int check_handle(const physical *memory) {
    TRY(object_check(memory, PHYSICAL, false));
    return memory->released ? violation(INVALID_HANDLE, "the handle was released") : 0;
}

int pages_release(void *handle) {
    TRY(check_handle(handle));
    ((physical *)handle)->released = true;
    end_if_unused(handle);
    return 0;
}

int pages_map(void *address, size_t size, void *handle) {
    physical *memory = handle;
    const reservation *range = find_reservation(address);
    TRY(check_handle(memory));
    if (!range || (uintptr_t)address % GRANULE || size != memory->size || memory->mapped ||
        size > range->size - (size_t)((char *)address - range->start))
        return violation(INVALID_VALUE, "%zu bytes cannot be mapped at %p", size, address);
    for (size_t at = 0; at < size; at += GRANULE) {
        if (memory_find((char *)address + at))
            return violation(INVALID_VALUE, "a granule is mapped already");
    }
    mprotect(address, GARBAGE_SIZE, PROT_READ | PROT_WRITE);
    memset(address, GARBAGE, GARBAGE_SIZE);
    mprotect(address, GARBAGE_SIZE, PROT_NONE);
    allocation *made = object_create(MEMORY, sizeof *made);
    made->head.device = memory->head.device;
    made->start = address;
    made->size = size;
    made->mapped = memory;
    memory->mapped = true;
    return 0;
}

static int find_mapping(const void *address, size_t size, allocation **found) {
    *found = (allocation *)memory_find(address);
    if (*found && (*found)->mapped && (*found)->start == address && (*found)->size == size)
        return 0;
    violation(INVALID_VALUE, "%zu bytes at %p are not one whole mapping", size, address);
    return INVALID_VALUE;
}

int pages_allow(void *address, size_t size, int device) {
    allocation *mapping;
    int reaches = 0;
    TRY(find_mapping(address, size, &mapping));
    TRY(gpu_can_reach(device, mapping->head.device, &reaches));
    if (!reaches && device != mapping->head.device)
        return violation(INVALID_DEVICE, "device %d is no peer of the memory's", device);
    mapping->allowed |= 1U << device;
    return 0;
}

/* A kernel that still needs the mapping faults when it runs. */
int pages_unmap(void *address, size_t size) {
    allocation *mapping;
    TRY(find_mapping(address, size, &mapping));
    if (transfer_uses(address, size))
        return violation(INVALID_VALUE, "work that has not run uses %p", address);
    madvise(address, size, MADV_DONTNEED);
    mapping->mapped->mapped = false;
    end_if_unused(mapping->mapped);
    object_end(mapping);
    return 0;
}

int pages_check(const char *address, size_t size) {
    const reservation *range = find_reservation(address);
    for (const char *at = address; at < address + size;) {
        const allocation *mapping = memory_find(at);
        if (!mapping || find_reservation(at) != range || !(mapping->allowed >> current_gpu & 1))
            return violation(INVALID_VALUE, "%p is not mapped for device %d", (const void *)at,
                             current_gpu);
        at = mapping->start + mapping->size;
    }
    return 0;
}

void pages_open(int device) {
    static int opened = -1;
    if (!living[RESERVATION] || (device < 0 && opened < 0))
        return;
    opened = device;
    for (const object *each = living[MEMORY]; each; each = each->next) {
        const allocation *memory = (const allocation *)each;
        const bool wanted = device >= 0 && (memory->allowed >> device & 1);
        if (memory->mapped)
            mprotect(memory->start, memory->size, wanted ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
}
