/* What a runtime writes on standard error: the profile, and warnings. */
#include "core/profile.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <unistd.h>

static char text[8192];
static FILE *captured;
static int real_stderr;

static void capture(void) {
    captured = tmpfile();
    real_stderr = dup(STDERR_FILENO);
    assert_non_null(captured);
    dup2(fileno(captured), STDERR_FILENO);
}

/* Ends the capture, and gives its text with each run of spaces as one. */
static const char *printed(void) {
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    assert_int_equal(fseek(captured, 0, SEEK_SET), 0);
    size_t length = 0;
    for (int next = 0; length + 1 < sizeof text && (next = fgetc(captured)) != EOF;) {
        if (next != ' ' || !length || text[length - 1] != ' ')
            text[length++] = (char)next;
    }
    text[length] = '\0';
    fclose(captured);
    return text;
}

static yk_profile *new_profile(void) {
    yk_profile *profile = NULL;
    setenv("YOKE_PROFILE", "1", 1);
    assert_ok(yk_profile_create(&profile));
    unsetenv("YOKE_PROFILE");
    return profile;
}

static const char *table_of(yk_profile *profile) {
    capture();
    yk_profile_print(profile, stderr);
    yk_profile_destroy(profile);
    return printed();
}

static yk_period milliseconds(uint64_t start, uint64_t end) {
    return (yk_period){start * 1000000, end * 1000000};
}

static void the_table_has_the_longest_first_and_counts_overlap_once(void **state) {
    (void)state;
    yk_profile *profile = new_profile();
    const size_t wide[] = {256, 1, 1};
    const size_t square[] = {8, 8, 1};
    yk_profile_work(profile, "cuda:0", "short", wide, milliseconds(18, 20));
    yk_profile_work(profile, "cuda:0", "long", wide, milliseconds(10, 14));
    yk_profile_work(profile, "cuda:0", "long", square, milliseconds(12, 15));
    yk_profile_work(profile, "cuda:0", "long", square, milliseconds(13, 15));
    yk_profile_work(profile, "host:0", "fill", NULL, milliseconds(0, 1));
    yk_profile_transfer(profile, "cuda:0", "host", "cuda:0", 5000000, milliseconds(15, 16));
    table_of(profile);
    assert_contains(text, "cuda:0 9.000 3 3000.000 8x8x1 (+1) long\n"
                          "cuda:0 2.000 1 2000.000 256x1x1 short\n"
                          "host:0 1.000 1 1000.000 - fill\n");
    assert_contains(text, "host cuda:0 1.000 1 5000000 5.00\n");
    assert_contains(text, "cuda:0 8.000 2.000 20.0%\nhost:0 1.000 0.000 0.0%\n");
}

static void idle_time_stays_right_over_many_gaps_and_a_late_report(void **state) {
    (void)state;
    yk_profile *profile = new_profile();
    for (uint64_t i = 0; i < 100000; i++)
        yk_profile_work(profile, "sim:0", "k", NULL, milliseconds(10 + 4 * i, 11 + 4 * i));
    assert_contains(table_of(profile), "sim:0 100000.000 299997.000 75.0%");
    profile = new_profile();
    for (uint64_t i = 0; i < 100000; i++)
        yk_profile_work(profile, "sim:0", "k", NULL, milliseconds(10 + 4 * i, 11 + 4 * i));
    yk_profile_work(profile, "sim:0", "slow", NULL, milliseconds(0, 500000));
    assert_contains(table_of(profile), "sim:0 500000.000 0.000 0.0%");
}

static void do_nothing(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)chunk, (void)arguments, (void)data;
}

/* Two launches of 1 ms side by side, twice over, between a write and a read of 1 ms each. */
static void run_on_sim(void) {
    static char bytes[2000000];
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = NULL;
    yoke_recording *recording = NULL;
    const size_t half = sizeof bytes / 2;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_queue_create(runtime, "sim:0", NULL, &queue));
    assert_ok(yoke_kernel_create_function(runtime, "relax", do_nothing, NULL, &kernel));
    assert_ok(yoke_buffer_create(runtime, sizeof bytes, &buffer));
    assert_ok(yoke_write(queue, buffer, 0, bytes, sizeof bytes));
    assert_ok(yoke_record_begin(queue));
    for (size_t i = 0; i < 4; i++)
        assert_ok(YOKE_LAUNCH(queue, kernel, yoke_with_group(yoke_range1(1000), 10, 1, 1),
                              yoke_part(yoke_updates(buffer), i % 2 * half, half)));
    assert_ok(yoke_record_end(queue, &recording));
    assert_ok(yoke_replay(recording, NULL));
    assert_ok(yoke_read(queue, buffer, 0, bytes, sizeof bytes));
    assert_ok(yoke_close(runtime));
}

static void closing_prints_the_profile_only_if_asked(void **state) {
    (void)state;
    capture();
    run_on_sim();
    assert_string_equal(printed(), "");
    setenv("YOKE_PROFILE", "1", 1);
    capture();
    run_on_sim();
    printed();
    unsetenv("YOKE_PROFILE");
    assert_contains(text, "sim:0 4.000 4 1000.000 10x1x1 relax\n");
    assert_contains(text, "host sim:0 1.000 ");
    assert_contains(text, "sim:0 host 1.000 ");
    assert_contains(text, " 2000000 2.00\n");
    assert_contains(text, "idle\nsim:0 4.000 0.000 0.0%\n");
}

static void count_warning(const char *code, const char *message, void *data) {
    (void)code, (void)message;
    ++*(int *)data;
}

/* Gives the warning twice, in a runtime of its own, and returns what was printed. */
static const char *warn_twice(const char *message, int *count) {
    const yoke_options options = {
        .size = sizeof options, .on_warning = count ? count_warning : NULL, .warning_data = count};
    yoke_runtime *runtime = NULL;
    assert_ok(yoke_open(&options, &runtime));
    capture();
    yoke_warn(runtime, "test", message);
    yoke_warn(runtime, "test", message);
    printed();
    assert_ok(yoke_close(runtime));
    return text;
}

static void a_warning_is_printed_once_unless_it_is_taken_or_silenced(void **state) {
    (void)state;
    int count = 0;
    assert_string_equal(warn_twice("100%s full", NULL), "yoke: warning: 100%s full [test]\n");
    assert_string_equal(warn_twice("100%s full", NULL), "");
    assert_string_equal(warn_twice("taken", &count), "");
    setenv("YOKE_WARNINGS", "0", 1);
    assert_string_equal(warn_twice("silenced", NULL), "");
    assert_string_equal(warn_twice("taken", &count), "");
    unsetenv("YOKE_WARNINGS");
    assert_int_equal(count, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_has_the_longest_first_and_counts_overlap_once),
        cmocka_unit_test(idle_time_stays_right_over_many_gaps_and_a_late_report),
        cmocka_unit_test(closing_prints_the_profile_only_if_asked),
        cmocka_unit_test(a_warning_is_printed_once_unless_it_is_taken_or_silenced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
