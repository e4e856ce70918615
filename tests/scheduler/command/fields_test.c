/* fields_test [SELECTOR MEMORY_LIMIT]: fields that are spread over devices, or larger than they
 * are. The bytes to expect come from one simulated device with room for everything. */
#include "core/device/device.h"
#include "node.h"

#include <stdlib.h>

static const char source[] = {
#include "fields.cl.inc"
};

typedef enum layout { ROWS, INNER_ROWS, COLUMNS, FLAT, TILED } layout;

typedef struct shape {
    const char *kernel;
    layout layout;
    size_t components;
} shape;

static const shape shapes[] = {
    {"interior", INNER_ROWS, 1}, {"periodic", ROWS, 1},      {"periodic_by_choice", ROWS, 1},
    {"flat", FLAT, 1},           {"flat_rebuilt", FLAT, 1},  {"pull", ROWS, 9},
    {"push", ROWS, 9},           {"interleaved", ROWS, 3},   {"push_interleaved", ROWS, 3},
    {"red_black", ROWS, 1},      {"transposed", COLUMNS, 1}, {"tiles", TILED, 1}};
#define EACH_SHAPE(each)                                                                           \
    for (const shape *(each) = shapes; (each) < shapes + sizeof shapes / sizeof *shapes; (each)++)

enum { WIDTH = 120, WORD = sizeof(uint32_t), SMALL_FIELD = 1 << 20, STEPS = 6 };

#define PAGED "\"page_size\": 4096, \"item_ns\": 100"

typedef struct field {
    const shape *shape;
    yoke_queue *queue;
    yoke_kernel *kernel;
    yoke_buffer *buffers[2];
    size_t height, size, steps;
} field;

static yoke_kernel *kernel_named(yoke_queue *queue, const char *name) {
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_create(yoke_queue_runtime(queue), source, NULL, &program));
    assert_ok(yoke_kernel_create(program, name, &kernel));
    return kernel;
}

static yoke_buffer *random_words(yoke_queue *queue, size_t size) {
    uint32_t *words = test_malloc(size);
    uint64_t seed = 1;
    for (size_t i = 0; i < size / WORD; i++)
        words[i] = (uint32_t)test_random(&seed);
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(yoke_queue_runtime(queue), size, &buffer));
    assert_ok(yoke_write(queue, buffer, 0, words, size));
    test_free(words);
    return buffer;
}

/* Each of its two buffers has just under `size` bytes. */
static field open_field(yoke_queue *queue, const shape *of, size_t size) {
    const size_t row = of->components * WIDTH * WORD;
    field opened = {of, queue, kernel_named(queue, of->kernel), .height = size / row / 4 * 4};
    opened.size = opened.height * row;
    for (size_t i = 0; i < 2; i++)
        opened.buffers[i] = random_words(queue, opened.size);
    return opened;
}

static yoke_range range_of(const field *of) {
    switch (of->shape->layout) {
    case INNER_ROWS:
        return yoke_with_offset(yoke_range2(WIDTH - 2, of->height - 2), 1, 1, 0);
    case COLUMNS:
        return yoke_range3(of->height, WIDTH, 1);
    case FLAT:
        return yoke_range1(WIDTH * of->height);
    case TILED:
        return yoke_with_group(yoke_range2(WIDTH, of->height), 8, 4, 1);
    default:
        return yoke_range2(WIDTH, of->height);
    }
}

static void submit_steps(field *of, size_t steps) {
    for (; steps-- > 0; of->steps++)
        assert_ok(YOKE_LAUNCH(
            of->queue, of->kernel, range_of(of), yoke_uint(WIDTH), yoke_uint((uint32_t)of->height),
            yoke_uses(of->buffers[of->steps % 2]), yoke_uses(of->buffers[1 - of->steps % 2])));
}

static void step(field *of, size_t steps) {
    submit_steps(of, steps);
    assert_ok(yoke_queue_wait(of->queue));
}

static void *contents_of(const field *of) {
    void *bytes = test_malloc(of->size);
    assert_ok(yoke_read(of->queue, of->buffers[of->steps % 2], 0, bytes, of->size));
    return bytes;
}

