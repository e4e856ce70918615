/* The selector language, on a node with a small and a large NVIDIA GPU, an AMD one, and aliases. */
#include "core/base/error.h"
#include "core/device/target.h"
#include "tests/core/device/mock_node.h"

#include <stdlib.h>

#define GIB ((uint64_t)1 << 30)

static void set_size(yoke_target *gpu, const char *name, uint64_t units, uint64_t memory) {
    yk_target_set_string(gpu, "name", name);
    yk_target_set_integer(gpu, "max_compute_units", units);
    yk_target_set_integer(gpu, "global_mem_size", memory);
    yk_target_set_boolean(gpu, "fp64", memory > 8 * GIB);
}

static int set_up(void **state) {
    const int failed = mock_set_up(state);
    set_size(mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, "0000:01:00.0"), "Small T4", 40, 8 * GIB);
    yoke_target *large = mock_gpu(YOKE_BACKEND_CUDA, NVIDIA, "0000:c1:00.0");
    set_size(large, "Large H100 80GB", 132, 80 * GIB);
    yk_target_set_string(large, "uuid", "ab12cd34-5678-0000-0000-000000000001");
    yoke_target *amd = mock_gpu(YOKE_BACKEND_HIP, AMD, "0001:d1:00.0");
    set_size(amd, "MI250X, rev. 1", 110, 16 * GIB);
    yk_target_set_list(amd, "sub_group_sizes", (const uint64_t[]){32, 64}, 2);
    set_size(mock_gpu(YOKE_BACKEND_OPENCL, NVIDIA, "0000:c1:00.0"), "H100", 132, 80 * GIB);
    mock_cpu(YOKE_BACKEND_OPENCL);
    mock_gpu(YOKE_BACKEND_SIM, 0, NULL);
    return failed;
}

static void each_form_of_term_names_its_devices(void **state) {
    static const char *const cases[][2] = {
        {"all", "cuda:1 hip:0 cuda:0 host:0"},
        {"*:*", "cuda:1 hip:0 cuda:0 host:0"},
        {"gpu", "cuda:1 hip:0 cuda:0"},
        {"*:gpu", "cuda:1 hip:0 cuda:0"},
        {"cpu", "host:0"},
        {"best", "cuda:1"},
        {"host", "host:0"},
        {"cuda", "cuda:1 cuda:0"},
        {"cuda:0", "cuda:0"},
        {"cuda:1,0", "cuda:1 cuda:0"},
        {"cuda:0-1", "cuda:0 cuda:1"},
        {"opencl:gpu", "opencl:0"},
        {"opencl:cpu,gpu", "opencl:1 opencl:0"},
        {"host:0;cuda:0;host:0;", "host:0 cuda:0"},
        {"cuda:1;opencl:0", "cuda:1 opencl:0"},
        {"cuda(1)", "cuda:1"},
        {"rocm(0)", "hip:0"},
        {"cpu(0)", "host:0"},
        {"level_zero:*;hip:*", "hip:0"},
        {"uuid:AB12CD345", "cuda:1"},
        {"uuid:GPU-ab12cd34-5678", "cuda:1"},
        {"sim:*", "sim:0"},
        {" CUDA : 0 , 1 ;\tHost ( 0 )\r\n", "cuda:0 cuda:1 host:0"},
    };
    (void)state;
    for (size_t i = 0; i < YK_COUNT(cases); i++)
        assert_selects(cases[i][0], cases[i][1]);
}

static void pci_addresses_are_read_as_each_tool_prints_them(void **state) {
    (void)state;
    assert_selects("pci:c1:00.0", "cuda:1");
    assert_selects("pci:0000:c1:00.0", "cuda:1");
    assert_selects("pci:00000000:C1:00.0", "cuda:1");
    assert_selects("pci:0001:D1:00.0,01:00.0", "hip:0 cuda:0");
    assert_fails(mock_select("pci:0002:c1:00.0"), YOKE_ERROR_NOT_FOUND, "at 0000:c1:00.0");
}

