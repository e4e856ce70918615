/* The report's charts, as inline SVG and a shaded table. */
#include "cli/bench/html.h"
#include "cli/bench/plot.h"
#include "core/device/target_text.h"

#include <math.h>
#include <string.h>

static bool is_size_point(const bench_result *result, const char *device) {
    return result->status == BENCH_OK && result->size &&
           strcmp(result->benchmark, "triad_by_size") == 0 &&
           (!device || strcmp(result->device, device) == 0);
}

static void write_size_series(const plot *in, const json_t *document, const char *device) {
    fputs("<polyline class=\"series\" points=\"", in->out);
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        if (is_size_point(&result, device))
            fprintf(in->out, "%.1f,%.1f ", plot_x(in, (double)result.size),
                    plot_y(in, result.figure.median));
    }
    fputs("\"/>\n", in->out);
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        char size[YK_SIZE_TEXT_SIZE];
        if (!is_size_point(&result, device))
            continue;
        plot_spread(in, (double)result.size, result.figure.median, result.figure);
        plot_dot(in, (double)result.size, result.figure.median, device,
                 yk_size_text(result.size, size));
    }
}

void bench_chart_sizes(FILE *out, const json_t *document) {
    plot chart = {out, plot_empty_axis(4, "Size of each array"), plot_empty_axis(10, "GB/s")};
    chart.x.in_bytes = true;
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        if (is_size_point(&result, NULL)) {
            plot_include(&chart.x, (double)result.size);
            plot_include(&chart.y, result.figure.median);
        }
    }
    if (chart.y.high == 0)
        return;
    plot_begin(&chart, "Bandwidth by size",
               "Triad; bars are spreads. Launches limit small arrays, and caches help.");
    for (size_t i = 0; i < bench_device_count(document); i++) {
        write_size_series(&chart, document, plot_begin_device(&chart, document, i));
        fputs("</g>\n", out);
    }
    plot_end(&chart, document);
}

static const json_t *timeline_of(const bench_index *index, size_t device) {
    const char *id = bench_device_id(index->document, device);
    return json_object_get(bench_index_find(index, id, "burn_in", NULL).burn, "timeline");
}

static double value_at(const json_t *timeline, size_t point, const char *key) {
    return json_number_value(json_object_get(json_array_get(timeline, point), key));
}

static void chart_timeline(FILE *out, const bench_index *index, const char *key, const char *title,
                           const char *unit) {
    plot chart = {out, plot_empty_axis(0, "Seconds"), plot_empty_axis(0, unit)};
    for (size_t device = 0; device < bench_device_count(index->document); device++) {
        const json_t *timeline = timeline_of(index, device);
        for (size_t i = 0; i < json_array_size(timeline); i++) {
            if (value_at(timeline, i, key) > 0) {
                /* The last round ends a little after the set time. */
                plot_include(&chart.x, 0.95 * value_at(timeline, i, "seconds"));
                plot_include(&chart.y, value_at(timeline, i, key));
            }
        }
    }
    if (chart.y.high == 0)
        return;
    plot_begin(&chart, title, "");
    for (size_t device = 0; device < bench_device_count(index->document); device++) {
        const json_t *timeline = timeline_of(index, device);
        plot_begin_device(&chart, index->document, device);
        fputs("<polyline class=\"series\" points=\"", out);
        for (size_t i = 0; i < json_array_size(timeline); i++)
            if (value_at(timeline, i, key) > 0)
                fprintf(out, "%.1f,%.1f ", plot_x(&chart, value_at(timeline, i, "seconds")),
                        plot_y(&chart, value_at(timeline, i, key)));
        fputs("\"/></g>\n", out);
    }
    plot_end(&chart, index->document);
}

void bench_chart_burn_in(FILE *out, const bench_index *index) {
    chart_timeline(out, index, "gflops", "Burn-in: arithmetic", "GFLOP/s");
    chart_timeline(out, index, "gb_per_second", "Burn-in: memory", "GB/s");
    chart_timeline(out, index, "clock_mhz", "Burn-in: clock", "MHz");
    chart_timeline(out, index, "celsius", "Burn-in: temperature", "&deg;C");
    chart_timeline(out, index, "watts", "Burn-in: power", "W");
}

void bench_chart_matrix(FILE *out, const bench_index *index) {
    const json_t *document = index->document;
    if (!bench_has_matrix(document))
        return;
    double fastest = 0;
    for (size_t i = 0; i < bench_result_count(document); i++)
        if (bench_result_at(document, i).peer)
            fastest = fmax(fastest, bench_result_at(document, i).figure.median);
    fputs("<h2>Transfer matrix</h2>\n<p class=\"note\">GB/s from the row's device to the column's."
          "</p>\n<div class=\"wide\"><table class=\"matrix\"><thead><tr><th>",
          out);
    for (size_t to = 0; to < bench_device_count(document); to++) {
        fputs("<th>", out);
        bench_html_text(out, bench_device_id(document, to));
    }
    fputs("</thead>", out);
    for (size_t from = 0; from < bench_device_count(document); from++) {
        fputs("\n<tr><th>", out);
        bench_html_text(out, bench_device_id(document, from));
        for (size_t to = 0; to < bench_device_count(document); to++) {
            char number[32];
            const double speed = bench_index_transfer(index, from, to);
            fprintf(out, "<td style=\"background: rgba(42, 120, 214, %.2f)\">%s",
                    speed > 0 ? 0.08 + 0.52 * speed / fastest : 0,
                    speed > 0 ? bench_number(speed, number) : "-");
        }
    }
    fputs("</table></div>\n", out);
}
