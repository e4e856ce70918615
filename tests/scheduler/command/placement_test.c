/* Where work goes, on the virtual clock. A launch over WORDS takes 1 ms at 1000 ns an index. */
#include "node.h"

#include <stdlib.h>

enum { WORDS = 1000, TASKS = 100 };

#define FAST "{\"item_ns\": 1000, \"gflops\": 100}"
#define SLOW "{\"item_ns\": 4000, \"gflops\": 100}"

static double finish(const node *sim) {
    assert_ok(yoke_queue_wait(sim->queue));
    return yoke_time(sim->runtime);
}

static void run_independent_tasks(const node *sim) {
    yoke_buffer *buffers[TASKS];
    for (size_t i = 0; i < TASKS; i++) {
        buffers[i] = node_words(sim->queue, WORDS, (uint32_t)i);
        assert_ok(node_add(sim, sim->queue, buffers[i], 1, NULL));
    }
    for (size_t i = 0; i < TASKS; i++)
        assert_words(sim->queue, buffers[i], (uint32_t)i + 1);
}

static void devices_get_work_in_proportion_to_their_measured_speed(void **state) {
    (void)state;
    node sim;
    node_open(&sim, SLOW "," FAST, NULL);
    run_independent_tasks(&sim);
    assert_in_range(node_counter(&sim, 1, YOKE_COUNTER_LAUNCHES), 77, 83);
    assert_int_equal(node_counter(&sim, -1, YOKE_COUNTER_LAUNCHES), TASKS);
    assert_ok(node_close(&sim));
}

static void a_chain_stays_with_its_data(void **state) {
    (void)state;
    node sim;
    node_open(&sim, FAST "," FAST, NULL);
    yoke_buffer *buffer = node_words(sim.queue, WORDS, 0);
    for (int i = 0; i < TASKS; i++)
        assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
    assert_words(sim.queue, buffer, TASKS);
    assert_int_equal(node_counter(&sim, -1, YOKE_COUNTER_BYTES_IN), WORDS * 4);
    assert_ok(node_close(&sim));
}

static void a_long_chain_moves_to_a_faster_device_over_a_slow_link(void **state) {
    (void)state;
    node sim;
    node_open(&sim,
              "{\"item_ns\": 2000, \"gflops\": 100, \"host_memory\": true},"
              "{\"item_ns\": 1000, \"gflops\": 200, \"link\": {\"latency_ns\": 10000000}}",
              NULL);
    yoke_buffer *buffer = node_words(sim.queue, WORDS, 0);
    for (int i = 0; i < TASKS; i++)
        assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
    assert_words(sim.queue, buffer, TASKS);
    assert_in_range(node_counter(&sim, 0, YOKE_COUNTER_LAUNCHES), 1, 25);
    assert_ok(node_close(&sim));
}

static void a_pinned_command_runs_on_its_device(void **state) {
    (void)state;
    node sim;
    node_open(&sim, FAST "," SLOW, NULL);
    yoke_buffer *buffer = node_words(sim.queue, WORDS, 0);
    yoke_event *event = NULL;
    assert_ok(
        node_add(&sim, sim.queue, buffer, 1, OPTIONS(.device = sim.devices[1], .event = &event)));
    assert_ok(yoke_event_wait(event));
    assert_ptr_equal(yoke_event_device(event), sim.devices[1]);
    assert_fails(node_add(&sim, node_queue(&sim, 0), buffer, 1, OPTIONS(.device = sim.devices[1])),
                 YOKE_ERROR_ARGUMENT, "sim:1 is not one of the queue's devices");
    assert_ok(node_close(&sim));
}

