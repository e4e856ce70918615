/* test_interop cuda|hip: living beside the application's own use of the driver, on a stand-in or on
 * a real GPU. */
#include "tests/backends/gpu/fixture.h"

enum { COUNT = 1 << 12, SIZE = COUNT * sizeof(int) };

/* What the application has made for itself on one device, which it leaves current. */
typedef struct own_device {
    int ordinal;
    yk_gpu_binding binding;
    void *stream;
    void *memory;
} own_device;

static own_device own_open(int ordinal) {
    own_device own = {.ordinal = ordinal};
    yk_gpu_limits limits;
    yk_traits traits;
    assert_int_equal(vendor->retain(ordinal, &own.binding, &limits, &traits), 0);
    assert_int_equal(vendor->make_current(own.binding), 0);
    assert_int_equal(vendor->stream_create(&own.stream), 0);
    assert_int_equal(vendor->alloc(YK_MEMORY_DEVICE, SIZE, &own.memory), 0);
    return own;
}

static void own_close(const own_device *own) {
    assert_int_equal(vendor->make_current(own->binding), 0);
    assert_int_equal(vendor->stream_destroy(own->stream), 0);
    assert_int_equal(vendor->free(YK_MEMORY_DEVICE, own->memory), 0);
    if (vendor->release)
        vendor->release(own->ordinal);
}

static void assert_current(yk_gpu_binding expected) {
    yk_gpu_binding found;
    assert_int_equal(vendor->current(&found), 0);
    assert_int_equal(found, expected);
}

static void commands_keep_their_place_in_the_applications_stream(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const own_device own = own_open(0);
    const yoke_queue_options options = {.size = sizeof options,
                                        .devices = &gpu.device,
                                        .device_count = 1,
                                        .native_stream = own.stream};
    yoke_queue *queue;
    yoke_buffer *buffer;
    yoke_kernel *kernel = portable_kernel(gpu.runtime, "scale_and_add");
    assert_ok(yoke_queue_create(gpu.runtime, NULL, &options, &queue));
    assert_ok(yoke_buffer_wrap(gpu.runtime, gpu.device, own.memory, SIZE, &buffer));

    int found[COUNT];
    for (int round = 0; round < 20; round++) {
        assert_int_equal(vendor->transfers.set(own.stream, own.memory, round, sizeof(int), COUNT),
                         0);
        assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(COUNT), yoke_updates(buffer), yoke_int(3),
                              yoke_int(1)));
        assert_int_equal(vendor->transfers.copy(own.stream, found, own.memory, SIZE), 0);
        assert_int_equal(vendor->stream_wait(own.stream), 0);
        assert_int_equal(found[0], 3 * round + 1);
        assert_int_equal(found[COUNT - 1], 3 * round + 1);
        int word = -1;
        assert_ok(yoke_read_async(queue, buffer, 0, &word, sizeof word, NULL));
        assert_int_equal(vendor->stream_wait(own.stream), 0);
        assert_int_equal(word, 3 * round + 1);
    }
    assert_ok(yoke_close(gpu.runtime));
    own_close(&own); /* Which fails if Yoke has destroyed or freed either. */
}

static void a_wrapped_pointer_is_an_argument(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const own_device own = own_open(0);
    int found = 7;
    int *last = (int *)own.memory + COUNT - 1;
    assert_ok(yoke_pointer_wrap(gpu.device, YOKE_POINTER_DEVICE, own.memory, SIZE));
    assert_ok(
        yoke_fill(gpu.queue, yoke_at_pointer(last), &found, sizeof found, sizeof found, NULL));
    assert_ok(YOKE_LAUNCH(gpu.queue, portable_kernel(gpu.runtime, "scale_and_add"), yoke_range1(1),
                          yoke_pointer(last), yoke_int(6), yoke_int(0)));
    assert_ok(yoke_free(gpu.runtime, own.memory));
    assert_int_equal(vendor->transfers.copy(own.stream, &found, last, sizeof found), 0);
    assert_int_equal(vendor->stream_wait(own.stream), 0);
    assert_int_equal(found, 42);
    assert_ok(yoke_close(gpu.runtime));
    own_close(&own);
}

