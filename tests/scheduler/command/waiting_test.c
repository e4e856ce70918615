/* No count or size inside Yoke makes a valid program hang, and a wait that only the application can
 * end says so. */
#include "node.h"
#include "scheduler/scheduler.h"

#include <semaphore.h>

enum { MANY = YOKE_DEFAULT_DEPTH + 1000, WORDS = 1024 };

static void open_events_and_holds_are_unbounded(void **state) {
    (void)state;
    static yoke_event *events[MANY];
    static yoke_hold *holds[MANY];
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *buffer = node_words(sim.queue, MANY, 1);
    for (size_t i = 0; i < MANY; i++) {
        const yoke_argument word = yoke_part(yoke_updates(buffer), 4 * i, 4);
        assert_ok(yoke_event_create(sim.runtime, &events[i]));
        assert_ok(i % 2 ? yoke_acquire(sim.queue, word, NULL, &holds[i])
                        : yoke_acquire_async(sim.queue, word, NULL, NULL, &holds[i]));
    }
    for (size_t i = 0; i < MANY; i++) {
        for (bool ready = false; !ready;)
            assert_ok(yoke_hold_test(holds[i], &ready));
        ((uint32_t *)yoke_hold_pointer(holds[i]))[i]++;
        yoke_hold_release(holds[i]);
        assert_ok(yoke_event_complete(events[i], YOKE_SUCCESS));
    }
    assert_words(sim.queue, buffer, 2);
    assert_ok(node_close(&sim));
}

static void launches_and_replays_pile_up_behind_an_event(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"graphs\": true}", NULL);
    yoke_buffer *buffer = node_words(sim.queue, 1, 0);
    yoke_event *gate = NULL;
    yoke_recording *recording = NULL;
    assert_ok(yoke_event_create(sim.runtime, &gate));
    assert_ok(yoke_record_begin(sim.queue));
    for (size_t i = 0; i < MANY; i++)
        assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
    assert_ok(yoke_record_end(sim.queue, &recording));
    for (size_t i = 0; i < 3; i++)
        assert_ok(yoke_replay(recording, OPTIONS(.wait = &gate, .wait_count = 1)));
    for (size_t i = 0; i < MANY; i++)
        assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_words(sim.queue, buffer, 4 * MANY);
    assert_ok(node_close(&sim));
}

static yoke_status wait_for_the_caller(void *const *arguments, void *semaphore) {
    (void)arguments;
    return sem_wait(semaphore) ? YOKE_ERROR_TASK : YOKE_SUCCESS;
}

static void a_task_may_wait_for_a_caller_that_is_past_the_depth(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", &(yoke_options){.depth = 16});
    yoke_buffer *buffer = node_words(sim.queue, 1, 0);
    sem_t posted;
    sem_init(&posted, 0, 0);
    const yoke_argument argument = yoke_updates(buffer);
    assert_ok(yoke_host_task(sim.queue, wait_for_the_caller, &posted, &argument, 1, NULL));
    for (size_t i = 0; i < 20; i++)
        assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
    sem_post(&posted);
    assert_words(sim.queue, buffer, 20);
    assert_ok(node_close(&sim));
}

static void a_command_behind_an_event_leaves_the_memory_to_others(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"memory\": 4096}", NULL);
    yoke_buffer *gated = node_words(sim.queue, WORDS, 1);
    yoke_event *gate = NULL;
    assert_ok(yoke_event_create(sim.runtime, &gate));
    assert_ok(node_add(&sim, sim.queue, gated, 1, OPTIONS(.wait = &gate, .wait_count = 1)));
    yoke_buffer *loose = node_words(sim.queue, WORDS, 5);
    assert_ok(node_add(&sim, sim.queue, loose, 1, NULL));
    assert_words(sim.queue, loose, 6);
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_words(sim.queue, gated, 2);
    assert_ok(node_close(&sim));
}

static yoke_status add_to_word(const node *sim, yoke_buffer *buffer, size_t word,
                               const yoke_command_options *options) {
    return YOKE_LAUNCH_WITH(sim->queue, sim->add, options,
                            yoke_with_offset(yoke_range1(1), word, 0, 0), yoke_uint(1),
                            yoke_part(yoke_updates(buffer), 4 * word, 4));
}

static void a_wide_read_ties_no_tile_to_the_others(void **state) {
    (void)state;
    enum { TILES = 300 };
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *tiles = node_words(sim.queue, TILES, 0);
    yoke_buffer *sum = node_words(sim.queue, TILES, 0);
    yoke_event *gates[2];
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_event_create(sim.runtime, &gates[i]));
    for (size_t i = 0; i < TILES; i++)
        assert_ok(add_to_word(&sim, tiles, i, OPTIONS(.wait = &gates[i == 7], .wait_count = 1)));
    assert_ok(
        yoke_copy(sim.queue, yoke_in_buffer(sum, 0), yoke_in_buffer(tiles, 0), 4 * TILES, NULL));
    assert_ok(yoke_event_complete(gates[0], YOKE_SUCCESS));
    uint32_t word = 0;
    assert_ok(yoke_read(sim.queue, tiles, 4 * 8, &word, 4));
    assert_int_equal(word, 1);
    assert_ok(yoke_event_complete(gates[1], YOKE_SUCCESS));
    assert_words(sim.queue, sum, 1);
    assert_ok(node_close(&sim));
}

static void a_wait_names_what_only_the_application_can_end(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    sim.runtime->scheduler->explain_after_ns = 10000000;
    yoke_buffer *buffer = node_words(sim.queue, WORDS, 0);
    yoke_event *idle = NULL;
    yoke_hold *hold = NULL;
    assert_ok(yoke_event_create(sim.runtime, &idle));
    assert_ok(
        yoke_acquire_async(sim.queue, yoke_part(yoke_reads(buffer), 8, 16), NULL, NULL, &hold));
    assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
    assert_int_equal(yoke_queue_wait_for(sim.queue, 0.2), YOKE_ERROR_TIMEOUT);
    assert_int_equal(sim.warnings, 1);
    assert_contains(sim.warning, "a hold of bytes 8 to 24 (yoke_hold_release), a user event");
    yoke_hold_release(hold);
    assert_ok(yoke_event_complete(idle, YOKE_SUCCESS));
    assert_words(sim.queue, buffer, 1);
    assert_ok(node_close(&sim));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_events_and_holds_are_unbounded),
        cmocka_unit_test(launches_and_replays_pile_up_behind_an_event),
        cmocka_unit_test(a_task_may_wait_for_a_caller_that_is_past_the_depth),
        cmocka_unit_test(a_command_behind_an_event_leaves_the_memory_to_others),
        cmocka_unit_test(a_wide_read_ties_no_tile_to_the_others),
        cmocka_unit_test(a_wait_names_what_only_the_application_can_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
