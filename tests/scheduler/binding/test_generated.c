/* Properties of the planner on seeded random machines, against exhaustive search. */
#include "core/base/error.h"
#include "tests/scheduler/binding/machines.h"

#include <stdlib.h>

enum { MOST_RANKS = 48 };

static hwloc_const_cpuset_t random_cpus(const yk_machine *machine, uint64_t *seed, size_t kinds) {
    static const hwloc_obj_type_t types[] = {HWLOC_OBJ_L3CACHE, HWLOC_OBJ_NUMANODE,
                                             HWLOC_OBJ_PACKAGE, HWLOC_OBJ_CORE, HWLOC_OBJ_PU};
    const hwloc_obj_type_t type = types[test_between(seed, 0, kinds - 1)];
    const size_t count = (size_t)hwloc_get_nbobjs_by_type(machine->topology, type);
    return hwloc_get_obj_by_type(machine->topology, type,
                                 (unsigned)test_between(seed, 0, count - 1))
        ->cpuset;
}

/* Its GPUs hang anywhere, and neither their PCI order nor the driver's follows the CPUs. */
static yk_machine *random_machine(uint64_t *seed, size_t most_gpus) {
    char text[128];
    size_t counts[5];
    for (size_t i = 0; i < YK_COUNT(counts); i++)
        counts[i] = test_between(seed, 1, i % 3 ? 2 : 3);
    snprintf(text, sizeof text, "package:%zu numa:%zu l3:%zu core:%zu pu:%zu", counts[0], counts[1],
             counts[2], counts[3], counts[4]);
    yk_machine *machine = test_machine(text);
    for (size_t left = test_between(seed, 1, most_gpus); left > 0; left--) {
        hwloc_bitmap_list_snprintf(text, sizeof text, random_cpus(machine, seed, 3));
        test_add_gpu(machine, (unsigned)(test_between(seed, 0, 15) * 16 + left), -1, text);
    }
    return machine;
}

static void pin_randomly(const yk_machine *machine, uint64_t *seed, yk_rank_state *ranks,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        ranks[i] = (yk_rank_state){.cpus = random_cpus(machine, seed, 5), .pinned = true};
}

static test_score score_of_plan(const yk_machine *machine, const yk_plan *plan, bool by_rank) {
    int64_t loads[TEST_SMALL] = {0};
    test_score total = {0, 0};
    for (size_t rank = 0; rank < plan->rank_count; rank++) {
        YK_EACH_BIT(site, plan->ranks[rank].sites) {
            total.squares += 2 * loads[by_rank ? rank : (size_t)site]++ + 1;
            total.distance += yk_locality_cost(&machine->sites[site], plan->ranks[rank].cpus);
        }
    }
    return total;
}

static void assert_optimal(const yk_machine *machine, const yk_rank_state *ranks, size_t count,
                           size_t per_rank) {
    /* With devices to spare, each device chooses a rank; otherwise each rank a device. */
    const bool spare = per_rank == 0 && count < machine->site_count;
    int64_t cost[TEST_SMALL][TEST_SMALL] = {{0}};
    for (size_t rank = 0; rank < count; rank++) {
        for (unsigned site = 0; site < machine->site_count; site++) {
            const bool hidden =
                ranks[rank].visible && !hwloc_bitmap_isset(ranks[rank].visible, site);
            *(spare ? &cost[site][rank] : &cost[rank][site]) =
                hidden ? -1 : yk_locality_cost(&machine->sites[site], ranks[rank].cpus);
        }
    }
    yk_plan *plan = NULL;
    assert_ok(yk_plan_create(machine, ranks, count, per_rank, &plan));
    const test_score planned = score_of_plan(machine, plan, spare);
    const test_score best = spare ? test_search(cost, machine->site_count, count)
                                  : test_search(cost, count, machine->site_count);
    assert_int_equal(planned.squares, best.squares);
    assert_int_equal(planned.distance, best.distance);
    for (size_t rank = 0; rank < count && ranks[rank].visible; rank++)
        assert_true(hwloc_bitmap_isincluded(plan->ranks[rank].sites, ranks[rank].visible));
    yk_plan_destroy(plan);
}

static void pinned_ranks_get_the_best_locality_of_any_balanced_plan(void **state) {
    (void)state;
    for (uint64_t trial = 0, seed = 1; trial < 400; trial++) {
        yk_machine *machine = random_machine(&seed, TEST_SMALL);
        yk_rank_state ranks[TEST_SMALL];
        const size_t count = test_between(&seed, 1, TEST_SMALL);
        pin_randomly(machine, &seed, ranks, count);
        assert_optimal(machine, ranks, count, trial % 2);
        yk_machine_destroy(machine);
    }
}

