/* Sim devices: their file, their clock and their faults. */
#include "core/base/file.h"
#include "core/device/device.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <unistd.h>

static char path[] = "/tmp/yoke-sim-XXXXXX";
static yoke_runtime *runtime;
static yoke_device *devices[8];
static size_t device_count;

static int close_runtime(void **state) {
    (void)state;
    yoke_close(runtime);
    runtime = NULL;
    return 0;
}

static yoke_status open_file(const char *file) {
    const yoke_options options = {.size = sizeof options, .sim_file = file};
    close_runtime(NULL);
    assert_ok(yoke_open(&options, &runtime));
    return yoke_select(runtime, "sim:*", devices, 8, &device_count);
}

/* The text has ' for ". */
static yoke_status open_text(const char *text) {
    char json[2048];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    assert_ok(yk_file_publish(path, json, strlen(json)));
    return open_file(path);
}

static yoke_status open_devices(const char *entries) {
    char text[2048];
    snprintf(text, sizeof text, "{'format': 1, 'devices': [%s]}", entries);
    return open_text(text);
}

static void the_examples_load_without_warnings(void **state) {
    static const struct {
        const char *name;
        size_t count;
    } examples[] = {{"eight_gpus", 8}, {"mixed_node", 3}};
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        char file[4096];
        snprintf(file, sizeof file, "%s/examples/sim/%s.json", getenv("YOKE_SOURCE_DIR"),
                 examples[i].name);
        assert_ok(open_file(file));
        assert_int_equal(device_count, examples[i].count);
        assert_int_equal(yoke_device_get_properties(devices[0])->warning_count, 0);
    }
}

static void properties_come_from_the_file_however_it_was_saved(void **state) {
    (void)state;
    assert_ok(open_text(
        "\xEF\xBB\xBF{'devices': [\r\n{'name': 'T\xC3\xBCv', 'count': 2, 'memory': '2 MiB',"
        "'type': 'accelerator', 'fp64': false, 'partition': 4, 'uuid': "
        "'0123456789ABCDEF0123456789abcdef',"
        " 'itemns': 3,\r\n"
        "'pci_address': ['0000:01:00.0', '10000:C1:00.0']}], 'format': 1}"));
    const yoke_device_properties *second = yoke_device_get_properties(devices[1]);
    assert_string_equal(second->name, "T\xC3\xBCv");
    assert_int_equal(second->global_mem_size, 2 << 20);
    assert_int_equal(second->type, YOKE_DEVICE_ACCELERATOR);
    assert_false(second->fp64);
    assert_int_equal(second->partition, 5);
    assert_string_equal(second->pci_address, "10000:c1:00.0");
    assert_string_equal(second->uuid, "01234567-89ab-cdef-0123-456789abcdef");
    assert_int_equal(second->warning_count, 1);
    assert_contains(second->warnings[0].message, "itemns");
}

static void a_mistake_in_the_file_is_named(void **state) {
    static const char *const entries[][2] = {
        {"{}, {'item_ns': 'fast'}", "devices[1]: \"item_ns\""},
        {"{'item_ns': 0}", "item_ns"},
        {"{'memory': '3 parsecs'}", "memory"},
        {"{'count': 0}", "count"},
        {"{'count': 4000000000}", "at most 256"},
        {"{'type': 'fpga'}", "fpga"},
        {"{'link': {'latency_ns': -1}}", "in \"link\": \"latency_ns\""},
        {"{'kernel_item_ns': {'axpy': []}}", "axpy"},
        {"{'faults': 3}", "faults"},
        {"{'pci_address': 'slot 1'}", "pci_address"},
        {"{'uuid': '12-34'}", "uuid"},
        {"{'count': 2, 'uuid': []}", "uuid"},
        {"7", "must be an object"},
        {"{\n\n", "line 3"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        assert_true(open_devices(entries[i][0]));
        assert_contains(yoke_last_error(), entries[i][1]);
        assert_contains(yoke_last_error(), path);
    }
    assert_true(open_text("{'format': 2, 'devices': []}"));
    assert_contains(yoke_last_error(), "format");
    assert_true(open_text("{'devices': [{}]}"));
    assert_contains(yoke_last_error(), "format");
    assert_true(open_file("/no/such/node.json"));
    assert_contains(yoke_last_error(), "/no/such/node.json");
}

/* From here on the tests stand in for the scheduler. */
typedef struct rig {
    const yk_backend *sim;
    yk_context *context;
    yk_stream *streams[2];
    yk_module *module;
    yk_function *function;
    yk_memory memory;
    size_t items_run;
} rig;

static void count_items(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)arguments;
    *(size_t *)data += chunk->end[0] - chunk->begin[0];
}

static void rig_open(rig *made) {
    static char name[] = "slow";
    static const yk_signature signature = {.name = name};
    assert_ok(yk_device_open(devices[0]));
    *made = (rig){.sim = devices[0]->backend, .context = devices[0]->context};
    yk_function_image plain = {count_items, &made->items_run};
    const yk_image image = {
        .language = YOKE_LANGUAGE_FUNCTION, .bytes = &plain, .size = sizeof plain};
    yk_function_limits limits;
    assert_ok(made->sim->load(made->context, &image, &made->module));
    assert_ok(made->sim->function(made->module, &signature, &made->function, &limits));
    assert_ok(made->sim->stream_open(made->context, YK_STREAM_COMPUTE, NULL, &made->streams[0]));
    assert_ok(made->sim->stream_open(made->context, YK_STREAM_COPY, NULL, &made->streams[1]));
    assert_ok(made->sim->alloc(made->context, YK_MEMORY_BUFFER, 1000, &made->memory));
}

