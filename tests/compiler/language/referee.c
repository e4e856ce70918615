#define CL_TARGET_OPENCL_VERSION 120

#include "tests/compiler/language/trial.h"

#include <CL/cl.h>
#include <stdlib.h>

enum { MAX_PLATFORMS = 16, LOG_SIZE = 8192 };

struct referee {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
};

static cl_device_id find_pocl(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        char name[256] = "";
        cl_device_id device = NULL;
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, "Portable Computing Language") &&
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS)
            return device;
    }
    return NULL;
}

bool referee_exists(void) {
    return find_pocl();
}

referee *referee_build(const char *source, const char *options) {
    if (trial_only_builds())
        return NULL;
    cl_device_id device = find_pocl();
    if (!device)
        skip_because("PoCL, the referee, is not installed");
    referee *judge = calloc(1, sizeof *judge);
    assert_non_null(judge);
    judge->context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    judge->queue = clCreateCommandQueue(judge->context, device, 0, NULL);
    judge->program = clCreateProgramWithSource(judge->context, 1, &source, NULL, NULL);
    if (clBuildProgram(judge->program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        static char log[LOG_SIZE];
        clGetProgramBuildInfo(judge->program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fail_msg("the referee rejects the source: %s", log);
    }
    return judge;
}

void *referee_run(referee *judge, const trial *what) {
    void *result = calloc(1, what->out_size);
    assert_non_null(result);
    cl_kernel kernel = clCreateKernel(judge->program, what->kernel, NULL);
    const cl_mem buffers[] = {
        clCreateBuffer(judge->context, CL_MEM_COPY_HOST_PTR, what->in_size, (void *)what->in, NULL),
        clCreateBuffer(judge->context, CL_MEM_COPY_HOST_PTR, what->out_size, result, NULL)};
    for (cl_uint i = 0; i < 2; i++)
        assert_int_equal(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), CL_SUCCESS);
    if (what->local_size)
        assert_int_equal(clSetKernelArg(kernel, 2, what->local_size, NULL), CL_SUCCESS);
    const yoke_range *range = &what->range;
    assert_int_equal(clEnqueueNDRangeKernel(judge->queue, kernel, (cl_uint)range->dimensions,
                                            range->offset, range->global,
                                            range->group[0] ? range->group : NULL, 0, NULL, NULL),
                     CL_SUCCESS);
    assert_int_equal(clEnqueueReadBuffer(judge->queue, buffers[1], CL_TRUE, 0, what->out_size,
                                         result, 0, NULL, NULL),
                     CL_SUCCESS);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
    return result;
}

void referee_release(referee *judge) {
    if (!judge)
        return;
    clReleaseProgram(judge->program);
    clReleaseCommandQueue(judge->queue);
    clReleaseContext(judge->context);
    free(judge);
}
