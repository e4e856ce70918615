/* Contexts and memory. An allocation's handle is its address. */
#include "backends/level_zero/level_zero.h"

#include <stdlib.h>

static yoke_status share_context(yk_ze_driver *driver, ze_context_handle_t *handle) {
    const ze_context_desc_t description = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    yoke_status status = YOKE_SUCCESS;
    pthread_mutex_lock(&driver->lock);
    if (!driver->open_count)
        status = YK_ZE(zeContextCreate, driver->handle, &description, &driver->context);
    driver->open_count += !status;
    *handle = driver->context;
    pthread_mutex_unlock(&driver->lock);
    return status;
}

yoke_status yk_ze_open(void *device_handle, yk_context **opened, yk_traits *traits) {
    const yk_ze_device *device = device_handle;
    YK_TRY(yk_ze_load()); /* It refuses a forked child. */
    if (!device->has_compute)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "it has no command queue that computes");
    yk_ze_context *context = calloc(1, sizeof *context);
    if (!context)
        return yk_out_of_memory();
    const yoke_status status = share_context(device->driver, &context->handle);
    if (status) {
        free(context);
        return status;
    }
    context->device = device;
    pthread_mutex_init(&context->mark_lock, NULL);
    STAILQ_INIT(&context->released[0]);
    STAILQ_INIT(&context->released[1]);
    pthread_mutex_init(&context->page_lock, NULL);
    context->page_size = yk_ze_page_size(context);
    *traits = (yk_traits){.page_size = context->page_size,
                          .streams = device->engines[YK_STREAM_COMPUTE].queue_count};
    *opened = (yk_context *)context;
    return YOKE_SUCCESS;
}

void yk_ze_close(yk_context *opened) {
    yk_ze_context *context = (yk_ze_context *)opened;
    yk_ze_driver *driver = context->device->driver;
    yk_ze_events_destroy(context);
    pthread_mutex_destroy(&context->mark_lock);
    pthread_mutex_destroy(&context->page_lock);
    free(context);
    pthread_mutex_lock(&driver->lock);
    if (--driver->open_count == 0)
        yk_ze.zeContextDestroy(driver->context);
    pthread_mutex_unlock(&driver->lock);
}

bool yk_ze_peer(yk_context *context, yk_context *source) {
    const yk_ze_device *device = ((yk_ze_context *)context)->device;
    const yk_ze_device *other = ((yk_ze_context *)source)->device;
    ze_bool_t reachable = false;
    return device->driver == other->driver &&
           yk_ze.zeDeviceCanAccessPeer(device->handle, other->handle, &reachable) ==
               ZE_RESULT_SUCCESS &&
           reachable;
}

static yoke_status allocate(const yk_ze_context *context, yk_memory_kind kind, size_t size,
                            void **address) {
    const yk_ze_device *device = context->device;
    const ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
        .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    const bool large = size >= device->core.maxMemAllocSize && device->driver->large_allocations;
    const ze_device_mem_alloc_desc_t on_device = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                                  .pNext = large ? &relaxed : NULL};
    const ze_host_mem_alloc_desc_t on_host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                              .pNext = large && kind == YK_MEMORY_PINNED ? &relaxed
                                                                                         : NULL};
    if (kind == YK_MEMORY_PINNED)
        return YK_ZE(zeMemAllocHost, context->handle, &on_host, size, YK_ZE_ALIGNMENT, address);
    if (kind == YK_MEMORY_SHARED)
        return YK_ZE(zeMemAllocShared, context->handle, &on_device, &on_host, size, YK_ZE_ALIGNMENT,
                     device->handle, address);
    YK_TRY(YK_ZE(zeMemAllocDevice, context->handle, &on_device, size, YK_ZE_ALIGNMENT,
                 device->handle, address));
    /* The driver takes the pages only when they are first used. A full device should fail here,
     * where the scheduler can make room, and not in a later launch. */
    const yoke_status status =
        YK_ZE(zeContextMakeMemoryResident, context->handle, device->handle, *address, size);
    if (status)
        yk_ze.zeMemFree(context->handle, *address);
    return status;
}

yoke_status yk_ze_alloc(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory) {
    void *address = NULL;
    YK_TRY(allocate((yk_ze_context *)context, kind, YK_MAX(size, 1), &address));
    *memory = (yk_memory){address, address, 0, kind};
    return YOKE_SUCCESS;
}

void yk_ze_free(yk_context *context, yk_memory memory) {
    yk_ze.zeMemFree(((yk_ze_context *)context)->handle, memory.handle);
}

yoke_status yk_ze_wrap(yk_context *opened, yk_memory_kind kind, void *native, size_t size,
                       yk_memory *memory) {
    const yk_ze_context *context = (const yk_ze_context *)opened;
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t owner = NULL;
    YK_TRY(YK_ZE(zeMemGetAllocProperties, context->handle, native, &properties, &owner));
    const ze_memory_type_t wanted = kind == YK_MEMORY_PINNED   ? ZE_MEMORY_TYPE_HOST
                                    : kind == YK_MEMORY_SHARED ? ZE_MEMORY_TYPE_SHARED
                                                               : ZE_MEMORY_TYPE_DEVICE;
    if (properties.type != wanted ||
        (wanted == ZE_MEMORY_TYPE_DEVICE && owner != context->device->handle))
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%p is not that kind of memory of this device, in the context that "
                         "yoke_device_native gives",
                         native);
    void *base = NULL;
    size_t whole = 0;
    YK_TRY(YK_ZE(zeMemGetAddressRange, context->handle, native, &base, &whole));
    const size_t left = whole - (size_t)((char *)native - (char *)base);
    if (size > left)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the allocation has %zu bytes from %p, not %zu", left,
                         native, size);
    *memory = (yk_memory){base, native, 0, kind};
    return YOKE_SUCCESS;
}
