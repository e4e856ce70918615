/* How the loaders find this driver's functions. */
#include "bindings/opencl/platform.h"

#include <string.h>

// clang-format off
#define CALLS(X)                                                                                   \
    X(clBuildProgram) X(clCloneKernel) X(clCompileProgram) X(clCreateBuffer)                       \
    X(clCreateBufferWithProperties) X(clCreateCommandQueue) X(clCreateCommandQueueWithProperties)  \
    X(clCreateContext) X(clCreateContextFromType) X(clCreateKernel) X(clCreateKernelsInProgram)    \
    X(clCreateProgramWithBinary) X(clCreateProgramWithSource) X(clCreateSubBuffer)                 \
    X(clCreateUserEvent) X(clEnqueueBarrier) X(clEnqueueBarrierWithWaitList)                       \
    X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferRect) X(clEnqueueFillBuffer)                       \
    X(clEnqueueMapBuffer) X(clEnqueueMarker) X(clEnqueueMarkerWithWaitList)                        \
    X(clEnqueueMigrateMemObjects) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer)                 \
    X(clEnqueueReadBufferRect) X(clEnqueueTask) X(clEnqueueUnmapMemObject)                         \
    X(clEnqueueWaitForEvents) X(clEnqueueWriteBuffer) X(clEnqueueWriteBufferRect) X(clFinish)      \
    X(clFlush) X(clGetCommandQueueInfo) X(clGetContextInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)   \
    X(clGetEventInfo) X(clGetEventProfilingInfo) X(clGetExtensionFunctionAddress)                  \
    X(clGetExtensionFunctionAddressForPlatform) X(clGetKernelArgInfo) X(clGetKernelInfo)           \
    X(clGetKernelSubGroupInfo) X(clGetKernelWorkGroupInfo) X(clGetMemObjectInfo)                   \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetProgramBuildInfo) X(clGetProgramInfo)          \
    X(clGetSupportedImageFormats) X(clLinkProgram) X(clReleaseCommandQueue) X(clReleaseContext)    \
    X(clReleaseDevice) X(clReleaseEvent) X(clReleaseKernel) X(clReleaseMemObject)                  \
    X(clReleaseProgram) X(clRetainCommandQueue) X(clRetainContext) X(clRetainDevice)               \
    X(clRetainEvent) X(clRetainKernel) X(clRetainMemObject) X(clRetainProgram) X(clSVMAlloc)       \
    X(clSVMFree) X(clSetContextDestructorCallback) X(clSetEventCallback) X(clSetKernelArg)         \
    X(clSetMemObjectDestructorCallback) X(clSetUserEventStatus) X(clUnloadCompiler)                \
    X(clUnloadPlatformCompiler) X(clWaitForEvents)
// clang-format on

#define ENTRY(name) .name = (name),
#define ICD_REFUSED(name, ...) ENTRY(name)
#define ICD_UNMADE(result, name, ...) ENTRY(name)

const cl_icd_dispatch icd_dispatch = {.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
#include "bindings/opencl/absent.def"
                                      CALLS(ENTRY)};

YOKE_API cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms,
                                       cl_uint *count) {
    return clGetPlatformIDs(capacity, platforms, count);
}

YOKE_API void *clGetExtensionFunctionAddress(const char *name) {
    static const struct {
        const char *name;
        void (*function)(void);
    } functions[] = {{"clIcdGetPlatformIDsKHR", (void (*)(void))clIcdGetPlatformIDsKHR},
                     {"clGetPlatformInfo", (void (*)(void))clGetPlatformInfo},
                     {"clGetKernelSubGroupInfoKHR", (void (*)(void))clGetKernelSubGroupInfo}};
    void *address = NULL;
    for (size_t i = 0; name && i < ICD_COUNT(functions); i++) {
        if (strcmp(name, functions[i].name) == 0)
            memcpy((void *)&address, (const void *)&functions[i].function, sizeof address);
    }
    return address;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    return icd_is(platform, ICD_PLATFORM) ? clGetExtensionFunctionAddress(name) : NULL;
}
