#include "backends/common/gpu/context.h"

/* A buffer is plain device memory. */
static yk_memory_kind driver_kind(yk_memory_kind kind) {
    return kind == YK_MEMORY_BUFFER ? YK_MEMORY_DEVICE : kind;
}

static const char *kind_name(yk_memory_kind kind) {
    switch (driver_kind(kind)) {
    case YK_MEMORY_DEVICE:
        return "device";
    case YK_MEMORY_PINNED:
        return "pinned host";
    case YK_MEMORY_SHARED:
        return "shared";
    default:
        return "ordinary host";
    }
}

yoke_status yk_gpu_free_memory(yk_context *context, uint64_t *bytes) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    size_t available = 0;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own, &before);
    if (!code)
        code = own->driver->free_memory(&available);
    *bytes = available;
    return yk_gpu_finish(own, before, code, "asking for the free memory");
}

yoke_status yk_gpu_alloc(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    void *address = NULL;
    yk_gpu_binding before;
    int code = yk_gpu_enter(own, &before);
    if (!code)
        code = own->driver->alloc(driver_kind(kind), YK_MAX(size, 1), &address);
    YK_TRY(yk_within(yk_gpu_finish(own, before, code, "allocating"), "%zu bytes of %s memory", size,
                     kind_name(kind)));
    *memory = (yk_memory){.handle = address, .address = address, .kind = kind};
    return YOKE_SUCCESS;
}

void yk_gpu_free(yk_context *context, yk_memory memory) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    yk_gpu_binding before;
    if (!yk_gpu_enter(own, &before))
        own->driver->free(driver_kind(memory.kind), memory.address);
    yk_gpu_leave(own, before);
}

/* A wrong address would otherwise show only as a fault that ends the context. */
static yoke_status check_allocation(const yk_gpu_context *context, const yk_gpu_allocation *found,
                                    yk_memory_kind kind, char *address, size_t size) {
    const bool managed_as_device = found->kind == YK_MEMORY_SHARED && kind == YK_MEMORY_DEVICE;
    if (found->kind != kind && !managed_as_device)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%p is %s memory, not %s memory", (void *)address,
                         kind_name(found->kind), kind_name(kind));
    if (found->kind == YK_MEMORY_DEVICE && found->device != context->device)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%p is memory of device %d, not of device %d",
                         (void *)address, found->device, context->device);
    const size_t remaining = found->size - ((uintptr_t)address - (uintptr_t)found->start);
    if (found->size && size > remaining)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "the allocation ends %zu bytes after %p, but %zu bytes were given",
                         remaining, (void *)address, size);
    return YOKE_SUCCESS;
}

yoke_status yk_gpu_wrap(yk_context *context, yk_memory_kind kind, void *native, size_t size,
                        yk_memory *memory) {
    const yk_gpu_context *own = (yk_gpu_context *)context;
    yk_gpu_allocation found = {.kind = YK_MEMORY_HOST};
    yk_gpu_binding before;
    int code = yk_gpu_enter(own, &before);
    if (!code)
        code = own->driver->locate(native, &found);
    YK_TRY(yk_gpu_finish(own, before, code, "looking up the application's memory"));
    YK_TRY(check_allocation(own, &found, driver_kind(kind), native, size));
    *memory = (yk_memory){.handle = native, .address = native, .kind = kind};
    return YOKE_SUCCESS;
}

/* Wrapping takes nothing from the driver. */
void yk_gpu_unwrap(yk_context *context, yk_memory memory) {
    (void)context;
    (void)memory;
}
