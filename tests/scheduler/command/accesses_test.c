/* yoke_uses, and declarations that a kernel's facts confirm, contradict or cannot judge. */
#include "node.h"

enum { WORDS = 100000, SIZE = 4 * WORDS, STEPS = 12 };

static const char four[] = "{\"count\": 4, \"item_ns\": 100, \"peer\": {}}";

static const char source[] =
    "#define I get_global_id(0)\n"
    "kernel void set(global uint *x) { x[I] = 5; }\n"
    "kernel void set_some(global const uint *a, global uint *x) { if (a[I] != 7) x[I] = 5; }\n"
    "kernel void ring(global const uint *a, global uint *b) {\n"
    "    b[I] = a[(I + 1) % get_global_size(0)];\n"
    "}\n"
    "kernel void next(global const uint *a, global uint *b) { b[I] = a[I + 1]; }\n"
    "kernel void gather(global const int *by, global const uint *a, global uint *b) {\n"
    "    b[I] = a[I + by[I]];\n"
    "}\n"
    "kernel void peek(int by, global const uint *a, global uint *b) { b[I] = a[(long)I + by]; }\n"
    "kernel void half_of(uint step, float value, global float *x) {\n"
    "    x[step % 2 * get_global_size(0) + I] = value;\n"
    "}\n";

static uint32_t words[WORDS];

static yoke_kernel *kernel(const node *sim, const char *name) {
    const yoke_program_options options = {sizeof options, .name = "slips.cl",
                                          .flags = YOKE_PROGRAM_DEFERRED};
    yoke_program *program = NULL;
    yoke_kernel *made = NULL;
    assert_ok(yoke_program_create(sim->runtime, source, &options, &program));
    assert_ok(yoke_kernel_create(program, name, &made));
    return made;
}

static yoke_buffer *counting(const node *sim) {
    yoke_buffer *buffer = node_words(sim->queue, WORDS, 0);
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = i;
    assert_ok(yoke_write(sim->queue, buffer, 0, words, SIZE));
    return buffer;
}

static uint64_t bytes_moved(const node *sim) {
    assert_ok(yoke_queue_wait(sim->queue));
    return node_counter(sim, -1, YOKE_COUNTER_BYTES_IN) +
           node_counter(sim, -1, YOKE_COUNTER_BYTES_PEER);
}

/* Leaves the bytes on the host alone. */
static void touch_on_host(const node *sim, yoke_argument access) {
    yoke_hold *hold = NULL;
    assert_ok(yoke_acquire(sim->queue, access, NULL, &hold));
    yoke_hold_release(hold);
}

static void uses_moves_only_what_the_kernel_reads(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *a = counting(&sim);
    yoke_buffer *b = counting(&sim);
    touch_on_host(&sim, yoke_uses(a));
    touch_on_host(&sim, yoke_uses(b));
    const uint64_t before = bytes_moved(&sim);
    assert_ok(
        YOKE_LAUNCH(sim.queue, kernel(&sim, "next"), yoke_range1(100), yoke_uses(a), yoke_uses(b)));
    assert_int_equal(bytes_moved(&sim) - before, 400);
    assert_ok(yoke_read(sim.queue, b, 0, words, SIZE));
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(words[i], i + (i < 100));
    assert_int_equal(sim.warnings, 0);
    assert_ok(node_close(&sim));
}

static void a_repeated_launch_follows_the_values_that_shape_it(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_kernel *half = kernel(&sim, "half_of");
    yoke_buffer *x = node_words(sim.queue, 8, 0);
    for (uint32_t step = 0; step < 6; step++) {
        touch_on_host(&sim, yoke_uses(x));
        assert_ok(YOKE_LAUNCH(sim.queue, half, yoke_range1(4), yoke_uint(step),
                              yoke_float((float)step), yoke_uses(x)));
        float got[8];
        assert_ok(yoke_read(sim.queue, x, 0, got, sizeof got));
        assert_true(got[step % 2 * 4] == (float)step);
        assert_true(got[4 - step % 2 * 4] == (float)(step - (step > 0)));
    }
    assert_ok(node_close(&sim));
}

static void turn_ring(bool declared, unsigned warnings) {
    node sim;
    node_open(&sim, four, NULL);
    yoke_kernel *ring = kernel(&sim, "ring");
    yoke_buffer *buffers[] = {counting(&sim), counting(&sim)};
    uint64_t before = 0;
    for (size_t step = 0; step < STEPS; step++) {
        yoke_buffer *from = buffers[step % 2];
        yoke_buffer *to = buffers[1 - step % 2];
        before = bytes_moved(&sim);
        assert_ok(YOKE_LAUNCH(sim.queue, ring, yoke_range1(WORDS),
                              declared ? yoke_sliced(yoke_reads(from), 4, 1) : yoke_uses(from),
                              declared ? yoke_sliced(yoke_updates(to), 4, 0) : yoke_uses(to)));
    }
    assert_int_equal(bytes_moved(&sim) - before, 4 * 4); /* One word for each device. */
    assert_ok(yoke_read(sim.queue, buffers[0], 0, words, SIZE));
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(words[i], (i + STEPS) % WORDS);
    assert_int_equal(sim.warnings, warnings);
    assert_ok(node_close(&sim));
}

