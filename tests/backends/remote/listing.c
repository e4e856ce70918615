/* Starting the command, and what its devices are to selectors and to binding. */
#include "backends/remote/command.h"
#include "backends/remote/messages.h"
#include "core/device/target.h"
#include "scheduler/binding/node.h"
#include "tests/backends/remote/fixture.h"

#include <stdlib.h>
#include <unistd.h>

#define CARD "\"pci_address\": \"0000:c1:00.0\", \"uuid\": \"5f3a0000-0000-0000-0000-000000000001\""

static yoke_status select_remote(void) {
    return yoke_select(runtime, "remote:0", NULL, 0, &(size_t){0});
}

static yoke_device *only_device(const char *selector) {
    yoke_device *device = NULL;
    size_t count = 0;
    assert_ok(yoke_select(runtime, selector, &device, 1, &count));
    assert_int_equal(count, 1);
    return device;
}

static void the_command_starts_only_when_its_devices_are_named(void **state) {
    (void)state;
    remove("server.pid");
    open_watched();
    const char *const others[] = {NULL, "all", "best", "cpu", "*:*", "!remote"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_string_equal(yoke_device_id(only_device(others[i])), "host:0");
    assert_ok(yoke_device_aliases(only_device("host"), NULL, 0, &(size_t){0}));
    assert_int_equal(access("server.pid", F_OK), -1);
    assert_string_equal(yoke_device_id(only_device("remote")), "remote:0");
    assert_int_equal(access("server.pid", F_OK), 0);
    assert_string_equal(yoke_device_id(only_device("all")), "host:0");
}

static void a_device_has_the_properties_and_warnings_of_its_node(void **state) {
    (void)state;
    open_simulated("{\"name\": \"Small\"}, {\"name\": \"Big\", \"memory\": \"16GiB\", "
                   "\"item_ns\": 0.01, \"colour\": 1, " CARD "}");
    yoke_device *device = only_device("remote:gpu[global_mem_size>=16GiB]");
    const yoke_device_properties *about = yoke_device_get_properties(device);
    const yoke_target *target = yoke_device_target(device);
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    assert_string_equal(yoke_device_id(device), "remote:0");
    assert_int_equal(about->backend, YOKE_BACKEND_REMOTE);
    assert_string_equal(about->name, "Big");
    assert_string_equal(about->pci_address, "0000:c1:00.0");
    assert_int_equal(about->warning_count, 1);
    assert_contains(about->warnings->message, "colour");
    assert_string_equal(yk_target_string(target, "host_name"), host);
    assert_string_equal(yk_target_string(target, "remote_id"), "sim:1");
    assert_false(about->pinned_pointers || about->shared_pointers);
    uint64_t free_bytes = 0;
    assert_ok(yoke_device_free_memory(device, &free_bytes));
    assert_int_equal(free_bytes, (uint64_t)16 << 30);
}

static void a_reference_names_a_remote_device(void **state) {
    (void)state;
    open_simulated("{\"count\": 2}");
    yoke_device_ref ref;
    yoke_device *device = NULL;
    char text[YOKE_DEVICE_REF_TEXT_SIZE];
    assert_ok(yoke_device_ref_parse("remote(1)", &ref));
    assert_ok(yoke_device_ref_find(runtime, ref, &device));
    assert_string_equal(yoke_device_id(device), "remote:1");
    assert_string_equal(yoke_device_ref_format(yoke_device_get_ref(device), text), "remote(1)");
    assert_false(yoke_device_ref_exists(runtime, (yoke_device_ref){YOKE_KIND_REMOTE, 2}));
}

static void a_card_at_the_same_address_there_is_not_this_nodes(void **state) {
    (void)state;
    setenv("YOKE_SIM", "sim.json", 1);
    open_simulated("{" CARD "}");
    unsetenv("YOKE_SIM");
    yoke_device *both[] = {only_device("sim:0"), only_device("remote:0")};
    size_t count = 1;
    assert_ok(yoke_device_aliases(both[1], NULL, 0, &count));
    assert_int_equal(count, 0);
    assert_false(yk_same_device(both[0], both[1]));
    yk_candidates candidates;
    assert_ok(yk_candidates_set(&candidates, both, 2));
    assert_int_equal(candidates.site_count, 1);
    assert_int_equal(candidates.sites[1], -1);
    assert_int_equal(yoke_select(runtime, "uuid:5f3a", NULL, 0, &count), YOKE_ERROR_NOT_FOUND);
}

static void assert_words(const char *command, const char *expected) {
    char **words = NULL;
    char joined[256] = "";
    assert_ok(yk_remote_command_split(command, &words));
    for (size_t i = 0; words[i]; i++)
        snprintf(joined + strlen(joined), sizeof joined - strlen(joined), "[%s]", words[i]);
    free((void *)words);
    assert_string_equal(joined, expected);
}

static void the_command_is_split_at_spaces_and_nothing_is_expanded(void **state) {
    (void)state;
    assert_words(" ssh\tnode  yoke serve\r\n", "[ssh][node][yoke][serve]");
    assert_words("a b c d e", "[a][b][c][d][e]");
    assert_words("ssh 'a  b' \"it's\" x\\ y '' \"\\\"\\n\"", "[ssh][a  b][it's][x y][][\"\\n]");
    assert_words("echo $HOME ~ * `id`;ls >f", "[echo][$HOME][~][*][`id`;ls][>f]");
    open_with("ssh 'node");
    assert_fails(select_remote(), YOKE_ERROR_ARGUMENT, "a quote that is not closed");
    open_with(" ");
    assert_fails(select_remote(), YOKE_ERROR_ARGUMENT, "the command is empty");
}

static void a_command_that_fails_is_quoted(void **state) {
    (void)state;
    assert_ok(yoke_open(NULL, &runtime));
    assert_fails(select_remote(), YOKE_ERROR_NOT_FOUND, "YOKE_REMOTE is not set");
    open_with("./no-such-program");
    assert_fails(select_remote(), YOKE_ERROR_FILE, "cannot start ./no-such-program");
    open_with("sh -c 'echo node: Permission denied >&2; exit 255'");
    assert_fails(select_remote(), YOKE_ERROR_DEVICE_LOST,
                 "ended with status 255; it said: node: Permission denied");
    assert_fails(yoke_select(runtime, "remote;host", NULL, 0, &(size_t){0}), YOKE_ERROR_DEVICE_LOST,
                 "Permission denied");
    open_with("%s serve 'host[!fp64]'", yoke);
    assert_fails(select_remote(), YOKE_ERROR_DEVICE_LOST, "yoke serve: no device matches");
}

static void a_command_that_never_answers_is_given_up(void **state) {
    (void)state;
    setenv("YOKE_REMOTE_START_SECONDS", "1", 1);
    open_with("sh -c 'echo job 7 queued >&2; exec sleep 60'");
    const yoke_status status = select_remote();
    unsetenv("YOKE_REMOTE_START_SECONDS");
    assert_fails(status, YOKE_ERROR_DEVICE_LOST, "raise YOKE_REMOTE_START_SECONDS");
    assert_contains(yoke_last_error(), "job 7 queued");
}

static void a_banner_or_another_version_is_named(void **state) {
    (void)state;
    open_with("sh -c 'echo Welcome to the cluster; exec \"$0\" serve host' %s", yoke);
    assert_fails(select_remote(), YOKE_ERROR_FORMAT, "printed \"Welcome to the cluster\"");
    assert_contains(yoke_last_error(), "login banner");
    open_with("echo 'yoke serve 9.9.9 (protocol 7)'");
    assert_fails(select_remote(), YOKE_ERROR_FORMAT, "the server is Yoke 9.9.9 (protocol 7)");
    assert_contains(yoke_last_error(), "this is Yoke " YK_VERSION);
    open_with("printf 'yoke serve " YK_VERSION "\\r\\n'");
    assert_fails(select_remote(), YOKE_ERROR_FORMAT, "a terminal is in the way");
    char greeting[YK_GREETING_SIZE];
    yk_greeting(greeting);
    open_with("printf '%sDisk quota exceeded on /home'", greeting);
    assert_fails(select_remote(), YOKE_ERROR_FORMAT, "\"Disk quota exceeded on /home\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REMOTE_TEST(the_command_starts_only_when_its_devices_are_named),
        REMOTE_TEST(a_device_has_the_properties_and_warnings_of_its_node),
        REMOTE_TEST(a_reference_names_a_remote_device),
        REMOTE_TEST(a_card_at_the_same_address_there_is_not_this_nodes),
        REMOTE_TEST(the_command_is_split_at_spaces_and_nothing_is_expanded),
        REMOTE_TEST(a_command_that_fails_is_quoted),
        REMOTE_TEST(a_command_that_never_answers_is_given_up),
        REMOTE_TEST(a_banner_or_another_version_is_named),
    };
    setenv("YOKE_BACKENDS", "remote,sim", 1);
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
