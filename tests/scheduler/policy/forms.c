/* Forms in the life of a real program, on the host. yoke-cc is run through a script, which counts
 * its calls and can stall them. */
#include "core/base/file.h"
#include "core/program/locate.h"
#include "scheduler/policy/tuning/walk.h"
#include "scheduler/route/choice.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ITEMS = 1 << 15,
    STEPS = 64,
    RANKS = 3,
    AHEAD = 1000,
    MOST_LAUNCHES = 20000,
    STALL_SECONDS = 100
};

/* `out` is written before `in` is read again, so a form that took them to be apart would show. */
static const char source[] = "kernel void mix(global uint *out, global const uint *in, uint by) {\n"
                             "    const size_t i = get_global_id(0);\n"
                             "    uint sum = out[i] = in[i] + 1;\n"
                             "    for (int k = 0; k < 64; k++)\n"
                             "        sum += sum / by + in[i];\n"
                             "    out[i] = sum;\n"
                             "}\n";

static char folder[] = "/tmp/yoke-forms-XXXXXX";

static const char *path_of(const char *name) {
    static char paths[4][PATH_MAX];
    static size_t next;
    char *path = paths[next++ % YK_COUNT(paths)];
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

static size_t compiler_calls(void) {
    struct stat about;
    return stat(path_of("calls"), &about) == 0 ? (size_t)about.st_size : 0;
}

typedef struct program_run {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_program *program;
    yoke_kernel *kernel;
    yoke_buffer *buffers[2];
} program_run;

static program_run open_run(const char *cache, uint32_t flags, const char *bundle) {
    program_run run = {0};
    const yoke_options options = {.size = sizeof options,
                                  .flags = flags,
                                  .cache_directory = path_of(cache),
                                  .trace_file = path_of("trace.json")};
    assert_ok(yoke_open(&options, &run.runtime));
    if (bundle)
        assert_ok(yoke_bundle_add_file(run.runtime, bundle));
    assert_ok(yoke_queue_create(run.runtime, "host", NULL, &run.queue));
    assert_ok(yoke_program_create(run.runtime, source, NULL, &run.program));
    assert_ok(yoke_kernel_create(run.program, "mix", &run.kernel));
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_buffer_create(run.runtime, ITEMS * sizeof(uint32_t), &run.buffers[i]));
    return run;
}

/* Returns whether any launch ran a form. */
static bool close_run(const program_run *run) {
    char *trace = NULL;
    size_t size = 0;
    assert_ok(yoke_close(run->runtime));
    assert_ok(yk_file_read(path_of("trace.json"), 1 << 28, &trace, &size));
    const bool found = strstr(trace, "\"form\"");
    free(trace);
    return found;
}

static void launch_and_check(const program_run *run, uint32_t by, bool in_place) {
    const uint32_t given = 77;
    yoke_buffer *in = run->buffers[0];
    yoke_buffer *out = run->buffers[!in_place];
    assert_ok(yoke_fill(run->queue, yoke_in_buffer(in, 0), &given, sizeof given,
                        ITEMS * sizeof given, NULL));
    assert_ok(YOKE_LAUNCH(run->queue, run->kernel, yoke_range1(ITEMS), yoke_uses(out),
                          yoke_uses(in), yoke_uint(by)));
    uint32_t expected = given + 1;
    for (size_t k = 0; k < STEPS; k++)
        expected += expected / by + given + in_place;
    uint32_t last = 0;
    assert_ok(yoke_read(run->queue, out, (ITEMS - 1) * sizeof last, &last, sizeof last));
    assert_int_equal(last, expected);
}

static bool is_tuned(const program_run *run) {
    yk_group_choice choice;
    const yk_kernel_state *state = yk_kernel_get_slot(run->kernel)->state;
    yk_lock(state->scheduler);
    yk_choose_launch(state->latest, state->scheduler->workers[0], true, &choice);
    yk_unlock(state->scheduler);
    return choice.lasting;
}

static void launch_until_tuned(const program_run *run, uint32_t by, bool in_place) {
    size_t launches = 0;
    do {
        assert_true(launches++ < MOST_LAUNCHES);
        launch_and_check(run, by, in_place);
        yk_programs_await_forms(run->runtime->programs);
    } while (launches < 8 || !is_tuned(run));
}

