/* Sub-groups, additions of reals, the math options, printf and the entry convention, on every
 * device, against values worked out here. */
#include "core/base/error.h"
#include "tests/compiler/language/trial.h"

#include <float.h>
#include <stdlib.h>
#include <unistd.h>

enum { ITEMS = 400, OPERATIONS = 16, GROUP_X = 20, GROUP_Y = 5, GROUP = GROUP_X * GROUP_Y };

static char *source;
static yoke_program *program;
static int32_t input[ITEMS];

static int start(void **state) {
    if (trial_start(state))
        return -1;
    uint64_t seed = 5;
    for (size_t i = 0; i < ITEMS; i++)
        input[i] = (int32_t)(test_random(&seed) % 2001) - 1000;
    source = trial_read("features.cl");
    program = trial_program(source, &(yoke_program_options){.name = "features.cl"});
    return 0;
}

static int finish(void **state) {
    free(source);
    return trial_finish(state);
}

static void *run(yoke_queue *queue, const char *kernel, yoke_range range, size_t out_size) {
    return trial_run(queue, program, &(trial){kernel, range, input, sizeof input, out_size, 0});
}

static void compilers_without_a_device_take_every_feature(void **state) {
    (void)state;
    if (!*trial_targets())
        skip_because("no run-time compiler is installed, or YOKE_DEVICES names the devices");
    trial_build_elsewhere(program);
}

/* What `collect` gives for the work-item at this place in its group. */
static void expect(const int32_t *group, int64_t place, int64_t width, int64_t out[OPERATIONS]) {
    const int64_t lane = place % width;
    const int32_t *values = group + place - lane;
    const int64_t size = YK_MIN(width, GROUP - (place - lane));
    int64_t sum = 0, before = 0, low = INT32_MAX, high = INT32_MIN;
    int64_t low_before = INT32_MAX, high_so_far = INT32_MIN;
    uint64_t odd = 0;
    for (int64_t i = 0; i < size; i++) {
        before = i == lane ? sum : before;
        low_before = i == lane ? low : low_before;
        sum += values[i];
        low = YK_MIN(low, values[i]);
        high = YK_MAX(high, values[i]);
        high_so_far = i == lane ? high : high_so_far;
        odd |= (uint64_t)(values[i] & 1) << i;
    }
    const int64_t all[OPERATIONS] = {width,
                                     size + 100 * lane,
                                     place / width + 1000 * ((GROUP + width - 1) / width),
                                     sum * (1 << 20),
                                     low,
                                     high,
                                     before + values[lane],
                                     before,
                                     high_so_far,
                                     low_before,
                                     values[size - 1],
                                     (high > 900) + 2 * (low > -900),
                                     values[(lane + 3) % size],
                                     (lane + 1 < size ? values[lane + 1] : 0) +
                                         (lane ? 10000 * values[lane - 1] : 0),
                                     (lane ^ 1) < size ? values[lane ^ 1] : 0,
                                     (int64_t)odd};
    memcpy(out, all, sizeof all);
}

static void check_sub_groups(yoke_queue *queue, yoke_program *from, const char *name,
                             size_t width) {
    yoke_kernel *kernel = NULL;
    yoke_kernel_info info = {.size = sizeof info};
    assert_ok(yoke_kernel_create(from, name, &kernel));
    assert_ok(yoke_kernel_query(kernel, trial_device(queue), &info));
    assert_true(info.sub_group_size && (!width || info.sub_group_size == width));
    const yoke_range range =
        yoke_with_group(yoke_range2(GROUP_X, ITEMS / GROUP_X), GROUP_X, GROUP_Y, 1);
    int64_t *found = trial_run(
        queue, from,
        &(trial){name, range, input, sizeof input, sizeof *found * OPERATIONS * ITEMS, 0});
    for (int64_t i = 0; i < ITEMS; i++) {
        int64_t expected[OPERATIONS];
        expect(input + i / GROUP * GROUP, i % GROUP, (int64_t)info.sub_group_size, expected);
        assert_memory_equal(found + i * OPERATIONS, expected, sizeof expected);
    }
    free(found);
}

