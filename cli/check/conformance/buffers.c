/* Buffers: contents, byte ranges, resizing, holds and the pool. */
#include "cli/check/conformance/trial.h"

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(uint32_t) };

/* A copy runs on the device, so afterwards the newest bytes are there and not on the host. */
static yoke_buffer *on_device(trial *t, size_t size, const void *contents) {
    yoke_buffer *source = trial_buffer(t, size, contents);
    yoke_buffer *buffer = trial_buffer(t, size, NULL);
    yoke_command_options options = {.size = sizeof options, .device = t->device};
    OK(yoke_copy(t->queue, yoke_in_buffer(buffer, 0), yoke_in_buffer(source, 0), size, &options));
    return buffer;
}

static void new_buffers_read_as_zero(trial *t) {
    yoke_buffer *used = NULL;
    OK(yoke_buffer_create(t->runtime, BYTES, &used));
    OK(yoke_fill(t->queue, yoke_in_buffer(used, 0), "x", 1, BYTES, NULL));
    OK(yoke_queue_wait(t->queue));
    yoke_buffer_release(used);

    char *expected = trial_memory(t, BYTES);
    CONTAINS(trial_buffer(t, BYTES, NULL), expected);
    yoke_buffer *buffer = trial_buffer(t, BYTES, NULL);
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 10), "y", 1, 20, NULL));
    memset(expected + 10, 'y', 20);
    CONTAINS(on_device(t, BYTES, trial_read(t, buffer)), expected);
}

static void data_of_any_size_makes_the_round_trip(trial *t) {
    static const size_t sizes[] = {0, 1, 3, 4097, 65537, (9 << 20) + 5};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const void *data = trial_noise(t, sizes[i], (uint32_t)i);
        CONTAINS(on_device(t, sizes[i], data), data);
    }
}

static void write_returns_with_its_source_free(trial *t) {
    const size_t size = 1 << 20;
    char *source = trial_noise(t, size, 1);
    yoke_buffer *buffer = on_device(t, size, trial_noise(t, size, 2));
    OK(yoke_write(t->queue, buffer, 0, source, size));
    memset(source, 0, size);
    CONTAINS(buffer, trial_noise(t, size, 1));
}

static void partial_writes_and_reads_keep_their_neighbours(trial *t) {
    char *model = trial_noise(t, BYTES, 1);
    const char *other = trial_noise(t, BYTES, 2);
    char *found = trial_memory(t, BYTES);
    yoke_buffer *buffer = on_device(t, BYTES, model);
    for (size_t step = 0; step < 20; step++) {
        const size_t offset = step * 617 % (BYTES - 300);
        const size_t size = step * 89 % 300 + 1;
        if (step % 2) {
            OK(yoke_write(t->queue, buffer, offset, other + step, size));
            memcpy(model + offset, other + step, size);
        } else {
            OK(yoke_fill(t->queue, yoke_in_buffer(buffer, offset), other + step, 1, size, NULL));
            memset(model + offset, other[step], size);
        }
        OK(yoke_read(t->queue, buffer, offset / 2, found, offset / 2 + size));
        SAME(found, model + offset / 2, offset / 2 + size);
    }
    CONTAINS(buffer, model);
}

static void asynchronous_writes_and_reads_keep_their_order(trial *t) {
    const size_t size = 300007;
    const char *first = trial_noise(t, size, 1);
    const char *second = trial_noise(t, size, 2);
    char *between = trial_memory(t, size);
    char *after = trial_memory(t, size);
    yoke_buffer *buffer = on_device(t, size, between);
    OK(yoke_write_async(t->queue, buffer, 0, first, size, NULL));
    OK(yoke_read_async(t->queue, buffer, 0, between, size, NULL));
    OK(yoke_write_async(t->queue, buffer, 0, second, size, NULL));
    OK(yoke_read_async(t->queue, buffer, 0, after, size, NULL));
    OK(yoke_queue_wait(t->queue));
    SAME(between, first, size);
    SAME(after, second, size);
}

