/* Reading, changing and questioning a target. */
#include "core/device/target.h"
#include "core/base/error.h"
#include "tests/support/test.h"

#include <pthread.h>
#include <stdlib.h>

static int set_up(void **state) {
    return yoke_target_create((yoke_target **)state) ? -1 : 0;
}

static int tear_down(void **state) {
    yoke_target_release(*state);
    return 0;
}

static void unknown_mistyped_and_absent_are_three_errors(void **state) {
    yoke_target *target = *state;
    uint64_t number = 0;
    assert_fails(yoke_target_get_integer(target, "warpsize", &number), YOKE_ERROR_NOT_FOUND,
                 "did you mean \"warp_size\"?");
    assert_fails(yoke_target_get_integer(target, "name", &number), YOKE_ERROR_ARGUMENT, "a string");
    assert_fails(yoke_target_get_integer(target, "warp_size", &number), YOKE_ERROR_ABSENT,
                 "warp_size");
    assert_ok(yoke_target_set_integer(target, "warp_size", 0));
    assert_true(yoke_target_has(target, "warp_size"));
    assert_ok(yoke_target_unset(target, "warp_size"));
    assert_false(yoke_target_has(target, "warp_size"));
}

static void a_refused_value_changes_nothing(void **state) {
    yoke_target *target = *state;
    assert_ok(yoke_target_set_string(target, "name", "kept"));
    assert_fails(yoke_target_set_string(target, "name", "\xFF"), YOKE_ERROR_ARGUMENT, "UTF-8");
    assert_string_equal(yk_target_string(target, "name"), "kept");
    assert_fails(yoke_target_set_string(target, "type", "fpga"), YOKE_ERROR_ARGUMENT, "cpu, gpu");
    assert_fails(yoke_target_set_integer(target, "backend", 99), YOKE_ERROR_ARGUMENT, "99");
    assert_fails(yoke_target_add_external(target, (const char *[]){"f", NULL}, 2),
                 YOKE_ERROR_ARGUMENT, "NULL");
    assert_false(yoke_target_supports(target, "f"));
}

static void a_choice_is_both_a_word_and_an_enum(void **state) {
    yoke_target *target = *state;
    assert_ok(yoke_target_set_string(target, "backend", "Level_Zero"));
    assert_int_equal(yk_target_integer(target, "backend"), YOKE_BACKEND_LEVEL_ZERO);
    assert_ok(yoke_target_set_integer(target, "type", YOKE_DEVICE_GPU));
    assert_string_equal(yk_target_string(target, "type"), "gpu");
    assert_true(yk_target_boolean(target, "is_gpu"));
    assert_false(yk_target_boolean(target, "is_cpu"));
}

static void a_list_reports_its_length_beyond_the_callers_room(void **state) {
    uint64_t values[2] = {0, 7};
    size_t count = 0;
    assert_ok(yoke_target_set_list(*state, "sub_group_sizes", (uint64_t[]){8, 16, 32}, 3));
    assert_ok(yoke_target_get_list(*state, "sub_group_sizes", values, 1, &count));
    assert_int_equal(count, 3);
    assert_memory_equal(values, ((uint64_t[]){8, 7}), sizeof values);
}

static void an_update_replaces_values_and_merges_sets(void **state) {
    yoke_target *target = *state;
    assert_ok(yoke_target_set_string(target, "name", "old"));
    assert_ok(yoke_target_set_integer(target, "bits", 64));
    assert_ok(yoke_target_add_library(target, "m", (const char *[]){"j0"}, 1));
    assert_ok(yoke_target_set_null_value(target, "int8", 0x80));
    yoke_target *before = NULL;
    yoke_target *source = NULL;
    assert_ok(yoke_target_copy(target, &before));
    assert_ok(yoke_target_create(&source));
    assert_ok(yoke_target_set_string(source, "name", "new"));
    assert_ok(yoke_target_add_library(source, "m", (const char *[]){"j1"}, 1));
    assert_ok(yoke_target_set_null_value(source, "int64", (uint64_t)1 << 63));
    assert_ok(yoke_target_update(target, source));

    assert_string_equal(yk_target_string(target, "name"), "new");
    assert_int_equal(yk_target_integer(target, "bits"), 64);
    assert_true(yoke_target_supports(target, "j0") && yoke_target_supports(target, "j1"));
    uint64_t bits = 0;
    assert_ok(yoke_target_get_null_value(target, "int8", &bits));
    assert_ok(yoke_target_get_null_value(target, "int64", &bits));
    assert_true(bits == (uint64_t)1 << 63);
    assert_fails(yoke_target_get_null_value(before, "int64", &bits), YOKE_ERROR_ABSENT, "int64");
    assert_false(yoke_target_supports(before, "j1"));
    assert_false(yoke_target_equal(before, target));
    yoke_target_release(before);
    yoke_target_release(source);
}

