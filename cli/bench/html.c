/* One page with no script, and nothing to fetch. */
#include "cli/bench/html.h"

#include "cli/bench/burn.h"
#include "cli/bench/outliers.h"
#include "core/base/error.h"

#include <math.h>
#include <string.h>

/* A box plot in the table: its width, and how far from the median its ends are. */
enum { BOX_WIDTH = 64, BOX_REACH_PERCENT = 25 };

typedef struct page {
    FILE *out;
    const json_t *document;
    bench_index by_device;
    bench_index by_name;
    bool *faulty; /* For each result: a finding names it. */
} page;

static const char style[] = {
#include "report.css.inc"
};

void bench_html_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

static void write_between(FILE *out, const char *before, const char *text, const char *after) {
    fputs(before, out);
    bench_html_text(out, text);
    fputs(after, out);
}

static void write_field(FILE *out, const char *before, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value))
        fprintf(out, "%s%lld", before, (long long)json_integer_value(value));
    else if (json_is_string(value))
        write_between(out, before, json_string_value(value), "");
}

static void write_head(FILE *out, const json_t *document) {
    const json_t *binding = json_object_get(document, "binding");
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          out);
    write_between(out, "<title>Yoke benchmarks: ", bench_text(document, "host"), "</title>\n");
    fprintf(out, "<style>\n%s</style>\n", style);
    write_between(out, "<h1>Benchmarks of ", bench_text(document, "host"), "</h1>\n");
    fputs("<p class=\"note\">", out);
    write_field(out, "Yoke ", document, "yoke_version");
    write_field(out, ", ", document, "date");
    write_field(out, ", rank ", binding, "rank");
    write_field(out, ", CPUs ", binding, "cpus");
    write_field(out, ", NUMA nodes ", binding, "numa_nodes");
    fputs("</p>\n", out);
}

static void write_outliers(FILE *out, const json_t *outliers) {
    for (size_t i = 0; i < json_array_size(outliers); i++) {
        const json_t *findings = json_object_get(json_array_get(outliers, i), "findings");
        fprintf(out, "<details%s>", json_array_size(findings) <= 5 ? " open" : "");
        write_between(out, "<summary>", bench_text(json_array_get(outliers, i), "label"), "");
        fprintf(out, ": %zu finding%s</summary><ul>\n", json_array_size(findings),
                json_array_size(findings) == 1 ? "" : "s");
        for (size_t j = 0; j < json_array_size(findings); j++) {
            char text[2 * BENCH_LABEL_SIZE];
            write_between(out, "<li>", bench_finding_text(json_array_get(findings, j), text),
                          "</li>\n");
        }
        fputs("</ul></details>\n", out);
    }
}

static void write_verdict(FILE *out, const json_t *document) {
    const json_t *verdict = json_object_get(document, "verdict");
    write_between(out, "<section class=\"verdict ", bench_text(verdict, "status"), "\">");
    write_between(out, "<h2>Verdict: ", bench_text(verdict, "status"), "</h2>\n");
    write_between(out, "<p>", bench_text(verdict, "summary"), "</p>\n");
    write_outliers(out, json_object_get(document, "outliers"));
    fputs("</section>\n", out);
}

static void write_devices(FILE *out, const json_t *devices) {
    static const char *const keys[] = {"name", "pci_address", "numa_node", "driver",
                                       "driver_version"};
    fputs("<h2>Devices</h2>\n<div class=\"wide\"><table><thead><tr><th>Device<th>Name"
          "<th>PCI address<th>NUMA node<th>Driver<th>Version</thead>\n",
          out);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        fprintf(out, "<tr><td><span class=\"swatch c%zu\"></span>", i % BENCH_COLOURS);
        write_field(out, "", json_array_get(devices, i), "id");
        for (size_t column = 0; column < YK_COUNT(keys); column++) {
            fputs("<td>", out);
            write_field(out, "", json_array_get(devices, i), keys[column]);
        }
        fputc('\n', out);
    }
    fputs("</table></div>\n", out);
}

static void mark_findings(const page *report) {
    const json_t *outliers = json_object_get(report->document, "outliers");
    for (size_t i = 0; i < json_array_size(outliers); i++) {
        const json_t *findings = json_object_get(json_array_get(outliers, i), "findings");
        for (size_t j = 0; j < json_array_size(findings); j++) {
            const json_t *finding = json_array_get(findings, j);
            const bench_result named = {.device = bench_text(json_array_get(outliers, i), "device"),
                                        .benchmark = bench_text(finding, "benchmark")};
            const size_t place = bench_index_place(&report->by_device, &named);
            if (place != BENCH_NOWHERE && !json_is_true(json_object_get(finding, "inconclusive")))
                report->faulty[place] = true;
        }
    }
}

static void write_box_plot(FILE *out, const bench_result *result) {
    const size_t count = YK_MIN(json_array_size(result->samples), BENCH_MAX_REPEATS);
    double places[BENCH_MAX_REPEATS];
    for (size_t i = 0; i < count; i++) {
        const double sample = json_number_value(json_array_get(result->samples, i));
        const double offset = (sample / result->figure.median - 1) * 100 / BOX_REACH_PERCENT;
        places[i] = BOX_WIDTH * (1 + fmax(-1, fmin(offset, 1))) / 2;
    }
    if (!count)
        return;
    bench_sort(places, count);
    fprintf(out,
            "<svg class=\"box\" viewBox=\"0 0 %d 12\"><path class=\"scale\" d=\"M0 6H%d\"/>"
            "<path d=\"M%.1f 6H%.1fM%d 0V12\"/><path class=\"middle\" d=\"M%.1f 6H%.1f\"/></svg>",
            BOX_WIDTH, BOX_WIDTH, places[0], places[count - 1], BOX_WIDTH / 2,
            bench_quantile(places, count, 0.25), bench_quantile(places, count, 0.75));
}