static void sub_groups_have_their_ids_and_collectives(void **state) {
    (void)state;
    for (size_t q = 0; q < trial_queue_count; q++) {
        yoke_queue *queue = trial_queues[q];
        const yoke_device_properties *device = trial_properties(queue);
        if (!device->sub_groups || !trial_bypasses_opencl(queue)) {
            printf("# %s %s\n", trial_id(queue),
                   device->sub_groups ? "lays sub-groups out in its own way" : "lacks sub_groups");
            continue;
        }
        check_sub_groups(queue, program, "sub_groups", 0);
        const size_t widest = device->sub_group_sizes[device->sub_group_size_count - 1];
        const size_t narrowest = device->sub_group_sizes[0];
        char define[32];
        snprintf(define, sizeof define, "REQUIRED=%zu", widest);
        yoke_program *sized =
            trial_program(source, &(yoke_program_options){.defines = (const char *[]){define},
                                                          .define_count = 1,
                                                          .sub_group_size = (uint32_t)narrowest});
        check_sub_groups(queue, sized, "required", widest);
        check_sub_groups(queue, sized, "sub_groups", narrowest);
    }
}

static void a_kernel_fails_by_name_where_it_cannot_run(void **state) {
    (void)state;
    yoke_program *sized = trial_program("__attribute__((intel_reqd_sub_group_size(128)))\n"
                                        "kernel void wide(void) {}",
                                        NULL);
    for (size_t q = 0; q < trial_queue_count; q++) {
        yoke_kernel *kernel = NULL;
        yoke_device *device = trial_device(trial_queues[q]);
        if (!trial_properties(trial_queues[q])->sub_groups) {
            assert_ok(yoke_kernel_create(program, "sub_groups", &kernel));
            assert_fails(yoke_kernel_query(kernel, device, NULL), YOKE_ERROR_UNSUPPORTED,
                         "lacks sub_groups");
        } else if (trial_bypasses_opencl(trial_queues[q])) {
            assert_ok(yoke_kernel_create(sized, "wide", &kernel));
            assert_fails(yoke_kernel_query(kernel, device, NULL), YOKE_ERROR_UNSUPPORTED,
                         "sub-group size of 128");
        }
    }
}

static void reals_are_added_atomically(void **state) {
    (void)state;
    double sum = 0;
    for (size_t i = 0; i < ITEMS; i++)
        sum += input[i];
    for (size_t q = 0; q < trial_queue_count; q++) {
        float *out =
            trial_run(trial_queues[q], program,
                      &(trial){"add_reals", yoke_with_group(yoke_range1(ITEMS), 50, 1, 1), input,
                               sizeof input, (4 + ITEMS) * sizeof *out, sizeof *out});
        double twice = 0;
        memcpy(&twice, out + 2, sizeof twice);
        assert_true(out[0] == sum && out[1] == ITEMS && twice == sum + ITEMS * 0x1p-30);
        for (size_t i = 0; i < ITEMS; i++)
            assert_true(out[4 + i] == 1);
        free(out);
    }
}

static void assert_counts(yoke_queue *queue, const char *kernel, yoke_range range, size_t count,
                          int32_t each) {
    int32_t *out = run(queue, kernel, range, (count + 1024) * sizeof *out);
    for (size_t i = 0; i < count + 1024; i++)
        assert_int_equal(out[i], i < count ? each : 0);
    free(out);
}

