/* test_failures cuda|hip: each driver call of a whole program fails in turn. */
#include "core/base/error.h"
#include "tests/backends/gpu/fixture.h"
#include "tests/backends/gpu/standin/standin.h"

#include <stdlib.h>

enum { COUNT = 256, STEPS = 4, REPLAYS = 3, UNKNOWN = 999, FAULT = 700 };

typedef struct program_state {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_kernel *kernel;
    yoke_buffer *values;
    int numbers[COUNT];
    int pair[2];
} program_state;

static yoke_status add(program_state *state, size_t device, yoke_event **event) {
    const yoke_command_options options = {.size = sizeof options,
                                          .flags = event ? YOKE_COMMAND_TIMED : 0,
                                          .event = event,
                                          .device = yoke_queue_device(state->queue, device)};
    return YOKE_LAUNCH_WITH(state->queue, state->kernel, &options,
                            yoke_with_group(yoke_range1(COUNT), 64, 1, 1),
                            yoke_updates(state->values), yoke_int(1), yoke_int(1));
}

static yoke_status prepare(program_state *state) {
    char selector[32];
    yoke_program *program;
    snprintf(selector, sizeof selector, "%s:0,1", backend_name);
    YK_TRY(yoke_queue_create(state->runtime, selector, NULL, &state->queue));
    YK_TRY(yoke_program_create(state->runtime, portable_source, NULL, &program));
    YK_TRY(yoke_kernel_create(program, "scale_and_add", &state->kernel));
    YK_TRY(yoke_buffer_create(state->runtime, sizeof state->numbers, &state->values));
    for (int i = 0; i < COUNT; i++)
        state->numbers[i] = i;
    return yoke_write(state->queue, state->values, 0, state->numbers, sizeof state->numbers);
}

static yoke_status replay(program_state *state) {
    yoke_recording *recording;
    YK_TRY(yoke_record_begin(state->queue));
    for (int step = 0; step < STEPS; step++)
        YK_TRY(add(state, 0, NULL));
    YK_TRY(yoke_record_end(state->queue, &recording));
    for (int round = 0; round < REPLAYS; round++) {
        YK_TRY(yoke_recording_set_argument(recording, 0, 2, yoke_int(round)));
        YK_TRY(yoke_replay(recording, NULL));
    }
    return YOKE_SUCCESS;
}

static yoke_status use_pointers(program_state *state) {
    yoke_device *device = yoke_queue_device(state->queue, 0);
    void *pointers[3];
    uint64_t available;
    YK_TRY(yoke_device_free_memory(device, &available));
    for (int kind = 0; kind < 3; kind++)
        YK_TRY(yoke_malloc(device, (yoke_pointer_kind)kind, 64, &pointers[kind]));
    YK_TRY(
        yoke_fill(state->queue, yoke_at_pointer(pointers[0]), (int[]){1, 2, 3, 4}, 16, 64, NULL));
    YK_TRY(yoke_copy_region(state->queue, yoke_at_pointer(pointers[1]),
                            yoke_pitched(yoke_at_pointer(pointers[0]), 8, 32), 4, 2, 2, NULL));
    YK_TRY(yoke_queue_wait(state->queue));
    memcpy(state->pair, (int *)pointers[1] + 2, sizeof state->pair);
    return YOKE_SUCCESS;
}

static yoke_status compute(program_state *state) {
    yoke_event *event;
    double seconds;
    YK_TRY(prepare(state));
    YK_TRY(add(state, 0, NULL));
    YK_TRY(add(state, 1, &event));
    YK_TRY(yoke_event_duration(event, &seconds));
    YK_TRY(replay(state));
    YK_TRY(use_pointers(state));
    return yoke_read(state->queue, state->values, 0, state->numbers, sizeof state->numbers);
}