static void launches_on_byte_ranges_leave_the_rest(trial *t) {
    yoke_kernel *affine = trial_kernel(t, SOURCE_RANGES, "affine");
    uint32_t *x = trial_noise(t, BYTES, 1);
    uint32_t *y = trial_noise(t, BYTES, 2);
    yoke_buffer *xs = trial_buffer(t, BYTES, x);
    yoke_buffer *ys = trial_buffer(t, BYTES, y);
    OK(YOKE_LAUNCH(t->queue, affine, yoke_with_offset(yoke_range1(300), 100, 0, 0),
                   yoke_part(yoke_overwrites(ys), 400, 1200), yoke_part(yoke_reads(xs), 400, 1200),
                   yoke_uint(3), yoke_uint(1)));
    trial_affine(y, x, 3, 1, 100, 400);
    OK(yoke_write(t->queue, ys, 1400, x, 400));
    memcpy(y + 350, x, 400);
    OK(YOKE_LAUNCH(t->queue, affine, yoke_with_offset(yoke_range1(700), 300, 0, 0),
                   yoke_part(yoke_updates(ys), 1200, YOKE_WHOLE), yoke_reads(ys), yoke_uint(5),
                   yoke_uint(2)));
    trial_affine(y, y, 5, 2, 300, ITEMS);
    CONTAINS(ys, y);
    CONTAINS(xs, x);
}

static void only_missing_bytes_move(trial *t) {
    yoke_kernel *affine = trial_kernel(t, SOURCE_RANGES, "affine");
    uint32_t *x = trial_noise(t, BYTES, 1);
    yoke_buffer *xs = trial_buffer(t, BYTES, x);
    yoke_buffer *ys = trial_buffer(t, BYTES, x);
    uint64_t moved = 0;
    for (uint32_t step = 0; step < 3; step++) {
        OK(YOKE_LAUNCH(t->queue, affine, yoke_range1(ITEMS), yoke_overwrites(ys), yoke_reads(xs),
                       yoke_uint(step), yoke_uint(7)));
        OK(yoke_queue_wait(t->queue));
        moved = step ? moved : trial_counter(t, YOKE_COUNTER_BYTES_IN);
    }
    EQUAL(trial_counter(t, YOKE_COUNTER_BYTES_IN), moved);
    moved = trial_counter(t, YOKE_COUNTER_BYTES_OUT);
    uint32_t item = 0;
    OK(yoke_read(t->queue, ys, 40, &item, sizeof item));
    EQUAL(item, 2 * x[10] + 7);
    EXPECT(trial_counter(t, YOKE_COUNTER_BYTES_OUT) - moved <= sizeof item);
}

static void resizing_keeps_the_shared_bytes_and_zeroes_new_ones(trial *t) {
    const size_t large = 100000;
    char *model = trial_noise(t, large, 1);
    yoke_buffer *buffer = on_device(t, BYTES, model);
    OK(yoke_buffer_resize(buffer, 1001));
    EQUAL(yoke_buffer_size(buffer), 1001);
    OK(yoke_buffer_resize(buffer, large));
    memset(model + 1001, 0, large - 1001);
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, large - 64), "z", 1, 64, NULL));
    memset(model + large - 64, 'z', 64);
    CONTAINS(buffer, model);
    OK(yoke_buffer_resize(buffer, 0));
    OK(yoke_buffer_resize(buffer, 16));
    CONTAINS(buffer, trial_memory(t, 16));
}

static void a_buffer_is_held_on_the_host(trial *t) {
    char *model = trial_noise(t, BYTES, 1);
    yoke_buffer *buffer = on_device(t, BYTES, model);
    yoke_hold *hold = NULL;
    OK(yoke_acquire(t->queue, yoke_part(yoke_updates(buffer), 100, 900), NULL, &hold));
    char *bytes = yoke_hold_pointer(hold);
    EXPECT(bytes != NULL);
    SAME(bytes + 100, model + 100, 900);
    memset(bytes + 200, 'h', 50);
    memset(model + 200, 'h', 50);
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 2000), "f", 1, 8, NULL));
    memset(model + 2000, 'f', 8);
    FAILS(yoke_fill(t->queue, yoke_in_buffer(buffer, 996), "g", 1, 8, NULL), YOKE_ERROR_STATE);
    yoke_hold_release(hold);

    yoke_buffer *copy = trial_buffer(t, BYTES, NULL);
    OK(yoke_copy(t->queue, yoke_in_buffer(copy, 0), yoke_in_buffer(buffer, 0), BYTES, NULL));
    CONTAINS(copy, model);
}

