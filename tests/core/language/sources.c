/* What is read out of a source, and what is refused: kinds, signatures, errors, includes, limits.
 */
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/language/unit.h"
#include "tests/core/language/trial.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static yoke_target *host;
static char folder[] = "/tmp/yoke-sources-XXXXXX";

static int start(void **state) {
    return trial_start(state) || yoke_target_create_host(trial_runtime, &host) || !mkdtemp(folder);
}

static int finish(void **state) {
    yoke_target_release(host);
    return rmdir(folder) | trial_finish(state);
}

static yoke_status make_unit(const char *text, size_t size, yk_unit **unit) {
    const char *const folders[] = {folder};
    return yk_unit_create(&(yk_source){.name = "unit.cl",
                                       .bytes = text,
                                       .size = size,
                                       .include_directories = folders,
                                       .include_directory_count = 1},
                          unit);
}

/* The kind of the kernel k, as an OpenCL driver would be told it. */
static yk_signature signature_of(const char *text) {
    yk_unit *unit = NULL;
    char name[] = "k";
    yk_signature signature = {.name = name, .parameter_count = 1};
    assert_ok(make_unit(text, strlen(text), &unit));
    assert_ok(yk_unit_complete_signature(unit, host, &signature));
    yk_unit_destroy(unit);
    return signature;
}

static void a_kernel_that_may_observe_its_group_is_nd_range(void **state) {
    (void)state;
    static const char *const sources[] = {
        "kernel void k() { local int a[2]; }",
        "typedef local int *p; kernel void k(p a) {}",
        "int f() { return get_local_id(0); } int g() { return f(); } kernel void k() { g(); }",
        "int f(); kernel void k() { f(); } int f() { return get_group_id(0); }",
        "#define A B\n#define B barrier(1)\nkernel void k() { A; }",
        "#define ID(x) get_##x##_id(0)\nkernel void k() { ID(local); }",
        "#define F(n) int n() { return get_num_groups(0); }\nF(f)\nkernel void k() { f(); }",
        "#define F(T) T f_##T() { return get_local_id(0); }\nF(int)\nkernel void k() { f_int(); }",
        "#define F(n) int n() { return get_local_id(0); }\nF(new)\nkernel void k() { new(); }",
        "#define K(n, body) kernel void n() { body; }\nK(k, barrier(1))",
        "#define K(n) kernel void n()\nK(k) { barrier(1); }",
        "#define BEGIN {\n#define END }\nkernel void k() BEGIN barrier(1); END",
        "kernel void k() {\n#if A\n}\n#else\nbarrier(1); }\n#endif",
        "#if A\nkernel void k()\n#else\nkernel void j()\n#endif\n{ barrier(1); }",
        "#define CALL(f) f()\nint g() { return get_local_size(0); } kernel void k() { CALL(g); }",
        "kernel void j() { barrier(1); } kernel void k() { j(); }",
    };
    for (size_t i = 0; i < YK_COUNT(sources); i++) {
        const yk_signature signature = signature_of(sources[i]);
        if (!signature.nd_range || signature.guarded)
            fail_msg("taken for a range kernel: %s", sources[i]);
    }
}

static void other_kernels_are_range_kernels(void **state) {
    (void)state;
    static const struct {
        bool guarded;
        const char *text;
    } sources[] = {
        {true, "kernel void j() { barrier(1); } kernel void k() { get_global_size(0); }"},
        {true, "int f() { return get_local_id(0); } kernel void k() { /* f(); */ \"barrier\"; }"},
        {true,
         "#define UNUSED barrier(1)\n#if 0\nlocal\n#endif\nkernel void k() { mem_fence(1); }"},
        {true, "#define V(T) T##4\nint f() { return get_global_id(0); }\n"
               "kernel void j() { barrier(1); } kernel void k() { V(float) v = f(); }"},
        {true, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
               "kernel void j() { barrier(1); } kernel void k() {}"},
        {false, "int f() { return get_global_size(0); } kernel void k() { f(); }"},
        {false, "#define K(n) kernel void n() { get_global_id(0); }\n"
                "K(k)\nkernel void j() { barrier(1); }"},
    };
    for (size_t i = 0; i < YK_COUNT(sources); i++) {
        const yk_signature signature = signature_of(sources[i].text);
        if (signature.nd_range || signature.guarded != sources[i].guarded)
            fail_msg("of the wrong kind: %s", sources[i].text);
    }
}

