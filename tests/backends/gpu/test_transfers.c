/* test_transfers cuda|hip: copies and fills, on a stand-in or on a real GPU. */
#include "tests/backends/gpu/fixture.h"

#include <stdlib.h>

enum { AREA = 1 << 16, KINDS = 3 };

static char *allocate(const fixture *gpu, yoke_pointer_kind kind, size_t size) {
    void *pointer;
    assert_ok(yoke_malloc(gpu->device, kind, size, &pointer));
    return pointer;
}

static void copy_and_wait(const fixture *gpu, void *to, const void *from, size_t size) {
    assert_ok(yoke_copy(gpu->queue, yoke_at_pointer(to), yoke_at_pointer(from), size, NULL));
    assert_ok(yoke_queue_wait(gpu->queue));
}

static void assert_holds(const fixture *gpu, const char *pointer, const char *model, size_t size) {
    char *found = test_malloc(size);
    copy_and_wait(gpu, found, pointer, size);
    assert_true(memcmp(found, model, size) == 0);
    test_free(found);
}

static size_t below(uint64_t *seed, size_t limit) {
    return test_random(seed) % limit;
}

/* Tight, a whole number of rows, or neither; and often ending where the memory does. */
static yoke_location random_place(uint64_t *seed, const size_t extent[3]) {
    yoke_location place = {0};
    place.row_pitch = extent[0] + below(seed, 2) * below(seed, 20);
    place.slice_pitch = place.row_pitch * (extent[1] + below(seed, 2) * below(seed, 4)) +
                        (below(seed, 3) ? 0 : below(seed, 50));
    const size_t span =
        (extent[2] - 1) * place.slice_pitch + (extent[1] - 1) * place.row_pitch + extent[0];
    place.offset = below(seed, 3) ? below(seed, AREA - span) : AREA - span;
    return place;
}

static void model_copy(char *to_bytes, yoke_location to, const char *from_bytes, yoke_location from,
                       const size_t extent[3]) {
    for (size_t slice = 0; slice < extent[2]; slice++) {
        for (size_t row = 0; row < extent[1]; row++)
            memcpy(to_bytes + to.offset + slice * to.slice_pitch + row * to.row_pitch,
                   from_bytes + from.offset + slice * from.slice_pitch + row * from.row_pitch,
                   extent[0]);
    }
}

static void regions_with_any_pitches_equal_a_model(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    static char models[KINDS + 1][AREA];
    char *areas[KINDS + 1];
    uint64_t seed = 1;
    for (int i = 0; i <= KINDS; i++) {
        areas[i] = allocate(&gpu, (yoke_pointer_kind)(i % KINDS), AREA);
        for (size_t at = 0; at < AREA; at++)
            models[i][at] = (char)test_random(&seed);
        copy_and_wait(&gpu, areas[i], models[i], AREA);
    }
    for (int round = 0; round < 400; round++) {
        const size_t extent[3] = {1 + below(&seed, 40), 1 + below(&seed, 2) * below(&seed, 12),
                                  1 + below(&seed, 12)};
        const size_t target = below(&seed, KINDS + 1);
        const size_t source = (target + 1 + below(&seed, KINDS)) % (KINDS + 1);
        yoke_location to = random_place(&seed, extent);
        yoke_location from = random_place(&seed, extent);
        to.pointer = areas[target];
        from.pointer = areas[source];
        assert_ok(yoke_copy_region(gpu.queue, to, from, extent[0], extent[1], extent[2], NULL));
        model_copy(models[target], to, models[source], from, extent);
        assert_holds(&gpu, areas[target], models[target], AREA);
    }
    assert_ok(yoke_close(gpu.runtime));
}