static void memory_that_is_not_what_it_is_said_to_be_is_refused(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const own_device own = own_open(0);
    static int ordinary[COUNT];
    assert_fails(yoke_pointer_wrap(gpu.device, YOKE_POINTER_DEVICE, ordinary, SIZE),
                 YOKE_ERROR_ARGUMENT, "is ordinary host memory, not device memory");
    assert_fails(yoke_pointer_wrap(gpu.device, YOKE_POINTER_SHARED, own.memory, SIZE),
                 YOKE_ERROR_ARGUMENT, "is device memory, not shared memory");
    assert_fails(yoke_pointer_wrap(gpu.device, YOKE_POINTER_DEVICE, own.memory, (size_t)1 << 30),
                 YOKE_ERROR_ARGUMENT, "the allocation ends");
    for (yoke_pointer_kind kind = YOKE_POINTER_PINNED; kind <= YOKE_POINTER_SHARED; kind++) {
        void *memory;
        assert_int_equal(vendor->alloc((yk_memory_kind)kind, SIZE, &memory), 0);
        assert_ok(yoke_pointer_wrap(gpu.device, kind, memory, SIZE));
        assert_ok(yoke_free(gpu.runtime, memory));
        assert_int_equal(vendor->free((yk_memory_kind)kind, memory), 0);
    }
    assert_ok(yoke_close(gpu.runtime));
    own_close(&own);
}

static void another_devices_stream_and_memory_are_refused(void **state) {
    (void)state;
    const fixture gpu = fixture_open("1");
    const own_device own = own_open(0);
    const yoke_queue_options options = {.size = sizeof options,
                                        .devices = &gpu.device,
                                        .device_count = 1,
                                        .native_stream = own.stream};
    yoke_queue *queue;
    assert_fails(yoke_queue_create(gpu.runtime, NULL, &options, &queue), YOKE_ERROR_ARGUMENT,
                 "belongs to another device");
    assert_fails(yoke_pointer_wrap(gpu.device, YOKE_POINTER_DEVICE, own.memory, SIZE),
                 YOKE_ERROR_ARGUMENT, "memory of device 0, not of device 1");
    assert_ok(yoke_close(gpu.runtime));
    own_close(&own);
}

/* The stand-ins refuse the call unless the stream's device is current. */
static yoke_status set_to_five(const yoke_native *native, void *const *arguments, void *data) {
    *(yoke_native *)data = *native;
    return vendor->transfers.set(native->stream, arguments[0], 5, sizeof(int), COUNT)
               ? yoke_fail(YOKE_ERROR_TASK, "the application's call failed")
               : YOKE_SUCCESS;
}

static void a_native_task_runs_between_two_kernels(const fixture *gpu, int ordinal) {
    yoke_kernel *kernel = portable_kernel(gpu->runtime, "scale_and_add");
    yoke_buffer *buffer = counting_buffer(gpu, COUNT);
    const yoke_argument all = yoke_updates(buffer);
    yoke_native seen;
    assert_ok(YOKE_LAUNCH(gpu->queue, kernel, yoke_range1(COUNT), all, yoke_int(9), yoke_int(9)));
    assert_ok(yoke_native_task(gpu->queue, set_to_five, &seen, &all, 1, NULL));
    assert_ok(YOKE_LAUNCH(gpu->queue, kernel, yoke_range1(COUNT), all, yoke_int(2), yoke_int(1)));
    assert_line(gpu, buffer, 0, 11);

    yoke_native handles = {.size = sizeof handles};
    assert_ok(yoke_device_native(gpu->device, &handles));
    assert_int_equal(seen.backend, vendor->backend);
    assert_int_equal((intptr_t)seen.device, ordinal);
    assert_ptr_equal(seen.context, handles.context);
    assert_int_equal(seen.context != NULL, vendor->backend == YOKE_BACKEND_CUDA);
    assert_null(handles.stream);
}

static void a_native_task_gets_the_devices_handles(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    a_native_task_runs_between_two_kernels(&gpu, 0);
    assert_ok(yoke_close(gpu.runtime));
}

static void the_applications_device_stays_current(void **state) {
    (void)state;
    const fixture gpu = fixture_open("1");
    const own_device own = own_open(0);
    a_native_task_runs_between_two_kernels(&gpu, 1);
    assert_current(own.binding);
    assert_ok(yoke_close(gpu.runtime));
    assert_current(own.binding);
    own_close(&own);
}

int main(int argc, char **argv) {
    choose_backend(argv[argc - 1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_keep_their_place_in_the_applications_stream),
        cmocka_unit_test(a_wrapped_pointer_is_an_argument),
        cmocka_unit_test(memory_that_is_not_what_it_is_said_to_be_is_refused),
        cmocka_unit_test(another_devices_stream_and_memory_are_refused),
        cmocka_unit_test(a_native_task_gets_the_devices_handles),
        cmocka_unit_test(the_applications_device_stays_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