static void an_excluded_gpu_does_not_return_as_its_alias(void **state) {
    (void)state;
    assert_selects("gpu;!cuda:1", "hip:0 cuda:0");
    assert_selects("!pci:c1:00.0", "hip:0 cuda:0 host:0");
    assert_selects("!host", "cuda:1 hip:0 cuda:0");
    assert_selects("!gpu[vendor=nvidia]", "hip:0 host:0");
    assert_selects("best;!cuda:1", "hip:0");
}

static void an_excluded_backend_is_not_loaded_and_leaves_its_gpus_to_others(void **state) {
    (void)state;
    assert_selects("gpu;!cuda:*", "hip:0 opencl:0");
    assert_int_equal(mock_backends[YOKE_BACKEND_CUDA].enumerations, 0);
}

static void filters_compare_each_type_of_property(void **state) {
    static const char *const cases[][2] = {
        {"gpu[fp64,global_mem_size>=16GiB]", "cuda:1 hip:0"},
        {"gpu[ FP64 , global_mem_size > 16 gib ]", "cuda:1"},
        {"gpu[global_mem_size<16GiB]", "cuda:0"},
        {"gpu[global_mem_size<=16GiB]", "hip:0 cuda:0"},
        {"gpu[!fp64]", "cuda:0"},
        {"gpu[fp64=false]", "cuda:0"},
        {"gpu[max_compute_units!=40]", "cuda:1 hip:0"},
        {"gpu[vendor_id==0x1002]", "hip:0"},
        {"all[vendor!=NVIDIA]", "hip:0 host:0"},
        {"gpu[name~h10080gb]", "cuda:1"},
        {"gpu[name!~h100]", "hip:0 cuda:0"},
        {"gpu[name=small t4]", "cuda:0"},
        {"gpu[name=\"MI250X, rev. 1\"]", "hip:0"},
        {"gpu[sub_group_sizes=64]", "hip:0"},
        {"gpu[uuid]", "cuda:1"},
        {"cuda:0,1[fp64]", "cuda:1"},
        {"gpu[opencl.max_compute_units=110]", "hip:0"},
        {"best[vendor=amd]", "hip:0"},
    };
    (void)state;
    for (size_t i = 0; i < YK_COUNT(cases); i++)
        assert_selects(cases[i][0], cases[i][1]);
}

static void no_comparison_holds_of_an_unknown_value(void **state) {
    (void)state;
    assert_fails(mock_select("cpu[global_mem_size<1GiB]"), YOKE_ERROR_NOT_FOUND,
                 "its global_mem_size is not known");
    assert_fails(mock_select("cpu[global_mem_size!=1]"), YOKE_ERROR_NOT_FOUND, "not known");
}

static void a_mistake_is_pointed_at(void **state) {
    static const struct {
        const char *selector;
        int column;
        const char *words;
    } cases[] = {
        {"", 1, "expected gpu"},
        {"cdua:0", 1, "a backend"},
        {"cuda:", 6, "an ordinal"},
        {"cuda:-1", 6, "an ordinal"},
        {"cuda:1 0", 8, "semicolon"},
        {"cuda:0,hip:0", 8, "an ordinal"},
        {"cuda:3-1", 8, "ends before"},
        {"cuda:99999999999999999999", 6, "ordinal"},
        {"level_zero:0.1", 13, "partition"},
        {"cuda(0", 7, "expected )"},
        {"gpu;;cpu", 5, "expected gpu"},
        {"gpu;rank:cpu", 5, "at the start"},
        {"pci:c1:00", 5, "PCI address"},
        {"pci:0000:c1:20.0", 5, "PCI address"},
        {"uuid:12xz", 8, "hexadecimal"},
        {"gpu[fp64", 9, "a comma or ]"},
        {"gpu[[[[[fp64]]]]]", 5, "property's name"},
        {"gpu[global_memsize>1]", 5, "did you mean \"global_mem_size\"?"},
        {"gpu[global_mem_size>=16GiBs]", 22, "16GiB"},
        {"gpu[global_mem_size=>16]", 21, "a value"},
        {"gpu[max_clock_frequency>1.5G]", 25, "digits"},
        {"gpu[vendor=nvidai]", 12, "nvidia, amd"},
        {"gpu[name>x]", 10, "is a string"},
        {"gpu[fp64>0]", 10, "true or false"},
        {"gpu[name='x]", 10, "not closed"},
    };
    (void)state;
    for (size_t i = 0; i < YK_COUNT(cases); i++) {
        assert_fails(mock_select(cases[i].selector), YOKE_ERROR_ARGUMENT, cases[i].words);
        char picture[128];
        snprintf(picture, sizeof picture, "\n  %s\n  %*s", cases[i].selector, cases[i].column, "^");
        assert_contains(yoke_last_error(), picture);
    }
    for (int id = 0; id < YK_BACKEND_COUNT; id++)
        assert_int_equal(mock_backends[id].enumerations, 0);
}

