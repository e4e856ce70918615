/* What is read out of a source, and what is refused: kinds, signatures, errors, includes, limits.
 */
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/program/source.h"
#include "tests/compiler/language/trial.h"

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

static yoke_program *program_of(const char *text) {
    const char *const folders[] = {folder};
    return trial_program(text, &(yoke_program_options){.include_directories = folders,
                                                       .include_directory_count = 1});
}

static yoke_kernel_info info_of_k(const char *text) {
    yoke_kernel *kernel = NULL;
    yoke_kernel_info info = {.size = sizeof info};
    assert_ok(yoke_kernel_create(program_of(text), "k", &kernel));
    assert_ok(yoke_kernel_query(kernel, trial_device(trial_queues[0]), &info));
    return info;
}

static void a_kernel_that_may_observe_its_group_is_nd_range(void **state) {
    (void)state;
    static const char *const sources[] = {
        "kernel void k(global int *o) { local int a[2]; a[o[0]] = 1; *o = a[o[1]]; }",
        "typedef local int *p; kernel void k(p a) {}",
        "int f(); kernel void k(global int *o) { *o = f(); } int f() { return get_group_id(0); }",
        "#define ID(x) get_##x##_id(0)\nkernel void k(global int *o) { *o = ID(local); }",
        "kernel void j() { barrier(1); } kernel void k() { j(); }",
        "__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k() {}",
    };
    for (size_t i = 0; i < YK_COUNT(sources); i++) {
        if (info_of_k(sources[i]).kind != YOKE_KERNEL_ND_RANGE)
            fail_msg("taken for a range kernel: %s", sources[i]);
    }
}

static void other_kernels_are_range_kernels(void **state) {
    (void)state;
    static const char *const sources[] = {
        "kernel void j() { barrier(1); } kernel void k(global int *o) { *o = get_global_size(0); }",
        "#define UNUSED barrier(1)\n#if 0\nlocal\n#endif\nkernel void k() { mem_fence(1); }",
        "int f() { return get_global_size(0); } kernel void k(global int *o) { *o = f(); }",
        "#define K(n) kernel void n(global int *o) { o[get_global_id(0)] = 1; }\nK(k)",
        "kernel void k(global int *o) { *o = 1 ? 2 : get_local_id(0); }",
    };
    for (size_t i = 0; i < YK_COUNT(sources); i++) {
        const yoke_kernel_info info = info_of_k(sources[i]);
        if (info.kind != YOKE_KERNEL_RANGE || !info.splittable)
            fail_msg("of the wrong kind: %s", sources[i]);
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

static void mistakes_get_clangs_words_and_a_caret(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"kernel void k(float4 v) {\nv = (float4)(1, 2, 3); }", "too few elements"},
        {"kernel void k(global float *v) {\natomic_add(v); }", "no matching function"},
        {"kernel void k(global int *v) {\n*v = w; }", "^"},
        {"int f(int); kernel void k(global int *v) {\n*v = f(1); }",
         "f is called, but is not defined"},
    };
    for (size_t i = 0; i < YK_COUNT(cases); i++)
        assert_refused(cases[i][0], ".cl:2", cases[i][1]);
}

static void assert_k_is_refused(const char *text, const char *words) {
    for (size_t q = 0; q < trial_queue_count; q++) {
        yoke_kernel *kernel = NULL;
        assert_ok(yoke_kernel_create(program_of(text), "k", &kernel));
        assert_fails(yoke_kernel_query(kernel, trial_device(trial_queues[q]), NULL),
                     YOKE_ERROR_UNSUPPORTED, words);
    }
}

static void recursion_is_refused_with_its_line(void **state) {
    (void)state;
    assert_k_is_refused(
        "int f(int n);\nint g(int n) { return n ? f(n - 1) : 0; }\n"
        "int f(int n) { return g(n); } kernel void k(global int *o) { *o = f(*o); }",
        "source:2: the call of f is recursive");
}

static void calls_that_inline_without_end_are_refused(void **state) {
    (void)state;
    char text[4096] = "int f0(int x) { return x * x + 1; }\n";
    for (int i = 1; i <= 40; i++)
        sprintf(strchr(text, '\0'), "int f%d(int x) { return f%d(f%d(x)); }\n", i, i - 1, i - 1);
    assert_k_is_refused(strcat(text, "kernel void k(global int *o) { *o = f40(*o); }"),
                        "with its calls inlined it has more than");
}

