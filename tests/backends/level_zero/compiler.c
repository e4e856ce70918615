/* The real ocloc, and the reflection of its SPIR-V. It needs no device.
 * With files as arguments, it builds them to each product's own code instead. */
#include "backends/level_zero/level_zero.h"
#include "backends/level_zero/ocloc.h"
#include "core/base/file.h"
#include "core/device/target.h"
#include "core/program/internal.h"
#include "tests/support/test.h"

#include <signal.h>
#include <stdlib.h>

static const char kernels[] = {
#include "kernels.cl.inc"
};
static yk_image image;
static char **files;

/* What the backend does by itself: SPIR-V, and the text that it gets without Clang. */
static yoke_status build(const char *product, yk_source source) {
    yoke_target *target = NULL;
    source.name = source.name ? source.name : "test.cl";
    source.size = source.size ? source.size : strlen(source.bytes);
    assert_ok(yk_target_create(&target));
    yk_target_set_string(target, "device_name", product);
    yk_image_clear(&image);
    yoke_status status = yk_ze_compiler.describe(target);
    if (!status)
        status = yk_ze_compiler.build(&(yk_build){&source, target, NULL}, &image);
    yoke_target_release(target);
    if (status == YOKE_ERROR_UNAVAILABLE) {
        assert_contains(yoke_last_error(), "intel-opencl-icd");
        skip_because("%s", yoke_last_error());
    }
    return status;
}

static const yk_signature *signature_of(const char *name) {
    for (size_t i = 0; i < image.signature_count; i++)
        if (!strcmp(image.signatures[i].name, name))
            return &image.signatures[i];
    fail_msg("there is no kernel %s", name);
    return image.signatures;
}

static void signatures_are_reflected(void **state) {
    (void)state;
    static const yk_parameter expected[] = {
        {YK_PARAMETER_MEMORY, .read_only = false},
        {YK_PARAMETER_MEMORY, .read_only = true},
        {YK_PARAMETER_MEMORY, .read_only = true},
        {YK_PARAMETER_LOCAL, .size = 0},
        {YK_PARAMETER_VALUE, .size = 96},
        {YK_PARAMETER_VALUE, .size = 5},
        {YK_PARAMETER_VALUE, .size = 16},
        {YK_PARAMETER_VALUE, YOKE_TYPE_UINT, .size = 4},
        {YK_PARAMETER_VALUE, YOKE_TYPE_SHORT, .size = 2},
    };
    struct sigaction before;
    struct sigaction after;
    sigaction(SIGSEGV, NULL, &before);
    assert_ok(build("pvc", (yk_source){.bytes = kernels}));
    sigaction(SIGSEGV, NULL, &after);
    assert_true(before.sa_handler == after.sa_handler);
    assert_null(image.log);
    const yk_signature *signature = signature_of("every_kind");
    assert_int_equal(signature->parameter_count, YK_COUNT(expected));
    for (size_t i = 0; i < YK_COUNT(expected); i++) {
        assert_int_equal(signature->parameters[i].kind, expected[i].kind);
        assert_int_equal(signature->parameters[i].type, expected[i].type);
        assert_int_equal(signature->parameters[i].size, expected[i].size);
        assert_int_equal(signature->parameters[i].read_only, expected[i].read_only);
    }
    assert_string_equal(signature->parameters[2].name, "table");
    assert_memory_equal(signature_of("required")->required_group, ((size_t[]){32, 2, 1}),
                        sizeof(size_t[3]));
    assert_int_equal(signature_of("required")->required_sub_group_size, 32);
    assert_int_equal(signature_of("stamp")->parameter_count, 2);
}

static void mistakes_are_named(void **state) {
    (void)state;
    assert_fails(build("pvc", (yk_source){.bytes = "kernel void k(void) {\n    missing = 1;\n}\n"}),
                 YOKE_ERROR_BUILD, "test.cl:2");
    assert_fails(build("dg9", (yk_source){.bytes = kernels}), YOKE_ERROR_NOT_FOUND, "pvc and dg2");
}

