/* Reserved addresses, and the memory that backs parts of them.
 *
 * A driver may refuse a kernel argument that points at no memory, and the argument is the start of
 * the range. So the first page has memory for as long as the range exists. */
#include "backends/level_zero/level_zero.h"

#include <stdlib.h>

/* Below every device's largest allocation. A longer backing is several mappings. */
enum { LONGEST_MAPPING = 1 << 30 };

typedef struct yk_ze_backing {
    LIST_ENTRY(yk_ze_backing) link; /* If it is a first page. */
    char *start;
    size_t size; /* What is mapped so far. */
    ze_physical_mem_handle_t mappings[];
} ze_backing;

/* The page size grows with the size asked about, and the largest is a multiple of the others. */
size_t yk_ze_page_size(const yk_ze_context *context) {
    /* The validation layer's check of lifetimes refuses every zePhysicalMemDestroy. */
    if (getenv("ZE_ENABLE_HANDLE_LIFETIME"))
        return 0;
    size_t size = 0;
    const ze_result_t result = yk_ze.zeVirtualMemQueryPageSize(
        context->handle, context->device->handle, LONGEST_MAPPING, &size);
    return result == ZE_RESULT_SUCCESS ? size : 0;
}

static yoke_status add_mapping(const yk_ze_context *context, ze_backing *backing, size_t size) {
    ze_device_handle_t device = context->device->handle;
    ze_physical_mem_desc_t description = {ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, .size = size};
    ze_physical_mem_handle_t physical = NULL;
    char *address = backing->start + backing->size;
    YK_TRY(YK_ZE(zePhysicalMemCreate, context->handle, device, &description, &physical));
    const yoke_status status = YK_ZE(zeVirtualMemMap, context->handle, address, size, physical, 0,
                                     ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
    if (status) {
        yk_ze.zePhysicalMemDestroy(context->handle, physical);
        return status;
    }
    backing->mappings[backing->size / LONGEST_MAPPING] = physical;
    backing->size += size;
    /* No argument points into this mapping, so no launch would make it resident. */
    return YK_ZE(zeContextMakeMemoryResident, context->handle, device, address, size);
}

void yk_ze_unback(yk_context *opened, yk_backing *backing) {
    ze_context_handle_t handle = ((yk_ze_context *)opened)->handle;
    ze_backing *ended = (ze_backing *)backing;
    for (size_t at = 0; at < ended->size; at += LONGEST_MAPPING) {
        yk_ze.zeVirtualMemUnmap(handle, ended->start + at,
                                YK_MIN(ended->size - at, LONGEST_MAPPING));
        yk_ze.zePhysicalMemDestroy(handle, ended->mappings[at / LONGEST_MAPPING]);
    }
    free(ended);
}

static yoke_status map(yk_ze_context *context, char *start, size_t size, ze_backing **backing) {
    const size_t count = size / LONGEST_MAPPING + 1;
    ze_backing *made = calloc(1, sizeof *made + count * sizeof(ze_physical_mem_handle_t));
    if (!made)
        return yk_out_of_memory();
    made->start = start;
    yoke_status status = YOKE_SUCCESS;
    while (!status && made->size < size)
        status = add_mapping(context, made, YK_MIN(size - made->size, LONGEST_MAPPING));
    if (status)
        yk_ze_unback((yk_context *)context, (yk_backing *)made);
    else
        *backing = made;
    return status;
}

yoke_status yk_ze_back(yk_context *opened, yk_memory at, size_t size, yk_backing **backing) {
    yk_ze_context *context = (yk_ze_context *)opened;
    const size_t skipped = at.offset ? 0 : context->page_size;
    ze_backing *made = NULL;
    YK_TRY(map(context, yk_ze_address(at) + skipped, size - skipped, &made));
    *backing = (yk_backing *)made;
    return YOKE_SUCCESS;
}

/* Old validation layers insist on a preferred address. It is only a hint. */
static yoke_status reserve_addresses(const yk_ze_context *context, size_t size, void **address) {
    ze_result_t result = yk_ze.zeVirtualMemReserve(context->handle, NULL, size, address);
    if (result == ZE_RESULT_ERROR_INVALID_NULL_POINTER)
        result =
            yk_ze.zeVirtualMemReserve(context->handle, (void *)context->page_size, size, address);
    return yk_ze_check(result, "zeVirtualMemReserve");
}

yoke_status yk_ze_reserve(yk_context *opened, size_t size, yk_memory *memory) {
    yk_ze_context *context = (yk_ze_context *)opened;
    void *address = NULL;
    ze_backing *first = NULL;
    YK_TRY(reserve_addresses(context, size, &address));
    const yoke_status status = map(context, address, context->page_size, &first);
    if (status) {
        yk_ze.zeVirtualMemFree(context->handle, address, size);
        return status;
    }
    pthread_mutex_lock(&context->page_lock);
    LIST_INSERT_HEAD(&context->first_pages, first, link);
    pthread_mutex_unlock(&context->page_lock);
    *memory = (yk_memory){address, address, 0, YK_MEMORY_BUFFER};
    return YOKE_SUCCESS;
}

void yk_ze_unreserve(yk_context *opened, yk_memory memory, size_t size) {
    yk_ze_context *context = (yk_ze_context *)opened;
    pthread_mutex_lock(&context->page_lock);
    ze_backing *first = LIST_FIRST(&context->first_pages);
    while (first->start != memory.address)
        first = LIST_NEXT(first, link);
    LIST_REMOVE(first, link);
    pthread_mutex_unlock(&context->page_lock);
    yk_ze_unback(opened, (yk_backing *)first);
    yk_ze.zeVirtualMemFree(context->handle, memory.address, size);
}
