/* A context is a list of devices. Yoke's buffers and programs serve all of a runtime's. */
#ifndef ICD_CONTEXT_H
#define ICD_CONTEXT_H

#include "bindings/opencl/device.h"

typedef void icd_notify(const char *message, const void *details, size_t size, void *data);

struct _cl_context {
    icd_object object;
    cl_platform_id platform;
    icd_notify *notify;
    void *notify_data;
    icd_destructor *_Atomic destructors;
    cl_context_properties properties[5]; /* As they were given. */
    size_t property_count;
    yoke_queue *_Atomic filler; /* Gives new buffers their contents. Made on first use. */
    atomic_bool overheard; /* A transfer has failed, and no wait has told the application yet. */
    cl_uint device_count;
    cl_device_id devices[];
};

/* The device's place in the context, or -1. */
int icd_context_find(cl_context context, cl_device_id device);

/* A queue over the device's members. */
yoke_status icd_open_queue(cl_device_id device, yoke_queue **queue);

/* OpenCL's error for the outcome of a call of Yoke's. The message, for which OpenCL's calls have no
 * room, goes to the context's function, or else where Yoke's warnings go. */
cl_int icd_report(cl_context context, yoke_status status);

#endif
