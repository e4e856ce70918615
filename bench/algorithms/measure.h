/* Yoke's side of the comparisons. Every result is checked against the peer's. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench/ratio.h"

enum { MOST_REPEATS = 9 };

/* Exits with BENCH_SKIPPED if there is no such device. */
yoke_queue *open_queue(const char *selector);

void *allocate(size_t size);
uint32_t *random_words(size_t count);
yoke_array upload(yoke_queue *queue, yoke_type type, const void *items, size_t count);

/* Exits with status 1 unless the array holds these items. */
void verify(yoke_queue *queue, const char *what, yoke_array array, const void *expected);

/* Reports both times as rates, so that a higher ratio is better. */
void report(const char *what, const char *peer, size_t count, double *ours, double *theirs,
            int repeats, double target);

typedef void (*sort_function)(uint32_t *keys, uint32_t *values, size_t count, int repeats,
                              double *seconds);

void compare_sorts(yoke_queue *queue, const char *what, size_t count, int repeats, const char *peer,
                   sort_function sort, double target);

#endif
