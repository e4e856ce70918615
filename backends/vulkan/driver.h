/* The Vulkan loader, and the process's one instance. */
#ifndef YK_VULKAN_DRIVER_H
#define YK_VULKAN_DRIVER_H

#include "backends/common/library.h"

#include <vulkan/vulkan_core.h>

/* clang-format off */
#define YK_VULKAN_CALLS(X)                                                                         \
    X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory)                    \
    X(vkBeginCommandBuffer) X(vkBindBufferMemory) X(vkCmdBindDescriptorSets) X(vkCmdBindPipeline)  \
    X(vkCmdCopyBuffer) X(vkCmdDispatch) X(vkCmdFillBuffer) X(vkCmdPipelineBarrier)                 \
    X(vkCmdPushConstants) X(vkCmdUpdateBuffer) X(vkCmdWriteTimestamp) X(vkCreateBuffer)            \
    X(vkCreateCommandPool) X(vkCreateComputePipelines) X(vkCreateDescriptorPool)                   \
    X(vkCreateDescriptorSetLayout) X(vkCreateDevice) X(vkCreateInstance) X(vkCreatePipelineLayout) \
    X(vkCreateQueryPool) X(vkCreateSemaphore) X(vkCreateShaderModule) X(vkDestroyBuffer)           \
    X(vkDestroyCommandPool) X(vkDestroyDescriptorPool) X(vkDestroyDescriptorSetLayout)             \
    X(vkDestroyDevice) X(vkDestroyPipeline) X(vkDestroyPipelineLayout) X(vkDestroyQueryPool)       \
    X(vkDestroySemaphore) X(vkDestroyShaderModule) X(vkDeviceWaitIdle) X(vkEndCommandBuffer)       \
    X(vkEnumerateDeviceExtensionProperties) X(vkEnumeratePhysicalDevices) X(vkFreeMemory)          \
    X(vkGetBufferDeviceAddress) X(vkGetBufferMemoryRequirements) X(vkGetDeviceQueue)               \
    X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceMemoryProperties)                         \
    X(vkGetPhysicalDeviceMemoryProperties2) X(vkGetPhysicalDeviceProperties)                       \
    X(vkGetPhysicalDeviceProperties2) X(vkGetPhysicalDeviceQueueFamilyProperties)                  \
    X(vkGetQueryPoolResults) X(vkGetSemaphoreCounterValue) X(vkMapMemory) X(vkQueueSubmit)         \
    X(vkResetCommandPool) X(vkResetDescriptorPool) X(vkResetQueryPool) X(vkUpdateDescriptorSets)   \
    X(vkWaitSemaphores)
/* clang-format on */

typedef struct yk_vulkan_driver {
    YK_VULKAN_CALLS(YK_CALL_FIELD)
    VkInstance instance;
} yk_vulkan_driver;

/* Valid after yk_vulkan_load has succeeded. Once the process is exiting, every call does nothing
 * and reports a lost device: NVIDIA's driver crashes if it is called after its own exit handlers.
 */
extern yk_vulkan_driver *_Atomic yk_vulkan_calls;
#define yk_vk (*yk_vulkan_calls)

yoke_status yk_vulkan_load(void);

/* Call it when a device has been made, which may have added exit handlers. */
yoke_status yk_vulkan_watch_exit(void);

yoke_status yk_vulkan_fail(VkResult result, const char *call);

static inline yoke_status yk_vulkan_check(VkResult result, const char *call) {
    return result == VK_SUCCESS ? YOKE_SUCCESS : yk_vulkan_fail(result, call);
}

#define YK_VK(call, ...) yk_vulkan_check(yk_vk.call(__VA_ARGS__), #call)

#endif
