/* The constants and the values of a shader that yoke-cc made, as core/glsl.h lays them out. */
#include "backends/vulkan/vulkan.h"

#include <stdlib.h>
#include <string.h>

/* Sized local memory is rounded up to the step, since each size takes a pipeline of its own. */
enum { LOCAL_STEP_BYTES = 256, MOST_UPDATE_BYTES = 65536 };

static bool is_sound(const yk_glsl_entry *entry, size_t size) {
    if (size < sizeof *entry || size <= yk_vulkan_entry_bytes(entry) ||
        entry->word_count > YK_GLSL_MOST_WORDS || entry->push_word_count > entry->word_count)
        return false;
    const uint32_t *pointers = entry->rest + entry->parameter_count + entry->constant_word_count;
    bool sound = true;
    for (yk_glsl_hidden i = 0; i < YK_GLSL_HIDDEN_COUNT; i++)
        sound &= entry->hidden_places[i] == YK_GLSL_UNUSED ||
                 (uint64_t)entry->hidden_places[i] + yk_glsl_hidden_words(i) <= entry->word_count;
    for (uint32_t i = 0; i < entry->pointer_count; i++)
        sound &= pointers[i] + sizeof(uint64_t) <= entry->constant_word_count * sizeof(uint32_t);
    return sound;
}

static yoke_status upload(yk_context *context, yk_memory to, const char *bytes, size_t size) {
    yk_stream *opened = NULL;
    YK_TRY(yk_vulkan_stream_open(context, YK_STREAM_COPY, NULL, &opened));
    yk_vulkan_stream *stream = (yk_vulkan_stream *)opened;
    VkCommandBuffer commands = NULL;
    yoke_status status = yk_vulkan_record(stream, &commands);
    for (size_t done = 0; !status && done < size; done += MOST_UPDATE_BYTES)
        yk_vk.vkCmdUpdateBuffer(commands, yk_vulkan_buffer(to), done,
                                YK_MIN(size - done, (size_t)MOST_UPDATE_BYTES), bytes + done);
    if (!status)
        status = yk_vulkan_flush(stream);
    yk_vulkan_stream_close(opened);
    return status;
}

static yoke_status load_constants(yk_vulkan_program *program) {
    const yk_glsl_entry *entry = program->entry;
    const uint32_t *words = entry->rest + entry->parameter_count;
    const size_t size = entry->constant_word_count * sizeof *words;
    yk_context *context = (yk_context *)program->context;
    YK_TRY(yk_vulkan_alloc(context, YK_MEMORY_BUFFER, size, &program->constants));
    char *bytes = malloc(size);
    if (!bytes)
        return yk_out_of_memory();
    memcpy(bytes, words, size);
    for (uint32_t i = 0; i < entry->pointer_count; i++) {
        char *pointer = bytes + words[entry->constant_word_count + i];
        uint64_t address = 0;
        memcpy(&address, pointer, sizeof address);
        address += yk_vulkan_address(program->constants);
        memcpy(pointer, &address, sizeof address);
    }
    const yoke_status status = upload(context, program->constants, bytes, size);
    free(bytes);
    return status;
}

yoke_status yk_vulkan_portable_load(yk_vulkan_program *program, const yk_image *image) {
    const yk_glsl_entry *entry = image->bytes;
    if (!is_sound(entry, image->size))
        return yoke_fail(YOKE_ERROR_FORMAT,
                         "the image is not that of a portable kernel for Vulkan");
    const size_t skipped = yk_vulkan_entry_bytes(entry);
    program->entry = entry;
    program->shader.name = "main";
    program->shader.push_size = entry->push_word_count * (uint32_t)sizeof(uint32_t);
    YK_TRY(yk_spirv_read((const char *)image->bytes + skipped, image->size - skipped,
                         &program->shader.module));
    return entry->constant_word_count ? load_constants(program) : YOKE_SUCCESS;
}

