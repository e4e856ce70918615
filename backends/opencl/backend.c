/* OpenCL: one context for each device, in-order queues as streams, and markers as marks. */
#include "backends/opencl/compiler.h"
#include "backends/opencl/describe.h"
#include "backends/opencl/kernel.h"
#include "backends/opencl/memory.h"

#include <stdlib.h>

static yoke_status create_queue(const yk_opencl_context *context,
                                cl_command_queue_properties properties, cl_command_queue *queue) {
    cl_int error = CL_SUCCESS;
    *queue = yk_cl.clCreateCommandQueue(context->context, context->device.id, properties, &error);
    return yk_opencl_check(error, "clCreateCommandQueue");
}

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
        status = create_queue(made, 0, &made->service_queue);
    if (status) {
        opencl_close((yk_context *)made);
        return status;
    }
    *traits = (yk_traits){.needs_flush = true, .direct_copies = made->device.host_unified};
    *context = (yk_context *)made;
    return YOKE_SUCCESS;
}

static yoke_status adopt_queue(const yk_opencl_context *context, cl_command_queue queue) {
    cl_context owner = NULL;
    cl_command_queue_properties properties = 0;
    YK_TRY(YK_CL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&owner,
                 NULL));
    YK_TRY(YK_CL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                 NULL));
    if (owner != context->context)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the cl_command_queue belongs to another context; "
                                              "create it in the one that yoke_device_native gives");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the cl_command_queue must be in order");
    return YK_CL(clRetainCommandQueue, queue);
}

static yoke_status opencl_stream_open(yk_context *context, yk_stream_role role, void *native,
                                      yk_stream **stream) {
    (void)role;
    yk_opencl_stream *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (yk_opencl_stream){(yk_opencl_context *)context, native};
    const yoke_status status =
        native ? adopt_queue(made->context, native)
               : create_queue(made->context, CL_QUEUE_PROFILING_ENABLE, &made->queue);
    if (status)
        free(made);
    else
        *stream = (yk_stream *)made;
    return status;
}

static void opencl_stream_close(yk_stream *stream) {
    yk_opencl_stream *opencl = (yk_opencl_stream *)stream;
    yk_cl.clFinish(opencl->queue);
    yk_cl.clReleaseCommandQueue(opencl->queue);
    free(opencl);
}

/* OpenCL has no word for a fault. Drivers report one at a later call, and NVIDIA's as a lack of
 * resources, an invalid queue or a code of its own. */
static yoke_status as_fault(yoke_status status) {
    return status && status != YOKE_ERROR_OUT_OF_MEMORY ? YOKE_ERROR_DEVICE_LOST : status;
}

static yoke_status opencl_mark(yk_stream *stream, bool timed, yk_mark **mark) {
    (void)timed;
    cl_command_queue queue = ((yk_opencl_stream *)stream)->queue;
    cl_event event = NULL;
    YK_TRY(as_fault(YK_CL(clEnqueueMarkerWithWaitList, queue, 0, NULL, &event)));
    const yoke_status status = as_fault(YK_CL(clFlush, queue));
    if (status)
        yk_cl.clReleaseEvent(event);
    else
        *mark = (yk_mark *)event;
    return status;
}

static yoke_status opencl_await(yk_stream *stream, yk_mark *mark) {
    cl_event event = (cl_event)mark;
    return YK_CL(clEnqueueBarrierWithWaitList, ((yk_opencl_stream *)stream)->queue, 1, &event,
                 NULL);
}

static yoke_status opencl_poll(yk_mark *mark, bool *complete) {
    cl_int state = CL_QUEUED;
    *complete = false;
    YK_TRY(as_fault(YK_CL(clGetEventInfo, (cl_event)mark, CL_EVENT_COMMAND_EXECUTION_STATUS,
                          sizeof state, &state, NULL)));
    *complete = state <= CL_COMPLETE;
    if (state >= CL_COMPLETE)
        return YOKE_SUCCESS;
    yk_opencl_failure(state, "a command failed on the device");
    return YOKE_ERROR_DEVICE_LOST;
}

/* The event's own status says more than that of the wait. */
static yoke_status opencl_wait(yk_mark *mark) {
    cl_event event = (cl_event)mark;
    const cl_int error = yk_cl.clWaitForEvents(1, &event);
    if (!error)
        return YOKE_SUCCESS;
    bool complete = false;
    YK_TRY(opencl_poll(mark, &complete));
    return as_fault(yk_opencl_check(error, "clWaitForEvents"));
}

static yoke_status opencl_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    cl_ulong first = 0;
    cl_ulong last = 0;
    YK_TRY(YK_CL(clGetEventProfilingInfo, (cl_event)start, CL_PROFILING_COMMAND_END, sizeof first,
                 &first, NULL));
    YK_TRY(YK_CL(clGetEventProfilingInfo, (cl_event)end, CL_PROFILING_COMMAND_END, sizeof last,
                 &last, NULL));
    *ns = last > first ? last - first : 0;
    return YOKE_SUCCESS;
}

static void opencl_mark_release(yk_mark *mark) {
    yk_cl.clReleaseEvent((cl_event)mark);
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
    .stream_open = opencl_stream_open,
    .stream_close = opencl_stream_close,
    .launch = yk_opencl_launch,
    .copy = yk_opencl_copy,
    .fill = yk_opencl_fill,
    .mark = opencl_mark,
    .await = opencl_await,
    .poll = opencl_poll,
    .wait = opencl_wait,
    .elapsed = opencl_elapsed,
    .mark_release = opencl_mark_release,
    .native = opencl_native,
    .native_memory = opencl_native_memory,
    .wrap = yk_opencl_wrap,
    .unwrap = yk_opencl_unwrap,
};
