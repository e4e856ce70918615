/* When the library runs yoke-cc, and what it does if that or Clang is missing, crashes or hangs.
 * Usage: test-helper YOKE-CC */
#include "core/base/file.h"
#include "tests/support/test.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char three_kernels[] = "kernel void one(global int *out) { *out = 1; }\n"
                                    "kernel void two(global int *out) { *out = 2; }\n"
                                    "kernel void three(global int *out) { *out = 3; }\n";

static const char *real_helper;
static char folder[PATH_MAX / 2];
static yoke_runtime *runtime;
static yoke_queue *queue;

static const char *in_folder(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

/* As a new process would, with the same cache. */
static void restart(const char *selector) {
    assert_ok(yoke_close(runtime));
    assert_ok(yoke_open(NULL, &runtime));
    if (yoke_queue_create(runtime, selector, NULL, &queue))
        skip_because("there is no such device");
}

/* A shell script, which runs in the folder, takes the place of the program that the variable names.
 */
static void replace_program(const char *variable, const char *commands) {
    char text[3 * PATH_MAX];
    snprintf(text, sizeof text, "#!/bin/sh\ncd '%s'\n%s\n", folder, commands);
    const char *path = in_folder(variable);
    assert_ok(yk_file_publish(path, text, strlen(text)));
    assert_int_equal(chmod(path, S_IRWXU), 0);
    setenv(variable, path, 1);
}

static int start(void **state) {
    (void)state;
    runtime = NULL;
    if (!mkdtemp(strcpy(folder, "/tmp/yoke-helper-XXXXXX")))
        return -1;
    unsetenv("YOKE_CC");
    unsetenv("YOKE_CLANG");
    unsetenv("YOKE_COMPILE_SECONDS");
    return setenv("YOKE_CACHE_DIR", in_folder("cache"), 1) | setenv("YOKE_TUNING", "off", 1);
}

static int finish(void **state) {
    (void)state;
    return yoke_close(runtime) ? -1 : test_remove_folder(folder);
}

static yoke_program *program_of(const char *text) {
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(runtime, text, NULL, &program));
    return program;
}

static int32_t result_of(yoke_program *program, const char *name) {
    yoke_kernel *kernel = NULL;
    yoke_buffer *out = NULL;
    int32_t result = 0;
    assert_ok(yoke_kernel_create(program, name, &kernel));
    assert_ok(yoke_buffer_create(runtime, sizeof result, &out));
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_uses(out)));
    assert_ok(yoke_read(queue, out, 0, &result, sizeof result));
    return result;
}

static void assert_build_fails(yoke_status status, const char *words) {
    yoke_program *program = NULL;
    restart("host:0");
    assert_fails(yoke_program_create(runtime, three_kernels, NULL, &program), status, words);
}

static void count_runs(void) {
    char commands[2 * PATH_MAX];
    snprintf(commands, sizeof commands, "printf . >>runs\nexec '%s' \"$@\"", real_helper);
    replace_program("YOKE_CC", commands);
}

static off_t runs(void) {
    struct stat status;
    return stat(in_folder("runs"), &status) == 0 ? status.st_size : 0;
}

static void a_kernel_is_built_when_it_is_first_launched(void **state) {
    (void)state;
    count_runs();
    restart("host:0");
    yoke_program *program = program_of(three_kernels);
    assert_int_equal(runs(), 1);
    assert_int_equal(result_of(program, "two"), 2);
    assert_int_equal(result_of(program, "two"), 2);
    assert_int_equal(runs(), 2);
}

static void a_warm_start_runs_no_helper(void **state) {
    (void)state;
    restart("host:0");
    assert_int_equal(result_of(program_of(three_kernels), "one"), 1);
    count_runs();
    restart("host:0");
    yoke_program *program = program_of(three_kernels);
    assert_int_equal(result_of(program, "one"), 1);
    assert_int_equal(runs(), 0);
    setenv("YOKE_CLANG", "/nonexistent/clang", 1); /* Another kernel needs only the stored IR. */
    assert_int_equal(result_of(program, "three"), 3);
    assert_int_equal(runs(), 1);
}

static void a_missing_program_is_named(void **state) {
    (void)state;
    setenv("YOKE_CLANG", "/nonexistent/clang", 1);
    assert_build_fails(YOKE_ERROR_UNAVAILABLE, "cannot start /nonexistent/clang");
    assert_contains(yoke_last_error(), "without root");
    setenv("YOKE_CC", "/nonexistent/yoke-cc", 1);
    assert_build_fails(YOKE_ERROR_UNAVAILABLE, "cannot start /nonexistent/yoke-cc");
    replace_program("YOKE_CC", "echo 'libLLVM.so: cannot open' >&2; exit 127");
    assert_build_fails(YOKE_ERROR_UNAVAILABLE, "libLLVM.so: cannot open");
}

