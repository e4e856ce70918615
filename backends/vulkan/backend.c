#include "backends/vulkan/vulkan.h"

#include <stdlib.h>

static yoke_status get_native(yk_context *opened, yk_stream *stream, yoke_native *native) {
    const yk_vulkan_context *context = (const yk_vulkan_context *)opened;
    VkCommandBuffer commands = NULL;
    if (stream)
        YK_TRY(yk_vulkan_record((yk_vulkan_stream *)stream, &commands));
    native->device = context->device->handle;
    native->context = context->handle;
    native->stream = commands;
    return YOKE_SUCCESS;
}

static void *get_native_memory(yk_memory memory) {
    return yk_vulkan_buffer(memory);
}

const yk_backend yk_vulkan_backend = {
    .name = "vulkan",
    .id = YOKE_BACKEND_VULKAN,
    .compiler = &yk_vulkan_compiler,
    .enumerate = yk_vulkan_enumerate,
    .forget = free,
    .open = yk_vulkan_open,
    .close = yk_vulkan_close,
    .free_memory = yk_vulkan_free_memory,
    .alloc = yk_vulkan_alloc,
    .free = yk_vulkan_free,
    .load = yk_vulkan_program_load,
    .function = yk_vulkan_function,
    .unload = yk_vulkan_unload,
    .stream_open = yk_vulkan_stream_open,
    .stream_close = yk_vulkan_stream_close,
    .launch = yk_vulkan_launch,
    .copy = yk_vulkan_copy,
    .fill = yk_vulkan_fill,
    .mark = yk_vulkan_mark,
    .await = yk_vulkan_await,
    .poll = yk_vulkan_poll,
    .wait = yk_vulkan_wait,
    .elapsed = yk_vulkan_elapsed,
    .mark_release = yk_vulkan_mark_release,
    .native = get_native,
    .native_memory = get_native_memory,
};
