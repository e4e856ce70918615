/* Bundles, native code and tuning through the public API, on the devices that are present. */
#include "tests/support/test.h"

#include <stdlib.h>

enum { MOST_DEVICES = 16, SIDE = 61, LAUNCHES = 45 };

static const char source[] = "kernel void count(global int *x, int row, int plane) {\n"
                             "    x[get_global_id(2) * plane + get_global_id(1) * row +\n"
                             "      get_global_id(0)] += 1;\n"
                             "}\n";

/* Every device that runs OpenCL C, aliases included. */
static const char every_device[] = "host;cuda:*;hip:*;level_zero:*;opencl:*";

typedef struct session {
    yoke_runtime *runtime;
    yoke_device *devices[MOST_DEVICES];
    size_t device_count;
} session;

static session session_open(uint32_t flags) {
    session run = {0};
    assert_ok(
        yoke_open(&(yoke_options){.size = sizeof(yoke_options), .flags = flags}, &run.runtime));
    assert_ok(yoke_select(run.runtime, every_device, run.devices, MOST_DEVICES, &run.device_count));
    assert_in_range(run.device_count, 1, MOST_DEVICES);
    return run;
}

static yoke_program *deferred_program(const session *run) {
    const yoke_program_options options = {.size = sizeof options, .flags = YOKE_PROGRAM_DEFERRED};
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(run->runtime, source, &options, &program));
    return program;
}

/* Launches over a cube less a margin, and checks that exactly those indices ran each time. */
static void count_on(const session *run, yoke_device *device, yoke_kernel *kernel, size_t side,
                     int launches, int step) {
    const size_t row = side + 3;
    const size_t size = row * row * row * sizeof(int);
    int *counts = calloc(1, size);
    assert_non_null(counts);
    const yoke_queue_options options = {
        .size = sizeof options, .devices = &device, .device_count = 1};
    yoke_queue *queue = NULL;
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_queue_create(run->runtime, NULL, &options, &queue));
    assert_ok(yoke_buffer_create(run->runtime, size, &buffer));
    assert_ok(yoke_write(queue, buffer, 0, counts, size));
    for (int i = 0; i < launches; i++) {
        assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range3(side, side, side), yoke_updates(buffer),
                              yoke_int((int)row), yoke_int((int)(row * row))));
        assert_ok(yoke_queue_wait(queue));
    }
    assert_ok(yoke_read(queue, buffer, 0, counts, size));
    for (size_t i = 0; i < row * row * row; i++) {
        const bool inside = i % row < side && i / row % row < side && i / row / row < side;
        if (counts[i] != (inside ? launches * step : 0))
            fail_msg("index %zu is %d on %s", i, counts[i], yoke_device_id(device));
    }
    yoke_buffer_release(buffer);
    yoke_queue_release(queue);
    free(counts);
}

static void a_bundle_built_from_descriptions_runs_with_no_compiler(void **state) {
    (void)state;
    session run = session_open(0);
    yoke_program *program = deferred_program(&run);
    for (size_t i = 0; i < run.device_count; i++) {
        char *text = NULL;
        yoke_target *target = NULL;
        assert_ok(yoke_target_to_json(yoke_device_target(run.devices[i]), &text));
        assert_ok(yoke_target_from_json(text, &target));
        assert_ok(yoke_program_build(program, target, NULL));
        yoke_target_release(target);
        free(text);
    }
    void *bundle = NULL;
    size_t size = 0;
    assert_ok(yoke_bundle_export(&program, 1, &bundle, &size));
    assert_ok(yoke_close(run.runtime));

    run = session_open(YOKE_RUNTIME_REQUIRE_CACHED);
    assert_ok(yoke_bundle_add(run.runtime, bundle, size));
    free(bundle);
    program = deferred_program(&run);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(program, "count", &kernel));
    for (size_t i = 0; i < run.device_count; i++) {
        yoke_build_info info = {.size = sizeof info};
        count_on(&run, run.devices[i], kernel, SIDE, 1, 1);
        assert_ok(yoke_program_build(program, yoke_device_target(run.devices[i]), &info));
        assert_int_equal(info.origin, YOKE_BUILD_FROM_BUNDLE);
    }
    assert_ok(yoke_close(run.runtime));
}

static void count_twice(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    int *counts = arguments[0];
    const size_t row = (size_t) * (const int *)arguments[1];
    for (size_t k = chunk->begin[2]; k < chunk->end[2]; k++) {
        for (size_t j = chunk->begin[1]; j < chunk->end[1]; j++) {
            for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
                counts[(k * row + j) * row + i] += 2;
        }
    }
}

static void an_attached_c_function_runs_on_the_host_alone(void **state) {
    (void)state;
    const session run = session_open(0);
    yoke_kernel *kernel = NULL;
    yoke_kernel *native = NULL;
    assert_ok(yoke_kernel_create(deferred_program(&run), "count", &kernel));
    assert_ok(yoke_kernel_create_function(run.runtime, "twice", count_twice, NULL, &native));
    assert_ok(yoke_kernel_attach(kernel, native));
    for (size_t i = 0; i < run.device_count; i++) {
        const bool host = yoke_device_get_properties(run.devices[i])->backend == YOKE_BACKEND_HOST;
        count_on(&run, run.devices[i], kernel, SIDE, 1, host ? 2 : 1);
    }
    assert_ok(yoke_close(run.runtime));
}

static void every_index_runs_once_in_every_group_that_a_gpu_tries(void **state) {
    (void)state;
    const session run = session_open(0);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(deferred_program(&run), "count", &kernel));
    size_t gpus = 0;
    for (size_t i = 0; i < run.device_count; i++) {
        if (yoke_device_get_properties(run.devices[i])->type != YOKE_DEVICE_GPU)
            continue;
        gpus++;
        const size_t side = 251;
        count_on(&run, run.devices[i], kernel, side, LAUNCHES, 1);
        size_t group[3];
        const char *reason = NULL;
        assert_ok(
            yoke_group_size(kernel, run.devices[i], yoke_range3(side, side, side), group, &reason));
        printf("# %s: %zux%zux%zu, %s\n", yoke_device_id(run.devices[i]), group[0], group[1],
               group[2], reason);
    }
    assert_ok(yoke_close(run.runtime));
    if (gpus == 0)
        skip_because("there is no GPU");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bundle_built_from_descriptions_runs_with_no_compiler),
        cmocka_unit_test(an_attached_c_function_runs_on_the_host_alone),
        cmocka_unit_test(every_index_runs_once_in_every_group_that_a_gpu_tries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
