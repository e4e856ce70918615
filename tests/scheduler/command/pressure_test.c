/* More data than a device holds. */
#include "node.h"

enum { WORDS = 1024, SIZE = 4 * WORDS, BUFFERS = 10 };

static const char small_device[] = "{\"memory\": 12288}"; /* Three buffers. */

static void a_working_set_larger_than_the_device_completes(void **state) {
    (void)state;
    node sim;
    node_open(&sim, small_device, NULL);
    yoke_buffer *buffers[BUFFERS];
    for (uint32_t i = 0; i < BUFFERS; i++)
        buffers[i] = node_words(sim.queue, WORDS, i);
    for (size_t i = 0; i < 5 * (size_t)BUFFERS; i++)
        assert_ok(node_add(&sim, sim.queue, buffers[i % BUFFERS], 1, NULL));
    for (uint32_t i = 0; i < BUFFERS; i++)
        assert_words(sim.queue, buffers[i], i + 5);
    assert_true(node_counter(&sim, 0, YOKE_COUNTER_EVICTIONS) > 0);
    assert_int_equal(node_counter(&sim, 0, YOKE_COUNTER_MEMORY_PEAK), 3 * SIZE);
    assert_ok(node_close(&sim));
}

static void the_buffer_in_constant_use_is_not_evicted(void **state) {
    (void)state;
    node sim;
    node_open(&sim, small_device, NULL);
    yoke_buffer *hot = node_words(sim.queue, WORDS, 0);
    for (uint32_t i = 0; i < BUFFERS; i++) {
        node_words(sim.queue, WORDS, i);
        assert_ok(node_add(&sim, sim.queue, hot, 1, NULL));
        assert_ok(yoke_queue_wait(sim.queue));
    }
    assert_int_equal(node_counter(&sim, 0, YOKE_COUNTER_BYTES_IN), (BUFFERS + 1) * SIZE);
    assert_words(sim.queue, hot, BUFFERS);
    assert_ok(node_close(&sim));
}

static void a_limit_is_kept_and_a_command_beyond_it_is_refused(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    assert_ok(yoke_device_set_memory_limit(sim.devices[0], SIZE));
    yoke_buffer *from = node_words(sim.queue, WORDS, 1);
    yoke_buffer *to = node_words(sim.queue, WORDS, 2);
    assert_ok(yoke_queue_wait(sim.queue));
    assert_fails(YOKE_LAUNCH(sim.queue, sim.blur, yoke_with_offset(yoke_range1(9), 1, 0, 0),
                             yoke_reads(from), yoke_updates(to)),
                 YOKE_ERROR_LIMIT, "take 8192 bytes, and sim:0 has 4096");
    assert_words(sim.queue, from, 1);
    assert_words(sim.queue, to, 2);
    assert_int_equal(node_counter(&sim, 0, YOKE_COUNTER_MEMORY_PEAK), SIZE);
    assert_ok(node_close(&sim));
}

static void eviction_can_be_made_an_error(void **state) {
    (void)state;
    node sim;
    node_open(&sim, small_device, &(yoke_options){.flags = YOKE_RUNTIME_NO_EVICTION});
    yoke_buffer *first = node_words(sim.queue, WORDS, 1);
    node_words(sim.queue, 2 * (size_t)WORDS, 1);
    yoke_buffer *more = NULL;
    assert_ok(yoke_buffer_create(sim.runtime, SIZE, &more));
    assert_fails(node_add(&sim, sim.queue, more, 5, NULL), YOKE_ERROR_OUT_OF_MEMORY,
                 "eviction is switched off: cannot allocate 4096 bytes on sim:0");
    yoke_buffer_release(first);
    assert_ok(node_add(&sim, sim.queue, more, 5, NULL));
    assert_words(sim.queue, more, 5);
    assert_ok(node_close(&sim));
}

static void a_pointer_evicts_buffers_but_a_held_buffer_stays(void **state) {
    (void)state;
    node sim;
    node_open(&sim, small_device, NULL);
    yoke_buffer *held = node_words(sim.queue, WORDS, 1);
    yoke_buffer *loose = node_words(sim.queue, WORDS, 2);
    yoke_hold *hold = NULL;
    assert_ok(yoke_acquire(sim.queue, yoke_updates(held), sim.devices[0], &hold));
    void *pointer = NULL;
    assert_fails(yoke_malloc(sim.devices[0], YOKE_POINTER_DEVICE, 3 * (size_t)SIZE, &pointer),
                 YOKE_ERROR_OUT_OF_MEMORY, "cannot allocate 12288 bytes on sim:0");
    assert_ok(yoke_malloc(sim.devices[0], YOKE_POINTER_DEVICE, 2 * (size_t)SIZE, &pointer));
    assert_ok(YOKE_LAUNCH(sim.queue, sim.add, yoke_range1(WORDS), yoke_uint(4),
                          yoke_pointer(yoke_hold_pointer(hold))));
    yoke_hold_release(hold);
    assert_words(sim.queue, held, 5);
    assert_words(sim.queue, loose, 2);
    assert_ok(node_close(&sim));
}