static void each_index_runs_once_with_the_true_size(void **state) {
    (void)state;
    const yoke_range ranges[] = {yoke_range1(1009),
                                 yoke_with_offset(yoke_range3(37, 11, 3), 7, 0, 9),
                                 yoke_range3(1, 70001, 1), yoke_range3(1, 1, 70001)};
    for (size_t q = 0; q < trial_queue_count; q++) {
        for (size_t i = 0; i < 2 * YK_COUNT(ranges); i++) {
            const size_t *size = ranges[i / 2].global;
            assert_counts(trial_queues[q], i % 2 ? "count" : "count_in_helper", ranges[i / 2],
                          size[0] * size[1] * size[2], 1);
        }
        assert_counts(trial_queues[q], "count_groups",
                      yoke_with_group(yoke_range3(4, 70001, 2), 2, 1, 1), 4 * (size_t)70001, 2);
        if (trial_bypasses_opencl(trial_queues[q]))
            assert_counts(trial_queues[q], "count",
                          yoke_with_offset(yoke_range1(1009), INT32_MAX - 500, 0, 0), 1009, 1);
    }
}

static void an_integer_division_never_traps(void **state) {
    (void)state;
    const int32_t operands[] = {7, 0, INT32_MIN, -1};
    for (size_t q = 0; q < trial_queue_count; q++) {
        if (!trial_bypasses_opencl(trial_queues[q]))
            continue;
        int32_t *out =
            trial_run(trial_queues[q], program,
                      &(trial){"divide", yoke_range1(1), operands, sizeof operands, 8, 0});
        assert_int_equal(out[0], 1);
        free(out);
    }
}

static void a_constant_divisor_of_zero_drops_no_code(void **state) {
    (void)state;
    for (size_t q = 0; q < trial_queue_count; q++) {
        int32_t *out = run(trial_queues[q], "divide_by_constant", yoke_range1(1), 3 * sizeof *out);
        assert_int_equal(out[0], input[0]);
        assert_true(out[1] == 1 || out[2] == 2);
        free(out);
    }
}

static void a_value_that_is_dropped_need_not_be_defined(void **state) {
    (void)state;
    static const char *const kernels[] = {"unset_argument", "unset_in_first_pass",
                                          "unset_lane",     "byte_as_bool",
                                          "past_a_table",   "unused_quotient"};
    for (size_t q = 0; q < trial_queue_count; q++) {
        /* A driver's own compiler has the last word on the last two. */
        const bool host = strncmp(trial_id(trial_queues[q]), "host", strlen("host")) == 0;
        for (size_t k = 0; k < YK_COUNT(kernels) - (host ? 0 : 2); k++) {
            int32_t *out = run(trial_queues[q], kernels[k], yoke_range1(ITEMS), sizeof input);
            for (size_t i = 0; i < ITEMS; i++) {
                if (out[i] != (input[i] & 1))
                    fail_msg("%s on %s: item %zu", kernels[k], trial_id(trial_queues[q]), i);
            }
            free(out);
        }
    }
}

static void a_signed_hash_wraps(void **state) {
    (void)state;
    for (size_t q = 0; q < trial_queue_count; q++) {
        uint32_t *out = run(trial_queues[q], "signed_hash", yoke_range1(ITEMS - 1), sizeof input);
        for (uint32_t i = 0; i < ITEMS - 1; i++) {
            const uint32_t hash = i * 1103515245 + 12345;
            assert_int_equal(out[i], hash >> 31 ? ~hash : hash);
        }
        free(out);
    }
}

static void real_constants_saturate_as_integers(void **state) {
    (void)state;
    const int64_t expected[] = {YK_MIN(input[0], input[1]), UINT32_MAX, INT32_MIN};
    for (size_t q = 0; q < trial_queue_count; q++) {
        int64_t *out = run(trial_queues[q], "beyond_range", yoke_range1(1), sizeof expected);
        assert_memory_equal(out, expected, sizeof expected);
        free(out);
    }
}

static void large_private_arrays_survive_a_barrier(void **state) {
    (void)state;
    const int32_t index = 12345;
    for (size_t q = 0; q < trial_queue_count; q++) {
        /* A GPU would set the memory aside for every thread that it can hold. */
        if (trial_properties(trial_queues[q])->backend != YOKE_BACKEND_HOST)
            continue;
        int32_t *out = trial_run(trial_queues[q], program,
                                 &(trial){"large_private", yoke_with_group(yoke_range1(8), 4, 1, 1),
                                          &index, sizeof index, 8 * sizeof *out, 0});
        for (int i = 0; i < 8; i++)
            assert_int_equal(out[i], index + i % 4);
        free(out);
    }
}

