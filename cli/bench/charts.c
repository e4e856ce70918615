/* The report's charts, as inline SVG and a shaded table. */
#include "cli/bench/html.h"
#include "core/base/error.h"
#include "core/device/target_text.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 540, HEIGHT = 340, LEFT = 68, RIGHT = 516, TOP = 12, BOTTOM = 292, MOST_TICKS = 8 };

/* Logarithmic, from one power of `base` to a higher. */
typedef struct axis {
    double low, high;
    double base;
    bool in_bytes;
    const char *title;
} axis;

typedef struct plot {
    FILE *out;
    axis x, y;
} plot;

static axis empty_axis(double base, const char *title) {
    return (axis){.low = INFINITY, .high = 0, .base = base, .title = title};
}

static void include(axis *along, double value) {
    const double power = log(value) / log(along->base);
    along->low = fmin(along->low, pow(along->base, floor(power + 1e-9)));
    along->high = fmax(along->high, pow(along->base, ceil(power - 1e-9)));
    along->high = fmax(along->high, along->low * along->base);
}

static double fraction(const axis *along, double value) {
    return log(value / along->low) / log(along->high / along->low);
}

static double x_of(const plot *in, double value) {
    return LEFT + (RIGHT - LEFT) * fraction(&in->x, value);
}

static double y_of(const plot *in, double value) {
    return BOTTOM - (BOTTOM - TOP) * fraction(&in->y, value);
}

static void write_ticks(const plot *in, const axis *along) {
    const int powers = (int)lround(log(along->high / along->low) / log(along->base));
    for (int power = 0; power <= powers; power += 1 + powers / MOST_TICKS) {
        const double value = along->low * pow(along->base, power);
        char label[YK_SIZE_TEXT_SIZE];
        if (along->in_bytes)
            yk_size_text((uint64_t)value, label);
        else
            snprintf(label, sizeof label, value < 1 ? "%g" : "%.0f", value);
        if (along == &in->x)
            fprintf(in->out,
                    "<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
                    "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                    x_of(in, value), TOP, BOTTOM, x_of(in, value), BOTTOM + 18, label);
        else
            fprintf(in->out,
                    "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                    "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                    LEFT, y_of(in, value), RIGHT, LEFT - 6, y_of(in, value) + 4, label);
    }
}

static void begin_plot(const plot *in, const char *title, const char *note) {
    fprintf(in->out,
            "<section><h2>%s</h2><p class=\"note\">%s</p>\n"
            "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            title, note, WIDTH, HEIGHT, title);
    write_ticks(in, &in->x);
    write_ticks(in, &in->y);
    fprintf(in->out,
            "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n"
            "<text transform=\"translate(12 %d) rotate(-90)\" text-anchor=\"middle\">%s</text>\n",
            (LEFT + RIGHT) / 2, HEIGHT - 6, in->x.title, (TOP + BOTTOM) / 2, in->y.title);
}

static const char *id_at(const json_t *document, size_t index) {
    return bench_text(json_array_get(json_object_get(document, "devices"), index), "id");
}

static size_t device_count(const json_t *document) {
    return json_array_size(json_object_get(document, "devices"));
}

static void end_plot(const plot *in, const json_t *document) {
    fputs("</svg>\n<p>", in->out);
    for (size_t i = 0; i < device_count(document); i++) {
        fprintf(in->out, "<span class=\"key\"><span class=\"swatch c%zu\"></span>",
                i % BENCH_COLOURS);
        bench_html_text(in->out, id_at(document, i));
        fputs("</span>\n", in->out);
    }
    fputs("</p></section>\n", in->out);
}

static void write_dot(const plot *in, double x, double y, const char *device, const char *what) {
    char number[32];
    fprintf(in->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>", x_of(in, x), y_of(in, y));
    bench_html_text(in->out, device);
    fprintf(in->out, ", %s: %s %s</title></circle>\n", what, bench_number(y, number), in->y.title);
}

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
            fprintf(in->out, "%.1f,%.1f ", x_of(in, (double)result.size), y_of(in, result.median));
    }
    fputs("\"/>\n", in->out);
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        char size[YK_SIZE_TEXT_SIZE];
        if (is_size_point(&result, device))
            write_dot(in, (double)result.size, result.median, device,
                      yk_size_text(result.size, size));
    }
}