static int32_t result_of(yoke_queue *queue, yoke_program *program, const char *kernel) {
    const int32_t in[] = {-32768, 3};
    int32_t *out = trial_run(queue, program, &(trial){kernel, yoke_range1(1), in, sizeof in, 4, 0});
    const int32_t result = *out;
    free(out);
    return result;
}

#define K(body) "kernel void k(global int *in, global int *out) { " body " }"

static void small_programs_give_what_the_language_says(void **state) {
    (void)state;
    static const struct {
        int32_t result;
        const char *text, *options;
    } cases[] = {
        {17,
         "typedef struct { float4 v; } inner;"
         "typedef struct __attribute__((packed)) { char c; inner i; } outer;" K(
             "*out = sizeof(outer);"),
         NULL},
        {-32768, K("short x = *(global short *)in; *out = (short)-x;"), NULL},
        {0, "struct e {};" K("*out = sizeof(struct e);"), NULL},
        {-1, K("bool b = in[1]; int2 v = b; *out = v.y;"), NULL},
        {4, K("char a = in[1]; *out = sizeof(a ? a : a);"), NULL},
        {6,
         "#define JOIN(a, b) a##b\n" K(
             "JOIN(__lo, cal) int a[4], *p; p = a; a[in[1]] = 6; *out = p[3];"),
         NULL},
        {7,
         "int at(int *p) { return *p; }" K(
             "int own = 4, *p = &own, *q = in + 1; *out = at(in[1] ? q : p) + at(in[1] ? p : q);"),
         NULL},
        {2048, K("half h = 2048; h += (half)in[1] / 3; *out = h;"), NULL},
        {'c',
         "constant char *constant names[] = {\"a\", \"b\", 0, \"abc\" + 1};" K(
             "*out = names[in[1]][1];"),
         NULL},
        {'y' + 7,
         "constant struct { int n; constant char *s; } rows[] = {{5, \"x\"}, {7, \"y\"}};" K(
             "*out = rows[in[1] & 1].n + *rows[in[1] & 1].s;"),
         NULL},
        {12,
         "int at(int *p) { return p ? *p : 9; }" K(
             "int own[2] = {1, 2}; private int *p = in[1] > 5 ? own : 0;"
             "*out = at(in[1] ? (int *)p : in) + at(in[1] ? in + 1 : (int *)p);"),
         NULL},
        {0x03ff,
         "typedef struct __attribute__((packed)) { char c[3]; short s; } odd;" K(
             "*out = ((global odd *)in)->s;"),
         NULL},
        {5,
         "void atomic_add_float(volatile global float *p, float x) { *(global int *)p = x; }" K(
             "atomic_add_float((global float *)out, 5);"),
         NULL},
        {0x02ff,
         K("int i = in[1] - 2; global uchar *p = (global uchar *)in;"
           "*out = ((global uchar(*)[2])p)[i][1] + 256 * (((global uchar(*)[4])p)[i][0] - 1);"),
         NULL},
        {0x00040003,
         K("local int two[2]; short8 s = (short8)(1, 2, 3, 4, 5, 6, 7, 8);"
           "vstore2(as_int4(s).zy, 0, two); *out = two[in[1] - 2];"),
         NULL},
        {120, K("*out = __OPENCL_C_VERSION__;"), NULL},
        {207, K("*out = __OPENCL_C_VERSION__ + A + sizeof B;"),
         "-cl-std=CL2.0 -D A=3 -DB=\"a b\" -cl-mad-enable"},
        {1, "#ifdef __opencl_c_ext_fp32_global_atomic_add\n#error\n#endif\n" K("*out = 1;"),
         "-cl-std=CL3.0"},
        {4, K("*out = sizeof 1.0;"), "-cl-single-precision-constant"},
        {1, K("*out = __FAST_RELAXED_MATH__;"), "-cl-fast-relaxed-math"},
    };
    for (size_t i = 0; i < YK_COUNT(cases); i++) {
        yoke_program *program = trial_program(
            cases[i].text, &(yoke_program_options){.build_options = cases[i].options});
        for (size_t q = 0; q < trial_queue_count; q++) {
            if (result_of(trial_queues[q], program, "k") != cases[i].result)
                fail_msg("on %s: %s", trial_id(trial_queues[q]), cases[i].text);
        }
        trial_build_elsewhere(program);
    }
}

