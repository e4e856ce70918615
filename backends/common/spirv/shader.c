#include "backends/common/spirv/shader.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

static bool decoration(const yk_spirv *module, uint32_t id, SpvDecoration which, uint32_t *value) {
    return yk_spirv_decoration(module, id, YK_SPIRV_WHOLE, which, value);
}

static yk_instruction pointee_of(const yk_spirv *module, uint32_t pointer_type) {
    return yk_spirv_definition(module, yk_word(yk_spirv_definition(module, pointer_type), 3));
}

static bool is_read_only(const yk_spirv *module, yk_instruction block) {
    bool read_only = block.opcode == SpvOpTypeStruct;
    for (uint32_t i = 0; read_only && i + 2 < block.length; i++)
        read_only =
            yk_spirv_decoration(module, yk_word(block, 1), i, SpvDecorationNonWritable, NULL);
    return read_only;
}

static yoke_status read_entry(yk_shader *shader, yk_instruction entry) {
    const uint32_t model = yk_word(entry, 1);
    if (model == SpvExecutionModelKernel)
        return yoke_fail(YOKE_ERROR_BUILD, "the SPIR-V holds an OpenCL kernel, not a shader; give "
                                           "it as YOKE_LANGUAGE_SPIRV");
    if (model != SpvExecutionModelGLCompute)
        return yoke_fail(YOKE_ERROR_BUILD, "the entry point %s is not a compute shader",
                         yk_spirv_string(entry, 3));
    if (shader->entry.length)
        return yoke_fail(YOKE_ERROR_BUILD, "the SPIR-V has several entry points; a Vulkan program "
                                           "has one");
    shader->entry = entry;
    shader->name = yk_spirv_string(entry, 3);
    return YOKE_SUCCESS;
}

static yoke_status read_binding(yk_shader *shader, yk_instruction variable) {
    const yk_spirv *module = &shader->module;
    const uint32_t id = yk_word(variable, 2);
    const yk_instruction block = pointee_of(module, yk_word(variable, 1));
    const char *name = yk_spirv_name(module, id, YK_SPIRV_WHOLE);
    name = name ? name : yk_spirv_name(module, yk_word(block, 1), 0);
    const char *shown = name ? name : "a resource";
    uint32_t set = 0;
    uint32_t binding = 0;
    decoration(module, id, SpvDecorationDescriptorSet, &set);
    decoration(module, id, SpvDecorationBinding, &binding);
    if (block.opcode != SpvOpTypeStruct ||
        (yk_word(variable, 3) != SpvStorageClassStorageBuffer &&
         !decoration(module, yk_word(block, 1), SpvDecorationBufferBlock, NULL)))
        return yoke_fail(YOKE_ERROR_BUILD,
                         "%s, at binding %u, is not a single storage buffer; declare a `buffer` "
                         "block, or pass values in a push_constant block",
                         shown, binding);
    if (set != 0)
        return yoke_fail(YOKE_ERROR_BUILD, "%s is in set %u; arguments are in set 0", shown, set);
    if (binding >= YK_SHADER_MAX_BINDINGS)
        return yoke_fail(YOKE_ERROR_BUILD, "%s has binding %u; the highest is %d", shown, binding,
                         YK_SHADER_MAX_BINDINGS - 1);
    /* Several blocks may view one binding. */
    yk_shader_argument *argument = &shader->arguments[binding];
    if (argument->passing == YK_SHADER_UNUSED) {
        *argument = (yk_shader_argument){YK_SHADER_BINDING, .name = name,
                                         .parameter = {YK_PARAMETER_MEMORY, .read_only = true}};
        shader->binding_count++;
    }
    if (!is_read_only(module, block) && !decoration(module, id, SpvDecorationNonWritable, NULL))
        argument->parameter.read_only = false;
    shader->argument_count = YK_MAX(shader->argument_count, binding + 1);
    return YOKE_SUCCESS;
}

static yoke_status read_variable(yk_shader *shader, yk_instruction variable) {
    uint32_t built_in = SpvBuiltInMax;
    switch (yk_word(variable, 3)) {
    case SpvStorageClassInput:
        decoration(&shader->module, yk_word(variable, 2), SpvDecorationBuiltIn, &built_in);
        shader->nd_range |= built_in != SpvBuiltInGlobalInvocationId;
        shader->needs[YK_SHADER_FIRST_GROUP] |= built_in == SpvBuiltInWorkgroupId;
        shader->needs[YK_SHADER_GROUP_COUNT] |= built_in == SpvBuiltInNumWorkgroups;
        return YOKE_SUCCESS;
    case SpvStorageClassWorkgroup:
        shader->nd_range = true;
        return YOKE_SUCCESS;
    case SpvStorageClassPushConstant:
        if (shader->push_variable)
            return yoke_fail(YOKE_ERROR_BUILD, "the shader has several push_constant blocks");
        shader->push_variable = yk_word(variable, 2);
        shader->push_type = pointee_of(&shader->module, yk_word(variable, 1));
        if (shader->push_type.opcode != SpvOpTypeStruct)
            return yoke_fail(YOKE_ERROR_BUILD, "invalid SPIR-V: the push constants are no block");
        return YOKE_SUCCESS;
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassUniform:
    case SpvStorageClassUniformConstant:
        return read_binding(shader, variable);
    default:
        return YOKE_SUCCESS;
    }
}

