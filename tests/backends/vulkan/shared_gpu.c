/* One NVIDIA GPU, through CUDA, OpenCL and Vulkan. */
#include "fixture.h"

static yoke_device *cuda_device(void) {
    yoke_device *aliases[4];
    size_t count = 0;
    assert_ok(yoke_device_aliases(device, aliases, YK_COUNT(aliases), &count));
    if (!count || yoke_device_get_properties(aliases[0])->backend != YOKE_BACKEND_CUDA)
        skip_because("vulkan:0 is not a GPU that CUDA reaches");
    return aliases[0];
}

static void the_gpu_is_listed_once_with_three_backends(void **state) {
    (void)state;
    yoke_device *native = cuda_device();
    const char *address = yoke_device_get_properties(native)->pci_address;
    yoke_device *found[4];
    size_t count = 0;
    char selector[64];
    snprintf(selector, sizeof selector, "pci:%s", address);
    assert_ok(yoke_select(runtime, selector, found, YK_COUNT(found), &count));
    assert_int_equal(count, 1);
    assert_ptr_equal(found[0], native);
    assert_ok(yoke_device_aliases(native, found, YK_COUNT(found), &count));
    assert_int_equal(count, 2);
    assert_int_equal(yoke_device_get_properties(found[0])->backend, YOKE_BACKEND_OPENCL);
    assert_ptr_equal(found[1], device);
    assert_string_equal(yoke_device_get_properties(device)->pci_address, address);
}

static void a_buffer_passes_from_cuda_to_vulkan_and_back(void **state) {
    (void)state;
    enum { COUNT = 30000001, TURNS = 5 };
    const char *source =
        "kernel void axpy(global const uint *x, uint factor, global uint *y, int addend) {\n"
        "    size_t i = get_global_id(0);\n"
        "    y[i] += factor * x[i] + addend + (uint)i;\n" /* The shader lacks i. */
        "}\n";
    yoke_device *both[] = {cuda_device(), device};
    const yoke_queue_options over_both = {sizeof over_both, .devices = both, .device_count = 2};
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_queue_create(runtime, NULL, &over_both, &queue));
    assert_ok(make_kernel(source, (yoke_program_options){0}, "axpy", &kernel));
    assert_ok(yoke_kernel_attach(kernel, glsl_kernel("axpy.comp", NULL)));
    yoke_buffer *buffers[] = {new_buffer(sizeof(uint32_t[COUNT])),
                              new_buffer(sizeof(uint32_t[COUNT]))};
    for (int turn = 0; turn < TURNS; turn++) {
        const yoke_command_options there = {sizeof there, .device = both[turn % 2]};
        assert_ok(YOKE_LAUNCH_WITH(queue, kernel, &there, yoke_range1(COUNT),
                                   yoke_reads(buffers[1 - turn % 2]), yoke_uint(3),
                                   yoke_updates(buffers[turn % 2]), yoke_int(turn)));
    }
    uint32_t *results = take_contents(buffers[0]);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t values[2] = {0};
        for (uint32_t turn = 0; turn < TURNS; turn++)
            values[turn % 2] += 3 * values[1 - turn % 2] + turn + (turn % 2 ? 0 : i);
        if (results[i] != values[0])
            fail_msg("element %u is %u, not %u", i, results[i], values[0]);
    }
    free(results);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gpu_is_listed_once_with_three_backends),
        cmocka_unit_test(a_buffer_passes_from_cuda_to_vulkan_and_back),
    };
    return cmocka_run_group_tests(tests, open_queue, close_queue);
}
