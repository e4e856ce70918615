/* Compiling, linking, binaries, and what a kernel tells of itself. */
#include "tests/bindings/opencl/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Runs `kernel void k(global int *)` in groups of 4, and gives the number at index 7. */
static cl_int run_and_release(cl_kernel kernel) {
    cl_mem buffer = counting_buffer();
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    assert_int_equal(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){10}, &(size_t){4}, 0, NULL, NULL),
        CL_INVALID_WORK_GROUP_SIZE);
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){4}, 0,
                                     NULL, NULL));
    const cl_int number = number_at(queue, buffer, 7);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    return number;
}

static void a_kernel_that_can_observe_its_local_size_gets_it(void **state) {
    (void)state;
    assert_int_equal(run_and_release(kernel_of("kernel void k(global int *a) {\n"
                                               "    a[get_global_id(0)] = get_group_id(0) * 100 +\n"
                                               "        get_local_size(0) * 10 + get_local_id(0);\n"
                                               "}",
                                               "k")),
                     143);
}

/* From the third on, several are compiled at once. */
static void each_of_many_kernels_is_its_own(void **state) {
    (void)state;
    cl_program program =
        program_of("#define K(n) kernel void k##n(global int *a) { a[get_global_id(0)] += n; }\n"
                   "K(0) K(1) K(2) K(3) K(4) K(5) K(6)");
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    for (int i = 0; i < 7; i++) {
        const int number = 3 * i % 7;
        const char name[] = {'k', (char)('0' + number), '\0'};
        assert_int_equal(run_and_release(clCreateKernel(program, name, NULL)), 7 + number);
    }
    assert_cl(clReleaseProgram(program));
}

static cl_program compiled(const char *source, const char *options) {
    cl_program program = program_of(source);
    cl_program headers[] = {program_of("#include \"../base.h\"\nint scale(int);"),
                            program_of("#define BASE 30")};
    const char *names[] = {"math/scale.h", "base.h"};
    assert_cl(clCompileProgram(program, 0, NULL, options, 2, headers, names, NULL, NULL));
    assert_cl(clReleaseProgram(headers[0]));
    assert_cl(clReleaseProgram(headers[1]));
    return program;
}

/* Releases the inputs. */
static cl_program linked(const char *options, cl_uint count, cl_program *inputs, cl_int expected) {
    cl_int error = CL_SUCCESS;
    cl_program program =
        clLinkProgram(context, 0, NULL, options, count, inputs, NULL, NULL, &error);
    assert_int_equal(error, expected);
    for (cl_uint i = 0; i < count; i++)
        assert_cl(clReleaseProgram(inputs[i]));
    return program;
}

/* Releases the program. With `damage`, one byte is changed on the way. */
static cl_program through_binary(cl_program program, bool damage) {
    size_t size = 0;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *bytes = malloc(size);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, (void *)&bytes, NULL));
    assert_cl(clReleaseProgram(program));
    bytes[size / 2] ^= damage;
    cl_int error = CL_SUCCESS;
    program = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&bytes,
                                        NULL, &error);
    assert_int_equal(error, damage ? CL_INVALID_BINARY : CL_SUCCESS);
    free(bytes);
    return program;
}

static const char caller[] =
    "#include \"math/scale.h\"\n"
    "static int own(void) { return N; }\n"
    "kernel void k(global int *a) {\n"
    "    a[get_global_id(0)] = scale(a[get_global_id(0)]) + own() + BASE;\n"
    "}";
static const char callee[] = "static int own(void) { return N; }\n"
                             "int scale(int x) { return x * own(); }";

