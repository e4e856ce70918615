#include "problem.h"

#include "example.h"

#include <float.h>
#include <math.h>

const char heat_source[] = {
#include "heat.cl.inc"
};

enum { MODE_COUNT = 3, PICTURE_SIZE = 512 };

static const struct mode {
    double amplitude;
    double waves[3];
} modes[MODE_COUNT] = {{0.5, {1, 1, 1}}, {0.8, {4, 3, 1}}, {0.9, {3, 6, 1}}};

/* The angle from one grid point to the next. */
static double phase_step(const struct mode *mode, int axis, size_t edge) {
    return mode->waves[axis] * M_PI / (double)(edge - 1);
}

static double exact_amplitude(const struct mode *mode, size_t edge, size_t steps) {
    double decay = 0;
    for (int axis = 0; axis < 3; axis++)
        decay += HEAT_RATE * pow(phase_step(mode, axis, edge), 2);
    return mode->amplitude * exp(-decay * (double)steps);
}

static double scheme_amplitude(const struct mode *mode, size_t edge, size_t steps) {
    double factor = 1;
    for (int axis = 0; axis < 3; axis++)
        factor -= HEAT_RATE * (2 - 2 * cos(phase_step(mode, axis, edge)));
    return mode->amplitude * pow(factor, (double)steps);
}

/* Row number `index` of the whole grid. */
static void exact_row(size_t edge, size_t steps, size_t index, float *row) {
    const size_t y = index % edge;
    const size_t z = index / edge;
    for (size_t x = 0; x < edge; x++)
        row[x] = 0;
    if (y == 0 || y == edge - 1 || z == 0 || z == edge - 1)
        return;
    for (const struct mode *mode = modes; mode < modes + MODE_COUNT; mode++) {
        const double amplitude = exact_amplitude(mode, edge, steps) *
                                 sin(phase_step(mode, 1, edge) * (double)y) *
                                 sin(phase_step(mode, 2, edge) * (double)z);
        /* sin((x + 1) a) = 2 cos(a) sin(x a) - sin((x - 1) a) spares a sine for each point. */
        const double twice_cosine = 2 * cos(phase_step(mode, 0, edge));
        double before = 0;
        double sine = sin(phase_step(mode, 0, edge));
        for (size_t x = 1; x < edge - 1; x++) {
            row[x] += (float)(amplitude * sine);
            const double after = twice_cosine * sine - before;
            before = sine;
            sine = after;
        }
    }
}

void heat_initialise(size_t edge, size_t first, size_t count, float *planes) {
    for (size_t row = 0; row < count * edge; row++)
        exact_row(edge, 0, first * edge + row, planes + row * edge);
}

double heat_error(size_t edge, size_t steps, size_t first, size_t count, const float *planes) {
    float exact[HEAT_LARGEST_EDGE];
    double largest = 0;
    for (size_t row = 0; row < count * edge; row++) {
        exact_row(edge, steps, first * edge + row, exact);
        for (size_t x = 0; x < edge; x++) {
            const double error = fabsf(planes[row * edge + x] - exact[x]);
            if (isnan(error))
                return INFINITY;
            largest = error > largest ? error : largest;
        }
    }
    return largest;
}

double heat_tolerance(size_t edge, size_t steps) {
    double tolerance = 0;
    for (const struct mode *mode = modes; mode < modes + MODE_COUNT; mode++) {
        const double exact = exact_amplitude(mode, edge, steps);
        tolerance += fabs(scheme_amplitude(mode, edge, steps) - exact);
        tolerance += exact * FLT_EPSILON * (4 + sqrt((double)steps));
    }
    return tolerance;
}

/* Blue for -1, through white, to red for 1. */
static void colour(double value, uint8_t *pixel) {
    static const double cold[3] = {33, 102, 172};
    static const double hot[3] = {178, 24, 43};
    const double *full = value < 0 ? cold : hot;
    for (int channel = 0; channel < 3; channel++)
        pixel[channel] = (uint8_t)(255 + (full[channel] - 255) * fmin(fabs(value), 1));
}

bool heat_draw(const char *path, size_t edge, const float *plane) {
    static uint8_t pixels[PICTURE_SIZE][PICTURE_SIZE][3];
    float peak = FLT_MIN;
    for (size_t i = 0; i < edge * edge; i++)
        peak = fmaxf(peak, fabsf(plane[i]));
    for (size_t y = 0; y < PICTURE_SIZE; y++) {
        const float *row = plane + y * edge / PICTURE_SIZE * edge;
        for (size_t x = 0; x < PICTURE_SIZE; x++) {
            const size_t column = x * edge / PICTURE_SIZE;
            colour(row[column] / peak, pixels[PICTURE_SIZE - 1 - y][x]);
        }
    }
    return example_write_png(path, &pixels[0][0][0], PICTURE_SIZE, PICTURE_SIZE);
}
