/* A device is one of Yoke's, or several that appear as one. It lives as long as its platform. */
#ifndef ICD_DEVICE_H
#define ICD_DEVICE_H

#include "bindings/opencl/platform.h"

struct _cl_device_id {
    icd_object object;
    cl_platform_id platform;
    cl_device_id _Atomic next;
    yoke_target *target; /* What is true of all members, with Yoke's answers to OpenCL's queries. */
    cl_context shared;   /* The context of the application's own queues (share.c), or NULL. */
    /* Limits that every launch or buffer is checked against. */
    uint64_t largest_buffer, largest_sides[3];
    bool is_host; /* Its kernels work in the host's memory. */
    size_t member_count;
    yoke_device *members[];
};

/* Finds the platform's device of these members, or adds it. */
yoke_status icd_device_obtain(cl_platform_id platform, yoke_device *const *members, size_t count,
                              cl_device_id *device);

/* A property of the device's target; 0 or "" if it is absent. The first also reads truth values. */
uint64_t icd_device_number(cl_device_id device, const char *property);
const char *icd_device_text(cl_device_id device, const char *property);

#endif
