/* Each message says what is wrong, and what to do. */
#include "tests/support/test.h"

#define assert_says(call, wrong, remedy)                                                           \
    do {                                                                                           \
        assert_int_not_equal(call, YOKE_SUCCESS);                                                  \
        assert_contains(yoke_last_error(), wrong);                                                 \
        assert_contains(yoke_last_error(), remedy);                                                \
    } while (0)

enum { N = 100 };

static const char source[] = "kernel void scale(float a, global float *x) {\n"
                             "    x[get_global_id(0)] *= a;\n"
                             "}\n"
                             "kernel void tile(global float *x, local float *s) {\n"
                             "    s[get_local_id(0)] = 1;\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    x[get_global_id(0)] = s[0];\n"
                             "}\n";

static yoke_runtime *runtime;
static yoke_queue *queue;
static yoke_program *program;
static yoke_kernel *scale, *tile;
static yoke_buffer *x;

static int set_up(void **state) {
    (void)state;
    return yoke_open(NULL, &runtime) || yoke_queue_create(runtime, "sim:0", NULL, &queue) ||
           yoke_program_create(runtime, source, NULL, &program) ||
           yoke_kernel_create(program, "scale", &scale) ||
           yoke_kernel_create(program, "tile", &tile) ||
           yoke_buffer_create(runtime, N * sizeof(float), &x);
}

static int tear_down(void **state) {
    (void)state;
    return yoke_close(runtime);
}

static void a_misspelt_name(void **state) {
    (void)state;
    yoke_kernel *kernel = NULL;
    yoke_queue *other = NULL;
    uint64_t value = 0;
    const yoke_target *target = yoke_device_target(yoke_queue_device(queue, 0));
    assert_says(yoke_kernel_create(program, "Sclae", &kernel), "no kernel \"Sclae\"",
                "did you mean \"scale\"?");
    assert_says(yoke_kernel_create(program, "main", &kernel), "no kernel \"main\"; its",
                "kernels are scale, tile");
    assert_says(yoke_target_get_integer(target, "max_compute_unit", &value), "no property",
                "did you mean \"max_compute_units\"?");
    assert_says(yoke_queue_create(runtime, "cdua:0", NULL, &other), "mistake at column 1",
                "did you mean \"cuda\"?");
}

static void a_files_name_as_the_source(void **state) {
    (void)state;
    yoke_program *other = NULL;
    assert_says(yoke_program_create(runtime, "kernels/heat.cl", NULL, &other), "a file's name",
                "yoke_program_create_from_file");
}

static void options_without_their_size(void **state) {
    (void)state;
    yoke_queue *other = NULL;
    assert_says(yoke_queue_create(runtime, "host", &(yoke_queue_options){0}, &other), "size is 0",
                "set it to sizeof(yoke_queue_options)");
}

static void wrong_arguments(void **state) {
    (void)state;
    const yoke_range all = yoke_range1(N);
    float plain[N] = {0};
    assert_says(YOKE_LAUNCH(queue, scale, all, yoke_uses(x)), "takes 2 arguments, but was given 1",
                "one for each of a, x");
    assert_says(YOKE_LAUNCH(queue, scale, all, yoke_double(2), yoke_uses(x)),
                "(a) must be float, but is double", "pass yoke_float(");
    assert_says(YOKE_LAUNCH(queue, scale, all, yoke_float(2), yoke_value(plain, sizeof(void *))),
                "(x) must be a buffer", "pass yoke_uses(");
    assert_says(YOKE_LAUNCH(queue, scale, all, yoke_float(2), yoke_uses(NULL)), "a NULL buffer",
                "check what yoke_buffer_create returned");
    assert_says(YOKE_LAUNCH(queue, scale, all, yoke_float(2), yoke_pointer(plain)),
                "ordinary host memory, which sim:0 cannot use", "put the data in a buffer");
    assert_says(YOKE_LAUNCH(queue, tile, all, yoke_uses(x), yoke_uses(x)),
                "(s) must be local memory", "yoke_local");
}

static yoke_status launch_tile(yoke_range range, size_t local_bytes) {
    return YOKE_LAUNCH(queue, tile, range, yoke_uses(x), yoke_local(local_bytes));
}

static void wrong_ranges(void **state) {
    (void)state;
    assert_says(YOKE_LAUNCH(queue, scale, yoke_range1(N + 1), yoke_float(2), yoke_uses(x)),
                "writes index 100, outside the buffer's 100 items", "check the range");
    assert_says(launch_tile((yoke_range){.global = {N}}, 4), "dimensions, not 0", "yoke_range1");
    assert_says(launch_tile(yoke_range1((size_t)-1), 4), "2^63 or more", "negative?");
    assert_says(launch_tile(yoke_with_group(yoke_range1(N), 64, 1, 1), 256),
                "100 in dimension 0 is not a multiple of the group's 64", "round the range up");
    assert_says(launch_tile(yoke_with_group(yoke_range2(64, 64), 64, 64, 1), 256),
                "a group of 64x64x1 is larger", "use a smaller one");
    assert_says(launch_tile(yoke_with_group(yoke_range1(N), 50, 1, 1), 1 << 30),
                "bytes of local memory, and sim:0 has", "use smaller groups");
}

static void wrong_sizes(void **state) {
    (void)state;
    double doubles[N] = {0};
    yoke_buffer *large = NULL;
    assert_says(yoke_write(queue, x, 0, doubles, sizeof doubles),
                "800 bytes at offset 0 are outside the buffer's 400", "count bytes, not items");
    assert_says(yoke_buffer_create(runtime, (size_t)-4, &large), "largest buffer", "negative?");
    assert_ok(yoke_buffer_create(runtime, 4 << 20, &large));
    yoke_hold *hold = NULL;
    assert_says(yoke_acquire(queue, yoke_uses(large), yoke_queue_device(queue, 0), &hold),
                "largest allocation on sim:0", "use smaller buffers");
}

static void a_launch_before_the_release_of_a_hold(void **state) {
    (void)state;
    yoke_hold *hold = NULL;
    assert_ok(yoke_acquire(queue, yoke_uses(x), NULL, &hold));
    assert_says(YOKE_LAUNCH(queue, scale, yoke_range1(N), yoke_float(2), yoke_uses(x)),
                "has acquired bytes 0 to 400", "yoke_hold_release");
    yoke_hold_release(hold);
}

static void the_time_of_a_command_that_was_not_timed(void **state) {
    (void)state;
    yoke_event *event = NULL;
    double seconds = 0;
    const yoke_command_options options = {sizeof options, .event = &event};
    assert_ok(
        YOKE_LAUNCH_WITH(queue, scale, &options, yoke_range1(N), yoke_float(2), yoke_uses(x)));
    assert_says(yoke_event_duration(event, &seconds), "without YOKE_COMMAND_TIMED", "set that");
}

static void a_read_while_recording(void **state) {
    (void)state;
    float first = 0;
    yoke_recording *recording = NULL;
    assert_ok(yoke_record_begin(queue));
    assert_says(yoke_read(queue, x, 0, &first, sizeof first), "cannot be recorded",
                "end the recording first");
    assert_ok(yoke_record_end(queue, &recording));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_misspelt_name),
        cmocka_unit_test(a_files_name_as_the_source),
        cmocka_unit_test(options_without_their_size),
        cmocka_unit_test(wrong_arguments),
        cmocka_unit_test(wrong_ranges),
        cmocka_unit_test(wrong_sizes),
        cmocka_unit_test(a_launch_before_the_release_of_a_hold),
        cmocka_unit_test(the_time_of_a_command_that_was_not_timed),
        cmocka_unit_test(a_read_while_recording),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
