/* One page with no script, and nothing to fetch. */
#include "cli/bench/html.h"

#include "cli/bench/outliers.h"
#include "core/base/error.h"

#include <string.h>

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
    if (json_array_size(outliers))
        fputs("<h2 class=\"bad\">Needs attention</h2>\n", out);
    for (size_t i = 0; i < json_array_size(outliers); i++) {
        const json_t *findings = json_object_get(json_array_get(outliers, i), "findings");
        fprintf(out, "<details%s>", json_array_size(findings) <= 5 ? " open" : "");
        write_between(out, "<summary>", bench_text(json_array_get(outliers, i), "label"), "");
        fprintf(out, ": %zu slow or failed</summary><ul>\n", json_array_size(findings));
        for (size_t j = 0; j < json_array_size(findings); j++) {
            char text[2 * BENCH_LABEL_SIZE];
            write_between(out, "<li>", bench_finding_text(json_array_get(findings, j), text),
                          "</li>\n");
        }
        fputs("</ul></details>\n", out);
    }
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

static bool needs_attention(const json_t *document, const bench_result *result) {
    const json_t *outliers = json_object_get(document, "outliers");
    for (size_t i = 0; i < json_array_size(outliers); i++) {
        if (strcmp(bench_text(json_array_get(outliers, i), "device"), result->device) != 0)
            continue;
        const json_t *findings = json_object_get(json_array_get(outliers, i), "findings");
        for (size_t j = 0; j < json_array_size(findings); j++)
            if (strcmp(bench_text(json_array_get(findings, j), "benchmark"), result->benchmark) ==
                0)
                return true;
    }
    return false;
}

static void write_figure(FILE *out, const json_t *document, const bench_result *result) {
    char text[BENCH_LABEL_SIZE];
    fprintf(out, "<td class=\"number%s\"", needs_attention(document, result) ? " bad" : "");
    write_between(out, " title=\"",
                  result->status == BENCH_OK ? bench_result_label(result, text) : result->message,
                  "\">");
    if (result->status == BENCH_OK)
        fprintf(out, "%s <small>(%.1f%%)</small>", bench_number(result->median, text),
                100 * result->spread / result->median);
    else
        fputs(bench_status_name(result->status), out);
}

/* Those that have no chart of their own. */
static bool is_tabled(const bench_result *result) {
    return !result->peer && strcmp(result->benchmark, "triad_by_size") != 0 &&
           strcmp(result->device, BENCH_ALL_DEVICES) != 0;
}

/* The first result of this benchmark on the device, or on any if that is NULL. */
static size_t find_result(const json_t *document, const char *benchmark, const char *device) {
    const json_t *results = json_object_get(document, "results");
    size_t i = 0;
    while (i < json_array_size(results) &&
           (strcmp(bench_text(json_array_get(results, i), "benchmark"), benchmark) != 0 ||
            (device && strcmp(bench_text(json_array_get(results, i), "device"), device) != 0)))
        i++;
    return i;
}

static void write_row(FILE *out, const json_t *document, const bench_result *first) {
    const json_t *devices = json_object_get(document, "devices");
    write_between(out, "<tr><td>", first->benchmark, "");
    write_between(out, "<th>", first->unit, "");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const size_t index =
            find_result(document, first->benchmark, bench_text(json_array_get(devices, i), "id"));
        if (index == bench_result_count(document)) {
            fputs("<td>", out);
            continue;
        }
        const bench_result result = bench_result_at(document, index);
        write_figure(out, document, &result);
    }
    fputc('\n', out);
}

static void write_results(FILE *out, const json_t *document) {
    const json_t *devices = json_object_get(document, "devices");
    fputs("<h2>Each device</h2>\n<p class=\"note\">Medians of verified runs, with the spread "
          "between their quartiles. Higher is better, except for times.</p>\n"
          "<div class=\"wide\"><table><thead><tr><th>Benchmark<th>Unit",
          out);
    for (size_t i = 0; i < json_array_size(devices); i++)
        write_between(out, "<th class=\"number\">", bench_text(json_array_get(devices, i), "id"),
                      "");
    fputs("</thead>\n", out);
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        if (is_tabled(&result) && find_result(document, result.benchmark, NULL) == i)
            write_row(out, document, &result);
    }
    fputs("</table></div>\n", out);
}

static void write_together(FILE *out, const json_t *document) {
    bool started = false;
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        if (strcmp(result.device, BENCH_ALL_DEVICES) != 0)
            continue;
        fputs(started ? "" : "<h2>All devices together</h2>\n<table>\n", out);
        started = true;
        write_between(out, "<tr><td>", result.benchmark, "");
        write_between(out, "<th>", result.unit, "");
        write_figure(out, document, &result);
    }
    fputs(started ? "</table>\n" : "", out);
}

void bench_write_html(FILE *out, const json_t *document) {
    write_head(out, document);
    write_outliers(out, json_object_get(document, "outliers"));
    write_devices(out, json_object_get(document, "devices"));
    fputs("<div class=\"charts\">\n", out);
    bench_chart_sizes(out, document);
    bench_chart_roofline(out, document);
    fputs("</div>\n", out);
    write_results(out, document);
    bench_chart_matrix(out, document);
    write_together(out, document);
    fputs("</html>\n", out);
}
