/* What is read from a topology file, and what is refused. */
#include "core/base/error.h"
#include "core/base/file.h"
#include "scheduler/binding/node.h"
#include "tests/scheduler/binding/nodes.h"

#include <stdlib.h>

#define CARDS(...) ((const test_card[]){__VA_ARGS__, {0}})

static const char two_packages[] = "package:2 numa:1 core:2 pu:1";

/* Replaces the first match, and frees the text. */
static char *replace(char *text, const char *old, const char *fresh) {
    const char *found = strstr(text, old);
    char *changed = NULL;
    assert_non_null(found);
    assert_true(
        asprintf(&changed, "%.*s%s%s", (int)(found - text), text, fresh, found + strlen(old)) > 0);
    free(text);
    return changed;
}

static size_t count_gpus(const char *kind, const char *child) {
    yk_machine *machine =
        test_node_machine(&(test_node){.cpus = two_packages,
                                       .holders = "Package",
                                       .cards = CARDS({.address = "0000:10:00.0",
                                                       .kind = kind,
                                                       .child = child,
                                                       .child_kind = TEST_COMPUTE})});
    const size_t count = machine->site_count;
    yk_machine_destroy(machine);
    return count;
}

static void a_display_adapter_is_no_gpu_whatever_hangs_under_it(void **state) {
    (void)state;
    static const char *const adapters[] = {
        "0300 [1a03:2000]", "0380 [1a03:2000]", "0300 [102b:0536]", "0300 [1002:515e]",
        "0300 [19e5:1711]", "0300 [1234:1111]", "1200 [8086:7d1d]", TEST_ETHERNET};
    static const char *const children[] = {NULL, "card0", "opencl0d0", "ze0", "cuda0"};
    for (size_t i = 0; i < YK_COUNT(adapters); i++) {
        for (size_t j = 0; j < YK_COUNT(children); j++)
            assert_int_equal(count_gpus(adapters[i], children[j]), 0);
    }
    assert_int_equal(count_gpus("0300 [10de:2684]", NULL), 1);
    assert_int_equal(count_gpus("1200 [1002:74a0]", NULL), 1);
    assert_int_equal(count_gpus("0b40 [1d94:55b7]", "rsmi0"), 1);
}

/* The cards of two ranks, whose GPUs are on the two packages. */
static const char *networks(const test_card *cards) {
    static char names[64];
    test_card all[8] = {{.holder = 0, .address = "0000:01:00.0", .kind = TEST_NVIDIA},
                        {.holder = 1, .address = "0000:81:00.0", .kind = TEST_NVIDIA}};
    for (size_t i = 0; cards[i].address; i++)
        all[2 + i] = cards[i];
    yk_machine *machine =
        test_node_machine(&(test_node){.cpus = two_packages, .holders = "Package", .cards = all});
    yk_plan *plan = NULL;
    assert_ok(yk_plan_create(machine, NULL, 2, 0, &plan));
    snprintf(names, sizeof names, "%s %s", plan->ranks[0].network, plan->ranks[1].network);
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
    return names;
}

