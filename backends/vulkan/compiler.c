/* From GLSL or SPIR-V to an image, which is the shader's own SPIR-V, validated. */
#include "backends/common/spirv/tools.h"
#include "backends/vulkan/vulkan.h"

#include <stdlib.h>
#include <string.h>

static bool accepts(const yoke_target *target, yoke_language language) {
    (void)target;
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

const yk_compiler yk_vulkan_compiler = {.accepts = accepts, .build = build};
