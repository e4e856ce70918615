/* The application's own queues and buffers as OpenCL's objects. */
#include "bindings/opencl/memory.h"

#include <limits.h>
#include <yoke/opencl.h>

static yoke_status out_of_memory(void) {
    return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "out of memory");
}

static void destroy_platform(void *object) {
    cl_platform_id platform = object;
    for (cl_device_id next, device = platform->devices; device; device = next) {
        next = device->next;
        icd_release(device);
    }
    pthread_mutex_destroy(&platform->lock);
}

static yoke_status attach(yoke_runtime *runtime, void **state) {
    cl_platform_id platform = *state = icd_create(ICD_PLATFORM, sizeof *platform, destroy_platform);
    if (!platform)
        return out_of_memory();
    platform->runtime = runtime;
    pthread_mutex_init(&platform->lock, NULL);
    return YOKE_SUCCESS;
}

/* Libraries keep programs until the process ends, and those keep the platform. */
static void detach(void *state) {
    cl_platform_id platform = state;
    icd_platform_close(platform, UINT_MAX);
    for (cl_device_id device = platform->devices; device; device = device->next)
        icd_release(device->shared);
    icd_release(platform);
}

static yoke_status find_device(yoke_queue *queue, cl_device_id *device) {
    static const char key;
    void *platform = NULL;
    const yoke_status status =
        yoke_attachment(yoke_queue_runtime(queue), &key, attach, detach, &platform);
    yoke_device *members[YOKE_MAX_DEVICES];
    const size_t count = yoke_queue_device_count(queue);
    for (size_t i = 0; i < count; i++)
        members[i] = yoke_queue_device(queue, i);
    return status ? status : icd_device_obtain(platform, members, count, device);
}

yoke_status yoke_opencl_queue(yoke_queue *queue, cl_command_queue *made) {
    if (made)
        *made = NULL;
    if (!queue || !made)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is NULL", queue ? "made" : "queue");
    cl_device_id device = NULL;
    const yoke_status status = find_device(queue, &device);
    if (status)
        return status;
    pthread_mutex_lock(&device->platform->lock);
    if (!device->shared)
        device->shared = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_context context = device->shared;
    pthread_mutex_unlock(&device->platform->lock);
    return context && !icd_queue_create(context, device, queue, made) ? YOKE_SUCCESS
                                                                      : out_of_memory();
}

yoke_status yoke_opencl_buffer(cl_command_queue queue, yoke_buffer *buffer, cl_mem *made) {
    if (made)
        *made = NULL;
    if (!buffer || !made)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is NULL", buffer ? "made" : "buffer");
    if (!icd_is(queue, ICD_QUEUE) || !queue->borrowed)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the queue is not from yoke_opencl_queue");
    const size_t size = yoke_buffer_size(buffer);
    if (!size)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "OpenCL has no empty buffers");
    cl_mem memory = icd_memory_create(queue->context, CL_MEM_READ_WRITE, size);
    if (!memory)
        return out_of_memory();
    const yoke_status status = yoke_buffer_view(buffer, 0, size, &memory->buffer);
    *made = icd_deliver(memory, status ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS, NULL);
    return status;
}
