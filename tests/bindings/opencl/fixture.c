#include "tests/bindings/opencl/fixture.h"

cl_device_id device;
cl_context context;
cl_command_queue queue;
static cl_kernel add;

int open_device(void **state) {
    (void)state;
    cl_platform_id platform = NULL;
    char name[16];
    assert_cl(clGetPlatformIDs(1, &platform, NULL));
    assert_cl(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    assert_string_equal(name, "Yoke");
    assert_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = queue_with(0);
    add = kernel_of("kernel void add(global int *a, int b) { a[get_global_id(0)] += b; }", "add");
    return 0;
}

int close_device(void **state) {
    (void)state;
    return clReleaseKernel(add) || clReleaseCommandQueue(queue) || clReleaseContext(context);
}

cl_command_queue queue_with(cl_command_queue_properties flags) {
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    cl_command_queue made = clCreateCommandQueueWithProperties(context, device, properties, NULL);
    assert_non_null(made);
    return made;
}

cl_program program_of(const char *source) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_non_null(program);
    return program;
}

cl_kernel kernel_in(cl_program program, const char *name) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    char log[4096] = "";
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    if (!kernel)
        fail_msg("there is no kernel %s: %s", name, log);
    return kernel;
}

cl_kernel kernel_of(const char *source, const char *name) {
    cl_program program = program_of(source);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = kernel_in(program, name);
    assert_cl(clReleaseProgram(program));
    return kernel;
}

cl_mem counting_buffer(void) {
    cl_int numbers[COUNT];
    for (cl_int i = 0; i < COUNT; i++)
        numbers[i] = i;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, numbers, NULL);
    assert_non_null(buffer);
    return buffer;
}

void enqueue_add(cl_command_queue to, cl_mem buffer, size_t count, cl_int amount, cl_event after,
                 cl_event *event) {
    assert_cl(clSetKernelArg(add, 0, sizeof(cl_mem), (const void *)&buffer));
    assert_cl(clSetKernelArg(add, 1, sizeof amount, &amount));
    assert_cl(clEnqueueNDRangeKernel(to, add, 1, NULL, &count, NULL, after ? 1 : 0,
                                     after ? &after : NULL, event));
}

cl_int number_at(cl_command_queue from, cl_mem buffer, size_t index) {
    cl_int number = 0;
    assert_cl(clEnqueueReadBuffer(from, buffer, CL_TRUE, index * sizeof number, sizeof number,
                                  &number, 0, NULL, NULL));
    return number;
}

cl_int status_of(cl_event event) {
    cl_int status = 0;
    assert_cl(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}
