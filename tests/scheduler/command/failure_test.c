/* Lost devices, failed tasks, and waits that must end. */
#include "node.h"

#include <semaphore.h>
#include <time.h>

enum { WORDS = 1000, TASKS = 60 };

static void work_that_has_not_started_leaves_a_lost_device(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"item_ns\": 1000, \"faults\": {\"lost_at_launch\": 1}}, {\"item_ns\": 1000}",
              NULL);
    yoke_buffer *buffers[TASKS];
    yoke_event *events[TASKS];
    for (uint32_t i = 0; i < TASKS; i++) {
        buffers[i] = node_words(sim.queue, WORDS, i);
        assert_ok(node_add(&sim, sim.queue, buffers[i], 1, OPTIONS(.event = &events[i])));
    }
    assert_fails(yoke_queue_wait(sim.queue), YOKE_ERROR_DEVICE_LOST, "add on sim:0: sim:0 is lost");
    assert_int_equal(sim.warnings, 1);
    assert_contains(sim.warning, "device_lost");
    size_t failed = 0;
    for (uint32_t i = 0; i < TASKS; i++) {
        uint32_t word = 0;
        if (yoke_event_wait(events[i]) == YOKE_SUCCESS) {
            assert_words(sim.queue, buffers[i], i + 1);
        } else {
            failed++;
            assert_fails(yoke_read(sim.queue, buffers[i], 0, &word, 4), YOKE_ERROR_POISONED,
                         "sim:0 is lost");
        }
    }
    assert_in_range(failed, 1, 2); /* Its window. */
    assert_ok(node_close(&sim));
}

static void bytes_that_only_a_lost_device_had_are_poisoned(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{\"faults\": {\"lost_at_launch\": 2}}, {}", NULL);
    yoke_queue *doomed = node_queue(&sim, 0);
    yoke_queue *healthy = node_queue(&sim, 1);
    yoke_buffer *only_there = node_words(doomed, WORDS, 1);
    yoke_buffer *also_elsewhere = node_words(doomed, WORDS, 2);
    assert_ok(YOKE_LAUNCH(healthy, sim.blur, yoke_with_offset(yoke_range1(1), 1, 0, 0),
                          yoke_reads(also_elsewhere), yoke_updates(node_words(healthy, 3, 0))));
    assert_ok(node_add(&sim, doomed, only_there, 1, NULL));
    assert_ok(yoke_queue_wait(doomed));
    assert_ok(yoke_queue_wait(healthy));
    assert_ok(node_add(&sim, doomed, node_words(doomed, 1, 0), 1, NULL));
    assert_fails(yoke_queue_wait(doomed), YOKE_ERROR_DEVICE_LOST, "sim:0");
    uint32_t word = 9;
    assert_fails(yoke_read(healthy, only_there, 0, &word, 4), YOKE_ERROR_POISONED, "sim:0 is lost");
    assert_int_equal(word, 9);
    assert_words(healthy, also_elsewhere, 2);
    assert_fails(node_add(&sim, doomed, also_elsewhere, 1, NULL), YOKE_ERROR_DEVICE_LOST, "sim:0");
    assert_words(healthy, also_elsewhere, 2);
    assert_fails(yoke_device_wait(sim.devices[0]), YOKE_ERROR_DEVICE_LOST, "sim:0");
    assert_ok(node_close(&sim));
}

static yoke_status refuse(void *const *arguments, void *data) {
    (void)arguments, (void)data;
    return yoke_fail(YOKE_ERROR_TASK, "the disk is full");
}

static void poison_follows_the_data_until_it_is_overwritten(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *source = node_words(sim.queue, WORDS, 1);
    yoke_buffer *derived = node_words(sim.queue, WORDS, 2);
    const yoke_argument second_word = yoke_part(yoke_updates(source), 4, 4);
    assert_ok(yoke_host_task(sim.queue, refuse, NULL, &second_word, 1, NULL));
    assert_ok(yoke_copy(sim.queue, yoke_in_buffer(derived, 0), yoke_in_buffer(source, 0), 8, NULL));
    assert_fails(yoke_queue_wait(sim.queue), YOKE_ERROR_TASK, "host task: the disk is full");
    assert_ok(yoke_queue_wait(sim.queue));
    uint32_t words[2] = {0};
    assert_ok(yoke_read(sim.queue, source, 0, words, 4));
    assert_ok(yoke_read(sim.queue, derived, 8, words + 1, 4));
    assert_memory_equal(words, ((uint32_t[]){1, 2}), sizeof words);
    assert_fails(yoke_read(sim.queue, derived, 0, words, 4), YOKE_ERROR_POISONED, "disk is full");
    assert_ok(yoke_write(sim.queue, derived, 0, (uint32_t[]){2, 2}, 8));
    assert_words(sim.queue, derived, 2);
    assert_ok(node_close(&sim));
}

static void a_failure_passes_down_the_pointers_until_it_is_reported(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *buffer = node_words(sim.queue, 1, 1);
    const uint32_t never_filled = 7;
    assert_ok(yoke_host_task(sim.queue, refuse, NULL, NULL, 0, NULL));
    assert_words(sim.queue, buffer, 1);
    assert_fails(yoke_write(sim.queue, buffer, 0, &never_filled, 4), YOKE_ERROR_POISONED, "disk");
    assert_fails(yoke_queue_wait(sim.queue), YOKE_ERROR_TASK, "disk");
    assert_ok(yoke_write(sim.queue, buffer, 0, &never_filled, 4));
    assert_words(sim.queue, buffer, 7);
    assert_ok(node_close(&sim));
}

