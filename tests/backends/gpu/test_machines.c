/* test_machines cuda|hip: machines and processes that the stand-in can play. A driver starts once
 * in a process, so each case runs in a child. */
#include "backends/registry.h"
#include "core/device/target.h"
#include "tests/backends/gpu/fixture.h"
#include "tests/backends/gpu/standin/standin.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 1000 };

typedef struct scenario {
    void (*run)(void);
    const char *variables[3];
} scenario;

static void run_in_child(void **state) {
    const scenario *chosen = *state;
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        for (size_t i = 0; i < 3 && chosen->variables[i]; i++)
            putenv((char *)chosen->variables[i]);
        chosen->run();
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

#define SCENARIO(function, ...)                                                                    \
    {                                                                                              \
        .name = #function, .test_func = run_in_child,                                              \
        .initial_state = &(scenario){function, {__VA_ARGS__}},                                     \
    }

static yoke_runtime *runtime;

static const yoke_target *describe(int ordinal) {
    char selector[32];
    yoke_device *device;
    size_t count;
    snprintf(selector, sizeof selector, "%s:%d", backend_name, ordinal);
    if (!runtime)
        assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_select(runtime, selector, &device, 1, &count));
    return yoke_device_target(device);
}

static void assert_property(const yoke_target *target, const char *name, const char *expected) {
    char *text;
    assert_ok(yoke_target_get_text(target, name, &text));
    assert_string_equal(text, expected);
    free(text);
}

static void scale(const fixture *gpu, yoke_buffer *values, yoke_device *device) {
    const yoke_command_options options = {.size = sizeof options, .device = device};
    assert_ok(YOKE_LAUNCH_WITH(gpu->queue, portable_kernel(gpu->runtime, "scale_and_add"), &options,
                               yoke_range1(COUNT), yoke_updates(values), yoke_int(2), yoke_int(1)));
}

static void listing_uses_no_device_and_invents_no_value(void) {
    const yoke_target *target = describe(2);
    assert_property(target, "pci_address", "0000:61:00.0");
    assert_int_equal(yk_target_integer(target, "global_mem_size"), 12345678);
    assert_true(yoke_target_has(target, "global_mem_cache_size"));
    assert_false(yoke_target_has(target, "memory_bus_width"));
    assert_false(yoke_target_has(target, "partition"));
    assert_int_equal(standin_live_objects(), 0);
}

static void no_gpu_is_an_empty_list(void) {
    size_t count;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_backend_check(runtime, vendor->backend));
    assert_fails(yoke_select(runtime, backend_name, NULL, 0, &count), YOKE_ERROR_NOT_FOUND,
                 backend_name);
}

static void a_driver_that_does_not_start_is_a_reason(void) {
    standin_fail("*", 1, 999);
    assert_ok(yoke_open(NULL, &runtime));
    assert_true(yoke_backend_check(runtime, vendor->backend));
    assert_contains(yoke_last_error(), "starting the");
    assert_contains(yoke_last_error(), "999");
}

static void hidden_devices_are_renumbered(void) {
    assert_property(describe(0), "pci_address", "0000:81:00.0");
    assert_property(describe(1), "pci_address", "0000:41:00.0");
    assert_property(
        describe(1), "visibility_name",
        vendor->backend == YOKE_BACKEND_HIP ? "1" : "GPU-a1111111-1111-1111-1111-111111111111");
}

static uint64_t bytes_between_peers(void) {
    const fixture gpu = fixture_open("0,1");
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    for (size_t i = 0; i < 3; i++)
        scale(&gpu, values, yoke_queue_device(gpu.queue, i % 2));
    assert_line(&gpu, values, 8, 7);
    const uint64_t bytes = counter_of(&gpu, YOKE_COUNTER_BYTES_PEER);
    assert_ok(yoke_close(gpu.runtime));
    return bytes;
}

static void peers_copy_directly(void) {
    assert_int_equal(bytes_between_peers(), 2 * sizeof(int) * COUNT);
    assert_int_equal(bytes_between_peers(), 2 * sizeof(int) * COUNT); /* HIP's stay enabled. */
}

static void strangers_copy_through_the_host(void) {
    assert_int_equal(bytes_between_peers(), 0);
}

