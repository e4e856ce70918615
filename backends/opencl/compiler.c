#include "backends/opencl/compiler.h"

#include "backends/common/driver_text.h"
#include "backends/opencl/log.h"
#include "core/device/target.h"
#include "core/opencl_entry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool accepts(const yoke_target *target, yoke_language language) {
    const char *intermediate = yk_target_string(target, "il_version");
    if (language == YOKE_LANGUAGE_SPIRV)
        return intermediate && strstr(intermediate, "SPIR-V");
    return language == YOKE_LANGUAGE_OPENCL_C && yk_target_boolean(target, "portable_kernels");
}

static yoke_status read_log(const yk_opencl_context *context, cl_program program, const char *text,
                            char **log) {
    const yk_opencl_query query = {YK_OF_BUILD, program, CL_PROGRAM_BUILD_LOG, context->device.id,
                                   0};
    YK_TRY(yk_opencl_ask(query, log, NULL));
    size_t end = strlen(*log);
    while (end && strchr(" \r\n", (*log)[end - 1]))
        (*log)[--end] = '\0';
    return text ? yk_opencl_relocate_log(text, log) : YOKE_SUCCESS;
}

yoke_status yk_opencl_build_program(const yk_opencl_context *context, cl_program program,
                                    const char *text, const char *options) {
    const cl_int error = yk_cl.clBuildProgram(program, 1, &context->device.id, options, NULL, NULL);
    if (!error)
        return YOKE_SUCCESS;
    char *log = NULL;
    const yoke_status reading = read_log(context, program, text, &log);
    yoke_status status = yk_opencl_check(error, "clBuildProgram");
    if (reading == YOKE_ERROR_OUT_OF_MEMORY)
        status = yk_out_of_memory();
    else if (!reading && *log && status != YOKE_ERROR_OUT_OF_MEMORY)
        status = yoke_fail(YOKE_ERROR_BUILD, "%s", log);
    free(log);
    return status;
}

static yoke_status start_image(yk_image *image, yk_opencl_form form, const char *options,
                               size_t code_size, char **code) {
    image->size = 1 + strlen(options) + 1 + code_size;
    char *bytes = image->bytes = malloc(image->size);
    if (!bytes)
        return yk_out_of_memory();
    bytes[0] = (char)form;
    *code = stpcpy(bytes + 1, options) + 1;
    return YOKE_SUCCESS;
}

static yoke_status keep_binary(cl_program program, const char *options, yk_image *image) {
    size_t size = 0;
    char *binary = NULL;
    YK_TRY(YK_CL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    if (!size)
        return yoke_fail(YOKE_ERROR_DRIVER, "the driver gives no binary of the built program");
    YK_TRY(start_image(image, YK_OPENCL_BINARY, options, size, &binary));
    return YK_CL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary,
                 NULL);
}

/* PoCL generates a kernel's code at its launch, for that group size, and has a cache of its own.
 * Asked for a binary, it generates every kernel's once more, and never uses that. */
static yoke_status keep_text(const char *text, const char *options, yk_image *image) {
    const size_t size = strlen(text) + 1;
    char *code = NULL;
    YK_TRY(start_image(image, YK_OPENCL_TEXT, options, size, &code));
    memcpy(code, text, size);
    return YOKE_SUCCESS;
}

static yoke_status make_image(const yk_opencl_context *context, cl_program program,
                              const char *text, const char *options, yk_image *image) {
    YK_TRY(yk_opencl_build_program(context, program, text, options));
    YK_TRY(read_log(context, program, text, &image->log));
    if (!*image->log) {
        free(image->log);
        image->log = NULL;
    }
    const yk_opencl_query version = {YK_OF_DEVICE, context->device.id, CL_DRIVER_VERSION, NULL, 0};
    YK_TRY(yk_opencl_ask(version, &image->compiler_version, NULL));
    if (!image->signatures)
        YK_TRY(yk_opencl_read_signatures(context, program, text, options, image));
    return text && context->device.pocl ? keep_text(text, options, image)
                                        : keep_binary(program, options, image);
}

