/* Finding a run's results by name, in constant time. */
#ifndef CLI_BENCH_INDEX_H
#define CLI_BENCH_INDEX_H

#include "cli/bench/results.h"

typedef enum bench_match {
    BENCH_BY_NAME = 0, /* The benchmark and the peer. */
    BENCH_BY_DEVICE = 1,
    BENCH_BY_SIZE = 2 /* And by the unit. */
} bench_match;

typedef struct bench_index {
    const json_t *document;
    unsigned match; /* bench_match bits. */
    json_t *places; /* For each key, the place of the first result that has it. */
} bench_index;

/* The caller clears the index, also after a failure. */
yoke_status bench_index_build(const json_t *document, unsigned match, bench_index *index);
void bench_index_clear(bench_index *index);

/* The place of the first result that matches, or BENCH_NOWHERE. */
#define BENCH_NOWHERE SIZE_MAX
size_t bench_index_place(const bench_index *index, const bench_result *like);

/* By device. Gives a skipped result with a median of 0 if there is none. `peer` may be NULL. */
bench_result bench_index_find(const bench_index *index, const char *device, const char *benchmark,
                              const char *peer);

/* By device. The median of the transfer between two of "devices"; 0 if there is none. */
double bench_index_transfer(const bench_index *index, size_t from, size_t to);

#endif
