/* The optional features that Yoke lacks answer as OpenCL 3.0 says. */
#include "bindings/opencl/object.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

/* A wrong handle is the first error. */
// clang-format off
#define CHECKED(error) _Generic(handle,                                                            \
    cl_device_id: icd_is(handle, ICD_DEVICE) ? (error) : CL_INVALID_DEVICE,                        \
    cl_context: icd_is(handle, ICD_CONTEXT) ? (error) : CL_INVALID_CONTEXT,                        \
    cl_command_queue: icd_is(handle, ICD_QUEUE) ? (error) : CL_INVALID_COMMAND_QUEUE,              \
    cl_program: icd_is(handle, ICD_PROGRAM) ? (error) : CL_INVALID_PROGRAM,                        \
    cl_kernel: icd_is(handle, ICD_KERNEL) ? (error) : CL_INVALID_KERNEL,                           \
    default: (error))
// clang-format on

#define ICD_REFUSED(name, error, ...)                                                              \
    cl_int name(__VA_ARGS__) {                                                                     \
        return CHECKED(error);                                                                     \
    }
#define ICD_UNMADE(result, name, error, ...)                                                       \
    result name(__VA_ARGS__) {                                                                     \
        return icd_deliver(NULL, CHECKED(error), stored);                                          \
    }
#include "bindings/opencl/absent.def"

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint capacity, cl_image_format *formats, cl_uint *count) {
    if (!icd_is(context, ICD_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (formats && !capacity)
        return CL_INVALID_VALUE;
    if (count)
        *count = 0;
    return CL_SUCCESS;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return NULL;
}

void clSVMFree(cl_context context, void *pointer) {
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
