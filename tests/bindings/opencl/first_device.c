/* A program that takes the first device of Yoke's platform. It prints that platform's vendor, the
 * device's name, and the answers to the queries whose numbers it is given. Then it doubles some
 * numbers in groups of 2. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1 << 16 };

static int double_numbers(cl_device_id device) {
    static cl_int numbers[COUNT];
    numbers[COUNT - 1] = 21;
    const char *source = "kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }";
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){2}, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
    return clReleaseMemObject(buffer) || clReleaseKernel(kernel) || clReleaseProgram(program) ||
           clReleaseCommandQueue(queue) || clReleaseContext(context) || numbers[COUNT - 1] != 42;
}

static cl_platform_id find_platform(cl_uint *count) {
    cl_platform_id platforms[16] = {0};
    char name[256] = "";
    clGetPlatformIDs(16, platforms, count);
    for (cl_uint i = 0; i < *count && i < 16; i++) {
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "Yoke") == 0)
            return platforms[i];
    }
    return NULL;
}

int main(int count, char **words) {
    cl_device_id device = NULL;
    cl_uint platforms = 0;
    cl_uint devices = 0;
    cl_platform_id platform = find_platform(&platforms);
    char names[2][256];
    if (!platform || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, &devices) ||
        clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, sizeof names[0], names[0], NULL) ||
        clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof names[1], names[1], NULL))
        return EXIT_FAILURE;
    printf("%s of %u; %s of %u", names[0], platforms, names[1], devices);
    for (int i = 1; i < count; i++) {
        cl_uint answer = 0;
        const cl_int error = clGetDeviceInfo(device, (cl_device_info)strtoul(words[i], NULL, 0),
                                             sizeof answer, &answer, NULL);
        printf("; %d", error ? error : (int)answer);
    }
    printf("\n");
    return double_numbers(device);
}
