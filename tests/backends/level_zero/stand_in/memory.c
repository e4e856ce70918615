/* Contexts and memory. */
#include "stand_in.h"

#include <sys/mman.h>

enum { PAGE = 4096, SCRAMBLED_BYTES = 16 << 20, SCRAMBLE = 0xA5 };

static ze_result_t fake_zeContextCreate(ze_driver_handle_t handle,
                                        const ze_context_desc_t *description,
                                        ze_context_handle_t *made) {
    ENTER();
    GET(object, driver, DRIVER, handle);
    REQUIRE_TYPE(description, CONTEXT_DESC);
    *made = create(CONTEXT, sizeof(object), driver);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeContextDestroy(ze_context_handle_t handle) {
    ENTER();
    return destroy(__func__, CONTEXT, handle);
}

/* As with Intel's driver, it is here and not when allocating that a device is found to be full. */
static ze_result_t fake_zeContextMakeMemoryResident(ze_context_handle_t handle,
                                                    ze_device_handle_t device_handle, void *address,
                                                    size_t size) {
    ENTER();
    GET(object, context, CONTEXT, handle);
    GET(device, owner, DEVICE, device_handle);
    const allocation *found = find_allocation(address);
    REQUIRE(found && found->device == owner && size <= found->size, "a foreign pointer");
    return owner->allocated > DEVICE_MEMORY ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
                                            : ZE_RESULT_SUCCESS;
}

/* With a page after it that cannot be touched. */
static char *map(size_t size, bool usable) {
    char *pages =
        mmap(NULL, size + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED || (usable && mprotect(pages, size, PROT_READ | PROT_WRITE)))
        abort();
    return pages;
}

static bool is_relaxed(const ze_relaxed_allocation_limits_exp_desc_t *next) {
    return next && next->stype == ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC &&
           next->flags == ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
}

static ze_result_t allocate(ze_context_handle_t handle, allocation wanted, const void *next,
                            size_t alignment, void **address) {
    GET(object, context, CONTEXT, handle);
    REQUIRE(!(alignment & (alignment - 1)) && alignment <= PAGE, "an unsupported alignment");
    if (!wanted.size || (wanted.size > LARGEST_ALLOCATION && !is_relaxed(next)))
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (wanted.size > 2 * DEVICE_MEMORY)
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    allocation *made = create(MEMORY, sizeof *made, context);
    wanted.base = made->base;
    wanted.address = wanted.storage = map(wanted.size, true);
    memset(wanted.storage, SCRAMBLE, wanted.size < SCRAMBLED_BYTES ? wanted.size : SCRAMBLED_BYTES);
    if (wanted.type == ZE_MEMORY_TYPE_DEVICE) {
        wanted.address = map(wanted.size, false);
        wanted.device->allocated += wanted.size;
    }
    *made = wanted;
    *address = made->address;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeMemAllocDevice(ze_context_handle_t handle,
                                         const ze_device_mem_alloc_desc_t *description, size_t size,
                                         size_t alignment, ze_device_handle_t device_handle,
                                         void **address) {
    ENTER();
    GET(device, owner, DEVICE, device_handle);
    REQUIRE_TYPE(description, DEVICE_MEM_ALLOC_DESC);
    return allocate(handle,
                    (allocation){.type = ZE_MEMORY_TYPE_DEVICE, .device = owner, .size = size},
                    description->pNext, alignment, address);
}

static ze_result_t fake_zeMemAllocShared(ze_context_handle_t handle,
                                         const ze_device_mem_alloc_desc_t *on_device,
                                         const ze_host_mem_alloc_desc_t *on_host, size_t size,
                                         size_t alignment, ze_device_handle_t device_handle,
                                         void **address) {
    ENTER();
    GET(device, owner, DEVICE, device_handle);
    REQUIRE_TYPE(on_device, DEVICE_MEM_ALLOC_DESC);
    REQUIRE_TYPE(on_host, HOST_MEM_ALLOC_DESC);
    return allocate(handle,
                    (allocation){.type = ZE_MEMORY_TYPE_SHARED, .device = owner, .size = size},
                    on_device->pNext, alignment, address);
}

static ze_result_t fake_zeMemAllocHost(ze_context_handle_t handle,
                                       const ze_host_mem_alloc_desc_t *description, size_t size,
                                       size_t alignment, void **address) {
    ENTER();
    REQUIRE_TYPE(description, HOST_MEM_ALLOC_DESC);
    return allocate(handle, (allocation){.type = ZE_MEMORY_TYPE_HOST, .size = size},
                    description->pNext, alignment, address);
}

static ze_result_t fake_zeMemFree(ze_context_handle_t handle, void *address) {
    ENTER();
    GET(object, context, CONTEXT, handle);
    allocation *found = find_allocation(address);
    REQUIRE(found && found->address == address && !found->pages && found->base.parent == context,
            "a foreign pointer");
    const ze_result_t result = destroy(__func__, MEMORY, found);
    if (result)
        return result;
    munmap(found->storage, found->size + PAGE);
    if (found->type == ZE_MEMORY_TYPE_DEVICE) {
        munmap(found->address, found->size + PAGE);
        found->device->allocated -= found->size;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeMemGetAllocProperties(ze_context_handle_t handle, const void *address,
                                                ze_memory_allocation_properties_t *properties,
                                                ze_device_handle_t *owner) {
    ENTER();
    GET(object, context, CONTEXT, handle);
    REQUIRE_TYPE(properties, MEMORY_ALLOCATION_PROPERTIES);
    const allocation *found = find_allocation(address);
    const bool known = found && found->base.parent == context;
    properties->type = known ? found->type : ZE_MEMORY_TYPE_UNKNOWN;
    if (owner)
        *owner = known ? (ze_device_handle_t)found->device : NULL;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeMemGetAddressRange(ze_context_handle_t handle, const void *address,
                                             void **base, size_t *size) {
    ENTER();
    GET(object, context, CONTEXT, handle);
    const allocation *found = find_allocation(address);
    REQUIRE(found && found->base.parent == context, "a foreign pointer");
    *base = found->address;
    *size = found->size;
    return ZE_RESULT_SUCCESS;
}

char *reach(const list *user, const void *address, size_t size, bool peers, command *holder) {
    allocation *found = find_allocation(address);
    if (!found || found->base.parent != user->base.parent)
        return NULL;
    const size_t offset = (size_t)((const char *)address - found->address);
    const bool own = !found->device || found->device == user->device;
    if (size > found->size - offset ||
        !(own || (peers && found->device->card == user->device->card)))
        return NULL;
    if (found->pages && !hold_pages(found, offset, size, holder))
        return NULL;
    hold(holder, found);
    return found->storage + offset;
}

TABLE(Context, context) {
    table->pfnCreate = fake_zeContextCreate;
    table->pfnDestroy = fake_zeContextDestroy;
    table->pfnMakeMemoryResident = fake_zeContextMakeMemoryResident;
}

TABLE(Mem, mem) {
    table->pfnAllocDevice = fake_zeMemAllocDevice;
    table->pfnAllocShared = fake_zeMemAllocShared;
    table->pfnAllocHost = fake_zeMemAllocHost;
    table->pfnFree = fake_zeMemFree;
    table->pfnGetAllocProperties = fake_zeMemGetAllocProperties;
    table->pfnGetAddressRange = fake_zeMemGetAddressRange;
}