static yoke_status pack_value(const yk_glsl_entry *entry, const yk_value *value, uint32_t place,
                              uint32_t *words, size_t *local_bytes) {
    const VkDeviceAddress address =
        value->kind == YK_VALUE_MEMORY ? yk_vulkan_address(value->memory) : 0;
    const uint32_t offset = (uint32_t)*local_bytes;
    const void *bytes = value->bytes;
    size_t size = value->size;
    if (value->kind == YK_VALUE_MEMORY) {
        if (!value->memory.handle && value->memory.address)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "it is not memory of this device");
        bytes = &address;
        size = sizeof address;
    } else if (value->kind == YK_VALUE_LOCAL) {
        *local_bytes += size + -size % YK_GLSL_LOCAL_ALIGNMENT;
        bytes = &offset;
        size = sizeof offset;
    }
    if (place > entry->word_count || size > (entry->word_count - place) * sizeof *words)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "it is not what the kernel declares");
    memcpy(words + place, bytes, size);
    return YOKE_SUCCESS;
}

static yoke_status size_local_memory(const yk_vulkan_program *program, size_t bytes,
                                     yk_vulkan_shape *shape) {
    const size_t limit = program->context->device->core.limits.maxComputeSharedMemorySize;
    const size_t own = program->entry->local_bytes;
    if (own + bytes > limit)
        return yoke_fail(
            YOKE_ERROR_LIMIT,
            "the kernel needs %zu bytes of local memory, with padding; the device has %zu",
            own + bytes, limit);
    const size_t rounded = bytes + -bytes % LOCAL_STEP_BYTES;
    shape->sized_local_bytes =
        (uint32_t)YK_MAX(own + rounded <= limit ? rounded : bytes, (size_t)YK_GLSL_LOCAL_ALIGNMENT);
    return YOKE_SUCCESS;
}

yoke_status yk_vulkan_portable_pack(const yk_vulkan_stream *stream, const yk_launch *launch,
                                    uint32_t *words, yk_vulkan_shape *shape) {
    const yk_vulkan_program *program = (const yk_vulkan_program *)launch->function;
    const yk_glsl_entry *entry = program->entry;
    if (launch->value_count != entry->parameter_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the kernel takes %u arguments, not %zu",
                         entry->parameter_count, launch->value_count);
    memset(words, 0, entry->word_count * sizeof *words);
    size_t local_bytes = 0;
    for (size_t i = 0; i < launch->value_count; i++) {
        if (entry->rest[i] != YK_GLSL_UNUSED &&
            pack_value(entry, &launch->values[i], entry->rest[i], words, &local_bytes))
            return yk_within(YOKE_ERROR_ARGUMENT, "argument %zu", i);
    }
    for (unsigned d = 0; d < 3; d++) {
        yk_vulkan_set_hidden(entry, words, YK_GLSL_GLOBAL_SIZE + d, launch->global[d]);
        yk_vulkan_set_hidden(entry, words, YK_GLSL_GLOBAL_OFFSET + d, launch->offset[d]);
        if (entry->hidden_places[YK_GLSL_GROUP_COUNT + d] != YK_GLSL_UNUSED)
            yk_vulkan_set_hidden(entry, words, YK_GLSL_GROUP_COUNT + d,
                                 launch->global[d] / launch->group[d]);
    }
    yk_vulkan_set_hidden(entry, words, YK_GLSL_DIMENSIONS, launch->dimensions);
    yk_vulkan_set_hidden(entry, words, YK_GLSL_CONSTANTS, yk_vulkan_address(program->constants));
    yk_vulkan_set_hidden(entry, words, YK_GLSL_SPILL, yk_vulkan_address(stream->scratch));
    return size_local_memory(program, local_bytes, shape);
}

void yk_vulkan_portable_part(const yk_launch *launch, const yk_vulkan_part *part, uint32_t *words) {
    const yk_glsl_entry *entry = ((const yk_vulkan_program *)launch->function)->entry;
    for (unsigned d = 0; d < 3; d++) {
        yk_vulkan_set_hidden(entry, words, YK_GLSL_FIRST_ITEM + d,
                             launch->first[d] + part->first_group[d] * launch->group[d]);
        yk_vulkan_set_hidden(entry, words, YK_GLSL_FIRST_GROUP + d,
                             (launch->first[d] - launch->offset[d]) / launch->group[d] +
                                 part->first_group[d]);
        yk_vulkan_set_hidden(entry, words, YK_GLSL_ITEM_COUNT + d, part->item_count[d]);
    }
}