/* Through yoke-cc. Only the programs' images are looked at, so the runtime is left to the exit. */
static const yk_product *outline_for(const char *product, const char *text) {
    static yoke_runtime *runtime;
    if (!runtime)
        assert_ok(yoke_open(NULL, &runtime));
    char name[32];
    snprintf(name, sizeof name, "level_zero:%s", product);
    yoke_target *target = NULL;
    yoke_program *program = NULL;
    size_t count = 0;
    const yoke_program_options deferred = {.size = sizeof deferred, .flags = YOKE_PROGRAM_DEFERRED};
    assert_ok(yoke_target_load(runtime, name, &target, 1, &count));
    assert_ok(yoke_program_create(runtime, text, &deferred, &program));
    const yoke_status status = yoke_program_build(program, target, NULL);
    yoke_target_release(target);
    if (status == YOKE_ERROR_UNAVAILABLE)
        skip_because("%s", yoke_last_error());
    assert_ok(status);
    assert_non_null(program->products->image.outline_target);
    return program->products;
}

static void only_the_kernel_with_doubles_is_refused_on_dg2(void **state) {
    (void)state;
    const yk_product *outline =
        outline_for("dg2", "kernel void wide(global double *x) { x[0] *= 3; }\n"
                           "kernel void narrow(global float *x) { x[0] *= 3; }\n");
    assert_contains(outline->refusals[0], "fp64");
    assert_null(outline->refusals[1]);
}

static void native_spirv_is_checked(void **state) {
    (void)state;
    const char text[] = "kernel void k(global double *x) { x[0] *= 3; }";
    yk_image spirv = {0};
    if (yk_ocloc_compile(&(yk_ocloc_job){"pvc", "", text, sizeof text, false}, &spirv))
        skip_because("%s", yoke_last_error());
    yk_source source = {YOKE_LANGUAGE_SPIRV, .bytes = spirv.bytes, .size = spirv.size};
    assert_ok(build("pvc", source));
    assert_true(signature_of("k")->nd_range);
    assert_fails(build("dg2", source), YOKE_ERROR_UNSUPPORTED, "fp64");
    for (source.size = 1; source.size < spirv.size; source.size++)
        if (build("pvc", source) != YOKE_ERROR_BUILD)
            fail_msg("the first %zu bytes were taken for a module", source.size);
    yk_image_clear(&spirv);
}

static void assert_builds_to_code(const char *product, const yk_image *spirv) {
    yk_image code = {0};
    const yk_ocloc_job job = {product, "-cl-fp32-correctly-rounded-divide-sqrt", spirv->bytes,
                              spirv->size, true};
    assert_ok(yk_ocloc_compile(&job, &code));
    assert_memory_equal(code.bytes, "\177ELF", 4);
    yk_image_clear(&code);
}

static void the_files_build_to_each_products_code(void **state) {
    (void)state;
    const char *const products[] = {"pvc", "dg2"};
    for (char **file = files; *file; file++) {
        char *text = NULL;
        size_t size = 0;
        assert_ok(yk_file_read(*file, YK_SOURCE_MAX_BYTES, &text, &size));
        for (size_t i = 0; i < YK_COUNT(products); i++) {
            const yk_product *outline = outline_for(products[i], text);
            for (size_t k = 0; k < outline->image.signature_count; k++) {
                const char *refusal = outline->refusals[k];
                if (refusal && !(i == 1 && strstr(refusal, "fp64")))
                    fail_msg("%s, for %s: %s", *file, products[i], refusal);
                if (!refusal)
                    assert_builds_to_code(products[i], &outline->codes[k]->image);
            }
        }
        free(text);
    }
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_are_reflected),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(only_the_kernel_with_doubles_is_refused_on_dg2),
        cmocka_unit_test(native_spirv_is_checked),
    };
    const struct CMUnitTest given[] = {cmocka_unit_test(the_files_build_to_each_products_code)};
    files = arguments + 1;
    const int failures = count > 1 ? cmocka_run_group_tests(given, NULL, NULL)
                                   : cmocka_run_group_tests(tests, NULL, NULL);
    yk_image_clear(&image);
    return failures;
}