static void commands_run_at_the_home_of_the_buffer_that_they_write(void **state) {
    (void)state;
    for (uint32_t flags = 0; flags <= YOKE_RUNTIME_REPRODUCIBLE;
         flags += YOKE_RUNTIME_REPRODUCIBLE) {
        node sim;
        node_open(&sim, FAST "," SLOW, &(yoke_options){.flags = flags});
        yoke_buffer *buffer = node_words(sim.queue, WORDS, 0);
        assert_ok(yoke_buffer_set_home(buffer, sim.devices[1]));
        for (int i = 0; i < 10; i++)
            assert_ok(YOKE_LAUNCH(sim.queue, sim.add, yoke_range1(WORDS), yoke_uint(1),
                                  yoke_sliced(yoke_updates(buffer), 4, 0)));
        assert_ok(node_add(&sim, sim.queue, buffer, 1, OPTIONS(.device = sim.devices[0])));
        assert_ok(node_add(&sim, node_queue(&sim, 0), buffer, 1, NULL));
        assert_words(sim.queue, buffer, 12);
        assert_int_equal(node_counter(&sim, 1, YOKE_COUNTER_LAUNCHES), 10);
        assert_ok(yoke_buffer_set_home(buffer, NULL));
        assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
        finish(&sim);
        assert_int_equal(node_counter(&sim, 0, YOKE_COUNTER_LAUNCHES), 3);
        assert_ok(node_close(&sim));
    }
}

/* Each patch has one ghost word at each end. */
static void neighbouring_patches_come_together_and_stay(void **state) {
    (void)state;
    enum { PATCHES = 16, STEPS = 12 };
    node sim;
    node_open(&sim, "{\"count\": 4, \"item_ns\": 100, \"peer\": {}}", NULL);
    yoke_buffer *cells[2][PATCHES];
    for (size_t i = 0; i < 2 * (size_t)PATCHES; i++)
        cells[i % 2][i / 2] = node_words(sim.queue, WORDS, 1);
    assert_ok(yoke_buffer_set_home(cells[0][0], sim.devices[3]));
    uint64_t before[2] = {0};
    uint32_t expected = 1;
    for (size_t step = 0; step < 2 * (size_t)STEPS; step++, expected *= 3) {
        if (step == STEPS) {
            finish(&sim);
            before[0] = node_counter(&sim, -1, YOKE_COUNTER_BYTES_PEER);
            before[1] = node_counter(&sim, 3, YOKE_COUNTER_LAUNCHES);
        }
        yoke_buffer **now = cells[step % 2];
        for (size_t i = 0; i < PATCHES; i++) {
            yoke_buffer *next = now[(i + 1) % PATCHES];
            assert_ok(yoke_copy(sim.queue, yoke_in_buffer(next, 0),
                                yoke_in_buffer(now[i], (size_t)4 * (WORDS - 2)), 4, NULL));
            assert_ok(yoke_copy(sim.queue, yoke_in_buffer(now[i], (size_t)4 * (WORDS - 1)),
                                yoke_in_buffer(next, 4), 4, NULL));
        }
        for (size_t i = 0; i < PATCHES; i++)
            assert_ok(YOKE_LAUNCH(sim.queue, sim.blur,
                                  yoke_with_offset(yoke_range1(WORDS - 2), 1, 0, 0),
                                  yoke_reads(now[i]), yoke_updates(cells[1 - step % 2][i])));
    }
    finish(&sim);
    /* The ring is cut in four places. */
    assert_int_equal(node_counter(&sim, -1, YOKE_COUNTER_BYTES_PEER) - before[0],
                     STEPS * 4 * 2 * 4);
    assert_int_equal(node_counter(&sim, 3, YOKE_COUNTER_LAUNCHES) - before[1], STEPS * PATCHES / 4);
    for (size_t i = 0; i < PATCHES; i++) {
        uint32_t word = 0;
        assert_ok(yoke_read(sim.queue, cells[0][i], 4, &word, 4));
        assert_int_equal(word, expected);
    }
    assert_ok(node_close(&sim));
}

static void an_urgent_launch_overtakes_the_backlog(void **state) {
    (void)state;
    node sim;
    node_open(&sim, FAST "," FAST, NULL);
    const double start = finish(&sim);
    for (int i = 0; i < TASKS; i++)
        assert_ok(node_add(&sim, sim.queue, node_words(sim.queue, WORDS, 0), 1, NULL));
    yoke_event *urgent = NULL;
    assert_ok(node_add(&sim, sim.queue, node_words(sim.queue, WORDS, 0), 1,
                       OPTIONS(.priority = 1, .event = &urgent)));
    assert_ok(yoke_event_wait(urgent));
    assert_true(yoke_time(sim.runtime) - start < 4e-3);
    assert_true(finish(&sim) - start > 50e-3);
    assert_ok(node_close(&sim));
}