static void a_long_kernel_gets_a_form_that_follows_its_arguments(void **state) {
    (void)state;
    const program_run run = open_run("changing", 0, NULL);
    launch_until_tuned(&run, 4, false);
    launch_until_tuned(&run, 3, false);
    launch_until_tuned(&run, 3, true);
    const size_t calls = compiler_calls();
    for (uint32_t by = 1; by < 200; by++)
        launch_and_check(&run, by, by % 2);
    yk_programs_await_forms(run.runtime->programs);
    assert_int_equal(compiler_calls(), calls);
    assert_true(close_run(&run));
}

/* All become ready at once. Were they all placed then, none would be known to be long. */
static void launches_that_are_submitted_far_ahead_get_forms_too(void **state) {
    (void)state;
    const program_run run = open_run("ahead", 0, NULL);
    assert_ok(yoke_fill(run.queue, yoke_in_buffer(run.buffers[0], 0), "", 1,
                        ITEMS * sizeof(uint32_t), NULL));
    yoke_event *gate = NULL;
    assert_ok(yoke_event_create(run.runtime, &gate));
    const yoke_command_options options = {.size = sizeof options, .wait = &gate, .wait_count = 1};
    const yoke_argument arguments[] = {yoke_uses(run.buffers[1]), yoke_uses(run.buffers[0]),
                                       yoke_uint(4)};
    for (size_t i = 0; i < AHEAD; i++)
        assert_ok(yoke_launch(run.queue, run.kernel, yoke_range1(ITEMS), arguments, 3, &options));
    const size_t calls = compiler_calls();
    assert_ok(yoke_event_complete(gate, YOKE_SUCCESS));
    yoke_event_release(gate);
    assert_ok(yoke_queue_wait(run.queue));
    yk_programs_await_forms(run.runtime->programs);
    assert_true(compiler_calls() > calls);
    close_run(&run);
}

static void a_bundle_carries_forms_and_a_missing_one_is_not_used(void **state) {
    (void)state;
    program_run run = open_run("first", 0, NULL);
    launch_until_tuned(&run, 4, false);
    assert_ok(yoke_bundle_export_file(&run.program, 1, path_of("bundle")));
    assert_true(close_run(&run));
    const size_t calls = compiler_calls();
    for (uint32_t by = 4; by <= 5; by++) {
        run = open_run("second", YOKE_RUNTIME_REQUIRE_CACHED, path_of("bundle"));
        launch_until_tuned(&run, by, false);
        assert_int_equal(close_run(&run), by == 4);
    }
    run = open_run("first", YOKE_RUNTIME_REQUIRE_CACHED, NULL);
    launch_until_tuned(&run, 4, false);
    assert_true(close_run(&run));
    run = open_run("first", YOKE_RUNTIME_REPRODUCIBLE, NULL);
    launch_until_tuned(&run, 4, false);
    assert_false(close_run(&run));
    assert_int_equal(compiler_calls(), calls);
}

static void ask_for_a_form(const program_run *run) {
    yk_timings_force(run->runtime->scheduler->timings, &(yk_layout){0});
    launch_and_check(run, 4, false);
}

