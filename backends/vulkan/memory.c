/* Each allocation is one buffer over its own device memory; the scheduler pools them. */
#include "backends/vulkan/vulkan.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ALIGNMENT = 256, NO_TYPE = VK_MAX_MEMORY_TYPES };

/* Drivers list the types with the fewest properties first, so the first match is the best. */
static uint32_t find_type(const yk_vulkan_device *device, uint32_t allowed,
                          VkMemoryPropertyFlags wanted, bool in_own_heap) {
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        const VkMemoryType *type = &device->memory.memoryTypes[i];
        if ((allowed >> i & 1) && (type->propertyFlags & wanted) == wanted &&
            (!in_own_heap || type->heapIndex == device->heap))
            return i;
    }
    return NO_TYPE;
}

/* The specification promises a type for each second choice. */
static uint32_t choose_type(const yk_vulkan_device *device, uint32_t allowed, bool pinned) {
    const VkMemoryPropertyFlags needed =
        pinned ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
               : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags cached = pinned ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0;
    const uint32_t best = find_type(device, allowed, needed | cached, !pinned);
    return best != NO_TYPE ? best : find_type(device, allowed, needed, false);
}

static yoke_status create_buffer(const yk_vulkan_context *context, size_t size, VkBuffer *buffer) {
    const yk_vulkan_device *device = context->device;
    const uint32_t families[] = {device->families[0].index, device->families[1].index};
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (device->features.v12.bufferDeviceAddress)
        info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (families[0] != families[1]) {
        info.sharingMode = VK_SHARING_MODE_CONCURRENT;
        info.queueFamilyIndexCount = YK_COUNT(families);
        info.pQueueFamilyIndices = families;
    }
    return YK_VK(vkCreateBuffer, context->handle, &info, NULL, buffer);
}

static yoke_status back_buffer(const yk_vulkan_context *context, bool pinned,
                               yk_vulkan_memory *allocation) {
    const yk_vulkan_device *device = context->device;
    const bool addressed = device->features.v12.bufferDeviceAddress;
    VkMemoryRequirements needs;
    yk_vk.vkGetBufferMemoryRequirements(context->handle, allocation->buffer, &needs);
    const uint32_t type = choose_type(device, needs.memoryTypeBits, pinned);
    if (type == NO_TYPE)
        return yoke_fail(YOKE_ERROR_DRIVER, "the driver has no memory type for a storage buffer");
    const VkDeviceSize heap =
        device->memory.memoryHeaps[device->memory.memoryTypes[type].heapIndex].size;
    if (needs.size > heap)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY,
                         "%" PRIu64 " bytes do not fit in a memory heap of %" PRIu64, needs.size,
                         heap);
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       addressed ? &flags : NULL, needs.size, type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    YK_TRY(YK_VK(vkAllocateMemory, context->handle, &info, NULL, &memory));
    allocation->memory = memory;
    YK_TRY(YK_VK(vkBindBufferMemory, context->handle, allocation->buffer, memory, 0));
    const VkBufferDeviceAddressInfo query = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                             .buffer = allocation->buffer};
    if (addressed)
        allocation->address = yk_vk.vkGetBufferDeviceAddress(context->handle, &query);
    return YOKE_SUCCESS;
}

static yoke_status allocate(yk_vulkan_context *context, size_t size, yk_memory *memory) {
    const yk_vulkan_device *device = context->device;
    yk_vulkan_memory *allocation = memory->handle;
    const bool pinned = memory->kind == YK_MEMORY_PINNED;
    const uint32_t most = device->core.limits.maxMemoryAllocationCount;
    const size_t slack =
        pinned && device->core.limits.minMemoryMapAlignment < ALIGNMENT ? ALIGNMENT : 0;
    if (atomic_fetch_add(&context->allocation_count, 1) >= most)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "the driver allows only %u allocations", most);
    if (size > device->v11.maxMemoryAllocationSize - slack)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "%zu bytes are more than the largest allocation, %" PRIu64, size,
                         device->v11.maxMemoryAllocationSize - slack);
    VkBuffer buffer = VK_NULL_HANDLE;
    YK_TRY(create_buffer(context, YK_MAX(size, 1) + slack, &buffer));
    allocation->buffer = buffer;
    YK_TRY(back_buffer(context, pinned, allocation));
    if (!pinned)
        return YOKE_SUCCESS;
    void *mapped = NULL;
    YK_TRY(YK_VK(vkMapMemory, context->handle, allocation->memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    allocation->start = -(uintptr_t)mapped % ALIGNMENT;
    memory->address = (char *)mapped + allocation->start;
    return YOKE_SUCCESS;
}

yoke_status yk_vulkan_alloc(yk_context *context, yk_memory_kind kind, size_t size,
                            yk_memory *memory) {
    if (kind != YK_MEMORY_BUFFER && kind != YK_MEMORY_PINNED)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "Vulkan has no device or shared pointers; use a buffer or pinned memory");
    yk_memory made = {calloc(1, sizeof(yk_vulkan_memory)), .kind = kind};
    if (!made.handle)
        return yk_out_of_memory();
    const yoke_status status = allocate((yk_vulkan_context *)context, size, &made);
    if (status)
        yk_vulkan_free(context, made);
    else
        *memory = made;
    return status;
}

void yk_vulkan_free(yk_context *opened, yk_memory memory) {
    yk_vulkan_context *context = (yk_vulkan_context *)opened;
    yk_vulkan_memory *allocation = memory.handle;
    if (!allocation)
        return;
    yk_vk.vkDestroyBuffer(context->handle, allocation->buffer, NULL);
    yk_vk.vkFreeMemory(context->handle, allocation->memory, NULL);
    atomic_fetch_sub(&context->allocation_count, 1);
    free(allocation);
}

yoke_status yk_vulkan_free_memory(yk_context *context, uint64_t *bytes) {
    const yk_vulkan_device *device = ((yk_vulkan_context *)context)->device;
    if (!device->has[YK_VULKAN_MEMORY_BUDGET])
        return yoke_fail(YOKE_ERROR_ABSENT, "the driver lacks VK_EXT_memory_budget");
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &budget};
    yk_vk.vkGetPhysicalDeviceMemoryProperties2(device->handle, &properties);
    const VkDeviceSize allowed = budget.heapBudget[device->heap];
    *bytes = allowed - YK_MIN(allowed, budget.heapUsage[device->heap]);
    return YOKE_SUCCESS;
}
