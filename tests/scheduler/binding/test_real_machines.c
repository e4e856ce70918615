/* The planner against the mappings that computing centres publish: on machines generated here from
 * the published layouts, and on the real topologies, which belong to other projects and are not in
 * this one: see docs/binding.md. */
#include "core/base/error.h"
#include "tests/scheduler/binding/nodes.h"

#include <stdlib.h>
#include <unistd.h>

static yoke_status load(const char *name, yk_machine **machine) {
    char path[4096];
    const char *folder = getenv("YOKE_TEST_TOPOLOGIES");
    snprintf(path, sizeof path, "%s/%s.xml",
             folder ? folder : TEST_FOLDER "/../../../../shared/topologies", name);
    if (access(path, R_OK) != 0)
        skip_because("%s is missing", path);
    YK_TRY(yk_machine_load(path, machine));
    return yk_machine_add_gpus(*machine);
}

#define GPU(index, bus, id)                                                                        \
    { .holder = (index), .address = bus ":00.0", .kind = (id) }
#define SLINGSHOT(index, bus, name)                                                                \
    { (index), bus ":00.0", "0200 [17db:0501]", (name), TEST_INTERFACE, 31, 0 }

static const test_card frontier_cards[] = {
    GPU(0, "0000:d1", TEST_AMD),
    GPU(1, "0000:d6", TEST_AMD),
    GPU(2, "0000:c9", TEST_AMD),
    GPU(3, "0000:ce", TEST_AMD),
    GPU(4, "0000:d9", TEST_AMD),
    GPU(5, "0000:de", TEST_AMD),
    GPU(6, "0000:c1", TEST_AMD),
    GPU(7, "0000:c6", TEST_AMD),
    SLINGSHOT(0, "0000:d5", "hsi2"),
    SLINGSHOT(2, "0000:cd", "hsi1"),
    SLINGSHOT(4, "0000:dd", "hsi3"),
    SLINGSHOT(6, "0000:c5", "hsi0"),
    {0, "0000:d0:00.0", TEST_ETHERNET, "eno1", TEST_INTERFACE, 1, 0},
    {0}};
static const test_card summit_cards[] = {GPU(0, "0004:04", TEST_NVIDIA),
                                         GPU(0, "0004:05", TEST_NVIDIA),
                                         GPU(0, "0004:06", TEST_NVIDIA),
                                         GPU(1, "0035:03", TEST_NVIDIA),
                                         GPU(1, "0035:04", TEST_NVIDIA),
                                         GPU(1, "0035:05", TEST_NVIDIA),
                                         {0}};
static const test_card lassen_cards[] = {GPU(0, "0004:04", TEST_NVIDIA),
                                         GPU(0, "0004:05", TEST_NVIDIA),
                                         GPU(1, "0035:03", TEST_NVIDIA),
                                         GPU(1, "0035:04", TEST_NVIDIA),
                                         {0}};
static const test_card corona_cards[] = {GPU(1, "0000:13", TEST_AMD),
                                         GPU(2, "0000:23", TEST_AMD),
                                         GPU(5, "0000:53", TEST_AMD),
                                         GPU(7, "0000:73", TEST_AMD),
                                         {0}};

static const test_node frontier = {"package:1 numa:4 l3:2 core:8 pu:2(indexes=2*64:1*2)", "L3Cache",
                                   frontier_cards, NULL};
static const test_node summit = {"package:2 numa:1 core:22 pu:4", "Package", summit_cards, NULL};
static const test_node lassen = {"package:2 numa:1 core:20 pu:4", "Package", lassen_cards, NULL};
static const test_node corona = {"package:2 l3:4 [numa] core:6 pu:2(indexes=2*48:1*2)", "L3Cache",
                                 corona_cards, NULL};

/* A case's state says whether it is the run on the real file. */
static yk_machine *machine_for(void **state, const test_node *generated, const char *file) {
    yk_machine *machine = NULL;
    if (!*state)
        return test_node_machine(generated);
    assert_ok(load(file, &machine));
    return machine;
}

#define ON_BOTH(test)                                                                              \
    {#test, test, NULL, NULL, NULL}, {                                                             \
#test "_on_the_real_file", test, NULL, NULL, &real                                         \
    }

