/* What the command lines of `yoke bench` and `yoke-mpi bench` share. */
#ifndef CLI_BENCH_OPTIONS_H
#define CLI_BENCH_OPTIONS_H

#include "cli/bench/suite.h"
#include "cli/cli.h"

/* clang-format off */
#define BENCH_TIMING_OPTIONS                                                                       \
    {"repeats", 0, "N", "The fewest samples of each benchmark; the default is 9."},                \
    {"sample-time", 0, "MS", "About how long a sample takes; the default is 20."},                 \
    {"max-time", 0, "MS", "How long a noisy benchmark goes on taking samples; the default is 2000."}
/* clang-format on */

cli_exit bench_read_timing(const cli_call *call, double tolerance, bench_timing *timing);

/* A runtime in which a launch does what it says, and its warnings go to standard error. */
yoke_status bench_open_runtime(yoke_runtime **runtime);

typedef yoke_status (*bench_writer)(FILE *out, const json_t *document);

yoke_status bench_write_json(FILE *out, const json_t *document);

/* A failure leaves the earlier file as it was. */
yoke_status bench_save(const char *path, const json_t *document, bench_writer writer);

#endif
