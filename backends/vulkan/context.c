/* A logical device and its queues. */
#include "backends/vulkan/vulkan.h"

#include <stdlib.h>

static uint32_t family_count(const yk_vulkan_device *device) {
    return device->families[YK_STREAM_COPY].index == device->families[YK_STREAM_COMPUTE].index ? 1
                                                                                               : 2;
}

static yoke_status create_device(const yk_vulkan_device *device, VkDevice *handle) {
    static const float priorities[YK_VULKAN_MAX_QUEUES] = {1, 1, 1, 1, 1, 1, 1, 1};
    static const yk_vulkan_extension wanted[] = {YK_VULKAN_MEMORY_BUDGET, YK_VULKAN_SUB_GROUP_SIZE,
                                                 YK_VULKAN_ATOMIC_FLOAT, YK_VULKAN_NON_SEMANTIC};
    const char *extensions[YK_COUNT(wanted)];
    VkDeviceQueueCreateInfo queues[2];
    yk_vulkan_features features;
    yk_vulkan_features_choose(device, &features);
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.core,
                               .queueCreateInfoCount = family_count(device),
                               .pQueueCreateInfos = queues, .ppEnabledExtensionNames = extensions};
    for (size_t i = 0; i < YK_COUNT(wanted); i++)
        if (device->has[wanted[i]])
            extensions[info.enabledExtensionCount++] = yk_vulkan_extension_names[wanted[i]];
    for (size_t role = 0; role < YK_COUNT(queues); role++)
        queues[role] = (VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                 .queueFamilyIndex = device->families[role].index,
                                                 .queueCount = device->families[role].queue_count,
                                                 .pQueuePriorities = priorities};
    YK_TRY(YK_VK(vkCreateDevice, device->handle, &info, NULL, handle));
    const yoke_status status = yk_vulkan_watch_exit();
    if (status)
        yk_vk.vkDestroyDevice(*handle, NULL);
    return status;
}

yoke_status yk_vulkan_open(void *device_handle, yk_context **opened, yk_traits *traits) {
    const yk_vulkan_device *device = device_handle;
    YK_TRY(yk_vulkan_load()); /* It refuses a forked child. */
    yk_vulkan_context *context = calloc(1, sizeof *context);
    if (!context)
        return yk_out_of_memory();
    const yoke_status status = create_device(device, &context->handle);
    if (status) {
        free(context);
        return status;
    }
    context->device = device;
    pthread_mutex_init(&context->lock, NULL);
    for (uint32_t role = 0; role < family_count(device); role++) {
        for (uint32_t i = 0; i < device->families[role].queue_count; i++) {
            yk_vulkan_queue *queue = &context->queues[role][i];
            yk_vk.vkGetDeviceQueue(context->handle, device->families[role].index, i,
                                   &queue->handle);
            pthread_mutex_init(&queue->lock, NULL);
        }
    }
    *traits = (yk_traits){.needs_flush = true,
                          .streams = device->families[YK_STREAM_COMPUTE].queue_count};
    *opened = (yk_context *)context;
    return YOKE_SUCCESS;
}

void yk_vulkan_close(yk_context *opened) {
    yk_vulkan_context *context = (yk_vulkan_context *)opened;
    yk_vk.vkDeviceWaitIdle(context->handle);
    while (!SLIST_EMPTY(&context->streams)) {
        yk_vulkan_stream *stream = SLIST_FIRST(&context->streams);
        SLIST_REMOVE_HEAD(&context->streams, link);
        yk_vk.vkDestroySemaphore(context->handle, stream->semaphore, NULL);
        free(stream);
    }
    yk_vk.vkDestroyDevice(context->handle, NULL);
    free(context);
}

/* A barrier holds up its whole queue, so streams overlap only on different queues. Those for copies
 * take them from the last, since both roles may have the same family. */
yk_vulkan_queue *yk_vulkan_take_queue(yk_vulkan_context *context, yk_stream_role role) {
    const size_t family = family_count(context->device) == 1 ? YK_STREAM_COMPUTE : role;
    const uint32_t count = context->device->families[family].queue_count;
    const uint32_t turn = atomic_fetch_add(&context->next_queue[role], 1) % count;
    return &context->queues[family][role == YK_STREAM_COPY ? count - 1 - turn : turn];
}
