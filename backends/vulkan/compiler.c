/* From GLSL or SPIR-V to an image, which is the shader's own SPIR-V, validated. OpenCL C comes from
 * yoke-cc as GLSL. */
#include "backends/common/spirv/tools.h"
#include "backends/vulkan/vulkan.h"
#include "core/device/target.h"

#include <stdlib.h>
#include <string.h>

static bool accepts(const yoke_target *target, yoke_language language) {
    if (language == YOKE_LANGUAGE_OPENCL_C)
        return yk_target_boolean(target, "portable_kernels");
    return language == YOKE_LANGUAGE_GLSL || language == YOKE_LANGUAGE_VULKAN_SPIRV;
}

/* Drivers do not check what they are given, so the module that they will get is checked too. */
static yoke_status validate(const yk_shader *shader, bool strict_math) {
    YK_TRY(yk_spirv_validate(shader->module.words, shader->module.count, true));
    uint32_t *words = NULL;
    size_t count = 0;
    YK_TRY(yk_shader_wrap(shader, strict_math, &words, &count));
    const yoke_status status = yk_spirv_validate(words, count, true);
    free(words);
    return yk_within(status, "Yoke cannot add its range to this shader");
}

static yoke_status reflect(const yk_source *source, yk_shader *shader, yk_image *image) {
    const bool strict_math = source->math == YOKE_MATH_STRICT;
    YK_TRY(yk_shader_read(image->bytes, image->size, shader));
    YK_TRY(validate(shader, strict_math));
    image->signatures = calloc(1, sizeof *image->signatures);
    if (!image->signatures)
        return yk_out_of_memory();
    image->signature_count = 1;
    image->signatures->required_sub_group_size = source->sub_group_size;
    image->signatures->convention = strict_math ? YK_VULKAN_STRICT_MATH : 0;
    return yk_shader_signature(shader, image->signatures);
}

static yoke_status build(const yk_build *job, yk_image *image) {
    const yk_source *source = job->source;
    image->language = source->language;
    YK_TRY(source->language == YOKE_LANGUAGE_GLSL ? yk_glsl_compile(source, image)
                                                  : yk_spirv_take_source(source, image));
    yk_shader *shader = malloc(sizeof *shader);
    if (!shader)
        return yk_out_of_memory();
    const yoke_status status = reflect(source, shader, image);
    yk_spirv_clear(&shader->module);
    free(shader);
    return yk_within(status, "%s", source->name);
}

static yoke_status describe_machine(const yk_build *job, yk_hardware *machine) {
    (void)job;
    machine->dialect = YK_DIALECT_GLSL;
    machine->abilities = yk_vulkan_abilities(machine->features);
    return YOKE_SUCCESS;
}

/* Replaces the image's bytes with the entry's words, which are written at `text`, and the code. */
static yoke_status join(const char *text, const yk_image *code, yk_image *image) {
    uint32_t *words = malloc(strlen(text) / 2 * sizeof *words + code->size);
    if (!words)
        return yk_out_of_memory();
    size_t count = 0;
    for (char *end = NULL; text[0] == ' ' && text[1]; text = end)
        words[count++] = (uint32_t)strtoul(text + 1, &end, 16);
    memcpy(words + count, code->bytes, code->size);
    free(image->bytes);
    image->bytes = words;
    image->size = count * sizeof *words + code->size;
    return YOKE_SUCCESS;
}

static yoke_status finish(const yk_build *job, yk_image *image) {
    const char *text = image->bytes;
    const char *mark = memmem(text, image->size, YK_GLSL_ENTRY_MARK, strlen(YK_GLSL_ENTRY_MARK));
    if (!mark)
        return yoke_fail(YOKE_ERROR_BUILD, "yoke-cc gave a shader without its entry");
    const yk_source source = {
        .name = job->source->name, .bytes = text, .size = (size_t)(mark - text)};
    yk_image code = {0};
    yoke_status status = yk_within(yk_glsl_compile_generated(&source, &code), "the GLSL of %s",
                                   image->signatures->name);
    if (!status)
        status = join(mark + strlen(YK_GLSL_ENTRY_MARK), &code, image);
    yk_image_clear(&code);
    return status;
}

const yk_compiler yk_vulkan_compiler = {
    .accepts = accepts, .build = build, .machine = describe_machine, .finish = finish};