static void built_ins_depend_on_what_the_target_has(void **state) {
    static const char *const always[] = {"sqrt",
                                         "atan2pi",
                                         "get_global_id",
                                         "vload16",
                                         "mul24",
                                         "convert_int4_sat_rte",
                                         "atomic_add_float"};
    static const char *const never[] = {"sqrtf", "read_imagef", "vload5", "convert_float_sat", ""};
    yoke_target *target = *state;
    assert_false(yoke_target_supports(target, "sqrt"));
    assert_ok(yoke_target_set_boolean(target, "portable_kernels", true));
    for (size_t i = 0; i < YK_COUNT(always); i++)
        assert_true(yoke_target_supports(target, always[i]));
    for (size_t i = 0; i < YK_COUNT(never); i++)
        assert_false(yoke_target_supports(target, never[i]));
    assert_false(yoke_target_supports(target, "atomic_add_double"));
    assert_ok(yoke_target_set_boolean(target, "fp64", true));
    assert_true(yoke_target_supports(target, "atomic_add_double"));
    assert_false(yoke_target_supports(target, "sub_group_reduce_add"));
    assert_ok(yoke_target_set_boolean(target, "sub_groups", true));
    assert_true(yoke_target_supports(target, "sub_group_reduce_add"));
    assert_true(yoke_target_supports(target, "sub_group_shuffle"));
    assert_ok(yoke_target_add_external(target, (const char *[]){"sqrtf"}, 1));
    assert_true(yoke_target_supports(target, "sqrtf"));
}

static void sizes_are_those_of_the_kernel_language(void **state) {
    static const struct {
        const char *name;
        size_t size;
    } types[] = {{"char", 1},       {"unsigned long", 8}, {"half4", 8},  {"float3", 16},
                 {"double16", 128}, {"ushort2", 4},       {"size_t", 4}, {"global float *", 4}};
    yoke_target *target = *state;
    size_t size = 0;
    assert_fails(yoke_target_sizeof(target, "size_t", &size), YOKE_ERROR_ABSENT, "bits");
    assert_ok(yoke_target_set_integer(target, "bits", 32));
    for (size_t i = 0; i < YK_COUNT(types); i++) {
        assert_ok(yoke_target_sizeof(target, types[i].name, &size));
        assert_int_equal(size, types[i].size);
    }
    assert_fails(yoke_target_sizeof(target, "float5", &size), YOKE_ERROR_NOT_FOUND, "float5");
    assert_ok(yoke_target_set_boolean(target, "fp64", false));
    assert_ok(yoke_target_set_string(target, "compile_target", "energy"));
    assert_fails(yoke_target_sizeof(target, "double", &size), YOKE_ERROR_UNSUPPORTED,
                 "energy: double needs fp64");
}

static void a_target_is_enabled_if_it_is_any_of_the_kinds(void **state) {
    yoke_target *target = *state;
    bool enabled = true;
    assert_ok(yoke_target_check_enabled(target, (const char *[]){"cpu", "gpu"}, 2, &enabled));
    assert_false(enabled);
    assert_ok(yoke_target_set_string(target, "type", "gpu"));
    assert_ok(yoke_target_set_string(target, "backend", "hip"));
    assert_ok(yoke_target_check_enabled(target, (const char *[]){"cpu", "cuda"}, 2, &enabled));
    assert_false(enabled);
    assert_ok(yoke_target_check_enabled(target, (const char *[]){"cpu", "GPU"}, 2, &enabled));
    assert_true(enabled);
    assert_fails(yoke_target_check_enabled(target, (const char *[]){"gpus"}, 1, &enabled),
                 YOKE_ERROR_ARGUMENT, "gpus");
}

static void *ask_for_current(void *status) {
    const yoke_target *target = NULL;
    *(yoke_status *)status = yoke_target_current(&target);
    return NULL;
}

static void each_thread_has_its_own_stack_of_current_targets(void **state) {
    const yoke_target *current = NULL;
    yoke_target *inner = NULL;
    assert_ok(yoke_target_create(&inner));
    assert_fails(yoke_target_current(&current), YOKE_ERROR_STATE, "no current target");
    assert_ok(yoke_target_push(*state));
    for (int i = 1; i < YOKE_MAX_CURRENT_TARGETS; i++)
        assert_ok(yoke_target_push(inner));
    assert_fails(yoke_target_push(inner), YOKE_ERROR_LIMIT, "64");

    pthread_t thread;
    yoke_status elsewhere = YOKE_SUCCESS;
    assert_int_equal(pthread_create(&thread, NULL, ask_for_current, &elsewhere), 0);
    pthread_join(thread, NULL);
    assert_int_equal(elsewhere, YOKE_ERROR_STATE);

    for (int i = YOKE_MAX_CURRENT_TARGETS; i > 0; i--) {
        assert_ok(yoke_target_current(&current));
        assert_ptr_equal(current, i > 1 ? inner : *state);
        assert_ok(yoke_target_pop());
    }
    assert_fails(yoke_target_pop(), YOKE_ERROR_STATE, "no current target");
    yoke_target_release(inner);
}

static void the_summary_has_what_is_known_with_units(void **state) {
    assert_ok(yoke_target_set_string(*state, "name", "Big"));
    assert_ok(yoke_target_set_integer(*state, "global_mem_size", (uint64_t)3 << 29));
    char *text = NULL;
    assert_ok(yoke_target_summary(*state, &text));
    assert_string_equal(text, "name: Big\nglobal_mem_size: 1610612736 bytes (1.5 GiB)\n");
    free(text);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(unknown_mistyped_and_absent_are_three_errors),
        TEST(a_refused_value_changes_nothing),
        TEST(a_choice_is_both_a_word_and_an_enum),
        TEST(a_list_reports_its_length_beyond_the_callers_room),
        TEST(an_update_replaces_values_and_merges_sets),
        TEST(built_ins_depend_on_what_the_target_has),
        TEST(sizes_are_those_of_the_kernel_language),
        TEST(a_target_is_enabled_if_it_is_any_of_the_kinds),
        TEST(each_thread_has_its_own_stack_of_current_targets),
        TEST(the_summary_has_what_is_known_with_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
