/* Shaders on a Vulkan device, through the public API. */
#include "backends/vulkan/vulkan.h"
#include "core/device/device.h"
#include "fixture.h"

#include <math.h>

static const yoke_program_options glsl = {.language = YOKE_LANGUAGE_GLSL, .name = "test.comp"};

static yoke_kernel_info query(yoke_kernel *kernel) {
    yoke_kernel_info info = {.size = sizeof info};
    assert_ok(yoke_kernel_query(kernel, device, &info));
    return info;
}

static void the_device_is_described(void **state) {
    (void)state;
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    assert_int_equal(properties->backend, YOKE_BACKEND_VULKAN);
    assert_true(properties->portable_kernels);
    assert_non_null(properties->uuid);
    assert_true(properties->sub_group_size_count >= 1);
    assert_true(properties->max_work_group_size >= 128 && properties->local_mem_size >= 16384);
    assert_in_range(properties->max_mem_alloc_size_dev, 1 << 20, properties->global_mem_size);
}

static void bindings_and_push_constants_interleave(void **state) {
    (void)state;
    enum { COUNT = 1009, LAUNCHES = 200 }; /* More launches than a batch holds. */
    yoke_kernel *kernel = glsl_kernel("axpy.comp", NULL);
    uint32_t x[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        x[i] = i;
    yoke_buffer *in = new_buffer(sizeof x);
    yoke_buffer *out = new_buffer(sizeof x);
    assert_ok(yoke_write(queue, in, 0, x, sizeof x));
    for (int i = 0; i < LAUNCHES; i++)
        assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(COUNT), yoke_reads(in), yoke_uint(3),
                              yoke_updates(out), yoke_int(i)));
    uint32_t *y = take_contents(out);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(y[i], LAUNCHES * 3 * i + LAUNCHES * (LAUNCHES - 1) / 2);
    free(y);
    assert_fails(YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_reads(in), yoke_float(3),
                             yoke_updates(in), yoke_int(0)),
                 YOKE_ERROR_ARGUMENT, "factor");
}

/* Launches over `range` inside a box that is larger on every side, and checks the whole box. */
static void check_visits(yoke_kernel *kernel, yoke_range range) {
    size_t box[3];
    for (size_t d = 0; d < 3; d++)
        box[d] = d < range.dimensions ? range.offset[d] + range.global[d] + 70 / (1 + 9 * d) : 1;
    yoke_buffer *buffer = new_buffer(box[0] * box[1] * box[2] * sizeof(uint32_t));
    assert_ok(YOKE_LAUNCH(queue, kernel, range, yoke_updates(buffer), yoke_uint((uint32_t)box[0]),
                          yoke_uint((uint32_t)box[1])));
    uint32_t *visits = take_contents(buffer);
    for (size_t i = 0; i < box[0] * box[1] * box[2]; i++) {
        const size_t at[] = {i % box[0], i / box[0] % box[1], i / box[0] / box[1]};
        bool inside = true;
        for (size_t d = 0; d < 3; d++)
            inside &= at[d] - range.offset[d] < range.global[d];
        if (visits[i] != inside)
            fail_msg("index (%zu, %zu, %zu) ran %u times", at[0], at[1], at[2], visits[i]);
    }
    free(visits);
}

static void each_index_of_a_padded_range_runs_once(void **state) {
    (void)state;
    const char *const layouts[] = {NULL, "LAYOUT=local_size_x_id = 0",
                                   "LAYOUT=local_size_x = 16, local_size_y = 1"};
    for (size_t i = 0; i < YK_COUNT(layouts); i++) {
        yoke_kernel *kernel = glsl_kernel("count.comp", layouts[i]);
        const yoke_kernel_info info = query(kernel);
        assert_int_equal(info.kind, YOKE_KERNEL_RANGE);
        assert_true(info.splittable);
        assert_int_equal(info.required_group[0], i == 2 ? 16 : 0);
        check_visits(kernel, yoke_range1(10007));
        check_visits(kernel, yoke_with_offset(yoke_range2(257, 5), 3, 2, 0));
        check_visits(kernel, yoke_with_offset(yoke_range3(13, 7, 5), 1, 2, 3));
    }
}

static void a_prime_range_gets_full_groups(void **state) {
    (void)state;
    size_t group[3];
    assert_ok(yoke_group_size(glsl_kernel("count.comp", NULL), device, yoke_range1(1000003), group,
                              NULL));
    assert_true(group[0] >= 32);
}

