#include "tests/compiler/facts/trial.h"

#include "core/base/error.h"
#include "core/program/helper.h"
#include "tests/compiler/facts/watched.h"

#include <stdlib.h>

enum { SIZE = 1 << 16, DATA_COUNT = 256, PARAMETERS = 6 };

static const char preamble[] = {
#include "trial.cl.inc"
};

typedef struct settings {
    int count;
    float scale;
    short steps[4];
} settings;

struct trial {
    const char *const *bodies;
    yk_image outline;
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_kernel *witness;
    yoke_program *plain;
    int numbers[DATA_COUNT];
    yoke_buffer *buffer, *data, *marks[2];
};

yk_image outline_of(const char *source) {
    const yk_request request = {
        .job = YK_JOB_OUTLINE,
        .machine = {.dialect = YK_DIALECT_CUDA, .fp64 = true, .sub_groups = true},
        .source = {.name = "test.cl", .bytes = source, .size = strlen(source), .folder = "."}};
    yk_reply reply;
    assert_ok(yk_helper_ask(&request, &reply));
    yk_image_clear(&reply.only_kernel);
    return reply.image;
}

static char *source_of(const char *const *bodies, size_t count, bool witness) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "%s%s", witness ? "#define WITNESS\n" : "", preamble);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "BODY(body%zu) { %s }\n", i, bodies[i]);
    if (witness) {
        fputs("kernel void witness(int body, global int *a, global const int *data, int n, int m,\n"
              "  settings s, global uchar *read, global uchar *written, ulong8 part) {\n"
              "  if (X - part.s0 >= part.s3 || Y - part.s1 >= part.s4 || Z - part.s2 >= part.s5)\n"
              "    return;\n",
              out);
        for (size_t i = 0; i < count; i++)
            fprintf(out, "  if (body == %zu) body%zu(a, data, n, m, s, read, written);\n", i, i);
        fputs("}\n", out);
    }
    fclose(out);
    return text;
}

static yoke_buffer *buffer_of(const trial *open, size_t size, const void *contents) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(open->runtime, size, &buffer));
    if (contents)
        assert_ok(yoke_write(open->queue, buffer, 0, contents, size));
    return buffer;
}

trial *trial_begin(const char *const *bodies, size_t count) {
    trial *open = calloc(1, sizeof *open);
    char *plain = source_of(bodies, count, false), *witness = source_of(bodies, count, true);
    open->bodies = bodies;
    open->outline = outline_of(plain);
    assert_int_equal(open->outline.signature_count, count);
    yoke_program *program = NULL;
    assert_ok(yoke_open(NULL, &open->runtime));
    assert_ok(yoke_queue_create(open->runtime, "host", NULL, &open->queue));
    assert_ok(yoke_program_create(open->runtime, witness, NULL, &program));
    assert_ok(yoke_kernel_create(program, "witness", &open->witness));
    const yoke_program_options deferred = {.size = sizeof deferred, .flags = YOKE_PROGRAM_DEFERRED};
    assert_ok(yoke_program_create(open->runtime, plain, &deferred, &open->plain));
    uint64_t seed = 1;
    for (size_t i = 0; i < DATA_COUNT; i++)
        open->numbers[i] = (int)(test_random(&seed) % 200) - 40;
    open->data = buffer_of(open, sizeof open->numbers, open->numbers);
    open->buffer = buffer_of(open, SIZE, NULL);
    for (size_t i = 0; i < 2; i++)
        open->marks[i] = buffer_of(open, SIZE + 1, NULL);
    free(plain);
    free(witness);
    return open;
}

void trial_end(trial *open) {
    yoke_close(open->runtime);
    yk_image_clear(&open->outline);
    free(open);
}

trial_launch whole_launch(yoke_range range, int n, int m) {
    trial_launch launch = {.n = n, .m = m, .range = range};
    for (size_t d = 0; d < 3; d++) {
        launch.range.group[d] = YK_MAX(range.group[d], 1);
        launch.first[d] = range.offset[d];
        launch.count[d] = range.global[d];
    }
    return launch;
}

static void mark_set(const yk_bytes *bytes, char *marks) {
    memset(marks, 0, SIZE);
    for (yk_interval run = {0}; yk_bytes_next(bytes, run.end, &run);) {
        assert_true(run.end <= SIZE);
        memset(marks + run.begin, 1, run.end - run.begin);
    }
}

/* What is untrue, or NULL. */
static const char *untruth(const yk_touched *touched, const char *marks, size_t *at) {
    static char possible[SIZE], certain[SIZE];
    mark_set(&touched->possible, possible);
    mark_set(yk_certain(touched), certain);
    for (*at = 0; *at < SIZE; ++*at) {
        if (marks[*at] && !possible[*at])
            return "is touched, but is not in the footprint";
        if (!marks[*at] && certain[*at])
            return "is said to be certain, but is not touched";
    }
    if (marks[SIZE] && !touched->may_overrun)
        return "or another outside is touched, which was ruled out";
    return !marks[SIZE] && touched->overrun.distance ? "or another outside is not touched" : NULL;
}