static void a_selector_may_be_as_long_as_the_limit_and_no_longer(void **state) {
    (void)state;
    char text[YOKE_MAX_SELECTOR_SIZE + 2] = {0};
    for (size_t i = 0; i < YOKE_MAX_SELECTOR_SIZE; i++)
        text[i] = "cpu;"[i % 4];
    assert_selects(text, "host:0");
    text[YOKE_MAX_SELECTOR_SIZE] = ' ';
    assert_fails(mock_select(text), YOKE_ERROR_LIMIT, "4096 bytes");
}

static void any_text_gives_devices_or_a_message(void **state) {
    static const char *const tokens[] = {
        "cuda", "gpu",  "all", "best", "pci", "uuid", "rank", "metal",   ":",   ":", ";",
        ",",    "!",    "*",   "[",    "]",   "(",    ")",    "0",       "1",   "-", " ",
        "fp64", "name", "=",   "~",    "\"",  ">=",   "16G",  "c1:00.0", "\xFF"};
    (void)state;
    uint64_t seed = 5;
    int successes = 0;
    for (int round = 0; round < 20000; round++) {
        char text[128] = "";
        for (uint64_t left = test_random(&seed) % 9; left > 0; left--)
            snprintf(text + strlen(text), sizeof text - strlen(text), "%s",
                     tokens[test_random(&seed) % YK_COUNT(tokens)]);
        const yoke_status status = mock_select(text);
        successes += !status;
        if (status)
            assert_contains(yoke_last_error(),
                            status == YOKE_ERROR_ARGUMENT ? "^" : "no device matches");
    }
    assert_true(successes > 100);
}

static void a_missing_ordinal_is_an_error_although_others_match(void **state) {
    (void)state;
    assert_fails(mock_select("cuda:0,5"), YOKE_ERROR_NOT_FOUND, "no device matches cuda:5");
    assert_fails(mock_select("cuda:0-2"), YOKE_ERROR_NOT_FOUND, "no device matches cuda:2");
}

static void no_match_says_what_exists_and_why_it_was_dropped(void **state) {
    (void)state;
    assert_fails(mock_select("gpu[global_mem_size>1TiB]"), YOKE_ERROR_NOT_FOUND,
                 "cuda:0 (Small T4 at 0000:01:00.0): fails global_mem_size>1TiB");
    assert_contains(yoke_last_error(), "(8 GiB)");
    assert_contains(yoke_last_error(), "an alias of cuda:1");
    assert_contains(yoke_last_error(), "vulkan: its driver has no device");
}

static void the_default_follows_the_variable_and_the_launcher(void **state) {
    (void)state;
    assert_selects(NULL, "cuda:1");
    assert_selects("rank:gpu", "cuda:1 hip:0 cuda:0");
    mock_launch(1, 2);
    assert_selects(NULL, "cuda:0");
    assert_selects("rank:gpu", "hip:0");
    assert_selects("gpu", "cuda:1 hip:0 cuda:0");
    setenv("YOKE_DEVICES", "hip:0;host", 1);
    assert_selects(NULL, "host:0");
    mock_launch(0, 0);
    assert_selects(NULL, "hip:0 host:0");
    setenv("YOKE_DEVICES", "hip:x", 1);
    assert_fails(mock_select(NULL), YOKE_ERROR_ARGUMENT, "YOKE_DEVICES");
    assert_selects("cpu", "host:0");
}