static void ranks_that_see_different_gpus_are_as_even_as_can_be(void **state) {
    (void)state;
    for (uint64_t trial = 0, seed = 2; trial < 300; trial++) {
        yk_machine *machine = random_machine(&seed, TEST_SMALL);
        yk_rank_state ranks[TEST_SMALL];
        hwloc_bitmap_t visible[TEST_SMALL];
        const size_t count = test_between(&seed, 1, TEST_SMALL);
        pin_randomly(machine, &seed, ranks, count);
        for (size_t i = 0; i < count; i++) {
            ranks[i].visible = visible[i] = hwloc_bitmap_alloc();
            hwloc_bitmap_from_ulong(visible[i],
                                    test_between(&seed, 1, (1U << machine->site_count) - 1));
        }
        assert_optimal(machine, ranks, count, 1);
        for (size_t i = 0; i < count; i++)
            hwloc_bitmap_free(visible[i]);
        yk_machine_destroy(machine);
    }
}

/* Given their GPUs, no other choice of distinct cores has more ranks on local ones. */
static void assert_most_are_local(const yk_machine *machine, const yk_plan *plan) {
    int64_t cost[TEST_SMALL][TEST_SMALL] = {{0}};
    int64_t far = 0;
    for (size_t rank = 0; rank < plan->rank_count; rank++) {
        const yk_site *site = &machine->sites[hwloc_bitmap_first(plan->ranks[rank].sites)];
        far += yk_site_distance(site, plan->ranks[rank].cpus) != YK_LOCAL;
        for (size_t core = 0; core < machine->core_count; core++)
            cost[rank][core] = yk_site_distance(site, machine->cores[core]->cpuset) != YK_LOCAL;
    }
    assert_int_equal(far, test_search(cost, plan->rank_count, machine->core_count).distance);
}

static void unpinned_ranks_get_local_cores_whenever_they_can(void **state) {
    (void)state;
    for (uint64_t trials = 0, seed = 3; trials < 200;) {
        yk_machine *machine = random_machine(&seed, TEST_SMALL);
        yk_plan *plan = NULL;
        if (machine->core_count <= TEST_SMALL) {
            assert_ok(yk_plan_create(machine, NULL, test_between(&seed, 1, machine->core_count), 1,
                                     &plan));
            assert_most_are_local(machine, plan);
            trials++;
        }
        yk_plan_destroy(plan);
        yk_machine_destroy(machine);
    }
}

static void every_plan_is_balanced_and_has_disjoint_cores(void **state) {
    (void)state;
    for (uint64_t trial = 0, seed = 4; trial < 600; trial++) {
        yk_machine *machine = random_machine(&seed, 12);
        yk_rank_state ranks[MOST_RANKS];
        const size_t count = test_between(&seed, 1, trial % 3 ? 12 : MOST_RANKS);
        const size_t per_rank = test_between(&seed, 0, YK_MIN(machine->site_count, 3));
        yk_plan *plan = NULL;
        pin_randomly(machine, &seed, ranks, count);
        assert_ok(yk_plan_create(machine, trial % 2 ? ranks : NULL, count, per_rank, &plan));
        test_check_plan(machine, plan, per_rank);
        yk_plan_destroy(plan);
        yk_machine_destroy(machine);
    }
}

static void pinned_ranks_that_plan_alone_are_balanced_whatever_their_masks(void **state) {
    (void)state;
    for (uint64_t trial = 0, seed = 5; trial < 100; trial++) {
        yk_machine *machine = random_machine(&seed, 8);
        const size_t count = test_between(&seed, 2, 16);
        yk_plan *joined = NULL;
        assert_ok(yk_plan_create(machine, NULL, count, 0, &joined));
        for (size_t rank = 0; rank < count; rank++) {
            const size_t core = test_between(&seed, 0, machine->core_count - 1);
            const yk_lone_rank lone = {
                .rank = rank, .size = count, .cpus = machine->cores[core]->cpuset};
            yk_plan *plan = NULL;
            size_t own = 0;
            assert_ok(yk_plan_alone(machine, &lone, &plan, &own));
            hwloc_bitmap_copy(joined->ranks[rank].sites, plan->ranks[own].sites);
            yk_plan_destroy(plan);
        }
        test_check_plan(machine, joined, 0);
        yk_plan_destroy(joined);
        yk_machine_destroy(machine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pinned_ranks_get_the_best_locality_of_any_balanced_plan),
        cmocka_unit_test(ranks_that_see_different_gpus_are_as_even_as_can_be),
        cmocka_unit_test(unpinned_ranks_get_local_cores_whenever_they_can),
        cmocka_unit_test(every_plan_is_balanced_and_has_disjoint_cores),
        cmocka_unit_test(pinned_ranks_that_plan_alone_are_balanced_whatever_their_masks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