static void an_apu_works_in_the_hosts_memory(void) {
    const fixture gpu = fixture_open("0");
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    scale(&gpu, values, NULL);
    assert_line(&gpu, values, 2, 1);
    assert_ok(yoke_fill(gpu.queue, yoke_in_buffer(values, 0), (int[]){4, 4}, 8, COUNT * sizeof(int),
                        NULL));
    scale(&gpu, values, NULL);
    assert_line(&gpu, values, 0, 9);
    assert_true(yk_target_boolean(yoke_device_target(gpu.device), "host_unified_memory"));
    assert_int_equal(counter_of(&gpu, YOKE_COUNTER_BYTES_IN), 0);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_range_is_cut_along_every_side(void) {
    const fixture gpu = fixture_open("0");
    yoke_buffer *visits = counting_buffer(&gpu, (size_t)23 * 11 * 7);
    assert_ok(YOKE_LAUNCH(gpu.queue, portable_kernel(gpu.runtime, "count_visits"),
                          yoke_with_group(yoke_range3(23, 11, 7), 1, 1, 1), yoke_updates(visits)));
    assert_line(&gpu, visits, 1, 1);
    assert_int_equal(standin_calls("cuLaunchKernel") + standin_calls("hipModuleLaunchKernel"),
                     8 * 4 * 3);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_kernels_own_group_limit_is_kept(void) {
    const fixture gpu = fixture_open("0");
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    scale(&gpu, values, NULL);
    assert_fails(YOKE_LAUNCH(gpu.queue, portable_kernel(gpu.runtime, "scale_and_add"),
                             yoke_with_group(yoke_range1(COUNT), 100, 1, 1), yoke_updates(values),
                             yoke_int(1), yoke_int(1)),
                 YOKE_ERROR_LIMIT, "96");
    assert_line(&gpu, values, 2, 1);
    assert_ok(yoke_close(gpu.runtime));
}

static void exiting_with_work_in_flight_is_clean(void) {
    const fixture gpu = fixture_open("0");
    runtime = gpu.runtime;
    scale(&gpu, counting_buffer(&gpu, COUNT), NULL);
}

static void close_at_exit(void) {
    if (yoke_close(runtime) && !strstr(yoke_last_error(), "the process is exiting"))
        _exit(1);
}

static void closing_after_the_driver_has_shut_down_is_clean(void) {
    assert_int_equal(atexit(close_at_exit), 0);
    exiting_with_work_in_flight_is_clean();
}

static void *open_and_close(void *unused) {
    assert_ok(yoke_close(fixture_open("0").runtime));
    return unused;
}

/* Otherwise its exit handlers would run while a form is being built. */
static void without_the_main_thread_the_compiler_has_run_before_any_form(void) {
    const char *call = vendor->backend == YOKE_BACKEND_HIP ? "hiprtcGetCode" : "nvrtcGetCUBIN";
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, open_and_close, NULL), 0);
    pthread_join(thread, NULL);
    assert_int_equal(standin_calls(call), 1);
    open_and_close(NULL);
    assert_int_equal(standin_calls(call), 1);
}

static void the_stand_in_catches_each_mistake(void) {
    yk_gpu_binding devices[2];
    yk_gpu_limits limits;
    yk_traits traits;
    void *stream;
    void *event = NULL;
    void *memory[2];
    describe(0);
    for (int i = 1; i >= 0; i--) {
        assert_int_equal(vendor->retain(i, &devices[i], &limits, &traits), 0);
        assert_int_equal(vendor->make_current(devices[i]), 0);
        assert_int_equal(vendor->alloc(YK_MEMORY_DEVICE, 64, &memory[i]), 0);
    }
    assert_int_equal(vendor->stream_create(&stream) || vendor->event_create(false, &event) ||
                         vendor->transfers.set(stream, memory[0], 1, 1, 64) ||
                         vendor->event_record(stream, event),
                     0);
    assert_int_equal(vendor->event_query(event), YK_GPU_NOT_READY);
    assert_true(vendor->free(YK_MEMORY_DEVICE, memory[0]));               /* Still in use. */
    assert_true(vendor->transfers.copy(stream, memory[0], memory[1], 8)); /* Foreign. */
    assert_true(vendor->transfers.set(stream, memory[0], 1, 1, 65));      /* Past the end. */
    assert_int_equal(vendor->event_destroy(event), 0);
    assert_true(vendor->event_query(event)); /* Dead. */
    assert_int_equal(vendor->make_current(devices[1]), 0);
    assert_true(vendor->transfers.set(stream, memory[1], 1, 1, 8)); /* The wrong device. */
    assert_int_equal(standin_take_violations(), 5);
    assert_int_not_equal(standin_live_objects(), 0);
    standin_reset();
}

/* ---- HIP alone ---- */