static void assert_right_and_close(field *of) {
    node roomy;
    node_open(&roomy, "{}", NULL);
    field reference = open_field(roomy.queue, of->shape, of->size);
    step(&reference, of->steps);
    void *got = contents_of(of);
    void *expected = contents_of(&reference);
    if (memcmp(got, expected, of->size) != 0)
        fail_msg("%s differs from its result on one device", of->shape->kernel);
    test_free(got);
    test_free(expected);
    assert_ok(node_close(&roomy));
    for (size_t i = 0; i < 2; i++)
        yoke_buffer_release(of->buffers[i]);
}

static uint64_t bytes_received(const node *sim) {
    return node_counter(sim, -1, YOKE_COUNTER_BYTES_IN) +
           node_counter(sim, -1, YOKE_COUNTER_BYTES_PEER);
}

static void fields_larger_than_a_device_are_spread_and_only_halos_move(void **state) {
    (void)state;
    EACH_SHAPE (each) {
        node sim;
        node_open(&sim, "{\"count\": 4, \"memory\": \"768KiB\", \"peer\": {}, " PAGED "}", NULL);
        field spread = open_field(sim.queue, each, SMALL_FIELD);
        step(&spread, STEPS);
        const uint64_t before = bytes_received(&sim);
        step(&spread, 2);
        const uint64_t rows = (bytes_received(&sim) - before) / 2 / WIDTH / WORD;
        assert_true(rows >= 3 && rows <= 24 * each->components);
        assert_true(node_counter(&sim, -1, YOKE_COUNTER_EVICTIONS) == 0);
        assert_right_and_close(&spread);
        assert_ok(node_close(&sim));
    }
}

static void fields_larger_than_all_devices_pass_through_them_in_pieces(void **state) {
    (void)state;
    EACH_SHAPE (each) {
        for (int devices = 1; devices <= 2; devices++) {
            char description[128];
            snprintf(description, sizeof description,
                     "{\"count\": %d, \"memory\": \"512KiB\", " PAGED "}", devices);
            node sim;
            node_open(&sim, description, NULL);
            field large = open_field(sim.queue, each, SMALL_FIELD);
            step(&large, 3);
            for (int i = 0; i < devices; i++)
                assert_true(node_counter(&sim, i, YOKE_COUNTER_EVICTIONS) > 0);
            assert_right_and_close(&large);
            assert_ok(node_close(&sim));
        }
    }
}

static void pieces_arrive_run_and_leave_at_the_same_time(void **state) {
    (void)state;
    node sim;
    /* Each of the three takes 10 ms for the field. */
    node_open(&sim,
              "{\"memory\": \"512KiB\", \"page_size\": 4096, \"item_ns\": 38,"
              " \"link\": {\"gb_per_second\": 0.105}}",
              NULL);
    field large = open_field(sim.queue, &shapes[1], SMALL_FIELD);
    const double start = yoke_time(sim.runtime);
    step(&large, STEPS);
    const double seconds = (yoke_time(sim.runtime) - start) / STEPS;
    assert_true(seconds < 11.5e-3);
    assert_ok(node_close(&sim));
}

static void a_device_and_the_host_take_only_the_pages_that_they_use(void **state) {
    (void)state;
    enum { PAGE = 64 << 10, WORDS = 1000 };
    const size_t size = (size_t)1 << 36;
    node sim;
    node_open(&sim, "{\"count\": 2}", NULL);
    yoke_buffer *vast = NULL;
    assert_ok(yoke_buffer_create(sim.runtime, size, &vast));
    const yoke_argument part = yoke_part(yoke_updates(vast), size / 2, (size_t)WORDS * WORD);
    for (size_t i = 0; i < 2; i++)
        assert_ok(YOKE_LAUNCH(node_queue(&sim, i), sim.add,
                              yoke_with_offset(yoke_range1(WORDS), size / 2 / WORD, 0, 0),
                              yoke_uint(4), part));
    yoke_hold *hold = NULL;
    assert_ok(yoke_acquire(sim.queue, part, NULL, &hold));
    assert_int_equal(((uint32_t *)yoke_hold_pointer(hold))[size / 2 / WORD + WORDS - 1], 8);
    yoke_hold_release(hold);
    /* On the devices, a page more on each side for what a kernel without facts may read. */
    assert_int_equal(node_counter(&sim, -1, YOKE_COUNTER_MEMORY_PEAK), (3 + 3 + 1) * PAGE);
    assert_ok(node_close(&sim));
}