void bench_chart_sizes(FILE *out, const json_t *document) {
    plot chart = {out, empty_axis(4, "Size of each array"), empty_axis(10, "GB/s")};
    chart.x.in_bytes = true;
    for (size_t i = 0; i < bench_result_count(document); i++) {
        const bench_result result = bench_result_at(document, i);
        if (is_size_point(&result, NULL)) {
            include(&chart.x, (double)result.size);
            include(&chart.y, result.median);
        }
    }
    if (chart.y.high == 0)
        return;
    begin_plot(&chart, "Bandwidth by size",
               "Triad. Launches limit small arrays, and caches help middling ones.");
    for (size_t i = 0; i < device_count(document); i++) {
        fprintf(out, "<g class=\"c%zu\">", i % BENCH_COLOURS);
        write_size_series(&chart, document, id_at(document, i));
        fputs("</g>\n", out);
    }
    end_plot(&chart, document);
}

static void write_roof(const plot *in, const json_t *document, const char *device,
                       const char *precision, const char *style) {
    const double bandwidth = bench_median_of(document, device, "triad");
    const double peak = bench_median_of(document, device, precision);
    if (bandwidth <= 0 || peak <= 0)
        return;
    fprintf(in->out, "<path class=\"series%s\" d=\"M%d %.1fL%.1f %.1fH%d\"/>\n", style, LEFT,
            y_of(in, bandwidth * in->x.low), x_of(in, peak / bandwidth), y_of(in, peak), RIGHT);
    write_dot(in, peak / bandwidth, peak, device, precision);
}

void bench_chart_roofline(FILE *out, const json_t *document) {
    static const char *const precisions[] = {"fp32", "fp64"};
    plot chart = {out, empty_axis(10, "FLOP per byte"), empty_axis(10, "GFLOP/s")};
    double least_bandwidth = INFINITY;
    for (size_t i = 0; i < device_count(document) * YK_COUNT(precisions); i++) {
        const char *device = id_at(document, i / 2);
        const double bandwidth = bench_median_of(document, device, "triad");
        const double peak = bench_median_of(document, device, precisions[i % 2]);
        if (bandwidth <= 0 || peak <= 0)
            continue;
        include(&chart.x, fmin(peak / bandwidth / 2, 0.1));
        include(&chart.x, peak / bandwidth * 2);
        include(&chart.y, peak);
        least_bandwidth = fmin(least_bandwidth, bandwidth);
    }
    if (chart.y.high == 0)
        return;
    include(&chart.y, least_bandwidth * chart.x.low);
    begin_plot(&chart, "Roofline", "The most that a kernel can reach: fp32 solid, fp64 dashed.");
    for (size_t i = 0; i < device_count(document); i++) {
        fprintf(out, "<g class=\"c%zu\">", i % BENCH_COLOURS);
        write_roof(&chart, document, id_at(document, i), "fp32", "");
        write_roof(&chart, document, id_at(document, i), "fp64", " dashed");
        fputs("</g>\n", out);
    }
    end_plot(&chart, document);
}

void bench_chart_matrix(FILE *out, const json_t *document) {
    if (!bench_has_matrix(document))
        return;
    double fastest = 0;
    for (size_t i = 0; i < bench_result_count(document); i++)
        if (bench_result_at(document, i).peer)
            fastest = fmax(fastest, bench_result_at(document, i).median);
    fputs("<h2>Transfer matrix</h2>\n<p class=\"note\">GB/s from the row's device to the column's."
          "</p>\n<div class=\"wide\"><table class=\"matrix\"><thead><tr><th>",
          out);
    for (size_t to = 0; to < device_count(document); to++) {
        fputs("<th>", out);
        bench_html_text(out, id_at(document, to));
    }
    fputs("</thead>", out);
    for (size_t from = 0; from < device_count(document); from++) {
        fputs("\n<tr><th>", out);
        bench_html_text(out, id_at(document, from));
        for (size_t to = 0; to < device_count(document); to++) {
            char number[32];
            const double speed = bench_matrix_at(document, from, to);
            fprintf(out, "<td style=\"background: rgba(42, 120, 214, %.2f)\">%s",
                    speed > 0 ? 0.08 + 0.52 * speed / fastest : 0,
                    speed > 0 ? bench_number(speed, number) : "-");
        }
    }
    fputs("</table></div>\n", out);
}
