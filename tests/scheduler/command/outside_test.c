/* Commands that the application ends: holds, and the events that pollers complete. */
#include "node.h"

#include <pthread.h>

typedef struct adder {
    const node *sim;
    yoke_buffer *buffer;
    yoke_status status;
} adder;

static void *add_one(void *data) {
    adder *job = data;
    job->status = node_add(job->sim, job->sim->queue, job->buffer, 1, NULL);
    return NULL;
}

static void a_hold_refuses_its_own_thread_and_delays_others(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    adder other = {&sim, node_words(sim.queue, 1, 0), YOKE_ERROR_STATE};
    yoke_hold *hold = NULL;
    assert_ok(yoke_acquire(sim.queue, yoke_updates(other.buffer), NULL, &hold));
    assert_fails(node_add(&sim, sim.queue, other.buffer, 1, NULL), YOKE_ERROR_STATE, "acquired");
    assert_ok(yoke_queue_wait(sim.queue));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, add_one, &other), 0);
    pthread_join(thread, NULL);
    assert_ok(other.status);
    *(uint32_t *)yoke_hold_pointer(hold) = 41;
    yoke_hold_release(hold);
    assert_words(sim.queue, other.buffer, 42);
    assert_ok(node_close(&sim));
}

static void a_replay_that_a_hold_refuses_runs_no_step(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_buffer *first = node_words(sim.queue, 8, 1);
    yoke_buffer *second = node_words(sim.queue, 8, 1);
    yoke_recording *recording = NULL;
    yoke_hold *hold = NULL;
    assert_ok(yoke_record_begin(sim.queue));
    assert_ok(node_add(&sim, sim.queue, first, 1, NULL));
    assert_ok(node_add(&sim, sim.queue, second, 1, NULL));
    assert_ok(yoke_record_end(sim.queue, &recording));
    assert_ok(yoke_acquire(sim.queue, yoke_reads(second), NULL, &hold));
    assert_ok(yoke_recording_set_argument(recording, 1, 0, yoke_uint(5)));
    assert_fails(yoke_replay(recording, NULL), YOKE_ERROR_STATE, "release them first");
    yoke_hold_release(hold);
    assert_ok(yoke_replay(recording, NULL));
    assert_words(sim.queue, first, 2);
    assert_words(sim.queue, second, 6);
    assert_ok(node_close(&sim));
}

static void a_replay_of_no_steps_follows_its_events(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    yoke_recording *recording = NULL;
    yoke_event *gate = NULL;
    yoke_event *done = NULL;
    assert_ok(yoke_record_begin(sim.queue));
    assert_ok(yoke_record_end(sim.queue, &recording));
    assert_ok(yoke_event_create(sim.runtime, &gate));
    assert_ok(yoke_replay(recording, OPTIONS(.wait = &gate, .wait_count = 1, .event = &done)));
    assert_int_equal(yoke_event_wait_for(done, 0.01), YOKE_ERROR_TIMEOUT);
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_ok(yoke_event_wait(done));
    assert_ok(node_close(&sim));
}

static void the_hold_of_a_released_wrapping_buffer_brings_the_bytes_home(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    for (int blocking = 0; blocking < 2; blocking++) {
        uint32_t word = 1;
        yoke_buffer *buffer = NULL;
        yoke_hold *hold = NULL;
        assert_ok(yoke_buffer_wrap(sim.runtime, NULL, &word, sizeof word, &buffer));
        assert_ok(node_add(&sim, sim.queue, buffer, 4, NULL));
        const yoke_argument access = yoke_updates(buffer);
        assert_ok(blocking ? yoke_acquire(sim.queue, access, sim.devices[0], &hold)
                           : yoke_acquire_async(sim.queue, access, sim.devices[0], NULL, &hold));
        yoke_buffer_release(buffer);
        assert_int_equal(word, 1);
        yoke_hold_release(hold);
        assert_int_equal(word, 5);
    }
    assert_ok(node_close(&sim));
}

