/* What the scheduler and the user ask of facts. */
#include "core/base/error.h"
#include "core/facts/explain.h"
#include "core/program/record.h"
#include "tests/compiler/facts/trial.h"

#include <stdlib.h>

enum { MOST_PARAMETERS = 4 };

static const char source[] =
    "#define X get_global_id(0)\n"
    "#define Y get_global_id(1)\n"
    "#define KERNEL(name) kernel void name(global float *a, global float *b, long n, pair p)\n"
    "typedef struct { float dt; int step; } pair;\n"
    "KERNEL(add) { b[X + n * Y] += p.dt * a[X + n * Y]; }\n" /* Line 5. */
    "KERNEL(shift) { b[X + n * Y] = a[X + n * Y + 1]; }\n"
    "KERNEL(columns) { for (int c = 0; c < 3; c++) b[3 * (Y + n * X) + c] += 1; }\n"
    "KERNEL(in_place) { a[X] = a[X + 1]; }\n"
    "KERNEL(scatter) { b[(int)a[X]] = 1; }\n"
    "KERNEL(counts) { atomic_inc((global int *)b); }\n" /* Line 10. */
    "KERNEL(prints) { printf(\"%f\", a[X]); }\n"
    "KERNEL(escapes) { ((global ulong *)b)[X] = (ulong)a; }\n"
    "KERNEL(follows) { *(global int *)n = a[(ulong)a & 3]; }\n"
    "KERNEL(groups) { b[get_group_id(0)] = 1; }\n"
    "KERNEL(swaps) { global float *from = p.step % 2 ? a : b, *to = p.step % 2 ? b : a;"
    "  to[X] = from[X]; }\n"
    "KERNEL(interior) { long i = X + n * (Y + n * get_global_id(2));"
    "  if (X > 0 && X < n - 1 && Y > 0 && Y < n - 1) b[i] = a[i - 1] + a[i + n]; }\n"
    "KERNEL(same) { b[0] = a[X]; }\n";

typedef struct pair {
    float dt;
    int step;
} pair;

typedef struct launch {
    int64_t n;
    pair p;
    yk_actual actuals[MOST_PARAMETERS];
    yk_situation situation;
    yk_footprint footprints[MOST_PARAMETERS];
} launch;

static yk_image outline;

static int compile(void **state) {
    (void)state;
    outline = outline_of(source);
    return 0;
}

static int clear(void **state) {
    (void)state;
    yk_image_clear(&outline);
    return 0;
}

static const yk_signature *kernel(const char *name) {
    size_t i = 0;
    while (strcmp(outline.signatures[i].name, name) != 0)
        i++;
    return &outline.signatures[i];
}

/* A range with n items along each side, on buffers of so many floats. */
static const yk_situation *prepare(launch *made, const yk_facts *facts, unsigned dimensions,
                                   size_t n, size_t floats) {
    *made =
        (launch){(int64_t)n,
                 {0.5F, 1},
                 .actuals = {{NULL, 4 * floats}, {NULL, 4 * floats}, {&made->n, 8}, {&made->p, 8}}};
    made->situation =
        (yk_situation){facts, made->actuals, MOST_PARAMETERS, .dimensions = dimensions};
    for (size_t d = 0; d < 3; d++)
        made->situation.global[d] = made->situation.count[d] = d < dimensions ? n : 1;
    return &made->situation;
}

static void a_huge_interior_is_one_block(void **state) {
    (void)state;
    launch huge;
    assert_ok(yk_footprints(prepare(&huge, kernel("interior")->facts, 3, 100000, (size_t)1e15),
                            huge.footprints));
    const yk_touched *written = &huge.footprints[1].written;
    assert_int_equal(written->precision, YK_EXACT);
    assert_false(written->may_overrun);
    assert_int_equal(written->possible.count, 1);
    for (size_t i = 0; i < written->possible.count; i++)
        assert_int_equal(written->possible.blocks[i].size, 4 * 99998);
    yk_interval intervals[64];
    assert_int_equal(yk_bytes_cover(&written->possible, 4096, 64, intervals, NULL), 1);
    assert_int_equal(intervals->begin, 4 * 100001);
    assert_int_equal(intervals->end, 4 * ((size_t)1e15 - 100001));
    yk_footprints_clear(huge.footprints, MOST_PARAMETERS);
}

