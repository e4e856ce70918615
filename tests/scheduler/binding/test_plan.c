/* The planner on machines that the test describes. */
#include "core/base/error.h"
#include "tests/scheduler/binding/machines.h"

#include <stdlib.h>

static void assert_pinned(const yk_machine *machine, const char *masks, size_t per_rank,
                          const char *buses) {
    yk_plan *plan = test_plan_pinned(machine, masks, per_rank);
    test_check_plan(machine, plan, per_rank);
    assert_string_equal(test_buses(machine, plan, false), buses);
    yk_plan_destroy(plan);
}

static void pinned_ranks_get_the_gpu_of_their_cache_in_any_order(void **state) {
    (void)state;
    yk_machine *machine = test_frontier();
    assert_pinned(machine, "1-7;9-15;17-23;25-31;33-39;41-47;49-55;57-63", 0,
                  "d1 d6 c9 ce d9 de c1 c6");
    assert_pinned(machine, "0;16;32;48;8;24;40;56", 0, "d1 c9 d9 c1 d6 ce de c6");
    assert_pinned(machine, "48-63;0-15;16-31;32-47", 0, "c1+c6 d1+d6 c9+ce d9+de");
    assert_pinned(machine, "57;9", 1, "c6 d6");
    yk_machine_destroy(machine);
}

