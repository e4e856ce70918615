#include "backends/opencl/memory.h"

enum { ALIGNMENT = 128 };

static yoke_status check_allocation(cl_int error, const char *call) {
    const yoke_status status = yk_opencl_check(error, call);
    return error == CL_OUT_OF_RESOURCES ? YOKE_ERROR_OUT_OF_MEMORY : status;
}

yoke_status yk_opencl_create_buffer(const yk_opencl_context *context, cl_mem_flags flags,
                                    size_t size, void *address, cl_mem *buffer) {
    cl_int error = CL_SUCCESS;
    *buffer =
        yk_cl.clCreateBuffer(context->context, CL_MEM_READ_WRITE | flags, size, address, &error);
    return check_allocation(error, "clCreateBuffer");
}

/* Drivers put off allocating until the first use, when it is too late to make room. */
static yoke_status make_resident(const yk_opencl_context *context, cl_mem buffer) {
    if (context->device.host_unified)
        return YOKE_SUCCESS;
    const cl_int error = yk_cl.clEnqueueMigrateMemObjects(
        context->service_queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    YK_TRY(check_allocation(error, "clEnqueueMigrateMemObjects"));
    return check_allocation(yk_cl.clFinish(context->service_queue), "clFinish");
}

static yoke_status map(const yk_opencl_context *context, cl_mem buffer, size_t size,
                       char **address) {
    cl_int error = CL_SUCCESS;
    *address = yk_cl.clEnqueueMapBuffer(context->service_queue, buffer, CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &error);
    return check_allocation(error, "clEnqueueMapBuffer");
}

static yoke_status alloc_buffer(const yk_opencl_context *context, yk_memory_kind kind, size_t size,
                                yk_memory *memory) {
    const bool pinned = kind == YK_MEMORY_PINNED;
    cl_mem buffer = NULL;
    char *address = NULL;
    YK_TRY(
        yk_opencl_create_buffer(context, pinned ? CL_MEM_ALLOC_HOST_PTR : 0, size, NULL, &buffer));
    const yoke_status status =
        pinned ? map(context, buffer, size, &address) : make_resident(context, buffer);
    if (status)
        yk_cl.clReleaseMemObject(buffer);
    else
        *memory = (yk_memory){buffer, address, 0, kind};
    return status;
}

static yoke_status check_pointer_kind(const yk_opencl_context *context, yk_memory_kind kind) {
    if (!context->device.svm)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "the driver has no shared virtual memory, so no pointers; use a buffer");
    if (kind != YK_MEMORY_DEVICE && !(context->device.svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "the driver has no fine-grained shared virtual memory, so no pointer that "
                         "both the host and kernels can use");
    return YOKE_SUCCESS;
}

static yoke_status wrap_pointer(const yk_opencl_context *context, yk_memory_kind kind,
                                void *address, size_t size, yk_memory *memory) {
    cl_mem buffer = NULL;
    YK_TRY(yk_opencl_create_buffer(context, CL_MEM_USE_HOST_PTR, size, address, &buffer));
    *memory = (yk_memory){buffer, address, 0, kind};
    return YOKE_SUCCESS;
}

yoke_status yk_opencl_alloc(yk_context *context, yk_memory_kind kind, size_t size,
                            yk_memory *memory) {
    const yk_opencl_context *opencl = (yk_opencl_context *)context;
    if (kind == YK_MEMORY_BUFFER || yk_opencl_is_mapped(opencl, kind))
        return alloc_buffer(opencl, kind, size, memory);
    YK_TRY(check_pointer_kind(opencl, kind));
    const cl_svm_mem_flags grain = kind == YK_MEMORY_DEVICE ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER;
    void *address = yk_cl.clSVMAlloc(opencl->context, CL_MEM_READ_WRITE | grain, size, ALIGNMENT);
    if (!address)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "clSVMAlloc refuses %zu bytes", size);
    const yoke_status status = wrap_pointer(opencl, kind, address, size, memory);
    if (status)
        yk_cl.clSVMFree(opencl->context, address);
    return status;
}

void yk_opencl_free(yk_context *context, yk_memory memory) {
    const yk_opencl_context *opencl = (yk_opencl_context *)context;
    const bool mapped = yk_opencl_is_mapped(opencl, memory.kind);
    if (mapped) {
        yk_cl.clEnqueueUnmapMemObject(opencl->service_queue, memory.handle, memory.address, 0, NULL,
                                      NULL);
        yk_cl.clFinish(opencl->service_queue);
    }
    yk_cl.clReleaseMemObject(memory.handle);
    if (memory.address && !mapped)
        yk_cl.clSVMFree(opencl->context, memory.address);
}

static yoke_status wrap_buffer(const yk_opencl_context *context, cl_mem buffer, size_t size,
                               yk_memory *memory) {
    cl_context owner = NULL;
    size_t actual = 0;
    YK_TRY(YK_CL(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&owner,
                 NULL));
    YK_TRY(YK_CL(clGetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof actual, &actual, NULL));
    if (owner != context->context)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the cl_mem belongs to another context; create it in "
                                              "the one that yoke_device_native gives");
    if (size > actual)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the cl_mem has %zu bytes, not %zu", actual, size);
    YK_TRY(YK_CL(clRetainMemObject, buffer));
    *memory = (yk_memory){buffer, NULL, 0, YK_MEMORY_BUFFER};
    return YOKE_SUCCESS;
}

yoke_status yk_opencl_wrap(yk_context *context, yk_memory_kind kind, void *native, size_t size,
                           yk_memory *memory) {
    const yk_opencl_context *opencl = (yk_opencl_context *)context;
    if (kind == YK_MEMORY_BUFFER)
        return wrap_buffer(opencl, native, size, memory);
    YK_TRY(check_pointer_kind(opencl, kind));
    return wrap_pointer(opencl, kind, native, size, memory);
}

void yk_opencl_unwrap(yk_context *context, yk_memory memory) {
    (void)context;
    yk_cl.clReleaseMemObject(memory.handle);
}
