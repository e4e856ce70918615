/* The parts of the HTML report. */
#ifndef CLI_BENCH_HTML_H
#define CLI_BENCH_HTML_H

#include "cli/bench/index.h"

/* report.css has this many classes c0, c1, ... */
enum { BENCH_COLOURS = 8 };

/* Safe between tags and in a quoted attribute. */
void bench_html_text(FILE *out, const char *text);

/* Each writes its sections, or nothing if the run lacks their results. The index is by device. */
void bench_chart_sizes(FILE *out, const json_t *document);
void bench_chart_roofline(FILE *out, const bench_index *index);
void bench_chart_burn_in(FILE *out, const bench_index *index);
void bench_chart_matrix(FILE *out, const bench_index *index);

#endif