static void a_column_of_many_rows_is_gathered(void **state) {
    (void)state;
    enum { ROWS = 200000 };
    const fixture gpu = fixture_open("0");
    yoke_buffer *matrix = counting_buffer(&gpu, (size_t)3 * ROWS);
    yoke_buffer *column = counting_buffer(&gpu, ROWS);
    assert_ok(YOKE_LAUNCH(gpu.queue, portable_kernel(gpu.runtime, "scale_and_add"),
                          yoke_range1((size_t)3 * ROWS), yoke_updates(matrix), yoke_int(2),
                          yoke_int(0)));
    assert_ok(yoke_copy_region(gpu.queue, yoke_in_buffer(column, 0),
                               yoke_pitched(yoke_in_buffer(matrix, 4), 12, 0), 4, ROWS, 1, NULL));
    assert_line(&gpu, column, 6, 2);
    assert_ok(yoke_close(gpu.runtime));
}

static void a_pitch_above_the_drivers_limit_is_copied(void **state) {
    (void)state;
    const size_t pitch = ((size_t)1 << 31) + 64;
    const fixture gpu = fixture_open("0");
    char *wide = allocate(&gpu, YOKE_POINTER_DEVICE, pitch + 4);
    char *narrow = allocate(&gpu, YOKE_POINTER_DEVICE, 8);
    copy_and_wait(&gpu, narrow, "abcdefgh", 8);
    assert_ok(yoke_copy_region(gpu.queue, yoke_pitched(yoke_at_pointer(wide), pitch, 0),
                               yoke_at_pointer(narrow), 4, 2, 1, NULL));
    assert_holds(&gpu, wide, "abcd", 4);
    assert_holds(&gpu, wide + pitch, "efgh", 4);
    assert_ok(yoke_close(gpu.runtime));
}

static void fills_of_every_pattern_size_touch_only_their_bytes(void **state) {
    (void)state;
    enum { SIZE = 700 << 10 };
    const fixture gpu = fixture_open("0");
    static char model[SIZE];
    uint64_t seed = 2;
    for (int kind = 0; kind < KINDS; kind++) {
        char *area = allocate(&gpu, (yoke_pointer_kind)kind, SIZE);
        copy_and_wait(&gpu, area, model, SIZE);
        for (int round = 0; round < 32; round++) {
            const size_t length = (size_t)1 << round % 8;
            const size_t period =
                round / 8 == 1 ? (size_t)1 << below(&seed, round % 8 + 1) : length;
            const size_t size = length * (1 + below(&seed, round < 16 ? 9 : SIZE / length - 9));
            const size_t offset = length * below(&seed, 8);
            char pattern[YOKE_MAX_PATTERN_SIZE];
            for (size_t i = 0; i < length; i++)
                pattern[i] = (char)(i < period ? test_random(&seed) : (uint8_t)pattern[i - period]);
            for (size_t i = 0; i < size; i++)
                model[offset + i] = pattern[i % length];
            assert_ok(
                yoke_fill(gpu.queue, yoke_at_pointer(area + offset), pattern, length, size, NULL));
            assert_holds(&gpu, area, model, SIZE);
        }
    }
    assert_ok(yoke_close(gpu.runtime));
}

static void wrapped_memory_at_an_odd_address_is_filled(void **state) {
    (void)state;
    const fixture gpu = fixture_open("0");
    char *area = allocate(&gpu, YOKE_POINTER_DEVICE, 64);
    for (size_t start = 1; start <= 2; start++) {
        yoke_buffer *buffer;
        assert_ok(yoke_buffer_wrap(gpu.runtime, gpu.device, area + start, 24, &buffer));
        assert_ok(yoke_fill(gpu.queue, yoke_in_buffer(buffer, 0), "abcdefgh", 8, 24, NULL));
        yoke_buffer_release(buffer);
        assert_holds(&gpu, area + start, "abcdefghabcdefghabcdefgh", 24);
    }
    assert_ok(yoke_close(gpu.runtime));
}

int main(int argc, char **argv) {
    choose_backend(argv[argc - 1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_with_any_pitches_equal_a_model),
        cmocka_unit_test(a_column_of_many_rows_is_gathered),
        cmocka_unit_test(a_pitch_above_the_drivers_limit_is_copied),
        cmocka_unit_test(fills_of_every_pattern_size_touch_only_their_bytes),
        cmocka_unit_test(wrapped_memory_at_an_odd_address_is_filled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
