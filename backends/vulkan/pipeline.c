/* A loaded shader, and its pipeline for each size of group. */
#include "backends/vulkan/vulkan.h"
#include "core/base/float_mode.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct yk_vulkan_pipeline {
    struct yk_vulkan_pipeline *next;
    yk_vulkan_shape shape;
    VkPipeline handle;
} vulkan_pipeline;

static yoke_status check_limits(const yk_vulkan_device *device, const yk_shader *shader) {
    const VkPhysicalDeviceLimits *limits = &device->core.limits;
    const uint32_t hidden = shader->push_size - shader->hidden_offset;
    if (shader->push_size > limits->maxPushConstantsSize)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "the shader has %u bytes of push constants; the device has room for %u "
                         "beside the %u that describe the range",
                         shader->hidden_offset, limits->maxPushConstantsSize - hidden, hidden);
    if (shader->binding_count > limits->maxPerStageDescriptorStorageBuffers)
        return yoke_fail(YOKE_ERROR_LIMIT, "the shader has %u bindings; the device's limit is %u",
                         shader->binding_count, limits->maxPerStageDescriptorStorageBuffers);
    return yk_vulkan_features_check(device, &shader->module);
}

static yoke_status choose_sub_group_size(yk_vulkan_program *program, uint32_t size) {
    const yk_vulkan_device *device = program->context->device;
    const VkPhysicalDeviceSubgroupSizeControlPropertiesEXT *range = &device->sub_group_size;
    const bool controlled = device->features.sub_group_size.subgroupSizeControl &&
                            (range->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
    if (!size && controlled && program->entry && program->entry->flat)
        size = device->v11.subgroupSize; /* The shader counts on knowing it. */
    if (!size ||
        (size == device->v11.subgroupSize && range->minSubgroupSize == range->maxSubgroupSize))
        return YOKE_SUCCESS;
    if (size < range->minSubgroupSize || size > range->maxSubgroupSize || (size & (size - 1)) ||
        !controlled)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "the device cannot be held to a sub-group size of %u; its own is %u", size,
                         device->v11.subgroupSize);
    program->sub_group_size = size;
    return YOKE_SUCCESS;
}

static yoke_status create_layouts(yk_vulkan_program *program) {
    const yk_shader *shader = &program->shader;
    VkDevice device = program->context->handle;
    VkDescriptorSetLayoutBinding bindings[YK_SHADER_MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .pBindings = bindings};
    for (uint32_t i = 0; i < shader->argument_count; i++)
        if (shader->arguments[i].passing == YK_SHADER_BINDING)
            bindings[set_info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
    YK_TRY(YK_VK(vkCreateDescriptorSetLayout, device, &set_info, NULL, &set_layout));
    program->set_layout = set_layout;
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, shader->push_size};
    const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = 1, .pSetLayouts = &set_layout,
                                             .pushConstantRangeCount = shader->push_size > 0,
                                             .pPushConstantRanges = &range};
    VkPipelineLayout layout = VK_NULL_HANDLE;
    YK_TRY(YK_VK(vkCreatePipelineLayout, device, &info, NULL, &layout));
    program->layout = layout;
    return YOKE_SUCCESS;
}

static yoke_status create_module(yk_vulkan_program *program, bool strict_math) {
    uint32_t *words = NULL;
    size_t count = 0;
    const yk_spirv_modes modes = yk_vulkan_float_modes(program->context->device);
    YK_TRY(program->entry ? yk_spirv_hold_to_ieee(&program->shader.module, modes, &words, &count)
                          : yk_shader_wrap(&program->shader, strict_math, &words, &count));
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = count * sizeof *words, .pCode = words};
    VkShaderModule module = VK_NULL_HANDLE;
    const yoke_status status =
        YK_VK(vkCreateShaderModule, program->context->handle, &info, NULL, &module);
    free(words);
    if (!status)
        program->module = module;
    return status;
}

static yoke_status load(yk_vulkan_program *program, const yk_image *image) {
    YK_TRY(image->language == YOKE_LANGUAGE_OPENCL_C
               ? yk_vulkan_portable_load(program, image)
               : yk_shader_read(image->bytes, image->size, &program->shader));
    if (image->signature_count != 1)
        return yoke_fail(YOKE_ERROR_FORMAT, "the image is not that of one shader");
    YK_TRY(check_limits(program->context->device, &program->shader));
    YK_TRY(choose_sub_group_size(program, image->signatures->required_sub_group_size));
    YK_TRY(create_layouts(program));
    return create_module(program, image->signatures->convention & YK_VULKAN_STRICT_MATH);
}

