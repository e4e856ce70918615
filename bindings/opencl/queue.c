#include "bindings/opencl/queue.h"

#include "bindings/opencl/command.h"

static void destroy(void *object) {
    cl_command_queue queue = object;
    if (!queue->borrowed && icd_enter(queue->context->platform)) {
        yoke_queue_release(queue->queue);
        icd_leave(queue->context->platform);
    }
    for (cl_uint i = 0; i < queue->owed.count; i++)
        icd_release(queue->owed.events[i]);
    pthread_mutex_destroy(&queue->lock);
    icd_release(queue->context);
}

cl_int icd_queue_create(cl_context context, cl_device_id device, yoke_queue *queue,
                        cl_command_queue *made) {
    cl_command_queue own = *made = icd_create(ICD_QUEUE, sizeof *own, destroy);
    if (!own)
        return CL_OUT_OF_HOST_MEMORY;
    own->context = icd_retain(context);
    own->device = device;
    own->place = (size_t)icd_context_find(context, device);
    own->queue = queue;
    own->borrowed = queue;
    pthread_mutex_init(&own->lock, NULL);
    TAILQ_INIT(&own->held);
    STAILQ_INIT(&own->watched);
    if (queue)
        return CL_SUCCESS;
    if (!icd_enter(context->platform))
        return ICD_CLOSED;
    const cl_int error = icd_report(context, icd_open_queue(device, &own->queue));
    icd_leave(context->platform);
    return error;
}

static cl_int check_flags(cl_command_queue_properties flags) {
    const cl_command_queue_properties offered =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    if (!(flags & ~offered))
        return CL_SUCCESS;
    const bool well_formed =
        !(flags & ~(offered | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)) &&
        (flags & CL_QUEUE_ON_DEVICE) && (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return well_formed ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE;
}

static cl_int create(cl_context context, cl_device_id device, const cl_queue_properties *properties,
                     cl_command_queue *made) {
    if (!icd_is(context, ICD_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (icd_context_find(context, device) < 0)
        return CL_INVALID_DEVICE;
    size_t count = 0;
    size_t known = 0;
    cl_command_queue_properties flags = 0;
    for (; properties && properties[count]; count += 2) {
        if (properties[count] == CL_QUEUE_PROPERTIES) {
            flags = properties[count + 1];
            known = 2;
        }
    }
    ICD_TRY(check_flags(flags));
    if (count > known)
        return CL_INVALID_VALUE;
    ICD_TRY(icd_queue_create(context, device, NULL, made));
    (*made)->flags = flags;
    for (size_t i = 0; properties && i <= count; i++)
        (*made)->properties[(*made)->property_count++] = properties[i];
    return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *stored) {
    cl_command_queue queue = NULL;
    const cl_int error = create(context, device, properties, &queue);
    return icd_deliver(queue, error, stored);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties flags, cl_int *stored) {
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(context, device, properties, stored);
    if (queue)
        queue->property_count = 0;
    return queue;
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
    return icd_retain_handle(queue, ICD_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

/* An event retains its queue, so two queues that owed each other's would never end. */
cl_int clReleaseCommandQueue(cl_command_queue queue) {
    if (icd_is(queue, ICD_QUEUE))
        icd_submit_owed(queue);
    return icd_release_handle(queue, ICD_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity,
                             void *answer, size_t *size) {
    const icd_query query = {capacity, answer, size};
    if (!icd_is(queue, ICD_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return ICD_ANSWER(query, cl_context, queue->context);
    case CL_QUEUE_DEVICE:
        return ICD_ANSWER(query, cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return ICD_ANSWER(query, cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return ICD_ANSWER(query, cl_command_queue_properties, queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return icd_answer(query, queue->properties,
                          queue->property_count * sizeof *queue->properties);
    case CL_QUEUE_DEVICE_DEFAULT:
        return ICD_ANSWER(query, cl_command_queue, NULL);
    case CL_QUEUE_SIZE: /* Only a queue on the device has one. */
        return CL_INVALID_COMMAND_QUEUE;
    default:
        return CL_INVALID_VALUE;
    }
}

/* Yoke starts commands with no further call. */
cl_int clFlush(cl_command_queue queue) {
    return icd_is(queue, ICD_QUEUE) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

/* Returns the first failure, if any. */
static cl_int wait_for_owed(cl_command_queue queue) {
    icd_owed owed;
    icd_owed_copy(queue, &owed);
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < owed.count; i++) {
        const cl_int status = icd_event_wait(owed.events[i]);
        error = error ? error : status;
    }
    icd_owed_end(queue, &owed, true);
    return error;
}

cl_int icd_queue_wait(cl_command_queue queue) {
    if (!icd_enter(queue->context->platform))
        return CL_SUCCESS;
    pthread_mutex_lock(&queue->lock);
    const uint64_t submissions = queue->submissions;
    queue->timed = NULL;
    pthread_mutex_unlock(&queue->lock);
    yoke_status status = yoke_queue_wait(queue->queue);
    if (atomic_exchange(&queue->context->overheard, false) && !status)
        status = yoke_fail(YOKE_ERROR_POISONED, "an earlier read, write or mapping has failed");
    const cl_int error = icd_report(queue->context, status);
    /* The last command's event needs no mark now, unless another thread has submitted since. */
    pthread_mutex_lock(&queue->lock);
    if (queue->unmarked && queue->submissions == submissions) {
        queue->unmarked->status = error;
        queue->unmarked = NULL;
    }
    pthread_mutex_unlock(&queue->lock);
    icd_leave(queue->context->platform);
    const cl_int before = wait_for_owed(queue);
    return error ? error : before;
}

cl_int clFinish(cl_command_queue queue) {
    if (!icd_is(queue, ICD_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    pthread_mutex_lock(&icd_events_lock);
    while (queue->held_count)
        pthread_cond_wait(&icd_events_changed, &icd_events_lock);
    const cl_int refused = queue->unreported;
    queue->unreported = CL_SUCCESS;
    pthread_mutex_unlock(&icd_events_lock);
    const cl_int error = icd_queue_wait(queue);
    return error ? error : refused;
}