static bool is_group_capability(uint32_t capability) {
    return (capability >= SpvCapabilityGroupNonUniform &&
            capability <= SpvCapabilityGroupNonUniformQuad) ||
           capability == SpvCapabilitySubgroupBallotKHR ||
           capability == SpvCapabilitySubgroupVoteKHR;
}

static yoke_status read_instruction(yk_shader *shader, yk_instruction instruction) {
    switch (instruction.opcode) {
    case SpvOpEntryPoint:
        return read_entry(shader, instruction);
    case SpvOpVariable:
        return read_variable(shader, instruction);
    case SpvOpCapability:
        shader->nd_range |= is_group_capability(yk_word(instruction, 1));
        return YOKE_SUCCESS;
    case SpvOpControlBarrier:
        shader->nd_range = true;
        return YOKE_SUCCESS;
    default:
        return YOKE_SUCCESS;
    }
}

/* The members fill, in order, the places that no binding has. */
static yoke_status read_push_constants(yk_shader *shader, const yk_measure *table) {
    const yk_spirv *module = &shader->module;
    const yk_instruction block = shader->push_type;
    uint32_t index = 0;
    for (uint32_t member = 0; member + 2 < block.length; member++, index++) {
        while (index < YOKE_MAX_ARGUMENTS && shader->arguments[index].passing != YK_SHADER_UNUSED)
            index++;
        const yk_instruction type = yk_spirv_definition(module, yk_word(block, 2 + member));
        const yk_measure measure = yk_measure_member(module, table, block, member);
        uint32_t offset = 0;
        yk_spirv_decoration(module, yk_word(block, 1), member, SpvDecorationOffset, &offset);
        if (index == YOKE_MAX_ARGUMENTS || (uint64_t)offset + measure.size > YOKE_MAX_VALUE_BYTES)
            return yoke_fail(YOKE_ERROR_BUILD,
                             "the shader has more than %d arguments or %d bytes of push constants",
                             YOKE_MAX_ARGUMENTS, YOKE_MAX_VALUE_BYTES);
        yk_shader_argument *argument = &shader->arguments[index];
        *argument = (yk_shader_argument){YK_SHADER_VALUE, offset, measure.extent,
                                         yk_spirv_name(module, yk_word(block, 1), member),
                                         yk_spirv_value_parameter(type, measure, yk_word(type, 3))};
        if (type.opcode == SpvOpTypePointer) {
            const bool read_only = is_read_only(module, pointee_of(module, yk_word(type, 1)));
            argument->passing = YK_SHADER_REFERENCE;
            argument->parameter = (yk_parameter){YK_PARAMETER_MEMORY, .read_only = read_only};
        }
        /* A layout may keep the padding after a struct or an array free, and aligns it to 16. */
        const bool simple = type.opcode != SpvOpTypeStruct && type.opcode != SpvOpTypeArray;
        const uint32_t unit = simple ? 4 : 16;
        const uint32_t end = (offset + measure.size + unit - 1) / unit * unit;
        shader->hidden_offset = YK_MAX(shader->hidden_offset, end);
        shader->argument_count = YK_MAX(shader->argument_count, index + 1);
    }
    return YOKE_SUCCESS;
}

/* A constant that is decorated as the group's size wins over the execution mode. */
static yk_instruction find_group_constants(const yk_shader *shader) {
    const yk_spirv *module = &shader->module;
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at))
        if (at.opcode == SpvOpDecorate && yk_word(at, 2) == SpvDecorationBuiltIn &&
            yk_word(at, 3) == SpvBuiltInWorkgroupSize)
            return yk_spirv_definition(module, yk_word(at, 1));
    return yk_spirv_mode(module, yk_word(shader->entry, 2), SpvExecutionModeLocalSizeId);
}

static yoke_status read_group(yk_shader *shader, const yk_measure *table) {
    const yk_spirv *module = &shader->module;
    const yk_instruction constants = find_group_constants(shader);
    const yk_instruction literals =
        yk_spirv_mode(module, yk_word(shader->entry, 2), SpvExecutionModeLocalSize);
    for (uint32_t d = 0; d < 3; d++) {
        const uint32_t id = yk_word(constants, 3 + d);
        shader->group[d] = id ? yk_measure_of(module, table, id).size : yk_word(literals, 3 + d);
        shader->group_constant[d] = YK_SHADER_FIXED;
        if (!decoration(module, id, SpvDecorationSpecId, &shader->group_constant[d]) &&
            shader->group[d] == 0)
            return yoke_fail(YOKE_ERROR_BUILD, "the shader's local size is missing or 0");
    }
    return YOKE_SUCCESS;
}

static bool is_group_constant(const yk_shader *shader, uint32_t id) {
    uint32_t special = 0;
    return yk_spirv_definition(&shader->module, id).opcode == SpvOpSpecConstant &&
           decoration(&shader->module, id, SpvDecorationSpecId, &special) &&
           (special == shader->group_constant[0] || special == shader->group_constant[1] ||
            special == shader->group_constant[2]);
}

