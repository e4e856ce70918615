/* One piece of hardware is one device, wherever drivers disagree about it. */
#include "core/device/target.h"
#include "tests/core/device/mock_node.h"

#include <stdlib.h>

enum { VGA = 0x0300, THREE_D = 0x0302, ACCELERATOR = 0x1200, NETWORK = 0x0200 };

#define FIRST_UUID "11111111-0000-0000-0000-000000000000"
#define SECOND_UUID "22222222-0000-0000-0000-000000000000"

static const yoke_device_properties *about(const char *selector) {
    return yoke_device_get_properties(mock_device(selector));
}

static void one_gpu_counts_once_across_backends(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_VULKAN, NVIDIA, "0000:02:00.0");
    mock_gpu(YOKE_BACKEND_OPENCL, NVIDIA, "0000:02:00.0");
    mock_gpu(YOKE_BACKEND_OPENCL, NVIDIA, "0000:01:00.0");
    mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, "0000:01:00.0");
    mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, "0000:02:00.0");
    mock_gpu(YOKE_BACKEND_SIM, NVIDIA, "0000:02:00.0");
    assert_selects("gpu;sim", "cuda:0 cuda:1 sim:0");
    assert_string_equal(aliases_of("cuda:0"), "opencl:1");
    assert_string_equal(aliases_of("cuda:1"), "opencl:0 vulkan:0");
    assert_string_equal(aliases_of("vulkan:0"), "cuda:1 opencl:0");
    assert_string_equal(aliases_of("sim:0"), "");
}

static void two_drivers_of_one_backend_show_a_gpu_once(void **state) {
    (void)state;
    yk_target_set_string(mock_gpu(YOKE_BACKEND_OPENCL, AMD, "0000:03:00.0"), "platform", "ROCm");
    yk_target_set_string(mock_gpu(YOKE_BACKEND_OPENCL, AMD, "0000:03:00.0"), "platform", "Mesa");
    assert_selects("opencl:*", "opencl:0");
    assert_selects("opencl:0,1", "opencl:0 opencl:1");
}

static void tiles_stay_apart_and_their_card_is_not_counted_again(void **state) {
    (void)state;
    for (int tile = 0; tile < 2; tile++) {
        yk_target_set_integer(mock_gpu(YOKE_BACKEND_LEVEL_ZERO, INTEL, "0000:18:00.0"), "partition",
                              tile);
        mock_gpu(YOKE_BACKEND_OPENCL, INTEL, "0000:18:00.0");
    }
    mock_gpu(YOKE_BACKEND_VULKAN, INTEL, "0000:18:00.0");
    assert_selects("gpu", "level_zero:0 level_zero:1");
    assert_selects("pci:18:00.0[partition=1]", "level_zero:1");
    assert_string_equal(aliases_of("level_zero:1"), "opencl:1");
}

static void partitions_are_matched_by_uuid_before_order(void **state) {
    (void)state;
    yk_target_set_string(mock_gpu(YOKE_BACKEND_HIP, AMD, "0000:02:00.0"), "uuid", FIRST_UUID);
    yk_target_set_string(mock_gpu(YOKE_BACKEND_HIP, AMD, "0000:02:00.0"), "uuid", SECOND_UUID);
    yk_target_set_string(mock_gpu(YOKE_BACKEND_OPENCL, AMD, "0000:02:00.0"), "uuid", SECOND_UUID);
    yk_target_set_string(mock_gpu(YOKE_BACKEND_OPENCL, AMD, "0000:02:00.0"), "uuid", FIRST_UUID);
    assert_string_equal(aliases_of("hip:0"), "opencl:1");
    assert_string_equal(aliases_of("hip:1"), "opencl:0");
}

static void equal_uuids_do_not_merge_two_devices_of_one_driver(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        yk_target_set_string(mock_gpu(YOKE_BACKEND_VULKAN, AMD, NULL), "uuid", FIRST_UUID);
        yk_target_set_string(
            mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, i ? "0000:02:00.0" : "0000:01:00.0"), "uuid",
            SECOND_UUID);
    }
    assert_selects("gpu", "cuda:0 cuda:1 vulkan:0 vulkan:1");
    assert_string_equal(aliases_of("vulkan:0"), "");
}