static void a_range_may_have_more_groups_than_a_dispatch(void **state) {
    (void)state;
    yoke_kernel *kernel = glsl_kernel("count.comp", NULL);
    check_visits(kernel, yoke_with_group(yoke_with_offset(yoke_range1(140002), 5, 0, 0), 2, 1, 1));
    check_visits(kernel, yoke_with_group(yoke_range2(1, 66000), 1, 1, 1));
}

static void check_reversal(yoke_kernel *kernel, uint32_t groups, uint32_t size) {
    const uint32_t offset = 11;
    const uint32_t count = groups * size;
    yoke_buffer *buffer = new_buffer(count * sizeof(uint32_t[4]));
    const yoke_range range = yoke_with_offset(yoke_range1(count), offset, 0, 0);
    assert_ok(
        YOKE_LAUNCH(queue, kernel, yoke_with_group(range, size, 1, 1), yoke_overwrites(buffer)));
    uint32_t(*results)[4] = take_contents(buffer);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t expected[] = {offset + i / size * size + size - 1 - i % size, i / size,
                                     groups, size};
        assert_memory_equal(results[i], expected, sizeof expected);
    }
    free(results);
}

static void an_nd_range_shader_sees_its_groups(void **state) {
    (void)state;
    yoke_kernel *kernel = glsl_kernel("reverse.comp", "WORDS_PER_ITEM=1");
    assert_int_equal(query(kernel).kind, YOKE_KERNEL_ND_RANGE);
    check_reversal(kernel, 5, 64);
    check_reversal(kernel, 3, 24);
    check_reversal(kernel, 66000, 2);
}

/* The launch is refused, at once or when it is issued. */
static yoke_status launch_and_wait(yoke_kernel *kernel, yoke_range range,
                                   const yoke_argument *arguments, size_t count) {
    const yoke_status status = yoke_launch(queue, kernel, range, arguments, count, NULL);
    return status ? status : yoke_queue_wait(queue);
}

static void what_the_device_cannot_run_is_refused_by_name(void **state) {
    (void)state;
    const yoke_argument arguments[] = {yoke_overwrites(new_buffer(4096)), yoke_uint(0),
                                       yoke_uint(0)};
    yoke_kernel *greedy = glsl_kernel("reverse.comp", "WORDS_PER_ITEM=1024");
    assert_fails(
        launch_and_wait(greedy, yoke_with_group(yoke_range1(128), 128, 1, 1), arguments, 1),
        YOKE_ERROR_LIMIT, "524288 bytes");
    assert_fails(launch_and_wait(greedy, yoke_with_group(yoke_range2(2, 2), 2, 2, 1), arguments, 1),
                 YOKE_ERROR_ARGUMENT, "local_size_y");
    assert_fails(launch_and_wait(glsl_kernel("count.comp", NULL),
                                 yoke_with_offset(yoke_range1(2), UINT32_MAX, 0, 0), arguments, 3),
                 YOKE_ERROR_LIMIT, "32 bits");
    yoke_kernel *kernel = NULL;
    yoke_status status = make_kernel("#version 450\n"
                                     "layout(push_constant) uniform P { vec4 many[100]; };\n"
                                     "void main() {}\n",
                                     glsl, "main", &kernel);
    assert_fails(status ? status : yoke_kernel_query(kernel, device, NULL), YOKE_ERROR_LIMIT,
                 "1600 bytes of push constants");
    check_visits(glsl_kernel("count.comp", NULL), yoke_range1(5)); /* The device still works. */
}

static void values_and_references_arrive(void **state) {
    (void)state;
    if (!yoke_device_get_properties(device)->fp64)
        skip_because("the device has no fp64");
    const float vector[4] = {1, 2, 3, NAN};
    const struct {
        double wide;
        int32_t narrow;
    } pair = {0.5, -4};
    float *pinned = NULL;
    assert_ok(yoke_malloc(device, YOKE_POINTER_PINNED, 2 * sizeof *pinned, (void **)&pinned));
    pinned[1] = 42;
    yoke_buffer *buffer = new_buffer(sizeof(double[5]));
    assert_ok(YOKE_LAUNCH(queue, glsl_kernel("values.comp", NULL), yoke_range1(1),
                          yoke_overwrites(buffer), yoke_pointer(pinned + 1),
                          yoke_value(vector, sizeof vector), yoke_float(1.5F),
                          yoke_ulong(UINT64_C(9) << 32), yoke_value(&pair, sizeof pair)));
    double *results = take_contents(buffer);
    const double expected[] = {42, 321, 1.5, 9, -3.5};
    assert_memory_equal(results, expected, sizeof expected);
    free(results);
    assert_ok(yoke_free(runtime, pinned));
}

