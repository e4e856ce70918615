/* Recording a launch: its descriptors, its push constants, and as many dispatches as it takes. */
#include "backends/vulkan/vulkan.h"

#include <inttypes.h>
#include <string.h>

typedef struct arguments {
    VkDescriptorBufferInfo buffers[YK_SHADER_MAX_BINDINGS];
    uint32_t bindings[YK_SHADER_MAX_BINDINGS];
    uint32_t buffer_count;
    uint32_t words[YK_GLSL_MOST_WORDS]; /* The push constants, and what spills from them. */
} arguments;

static yoke_status bind_buffer(const yk_vulkan_stream *stream, const yk_value *value,
                               VkDescriptorBufferInfo *buffer) {
    const VkPhysicalDeviceLimits *limits = &stream->context->device->core.limits;
    if (!value->memory.handle || value->size == 0) {
        *buffer = (VkDescriptorBufferInfo){yk_vulkan_buffer(stream->scratch), 0, VK_WHOLE_SIZE};
        return YOKE_SUCCESS;
    }
    *buffer = (VkDescriptorBufferInfo){yk_vulkan_buffer(value->memory),
                                       yk_vulkan_offset(value->memory), value->size};
    if (buffer->range > limits->maxStorageBufferRange)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "it has %zu bytes, and a binding on this device at most %u; declare it as "
                         "a buffer_reference",
                         value->size, limits->maxStorageBufferRange);
    if (buffer->offset % limits->minStorageBufferOffsetAlignment)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "a pointer for a binding must be aligned to %" PRIu64
                         " bytes; declare it as a buffer_reference",
                         limits->minStorageBufferOffsetAlignment);
    return YOKE_SUCCESS;
}

static yoke_status pack_argument(const yk_vulkan_stream *stream, const yk_shader_argument *argument,
                                 const yk_value *value, uint32_t index, arguments *packed) {
    const bool is_value = argument->passing == YK_SHADER_VALUE;
    if (value->kind != (is_value ? YK_VALUE_BYTES : YK_VALUE_MEMORY) ||
        (is_value && value->size < argument->extent))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "it is not what the shader declares");
    if (is_value) {
        memcpy((char *)packed->words + argument->offset, value->bytes, argument->extent);
        return YOKE_SUCCESS;
    }
    if (!value->memory.handle && value->memory.address)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "it is not memory of this device");
    if (argument->passing == YK_SHADER_BINDING) {
        packed->bindings[packed->buffer_count] = index;
        return bind_buffer(stream, value, &packed->buffers[packed->buffer_count++]);
    }
    const VkDeviceAddress address = yk_vulkan_address(value->memory);
    if (argument->passing == YK_SHADER_REFERENCE)
        memcpy((char *)packed->words + argument->offset, &address, sizeof address);
    return YOKE_SUCCESS;
}

static yoke_status pack_arguments(const yk_vulkan_stream *stream, const yk_shader *shader,
                                  const yk_launch *launch, arguments *packed) {
    for (size_t d = 0; d < 3; d++) {
        if (launch->count[d] > UINT32_MAX || launch->first[d] > UINT32_MAX - launch->count[d])
            return yoke_fail(YOKE_ERROR_LIMIT,
                             "the range ends at %zu along dimension %zu, and a shader's indices "
                             "have 32 bits",
                             launch->first[d] + launch->count[d], d);
    }
    if (launch->value_count != shader->argument_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the shader takes %u arguments, not %zu",
                         shader->argument_count, launch->value_count);
    memset(packed->words, 0, shader->push_size);
    for (uint32_t i = 0; i < shader->argument_count; i++) {
        const yoke_status status =
            pack_argument(stream, &shader->arguments[i], &launch->values[i], i, packed);
        if (status)
            return yk_within(status, "argument %u", i);
    }
    return YOKE_SUCCESS;
}

static yoke_status bind_descriptors(const yk_vulkan_stream *stream,
                                    const yk_vulkan_program *program, const arguments *packed) {
    VkDevice device = stream->context->handle;
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              stream->recording->descriptors, 1,
                                              &program->set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    YK_TRY(YK_VK(vkAllocateDescriptorSets, device, &info, &set));
    VkWriteDescriptorSet writes[YK_SHADER_MAX_BINDINGS];
    for (uint32_t i = 0; i < packed->buffer_count; i++)
        writes[i] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = set,
                                           .dstBinding = packed->bindings[i],
                                           .descriptorCount = 1,
                                           .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                           .pBufferInfo = &packed->buffers[i]};
    yk_vk.vkUpdateDescriptorSets(device, packed->buffer_count, writes, 0, NULL);
    yk_vk.vkCmdBindDescriptorSets(stream->recording->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                  program->layout, 0, 1, &set, 0, NULL);
    return YOKE_SUCCESS;
}

