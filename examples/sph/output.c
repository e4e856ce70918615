/* The plot and the table of a result. */
#include "example.h"
#include "sod.h"

#include <math.h>
#include <stdio.h>

enum { PANELS = 3, LEFT = 50, TOP = 60, WIDTH = 700, HEIGHT = 170, GAP = 45, MOST_DOTS = 4000 };

static double across(double x) {
    return LEFT + (x + 0.5) * WIDTH;
}

/* A panel shows values from -0.05 to 1.1. */
static double down(int panel, double value) {
    return TOP + panel * (HEIGHT + GAP) + (1.1 - value) / 1.15 * HEIGHT;
}

static double height_of(int panel, sod_gas gas) {
    const double values[PANELS] = {gas.density, gas.velocity, gas.pressure};
    return down(panel, values[panel]);
}

static void draw_axes(FILE *file, int panel) {
    static const char *const names[PANELS] = {"Density", "Velocity", "Pressure"};
    fprintf(file, "<text x='%d' y='%.1f' font-weight='bold'>%s</text>\n", LEFT, down(panel, 1.1),
            names[panel]);
    for (int half = 0; half <= 2; half++) {
        const double y = down(panel, half / 2.0);
        fprintf(file, "<path d='M%d %.1fh%d' stroke='#ddd'/>\n", LEFT, y, WIDTH);
        fprintf(file, "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n", LEFT - 8, y + 4,
                half / 2.0);
    }
    for (int quarter = -2; quarter <= 2; quarter++)
        fprintf(file, "<text x='%.1f' y='%.1f' text-anchor='middle'>%s%g</text>\n",
                across(quarter / 4.0), down(panel, 0) + 18, quarter ? "" : "x = ", quarter / 4.0);
}

bool plot_save(const char *path, double time, const particle *particles, size_t count) {
    example_file saved;
    FILE *file = example_file_open(&saved, path);
    if (!file)
        return example_file_close(&saved);
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-size='13' "
            "font-family='sans-serif'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='%d' y='25' font-size='16'>Sod's shock tube at t = %.3g: %zu particles "
            "(blue) and the exact solution (black)</text>\n",
            2 * LEFT + WIDTH, TOP + PANELS * (HEIGHT + GAP), LEFT, time, count);
    for (int panel = 0; panel < PANELS; panel++) {
        draw_axes(file, panel);
        for (size_t i = 0; i < count; i += count / MOST_DOTS + 1) {
            if (fabsf(particles[i].x) < 0.5F)
                fprintf(file, "<circle cx='%.1f' cy='%.1f' r='2' fill='#2b7bd0'/>\n",
                        across(particles[i].x), height_of(panel, sod_gas_of(&particles[i])));
        }
        fputs("<polyline fill='none' stroke='black' points='", file);
        for (int pixel = 0; pixel <= WIDTH; pixel++)
            fprintf(file, "%d,%.1f ", LEFT + pixel,
                    height_of(panel, sod_exact((double)pixel / WIDTH - 0.5, time)));
        fputs("'/>\n", file);
    }
    fputs("</svg>\n", file);
    return example_file_close(&saved);
}

bool table_save(const char *path, const particle *particles, size_t count) {
    example_file saved;
    FILE *file = example_file_open(&saved, path);
    if (file)
        fputs("id,x,y,density,velocity,pressure\n", file);
    for (const particle *p = particles; file && p < particles + count; p++) {
        const sod_gas gas = sod_gas_of(p);
        fprintf(file, "%u,%.9g,%.9g,%.9g,%.9g,%.9g\n", p->id, p->x, p->y, gas.density, gas.velocity,
                gas.pressure);
    }
    return example_file_close(&saved);
}
