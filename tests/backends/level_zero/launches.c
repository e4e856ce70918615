/* Kernels on the stand-in, where the conformance suite does not reach. */
#include "backends/level_zero/ocloc.h"
#include "fixture.h"

static const char kernels[] = {
#include "kernels.cl.inc"
};

static yoke_program *program; /* The last that was made. */

static yoke_status make_kernel(const void *source, const yoke_program_options *options,
                               const char *name, yoke_kernel **kernel) {
    YK_TRY(yoke_program_create(runtime, source, options, &program));
    return yoke_kernel_create(program, name, kernel);
}

static void native_spirv_takes_every_kind_of_argument(void **state) {
    (void)state;
    yoke_queue *queue = queue_on("level_zero:1");
    yk_image spirv = {0};
    yoke_kernel *kernel = NULL;
    assert_ok(yk_ocloc_compile(&(yk_ocloc_job){"pvc", "", kernels, sizeof kernels, false}, &spirv));
    const yoke_program_options options = {sizeof options, YOKE_LANGUAGE_SPIRV,
                                          .source_size = spirv.size};
    assert_ok(make_kernel(spirv.bytes, &options, "every_kind", &kernel));
    yk_image_clear(&spirv);
    const struct {
        float narrow;
        _Alignas(32) int64_t wide[4];
        char last;
    } padded = {4, {0, 0, 8, 0}, 16};
    const unsigned char tight[] = {0, 32, 0, 0, 0};
    const float vector[4] = {0, 0, 64, 0};
    float *source = NULL;
    int64_t *sum = NULL;
    yoke_buffer *table = new_buffer(sizeof(int32_t));
    assert_ok(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_PINNED, 8, (void **)&source));
    assert_ok(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_SHARED, 8, (void **)&sum));
    source[1] = 1;
    assert_ok(yoke_write(queue, table, 0, &(int32_t){2}, sizeof(int32_t)));
    assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_pointer(sum),
                          yoke_pointer(source + 1), yoke_reads(table), yoke_local(4),
                          yoke_value(&padded, sizeof padded), yoke_value(tight, sizeof tight),
                          yoke_value(vector, sizeof vector), yoke_uint(128), yoke_short(256)));
    assert_ok(yoke_queue_wait(queue));
    assert_int_equal(*sum, 511);
    assert_ok(yoke_kernel_create(program, "stamp", &kernel));
    const yoke_status status =
        YOKE_LAUNCH(queue, kernel, yoke_with_offset(yoke_range1(1), (size_t)1 << 32, 0, 0),
                    yoke_pointer(sum), yoke_ulong(0));
    assert_fails(status ? status : yoke_queue_wait(queue), YOKE_ERROR_LIMIT, "32 bits");
}

static void only_a_large_allocation_gets_the_wide_build(void **state) {
    (void)state;
    const size_t starts[] = {0, (size_t)9 << 29};
    yoke_queue *queue = queue_on("level_zero:0");
    yoke_kernel *kernel = NULL;
    const long before = stand_in->calls("zeModuleCreate");
    assert_ok(make_kernel(kernels, NULL, "stamp", &kernel));
    for (size_t i = 0; i < YK_COUNT(starts); i++) {
        char *bytes = NULL;
        char text[4] = "";
        assert_ok(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_DEVICE, starts[i] + 3,
                              (void **)&bytes));
        assert_ok(
            YOKE_LAUNCH(queue, kernel, yoke_range1(3), yoke_pointer(bytes), yoke_ulong(starts[i])));
        assert_ok(
            yoke_copy(queue, yoke_at_pointer(text), yoke_at_pointer(bytes + starts[i]), 3, NULL));
        assert_ok(yoke_queue_wait(queue));
        assert_string_equal(text, "abc");
        assert_int_equal(stand_in->calls("zeModuleCreate") - before, i + 1);
    }
}

