/* OpenCL C that is easy to get wrong gives on every device what it gives on PoCL.
 * Each kernel of traps/ records values with PUT, and the line of each. */
#include "core/base/error.h"
#include "tests/compiler/language/trial.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ITEMS = 48, RECORDS = 256, INPUT_WORDS = 256, LOCAL_BYTES = 1024 };

typedef struct trap {
    const char *file;
    const char *kernels[8]; /* Those whose names end in _sized take a local argument. */
} trap;

static void compare(const trap *file, const char *kernel, const char *device,
                    const int64_t *expected, const int64_t *found) {
    size_t wrong = 0;
    assert_true(expected[0] > 0); /* The kernel has recorded something. */
    for (size_t i = 0; i < 2 * ITEMS * RECORDS && wrong < 16; i += 2) {
        if (expected[i] == found[i] && expected[i + 1] == found[i + 1])
            continue;
        wrong++;
        printf("# %s:%" PRId64 ": work-item %zu of %s on %s has %" PRId64 " at line %" PRId64
               ", and PoCL %" PRId64 "\n",
               file->file, expected[i], i / 2 / RECORDS, kernel, device, found[i + 1], found[i],
               expected[i + 1]);
    }
    assert_int_equal(wrong, 0);
}

static void judge_kernel(const trap *file, const char *kernel, referee *judge,
                         yoke_program *program) {
    uint64_t seed = 3;
    uint64_t input[INPUT_WORDS];
    for (size_t i = 0; i < INPUT_WORDS; i++)
        input[i] = test_random(&seed);
    const trial what = {kernel,
                        yoke_with_offset(yoke_with_group(yoke_range3(8, 2, 3), 4, 2, 1), 5, 6, 7),
                        input,
                        sizeof input,
                        2 * ITEMS * RECORDS * sizeof(int64_t),
                        strstr(kernel, "_sized") ? LOCAL_BYTES : 0};
    int64_t *expected = referee_run(judge, &what);
    for (size_t q = 0; q < trial_queue_count; q++) {
        int64_t *found = trial_run(trial_queues[q], program, &what);
        compare(file, kernel, trial_id(trial_queues[q]), expected, found);
        free(found);
    }
    free(expected);
}

static void means_what_pocl_makes_of_it(void **state) {
    const trap *file = *state;
    char *source = trial_read(file->file);
    const char *folder = trial_path("traps/include");
    const char *const defines[] = {"WIDTH=4", "SWITCHED_ON", "REAL=float"};
    char options[4200];
    snprintf(options, sizeof options, "-w -I %s -DWIDTH=4 -DSWITCHED_ON -DREAL=float", folder);
    referee *judge = referee_build(source, options);
    yoke_program *program =
        trial_program(source, &(yoke_program_options){.name = file->file,
                                                      .defines = defines,
                                                      .define_count = YK_COUNT(defines),
                                                      .include_directories = &folder,
                                                      .include_directory_count = 1});
    for (const char *const *kernel = file->kernels; judge && *kernel; kernel++)
        judge_kernel(file, *kernel, judge, program);
    trial_build_elsewhere(program);
    yoke_program_release(program);
    referee_release(judge);
    free(source);
}

#define TRAP(name, file, ...)                                                                      \
    {                                                                                              \
        name, means_what_pocl_makes_of_it, NULL, NULL, &(trap) {                                   \
            "traps/" file ".cl", {                                                                 \
                __VA_ARGS__                                                                        \
            }                                                                                      \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        TRAP("scalars_and_plain_c_keep_their_meaning", "c", "scalars", "strides", "plain_c"),
        TRAP("vectors_keep_their_meaning", "vectors", "literals", "swizzles", "hidden_literals"),
        TRAP("address_spaces_keep_their_meaning", "spaces", "locals_sized", "copies_sized"),
        TRAP("structs_keep_their_layout", "layouts", "layouts"),
        TRAP("pointers_convert_without_a_cast", "pointers", "uncast"),
        TRAP("long_long_has_two_words", "wide", "wide_literals", "wide_variables"),
        TRAP("macros_may_have_any_name", "ported", "ported"),
        TRAP("kernels_may_be_written_in_any_way", "kernels", "ids", "made_int", "named_outside",
             "branched_sized", "calls_a_kernel"),
    };
    return cmocka_run_group_tests(tests, trial_start, trial_finish);
}
