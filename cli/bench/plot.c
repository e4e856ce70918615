#include "cli/bench/plot.h"

#include "cli/bench/html.h"
#include "core/device/target_text.h"

#include <math.h>

enum { WIDTH = 540, HEIGHT = 340, LEFT = 80, RIGHT = 516, TOP = 12, BOTTOM = 292 };
enum { MOST_TICKS = 8, LINEAR_TICKS = 5 };

plot_axis plot_empty_axis(double base, const char *title) {
    return (plot_axis){.low = base > 0 ? INFINITY : 0, .base = base, .title = title};
}

/* Five ticks, each a round number. */
static double round_end(double value) {
    static const double ends[] = {1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10};
    const double scale = pow(10, floor(log10(value)));
    const double *end = ends;
    while (*end < 10 && *end * scale < value)
        end++;
    return *end * scale;
}

void plot_include(plot_axis *along, double value) {
    value = fmax(1e-30, fmin(value, 1e30));
    if (along->base == 0) {
        along->high = fmax(along->high, round_end(value));
        return;
    }
    const double power = log(value) / log(along->base);
    along->low = fmin(along->low, pow(along->base, floor(power + 1e-9)));
    along->high = fmax(along->high, pow(along->base, ceil(power - 1e-9)));
    along->high = fmax(along->high, along->low * along->base);
}

static double fraction(const plot_axis *along, double value) {
    const double held = fmax(along->low, fmin(value, along->high));
    return along->base > 0 ? log(held / along->low) / log(along->high / along->low)
                           : held / along->high;
}

double plot_x(const plot *in, double value) {
    return LEFT + (RIGHT - LEFT) * fraction(&in->x, value);
}

double plot_y(const plot *in, double value) {
    return BOTTOM - (BOTTOM - TOP) * fraction(&in->y, value);
}

static void write_tick(const plot *in, const plot_axis *along, double value) {
    char label[YK_SIZE_TEXT_SIZE];
    if (along->in_bytes)
        yk_size_text((uint64_t)value, label);
    else
        snprintf(label, sizeof label, "%.8g", value);
    if (along == &in->x)
        fprintf(in->out,
                "<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                plot_x(in, value), TOP, BOTTOM, plot_x(in, value), BOTTOM + 18, label);
    else
        fprintf(in->out,
                "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                LEFT, plot_y(in, value), RIGHT, LEFT - 6, plot_y(in, value) + 4, label);
}

static void write_ticks(const plot *in, const plot_axis *along) {
    if (along->base == 0) {
        for (int tick = 0; tick <= LINEAR_TICKS; tick++)
            write_tick(in, along, along->high * tick / LINEAR_TICKS);
        return;
    }
    const int powers = (int)lround(log(along->high / along->low) / log(along->base));
    for (int power = 0; power <= powers; power += 1 + powers / MOST_TICKS)
        write_tick(in, along, along->low * pow(along->base, power));
}

void plot_begin(const plot *in, const char *title, const char *note) {
    fprintf(in->out,
            "<section><h2>%s</h2><p class=\"note\">%s</p>\n"
            "<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            title, note, WIDTH, HEIGHT, title);
    write_ticks(in, &in->x);
    write_ticks(in, &in->y);
    fprintf(in->out,
            "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n"
            "<text transform=\"translate(12 %d) rotate(-90)\" text-anchor=\"middle\">%s</text>\n",
            (LEFT + RIGHT) / 2, HEIGHT - 6, in->x.title, (TOP + BOTTOM) / 2, in->y.title);
}

void plot_end(const plot *in, const json_t *document) {
    fputs("</svg>\n<p>", in->out);
    for (size_t i = 0; i < bench_device_count(document); i++) {
        fprintf(in->out, "<span class=\"key\"><span class=\"swatch c%zu\"></span>",
                i % BENCH_COLOURS);
        bench_html_text(in->out, bench_device_id(document, i));
        fputs("</span>\n", in->out);
    }
    fputs("</p></section>\n", in->out);
}

const char *plot_begin_device(const plot *in, const json_t *document, size_t place) {
    fprintf(in->out, "<g class=\"c%zu\">", place % BENCH_COLOURS);
    return bench_device_id(document, place);
}

void plot_dot(const plot *in, double x, double y, const char *device, const char *what) {
    char number[32];
    fprintf(in->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>", plot_x(in, x),
            plot_y(in, y));
    bench_html_text(in->out, device);
    fprintf(in->out, ", %s: %s %s</title></circle>\n", what, bench_number(y, number), in->y.title);
}

void plot_spread(const plot *in, double x, double y, bench_figure figure) {
    const double half = y * figure.spread / figure.median / 2;
    fprintf(in->out, "<path class=\"spread\" d=\"M%.1f %.1fh10m-5 0V%.1fm-5 0h10\"/>",
            plot_x(in, x) - 5, plot_y(in, y + half), plot_y(in, y - half));
}