static void parts_keep_their_options_through_libraries_and_binaries(void **state) {
    (void)state;
    cl_program object = through_binary(compiled(callee, "-DN=100"), false);
    cl_program inputs[] = {through_binary(linked("-create-library", 1, &object, 0), false),
                           compiled(caller, "-D N=2")};
    cl_program whole = linked(NULL, 2, inputs, CL_SUCCESS);
    assert_int_equal(run_and_release(kernel_in(whole, "k")), 732);
    whole = through_binary(whole, false);
    assert_cl(clBuildProgram(whole, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(run_and_release(kernel_in(whole, "k")), 732);
    assert_null(through_binary(whole, true));
}

static void assert_log_and_release(cl_program program, const char *words) {
    char log[4096];
    assert_cl(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_contains(log, words);
    assert_cl(clReleaseProgram(program));
}

static void the_log_names_each_kind_of_mistake(void **state) {
    (void)state;
    cl_program program = program_of("kernel void k(void) {\n    missing = 1;\n}");
    assert_int_equal(clBuildProgram(program, 0, NULL, "-fast", NULL, NULL),
                     CL_INVALID_BUILD_OPTIONS);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_log_and_release(program, "2:5: error: use of undeclared identifier 'missing'");
    cl_program inputs[] = {compiled(caller, "-DN=2"), NULL};
    assert_log_and_release(linked(NULL, 1, inputs, CL_LINK_PROGRAM_FAILURE),
                           "scale is called, but is not defined");
    inputs[0] = compiled(callee, "-DN=2");
    inputs[1] = compiled(callee, "-DN=3");
    assert_log_and_release(linked(NULL, 2, inputs, CL_LINK_PROGRAM_FAILURE),
                           "scale is already defined");
}

static void under_werror_only_offered_extensions_can_be_enabled(void **state) {
    (void)state;
    char names[2048];
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof names, names, NULL));
    char source[8192] = "kernel void k(void) {}\n";
    char *rest = names;
    for (const char *name; (name = strsep(&rest, " "));)
        snprintf(source + strlen(source), sizeof source - strlen(source),
                 "#ifdef %s\n#pragma OPENCL EXTENSION %s : enable\n#endif\n", name, name);
    cl_program program = program_of(source);
    assert_cl(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL));
    assert_cl(clReleaseProgram(program));
    program = program_of("#pragma OPENCL EXTENSION cl_made_up : enable\nkernel void k(void) {}");
    assert_int_equal(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL),
                     CL_BUILD_PROGRAM_FAILURE);
    assert_log_and_release(program, "cl_made_up");
}

static void a_kernel_with_images_is_left_out_of_its_program(void **state) {
    (void)state;
    cl_program program = program_of("kernel void draw(write_only image2d_t picture) {}\n"
                                    "kernel void k(global int *a) { a[get_global_id(0)] = 3; }");
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(run_and_release(kernel_in(program, "k")), 3);
    assert_null(clCreateKernel(program, "draw", NULL));
    assert_log_and_release(program, "kernel draw is left out: it uses images");
}

static void assert_parameter(cl_kernel kernel, cl_uint index, const char *type,
                             cl_kernel_arg_address_qualifier space, cl_ulong qualifiers) {
    char text[64];
    cl_uint own_space = 0;
    cl_ulong own_qualifiers = 0;
    assert_cl(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    assert_cl(
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, 4, &own_space, NULL));
    assert_cl(
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, 8, &own_qualifiers, NULL));
    assert_string_equal(text, type);
    assert_int_equal(own_space, space);
    assert_int_equal(own_qualifiers, qualifiers);
}

static void a_kernel_tells_its_declaration(void **state) {
    (void)state;
    cl_kernel kernel =
        kernel_of("typedef struct { char c; long l; } pair;\n"
                  "kernel __attribute__((reqd_work_group_size(8, 2, 1), vec_type_hint(uint4)))\n"
                  "void k(global const float4 *restrict a, constant unsigned *b, local volatile "
                  "int *c, pair d) {}",
                  "k");
    assert_parameter(kernel, 0, "float4*", CL_KERNEL_ARG_ADDRESS_GLOBAL,
                     CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
    assert_parameter(kernel, 1, "uint*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST);
    assert_parameter(kernel, 2, "int*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_VOLATILE);
    assert_parameter(kernel, 3, "pair", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0);
    char text[128] = "";
    assert_cl(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    assert_string_equal(text, "vec_type_hint(uint4) reqd_work_group_size(8,2,1)");
    assert_int_equal(clSetKernelArg(kernel, 3, 9, text), CL_INVALID_ARG_SIZE);
    assert_cl(clSetKernelArg(kernel, 3, 16, text));
    assert_int_equal(
        clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){8, 2}, NULL, 0, NULL, NULL),
        CL_INVALID_KERNEL_ARGS);
    assert_cl(clReleaseKernel(kernel));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_that_can_observe_its_local_size_gets_it),
        cmocka_unit_test(each_of_many_kernels_is_its_own),
        cmocka_unit_test(parts_keep_their_options_through_libraries_and_binaries),
        cmocka_unit_test(the_log_names_each_kind_of_mistake),
        cmocka_unit_test(under_werror_only_offered_extensions_can_be_enabled),
        cmocka_unit_test(a_kernel_with_images_is_left_out_of_its_program),
        cmocka_unit_test(a_kernel_tells_its_declaration),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