static void assert_ends_well(pid_t child) {
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* A child that waits for the compiler is ended by its alarm. */
static void neither_a_launch_nor_the_end_waits_for_a_form(void **state) {
    (void)state;
    for (int closes = 0; closes < 2; closes++) {
        fflush(NULL);
        const pid_t child = fork();
        if (child == 0) {
            alarm(STALL_SECONDS / 2);
            static program_run run;
            run = open_run("stalled", 0, NULL);
            launch_and_check(&run, 4, false);
            const size_t calls = compiler_calls();
            assert_ok(yk_file_publish(path_of("stall"), "", 0));
            while (compiler_calls() == calls)
                ask_for_a_form(&run);
            ask_for_a_form(&run);
            exit(closes && close_run(&run));
        }
        assert_ends_well(child);
        assert_int_equal(unlink(path_of("stall")), 0);
    }
}

static void the_ranks_of_a_node_compile_a_form_once(void **state) {
    (void)state;
    program_run run = open_run("shared", 0, NULL);
    launch_and_check(&run, 4, false);
    close_run(&run);
    const size_t calls = compiler_calls();
    pid_t children[RANKS];
    fflush(NULL);
    for (size_t i = 0; i < RANKS; i++) {
        if ((children[i] = fork()) != 0)
            continue;
        run = open_run("shared", 0, NULL);
        ask_for_a_form(&run);
        yk_programs_await_forms(run.runtime->programs);
        ask_for_a_form(&run);
        exit(yk_timings_force(run.runtime->scheduler->timings, NULL) == 0 ||
             yoke_close(run.runtime));
    }
    for (size_t i = 0; i < RANKS; i++)
        assert_ends_well(children[i]);
    assert_int_equal(compiler_calls(), calls + 1);
}

/* The pointers that the form of a launch on two parts of one array takes to be apart. */
static uint64_t apart_at(const program_run *run, size_t distance) {
    static uint32_t words[3 * ITEMS];
    yk_timings_force(run->runtime->scheduler->timings, &(yk_layout){0});
    assert_ok(YOKE_LAUNCH(run->queue, run->kernel, yoke_range1(ITEMS),
                          yoke_pointer(words + distance), yoke_pointer(words), yoke_uint(4)));
    assert_ok(yoke_queue_wait(run->queue));
    yk_programs_await_forms(run->runtime->programs);
    const yk_kernel_state *state = yk_kernel_get_slot(run->kernel)->state;
    yk_group_choice choice;
    yk_lock(state->scheduler);
    yk_choose_launch(state->latest, state->scheduler->workers[0], true, &choice);
    yk_unlock(state->scheduler);
    assert_int_equal(choice.variant->form->given.dimensions, 1);
    return choice.variant->form->given.apart;
}

static void pointers_into_one_array_are_apart_if_their_footprints_are(void **state) {
    (void)state;
    const program_run run = open_run("pointers", 0, NULL);
    assert_int_equal(apart_at(&run, ITEMS), 3);
    assert_int_equal(apart_at(&run, ITEMS - 1), 0);
    assert_int_equal(apart_at(&run, 0), 0);
    close_run(&run);
}

static void assert_walk(const program_run *run, const char *statement, yk_walk expected) {
    char text[512];
    snprintf(text, sizeof text,
             "kernel void walk(global float *y, global const float *x, int n) {\n"
             "const int i = get_global_id(0), j = get_global_id(1); %s; }",
             statement);
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    const yk_variant *variant = NULL;
    assert_ok(yoke_program_create(run->runtime, text, NULL, &program));
    assert_ok(yoke_kernel_create(program, "walk", &kernel));
    assert_ok(yk_kernel_variant(kernel, yoke_queue_device(run->queue, 0), &variant));
    const yk_walk walk =
        yk_walk_of(variant->signature, NULL, &(yk_shape){2, .count = {500, 500, 1}});
    if (walk.known != expected.known || walk.scattered != expected.scattered ||
        walk.read_axis != expected.read_axis || walk.write_axis != expected.write_axis)
        fail_msg("%s: %d %d %u %u", statement, walk.known, walk.scattered, walk.read_axis,
                 walk.write_axis);
}

static void the_facts_tell_how_a_kernel_walks(void **state) {
    (void)state;
    const program_run run = open_run("walks", 0, NULL);
    assert_walk(&run, "y[i * n + j] = x[j * n + i]", (yk_walk){true, false, false, 0, 1});
    assert_walk(&run, "y[i * n + j] = x[i * n + j + 1]", (yk_walk){true, false, false, 1, 1});
    assert_walk(&run, "y[j * n + i] = x[(int)(0.7f * i * j)]", (yk_walk){true, true, true, 0, 0});
    close_run(&run);
}

static int wrap_compiler(void **state) {
    (void)state;
    char compiler[PATH_MAX];
    yk_locate_helper(compiler);
    FILE *script = mkdtemp(folder) ? fopen(path_of("compile"), "w") : NULL;
    if (!script)
        return -1;
    fprintf(script,
            "#!/bin/sh\necho >> %s/calls\n[ ! -e %s/stall ] || exec sleep %d\nexec '%s' \"$@\"\n",
            folder, folder, STALL_SECONDS, compiler);
    return fclose(script) || chmod(path_of("compile"), S_IRWXU) ||
           setenv("YOKE_CC", path_of("compile"), 1);
}

static int remove_folder(void **state) {
    (void)state;
    return test_remove_folder(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_kernel_gets_a_form_that_follows_its_arguments),
        cmocka_unit_test(launches_that_are_submitted_far_ahead_get_forms_too),
        cmocka_unit_test(a_bundle_carries_forms_and_a_missing_one_is_not_used),
        cmocka_unit_test(neither_a_launch_nor_the_end_waits_for_a_form),
        cmocka_unit_test(the_ranks_of_a_node_compile_a_form_once),
        cmocka_unit_test(pointers_into_one_array_are_apart_if_their_footprints_are),
        cmocka_unit_test(the_facts_tell_how_a_kernel_walks),
    };
    return cmocka_run_group_tests(tests, wrap_compiler, remove_folder);
}