static void an_overrun_names_its_item_and_line(void **state) {
    (void)state;
    launch past;
    assert_ok(yk_footprints(prepare(&past, kernel("shift")->facts, 2, 30, 900), past.footprints));
    const yk_overrun *overrun = &past.footprints[0].read.overrun;
    assert_int_equal(overrun->distance, 4);
    assert_int_equal(overrun->size, 4);
    assert_int_equal(overrun->offset, 4 * 900);
    assert_true(overrun->item[0] == 29 && overrun->item[1] == 29);
    assert_string_equal(kernel("shift")->facts->places[overrun->line], "test.cl:6");
    assert_false(past.footprints[1].written.may_overrun);
    yk_footprints_clear(past.footprints, MOST_PARAMETERS);
}

static void only_some_bits_of_the_arguments_matter(void **state) {
    (void)state;
    const yk_facts *swaps = kernel("swaps")->facts;
    assert_true(yk_facts_depend_on(kernel("add")->facts, 2));
    assert_false(yk_facts_depend_on(kernel("add")->facts, 3));
    assert_true(yk_facts_agree(swaps, 3, &(pair){1, 3}, &(pair){2, 41}, sizeof(pair)));
    assert_false(yk_facts_agree(swaps, 3, &(pair){1, 3}, &(pair){1, 4}, sizeof(pair)));
    assert_true(kernel("groups")->facts->depends_on_group && !swaps->depends_on_group);
    launch odd;
    assert_ok(yk_footprints(prepare(&odd, swaps, 1, 10, 10), odd.footprints));
    assert_true(odd.footprints[0].read.possible.count && !odd.footprints[0].written.possible.count);
    assert_true(odd.footprints[1].written.possible.count && !odd.footprints[1].read.possible.count);
    yk_footprints_clear(odd.footprints, MOST_PARAMETERS);
}

static bool keep_apart(const char *first, size_t one, const char *second, size_t other) {
    launch launches[2];
    return yk_items_keep_apart(prepare(&launches[0], kernel(first)->facts, 2, 500, 1 << 20), one,
                               prepare(&launches[1], kernel(second)->facts, 2, 500, 1 << 20), other,
                               NULL);
}

static void items_are_told_apart(void **state) {
    (void)state;
    assert_true(keep_apart("add", 1, "add", 0));
    assert_true(keep_apart("add", 1, "shift", 1));
    assert_true(keep_apart("add", 0, "shift", 0));
    assert_true(keep_apart("columns", 1, "columns", 1));
    assert_false(keep_apart("add", 1, "shift", 0));
    assert_false(keep_apart("shift", 0, "add", 1));
    assert_false(keep_apart("add", 1, "columns", 1));
    assert_false(keep_apart("add", 0, "scatter", 1));
    assert_false(keep_apart("same", 1, "same", 1));
}

static void assert_explained(const char *name, const char *words) {
    yoke_explanation *explanation = NULL;
    assert_ok(yk_explain(kernel(name), &explanation));
    assert_contains(explanation->text, words);
    yoke_explanation_release(explanation);
}

static void kernels_are_explained(void **state) {
    (void)state;
    assert_explained("shift", "a: read\n  test.cl:6: reads a[id0 + n * id1 + 1]\n"
                              "b: written\n  test.cl:6: writes b[id0 + n * id1]\n"
                              "It can be split.\nIt can be fused.\n");
    assert_explained("columns", "writes b[3 * id1 + 3 * n * id0 + pass] if pass < 3");
    assert_explained("swaps", "p@4 % 2");
    assert_explained("in_place", "fused: test.cl:8: an item may touch what another writes in a");
    assert_explained("scatter", "split: test.cl:9: a write that may go anywhere in b");
    assert_explained("counts", "split: test.cl:10: an atomic operation");
    assert_explained("prints", "split: test.cl:11: a call of printf");
    assert_explained("escapes", "a: read anywhere, written anywhere\n  test.cl:12:");
    assert_explained("follows", "a: read\n");
    assert_explained("follows", "split: test.cl:13: an access through an address that is no");
    assert_explained("groups", "split between groups.\nIt cannot be fused: test.cl:14: a use of");
    assert_explained("same", "different parts of the range may write the same bytes of b");
}