static void a_uuid_identifies_a_device_without_an_address(void **state) {
    (void)state;
    yk_target_set_string(mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, "0000:01:00.0"), "uuid", FIRST_UUID);
    yk_target_set_string(mock_gpu(YOKE_BACKEND_VULKAN, NVIDIA, NULL), "uuid", FIRST_UUID);
    assert_selects("gpu", "cuda:0");
    assert_selects("uuid:1111", "cuda:0");
}

static void only_a_single_cpu_device_is_the_hosts_alias(void **state) {
    (void)state;
    mock_cpu(YOKE_BACKEND_VULKAN);
    mock_cpu(YOKE_BACKEND_OPENCL);
    mock_cpu(YOKE_BACKEND_OPENCL);
    assert_selects("cpu", "host:0 opencl:0 opencl:1");
    assert_string_equal(aliases_of("host"), "vulkan:0");
}

static void an_unknown_domain_that_matters_is_not_guessed(void **state) {
    (void)state;
    mock_pci_device("0000:02:00.0", ACCELERATOR, AMD, 0, "0-23");
    mock_pci_device("0001:02:00.0", ACCELERATOR, AMD, 1, "24-47");
    mock_gpu(YOKE_BACKEND_HIP, AMD, "0000:02:00.0");
    mock_gpu(YOKE_BACKEND_HIP, AMD, "0001:02:00.0");
    yk_target_set_pci_address(mock_gpu(YOKE_BACKEND_OPENCL, AMD, NULL), -1, 2, 0, 0);
    assert_string_equal(aliases_of("opencl:0"), "");
    assert_null(about("opencl:0")->pci_address);
    assert_null(about("opencl:0")->local_cpus);
    assert_int_equal(about("opencl:0")->numa_node, -1);
    assert_string_equal(about("opencl:0")->warnings[0].code, "pci_domain_unknown");
    assert_fails(mock_select("pci:02:00.0"), YOKE_ERROR_ARGUMENT, "give the PCI domain");
}

static void an_unknown_domain_that_cannot_differ_is_assumed_with_a_warning(void **state) {
    (void)state;
    mock_pci_device("0000:c1:00.0", NETWORK, INTEL, 0, "0-7");
    mock_pci_device("0003:c1:00.0", VGA, AMD, 3, "48-55");
    mock_gpu(YOKE_BACKEND_HIP, AMD, "0003:c1:00.0");
    yk_target_set_pci_address(mock_gpu(YOKE_BACKEND_OPENCL, AMD, NULL), -1, 0xC1, 0, 0);
    assert_string_equal(aliases_of("opencl:0"), "hip:0");
    assert_int_equal(about("opencl:0")->numa_node, 3);
    assert_string_equal(about("opencl:0")->local_cpus, "48-55");
    assert_string_equal(about("opencl:0")->warnings[0].code, "pci_domain_assumed");
}

static void a_wide_domain_is_kept_whether_or_not_the_system_lists_it(void **state) {
    (void)state;
    mock_pci_device("10000:01:00.0", THREE_D, NVIDIA, -1, "0-3");
    yk_target_set_pci_address(mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, NULL), 0x10000, 1, 0, 0);
    yk_target_set_pci_address(mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, NULL), 0xFFFFFFFF, 1, 0, 0);
    assert_string_equal(about("pci:10000:01:00.0")->pci_address, "10000:01:00.0");
    assert_string_equal(about("cuda:0")->local_cpus, "0-3");
    assert_int_equal(about("cuda:0")->numa_node, -1);
    assert_string_equal(about("pci:FFFFFFFF:01:00.0")->pci_address, "ffffffff:01:00.0");
    assert_null(about("cuda:1")->local_cpus);
    assert_selects("gpu", "cuda:0 cuda:1");
}

static void no_gpu_left_names_the_visibility_variables(void **state) {
    (void)state;
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("ROCR_VISIBLE_DEVICES", "7", 1);
    assert_fails(mock_select("gpu"), YOKE_ERROR_NOT_FOUND, "CUDA_VISIBLE_DEVICES=\"\"");
    assert_fails(mock_select("hip:0"), YOKE_ERROR_NOT_FOUND, "ROCR_VISIBLE_DEVICES=\"7\"");
}