static void a_slow_or_dead_port_is_no_rank_s_network_card(void **state) {
    (void)state;
    const test_card efa = {0, "0000:10:00.0", "0200 [1d0f:efa3]", "rdmap16s0", TEST_VERBS, 63, 0};
    const test_card fast = {0, "0000:11:00.0", TEST_INFINIBAND, "mlx5_0", TEST_VERBS, 63, 4};
    const test_card older = {1, "0000:90:00.0", TEST_INFINIBAND, "mlx5_1", TEST_VERBS, 31, 4};
    const test_card manager = {1, "0000:91:00.0", TEST_INFINIBAND, "mlx5_2", TEST_VERBS, 4, 4};
    const test_card dead = {1, "0000:92:00.0", TEST_INFINIBAND, "mlx5_3", TEST_VERBS, 63, 1};
    const test_card ethernet = {0, "0000:12:00.0", TEST_ETHERNET, "eth0", TEST_INTERFACE, 16, 0};
    const test_card gigabit = {1, "0000:93:00.0", TEST_ETHERNET, "eno1", TEST_INTERFACE, 1, 0};
    const test_card usb = {1, "0000:94:00.0", "0c03 [1022:148c]", "usb0", TEST_INTERFACE, 31, 0};
    assert_string_equal(networks(CARDS(efa, manager)), "rdmap16s0 rdmap16s0");
    assert_string_equal(networks(CARDS(fast, manager, dead)), "mlx5_0 mlx5_0");
    assert_string_equal(networks(CARDS(fast, older, efa)), "mlx5_0 mlx5_1");
    assert_string_equal(networks(CARDS(ethernet, gigabit, usb)), "eth0 eth0");
    assert_string_equal(networks(CARDS(ethernet, manager)), "mlx5_2 mlx5_2");
    assert_string_equal(networks(CARDS(ethernet, dead)), "mlx5_3 mlx5_3");
}

static void assert_host_nodes(char *text, const char *expected) {
    yk_machine *machine = NULL;
    yk_plan *plan = NULL;
    char *cpus = NULL;
    char *nodes = NULL;
    assert_ok(test_load_xml(text, &machine));
    assert_ok(yk_plan_create(machine, NULL, 1, 0, &plan));
    assert_ok(yk_node_lists(machine, plan->ranks[0].cpus, &cpus, &nodes));
    assert_string_equal(nodes, expected);
    free(cpus);
    free(nodes);
    free(text);
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
}

static void a_gpu_s_memory_is_not_the_host_s(void **state) {
    (void)state;
    const test_node node = {.cpus = "package:2 [numa] [numa] core:2 pu:1", .holders = "Package"};
    assert_host_nodes(test_node_xml(&node), "0,2");
    assert_host_nodes(
        replace(test_node_xml(&node), "\"NUMANode\"", "\"NUMANode\" subtype=\"GPUMemory\""), "1-2");
}

static void assert_refused(char *text, const char *words) {
    yk_machine *machine = NULL;
    assert_fails(test_load_xml(text, &machine), YOKE_ERROR_FORMAT, words);
    assert_null(machine);
    free(text);
}

#define SETS "cpuset=\"0xf\" complete_cpuset=\"0xf\" nodeset=\"0x1\" complete_nodeset=\"0x1\""

static void a_topology_without_cpus_is_refused_and_one_without_cores_is_planned(void **state) {
    (void)state;
    assert_refused(strdup("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">\n"
                          "<object type=\"Machine\" os_index=\"0\" " SETS
                          " allowed_cpuset=\"0xf\" allowed_nodeset=\"0x1\">\n"
                          "<object type=\"Package\" os_index=\"0\" " SETS ">\n"
                          "<object type=\"NUMANode\" os_index=\"0\" " SETS "/>\n"
                          "</object>\n</object>\n</topology>\n"),
                   "topology");
    yk_machine *machine =
        test_node_machine(&(test_node){.cpus = "package:2 pu:3", .holders = "Package"});
    assert_int_equal(machine->core_count, 6);
    yk_machine_destroy(machine);
}

static char *read_fixture(void) {
    char *text = NULL;
    size_t size = 0;
    assert_ok(yk_file_read(TEST_FOLDER "/memory_only_node.xml", 1 << 20, &text, &size));
    return text;
}

/* hwloc itself crashes on some of these. */
static void a_file_that_lacks_any_attribute_gives_a_plan_or_a_message(void **state) {
    (void)state;
    char *whole = read_fixture();
    size_t refusals = 0;
    for (const char *sign = strstr(whole, "<object"); (sign = strstr(sign + 1, "=\""));) {
        const char *start = memrchr(whole, ' ', (size_t)(sign - whole));
        char *text = NULL;
        yk_machine *machine = NULL;
        yk_plan *plan = NULL;
        assert_true(
            asprintf(&text, "%.*s%s", (int)(start - whole), whole, strchr(sign + 2, '"') + 1) > 0);
        if (test_load_xml(text, &machine) || yk_plan_create(machine, NULL, 3, 0, &plan)) {
            assert_contains(yoke_last_error(), "topology");
            refusals++;
        }
        yk_plan_destroy(plan);
        yk_machine_destroy(machine);
        free(text);
    }
    assert_true(refusals > 0);
    free(whole);
}

