/* The algorithms as commands: events, recordings, pointers, memory and mistakes. */
#include "subject.h"

enum { COUNT = 20000 };

static yoke_array upload_falling(uint64_t highest, size_t count) {
    uint64_t *numbers = make_numbers(YOKE_TYPE_UINT, count, PATTERN_FEW);
    for (size_t i = 0; i < count; i++)
        numbers[i] = highest - i;
    const yoke_array array = upload(YOKE_TYPE_UINT, numbers, count);
    free(numbers);
    return array;
}

static void check_events(size_t count) {
    const yoke_array keys = upload_falling(COUNT, count);
    const yoke_array values = upload_falling(COUNT, count);
    const yoke_array items = upload_falling(count, count);
    yoke_event *gate = NULL;
    yoke_event *events[2] = {NULL};
    uint32_t sum = 1;
    assert_ok(yoke_event_create(subject.runtime, &gate));
    yoke_command_options options = {
        .size = sizeof options, .wait = &gate, .wait_count = 1, .event = &events[0]};
    assert_ok(yoke_sort_pairs(subject.queue, keys, values, NULL, &options));
    events[1] = gate; /* One variable names the awaited event and takes the new one. */
    options.wait = options.event = &events[1];
    assert_ok(yoke_reduce(subject.queue, YOKE_SUM, yoke_at_pointer(&sum), items, &options));
    for (size_t i = 0; i < LENGTH(events); i++)
        assert_int_equal(yoke_event_wait_for(events[i], 0.01), YOKE_ERROR_TIMEOUT);
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    for (size_t i = 0; i < LENGTH(events); i++) {
        assert_ok(yoke_event_wait(events[i]));
        yoke_event_release(events[i]);
    }
    assert_int_equal(sum, count * (count + 1) / 2);
    yoke_event_release(gate);
    yoke_buffer_release(items.buffer);
    yoke_buffer_release(keys.buffer);
    yoke_buffer_release(values.buffer);
}

void algorithms_wait_for_events_and_give_one(void **state) {
    (void)state;
    check_events(COUNT);
    check_events(0);
}

void a_recording_replays_on_new_contents(void **state) {
    (void)state;
    const yoke_array keys = upload_falling(COUNT, COUNT);
    const yoke_array values = upload_falling(COUNT, COUNT);
    const yoke_array kept = upload_falling(COUNT, COUNT);
    const yoke_sort_options three_passes = {.size = sizeof three_passes, .end_bit = 24};
    uint32_t sum = 0;
    uint64_t nonzero = 0;
    yoke_recording *recording = NULL;
    assert_ok(yoke_record_begin(subject.queue));
    assert_ok(yoke_sort_pairs(subject.queue, keys, values, &three_passes, NULL));
    assert_fails(yoke_reduce_to_host(subject.queue, YOKE_SUM, &sum, keys), YOKE_ERROR_STATE,
                 "cannot be recorded");
    assert_ok(yoke_gather(subject.queue, values, kept, keys, NULL));
    assert_ok(yoke_scan_exclusive(subject.queue, YOKE_SUM, keys, keys, NULL));
    assert_ok(yoke_reduce(subject.queue, YOKE_SUM, yoke_at_pointer(&sum), keys, NULL));
    assert_ok(yoke_compact(subject.queue, values, yoke_at_pointer(&nonzero), kept, keys, NULL));
    assert_ok(yoke_record_end(subject.queue, &recording));
    for (uint32_t lowest = 0; lowest < 3; lowest++) {
        static uint32_t numbers[COUNT];
        uint32_t before = 0;
        uint32_t expected = 0;
        for (uint32_t i = 0; i < COUNT; i++) {
            numbers[COUNT - 1 - i] = lowest + i;
            expected += before;
            before += lowest + i;
        }
        assert_ok(yoke_write(subject.queue, keys.buffer, keys.first * keys.item_size, numbers,
                             sizeof numbers));
        assert_ok(yoke_replay(recording, NULL));
        assert_ok(yoke_queue_wait(subject.queue));
        assert_int_equal(sum, expected);
        assert_int_equal(nonzero, lowest == 0 ? COUNT - 2 : COUNT - 1);
    }
    yoke_recording_release(recording);
    yoke_buffer_release(keys.buffer);
    yoke_buffer_release(values.buffer);
    yoke_buffer_release(kept.buffer);
}

void algorithms_work_on_pointers(void **state) {
    (void)state;
    if (!yoke_device_get_properties(subject.device)->device_pointers)
        skip_because("%s has no device pointers", yoke_device_id(subject.device));
    static uint32_t numbers[2][COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        numbers[0][i] = COUNT - i;
        numbers[1][i] = i;
    }
    void *memory = NULL;
    assert_ok(yoke_malloc(subject.device, YOKE_POINTER_DEVICE, sizeof numbers, &memory));
    const yoke_array keys = yoke_array_at(memory, YOKE_TYPE_UINT, COUNT);
    const yoke_array values = yoke_starting_at(keys, COUNT);
    const yoke_location device = yoke_at_pointer(memory);
    assert_ok(yoke_copy(subject.queue, device, yoke_at_pointer(numbers), sizeof numbers, NULL));
    assert_ok(yoke_sort_pairs(subject.queue, keys, values, NULL, NULL));
    assert_ok(yoke_scan_inclusive(subject.queue, YOKE_SUM, keys, keys, NULL));
    assert_ok(yoke_copy(subject.queue, yoke_at_pointer(numbers), device, sizeof numbers, NULL));
    assert_ok(yoke_queue_wait(subject.queue));
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_int_equal(numbers[0][i], (i + 1) * (i + 2) / 2);
        assert_int_equal(numbers[1][i], COUNT - 1 - i);
    }
    assert_ok(yoke_free(subject.runtime, memory));
}

