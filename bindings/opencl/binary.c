#include "bindings/opencl/binary.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_SIZE = 8 };

static const char labels[][LABEL_SIZE + 1] = {[CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT] = "YOKECLOB",
                                              [CL_PROGRAM_BINARY_TYPE_LIBRARY] = "YOKECLLI",
                                              [CL_PROGRAM_BINARY_TYPE_EXECUTABLE] = "YOKECLEX"};

/* Once, so that the size that was asked for first stays true. */
static cl_int make_binary(cl_context context, icd_build *build) {
    if (build->binary || !build->program)
        return CL_SUCCESS;
    void *saved = NULL;
    size_t size = 0;
    if (!icd_enter(context->platform))
        return ICD_CLOSED;
    const cl_int error = icd_report(context, yoke_program_save(build->program, &saved, &size));
    icd_leave(context->platform);
    ICD_TRY(error);
    build->binary = malloc(LABEL_SIZE + size);
    if (build->binary) {
        memcpy(mempcpy(build->binary, labels[build->type], LABEL_SIZE), saved, size);
        build->binary_size = LABEL_SIZE + size;
    }
    free(saved);
    return build->binary ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int icd_answer_binaries(cl_program program, bool only_sizes, icd_query query) {
    _Static_assert(sizeof(size_t) == sizeof(void *), "both answers have one size");
    size_t count = 0;
    for (cl_uint i = 0; i < program->context->device_count; i++)
        count += program->builds[i].listed;
    if (query.answer && query.capacity < count * sizeof(size_t))
        return CL_INVALID_VALUE;
    if (query.size)
        *query.size = count * sizeof(size_t);
    size_t *sizes = query.answer;
    void *const *places = (void *const *)query.answer;
    for (icd_build *build = program->builds; query.answer && count; build++) {
        if (!build->listed)
            continue;
        ICD_TRY(make_binary(program->context, build));
        if (only_sizes)
            *sizes = build->binary_size;
        else if (*places && build->binary)
            memcpy(*places, build->binary, build->binary_size);
        sizes++;
        places++;
        count--;
    }
    return CL_SUCCESS;
}

static cl_int load(cl_program program, icd_build *build, const unsigned char *bytes, size_t size) {
    cl_platform_id platform = program->context->platform;
    if (!bytes || !size)
        return CL_INVALID_VALUE;
    icd_build_clear(program, build, false);
    build->listed = true;
    for (cl_program_binary_type type = 0; type < ICD_COUNT(labels) && size > LABEL_SIZE; type++) {
        if (*labels[type] && memcmp(bytes, labels[type], LABEL_SIZE) == 0)
            build->type = type;
    }
    if (!build->type)
        return CL_INVALID_BINARY;
    build->binary = malloc(size);
    if (!build->binary)
        return CL_OUT_OF_HOST_MEMORY;
    memcpy(build->binary, bytes, build->binary_size = size);
    if (!icd_enter(platform))
        return ICD_CLOSED;
    const yoke_status status = yoke_program_restore(platform->runtime, bytes + LABEL_SIZE,
                                                    size - LABEL_SIZE, &build->program);
    icd_leave(platform);
    return status == YOKE_ERROR_OUT_OF_MEMORY ? CL_OUT_OF_HOST_MEMORY
           : status                           ? CL_INVALID_BINARY
                                              : CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *outcomes, cl_int *stored) {
    if (!icd_is(context, ICD_CONTEXT))
        return icd_deliver(NULL, CL_INVALID_CONTEXT, stored);
    if (!count || !devices || !sizes || !binaries)
        return icd_deliver(NULL, CL_INVALID_VALUE, stored);
    for (cl_uint i = 0; i < count; i++) {
        if (icd_context_find(context, devices[i]) < 0)
            return icd_deliver(NULL, CL_INVALID_DEVICE, stored);
    }
    cl_program program = icd_program_create(context);
    cl_int error = program ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; program && i < count; i++) {
        const cl_int outcome =
            load(program, &program->builds[icd_context_find(context, devices[i])], binaries[i],
                 sizes[i]);
        if (outcomes)
            outcomes[i] = outcome;
        error = error ? error : outcome;
    }
    return icd_deliver(program, error, stored);
}