static void a_set_without_an_end_is_refused(void **state) {
    (void)state;
    char *text = replace(read_fixture(), " nodeset=\"0x7\" complete_nodeset=\"0x7\"",
                         " nodeset=\"0xf...f\" complete_nodeset=\"0xf...f\"");
    assert_refused(replace(text, "cpuset=\"0xf\" complete_cpuset=\"0xf\"",
                           "cpuset=\"0xf...f\" complete_cpuset=\"0xf...f\""),
                   "topology");
}

static void a_gpu_on_a_numa_node_without_cpus_gets_its_package_s(void **state) {
    (void)state;
    char *text = read_fixture();
    yk_machine *machine = NULL;
    yk_plan *plan = NULL;
    assert_ok(test_load_xml(text, &machine));
    assert_int_equal(machine->site_count, 2); /* Not the management adapter. */
    assert_ok(yk_plan_create(machine, NULL, 2, 0, &plan));
    test_check_plan(machine, plan, 0);
    assert_string_equal(test_buses(machine, plan, false), "10 90");
    assert_string_equal(test_cpus(&plan->ranks[0]), "2-3");
    assert_string_equal(test_cpus(&plan->ranks[1]), "0-1");
    assert_string_equal(plan->ranks[0].network, "mlx5_0"); /* Not the nearer Ethernet card. */
    yk_plan_destroy(plan);
    yk_machine_destroy(machine);
    free(text);
}

static void a_topology_saved_on_windows_loads(void **state) {
    (void)state;
    char *text = read_fixture();
    char saved[8192] = "\xEF\xBB\xBF";
    for (size_t from = 0, to = 3; text[from + 1]; saved[to++] = text[from++]) {
        if (text[from] == '\n')
            saved[to++] = '\r';
    }
    yk_machine *machine = NULL;
    assert_ok(test_load_xml(saved, &machine));
    assert_int_equal(yk_machine_count_gpus(machine), 2);
    yk_machine_destroy(machine);
    free(text);
}

static void an_unreadable_topology_is_named(void **state) {
    (void)state;
    char *text = read_fixture();
    yk_machine *machine = NULL;
    assert_fails(yk_machine_load("/no/such.xml", &machine), YOKE_ERROR_NOT_FOUND, "/no/such.xml");
    assert_fails(test_load_xml("", &machine), YOKE_ERROR_FORMAT, "yoke-topology-");
    strstr(text, "<topology version=")[19] = '9';
    assert_fails(test_load_xml(text, &machine), YOKE_ERROR_FORMAT, "XML format 9.0");
    strstr(text, "<topology version=")[19] = '2';
    text[strlen(text) / 2] = '\0';
    assert_fails(test_load_xml(text, &machine), YOKE_ERROR_FORMAT, "not XML that hwloc can load");
    assert_null(machine);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_display_adapter_is_no_gpu_whatever_hangs_under_it),
        cmocka_unit_test(a_slow_or_dead_port_is_no_rank_s_network_card),
        cmocka_unit_test(a_gpu_s_memory_is_not_the_host_s),
        cmocka_unit_test(a_topology_without_cpus_is_refused_and_one_without_cores_is_planned),
        cmocka_unit_test(a_file_that_lacks_any_attribute_gives_a_plan_or_a_message),
        cmocka_unit_test(a_set_without_an_end_is_refused),
        cmocka_unit_test(a_gpu_on_a_numa_node_without_cpus_gets_its_package_s),
        cmocka_unit_test(a_topology_saved_on_windows_loads),
        cmocka_unit_test(an_unreadable_topology_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
