#include "sod.h"

#include <math.h>

static const sod_gas dense = {1, 0, 1};
static const sod_gas thin = {0.125, 0, 0.1};

/* Rows in a strip. Their ratio is nearly the square root of 8, so both lattices are nearly square.
 */
enum { DENSE_ROWS = 17, THIN_ROWS = 6, CELL_ROWS = 4 };

tube sod_tube(const sod_state *state) {
    const double spacing = 1.0 / state->resolution;
    const double reach = 1.05 * SUPPORT * spacing / sqrt(thin.density);
    const double end = 0.5 + 2 * reach;
    const double cell_size = DENSE_ROWS * spacing / CELL_ROWS;
    return (tube){.end = (float)end,
                  .wall = 0.5F,
                  .width = (float)(state->strips * DENSE_ROWS * spacing),
                  .mass = (float)(dense.density * spacing * spacing),
                  .reach = (float)reach,
                  .cell_size = (float)cell_size,
                  .columns = (int)ceil(2 * end / cell_size),
                  .rows = (int)state->strips * CELL_ROWS};
}

/* Fills one side of the tube, after the `count` particles that there are. */
static size_t fill(const tube *shape, sod_gas gas, size_t rows, double side, particle *particles,
                   size_t count) {
    const double dy = shape->width / (double)rows;
    const double dx = shape->mass / gas.density / dy;
    const size_t columns = (size_t)(shape->end / dx);
    for (size_t column = 0; particles && column < columns; column++) {
        for (size_t row = 0; row < rows; row++) {
            const size_t id = count + column * rows + row;
            particles[id] = (particle){.x = (float)(side * ((double)column + 0.5) * dx),
                                       .y = (float)(((double)row + 0.5) * dy),
                                       .energy = (float)(gas.pressure / (GAMMA - 1) / gas.density),
                                       .density = (float)gas.density,
                                       .id = (unsigned)id,
                                       .owned = 1};
        }
    }
    return count + columns * rows;
}

size_t sod_particles(const sod_state *state, particle *particles) {
    const tube shape = sod_tube(state);
    const size_t count = fill(&shape, dense, (size_t)state->strips * DENSE_ROWS, -1, particles, 0);
    return fill(&shape, thin, (size_t)state->strips * THIN_ROWS, 1, particles, count);
}

static double sound_speed(sod_gas gas) {
    return sqrt(GAMMA * gas.pressure / gas.density);
}

/* The dense gas after it has expanded to this pressure. */
static sod_gas expanded(double pressure) {
    sod_gas gas = {dense.density * pow(pressure / dense.pressure, 1 / GAMMA), 0, pressure};
    gas.velocity = 2 / (GAMMA - 1) * (sound_speed(dense) - sound_speed(gas));
    return gas;
}

/* The thin gas behind a shock that raises it to this pressure. */
static sod_gas shocked(double pressure) {
    const double mu = (GAMMA - 1) / (GAMMA + 1);
    const double density =
        thin.density * (pressure + mu * thin.pressure) / (thin.pressure + mu * pressure);
    return (sod_gas){density, sqrt((pressure - thin.pressure) * (1 / thin.density - 1 / density)),
                     pressure};
}

/* The pressure at which both move at one speed. */
static double contact_pressure(void) {
    static double found;
    double high = dense.pressure;
    for (double low = thin.pressure; found == 0;) {
        const double middle = (low + high) / 2;
        *(expanded(middle).velocity > shocked(middle).velocity ? &low : &high) = middle;
        if (high - low < 1e-12)
            found = middle;
    }
    return found;
}

sod_gas sod_exact(double x, double time) {
    const sod_gas left = expanded(contact_pressure());
    const sod_gas right = shocked(contact_pressure());
    if (x <= -sound_speed(dense) * time)
        return dense;
    if (x < (left.velocity - sound_speed(left)) * time) {
        const double ratio = (2 - (GAMMA - 1) * x / time / sound_speed(dense)) / (GAMMA + 1);
        return expanded(dense.pressure * pow(ratio, 2 * GAMMA / (GAMMA - 1)));
    }
    if (x < left.velocity * time)
        return left;
    return x < right.density * right.velocity / (right.density - thin.density) * time ? right
                                                                                      : thin;
}

sod_gas sod_gas_of(const particle *p) {
    return (sod_gas){p->density, p->vx, (GAMMA - 1) * p->density * p->energy};
}

double sod_energy(const particle *particles, size_t count) {
    double sum = 0;
    for (const particle *p = particles; p < particles + count; p++)
        sum += p->energy + (p->vx * p->vx + p->vy * p->vy) / 2;
    return sum;
}

double sod_density_error(const sod_state *state, const particle *particles, size_t count) {
    double error = 0;
    double volume = 0;
    for (const particle *p = particles; p < particles + count; p++) {
        if (fabsf(p->x) < 0.5F) {
            error += fabs(p->density - sod_exact(p->x, state->time).density) / p->density;
            volume += 1 / p->density;
        }
    }
    return error / volume;
}
