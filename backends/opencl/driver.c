#include "backends/opencl/driver.h"

#include "backends/common/icd_list.h"
#include "backends/opencl/platforms.h"

#include <stdlib.h>
#include <string.h>

yk_opencl_calls yk_cl;

#define REQUIRED(name) {#name, (void *)&yk_cl.name, false},
#define OPTIONAL(name) {#name, (void *)&yk_cl.name, true},
static const yk_symbol symbols[] = {YK_OPENCL_CALLS(REQUIRED, OPTIONAL)};

/* Some drivers set themselves up at the first of these calls, without a lock of their own. */
static void enumerate_once(void) {
    cl_platform_id platforms[64];
    cl_uint count = 0;
    if (yk_cl.clGetPlatformIDs(YK_COUNT(platforms), platforms, &count))
        return;
    for (cl_uint i = 0, devices = 0; i < count && i < YK_COUNT(platforms); i++)
        yk_cl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices);
}

/* Khronos's loader cuts this list up where it lies, so that child processes would lose all drivers
 * but the first. */
static yoke_status start_loader(void) {
    char *list = getenv("OCL_ICD_FILENAMES");
    char *whole = strdup(list ? list : "");
    if (!whole)
        return yk_out_of_memory();
    enumerate_once();
    if (list && strcmp(list, whole) != 0)
        memcpy(list, whole, strlen(whole) + 1);
    free(whole);
    return YOKE_SUCCESS;
}

static yoke_status start_drivers(void) {
    char *libraries = NULL;
    bool through_loader = false;
    const yoke_status status = yk_list_opencl_drivers(&libraries, &through_loader);
    if (!status && !through_loader)
        yk_opencl_bypass_loader(libraries, &yk_cl);
    free(libraries);
    return status ? status : start_loader();
}

yoke_status yk_opencl_load_driver(void) {
    static const char *const files[] = {"libOpenCL.so.1", "libOpenCL.so", NULL};
    static yk_library library = {
        .files = files,
        .symbols = symbols,
        .symbol_count = YK_COUNT(symbols),
        .advice = "install an OpenCL ICD loader (ocl-icd-libopencl1) and the device's driver",
        .start = start_drivers,
        .lock = PTHREAD_MUTEX_INITIALIZER};
    return yk_library_load(&library);
}

#define ERROR(name, status)                                                                        \
    { #name, name, YOKE_ERROR_##status }
static const struct {
    const char *name;
    cl_int code;
    yoke_status status;
} errors[] = {
    ERROR(CL_DEVICE_NOT_FOUND, DRIVER),
    ERROR(CL_DEVICE_NOT_AVAILABLE, UNAVAILABLE),
    ERROR(CL_COMPILER_NOT_AVAILABLE, UNAVAILABLE),
    ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_MEMORY),
    ERROR(CL_OUT_OF_RESOURCES, DRIVER),
    ERROR(CL_OUT_OF_HOST_MEMORY, OUT_OF_MEMORY),
    ERROR(CL_PROFILING_INFO_NOT_AVAILABLE, UNSUPPORTED),
    ERROR(CL_MEM_COPY_OVERLAP, DRIVER),
    ERROR(CL_BUILD_PROGRAM_FAILURE, BUILD),
    ERROR(CL_MAP_FAILURE, DRIVER),
    ERROR(CL_MISALIGNED_SUB_BUFFER_OFFSET, DRIVER),
    ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, DEVICE_LOST),
    ERROR(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, DRIVER),
    ERROR(CL_INVALID_VALUE, DRIVER),
    ERROR(CL_INVALID_PLATFORM, DRIVER),
    ERROR(CL_INVALID_DEVICE, DRIVER),
    ERROR(CL_INVALID_CONTEXT, DRIVER),
    ERROR(CL_INVALID_QUEUE_PROPERTIES, DRIVER),
    ERROR(CL_INVALID_COMMAND_QUEUE, DRIVER),
    ERROR(CL_INVALID_HOST_PTR, DRIVER),
    ERROR(CL_INVALID_MEM_OBJECT, DRIVER),
    ERROR(CL_INVALID_BINARY, BUILD),
    ERROR(CL_INVALID_BUILD_OPTIONS, BUILD),
    ERROR(CL_INVALID_PROGRAM, DRIVER),
    ERROR(CL_INVALID_PROGRAM_EXECUTABLE, DRIVER),
    ERROR(CL_INVALID_KERNEL_NAME, DRIVER),
    ERROR(CL_INVALID_KERNEL, DRIVER),
    ERROR(CL_INVALID_ARG_INDEX, ARGUMENT),
    ERROR(CL_INVALID_ARG_VALUE, ARGUMENT),
    ERROR(CL_INVALID_ARG_SIZE, ARGUMENT),
    ERROR(CL_INVALID_KERNEL_ARGS, ARGUMENT),
    ERROR(CL_INVALID_WORK_GROUP_SIZE, LIMIT),
    ERROR(CL_INVALID_WORK_ITEM_SIZE, LIMIT),
    ERROR(CL_INVALID_GLOBAL_OFFSET, LIMIT),
    ERROR(CL_INVALID_EVENT_WAIT_LIST, DRIVER),
    ERROR(CL_INVALID_EVENT, DRIVER),
    ERROR(CL_INVALID_OPERATION, DRIVER),
    ERROR(CL_INVALID_BUFFER_SIZE, LIMIT),
    ERROR(CL_INVALID_GLOBAL_WORK_SIZE, LIMIT),
};

yoke_status yk_opencl_failure(cl_int error, const char *call) {
    for (size_t i = 0; i < YK_COUNT(errors); i++)
        if (errors[i].code == error)
            return yoke_fail(errors[i].status, "%s: %s (%d)", call, errors[i].name, error);
    return yoke_fail(YOKE_ERROR_DRIVER, "%s: error %d", call, error);
}

static yoke_status ask_once(const yk_opencl_query *query, size_t capacity, void *answer,
                            size_t *size) {
    switch (query->subject) {
    case YK_OF_PLATFORM:
        return YK_CL(clGetPlatformInfo, query->object, query->name, capacity, answer, size);
    case YK_OF_DEVICE:
        return YK_CL(clGetDeviceInfo, query->object, query->name, capacity, answer, size);
    case YK_OF_PROGRAM:
        return YK_CL(clGetProgramInfo, query->object, query->name, capacity, answer, size);
    case YK_OF_BUILD:
        return YK_CL(clGetProgramBuildInfo, query->object, query->device, query->name, capacity,
                     answer, size);
    default:
        return YK_CL(clGetKernelArgInfo, query->object, query->index, query->name, capacity, answer,
                     size);
    }
}

yoke_status yk_opencl_ask(yk_opencl_query query, char **answer, size_t *size) {
    size_t needed = 0;
    *answer = NULL;
    YK_TRY(ask_once(&query, 0, NULL, &needed));
    char *bytes = calloc(needed + 1, 1);
    if (!bytes)
        return yk_out_of_memory();
    const yoke_status status = needed ? ask_once(&query, needed, bytes, NULL) : YOKE_SUCCESS;
    if (status) {
        free(bytes);
        return status;
    }
    *answer = bytes;
    if (size)
        *size = needed;
    return YOKE_SUCCESS;
}
