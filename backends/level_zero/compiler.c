/* An image is SPIR-V, from ocloc or from the user. The driver finishes it for the device. */
#include "backends/common/spirv/kernel.h"
#include "backends/common/spirv/tools.h"
#include "backends/level_zero/level_zero.h"
#include "backends/level_zero/ocloc.h"
#include "core/device/target.h"
#include "core/language/unit.h"

#include <spirv/unified1/OpenCL.std.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char prelude[] = {
#include "prelude.cl.inc"
};

static bool accepts(const yoke_target *target, yoke_language language) {
    return (language == YOKE_LANGUAGE_OPENCL_C || language == YOKE_LANGUAGE_SPIRV) &&
           yk_target_boolean(target, "portable_kernels");
}

/* SPIR-V depends on the product only through the extensions that the source may test for. So two
 * products that every ocloc knows stand for all, also for GPUs that are newer than it. */
static yoke_status compile_text(const yk_build *job, yk_opencl_text *text, yk_image *image) {
    YK_TRY(yk_unit_to_opencl(job->unit, job->target, true, text));
    char options[512];
    char *whole = NULL;
    snprintf(options, sizeof options, "-cl-kernel-arg-info %s", text->options);
    const int length = asprintf(&whole, "%s%s", prelude, text->text);
    if (length < 0)
        return yk_out_of_memory();
    const yk_ocloc_job compilation = {yk_target_boolean(job->target, "fp64") ? "pvc" : "acm-g10",
                                      options, whole, (size_t)length + 1, false};
    const yoke_status status = yk_ocloc_compile(&compilation, image);
    free(whole);
    return status;
}

/* A driver refuses a value for a constant that the module does not have. */
static uint32_t find_constants(const yk_spirv *module) {
    uint32_t bits = 0;
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at))
        if (at.opcode == SpvOpDecorate && yk_word(at, 2) == SpvDecorationSpecId &&
            yk_word(at, 3) - YK_ZE_FIRST_CONSTANT < YK_ZE_CONSTANT_COUNT)
            bits |= 1U << (yk_word(at, 3) - YK_ZE_FIRST_CONSTANT);
    return bits;
}

static bool calls_printf(const yk_spirv *module) {
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at))
        if (at.opcode == SpvOpExtInst && yk_word(at, 4) == OpenCLstd_Printf &&
            !strcmp(yk_spirv_string(yk_spirv_definition(module, yk_word(at, 3)), 2), "OpenCL.std"))
            return true;
    return false;
}

/* A driver may crash on invalid SPIR-V. But the validator rejects Intel's extensions that are newer
 * than it, so a module that has any is left to the driver, as it is where there is no validator. */
static yoke_status check_native(const yk_spirv *module, const yoke_target *target) {
    if (yk_spirv_has_capability(module, SpvCapabilityFloat64) && !yk_target_boolean(target, "fp64"))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the SPIR-V needs fp64, which the device lacks");
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at))
        if (at.opcode == SpvOpExtension && strstr(yk_spirv_string(at, 1), "SPV_INTEL_"))
            return YOKE_SUCCESS;
    const yoke_status status = yk_spirv_validate(module->words, module->count, false);
    return status == YOKE_ERROR_UNAVAILABLE ? YOKE_SUCCESS : status;
}

static yoke_status reflect(const yk_build *job, yk_spirv *module, yk_image *image) {
    YK_TRY(yk_spirv_read(image->bytes, image->size, module));
    YK_TRY(yk_spirv_kernels(module, image));
    if (!job->unit && !image->signature_count)
        return yoke_fail(YOKE_ERROR_BUILD, "the SPIR-V has no kernel");
    if (!job->unit)
        YK_TRY(check_native(module, job->target));
    memcpy(image->bytes, module->words, image->size); /* In this machine's byte order. */
    const uint32_t convention = (job->unit ? find_constants(module) : 0) |
                                (job->source->math == YOKE_MATH_FAST ? YK_ZE_FAST_MATH : 0) |
                                (calls_printf(module) ? YK_ZE_PRINTS : 0);
    for (size_t i = 0; i < image->signature_count; i++) {
        yk_signature *signature = &image->signatures[i];
        if (job->unit)
            YK_TRY(yk_unit_complete_signature(job->unit, job->target, signature));
        if (!signature->required_sub_group_size && !job->unit)
            signature->required_sub_group_size = job->source->sub_group_size;
        signature->convention = convention;
    }
    return YOKE_SUCCESS;
}

static yoke_status build(const yk_build *job, yk_image *image) {
    yk_opencl_text text = {0};
    yk_spirv module = {0};
    image->language = job->source->language;
    yoke_status status =
        job->unit ? compile_text(job, &text, image) : yk_spirv_take_source(job->source, image);
    if (!status)
        status = yk_within(reflect(job, &module, image), "%s", job->source->name);
    yk_spirv_clear(&module);
    yk_opencl_text_clear(&text);
    return status;
}

const yk_compiler yk_ze_compiler = {
    .accepts = accepts,
    .build = build,
    .describe = yk_ze_describe_product,
};