static void a_hold_on_a_device_gets_an_ordinary_allocation(void **state) {
    (void)state;
    enum { SIZE = 4 << 20 };
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *buffer = NULL;
    const uint32_t word = 7;
    assert_ok(yoke_buffer_create(sim.runtime, SIZE, &buffer));
    assert_ok(yoke_write(sim.queue, buffer, SIZE / 2, &word, WORD));
    assert_in_range(node_counter(&sim, 0, YOKE_COUNTER_MEMORY_IN_USE), 1, SIZE / 16);
    yoke_hold *hold = NULL;
    assert_ok(yoke_acquire(sim.queue, yoke_part(yoke_reads(buffer), SIZE / 2, WORD), sim.devices[0],
                           &hold));
    assert_int_equal(node_counter(&sim, 0, YOKE_COUNTER_MEMORY_IN_USE), SIZE);
    assert_int_equal(((uint32_t *)yoke_hold_pointer(hold))[SIZE / 2 / WORD], word);
    assert_ok(node_close(&sim));
}

static void pieces_may_share_what_they_write_but_not_need_everything(void **state) {
    (void)state;
    enum { WORDS = SMALL_FIELD / WORD };
    node sim;
    node_open(&sim, "{\"memory\": \"256KiB\", " PAGED "}", NULL);
    yoke_buffer *words = node_words(sim.queue, WORDS, 16);
    yoke_buffer *counts = node_words(sim.queue, 16, 0);
    assert_ok(YOKE_LAUNCH(sim.queue, kernel_named(sim.queue, "count_residues"), yoke_range1(WORDS),
                          yoke_uses(words), yoke_uses(counts)));
    uint32_t count = 0;
    assert_ok(yoke_read(sim.queue, counts, 0, &count, WORD));
    assert_int_equal(count, WORDS);
    assert_fails(YOKE_LAUNCH(sim.queue, kernel_named(sim.queue, "look_up"), yoke_range1(16),
                             yoke_uses(words), yoke_uses(counts)),
                 YOKE_ERROR_LIMIT, "sim:0");
    assert_ok(node_close(&sim));
}

static void a_launch_retreats_to_pieces_if_a_pointer_has_taken_its_room(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"memory\": \"2304KiB\", " PAGED "}", NULL);
    field large = open_field(sim.queue, &shapes[1], SMALL_FIELD);
    step(&large, 1);
    void *pointer = NULL;
    assert_ok(yoke_malloc(sim.devices[0], YOKE_POINTER_DEVICE, 3 * SMALL_FIELD / 2, &pointer));
    step(&large, 3);
    assert_true(node_counter(&sim, 0, YOKE_COUNTER_SPLIT_PARTS) > 0);
    assert_right_and_close(&large);
    assert_ok(node_close(&sim));
}

static void a_replay_is_spread_and_cut_like_its_launches(void **state) {
    (void)state;
    static const char *const nodes[] = {
        "{\"count\": 4, \"memory\": \"768KiB\", \"graphs\": true, " PAGED "}",
        "{\"memory\": \"512KiB\", \"graphs\": true, " PAGED "}"};
    for (size_t i = 0; i < 2; i++) {
        node sim;
        node_open(&sim, nodes[i], NULL);
        field large = open_field(sim.queue, &shapes[1], SMALL_FIELD);
        yoke_recording *recording = NULL;
        assert_ok(yoke_record_begin(sim.queue));
        submit_steps(&large, 4);
        assert_ok(yoke_record_end(sim.queue, &recording));
        for (large.steps = 0; large.steps < 12; large.steps += 4)
            assert_ok(yoke_replay(recording, NULL));
        assert_right_and_close(&large);
        assert_ok(node_close(&sim));
    }
}

static const char four_peers[] = "{\"count\": 4, \"memory\": \"1MiB\", \"peer\": {}, " PAGED "}";

static uint64_t bytes_moved(const node *sim) {
    assert_ok(yoke_queue_wait(sim->queue));
    return bytes_received(sim) + node_counter(sim, -1, YOKE_COUNTER_BYTES_OUT);
}

