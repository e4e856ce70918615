/* Yoke's own queues and buffers as OpenCL's, with no `yoke run`. */
#include "tests/bindings/opencl/fixture.h"

#include <yoke/opencl.h>

static void commands_of_both_kinds_work_on_the_same_bytes(void **state) {
    (void)state;
    yoke_runtime *runtime = NULL;
    yoke_queue *own = NULL;
    yoke_buffer *buffer = NULL;
    cl_mem memory = NULL;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_queue_create(runtime, NULL, NULL, &own));
    assert_ok(yoke_buffer_create(runtime, BYTES, &buffer));
    assert_ok(yoke_opencl_queue(own, &queue));
    assert_ok(yoke_opencl_buffer(queue, buffer, &memory));
    assert_fails(yoke_buffer_resize(buffer, 4), YOKE_ERROR_STATE, "has views");
    assert_cl(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, 8, (void *)&context, NULL));
    assert_cl(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, 8, (void *)&device, NULL));
    cl_kernel twice = kernel_of("kernel void k(global int *a) { a[get_global_id(0)] *= 2; }", "k");
    assert_cl(clSetKernelArg(twice, 0, sizeof(cl_mem), (const void *)&memory));

    assert_ok(yoke_fill(own, yoke_in_buffer(buffer, 0), &(cl_int){21}, 4, BYTES, NULL));
    assert_cl(clEnqueueNDRangeKernel(queue, twice, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL));
    cl_int last = 0;
    assert_ok(yoke_read(own, buffer, BYTES - sizeof last, &last, sizeof last));
    assert_int_equal(last, 42);

    /* Libraries release what they have kept when the process ends. */
    assert_ok(yoke_close(runtime));
    assert_int_equal(
        clEnqueueNDRangeKernel(queue, twice, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL),
        CL_OUT_OF_RESOURCES);
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clReleaseKernel(twice));
    assert_cl(clReleaseMemObject(memory));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_of_both_kinds_work_on_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
