/* Copies and fills. */
#include "backends/vulkan/vulkan.h"

#include <string.h>

enum { REGIONS_PER_COMMAND = 128, TILE_BYTES = 4096, WORD = sizeof(uint32_t) };

static VkDeviceSize row_start(const yk_copy_end *end, size_t row, size_t slice) {
    return yk_vulkan_offset(end->memory) + row * end->row_pitch + slice * end->slice_pitch;
}

yoke_status yk_vulkan_copy(yk_stream *stream, const yk_copy *copy) {
    if (!copy->to.memory.handle || !copy->from.memory.handle)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "Vulkan copies only memory that it allocated");
    VkBuffer to = yk_vulkan_buffer(copy->to.memory);
    VkBuffer from = yk_vulkan_buffer(copy->from.memory);
    VkCommandBuffer commands = NULL;
    YK_TRY(yk_vulkan_record((yk_vulkan_stream *)stream, &commands));
    const size_t width = copy->extent[0];
    const bool packed = copy->to.row_pitch == width && copy->from.row_pitch == width;
    const size_t rows = packed ? 1 : copy->extent[1];
    VkBufferCopy regions[REGIONS_PER_COMMAND];
    uint32_t count = 0;
    for (size_t slice = 0; slice < copy->extent[2]; slice++) {
        for (size_t row = 0; row < rows; row++) {
            if (count == REGIONS_PER_COMMAND) {
                yk_vk.vkCmdCopyBuffer(commands, from, to, count, regions);
                count = 0;
            }
            regions[count++] =
                (VkBufferCopy){row_start(&copy->from, row, slice), row_start(&copy->to, row, slice),
                               packed ? width * copy->extent[1] : width};
        }
    }
    yk_vk.vkCmdCopyBuffer(commands, from, to, count, regions);
    return YOKE_SUCCESS;
}

static void copy_bytes(VkCommandBuffer commands, VkBuffer from, VkBuffer to, VkBufferCopy region) {
    if (region.size)
        yk_vk.vkCmdCopyBuffer(commands, from, to, 1, &region);
}

/* Vulkan fills only with a word, and only whole words. Everything else is copied from the scratch
 * buffer, and a long pattern then doubles itself. */
yoke_status yk_vulkan_fill(yk_stream *opened, const yk_fill *fill) {
    yk_vulkan_stream *stream = (yk_vulkan_stream *)opened;
    VkBuffer to = yk_vulkan_buffer(fill->to);
    VkBuffer scratch = yk_vulkan_buffer(stream->scratch);
    const VkDeviceSize start = yk_vulkan_offset(fill->to);
    const VkDeviceSize end = start + fill->size;
    uint32_t tile[TILE_BYTES / WORD];
    const size_t period = YK_MAX(fill->pattern_size, WORD);
    for (size_t at = 0; at < period; at += fill->pattern_size)
        memcpy((char *)tile + at, fill->pattern, fill->pattern_size);
    const bool one_word = !memcmp(tile, tile + 1, period - WORD);
    const VkDeviceSize head = YK_MIN(-start % WORD, fill->size);
    const VkDeviceSize tail = (fill->size - head) % WORD;
    const size_t tile_size = one_word ? WORD : YK_MIN(sizeof tile, fill->size);
    for (size_t at = period; at < tile_size; at += period)
        memcpy((char *)tile + at, tile, period);

    VkCommandBuffer commands = NULL;
    YK_TRY(yk_vulkan_record(stream, &commands));
    if (tile_size && (!one_word || head || tail)) {
        yk_vk.vkCmdUpdateBuffer(commands, scratch, 0, tile_size, tile);
        yk_vulkan_barrier(commands);
    }
    if (one_word) {
        if (fill->size > head + tail)
            yk_vk.vkCmdFillBuffer(commands, to, start + head, fill->size - head - tail, tile[0]);
        copy_bytes(commands, scratch, to, (VkBufferCopy){0, start, head});
        copy_bytes(commands, scratch, to, (VkBufferCopy){0, end - tail, tail});
        return YOKE_SUCCESS;
    }
    copy_bytes(commands, scratch, to, (VkBufferCopy){0, start, tile_size});
    for (VkDeviceSize done = tile_size; done < fill->size; done *= 2) {
        yk_vulkan_barrier(commands);
        copy_bytes(commands, to, to,
                   (VkBufferCopy){start, start + done, YK_MIN(done, fill->size - done)});
    }
    return YOKE_SUCCESS;
}
