/* checked SELECTOR: checked and guarded forms on the first device that matches. */
#include "core/base/error.h"
#include "tests/compiler/facts/watched.h"

enum { COUNT = 64, GROUP = 16 };

static const char source[] = {
#include "checked.cl.inc"
};

static const yk_form checked = {.checks = true};
static const char *selector;
static yoke_runtime *runtime;
static yoke_device *device;
static yoke_program *program;
static int results[COUNT];

static int open_program(void **state) {
    (void)state;
    size_t count = 0;
    const yoke_program_options options = {
        .size = sizeof options, .name = "k.cl", .devices = selector};
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_select(runtime, selector, &device, 1, &count));
    assert_ok(yoke_program_create(runtime, source, &options, &program));
    return 0;
}

static int close_program(void **state) {
    (void)state;
    return (int)yoke_close(runtime);
}

static yoke_status run_declared(const char *name, yk_form form, int slip, yk_allowance for_a,
                                yk_allowance for_b) {
    int counting[COUNT];
    for (int i = 0; i < COUNT; i++)
        counting[i] = i;
    memset(results, 0, sizeof results);
    const watched_argument arguments[] = {{counting, sizeof counting, for_a},
                                          {results, sizeof results, for_b},
                                          {.size = GROUP * sizeof(int)},
                                          {.bytes = &slip, .size = sizeof slip}};
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(program, name, &kernel));
    return run_watched(kernel, device, form, yoke_with_group(yoke_range1(COUNT), GROUP, 1, 1),
                       arguments);
}

static yoke_status run(const char *name, yk_form form, int slip) {
    return run_declared(name, form, slip, (yk_allowance){0}, (yk_allowance){0});
}

static void assert_right(const char *name, yk_form form) {
    assert_ok(run(name, form, 0));
    for (int i = 0; i < COUNT; i++)
        if (results[i] != i + 1)
            fail_msg("%s gives %d for item %d", name, results[i], i);
}

#define assert_slip(name, slip, words)                                                             \
    assert_fails(run(name, checked, slip), YOKE_ERROR_CHECK, words)

static void buffers_are_checked(void **state) {
    (void)state;
    static const char *const names[] = {"copy", "store", "vectors", "atomics", "choice", "rows"};
    for (size_t i = 0; i < YK_COUNT(names); i++)
        assert_right(names[i], checked);
    assert_ok(run("copy", checked, 26));
    assert_slip("copy", 27, "k.cl:10: item 37 reads index 64 of a (argument 0), whose size is 64");
    assert_slip("copy", -38, "k.cl:10: item 37 reads index -1 of a");
    assert_slip("store", 27, "k.cl:20: item 37 writes index 64 of b (argument 1)");
    assert_slip("store", 1 << 30, "writes index 1073741861 of b");
    assert_slip("vectors", 11,
                "k.cl:30: item 37 reads index 16 of a (argument 0), whose size is 16");
    assert_slip("atomics", -40, "k.cl:40: item 37 writes index -3 of b");
    assert_slip("choice", 30, "k.cl:50: item 37 reads index 67 of a");
    assert_slip("rows", 4, "k.cl:110: item 37 writes index 4 of b");
}

static void arrays_of_the_kernel_are_checked(void **state) {
    (void)state;
    assert_right("private_array", checked);
    assert_right("constant_table", checked);
    assert_right("local_arrays", checked);
    assert_slip("private_array", 4,
                "k.cl:60: item 37 reads index 5 of a private array, whose size is 5");
    assert_slip("constant_table", 2, "k.cl:70: item 37 reads index 3 of the constant array table");
    assert_slip("local_arrays", 11, "k.cl:80: item 37 writes index 16 of the local array tile");
    assert_slip("local_arrays", -11, "k.cl:82: item 37 writes index -1 of spare (argument 2)");
}

static void barriers_are_checked(void **state) {
    (void)state;
    assert_right("barriers", checked);
    assert_slip("barriers", 1, "k.cl:90: item 37 does not reach this barrier");
    assert_slip("barriers", 2, "k.cl:90: item 37 reaches this barrier, but the first item");
}

static void a_loop_ends_at_its_first_fault(void **state) {
    (void)state;
    assert_right("search", checked);
    assert_slip("search", 1, "k.cl:100: item 37 reads index 64 of a");
}

static void declarations_are_checked(void **state) {
    (void)state;
    const yk_allowance any = {0}, read = {.end = 256, .rights = YK_MAY_READ};
    const yk_allowance part = {.end = 252, .rights = YK_MAY_WRITE};
    const yk_allowance sliced = {.end = 256, .stride = 4, .halo = 2, .rights = YK_MAY_READ};
    assert_fails(run_declared("copy", checked, 0, any, read), YOKE_ERROR_CHECK,
                 "of b (argument 1), which is declared as only read");
    assert_int_equal(results[0], 0);
    assert_fails(run_declared("copy", checked, 0, any, part), YOKE_ERROR_CHECK,
                 "item 63 writes index 63 of b (argument 1), outside the declared bytes 0 to 252");
    assert_ok(run_declared("copy", checked, 2, sliced, any));
    assert_ok(run_declared("copy", checked, -2, sliced, any));
    assert_fails(run_declared("copy", checked, 3, sliced, any), YOKE_ERROR_CHECK,
                 "which is in slice 40, but the item's own is 37 and the declared halo is 2");
    assert_fails(run_declared("copy", checked, -3, sliced, any), YOKE_ERROR_CHECK, "slice 34");
}

static void a_guard_watches_only_its_argument(void **state) {
    (void)state;
    const yk_allowance any = {0}, little = {.end = 8, .rights = YK_MAY_READ | YK_MAY_WRITE};
    yk_form form = {0};
    yk_form_guard(&form, 1);
    assert_right("barriers", form);
    assert_ok(run_declared("copy", form, 0, little, any));
    assert_fails(run_declared("copy", form, 0, any, little), YOKE_ERROR_CHECK, "of b (argument 1)");
    assert_int_equal(results[1], 2);
    assert_int_equal(results[2], 0);
    assert_fails(run("escaping", form, 0), YOKE_ERROR_UNSUPPORTED, "b cannot be guarded");
    assert_right("escaping", checked);
    yk_form_guard(&form, 0);
    assert_right("goes_on", form);
    assert_fails(run("goes_on", form, 7), YOKE_ERROR_CHECK, "item 37 reads index 16 of a");
    assert_int_equal(results[37], 2);
    assert_fails(run("goes_on", form, -38), YOKE_ERROR_CHECK, "item 37 writes index -1 of b");
}

int main(int count, char **arguments) {
    selector = count > 1 ? arguments[1] : "host";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_are_checked),
        cmocka_unit_test(arrays_of_the_kernel_are_checked),
        cmocka_unit_test(barriers_are_checked),
        cmocka_unit_test(a_loop_ends_at_its_first_fault),
        cmocka_unit_test(declarations_are_checked),
        cmocka_unit_test(a_guard_watches_only_its_argument),
    };
    return cmocka_run_group_tests(tests, open_program, close_program);
}
