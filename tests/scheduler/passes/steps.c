/* steps SELECTOR: what a program sees of its own launches while they are gathered and rewritten. */
#include "rig.h"

#include "scheduler/policy/steps/verdicts.h"
#include "scheduler/route/gather.h"
#include "scheduler/route/recording.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATCHES = 12, WORDS = 64, LAUNCHES = 2 * PATCHES, MOST_ROUNDS = 4000 };

static const char *selector;

/* In a step, each patch's sum grows by twice the value: its other buffer stays 0. */
typedef struct patches {
    rig on;
    yoke_buffer *sums[PATCHES], *zeros[PATCHES];
    uint32_t expected[PATCHES];
} patches;

static void make_buffers(patches *own) {
    for (size_t i = 0; i < PATCHES; i++) {
        assert_ok(yoke_buffer_create(own->on.runtime, WORDS * sizeof(uint32_t), &own->sums[i]));
        assert_ok(yoke_buffer_create(own->on.runtime, WORDS * sizeof(uint32_t), &own->zeros[i]));
        own->expected[i] = 0;
    }
}

static void open_patches(patches *own, unsigned forced, const yoke_options *options) {
    rig_open(&own->on, selector, forced, options);
    make_buffers(own);
}

static void submit_patch(patches *own, size_t patch, uint32_t value,
                         const yoke_command_options *options) {
    assert_ok(YOKE_LAUNCH(own->on.queue, own->on.kernels[ADD], yoke_range1(WORDS),
                          yoke_uses(own->sums[patch]), yoke_uses(own->zeros[patch]),
                          yoke_uint(2 * value)));
    assert_ok(YOKE_LAUNCH_WITH(own->on.queue, own->on.kernels[SHIFT], options, yoke_range1(WORDS),
                               yoke_uses(own->sums[patch]), yoke_uses(own->zeros[patch]),
                               yoke_uint(0)));
    own->expected[patch] += 2 * value;
}

static void submit_step(patches *own, uint32_t value) {
    for (size_t patch = 0; patch < PATCHES; patch++)
        submit_patch(own, patch, value, NULL);
}

static void assert_sum(const patches *own, size_t patch) {
    uint32_t words[WORDS];
    assert_ok(yoke_read(own->on.queue, own->sums[patch], 0, words, sizeof words));
    for (size_t i = 0; i < WORDS; i++)
        assert_int_equal(words[i], own->expected[patch]);
}

static void close_patches(const patches *own) {
    for (size_t patch = 0; patch < PATCHES; patch++)
        assert_sum(own, patch);
    assert_ok(yoke_close(own->on.runtime));
}

/* Returns how many of the step's launches were merged. */
static uint64_t run_step(patches *own) {
    const uint64_t before = rig_counter(&own->on, YOKE_COUNTER_MERGED_LAUNCHES);
    submit_step(own, 1);
    assert_ok(yoke_queue_wait(own->on.queue));
    return rig_counter(&own->on, YOKE_COUNTER_MERGED_LAUNCHES) - before;
}

/* A step that the system interrupts goes in parts, so this may take several tries. */
static void run_until_merged(patches *own) {
    for (int round = 0; run_step(own) != LAUNCHES; round++) {
        assert_true(round < MOST_ROUNDS);
        rig_await_kernels(&own->on);
    }
}

static void open_merged(patches *own) {
    open_patches(own, MERGING | FUSING, NULL);
    run_until_merged(own);
}

static bool is_gathering(const patches *own) {
    yk_scheduler *scheduler = own->on.runtime->scheduler;
    yk_lock(scheduler);
    const bool gathering = scheduler->gathering;
    yk_unlock(scheduler);
    return gathering;
}

static void held_launches_go_with_no_further_call(void **state) {
    (void)state;
    patches own;
    open_merged(&own);
    bool seen_held = false;
    for (int round = 0; !seen_held; round++) {
        assert_true(round < MOST_ROUNDS);
        run_until_merged(&own);
        submit_patch(&own, 0, 1, NULL);
        seen_held = is_gathering(&own);
        while (is_gathering(&own))
            usleep(YK_GATHER_NS / 1000);
    }
    close_patches(&own);
}

