/* Jobs with so many ranks that each looks at most of the others only in bulk. */
#include "ranks.h"
#include "tests/support/test.h"

#include <stdlib.h>

enum {
    NX = 48,
    NY = 160,
    CELLS = NX * NY,
    WORDS = 3 * CELLS,
    ROW = NX * sizeof(uint32_t),
    STEPS = 4
};

static const char source[] = {
#include "gallery.cl.inc"
};

typedef struct exhibit {
    const char *name;
    size_t flat_items; /* Or 0, for a range of NX by NY. */
    size_t halo_rows;  /* The most that a rank receives in a step, on average; 0 for no bound. */
    bool splits;
} exhibit;

static const exhibit gallery[] = {
    {"clamped", 0, 2, true},    {"walled", 0, 4, true},      {"flat", CELLS + 64, 4, true},
    {"pushed", 0, 2, true},     {"interleaved", 0, 3, true}, {"red", 0, 2, true},
    {"reversed", 0, 0, true},   {"far", 0, 0, true},         {"gathered", 0, 0, true},
    {"transposed", 0, 0, true}, {"flagged", 0, 0, false},    {"strided", 512, 0, true}};
enum { EXHIBITS = sizeof gallery / sizeof *gallery };

typedef struct fields {
    yoke_queue *queue;
    yoke_program *program;
    yoke_buffer *buffers[2];
} fields;

static void launch(const fields *on, const char *name, yoke_range range, size_t to) {
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(on->program, name, &kernel));
    assert_ok(YOKE_LAUNCH(on->queue, kernel, range, yoke_int(NX), yoke_int(NY),
                          yoke_uses(on->buffers[!to]), yoke_uses(on->buffers[to])));
}

static void show(const fields *on, const exhibit *shown, size_t to) {
    launch(on, shown->name,
           shown->flat_items ? yoke_range1(shown->flat_items) : yoke_range2(NX, NY), to);
}

static fields seeded(yoke_queue *queue, yoke_program *program) {
    fields made = {.queue = queue, .program = program};
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_buffer_create(yoke_queue_runtime(queue), WORDS * sizeof(uint32_t),
                                     &made.buffers[i]));
    launch(&made, "seed", yoke_range1(WORDS), 0);
    return made;
}

/* The last rank alone reads the job's result, and the first alone that of a queue of its own. */
static void assert_same(const thread_rank *own, const fields *job, const fields *alone) {
    static uint32_t words[2][WORDS];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(yoke_read_share(job->queue, job->buffers[i], 0, words[0],
                                  own->rank == own->ranks - 1 ? sizeof words[0] : 0));
        if (own->rank == 0)
            assert_ok(yoke_read(alone->queue, alone->buffers[i], 0, words[1], sizeof words[1]));
        sum_over_ranks(own, 0);
        assert_memory_equal(words[0], words[1], sizeof words[0]);
        sum_over_ranks(own, 0);
    }
}

/* One rank builds it first, and the others find it in the cache. */
static yoke_program *build(const thread_rank *own, yoke_queue **alone) {
    yoke_program *program = NULL;
    assert_ok(yoke_queue_create(own->runtime, "host", NULL, alone));
    assert_ok(yoke_program_create(own->runtime, source, NULL, &program));
    if (own->rank == 0)
        seeded(*alone, program);
    sum_over_ranks(own, 0);
    return program;
}

static uint64_t items_run(const thread_rank *own) {
    uint64_t items = 0;
    assert_ok(yoke_queue_wait(own->queue));
    assert_ok(yoke_counter_read(own->runtime, NULL, YOKE_COUNTER_ITEMS, &items));
    return items;
}

static void show_each(thread_rank *own) {
    yoke_queue *queue = NULL;
    yoke_program *program = build(own, &queue);
    for (const exhibit *shown = gallery; shown < gallery + EXHIBITS; shown++) {
        const fields job = seeded(own->queue, program);
        const fields alone = own->rank ? job : seeded(queue, program);
        const uint64_t before = items_run(own);
        own->warnings = 0;
        for (size_t step = 0; step < STEPS; step++) {
            own->bytes_received = 0;
            show(&job, shown, !(step % 2));
            if (own->rank == 0)
                show(&alone, shown, !(step % 2));
        }
        const size_t bytes = sum_over_ranks(own, own->bytes_received);
        if ((own->warnings == 0) != shown->splits ||
            (shown->halo_rows && bytes > shown->halo_rows * ROW * (size_t)own->ranks))
            fail_msg("%s: %zu warnings, %zu bytes a step", shown->name, own->warnings, bytes);
        /* The first rank has also run them alone. */
        const uint64_t items = items_run(own) - before;
        if (shown->splits && own->rank && items > 5 * STEPS * CELLS / 4 / (size_t)own->ranks)
            fail_msg("%s: rank %d has more than its share", shown->name, own->rank);
        assert_same(own, &job, &alone);
    }
}

static void kernels_are_split_with_thin_halos_or_say_why_not(void **state) {
    (void)state;
    run_ranks(11, YOKE_RUNTIME_REPRODUCIBLE, show_each);
}

/* Each launch writes another part, so the layers of a buffer pile up until they are flattened. */
static void show_at_random(thread_rank *own) {
    yoke_queue *queue = NULL;
    yoke_program *program = build(own, &queue);
    const fields job = seeded(own->queue, program);
    const fields alone = own->rank ? job : seeded(queue, program);
    uint64_t random = (uint64_t)own->ranks;
    for (int step = 0; step < 120; step++) {
        /* The items of the last would race in a range with an offset. */
        const exhibit *shown = &gallery[test_random(&random) % (EXHIBITS - 1)];
        const size_t first = test_random(&random) % NY;
        const size_t rows = 1 + test_random(&random) % (NY - first);
        const size_t to = test_random(&random) % 4 == 0;
        const yoke_range range =
            shown->flat_items ? yoke_with_offset(yoke_range1(rows * NX - 3), first * NX, 0, 0)
                              : yoke_with_offset(yoke_range2(NX - 1, rows), 0, first, 0);
        launch(&job, shown->name, range, to);
        if (own->rank == 0)
            launch(&alone, shown->name, range, to);
    }
    assert_same(own, &job, &alone);
}

static void any_sequence_of_parts_gives_what_one_device_gives(void **state) {
    (void)state;
    run_ranks(17, 0, show_at_random);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_are_split_with_thin_halos_or_say_why_not),
        cmocka_unit_test(any_sequence_of_parts_gives_what_one_device_gives)};
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* Its failures cannot jump out of another thread. */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
