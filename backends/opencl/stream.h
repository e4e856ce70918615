/* In-order queues as streams, and markers as marks. */
#ifndef YK_OPENCL_STREAM_H
#define YK_OPENCL_STREAM_H

#include "backends/opencl/driver.h"

/* A marker may complete although a launch before it failed, as when PoCL cannot generate a kernel's
 * code. So each launch's own event is kept until a later mark is seen complete. */
typedef struct yk_opencl_stream {
    yk_opencl_context *context;
    cl_command_queue queue;
    pthread_mutex_t lock; /* Guards the rest. */
    cl_event *events;     /* Of the launches numbered [checked, watched). */
    size_t event_capacity;
    uint64_t checked;
    uint64_t watched;
    cl_int failure; /* The first. */
    uint64_t failed_launch;
} yk_opencl_stream;

yoke_status yk_opencl_create_queue(const yk_opencl_context *context,
                                   cl_command_queue_properties properties, cl_command_queue *queue);

yoke_status yk_opencl_stream_open(yk_context *context, yk_stream_role role, void *native,
                                  yk_stream **stream);
void yk_opencl_stream_close(yk_stream *stream);

yoke_status yk_opencl_enqueue_kernel(yk_opencl_stream *stream, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *size, const size_t *group);

yoke_status yk_opencl_mark(yk_stream *stream, bool timed, yk_mark **mark);
void yk_opencl_mark_release(yk_mark *mark);
yoke_status yk_opencl_await(yk_stream *stream, yk_mark *mark);
yoke_status yk_opencl_poll(yk_mark *mark, bool *complete);
yoke_status yk_opencl_wait(yk_mark *mark);
yoke_status yk_opencl_elapsed(yk_mark *start, yk_mark *end, uint64_t *ns);

#endif
