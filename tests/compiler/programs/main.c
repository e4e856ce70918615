/* Generated programs give what PoCL gives, on each device that YOKE_DEVICES names.
 *
 *     programs FIRST LAST      tries those seeds, at most 1,000
 *     programs --print SEED    writes its program
 *     programs --file FILE     tries a program that was printed, and perhaps cut down */
#include "core/base/error.h"
#include "core/base/file.h"
#include "generator.h"
#include "tests/compiler/language/trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_JOBS = 1000, REFEREE_SECONDS = 30, SKIPPED = 77 };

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

typedef struct job {
    char name[32];
    char *source;
    bool judged, crashes_pocl;
    uint64_t expected[RESULTS];
} job;

static trial trial_of(const char *source) {
    static uint8_t in[IN_BYTES];
    uint64_t state = 1;
    for (size_t i = 0; i < IN_BYTES; i++)
        in[i] = (uint8_t)test_random(&state);
    trial what = {"run", yoke_with_offset(yoke_range2(RANGE_X, RANGE_Y), OFFSET_X, 0, 0), in,
                  sizeof in, .out_size = OUT_BYTES};
    if (strstr(source, "barrier(")) {
        what.range = yoke_with_group(what.range, GROUP_X, RANGE_Y, 1);
        what.local_size = GROUP_ITEMS * sizeof(uint16_t);
    }
    return what;
}

/* In a process of its own, because PoCL's LLVM and hipRTC's cannot share one. Returns whether
 * PoCL is installed. */
static bool ask_referee(job *own) {
    const pid_t child = fork();
    int status = 0;
    if (child) {
        waitpid(child, &status, 0);
        own->crashes_pocl = WIFSIGNALED(status);
        return !WIFEXITED(status) || WEXITSTATUS(status) != SKIPPED;
    }
    setrlimit(RLIMIT_CPU, &(struct rlimit){REFEREE_SECONDS, REFEREE_SECONDS});
    if (!referee_exists())
        _exit(SKIPPED);
    const trial what = trial_of(own->source);
    memcpy(own->expected, referee_run(referee_build(own->source, "-w"), &what),
           sizeof own->expected);
    own->judged = true;
    _exit(0);
}

static void a_program_gives_what_pocl_gives(void **state) {
    const job *own = *state;
    if (own->crashes_pocl)
        skip_because("PoCL crashes on this program, or does not finish building it");
    if (!own->judged)
        fail_msg("PoCL cannot run the program");
    const trial what = trial_of(own->source);
    const bool generic = strstr(own->source, "\nXOR_EITHER");
    const yoke_program_options options = {.build_options =
                                              generic ? "-w -cl-std=CL2.0 -DGENERIC" : "-w"};
    yoke_program *program = trial_program(own->source, &options);
    size_t failures = 0;
    for (size_t i = 0; i < trial_queue_count; i++)
        failures += !agrees(trial_queues[i], program, &what, own->expected);
    yoke_program_release(program);
    assert_int_equal(failures, 0);
}

static int run_jobs(job *jobs, size_t count) {
    struct CMUnitTest tests[MOST_JOBS];
    for (size_t i = 0; i < count; i++) {
        if (!ask_referee(&jobs[i])) {
            puts("# skipped: PoCL, the referee, is not installed");
            return SKIPPED;
        }
        tests[i] = (struct CMUnitTest){jobs[i].name, a_program_gives_what_pocl_gives,
                                       .initial_state = &jobs[i]};
    }
    return _cmocka_run_group_tests("programs", tests, count, trial_start, trial_finish) != 0;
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
    const size_t total = file || last < first ? 1 : YK_MIN(last - first + 1, (uint64_t)MOST_JOBS);
    job *jobs =
        mmap(NULL, total * sizeof *jobs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (jobs == MAP_FAILED || (file && yk_file_read(file, 1 << 24, &jobs->source, &(size_t){0}))) {
        fprintf(stderr, "%s\n", jobs == MAP_FAILED ? "out of memory" : yoke_last_error());
        return 1;
    }
    for (size_t i = 0; i < total; i++) {
        snprintf(jobs[i].name, sizeof jobs[i].name, "%s_%" PRIu64, file ? "file" : "seed",
                 first + i);
        if (!file)
            jobs[i].source = generate_program(first + i);
    }
    const int status = run_jobs(jobs, total);
    for (size_t i = 0; i < total; i++)
        free(jobs[i].source);
    return status;
}