static void any_other_call_comes_after_the_held_launches(void **state) {
    (void)state;
    patches own;
    open_merged(&own);
    yoke_queue *other = NULL;
    assert_ok(yoke_queue_create(own.on.runtime, "host", NULL, &other));
    for (size_t held = 1; held < PATCHES; held++) {
        run_until_merged(&own);
        for (size_t patch = 0; patch < held; patch++)
            submit_patch(&own, patch, (uint32_t)held, NULL);
        if (held % 3 == 0) {
            assert_ok(YOKE_LAUNCH(other, own.on.kernels[SCALE], yoke_range1(WORDS),
                                  yoke_uses(own.sums[0]), yoke_uses(own.sums[0]), yoke_uint(0)));
            own.expected[0] *= 3;
        } else if (held % 3 == 1) {
            yoke_buffer_release(own.zeros[0]);
            assert_ok(yoke_buffer_create(own.on.runtime, WORDS * sizeof(uint32_t), &own.zeros[0]));
        }
        assert_sum(&own, held - 1);
    }
    close_patches(&own);
}

static void a_launch_with_an_event_is_its_own(void **state) {
    (void)state;
    patches own;
    open_merged(&own);
    yoke_event *event = NULL;
    for (size_t patch = 0; patch < PATCHES; patch++)
        submit_patch(&own, patch, 1,
                     patch == 5 ? OPTIONS(.event = &event, .flags = YOKE_COMMAND_TIMED) : NULL);
    double seconds = 0;
    assert_ok(yoke_event_duration(event, &seconds));
    assert_true(seconds > 0);
    assert_ptr_equal(yoke_event_device(event), own.on.device);
    close_patches(&own);
}

static void a_bad_launch_is_refused_by_its_own_call(void **state) {
    (void)state;
    patches own;
    open_merged(&own);
    submit_patch(&own, 0, 1, NULL);
    assert_fails(YOKE_LAUNCH(own.on.queue, own.on.kernels[ADD], yoke_range1(2 * (size_t)WORDS),
                             yoke_uses(own.sums[1]), yoke_uses(own.zeros[1]), yoke_uint(2)),
                 YOKE_ERROR_ARGUMENT, "add");
    close_patches(&own);
}

static void a_failure_reaches_only_the_launches_that_depend_on_it(void **state) {
    (void)state;
    patches own;
    open_merged(&own);
    yoke_hold *hold = NULL;
    assert_ok(yoke_acquire(own.on.queue, yoke_updates(own.zeros[3]), NULL, &hold));
    yoke_hold_fail(hold, yoke_fail(YOKE_ERROR_CHECK, "spoilt"));
    const uint64_t failed = rig_counter(&own.on, YOKE_COUNTER_FAILED_COMMANDS);
    const uint64_t launched = rig_counter(&own.on, YOKE_COUNTER_LAUNCHES);
    submit_step(&own, 1);
    assert_int_not_equal(yoke_queue_wait(own.on.queue), YOKE_SUCCESS);
    assert_contains(yoke_last_error(), "spoilt");
    assert_true(rig_counter(&own.on, YOKE_COUNTER_FAILED_COMMANDS) > failed);
    assert_int_equal(rig_counter(&own.on, YOKE_COUNTER_LAUNCHES) - launched, LAUNCHES - 2);
    uint32_t word = 0;
    assert_int_not_equal(yoke_read(own.on.queue, own.sums[3], 0, &word, sizeof word), YOKE_SUCCESS);
    for (size_t patch = 0; patch < PATCHES; patch++) {
        if (patch != 3)
            assert_sum(&own, patch);
    }
    yoke_close(own.on.runtime);
}

static void a_launch_that_waits_for_the_application_holds_up_no_other(void **state) {
    (void)state;
    patches own;
    open_merged(&own);
    yoke_event *gate = NULL;
    assert_ok(yoke_event_create(own.on.runtime, &gate));
    assert_ok(yoke_fill(own.on.queue, yoke_in_buffer(own.zeros[3], 0), &(uint32_t){0}, 4,
                        WORDS * sizeof(uint32_t), OPTIONS(.wait = &gate, .wait_count = 1)));
    for (uint32_t value = 1; value <= 3; value++)
        submit_step(&own, value);
    assert_sum(&own, 4);
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    close_patches(&own);
}

static void wrapped_memory_comes_back_from_a_remembered_step(void **state) {
    (void)state;
    patches own;
    uint32_t words[WORDS] = {0};
    open_patches(&own, MERGING | FUSING, NULL);
    yoke_buffer *spare = own.sums[2];
    assert_ok(yoke_buffer_wrap(own.on.runtime, NULL, words, sizeof words, &own.sums[2]));
    run_until_merged(&own);
    yoke_buffer_release(own.sums[2]);
    assert_int_equal(words[WORDS - 1], own.expected[2]);
    own.sums[2] = spare;
    own.expected[2] = 0;
    run_until_merged(&own);
    close_patches(&own);
}