static void architectures_give_features_and_wavefronts(void) {
    assert_property(describe(0), "device_name", "gfx90a");
    assert_property(describe(0), "device_features", "+sramecc,-xnack");
    assert_int_equal(yk_target_integer(describe(0), "warp_size"), 64);
    assert_property(describe(1), "device_name", "gfx1030");
    assert_false(yoke_target_has(describe(1), "device_features"));
    assert_int_equal(yk_target_integer(describe(1), "warp_size"), 32);
}

static void partitions_share_their_cards_address(void) {
    static const char *const expected[][2] = {
        {"0000:02:00.0", "0"}, {"0000:02:00.0", "1"}, {"0001:02:00.0", "0"}, {"0001:02:00.0", "1"}};
    for (int i = 0; i < 4; i++) {
        assert_property(describe(i), "pci_address", expected[i][0]);
        assert_property(describe(i), "partition", expected[i][1]);
    }
}

static void rocm_5_runs_replays_without_graphs(void) {
    const fixture gpu = fixture_open("0");
    assert_property(yoke_device_target(gpu.device), "driver_version", "5.2.21153");
    assert_property(yoke_device_target(gpu.device), "device_name", "gfx90a");
    yoke_buffer *values = counting_buffer(&gpu, COUNT);
    yoke_recording *recording;
    assert_ok(yoke_record_begin(gpu.queue));
    for (int step = 0; step < 4; step++)
        scale(&gpu, values, NULL);
    assert_ok(yoke_record_end(gpu.queue, &recording));
    for (int replay = 0; replay < 100; replay++) /* More than go to tuning. */
        assert_ok(yoke_replay(recording, NULL));
    assert_line(&gpu, values, 0, -1); /* Every old bit has been shifted out. */
    assert_int_equal(standin_calls("hipGraphCreate"), 0);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_gpu_newer_than_the_compiler_gets_a_message(void) {
    const fixture gpu = fixture_open("0");
    yoke_program *program;
    assert_fails(yoke_program_create(gpu.runtime, portable_source, NULL, &program),
                 YOKE_ERROR_UNAVAILABLE, "does not know gfx1999");
    assert_ok(yoke_close(gpu.runtime));
}

static void *wait_for_event(void *event) {
    assert_int_equal(vendor->event_wait(event), 0);
    return NULL;
}

static void a_waiting_thread_does_not_block_one_that_polls(void) {
    void *stream = NULL;
    void *event = NULL;
    pthread_t waiter;
    describe(0);
    assert_int_equal(vendor->stream_create(&stream) || vendor->event_create(false, &event) ||
                         vendor->event_record(stream, event),
                     0);
    assert_int_equal(pthread_create(&waiter, NULL, wait_for_event, event), 0);
    while (!standin_calls("hipEventSynchronize") && !standin_calls("hipEventQuery"))
        usleep(100);
    assert_int_equal(vendor->event_query(event), YK_GPU_NOT_READY);
    assert_int_equal(pthread_join(waiter, NULL), 0);
    assert_int_equal(vendor->event_query(event), 0);
    assert_int_equal(vendor->event_destroy(event) || vendor->stream_destroy(stream), 0);
    assert_ok(yoke_close(runtime));
}

/* Appends a code object whose scale_and_add also adds the bias, and lists it in the bundle. */
static void add_part(FILE *bundle, const char *name, const char *bias) {
    const yk_backend *const *hip = yk_registry;
    while ((*hip)->id != YOKE_BACKEND_HIP)
        hip++;
    const yk_source source = {.language = YOKE_LANGUAGE_HIP,
                              .name = "part",
                              .bytes = native_source,
                              .size = strlen(native_source),
                              .defines = &bias,
                              .define_count = 1};
    yk_image image = {0};
    assert_ok(
        (*hip)->compiler->build(&(yk_build){.source = &source, .target = describe(0)}, &image));
    const long entry = ftell(bundle);
    fseek(bundle, 0, SEEK_END);
    const long offset = (ftell(bundle) / 4096 + 1) * 4096;
    fseek(bundle, offset, SEEK_SET);
    fwrite(image.bytes, image.size, 1, bundle);
    fseek(bundle, entry, SEEK_SET);
    fwrite((uint64_t[]){offset, image.size, strlen(name)}, sizeof(uint64_t), 3, bundle);
    fputs(name, bundle);
    yk_image_clear(&image);
}

static void each_device_gets_the_code_for_its_settings(void) {
    FILE *file = tmpfile();
    assert_non_null(file);
    fputs("__CLANG_OFFLOAD_BUNDLE__", file);
    fwrite(&(uint64_t){2}, sizeof(uint64_t), 1, file);
    add_part(file, "hipv4-amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack+", "BIAS=10");
    add_part(file, "hipv4-amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-", "BIAS=20");
    assert_ok(yoke_close(runtime));
    static char bundle[1 << 20];
    fseek(file, 0, SEEK_SET);
    const yoke_program_options options = {.size = sizeof options,
                                          .language = YOKE_LANGUAGE_HIP_CODE_OBJECT,
                                          .source_size = fread(bundle, 1, sizeof bundle, file)};
    fclose(file);

    static const char *const ordinals[] = {"0", "1", "2"};
    for (int i = 0; i < 3; i++) {
        const fixture gpu = fixture_open(ordinals[i]);
        yoke_buffer *values = counting_buffer(&gpu, COUNT);
        yoke_program *program;
        yoke_kernel *kernel;
        assert_ok(yoke_program_create(gpu.runtime, bundle, &options, &program));
        assert_ok(yoke_kernel_create(program, "scale_and_add", &kernel));
        const yoke_status status = YOKE_LAUNCH(gpu.queue, kernel, yoke_range1(COUNT),
                                               yoke_updates(values), yoke_int(1), yoke_int(0));
        if (i == 2) {
            assert_fails(status, YOKE_ERROR_BUILD, "no code for gfx90a:sramecc-:xnack-");
        } else {
            assert_ok(status);
            assert_line(&gpu, values, 1, i ? 10 : 20);
        }
        assert_ok(yoke_close(gpu.runtime));
    }
}

int main(int argc, char **argv) {
    choose_backend(argv[argc - 1]);
    const struct CMUnitTest tests[] = {
        SCENARIO(listing_uses_no_device_and_invents_no_value, "STANDIN_NO_CONTEXT=1",
                 "STANDIN_MEMORY=12345678"),
        SCENARIO(no_gpu_is_an_empty_list, "STANDIN_DEVICES=0"),
        SCENARIO(a_driver_that_does_not_start_is_a_reason, NULL),
        SCENARIO(hidden_devices_are_renumbered, "CUDA_VISIBLE_DEVICES=3,1"),
        SCENARIO(peers_copy_directly, NULL),
        SCENARIO(strangers_copy_through_the_host, "STANDIN_NO_PEERS=1"),
        SCENARIO(an_apu_works_in_the_hosts_memory, "STANDIN_APU=1"),
        SCENARIO(a_range_is_cut_along_every_side, "STANDIN_GRID_LIMIT=3"),
        SCENARIO(a_kernels_own_group_limit_is_kept, "STANDIN_GROUP_LIMIT=96"),
        SCENARIO(exiting_with_work_in_flight_is_clean, "STANDIN_ALLOW_LEAKS=1"),
        SCENARIO(closing_after_the_driver_has_shut_down_is_clean, "STANDIN_ALLOW_LEAKS=1"),
        SCENARIO(without_the_main_thread_the_compiler_has_run_before_any_form, NULL),
        SCENARIO(the_stand_in_catches_each_mistake, "STANDIN_DELAY_US=100000000"),
        /* HIP alone. */
        SCENARIO(architectures_give_features_and_wavefronts,
                 "STANDIN_ARCH=gfx90a:sramecc+:xnack-,gfx1030"),
        SCENARIO(partitions_share_their_cards_address, "STANDIN_ARCH=gfx942:sramecc+:xnack+",
                 "STANDIN_PCI=0000:02:00.0,0000:02:00.1,0001:02:00.0,0001:02:00.0"),
        SCENARIO(rocm_5_runs_replays_without_graphs, "STANDIN_RELEASE=50221153"),
        SCENARIO(a_gpu_newer_than_the_compiler_gets_a_message, "STANDIN_ARCH=gfx1999"),
        SCENARIO(a_waiting_thread_does_not_block_one_that_polls, "STANDIN_DELAY_US=2000000"),
        SCENARIO(
            each_device_gets_the_code_for_its_settings,
            "STANDIN_ARCH=gfx90a:sramecc+:xnack-,gfx90a:sramecc+:xnack+,gfx90a:sramecc-:xnack-"),
    };
    const size_t count = sizeof tests / sizeof *tests;
    return _cmocka_run_group_tests(
        backend_name, tests, vendor->backend == YOKE_BACKEND_HIP ? count : count - 6, NULL, NULL);
}
