/* Programs, kernels and their native implementations. */
#include "core/device/device.h"
#include "tests/core/program/fixture.h"

#include <pthread.h>
#include <stdatomic.h>

static const char source[] = "kernel void scale(int n, global float *x) {}\n"
                             "kernel void sum(global float *x) { barrier(0); }\n"
                             "kernel void wide(global double *x) {}\n";
static const yoke_program_options deferred = {.flags = YOKE_PROGRAM_DEFERRED};

static yoke_kernel_info query(yoke_kernel *kernel, const char *id) {
    yoke_kernel_info info = {.size = sizeof info};
    assert_ok(yoke_kernel_query(kernel, device(id), &info));
    return info;
}

static void equal_devices_share_one_build_and_open_no_context(void **state) {
    (void)state;
    program_of(source, (yoke_program_options){.devices = "cuda:*;vulkan:0"});
    assert_int_equal(driver.builds, 2);
    assert_int_equal(driver.contexts, 0);
}

static void a_program_builds_for_the_queued_devices_else_the_default(void **state) {
    (void)state;
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(runtime, "kernel void k() { new_feature; }", NULL, &program));
    assert_int_equal(driver.builds, 1);
    device("cuda:2")->queued = true;
    assert_fails(yoke_program_create(runtime, "kernel void j() { new_feature; }", NULL, &program),
                 YOKE_ERROR_BUILD, "for cuda:2: source:1: error");
    assert_null(program);
}

static void a_failure_on_one_of_several_devices_is_a_warning_and_is_not_retried(void **state) {
    (void)state;
    yoke_program *program = program_of("kernel void k() { new_feature; }",
                                       (yoke_program_options){.devices = "cuda:*", .name = "k.cl"});
    assert_contains(driver.warning, "build_failed: building k.cl for cuda:2");
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(program, "k", &kernel));
    for (size_t i = 0; i < 2; i++)
        assert_fails(yoke_kernel_query(kernel, device("cuda:2"), NULL), YOKE_ERROR_BUILD,
                     "kernel k on cuda:2: k.cl:1: error");
    assert_int_equal(driver.builds, 2);
}

static void a_failure_that_may_pass_is_tried_again(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "scale");
    driver.build_status = YOKE_ERROR_OUT_OF_MEMORY;
    assert_fails(yoke_kernel_query(kernel, device("cuda:0"), NULL), YOKE_ERROR_OUT_OF_MEMORY,
                 "out of order");
    driver.build_status = YOKE_SUCCESS;
    assert_ok(yoke_kernel_query(kernel, device("cuda:0"), NULL));
}

static void a_build_gives_its_log_and_its_kernels(void **state) {
    (void)state;
    yoke_build_info info = {.size = sizeof info};
    const yoke_target *old = yoke_device_target(device("cuda:2"));
    assert_ok(yoke_program_build(program_of(source, deferred), old, &info));
    assert_int_equal(info.kernel_count, 3);
    assert_string_equal(info.kernel_names[1], "sum");
    assert_int_equal(info.kernel_kinds[0], YOKE_KERNEL_RANGE);
    assert_int_equal(info.kernel_kinds[1], YOKE_KERNEL_ND_RANGE);
    assert_null(info.kernel_refusals[1]);
    assert_contains(info.kernel_refusals[2], "fp64");
    assert_string_equal(info.log, "");
    assert_fails(yoke_program_build(program_of("mistake", deferred), old, &info), YOKE_ERROR_BUILD,
                 "a mistake");
    assert_contains(info.log, "source:1: error");
    assert_int_equal(info.kernel_count, 0);
}

static void an_older_info_struct_is_not_overrun(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "sum");
    yoke_kernel_info info = {.size = offsetof(yoke_kernel_info, registers), .registers = 7};
    assert_ok(yoke_kernel_query(kernel, device("cuda:0"), &info));
    assert_int_equal(info.max_group_size, 384);
    assert_int_equal(info.registers, 7);
    info.size = 0;
    assert_fails(yoke_kernel_query(kernel, device("cuda:0"), &info), YOKE_ERROR_ARGUMENT,
                 "sizeof(yoke_kernel_info)");
}

static void an_unknown_kernel_is_an_error_that_lists_the_others(void **state) {
    (void)state;
    yoke_kernel *kernel = NULL;
    assert_fails(yoke_kernel_create(program_of(source, (yoke_program_options){0}), "scal", &kernel),
                 YOKE_ERROR_NOT_FOUND,
                 "no kernel \"scal\"; did you mean \"scale\"? Its kernels are scale, sum, wide");
    kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "scal");
    assert_fails(yoke_kernel_query(kernel, device("cuda:0"), NULL), YOKE_ERROR_NOT_FOUND,
                 "scale, sum, wide");
}

