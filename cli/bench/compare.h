/* yoke bench compare. Each fails if it finds something slower, failed, missing or inconclusive. */
#ifndef CLI_BENCH_COMPARE_H
#define CLI_BENCH_COMPARE_H

#include "cli/cli.h"

cli_exit bench_compare_two(const char *before, const char *after, double tolerance, bool as_json);
cli_exit bench_compare_many(char *const *paths, size_t count, double tolerance, bool as_json);

#endif
