/* OpenCL: one context for each device. */
#include "backends/opencl/compiler.h"
#include "backends/opencl/describe.h"
#include "backends/opencl/kernel.h"
#include "backends/opencl/memory.h"
#include "backends/opencl/stream.h"

#include <stdlib.h>

/* No query says how many queues overlap. GPUs have at most this many in hardware by default, and a
 * CPU runs one for each compute unit. */
enum { MOST_STREAMS = 8 };

static void opencl_close(yk_context *context) {
    yk_opencl_context *opencl = (yk_opencl_context *)context;
    if (opencl->service_queue)
        yk_cl.clReleaseCommandQueue(opencl->service_queue);
    if (opencl->context)
        yk_cl.clReleaseContext(opencl->context);
    free(opencl);
}

static yoke_status opencl_open(void *device, yk_context **context, yk_traits *traits) {
    yk_opencl_context *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    made->device = *(yk_opencl_device *)device;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)made->device.platform, 0};
    cl_int error = CL_SUCCESS;
    made->context = yk_cl.clCreateContext(properties, 1, &made->device.id, NULL, NULL, &error);
    yoke_status status = yk_opencl_check(error, "clCreateContext");
    if (!status)
        status = yk_opencl_create_queue(made, 0, &made->service_queue);
    if (status) {
        opencl_close((yk_context *)made);
        return status;
    }
    *traits = (yk_traits){.needs_flush = true,
                          .direct_copies = made->device.host_unified,
                          .streams = YK_MIN(made->device.compute_units, MOST_STREAMS)};
    *context = (yk_context *)made;
    return YOKE_SUCCESS;
}

static yoke_status opencl_native(yk_context *context, yk_stream *stream, yoke_native *native) {
    const yk_opencl_context *opencl = (yk_opencl_context *)context;
    native->backend = YOKE_BACKEND_OPENCL;
    native->device = opencl->device.id;
    native->context = opencl->context;
    native->stream = stream ? ((yk_opencl_stream *)stream)->queue : NULL;
    return YOKE_SUCCESS;
}

static void *opencl_native_memory(yk_memory memory) {
    return memory.handle;
}

extern const yk_backend yk_opencl_backend;
const yk_backend yk_opencl_backend = {
    .name = "opencl",
    .id = YOKE_BACKEND_OPENCL,
    .compiler = &yk_opencl_compiler,
    .enumerate = yk_opencl_enumerate,
    .forget = free,
    .open = opencl_open,
    .close = opencl_close,
    .alloc = yk_opencl_alloc,
    .free = yk_opencl_free,
    .load = yk_opencl_load,
    .function = yk_opencl_function,
    .unload = yk_opencl_unload,
    .stream_open = yk_opencl_stream_open,
    .stream_close = yk_opencl_stream_close,
    .launch = yk_opencl_launch,
    .copy = yk_opencl_copy,
    .fill = yk_opencl_fill,
    .mark = yk_opencl_mark,
    .await = yk_opencl_await,
    .poll = yk_opencl_poll,
    .wait = yk_opencl_wait,
    .elapsed = yk_opencl_elapsed,
    .mark_release = yk_opencl_mark_release,
    .native = opencl_native,
    .native_memory = opencl_native_memory,
    .wrap = yk_opencl_wrap,
    .unwrap = yk_opencl_unwrap,
};