static void a_periodic_stencil_splits_whatever_it_declares(void **state) {
    (void)state;
    turn_ring(false, 0);
    turn_ring(true, 1);
}

static void the_facts_rule_over_a_false_declaration_with_one_warning(void **state) {
    (void)state;
    const char *const complaints[] = {"which it declares as read", "declares as overwritten",
                                      "outside the part"};
    for (size_t slip = 0; slip < 3; slip++) {
        node sim;
        node_open(&sim, "{}", NULL);
        yoke_kernel *set = kernel(&sim, "set");
        yoke_buffer *x = counting(&sim);
        touch_on_host(&sim, slip == 1 ? yoke_updates(x) : yoke_reads(x));
        const yoke_argument slips[] = {yoke_reads(x), yoke_overwrites(x),
                                       yoke_part(yoke_updates(x), 0, 40)};
        for (size_t count = 50; count <= 100; count += 50)
            assert_ok(YOKE_LAUNCH(sim.queue, set, yoke_range1(count), slips[slip]));
        assert_ok(yoke_read(sim.queue, x, 0, words, SIZE));
        for (uint32_t i = 0; i < WORDS; i++)
            assert_int_equal(words[i], i < 100 ? 5 : i);
        assert_int_equal(sim.warnings, 1);
        assert_contains(sim.warning, complaints[slip]);
        assert_ok(node_close(&sim));
    }
}

static void a_write_that_may_happen_is_not_lost(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *x = node_words(sim.queue, 8, 1);
    touch_on_host(&sim, yoke_reads(x));
    assert_ok(YOKE_LAUNCH(sim.queue, kernel(&sim, "set_some"), yoke_range1(8),
                          yoke_uses(node_words(sim.queue, 8, 0)), yoke_reads(x)));
    assert_words(sim.queue, x, 5);
    assert_ok(node_close(&sim));
}

static yoke_status gather(const node *sim, yoke_kernel *kernel, yoke_buffer *by, yoke_buffer *from,
                          yoke_buffer *to) {
    assert_ok(YOKE_LAUNCH(sim->queue, kernel, yoke_range1(WORDS - 2), yoke_uses(by),
                          yoke_sliced(yoke_reads(from), 4, 1), yoke_uses(to)));
    return yoke_queue_wait(sim->queue);
}

static void a_gather_splits_as_declared_and_is_held_to_it(void **state) {
    (void)state;
    node sim;
    node_open(&sim, four, NULL);
    yoke_kernel *shift = kernel(&sim, "gather");
    yoke_buffer *by = node_words(sim.queue, WORDS, 1);
    yoke_buffer *buffers[] = {counting(&sim), counting(&sim)};
    uint64_t before = 0;
    for (size_t step = 0; step < STEPS; step++) {
        before = bytes_moved(&sim);
        assert_ok(gather(&sim, shift, by, buffers[step % 2], buffers[1 - step % 2]));
    }
    assert_in_range(bytes_moved(&sim) - before, 3 * 4, 6 * 4);
    assert_ok(yoke_read(sim.queue, buffers[0], 0, words, SIZE));
    for (uint32_t i = 0; i < WORDS - 2 - STEPS; i++)
        assert_int_equal(words[i], i + STEPS);
    assert_ok(yoke_write(sim.queue, by, 4 * 500, &(int32_t){2}, 4));
    assert_fails(gather(&sim, shift, by, buffers[0], buffers[1]), YOKE_ERROR_CHECK, "slips.cl:9");
    assert_fails(yoke_read(sim.queue, buffers[1], 4 * 500, words, 4), YOKE_ERROR_POISONED,
                 "gather");
    assert_int_equal(sim.warnings, 0);
    assert_ok(node_close(&sim));
}

static void a_true_part_lets_a_gather_run_beside_a_hold(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *from = counting(&sim);
    yoke_buffer *to = node_words(sim.queue, 4, 0);
    yoke_hold *hold = NULL;
    assert_ok(yoke_acquire(sim.queue, yoke_part(yoke_updates(from), 400, 4), NULL, &hold));
    assert_ok(YOKE_LAUNCH(sim.queue, kernel(&sim, "gather"), yoke_range1(4),
                          yoke_uses(node_words(sim.queue, 4, 3)),
                          yoke_part(yoke_reads(from), 0, 400), yoke_uses(to)));
    assert_ok(yoke_read(sim.queue, to, 0, words, 16));
    assert_memory_equal(words, ((uint32_t[]){3, 4, 5, 6}), 16);
    yoke_hold_release(hold);
    assert_ok(node_close(&sim));
}

