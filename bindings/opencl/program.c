#include "bindings/opencl/program.h"

#include "bindings/opencl/binary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void icd_build_clear(cl_program program, icd_build *build, bool keeps_code) {
    const bool open = icd_enter(program->context->platform);
    for (size_t i = 0; i < build->entry_count; i++) {
        if (open)
            yoke_kernel_release(build->entries[i].kernel);
        free(build->entries[i].name);
        free(build->entries[i].parameters);
    }
    free(build->entries);
    free(build->options);
    free(build->log);
    icd_build cleared = {.listed = build->listed, .status = CL_BUILD_NONE};
    if (keeps_code) {
        cleared.type = build->type;
        cleared.program = build->program;
        cleared.binary = build->binary;
        cleared.binary_size = build->binary_size;
    } else {
        if (open)
            yoke_program_release(build->program);
        free(build->binary);
    }
    *build = cleared;
    if (open)
        icd_leave(program->context->platform);
}

static void destroy(void *object) {
    cl_program program = object;
    for (cl_uint i = 0; i < program->context->device_count; i++)
        icd_build_clear(program, &program->builds[i], false);
    free(program->source);
    pthread_mutex_destroy(&program->lock);
    icd_release(program->context);
}

cl_program icd_program_create(cl_context context) {
    cl_program program = icd_create(
        ICD_PROGRAM, sizeof *program + context->device_count * sizeof(icd_build), destroy);
    if (!program)
        return NULL;
    program->context = icd_retain(context);
    pthread_mutex_init(&program->lock, NULL);
    for (cl_uint i = 0; i < context->device_count; i++)
        program->builds[i].status = CL_BUILD_NONE;
    return program;
}

icd_build *icd_program_build(cl_program program, cl_device_id device) {
    const int place = icd_context_find(program->context, device);
    return place >= 0 && program->builds[place].listed ? &program->builds[place] : NULL;
}

icd_build *icd_program_executable(cl_program program) {
    for (cl_uint i = 0; i < program->context->device_count; i++) {
        if (program->builds[i].entries)
            return &program->builds[i];
    }
    return NULL;
}

/* A length may count a final NUL. */
static cl_int join(cl_uint count, const char **texts, const size_t *lengths, char **joined) {
    for (cl_uint i = 0; i < count; i++) {
        if (!texts[i])
            return CL_INVALID_VALUE;
    }
    size_t size = 0;
    FILE *out = open_memstream(joined, &size);
    if (!out)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count; i++)
        fwrite(texts[i], 1,
               lengths && lengths[i] ? strnlen(texts[i], lengths[i]) : strlen(texts[i]), out);
    const bool failed = ferror(out);
    return fclose(out) || failed || !*joined ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *stored) {
    if (!icd_is(context, ICD_CONTEXT))
        return icd_deliver(NULL, CL_INVALID_CONTEXT, stored);
    if (!count || !texts)
        return icd_deliver(NULL, CL_INVALID_VALUE, stored);
    cl_program program = icd_program_create(context);
    if (!program)
        return icd_deliver(NULL, CL_OUT_OF_HOST_MEMORY, stored);
    for (cl_uint i = 0; i < context->device_count; i++)
        program->builds[i].listed = true;
    return icd_deliver(program, join(count, texts, lengths, &program->source), stored);
}

cl_int clRetainProgram(cl_program program) {
    return icd_retain_handle(program, ICD_PROGRAM, CL_INVALID_PROGRAM);
}

cl_int clReleaseProgram(cl_program program) {
    return icd_release_handle(program, ICD_PROGRAM, CL_INVALID_PROGRAM);
}

static cl_int answer_kernel_names(const icd_build *build, icd_query query) {
    char *names = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&names, &size);
    for (size_t i = 0; out && i < build->entry_count; i++)
        fprintf(out, "%s%s", i ? ";" : "", build->entries[i].name);
    const cl_int error =
        !out || fclose(out) ? CL_OUT_OF_HOST_MEMORY : icd_answer_text(query, names);
    free(names);
    return error;
}

static cl_int answer_devices(cl_program program, bool only_count, icd_query query) {
    cl_device_id devices[YOKE_MAX_DEVICES];
    cl_uint count = 0;
    for (cl_uint i = 0; i < program->context->device_count && count < ICD_COUNT(devices); i++) {
        if (program->builds[i].listed)
            devices[count++] = program->context->devices[i];
    }
    return only_count ? ICD_ANSWER(query, cl_uint, count)
                      : icd_answer(query, (const void *)devices, count * sizeof(cl_device_id));
}

static cl_int answer_of_program(cl_program program, cl_program_info name, icd_query query) {
    const icd_build *built = icd_program_executable(program);
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return ICD_ANSWER(query, cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return ICD_ANSWER(query, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES:
    case CL_PROGRAM_DEVICES:
        return answer_devices(program, name == CL_PROGRAM_NUM_DEVICES, query);
    case CL_PROGRAM_SOURCE:
        return icd_answer_text(query, program->source);
    case CL_PROGRAM_IL:
        return icd_answer(query, NULL, 0);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return icd_answer_binaries(program, name == CL_PROGRAM_BINARY_SIZES, query);
    case CL_PROGRAM_NUM_KERNELS:
        return built ? ICD_ANSWER(query, size_t, built->entry_count)
                     : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_KERNEL_NAMES:
        return built ? answer_kernel_names(built, query) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return built ? ICD_ANSWER(query, cl_bool, CL_FALSE) : CL_INVALID_PROGRAM_EXECUTABLE;
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t capacity, void *answer,
                        size_t *size) {
    if (!icd_is(program, ICD_PROGRAM))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->lock);
    const cl_int error = answer_of_program(program, name, (icd_query){capacity, answer, size});
    pthread_mutex_unlock(&program->lock);
    return error;
}

static cl_int answer_of_build(const icd_build *build, cl_program_build_info name, icd_query query) {
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return ICD_ANSWER(query, cl_build_status, build->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return icd_answer_text(query, build->options);
    case CL_PROGRAM_BUILD_LOG:
        return icd_answer_text(query, build->log);
    case CL_PROGRAM_BINARY_TYPE:
        return ICD_ANSWER(query, cl_program_binary_type, build->type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return ICD_ANSWER(query, size_t, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *answer, size_t *size) {
    if (!icd_is(program, ICD_PROGRAM))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->lock);
    const icd_build *build = icd_program_build(program, device);
    const cl_int error = build ? answer_of_build(build, name, (icd_query){capacity, answer, size})
                               : CL_INVALID_DEVICE;
    pthread_mutex_unlock(&program->lock);
    return error;
}