static settings settings_of(const trial_launch *launch) {
    return (settings){launch->m, 0.5F, {3, -1, 7, (short)launch->n}};
}

static void run_witness(const trial *open, size_t body, const trial_launch *launch,
                        const settings *given, char marks[2][SIZE + 1]) {
    uint64_t part[8] = {0};
    for (size_t d = 0; d < 3; d++) {
        part[d] = launch->first[d];
        part[3 + d] = launch->count[d];
    }
    memset(marks, 0, 2 * sizeof *marks);
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_write(open->queue, open->marks[i], 0, marks[i], SIZE + 1));
    assert_ok(YOKE_LAUNCH(open->queue, open->witness, launch->range, yoke_int((int)body),
                          yoke_updates(open->buffer), yoke_reads(open->data), yoke_int(launch->n),
                          yoke_int(launch->m), yoke_value(given, sizeof *given),
                          yoke_updates(open->marks[0]), yoke_updates(open->marks[1]),
                          yoke_value(part, sizeof part)));
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_read(open->queue, open->marks[i], 0, marks[i], SIZE + 1));
}

trial_result trial_run(trial *open, size_t body, const trial_launch *launch) {
    static char marks[2][SIZE + 1];
    const settings given = settings_of(launch);
    run_witness(open, body, launch, &given, marks);
    const yk_actual actuals[PARAMETERS] = {{NULL, SIZE},
                                           {0},
                                           {&launch->n, sizeof(int)},
                                           {&launch->m, sizeof(int)},
                                           {&given, sizeof given}};
    yk_situation situation = {.facts = open->outline.signatures[body].facts,
                              .actuals = actuals,
                              .actual_count = PARAMETERS,
                              .dimensions = (unsigned)launch->range.dimensions};
    memcpy(situation.global, launch->range.global, sizeof situation.global);
    memcpy(situation.offset, launch->range.offset, sizeof situation.offset);
    memcpy(situation.group, launch->range.group, sizeof situation.group);
    memcpy(situation.first, launch->first, sizeof situation.first);
    memcpy(situation.count, launch->count, sizeof situation.count);
    yk_footprint footprints[PARAMETERS];
    assert_ok(yk_footprints(&situation, footprints));
    trial_result result = {0};
    for (size_t i = 0; i < 2; i++) {
        const yk_touched *touched = i ? &footprints->written : &footprints->read;
        size_t at = 0;
        const char *wrong = untruth(touched, marks[i], &at);
        if (wrong)
            fail_msg("%s byte %zu %s, with n = %d, m = %d and items %zu+%zu, %zu+%zu of: %s",
                     i ? "written" : "read", at, wrong, launch->n, launch->m, launch->first[0],
                     launch->count[0], launch->first[1], launch->count[1], open->bodies[body]);
        result.precision = YK_MAX(result.precision, touched->precision);
        result.blocks += touched->possible.count;
        result.touched |= memchr(marks[i], 1, SIZE) != NULL;
    }
    yk_footprints_clear(footprints, PARAMETERS);
    return result;
}

bool trial_run_checked(trial *open, size_t body, const trial_launch *launch) {
    static char marks[2][SIZE + 1], buffer[SIZE];
    trial_launch whole = whole_launch(launch->range, launch->n, launch->m);
    settings given = settings_of(launch);
    run_witness(open, body, &whole, &given, marks);
    /* Only the bytes from the first that the witness marks to the last are allowed. */
    yk_allowance used = {.begin = SIZE, .rights = YK_MAY_READ | YK_MAY_WRITE};
    for (int64_t at = 0; at < SIZE; at++) {
        used.begin = marks[0][at] || marks[1][at] ? YK_MIN(used.begin, at) : used.begin;
        used.end = marks[0][at] || marks[1][at] ? at + 1 : used.end;
    }
    char out[64];
    const watched_argument arguments[PARAMETERS] = {
        {buffer, SIZE, used},
        {.bytes = open->numbers, .size = sizeof open->numbers},
        {.bytes = &whole.n, .size = sizeof(int)},
        {.bytes = &whole.m, .size = sizeof(int)},
        {.bytes = &given, .size = sizeof given},
        {.bytes = memset(out, 0, sizeof out), .size = sizeof out}};
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(open->plain, open->outline.signatures[body].name, &kernel));
    const yoke_status status = run_watched(kernel, yoke_queue_device(open->queue, 0),
                                           (yk_form){.checks = true}, whole.range, arguments);
    const bool leaves = marks[0][SIZE] || marks[1][SIZE];
    if (status != (leaves ? YOKE_ERROR_CHECK : YOKE_SUCCESS))
        fail_msg("the check says \"%s\", with n = %d and m = %d, of: %s",
                 status ? yoke_last_error() : "nothing", whole.n, whole.m, open->bodies[body]);
    return leaves;
}
