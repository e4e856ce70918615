/* YOKE_CHECK. */
#include "node.h"

#include <pthread.h>

enum { WORDS = 16 };

/* (uint value, words): words[i] = value */
static void store(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)data;
    for (size_t i = chunk->begin[0]; i < chunk->end[0]; i++)
        ((uint32_t *)arguments[1])[i] = *(const uint32_t *)arguments[0];
}

/* Stores to the first `count` words of a buffer of ones, under the given access. */
static yoke_status run(yoke_argument_kind kind, size_t stated_words, size_t count, uint32_t value) {
    node sim;
    node_open(&sim, "{}", &(yoke_options){.flags = YOKE_RUNTIME_CHECK});
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create_function(sim.runtime, "store", store, NULL, &kernel));
    yoke_buffer *buffer = node_words(sim.queue, WORDS, 1);
    assert_ok(YOKE_LAUNCH(sim.queue, kernel, yoke_range1(count), yoke_uint(value),
                          yoke_part(yoke_access(kind, buffer), 0, stated_words * 4)));
    uint32_t words[WORDS];
    if (yoke_read(sim.queue, buffer, 0, words, sizeof words) == YOKE_SUCCESS &&
        kind != YOKE_ARGUMENT_READS) {
        for (size_t i = 0; i < WORDS; i++)
            assert_int_equal(words[i], i < count ? value : 1);
    }
    return node_close(&sim);
}

static void an_honest_kernel_passes_whatever_it_writes(void **state) {
    (void)state;
    assert_ok(run(YOKE_ARGUMENT_OVERWRITES, 8, 8, 0xA5A5A5A5));
    assert_ok(run(YOKE_ARGUMENT_OVERWRITES, WORDS, WORDS, 0x5A5A5A5A));
    assert_ok(run(YOKE_ARGUMENT_UPDATES, WORDS, 3, 7));
}

static void writing_what_is_declared_as_read_is_named(void **state) {
    (void)state;
    assert_fails(run(YOKE_ARGUMENT_READS, WORDS, 1, 7), YOKE_ERROR_CHECK,
                 "kernel store, argument 1: it wrote byte 0, which it declares as read");
}

static void writing_outside_the_stated_bytes_is_named(void **state) {
    (void)state;
    assert_fails(run(YOKE_ARGUMENT_UPDATES, 8, 9, 0xA5A5A5A5), YOKE_ERROR_CHECK,
                 "kernel store, argument 1: it wrote byte 32, outside the bytes that it states");
    assert_fails(run(YOKE_ARGUMENT_UPDATES, WORDS, WORDS + 1, 7), YOKE_ERROR_CHECK,
                 "byte 64, past the end of the buffer");
}

static void leaving_overwritten_bytes_unwritten_is_named(void **state) {
    (void)state;
    assert_fails(run(YOKE_ARGUMENT_OVERWRITES, 8, 7, 7), YOKE_ERROR_CHECK,
                 "kernel store, argument 1: it did not write byte 28");
}

enum { ADDITIONS = 300 };

typedef struct adders {
    node sim;
    yoke_buffer *buffer;
} adders;

static void *add_ones(void *data) {
    const adders *all = data;
    for (int i = 0; i < ADDITIONS; i++)
        node_add(&all->sim, all->sim.queue, all->buffer, 1, NULL);
    return NULL;
}

static void threads_that_update_one_buffer_lose_no_launch(void **state) {
    (void)state;
    adders all;
    pthread_t threads[3];
    /* A small depth makes a thread wait in the middle of a launch's commands. */
    node_open(&all.sim, "{}", &(yoke_options){.flags = YOKE_RUNTIME_CHECK, .depth = 5});
    all.buffer = node_words(all.sim.queue, WORDS, 0);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_ones, &all), 0);
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    assert_words(all.sim.queue, all.buffer, 3 * ADDITIONS);
    assert_ok(node_close(&all.sim));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_honest_kernel_passes_whatever_it_writes),
        cmocka_unit_test(writing_what_is_declared_as_read_is_named),
        cmocka_unit_test(writing_outside_the_stated_bytes_is_named),
        cmocka_unit_test(leaving_overwritten_bytes_unwritten_is_named),
        cmocka_unit_test(threads_that_update_one_buffer_lose_no_launch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