static void copies_fills_and_reads_run_where_the_data_is(void **state) {
    (void)state;
    node sim;
    node_open(&sim, four_peers, NULL);
    field spread = open_field(sim.queue, &shapes[5], SMALL_FIELD);
    step(&spread, STEPS);
    const uint64_t before = bytes_moved(&sim);
    const uint32_t pattern[] = {5, 5};
    assert_ok(yoke_fill(sim.queue, yoke_in_buffer(spread.buffers[1], 0), pattern, sizeof pattern,
                        spread.size, NULL));
    assert_in_range(bytes_moved(&sim) - before, 0, 0);
    assert_words(sim.queue, spread.buffers[1], 5);
    assert_in_range(bytes_moved(&sim) - before, spread.size, spread.size);
    assert_ok(yoke_copy(sim.queue, yoke_in_buffer(spread.buffers[1], 0),
                        yoke_in_buffer(spread.buffers[0], 0), spread.size, NULL));
    assert_in_range(bytes_moved(&sim) - before - spread.size, 0, spread.size / 16);
    yoke_buffer *original = spread.buffers[0];
    spread.buffers[0] = spread.buffers[1];
    spread.buffers[1] = original;
    assert_right_and_close(&spread);
    assert_ok(node_close(&sim));
}

static void reductions_and_scans_run_where_the_data_is(void **state) {
    (void)state;
    for (const shape *each = &shapes[1]; each <= &shapes[5]; each += 4) {
        node sim;
        node_open(&sim,
                  "{\"count\": 4, \"memory\": \"4MiB\", \"link\": {\"gb_per_second\": 1}, " PAGED
                  "}",
                  NULL);
        field spread = open_field(sim.queue, each, 4 * (size_t)SMALL_FIELD);
        step(&spread, STEPS);
        const size_t count = spread.size / WORD;
        const yoke_array now = yoke_array_of(spread.buffers[0], YOKE_TYPE_UINT, count);
        const uint64_t before = bytes_received(&sim);
        uint32_t sum = 0;
        yoke_extremum most;
        assert_ok(yoke_reduce_to_host(sim.queue, YOKE_SUM, &sum, now));
        assert_ok(yoke_reduce_to_host(sim.queue, YOKE_MAX_AND_INDEX, &most, now));
        assert_ok(yoke_scan_inclusive(sim.queue, YOKE_SUM,
                                      yoke_array_of(spread.buffers[1], YOKE_TYPE_UINT, count), now,
                                      NULL));
        assert_ok(yoke_queue_wait(sim.queue));
        assert_true(bytes_received(&sim) - before < spread.size * each->components / 40);
        uint32_t *words = contents_of(&spread);
        spread.steps++;
        uint32_t *sums = contents_of(&spread);
        uint32_t expected = 0;
        for (size_t i = 0; i < count; i++) {
            assert_true(sums[i] == (expected += words[i]) && words[i] <= words[most.index]);
        }
        assert_int_equal(sum, expected);
        test_free(words);
        test_free(sums);
        assert_ok(node_close(&sim));
    }
}

static float sum_on(const char *devices, uint32_t flags, uint64_t *parts) {
    enum { COUNT = 300000 };
    static float numbers[COUNT];
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = (float)(test_random(&seed) % 2000001) / 7 - 142857;
    node sim;
    node_open(&sim, devices, &(yoke_options){.flags = flags});
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(sim.runtime, sizeof numbers, &buffer));
    assert_ok(yoke_write(sim.queue, buffer, 0, numbers, sizeof numbers));
    const yoke_array items = yoke_array_of(buffer, YOKE_TYPE_FLOAT, COUNT);
    float sums[8];
    for (size_t i = 0; i < 8; i++) {
        assert_ok(yoke_dot_to_host(sim.queue, &sums[i], items, items));
        assert_memory_equal(&sums[i], &sums[0], sizeof(float));
    }
    *parts = node_counter(&sim, -1, YOKE_COUNTER_SPLIT_PARTS);
    assert_ok(node_close(&sim));
    return sums[0];
}

static void a_sum_has_the_same_bits_however_it_is_divided(void **state) {
    (void)state;
    static const char *const nodes[] = {
        "{\"item_ns\": 100}, {\"item_ns\": 270, \"gflops\": 1, \"count\": 2}",
        "{\"memory\": \"256KiB\", " PAGED "}", "{\"count\": 3, \"memory\": \"512KiB\", " PAGED "}"};
    uint64_t parts = 0;
    const float expected = sum_on("{}", 0, &parts);
    for (size_t i = 0; i < 3; i++) {
        const float got = sum_on(nodes[i], i == 2 ? YOKE_RUNTIME_REPRODUCIBLE : 0, &parts);
        assert_memory_equal(&got, &expected, sizeof got);
        assert_true(parts > 0);
    }
}