static void launches_that_wait_for_the_application_do_not_block_others(void **state) {
    (void)state;
    node sim;
    node_open(&sim, FAST "," FAST, NULL);
    yoke_event *gate = NULL;
    assert_ok(yoke_event_create(sim.runtime, &gate));
    for (size_t i = 0; i < 8; i++)
        assert_ok(node_add(&sim, sim.queue, node_words(sim.queue, WORDS, 0), 1,
                           OPTIONS(.device = sim.devices[i % 2], .wait = &gate, .wait_count = 1)));
    run_independent_tasks(&sim);
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_ok(node_close(&sim));
}

static void transfers_overlap_compute(void **state) {
    (void)state;
    node sim;
    /* Each upload takes as long as each launch. */
    node_open(&sim, "{\"count\": 2, \"item_ns\": 10, \"link\": {\"gb_per_second\": 0.4}}", NULL);
    yoke_buffer *buffers[40];
    for (size_t i = 0; i < 40; i++)
        buffers[i] = node_words(sim.queue, 100000, 0);
    const double start = finish(&sim);
    for (size_t i = 0; i < 40; i++)
        assert_ok(node_add(&sim, sim.queue, buffers[i], 1, NULL));
    assert_true(finish(&sim) - start < 23e-3); /* One after the other would take 40 ms. */
    assert_ok(node_close(&sim));
}

static void peers_copy_directly_and_others_through_the_host(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"count\": 2, \"peer\": {}}, {}", NULL);
    yoke_buffer *buffer = node_words(node_queue(&sim, 0), WORDS, 0);
    for (size_t i = 0; i < 3; i++)
        assert_ok(node_add(&sim, sim.queue, buffer, 1, OPTIONS(.device = sim.devices[i])));
    finish(&sim);
    assert_int_equal(node_counter(&sim, 1, YOKE_COUNTER_BYTES_PEER), WORDS * 4);
    assert_int_equal(node_counter(&sim, 0, YOKE_COUNTER_BYTES_OUT), 0);
    assert_int_equal(node_counter(&sim, 1, YOKE_COUNTER_BYTES_OUT), WORDS * 4);
    assert_int_equal(node_counter(&sim, 2, YOKE_COUNTER_BYTES_IN), WORDS * 4);
    assert_words(sim.queue, buffer, 3);
    assert_ok(node_close(&sim));
}

static void pointers_of_devices_that_are_no_peers_are_copied(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"count\": 2}", NULL);
    void *pointers[2];
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_malloc(sim.devices[i], YOKE_POINTER_DEVICE, 4, &pointers[i]));
    uint32_t word = 7;
    assert_ok(yoke_fill(sim.queue, yoke_at_pointer(pointers[0]), &word, 4, 4, NULL));
    assert_ok(
        yoke_copy(sim.queue, yoke_at_pointer(pointers[1]), yoke_at_pointer(pointers[0]), 4, NULL));
    assert_ok(
        YOKE_LAUNCH(sim.queue, sim.add, yoke_range1(1), yoke_uint(1), yoke_pointer(pointers[1])));
    assert_ok(yoke_copy(sim.queue, yoke_at_pointer(&word), yoke_at_pointer(pointers[1]), 4, NULL));
    finish(&sim);
    assert_int_equal(word, 8);
    assert_int_equal(node_counter(&sim, 1, YOKE_COUNTER_LAUNCHES), 1);
    assert_fails(YOKE_LAUNCH(node_queue(&sim, 0), sim.add, yoke_range1(1), yoke_uint(1),
                             yoke_pointer(pointers[1])),
                 YOKE_ERROR_ARGUMENT, "memory of sim:1, which sim:0 cannot use");
    assert_ok(node_close(&sim));
}