static void barriers_may_stand_in_branches(void **state) {
    (void)state;
    static const char *const names[] = {"exit_not_taken", "flag_after_barrier",
                                        "barrier_in_some_rounds"};
    const yoke_range range = yoke_with_group(yoke_range1(ITEMS), GROUP_X, 1, 1);
    for (size_t q = 0; q < trial_queue_count; q++) {
        for (size_t k = 0; k < YK_COUNT(names); k++) {
            int32_t *found = run(trial_queues[q], names[k], range, sizeof input);
            for (size_t i = 0; i < ITEMS; i++) {
                if (found[i] != input[i - i % GROUP_X + (i + 1) % GROUP_X])
                    fail_msg("%s is wrong at %zu on %s", names[k], i, trial_id(trial_queues[q]));
            }
            free(found);
        }
    }
}

static void a_barrier_holds_for_restrict_pointers(void **state) {
    (void)state;
    const yoke_range range = yoke_with_group(yoke_range1(ITEMS), GROUP_X, 1, 1);
    for (size_t q = 0; q < trial_queue_count; q++) {
        int32_t *out = run(trial_queues[q], "restricted", range, 2048 * sizeof *out);
        for (size_t i = 0; i < ITEMS; i++)
            assert_int_equal(out[1024 + i / GROUP_X * 32 + i % GROUP_X],
                             i % GROUP_X ? input[i - 1] : 5000);
        free(out);
    }
}

/* A GPU need not let the holder go on while its neighbours spin. */
static void the_hosts_items_may_wait_for_a_lock(void **state) {
    (void)state;
    static const char *const names[] = {"ticket_lock", "bit_lock"};
    for (size_t q = 0; q < trial_queue_count; q++) {
        if (trial_properties(trial_queues[q])->backend != YOKE_BACKEND_HOST)
            continue;
        for (size_t k = 0; k < YK_COUNT(names); k++) {
            int32_t *out = run(trial_queues[q], names[k],
                               yoke_with_group(yoke_range1(64), 64, 1, 1), 3 * sizeof *out);
            assert_int_equal(out[0], 64);
            free(out);
        }
    }
}

static void arguments_of_every_alignment_arrive(void **state) {
    (void)state;
    const float three[4] = {0, 0, 1000};
    const struct {
        char tag, padding[31];
        double values[4];
    } padded = {4, "", {0, 0, 0, 1e4}};
    const double sixteen[16] = {[15] = 1e5};
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(program, "arguments", &kernel));
    for (size_t q = 0; q < trial_queue_count; q++) {
        double sum = 0;
        yoke_buffer *out = trial_buffer(trial_queues[q], NULL, sizeof sum);
        assert_ok(YOKE_LAUNCH(trial_queues[q], kernel, yoke_range1(1), yoke_char(-1),
                              yoke_double(0.5), yoke_short(300), yoke_value(three, sizeof three),
                              yoke_value(&padded, sizeof padded), yoke_uchar(200),
                              yoke_value(sixteen, sizeof sixteen), yoke_local(1), yoke_local(32),
                              yoke_overwrites(out)));
        assert_ok(yoke_read(trial_queues[q], out, 0, &sum, sizeof sum));
        if (sum != 111503.5)
            fail_msg("the sum is %.17g on %s", sum, trial_id(trial_queues[q]));
    }
}

static void printf_takes_vectors(void **state) {
    (void)state;
    for (size_t q = 0; q < trial_queue_count; q++) {
        if (!trial_bypasses_opencl(trial_queues[q]))
            continue;
        const int32_t number = -3;
        FILE *file = tmpfile();
        assert_non_null(file);
        fflush(stdout);
        const int before = dup(STDOUT_FILENO);
        dup2(fileno(file), STDOUT_FILENO);
        int32_t *out = trial_run(trial_queues[q], program,
                                 &(trial){"print", yoke_range1(1), &number, sizeof number, 4, 0});
        free(run(trial_queues[q], "count", yoke_range1(1), sizeof *out)); /* CUDA prints by now. */
        fflush(stdout);
        dup2(before, STDOUT_FILENO);
        close(before);
        char line[128] = "";
        rewind(file);
        assert_non_null(fgets(line, sizeof line, file));
        assert_string_equal(line, "text -3%  1.50 0x10000000000 c [1,-2,3,4] [0.5,2.0] [200,1]\n");
        assert_int_equal(out[0], 0);
        fclose(file);
        free(out);
    }
}