static void a_buffer_is_held_on_the_device(trial *t) {
    uint32_t *model = trial_noise(t, BYTES, 1);
    uint32_t *found = trial_memory(t, BYTES);
    yoke_buffer *buffer = on_device(t, BYTES, model);
    yoke_hold *hold = NULL;
    OK(yoke_acquire(t->queue, yoke_updates(buffer), t->device, &hold));
    uint32_t *items = yoke_hold_pointer(hold);
    EXPECT(items != NULL);
    if (t->properties->portable_kernels) {
        OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_RANGES, "affine"), yoke_range1(ITEMS),
                       yoke_pointer(items), yoke_pointer(items), yoke_uint(3), yoke_uint(4)));
        trial_affine(model, model, 3, 4, 0, ITEMS);
    }
    OK(yoke_fill(t->queue, yoke_at_pointer(items + 10), "held", 4, 4, NULL));
    memcpy(model + 10, "held", 4); /* NOLINT(bugprone-not-null-terminated-result) */
    OK(yoke_copy(t->queue, yoke_at_pointer(found), yoke_at_pointer(items), BYTES, NULL));
    yoke_hold_release(hold);
    CONTAINS(buffer, model);
    OK(yoke_queue_wait(t->queue));
    SAME(found, model, BYTES);
}

static void a_wrapped_array_gets_the_newest_contents(trial *t) {
    char *array = trial_noise(t, BYTES, 1);
    char *model = trial_noise(t, BYTES, 1);
    yoke_buffer *buffer = NULL;
    OK(yoke_buffer_wrap(t->runtime, NULL, array, BYTES, &buffer));
    OK(yoke_copy(t->queue, yoke_in_buffer(buffer, 2000), yoke_in_buffer(buffer, 1), 1000, NULL));
    memcpy(model + 2000, model + 1, 1000);
    yoke_buffer_release(buffer);
    SAME(array, model, BYTES);
}

static void use_briefly(trial *t, size_t size, uint64_t idle) {
    yoke_buffer *buffer = NULL;
    OK(yoke_buffer_create(t->runtime, size, &buffer));
    OK(yoke_fill(t->queue, yoke_in_buffer(buffer, 0), "p", 1, size, NULL));
    OK(yoke_queue_wait(t->queue));
    EXPECT(trial_counter(t, YOKE_COUNTER_MEMORY_IN_USE) >= idle + size);
    yoke_buffer_release(buffer);
    OK(yoke_queue_wait(t->queue));
}

static void the_pool_reuses_memory_until_it_is_trimmed(trial *t) {
    const size_t size = 1 << 20;
    OK(yoke_trim(t->runtime));
    const uint64_t idle = trial_counter(t, YOKE_COUNTER_MEMORY_IN_USE);
    use_briefly(t, size, idle);
    const uint64_t allocations = trial_counter(t, YOKE_COUNTER_DRIVER_ALLOCATIONS);
    for (int i = 0; i < 5; i++)
        use_briefly(t, size, idle);
    EQUAL(trial_counter(t, YOKE_COUNTER_DRIVER_ALLOCATIONS), allocations);
    EQUAL(trial_counter(t, YOKE_COUNTER_MEMORY_IN_USE), idle);
    EXPECT(trial_counter(t, YOKE_COUNTER_MEMORY_POOLED) >= size);
    EXPECT(trial_counter(t, YOKE_COUNTER_MEMORY_PEAK) >= idle + size);
    OK(yoke_trim(t->runtime));
    EQUAL(trial_counter(t, YOKE_COUNTER_MEMORY_POOLED), 0);
    use_briefly(t, size, idle);
    EXPECT(trial_counter(t, YOKE_COUNTER_DRIVER_ALLOCATIONS) > allocations);
}

const conformance_case buffer_cases[] = {
    CASE(new_buffers_read_as_zero, NEEDS_NOTHING),
    CASE(data_of_any_size_makes_the_round_trip, NEEDS_NOTHING),
    CASE(write_returns_with_its_source_free, NEEDS_NOTHING),
    CASE(partial_writes_and_reads_keep_their_neighbours, NEEDS_NOTHING),
    CASE(asynchronous_writes_and_reads_keep_their_order, NEEDS_NOTHING),
    CASE(launches_on_byte_ranges_leave_the_rest, NEEDS_KERNELS),
    CASE(only_missing_bytes_move, NEEDS_KERNELS),
    CASE(resizing_keeps_the_shared_bytes_and_zeroes_new_ones, NEEDS_NOTHING),
    CASE(a_buffer_is_held_on_the_host, NEEDS_NOTHING),
    CASE(a_buffer_is_held_on_the_device, NEEDS_DEVICE_POINTERS),
    CASE(a_wrapped_array_gets_the_newest_contents, NEEDS_NOTHING),
    CASE(the_pool_reuses_memory_until_it_is_trimmed, NEEDS_NOTHING),
    {0}};