static void memory_that_is_wrapped_twice_loses_no_update(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    uint32_t words[8] = {0};
    yoke_buffer *buffers[3];
    yoke_buffer *beyond = NULL;
    assert_ok(yoke_buffer_wrap(sim.runtime, NULL, words, 24, &buffers[0]));
    assert_ok(yoke_buffer_wrap(sim.runtime, NULL, words, 24, &buffers[1]));
    assert_ok(yoke_buffer_wrap(sim.runtime, NULL, words + 2, 8, &buffers[2]));
    assert_fails(yoke_buffer_wrap(sim.runtime, NULL, words + 4, 16, &beyond), YOKE_ERROR_ARGUMENT,
                 "overlaps the 24 bytes");
    for (size_t i = 0; i < 3; i++)
        assert_ok(node_add(&sim, sim.queue, buffers[i], 1, NULL));
    yoke_buffer_release(buffers[0]);
    yoke_buffer_release(buffers[1]);
    assert_memory_equal(words, ((uint32_t[]){2, 2, 3, 3, 2, 2, 0, 0}), sizeof words);
    words[0] = 9;
    assert_ok(node_add(&sim, sim.queue, buffers[2], 1, NULL));
    yoke_buffer_release(buffers[2]);
    assert_memory_equal(words, ((uint32_t[]){9, 2, 4, 4, 2, 2, 0, 0}), sizeof words);
    assert_ok(yoke_buffer_wrap(sim.runtime, NULL, words + 4, 16, &beyond));
    assert_ok(node_close(&sim));
}

typedef struct releaser {
    yoke_buffer *buffer;
    uint32_t word, seen;
} releaser;

static void *release_and_look(void *data) {
    releaser *job = data;
    yoke_buffer_release(job->buffer);
    job->seen = job->word;
    return NULL;
}

static void releasing_a_wrapping_buffer_waits_for_another_threads_hold(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    releaser other = {0};
    yoke_hold *hold = NULL;
    assert_ok(yoke_buffer_wrap(sim.runtime, NULL, &other.word, sizeof other.word, &other.buffer));
    assert_ok(yoke_acquire(sim.queue, yoke_updates(other.buffer), NULL, &hold));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, release_and_look, &other), 0);
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL); /* Its chance to return early. */
    *(uint32_t *)yoke_hold_pointer(hold) = 7;
    yoke_hold_release(hold);
    pthread_join(thread, NULL);
    assert_int_equal(other.seen, 7);
    assert_ok(node_close(&sim));
}

static void commands_behind_an_open_event_leave_room_below_the_depth(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", &(yoke_options){.depth = 16});
    yoke_buffer *gated = node_words(sim.queue, 1, 0);
    yoke_buffer *loose = node_words(sim.queue, 1, 0);
    assert_ok(yoke_queue_wait(sim.queue));
    yoke_event *gate = NULL;
    assert_ok(yoke_event_create(sim.runtime, &gate));
    for (int i = 0; i < 14; i++)
        assert_ok(node_add(&sim, sim.queue, gated, 1, OPTIONS(.wait = &gate, .wait_count = 1)));
    for (int i = 0; i < 20; i++)
        assert_ok(node_add(&sim, sim.queue, loose, 1, NULL));
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    assert_words(sim.queue, gated, 14);
    assert_words(sim.queue, loose, 20);
    assert_ok(node_close(&sim));
}

typedef struct one_shot {
    yoke_runtime *runtime;
    yoke_event *event;
    unsigned calls;
} one_shot;

static bool complete_and_leave(void *data) {
    one_shot *shot = data;
    shot->calls++;
    yoke_event_complete(shot->event, YOKE_SUCCESS);
    yoke_poller_remove(shot->runtime, complete_and_leave, shot);
    return false;
}

static void a_poller_can_remove_itself(void **state) {
    (void)state;
    node sim;
    node_open(&sim, "{}", NULL);
    one_shot shots[] = {{.runtime = sim.runtime}, {.runtime = sim.runtime}};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(yoke_event_create(sim.runtime, &shots[i].event));
        assert_ok(yoke_poller_add(sim.runtime, complete_and_leave, &shots[i]));
    }
    assert_ok(yoke_event_wait(shots[0].event));
    assert_words(sim.queue, node_words(sim.queue, 1, 3), 3);
    assert_int_equal(shots[0].calls, 1);
    assert_int_equal(shots[1].calls, 1);
    assert_ok(node_close(&sim));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hold_refuses_its_own_thread_and_delays_others),
        cmocka_unit_test(a_replay_that_a_hold_refuses_runs_no_step),
        cmocka_unit_test(a_replay_of_no_steps_follows_its_events),
        cmocka_unit_test(the_hold_of_a_released_wrapping_buffer_brings_the_bytes_home),
        cmocka_unit_test(memory_that_is_wrapped_twice_loses_no_update),
        cmocka_unit_test(releasing_a_wrapping_buffer_waits_for_another_threads_hold),
        cmocka_unit_test(commands_behind_an_open_event_leave_room_below_the_depth),
        cmocka_unit_test(a_poller_can_remove_itself)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