static void assert_parameter(yoke_kernel *kernel, yoke_device *device, size_t index,
                             const char *name, yoke_parameter_kind kind, bool read_only) {
    yoke_parameter_info info = {.size = sizeof info};
    assert_ok(yoke_kernel_parameter(kernel, device, index, &info));
    assert_string_equal(info.name, name);
    assert_int_equal(info.kind, kind);
    assert_int_equal(info.read_only, read_only);
}

static void signatures_come_from_the_compiler(void **state) {
    (void)state;
    yoke_program *program =
        trial_program("#define SIZE(x) __attribute__((reqd_work_group_size(x * 2, 1, 1)))\n"
                      "#define MAKE(n, T, size) kernel SIZE(size) void n##_##T(T value) {}\n"
                      "#define REST constant float *table, local int (*rows)[4]\n"
                      "MAKE(first, uint, 4) MAKE(second, double, 8)\n"
                      "#ifdef ABSENT\nSIZE(3) kernel void absent(void) {}\n#endif\n"
                      "kernel void new(global int class[], REST, short s) {}\n"
                      "kernel void last(int n) __attribute__((reqd_work_group_size(1, 2, 3))) {}\n",
                      NULL);
    static const struct {
        const char *name;
        size_t group;
    } expected[] = {{"first_uint", 8}, {"second_double", 16}, {"new", 0}, {"last", 1}};
    for (size_t q = 0; q < trial_queue_count; q++) {
        yoke_device *device = trial_device(trial_queues[q]);
        yoke_build_info build = {.size = sizeof build};
        yoke_kernel *kernels[YK_COUNT(expected)];
        assert_ok(yoke_program_build(program, yoke_device_target(device), &build));
        assert_int_equal(build.kernel_count, YK_COUNT(expected));
        for (size_t i = 0; i < YK_COUNT(expected); i++) {
            yoke_kernel_info info = {.size = sizeof info};
            assert_ok(yoke_kernel_create(program, expected[i].name, &kernels[i]));
            assert_ok(yoke_kernel_query(kernels[i], device, &info));
            assert_int_equal(info.required_group[0], expected[i].group);
        }
        yoke_parameter_info value = {.size = sizeof value};
        assert_ok(yoke_kernel_parameter(kernels[1], device, 0, &value));
        assert_int_equal(value.type, YOKE_TYPE_DOUBLE);
        assert_parameter(kernels[2], device, 0, "class", YOKE_PARAMETER_MEMORY, false);
        assert_parameter(kernels[2], device, 1, "table", YOKE_PARAMETER_MEMORY, true);
        assert_parameter(kernels[2], device, 2, "rows", YOKE_PARAMETER_LOCAL, false);
        assert_parameter(kernels[2], device, 3, "s", YOKE_PARAMETER_VALUE, false);
    }
    trial_build_elsewhere(program);
}

static void a_pointer_may_lose_its_const(void **state) {
    (void)state;
    yoke_program *program = trial_program(
        "int first(global int *values) { return *values; }\n"
        "kernel void k(global const int *in, global int *out) { const int n = 1; int a[n];\n"
        "    global int *p = in; a[0] = p[1]; *out = first(in) + a[0]; }",
        NULL);
    const int32_t in[] = {3, 4};
    for (size_t q = 0; q < trial_queue_count; q++) {
        int32_t *out =
            trial_run(trial_queues[q], program, &(trial){"k", yoke_range1(1), in, sizeof in, 4, 0});
        assert_int_equal(*out, 7);
        free(out);
    }
    trial_build_elsewhere(program);
}

static void assert_refused(const char *text, const char *place, const char *words) {
    yoke_program *program =
        trial_program(text, &(yoke_program_options){.name = "my \"kernels\".cl"});
    const yoke_target *const *others = trial_targets();
    for (const yoke_target *target = host; target; target = *others++) {
        assert_fails(yoke_program_build(program, target, NULL), YOKE_ERROR_BUILD, place);
        assert_contains(yoke_last_error(), words);
    }
    yoke_program_release(program);
}