/* Each step uses all before it twice, and each branch nests in the last. */
static void a_large_kernel_has_facts_in_proportion(void **state) {
    (void)state;
    enum { STEPS = 1500 };
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("kernel void other() {}\nkernel void large(global float *a, global float *b, long n) {"
          "ulong i = get_global_id(0), j = i;\n",
          out);
    for (int step = 0; step < STEPS; step++)
        fprintf(out, "j = j %% (n + %d) + (j & 5); b[i] += a[j]; if (j == %d) return;\n", step,
                step);
    fputs("}", out);
    fclose(out);
    yk_image large = outline_of(text);
    const yk_facts *facts = large.signatures[1].facts;
    assert_in_range(facts->expression_count, STEPS, 30 * STEPS);
    launch any;
    assert_ok(yk_footprints(prepare(&any, facts, 1, 5000, 1 << 20), any.footprints));
    assert_int_equal(yk_bytes_hull(&any.footprints[1].written.possible).end, 4 * 5000);
    yk_footprints_clear(any.footprints, MOST_PARAMETERS);
    yk_image_clear(&large);
    free(text);
}

/* Damaged facts are refused, or are other facts, which can be evaluated and explained. */
static void damaged_facts_do_no_harm(void **state) {
    (void)state;
    size_t outcomes[2] = {0};
    uint64_t seed = 1;
    for (size_t round = 0; round < 3000; round++) {
        yk_signature damaged = outline.signatures[round % outline.signature_count];
        yk_writer writer = {0};
        yk_facts_write(&writer, damaged.facts);
        const uint64_t word = test_random(&seed) >> (round % 3 ? 58 : test_random(&seed) % 64);
        memcpy(writer.bytes + test_random(&seed) % (writer.size / 8) * 8, &word, 8);
        yk_reader reader = {writer.bytes, writer.size, false};
        const yoke_status status = yk_facts_read(&reader, MOST_PARAMETERS, &damaged.facts);
        assert_true(!status || status == YOKE_ERROR_FORMAT);
        outcomes[!status]++;
        yoke_explanation *explanation = NULL;
        assert_ok(yk_explain(&damaged, &explanation));
        yoke_explanation_release(explanation);
        yk_facts_destroy(damaged.facts);
        free(writer.bytes);
    }
    assert_true(outcomes[0] > 300 && outcomes[1] > 300);
}

static yoke_program *program_in(yoke_runtime *runtime) {
    const yoke_program_options options = {.size = sizeof options, .devices = "host"};
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(runtime,
                                  "kernel void k(global int *x) { x[2 * get_global_id(0)] = 1; }",
                                  &options, &program));
    return program;
}

static void facts_come_from_a_bundle_without_a_compiler(void **state) {
    (void)state;
    yoke_runtime *runtime = NULL;
    void *bundle = NULL;
    size_t size = 0, count = 0;
    assert_ok(yoke_open(NULL, &runtime));
    yoke_program *program = program_in(runtime);
    assert_ok(yoke_bundle_export(&program, 1, &bundle, &size));
    assert_ok(yoke_close(runtime));
    char empty[] = "/tmp/yoke-facts-XXXXXX";
    assert_non_null(mkdtemp(empty));
    const yoke_options options = {
        .size = sizeof options, .flags = YOKE_RUNTIME_REQUIRE_CACHED, .cache_directory = empty};
    yoke_device *host = NULL;
    yoke_kernel *found = NULL;
    yoke_explanation *explanation = NULL;
    assert_ok(yoke_open(&options, &runtime));
    assert_ok(yoke_bundle_add(runtime, bundle, size));
    assert_ok(yoke_select(runtime, "host", &host, 1, &count));
    assert_ok(yoke_kernel_create(program = program_in(runtime), "k", &found));
    assert_ok(yoke_kernel_explain(found, host, &explanation));
    assert_true(explanation->known && !explanation->against_split && !explanation->against_fusion);
    assert_true(*explanation->writes == YOKE_REACH_BOUNDED &&
                *explanation->reads == YOKE_REACH_NONE);
    assert_contains(explanation->text, "writes x[2 * id0]");
    yoke_explanation_release(explanation);
    assert_fails(yoke_program_explain(program, yoke_device_target(host), "j", &explanation),
                 YOKE_ERROR_NOT_FOUND, "\"j\"");
    assert_ok(yoke_close(runtime));
    test_remove_folder(empty);
    free(bundle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_huge_interior_is_one_block),
        cmocka_unit_test(an_overrun_names_its_item_and_line),
        cmocka_unit_test(only_some_bits_of_the_arguments_matter),
        cmocka_unit_test(items_are_told_apart),
        cmocka_unit_test(kernels_are_explained),
        cmocka_unit_test(a_large_kernel_has_facts_in_proportion),
        cmocka_unit_test(damaged_facts_do_no_harm),
        cmocka_unit_test(facts_come_from_a_bundle_without_a_compiler),
    };
    return cmocka_run_group_tests(tests, compile, clear);
}