/* `options` may be changed. */
static yoke_status build_text(const yk_build *build, const char *text, char *options,
                              yk_image *image) {
    const yk_opencl_context *context = (yk_opencl_context *)build->context;
    char *standard = strstr(options, "-cl-std=CL2.0");
    if (standard && !context->device.opencl_c_2 && context->device.version >= 300)
        standard[strlen("-cl-std=CL")] = '3';
    cl_int error = CL_SUCCESS;
    cl_program program = yk_cl.clCreateProgramWithSource(context->context, 1, &text, NULL, &error);
    YK_TRY(yk_opencl_check(error, "clCreateProgramWithSource"));
    const yoke_status status = make_image(context, program, text, options, image);
    yk_cl.clReleaseProgram(program);
    return status;
}

static bool has_arithmetic(const yk_build *build, cl_device_fp_config ability) {
    return yk_target_integer(build->target, "opencl.single_fp_config") & ability;
}

static yoke_status describe_machine(const yk_build *build, yk_hardware *machine) {
    machine->dialect = YK_DIALECT_OPENCL;
    machine->abilities = has_arithmetic(build, CL_FP_FMA) ? YK_OPENCL_FAST_FMA : 0;
    if (((const yk_opencl_context *)build->context)->device.pocl)
        machine->abilities |= YK_OPENCL_FEW_BARRIERS;
    if (has_arithmetic(build, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
        machine->abilities |= YK_OPENCL_EXACT_DIVISION;
    return YOKE_SUCCESS;
}

static yoke_status finish(const yk_build *build, yk_image *image) {
    char options[128];
    snprintf(options, sizeof options, "-w -cl-std=%s %s",
             image->signatures->convention & YK_OPENCL_USES_SUB_GROUPS ? "CL2.0" : "CL1.2",
             yk_driver_math_option(build->source->math,
                                   has_arithmetic(build, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)));
    char *text = yk_image_take_text(image);
    const yoke_status status = build_text(build, text, options, image);
    free(text);
    return status;
}

static yoke_status build_as_written(const yk_build *build, yk_image *image) {
    char *text = NULL;
    char *options = NULL;
    yoke_status status = yk_driver_text(
        build, has_arithmetic(build, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT), &text, &options);
    if (!status)
        status = build_text(build, text, options, image);
    free(text);
    free(options);
    return status;
}

static yoke_status build_spirv(const yk_build *build, yk_image *image) {
    const yk_opencl_context *context = (yk_opencl_context *)build->context;
    const yk_source *source = build->source;
    static const uint32_t magic = 0x07230203;
    if (source->size < 20 || source->size % 4 || memcmp(source->bytes, &magic, sizeof magic) != 0)
        return yoke_fail(YOKE_ERROR_BUILD, "%s is not a SPIR-V module", source->name);
    __typeof__(yk_cl.clCreateProgramWithIL) create = yk_cl.clCreateProgramWithIL;
    if (context->device.version < 210 || !create) {
        void *address = yk_cl.clGetExtensionFunctionAddressForPlatform(context->device.platform,
                                                                       "clCreateProgramWithILKHR");
        memcpy((void *)&create, (void *)&address, sizeof address);
    }
    if (!create)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "the driver cannot load SPIR-V");
    cl_int error = CL_SUCCESS;
    cl_program program = create(context->context, source->bytes, source->size, &error);
    if (error == CL_INVALID_VALUE)
        return yoke_fail(YOKE_ERROR_BUILD, "the driver rejects the SPIR-V of %s", source->name);
    YK_TRY(yk_opencl_check(error, "clCreateProgramWithIL"));
    const yoke_status status = make_image(context, program, NULL, "", image);
    yk_cl.clReleaseProgram(program);
    return status;
}

static yoke_status build_image(const yk_build *build, yk_image *image) {
    image->language = build->source->language;
    return image->language == YOKE_LANGUAGE_OPENCL_C ? build_as_written(build, image)
                                                     : build_spirv(build, image);
}

const yk_compiler yk_opencl_compiler = {.in_driver = true,
                                        .takes_text = true,
                                        .accepts = accepts,
                                        .build = build_image,
                                        .machine = describe_machine,
                                        .finish = finish};
