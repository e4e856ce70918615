/* Range kernels and C functions: each index runs exactly once. */
#include "cli/check/conformance/trial.h"

#include <stdio.h>
#include <time.h>

/* Cells after the range's own, which padding must not reach. */
enum { MARGIN = 4096 };

static uint32_t mark_of(uint64_t x, uint64_t y, uint64_t z, size_t dimensions) {
    return (uint32_t)(x + (x >> 32) * 7 + y * 1009 + z * 100003 + dimensions);
}

static uint32_t *expected_visits(trial *t, yoke_range range, size_t *size) {
    *size = (range.global[0] * range.global[1] * range.global[2] + MARGIN) * sizeof(uint32_t);
    uint32_t *cells = trial_memory(t, *size);
    size_t next = 0;
    for (size_t z = 0; z < range.global[2]; z++)
        for (size_t y = 0; y < range.global[1]; y++)
            for (size_t x = 0; x < range.global[0]; x++)
                cells[next++] = mark_of(x + range.offset[0], y + range.offset[1],
                                        z + range.offset[2], range.dimensions);
    return cells;
}

static void visit_with(trial *t, const char *kernel, yoke_range range) {
    size_t size = 0;
    const uint32_t *expected = expected_visits(t, range, &size);
    yoke_buffer *cells = trial_buffer(t, size, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_RANGES, kernel), range, yoke_updates(cells)));
    CONTAINS(cells, expected);
}

static void visit(trial *t, yoke_range range) {
    visit_with(t, "visit", range);
}

static void a_helper_sees_the_size_that_was_asked_for(trial *t) {
    visit_with(t, "visit_by_helper", yoke_with_offset(yoke_range3(19, 7, 11), 1, 20, 300));
}

static void ranges_of_one_to_three_dimensions_take_offsets(trial *t) {
    visit(t, yoke_with_offset(yoke_range1(10007), 77, 0, 0));
    visit(t, yoke_with_offset(yoke_range2(37, 23), 5, 900, 0));
    visit(t, yoke_with_offset(yoke_range3(19, 7, 11), 1, 20, 300));
}

static void each_index_of_256_by_5_runs_once(trial *t) {
    visit(t, yoke_range2(256, 5));
}

static void a_prime_range_gets_full_groups(trial *t) {
    yoke_kernel *kernel = trial_kernel(t, SOURCE_RANGES, "visit");
    size_t prime[3];
    size_t round[3];
    OK(yoke_group_size(kernel, t->device, yoke_range1(1000003), prime, NULL));
    OK(yoke_group_size(kernel, t->device, yoke_range1(1 << 20), round, NULL));
    EQUAL(prime[0], round[0]);
    visit(t, yoke_range1(10007));
}

static void a_range_kernel_takes_a_group_that_does_not_divide_it(trial *t) {
    visit(t, yoke_with_group(yoke_range2(37, 23), 8, 4, 1));
}

static void ranges_pass_the_limit_of_a_grid_dimension(trial *t) {
    visit(t, yoke_with_group(yoke_range2(2, 70001), 2, 1, 1));
    visit(t, yoke_with_group(yoke_range3(2, 1, 70001), 2, 1, 1));
}

static void offsets_pass_2_to_the_32(trial *t) {
    const yoke_range range = yoke_with_offset(yoke_range1(10007), ((size_t)5 << 32) + 3, 0, 0);
    size_t size = 0;
    const uint32_t *expected = expected_visits(t, range, &size);
    yoke_buffer *cells = trial_buffer(t, size, NULL);
    yoke_status status =
        YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_RANGES, "visit"), range, yoke_updates(cells));
    if (!status)
        status = yoke_queue_wait(t->queue);
    if (status == YOKE_ERROR_UNSUPPORTED)
        trial_skip(t, yoke_last_error());
    OK(status);
    CONTAINS(cells, expected);
    visit(t, yoke_with_offset(yoke_range1(10007), ((size_t)1 << 32) - 5000, 0, 0));
}

static double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Times a 256th of the range, twice, since the first launch may build. */
static void skip_if_too_slow(trial *t, yoke_kernel *kernel) {
    yoke_buffer *counts = trial_buffer(t, 16 * sizeof(uint32_t), NULL);
    yoke_buffer *size = trial_buffer(t, sizeof(uint64_t), NULL);
    double expected = 0;
    for (int run = 0; run < 2; run++) {
        const double start = wall_seconds();
        OK(YOKE_LAUNCH(t->queue, kernel, yoke_range1(1 << 24), yoke_updates(counts),
                       yoke_updates(size)));
        OK(yoke_queue_wait(t->queue));
        expected = (wall_seconds() - start) * 256;
    }
    char reason[64];
    snprintf(reason, sizeof reason, "it would take %.0f s on this device", expected);
    if (expected > t->limit_seconds)
        trial_skip(t, reason);
}

