/* A device's memory is one mapping, which can be touched only while work that reaches it runs. */
#include "tests/backends/gpu/standin/engine.h"

#include <string.h>
#include <sys/mman.h>

/* The arena is larger than the capacity, so that gaps do not cause failures. */
enum { PAGE = 4096, ARENA_FACTOR = 4, GARBAGE_LIMIT = 1 << 20, GARBAGE = 0xA5 };

static size_t whole_pages(size_t size) {
    return (size + PAGE - 1) / PAGE * PAGE;
}

static char *map(size_t size, int protection) {
    char *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static bool overlaps(const allocation *memory, const char *start, size_t size) {
    return (uintptr_t)start < (uintptr_t)memory->start + memory->size &&
           (uintptr_t)memory->start < (uintptr_t)start + size;
}

static char *find_room(gpu *device, size_t size) {
    if (!device->arena)
        device->arena = map(ARENA_FACTOR * device->capacity, PROT_NONE);
    if (!device->arena || size > device->capacity - device->used)
        return NULL;
    char *start = device->arena;
    for (bool moved = true; moved;) {
        moved = false;
        for (const object *each = living[MEMORY]; each; each = each->next) {
            const allocation *other = (const allocation *)each;
            if (overlaps(other, start, size + PAGE)) {
                start = other->start + whole_pages(other->size) + PAGE;
                moved = true;
            }
        }
    }
    const size_t end = (size_t)(start - device->arena) + whole_pages(size);
    if (end > ARENA_FACTOR * device->capacity)
        return NULL;
    device->extent = end > device->extent ? end : device->extent;
    device->used += size;
    mprotect(start, size, PROT_READ | PROT_WRITE);
    return start;
}

int memory_allocate(memory_kind kind, size_t size, void **address) {
    TRY(gpus[current_gpu].fault);
    if (!size)
        return violation(INVALID_VALUE, "an allocation of no bytes");
    char *start = kind == DEVICE_MEMORY ? find_room(&gpus[current_gpu], size)
                                        : map(size, PROT_READ | PROT_WRITE);
    if (!start)
        return OUT_OF_MEMORY;
    memset(start, GARBAGE, size < GARBAGE_LIMIT ? size : GARBAGE_LIMIT);
    if (kind == DEVICE_MEMORY)
        mprotect(start, size, PROT_NONE);
    allocation *made = object_create(MEMORY, sizeof *made);
    made->kind = kind;
    made->start = *address = start;
    made->size = size;
    return 0;
}

const allocation *memory_find(const void *address) {
    for (const object *each = living[MEMORY]; each; each = each->next) {
        if (overlaps((const allocation *)each, address, 1))
            return (const allocation *)each;
    }
    return NULL;
}

int memory_free(void *address, bool pinned) {
    allocation *found = (allocation *)memory_find(address);
    if (!found || found->start != address || found->mapped ||
        (found->kind == PINNED_MEMORY) != pinned)
        return violation(INVALID_VALUE, "%p is not the start of such an allocation", address);
    TRY(object_check(found, MEMORY, true));
    if (work_uses(NULL, found->start, found->size))
        return violation(INVALID_VALUE, "work that has not run uses %p", address);
    if (found->kind == DEVICE_MEMORY) {
        madvise(found->start, found->size, MADV_DONTNEED);
        gpus[current_gpu].used -= found->size;
    } else {
        munmap(found->start, found->size);
    }
    object_end(found);
    return 0;
}

int memory_check(const void *address, size_t size, bool ordinary_allowed) {
    if (pages_are_reserved(address))
        return pages_check(address, size);
    const allocation *found = memory_find(address);
    if (!found) {
        for (int i = 0; i < gpu_count; i++) {
            if ((uintptr_t)address - (uintptr_t)gpus[i].arena < gpus[i].extent)
                return violation(INVALID_VALUE, "%p is freed memory of device %d", address, i);
        }
        return ordinary_allowed && address
                   ? 0
                   : violation(INVALID_VALUE, "%p is not the driver's memory", address);
    }
    const int owner = found->head.device;
    if (found->kind == DEVICE_MEMORY && owner != current_gpu && !gpus[current_gpu].reaches[owner])
        return violation(INVALID_VALUE, "%p is memory of device %d, which device %d does not reach",
                         address, owner, current_gpu);
    if (size > found->size - (size_t)((const char *)address - found->start))
        return violation(INVALID_VALUE, "%zu bytes at %p pass the allocation's end", size, address);
    return 0;
}

void memory_open(int device) {
    static bool open[MAX_DEVICES];
    for (int i = 0; i < gpu_count; i++) {
        const bool wanted = device >= 0 && (i == device || gpus[device].reaches[i]);
        if (wanted != open[i] && gpus[i].extent)
            mprotect(gpus[i].arena, gpus[i].extent, wanted ? PROT_READ | PROT_WRITE : PROT_NONE);
        open[i] = wanted;
    }
    pages_open(device);
}
