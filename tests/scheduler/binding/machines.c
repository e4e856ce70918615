#include "tests/scheduler/binding/machines.h"

#include "core/base/error.h"

#include <stdlib.h>

yk_machine *test_machine(const char *description) {
    static hwloc_topology_t keeper; /* Without one, hwloc loads its plug-ins for each machine. */
    if (!keeper)
        assert_int_equal(hwloc_topology_init(&keeper), 0);
    hwloc_topology_t topology = NULL;
    yk_machine *machine = NULL;
    assert_int_equal(hwloc_topology_init(&topology), 0);
    assert_int_equal(hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED), 0);
    assert_int_equal(hwloc_topology_set_synthetic(topology, description), 0);
    assert_int_equal(hwloc_topology_load(topology), 0);
    assert_ok(yk_machine_adopt(topology, &machine));
    return machine;
}

void test_add_gpu(yk_machine *machine, unsigned bus, int partition, const char *local_cpus) {
    char address[YK_ADDRESS_SIZE];
    snprintf(address, sizeof address, "0000:%02x:00.0", bus);
    assert_ok(yk_machine_add_site(machine, address, partition, local_cpus));
}

yk_machine *test_frontier(void) {
    static const unsigned buses[] = {0xd1, 0xd6, 0xc9, 0xce, 0xd9, 0xde, 0xc1, 0xc6};
    yk_machine *machine = test_machine("package:1 numa:4 l3:2 core:8 pu:1");
    for (unsigned i = 0; i < YK_COUNT(buses); i++) {
        char cpus[32];
        snprintf(cpus, sizeof cpus, "%u-%u", 8 * i, 8 * i + 7);
        test_add_gpu(machine, buses[i], -1, cpus);
    }
    return machine;
}

yk_plan *test_plan_pinned(const yk_machine *machine, const char *masks, size_t per_rank) {
    enum { MOST = 64 };
    yk_rank_state ranks[MOST] = {0};
    hwloc_cpuset_t sets[MOST];
    size_t count = 0;
    char *copy = strdup(masks);
    for (char *rest = copy, *list = NULL; (list = strsep(&rest, ";")); count++) {
        ranks[count].cpus = sets[count] = hwloc_bitmap_alloc();
        assert_ok(yk_cpus_parse(list, sets[count]));
        ranks[count].pinned = yk_machine_pins(machine, sets[count]);
    }
    yk_plan *plan = NULL;
    assert_ok(yk_plan_create(machine, ranks, count, per_rank, &plan));
    while (count > 0)
        hwloc_bitmap_free(sets[--count]);
    free(copy);
    return plan;
}

const char *test_buses(const yk_machine *machine, const yk_plan *plan, bool domains) {
    static char buses[4096];
    size_t length = 0;
    for (size_t i = 0; i < plan->rank_count; i++) {
        const char *separator = i ? " " : "";
        YK_EACH_BIT(site, plan->ranks[i].sites) {
            const char *address = machine->sites[site].pci_address;
            length += (size_t)snprintf(buses + length, sizeof buses - length, "%s%.*s", separator,
                                       domains ? 4 : 2, domains ? address : address + 5);
            separator = "+";
        }
    }
    buses[length] = '\0';
    return buses;
}

const char *test_cpus(const yk_rank_plan *rank) {
    static char list[1024];
    hwloc_bitmap_list_snprintf(list, sizeof list, rank->cpus);
    return list;
}

typedef struct spread {
    size_t least, most;
} spread;

static void include(spread *range, size_t value) {
    range->least = YK_MIN(range->least, value);
    range->most = YK_MAX(range->most, value);
}

static void check_balance(const yk_machine *machine, const yk_plan *plan, size_t per_rank) {
    spread loads = {SIZE_MAX, 0};
    spread shares = {SIZE_MAX, 0};
    for (size_t site = 0; site < machine->site_count; site++) {
        size_t load = 0;
        for (size_t i = 0; i < plan->rank_count; i++)
            load += hwloc_bitmap_isset(plan->ranks[i].sites, (unsigned)site) != 0;
        include(&loads, load);
    }
    for (size_t i = 0; i < plan->rank_count; i++)
        include(&shares, (size_t)hwloc_bitmap_weight(plan->ranks[i].sites));
    assert_true(loads.most <= loads.least + 1);
    if (per_rank) {
        assert_int_equal(shares.least, per_rank);
        assert_int_equal(shares.most, per_rank);
    } else {
        assert_true(loads.least >= 1 && shares.least >= 1 && shares.most <= shares.least + 1);
        assert_true(loads.most == 1 || shares.most == 1);
    }
}

static void check_cores(const yk_machine *machine, const yk_plan *plan) {
    spread loads = {SIZE_MAX, 0};
    for (size_t core = 0; core < machine->core_count; core++) {
        hwloc_const_cpuset_t threads = machine->cores[core]->cpuset;
        size_t load = 0;
        for (const yk_rank_plan *rank = plan->ranks; rank < plan->ranks + plan->rank_count;
             rank++) {
            if (rank->pinned || !hwloc_bitmap_intersects(rank->cpus, threads))
                continue;
            assert_true(hwloc_bitmap_isincluded(threads, rank->cpus));
            load++;
        }
        include(&loads, load);
    }
    if (plan->rank_count <= machine->core_count)
        assert_true(loads.most <= 1);
    else
        assert_true(loads.most <= loads.least + 1);
}

void test_check_plan(const yk_machine *machine, const yk_plan *plan, size_t per_rank) {
    if (machine->site_count)
        check_balance(machine, plan, per_rank);
    check_cores(machine, plan);
    for (size_t i = 0; i < plan->rank_count; i++) {
        char *reason = NULL;
        assert_false(hwloc_bitmap_iszero(plan->ranks[i].cpus));
        assert_true(hwloc_bitmap_isincluded(plan->ranks[i].cpus,
                                            hwloc_topology_get_topology_cpuset(machine->topology)));
        assert_ok(yk_plan_reason(machine, &plan->ranks[i], &reason));
        assert_contains(reason, "GPU");
        free(reason);
    }
}

size_t test_between(uint64_t *seed, size_t least, size_t most) {
    const size_t choices = most - least + 1;
    return least + test_random(seed) % YK_MAX(choices, 1);
}

static bool is_better(test_score a, test_score b) {
    return a.squares != b.squares ? a.squares < b.squares : a.distance < b.distance;
}

test_score test_search(int64_t cost[TEST_SMALL][TEST_SMALL], size_t choosers, size_t choices) {
    size_t picks[TEST_SMALL + 1] = {0};
    test_score best = {INT64_MAX, INT64_MAX};
    while (picks[choosers] == 0) {
        int64_t loads[TEST_SMALL] = {0};
        test_score total = {0, 0};
        bool allowed = true;
        for (size_t i = 0; i < choosers; i++) {
            allowed = allowed && cost[i][picks[i]] >= 0;
            total.squares += 2 * loads[picks[i]]++ + 1;
            total.distance += cost[i][picks[i]];
        }
        if (allowed && is_better(total, best))
            best = total;
        for (size_t i = 0; ++picks[i] == choices && i < choosers; i++)
            picks[i] = 0;
    }
    return best;
}
