/* What a run comes to, in a word and a sentence. */
#ifndef CLI_BENCH_VERDICT_H
#define CLI_BENCH_VERDICT_H

#include "cli/bench/results.h"

/* Sets the document's "outliers" and "verdict". */
yoke_status bench_add_verdict(json_t *document, double tolerance);

#endif
