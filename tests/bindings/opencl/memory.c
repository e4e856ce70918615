/* Sub-buffers, mappings, host pointers and rectangles. */
#include "tests/bindings/opencl/fixture.h"

#include <stdlib.h>

static cl_mem part_of(cl_mem whole, size_t origin, size_t size, cl_int expected) {
    cl_int error = CL_SUCCESS;
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){origin, size}, &error);
    assert_int_equal(error, expected);
    return part;
}

static void a_sub_buffer_is_its_buffers_bytes_and_outlives_it(void **state) {
    (void)state;
    cl_mem whole = counting_buffer();
    cl_mem part = part_of(whole, 1024, 2048, CL_SUCCESS);
    part_of(whole, 4, 4, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    part_of(whole, 1024, BYTES, CL_INVALID_VALUE);
    part_of(part, 0, 4, CL_INVALID_MEM_OBJECT);
    enqueue_add(queue, part, 512, 1000, NULL, NULL);
    enqueue_add(queue, whole, COUNT, 1, NULL, NULL);
    assert_int_equal(number_at(queue, whole, 255), 256);
    assert_int_equal(number_at(queue, whole, 767), 1768);
    assert_int_equal(number_at(queue, whole, 768), 769);
    assert_int_equal(clEnqueueCopyBuffer(queue, whole, part, 1020, 0, 8, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
    assert_cl(clReleaseMemObject(whole));
    assert_int_equal(number_at(queue, part, 0), 1257);
    assert_cl(clReleaseMemObject(part));
}

static cl_int *map(cl_mem buffer, cl_map_flags flags, size_t first) {
    cl_int *numbers = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, first * sizeof(cl_int),
                                         BYTES - first * sizeof(cl_int), 0, NULL, NULL, NULL);
    assert_non_null(numbers);
    return numbers;
}

static void unmap(cl_mem buffer, cl_int *numbers) {
    assert_cl(clEnqueueUnmapMemObject(queue, buffer, numbers, 0, NULL, NULL));
}

static void note_end(cl_mem buffer, void *ended) {
    (void)buffer;
    *(bool *)ended = true;
}

static void map_both_ways(cl_mem_flags flags, cl_int *host) {
    cl_mem buffer = clCreateBuffer(context, flags, BYTES, host, NULL);
    cl_int *numbers = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0);
    for (cl_int i = 0; i < COUNT; i++)
        numbers[i] = 2 * i;
    unmap(buffer, numbers);
    enqueue_add(queue, buffer, COUNT, 1, NULL, NULL);
    numbers = map(buffer, CL_MAP_READ | CL_MAP_WRITE, 10);
    assert_true(!host || numbers == host + 10);
    assert_int_equal(numbers[0], 21);
    numbers[1] = -5;
    unmap(buffer, numbers);
    assert_int_equal(clEnqueueUnmapMemObject(queue, buffer, numbers, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    enqueue_add(queue, buffer, COUNT, 1, NULL, NULL);
    assert_int_equal(number_at(queue, buffer, 11), -4);
    bool ended = false;
    assert_cl(clSetMemObjectDestructorCallback(buffer, note_end, &ended));
    assert_cl(clReleaseMemObject(buffer));
    assert_true(ended);
}

static void every_kind_of_buffer_maps_both_ways(void **state) {
    (void)state;
    cl_int *host = aligned_alloc(4096, 2 * (size_t)BYTES);
    map_both_ways(0, NULL);
    map_both_ways(CL_MEM_ALLOC_HOST_PTR, NULL);
    map_both_ways(CL_MEM_USE_HOST_PTR, host);
    map_both_ways(CL_MEM_USE_HOST_PTR, host + 1);
    free(host);
}

/* Keeps later writers of the buffer waiting for some milliseconds. */
static void keep_busy(cl_mem buffer) {
    cl_kernel kernel = kernel_of("kernel void busy(global uint *a) {\n"
                                 "    uint x = a[0];\n"
                                 "    for (int i = 0; i < 5000000; i++)\n"
                                 "        x = (x ^ x >> 7) * 1664525 + i;\n"
                                 "    a[0] = x;\n"
                                 "}",
                                 "busy");
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    assert_cl(clReleaseKernel(kernel));
}

static void spoil(cl_mem buffer, void *numbers) {
    (void)buffer;
    ((cl_int *)numbers)[5] = -1;
}

/* The destructor is the buffer's, and the write is to `part` or else to the buffer itself. */
static void write_and_release(const cl_buffer_region *part) {
    cl_int numbers[COUNT] = {[5] = 77};
    cl_mem buffer = counting_buffer();
    cl_mem kept = counting_buffer();
    cl_mem to =
        part ? clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, part, NULL) : buffer;
    keep_busy(buffer);
    assert_cl(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, BYTES / 2, numbers, 0, NULL, NULL));
    assert_cl(clEnqueueCopyBuffer(queue, buffer, kept, 0, 0, BYTES, 0, NULL, NULL));
    if (part)
        assert_cl(clReleaseMemObject(to));
    assert_cl(clSetMemObjectDestructorCallback(buffer, spoil, numbers));
    assert_cl(clReleaseMemObject(buffer));
    assert_int_equal(number_at(queue, kept, 5), 77);
    assert_int_equal(numbers[5], -1);
    assert_cl(clReleaseMemObject(kept));
}

static void a_destructor_follows_the_buffers_transfers(void **state) {
    (void)state;
    write_and_release(NULL);
    write_and_release(&(cl_buffer_region){0, BYTES / 2});
}

static void a_mapping_that_a_transfer_reads_is_kept_from_later_kernels(void **state) {
    (void)state;
    cl_int *host = aligned_alloc(4096, BYTES);
    for (cl_int i = 0; i < COUNT; i++)
        host[i] = 2 * i;
    cl_mem source = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, host, NULL);
    cl_mem target = counting_buffer();
    cl_int *numbers = map(source, CL_MAP_READ, 0);
    keep_busy(target);
    assert_cl(clEnqueueWriteBuffer(queue, target, CL_FALSE, 0, BYTES, numbers, 0, NULL, NULL));
    unmap(source, numbers);
    enqueue_add(queue, source, COUNT, 1, NULL, NULL);
    assert_cl(clSetMemObjectDestructorCallback(source, spoil, host));
    assert_cl(clReleaseMemObject(source));
    assert_int_equal(number_at(queue, target, 5), 10);
    assert_cl(clReleaseMemObject(target));
    free(host);
}

