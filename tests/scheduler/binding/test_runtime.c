/* Binding through the public API, on four simulated GPUs whose PCI order is sim:3 to sim:0. */
#include "tests/support/test.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static const yoke_bind_options all_sims = {.size = sizeof all_sims, .selector = "sim:*"};
static char warnings[2048];
static yoke_runtime *runtime;
static cpu_set_t first_mask;

static void hear(const char *code, const char *message, void *data) {
    (void)data;
    if (strcmp(code, "gpu_unreached") == 0)
        return; /* About this machine's real GPU, whose backend is switched off here. */
    snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s: %s\n", code,
             message);
}

static void reopen(yoke_options options) {
    options.size = sizeof options;
    options.on_warning = hear;
    if (!options.sim_file)
        options.sim_file = TEST_FOLDER "/../../mpi/four_gpus.json";
    assert_ok(yoke_close(runtime));
    assert_ok(yoke_open(&options, &runtime));
    warnings[0] = '\0';
}

static void set_number(const char *variable, int number) {
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    setenv(variable, text, 1);
}

static int start_afresh(void **state) {
    (void)state;
    clearenv();
    setenv("YOKE_BACKENDS", "host,sim", 1);
    return sched_setaffinity(0, sizeof first_mask, &first_mask);
}

/* The ordinals of the selector's devices, with h for the host. */
static const char *selected(const char *selector) {
    static char ordinals[9];
    yoke_device *devices[8];
    size_t count = 0;
    assert_ok(yoke_select(runtime, selector, devices, 8, &count));
    for (size_t i = 0; i < count; i++)
        ordinals[i] = yoke_device_id(devices[i])[yoke_device_id(devices[i])[0] == 'h' ? 0 : 4];
    ordinals[count] = '\0';
    return ordinals;
}

static void ranks_dealt_cyclically_over_nodes_use_every_gpu_once(void **state) {
    (void)state;
    int uses[4][4] = {{0}};
    setenv("YOKE_DEVICES", "sim:*", 1);
    setenv("SLURM_STEP_TASKS_PER_NODE", "4(x4)", 1);
    for (int rank = 0; rank < 16; rank++) {
        set_number("SLURM_PROCID", rank);
        set_number("SLURM_NODEID", rank % 4);
        set_number("SLURM_LOCALID", rank / 4);
        reopen((yoke_options){0});
        assert_int_equal(strlen(selected(NULL)), 1);
        assert_int_equal(uses[rank % 4][selected(NULL)[0] - '0']++, 0);
    }
}

static void a_share_is_several_gpus_and_the_host_is_every_rank_s(void **state) {
    (void)state;
    reopen((yoke_options){0});
    assert_string_equal(selected("rank:sim:0-3"), "0123");
    reopen((yoke_options){.local_rank = 1, .local_size = 2});
    assert_string_equal(selected("rank:sim:0-3;host"), "01h");
    assert_string_equal(selected("sim:0-3"), "0123");
    assert_string_equal(selected(NULL), "h");
    assert_string_equal(warnings, "");
}

static void an_explicit_rank_wins_and_warns_once_of_the_launcher(void **state) {
    (void)state;
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "0", 1);
    reopen((yoke_options){.local_rank = 2, .local_size = 4});
    assert_string_equal(selected("rank:sim:*"), "1");
    assert_string_equal(selected("rank:sim:*"), "1");
    assert_string_equal(warnings, "local_rank_disagrees: yoke_options.local_rank makes this local "
                                  "rank 2, but OMPI_COMM_WORLD_LOCAL_RANK says 0\n");
}

static void a_malformed_launcher_fails_only_what_needs_the_rank(void **state) {
    (void)state;
    size_t count = 0;
    setenv("MPI_LOCALRANKID", "first", 1);
    reopen((yoke_options){0});
    assert_string_equal(selected("sim:1"), "1");
    assert_fails(yoke_select(runtime, NULL, NULL, 0, &count), YOKE_ERROR_ARGUMENT,
                 "MPI_LOCALRANKID");
}

static void sharing_is_reported_and_refused_on_request(void **state) {
    (void)state;
    const yoke_binding *binding = NULL;
    size_t count = 0;
    reopen((yoke_options){.local_rank = 5, .local_size = 12});
    assert_ok(yoke_bind(runtime, &all_sims, &binding));
    assert_int_equal(binding->ranks_per_device, 3);
    assert_contains(binding->reason, "3 ranks share it");
    reopen((yoke_options){.flags = YOKE_RUNTIME_EXCLUSIVE, .local_rank = 0, .local_size = 5});
    assert_fails(yoke_select(runtime, "rank:sim:*", NULL, 0, &count), YOKE_ERROR_LIMIT,
                 "the node has 5 ranks, which see 4 GPUs");
    setenv("FLUX_TASK_LOCAL_ID", "4", 1);
    reopen((yoke_options){.flags = YOKE_RUNTIME_EXCLUSIVE});
    assert_fails(yoke_bind(runtime, &all_sims, &binding), YOKE_ERROR_LIMIT, "rank 4 would share");
}