yoke_status yk_vulkan_program_load(yk_context *context, const yk_image *image, yk_module **module) {
    yk_vulkan_program *program = calloc(1, sizeof *program);
    if (!program)
        return yk_out_of_memory();
    program->context = (yk_vulkan_context *)context;
    pthread_mutex_init(&program->lock, NULL);
    const yoke_status status = load(program, image);
    if (status)
        yk_vulkan_unload((yk_module *)program);
    else
        *module = (yk_module *)program;
    return status;
}

static uint32_t sub_group_width(const yk_vulkan_program *program) {
    return program->sub_group_size ? program->sub_group_size
                                   : program->context->device->v11.subgroupSize;
}

yoke_status yk_vulkan_function(yk_module *module, const yk_signature *signature,
                               yk_function **function, yk_function_limits *limits) {
    (void)signature;
    const yk_vulkan_program *program = (const yk_vulkan_program *)module;
    const yk_vulkan_device *device = program->context->device;
    uint64_t shared_bytes = program->entry ? program->entry->local_bytes : 0;
    if (!program->entry)
        YK_TRY(yk_shader_shared_bytes(&program->shader, program->shader.group, &shared_bytes));
    const size_t lanes = sub_group_width(program);
    size_t most = device->core.limits.maxComputeWorkGroupInvocations;
    if (program->entry && program->entry->flat)
        most = YK_MIN(most, device->core.limits.maxComputeWorkGroupSize[0]);
    if (program->sub_group_size)
        most = YK_MIN(most, lanes * device->sub_group_size.maxComputeWorkgroupSubgroups);
    *limits = (yk_function_limits){.max_group_size = most,
                                   .group_multiple = lanes,
                                   .sub_group_size = lanes,
                                   .local_bytes = shared_bytes};
    *function = (yk_function *)module;
    return YOKE_SUCCESS;
}

void yk_vulkan_unload(yk_module *module) {
    yk_vulkan_program *program = (yk_vulkan_program *)module;
    VkDevice device = program->context->handle;
    for (vulkan_pipeline *pipeline = program->pipelines, *next = NULL; pipeline; pipeline = next) {
        next = pipeline->next;
        yk_vk.vkDestroyPipeline(device, pipeline->handle, NULL);
        free(pipeline);
    }
    yk_vk.vkDestroyShaderModule(device, program->module, NULL);
    yk_vk.vkDestroyPipelineLayout(device, program->layout, NULL);
    yk_vk.vkDestroyDescriptorSetLayout(device, program->set_layout, NULL);
    yk_vulkan_free((yk_context *)program->context, program->constants);
    yk_spirv_clear(&program->shader.module);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

static yoke_status check_group(const yk_vulkan_program *program, const uint32_t group[3]) {
    const yk_shader *shader = &program->shader;
    for (size_t d = 0; shader->nd_range && d < 3; d++) {
        const uint32_t constant = shader->group_constant[d];
        if (constant == YK_SHADER_FIXED && group[d] != shader->group[d])
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "the shader's local_size_%c is %u, not %u; declare local_size_%c_id, "
                             "or launch it with that group size",
                             "xyz"[d], shader -> group[d], group[d], "xyz"[d]);
        const size_t other = (d + 1) % 3;
        if (constant != YK_SHADER_FIXED && constant == shader->group_constant[other] &&
            group[d] != group[other])
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "the shader gives two sides of its group one constant, so they cannot "
                             "be %u and %u",
                             group[d], group[other]);
    }
    const uint32_t limit = program->context->device->core.limits.maxComputeSharedMemorySize;
    uint64_t bytes = 0;
    YK_TRY(yk_shader_shared_bytes(shader, group, &bytes));
    if (bytes > limit)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "the shader has %" PRIu64 " bytes of shared variables; the device's local "
                         "memory is %u",
                         bytes, limit);
    return YOKE_SUCCESS;
}