static void an_atomic_sum_keeps_subnormals_where_the_device_does(void **state) {
    (void)state;
    yoke_program *program = program_of(K("atomic_add_float((global float *)out, as_float(in[1]));"
                                         "atomic_add_float((global float *)out, 0);"));
    for (size_t q = 0; q < trial_queue_count; q++) {
        const yoke_target *target = yoke_device_target(trial_device(trial_queues[q]));
        bool flushes = false;
        if (yoke_target_has(target, "flushes_subnormals"))
            assert_ok(yoke_target_get_boolean(target, "flushes_subnormals", &flushes));
        const int32_t bits = result_of(trial_queues[q], program, "k");
        assert_true(bits == 3 || (flushes && bits == 0));
    }
    trial_build_elsewhere(program);
}

static void a_kernel_may_have_the_name_of_a_built_in(void **state) {
    (void)state;
    yoke_program *program =
        program_of("kernel void step(global int *in, global int *out) { *out = 1; }"
                   "kernel void exp(global int *in, global int *out) { *out = 2; }");
    for (size_t q = 0; q < trial_queue_count; q++) {
        assert_int_equal(result_of(trial_queues[q], program, "step"), 1);
        assert_int_equal(result_of(trial_queues[q], program, "exp"), 2);
    }
    trial_build_elsewhere(program);
}

static void work_items_may_write_different_lanes_of_one_vector(void **state) {
    (void)state;
    yoke_program *program = program_of(
        "kernel void k(global int *in, global int4 *out) { size_t i = get_global_id(0);\n"
        "if (i % 64 < 32) out[i / 64 * 32 + i % 32].xz = 1; else out[i / 64 * 32 + i % 32].yw = 2; "
        "}");
    enum { VECTORS = 1 << 14 };
    for (size_t q = 0; q < trial_queue_count; q++) {
        int32_t *out = trial_run(trial_queues[q], program,
                                 &(trial){"k", yoke_range1(2 * VECTORS), NULL, 4, 16 * VECTORS, 0});
        for (int i = 0; i < 4 * VECTORS; i++)
            assert_int_equal(out[i], 1 + i % 2);
        free(out);
    }
}

static void inline_ptx_is_for_cuda_alone(void **state) {
    (void)state;
    yoke_program *program = program_of(
        K("int low, high; float x = in[1];"
          "asm(\"{ .reg .b32 t; mov.b32 t, %%laneid; add.s32 %0, %2, t; cvt.rzi.s32.f32 %1, %3; }\""
          "    : \"=r\"(low), \"=r\"(high) : \"n\"(4), \"f\"(x));"
          "asm volatile(\"mul.lo.s32 %0, %0, %1;\" : \"+r\"(low) : \"r\"(high) : \"memory\"); *out "
          "= low;"));
    yoke_build_info info = {.size = sizeof info};
    assert_ok(yoke_program_build(program, host, &info));
    assert_contains(info.kernel_refusals[0], "only CUDA devices");
    for (size_t q = 0; q < trial_queue_count; q++) {
        const yoke_device_properties *device = trial_properties(trial_queues[q]);
        if (device->vendor == YOKE_VENDOR_NVIDIA && device->backend != YOKE_BACKEND_VULKAN)
            assert_int_equal(result_of(trial_queues[q], program, "k"), 12);
    }
    if (!trial_only_builds())
        trial_build_elsewhere(program);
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
        "kernel void adapts(global WIDEST *y) { *y = 1; }\n"
        "kernel void stores(global real *y) { *y = 1; }\n"
        "kernel void takes(real unused) {}\n";
    yoke_target *target = NULL;
    assert_ok(yoke_target_copy(host, &target));
    assert_ok(yoke_target_set_boolean(target, "fp64", false));
    yoke_build_info info = {.size = sizeof info};
    assert_ok(yoke_program_build(trial_program(text, NULL), target, &info));
    assert_contains(info.kernel_refusals[0], "lacks fp64");
    assert_null(info.kernel_refusals[1]);
    for (size_t i = 2; i < 4; i++) {
        assert_non_null(info.kernel_refusals[i]);
        assert_contains(info.kernel_refusals[i], "lacks fp64");
    }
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
    assert_refused("\n#include \"missing.h\"", ".cl:2", "'missing.h' file not found");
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
}

