/* When drivers are loaded, and what becomes of their answers and failures. */
#include "core/base/error.h"
#include "core/device/target.h"
#include "tests/core/device/mock_node.h"

#include <stdlib.h>

static yk_backend_set loaded(void) {
    yk_backend_set set = 0;
    for (int id = 0; id < YK_BACKEND_COUNT; id++)
        set |= mock_backends[id].enumerations ? YK_BACKEND_BIT(id) : 0;
    return set;
}

static void naming_a_backend_loads_no_other_and_opens_nothing(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, "0000:01:00.0");
    mock_runtime();
    assert_int_equal(loaded(), 0);
    assert_selects("cuda:0", "cuda:0");
    assert_fails(mock_select("cuda:1"), YOKE_ERROR_NOT_FOUND, "cuda:0 (Mock GPU");
    assert_int_equal(loaded(), YK_BACKEND_BIT(YOKE_BACKEND_CUDA));
    assert_selects("all", "cuda:0 host:0");
    assert_int_equal(loaded(), YK_REAL_BACKENDS);
    assert_int_equal(mock_backends[YOKE_BACKEND_CUDA].enumerations, 1);
    assert_int_equal(mock_backends[YOKE_BACKEND_CUDA].opens, 0);
}

static void the_default_stops_looking_at_a_vendors_own_gpu(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_HIP, AMD, NULL);
    assert_selects(NULL, "hip:0");
    assert_int_equal(loaded(), YK_NATIVE_BACKENDS);
}

static void a_backend_that_is_switched_off_is_never_loaded(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_HIP, AMD, NULL);
    setenv("YOKE_BACKENDS", "!HIP, !vulkan", 1);
    assert_selects("all", "host:0");
    assert_fails(mock_select("hip:0"), YOKE_ERROR_NOT_FOUND, "switched off by YOKE_BACKENDS");
    assert_string_equal(aliases_of("host"), "");
    assert_fails(yoke_backend_check(mock_runtime(), YOKE_BACKEND_VULKAN), YOKE_ERROR_UNAVAILABLE,
                 "switched off");
    assert_int_equal(loaded(), YK_REAL_BACKENDS & ~YK_BACKEND_BIT(YOKE_BACKEND_HIP) &
                                   ~YK_BACKEND_BIT(YOKE_BACKEND_VULKAN));
}

static void the_host_is_there_whichever_backends_are_named(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_HIP, AMD, NULL);
    setenv("YOKE_BACKENDS", "hip", 1);
    assert_selects("all", "hip:0 host:0");
    assert_int_equal(loaded(),
                     YK_BACKEND_BIT(YOKE_BACKEND_HOST) | YK_BACKEND_BIT(YOKE_BACKEND_HIP));
    setenv("YOKE_BACKENDS", "!host", 1);
    assert_fails(mock_reopen(), YOKE_ERROR_ARGUMENT, "the host cannot be switched off");
    setenv("YOKE_BACKENDS", "cuda,metal", 1);
    assert_fails(mock_reopen(), YOKE_ERROR_ARGUMENT, "YOKE_BACKENDS: backend cannot be \"metal\"");
}

static void a_failing_or_missing_backend_is_a_recorded_reason(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, NULL);
    mock_backends[YOKE_BACKEND_CUDA].failure = YOKE_ERROR_DRIVER;
    mock_leave_out(YOKE_BACKEND_HIP);
    assert_selects(NULL, "host:0");
    assert_int_equal(mock_backends[YOKE_BACKEND_CUDA].forgotten, 1);
    assert_fails(mock_select("gpu"), YOKE_ERROR_NOT_FOUND, "cuda: the mock driver is broken");
    assert_fails(yoke_backend_check(mock_runtime(), YOKE_BACKEND_HIP), YOKE_ERROR_UNAVAILABLE,
                 "made without it");
    assert_ok(yoke_backend_check(mock_runtime(), YOKE_BACKEND_OPENCL));
}

static void a_lack_of_memory_does_not_move_the_job_to_another_device(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, NULL);
    mock_backends[YOKE_BACKEND_CUDA].failure = YOKE_ERROR_OUT_OF_MEMORY;
    assert_fails(mock_select(NULL), YOKE_ERROR_OUT_OF_MEMORY, "listing the cuda devices");
    mock_backends[YOKE_BACKEND_CUDA].failure = YOKE_SUCCESS;
    assert_selects(NULL, "cuda:0");
}

static void a_mistake_in_the_users_file_is_not_passed_over(void **state) {
    (void)state;
    mock_backends[YOKE_BACKEND_SIM].failure = YOKE_ERROR_FORMAT;
    assert_fails(mock_select("sim:*;host"), YOKE_ERROR_FORMAT, "sim: the mock driver is broken");
}

