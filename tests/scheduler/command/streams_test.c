/* Several streams on one device, and driver graphs with branches. A launch over WORDS takes 1 ms.
 */
#include "node.h"
#include "scheduler/scheduler.h"

#include <time.h>

enum { WORDS = 1000, PATCHES = 8, STREAMS = 4 };

static const char device[] =
    "{\"item_ns\": 1000, \"launch_ns\": 0, \"streams\": 4, \"graphs\": true, \"compute_units\": 4}";

typedef struct patches {
    node sim;
    yoke_buffer *buffers[PATCHES];
    double start;
} patches;

static void open_patches(patches *made, const char *devices) {
    node_open(&made->sim, devices, &(yoke_options){.tuning = YOKE_TUNING_OFF});
    for (size_t i = 0; i < PATCHES; i++)
        made->buffers[i] = node_words(made->sim.queue, WORDS, 0);
    assert_ok(yoke_queue_wait(made->sim.queue));
    made->start = yoke_time(made->sim.runtime);
}

/* Waits, and gives the whole milliseconds since the last call. */
static int milliseconds(patches *all) {
    assert_ok(yoke_device_wait(all->sim.devices[0]));
    const double start = all->start;
    all->start = yoke_time(all->sim.runtime);
    return (int)((all->start - start) * 1e3 + 0.5);
}

static void add_to_each(patches *all, const yoke_command_options *options) {
    for (size_t i = 0; i < PATCHES; i++)
        assert_ok(node_add(&all->sim, all->sim.queue, all->buffers[i], 1, options));
}

static void independent_launches_overlap_on_one_queue_or_several(void **state) {
    (void)state;
    patches all;
    open_patches(&all, device);
    add_to_each(&all, NULL);
    add_to_each(&all, NULL);
    assert_int_equal(milliseconds(&all), 2 * PATCHES / STREAMS);
    for (size_t i = 0; i < PATCHES; i++)
        assert_ok(node_add(&all.sim, node_queue(&all.sim, 0), all.buffers[i], 1, NULL));
    assert_int_equal(milliseconds(&all), PATCHES / STREAMS);
    for (size_t i = 0; i < PATCHES; i++)
        assert_words(all.sim.queue, all.buffers[i], 3);
    assert_ok(node_close(&all.sim));
}

static void launches_overlap_although_their_inputs_were_just_written(void **state) {
    (void)state;
    patches all;
    open_patches(&all, device);
    for (size_t i = 0; i < PATCHES; i++)
        all.buffers[i] = node_words(all.sim.queue, WORDS, 0);
    add_to_each(&all, NULL);
    assert_int_equal(milliseconds(&all), PATCHES / STREAMS);
    for (size_t i = 0; i < PATCHES; i++)
        assert_ok(node_add(&all.sim, all.sim.queue, node_words(all.sim.queue, WORDS, 0), 1, NULL));
    assert_int_equal(milliseconds(&all), PATCHES / STREAMS);
    assert_ok(node_close(&all.sim));
}

static void a_chain_stays_on_one_stream_and_repeats_need_no_commands(void **state) {
    (void)state;
    patches all;
    open_patches(&all, "{\"count\": 2, \"streams\": 4}");
    yoke_queue *queue = node_queue(&all.sim, 0);
    yoke_queue_release(all.sim.queue); /* A queue over both has existed. */
    const yk_worker *worker = all.sim.devices[0]->worker;
    const uint64_t commands = worker->scheduler->last_id;
    for (uint32_t i = 0; i < 400; i++)
        assert_ok(node_add(&all.sim, queue, all.buffers[0], i, NULL));
    assert_in_range(worker->scheduler->last_id - commands, 1, 8);
    assert_words(queue, all.buffers[0], 399 * 400 / 2);
    assert_int_equal(node_counter(&all.sim, 0, YOKE_COUNTER_LAUNCHES), 400);
    for (size_t i = 1; i < STREAMS; i++)
        assert_int_equal(worker->timelines[i].issued, 0);
    assert_ok(node_close(&all.sim));
}

static void a_timed_launch_runs_alone(void **state) {
    (void)state;
    patches all;
    open_patches(&all, device);
    yoke_buffer *own = node_words(all.sim.queue, WORDS, 0);
    add_to_each(&all, NULL);
    assert_ok(node_add(&all.sim, all.sim.queue, own, 1, OPTIONS(.flags = YOKE_COMMAND_TIMED)));
    add_to_each(&all, NULL);
    assert_int_equal(milliseconds(&all), 2 * PATCHES / STREAMS + 1);
    assert_ok(node_close(&all.sim));
}

