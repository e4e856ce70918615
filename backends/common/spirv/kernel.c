#include "backends/common/spirv/kernel.h"

#include "backends/common/spirv/measure.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

static const char *after(const char *text, const char *prefix) {
    return text && !strncmp(text, prefix, strlen(prefix)) ? text + strlen(prefix) : NULL;
}

/* SPIR-V's types have no sign and no const. LLVM's translator keeps both in strings, such as
 * "kernel_arg_type.scale.float*,uint,". Returns the list after the kernel's name, or "". */
static const char *find_list(const yk_spirv *module, const char *kind, const char *kernel) {
    for (yk_instruction at = yk_spirv_first(module);
         at.length && at.opcode != SpvOpName && at.opcode != SpvOpFunction;
         at = yk_spirv_next(module, at)) {
        if (at.opcode != SpvOpString)
            continue;
        const char *list = after(after(after(yk_spirv_string(at, 2), kind), kernel), ".");
        if (list)
            return list;
    }
    return "";
}

static const char *next_item(const char *list) {
    const char *comma = strchr(list, ',');
    return comma ? comma + 1 : "";
}

static bool is_unsigned(const char *spelling) {
    static const char *const names[] = {"uchar,", "ushort,", "uint,", "ulong,"};
    for (size_t i = 0; i < YK_COUNT(names); i++)
        if (after(spelling, names[i]))
            return true;
    return false;
}

/* False for what Yoke cannot pass: an image, a sampler, a pipe. */
static bool read_parameter(const yk_spirv *module, const yk_measure *table,
                           yk_instruction declaration, bool is_signed, yk_parameter *parameter) {
    const uint32_t id = yk_word(declaration, 2);
    yk_instruction type = yk_spirv_definition(module, yk_word(declaration, 1));
    if (type.opcode == SpvOpTypePointer) {
        const uint32_t storage = yk_word(type, 2);
        if (!yk_spirv_attribute(module, id, SpvFunctionParameterAttributeByVal)) {
            parameter->kind =
                storage == SpvStorageClassWorkgroup ? YK_PARAMETER_LOCAL : YK_PARAMETER_MEMORY;
            parameter->read_only = storage == SpvStorageClassUniformConstant;
            return storage != SpvStorageClassFunction;
        }
        type = yk_spirv_definition(module, yk_word(type, 3));
    }
    *parameter =
        yk_spirv_value_parameter(type, yk_measure_of(module, table, yk_word(type, 1)), is_signed);
    yk_spirv_decoration(module, id, YK_SPIRV_WHOLE, SpvDecorationAlignment, &parameter->alignment);
    return parameter->size;
}

static yoke_status read_parameters(const yk_spirv *module, const yk_measure *table,
                                   yk_instruction function, yk_signature *signature) {
    yk_instruction declarations[YOKE_MAX_ARGUMENTS + 1]; /* One more for a hidden range. */
    size_t count = 0;
    for (yk_instruction at = yk_spirv_next(module, function); at.length && at.opcode != SpvOpLabel;
         at = yk_spirv_next(module, at)) {
        if (at.opcode == SpvOpFunctionParameter && count == YK_COUNT(declarations))
            return yoke_fail(YOKE_ERROR_LIMIT, "kernel %s has more than %d parameters",
                             signature->name, YOKE_MAX_ARGUMENTS);
        if (at.opcode == SpvOpFunctionParameter)
            declarations[count++] = at;
    }
    signature->parameters = calloc(count + 1, sizeof *signature->parameters);
    if (!signature->parameters)
        return yk_out_of_memory();
    signature->parameter_count = count;
    const char *types = find_list(module, "kernel_arg_type.", signature->name);
    const char *qualifiers = find_list(module, "kernel_arg_type_qual.", signature->name);
    bool passable = true;
    for (size_t i = 0; i < count; i++) {
        yk_parameter *parameter = &signature->parameters[i];
        passable &= read_parameter(module, table, declarations[i], !is_unsigned(types), parameter);
        parameter->read_only |= parameter->kind == YK_PARAMETER_MEMORY &&
                                memmem(qualifiers, strcspn(qualifiers, ","), "const", 5);
        const char *name = yk_spirv_name(module, yk_word(declarations[i], 2), YK_SPIRV_WHOLE);
        if (name && !(parameter->name = strdup(name)))
            return yk_out_of_memory();
        types = next_item(types);
        qualifiers = next_item(qualifiers);
    }
    if (passable)
        return YOKE_SUCCESS;
    signature->refusal = strdup("it takes an image, a sampler or another opaque object");
    return signature->refusal ? YOKE_SUCCESS : yk_out_of_memory();
}

static yoke_status read_kernel(const yk_spirv *module, const yk_measure *table,
                               yk_instruction entry, yk_signature *signature) {
    const uint32_t id = yk_word(entry, 2);
    const yk_instruction function = yk_spirv_definition(module, id);
    if (yk_word(entry, 1) != SpvExecutionModelKernel)
        return yoke_fail(YOKE_ERROR_BUILD, "the SPIR-V holds a shader, not an OpenCL kernel; give "
                                           "it as YOKE_LANGUAGE_VULKAN_SPIRV");
    if (function.opcode != SpvOpFunction || !*yk_spirv_string(entry, 3))
        return yoke_fail(YOKE_ERROR_BUILD,
                         "invalid SPIR-V: an entry point has no name or function");
    signature->name = strdup(yk_spirv_string(entry, 3));
    if (!signature->name)
        return yk_out_of_memory();
    signature->parameters_known = true;
    signature->nd_range = true;
    const yk_instruction group = yk_spirv_mode(module, id, SpvExecutionModeLocalSize);
    for (uint32_t d = 0; group.length && d < 3; d++)
        signature->required_group[d] = YK_MAX(yk_word(group, 3 + d), 1);
    signature->required_sub_group_size =
        yk_word(yk_spirv_mode(module, id, SpvExecutionModeSubgroupSize), 3);
    return read_parameters(module, table, function, signature);
}

yoke_status yk_spirv_kernels(const yk_spirv *module, yk_image *image) {
    size_t count = 0;
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at)) {
        count += at.opcode == SpvOpEntryPoint;
        if (at.opcode == SpvOpMemoryModel && yk_word(at, 1) == SpvAddressingModelPhysical32)
            return yoke_fail(YOKE_ERROR_BUILD,
                             "the SPIR-V has 32-bit pointers; build it for spir64");
    }
    if (count > YK_SPIRV_MAX_KERNELS)
        return yoke_fail(YOKE_ERROR_LIMIT, "the SPIR-V has %zu kernels; the limit is %d", count,
                         YK_SPIRV_MAX_KERNELS);
    image->signatures = calloc(count + 1, sizeof *image->signatures);
    if (!image->signatures)
        return yk_out_of_memory();
    yk_measure *table = NULL;
    yoke_status status = yk_spirv_measure(module, NULL, 0, &table);
    for (yk_instruction at = yk_spirv_first(module); !status && at.length;
         at = yk_spirv_next(module, at))
        if (at.opcode == SpvOpEntryPoint)
            status = read_kernel(module, table, at, &image->signatures[image->signature_count++]);
    free(table);
    return status;
}

bool yk_spirv_has_capability(const yk_spirv *module, SpvCapability capability) {
    for (yk_instruction at = yk_spirv_first(module); at.opcode == SpvOpCapability;
         at = yk_spirv_next(module, at))
        if (yk_word(at, 1) == (uint32_t)capability)
            return true;
    return false;
}
