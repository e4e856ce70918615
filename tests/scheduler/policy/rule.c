#include "tests/scheduler/policy/fixture.h"

static void a_prime_range_gets_full_groups(void **state) {
    (void)state;
    const yk_group_limits limits = gpu_limits();
    const yk_shape shape = shape_of(1, 1000003, 1, 1);
    size_t group[3];
    yk_default_group(&limits, &shape, group);
    assert_group(group, 512, 1, 1);
}

static void a_flat_range_is_not_padded_to_a_tile(void **state) {
    (void)state;
    yk_group_limits limits = gpu_limits();
    limits.compute_units = 1;
    const yk_shape shape = shape_of(2, 256, 5, 1);
    size_t group[3];
    yk_default_group(&limits, &shape, group);
    assert_group(group, 256, 1, 1);
}

static void short_rows_are_taken_whole(void **state) {
    (void)state;
    const yk_group_limits limits = gpu_limits();
    const yk_shape shape = shape_of(2, 5, 1000003, 1);
    size_t group[3];
    yk_default_group(&limits, &shape, group);
    assert_group(group, 5, 64, 1);
}

static void the_kernels_limit_wins_over_the_devices(void **state) {
    (void)state;
    yk_group_limits limits = gpu_limits();
    limits.max_size = 192;
    const yk_shape shape = shape_of(1, 1 << 24, 1, 1);
    size_t group[3];
    assert_contains(yk_default_group(&limits, &shape, group), "the kernel and the device allow");
    assert_group(group, 128, 1, 1);
}

static void many_registers_give_smaller_groups(void **state) {
    (void)state;
    yk_group_limits limits = gpu_limits();
    limits.registers = 168;
    const yk_shape shape = shape_of(1, 1 << 24, 1, 1);
    size_t group[3];
    assert_contains(yk_default_group(&limits, &shape, group), "registers");
    assert_group(group, 128, 1, 1);
}

static void a_small_range_is_spread_over_the_compute_units(void **state) {
    (void)state;
    const yk_group_limits limits = gpu_limits();
    const yk_shape shape = shape_of(1, 40000, 1, 1);
    size_t group[3];
    assert_contains(yk_default_group(&limits, &shape, group), "every compute unit");
    assert_group(group, 64, 1, 1);
}

static void a_group_has_no_more_items_than_its_local_array(void **state) {
    (void)state;
    yk_group_limits limits = gpu_limits();
    limits.exact = true;
    yk_shape shape = shape_of(1, 1 << 24, 1, 1);
    shape.local_bytes = 64 * sizeof(double);
    size_t group[3];
    assert_contains(yk_default_group(&limits, &shape, group), "local memory");
    assert_group(group, 64, 1, 1);
}

static void a_few_bytes_of_local_memory_do_not_shrink_the_group(void **state) {
    (void)state;
    yk_group_limits limits = gpu_limits();
    limits.local_bytes = 1;
    const yk_shape shape = shape_of(1, 1 << 24, 1, 1);
    size_t group[3];
    yk_default_group(&limits, &shape, group);
    assert_group(group, 512, 1, 1);
    limits.exact = true;
    limits.local_bytes = 2 * sizeof(double);
    yk_default_group(&limits, &shape, group);
    assert_group(group, 256, 1, 1);
}

static void an_nd_range_kernel_gets_a_good_divisor(void **state) {
    (void)state;
    yk_group_limits limits = gpu_limits();
    limits.exact = true;
    const size_t expected[][2] = {
        {1 << 24, 256}, {1000003, 1}, {224 * 10007, 224}, {250 * 10007, 250}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        const yk_shape shape = shape_of(1, expected[i][0], 1, 1);
        size_t group[3];
        yk_default_group(&limits, &shape, group);
        assert_group(group, expected[i][1], 1, 1);
    }
}

static void a_cpu_gets_long_rows(void **state) {
    (void)state;
    yk_group_limits limits = gpu_limits();
    limits.cpu = true;
    limits.compute_units = 16;
    const yk_shape shape = shape_of(3, 512, 512, 512);
    size_t group[3];
    yk_default_group(&limits, &shape, group);
    assert_group(group, 512, 2, 1);
}

static size_t random_size(uint64_t *seed, unsigned bits) {
    return 1 + test_random(seed) % ((size_t)1 << test_random(seed) % (bits + 1));
}

