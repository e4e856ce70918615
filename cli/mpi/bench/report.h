/* From a job's results to the names of what is slow. It calls no MPI. docs/bench.md describes the
 * document. */
#ifndef CLI_MPI_BENCH_REPORT_H
#define CLI_MPI_BENCH_REPORT_H

#include "cli/bench/results.h"

/* Adds "summary", "findings" and "verdict" to a document that has "ranks" and "results". */
yoke_status job_judge(json_t *document, double tolerance);

void job_print(const json_t *document);

/* For those two. A number that is missing is -1. */
json_int_t job_integer(const json_t *object, const char *key);
const json_t *job_rank(const json_t *document, const json_t *result, const char *key);
bench_figure job_figure(const json_t *result);

/* "bandwidth, staged, 16 MiB". */
const char *job_test_label(const json_t *result, char text[BENCH_LABEL_SIZE]);

/* Gives the findings of one test's results, which have their "usual" and "judgement". */
json_t *job_find_causes(const json_t *document, const json_t *results);

#endif