static void what_cannot_be_translated_is_refused_with_a_spelling(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"kernel void k() {\nlocal int a[4], *p; }", "separate statements"},
        {"#define T(s) s int *p; s int a[2]\nkernel void k() { T(local); }",
         "in the declaration itself"},
        {"#define T(t) local t p;\nkernel void k() { T(int *) }", "write the * in the macro"},
        {"\nkernel void k(read_only image2d_t picture) {}", "pass a global pointer"},
        {"kernel void k() {\nint *p = (int[]){1, 2}; }", "declare a named array"},
        {"kernel void k() {\nint a[] = {[1 + 1] = 2}; }", "list the elements in order"},
        {"#define S(n) n(int a)\nkernel void S(k) {}", "kernel void NAME(PARAMETERS)"},
        {"#define Q ?\nkernel void k(int4 v) { v = v > 0 Q 1 : 2; }", "select("},
        {"#define P(v, c) v.c\nkernel void k(int4 v) { P(v, xy) = 1; }", "write a swizzle out"},
        {"kernel void k(float4 v) {\nv = (float4)(1, 2, 3); }", "wrong number of values"},
        {"kernel void k(float v) {\nv = abs(v); }", "write fabs"},
        {"kernel void k(global float *v) {\natomic_add(v, 1); }", "atomic_add_float"},
        {"kernel void k(global int *v) {\nglobal uint *u[] = {v}; }", "cast the pointer"},
        {"\nenum small { A } __attribute__((packed));", "always an int"},
        {"\ntypedef float four __attribute__((ext_vector_type(4)));", "such as float4"},
        {"struct s { char c; int i; }\n#line 1\n#if 1\n__attribute__((packed))\n#endif\n;",
         "right after `struct`"},
    };
    for (size_t i = 0; i < YK_COUNT(cases); i++)
        assert_refused(cases[i][0], ".cl:2", cases[i][1]);
}

static void a_packed_struct_is_packed_or_refused(void **state) {
    (void)state;
    yoke_program *program =
        trial_program("typedef struct { float4 v; } inner;\n"
                      "typedef struct __attribute__((packed)) { char c; inner i; } outer;\n"
                      "kernel void k(global int *in, global int *out) { *out = sizeof(outer); }",
                      NULL);
    for (size_t q = 0; q < trial_queue_count; q++) {
        if (yoke_program_build(program, yoke_device_target(trial_device(trial_queues[q])), NULL)) {
            assert_contains(yoke_last_error(), "packed too");
            continue;
        }
        int32_t *out =
            trial_run(trial_queues[q], program, &(trial){"k", yoke_range1(1), NULL, 4, 4, 0});
        assert_int_equal(*out, 17);
        free(out);
    }
}

static void only_the_kernels_that_use_images_are_lost(void **state) {
    (void)state;
    yoke_program *program = trial_program(
        "constant sampler_t nearest = CLK_FILTER_NEAREST;\n"
        "float at(image2d_t from) { return read_imagef(from, nearest, (int2)(0)).x; }\n"
        "kernel void with(global float *y, read_only image2d_t x) { *y = at(x); }\n"
        "kernel void without(global float *y) { *y = 1; }\n",
        NULL);
    for (size_t q = 0; q < trial_queue_count; q++) {
        yoke_kernel *kernel = NULL;
        assert_ok(yoke_kernel_create(program, "without", &kernel));
        assert_ok(yoke_kernel_query(kernel, trial_device(trial_queues[q]), NULL));
        assert_ok(yoke_kernel_create(program, "with", &kernel));
        assert_fails(yoke_kernel_query(kernel, trial_device(trial_queues[q]), NULL),
                     YOKE_ERROR_UNSUPPORTED, "images");
    }
}

static void without_fp64_only_the_kernels_that_need_it_are_lost(void **state) {
    (void)state;
    const char *text =
        "typedef double real;\nreal twice(real x) { return 2 * x; }\n"
        "#ifdef cl_khr_fp64\n#define WIDEST double\n#else\n#define WIDEST float\n#endif\n"
        "kernel void needs(global float *y) { *y = twice(*y); }\n"
        "kernel void adapts(global WIDEST *y) { *y = 1; }\n";
    yoke_target *target = NULL;
    assert_ok(yoke_target_copy(host, &target));
    assert_ok(yoke_target_set_boolean(target, "fp64", false));
    yoke_build_info info = {.size = sizeof info};
    assert_ok(yoke_program_build(trial_program(text, NULL), target, &info));
    assert_contains(info.kernel_refusals[0], "lacks fp64");
    assert_null(info.kernel_refusals[1]);

    yk_unit *unit = NULL;
    yk_opencl_text translated;
    assert_ok(make_unit(text, strlen(text), &unit));
    assert_ok(yk_unit_to_opencl(unit, target, false, &translated));
    assert_null(strstr(translated.text, "twice"));
    assert_contains(translated.text, "kernel void needs(int yk_unused) {}");
    yk_opencl_text_clear(&translated);
    yk_unit_destroy(unit);
    yoke_target_release(target);
}