static void a_kernel_tells_its_kind_limits_and_parameters(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "scale");
    const yoke_kernel_info info = query(kernel, "cuda:0");
    assert_true(info.kind == YOKE_KERNEL_RANGE && info.splittable && info.parameters_known);
    assert_int_equal(info.sub_group_size, 32);
    yoke_parameter_info parameter = {.size = sizeof parameter};
    assert_ok(yoke_kernel_parameter(kernel, device("cuda:0"), 0, &parameter));
    assert_true(parameter.kind == YOKE_PARAMETER_VALUE && parameter.type == YOKE_TYPE_INT);
    assert_ok(yoke_kernel_parameter(kernel, device("cuda:0"), 1, &parameter));
    assert_int_equal(parameter.kind, YOKE_PARAMETER_MEMORY);
    assert_string_equal(parameter.name, "x");
    assert_fails(yoke_kernel_parameter(kernel, device("cuda:0"), 2, &parameter),
                 YOKE_ERROR_ARGUMENT, "has 2 parameters");
}

static void a_kernel_that_needs_what_a_device_lacks_fails_there_by_name(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "wide");
    assert_fails(yoke_kernel_query(kernel, device("cuda:2"), NULL), YOKE_ERROR_UNSUPPORTED,
                 "kernel wide on cuda:2: it needs fp64");
    assert_ok(yoke_kernel_query(kernel, device("cuda:0"), NULL));
}

static void a_device_without_an_implementation_says_what_it_runs(void **state) {
    (void)state;
    assert_fails(yoke_kernel_query(kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "sum"),
                                   device("vulkan:0"), NULL),
                 YOKE_ERROR_UNSUPPORTED,
                 "it is OpenCL C, and the device runs GLSL; add one with yoke_kernel_attach");
}

static void each_device_runs_the_native_that_it_takes(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "scale");
    yoke_kernel *shader = kernel_of("void main(int n, *x) {}", YOKE_LANGUAGE_GLSL, "main");
    assert_ok(yoke_kernel_attach(kernel, shader));
    yoke_kernel_release(shader);
    assert_int_equal(query(kernel, "vulkan:0").language, YOKE_LANGUAGE_GLSL);
    assert_int_equal(query(kernel, "cuda:0").language, YOKE_LANGUAGE_OPENCL_C);
    assert_fails(yoke_kernel_attach(kernel, kernel_of("", YOKE_LANGUAGE_CUDA, "k")),
                 YOKE_ERROR_STATE, "before");
}

static void a_native_inherits_the_parameters_and_the_required_group(void **state) {
    (void)state;
    for (yoke_language language = YOKE_LANGUAGE_CUDA; language <= YOKE_LANGUAGE_PTX; language++) {
        yoke_kernel *kernel =
            kernel_of("kernel void k(int n, global float *x) { required; barrier; }",
                      YOKE_LANGUAGE_OPENCL_C, "k");
        assert_ok(
            yoke_kernel_attach(kernel, kernel_of("void fast(int n, *x) {}", language, "fast")));
        assert_int_equal(query(kernel, "cuda:0").language, language);
        assert_int_equal(query(kernel, "cuda:0").required_group[0], 64);
        yoke_parameter_info parameter = {.size = sizeof parameter};
        assert_ok(yoke_kernel_parameter(kernel, device("cuda:0"), 0, &parameter));
        assert_int_equal(parameter.type, YOKE_TYPE_INT);
    }
}

static void a_native_with_other_parameters_is_refused(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"void k(int n) {}", "it has 2 parameters, but the native k has 1"},
        {"void k(*x, int n) {}", "parameter 0 (n) has another type"}};
    for (size_t i = 0; i < 2; i++) {
        yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "scale");
        assert_ok(yoke_kernel_attach(kernel, kernel_of(cases[i][0], YOKE_LANGUAGE_CUDA, "k")));
        assert_fails(yoke_kernel_query(kernel, device("cuda:0"), NULL), YOKE_ERROR_ARGUMENT,
                     cases[i][1]);
    }
}

