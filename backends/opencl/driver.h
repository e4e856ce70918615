/* The ICD loader, and what the backend's files share. */
#ifndef YK_OPENCL_DRIVER_H
#define YK_OPENCL_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include "backends/common/library.h"
#include "core/backend.h"
#include "core/base/error.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>

/* An optional entry is called only if the device's platform is new enough: the loader has it even
 * where the driver does not, and then it may hang. */
// clang-format off
#define YK_OPENCL_CALLS(REQUIRED, OPTIONAL)                                                        \
    REQUIRED(clGetPlatformIDs) REQUIRED(clGetPlatformInfo) REQUIRED(clGetDeviceIDs)                \
    REQUIRED(clGetDeviceInfo) REQUIRED(clGetExtensionFunctionAddressForPlatform)                   \
    REQUIRED(clCreateContext) REQUIRED(clReleaseContext)                                           \
    REQUIRED(clCreateCommandQueue) REQUIRED(clGetCommandQueueInfo)                                 \
    REQUIRED(clRetainCommandQueue) REQUIRED(clReleaseCommandQueue)                                 \
    REQUIRED(clFlush) REQUIRED(clFinish)                                                           \
    REQUIRED(clCreateBuffer) REQUIRED(clCreateSubBuffer) REQUIRED(clGetMemObjectInfo)              \
    REQUIRED(clRetainMemObject) REQUIRED(clReleaseMemObject)                                       \
    REQUIRED(clEnqueueMapBuffer) REQUIRED(clEnqueueUnmapMemObject)                                 \
    REQUIRED(clEnqueueMigrateMemObjects) REQUIRED(clEnqueueFillBuffer)                             \
    REQUIRED(clEnqueueReadBuffer) REQUIRED(clEnqueueWriteBuffer) REQUIRED(clEnqueueCopyBuffer)     \
    REQUIRED(clEnqueueReadBufferRect) REQUIRED(clEnqueueWriteBufferRect)                           \
    REQUIRED(clEnqueueCopyBufferRect)                                                              \
    REQUIRED(clCreateProgramWithSource) REQUIRED(clCreateProgramWithBinary)                        \
    REQUIRED(clBuildProgram) REQUIRED(clGetProgramInfo) REQUIRED(clGetProgramBuildInfo)            \
    REQUIRED(clReleaseProgram)                                                                     \
    REQUIRED(clCreateKernel) REQUIRED(clGetKernelInfo) REQUIRED(clGetKernelArgInfo)                \
    REQUIRED(clGetKernelWorkGroupInfo) REQUIRED(clSetKernelArg) REQUIRED(clReleaseKernel)          \
    REQUIRED(clEnqueueNDRangeKernel)                                                               \
    REQUIRED(clEnqueueMarkerWithWaitList) REQUIRED(clEnqueueBarrierWithWaitList)                   \
    REQUIRED(clGetEventInfo) REQUIRED(clGetEventProfilingInfo) REQUIRED(clWaitForEvents)           \
    REQUIRED(clReleaseEvent)                                                                       \
    OPTIONAL(clSVMAlloc) OPTIONAL(clSVMFree) OPTIONAL(clSetKernelArgSVMPointer)                    \
    OPTIONAL(clCreateProgramWithIL) OPTIONAL(clGetKernelSubGroupInfo)
// clang-format on

typedef struct yk_opencl_calls {
    YK_OPENCL_CALLS(YK_CALL_FIELD, YK_CALL_FIELD)
} yk_opencl_calls;

extern yk_opencl_calls yk_cl;

typedef struct yk_opencl_device {
    cl_platform_id platform;
    cl_device_id id;
    unsigned version; /* The platform's, such as 210 for 2.1: it decides which entries exist. */
    cl_device_svm_capabilities svm;
    unsigned compute_units;
    bool host_unified;
    bool sub_groups;
    bool opencl_c_2; /* Devices of OpenCL 3.0 need not have it. */
    bool pocl;
    bool nvidia; /* NVIDIA's own driver. */
} yk_opencl_device;

typedef struct yk_opencl_context {
    yk_opencl_device device;
    cl_context context;
    cl_command_queue service_queue; /* For mapping and the like, so that they wait for no work. */
} yk_opencl_context;

yoke_status yk_opencl_load_driver(void);

/* Never success: sets the message to the call's name and the error's. */
yoke_status yk_opencl_failure(cl_int error, const char *call);

static inline yoke_status yk_opencl_check(cl_int error, const char *call) {
    if (error == CL_SUCCESS)
        return YOKE_SUCCESS;
    const yoke_status status = yk_opencl_failure(error, call);
    return status ? status : YOKE_ERROR_DRIVER;
}

#define YK_CL(name, ...) yk_opencl_check(yk_cl.name(__VA_ARGS__), #name)

/* One of the driver's many "get info" calls, with its leading arguments. */
typedef struct yk_opencl_query {
    enum { YK_OF_PLATFORM, YK_OF_DEVICE, YK_OF_PROGRAM, YK_OF_BUILD, YK_OF_PARAMETER } subject;
    void *object;
    cl_uint name;
    cl_device_id device; /* Of a build. */
    cl_uint index;       /* Of a parameter. */
} yk_opencl_query;

/* The answer in memory from malloc, with a NUL after it. `size` may be NULL. A driver that does not
 * answer is YOKE_ERROR_DRIVER. */
yoke_status yk_opencl_ask(yk_opencl_query query, char **answer, size_t *size);

#endif