/* Whether the program reported an error. If it did not, its results are right. */
static bool run_program(uint32_t flags) {
    program_state state = {0};
    /* While the tuner learns, a replay goes launch by launch, and no graph's call would fail. */
    const yoke_options options = {
        .size = sizeof options, .flags = flags, .tuning = YOKE_TUNING_OFF};
    assert_ok(yoke_open(&options, &state.runtime));
    const yoke_status computed = compute(&state);
    const yoke_status closed = yoke_close(state.runtime);
    for (int i = 0; !computed && i < COUNT; i++)
        assert_int_equal(state.numbers[i], i + 2 + REPLAYS * (STEPS - 1) + 3);
    if (!computed)
        assert_memory_equal(state.pair, ((int[]){1, 3}), sizeof state.pair);
    return computed || closed;
}

/* When one of these fails, the object that was being released is out of reach. */
static bool may_leak(const char *call) {
    static const char *const words[] = {"Destroy", "Free",      "Unload",   "Release",
                                        "Current", "GetDevice", "SetDevice"};
    for (size_t i = 0; i < YK_COUNT(words); i++) {
        if (strstr(call, words[i]) && !strstr(call, "Properties"))
            return true;
    }
    return false;
}

static void fail_each_call(int code) {
    assert_false(run_program(0)); /* This one starts the driver and fills the cache. */
    assert_true(standin_calls("cuGraphLaunch") + standin_calls("hipGraphLaunch") > 0);
    size_t errors = 0;
    size_t nth = 1;
    for (;; nth++) {
        standin_fail("*", nth, code);
        /* Otherwise code that fails to load is built again, which takes most of the time. */
        const bool failed = run_program(YOKE_RUNTIME_REQUIRE_CACHED);
        const char *call = standin_failed_call();
        if (!call) {
            assert_false(failed);
            break;
        }
        errors += failed;
        if (standin_take_violations())
            fail_msg("a violation followed the failure of call %zu, %s", nth, call);
        if (standin_live_objects() && !may_leak(call))
            fail_msg("a leak followed the failure of call %zu, %s", nth, call);
        standin_reset();
    }
    standin_fail("*", 0, 0);
    print_message("# %zu calls failed in turn, and %zu of them were errors\n", nth - 1, errors);
    assert_true(nth > 200 && errors > nth / 3);
}

static void an_unknown_error_anywhere_gives_an_error_or_the_right_result(void **state) {
    (void)state;
    fail_each_call(UNKNOWN);
}

static void so_does_running_out_of_memory(void **state) {
    (void)state;
    fail_each_call(YK_GPU_OUT_OF_MEMORY);
}

static void so_does_a_fault_that_stays(void **state) {
    (void)state;
    fail_each_call(FAULT);
}

static void a_failing_compiler_gives_an_error(void **state) {
    (void)state;
    static const char *const calls[][2] = {{"nvrtcCreateProgram", "hiprtcCreateProgram"},
                                           {"nvrtcCompileProgram", "hiprtcCompileProgram"},
                                           {"nvrtcGetCUBINSize", "hiprtcGetCodeSize"},
                                           {"nvrtcGetCUBIN", "hiprtcGetCode"}};
    const fixture gpu = fixture_open("0");
    const yoke_program_options options = {.size = sizeof options, .language = native_language};
    yoke_program *program;
    assert_fails(yoke_program_create(gpu.runtime, "starts the compiler", &options, &program),
                 YOKE_ERROR_BUILD, "starts");
    for (size_t i = 0; i < YK_COUNT(calls); i++) {
        standin_fail(calls[i][vendor->backend == YOKE_BACKEND_HIP], 1, UNKNOWN);
        assert_fails(yoke_program_create(gpu.runtime, "__global__ void k() {}", &options, &program),
                     YOKE_ERROR_DRIVER, "INTERNAL_ERROR");
    }
    assert_ok(yoke_close(gpu.runtime));
}

int main(int argc, char **argv) {
    choose_backend(argv[argc - 1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unknown_error_anywhere_gives_an_error_or_the_right_result),
        cmocka_unit_test(so_does_running_out_of_memory),
        cmocka_unit_test(so_does_a_fault_that_stays),
        cmocka_unit_test(a_failing_compiler_gives_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