static void an_algorithm_runs_where_its_pointers_are(void **state) {
    (void)state;
    enum { COUNT = 100 };
    node sim;
    node_open(&sim, "{\"count\": 2}", NULL);
    uint32_t ordinary[COUNT] = {3};
    uint32_t sum = 0;
    void *memory = NULL;
    assert_ok(yoke_malloc(sim.devices[1], YOKE_POINTER_DEVICE, sizeof ordinary, &memory));
    assert_ok(yoke_pointer_check(sim.devices[1], memory));
    assert_fails(yoke_pointer_check(sim.devices[0], memory), YOKE_ERROR_ARGUMENT,
                 "memory of sim:1, which sim:0 cannot use");
    const yoke_array items = yoke_array_at(memory, YOKE_TYPE_UINT, COUNT);
    assert_ok(yoke_fill(sim.queue, yoke_at_pointer(memory), ordinary, 4, sizeof ordinary, NULL));
    assert_ok(yoke_reduce(sim.queue, YOKE_SUM, yoke_at_pointer(&sum), items, NULL));
    assert_ok(yoke_queue_wait(sim.queue));
    assert_int_equal(sum, 3 * COUNT);

    /* Only the sort's third launch is given the values. */
    const yoke_array keys = yoke_array_of(node_words(sim.queue, COUNT, 1), YOKE_TYPE_UINT, COUNT);
    const yoke_array values = yoke_array_at(ordinary, YOKE_TYPE_UINT, COUNT);
    assert_ok(yoke_record_begin(sim.queue));
    assert_fails(yoke_sort_pairs(sim.queue, keys, values, NULL, NULL), YOKE_ERROR_ARGUMENT,
                 "ordinary host memory");
    assert_int_equal(yoke_record_position(sim.queue), 0);
    assert_ok(node_close(&sim));
}

static void reproducible_placement_ignores_speed(void **state) {
    (void)state;
    node sim;
    node_open(&sim, SLOW "," FAST, &(yoke_options){.flags = YOKE_RUNTIME_REPRODUCIBLE});
    run_independent_tasks(&sim);
    assert_int_equal(node_counter(&sim, 0, YOKE_COUNTER_LAUNCHES), TASKS / 2);
    assert_ok(node_close(&sim));
}

/* Which device gets the first launch of a run. */
static size_t first_choice(const char *cache) {
    node sim;
    node_open(&sim, SLOW "," FAST, &(yoke_options){.cache_directory = cache});
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(
        sim.runtime, "kernel void add(uint v, global uint *w) { w[get_global_id(0)] += v; }", NULL,
        &program));
    assert_ok(yoke_kernel_create(program, "add", &sim.add));
    assert_ok(node_add(&sim, sim.queue, node_words(sim.queue, WORDS, 0), 1, NULL));
    finish(&sim);
    const size_t chosen = node_counter(&sim, 1, YOKE_COUNTER_LAUNCHES);
    run_independent_tasks(&sim);
    assert_ok(node_close(&sim));
    return chosen;
}

static void a_second_run_starts_informed(void **state) {
    (void)state;
    char cache[] = "placement-cache-XXXXXX";
    assert_non_null(mkdtemp(cache));
    assert_int_equal(first_choice(cache), 0);
    assert_int_equal(first_choice(cache), 1);
    test_remove_folder(cache);
}

typedef struct field {
    node sim;
    yoke_buffer *buffers[2];
    size_t words, steps;
} field;

static void open_field(field *opened, size_t words, const yoke_options *options) {
    *opened = (field){.words = words};
    node_open(&opened->sim, "{\"item_ns\": 100, \"gflops\": 9}, {\"item_ns\": 400, \"gflops\": 9}",
              options);
    for (size_t i = 0; i < 2; i++)
        opened->buffers[i] = node_words(opened->sim.queue, words, 1);
}