static void frontier_s_pinned_ranks_get_the_published_gpus(void **state) {
    yk_machine *machine = machine_for(state, &frontier, "tioga");
    yk_plan *plan = test_plan_pinned(machine, "1-7;9-15;17-23;25-31;33-39;41-47;49-55;57-63", 0);
    assert_string_equal(test_buses(machine, plan, false), "d1 d6 c9 ce d9 de c1 c6");
    assert_string_equal(plan->ranks[0].network, "hsi2"); /* Not the Ethernet card beside it. */
    assert_string_equal(plan->ranks[7].network, "hsi0");
    yk_plan_destroy(plan);
    plan = test_plan_pinned(machine,
                            "1-3;4-7;9-11;12-15;17-19;20-23;25-27;28-31;33-35;36-39;"
                            "41-43;44-47;49-51;52-55;57-59;60-63",
                            0);
    assert_string_equal(test_buses(machine, plan, false),
                        "d1 d1 d6 d6 c9 c9 ce ce d9 d9 de de c1 c1 c6 c6");
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void lumi_s_unpinned_ranks_get_the_published_cores(void **state) {
    static const char *const cores[] = {"48-55,112-119", "56-63,120-127", "16-23,80-87",
                                        "24-31,88-95",   "0-7,64-71",     "8-15,72-79",
                                        "32-39,96-103",  "40-47,104-111"};
    yk_machine *machine = machine_for(state, &frontier, "tioga");
    yk_plan *plan = NULL;
    assert_ok(yk_plan_create(machine, NULL, 8, 0, &plan));
    assert_string_equal(test_buses(machine, plan, false), "c1 c6 c9 ce d1 d6 d9 de");
    for (size_t i = 0; i < 8; i++)
        assert_string_equal(test_cpus(&plan->ranks[i]), cores[i]);
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void summit_s_ranks_get_one_gpu_each_on_their_socket(void **state) {
    yk_machine *machine = machine_for(state, &summit, "summit");
    yk_plan *plan = test_plan_pinned(machine, "0;4;8;88;92;96", 0);
    test_check_plan(machine, plan, 0);
    assert_string_equal(test_buses(machine, plan, true), "0004 0004 0004 0035 0035 0035");
    assert_string_equal(test_buses(machine, plan, false), "04 05 06 03 04 05");
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void lassen_s_forty_ranks_share_its_gpus_in_tens(void **state) {
    yk_machine *machine = machine_for(state, &lassen, "lassen");
    yk_plan *plan = NULL;
    assert_ok(yk_plan_create(machine, NULL, 40, 0, &plan));
    for (size_t i = 0; i < 40; i++) {
        assert_int_equal(hwloc_bitmap_first(plan->ranks[i].sites), i / 10);
        assert_int_equal(plan->ranks[i].sharers, 10);
        assert_int_equal(plan->ranks[i].distance, YK_LOCAL);
    }
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void corona_s_ranks_use_only_numa_nodes_with_a_gpu(void **state) {
    static const char *const cores[] = {"6-8,54-56",   "9-11,57-59",  "12-14,60-62", "15-17,63-65",
                                        "30-32,78-80", "33-35,81-83", "42-44,90-92", "45-47,93-95"};
    yk_machine *machine = machine_for(state, &corona, "corona");
    yk_plan *plan = NULL;
    assert_ok(yk_plan_create(machine, NULL, 8, 0, &plan));
    assert_string_equal(test_buses(machine, plan, false), "13 13 23 23 53 53 73 73");
    for (size_t i = 0; i < 8; i++)
        assert_string_equal(test_cpus(&plan->ranks[i]), cores[i]);
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void every_machine_has_its_gpus_and_a_plan_for_1_to_64_ranks(void **state) {
    (void)state;
    static const struct {
        const char *name;
        size_t gpus;
    } machines[] = {{"tioga", 8},         {"lassen", 4},          {"corona", 4},
                    {"quartz", 0},        {"summit", 6},          {"turin-no-plugins", 4},
                    {"tuolumne-tpx", 12}, {"intel-composite", 8}, {"intel-flat", 8}};
    for (size_t i = 0; i < YK_COUNT(machines); i++) {
        yk_machine *machine = NULL;
        assert_ok(load(machines[i].name, &machine));
        assert_int_equal(machine->site_count, machines[i].gpus);
        for (size_t ranks = 1; ranks <= 64; ranks++) {
            yk_plan *plan = NULL;
            assert_ok(yk_plan_create(machine, NULL, ranks, 0, &plan));
            test_check_plan(machine, plan, 0);
            yk_plan_destroy(plan);
        }
        yk_machine_destroy(machine);
    }
}

static void a_newer_xml_format_is_explained_or_read(void **state) {
    (void)state;
    yk_machine *machine = NULL;
    if (load("dgx2-format3", &machine))
        assert_contains(yoke_last_error(), "dgx2-format3.xml is in XML format 3.0");
    else
        assert_int_equal(machine->site_count, 16);
    yk_machine_destroy(machine);
}

int main(void) {
    static bool real = true;
    const struct CMUnitTest tests[] = {
        ON_BOTH(frontier_s_pinned_ranks_get_the_published_gpus),
        ON_BOTH(lumi_s_unpinned_ranks_get_the_published_cores),
        ON_BOTH(summit_s_ranks_get_one_gpu_each_on_their_socket),
        ON_BOTH(lassen_s_forty_ranks_share_its_gpus_in_tens),
        ON_BOTH(corona_s_ranks_use_only_numa_nodes_with_a_gpu),
        cmocka_unit_test(every_machine_has_its_gpus_and_a_plan_for_1_to_64_ranks),
        cmocka_unit_test(a_newer_xml_format_is_explained_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
