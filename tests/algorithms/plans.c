/* The choice of method, and the GPU kernels through the vendors' compilers, without a GPU. */
#include "algorithms/library.h"
#include "tests/support/test.h"

static yk_plan plan_of(const char *properties) {
    char text[512];
    snprintf(text, sizeof text, "{\"format\": 1, %s}", properties);
    yoke_target *target = NULL;
    assert_ok(yoke_target_from_json(text, &target));
    const yk_plan plan = yk_plan_for(target);
    yoke_target_release(target);
    return plan;
}

#define GPU "\"is_gpu\": true, \"max_work_group_size\": 1024, \"local_mem_size\": 65536"

static void only_gpus_with_room_use_tiles(void **state) {
    (void)state;
    assert_true(plan_of(GPU).tiled);
    assert_false(plan_of("\"max_work_group_size\": 1024, \"local_mem_size\": 65536").tiled);
    assert_false(
        plan_of("\"is_gpu\": true, \"max_work_group_size\": 128, \"local_mem_size\": 65536").tiled);
    assert_false(
        plan_of("\"is_gpu\": true, \"max_work_group_size\": 256, \"local_mem_size\": 16384").tiled);
}

static void groups_wait_for_each_other_only_on_a_promise(void **state) {
    (void)state;
    assert_false(plan_of(GPU).look_back);
    assert_false(plan_of(GPU ", \"group_progress\": true").look_back);
    assert_true(plan_of(GPU ", \"group_progress\": true, \"sub_groups\": true").look_back);
}

static void teams_follow_the_sub_group_size(void **state) {
    (void)state;
    assert_int_equal(plan_of(GPU ", \"sub_groups\": true, \"sub_group_sizes\": [64]").team, 64);
    assert_int_equal(plan_of(GPU ", \"sub_groups\": true, \"sub_group_sizes\": [16]").team, 32);
    assert_int_equal(
        plan_of(GPU ", \"sub_groups\": true, \"sub_group_sizes\": [8, 16, 32]").sub_group_size, 32);
    assert_int_equal(
        plan_of(GPU ", \"sub_groups\": false, \"sub_group_sizes\": [16, 32]").sub_group_size, 0);
}

static void runs_cover_any_count_in_whole_tiles(void **state) {
    (void)state;
    const yk_plan plan = plan_of(GPU);
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        const size_t count = 1 + (test_random(&seed) >> (24 + i % 40));
        const yk_runs runs = yk_plan_runs(&plan, count, 768);
        assert_int_equal(runs.length % 768, 0);
        assert_in_range(runs.count, 1, plan.most_runs);
        assert_in_range(count, (runs.count - 1) * runs.length + 1, runs.count * runs.length);
    }
}

static void check_builds_for(const char *name, uint32_t team) {
    const yk_recipe recipes[] = {
        {YK_FAMILY_REDUCE, YK_EXTREMUM, .width = 64, .group = YK_TILED_GROUP, .items = 13},
        {YK_FAMILY_REDUCE, YK_FLOATING_SUM, .width = 32, .group = YK_TILED_GROUP, .items = 27},
        {YK_FAMILY_ONE_PASS, YK_EXTREMUM, .width = 64, .group = YK_TILED_GROUP, .items = 16},
        {YK_FAMILY_SORT, YK_COUNT, .width = 32, .group = YK_TILED_GROUP, .items = 4,
         .floating_keys = 1, .value_width = 64, .team = team},
        {YK_FAMILY_SELECT, YK_COUNT, .width = 32, .group = YK_TILED_GROUP, .items = 16,
         .value_width = 32},
    };
    yoke_runtime *runtime = NULL;
    yoke_target *target = NULL;
    size_t count = 0;
    assert_ok(yoke_open(NULL, &runtime));
    yoke_status status = yoke_target_load(runtime, name, &target, 1, &count);
    bool absent = status != YOKE_SUCCESS;
    for (size_t i = 0; !status && i < sizeof recipes / sizeof recipes[0]; i++) {
        yoke_program *program = NULL;
        yoke_build_info info = {.size = sizeof info};
        assert_ok(yk_recipe_program(runtime, &recipes[i], &program));
        status = yoke_program_build(program, target, &info);
        absent = status == YOKE_ERROR_UNAVAILABLE;
        for (size_t k = 0; !status && k < info.kernel_count; k++) {
            if (info.kernel_refusals[k])
                fail_msg("%s: %s", info.kernel_names[k], info.kernel_refusals[k]);
        }
    }
    yoke_target_release(target);
    yoke_close(runtime);
    if (absent)
        skip_because("%.200s", yoke_last_error());
    assert_ok(status);
}

static void the_kernels_build_for_nvidia(void **state) {
    (void)state;
    check_builds_for("cuda:sm_90", 32);
}

static void the_kernels_build_for_amd(void **state) {
    (void)state;
    check_builds_for("hip:gfx90a", 64);
}

static void the_kernels_build_for_intel(void **state) {
    (void)state;
    check_builds_for("level_zero:pvc", 32);
}

/* With any argument, the slow builds. A second one chooses among them. */
int main(int count, char **words) {
    if (count > 2)
        cmocka_set_test_filter(words[2]);
    const struct CMUnitTest plans[] = {
        cmocka_unit_test(only_gpus_with_room_use_tiles),
        cmocka_unit_test(groups_wait_for_each_other_only_on_a_promise),
        cmocka_unit_test(teams_follow_the_sub_group_size),
        cmocka_unit_test(runs_cover_any_count_in_whole_tiles),
    };
    const struct CMUnitTest builds[] = {
        cmocka_unit_test(the_kernels_build_for_nvidia),
        cmocka_unit_test(the_kernels_build_for_amd),
        cmocka_unit_test(the_kernels_build_for_intel),
    };
    return count > 1 ? cmocka_run_group_tests(builds, NULL, NULL)
                     : cmocka_run_group_tests(plans, NULL, NULL);
}
