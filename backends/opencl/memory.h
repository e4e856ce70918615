/* OpenCL's memory. A handle is a cl_mem, which for a pointer lies over its shared virtual memory,
 * so that copies and fills need not tell the two apart. */
#ifndef YK_OPENCL_MEMORY_H
#define YK_OPENCL_MEMORY_H

#include "backends/opencl/driver.h"

/* Without fine-grained shared memory, pinned memory is a buffer that stays mapped. The driver may
 * then be given only its address, as for any host memory. */
static inline bool yk_opencl_is_mapped(const yk_opencl_context *context, yk_memory_kind kind) {
    return kind == YK_MEMORY_PINNED && !(context->device.svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
}

yoke_status yk_opencl_create_buffer(const yk_opencl_context *context, cl_mem_flags flags,
                                    size_t size, void *address, cl_mem *buffer);

yoke_status yk_opencl_alloc(yk_context *context, yk_memory_kind kind, size_t size,
                            yk_memory *memory);
void yk_opencl_free(yk_context *context, yk_memory memory);
yoke_status yk_opencl_wrap(yk_context *context, yk_memory_kind kind, void *native, size_t size,
                           yk_memory *memory);
void yk_opencl_unwrap(yk_context *context, yk_memory memory);

yoke_status yk_opencl_copy(yk_stream *stream, const yk_copy *copy);
yoke_status yk_opencl_fill(yk_stream *stream, const yk_fill *fill);

#endif