static void limits_are_the_kernels_own(void **state) {
    (void)state;
    yoke_queue *queue = queue_on("level_zero:0");
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = new_buffer(1024);
    assert_ok(make_kernel(kernels, NULL, "stamp", &kernel));
    assert_fails(YOKE_LAUNCH(queue, kernel, yoke_with_group(yoke_range1(1024), 1024, 1, 1),
                             yoke_updates(buffer), yoke_ulong(0)),
                 YOKE_ERROR_LIMIT, "512");
}

static void a_kernel_knows_its_dimensions_and_far_offsets(void **state) {
    (void)state;
    const uint64_t far = (UINT64_C(7) << 32) + 5;
    yoke_queue *queue = queue_on("level_zero:0");
    yoke_buffer *buffer = new_buffer(sizeof(uint64_t[3]));
    yoke_kernel *kernel = NULL;
    assert_ok(make_kernel("ulong id(void) { return get_global_id(1); }\n"
                          "kernel void where(global ulong *out) {\n"
                          "    out[get_local_id(0)] = get_work_dim();\n"
                          "    out[1] = id();\n"
                          "    out[2] = get_global_offset(1);\n"
                          "}\n",
                          NULL, "where", &kernel));
    const yoke_range ranges[] = {yoke_range1(1), yoke_with_offset(yoke_range2(1, 1), 0, far, 0),
                                 yoke_range3(1, 1, 1), yoke_range1(1)};
    for (size_t i = 0; i < YK_COUNT(ranges); i++) {
        const uint64_t expected[] = {ranges[i].dimensions, ranges[i].offset[1],
                                     ranges[i].offset[1]};
        uint64_t found[3];
        assert_ok(YOKE_LAUNCH(queue, kernel, ranges[i], yoke_overwrites(buffer)));
        assert_ok(yoke_read(queue, buffer, 0, found, sizeof found));
        assert_memory_equal(found, expected, sizeof expected);
    }
}

static void text_is_printed_when_its_launch_ends(void **state) {
    (void)state;
    enum { LAUNCHES = 5 };
    static const char *const sources[] = {
        "kernel void say(int n) {}", "kernel void say(int n) { if (n) printf(\"%d\\n\", n); }"};
    yoke_queue *queue = queue_on("level_zero:0");
    const long before = stand_in->printed_launches();
    for (size_t prints = 0; prints < YK_COUNT(sources); prints++) {
        yoke_kernel *kernel = NULL;
        assert_ok(make_kernel(sources[prints], NULL, "say", &kernel));
        stand_in->hold(true); /* Launching does not wait. */
        for (int i = 0; i < LAUNCHES; i++)
            assert_ok(YOKE_LAUNCH(queue, kernel, yoke_range1(1), yoke_int(0)));
        stand_in->hold(false);
        assert_ok(yoke_queue_wait(queue));
        assert_int_equal(stand_in->printed_launches() - before, prints * LAUNCHES);
    }
}

static yoke_status stamp(char text[8]) {
    yoke_queue *queue = NULL;
    yoke_buffer *buffer = NULL;
    yoke_kernel *kernel = NULL;
    YK_TRY(yoke_queue_create(runtime, "level_zero:0", NULL, &queue));
    YK_TRY(make_kernel(kernels, NULL, "stamp", &kernel));
    YK_TRY(yoke_buffer_create(runtime, 8, &buffer));
    YK_TRY(YOKE_LAUNCH(queue, kernel, yoke_with_offset(yoke_range1(3), 1, 0, 0),
                       yoke_updates(buffer), yoke_ulong(0)));
    return yoke_read(queue, buffer, 1, text, 7);
}

static void any_call_of_a_launch_may_fail(void **state) {
    (void)state;
    assert_true(fail_each_call(stamp, "bcd") > 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        runtime_test(native_spirv_takes_every_kind_of_argument),
        runtime_test(only_a_large_allocation_gets_the_wide_build),
        runtime_test(limits_are_the_kernels_own),
        runtime_test(a_kernel_knows_its_dimensions_and_far_offsets),
        runtime_test(text_is_printed_when_its_launch_ends),
        cmocka_unit_test(any_call_of_a_launch_may_fail),
    };
    return cmocka_run_group_tests(tests, find_stand_in, NULL);
}