static void rig_close(const rig *used) {
    used->sim->stream_close(used->streams[0]);
    used->sim->stream_close(used->streams[1]);
    used->sim->unload(used->module);
    used->sim->free(used->context, used->memory);
}

static yoke_status launch(const rig *on, size_t items) {
    const yk_launch what = {.function = on->function, .dimensions = 1, .count = {items, 1, 1}};
    return on->sim->launch(on->streams[0], &what);
}

static yoke_status download(const rig *on, char to[1000]) {
    const yk_copy copy = {{{NULL, to, 0, YK_MEMORY_HOST}, NULL, 1000, 1000},
                          {on->memory, on->context, 1000, 1000},
                          {1000, 1, 1}};
    return on->sim->copy(on->streams[1], &copy);
}

static yk_mark *mark(const rig *on, int stream) {
    yk_mark *made = NULL;
    assert_ok(on->sim->mark(on->streams[stream], true, &made));
    return made;
}

static uint64_t due(const rig *on, int stream) {
    yk_mark *made = mark(on, stream);
    const uint64_t time = on->sim->due(made);
    on->sim->mark_release(made);
    return time;
}

static void time_is_charged_as_described_and_copies_overlap_kernels(void **state) {
    (void)state;
    assert_ok(open_devices("{'item_ns': 1, 'kernel_item_ns': {'slow': 7}, 'launch_ns': 50,"
                           "'link': {'gb_per_second': 10, 'latency_ns': 20}}"));
    rig on;
    rig_open(&on);
    char bytes[1000] = {0};
    runtime->virtual_ns = 1000;
    assert_ok(launch(&on, 100));
    assert_ok(download(&on, bytes));
    assert_int_equal(on.items_run, 100);
    assert_int_equal((unsigned char)bytes[999], 0xA5);
    assert_int_equal(due(&on, 1), 1000 + 20 + 100);

    yk_mark *launched = mark(&on, 0);
    assert_ok(on.sim->await(on.streams[1], launched));
    assert_ok(download(&on, bytes));
    assert_int_equal(due(&on, 1), 1000 + 50 + 700 + 20 + 100);
    for (uint64_t now = 1749; now <= 1750; now++) {
        bool complete = false;
        runtime->virtual_ns = now;
        assert_ok(on.sim->poll(launched, &complete));
        assert_int_equal(complete, now == 1750);
    }
    on.sim->mark_release(launched);
    rig_close(&on);
}

static void memory_runs_out_and_computing_can_be_skipped(void **state) {
    (void)state;
    assert_ok(open_text("{'format': 1, 'compute': false, 'devices': [{'memory': 1500}]}"));
    rig on;
    rig_open(&on);
    yk_memory more;
    assert_fails(on.sim->alloc(on.context, YK_MEMORY_DEVICE, 501, &more), YOKE_ERROR_OUT_OF_MEMORY,
                 "500 are free");
    assert_ok(on.sim->alloc(on.context, YK_MEMORY_PINNED, 5000, &more));
    on.sim->free(on.context, more);
    assert_ok(launch(&on, 100));
    assert_int_equal(on.items_run, 0);
    assert_int_equal(due(&on, 0), 3100);
    rig_close(&on);
}

static void a_lost_device_shows_only_at_the_next_poll(void **state) {
    (void)state;
    assert_ok(open_devices("{'faults': {'lost_at_launch': 2}}"));
    rig on;
    rig_open(&on);
    assert_ok(launch(&on, 1));
    yk_mark *before = mark(&on, 0);
    assert_ok(launch(&on, 10));
    assert_ok(launch(&on, 100));
    yk_mark *after = mark(&on, 0);
    assert_int_equal(on.items_run, 1);
    bool complete = false;
    runtime->virtual_ns = on.sim->due(after);
    assert_ok(on.sim->poll(before, &complete));
    assert_fails(on.sim->poll(after, &complete), YOKE_ERROR_DEVICE_LOST, "lost_at_launch");
    assert_fails(launch(&on, 1), YOKE_ERROR_DEVICE_LOST, "lost_at_launch");
    on.sim->mark_release(before);
    on.sim->mark_release(after);
    rig_close(&on);
}

static void a_fault_can_fail_the_call_itself(void **state) {
    (void)state;
    assert_ok(open_devices("{'faults': {'lost_at_copy': 2, 'at_once': true}}"));
    rig on;
    rig_open(&on);
    char bytes[1000];
    assert_ok(download(&on, bytes));
    assert_fails(download(&on, bytes), YOKE_ERROR_DEVICE_LOST, "lost_at_copy");
    rig_close(&on);
}

static void peers_are_the_devices_of_one_group(void **state) {
    (void)state;
    assert_ok(open_devices("{'count': 2, 'peer': {}}, {'peer': {'group': 'b'}}, {}"));
    for (size_t i = 0; i < 4; i++) {
        assert_ok(yk_device_open(devices[i]));
        if (i)
            assert_int_equal(devices[0]->backend->peer(devices[0]->context, devices[i]->context),
                             i == 1);
    }
}

#define TEST(name) cmocka_unit_test_teardown(name, close_runtime)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_examples_load_without_warnings),
        TEST(properties_come_from_the_file_however_it_was_saved),
        TEST(a_mistake_in_the_file_is_named),
        TEST(time_is_charged_as_described_and_copies_overlap_kernels),
        TEST(memory_runs_out_and_computing_can_be_skipped),
        TEST(a_lost_device_shows_only_at_the_next_poll),
        TEST(a_fault_can_fail_the_call_itself),
        TEST(peers_are_the_devices_of_one_group),
    };
    const int file = mkstemp(path);
    if (file < 0)
        return 1;
    close(file);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