static void a_rank_takes_its_one_visible_gpu_without_complaint(void **state) {
    (void)state;
    setenv("SLURM_LOCALID", "3", 1);
    reopen((yoke_options){0});
    assert_string_equal(selected("rank:sim:0"), "0");
    assert_string_equal(warnings, "");
}

static size_t count_variables(void) {
    size_t count = 0;
    while (environ[count])
        count++;
    return count;
}

static void binding_changes_no_variable_and_the_mask_only_when_asked(void **state) {
    (void)state;
    yoke_bind_options options = all_sims;
    const yoke_binding *binding = NULL;
    cpu_set_t mask;
    const size_t variables = count_variables();
    reopen((yoke_options){.local_rank = 0, .local_size = 4});
    assert_ok(yoke_bind(runtime, &options, &binding));
    assert_int_equal(sched_getaffinity(0, sizeof mask, &mask), 0);
    assert_true(CPU_EQUAL(&mask, &first_mask));
    assert_int_equal(count_variables(), variables);
    assert_string_equal(selected("sim:0-3"), "0123");
    if (binding->pinned || CPU_COUNT(&first_mask) < 2 || !strcmp(binding->cpus, "0-1"))
        skip_because("the test is pinned, or has one core");
    options.flags = YOKE_BIND_CPUS;
    for (int again = 0; again < 2; again++) {
        assert_ok(yoke_bind(runtime, &options, &binding));
        assert_int_equal(sched_getaffinity(0, sizeof mask, &mask), 0);
        assert_true(CPU_COUNT(&mask) < CPU_COUNT(&first_mask));
        assert_true(CPU_ISSET(strtoul(binding->cpus, NULL, 10), &mask));
        assert_false(binding->pinned);
    }
}

/* hwloc takes the file for this machine, and the process pins itself to CPU 0 of its first package.
 * The first GPU is on that package, and the second on the other. */
static void a_far_gpu_brings_a_warning_that_names_the_cure(void **state) {
    (void)state;
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(0, &mask);
    if (sched_setaffinity(0, sizeof mask, &mask))
        skip_because("this process may not run on CPU 0");
    setenv("HWLOC_XMLFILE", TEST_FOLDER "/memory_only_node.xml", 1);
    setenv("HWLOC_THISSYSTEM", "1", 1);
    const yoke_options second_of_two = {
        .local_rank = 1, .local_size = 2, .sim_file = TEST_FOLDER "/two_gpus.json"};
    reopen(second_of_two);
    assert_string_equal(selected("rank:sim:*"), "1");
    assert_contains(warnings, "device_not_local");
    assert_contains(warnings, "YOKE_BIND_POLICY=nearest");
    setenv("YOKE_BIND_POLICY", "nearest", 1);
    reopen(second_of_two);
    assert_string_equal(selected("rank:sim:*"), "0");
    assert_string_equal(warnings, "");
}

static void descriptions_bind_without_mpi_and_are_checked(void **state) {
    (void)state;
    const yoke_bind_options one = {.size = sizeof one, .selector = "sim:3"};
    const char *texts[2];
    const yoke_binding *binding = NULL;
    reopen((yoke_options){0});
    assert_ok(yoke_bind_describe(runtime, &all_sims, &texts[0]));
    assert_ok(yoke_bind_describe(runtime, &one, &texts[1]));
    assert_ok(yoke_bind_among(runtime, &all_sims, texts, 2, 0, &binding));
    assert_string_equal(selected("rank:sim:0-3"), "012");
    assert_fails(yoke_bind_among(runtime, &all_sims, texts, 2, 1, &binding), YOKE_ERROR_ARGUMENT,
                 "not this rank's own");
    assert_fails(yoke_bind_among(runtime, &all_sims, texts, 2, 2, &binding), YOKE_ERROR_ARGUMENT,
                 "below the count");
    texts[1] = "{\"format\":2}";
    assert_fails(yoke_bind_among(runtime, &all_sims, texts, 2, 0, &binding), YOKE_ERROR_FORMAT,
                 "local rank 1");
    assert_string_equal(selected("rank:sim:0-3"), "012");
}

#define CASE(name) cmocka_unit_test_setup(name, start_afresh)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(ranks_dealt_cyclically_over_nodes_use_every_gpu_once),
        CASE(a_share_is_several_gpus_and_the_host_is_every_rank_s),
        CASE(an_explicit_rank_wins_and_warns_once_of_the_launcher),
        CASE(a_malformed_launcher_fails_only_what_needs_the_rank),
        CASE(sharing_is_reported_and_refused_on_request),
        CASE(a_rank_takes_its_one_visible_gpu_without_complaint),
        CASE(binding_changes_no_variable_and_the_mask_only_when_asked),
        CASE(a_far_gpu_brings_a_warning_that_names_the_cure),
        CASE(descriptions_bind_without_mpi_and_are_checked),
    };
    if (getenv("CMOCKA_MESSAGE_OUTPUT")) /* The cases clear the environment. */
        cmocka_set_message_output(CM_OUTPUT_TAP);
    sched_getaffinity(0, sizeof first_mask, &first_mask);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return yoke_close(runtime) || failed;
}
