/* Charts with two axes, as inline SVG. */
#ifndef CLI_BENCH_PLOT_H
#define CLI_BENCH_PLOT_H

#include "cli/bench/results.h"

/* Logarithmic, from one power of `base` to a higher; or with a base of 0, linear from 0. */
typedef struct plot_axis {
    double low, high; /* `high` is 0 until it includes a value. */
    double base;
    bool in_bytes;
    const char *title;
} plot_axis;

typedef struct plot {
    FILE *out;
    plot_axis x, y;
} plot;

plot_axis plot_empty_axis(double base, const char *title);

/* Widens the axis to hold a positive value. */
void plot_include(plot_axis *along, double value);

/* A value's place in the picture; at the edge if it is beyond that. */
double plot_x(const plot *in, double value);
double plot_y(const plot *in, double value);

/* The title and the note are HTML. The end has a key of the document's devices. */
void plot_begin(const plot *in, const char *title, const char *note);
void plot_end(const plot *in, const json_t *document);

/* Opens a group in the colour of the device at this place, and gives its id. */
const char *plot_begin_device(const plot *in, const json_t *document, size_t place);

void plot_dot(const plot *in, double x, double y, const char *device, const char *what);

/* A vertical bar as long as the figure's spread, which is scaled as its median is to `y`. */
void plot_spread(const plot *in, double x, double y, bench_figure figure);

#endif
