/* test_native_code cuda|hip: reading native code, from the real compilers and with no GPU. */
#include "backends/registry.h"
#include "core/device/target.h"
#include "tests/backends/gpu/fixture.h"

#include <stdlib.h>

static const yk_compiler *compiler;
static yoke_language binary_language;
static const char *architecture;
static yk_image built; /* From native_source. */

static yoke_status build(const char *device_name, yoke_language language, const void *bytes,
                         size_t size, yk_image *image) {
    yoke_target *target;
    assert_ok(yk_target_create(&target));
    yk_target_set_integer(target, "backend", vendor->backend);
    yk_target_set_string(target, "device_name", device_name);
    /* An exact copy, so that a sanitizer sees any read past its end. */
    char *copy = calloc(size + 1, 1);
    assert_non_null(copy);
    const yk_source source = {.language = language,
                              .name = "user.code",
                              .bytes = memcpy(copy, bytes, size),
                              .size = size,
                              .defines = (const char *[]){"BIAS=1"},
                              .define_count = 1};
    *image = (yk_image){0};
    yoke_status status = compiler->describe(target);
    if (!status)
        status = compiler->build(&(yk_build){.source = &source, .target = target}, image);
    if (status)
        yk_image_clear(image);
    free(copy);
    yoke_target_release(target);
    return status;
}

static yoke_status build_text(yoke_language language, const char *text, yk_image *image) {
    return build(architecture, language, text, strlen(text), image);
}

/* The kernels as "name(size size ...) ...". It clears the image. */
static void assert_kernels(yk_image *image, const char *expected) {
    char text[512] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    for (size_t i = 0; i < image->signature_count; i++) {
        const yk_signature *kernel = &image->signatures[i];
        fprintf(file, "%s%s(", i ? " " : "", kernel->name);
        for (size_t p = 0; p < kernel->parameter_count; p++)
            fprintf(file, "%s%u", p ? " " : "", kernel->parameters[p].size);
        fputc(')', file);
        assert_true(kernel->nd_range && kernel->parameters_known);
    }
    fclose(file);
    yk_image_clear(image);
    assert_string_equal(text, expected);
}

static const char native_kernels[] = "_Z5clearPf(8) _Z5clearPi(8) scale_and_add(8 4 4) "
                                     "sum(8 1 2 4 32 8) tiles::rotate(8 4 4)";

static void assert_native_kernels(yk_image *image) {
    /* Overloads keep their symbols, and come in no fixed order. */
    if (strcmp(image->signatures[0].name, image->signatures[1].name) > 0) {
        const yk_signature first = image->signatures[0];
        image->signatures[0] = image->signatures[1];
        image->signatures[1] = first;
    }
    assert_kernels(image, native_kernels);
}

static void a_binary_tells_its_kernels_names_and_parameter_sizes(void **state) {
    (void)state;
    yk_image image;
    assert_ok(build(architecture, binary_language, built.bytes, built.size, &image));
    assert_native_kernels(&image);
}

static void source_as_saved_on_windows_builds_and_mistakes_have_their_line(void **state) {
    (void)state;
    yk_image image;
    assert_ok(
        build_text(native_language,
                   "\xEF\xBB\xBF// \xC3\xA9\r\ntemplate <class T> __global__ void k(T *) {}\r\n"
                   "template __global__ void k(int *);\r\n__global__ void none() {}",
                   &image));
    assert_kernels(&image, "_Z1kIiEvPT_(8) none()");
    assert_ok(build_text(native_language, "// An old Mac.\r__global__ void k() {}\r", &image));
    assert_kernels(&image, "k()");
    assert_fails(build_text(native_language, "\n\n__global__ void k() { missing(); }", &image),
                 YOKE_ERROR_BUILD,
                 vendor->backend == YOKE_BACKEND_HIP ? "user.code:3" : "user.code(3)");
}

static void a_binary_for_another_architecture_is_refused(void **state) {
    (void)state;
    yk_image image;
    const char *other = vendor->backend == YOKE_BACKEND_HIP ? "gfx908" : "sm_80";
    assert_fails(build(other, binary_language, built.bytes, built.size, &image), YOKE_ERROR_BUILD,
                 architecture);
    assert_contains(yoke_last_error(), other);
    assert_fails(build_text(binary_language, native_source, &image), YOKE_ERROR_BUILD,
                 "no ELF header");
}

