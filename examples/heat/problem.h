/* Heat in the unit cube with cold walls. The first state is a sum of sine modes, each of which
 * decays at a known rate, so the exact solution is known at every time.
 *
 * The grid has `edge` points each way, walls included, with x fastest. Functions that take planes
 * work on `count` planes of constant z from plane `first` on, so that a rank can hold a slab. */
#ifndef HEAT_PROBLEM_H
#define HEAT_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>

enum { HEAT_SMALLEST_EDGE = 16, HEAT_LARGEST_EDGE = 4096 };

/* dt / dx^2. The scheme is stable up to 1/6. */
#define HEAT_RATE 0.125F

/* heat.cl, with the kernel `diffuse`. */
extern const char heat_source[];

void heat_initialise(size_t edge, size_t first, size_t count, float *planes);

/* The largest difference from the exact solution after `steps`; infinite if a value is NaN. */
double heat_error(size_t edge, size_t steps, size_t first, size_t count, const float *planes);

/* The most that a correct run differs by: the scheme's truncation error, and rounding. */
double heat_tolerance(size_t edge, size_t steps);

/* Draws one plane as a PNG. On failure it says why and returns false. */
bool heat_draw(const char *path, size_t edge, const float *plane);

#endif