static void a_buffer_too_large_for_a_binding_goes_by_reference(void **state) {
    (void)state;
    const uint32_t most =
        ((const yk_vulkan_device *)device->handle)->core.limits.maxStorageBufferRange;
    if (most >= yoke_device_get_properties(device)->max_mem_alloc_size_dev)
        skip_because("a binding covers the device's largest allocation");
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = new_buffer((size_t)most + sizeof most);
    const yoke_argument last = yoke_part(yoke_updates(buffer), most, sizeof most);
    uint32_t found = 0;
    assert_fails(launch_and_wait(glsl_kernel("count.comp", NULL), yoke_range1(1),
                                 (yoke_argument[]){last, yoke_uint(0), yoke_uint(0)}, 3),
                 YOKE_ERROR_LIMIT, "buffer_reference");
    assert_ok(make_kernel("#version 450\n"
                          "#extension GL_EXT_buffer_reference : require\n"
                          "layout(buffer_reference) buffer Words { uint at[]; };\n"
                          "layout(push_constant) uniform P { Words words; };\n"
                          "void main() { words.at[gl_GlobalInvocationID.x] = 7; }\n",
                          glsl, "main", &kernel));
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_with_offset(yoke_range1(1), most / sizeof most, 0, 0),
                          yoke_part(yoke_overwrites(buffer), most, sizeof most)));
    assert_ok(yoke_read(queue, buffer, most, &found, sizeof found));
    assert_int_equal(found, 7);
    yoke_buffer_release(buffer);
}

static uint32_t *run_binary(const char *file, const char *name, yoke_range range) {
    yoke_program_options options = {.language = YOKE_LANGUAGE_VULKAN_SPIRV};
    char *bytes = read_shader(file, &options.source_size);
    yoke_kernel *kernel = NULL;
    assert_ok(make_kernel(bytes, options, name, &kernel));
    free(bytes);
    yoke_buffer *buffer = new_buffer(sizeof(uint32_t[128]));
    assert_ok(YOKE_LAUNCH(queue, kernel, range, yoke_updates(buffer)));
    return take_contents(buffer);
}

static void spirv_of_other_compilers_runs(void **state) {
    (void)state;
    uint32_t *indices = run_binary("old.spv", "iota", yoke_with_offset(yoke_range1(101), 4, 0, 0));
    uint32_t *widths = run_binary("new.spv", "width", yoke_with_group(yoke_range1(96), 48, 1, 1));
    for (uint32_t i = 0; i < 128; i++) {
        assert_int_equal(indices[i], i >= 4 && i < 105 ? i : 0);
        assert_int_equal(widths[i], i < 96 ? 48 : 0);
    }
    free(indices);
    free(widths);
}

static void sub_groups_have_the_required_size(void **state) {
    (void)state;
    const char *source = "#version 450\n"
                         "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                         "layout(local_size_x = 128) in;\n"
                         "layout(binding = 0) buffer B { uint sums[]; };\n"
                         "void main() { sums[gl_GlobalInvocationID.x] = subgroupAdd(1u); }\n";
    yoke_program_options options = glsl;
    yoke_kernel *kernel = NULL;
    options.sub_group_size = (uint32_t)yoke_device_get_properties(device)->sub_group_sizes[0];
    assert_ok(make_kernel(source, options, "main", &kernel));
    yoke_buffer *buffer = new_buffer(sizeof(uint32_t[128]));
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(128), yoke_overwrites(buffer)));
    uint32_t *sums = take_contents(buffer);
    assert_int_equal(sums[127], options.sub_group_size);
    free(sums);
    options.sub_group_size = 2;
    const yoke_status status = make_kernel(source, options, "main", &kernel);
    assert_fails(status ? status : yoke_kernel_query(kernel, device, NULL), YOKE_ERROR_UNSUPPORTED,
                 "sub-group");
}

static void strict_math_does_not_contract(void **state) {
    (void)state;
    yoke_program_options options = glsl;
    yoke_kernel *kernel = NULL;
    options.math = YOKE_MATH_STRICT;
    assert_ok(make_kernel("#version 450\n"
                          "layout(binding = 0) buffer B { float result; };\n"
                          "layout(push_constant) uniform P { float a, b; };\n"
                          "void main() { result = a * a - b; }\n",
                          options, "main", &kernel));
    yoke_buffer *buffer = new_buffer(sizeof(float));
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_overwrites(buffer),
                          yoke_float(1 + 0x1p-13F), yoke_float(1 + 0x1p-12F)));
    float *result = take_contents(buffer);
    assert_true(*result == 0); /* Fused, it is 2^-26. */
    free(result);
}

