/* Generated programs give what PoCL gives, on each device that YOKE_DEVICES names.
 *
 *     programs FIRST LAST      tries those seeds
 *     programs --print SEED    writes its program
 *     programs --file FILE     tries a program that was printed, and perhaps cut down */
#include "core/base/file.h"
#include "generator.h"
#include "tests/compiler/language/trial.h"

#include <inttypes.h>
#include <stdlib.h>

static bool agrees(yoke_queue *queue, yoke_program *program, const trial *what,
                   const uint64_t *expected) {
    uint64_t *results = trial_run(queue, program, what);
    size_t wrong = 0;
    size_t first = 0;
    for (size_t i = 0; i < RESULTS; i++) {
        if (results[i] != expected[i] && !wrong++)
            first = i;
    }
    if (wrong)
        printf("# %s: %zu results differ; result %zu is %#" PRIx64 ", and PoCL's %#" PRIx64 "\n",
               trial_id(queue), wrong, first, results[first], expected[first]);
    free(results);
    return !wrong;
}

static void compare(const char *source) {
    uint8_t in[IN_BYTES];
    uint64_t state = 1;
    for (size_t i = 0; i < IN_BYTES; i++)
        in[i] = (uint8_t)test_random(&state);
    trial what = {"run", yoke_with_offset(yoke_range2(RANGE_X, RANGE_Y), OFFSET_X, 0, 0), in,
                  sizeof in, .out_size = OUT_BYTES};
    if (strstr(source, "barrier(")) {
        what.range = yoke_with_group(what.range, GROUP_X, RANGE_Y, 1);
        what.local_size = GROUP_ITEMS * sizeof(uint16_t);
    }
    referee *judge = referee_build(source, "-w");
    uint64_t *expected = referee_run(judge, &what);
    referee_release(judge);
    const yoke_program_options options = {
        .build_options = strstr(source, "\nXOR_EITHER") ? "-w -cl-std=CL2.0 -DGENERIC" : "-w"};
    yoke_program *program = trial_program(source, &options);
    size_t failures = 0;
    for (size_t i = 0; i < trial_queue_count; i++)
        failures += !agrees(trial_queues[i], program, &what, expected);
    yoke_program_release(program);
    free(expected);
    assert_int_equal(failures, 0);
}

typedef struct job {
    uint64_t seed;
    const char *file;
    char name[32];
} job;

static void a_program_gives_what_pocl_gives(void **state) {
    const job *what = *state;
    char *source = what->file ? NULL : generate_program(what->seed);
    size_t size = 0;
    if (what->file)
        assert_ok(yk_file_read(what->file, 1 << 24, &source, &size));
    compare(source);
    free(source);
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: programs FIRST LAST | --print SEED | --file FILE\n", stderr);
        return 2;
    }
    const uint64_t first = strtoull(words[1], NULL, 0);
    const uint64_t last = strtoull(words[2], NULL, 0);
    if (strcmp(words[1], "--print") == 0) {
        char *source = generate_program(last);
        fputs(source, stdout);
        free(source);
        return 0;
    }
    const char *file = strcmp(words[1], "--file") == 0 ? words[2] : NULL;
    const size_t total = file || last < first ? 1 : last - first + 1;
    job *jobs = calloc(total, sizeof *jobs);
    struct CMUnitTest *tests = calloc(total, sizeof *tests);
    for (size_t i = 0; jobs && tests && i < total; i++) {
        jobs[i] = (job){first + i, .file = file};
        snprintf(jobs[i].name, sizeof jobs[i].name, "seed_%" PRIu64, jobs[i].seed);
        tests[i] = (struct CMUnitTest){file ? file : jobs[i].name, a_program_gives_what_pocl_gives,
                                       .initial_state = &jobs[i]};
    }
    const int failures =
        !jobs || !tests ||
        _cmocka_run_group_tests("programs", tests, total, trial_start, trial_finish);
    free(jobs);
    free(tests);
    return failures;
}
