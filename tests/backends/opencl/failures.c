/* failures [kernels]: each OpenCL call of a whole program fails in turn. The program must give an
 * error or the right result, and release every object. With kernels it takes minutes. */
#include "tests/backends/opencl/rig.h"

#include <stdatomic.h>

enum { COUNT = 256, SIZE = COUNT * sizeof(int) };

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *data);
typedef void(CL_CALLBACK *context_callback)(const char *text, const void *bytes, size_t size,
                                            void *data);

static yk_opencl_calls real;
static atomic_long calls_left, references;
static const char *_Atomic failed_call;
static cl_int failure;
static bool listing; /* The hundreds of questions to a device fail only in the test of listing. */

static bool fails(const char *call) {
    if ((!listing && strstr(call, "DeviceInfo")) || --calls_left != 0)
        return false;
    failed_call = call;
    return true;
}

#define LIST(...) __VA_ARGS__
#define CALL(name, parameters, arguments)                                                          \
    static cl_int failing_##name parameters {                                                      \
        return fails(#name) ? failure : real.name arguments;                                       \
    }
#define COMMAND(name, parameters, arguments)                                                       \
    static cl_int failing_##name(LIST parameters, cl_uint wait_count, const cl_event *waits,       \
                                 cl_event *event) {                                                \
        const cl_int error =                                                                       \
            fails(#name) ? failure : real.name(LIST arguments, wait_count, waits, event);          \
        references += !error && event;                                                             \
        return error;                                                                              \
    }
#define CREATION(type, name, parameters, arguments)                                                \
    static type failing_##name(LIST parameters, cl_int *error) {                                   \
        const bool failed = fails(#name);                                                          \
        type made = failed ? NULL : real.name(LIST arguments, error);                              \
        if (failed && error)                                                                       \
            *error = failure;                                                                      \
        references += made != NULL;                                                                \
        return made;                                                                               \
    }
#define REFERENCE(type, name, change)                                                              \
    static cl_int failing_##name(type object) {                                                    \
        references += (change);                                                                    \
        return real.name(object);                                                                  \
    }
#include "failures.def"
#undef CALL
#undef COMMAND
#undef CREATION
#undef REFERENCE

static void replace_calls(void) {
    real = yk_cl;
#define CALL(name, ...) yk_cl.name = real.name ? failing_##name : NULL;
#define COMMAND(name, ...) CALL(name, )
#define CREATION(type, name, ...) CALL(name, )
#define REFERENCE(type, name, ...) CALL(name, )
#include "failures.def"
}

/* Sets `numbers`, which starts as 0, 1, 2, ..., to what the test expects of it. */
typedef yoke_status (*program)(yoke_runtime *runtime, int numbers[COUNT]);

static yoke_status list(yoke_runtime *runtime, int numbers[COUNT]) {
    size_t count = 0;
    YK_TRY(yoke_select(runtime, "opencl:0", NULL, 0, &count));
    numbers[0] = (int)count - 1;
    return YOKE_SUCCESS;
}

/* Takes the numbers through every kind of transfer and back, and on the way doubles them. */
static yoke_status move_numbers(yoke_runtime *runtime, int numbers[COUNT], yoke_kernel *doubling) {
    yoke_queue *queue = NULL;
    yoke_buffer *buffers[3];
    yoke_event *event = NULL;
    double seconds = 0;
    YK_TRY(yoke_queue_create(runtime, "opencl:0", NULL, &queue));
    const yoke_command_options timed = {
        .size = sizeof timed, .flags = YOKE_COMMAND_TIMED, .event = &event};
    for (size_t i = 0; i < YK_COUNT(buffers); i++) {
        YK_TRY(yoke_buffer_create(runtime, SIZE, &buffers[i]));
        YK_TRY(yoke_fill(queue, yoke_in_buffer(buffers[i], 0), "bad", 4, SIZE, &timed));
    }
    YK_TRY(yoke_event_duration(event, &seconds));
    YK_TRY(yoke_write(queue, buffers[0], 0, numbers, SIZE));
    YK_TRY(
        yoke_copy(queue, yoke_in_buffer(buffers[1], 0), yoke_in_buffer(buffers[0], 0), SIZE, NULL));
    for (size_t half = 0; half < 2; half++)
        YK_TRY(yoke_copy_region(queue, yoke_pitched(yoke_in_buffer(buffers[2], half * 8), 16, 0),
                                yoke_pitched(yoke_in_buffer(buffers[1], half * 8), 16, 0), 8,
                                SIZE / 16, 1, NULL));
    if (doubling)
        YK_TRY(YOKE_LAUNCH(queue, doubling, yoke_with_group(yoke_range1(COUNT), 64, 1, 1),
                           yoke_updates(buffers[2]), yoke_int(2)));
    memset(numbers, 0, SIZE);
    return yoke_read(queue, buffers[2], 0, numbers, SIZE);
}