static yoke_status refuse_by_number(void *const *arguments, void *number) {
    (void)arguments;
    return yoke_fail(YOKE_ERROR_TASK, "failure %d.", *(const int *)number);
}

static void a_queue_reports_the_failure_that_no_event_has(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    int numbers[TASKS];
    yoke_event *events[TASKS];
    for (int count = 2; count <= TASKS; count += TASKS - 2) {
        for (int i = 0; i < count; i++) {
            numbers[i] = i;
            assert_ok(
                yoke_host_task(sim.queue, refuse_by_number, &numbers[i], NULL, 0,
                               OPTIONS(.flags = YOKE_COMMAND_UNORDERED, .event = &events[i])));
        }
        assert_ok(yoke_device_wait(sim.devices[0]));
        for (int i = 0; i < count - 1; i++)
            assert_fails(yoke_event_wait(events[i]), YOKE_ERROR_TASK, "failure");
        assert_fails(yoke_queue_wait(sim.queue), YOKE_ERROR_TASK,
                     count == 2 ? "failure 1." : "failure");
        assert_ok(yoke_queue_wait(sim.queue));
    }
    assert_ok(node_close(&sim));
}

static void closing_reports_the_failure_of_a_released_queue(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    assert_ok(yoke_host_task(sim.queue, refuse, NULL, NULL, 0, NULL));
    yoke_queue_release(sim.queue);
    assert_fails(node_close(&sim), YOKE_ERROR_TASK, "the disk is full");
}

static void a_wait_times_out_and_the_work_goes_on(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *buffer = node_words(sim.queue, WORDS, 1);
    yoke_event *gate = NULL;
    yoke_event *added = NULL;
    assert_ok(yoke_event_create(sim.runtime, &gate));
    assert_ok(node_add(&sim, sim.queue, buffer, 1,
                       OPTIONS(.wait = &gate, .wait_count = 1, .event = &added)));
    assert_fails(yoke_queue_wait_for(sim.queue, 0.01), YOKE_ERROR_TIMEOUT, "0.01 s");
    assert_fails(yoke_event_wait_for(added, 0), YOKE_ERROR_TIMEOUT, "not finished");
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_fails(yoke_event_complete(gate, YOKE_SUCCESS), YOKE_ERROR_STATE, "only once");
    assert_words(sim.queue, buffer, 2);
    assert_ok(node_close(&sim));
}

static void closing_ends_open_events_and_holds(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_event *gate = NULL;
    yoke_hold *hold = NULL;
    assert_ok(yoke_event_create(sim.runtime, &gate));
    assert_ok(yoke_acquire(sim.queue, yoke_updates(node_words(sim.queue, 1, 0)), NULL, &hold));
    assert_ok(node_add(&sim, sim.queue, node_words(sim.queue, 1, 0), 1,
                       OPTIONS(.wait = &gate, .wait_count = 1)));
    assert_fails(node_close(&sim), YOKE_ERROR_TASK, "ended before it was completed");
}

static void submission_blocks_at_the_depth(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", &(yoke_options){.depth = 16});
    yoke_buffer *buffer = node_words(sim.queue, WORDS, 0);
    for (uint64_t submitted = 1; submitted <= 100; submitted++) {
        assert_ok(node_add(&sim, sim.queue, buffer, 1, NULL));
        assert_true(submitted - node_counter(&sim, 0, YOKE_COUNTER_LAUNCHES) <= 16);
    }
    assert_true(node_counter(&sim, 0, YOKE_COUNTER_LAUNCHES) < 100);
    assert_words(sim.queue, buffer, 100);
    assert_ok(node_close(&sim));
}

static yoke_status post(void *const *arguments, void *semaphore) {
    (void)arguments;
    sem_post(semaphore);
    return YOKE_SUCCESS;
}

static void work_moves_on_while_the_application_is_elsewhere(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_queue *host = NULL;
    assert_ok(yoke_queue_create(sim.runtime, "host", NULL, &host));
    yoke_buffer *buffer = node_words(host, 1 << 20, 0);
    sem_t posted;
    sem_init(&posted, 0, 0);
    for (int i = 0; i < 3; i++) {
        assert_ok(node_add(&sim, host, buffer, 1, NULL));
        assert_ok(
            yoke_host_task(host, post, &posted, (yoke_argument[]){yoke_reads(buffer)}, 1, NULL));
    }
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += 30;
    for (int i = 0; i < 3; i++)
        assert_int_equal(sem_timedwait(&posted, &limit), 0);
    assert_words(host, buffer, 3);
    assert_ok(node_close(&sim));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_that_has_not_started_leaves_a_lost_device),
        cmocka_unit_test(bytes_that_only_a_lost_device_had_are_poisoned),
        cmocka_unit_test(poison_follows_the_data_until_it_is_overwritten),
        cmocka_unit_test(a_failure_passes_down_the_pointers_until_it_is_reported),
        cmocka_unit_test(a_queue_reports_the_failure_that_no_event_has),
        cmocka_unit_test(closing_reports_the_failure_of_a_released_queue),
        cmocka_unit_test(a_wait_times_out_and_the_work_goes_on),
        cmocka_unit_test(closing_ends_open_events_and_holds),
        cmocka_unit_test(submission_blocks_at_the_depth),
        cmocka_unit_test(work_moves_on_while_the_application_is_elsewhere)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
