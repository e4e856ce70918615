/* Where OpenCL leaves a value to the device, a form with the argument folded in gives the same. */
#include "scheduler/scheduler.h"
#include "tests/compiler/language/trial.h"

#include <stdlib.h>

enum { ITEMS = 64, RESULTS = 3 * ITEMS };

static void run(yoke_queue *queue, yoke_kernel *kernel, int32_t *results) {
    memset(results, 0, RESULTS * sizeof *results);
    yoke_buffer *buffer = trial_buffer(queue, results, RESULTS * sizeof *results);
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(ITEMS), yoke_uses(buffer), yoke_int(3)));
    assert_ok(yoke_read(queue, buffer, 0, results, RESULTS * sizeof *results));
    yoke_buffer_release(buffer);
}

static void the_form_equals_the_plain_kernel(void **state) {
    static const char source[] = "constant int steps[] = {5, 6, 7};\n"
                                 "kernel void use(global int *out, int three) {\n"
                                 "    const int value = VALUE;\n"
                                 "    out += 3 * get_global_id(0);\n"
                                 "    out[0] = value;\n"
                                 "    if (value > 3)\n"
                                 "        out[1] = 1;\n"
                                 "    out[2] = 2;\n"
                                 "}\n";
    const char *const define = *state;
    yoke_program *program =
        trial_program(source, &(yoke_program_options){.defines = &define, .define_count = 1});
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(program, "use", &kernel));
    yk_timings *timings = trial_runtime->scheduler->timings;
    for (size_t q = 0; q < trial_queue_count; q++) {
        int32_t plain[RESULTS];
        int32_t formed[RESULTS];
        run(trial_queues[q], kernel, plain);
        yk_timings_force(timings, &(yk_layout){0});
        run(trial_queues[q], kernel, formed);
        yk_programs_await_forms(trial_runtime->programs);
        run(trial_queues[q], kernel, formed);
        assert_true(yk_timings_force(timings, NULL) > 0);
        assert_int_equal(plain[2], 2);
        assert_memory_equal(formed, plain, sizeof plain);
    }
    yoke_kernel_release(kernel);
    yoke_program_release(program);
}

#define CASE(name, value)                                                                          \
    {                                                                                              \
        name, the_form_equals_the_plain_kernel, NULL, NULL, (char[]) {                             \
            "VALUE=" value                                                                         \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("an_infinity_becomes_the_same_integer", "(int)(1.0f / (three - 3))"),
        CASE("a_large_real_becomes_the_same_integer", "convert_int(1e30f * three)"),
        CASE("a_negative_real_becomes_the_same_unsigned_integer", "(uint)(-2.0f * three)"),
        CASE("a_division_by_zero_gives_the_same", "7 / (three - 3)"),
        CASE("a_dropped_division_by_a_counter_changes_nothing",
             "({ int sum = 0; for (int k = 0; k < three; k++) "
             "sum += ((int)get_global_id(0) + 8) / k * (k != 0); sum; })"),
        CASE("a_dropped_read_past_a_table_changes_nothing",
             "steps[three - 1] + steps[three] * (three < 3)"),
        CASE("a_division_that_overflows_gives_the_same", "(INT_MIN + (three - 3)) / (2 - three)")};
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