static yoke_status peek(const node *sim, int32_t by, yoke_buffer *from, yoke_buffer *to) {
    return YOKE_LAUNCH(sim->queue, kernel(sim, "peek"), yoke_range1(WORDS), yoke_int(by),
                       yoke_uses(from), yoke_uses(to));
}

static void a_launch_that_is_certain_to_leave_its_buffer_is_refused(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *a = counting(&sim);
    yoke_buffer *b = node_words(sim.queue, WORDS, 9);
    assert_fails(
        YOKE_LAUNCH(sim.queue, kernel(&sim, "set"), yoke_range1(WORDS + 1), yoke_uses(b)),
        YOKE_ERROR_ARGUMENT,
        "set: argument 0 (x): at slips.cl:2, work-item (100000, 0, 0) writes index 100000");
    assert_fails(peek(&sim, -WORDS, a, b), YOKE_ERROR_ARGUMENT, "reads index -100000");
    assert_fails(peek(&sim, YOKE_READ_MARGIN / 4 + 1, a, b), YOKE_ERROR_ARGUMENT, "reads index");
    assert_words(sim.queue, b, 9);
    assert_ok(peek(&sim, YOKE_READ_MARGIN / 4, a, b));
    assert_ok(yoke_read(sim.queue, b, 0, words, 4));
    assert_int_equal(words[0], YOKE_READ_MARGIN / 4);
    assert_ok(node_close(&sim));
}

static void checking_fails_the_launch_itself_also_split_or_replayed(void **state) {
    (void)state;
    node sim;
    node_open(&sim, four, &(yoke_options){.flags = YOKE_RUNTIME_CHECK});
    yoke_buffer *a = counting(&sim);
    yoke_buffer *b = counting(&sim);
    yoke_recording *recording = NULL;
    assert_ok(yoke_record_begin(sim.queue));
    assert_ok(peek(&sim, 0, a, b));
    assert_ok(yoke_record_end(sim.queue, &recording));
    for (size_t step = 0; step < 4; step++)
        assert_ok(yoke_replay(recording, NULL) || yoke_queue_wait(sim.queue));
    assert_true(node_counter(&sim, -1, YOKE_COUNTER_SPLIT_PARTS) > 0);
    assert_int_equal(node_counter(&sim, -1, YOKE_COUNTER_ITEMS), 4 * WORDS); /* None ran twice. */
    assert_ok(yoke_recording_set_argument(recording, 0, 0, yoke_int(-1)));
    assert_ok(yoke_replay(recording, NULL));
    assert_fails(yoke_queue_wait(sim.queue), YOKE_ERROR_CHECK, "reads index -1");
    assert_fails(yoke_read(sim.queue, b, 0, words, 4), YOKE_ERROR_POISONED, "slips.cl:11");
    assert_ok(node_close(&sim));
}

static void checking_verifies_a_promise_to_overwrite(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", &(yoke_options){.flags = YOKE_RUNTIME_CHECK});
    yoke_buffer *x = node_words(sim.queue, 8, 1);
    assert_fails(YOKE_LAUNCH(sim.queue, kernel(&sim, "set"), yoke_range1(7), yoke_overwrites(x)),
                 YOKE_ERROR_CHECK, "does not write byte 28");
    for (uint32_t value = 6; value <= 7; value++)
        assert_ok(YOKE_LAUNCH(sim.queue, kernel(&sim, "set_some"), yoke_range1(8),
                              yoke_uses(node_words(sim.queue, 8, value)), yoke_overwrites(x)));
    assert_fails(yoke_queue_wait(sim.queue), YOKE_ERROR_CHECK, "did not write byte 0");
    assert_int_equal(node_counter(&sim, -1, YOKE_COUNTER_FAILED_COMMANDS), 1);
    assert_ok(node_close(&sim));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uses_moves_only_what_the_kernel_reads),
        cmocka_unit_test(a_repeated_launch_follows_the_values_that_shape_it),
        cmocka_unit_test(a_periodic_stencil_splits_whatever_it_declares),
        cmocka_unit_test(the_facts_rule_over_a_false_declaration_with_one_warning),
        cmocka_unit_test(a_write_that_may_happen_is_not_lost),
        cmocka_unit_test(a_gather_splits_as_declared_and_is_held_to_it),
        cmocka_unit_test(a_true_part_lets_a_gather_run_beside_a_hold),
        cmocka_unit_test(a_launch_that_is_certain_to_leave_its_buffer_is_refused),
        cmocka_unit_test(checking_fails_the_launch_itself_also_split_or_replayed),
        cmocka_unit_test(checking_verifies_a_promise_to_overwrite)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
