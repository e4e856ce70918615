/* An image is SPIR-V, from ocloc or from the user. The driver finishes it for the device. */
#include "backends/common/driver_text.h"
#include "backends/common/spirv/kernel.h"
#include "backends/common/spirv/tools.h"
#include "backends/level_zero/level_zero.h"
#include "backends/level_zero/ocloc.h"
#include "core/device/target.h"
#include "core/opencl_entry.h"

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
static yoke_status compile_text(const yk_build *job, const char *text, const char *options,
                                yk_image *image) {
    char *whole = NULL;
    const int length = asprintf(&whole, "%s%s", prelude, text);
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

/* A kernel that yoke-cc printed has its signature already. */
static yoke_status read_module(const yk_build *job, yk_spirv *module, yk_image *image) {
    const bool native = job->source->language == YOKE_LANGUAGE_SPIRV;
    YK_TRY(yk_spirv_read(image->bytes, image->size, module));
    if (!image->signatures)
        YK_TRY(yk_spirv_kernels(module, image));
    if (native && !image->signature_count)
        return yoke_fail(YOKE_ERROR_BUILD, "the SPIR-V has no kernel");
    if (native)
        YK_TRY(check_native(module, job->target));
    memcpy(image->bytes, module->words, image->size); /* In this machine's byte order. */
    const uint32_t convention = (native ? 0 : find_constants(module)) |
                                (job->source->math == YOKE_MATH_FAST ? YK_ZE_FAST_MATH : 0) |
                                (calls_printf(module) ? YK_ZE_PRINTS : 0);
    for (size_t i = 0; i < image->signature_count; i++) {
        yk_signature *signature = &image->signatures[i];
        if (!signature->required_sub_group_size)
            signature->required_sub_group_size = job->source->sub_group_size;
        signature->convention |= convention;
    }
    return YOKE_SUCCESS;
}

static yoke_status reflect(const yk_build *job, yk_image *image) {
    yk_spirv module = {0};
    const yoke_status status = read_module(job, &module, image);
    yk_spirv_clear(&module);
    return yk_within(status, "%s", job->source->name);
}

static yoke_status compile_as_written(const yk_build *job, yk_image *image) {
    char *text = NULL;
    char *options = NULL;
    yoke_status status = yk_driver_text(job, true, &text, &options);
    if (!status)
        status = compile_text(job, text, options, image);
    free(text);
    free(options);
    return status;
}

static yoke_status build(const yk_build *job, yk_image *image) {
    image->language = job->source->language;
    YK_TRY(image->language == YOKE_LANGUAGE_SPIRV ? yk_spirv_take_source(job->source, image)
                                                  : compile_as_written(job, image));
    return reflect(job, image);
}

static yoke_status describe_machine(const yk_build *job, yk_hardware *machine) {
    (void)job;
    machine->dialect = YK_DIALECT_OPENCL;
    machine->abilities = YK_OPENCL_FAST_FMA;
    return YOKE_SUCCESS;
}

static yoke_status finish(const yk_build *job, yk_image *image) {
    char options[128];
    snprintf(options, sizeof options, "-w -cl-std=%s %s",
             image->signatures->convention & YK_OPENCL_USES_SUB_GROUPS ? "CL2.0" : "CL1.2",
             yk_driver_math_option(job->source->math, true));
    char *text = yk_image_take_text(image);
    const yoke_status status = compile_text(job, text, options, image);
    free(text);
    return status ? status : reflect(job, image);
}

const yk_compiler yk_ze_compiler = {
    .takes_text = true,
    .accepts = accepts,
    .build = build,
    .machine = describe_machine,
    .finish = finish,
    .describe = yk_ze_describe_product,
};
