#include "tests/support/test.h"

#include <yoke/dlpack.h>

static const DLDataType floats = {kDLFloat, 32, 1};
static yoke_runtime *runtime;
static yoke_queue *queue;
static yoke_kernel *twice;

static void double_items(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
        ((float *)arguments[0])[i] *= 2;
}

static int set_up(void **state) {
    (void)state;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_queue_create(runtime, "sim:1", NULL, &queue));
    assert_ok(yoke_kernel_create_function(runtime, "twice", double_items, NULL, &twice));
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    return (int)yoke_close(runtime);
}

static yoke_buffer *one_to_six(void) {
    static const float values[] = {1, 2, 3, 4, 5, 6};
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(runtime, sizeof values, &buffer));
    assert_ok(yoke_write(queue, buffer, 0, values, sizeof values));
    return buffer;
}

static void an_imported_tensor_gets_the_results_in_its_own_memory(void **state) {
    (void)state;
    float values[] = {9, 1, 2, 3, 4, 5, 6, 9};
    const DLTensor column_major = {.data = values,
                                   .device = {kDLCPU, 0},
                                   .ndim = 3,
                                   .dtype = floats,
                                   .shape = (int64_t[]){2, 1, 3},
                                   .strides = (int64_t[]){1, 77, 2},
                                   .byte_offset = sizeof(float)};
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_dlpack_import(runtime, &column_major, &buffer));
    assert_int_equal(yoke_buffer_size(buffer), 6 * sizeof(float));
    assert_ok(YOKE_LAUNCH(queue, twice, yoke_range1(6), yoke_updates(buffer)));
    yoke_buffer_release(buffer);
    assert_memory_equal(values, ((float[]){9, 2, 4, 6, 8, 10, 12, 9}), sizeof values);
}

static void an_exported_tensor_sees_earlier_commands_and_later_ones_see_it(void **state) {
    (void)state;
    yoke_buffer *buffer = one_to_six();
    DLManagedTensor *managed = NULL;
    float values[6];
    assert_ok(YOKE_LAUNCH(queue, twice, yoke_range1(6), yoke_updates(buffer)));
    assert_ok(yoke_dlpack_export(queue, yoke_part(yoke_updates(buffer), 8, YOKE_WHOLE), NULL,
                                 floats, (int64_t[]){2, 2}, 2, &managed));
    const DLTensor *tensor = &managed->dl_tensor;
    assert_int_equal(tensor->device.device_type, kDLCPU);
    assert_true(tensor->ndim == 2 && tensor->strides[0] == 2 && tensor->strides[1] == 1);
    assert_memory_equal(tensor->data, ((float[]){6, 8, 10, 12}), 4 * sizeof(float));
    ((float *)tensor->data)[3] = -1;
    managed->deleter(managed);
    assert_ok(YOKE_LAUNCH(queue, twice, yoke_range1(6), yoke_updates(buffer)));
    assert_ok(yoke_read(queue, buffer, 0, values, sizeof values));
    assert_memory_equal(values, ((float[]){4, 8, 12, 16, 20, -2}), sizeof values);
}

static void pass_to_another_runtime(const char *selector, DLDevice place) {
    if (yoke_queue_create(runtime, selector, NULL, &queue))
        skip_because("no device matches %s", selector);
    yoke_buffer *buffer = one_to_six();
    DLManagedTensor *managed = NULL;
    assert_ok(yoke_dlpack_export(queue, yoke_updates(buffer), yoke_queue_device(queue, 0), floats,
                                 (int64_t[]){6}, 1, &managed));
    assert_int_equal(managed->dl_tensor.device.device_type, place.device_type);
    assert_int_equal(managed->dl_tensor.device.device_id, place.device_id);

    yoke_runtime *other = NULL;
    yoke_queue *other_queue = NULL;
    yoke_buffer *imported = NULL;
    const float seven = 7;
    uint64_t allocations = 1;
    assert_ok(yoke_open(NULL, &other));
    assert_ok(yoke_queue_create(other, selector, NULL, &other_queue));
    assert_ok(yoke_dlpack_import(other, &managed->dl_tensor, &imported));
    assert_ok(yoke_fill(other_queue, yoke_in_buffer(imported, 4), &seven, 4, 8, NULL));
    yoke_buffer_release(imported);
    assert_ok(yoke_counter_read(other, yoke_queue_device(other_queue, 0), YOKE_COUNTER_MEMORY_PEAK,
                                &allocations));
    assert_int_equal(allocations, 0);
    assert_ok(yoke_close(other));
    managed->deleter(managed);

    float values[6];
    assert_ok(yoke_read(queue, buffer, 0, values, sizeof values));
    assert_memory_equal(values, ((float[]){1, 7, 7, 4, 5, 6}), sizeof values);
}

static void device_memory_goes_to_another_runtime_and_back_without_a_copy(void **state) {
    (void)state;
    pass_to_another_runtime("sim:1", (DLDevice){kDLExtDev, 1});
}

static void cuda_memory_goes_to_another_runtime_and_back_without_a_copy(void **state) {
    (void)state;
    pass_to_another_runtime("cuda:0", (DLDevice){kDLCUDA, 0});
}

static void the_deleter_may_run_after_the_runtime_has_closed(void **state) {
    DLManagedTensor *managed = NULL;
    assert_ok(yoke_dlpack_export(queue, yoke_reads(one_to_six()), NULL, floats, (int64_t[]){6}, 1,
                                 &managed));
    assert_ok(yoke_close(runtime));
    managed->deleter(managed);
    set_up(state);
}

static void tensors_that_cannot_be_buffers_are_refused(void **state) {
    (void)state;
    float values[8];
    int64_t shape[] = {2, 2};
    int64_t strides[] = {4, 1};
    DLTensor tensor = {values, {kDLCPU, 0}, 2, floats, shape, strides, 0};
    yoke_buffer *buffer = NULL;
    DLManagedTensor *managed = NULL;
    assert_fails(yoke_dlpack_import(runtime, &tensor, &buffer), YOKE_ERROR_UNSUPPORTED, "gaps");
    strides[0] = 1;
    assert_fails(yoke_dlpack_import(runtime, &tensor, &buffer), YOKE_ERROR_UNSUPPORTED, "repeat");
    tensor.strides = NULL;
    tensor.device.device_type = kDLMetal;
    assert_fails(yoke_dlpack_import(runtime, &tensor, &buffer), YOKE_ERROR_NOT_FOUND, "device");
    tensor.device.device_type = kDLCPU;
    shape[0] = shape[1] = INT64_MAX;
    assert_fails(yoke_dlpack_import(runtime, &tensor, &buffer), YOKE_ERROR_ARGUMENT, "length");
    shape[0] = 0;
    assert_ok(yoke_dlpack_import(runtime, &tensor, &buffer));
    assert_int_equal(yoke_buffer_size(buffer), 0);
    assert_fails(yoke_dlpack_export(queue, yoke_reads(one_to_six()), NULL, floats, (int64_t[]){7},
                                    1, &managed),
                 YOKE_ERROR_ARGUMENT, "28 bytes, but the access has 24");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(an_imported_tensor_gets_the_results_in_its_own_memory),
        CASE(an_exported_tensor_sees_earlier_commands_and_later_ones_see_it),
        CASE(device_memory_goes_to_another_runtime_and_back_without_a_copy),
        CASE(cuda_memory_goes_to_another_runtime_and_back_without_a_copy),
        CASE(the_deleter_may_run_after_the_runtime_has_closed),
        CASE(tensors_that_cannot_be_buffers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