static void halos_travel_while_the_interior_computes(void **state) {
    (void)state;
    node sim;
    /* A share takes 3.3 ms, and its two halos 2 ms. */
    node_open(&sim, "{\"count\": 4, \"item_ns\": 50, \"peer\": {\"latency_ns\": 1000000}}", NULL);
    field spread = open_field(sim.queue, &shapes[1], SMALL_FIELD);
    step(&spread, 20);
    const double start = yoke_time(sim.runtime);
    step(&spread, 20);
    const double seconds = (yoke_time(sim.runtime) - start) / 20;
    assert_true(seconds < 3.5e-3);
    assert_right_and_close(&spread);
    assert_ok(node_close(&sim));
}

static void kernels_that_suit_different_devices_share_one_partition(void **state) {
    (void)state;
    node sim;
    node_open(&sim,
              "{\"item_ns\": 100, \"gflops\": 1, \"kernel_item_ns\": {\"flat\": 150}},"
              "{\"item_ns\": 150, \"gflops\": 1, \"kernel_item_ns\": {\"flat\": 100}}",
              NULL);
    field first = open_field(sim.queue, &shapes[1], SMALL_FIELD);
    field second = first;
    second.shape = &shapes[3];
    second.kernel = kernel_named(sim.queue, "flat");
    uint64_t before = 0;
    for (size_t i = 0; i < 40; i++) {
        before = i == 30 ? bytes_received(&sim) : before;
        first.steps = 0;
        second.steps = 1;
        step(&first, 1);
        step(&second, 1);
    }
    assert_in_range((bytes_received(&sim) - before) / 20, 1, 8 * WIDTH * WORD);
    assert_ok(node_close(&sim));
}

static const char *selector;
static size_t memory_limit;

static void fields_are_right_on_the_selected_devices(void **state) {
    (void)state;
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    assert_ok(yoke_open(NULL, &runtime));
    if (yoke_queue_create(runtime, selector, NULL, &queue) == YOKE_ERROR_NOT_FOUND) {
        yoke_close(runtime);
        skip_because("%s", yoke_last_error());
    }
    assert_non_null(queue);
    for (size_t i = 0; i < yoke_queue_device_count(queue); i++) {
        yoke_device *device = yoke_queue_device(queue, i);
        if (!device->traits.page_size) {
            yoke_close(runtime);
            skip_because("device %zu of %s has no virtual memory", i, selector);
        }
        if (yoke_device_get_properties(device)->backend != YOKE_BACKEND_HOST)
            assert_ok(yoke_device_set_memory_limit(device, memory_limit));
    }
    EACH_SHAPE (each) {
        /* Every component of a piece takes whole pages, and those of a GPU have 2 MiB. */
        if (each->components * (16 << 20) > memory_limit)
            continue;
        field large = open_field(queue, each, memory_limit);
        step(&large, 3);
        assert_right_and_close(&large);
    }
    assert_ok(yoke_close(runtime));
}

int main(int count, char **words) {
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(fields_larger_than_a_device_are_spread_and_only_halos_move),
        cmocka_unit_test(fields_larger_than_all_devices_pass_through_them_in_pieces),
        cmocka_unit_test(pieces_arrive_run_and_leave_at_the_same_time),
        cmocka_unit_test(a_device_and_the_host_take_only_the_pages_that_they_use),
        cmocka_unit_test(copies_fills_and_reads_run_where_the_data_is),
        cmocka_unit_test(reductions_and_scans_run_where_the_data_is),
        cmocka_unit_test(a_sum_has_the_same_bits_however_it_is_divided),
        cmocka_unit_test(halos_travel_while_the_interior_computes),
        cmocka_unit_test(kernels_that_suit_different_devices_share_one_partition),
        cmocka_unit_test(a_launch_retreats_to_pieces_if_a_pointer_has_taken_its_room),
        cmocka_unit_test(a_replay_is_spread_and_cut_like_its_launches),
        cmocka_unit_test(a_hold_on_a_device_gets_an_ordinary_allocation),
        cmocka_unit_test(pieces_may_share_what_they_write_but_not_need_everything)};
    const struct CMUnitTest selected[] = {
        cmocka_unit_test(fields_are_right_on_the_selected_devices)};
    if (count < 3)
        return cmocka_run_group_tests(simulated, NULL, NULL);
    selector = words[1];
    memory_limit = strtoull(words[2], NULL, 10);
    return cmocka_run_group_tests(selected, NULL, NULL);
}