static void a_hidden_gpu_is_not_picked_through_another_backend(void **state) {
    (void)state;
    mock_gpu(YOKE_BACKEND_HIP, AMD, "0000:04:00.0");
    mock_gpu(YOKE_BACKEND_OPENCL, AMD, "0000:03:00.0");
    mock_gpu(YOKE_BACKEND_OPENCL, AMD, "0000:04:00.0");
    mock_gpu(YOKE_BACKEND_VULKAN, AMD, "0000:03:00.0");
    assert_selects("gpu", "hip:0 opencl:0");
    setenv("HIP_VISIBLE_DEVICES", "1", 1);
    assert_selects("gpu", "hip:0");
    assert_fails(mock_select("pci:03:00.0"), YOKE_ERROR_NOT_FOUND, "HIP_VISIBLE_DEVICES hides it");
    assert_selects("opencl:0", "opencl:0");
}

static void without_its_own_driver_only_hiding_everything_hides_a_gpu(void **state) {
    (void)state;
    mock_backends[YOKE_BACKEND_CUDA].failure = YOKE_ERROR_UNAVAILABLE;
    mock_gpu(YOKE_BACKEND_OPENCL, NVIDIA, "0000:01:00.0");
    setenv("CUDA_VISIBLE_DEVICES", "0", 1);
    assert_selects(NULL, "opencl:0");
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    assert_selects(NULL, "host:0");
}

static void a_gpu_that_no_backend_reaches_is_a_warning(void **state) {
    (void)state;
    mock_pci_device("0000:01:00.0", VGA, ASPEED, 0, "0");
    mock_pci_device("0000:02:00.0", NETWORK, INTEL, 0, "0");
    mock_pci_device("0000:03:00.0", THREE_D, NVIDIA, 0, "0");
    mock_pci_device("0000:04:00.0", ACCELERATOR, AMD, 0, "0");
    mock_gpu(YOKE_BACKEND_HIP, AMD, "0000:04:00.0");
    mock_backends[YOKE_BACKEND_CUDA].failure = YOKE_ERROR_UNAVAILABLE;
    assert_selects("hip:0", "hip:0");
    assert_string_equal(mock_warnings, "");
    assert_selects("gpu", "hip:0");
    assert_selects("all", "hip:0 host:0");
    assert_string_equal(mock_warnings, "gpu_unreached: no backend reaches the NVIDIA GPU at "
                                       "0000:03:00.0; cuda: the mock driver is broken\n");
}

static void best_prefers_a_gpu_that_runs_kernels_in_its_own_memory(void **state) {
    (void)state;
    yk_target_set_integer(mock_gpu(YOKE_BACKEND_VULKAN, AMD, NULL), "max_compute_units", 900);
    assert_selects(NULL, "host:0");
    yoke_target *integrated = mock_gpu(YOKE_BACKEND_LEVEL_ZERO, INTEL, NULL);
    yk_target_set_boolean(integrated, "host_unified_memory", true);
    yk_target_set_integer(integrated, "max_compute_units", 900);
    mock_gpu(YOKE_BACKEND_OPENCL, AMD, NULL);
    assert_ok(mock_reopen());
    assert_selects(NULL, "opencl:0");
    assert_selects("all", "opencl:0 level_zero:0 host:0 vulkan:0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MOCK_TEST(one_gpu_counts_once_across_backends),
        MOCK_TEST(two_drivers_of_one_backend_show_a_gpu_once),
        MOCK_TEST(tiles_stay_apart_and_their_card_is_not_counted_again),
        MOCK_TEST(partitions_are_matched_by_uuid_before_order),
        MOCK_TEST(equal_uuids_do_not_merge_two_devices_of_one_driver),
        MOCK_TEST(a_uuid_identifies_a_device_without_an_address),
        MOCK_TEST(only_a_single_cpu_device_is_the_hosts_alias),
        MOCK_TEST(an_unknown_domain_that_matters_is_not_guessed),
        MOCK_TEST(an_unknown_domain_that_cannot_differ_is_assumed_with_a_warning),
        MOCK_TEST(a_wide_domain_is_kept_whether_or_not_the_system_lists_it),
        MOCK_TEST(no_gpu_left_names_the_visibility_variables),
        MOCK_TEST(a_hidden_gpu_is_not_picked_through_another_backend),
        MOCK_TEST(without_its_own_driver_only_hiding_everything_hides_a_gpu),
        MOCK_TEST(a_gpu_that_no_backend_reaches_is_a_warning),
        MOCK_TEST(best_prefers_a_gpu_that_runs_kernels_in_its_own_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