/* The wrapper's three constants, and the shader's own. Returns how many there are. */
static uint32_t map_group_constants(const yk_shader *shader, VkSpecializationMapEntry entries[6]) {
    uint32_t count = 0;
    for (uint32_t d = 0; d < 3; d++) {
        const uint32_t offset = d * (uint32_t)sizeof(uint32_t);
        const uint32_t own = shader->group_constant[d];
        bool wanted = own != YK_SHADER_FIXED;
        for (uint32_t i = 0; i < count; i++)
            wanted &= entries[i].constantID != own;
        if (wanted)
            entries[count++] = (VkSpecializationMapEntry){own, offset, sizeof(uint32_t)};
        entries[count++] =
            (VkSpecializationMapEntry){YK_SHADER_GROUP_CONSTANT + d, offset, sizeof(uint32_t)};
    }
    return count;
}

static uint32_t map_portable_constants(VkSpecializationMapEntry entries[YK_GLSL_CONSTANT_COUNT]) {
    for (uint32_t i = 0; i < YK_GLSL_CONSTANT_COUNT; i++)
        entries[i] =
            (VkSpecializationMapEntry){i, i * (uint32_t)sizeof(uint32_t), sizeof(uint32_t)};
    return YK_GLSL_CONSTANT_COUNT;
}

static yoke_status create_pipeline(const yk_vulkan_program *program, vulkan_pipeline *pipeline) {
    const uint32_t *group = pipeline->shape.group;
    if (!program->entry)
        YK_TRY(check_group(program, group));
    const uint32_t values[YK_GLSL_CONSTANT_COUNT] = {
        group[0],
        group[1],
        group[2],
        [YK_GLSL_GROUP_ITEMS] = group[0] * group[1] * group[2],
        [YK_GLSL_SUB_GROUP_WIDTH] = sub_group_width(program),
        [YK_GLSL_SIZED_LOCAL_BYTES] = pipeline->shape.sized_local_bytes};
    VkSpecializationMapEntry entries[YK_MAX(6, YK_GLSL_CONSTANT_COUNT)];
    const uint32_t count = program->entry ? map_portable_constants(entries)
                                          : map_group_constants(&program->shader, entries);
    const VkSpecializationInfo constants = {count, entries, sizeof values, values};
    const bool full = program->entry && program->entry->flat &&
                      program->context->device->features.sub_group_size.computeFullSubgroups &&
                      values[YK_GLSL_GROUP_ITEMS] % sub_group_width(program) == 0;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT lanes = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
        .requiredSubgroupSize = program->sub_group_size};
    const VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  program->sub_group_size ? &lanes : NULL,
                  .flags =
                      full ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT : 0,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = program->module,
                  .pName = program->shader.name, .pSpecializationInfo = &constants},
        .layout = program->layout};
    const fenv_t mode = yk_enter_ieee_mode();
    const yoke_status status = YK_VK(vkCreateComputePipelines, program->context->handle,
                                     VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle);
    fesetenv(&mode);
    return status;
}

static VkPipeline find_pipeline(const yk_vulkan_program *program, const yk_vulkan_shape *shape) {
    for (const vulkan_pipeline *pipeline = program->pipelines; pipeline; pipeline = pipeline->next)
        if (!memcmp(&pipeline->shape, shape, sizeof *shape))
            return pipeline->handle;
    return VK_NULL_HANDLE;
}

static yoke_status add_pipeline(yk_vulkan_program *program, const yk_vulkan_shape *shape) {
    vulkan_pipeline *pipeline = malloc(sizeof *pipeline);
    if (!pipeline)
        return yk_out_of_memory();
    *pipeline = (vulkan_pipeline){program->pipelines, *shape, VK_NULL_HANDLE};
    const yoke_status status = create_pipeline(program, pipeline);
    if (status)
        free(pipeline);
    else
        program->pipelines = pipeline;
    return status;
}

yoke_status yk_vulkan_pipeline(yk_vulkan_program *program, const yk_vulkan_shape *shape,
                               VkPipeline *pipeline) {
    *pipeline = find_pipeline(program, shape);
    if (*pipeline)
        return YOKE_SUCCESS;
    pthread_mutex_lock(&program->lock);
    const yoke_status status =
        find_pipeline(program, shape) ? YOKE_SUCCESS : add_pipeline(program, shape);
    pthread_mutex_unlock(&program->lock);
    *pipeline = find_pipeline(program, shape);
    return status;
}