static void a_crash_is_an_error_and_is_not_stored(void **state) {
    (void)state;
    replace_program("YOKE_CLANG", "echo last words >&2; kill -SEGV $$");
    assert_build_fails(YOKE_ERROR_BUILD, "YOKE_CLANG crashed (Segmentation fault)\nlast words");
    unsetenv("YOKE_CLANG");
    replace_program("YOKE_CC", "echo last words >&2; kill -ABRT $$");
    assert_build_fails(YOKE_ERROR_BUILD, "YOKE_CC crashed (Aborted)\nlast words");
    unsetenv("YOKE_CC");
    restart("host:0");
    assert_int_equal(result_of(program_of(three_kernels), "one"), 1);
}

static void a_wrong_answer_is_an_error(void **state) {
    (void)state;
    replace_program("YOKE_CLANG", "echo this is no bitcode");
    assert_build_fails(YOKE_ERROR_UNAVAILABLE, "YOKE_CLANG did not give IR of LLVM");
    replace_program("YOKE_CC", "echo this is no answer");
    assert_build_fails(YOKE_ERROR_FORMAT, "YOKE_CC");
}

/* A process whose parent was killed with it may stay a zombie for a while. */
static bool is_running(long process) {
    char path[64];
    char *text = NULL;
    size_t size = 0;
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    const bool running = !yk_file_read(path, 4096, &text, &size) && !strstr(text, ") Z ");
    free(text);
    return running;
}

static void a_clang_that_hangs_is_stopped(void **state) {
    (void)state;
    replace_program("YOKE_CLANG", "echo $$ >process; exec sleep 100");
    setenv("YOKE_COMPILE_SECONDS", "2", 1);
    assert_build_fails(YOKE_ERROR_BUILD, "was stopped after 2 s");
    char *text = NULL;
    size_t size = 0;
    assert_ok(yk_file_read(in_folder("process"), 64, &text, &size));
    const long process = strtol(text, NULL, 10);
    free(text);
    for (int tries = 0; is_running(process) && tries < 1000; tries++)
        usleep(10000);
    assert_false(is_running(process));
}

static void an_application_may_ignore_its_children(void **state) {
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    restart("host:0");
    yoke_program *program = NULL;
    assert_int_equal(result_of(program_of(three_kernels), "one"), 1);
    assert_fails(yoke_program_create(runtime, "int x = ;", NULL, &program), YOKE_ERROR_BUILD,
                 "expected expression");
    signal(SIGCHLD, SIG_DFL);
}

static bool has_facts(yoke_program *program) {
    yoke_kernel *kernel = NULL;
    yoke_explanation *explanation = NULL;
    assert_ok(yoke_kernel_create(program, "two", &kernel));
    assert_ok(yoke_kernel_explain(kernel, yoke_queue_device(queue, 0), &explanation));
    const bool known = explanation->known;
    yoke_explanation_release(explanation);
    return known;
}

static void without_clang_an_opencl_driver_gets_the_text(void **state) {
    (void)state;
    setenv("YOKE_CLANG", "/nonexistent/clang", 1);
    restart("opencl:0");
    yoke_program *program = program_of(three_kernels);
    assert_int_equal(result_of(program, "two"), 2);
    assert_false(has_facts(program));
    unsetenv("YOKE_CLANG");
    restart("opencl:0");
    assert_true(has_facts(program_of(three_kernels)));
}

static void what_clang_refuses_is_left_to_an_opencl_driver(void **state) {
    (void)state;
    replace_program("YOKE_CLANG", "echo 'error: unknown to Clang' >&2; exit 1");
    restart("opencl:0");
    yoke_program *program = program_of(three_kernels);
    assert_int_equal(result_of(program, "two"), 2);
    assert_false(has_facts(program));
    assert_int_equal(result_of(program_of("kernel void step(global int *o) { *o = 4; }"), "step"),
                     4);
    assert_fails(yoke_program_create(runtime, "int x = ;", NULL, &program), YOKE_ERROR_BUILD,
                 "unknown to Clang");
}

#define HELPER_TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(int count, char **arguments) {
    real_helper = count == 2 ? realpath(arguments[1], (char[PATH_MAX]){0}) : NULL;
    if (!real_helper)
        return 2;
    const struct CMUnitTest tests[] = {
        HELPER_TEST(a_kernel_is_built_when_it_is_first_launched),
        HELPER_TEST(a_warm_start_runs_no_helper),
        HELPER_TEST(a_missing_program_is_named),
        HELPER_TEST(a_crash_is_an_error_and_is_not_stored),
        HELPER_TEST(a_wrong_answer_is_an_error),
        HELPER_TEST(a_clang_that_hangs_is_stopped),
        HELPER_TEST(an_application_may_ignore_its_children),
        HELPER_TEST(without_clang_an_opencl_driver_gets_the_text),
        HELPER_TEST(what_clang_refuses_is_left_to_an_opencl_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