/* Each patch is filled, gets two launches, and is copied to its own part of `results`. */
static yoke_recording *record_patches(patches *all, yoke_buffer *results, bool filled) {
    yoke_queue *queue = all->sim.queue;
    yoke_recording *recording = NULL;
    assert_ok(yoke_record_begin(queue));
    for (uint32_t i = 0; i < PATCHES; i++) {
        const yoke_location patch = yoke_in_buffer(all->buffers[i], 0);
        assert_ok(yoke_fill(queue, patch, &i, 4, filled ? WORDS * 4 : 0, NULL));
        assert_ok(node_add(&all->sim, queue, all->buffers[i], 10, NULL));
        assert_ok(node_add(&all->sim, queue, all->buffers[i], 100, NULL));
        assert_ok(yoke_copy(queue, yoke_in_buffer(results, 4 * (size_t)i), patch, 4, NULL));
    }
    assert_ok(yoke_record_end(queue, &recording));
    assert_ok(yoke_replay(recording, NULL));
    milliseconds(all);
    return recording;
}

static void a_recording_becomes_one_graph_with_branches_copies_and_fills(void **state) {
    (void)state;
    patches all;
    open_patches(&all, device);
    yoke_buffer *results = node_words(all.sim.queue, PATCHES, 0);
    yoke_recording *recording = record_patches(&all, results, true);
    const uint64_t before = node_counter(&all.sim, 0, YOKE_COUNTER_GRAPH_LAUNCHES);
    assert_ok(yoke_recording_set_argument(recording, 2, 0, yoke_uint(200)));
    assert_ok(yoke_replay(recording, NULL));
    assert_int_equal(milliseconds(&all), 2 * PATCHES / STREAMS);
    assert_int_equal(node_counter(&all.sim, 0, YOKE_COUNTER_GRAPH_LAUNCHES), before + 1);
    uint32_t words[PATCHES];
    assert_ok(yoke_read(all.sim.queue, results, 0, words, sizeof words));
    for (uint32_t i = 0; i < PATCHES; i++)
        assert_int_equal(words[i], i ? i + 110 : 210);
    assert_ok(node_close(&all.sim));
}

static yoke_status fail_late(void *const *arguments, void *data) {
    (void)arguments, (void)data;
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL); /* The replay comes first. */
    return yoke_fail(YOKE_ERROR_TASK, "the input is missing");
}

static void a_failure_poisons_only_the_steps_that_depend_on_it(void **state) {
    (void)state;
    patches all;
    open_patches(&all, device);
    yoke_queue *queue = all.sim.queue;
    yoke_buffer *results = node_words(queue, PATCHES, 0);
    yoke_recording *recording = record_patches(&all, results, false);
    assert_ok(yoke_replay(recording, NULL));
    const yoke_argument first = yoke_updates(all.buffers[0]);
    assert_ok(yoke_host_task(queue, fail_late, NULL, &first, 1, NULL));
    assert_ok(yoke_replay(recording, NULL));
    assert_fails(yoke_queue_wait(queue), YOKE_ERROR_TASK, "the input is missing");
    uint32_t words[PATCHES];
    assert_fails(yoke_read(queue, results, 0, words, 4), YOKE_ERROR_POISONED, "input is missing");
    assert_ok(yoke_read(queue, results, 4, words, sizeof words - 4));
    for (size_t i = 1; i < PATCHES; i++)
        assert_int_equal(words[i - 1], 330);
    assert_ok(node_close(&all.sim));
}

static const yk_backend *real_backend;
static int launches_left;

static yoke_status launch_or_refuse(yk_stream *stream, const yk_launch *launch) {
    return --launches_left ? real_backend->launch(stream, launch)
                           : yoke_fail(YOKE_ERROR_DRIVER, "no resources");
}

static void a_drivers_refusal_poisons_whichever_launch_it_meets(void **state) {
    (void)state;
    for (int refused = 1; refused <= 4; refused++) {
        patches all;
        open_patches(&all, "{}");
        yk_worker *worker = all.sim.devices[0]->worker;
        yk_backend refusing = *(real_backend = worker->backend);
        refusing.launch = launch_or_refuse;
        worker->backend = &refusing;
        launches_left = refused;
        yoke_event *event = NULL;
        for (int i = 1; i <= 4; i++)
            assert_ok(node_add(&all.sim, all.sim.queue, all.buffers[0], 1,
                               i == 3 ? OPTIONS(.event = &event) : NULL));
        assert_fails(yoke_queue_wait(all.sim.queue), YOKE_ERROR_DRIVER, "add on sim:0: no resou");
        uint32_t word = 0;
        assert_fails(yoke_read(all.sim.queue, all.buffers[0], 0, &word, 4), YOKE_ERROR_POISONED,
                     "no resources");
        assert_words(all.sim.queue, all.buffers[1], 0);
        assert_ok(node_close(&all.sim));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_launches_overlap_on_one_queue_or_several),
        cmocka_unit_test(launches_overlap_although_their_inputs_were_just_written),
        cmocka_unit_test(a_chain_stays_on_one_stream_and_repeats_need_no_commands),
        cmocka_unit_test(a_timed_launch_runs_alone),
        cmocka_unit_test(a_recording_becomes_one_graph_with_branches_copies_and_fills),
        cmocka_unit_test(a_failure_poisons_only_the_steps_that_depend_on_it),
        cmocka_unit_test(a_drivers_refusal_poisons_whichever_launch_it_meets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