static void a_binary_that_does_not_load_is_passed_over_but_a_mistake_is_not(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "sum");
    assert_ok(yoke_kernel_attach(kernel, kernel_of("void k(*x) {}", YOKE_LANGUAGE_CUBIN, "k")));
    driver.loads_to_refuse = 1;
    assert_int_equal(query(kernel, "cuda:0").language, YOKE_LANGUAGE_OPENCL_C);
    assert_contains(driver.warning, "native_passed_over");
    kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "sum");
    assert_ok(yoke_kernel_attach(kernel, kernel_of("mistake", YOKE_LANGUAGE_CUDA, "k")));
    assert_fails(yoke_kernel_query(kernel, device("cuda:0"), NULL), YOKE_ERROR_BUILD, "a mistake");
}

static void do_nothing(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)chunk;
    (void)arguments;
    (void)data;
}

static void a_c_function_is_a_guarded_kernel_that_is_never_built(void **state) {
    (void)state;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create_function(runtime, "plain", do_nothing, &driver, &kernel));
    const yk_variant *variant = NULL;
    assert_ok(yk_kernel_variant(kernel, device("cuda:0"), &variant));
    const yk_function_image *image = (const void *)variant->function;
    assert_true(image->function == do_nothing && image->data == &driver);
    assert_true(variant->signature->guarded && !variant->signature->parameters_known);
    assert_int_equal(variant->identity, 0);
    assert_int_equal(driver.builds, 0);
}

static uint64_t identity_of(const char *text, const char *name) {
    const yk_variant *variant = NULL;
    assert_ok(yk_kernel_variant(kernel_of(text, YOKE_LANGUAGE_OPENCL_C, name), device("cuda:0"),
                                &variant));
    return variant->identity;
}

static void a_kernels_identity_lasts_between_runs_and_follows_its_code(void **state) {
    (void)state;
    const uint64_t first = identity_of(source, "sum");
    assert_ok(restart(0));
    assert_int_equal(identity_of(source, "sum"), first);
    assert_int_not_equal(identity_of(source, "scale"), first);
    assert_int_not_equal(identity_of("kernel void sum() {}", "sum"), first);
    char including[4096];
    snprintf(including, sizeof including, "#include \"%s\"\nkernel void sum() {}",
             write_file("sum.h", "#define A 1"));
    const uint64_t included = identity_of(including, "sum");
    write_file("sum.h", "#define A 2");
    assert_int_not_equal(identity_of(including, "sum"), included);
}

/* Users' stored timings are found by it. Never change this number. */
static void a_kernels_identity_is_the_same_in_every_release(void **state) {
    (void)state;
    assert_int_equal(identity_of("kernel void sum() {}", "sum"), UINT64_C(0xbf608032fe301307));
}

static void count_end(void *count) {
    ++*(int *)count;
}

static void the_last_release_unloads_the_code(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "sum");
    query(kernel, "cuda:0");
    int ends = 0;
    yk_kernel_get_slot(kernel)->state = &ends;
    yk_kernel_get_slot(kernel)->end = count_end;
    yk_kernel_retain(kernel);
    yoke_kernel_release(kernel);
    assert_int_equal(driver.unloads + ends, 0);
    yoke_kernel_release(kernel);
    assert_int_equal(driver.unloads, 1);
    assert_int_equal(ends, 1);
}

typedef struct race {
    yoke_program *program;
    yoke_kernel *kernel;
    yoke_device *devices[3];
    atomic_int failures;
} race;

static void *use_kernels(void *data) {
    race *shared = data;
    for (size_t i = 0; i < 300; i++) {
        yoke_kernel *own = NULL;
        shared->failures += yoke_kernel_query(shared->kernel, shared->devices[i % 3], NULL) ||
                            yoke_kernel_create(shared->program, "sum", &own) ||
                            yoke_kernel_query(own, shared->devices[i % 3], NULL);
        yoke_kernel_release(own);
    }
    yoke_kernel_release(shared->kernel);
    return NULL;
}