static void *submit_steps(void *data) {
    for (uint32_t round = 0; round < 400; round++) {
        submit_step(data, round % 3);
        if (round % 16 == 0)
            assert_sum(data, round % PATCHES);
    }
    return NULL;
}

static void threads_may_share_a_queue(void **state) {
    (void)state;
    patches own;
    open_merged(&own);
    patches other = own;
    make_buffers(&other);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, submit_steps, &other), 0);
    submit_steps(&own);
    pthread_join(thread, NULL);
    for (size_t patch = 0; patch < PATCHES; patch++)
        assert_sum(&other, patch);
    close_patches(&own);
}

static void assert_never_rewritten(const yoke_options *options) {
    patches own;
    open_patches(&own, MERGING | FUSING, options);
    for (int round = 0; round < 10; round++) {
        assert_int_equal(run_step(&own), 0);
        rig_await_kernels(&own.on);
    }
    assert_int_equal(rig_counter(&own.on, YOKE_COUNTER_FUSED_LAUNCHES), 0);
    close_patches(&own);
}

static void nothing_is_rewritten_without_tuning_or_in_a_trace(void **state) {
    (void)state;
    char path[] = "/tmp/yoke-steps-XXXXXX";
    close(mkstemp(path));
    assert_never_rewritten(RUNTIME(.tuning = YOKE_TUNING_OFF));
    assert_never_rewritten(RUNTIME(.flags = YOKE_RUNTIME_REPRODUCIBLE));
    assert_never_rewritten(RUNTIME(.trace_file = path));
    remove(path);
}

static void frozen_tuning_keeps_what_an_earlier_run_measured(void **state) {
    (void)state;
    static const yk_key key = {1, 2};
    char folder[] = "/tmp/yoke-steps-XXXXXX";
    assert_non_null(mkdtemp(folder));
    for (int run = 0; run < 3; run++) {
        yoke_runtime *runtime = NULL;
        assert_ok(yoke_open(RUNTIME(.cache_directory = folder,
                                    .tuning = run == 1 ? YOKE_TUNING_ON : YOKE_TUNING_FROZEN),
                            &runtime));
        assert_int_equal(yk_verdicts_read(runtime->scheduler->verdicts, key),
                         run == 2 ? FUSING : 0);
        yk_verdicts_add(runtime->scheduler->verdicts, key, FUSING);
        assert_ok(yoke_close(runtime));
    }
    test_remove_folder(folder);
}

/* Which side wins is a matter of speed, but the rewrite must get its turn. */
static void an_unforced_step_tries_merging(void **state) {
    (void)state;
    patches own;
    open_patches(&own, 0, NULL);
    run_until_merged(&own);
    for (int round = 0; round < 60; round++) {
        submit_step(&own, (uint32_t)round);
        assert_ok(yoke_queue_wait(own.on.queue));
        yk_programs_await_forms(own.on.runtime->programs);
    }
    close_patches(&own);
}

/* Returns how many launches were merged in a step whose rows begin with the same launches, follow
 * a launch on another queue, and end with a wait. */
static uint64_t run_alike_rows(patches *own, yoke_queue *other) {
    const uint64_t before = rig_counter(&own->on, YOKE_COUNTER_MERGED_LAUNCHES);
    for (size_t row = 0; row < 2; row++) {
        yoke_buffer *last = own->sums[PATCHES - 1];
        assert_ok(YOKE_LAUNCH(other, own->on.kernels[row ? ADD : SHIFT], yoke_range1(WORDS),
                              yoke_uses(last), yoke_uses(own->zeros[PATCHES - 1]), yoke_uint(0)));
        for (size_t patch = 0; patch < (row ? PATCHES / 2 : PATCHES - 1); patch++)
            submit_patch(own, patch, 1, NULL);
        assert_ok(yoke_queue_wait(own->on.queue));
    }
    assert_ok(yoke_queue_wait(other));
    return rig_counter(&own->on, YOKE_COUNTER_MERGED_LAUNCHES) - before;
}

