/* Running the chosen benchmarks on the chosen devices. */
#ifndef CLI_BENCH_RUN_H
#define CLI_BENCH_RUN_H

#include "cli/bench/suite.h"

#include <jansson.h>

typedef struct bench_plan {
    const char *selector;
    uint64_t chosen;   /* The bit 1 << i for each of bench_cases. */
    size_t array_size; /* 0 chooses for each device. */
    bench_timing timing;
    double burn_in_seconds;
} bench_plan;

/* Gives the document of results.h. A benchmark that fails is a result, not an error. */
yoke_status bench_run(yoke_runtime *runtime, const bench_plan *plan, json_t **document);

#endif