static void a_computed_include_is_never_taken_from_the_cache(void **state) {
    (void)state;
    const char *text = "#define TEXT(x) #x\n#include TEXT(value.h)\n" K("*out = VALUE;");
    put_file("value.h", "#define VALUE 1");
    assert_int_equal(result_of(trial_queues[0], program_of(text), "k"), 1);
    put_file("value.h", "#define VALUE 2");
    assert_int_equal(result_of(trial_queues[0], program_of(text), "k"), 2);
    unlink(in_folder("value.h"));
}

static void the_cache_follows_included_text_however_it_is_saved(void **state) {
    (void)state;
    static const char *const texts[] = {"#include \"b.h\"\n#define A (B + 0)\n",
                                        "\xEF\xBB\xBF  # include <b.h>\r\n#define A (B + 1)"};
    for (int32_t i = 0; i < 4; i++) {
        put_file("a.h", texts[i % 2]);
        put_file("b.h", i < 2 ? "#pragma once\n#include \"a.h\"\n#define B 0" : "#define B 2");
        assert_int_equal(
            result_of(trial_queues[0], program_of("#include \"a.h\"\n" K("*out = A;")), "k"), i);
    }
    unlink(in_folder("a.h"));
    unlink(in_folder("b.h"));
}

static void assert_repeat_fails(const char *start, const char *piece, size_t count,
                                yoke_status status, const char *words) {
    char *text = calloc(strlen(start) + strlen(piece) * count + 1, 1);
    assert_non_null(text);
    char *end = stpcpy(text, start);
    while (count--)
        end = stpcpy(end, piece);
    yoke_program *program = NULL;
    const yoke_program_options options = {.size = sizeof options, .devices = "host"};
    assert_fails(yoke_program_create(trial_runtime, text, &options, &program), status, words);
    free(text);
}

static void limits_and_malformed_text_are_named(void **state) {
    (void)state;
    assert_repeat_fails("constant int x = ", "(", 100000, YOKE_ERROR_BUILD,
                        "nesting level exceeded");
    assert_repeat_fails("", " ", YK_SOURCE_MAX_BYTES + 1, YOKE_ERROR_LIMIT, "exceeds the limit");
    assert_repeat_fails("\n/* open", "", 0, YOKE_ERROR_BUILD, "source:2:1: error: unterminated");
    put_file("self.h", "#include \"self.h\"\n");
    char text[PATH_MAX + 16];
    snprintf(text, sizeof text, "#include \"%s\"", in_folder("self.h"));
    assert_refused(text, "self.h:1", "nested too deeply");
    unlink(in_folder("self.h"));
    yoke_program *program = NULL;
    const yoke_program_options options = {.size = sizeof options, .build_options = "-load x.so"};
    assert_fails(yoke_program_create(trial_runtime, "", &options, &program), YOKE_ERROR_ARGUMENT,
                 "\"-load\" is not a build option");
}

int main(int count, char **arguments) {
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_that_may_observe_its_group_is_nd_range),
        cmocka_unit_test(other_kernels_are_range_kernels),
        cmocka_unit_test(signatures_come_from_the_compiler),
        cmocka_unit_test(a_pointer_may_lose_its_const),
        cmocka_unit_test(mistakes_get_clangs_words_and_a_caret),
        cmocka_unit_test(recursion_is_refused_with_its_line),
        cmocka_unit_test(calls_that_inline_without_end_are_refused),
        cmocka_unit_test(small_programs_give_what_the_language_says),
        cmocka_unit_test(an_atomic_sum_keeps_subnormals_where_the_device_does),
        cmocka_unit_test(a_kernel_may_have_the_name_of_a_built_in),
        cmocka_unit_test(work_items_may_write_different_lanes_of_one_vector),
        cmocka_unit_test(inline_ptx_is_for_cuda_alone),
        cmocka_unit_test(a_computed_include_is_never_taken_from_the_cache),
        cmocka_unit_test(only_the_kernels_that_use_images_are_lost),
        cmocka_unit_test(without_fp64_only_the_kernels_that_need_it_are_lost),
        cmocka_unit_test(errors_name_the_users_file_and_line),
        cmocka_unit_test(a_macro_includes_the_file_that_it_names_there),
        cmocka_unit_test(the_cache_follows_included_text_however_it_is_saved),
        cmocka_unit_test(limits_and_malformed_text_are_named),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
