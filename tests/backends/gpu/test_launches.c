/* test_launches cuda|hip: kernels, graphs and native code, on a stand-in or on a real GPU. */
#include "tests/backends/gpu/fixture.h"

#include <stdlib.h>

enum { COUNT = 1024, TALL = 70001 };

static void a_range_above_the_grid_limits_runs_each_index_once(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    yoke_kernel *count_visits = portable_kernel(gpu.runtime, "count_visits");
    yoke_buffer *visits = counting_buffer(&gpu, (size_t)3 * TALL);
    assert_ok(YOKE_LAUNCH(gpu.queue, count_visits,
                          yoke_with_group(yoke_range3(3, TALL, 1), 3, 1, 1), yoke_updates(visits)));
    assert_ok(YOKE_LAUNCH(gpu.queue, count_visits,
                          yoke_with_group(yoke_range3(1, 3, TALL), 1, 1, 1), yoke_updates(visits)));
    assert_line(&gpu, visits, 1, 2);

    yoke_buffer *groups = counting_buffer(&gpu, TALL);
    assert_ok(YOKE_LAUNCH(gpu.queue, portable_kernel(gpu.runtime, "note_groups"),
                          yoke_with_group(yoke_range2(1, TALL), 1, 1, 1), yoke_updates(groups)));
    assert_line(&gpu, groups, 1, TALL);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_group_gets_all_of_the_local_memory_and_no_more(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const size_t size = yoke_device_get_properties(gpu.device)->local_mem_size;
    const uint32_t count = (uint32_t)(size / sizeof(int));
    assert_true(size > 48 << 10);
    yoke_kernel *reverse = portable_kernel(gpu.runtime, "reverse");
    yoke_buffer *values = counting_buffer(&gpu, count);
    const yoke_range range = yoke_with_group(yoke_range1(128), 128, 1, 1);
    assert_fails(YOKE_LAUNCH(gpu.queue, reverse, range, yoke_updates(values), yoke_local(size + 4),
                             yoke_uint(count)),
                 YOKE_ERROR_LIMIT, "local");
    assert_ok(YOKE_LAUNCH(gpu.queue, reverse, range, yoke_updates(values), yoke_local(size),
                          yoke_uint(count)));
    assert_line(&gpu, values, -1, (int)count - 1);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_replay_is_a_graph_whose_updates_leave_earlier_launches_alone(void **state) {
    (void)state;
    enum { STEPS = 8, REPLAYS = 120 };
    setenv("YOKE_TUNING", "off", 1); /* While the tuner learns, a replay goes launch by launch. */
    const fixture gpu = fixture_open("0");
    unsetenv("YOKE_TUNING");
    yoke_kernel *kernel = portable_kernel(gpu.runtime, "scale_and_add");
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    yoke_recording *recording;
    assert_ok(yoke_record_begin(gpu.queue));
    for (int step = 0; step < STEPS; step++) /* v becomes step - v, so the order matters. */
        assert_ok(YOKE_LAUNCH(gpu.queue, kernel, yoke_range1(COUNT), yoke_updates(values),
                              yoke_int(-1), yoke_int(step)));
    assert_ok(yoke_record_end(gpu.queue, &recording));
    int total = 0;
    for (int replay = 0; replay < REPLAYS; replay++) {
        assert_ok(yoke_recording_set_argument(recording, STEPS - 1, 2, yoke_int(replay * replay)));
        assert_ok(yoke_replay(recording, NULL));
        total += replay * replay - (STEPS - 1) + STEPS / 2;
    }
    assert_line(&gpu, values, 1, total);
    if (vendor->graphs->update)
        assert_int_equal(counter_of(&gpu, YOKE_COUNTER_GRAPH_LAUNCHES), REPLAYS);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_replay_of_launches_too_large_for_a_node_does_without_a_graph(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    yoke_kernel *kernel = portable_kernel(gpu.runtime, "count_visits");
    yoke_buffer *visits = counting_buffer(&gpu, TALL);
    yoke_recording *recording;
    assert_ok(yoke_record_begin(gpu.queue));
    for (int step = 0; step < 4; step++)
        assert_ok(YOKE_LAUNCH(gpu.queue, kernel, yoke_with_group(yoke_range2(1, TALL), 1, 1, 1),
                              yoke_updates(visits)));
    assert_ok(yoke_record_end(gpu.queue, &recording));
    for (int replay = 0; replay < 4; replay++)
        assert_ok(yoke_replay(recording, NULL));
    assert_line(&gpu, visits, 1, 16);
    assert_int_equal(counter_of(&gpu, YOKE_COUNTER_GRAPH_LAUNCHES), 0);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_native_kernel_gets_values_of_every_size(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const struct {
        char first;
        double rest[3];
    } mixed = {4, {0, 0, 0.25}};
    yoke_buffer *total;
    double found;
    assert_ok(yoke_buffer_create(gpu.runtime, sizeof found, &total));
    assert_ok(YOKE_LAUNCH(gpu.queue, native_kernel(gpu.runtime, "sum"), yoke_range1(1),
                          yoke_overwrites(total), yoke_char(1), yoke_short(-20), yoke_float(300.5F),
                          yoke_value(&mixed, sizeof mixed), yoke_long(INT64_C(1) << 20)));
    assert_ok(yoke_read(gpu.queue, total, 0, &found, sizeof found));
    assert_true(found == (1 << 20) + 285.75);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_native_kernel_gets_local_arguments_as_offsets(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    yoke_buffer *values = counting_buffer(&gpu, 5);
    int found[5];
    assert_ok(YOKE_LAUNCH(gpu.queue, native_kernel(gpu.runtime, "tiles::rotate"),
                          yoke_with_group(yoke_range1(5), 5, 1, 1), yoke_updates(values),
                          yoke_local(sizeof found + 1), yoke_local(sizeof found)));
    assert_ok(yoke_read(gpu.queue, values, 0, found, sizeof found));
    assert_memory_equal(found, ((int[]){1001, 1002, 1003, 1004, 1000}), sizeof found);
    assert_ok(yoke_close(gpu.runtime));
}

static void an_attached_kernel_runs_in_place_of_the_portable_one(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    yoke_kernel *kernel = portable_kernel(gpu.runtime, "scale_and_add");
    yoke_buffer *values = counting_buffer(&gpu, 1000);
    assert_ok(yoke_kernel_attach(kernel, native_kernel(gpu.runtime, "scale_and_add")));
    assert_ok(YOKE_LAUNCH(gpu.queue, kernel, yoke_range1(1000), yoke_updates(values), yoke_int(3),
                          yoke_int(1)));
    assert_line(&gpu, values, 3, 1 + NATIVE_BIAS);
    assert_ok(yoke_close(gpu.runtime));
}

/* The scheduler may hand a launch to the backend after the call has returned. */
static yoke_status outcome(const fixture *gpu, yoke_status submitted) {
    return submitted ? submitted : yoke_queue_wait(gpu->queue);
}

static void a_wrong_launch_of_a_native_kernel_is_refused_and_the_queue_goes_on(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    yoke_kernel *kernel = native_kernel(gpu.runtime, "scale_and_add");
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    const yoke_range range = yoke_range1(COUNT);
    const yoke_argument all = yoke_updates(values);
    assert_fails(YOKE_LAUNCH(gpu.queue, kernel, range, all, yoke_int(1)), YOKE_ERROR_ARGUMENT, "3");
    assert_fails(YOKE_LAUNCH(gpu.queue, kernel, range, all, yoke_long(1), yoke_int(1)),
                 YOKE_ERROR_ARGUMENT, "4");
    assert_fails(YOKE_LAUNCH(gpu.queue, kernel, range, all, all, yoke_int(1)), YOKE_ERROR_ARGUMENT,
                 "argument");
    const yoke_argument other = yoke_updates(counting_buffer(&gpu, COUNT));
    assert_fails(outcome(&gpu, YOKE_LAUNCH(gpu.queue, kernel, yoke_with_offset(range, 1, 0, 0),
                                           other, yoke_int(1), yoke_int(1))),
                 YOKE_ERROR_UNSUPPORTED, "offset");
    const yoke_range tall = yoke_with_group(yoke_range2(1, (size_t)1 << 31), 1, 1, 1);
    assert_fails(outcome(&gpu, YOKE_LAUNCH(gpu.queue, kernel, tall,
                                           yoke_updates(counting_buffer(&gpu, COUNT)), yoke_int(1),
                                           yoke_int(1))),
                 YOKE_ERROR_LIMIT, "dimension 1");
    assert_ok(YOKE_LAUNCH(gpu.queue, kernel, range, all, yoke_int(1), yoke_int(0)));
    assert_line(&gpu, values, 1, NATIVE_BIAS);
    assert_ok(yoke_close(gpu.runtime));
}

/* Last, because a fault ends the process's use of the device. */
static void a_fault_loses_the_device_and_poisons_its_output(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    const char *name = yoke_device_get_properties(gpu.device)->name;
    if (native_language == YOKE_LANGUAGE_HIP && !strstr(name, "Stand-in")) {
        assert_ok(yoke_close(gpu.runtime));
        skip_because("AMD's runtime ends the process when a kernel faults");
    }
    /* The index comes from memory, since Yoke refuses a launch that it can tell will fault. */
    static const char wild[] = "kernel void wild(global int *a) { a[(long)a[1] << 55] = 1; }";
    yoke_program *program;
    yoke_kernel *kernel;
    assert_ok(yoke_program_create(gpu.runtime, wild, NULL, &program));
    assert_ok(yoke_kernel_create(program, "wild", &kernel));
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    int found;
    assert_ok(YOKE_LAUNCH(gpu.queue, kernel, yoke_range1(1), yoke_uses(values)));
    assert_fails(yoke_queue_wait(gpu.queue), YOKE_ERROR_DEVICE_LOST, "illegal");
    assert_true(yoke_read(gpu.queue, values, 0, &found, sizeof found));
    yoke_close(gpu.runtime);
}

int main(int argc, char **argv) {
    choose_backend(argv[argc - 1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_above_the_grid_limits_runs_each_index_once),
        cmocka_unit_test(a_group_gets_all_of_the_local_memory_and_no_more),
        cmocka_unit_test(a_replay_is_a_graph_whose_updates_leave_earlier_launches_alone),
        cmocka_unit_test(a_replay_of_launches_too_large_for_a_node_does_without_a_graph),
        cmocka_unit_test(a_native_kernel_gets_values_of_every_size),
        cmocka_unit_test(a_native_kernel_gets_local_arguments_as_offsets),
        cmocka_unit_test(an_attached_kernel_runs_in_place_of_the_portable_one),
        cmocka_unit_test(a_wrong_launch_of_a_native_kernel_is_refused_and_the_queue_goes_on),
        cmocka_unit_test(a_fault_loses_the_device_and_poisons_its_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