static yk_group_limits random_limits(uint64_t *seed) {
    yk_group_limits limits = gpu_limits();
    limits.max_size = random_size(seed, 10);
    for (size_t d = 0; d < 3; d++)
        limits.max_sides[d] = test_random(seed) % 2 ? limits.max_size : random_size(seed, 10);
    limits.multiple = random_size(seed, 7);
    limits.compute_units = random_size(seed, 9);
    limits.registers = test_random(seed) % 256;
    limits.items_per_unit = test_random(seed) % 3 * 1024;
    limits.local_bytes = test_random(seed) % 4 ? 0 : random_size(seed, 16);
    limits.cpu = test_random(seed) % 4 == 0;
    limits.exact = test_random(seed) % 2;
    return limits;
}

static yk_shape random_shape(uint64_t *seed) {
    yk_shape shape = shape_of(1 + (unsigned)(test_random(seed) % 3), 1, 1, 1);
    for (size_t d = 0; d < shape.dimensions; d++)
        shape.count[d] = random_size(seed, 33) * random_size(seed, 8);
    return shape;
}

static void the_default_and_every_candidate_are_within_any_limits(void **state) {
    (void)state;
    static yk_candidates candidates;
    uint64_t seed = 1;
    for (size_t i = 0; i < 20000; i++) {
        yk_group_limits limits = random_limits(&seed);
        const uint64_t bits = test_random(&seed);
        if (!limits.exact && !limits.cpu)
            limits.walk = (yk_walk){true, bits % 2, bits % 2, (unsigned)(bits / 2 % 3),
                                    (unsigned)(bits / 6 % 3)};
        const yk_shape shape = random_shape(&seed);
        size_t group[3];
        yk_default_group(&limits, &shape, group);
        const yk_candidate first = {
            .group = {(uint16_t)group[0], (uint16_t)group[1], (uint16_t)group[2]}};
        yk_candidates_list(&limits, &shape, (yk_freedom){true, true, true}, &first, &candidates);
        for (size_t c = 0; c < candidates.group_count; c++) {
            for (size_t d = 0; d < 3; d++)
                group[d] = candidates.groups[c][d];
            assert_in_range(size_of(group), 1, limits.max_size);
            for (size_t d = 0; d < 3; d++) {
                assert_in_range(group[d], 1, d < shape.dimensions ? limits.max_sides[d] : 1);
                assert_true(!limits.exact || shape.count[d] % group[d] == 0);
            }
        }
    }
}

static void a_large_range_of_any_shape_gets_large_groups(void **state) {
    (void)state;
    const yk_group_limits limits = gpu_limits();
    uint64_t seed = 2;
    for (size_t i = 0; i < 20000; i++) {
        const yk_shape shape = random_shape(&seed);
        size_t group[3];
        yk_default_group(&limits, &shape, group);
        if (yk_shape_items(&shape) > 1e6)
            assert_true(size_of(group) >= 64);
    }
}

static void the_group_follows_the_kernels_walk(void **state) {
    (void)state;
    static const struct {
        yk_walk walk;
        size_t dimensions, group[3];
    } cases[] = {
        {{true, false, false, 0, 0}, 2, {64, 4, 1}},  {{true, true, true, 0, 0}, 2, {16, 16, 1}},
        {{true, false, false, 1, 1}, 2, {1, 256, 1}}, {{true, false, false, 0, 1}, 2, {4, 64, 1}},
        {{true, false, false, 1, 0}, 2, {8, 32, 1}},  {{true, false, false, 2, 2}, 3, {1, 4, 64}},
        {{true, false, false, 2, 2}, 2, {64, 4, 1}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        yk_group_limits limits = gpu_limits();
        limits.walk = cases[i].walk;
        const bool volume = cases[i].dimensions == 3;
        const yk_shape shape = shape_of(2 + volume, 2048, 2048, volume ? 512 : 1);
        size_t group[3];
        yk_default_group(&limits, &shape, group);
        assert_group(group, cases[i].group[0], cases[i].group[1], cases[i].group[2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prime_range_gets_full_groups),
        cmocka_unit_test(a_flat_range_is_not_padded_to_a_tile),
        cmocka_unit_test(short_rows_are_taken_whole),
        cmocka_unit_test(the_kernels_limit_wins_over_the_devices),
        cmocka_unit_test(many_registers_give_smaller_groups),
        cmocka_unit_test(a_small_range_is_spread_over_the_compute_units),
        cmocka_unit_test(a_group_has_no_more_items_than_its_local_array),
        cmocka_unit_test(a_few_bytes_of_local_memory_do_not_shrink_the_group),
        cmocka_unit_test(an_nd_range_kernel_gets_a_good_divisor),
        cmocka_unit_test(a_cpu_gets_long_rows),
        cmocka_unit_test(the_default_and_every_candidate_are_within_any_limits),
        cmocka_unit_test(a_large_range_of_any_shape_gets_large_groups),
        cmocka_unit_test(the_group_follows_the_kernels_walk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
