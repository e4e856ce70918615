/* A stream records commands into a batch, with a barrier between each two, and submits the batch
 * at a mark or when it is full. Every submission raises the stream's timeline semaphore by one.
 * Only submitted work is ever awaited, so streams that share a queue cannot block each other. */
#include "backends/vulkan/vulkan.h"

#include <stdlib.h>

static void batch_destroy(VkDevice device, yk_vulkan_batch *batch) {
    yk_vk.vkDestroyDescriptorPool(device, batch->descriptors, NULL);
    yk_vk.vkDestroyCommandPool(device, batch->pool, NULL);
    free(batch);
}

static yoke_status batch_fill(const yk_vulkan_stream *stream, yk_vulkan_batch *batch) {
    VkDevice device = stream->context->handle;
    const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                               .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                               .queueFamilyIndex = stream->family->index};
    VkCommandPool pool = VK_NULL_HANDLE; /* A call that fails leaves its output undefined. */
    YK_TRY(YK_VK(vkCreateCommandPool, device, &pool_info, NULL, &pool));
    batch->pool = pool;
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = pool, .commandBufferCount = 1};
    return YK_VK(vkAllocateCommandBuffers, device, &info, &batch->commands);
}

/* Puts a batch that is ready for recording at the head of the list. */
static yoke_status find_batch(yk_vulkan_stream *stream) {
    VkDevice device = stream->context->handle;
    yk_vulkan_batch *batch = STAILQ_FIRST(&stream->batches);
    bool finished = false;
    if (batch)
        YK_TRY(yk_vulkan_reached(stream, batch->value, &finished));
    if (finished) {
        if (batch->descriptor_count)
            YK_TRY(YK_VK(vkResetDescriptorPool, device, batch->descriptors, 0));
        batch->command_count = batch->descriptor_count = 0;
        return YK_VK(vkResetCommandPool, device, batch->pool, 0);
    }
    batch = calloc(1, sizeof *batch);
    if (!batch)
        return yk_out_of_memory();
    const yoke_status status = batch_fill(stream, batch);
    if (status)
        batch_destroy(device, batch);
    else
        STAILQ_INSERT_HEAD(&stream->batches, batch, link);
    return status;
}

static yoke_status start_batch(yk_vulkan_stream *stream) {
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    YK_TRY(find_batch(stream));
    yk_vulkan_batch *batch = STAILQ_FIRST(&stream->batches);
    YK_TRY(YK_VK(vkBeginCommandBuffer, batch->commands, &info));
    STAILQ_REMOVE_HEAD(&stream->batches, link);
    stream->recording = batch;
    return YOKE_SUCCESS;
}

static yoke_status add_descriptor_pool(VkDevice device, yk_vulkan_batch *batch) {
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       YK_VULKAN_BATCH_DESCRIPTORS};
    const VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = YK_VULKAN_BATCH_COMMANDS,
                                             .poolSizeCount = 1, .pPoolSizes = &size};
    VkDescriptorPool pool = VK_NULL_HANDLE;
    YK_TRY(YK_VK(vkCreateDescriptorPool, device, &info, NULL, &pool));
    batch->descriptors = pool;
    return YOKE_SUCCESS;
}

static void barrier_before(VkCommandBuffer commands, VkPipelineStageFlags stage,
                           VkAccessFlags access) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_MEMORY_WRITE_BIT, access};
    yk_vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stage, 0, 1, &barrier,
                               0, NULL, 0, NULL);
}

void yk_vulkan_barrier(VkCommandBuffer commands) {
    barrier_before(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

static yoke_status check_not_lost(const yk_vulkan_stream *stream) {
    if (!atomic_load(&stream->context->lost))
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_DEVICE_LOST, "an earlier batch of commands was not submitted");
}

static yoke_status make_room(yk_vulkan_stream *stream, uint32_t descriptor_count) {
    YK_TRY(check_not_lost(stream));
    yk_vulkan_batch *batch = stream->recording;
    if (batch && (batch->command_count == YK_VULKAN_BATCH_COMMANDS ||
                  batch->descriptor_count + descriptor_count > YK_VULKAN_BATCH_DESCRIPTORS))
        YK_TRY(yk_vulkan_flush(stream));
    if (!stream->recording)
        YK_TRY(start_batch(stream));
    batch = stream->recording;
    if (descriptor_count && !batch->descriptors)
        YK_TRY(add_descriptor_pool(stream->context->handle, batch));
    batch->command_count++;
    batch->descriptor_count += descriptor_count;
    return YOKE_SUCCESS;
}

yoke_status yk_vulkan_record(yk_vulkan_stream *stream, VkCommandBuffer *commands) {
    YK_TRY(make_room(stream, 0));
    *commands = stream->recording->commands;
    yk_vulkan_barrier(*commands);
    stream->after_launch = false;
    return YOKE_SUCCESS;
}

/* Between two launches a narrow barrier is enough, and cheaper. */
yoke_status yk_vulkan_record_launch(yk_vulkan_stream *stream, uint32_t descriptor_count,
                                    VkCommandBuffer *commands) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    YK_TRY(make_room(stream, descriptor_count));
    *commands = stream->recording->commands;
    if (stream->after_launch)
        yk_vk.vkCmdPipelineBarrier(*commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                   VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0,
                                   NULL);
    else
        yk_vulkan_barrier(*commands);
    stream->after_launch = true;
    return YOKE_SUCCESS;
}