static void binding_sees_the_matches_before_they_are_shared(void **state) {
    (void)state;
    mock_launch(1, 2);
    size_t count = 0;
    assert_ok(yk_select_unshared(mock_runtime(), NULL, NULL, 0, &count));
    assert_int_equal(count, 2);
    assert_ok(yk_select_unshared(mock_runtime(), "rank:gpu", NULL, 0, &count));
    assert_int_equal(count, 3);
}

static void a_device_is_also_a_plain_value(void **state) {
    static const char *const cases[][2] = {
        {"cuda(1)", "cuda(1)"}, {"CUDA:1", "cuda(1)"},     {"cpu", "cpu(0)"},
        {"host:0", "cpu(0)"},   {"hip:2", "rocm(2)"},      {"level_zero", "oneapi(0)"},
        {"vpi(3)", "vpi(3)"},   {"hexagon", "hexagon(0)"},
    };
    (void)state;
    char text[YOKE_DEVICE_REF_TEXT_SIZE];
    yoke_device_ref ref;
    for (size_t i = 0; i < YK_COUNT(cases); i++) {
        assert_ok(yoke_device_ref_parse(cases[i][0], &ref));
        assert_string_equal(yoke_device_ref_format(ref, text), cases[i][1]);
    }
    assert_fails(yoke_device_ref_parse("cuda:0,1", &ref), YOKE_ERROR_ARGUMENT, "one kind");
    assert_fails(yoke_device_ref_parse("gpu", &ref), YOKE_ERROR_ARGUMENT, "one kind");
    assert_fails(yoke_device_ref_make(3, 0, &ref), YOKE_ERROR_ARGUMENT, "3 is not");
    assert_fails(yoke_device_ref_make(2, -1, &ref), YOKE_ERROR_ARGUMENT, "negative");

    assert_ok(yoke_device_ref_make(10, 0, &ref));
    yoke_device *device = NULL;
    assert_ok(yoke_device_ref_find(mock_runtime(), ref, &device));
    assert_string_equal(yoke_device_id(device), "hip:0");
    const yoke_device_ref other = {YOKE_KIND_ROCM, 1};
    assert_true(yoke_device_ref_equal(yoke_device_get_ref(device), ref));
    assert_false(yoke_device_ref_equal(other, ref));
    assert_true(yoke_device_ref_hash(yoke_device_get_ref(device)) == yoke_device_ref_hash(ref));
    assert_true(yoke_device_ref_hash(other) != yoke_device_ref_hash(ref));
    assert_true(yoke_device_ref_exists(mock_runtime(), ref));
    assert_false(yoke_device_ref_exists(mock_runtime(), other));
    assert_false(yoke_device_ref_exists(mock_runtime(), (yoke_device_ref){YOKE_KIND_METAL, 0}));
    assert_contains(yoke_last_error(), "metal: Yoke has no backend");
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, mock_tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_form_of_term_names_its_devices),
        TEST(pci_addresses_are_read_as_each_tool_prints_them),
        TEST(an_excluded_gpu_does_not_return_as_its_alias),
        TEST(an_excluded_backend_is_not_loaded_and_leaves_its_gpus_to_others),
        TEST(filters_compare_each_type_of_property),
        TEST(no_comparison_holds_of_an_unknown_value),
        TEST(a_mistake_is_pointed_at),
        TEST(a_selector_may_be_as_long_as_the_limit_and_no_longer),
        TEST(any_text_gives_devices_or_a_message),
        TEST(a_missing_ordinal_is_an_error_although_others_match),
        TEST(no_match_says_what_exists_and_why_it_was_dropped),
        TEST(the_default_follows_the_variable_and_the_launcher),
        TEST(binding_sees_the_matches_before_they_are_shared),
        TEST(a_device_is_also_a_plain_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