static void a_buffer_may_stay_mapped_as_pinned_memory(void **state) {
    (void)state;
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL);
    cl_mem buffer = counting_buffer();
    cl_int *numbers = map(pinned, CL_MAP_READ | CL_MAP_WRITE, 0);
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, numbers, 0, NULL, NULL));
    assert_cl(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, numbers + 9, 0, NULL, NULL));
    assert_cl(clFinish(queue));
    assert_int_equal(numbers[COUNT - 1], COUNT - 1);
    assert_int_equal(number_at(queue, buffer, 0), 9);
    assert_cl(clReleaseMemObject(pinned));
    assert_cl(clReleaseMemObject(buffer));
}

/* The buffer is 4 slices of 16 rows of 16 numbers. */
static void rectangles_keep_their_pitches_and_bounds(void **state) {
    (void)state;
    cl_mem buffer = counting_buffer();
    const size_t zero[] = {0, 0, 0};
    const size_t corner[] = {56, 14, 2};
    const size_t extent[] = {8, 2, 2};
    cl_int box[8];
    assert_cl(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, corner, zero, extent, 64, 1024, 0, 0,
                                      box, 0, NULL, NULL));
    assert_memory_equal(box, ((cl_int[]){750, 751, 766, 767, 1006, 1007, 1022, 1023}), sizeof box);
    assert_cl(clEnqueueCopyBufferRect(queue, buffer, buffer, corner, (size_t[]){0, 14, 2}, extent,
                                      64, 1024, 64, 1024, 0, NULL, NULL));
    assert_int_equal(number_at(queue, buffer, 1009), 1023);
    const size_t outside[][3] = {{60, 14, 2}, {0, 0, 3}, {0, SIZE_MAX / 2, 0}};
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, outside[i], zero, extent,
                                                  64, 1024, 0, 0, box, 0, NULL, NULL),
                         CL_INVALID_VALUE);
    assert_cl(clReleaseMemObject(buffer));
}

static void a_kernel_may_read_a_little_past_the_end_but_not_write_there(void **state) {
    (void)state;
    cl_kernel kernel = kernel_of("kernel void shift(global int *to, global int *from) {\n"
                                 "    size_t i = get_global_id(0);\n"
                                 "    int next = from[i + 16];\n"
                                 "    to[i] = select(next, -1, i + 16 >= 1024);\n"
                                 "}",
                                 "shift");
    cl_mem buffers[2] = {counting_buffer(), counting_buffer()};
    for (cl_uint i = 0; i < 2; i++)
        assert_cl(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]));
    assert_cl(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL));
    assert_int_equal(number_at(queue, buffers[0], 1007), 1023);
    assert_int_equal(number_at(queue, buffers[0], 1008), -1);
    assert_int_equal(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1 << 20}, NULL, 0, NULL, NULL),
        CL_INVALID_KERNEL_ARGS);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
}

static void the_last_group_may_write_into_a_buffers_slack(void **state) {
    (void)state;
    cl_int numbers[COUNT - 24] = {0};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    enqueue_add(queue, buffer, COUNT, 5, NULL, NULL);
    assert_int_equal(number_at(queue, buffer, COUNT - 25), 5);
    assert_int_equal(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, sizeof numbers, 4, numbers, 0, NULL, NULL),
        CL_INVALID_VALUE);
    assert_cl(clReleaseMemObject(buffer));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sub_buffer_is_its_buffers_bytes_and_outlives_it),
        cmocka_unit_test(every_kind_of_buffer_maps_both_ways),
        cmocka_unit_test(a_destructor_follows_the_buffers_transfers),
        cmocka_unit_test(a_mapping_that_a_transfer_reads_is_kept_from_later_kernels),
        cmocka_unit_test(a_buffer_may_stay_mapped_as_pinned_memory),
        cmocka_unit_test(rectangles_keep_their_pitches_and_bounds),
        cmocka_unit_test(a_kernel_may_read_a_little_past_the_end_but_not_write_there),
        cmocka_unit_test(the_last_group_may_write_into_a_buffers_slack),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