static void racing_threads_build_and_load_everything_once(void **state) {
    (void)state;
    race shared = {program_of(source, deferred),
                   .devices = {device("cuda:0"), device("cuda:1"), device("cuda:2")}};
    assert_ok(yoke_kernel_create(shared.program, "scale", &shared.kernel));
    pthread_t threads[8];
    for (size_t i = 0; i < 8; i++) {
        yk_kernel_retain(shared.kernel);
        assert_int_equal(pthread_create(&threads[i], NULL, use_kernels, &shared), 0);
    }
    yoke_kernel_release(shared.kernel);
    for (size_t i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(shared.failures, 0);
    assert_int_equal(driver.builds, 2);
    assert_int_equal(driver.loads, 3);
    assert_int_equal(driver.functions, 6);
}

static void a_compiler_in_the_driver_needs_an_equal_device(void **state) {
    (void)state;
    driver.in_driver = true;
    assert_ok(restart(0));
    yoke_target *target = NULL;
    assert_ok(yoke_target_copy(yoke_device_target(device("cuda:2")), &target));
    assert_ok(yoke_program_build(program_of(source, deferred), target, NULL));
    assert_non_null(device("cuda:2")->context);
    assert_ok(yoke_target_set_string(target, "driver_version", "999"));
    assert_fails(yoke_program_build(program_of(source, deferred), target, NULL),
                 YOKE_ERROR_UNAVAILABLE, "compiles in its driver");
    yoke_target_release(target);
}

static void wrong_options_are_refused_by_name(void **state) {
    (void)state;
    const struct {
        yoke_program_options options;
        const char *words;
    } cases[] = {
        {{.language = YOKE_LANGUAGE_FUNCTION}, "language is 9"},
        {{.language = YOKE_LANGUAGE_CUBIN}, "source_size is 0"},
        {{.math = 3}, "math is 3"},
        {{.flags = 1U << 30}, "unknown bits"},
        {{.sub_group_size = 24}, "24 is no power of two"},
        {{.define_count = 1}, "defines[0] is NULL"},
        {{.defines = (const char *[]){"-DN=1"}, .define_count = 1}, "\"-DN=1\" is not NAME"},
        {{.defines = (const char *[]){"N=1\nint x;"}, .define_count = 1}, "on one line"},
        {{.include_directories = (const char *[]){""}, .include_directory_count = 1},
         "include_directories[0]"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        yoke_program_options options = cases[i].options;
        options.size = sizeof options;
        yoke_program *program = NULL;
        assert_fails(yoke_program_create(runtime, source, &options, &program), YOKE_ERROR_ARGUMENT,
                     cases[i].words);
    }
}

static void a_missing_or_utf_16_file_is_refused_by_name(void **state) {
    (void)state;
    yoke_program *program = NULL;
    assert_fails(yoke_program_create_from_file(runtime, path_of("none.cl"), NULL, &program),
                 YOKE_ERROR_NOT_FOUND, "none.cl");
    const yoke_program_options options = {.size = sizeof options, .source_size = 6};
    assert_fails(yoke_program_create(runtime, "\xFF\xFEk\0e", &options, &program), YOKE_ERROR_BUILD,
                 "not UTF-16");
}

static void a_call_that_succeeds_keeps_the_last_error(void **state) {
    (void)state;
    yoke_device *first = device("cuda:0");
    yoke_fail(YOKE_ERROR_TASK, "earlier");
    assert_ok(yoke_kernel_query(kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "sum"), first, NULL));
    assert_string_equal(yoke_last_error(), "earlier");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(equal_devices_share_one_build_and_open_no_context),
        fixture_test(a_program_builds_for_the_queued_devices_else_the_default),
        fixture_test(a_failure_on_one_of_several_devices_is_a_warning_and_is_not_retried),
        fixture_test(a_failure_that_may_pass_is_tried_again),
        fixture_test(a_build_gives_its_log_and_its_kernels),
        fixture_test(an_older_info_struct_is_not_overrun),
        fixture_test(an_unknown_kernel_is_an_error_that_lists_the_others),
        fixture_test(a_kernel_tells_its_kind_limits_and_parameters),
        fixture_test(a_kernel_that_needs_what_a_device_lacks_fails_there_by_name),
        fixture_test(a_device_without_an_implementation_says_what_it_runs),
        fixture_test(each_device_runs_the_native_that_it_takes),
        fixture_test(a_native_inherits_the_parameters_and_the_required_group),
        fixture_test(a_native_with_other_parameters_is_refused),
        fixture_test(a_binary_that_does_not_load_is_passed_over_but_a_mistake_is_not),
        fixture_test(a_c_function_is_a_guarded_kernel_that_is_never_built),
        fixture_test(a_kernels_identity_lasts_between_runs_and_follows_its_code),
        fixture_test(a_kernels_identity_is_the_same_in_every_release),
        fixture_test(the_last_release_unloads_the_code),
        fixture_test(racing_threads_build_and_load_everything_once),
        fixture_test(a_compiler_in_the_driver_needs_an_equal_device),
        fixture_test(wrong_options_are_refused_by_name),
        fixture_test(a_missing_or_utf_16_file_is_refused_by_name),
        fixture_test(a_call_that_succeeds_keeps_the_last_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
