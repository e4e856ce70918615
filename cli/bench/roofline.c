/* The roofline: what each device can reach, and where the applications are under that. */
#include "cli/bench/html.h"
#include "cli/bench/plot.h"
#include "core/base/error.h"

#include <math.h>
#include <string.h>

/* As kernels.cl has them. A cell is read and written once; so is a body, of 16 bytes. */
enum { FLOP_PER_CELL = 7, FLOP_PER_PAIR = 19, BODY_SIZE = 16 };

static const char *const precisions[] = {"fp32", "fp64"};
static const char *const applications[] = {"heat", "nbody"};

/* Where a roof bends, or where an application is. `gflops` is 0 if the run lacks it. */
typedef struct place {
    double flop_per_byte, gflops;
    bench_figure figure;
} place;

static place ridge_of(const bench_index *index, const char *device, const char *precision) {
    const double bandwidth = bench_index_find(index, device, "triad", NULL).figure.median;
    const double peak = bench_index_find(index, device, precision, NULL).figure.median;
    return bandwidth > 0 ? (place){.flop_per_byte = peak / bandwidth, .gflops = peak} : (place){0};
}

static place place_of(const bench_index *index, const char *device, const char *application) {
    const bench_result result = bench_index_find(index, device, application, NULL);
    if (!result.size)
        return (place){0};
    if (strcmp(application, "nbody") == 0) {
        const double bodies = (double)result.size / BODY_SIZE;
        return (place){FLOP_PER_PAIR * bodies / (2 * BODY_SIZE),
                       FLOP_PER_PAIR * result.figure.median, result.figure};
    }
    const bool wide = json_is_true(json_object_get(bench_device(index->document, device), "fp64"));
    const double cell_size = wide ? sizeof(double) : sizeof(float);
    return (place){FLOP_PER_CELL / (2 * cell_size), FLOP_PER_CELL * result.figure.median,
                   result.figure};
}

static void include(plot *chart, place at) {
    if (at.gflops <= 0)
        return;
    plot_include(&chart->x, fmin(at.flop_per_byte / 2, 0.1));
    plot_include(&chart->x, at.flop_per_byte * 2);
    plot_include(&chart->y, at.gflops * 1.1);
    plot_include(&chart->y, at.gflops / 2);
}

/* The slope starts where it enters the chart, at its left edge or its bottom. */
static void write_roof(const plot *in, place ridge, const char *device, size_t precision) {
    if (ridge.gflops <= 0)
        return;
    const double bandwidth = ridge.gflops / ridge.flop_per_byte;
    const double start = fmax(in->x.low, in->y.low / bandwidth);
    fprintf(in->out, "<path class=\"series%s\" d=\"M%.1f %.1fL%.1f %.1fH%.1f\"><title>",
            precision ? " dashed" : "", plot_x(in, start), plot_y(in, start * bandwidth),
            plot_x(in, ridge.flop_per_byte), plot_y(in, ridge.gflops), plot_x(in, in->x.high));
    bench_html_text(in->out, device);
    fprintf(in->out, ", %s</title></path>\n", precisions[precision]);
}

/* One name, under the lowest of the devices' dots. */
static void write_name(const plot *in, const bench_index *index, const char *application) {
    place lowest = {0};
    for (size_t i = 0; i < bench_device_count(index->document); i++) {
        const place at = place_of(index, bench_device_id(index->document, i), application);
        if (at.gflops > 0 && (lowest.gflops == 0 || at.gflops < lowest.gflops))
            lowest = at;
    }
    if (lowest.gflops > 0)
        fprintf(in->out, "<text class=\"name\" x=\"%.1f\" y=\"%.1f\">%s</text>\n",
                plot_x(in, lowest.flop_per_byte) - 4, plot_y(in, lowest.gflops) + 18, application);
}

static void write_device(const plot *in, const bench_index *index, size_t number) {
    const char *device = plot_begin_device(in, index->document, number);
    for (size_t i = 0; i < YK_COUNT(precisions); i++)
        write_roof(in, ridge_of(index, device, precisions[i]), device, i);
    for (size_t i = 0; i < YK_COUNT(applications); i++) {
        const place at = place_of(index, device, applications[i]);
        if (at.gflops <= 0)
            continue;
        plot_spread(in, at.flop_per_byte, at.gflops, at.figure);
        plot_dot(in, at.flop_per_byte, at.gflops, device, applications[i]);
    }
    fputs("</g>\n", in->out);
}

void bench_chart_roofline(FILE *out, const bench_index *index) {
    const json_t *document = index->document;
    plot chart = {out, plot_empty_axis(10, "FLOP per byte"), plot_empty_axis(10, "GFLOP/s")};
    for (size_t i = 0; i < bench_device_count(document); i++)
        for (size_t j = 0; j < YK_COUNT(precisions); j++)
            include(&chart, ridge_of(index, bench_device_id(document, i), precisions[j]));
    if (chart.y.high == 0)
        return;
    for (size_t i = 0; i < bench_device_count(document); i++)
        for (size_t j = 0; j < YK_COUNT(applications); j++)
            include(&chart, place_of(index, bench_device_id(document, i), applications[j]));
    plot_begin(&chart, "Roofline",
               "Measured limits (fp32 solid, fp64 dashed) and the applications.");
    for (size_t i = 0; i < bench_device_count(document); i++)
        write_device(&chart, index, i);
    for (size_t i = 0; i < YK_COUNT(applications); i++)
        write_name(&chart, index, applications[i]);
    plot_end(&chart, document);
}
