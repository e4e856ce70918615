#include "backends/opencl/stream.h"

#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

typedef struct opencl_mark {
    yk_opencl_stream *stream;
    cl_event event;
    uint64_t launches; /* The number of watched launches before it. */
} opencl_mark;

yoke_status yk_opencl_create_queue(const yk_opencl_context *context,
                                   cl_command_queue_properties properties,
                                   cl_command_queue *queue) {
    cl_int error = CL_SUCCESS;
    *queue = yk_cl.clCreateCommandQueue(context->context, context->device.id, properties, &error);
    return yk_opencl_check(error, "clCreateCommandQueue");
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

yoke_status yk_opencl_stream_open(yk_context *context, yk_stream_role role, void *native,
                                  yk_stream **stream) {
    (void)role;
    yk_opencl_stream *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (yk_opencl_stream){.context = (yk_opencl_context *)context,
                               .queue = native,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    const yoke_status status =
        native ? adopt_queue(made->context, native)
               : yk_opencl_create_queue(made->context, CL_QUEUE_PROFILING_ENABLE, &made->queue);
    if (status)
        free(made);
    else
        *stream = (yk_stream *)made;
    return status;
}

void yk_opencl_stream_close(yk_stream *stream) {
    yk_opencl_stream *opencl = (yk_opencl_stream *)stream;
    yk_cl.clFinish(opencl->queue);
    for (uint64_t i = 0; i < opencl->watched - opencl->checked; i++)
        yk_cl.clReleaseEvent(opencl->events[i]);
    yk_cl.clReleaseCommandQueue(opencl->queue);
    free((void *)opencl->events);
    free(opencl);
}

static yoke_status make_room(yk_opencl_stream *stream) {
    pthread_mutex_lock(&stream->lock);
    const yoke_status status =
        YK_RESERVE(stream->events, stream->event_capacity, stream->watched - stream->checked + 1);
    pthread_mutex_unlock(&stream->lock);
    return status;
}

/* NVIDIA's faults stick to the context, and its events are slow. */
yoke_status yk_opencl_enqueue_kernel(yk_opencl_stream *stream, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *size,
                                     const size_t *group) {
    const bool watch = !stream->context->device.nvidia;
    cl_event event = NULL;
    if (watch)
        YK_TRY(make_room(stream));
    YK_TRY(YK_CL(clEnqueueNDRangeKernel, stream->queue, kernel, dimensions, offset, size, group, 0,
                 NULL, watch ? &event : NULL));
    if (watch) {
        pthread_mutex_lock(&stream->lock);
        stream->events[stream->watched++ - stream->checked] = event;
        pthread_mutex_unlock(&stream->lock);
    }
    return YOKE_SUCCESS;
}

/* OpenCL has no word for a fault. Drivers report one at a later call, and NVIDIA's as a lack of
 * resources, an invalid queue or a code of its own. */
static yoke_status as_fault(yoke_status status) {
    return status && status != YOKE_ERROR_OUT_OF_MEMORY ? YOKE_ERROR_DEVICE_LOST : status;
}

yoke_status yk_opencl_mark(yk_stream *stream, bool timed, yk_mark **mark) {
    (void)timed;
    yk_opencl_stream *opencl = (yk_opencl_stream *)stream;
    opencl_mark *made = malloc(sizeof *made);
    if (!made)
        return yk_out_of_memory();
    *made = (opencl_mark){opencl, NULL, opencl->watched};
    yoke_status status = YK_CL(clEnqueueMarkerWithWaitList, opencl->queue, 0, NULL, &made->event);
    if (!status)
        status = YK_CL(clFlush, opencl->queue);
    if (status)
        yk_opencl_mark_release((yk_mark *)made);
    else
        *mark = (yk_mark *)made;
    return as_fault(status);
}

void yk_opencl_mark_release(yk_mark *mark) {
    opencl_mark *opencl = (opencl_mark *)mark;
    if (opencl->event)
        yk_cl.clReleaseEvent(opencl->event);
    free(opencl);
}

yoke_status yk_opencl_await(yk_stream *stream, yk_mark *mark) {
    return YK_CL(clEnqueueBarrierWithWaitList, ((yk_opencl_stream *)stream)->queue, 1,
                 &((opencl_mark *)mark)->event, NULL);
}

/* Negative if the command, or the question, failed. */
static cl_int state_of(cl_event event) {
    cl_int state = CL_QUEUED;
    const cl_int error =
        yk_cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return error ? error : state;
}

/* The failure of any launch before a mark that is complete. */
static cl_int check_launches(const opencl_mark *mark) {
    yk_opencl_stream *stream = mark->stream;
    pthread_mutex_lock(&stream->lock);
    size_t done = 0;
    for (; stream->checked < mark->launches; done++, stream->checked++) {
        const cl_int state = state_of(stream->events[done]);
        yk_cl.clReleaseEvent(stream->events[done]);
        if (state < 0 && !stream->failure) {
            stream->failure = state;
            stream->failed_launch = stream->checked;
        }
    }
    if (done)
        memmove((void *)stream->events, (void *)(stream->events + done),
                (stream->watched - stream->checked) * sizeof(cl_event));
    const cl_int failure = mark->launches > stream->failed_launch ? stream->failure : CL_SUCCESS;
    pthread_mutex_unlock(&stream->lock);
    return failure;
}

yoke_status yk_opencl_poll(yk_mark *mark, bool *complete) {
    const opencl_mark *opencl = (opencl_mark *)mark;
    cl_int state = state_of(opencl->event);
    *complete = state <= CL_COMPLETE;
    if (state == CL_COMPLETE)
        state = check_launches(opencl);
    if (state >= CL_COMPLETE)
        return YOKE_SUCCESS;
    yk_opencl_failure(state, "a command failed on the device");
    return YOKE_ERROR_DEVICE_LOST;
}

/* The event's own status says more than that of the wait. */
yoke_status yk_opencl_wait(yk_mark *mark) {
    const cl_int error = yk_cl.clWaitForEvents(1, &((opencl_mark *)mark)->event);
    bool complete = false;
    YK_TRY(yk_opencl_poll(mark, &complete));
    return complete ? YOKE_SUCCESS : as_fault(yk_opencl_failure(error, "clWaitForEvents"));
}

static yoke_status end_of(yk_mark *mark, cl_ulong *ns) {
    return YK_CL(clGetEventProfilingInfo, ((opencl_mark *)mark)->event, CL_PROFILING_COMMAND_END,
                 sizeof *ns, ns, NULL);
}

yoke_status yk_opencl_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    cl_ulong first = 0;
    cl_ulong last = 0;
    YK_TRY(end_of(start, &first));
    YK_TRY(end_of(end, &last));
    *ns = last > first ? last - first : 0;
    return YOKE_SUCCESS;
}