/* The product of the first two rounds to 1, so only a fused sum sees its last bit. */
static float *run_math(yoke_queue *queue, yoke_math math, const char *pragma) {
    static const float operands[] = {1 + 0x1p-13F, 1 - 0x1p-13F, -1, FLT_MIN, 3, 0.25F};
    char text[512];
    snprintf(text, sizeof text,
             "%s\nkernel void math(global const float *x, global float *out) {\n"
             "    out[0] = x[0] * x[1] + x[2];\n"
             "    out[1] = mad(x[0], x[1], x[2]);\n"
             "    out[2] = fma(x[0], x[1], x[2]);\n"
             "    out[3] = x[3] * x[5];\n"
             "    out[4] = x[0] / x[4];\n"
             "#ifdef __FAST_RELAXED_MATH__\n    out[5] = 1;\n#endif\n}",
             pragma);
    return trial_run(
        queue, trial_program(text, &(yoke_program_options){.math = math}),
        &(trial){"math", yoke_range1(1), operands, sizeof operands, sizeof operands, 0});
}

static void math_options_mean_the_same_everywhere(void **state) {
    (void)state;
    for (size_t q = 0; q < trial_queue_count; q++) {
        float *strict =
            run_math(trial_queues[q], YOKE_MATH_STRICT, "#pragma OPENCL FP_CONTRACT ON");
        float *usual =
            run_math(trial_queues[q], YOKE_MATH_DEFAULT, "#pragma OPENCL FP_CONTRACT OFF");
        float *fast = run_math(trial_queues[q], YOKE_MATH_FAST, "");
        printf("# %s: %a %a %a %a\n", trial_id(trial_queues[q]), strict[0], strict[1], usual[0],
               fast[0]);
        assert_true(strict[0] == 0 && strict[1] == 0 && strict[2] == -0x1p-26F && usual[0] == 0);
        assert_true(usual[3] == FLT_MIN / 4 && usual[4] == (1 + 0x1p-13F) / 3);
        assert_true(strict[5] == 0 && usual[5] == 0 && fast[5] == 1);
        free(strict);
        free(usual);
        free(fast);
    }
    /* Fast math has not changed this process's own arithmetic. */
    const volatile float smallest = FLT_MIN;
    assert_true(smallest / 4 != 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compilers_without_a_device_take_every_feature),
        cmocka_unit_test(sub_groups_have_their_ids_and_collectives),
        cmocka_unit_test(a_kernel_fails_by_name_where_it_cannot_run),
        cmocka_unit_test(reals_are_added_atomically),
        cmocka_unit_test(each_index_runs_once_with_the_true_size),
        cmocka_unit_test(an_integer_division_never_traps),
        cmocka_unit_test(a_constant_divisor_of_zero_drops_no_code),
        cmocka_unit_test(a_value_that_is_dropped_need_not_be_defined),
        cmocka_unit_test(a_signed_hash_wraps),
        cmocka_unit_test(real_constants_saturate_as_integers),
        cmocka_unit_test(large_private_arrays_survive_a_barrier),
        cmocka_unit_test(barriers_may_stand_in_branches),
        cmocka_unit_test(a_barrier_holds_for_restrict_pointers),
        cmocka_unit_test(the_hosts_items_may_wait_for_a_lock),
        cmocka_unit_test(arguments_of_every_alignment_arrive),
        cmocka_unit_test(printf_takes_vectors),
        cmocka_unit_test(math_options_mean_the_same_everywhere),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
