/* Virtual memory. A reserved range is an allocation whose storage can be touched only where
 * physical memory is mapped. */
#include "stand_in.h"

#include <sys/mman.h>

enum { SMALL_PAGE = 64 << 10, PAGE = 2 << 20, SCRAMBLE = 0xA5 };

typedef struct physical {
    object base; /* It has a child while it is mapped. */
    device *device;
    size_t size;
    const char *address;
} physical;

static ze_result_t fake_zeVirtualMemQueryPageSize(ze_context_handle_t handle,
                                                  ze_device_handle_t device_handle, size_t size,
                                                  size_t *page_size) {
    ENTER();
    REQUIRE(find(CONTEXT, handle) && find(DEVICE, device_handle), "a dead or foreign handle");
    *page_size = size < PAGE ? SMALL_PAGE : PAGE;
    return ZE_RESULT_SUCCESS;
}

static char *map_closed(char *at, size_t size) {
    char *pages = mmap(at, size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
    if (pages == MAP_FAILED)
        abort();
    return pages;
}

static ze_result_t fake_zeVirtualMemReserve(ze_context_handle_t handle, const void *wanted,
                                            size_t size, void **address) {
    ENTER();
    GET(object, context, CONTEXT, handle);
    REQUIRE((uintptr_t)wanted % PAGE == 0 && size && size % PAGE == 0, "not whole pages");
    allocation *made = create(MEMORY, sizeof *made, context);
    made->type = ZE_MEMORY_TYPE_DEVICE;
    made->size = size;
    made->address = *address = map_closed(NULL, size + SMALL_PAGE);
    made->storage = map_closed(NULL, size);
    made->pages = (physical **)calloc(size / PAGE, sizeof(physical *));
    if (!made->pages)
        abort();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeVirtualMemFree(ze_context_handle_t handle, const void *address,
                                         size_t size) {
    ENTER();
    allocation *range = find_allocation(address);
    REQUIRE(range && range->pages && range->address == address && range->size == size &&
                range->base.parent == find(CONTEXT, handle),
            "no such reserved range");
    const ze_result_t result = destroy(__func__, MEMORY, range);
    if (result)
        return result;
    munmap(range->address, size + SMALL_PAGE);
    munmap(range->storage, size);
    free((void *)range->pages);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zePhysicalMemCreate(ze_context_handle_t handle,
                                            ze_device_handle_t device_handle,
                                            ze_physical_mem_desc_t *description,
                                            ze_physical_mem_handle_t *made) {
    ENTER();
    GET(object, context, CONTEXT, handle);
    GET(device, owner, DEVICE, device_handle);
    REQUIRE_TYPE(description, PHYSICAL_MEM_DESC);
    REQUIRE(description->size && description->size % PAGE == 0, "not whole pages");
    if (description->size > LARGEST_ALLOCATION)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    physical *memory = create(PHYSICAL, sizeof *memory, context);
    memory->device = owner;
    memory->size = description->size;
    owner->allocated += memory->size;
    *made = (ze_physical_mem_handle_t)memory;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zePhysicalMemDestroy(ze_context_handle_t handle,
                                             ze_physical_mem_handle_t memory_handle) {
    ENTER();
    GET(physical, memory, PHYSICAL, memory_handle);
    REQUIRE(memory->base.parent == find(CONTEXT, handle), "another context");
    memory->device->allocated -= memory->size;
    return destroy(__func__, PHYSICAL, memory);
}

static ze_result_t fake_zeVirtualMemMap(ze_context_handle_t handle, const void *address,
                                        size_t size, ze_physical_mem_handle_t memory_handle,
                                        size_t offset, ze_memory_access_attribute_t access) {
    ENTER();
    GET(physical, memory, PHYSICAL, memory_handle);
    allocation *range = find_allocation(address);
    REQUIRE(range && range->pages && range->base.parent == find(CONTEXT, handle),
            "no such reserved range");
    const size_t start = (size_t)((const char *)address - range->address);
    REQUIRE(start % PAGE == 0 && size <= range->size - start, "not whole pages of the range");
    REQUIRE(!offset && size == memory->size && access == ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE,
            "the stand-in maps only all of a physical memory, to read and write");
    for (size_t at = start; at < start + size; at += PAGE)
        REQUIRE(!range->pages[at / PAGE], "a page is mapped already");
    for (size_t at = start; at < start + size; at += PAGE)
        range->pages[at / PAGE] = memory;
    range->device = memory->device;
    range->base.children++;
    memory->base.children++;
    memory->address = address;
    mprotect(range->storage + start, size, PROT_READ | PROT_WRITE);
    memset(range->storage + start, SCRAMBLE, PAGE);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeVirtualMemUnmap(ze_context_handle_t handle, const void *address,
                                          size_t size) {
    ENTER();
    allocation *range = find_allocation(address);
    REQUIRE(range && range->pages && range->base.parent == find(CONTEXT, handle),
            "no such reserved range");
    const size_t start = (size_t)((const char *)address - range->address);
    physical *memory = start < range->size ? range->pages[start / PAGE] : NULL;
    REQUIRE(memory && memory->address == address && memory->size == size, "not one whole mapping");
    REQUIRE(!memory->base.uses || devices_lost, "a command that uses it has not finished");
    while (memory->base.uses)
        pthread_cond_wait(&changed, &lock);
    memset((void *)(range->pages + start / PAGE), 0, size / PAGE * sizeof(physical *));
    range->base.children--;
    memory->base.children--;
    map_closed(range->storage + start, size);
    return ZE_RESULT_SUCCESS;
}

bool hold_pages(const allocation *range, size_t offset, size_t size, command *holder) {
    const physical *held = NULL;
    const size_t last = (offset + (size ? size - 1 : 0)) / PAGE;
    for (size_t page = offset / PAGE; page <= last; page++) {
        if (page == range->size / PAGE || !range->pages[page])
            return false;
        if (range->pages[page] != held)
            hold(holder, range->pages[page]);
        held = range->pages[page];
    }
    return true;
}

TABLE(VirtualMem, virtual_mem) {
    table->pfnQueryPageSize = fake_zeVirtualMemQueryPageSize;
    table->pfnReserve = fake_zeVirtualMemReserve;
    table->pfnFree = fake_zeVirtualMemFree;
    table->pfnMap = fake_zeVirtualMemMap;
    table->pfnUnmap = fake_zeVirtualMemUnmap;
}

TABLE(PhysicalMem, physical_mem) {
    table->pfnCreate = fake_zePhysicalMemCreate;
    table->pfnDestroy = fake_zePhysicalMemDestroy;
}