static void an_attached_shader_replaces_a_portable_kernel(void **state) {
    (void)state;
    const char *source = "kernel void count(global uint *visits, uint width, uint height) {}\n";
    const yoke_program_options deferred = {.flags = YOKE_PROGRAM_DEFERRED};
    yoke_kernel *kernel = NULL;
    assert_ok(make_kernel(source, deferred, "count", &kernel));
    assert_ok(yoke_kernel_attach(kernel, glsl_kernel("count.comp", NULL)));
    check_visits(kernel, yoke_range1(100));
}

static void a_timed_launch_has_a_duration(void **state) {
    (void)state;
    yoke_kernel *kernel = glsl_kernel("count.comp", NULL);
    yoke_buffer *buffer = new_buffer(sizeof(uint32_t) << 20);
    for (int i = 0; i < 3; i++) { /* Queries are reused. */
        yoke_event *event = NULL;
        const yoke_command_options timed = {sizeof timed, YOKE_COMMAND_TIMED, .event = &event};
        double seconds = 0;
        const double start = yoke_time(runtime);
        assert_ok(YOKE_LAUNCH_WITH(queue, kernel, &timed, yoke_range1(1 << 20),
                                   yoke_updates(buffer), yoke_uint(0), yoke_uint(0)));
        assert_ok(yoke_event_duration(event, &seconds));
        assert_true(seconds > 1e-6 && seconds < yoke_time(runtime) - start);
        yoke_event_release(event);
    }
}

/* The items of a group pass different numbers of fences, the last ones more or fewer than others.
 */
static void a_fence_that_some_items_skip_loses_no_work(void **state) {
    (void)state;
    enum { COUNT = 128, GROUP = 64 };
    static const char source[] = "kernel void fenced(global uint *out, uint turn) {\n"
                                 "    const uint i = get_global_id(0);\n"
                                 "    for (uint k = 0; k < (i / 32 + turn) % 2 * 3; k++) {\n"
                                 "        FENCE;\n"
                                 "        out[i]++;\n"
                                 "    }\n"
                                 "    out[i] += 10;\n"
                                 "}\n";
    static const char *const fences[] = {
        "FENCE=mem_fence(CLK_GLOBAL_MEM_FENCE)", "FENCE=mem_fence(CLK_LOCAL_MEM_FENCE)",
        "FENCE=atomic_fetch_add((global atomic_uint *)out + i, 0)"};
    for (size_t f = 0; f < YK_COUNT(fences); f++) {
        yoke_kernel *kernel = NULL;
        assert_ok(make_kernel(source,
                              (yoke_program_options){.defines = &fences[f], .define_count = 1},
                              "fenced", &kernel));
        yoke_buffer *buffer = new_buffer(sizeof(uint32_t[COUNT]));
        for (uint32_t turn = 0; turn < 2; turn++)
            assert_ok(YOKE_LAUNCH(queue, kernel, yoke_with_group(yoke_range1(COUNT), GROUP, 1, 1),
                                  yoke_uses(buffer), yoke_uint(turn)));
        uint32_t *out = take_contents(buffer);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(out[i], 23);
        free(out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_is_described),
        cmocka_unit_test(bindings_and_push_constants_interleave),
        cmocka_unit_test(each_index_of_a_padded_range_runs_once),
        cmocka_unit_test(a_prime_range_gets_full_groups),
        cmocka_unit_test(a_range_may_have_more_groups_than_a_dispatch),
        cmocka_unit_test(an_nd_range_shader_sees_its_groups),
        cmocka_unit_test(what_the_device_cannot_run_is_refused_by_name),
        cmocka_unit_test(values_and_references_arrive),
        cmocka_unit_test(a_buffer_too_large_for_a_binding_goes_by_reference),
        cmocka_unit_test(spirv_of_other_compilers_runs),
        cmocka_unit_test(sub_groups_have_the_required_size),
        cmocka_unit_test(strict_math_does_not_contract),
        cmocka_unit_test(an_attached_shader_replaces_a_portable_kernel),
        cmocka_unit_test(a_fence_that_some_items_skip_loses_no_work),
        cmocka_unit_test(a_timed_launch_has_a_duration),
    };
    return cmocka_run_group_tests(tests, open_queue, close_queue);
}