static void blur(field *of, size_t steps, size_t write_stride, size_t write_halo,
                 const yoke_command_options *options) {
    for (; steps-- > 0; of->steps++)
        assert_ok(YOKE_LAUNCH_WITH(
            of->sim.queue, of->sim.blur, options,
            yoke_with_offset(yoke_range1(of->words - 2), 1, 0, 0),
            yoke_sliced(yoke_reads(of->buffers[of->steps % 2]), 4, 1),
            yoke_sliced(yoke_updates(of->buffers[1 - of->steps % 2]), write_stride, write_halo)));
    finish(&of->sim);
}

static void shares_follow_speed_and_then_only_halos_move(void **state) {
    (void)state;
    field stencil;
    open_field(&stencil, 100000, NULL);
    blur(&stencil, 30, 4, 0, NULL);
    const node *sim = &stencil.sim;
    const uint64_t moved = node_counter(sim, -1, YOKE_COUNTER_BYTES_IN);
    const uint64_t items = node_counter(sim, 0, YOKE_COUNTER_ITEMS);
    blur(&stencil, 10, 4, 0, NULL);
    assert_int_equal(node_counter(sim, -1, YOKE_COUNTER_BYTES_IN) - moved, 10 * 2 * 4);
    assert_in_range((node_counter(sim, 0, YOKE_COUNTER_ITEMS) - items) / 10, 79000, 81000);
    uint32_t expected = 1;
    for (size_t step = 0; step < stencil.steps; step++)
        expected *= 3;
    static uint32_t inner[99000];
    assert_ok(yoke_read(sim->queue, stencil.buffers[0], 500 * 4, inner, sizeof inner));
    for (size_t i = 0; i < sizeof inner / 4; i++)
        assert_int_equal(inner[i], expected);
    assert_ok(node_close(&stencil.sim));
}

static void assert_stays_whole(size_t words, size_t write_stride, size_t write_halo,
                               const yoke_command_options *options, uint32_t runtime_flags) {
    field stencil;
    open_field(&stencil, words, &(yoke_options){.flags = runtime_flags});
    blur(&stencil, 10, write_stride, write_halo, options);
    assert_int_equal(node_counter(&stencil.sim, -1, YOKE_COUNTER_LAUNCHES), 10);
    assert_int_equal(node_counter(&stencil.sim, -1, YOKE_COUNTER_SPLIT_PARTS), 0);
    assert_ok(node_close(&stencil.sim));
}

static void a_launch_stays_whole_unless_it_may_be_split_and_gains(void **state) {
    (void)state;
    assert_stays_whole(100000, 0, 0, NULL, 0);
    assert_stays_whole(100000, 4, 1, NULL, 0);
    assert_stays_whole(100000, 4, 0, OPTIONS(.flags = YOKE_COMMAND_WHOLE), 0);
    assert_stays_whole(100000, 4, 0, NULL, YOKE_RUNTIME_REPRODUCIBLE);
    assert_stays_whole(400, 4, 0, NULL, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_get_work_in_proportion_to_their_measured_speed),
        cmocka_unit_test(a_chain_stays_with_its_data),
        cmocka_unit_test(a_long_chain_moves_to_a_faster_device_over_a_slow_link),
        cmocka_unit_test(a_pinned_command_runs_on_its_device),
        cmocka_unit_test(commands_run_at_the_home_of_the_buffer_that_they_write),
        cmocka_unit_test(neighbouring_patches_come_together_and_stay),
        cmocka_unit_test(an_urgent_launch_overtakes_the_backlog),
        cmocka_unit_test(launches_that_wait_for_the_application_do_not_block_others),
        cmocka_unit_test(transfers_overlap_compute),
        cmocka_unit_test(peers_copy_directly_and_others_through_the_host),
        cmocka_unit_test(pointers_of_devices_that_are_no_peers_are_copied),
        cmocka_unit_test(an_algorithm_runs_where_its_pointers_are),
        cmocka_unit_test(reproducible_placement_ignores_speed),
        cmocka_unit_test(a_second_run_starts_informed),
        cmocka_unit_test(shares_follow_speed_and_then_only_halos_move),
        cmocka_unit_test(a_launch_stays_whole_unless_it_may_be_split_and_gains)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
