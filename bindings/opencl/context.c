#include "bindings/opencl/context.h"

#include <stdlib.h>
#include <string.h>

int icd_context_find(cl_context context, cl_device_id device) {
    for (cl_uint i = 0; i < context->device_count; i++) {
        if (context->devices[i] == device)
            return (int)i;
    }
    return -1;
}

yoke_status icd_open_queue(cl_device_id device, yoke_queue **queue) {
    const yoke_queue_options options = {sizeof options, device->members, device->member_count,
                                        NULL};
    return yoke_queue_create(device->platform->runtime, NULL, &options, queue);
}

cl_int icd_report(cl_context context, yoke_status status) {
    if (!status)
        return CL_SUCCESS;
    if (context->notify)
        context->notify(yoke_last_error(), NULL, 0, context->notify_data);
    else
        yoke_warn(context->platform->runtime, "opencl_error", yoke_last_error());
    switch (status) {
    case YOKE_ERROR_ARGUMENT:
        return CL_INVALID_VALUE;
    case YOKE_ERROR_UNSUPPORTED:
    case YOKE_ERROR_STATE:
        return CL_INVALID_OPERATION;
    case YOKE_ERROR_OUT_OF_MEMORY:
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    default:
        return CL_OUT_OF_RESOURCES;
    }
}

static void destroy(void *object) {
    cl_context context = object;
    if (icd_enter(context->platform)) {
        yoke_queue_release(context->filler);
        icd_leave(context->platform);
    }
    for (icd_destructor *next, *one = context->destructors; one; one = next) {
        ((void (*)(cl_context, void *))one->function)(context, one->data);
        next = one->next;
        free(one);
    }
    icd_release(context->platform);
}

/* `*count` includes the final 0. */
static cl_int read_properties(const cl_context_properties *properties, cl_platform_id *platform,
                              size_t *count) {
    bool has_sync = false;
    *platform = NULL;
    for (*count = 0; properties && properties[*count]; *count += 2) {
        const cl_context_properties *pair = properties + *count;
        if (pair[0] == CL_CONTEXT_PLATFORM && !*platform) {
            memcpy((void *)platform, &pair[1], sizeof pair[1]);
            if (!icd_is(*platform, ICD_PLATFORM))
                return CL_INVALID_PLATFORM;
        } else if (pair[0] == CL_CONTEXT_INTEROP_USER_SYNC && !has_sync &&
                   (pair[1] == CL_TRUE || pair[1] == CL_FALSE)) {
            has_sync = true;
        } else {
            return CL_INVALID_PROPERTY;
        }
    }
    *count += properties != NULL;
    return CL_SUCCESS;
}

static cl_int create(const cl_context_properties *properties, cl_uint count,
                     const cl_device_id *devices, cl_context *made) {
    cl_platform_id platform = NULL;
    size_t property_count = 0;
    ICD_TRY(read_properties(properties, &platform, &property_count));
    if (!devices || !count)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!icd_is(devices[i], ICD_DEVICE) ||
            devices[i]->platform != (platform ? platform : devices[0]->platform))
            return CL_INVALID_DEVICE;
    }
    cl_context context = *made =
        icd_create(ICD_CONTEXT, sizeof *context + count * sizeof(cl_device_id), destroy);
    if (!context)
        return CL_OUT_OF_HOST_MEMORY;
    context->platform = icd_retain(devices[0]->platform);
    for (; context->property_count < property_count; context->property_count++)
        context->properties[context->property_count] = properties[context->property_count];
    for (cl_uint i = 0; i < count; i++) {
        if (icd_context_find(context, devices[i]) < 0)
            context->devices[context->device_count++] = devices[i];
    }
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices, icd_notify *notify, void *data,
                           cl_int *stored) {
    cl_context context = NULL;
    const cl_int error =
        data && !notify ? CL_INVALID_VALUE : create(properties, count, devices, &context);
    if (!error) {
        context->notify = notify;
        context->notify_data = data;
    }
    return icd_deliver(context, error, stored);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   icd_notify *notify, void *data, cl_int *stored) {
    cl_platform_id platform = NULL;
    size_t property_count = 0;
    cl_device_id devices[YOKE_MAX_DEVICES];
    cl_uint count = 0;
    cl_int error = read_properties(properties, &platform, &property_count);
    if (!error)
        error = clGetDeviceIDs(platform, type, ICD_COUNT(devices), devices, &count);
    if (error)
        return icd_deliver(NULL, error, stored);
    count = count < ICD_COUNT(devices) ? count : ICD_COUNT(devices);
    return clCreateContext(properties, count, devices, notify, data, stored);
}

cl_int clRetainContext(cl_context context) {
    return icd_retain_handle(context, ICD_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clReleaseContext(cl_context context) {
    return icd_release_handle(context, ICD_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clSetContextDestructorCallback(cl_context context, void (*function)(cl_context, void *),
                                      void *data) {
    return icd_is(context, ICD_CONTEXT)
               ? icd_destructor_add(&context->destructors, (void (*)(void))function, data)
               : CL_INVALID_CONTEXT;
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void *answer,
                        size_t *size) {
    const icd_query query = {capacity, answer, size};
    if (!icd_is(context, ICD_CONTEXT))
        return CL_INVALID_CONTEXT;
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return ICD_ANSWER(query, cl_uint, context->object.references);
    case CL_CONTEXT_NUM_DEVICES:
        return ICD_ANSWER(query, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return icd_answer(query, (const void *)context->devices,
                          context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return icd_answer(query, context->properties,
                          context->property_count * sizeof *context->properties);
    default:
        return CL_INVALID_VALUE;
    }
}
