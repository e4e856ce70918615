/* An OpenCL program's first steps. The tests run under `yoke run`, on its first device. */
#ifndef ICD_TEST_FIXTURE_H
#define ICD_TEST_FIXTURE_H

#define CL_TARGET_OPENCL_VERSION 300
#include "tests/support/test.h"

#include <CL/cl.h>

#define assert_cl(call) assert_int_equal(call, CL_SUCCESS)

enum { COUNT = 1024, BYTES = COUNT * sizeof(cl_int) };

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

int open_device(void **state);
int close_device(void **state);

cl_command_queue queue_with(cl_command_queue_properties flags);
cl_program program_of(const char *source);
cl_kernel kernel_in(cl_program program, const char *name);

/* Of a source that is built with no options. */
cl_kernel kernel_of(const char *source, const char *name);

/* COUNT numbers, each its own index. */
cl_mem counting_buffer(void);

/* Enqueues `kernel void add(global int *a, int b)`, which adds b to the first `count` of a. */
void enqueue_add(cl_command_queue to, cl_mem buffer, size_t count, cl_int amount, cl_event after,
                 cl_event *event);

cl_int number_at(cl_command_queue from, cl_mem buffer, size_t index);
cl_int status_of(cl_event event);

#endif
