/* YOKE_TRACE. */
#include "node.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_of(const json_t *object, const char *key) {
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

/* The event of this phase and name that has `skip` others before it. */
static const json_t *find(const json_t *trace, const char *phase, const char *name, size_t skip) {
    for (size_t i = 0; i < json_array_size(trace); i++) {
        const json_t *event = json_array_get(trace, i);
        if (strcmp(text_of(event, "ph"), phase) == 0 && strcmp(text_of(event, "name"), name) == 0 &&
            skip-- == 0)
            return event;
    }
    fail_msg("no %s event named %s", phase, name);
    return NULL;
}

static const char *track_of(const json_t *trace, const json_t *event) {
    for (size_t i = 0;; i++) {
        const json_t *track = find(trace, "M", "thread_name", i);
        if (number_of(track, "tid") == number_of(event, "tid"))
            return text_of(json_object_get(track, "args"), "name");
    }
}

static void the_trace_shows_tracks_transfers_dependencies_and_reasons(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"count\": 2, \"item_ns\": 1000, \"launch_ns\": 0, \"peer\": {}}",
              &(yoke_options){.trace_file = "trace-%r.json", .local_rank = 3, .local_size = 4});
    yoke_buffer *buffer = node_words(sim.queue, 1000, 0);
    assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
    assert_ok(node_add(&sim, sim.queue, buffer, 1, OPTIONS(.device = sim.devices[1])));
    assert_ok(node_close(&sim));
    json_t *trace = json_load_file("trace-3.json", 0, NULL);
    unlink("trace-3.json");
    assert_non_null(trace);

    const json_t *first = find(trace, "X", "add", 0);
    const json_t *second = find(trace, "X", "add", 1);
    const json_t *moved = find(trace, "X", "transfer", 1);
    assert_string_equal(track_of(trace, first), "sim:0");
    assert_string_equal(track_of(trace, second), "sim:1");
    assert_string_equal(track_of(trace, moved), "sim:1 in");
    assert_int_equal(number_of(first, "dur"), 1000);
    assert_true(number_of(second, "ts") > number_of(first, "ts") + 1000);
    assert_int_equal(number_of(json_object_get(moved, "args"), "bytes"), 4000);
    const json_t *details = json_object_get(first, "args");
    assert_string_equal(text_of(details, "why_there"), "the earliest predicted finish");
    assert_int_equal(json_array_size(json_object_get(details, "group")), 3);
    assert_string_not_equal(text_of(details, "why_group"), "");
    const json_t *after = json_object_get(json_object_get(moved, "args"), "after");
    assert_true(json_equal(json_array_get(after, 0), json_object_get(details, "id")));
    assert_true(number_of(find(trace, "s", "after", 0), "id") ==
                number_of(find(trace, "f", "after", 0), "id"));
    json_decref(trace);
}

static void a_trace_that_cannot_be_written_is_an_error(void **state) {
    (void)state;
    yoke_runtime *runtime = NULL;
    yoke_options options = {sizeof options, .trace_file = "no/such/folder/trace.json"};
    assert_fails(yoke_open(&options, &runtime), YOKE_ERROR_FILE, "no/such/folder/trace.json");
    options.trace_file = "/dev/full";
    assert_ok(yoke_open(&options, &runtime));
    assert_fails(yoke_close(runtime), YOKE_ERROR_FILE, "incomplete");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_trace_shows_tracks_transfers_dependencies_and_reasons),
        cmocka_unit_test(a_trace_that_cannot_be_written_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