static void balance_comes_before_locality(void **state) {
    (void)state;
    yk_machine *machine = test_frontier();
    yk_plan *plan = test_plan_pinned(machine, "0;1;2;3;4;5;6;7", 0);
    char *reason = NULL;
    test_check_plan(machine, plan, 0);
    assert_int_equal(plan->ranks[7].distance, YK_SAME_PACKAGE);
    assert_ok(yk_plan_reason(machine, &plan->ranks[7], &reason));
    assert_contains(reason, "not local");
    assert_contains(reason, "balance comes first");
    free(reason);
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void unpinned_ranks_take_gpus_in_pci_order_whatever_the_driver_s(void **state) {
    (void)state;
    static const char *const cores[] = {"48-55", "56-63", "16-23", "24-31",
                                        "0-7",   "8-15",  "32-39", "40-47"};
    yk_machine *machine = test_frontier();
    yk_plan *plan = NULL;
    assert_ok(yk_plan_create(machine, NULL, 8, 0, &plan));
    assert_string_equal(test_buses(machine, plan, false), "c1 c6 c9 ce d1 d6 d9 de");
    for (size_t i = 0; i < 8; i++)
        assert_string_equal(test_cpus(&plan->ranks[i]), cores[i]);
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void ranks_spread_over_cards_before_tiles(void **state) {
    (void)state;
    yk_machine *machine = test_machine("package:2 numa:1 core:4 pu:1");
    for (unsigned tile = 0; tile < 8; tile++)
        test_add_gpu(machine, 0x10 + tile / 2, (int)tile % 2, tile < 4 ? "0-3" : "4-7");
    yk_plan *plan = NULL;
    assert_ok(yk_plan_create(machine, NULL, 4, 1, &plan));
    assert_string_equal(test_buses(machine, plan, false), "10 11 12 13");
    assert_pinned(machine, "0;4;1;5", 1, "10 12 11 13");
    assert_pinned(machine, "0;4;1;5", 0, "10+10 12+12 11+11 13+13");
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void unpinned_ranks_keep_off_the_cores_of_pinned_ones(void **state) {
    (void)state;
    yk_machine *machine = test_machine("package:1 core:4 pu:2");
    test_add_gpu(machine, 1, -1, NULL);
    yk_plan *plan = test_plan_pinned(machine, "0-7;2;0-7;6-7", 0);
    assert_string_equal(test_cpus(&plan->ranks[0]), "0-1");
    assert_string_equal(test_cpus(&plan->ranks[1]), "2");
    assert_string_equal(test_cpus(&plan->ranks[2]), "4-5");
    assert_int_equal(plan->ranks[0].sharers, 4);
    assert_fails(yk_plan_check_exclusive(machine, plan), YOKE_ERROR_LIMIT, "4 ranks would share");
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

/* The buses that ranks on these masks take, each planning on its own. */
static const char *plan_each_alone(const yk_machine *machine, const char *const *masks,
                                   yk_lone_rank lone, size_t count, size_t *warnings) {
    static char buses[256];
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    lone.cpus = cpus;
    *warnings = 0;
    for (lone.rank = 0; lone.rank < count; lone.rank++) {
        yk_plan *plan = NULL;
        size_t own = 0;
        assert_ok(yk_cpus_parse(masks[lone.rank], cpus));
        assert_ok(yk_plan_alone(machine, &lone, &plan, &own));
        const yk_rank_plan *rank = &plan->ranks[own];
        assert_int_equal(hwloc_bitmap_weight(rank->sites), 1);
        assert_true(hwloc_bitmap_isequal(rank->cpus, cpus));
        snprintf(buses + 3 * lone.rank, 4, "%.2s ",
                 machine->sites[hwloc_bitmap_first(rank->sites)].pci_address + 5);
        *warnings += yk_plan_advice(machine, rank) != NULL;
        yk_plan_destroy(plan);
    }
    hwloc_bitmap_free(cpus);
    return buses;
}

static void a_rank_alone_has_balance_or_locality_by_its_policy(void **state) {
    (void)state;
    static const char *const blocks[] = {"1-7",   "9-15",  "17-23", "25-31", "33-39",
                                         "41-47", "49-55", "57-63", "2"};
    static const char *const cyclic[] = {"0", "16", "32", "48", "8", "24", "40", "56"};
    yk_machine *machine = test_frontier();
    size_t warnings = 0;
    assert_string_equal(plan_each_alone(machine, blocks, (yk_lone_rank){.size = 8}, 8, &warnings),
                        "d1 d6 c9 ce d9 de c1 c6 ");
    assert_int_equal(warnings, 0);
    assert_string_equal(plan_each_alone(machine, blocks, (yk_lone_rank){0}, 9, &warnings),
                        "d1 d6 c9 ce d9 de c1 c6 d1 ");
    assert_string_equal(plan_each_alone(machine, cyclic, (yk_lone_rank){.size = 8}, 8, &warnings),
                        "d1 d6 c9 ce d9 de c1 c6 ");
    assert_int_equal(warnings, 6);
    assert_string_equal(
        plan_each_alone(machine, cyclic, (yk_lone_rank){.size = 8, .nearest = true}, 8, &warnings),
        "d1 c9 d9 c1 d6 ce de c6 ");
    assert_int_equal(warnings, 0);
    yk_machine_destroy(machine);
}

static void impossible_requests_are_refused(void **state) {
    (void)state;
    static const char *const lists[] = {"", "3-1", "1,,2", "0-", "a", "-1", "0-4000000000"};
    yk_machine *machine = test_frontier();
    yk_plan *plan = NULL;
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    for (size_t i = 0; i < YK_COUNT(lists); i++)
        assert_fails(yk_cpus_parse(lists[i], cpus), YOKE_ERROR_ARGUMENT, "not a list of CPUs");
    assert_ok(yk_cpus_parse("100", cpus));
    assert_fails(yk_plan_create(machine, &(yk_rank_state){.cpus = cpus}, 1, 0, &plan),
                 YOKE_ERROR_ARGUMENT, "none of rank 0's CPUs");
    assert_fails(yk_plan_create(machine, NULL, 1, 9, &plan), YOKE_ERROR_ARGUMENT, "only 8");
    assert_fails(yk_plan_create(machine, NULL, 5000, 0, &plan), YOKE_ERROR_LIMIT, "4096");
    hwloc_bitmap_free(cpus);
    yk_machine_destroy(machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pinned_ranks_get_the_gpu_of_their_cache_in_any_order),
        cmocka_unit_test(balance_comes_before_locality),
        cmocka_unit_test(unpinned_ranks_take_gpus_in_pci_order_whatever_the_driver_s),
        cmocka_unit_test(ranks_spread_over_cards_before_tiles),
        cmocka_unit_test(unpinned_ranks_keep_off_the_cores_of_pinned_ones),
        cmocka_unit_test(a_rank_alone_has_balance_or_locality_by_its_policy),
        cmocka_unit_test(impossible_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