static yoke_status submit(yk_vulkan_stream *stream, const yk_vulkan_batch *batch) {
    const uint64_t value = stream->submitted + 1;
    VkPipelineStageFlags stages[YK_VULKAN_MAX_AWAITED];
    for (size_t i = 0; i < YK_COUNT(stages); i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                  .waitSemaphoreValueCount = stream->awaited_count,
                                                  .pWaitSemaphoreValues = stream->awaited_values,
                                                  .signalSemaphoreValueCount = 1,
                                                  .pSignalSemaphoreValues = &value};
    const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               &values,
                               .waitSemaphoreCount = stream->awaited_count,
                               .pWaitSemaphores = stream->awaited,
                               .pWaitDstStageMask = stages,
                               .commandBufferCount = batch ? 1 : 0,
                               .pCommandBuffers = batch ? &batch->commands : NULL,
                               .signalSemaphoreCount = 1,
                               .pSignalSemaphores = &stream->semaphore};
    if (batch) {
        barrier_before(batch->commands, VK_PIPELINE_STAGE_HOST_BIT,
                       VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
        YK_TRY(YK_VK(vkEndCommandBuffer, batch->commands));
    }
    pthread_mutex_lock(&stream->queue->lock);
    const yoke_status status =
        YK_VK(vkQueueSubmit, stream->queue->handle, 1, &info, VK_NULL_HANDLE);
    pthread_mutex_unlock(&stream->queue->lock);
    return status;
}

yoke_status yk_vulkan_flush(yk_vulkan_stream *stream) {
    yk_vulkan_batch *batch = stream->recording;
    YK_TRY(check_not_lost(stream));
    if (!batch && !stream->awaited_count)
        return YOKE_SUCCESS;
    if (submit(stream, batch)) {
        atomic_store(&stream->context->lost, true);
        return YOKE_ERROR_DEVICE_LOST;
    }
    stream->submitted++;
    stream->awaited_count = 0;
    stream->recording = NULL;
    if (batch) {
        batch->value = stream->submitted;
        STAILQ_INSERT_TAIL(&stream->batches, batch, link);
    }
    return YOKE_SUCCESS;
}

yoke_status yk_vulkan_reached(const yk_vulkan_stream *stream, uint64_t value, bool *reached) {
    uint64_t now = 0;
    YK_TRY(YK_VK(vkGetSemaphoreCounterValue, stream->context->handle, stream->semaphore, &now));
    if (now == UINT64_MAX) /* Some drivers release all waiters this way when the device faults. */
        return yk_vulkan_fail(VK_ERROR_DEVICE_LOST, "vkGetSemaphoreCounterValue");
    *reached = now >= value;
    return YOKE_SUCCESS;
}

yoke_status yk_vulkan_wait_for(const yk_vulkan_stream *stream, uint64_t value) {
    const VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                      .pSemaphores = &stream->semaphore, .pValues = &value};
    bool reached = false;
    YK_TRY(YK_VK(vkWaitSemaphores, stream->context->handle, &info, UINT64_MAX));
    return yk_vulkan_reached(stream, value, &reached);
}

static yoke_status stream_fill(yk_vulkan_stream *stream, yk_stream_role role) {
    const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    if (role == YK_STREAM_COMPUTE)
        YK_TRY(yk_vulkan_alloc((yk_context *)stream->context, YK_MEMORY_BUFFER,
                               YK_VULKAN_SCRATCH_BYTES, &stream->scratch));
    return YK_VK(vkCreateSemaphore, stream->context->handle, &info, NULL, &stream->semaphore);
}

yoke_status yk_vulkan_stream_open(yk_context *opened, yk_stream_role role, void *native,
                                  yk_stream **made) {
    yk_vulkan_context *context = (yk_vulkan_context *)opened;
    if (native)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "Vulkan has no stream that a queue could adopt");
    yk_vulkan_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return yk_out_of_memory();
    stream->context = context;
    stream->family = &context->device->families[role];
    stream->queue = yk_vulkan_take_queue(context, role);
    const yoke_status status = stream_fill(stream, role);
    if (status) {
        yk_vulkan_free(opened, stream->scratch);
        free(stream);
        return status;
    }
    STAILQ_INIT(&stream->batches);
    STAILQ_INIT(&stream->marks[0]);
    STAILQ_INIT(&stream->marks[1]);
    pthread_mutex_init(&stream->mark_lock, NULL);
    pthread_mutex_lock(&context->lock);
    SLIST_INSERT_HEAD(&context->streams, stream, link);
    pthread_mutex_unlock(&context->lock);
    *made = (yk_stream *)stream;
    return YOKE_SUCCESS;
}

void yk_vulkan_stream_close(yk_stream *opened) {
    yk_vulkan_stream *stream = (yk_vulkan_stream *)opened;
    VkDevice device = stream->context->handle;
    yk_vulkan_flush(stream);
    yk_vulkan_wait_for(stream, stream->submitted);
    if (stream->recording)
        batch_destroy(device, stream->recording);
    while (!STAILQ_EMPTY(&stream->batches)) {
        yk_vulkan_batch *batch = STAILQ_FIRST(&stream->batches);
        STAILQ_REMOVE_HEAD(&stream->batches, link);
        batch_destroy(device, batch);
    }
    yk_vulkan_marks_destroy(stream);
    yk_vulkan_reports_destroy(stream);
    yk_vulkan_free((yk_context *)stream->context, stream->scratch);
    pthread_mutex_destroy(&stream->mark_lock);
}
