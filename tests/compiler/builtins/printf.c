/* printf writes what OpenCL says, and a call that cannot be understood is refused. */
#include "tests/compiler/builtins/run.h"

#include <stdlib.h>
#include <unistd.h>

static yoke_program *program_of(const char *body) {
    char *source = NULL;
    append(&source,
           "void say(constant char *format, int x) { printf(format, x); }\n"
           "kernel void run(global const int *in, global int *out) {\n%s\n}\n",
           body);
    yoke_program *program = trial_program(source, NULL);
    free(source);
    return program;
}

/* in[0] is 7, and out[0] must stay 0. */
static void assert_prints(const char *body, const char *expected) {
    const int32_t seven = 7;
    yoke_program *program = program_of(body);
    FILE *capture = tmpfile();
    assert_non_null(capture);
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    int32_t *out = run_program(program, yoke_range1(1), &seven, sizeof seven, sizeof *out);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    char text[512] = {0};
    assert_true(pread(fileno(capture), text, sizeof text - 1, 0) >= 0);
    fclose(capture);
    assert_string_equal(text, expected);
    assert_int_equal(*out, 0);
    free(out);
    yoke_program_release(program);
}

static void scalars_and_vectors_are_printed(void **state) {
    (void)state;
    assert_prints(
        "out[0] = printf(\"%hhx %hd %lu %c|%-5s|%.2s|%%\\n\", -in[0], 65543, -1L, 'y',"
        "                \"a%b\", \"cut\");\n"
        "printf(\"%2.1v4hlf %#v2hhx %v3ld\\n\", (float4)(1, 2, 3, in[0]),"
        "       (uchar2)(250, 251), (long3)(-1, 0, 1L << 40));\n"
        "printf(\"%v2hd %.1v2hf %g %a\\n\", (short2)(-2, 2), (half2)(0.5f, 2), 1e-5, 1.5f);",
        "f9 7 18446744073709551615 y|a%b  |cu|%\n"
        "1.0,2.0,3.0,7.0 0xfa,0xfb -1,0,1099511627776\n"
        "-2,2 0.5,2.0 1e-05 0x1.8p+0\n");
}

static void any_number_of_values_is_printed(void **state) {
    (void)state;
    assert_prints("printf(\"%v16hld;%v16hld;%v2hld.\", (int16)1, (int16)2, (int2)in[0]);",
                  "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1;2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2;7,7.");
}

static void formats_pass_through_helpers_and_choices(void **state) {
    (void)state;
    assert_prints("say(\"<%d>\", in[0]); say(\"[%x]\", 255);\n"
                  "printf(in[0] > 9 ? \"large %d\" : \"small %o\", in[0] + 1);",
                  "<7>[ff]small 10");
}

static void assert_refused(const char *body, const char *why) {
    yoke_program *program = program_of(body);
    const yoke_target *target = yoke_device_target(trial_device(trial_queues[0]));
    assert_fails(yoke_program_build(program, target, NULL), YOKE_ERROR_BUILD, why);
    assert_contains(yoke_last_error(), ":3");
    yoke_program_release(program);
}

static void mistakes_are_refused_with_their_line(void **state) {
    (void)state;
    assert_refused("printf(\"%d %d\", 1);", "more conversions than values");
    assert_refused("printf(\"%f\", (float4)1);", "lanes");
    assert_refused("printf(\"%s\", 3);", "needs a string");
    assert_refused("printf(\"abcdefghij\" + in[0]);", "known when the program is built");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_and_vectors_are_printed),
        cmocka_unit_test(any_number_of_values_is_printed),
        cmocka_unit_test(formats_pass_through_helpers_and_choices),
        cmocka_unit_test(mistakes_are_refused_with_their_line),
    };
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