static void rows_that_begin_alike_are_told_apart(void **state) {
    (void)state;
    enum { IN_ROWS = 2 * (PATCHES - 1 + PATCHES / 2), IN_SUCCESSION = 4 };
    patches own;
    open_patches(&own, MERGING, NULL);
    yoke_queue *other = NULL;
    const yoke_queue_options options = {sizeof options, .devices = &own.on.device,
                                        .device_count = 1};
    assert_ok(yoke_queue_create(own.on.runtime, NULL, &options, &other));
    for (int round = 0, whole = 0; whole < IN_SUCCESSION; round++) {
        assert_true(round < MOST_ROUNDS);
        whole = run_alike_rows(&own, other) == IN_ROWS ? whole + 1 : 0;
        rig_await_kernels(&own.on);
    }
    close_patches(&own);
}

static void a_new_value_stays_in_its_own_recording(void **state) {
    (void)state;
    patches own;
    open_patches(&own, MERGING | FUSING, NULL);
    yoke_recording *inner = NULL;
    yoke_recording *outer = NULL;
    assert_ok(yoke_record_begin(own.on.queue));
    submit_step(&own, 1);
    assert_ok(yoke_record_end(own.on.queue, &inner));
    assert_ok(yoke_replay(inner, NULL));
    assert_ok(yoke_record_begin(own.on.queue));
    assert_ok(yoke_replay(inner, NULL));
    assert_ok(yoke_record_end(own.on.queue, &outer));
    for (uint32_t round = 0; round < 8; round++) {
        assert_ok(yoke_recording_set_argument(inner, 0, 2, yoke_uint(100 * round)));
        assert_ok(yoke_replay(outer, NULL));
        assert_ok(yoke_replay(inner, NULL));
        for (size_t patch = 0; patch < PATCHES; patch++)
            own.expected[patch] += 2 + (patch ? 2 : 100 * round);
        rig_await_kernels(&own.on);
    }
    assert_ok(yoke_queue_wait(own.on.queue));
    assert_true(rig_counter(&own.on, YOKE_COUNTER_MERGED_LAUNCHES) > 0);
    close_patches(&own);
}

/* They are long enough to wait for their turn, while the next ones bring other values. */
static void steps_that_are_placed_late_keep_their_own_values(void **state) {
    (void)state;
    enum { MANY = 1 << 19, STEPS = 150 };
    rig on;
    rig_open(&on, selector, 0, NULL);
    yoke_buffer *sums[2];
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_buffer_create(on.runtime, MANY * sizeof(uint32_t), &sums[i]));
    uint32_t expected[2] = {0};
    for (uint32_t turn = 0; turn < 2 * STEPS; turn++) {
        assert_ok(YOKE_LAUNCH(on.queue, on.kernels[ADD], yoke_range1(MANY),
                              yoke_uses(sums[turn % 2]), yoke_uses(sums[!(turn % 2)]),
                              yoke_uint(turn / 6)));
        expected[turn % 2] += expected[!(turn % 2)] + turn / 6;
    }
    uint32_t last = 0;
    assert_ok(yoke_read(on.queue, sums[1], (MANY - 1) * sizeof last, &last, sizeof last));
    assert_int_equal(last, expected[1]);
    assert_ok(yoke_queue_wait(on.queue));
    assert_int_equal(rig_counter(&on, YOKE_COUNTER_LAUNCHES), 2 * STEPS);
    assert_ok(yoke_close(on.runtime));
}

static void a_chain_that_swaps_its_buffers_has_one_edge_for_each_link(void **state) {
    (void)state;
    enum { LINKS = 200 };
    patches own;
    open_patches(&own, 0, NULL);
    yoke_recording *chain = NULL;
    assert_ok(yoke_record_begin(own.on.queue));
    for (size_t link = 0; link < LINKS; link++)
        assert_ok(YOKE_LAUNCH(own.on.queue, own.on.kernels[SCALE], yoke_range1(WORDS),
                              yoke_uses(own.zeros[(link + 1) % 3]), yoke_uses(own.zeros[link % 3]),
                              yoke_uint(0)));
    assert_ok(yoke_record_end(own.on.queue, &chain));
    assert_ok(yoke_replay(chain, NULL));
    const yk_dag *graph = &chain->plan.steps[0].operation->nest->graph;
    for (size_t link = 1; link < LINKS; link++) {
        assert_int_equal(graph->steps[link].after_count, 1);
        assert_int_equal(graph->steps[link].after[0], link - 1);
    }
    close_patches(&own);
}

