/* A job's report as text. */
#include "cli/mpi/bench/report.h"

#include "core/base/error.h"

#include <string.h>

enum { MOST_FINDINGS_SHOWN = 40 };

static void print_row(const json_t *row) {
    static const char *const figures[] = {"slowest", "median", "fastest"};
    char text[BENCH_LABEL_SIZE];
    cli_print_text(bench_text(row, "scope"), 14);
    cli_print_text(job_test_label(row, text), 30);
    if (job_integer(row, "count") == 0) {
        fputs("no result: ", stdout);
        cli_print_text(bench_text(row, "message"), 0);
    } else {
        printf("%6lld", job_integer(row, "count"));
        for (size_t i = 0; i < YK_COUNT(figures); i++)
            printf("%10s", bench_number(json_number_value(json_object_get(row, figures[i])), text));
        printf(" %s", bench_text(row, "unit"));
    }
    putchar('\n');
}

static void print_findings(const json_t *findings, const char *state, const char *title) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (strcmp(bench_text(finding, "state"), state) != 0 || ++count > MOST_FINDINGS_SHOWN)
            continue;
        printf("%s: ", title);
        cli_print_text(bench_text(finding, "label"), 0);
        fputs("\n  ", stdout);
        cli_print_text(bench_text(finding, "evidence"), 0);
        putchar('\n');
    }
    if (count > MOST_FINDINGS_SHOWN)
        printf("%s: %zu more, which the JSON lists\n", title, count - MOST_FINDINGS_SHOWN);
}

void job_print(const json_t *document) {
    const json_t *ranks = json_object_get(document, "ranks");
    const json_t *summary = json_object_get(document, "summary");
    const json_t *findings = json_object_get(document, "findings");
    json_int_t nodes = 0;
    for (size_t i = 0; i < json_array_size(ranks); i++)
        nodes = YK_MAX(nodes, job_integer(json_array_get(ranks, i), "node") + 1);
    printf("Yoke %s, %zu rank%s on %lld node%s\n\n", bench_text(document, "yoke_version"),
           json_array_size(ranks), json_array_size(ranks) == 1 ? "" : "s", nodes,
           nodes == 1 ? "" : "s");
    printf("%-14s%-30s%6s%10s%10s%10s\n", "SCOPE", "TEST", "COUNT", "SLOWEST", "MEDIAN", "FASTEST");
    for (size_t i = 0; i < json_array_size(summary); i++)
        print_row(json_array_get(summary, i));
    putchar('\n');
    print_findings(findings, "failed", "FAILED");
    print_findings(findings, "slow", "Slow");
    print_findings(findings, "inconclusive", "Inconclusive");
    printf("Verdict: %s\n", bench_text(document, "verdict"));
}
