#include "backends/opencl/platforms.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <string.h>

static cl_platform_id platforms[64];
static cl_uint platform_count;

static const cl_icd_dispatch *table_of(const void *object) {
    return *(const cl_icd_dispatch *const *)object;
}

static cl_int list_platforms(cl_uint capacity, cl_platform_id *found, cl_uint *count) {
    for (cl_uint i = 0; i < capacity && i < platform_count; i++)
        found[i] = platforms[i];
    *count = platform_count;
    return CL_SUCCESS;
}

static cl_int ask_platform(cl_platform_id platform, cl_platform_info name, size_t capacity,
                           void *answer, size_t *size) {
    return table_of(platform)->clGetPlatformInfo(platform, name, capacity, answer, size);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                           cl_device_id *devices, cl_uint *count) {
    return table_of(platform)->clGetDeviceIDs(platform, type, capacity, devices, count);
}

/* ocl-icd refuses a platform that it has not loaded itself. */
static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *error) {
    return table_of(devices[0])->clCreateContext(properties, count, devices, notify, data, error);
}

static void *find_function(cl_platform_id platform, const char *name) {
    return table_of(platform)->clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void add_platform(cl_platform_id platform) {
    char name[sizeof "Yoke"] = "";
    bool wanted = ask_platform(platform, CL_PLATFORM_NAME, sizeof name, name, NULL) ||
                  strcmp(name, "Yoke") != 0;
    for (cl_uint i = 0; i < platform_count; i++)
        wanted &= platforms[i] != platform;
    if (wanted && platform_count < YK_COUNT(platforms))
        platforms[platform_count++] = platform;
}

/* As with the loaders, a driver that does not load has no platforms. */
static void add_driver(const char *file) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    void *address = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    void *(*find)(const char *name) = NULL;
    memcpy((void *)&find, (const void *)&address, sizeof find);
    address = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    __typeof__(&list_platforms) list = NULL;
    memcpy((void *)&list, (const void *)&address, sizeof list);
    cl_platform_id found[YK_COUNT(platforms)];
    cl_uint count = 0;
    if (!list || list(YK_COUNT(found), found, &count))
        return;
    for (cl_uint i = 0; i < count && i < YK_COUNT(found); i++)
        add_platform(found[i]);
}

void yk_opencl_bypass_loader(char *libraries, yk_opencl_calls *calls) {
    for (const char *file; (file = strsep(&libraries, ":")) && *file;)
        add_driver(file);
    calls->clGetPlatformIDs = list_platforms;
    calls->clGetPlatformInfo = ask_platform;
    calls->clGetDeviceIDs = list_devices;
    calls->clCreateContext = create_context;
    calls->clGetExtensionFunctionAddressForPlatform = find_function;
}
