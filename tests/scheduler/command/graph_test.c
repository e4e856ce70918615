/* graph_test [SELECTOR]: replays on a device whose driver has graphs. */
#include "node.h"

enum { WORDS = 256, STEPS = 5, WARM_UP = 50 };

static const char *selector;

typedef struct fixture {
    node gpu;
    yoke_queue *host;
    yoke_buffer *buffer;
    yoke_recording *recording;
    uint32_t expected;
    uint64_t graph_launches;
} fixture;

static uint64_t replay_once(fixture *with, uint32_t added) {
    assert_ok(yoke_replay(with->recording, NULL));
    assert_words(with->gpu.queue, with->buffer, with->expected += added);
    const uint64_t before = with->graph_launches;
    with->graph_launches = node_counter(&with->gpu, -1, YOKE_COUNTER_GRAPH_LAUNCHES);
    return with->graph_launches - before;
}

/* A change that the driver's graph cannot be updated for costs one replay step by step. */
static void replay_twice(fixture *with, uint32_t added, uint64_t updated_graphs) {
    const uint64_t first = replay_once(with, added);
    if (yoke_device_get_properties(with->gpu.devices[0])->backend != YOKE_BACKEND_HIP)
        assert_int_equal(first, updated_graphs);
    assert_int_equal(replay_once(with, added), 1);
}

static void record(fixture *made) {
    *made = (fixture){.expected = STEPS * WARM_UP};
    node *gpu = &made->gpu;
    assert_ok(
        yoke_open(&(yoke_options){sizeof(yoke_options), .tuning = YOKE_TUNING_OFF}, &gpu->runtime));
    if (yoke_select(gpu->runtime, selector, gpu->devices, 1, &gpu->count)) {
        yoke_close(gpu->runtime);
        skip_because("%s", yoke_last_error());
    }
    gpu->queue = node_queue(gpu, 0);
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(
        gpu->runtime, "kernel void add(uint v, global uint *w) { w[get_global_id(0)] += v; }", NULL,
        &program));
    assert_ok(yoke_kernel_create(program, "add", &gpu->add));
    assert_ok(yoke_queue_create(gpu->runtime, "host", NULL, &made->host));
    made->buffer = node_words(gpu->queue, WORDS, 0);
    assert_ok(yoke_record_begin(gpu->queue));
    for (int step = 0; step < STEPS; step++)
        assert_ok(node_add(gpu, gpu->queue, made->buffer, 1, NULL));
    assert_ok(yoke_record_end(gpu->queue, &made->recording));
    for (int i = 0; i < WARM_UP; i++)
        assert_ok(yoke_replay(made->recording, NULL));
    assert_words(gpu->queue, made->buffer, made->expected);
    made->graph_launches = node_counter(gpu, -1, YOKE_COUNTER_GRAPH_LAUNCHES);
}

static void a_change_leaves_replays_in_flight_alone(void **state) {
    (void)state;
    fixture with;
    record(&with);
    yoke_event *gate = NULL;
    assert_ok(yoke_event_create(with.gpu.runtime, &gate));
    for (uint32_t value = 10; value <= 30; value += 10) {
        assert_ok(yoke_recording_set_argument(with.recording, 2, 0, yoke_uint(value)));
        assert_ok(yoke_replay(with.recording, OPTIONS(.wait = &gate, .wait_count = 1)));
        with.expected += STEPS - 1 + value;
    }
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    replay_twice(&with, STEPS - 1 + 30, 4);
    assert_ok(yoke_close(with.gpu.runtime));
}

static void a_graph_follows_a_buffer_that_was_written_elsewhere_and_moved(void **state) {
    (void)state;
    fixture with;
    record(&with);
    with.expected = 1000;
    assert_ok(
        yoke_fill(with.host, yoke_in_buffer(with.buffer, 0), &with.expected, 4, WORDS * 4, NULL));
    replay_twice(&with, STEPS, 1);
    assert_ok(yoke_buffer_resize(with.buffer, 64 * WORDS * 4));
    assert_ok(yoke_replay(with.recording, NULL));
    assert_ok(yoke_buffer_resize(with.buffer, WORDS * 4));
    with.expected += STEPS;
    replay_twice(&with, STEPS, 2);
    assert_ok(yoke_close(with.gpu.runtime));
}

static void a_graph_follows_swapped_buffers_and_new_ranges(void **state) {
    (void)state;
    fixture with;
    record(&with);
    yoke_buffer *first = with.buffer;
    with.buffer = node_words(with.gpu.queue, 2 * (size_t)WORDS, with.expected = 7);
    assert_ok(yoke_recording_swap_buffers(with.recording, first, with.buffer));
    for (size_t step = 0; step < STEPS; step++)
        assert_ok(yoke_recording_set_range(with.recording, step, yoke_range1(2 * (size_t)WORDS)));
    replay_twice(&with, STEPS, 1);
    assert_words(with.gpu.queue, first, STEPS * WARM_UP);
    assert_ok(yoke_recording_set_range(with.recording, 0, yoke_range1(0)));
    replay_twice(&with, STEPS - 1, 0);
    assert_ok(yoke_close(with.gpu.runtime));
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_leaves_replays_in_flight_alone),
        cmocka_unit_test(a_graph_follows_a_buffer_that_was_written_elsewhere_and_moved),
        cmocka_unit_test(a_graph_follows_swapped_buffers_and_new_ranges)};
    selector = count > 1 ? words[1] : "cuda:*;hip:*";
    return cmocka_run_group_tests(tests, NULL, NULL);
}