/* Returns how many launches were fused, of a writer and a reader that takes its result so. */
static uint64_t count_fused(const char *space) {
    static const char source[] = "kernel void writer(global uint *to) {\n"
                                 "    to[get_global_id(0)] += 1;\n"
                                 "}\n"
                                 "kernel void reader(global uint *to, SPACE uint *from) {\n"
                                 "    to[get_global_id(0)] += from[get_global_id(0)];\n"
                                 "}\n";
    patches own;
    open_patches(&own, FUSING, NULL);
    const yoke_program_options options = {sizeof options, .defines = &space, .define_count = 1};
    yoke_program *program = NULL;
    yoke_kernel *writer = NULL;
    yoke_kernel *reader = NULL;
    yoke_recording *step = NULL;
    assert_ok(yoke_program_create(own.on.runtime, source, &options, &program));
    assert_ok(yoke_kernel_create(program, "writer", &writer));
    assert_ok(yoke_kernel_create(program, "reader", &reader));
    assert_ok(yoke_record_begin(own.on.queue));
    assert_ok(YOKE_LAUNCH(own.on.queue, writer, yoke_range1(WORDS), yoke_uses(own.sums[0])));
    assert_ok(YOKE_LAUNCH(own.on.queue, reader, yoke_range1(WORDS), yoke_uses(own.sums[1]),
                          yoke_uses(own.sums[0])));
    assert_ok(yoke_record_end(own.on.queue, &step));
    for (int round = 0; round < 8; round++) {
        assert_ok(yoke_replay(step, NULL));
        assert_ok(yoke_queue_wait(own.on.queue));
        own.expected[1] += ++own.expected[0];
        rig_await_kernels(&own.on);
    }
    const uint64_t fused = rig_counter(&own.on, YOKE_COUNTER_FUSED_LAUNCHES);
    close_patches(&own);
    return fused;
}

static void memory_that_is_written_is_not_fused_as_constant(void **state) {
    (void)state;
    assert_true(count_fused("SPACE=global const") > 0);
    assert_int_equal(count_fused("SPACE=constant"), 0);
}

/* The selected device is the leader if it is a GPU, since the patches' launches are brief. */
static void a_device_far_ahead_of_the_host_merges_on_their_common_queue(void **state) {
    (void)state;
    patches own;
    open_patches(&own, MERGING | FUSING, NULL);
    run_until_merged(&own);
    char both[64];
    snprintf(both, sizeof both, "%s;host", yoke_device_id(own.on.device));
    assert_ok(yoke_queue_create(own.on.runtime, both, NULL, &own.on.queue));
    if (!own.on.queue->leader) {
        close_patches(&own);
        skip_because("%s is not far ahead of the host", selector);
    }
    run_until_merged(&own);
    yoke_device *host = yoke_queue_device(own.on.queue, 1);
    uint64_t launches = 0;
    assert_ok(yoke_buffer_set_home(own.sums[0], host));
    assert_true(run_step(&own) < LAUNCHES);
    assert_ok(yoke_counter_read(own.on.runtime, host, YOKE_COUNTER_LAUNCHES, &launches));
    assert_true(launches >= 2);
    close_patches(&own);
}

int main(int count, char **words) {
    selector = words[count - 1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(held_launches_go_with_no_further_call),
        cmocka_unit_test(any_other_call_comes_after_the_held_launches),
        cmocka_unit_test(a_launch_with_an_event_is_its_own),
        cmocka_unit_test(a_bad_launch_is_refused_by_its_own_call),
        cmocka_unit_test(a_failure_reaches_only_the_launches_that_depend_on_it),
        cmocka_unit_test(a_launch_that_waits_for_the_application_holds_up_no_other),
        cmocka_unit_test(wrapped_memory_comes_back_from_a_remembered_step),
        cmocka_unit_test(threads_may_share_a_queue),
        cmocka_unit_test(nothing_is_rewritten_without_tuning_or_in_a_trace),
        cmocka_unit_test(frozen_tuning_keeps_what_an_earlier_run_measured),
        cmocka_unit_test(rows_that_begin_alike_are_told_apart),
        cmocka_unit_test(a_new_value_stays_in_its_own_recording),
        cmocka_unit_test(steps_that_are_placed_late_keep_their_own_values),
        cmocka_unit_test(a_chain_that_swaps_its_buffers_has_one_edge_for_each_link),
        cmocka_unit_test(memory_that_is_written_is_not_fused_as_constant),
        cmocka_unit_test(a_device_far_ahead_of_the_host_merges_on_their_common_queue),
        cmocka_unit_test(an_unforced_step_tries_merging)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