static void room_is_not_awaited_from_what_waits_for_the_application(void **state) {
    (void)state;
    for (int held = 0; held < 2; held++) {
        node sim;
        node_open(&sim, small_device, NULL);
        yoke_buffer *stuck = node_words(sim.queue, WORDS, 0);
        yoke_buffer *idle = node_words(sim.queue, 2 * (size_t)WORDS, 1);
        assert_ok(yoke_queue_wait(sim.queue));
        yoke_hold *hold = NULL;
        yoke_event *gate = NULL;
        assert_ok(yoke_event_create(sim.runtime, &gate));
        assert_ok(
            held ? yoke_acquire(sim.queue, yoke_updates(stuck), sim.devices[0], &hold)
                 : node_add(&sim, sim.queue, stuck, 1, OPTIONS(.wait = &gate, .wait_count = 1)));
        yoke_buffer_release(stuck);
        yoke_buffer *more = NULL;
        yoke_event *added = NULL;
        assert_ok(yoke_buffer_create(sim.runtime, SIZE, &more));
        assert_ok(node_add(&sim, sim.queue, more, 5, OPTIONS(.event = &added)));
        assert_ok(yoke_event_wait_for(added, 30));
        yoke_hold_release(hold);
        assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
        assert_words(sim.queue, more, 5);
        assert_words(sim.queue, idle, 1);
        assert_ok(node_close(&sim));
    }
}

static void a_buffer_grows_although_old_and_new_do_not_fit_together(void **state) {
    (void)state;
    node sim;
    node_open(&sim, small_device, NULL);
    yoke_buffer *buffer = node_words(sim.queue, 2 * (size_t)WORDS, 0);
    assert_ok(yoke_buffer_resize(buffer, 3 * (size_t)SIZE));
    assert_ok(node_add(&sim, sim.queue, buffer, 3, NULL));
    assert_words(sim.queue, buffer, 3);
    assert_ok(node_close(&sim));
}

static void short_lived_buffers_share_one_block_without_waiting(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    const double start = yoke_time(sim.runtime);
    for (int i = 0; i < 100; i++) {
        yoke_buffer *scratch = node_words(sim.queue, WORDS, 0);
        assert_ok(node_add(&sim, sim.queue, scratch, 1, NULL));
        yoke_buffer_release(scratch);
    }
    assert_true(yoke_time(sim.runtime) == start);
    assert_int_equal(node_counter(&sim, 0, YOKE_COUNTER_DRIVER_ALLOCATIONS), 1);
    assert_ok(node_close(&sim));
}

static void a_launch_goes_to_the_device_that_can_hold_it(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"memory\": 1024, \"item_ns\": 1}, {\"item_ns\": 1000}", NULL);
    yoke_buffer *buffer = node_words(sim.queue, WORDS, 1);
    assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
    assert_words(sim.queue, buffer, 2);
    assert_int_equal(node_counter(&sim, 1, YOKE_COUNTER_LAUNCHES), 1);
    assert_ok(node_close(&sim));
}

static void a_guarded_launch_runs_on_a_device_with_no_byte_left(void **state) {
    (void)state;
    node sim;
    node_open(&sim, small_device, &(yoke_options){.flags = YOKE_RUNTIME_CHECK});
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(
        sim.runtime, "kernel void add(uint v, global uint *w) { w[get_global_id(0) + w[0]] += v; }",
        NULL, &program));
    assert_ok(yoke_kernel_create(program, "add", &sim.add));
    yoke_buffer *zeros = node_words(sim.queue, 3 * (size_t)WORDS, 0);
    assert_ok(node_add(&sim, sim.queue, zeros, 0, NULL));
    assert_words(sim.queue, zeros, 0);
    assert_ok(node_add(&sim, sim.queue, node_words(sim.queue, 3 * (size_t)WORDS, 1), 0, NULL));
    assert_fails(yoke_queue_wait(sim.queue), YOKE_ERROR_CHECK, "index 3072");
    assert_ok(node_close(&sim));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_working_set_larger_than_the_device_completes),
        cmocka_unit_test(the_buffer_in_constant_use_is_not_evicted),
        cmocka_unit_test(a_limit_is_kept_and_a_command_beyond_it_is_refused),
        cmocka_unit_test(eviction_can_be_made_an_error),
        cmocka_unit_test(a_pointer_evicts_buffers_but_a_held_buffer_stays),
        cmocka_unit_test(room_is_not_awaited_from_what_waits_for_the_application),
        cmocka_unit_test(a_buffer_grows_although_old_and_new_do_not_fit_together),
        cmocka_unit_test(a_guarded_launch_runs_on_a_device_with_no_byte_left),
        cmocka_unit_test(short_lived_buffers_share_one_block_without_waiting),
        cmocka_unit_test(a_launch_goes_to_the_device_that_can_hold_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
