#include "bindings/opencl/platform.h"

#include "bindings/opencl/device.h"
#include "core/base/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_WAIT_MILLISECONDS = 1000 };

/* It keeps its first reference for ever. */
static struct _cl_platform_id loaders_platform = {{&icd_dispatch, ICD_PLATFORM, 1, NULL},
                                                  .lock = PTHREAD_MUTEX_INITIALIZER};

cl_platform_id icd_platform_or_default(cl_platform_id platform) {
    return platform ? platform : &loaders_platform;
}

bool icd_enter(cl_platform_id platform) {
    platform->users++;
    if (!platform->closed)
        return true;
    platform->users--;
    return false;
}

void icd_leave(cl_platform_id platform) {
    platform->users--;
}

bool icd_platform_close(cl_platform_id platform, unsigned milliseconds) {
    platform->closed = true;
    for (; platform->users && milliseconds; milliseconds--)
        usleep(1000);
    return !platform->users;
}

/* Closing stores the timings, and writes the profile and the trace. */
static void close_at_exit(void) {
    if (icd_platform_close(&loaders_platform, EXIT_WAIT_MILLISECONDS))
        yoke_close(loaders_platform.runtime);
}

static yoke_status select_devices(const char *selector, yoke_device **devices, size_t *count) {
    const yoke_status status =
        yoke_select(loaders_platform.runtime, selector, devices, YOKE_MAX_DEVICES, count);
    *count = status ? 0 : *count < YOKE_MAX_DEVICES ? *count : YOKE_MAX_DEVICES;
    return status;
}

static yoke_status add_devices(const char *selector, bool as_one) {
    yoke_device *devices[YOKE_MAX_DEVICES];
    size_t count = 0;
    yoke_status status = select_devices(selector, devices, &count);
    cl_device_id added = NULL;
    if (as_one && !status)
        return icd_device_obtain(&loaders_platform, devices, count, &added);
    for (size_t i = 0; i < count && !status; i++) {
        if (yoke_device_get_properties(devices[i])->portable_kernels)
            status = icd_device_obtain(&loaders_platform, &devices[i], 1, &added);
    }
    return status;
}

/* This rank's devices come first. Unless the user names devices, the others are the rest of that
 * backend's and the host, so that no further driver is loaded. */
static yoke_status list_devices(void) {
    bool as_one = false;
    yoke_device *own[YOKE_MAX_DEVICES];
    size_t count = 0;
    yoke_status status = yk_env_flag(YK_ENV_OPENCL_AS_ONE, &as_one);
    if (!status)
        status = select_devices(NULL, own, &count);
    if (status)
        return status;
    const char *named = yk_env(YK_ENV_DEVICES);
    const yoke_device_properties *first = yoke_device_get_properties(own[0]);
    char others[64];
    snprintf(others, sizeof others, as_one ? "rank:%s%s" : "%s%s;host",
             yoke_backend_name(first->backend), first->type == YOKE_DEVICE_GPU ? ":gpu" : "");
    if (as_one)
        return add_devices(named ? NULL : others, true);
    status = add_devices(NULL, false);
    return status ? status : add_devices(named ? named : others, false);
}

static _Thread_local bool is_starting;

static void start(void) {
    is_starting = true;
    yoke_status status = yoke_open(NULL, &loaders_platform.runtime);
    if (!status) {
        status = list_devices();
        /* After the drivers have set their own handlers, so that this one runs before those. */
        atexit(close_at_exit);
    }
    if (status)
        fprintf(stderr, "yoke: %s\n", yoke_last_error());
    is_starting = false;
}

static bool is_of_type(cl_device_id device, cl_device_type type) {
    return (type & icd_device_number(device, "opencl.device_type")) ||
           ((type & CL_DEVICE_TYPE_DEFAULT) && device == device->platform->devices);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    platform = icd_platform_or_default(platform);
    if (!icd_is(platform, ICD_PLATFORM))
        return CL_INVALID_PLATFORM;
    if (type != CL_DEVICE_TYPE_ALL && (!type || type >= CL_DEVICE_TYPE_CUSTOM << 1))
        return CL_INVALID_DEVICE_TYPE;
    if (devices ? !capacity : !count)
        return CL_INVALID_VALUE;
    /* While Yoke lists its devices, hwloc may ask every OpenCL platform for its own. */
    if (platform == &loaders_platform && !is_starting)
        pthread_once(&once, start);
    cl_uint found = 0;
    for (cl_device_id device = platform->devices; device && !is_starting; device = device->next) {
        if (!is_of_type(device, type))
            continue;
        if (devices && found < capacity)
            devices[found] = device;
        found++;
    }
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    if (platforms ? !capacity : !count)
        return CL_INVALID_VALUE;
    if (platforms)
        *platforms = &loaders_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

/* Many programs look for their GPU's maker in this text, and stop if no platform has it. */
static cl_int answer_vendor(cl_platform_id platform, icd_query query) {
    cl_device_id gpu = NULL;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &gpu, NULL);
    const char *maker = gpu ? icd_device_text(gpu, "opencl.vendor") : "";
    char text[256];
    snprintf(text, sizeof text, "Yoke%s%s", *maker ? " on " : "", maker);
    return icd_answer_text(query, text);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity,
                         void *answer, size_t *size) {
    static const cl_name_version extension = {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"};
    const icd_query query = {capacity, answer, size};
    if (!icd_is(icd_platform_or_default(platform), ICD_PLATFORM))
        return CL_INVALID_PLATFORM;
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return icd_answer_text(query, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return icd_answer_text(query, "OpenCL 3.0 Yoke " YK_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION:
        return ICD_ANSWER(query, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
        return icd_answer_text(query, "Yoke");
    case CL_PLATFORM_VENDOR:
        return answer_vendor(platform, query);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return icd_answer_text(query, "YOKE");
    case CL_PLATFORM_EXTENSIONS:
        return icd_answer_text(query, extension.name);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return icd_answer(query, &extension, sizeof extension);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return ICD_ANSWER(query, cl_ulong, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clUnloadCompiler(void) {
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
    return icd_is(platform, ICD_PLATFORM) ? CL_SUCCESS : CL_INVALID_PLATFORM;
}