static void what_follows_is_derived_and_nothing_is_invented(void **state) {
    (void)state;
    yoke_target *gpu = mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, NULL);
    yk_target_set_integer(gpu, "mem_base_addr_align", 512);
    yk_target_set_integer(gpu, "max_work_group_size", 128);
    yk_target_set_integer(gpu, "compute_capability_major", 8);
    yk_target_set_integer(gpu, "compute_capability_minor", 6);
    yk_target_set_string(gpu, "driver_version", "580.65.06 beta");
    yk_target_set_string(gpu, "platform", "Caf\xE9");
    const yoke_device *device = mock_device("cuda:0");
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    assert_int_equal(properties->vendor, YOKE_VENDOR_NVIDIA);
    assert_int_equal(properties->backend, YOKE_BACKEND_CUDA);
    assert_int_equal(properties->mem_base_addr_align, 512);
    assert_int_equal(properties->default_work_group_size, 128);
    assert_string_equal(properties->platform, "Caf?");
    assert_int_equal(properties->partition, -1);
    assert_int_equal(properties->sub_group_size_count, 0);
    const yoke_target *target = yoke_device_target(device);
    assert_int_equal(yk_target_integer(target, "opencl.mem_base_addr_align"), 4096);
    uint64_t numbers[4];
    assert_int_equal(yk_target_list(target, "driver_version_numbers", numbers, 4), 3);
    assert_memory_equal(numbers, ((uint64_t[]){580, 65, 6}), 3 * sizeof *numbers);
    assert_int_equal(yk_target_list(target, "gpu_cc", numbers, 4), 2);
    assert_memory_equal(numbers, ((uint64_t[]){8, 6}), 2 * sizeof *numbers);
    assert_fails(yoke_target_get_integer(target, "warp_size", numbers), YOKE_ERROR_ABSENT,
                 "warp_size");
    assert_true(yoke_target_has(target, "opencl.image_support"));
    assert_false(yk_target_boolean(target, "opencl.image_support"));
    assert_false(yoke_target_has(target, "opencl.global_mem_cacheline_size"));
    assert_false(yoke_target_has(yoke_device_target(mock_device("host")), "gpu_cc"));
}

static void free_memory_opens_the_device_only_where_the_driver_reports_it(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, NULL);
    uint64_t bytes = 0;
    assert_fails(yoke_device_free_memory(mock_device("host"), &bytes), YOKE_ERROR_ABSENT, "host:0");
    assert_int_equal(mock_backends[YOKE_BACKEND_HOST].opens, 0);
    assert_ok(yoke_device_free_memory(mock_device("cuda:0"), &bytes));
    assert_int_equal(bytes, 12345);
    assert_ok(mock_reopen());
    assert_int_equal(mock_backends[YOKE_BACKEND_CUDA].closes, 1);
}

static void a_new_warning_leaves_earlier_properties_valid_and_is_told_once(void **state) {
    (void)state;
    yoke_device *device = mock_device("host");
    const yoke_device_properties *before = yoke_device_get_properties(device);
    yk_device_warn(device, "slow", "it is slow");
    yk_device_warn(device, "slow", "it is slow");
    assert_int_equal(before->warning_count, 0);
    assert_int_equal(yoke_device_get_properties(device)->warning_count, 1);
    assert_string_equal(yoke_device_get_properties(device)->warnings[0].message, "it is slow");
    assert_string_equal(mock_warnings, "slow: it is slow\n");
}

static void *select_and_open(void *runtime) {
    yoke_device *device = NULL;
    size_t count = 0;
    return yoke_select(runtime, "gpu", &device, 1, &count) || yk_device_open(device) ? NULL
                                                                                     : device;
}

static void threads_share_one_listing_and_one_context(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, NULL);
    pthread_t threads[8];
    for (size_t i = 0; i < YK_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, select_and_open, mock_runtime()), 0);
    for (size_t i = 0; i < YK_COUNT(threads); i++) {
        void *device = NULL;
        pthread_join(threads[i], &device);
        assert_ptr_equal(device, mock_device("cuda:0"));
    }
    assert_int_equal(mock_backends[YOKE_BACKEND_CUDA].enumerations, 1);
    assert_int_equal(mock_backends[YOKE_BACKEND_CUDA].opens, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MOCK_TEST(naming_a_backend_loads_no_other_and_opens_nothing),
        MOCK_TEST(the_default_stops_looking_at_a_vendors_own_gpu),
        MOCK_TEST(a_backend_that_is_switched_off_is_never_loaded),
        MOCK_TEST(the_host_is_there_whichever_backends_are_named),
        MOCK_TEST(a_failing_or_missing_backend_is_a_recorded_reason),
        MOCK_TEST(a_lack_of_memory_does_not_move_the_job_to_another_device),
        MOCK_TEST(a_mistake_in_the_users_file_is_not_passed_over),
        MOCK_TEST(what_follows_is_derived_and_nothing_is_invented),
        MOCK_TEST(free_memory_opens_the_device_only_where_the_driver_reports_it),
        MOCK_TEST(a_new_warning_leaves_earlier_properties_valid_and_is_told_once),
        MOCK_TEST(threads_share_one_listing_and_one_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