static void a_binary_cut_short_is_refused(void **state) {
    (void)state;
    yk_image image;
    for (size_t size = 0; size < built.size; size += 1 + size / 50)
        assert_fails(build(architecture, binary_language, built.bytes, size, &image),
                     YOKE_ERROR_BUILD, "user.code");
}

/* Returns how many of the damaged copies were refused. */
static size_t damage(yoke_language language, void *bytes, size_t size) {
    uint64_t seed = 3;
    size_t refused = 0;
    for (int round = 0; round < 3000; round++) {
        char *place = (char *)bytes + test_random(&seed) % size;
        const char kept = *place;
        *place = (char)test_random(&seed);
        yk_image image;
        const yoke_status status = build(architecture, language, bytes, size, &image);
        assert_true(!status || status == YOKE_ERROR_BUILD || status == YOKE_ERROR_LIMIT);
        refused += status != 0;
        yk_image_clear(&image);
        *place = kept;
    }
    return refused;
}

static void a_damaged_binary_is_read_safely(void **state) {
    (void)state;
    assert_true(damage(binary_language, built.bytes, built.size) > 10);
}

/* ---- CUDA alone ---- */

static char ptx[] = "// .entry in_comment(\r.version 8.0\n.target sm_90\n"
                    ".file 1 \"a .entry b\" /* .entry c */\n"
                    ".extern .entry declared(.param .u32 a);\n"
                    ".func helper(.param .b32 a) { ret; }\n"
                    ".visible .entry _Z4stepPff(.param .u64 .ptr .global .align 16 p,\n"
                    "    .param .f32 dt, .param .align 8 .b8 s[0x18], .param .s16 h)\n"
                    ".reqntid 32, 4 { ret; }\n"
                    ".entry bare { ret; }";

static void ptx_tells_its_kernels(void **state) {
    (void)state;
    yk_image image;
    assert_ok(build_text(YOKE_LANGUAGE_PTX, ptx, &image));
    const yk_signature *step = &image.signatures[1];
    assert_int_equal(step->parameters[1].type, YOKE_TYPE_FLOAT);
    assert_memory_equal(step->required_group, ((size_t[]){32, 4, 1}), sizeof step->required_group);
    assert_kernels(&image, "bare() step(8 4 24 2)");
    assert_true(damage(YOKE_LANGUAGE_PTX, ptx, strlen(ptx)) > 10);
}

static void a_mistake_in_the_head_of_ptx_has_its_line(void **state) {
    (void)state;
    yk_image image;
    assert_fails(build_text(YOKE_LANGUAGE_PTX, native_source, &image), YOKE_ERROR_BUILD,
                 "user.code: line 2: expected .version");
    assert_fails(
        build_text(YOKE_LANGUAGE_PTX, ".version 8.0\n.entry k(\n.param .texref t){}", &image),
        YOKE_ERROR_BUILD, "line 3: expected a parameter");
}

/* ---- HIP alone ---- */

static void write_part(FILE *file, uint64_t offset, uint64_t size, const char *name) {
    fwrite((uint64_t[]){offset, size, strlen(name)}, sizeof(uint64_t), 3, file);
    fputs(name, file);
}

static void a_bundle_gives_the_part_for_the_device(void **state) {
    (void)state;
    enum { CODE_OFFSET = 256 };
    char *bundle;
    size_t size;
    char name[64];
    FILE *file = open_memstream(&bundle, &size);
    fputs("__CLANG_OFFLOAD_BUNDLE__", file);
    fwrite(&(uint64_t){3}, sizeof(uint64_t), 1, file);
    write_part(file, CODE_OFFSET, 0, "host-x86_64-unknown-linux");
    write_part(file, 0, 8, "hipv4-amdgcn-amd-amdhsa--gfx906");
    snprintf(name, sizeof name, "hipv4-amdgcn-amd-amdhsa--%s:xnack-", architecture);
    write_part(file, CODE_OFFSET, built.size, name);
    fseek(file, CODE_OFFSET, SEEK_SET);
    fwrite(built.bytes, built.size, 1, file);
    fclose(file);

    yk_image image;
    assert_ok(build(architecture, binary_language, bundle, size, &image));
    assert_int_equal(image.size, built.size);
    assert_native_kernels(&image);
    assert_fails(build("gfx1030", binary_language, bundle, size, &image), YOKE_ERROR_BUILD,
                 "no code for gfx1030");
    assert_fails(build(architecture, binary_language, bundle, size - 1, &image), YOKE_ERROR_BUILD,
                 "cut short");
    assert_true(damage(binary_language, bundle, size) > 10);
    free(bundle);
}