static void describe_part(const yk_shader *shader, const yk_launch *launch,
                          const yk_vulkan_part *part, uint32_t *words) {
    uint32_t hidden[YK_SHADER_HIDDEN_COUNT][3];
    for (size_t d = 0; d < 3; d++) {
        const size_t side = launch->group[d];
        hidden[YK_SHADER_FIRST_INDEX][d] =
            (uint32_t)(launch->first[d] + part->first_group[d] * side);
        hidden[YK_SHADER_INDEX_COUNT][d] = part->item_count[d];
        hidden[YK_SHADER_FIRST_GROUP][d] = (uint32_t)part->first_group[d];
        hidden[YK_SHADER_GROUP_COUNT][d] = (uint32_t)(launch->count[d] / side);
    }
    char *next = (char *)words + shader->hidden_offset;
    for (size_t i = 0; i < YK_SHADER_HIDDEN_COUNT; i++)
        if (shader->needs[i])
            next = mempcpy(next, hidden[i], sizeof hidden[i]);
}

/* Dispatches at most `most` groups along each side, starting at group `done`. */
static void dispatch(VkCommandBuffer commands, const yk_launch *launch, const size_t done[3],
                     const size_t most[3], arguments *packed) {
    const yk_vulkan_program *program = (const yk_vulkan_program *)launch->function;
    yk_vulkan_part part;
    uint32_t groups[3];
    for (size_t d = 0; d < 3; d++) {
        const uint32_t side = (uint32_t)launch->group[d];
        part.first_group[d] = done[d];
        part.item_count[d] = (uint32_t)YK_MIN(launch->count[d] - done[d] * side, most[d] * side);
        groups[d] = (part.item_count[d] + side - 1) / side;
    }
    if (program->entry)
        yk_vulkan_portable_part(launch, &part, packed->words);
    else
        describe_part(&program->shader, launch, &part, packed->words);
    if (program->shader.push_size)
        yk_vk.vkCmdPushConstants(commands, program->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 program->shader.push_size, packed->words);
    yk_vk.vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
}

static void dispatch_all(const yk_vulkan_stream *stream, const yk_launch *launch,
                         arguments *packed) {
    const uint32_t *limit = stream->context->device->core.limits.maxComputeWorkGroupCount;
    const size_t *side = launch->group;
    size_t most[3];
    size_t done[3];
    for (size_t d = 0; d < 3; d++) /* Padding must not take an index past 32 bits. */
        most[d] = YK_MIN(limit[d], INT32_MAX / side[d]);
    for (done[2] = 0; done[2] * side[2] < launch->count[2]; done[2] += most[2])
        for (done[1] = 0; done[1] * side[1] < launch->count[1]; done[1] += most[1])
            for (done[0] = 0; done[0] * side[0] < launch->count[0]; done[0] += most[0])
                dispatch(stream->recording->commands, launch, done, most, packed);
}

/* What does not fit among the push constants goes through the stream's scratch buffer. */
static yoke_status spill(yk_vulkan_stream *stream, const yk_glsl_entry *entry,
                         const uint32_t *words) {
    VkCommandBuffer commands = NULL;
    YK_TRY(yk_vulkan_record(stream, &commands));
    yk_vk.vkCmdUpdateBuffer(commands, yk_vulkan_buffer(stream->scratch), 0,
                            (entry->word_count - entry->push_word_count) * sizeof *words,
                            words + entry->push_word_count);
    return YOKE_SUCCESS;
}

yoke_status yk_vulkan_launch(yk_stream *opened, const yk_launch *launch) {
    yk_vulkan_stream *stream = (yk_vulkan_stream *)opened;
    yk_vulkan_program *program = (yk_vulkan_program *)launch->function;
    const yk_glsl_entry *entry = program->entry;
    yk_vulkan_shape shape = {0};
    for (size_t d = 0; d < 3; d++)
        shape.group[d] = (uint32_t)launch->group[d];
    arguments packed;
    packed.buffer_count = 0;
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkCommandBuffer commands = NULL;
    YK_TRY(entry ? yk_vulkan_portable_pack(stream, launch, packed.words, &shape)
                 : pack_arguments(stream, &program->shader, launch, &packed));
    YK_TRY(yk_vulkan_pipeline(program, &shape, &pipeline));
    if (entry && entry->word_count > entry->push_word_count)
        YK_TRY(spill(stream, entry, packed.words));
    YK_TRY(yk_vulkan_record_launch(stream, packed.buffer_count, &commands));
    if (entry && entry->hidden_places[YK_GLSL_REPORT] != YK_GLSL_UNUSED) {
        VkDeviceAddress report = 0;
        YK_TRY(yk_vulkan_report_open(stream, entry->prints, &report));
        yk_vulkan_set_hidden(entry, packed.words, YK_GLSL_REPORT, report);
    }
    yk_vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (packed.buffer_count)
        YK_TRY(bind_descriptors(stream, program, &packed));
    dispatch_all(stream, launch, &packed);
    return YOKE_SUCCESS;
}