static bool holds_group_size(const yk_shader *shader, uint32_t id) {
    const yk_instruction constant = yk_spirv_definition(&shader->module, id);
    for (uint32_t i = 3; constant.opcode == SpvOpSpecConstantComposite && i < constant.length; i++)
        if (is_group_constant(shader, yk_word(constant, i)))
            return true;
    return is_group_constant(shader, id);
}

/* Whether a word may be an id that is used. A literal that is taken for one only makes the kernel
 * an nd-range kernel, which is always safe. */
static bool may_be_use(yk_instruction instruction, uint32_t index) {
    switch (instruction.opcode) {
    case SpvOpSpecConstant:
    case SpvOpSpecConstantComposite:
    case SpvOpConstant:
    case SpvOpLine:
    case SpvOpLoad:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypePointer:
        return false;
    case SpvOpStore:
        return index == 2;
    case SpvOpVariable:
        return index == 4;
    case SpvOpExtInst:
        return index > 4;
    default:
        return true;
    }
}

static bool uses_group_size(const yk_shader *shader) {
    const yk_spirv *module = &shader->module;
    bool past_notes = false;
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at)) {
        past_notes |= at.opcode == SpvOpSpecConstant;
        for (uint32_t i = 1; past_notes && i < at.length; i++)
            if (may_be_use(at, i) && holds_group_size(shader, at.words[i]))
                return true;
    }
    return false;
}

yoke_status yk_shader_read(const void *bytes, size_t size, yk_shader *shader) {
    memset(shader, 0, sizeof *shader);
    const yk_spirv *module = &shader->module;
    YK_TRY(yk_spirv_read(bytes, size, &shader->module));
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at))
        YK_TRY(read_instruction(shader, at));
    if (!shader->entry.length || !*shader->name)
        return yoke_fail(YOKE_ERROR_BUILD, "the SPIR-V has no entry point");
    yk_measure *table = NULL;
    YK_TRY(yk_spirv_measure(module, NULL, 0, &table));
    yoke_status status = read_push_constants(shader, table);
    if (!status)
        status = read_group(shader, table);
    free(table);
    YK_TRY(status);
    shader->nd_range = shader->nd_range || uses_group_size(shader);
    shader->needs[YK_SHADER_FIRST_INDEX] = true;
    shader->needs[YK_SHADER_INDEX_COUNT] = !shader->nd_range;
    shader->push_size = shader->hidden_offset;
    for (size_t i = 0; i < YK_SHADER_HIDDEN_COUNT; i++)
        shader->push_size += shader->needs[i] ? (uint32_t)sizeof(uint32_t[3]) : 0;
    return YOKE_SUCCESS;
}

static bool requires_group(const yk_shader *shader) {
    bool declared = shader->nd_range;
    for (size_t d = 0; d < 3; d++) {
        if (shader->group_constant[d] != YK_SHADER_FIXED)
            return false;
        declared |= shader->group[d] != 1; /* GLSL's default is 1. */
    }
    return declared;
}

yoke_status yk_shader_signature(const yk_shader *shader, yk_signature *signature) {
    signature->name = strdup(shader->name);
    signature->parameters = calloc(shader->argument_count + 1, sizeof *signature->parameters);
    if (!signature->name || !signature->parameters)
        return yk_out_of_memory();
    signature->parameters_known = true;
    signature->parameter_count = shader->argument_count;
    signature->nd_range = shader->nd_range;
    signature->guarded = !shader->nd_range;
    for (size_t d = 0; d < 3; d++)
        signature->required_group[d] = requires_group(shader) ? shader->group[d] : 0;
    for (uint32_t i = 0; i < shader->argument_count; i++) {
        const yk_shader_argument *argument = &shader->arguments[i];
        yk_parameter *parameter = &signature->parameters[i];
        *parameter = argument->parameter;
        if (argument->passing == YK_SHADER_UNUSED)
            parameter->kind = YK_PARAMETER_MEMORY;
        parameter->name = argument->name ? strdup(argument->name) : NULL;
        if (argument->name && !parameter->name)
            return yk_out_of_memory();
    }
    return YOKE_SUCCESS;
}

yoke_status yk_shader_shared_bytes(const yk_shader *shader, const uint32_t group[3],
                                   uint64_t *bytes) {
    const yk_spirv *module = &shader->module;
    yk_specialization given[3];
    for (size_t d = 0; d < 3; d++)
        given[d] = (yk_specialization){shader->group_constant[d], group[d]};
    yk_measure *table = NULL;
    YK_TRY(yk_spirv_measure(module, given, YK_COUNT(given), &table));
    *bytes = 0;
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at))
        if (at.opcode == SpvOpVariable && yk_word(at, 3) == SpvStorageClassWorkgroup)
            *bytes +=
                yk_measure_of(module, table, yk_word(pointee_of(module, yk_word(at, 1)), 1)).size;
    free(table);
    return YOKE_SUCCESS;
}