static void sample_a_huge_range(trial *t, yoke_kernel *kernel, size_t short_by) {
    enum { SAMPLES = 4096 + 3 };
    if (t->limit_seconds > 0)
        skip_if_too_slow(t, kernel);
    const uint64_t items = ((uint64_t)SAMPLES << 20) - short_by;
    uint32_t *once = trial_memory(t, (SAMPLES + 1) * sizeof *once);
    for (size_t i = 0; i < SAMPLES; i++)
        once[i] = 1;
    yoke_buffer *counts = trial_buffer(t, (SAMPLES + 1) * sizeof *once, NULL);
    yoke_buffer *size = trial_buffer(t, sizeof items, NULL);
    OK(YOKE_LAUNCH(t->queue, kernel, yoke_range1(items), yoke_updates(counts), yoke_updates(size)));
    CONTAINS(counts, once);
    CONTAINS(size, &items);
}

static void a_range_has_more_than_2_to_the_32_indices(trial *t) {
    sample_a_huge_range(t, trial_kernel(t, SOURCE_RANGES, "sample"), 1001);
}

static void an_nd_range_has_more_than_2_to_the_32_indices(trial *t) {
    if (t->properties->type != YOKE_DEVICE_GPU || t->properties->backend == YOKE_BACKEND_SIM)
        trial_skip(t, "it takes too long on a CPU");
    sample_a_huge_range(t, trial_kernel(t, SOURCE_GROUPS, "sample_groups"), 0);
}

static void an_empty_range_does_nothing(trial *t) {
    const uint64_t before = trial_counter(t, YOKE_COUNTER_LAUNCHES);
    visit(t, yoke_range1(0));
    visit(t, yoke_range3(5, 0, 7));
    EQUAL(trial_counter(t, YOKE_COUNTER_LAUNCHES), before);
}

static void scalars_of_every_type_and_null_arrive(trial *t) {
    static const int64_t expected[] = {
        -100, 200, -30000, 60000, -2000000000, 4000000000, -((int64_t)1 << 40), (int64_t)1 << 62,
        5,    1};
    yoke_buffer *out = trial_buffer(t, sizeof expected, NULL);
    OK(YOKE_LAUNCH(t->queue, trial_kernel(t, SOURCE_RANGES, "scalars"), yoke_range1(1),
                   yoke_overwrites(out), yoke_char(-100), yoke_uchar(200), yoke_short(-30000),
                   yoke_ushort(60000), yoke_int(-2000000000), yoke_uint(4000000000),
                   yoke_long(expected[6]), yoke_ulong((uint64_t)expected[7]), yoke_float(1.25F),
                   yoke_pointer(NULL)));
    CONTAINS(out, expected);
}

static void visit_in_c(const yoke_chunk *chunk, void *const *arguments, void *data) {
    uint32_t *cells = arguments[0];
    const size_t *offset = arguments[1];
    const size_t *size = chunk->global_size;
    for (size_t z = chunk->begin[2]; z < chunk->end[2]; z++)
        for (size_t y = chunk->begin[1]; y < chunk->end[1]; y++)
            for (size_t x = chunk->begin[0]; x < chunk->end[0]; x++)
                cells[((z - offset[2]) * size[1] + y - offset[1]) * size[0] + x - offset[0]] +=
                    mark_of(x, y, z, *(const size_t *)data);
}

static void a_c_function_runs_as_a_range_kernel(trial *t) {
    static size_t dimensions = 3;
    const yoke_range range = yoke_with_offset(yoke_range3(61, 7, 5), 1, 20, 300);
    yoke_kernel *kernel = NULL;
    OK(yoke_kernel_create_function(t->runtime, "visit_in_c", visit_in_c, &dimensions, &kernel));
    size_t size = 0;
    const uint32_t *expected = expected_visits(t, range, &size);
    yoke_buffer *cells = trial_buffer(t, size, NULL);
    const yoke_status status = YOKE_LAUNCH(t->queue, kernel, range, yoke_updates(cells),
                                           yoke_value(range.offset, sizeof range.offset));
    yoke_kernel_release(kernel);
    const yoke_backend backend = t->properties->backend;
    if (backend == YOKE_BACKEND_HOST || backend == YOKE_BACKEND_SIM) {
        OK(status);
        CONTAINS(cells, expected);
        return;
    }
    FAILS(status, YOKE_ERROR_UNSUPPORTED);
    MENTIONS("visit_in_c");
    trial_skip(t, "C functions run on host and sim devices only");
}

const conformance_case range_cases[] = {
    CASE(ranges_of_one_to_three_dimensions_take_offsets, NEEDS_KERNELS),
    CASE(a_helper_sees_the_size_that_was_asked_for, NEEDS_KERNELS),
    CASE(each_index_of_256_by_5_runs_once, NEEDS_KERNELS),
    CASE(a_prime_range_gets_full_groups, NEEDS_KERNELS),
    CASE(a_range_kernel_takes_a_group_that_does_not_divide_it, NEEDS_KERNELS),
    CASE(ranges_pass_the_limit_of_a_grid_dimension, NEEDS_KERNELS),
    CASE(offsets_pass_2_to_the_32, NEEDS_KERNELS),
    CASE(a_range_has_more_than_2_to_the_32_indices, NEEDS_KERNELS | NEEDS_TIME),
    CASE(an_nd_range_has_more_than_2_to_the_32_indices, NEEDS_KERNELS | NEEDS_TIME),
    CASE(an_empty_range_does_nothing, NEEDS_KERNELS),
    CASE(scalars_of_every_type_and_null_arrive, NEEDS_KERNELS),
    CASE(a_c_function_runs_as_a_range_kernel, NEEDS_NOTHING),
    {0}};