static void generic_code_serves_only_its_family(void **state) {
    (void)state;
    static const struct {
        const char *target;
        const char *member;
        const char *stranger;
    } cases[] = {
        {"gfx9-generic", "gfx906", "gfx90a"},
        {"gfx9-4-generic", "gfx950", "gfx906"},
        {"gfx10-1-generic", "gfx1012", "gfx1030"},
        {"gfx11-generic", "gfx1151", "gfx1201"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *bundle;
        size_t size;
        FILE *file = open_memstream(&bundle, &size);
        fputs("__CLANG_OFFLOAD_BUNDLE__", file);
        fwrite(&(uint64_t){1}, sizeof(uint64_t), 1, file);
        write_part(file, 0, 8, cases[i].target);
        fclose(file);
        yk_image image;
        assert_fails(build(cases[i].member, binary_language, bundle, size, &image),
                     YOKE_ERROR_BUILD, "no ELF header"); /* The part was taken. */
        assert_fails(build(cases[i].stranger, binary_language, bundle, size, &image),
                     YOKE_ERROR_BUILD, "no code for");
        free(bundle);
    }
}

static void an_unknown_architecture_is_a_message(void **state) {
    (void)state;
    yk_image image;
    assert_fails(build("gfx9ff", native_language, "", 0, &image), YOKE_ERROR_UNAVAILABLE,
                 "does not know gfx9ff");
    assert_contains(yoke_last_error(), " gfx90a");
    static const char *const malformed[] = {"mi250", "gfx9", "gfx90a:", "gfx90a:xnack",
                                            "gfx90a -O"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        assert_fails(build(malformed[i], native_language, "", 0, &image), YOKE_ERROR_ARGUMENT,
                     "is not an AMD architecture");
}

/* Loading resolves every symbol that the backend calls. */
static void the_real_runtime_loads_and_lists_what_there_is(void **state) {
    (void)state;
    yoke_runtime *runtime;
    size_t count;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_backend_check(runtime, YOKE_BACKEND_HIP));
    const yoke_status status = yoke_select(runtime, "hip:*", NULL, 0, &count);
    assert_true(status == YOKE_SUCCESS || status == YOKE_ERROR_NOT_FOUND);
    assert_ok(yoke_close(runtime));
}

static int compile_native_source(void **state) {
    (void)state;
    assert_ok(build_text(native_language, native_source, &built));
    print_message("# built by %s for %s\n", built.compiler_version, architecture);
    return 0;
}

#define COMMON_TESTS                                                                               \
    cmocka_unit_test(a_binary_tells_its_kernels_names_and_parameter_sizes),                        \
        cmocka_unit_test(source_as_saved_on_windows_builds_and_mistakes_have_their_line),          \
        cmocka_unit_test(a_binary_for_another_architecture_is_refused),                            \
        cmocka_unit_test(a_binary_cut_short_is_refused),                                           \
        cmocka_unit_test(a_damaged_binary_is_read_safely)

int main(int argc, char **argv) {
    choose_backend(argv[argc - 1]);
    const bool hip = vendor->backend == YOKE_BACKEND_HIP;
    for (const yk_backend *const *backend = yk_registry; *backend; backend++)
        compiler = (*backend)->id == vendor->backend ? (*backend)->compiler : compiler;
    binary_language = hip ? YOKE_LANGUAGE_HIP_CODE_OBJECT : YOKE_LANGUAGE_CUBIN;
    architecture = hip ? "gfx90a" : "sm_90";
    const struct CMUnitTest cuda_tests[] = {
        COMMON_TESTS,
        cmocka_unit_test(ptx_tells_its_kernels),
        cmocka_unit_test(a_mistake_in_the_head_of_ptx_has_its_line),
    };
    const struct CMUnitTest hip_tests[] = {
        COMMON_TESTS,
        cmocka_unit_test(a_bundle_gives_the_part_for_the_device),
        cmocka_unit_test(generic_code_serves_only_its_family),
        cmocka_unit_test(an_unknown_architecture_is_a_message),
        cmocka_unit_test(the_real_runtime_loads_and_lists_what_there_is),
    };
    const int failed = hip ? cmocka_run_group_tests(hip_tests, compile_native_source, NULL)
                           : cmocka_run_group_tests(cuda_tests, compile_native_source, NULL);
    yk_image_clear(&built);
    return failed;
}