static void write_figure(const page *report, size_t place) {
    FILE *out = report->out;
    const bench_result result = bench_result_at(report->document, place);
    const double tolerance = json_number_value(
        json_object_get(json_object_get(report->document, "verdict"), "tolerance"));
    const bool ok = result.status == BENCH_OK;
    const bool noisy = ok && bench_margin(result.figure) > tolerance;
    char text[BENCH_LABEL_SIZE];
    fprintf(out, "<td class=\"number%s\"", report->faulty[place] ? " bad" : noisy ? " noisy" : "");
    write_between(out, " title=\"", ok ? bench_result_label(&result, text) : result.message, "\">");
    if (!ok) {
        fputs(bench_status_name(result.status), out);
        return;
    }
    fputs(bench_number(result.figure.median, text), out);
    write_box_plot(out, &result);
    fprintf(out, "<small class=\"percent\">%.1f%%</small>",
            100 * result.figure.spread / result.figure.median);
    if (result.peak > 0)
        fprintf(out, "<br><small>%.0f%% of the peak of %s</small>",
                100 * result.figure.median / result.peak, bench_number(result.peak, text));
}

/* Those that have no chart of their own. */
static bool is_tabled(const bench_result *result) {
    return !result->peer && strcmp(result->benchmark, "triad_by_size") != 0 &&
           strcmp(result->device, BENCH_ALL_DEVICES) != 0;
}

static void write_row(const page *report, bench_result result) {
    write_between(report->out, "<tr><td>", result.benchmark, "");
    write_between(report->out, "<th>", result.unit, "");
    for (size_t i = 0; i < bench_device_count(report->document); i++) {
        result.device = bench_device_id(report->document, i);
        const size_t place = bench_index_place(&report->by_device, &result);
        if (place == BENCH_NOWHERE)
            fputs("<td>", report->out);
        else
            write_figure(report, place);
    }
    fputc('\n', report->out);
}

static void write_results(const page *report) {
    FILE *out = report->out;
    fprintf(out,
            "<h2>Each device</h2>\n<p class=\"note\">Medians of verified runs; higher is better, "
            "except for times. Beside each are its samples, within %d%% either way, and their "
            "spread: the box between the quartiles. <span class=\"noisy\">Noisy</span> and "
            "<span class=\"bad\">slow or failed</span> results are coloured.</p>\n"
            "<div class=\"wide\"><table><thead><tr><th>Benchmark<th>Unit",
            BOX_REACH_PERCENT);
    for (size_t i = 0; i < bench_device_count(report->document); i++)
        write_between(out, "<th class=\"number\">", bench_device_id(report->document, i), "");
    fputs("</thead>\n", out);
    for (size_t i = 0; i < bench_result_count(report->document); i++) {
        const bench_result result = bench_result_at(report->document, i);
        if (is_tabled(&result) && bench_index_place(&report->by_name, &result) == i)
            write_row(report, result);
    }
    fputs("</table></div>\n", out);
}

static void write_together(const page *report) {
    bool started = false;
    for (size_t i = 0; i < bench_result_count(report->document); i++) {
        const bench_result result = bench_result_at(report->document, i);
        if (strcmp(result.device, BENCH_ALL_DEVICES) != 0)
            continue;
        fputs(started ? "" : "<h2>All devices together</h2>\n<table>\n", report->out);
        started = true;
        write_between(report->out, "<tr><td>", result.benchmark, "");
        write_between(report->out, "<th>", result.unit, "");
        write_figure(report, i);
    }
    fputs(started ? "</table>\n" : "", report->out);
}

static void write_burn_in(const page *report) {
    bool started = false;
    for (size_t i = 0; i < bench_result_count(report->document); i++) {
        const bench_result result = bench_result_at(report->document, i);
        char text[BENCH_LABEL_SIZE];
        if (!result.burn)
            continue;
        fputs(started ? "" : "<h2>Burn-in</h2>\n<table>\n", report->out);
        started = true;
        write_between(report->out, "<tr><th>", result.device, "");
        write_between(report->out, result.status == BENCH_OK ? "<td>" : "<td class=\"bad\">",
                      result.status == BENCH_OK ? "passed" : result.message, "");
        write_between(report->out, "<td>", bench_burn_text(result.burn, text), "\n");
    }
    if (!started)
        return;
    fputs("</table>\n<div class=\"charts three\">\n", report->out);
    bench_chart_burn_in(report->out, &report->by_device);
    fputs("</div>\n", report->out);
}

static void write_page(const page *report) {
    FILE *out = report->out;
    mark_findings(report);
    write_head(out, report->document);
    write_verdict(out, report->document);
    write_devices(out, json_object_get(report->document, "devices"));
    fputs("<div class=\"charts\">\n", out);
    bench_chart_sizes(out, report->document);
    bench_chart_roofline(out, &report->by_device);
    fputs("</div>\n", out);
    write_results(report);
    bench_chart_matrix(out, &report->by_device);
    write_together(report);
    write_burn_in(report);
    fputs("</html>\n", out);
}

yoke_status bench_write_html(FILE *out, const json_t *document) {
    page report = {out, document, .faulty = calloc(bench_result_count(document) + 1, sizeof(bool))};
    yoke_status status = report.faulty ? YOKE_SUCCESS : yk_out_of_memory();
    if (!status)
        status = bench_index_build(document, BENCH_BY_DEVICE, &report.by_device);
    if (!status)
        status = bench_index_build(document, BENCH_BY_NAME, &report.by_name);
    if (!status)
        write_page(&report);
    bench_index_clear(&report.by_device);
    bench_index_clear(&report.by_name);
    free(report.faulty);
    return status;
}