void scratch_memory_is_reused(void **state) {
    (void)state;
    const yoke_array keys = upload_falling(COUNT, COUNT);
    const yoke_array values = upload_falling(COUNT, COUNT);
    uint64_t allocations[10];
    for (size_t i = 0; i < LENGTH(allocations); i++) {
        assert_ok(yoke_sort_pairs(subject.queue, keys, values, NULL, NULL));
        assert_ok(yoke_queue_wait(subject.queue));
        assert_ok(yoke_counter_read(subject.runtime, subject.device,
                                    YOKE_COUNTER_DRIVER_ALLOCATIONS, &allocations[i]));
    }
    assert_int_equal(allocations[LENGTH(allocations) - 1], allocations[1]);
    yoke_buffer_release(keys.buffer);
    yoke_buffer_release(values.buffer);
}

#define assert_refused(call, words) assert_fails(call, YOKE_ERROR_ARGUMENT, words)

void bad_arguments_are_named_and_change_nothing(void **state) {
    (void)state;
    yoke_queue *queue = subject.queue;
    const yoke_array all = upload_falling(100, 100);
    const yoke_array front = yoke_array_of(all.buffer, YOKE_TYPE_UINT, 10);
    const yoke_array back = yoke_starting_at(front, 50);
    const yoke_array reals = yoke_array_of(all.buffer, YOKE_TYPE_FLOAT, 10);
    const yoke_location nowhere = yoke_at_pointer(NULL);
    const yoke_sort_options too_wide = {.size = sizeof too_wide, .end_bit = 33};
    const yoke_command_options timed = {.size = sizeof timed, .flags = YOKE_COMMAND_TIMED};
    uint64_t result = 0;
    assert_refused(yoke_sort(NULL, all, NULL, NULL), "yoke_sort: the queue is NULL");
    assert_refused(yoke_sort(queue, yoke_starting_at(all, 7), NULL, NULL), "buffer holds 106");
    assert_refused(yoke_sort(queue, yoke_starting_at(all, SIZE_MAX), NULL, NULL), "holds 106");
    assert_refused(yoke_sort(queue, yoke_array_of(NULL, YOKE_TYPE_INT, 1), NULL, NULL), "NULL");
    assert_refused(yoke_sort(queue, yoke_array_of(all.buffer, YOKE_TYPE_SHORT, 2), NULL, NULL),
                   "not short");
    assert_refused(yoke_sort(queue, all, &too_wide, NULL), "bits 0 to 33");
    assert_refused(yoke_sort(queue, all, NULL, &timed), "YOKE_COMMAND_TIMED");
    assert_fails(yoke_sort(queue, yoke_array_at(&result, YOKE_TYPE_INT, 1UL << 32), NULL, NULL),
                 YOKE_ERROR_LIMIT, "limit of 4000000000");
    assert_refused(yoke_sort_pairs(queue, front, front, NULL, NULL), "overlap");
    assert_refused(yoke_sort_pairs(queue, back, yoke_records_of(all.buffer, 12, 10), NULL, NULL),
                   "4 or 8 bytes");
    assert_refused(yoke_reduce(queue, YOKE_SUM, nowhere, all, NULL), "`result` is NULL");
    assert_refused(
        yoke_reduce(queue, YOKE_MAX_AND_INDEX, yoke_in_buffer(all.buffer, 416), all, NULL),
        "`result`");
    assert_refused(yoke_reduce_to_host(queue, (yoke_operation)9, &result, all), "9 is not");
    assert_refused(yoke_dot_to_host(queue, &result, front, all), "10 and 100 items");
    assert_refused(yoke_dot_to_host(queue, &result, front, reals), "uint but `y` is float");
    assert_refused(yoke_scan_inclusive(queue, YOKE_SUM, yoke_starting_at(front, 1), front, NULL),
                   "overlap");
    assert_refused(yoke_scan_exclusive(queue, YOKE_MIN_AND_INDEX, all, all, NULL), "operation");
    assert_refused(yoke_compact(queue, back, nowhere, front, reals, NULL), "not float");
    assert_refused(yoke_compact(queue, front, nowhere, front, back, NULL), "overlap");
    assert_refused(yoke_gather(queue, back, front, reals, NULL), "not float");
    assert_refused(yoke_gather(queue, back, yoke_records_of(all.buffer, 8, 2), front, NULL),
                   "items of 4 bytes");
    yoke_array shifted = front;
    assert_ok(yoke_buffer_view(all.buffer, 36, 40, &shifted.buffer));
    assert_refused(yoke_scan_inclusive(queue, YOKE_SUM, shifted, front, NULL), "overlap");
    assert_refused(yoke_gather(queue, front, shifted, back, NULL), "overlap");
    yoke_buffer_release(shifted.buffer);
    uint64_t *numbers = take(all);
    for (size_t i = 0; i < all.count; i++)
        assert_int_equal(numbers[i], 100 - i);
    free(numbers);
}