static yoke_status transfer(yoke_runtime *runtime, int numbers[COUNT]) {
    return move_numbers(runtime, numbers, NULL);
}

static yoke_status compute(yoke_runtime *runtime, int numbers[COUNT]) {
    yoke_queue *queue = NULL;
    yoke_program *built = NULL;
    yoke_kernel *kernel = NULL;
    YK_TRY(yoke_queue_create(runtime, "opencl:0", NULL, &queue));
    YK_TRY(yoke_program_create(
        runtime, "kernel void scale(global int *x, int a) { x[get_global_id(0)] *= a; }", NULL,
        &built));
    YK_TRY(yoke_kernel_create(built, "scale", &kernel));
    return move_numbers(runtime, numbers, kernel);
}

/* Returns whether the program gave an error. */
static bool run(program work, int factor, long failing_call) {
    yoke_runtime *runtime = NULL;
    int numbers[COUNT];
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i;
    calls_left = failing_call;
    failed_call = NULL;
    assert_ok(yoke_open(NULL, &runtime));
    const yoke_status worked = work(runtime, numbers);
    const yoke_status closed = yoke_close(runtime);
    for (int i = 0; !worked && i < COUNT; i++) {
        if (numbers[i] != factor * i)
            fail_msg("a wrong result followed the failure of call %ld, %s", failing_call,
                     failed_call);
    }
    if (references)
        fail_msg("%ld references remain after the failure of call %ld, %s", references,
                 failing_call, failed_call);
    return worked || closed;
}

static void fail_each_call(program work, int factor, long least_errors) {
    static const cl_int failures[] = {CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY};
    listing = work == list;
    assert_false(run(work, factor, 0));
    for (size_t i = 0; i < YK_COUNT(failures); i++) {
        long errors = 0;
        long nth = 0;
        failure = failures[i];
        do
            errors += run(work, factor, ++nth);
        while (failed_call);
        print_message("# %ld calls failed in turn, and %ld of them were errors\n", nth - 1, errors);
        assert_true(errors >= least_errors);
    }
}

static void a_failure_while_listing_harms_nothing(void **state) {
    (void)state;
    fail_each_call(list, 1, 1);
}

static void a_failure_among_transfers_gives_an_error_or_the_right_result(void **state) {
    (void)state;
    fail_each_call(transfer, 1, 20);
}

static void so_does_one_in_building_and_launching_a_kernel(void **state) {
    (void)state;
    fail_each_call(compute, 2, 25);
}

int main(int argc, char **argv) {
    (void)argv;
    const struct CMUnitTest quick[] = {
        cmocka_unit_test(a_failure_while_listing_harms_nothing),
        cmocka_unit_test(a_failure_among_transfers_gives_an_error_or_the_right_result),
    };
    const struct CMUnitTest slow[] = {
        cmocka_unit_test(so_does_one_in_building_and_launching_a_kernel)};
    if (!rig_has_device())
        return 77;
    replace_calls();
    return argc > 1 ? cmocka_run_group_tests(slow, NULL, NULL)
                    : cmocka_run_group_tests(quick, NULL, NULL);
}