static const char *in_folder(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void put_file(const char *name, const char *text) {
    assert_ok(yk_file_publish(in_folder(name), text, strlen(text)));
}

static void errors_name_the_users_file_and_line(void **state) {
    (void)state;
    put_file("good.h",
             "\xEF\xBB\xBF#define L local /* two\r\nlines */ \\ \r\n int\r\ntypedef local int t;");
    put_file("bad.h", "\n\nint f() { return in_header; }");
    char text[PATH_MAX + 512];
    snprintf(
        text, sizeof text,
        "#ifdef ABSENT\n#include \"%s\"\n#include <missing.h>\n#else\n#define NAME \"%s/good.h\"\n"
        "#include NAME\n#endif\nkernel void k(global int *a,\n    int b) {\n    L x[2];\n"
        "    a[0] = undeclared;\n}",
        in_folder("bad.h"), folder);
    assert_refused(text, ".cl:11", "undeclared");
    snprintf(text, sizeof text, "#include \"%s\"", in_folder("bad.h"));
    assert_refused(text, "bad.h:3", "in_header");
    assert_refused("\n#include \"missing.h\"", ".cl:2", "missing.h: no such file");
    assert_refused("#line 70 \"made.cl\"\n\nint x = ;", "made.cl:71", "error");
    unlink(in_folder("good.h"));
    unlink(in_folder("bad.h"));
}

static void a_macro_includes_the_file_that_it_names_there(void **state) {
    (void)state;
    put_file("one.h", "*out = 10 * *out + 1;");
    put_file("two.h", "*out = 10 * *out + 2;");
    const char *const folders[] = {folder};
    yoke_program *program = trial_program(
        "#ifdef ABSENT\n#define PART \"missing.h\"\n#else\n#define PART \"two.h\"\n#endif\n"
        "kernel void k(global int *in, global int *out) {\n#include PART\n"
        "#undef PART\n#define PART \"one.h\"\n#include PART\n}",
        &(yoke_program_options){.include_directories = folders, .include_directory_count = 1});
    unlink(in_folder("one.h"));
    unlink(in_folder("two.h"));
    for (size_t q = 0; q < trial_queue_count; q++) {
        int32_t *out =
            trial_run(trial_queues[q], program, &(trial){"k", yoke_range1(1), NULL, 4, 4, 0});
        assert_int_equal(*out, 21);
        free(out);
    }
    trial_build_elsewhere(program);
    assert_refused("#define TEXT(x) #x\n#include TEXT(one.h)", ".cl:2", "write the file's name");
}

static uint64_t hash_of(const char *text) {
    yk_unit *unit = NULL;
    uint64_t hash[2];
    assert_ok(make_unit(text, strlen(text), &unit));
    yk_unit_hash(unit, hash);
    yk_unit_destroy(unit);
    return hash[0];
}

static void the_key_follows_included_text_and_not_its_form(void **state) {
    (void)state;
    put_file("a.h", "#define A 1\nint a;\n");
    const uint64_t first = hash_of("#include \"a.h\"\n");
    put_file("a.h", "\xEF\xBB\xBF#define A 1\r\nint a;");
    assert_true(hash_of("#include \"a.h\"") == first);
    put_file("a.h", "#define A 1\nint\u00A0a;");
    assert_true(hash_of("#include \"a.h\"") == first);
    put_file("a.h", "#define A 2\nint a;\n");
    assert_true(hash_of("#include \"a.h\"\n") != first);
    unlink(in_folder("a.h"));
}

static void assert_repeat_fails(const char *piece, size_t count, yoke_status status,
                                const char *words) {
    const size_t size = strlen(piece);
    char *text = calloc(size * count + 1, 1);
    assert_non_null(text);
    for (size_t i = 0; i < size * count; i++)
        text[i] = piece[i % size];
    yk_unit *unit = NULL;
    assert_fails(make_unit(text, size * count, &unit), status, words);
    assert_null(unit);
    free(text);
}

static void limits_and_malformed_text_are_named(void **state) {
    (void)state;
    yk_unit *unit = NULL;
    assert_repeat_fails("(", 100000, YOKE_ERROR_LIMIT, "nested more than 256");
    assert_repeat_fails("#if 1\n", 100000, YOKE_ERROR_LIMIT, "nested more than 256");
    assert_repeat_fails(" ", YK_UNIT_MAX_BYTES + 1, YOKE_ERROR_LIMIT, "exceeds the limit");
    assert_repeat_fails("\n/* open", 1, YOKE_ERROR_BUILD,
                        "unit.cl:2: error: the comment has no end");
    assert_fails(make_unit("k\0e\0r\0", 6, &unit), YOKE_ERROR_BUILD, "UTF-8");
    assert_fails(yk_unit_create(&(yk_source){.name = "",
                                             .bytes = "",
                                             .define_count = 1,
                                             .defines = (const char *[]){"A=1\n#include <x>"}},
                                &unit),
                 YOKE_ERROR_ARGUMENT, "on one line");
    put_file("self.h", "#include \"self.h\"\n");
    char text[PATH_MAX + 16];
    snprintf(text, sizeof text, "#include \"%s\"", in_folder("self.h"));
    assert_refused(text, "self.h:1", "includes itself");
    unlink(in_folder("self.h"));
}

static void a_missing_compiler_is_named(void **state) {
    (void)state;
    const char *before = getenv("YOKE_CXX");
    char *kept = strdup(before ? before : "");
    setenv("YOKE_CXX", "no-such-c++; true", 1);
    const yoke_status status =
        yoke_program_build(trial_program("kernel void never_built(void) {}", NULL), host, NULL);
    setenv("YOKE_CXX", kept, 1);
    free(kept);
    assert_fails(status, YOKE_ERROR_UNAVAILABLE, "no-such-c++; true");
}

/* Stretches of the traps, cut out and put in other places, are no longer OpenCL C. */
static void broken_text_never_breaks_the_token_pass(void **state) {
    (void)state;
    static const char *const files[] = {"traps/c.cl", "traps/kernels.cl", "traps/spaces.cl",
                                        "traps/vectors.cl"};
    const char *rounds = getenv("YOKE_TEST_ROUNDS");
    for (uint64_t round = 0; round < (rounds ? strtoull(rounds, NULL, 10) : 200); round++) {
        uint64_t seed = round;
        char *text = trial_read(files[round % YK_COUNT(files)]);
        const size_t size = strlen(text) - 16;
        for (uint64_t cuts = test_random(&seed) % 64; cuts; cuts--) {
            const size_t to = test_random(&seed) % size;
            const size_t from = test_random(&seed) % size;
            memmove(text + to, text + from, test_random(&seed) % 16);
        }
        text[round % 3 ? size : test_random(&seed) % size] = '\0';
        yk_unit *unit = NULL;
        yk_opencl_text translated = {0};
        if (make_unit(text, strlen(text), &unit) != YOKE_SUCCESS)
            assert_contains(yoke_last_error(), "unit.cl");
        else
            assert_ok(yk_unit_to_opencl(unit, host, true, &translated));
        yk_opencl_text_clear(&translated);
        yk_unit_destroy(unit);
        free(text);
    }
}

int main(int count, char **arguments) {
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_that_may_observe_its_group_is_nd_range),
        cmocka_unit_test(other_kernels_are_range_kernels),
        cmocka_unit_test(signatures_come_from_the_compiler),
        cmocka_unit_test(a_pointer_may_lose_its_const),
        cmocka_unit_test(what_cannot_be_translated_is_refused_with_a_spelling),
        cmocka_unit_test(a_packed_struct_is_packed_or_refused),
        cmocka_unit_test(only_the_kernels_that_use_images_are_lost),
        cmocka_unit_test(without_fp64_only_the_kernels_that_need_it_are_lost),
        cmocka_unit_test(errors_name_the_users_file_and_line),
        cmocka_unit_test(a_macro_includes_the_file_that_it_names_there),
        cmocka_unit_test(the_key_follows_included_text_and_not_its_form),
        cmocka_unit_test(limits_and_malformed_text_are_named),
        cmocka_unit_test(a_missing_compiler_is_named),
        cmocka_unit_test(broken_text_never_breaks_the_token_pass),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
