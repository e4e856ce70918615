#include "measure.h"

#include <string.h>

yoke_queue *open_queue(const char *selector) {
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    BENCH_OK(yoke_open(NULL, &runtime));
    if (yoke_queue_create(runtime, selector, NULL, &queue)) {
        printf("there is no device %s\n", selector);
        yoke_close(runtime);
        exit(BENCH_SKIPPED);
    }
    return queue;
}

void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory) {
        fprintf(stderr, "no memory for %zu bytes\n", size);
        exit(1);
    }
    return memory;
}

uint32_t *random_words(size_t count) {
    static uint64_t state = 1;
    uint32_t *words = allocate(count * sizeof *words);
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        words[i] = (uint32_t)(state >> 32);
    }
    return words;
}

yoke_array upload(yoke_queue *queue, yoke_type type, const void *items, size_t count) {
    yoke_buffer *buffer = NULL;
    BENCH_OK(yoke_buffer_create(yoke_queue_runtime(queue), count * yoke_type_size(type), &buffer));
    if (items)
        BENCH_OK(yoke_write(queue, buffer, 0, items, yoke_buffer_size(buffer)));
    return yoke_array_of(buffer, type, count);
}

void verify(yoke_queue *queue, const char *what, yoke_array array, const void *expected) {
    const size_t size = array.count * array.item_size;
    void *items = allocate(size);
    BENCH_OK(yoke_read(queue, array.buffer, 0, items, size));
    if (memcmp(items, expected, size) != 0) {
        fprintf(stderr, "%s: Yoke's result is not its peer's\n", what);
        exit(1);
    }
    free(items);
}

void report(const char *what, const char *peer, size_t count, double *ours, double *theirs,
            int repeats, double target) {
    const double billions = (double)count * 1e-9;
    bench_report(what, peer, "Gitem/s", billions / bench_median(ours, (size_t)repeats),
                 billions / bench_median(theirs, (size_t)repeats), BENCH_AT_LEAST, target);
}

void compare_sorts(yoke_queue *queue, const char *what, size_t count, int repeats, const char *peer,
                   sort_function sort, double target) {
    uint32_t *columns[2] = {random_words(count), random_words(count)};
    yoke_array unsorted[2];
    yoke_array sorted[2];
    for (int i = 0; i < 2; i++) {
        unsorted[i] = upload(queue, YOKE_TYPE_UINT, columns[i], count);
        sorted[i] = upload(queue, YOKE_TYPE_UINT, NULL, count);
    }
    double ours[1 + MOST_REPEATS];
    double theirs[MOST_REPEATS];
    for (int repeat = 0; repeat <= repeats; repeat++) {
        for (int i = 0; i < 2; i++)
            BENCH_OK(yoke_copy(queue, yoke_in_buffer(sorted[i].buffer, 0),
                               yoke_in_buffer(unsorted[i].buffer, 0), count * sizeof(uint32_t),
                               NULL));
        BENCH_OK(yoke_queue_wait(queue));
        const double start = bench_seconds();
        BENCH_OK(yoke_sort_pairs(queue, sorted[0], sorted[1], NULL, NULL));
        BENCH_OK(yoke_queue_wait(queue));
        ours[repeat] = bench_seconds() - start;
    }
    sort(columns[0], columns[1], count, repeats, theirs);
    for (int i = 0; i < 2; i++) {
        verify(queue, what, sorted[i], columns[i]);
        yoke_buffer_release(sorted[i].buffer);
        yoke_buffer_release(unsorted[i].buffer);
        free(columns[i]);
    }
    report(what, peer, count, ours + 1, theirs, repeats, target);
}
