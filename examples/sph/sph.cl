/* Smoothed-particle hydrodynamics in 2-D, with Wendland's C2 kernel and artificial viscosity and
 * conduction. Time steps are velocity Verlet: `predict` moves, and `accelerate` corrects. */
#include "particle.h"

#define COURANT 0.3f

float weight(float distance, float support) {
    const float q = distance / support;
    const float rest = fmax(1 - q, 0.0f);
    return 7 * M_1_PI_F / (support * support) * rest * rest * rest * rest * (1 + 4 * q);
}

/* The weight's derivative by the distance. */
float slope(float distance, float support) {
    const float q = distance / support;
    const float rest = fmax(1 - q, 0.0f);
    return -140 * M_1_PI_F / (support * support * support) * q * rest * rest * rest;
}

float pressure(const particle *p) {
    return (GAMMA - 1) * p->density * p->energy;
}

float sound_speed(const particle *p) {
    return sqrt(GAMMA * (GAMMA - 1) * p->energy);
}

int column_of(float x, const tube *shape) {
    return clamp((int)((x + shape->end) / shape->cell_size), 0, shape->columns - 1);
}

int row_of(float y, const tube *shape) {
    return (int)floor(y / shape->cell_size);
}

/* The particles of one row of cells that may be within `reach` of x. A row outside the tube is a
 * periodic image of one inside, `shift` away. */
typedef struct strip {
    uint begin, end;
    float shift;
} strip;

strip strip_of(int row, float x, float reach, const tube *shape, global const uint *starts) {
    const int inside = (row + shape->rows) % shape->rows;
    starts += inside * shape->columns;
    const strip found = {starts[column_of(x - reach, shape)], starts[column_of(x + reach, shape) + 1],
                         (row - inside) * shape->cell_size};
    return found;
}

kernel void predict(tube shape, float dt, global particle *particles) {
    global particle *p = particles + get_global_id(0);
    p->x += dt * (p->vx + dt / 2 * p->ax);
    p->y += dt * (p->vy + dt / 2 * p->ay);
    p->y -= shape.width * floor(p->y / shape.width);
    p->vx += dt * p->ax;
    p->vy += dt * p->ay;
    p->energy += dt * p->heating;
    p->support = fmin(SUPPORT * sqrt(shape.mass / p->density), shape.reach);
}

kernel void flag_between(float low, float high, global const particle *particles,
                         global uchar *flags) {
    const size_t i = get_global_id(0);
    flags[i] = particles[i].owned && particles[i].x >= low && particles[i].x < high;
}

/* Also decides which of the particles that arrived are this rank's own. */
kernel void locate(tube shape, float low, float high, global particle *particles,
                   global uint *cells, global uint *order) {
    const uint i = get_global_id(0);
    global particle *p = particles + i;
    p->owned = p->x >= low && p->x < high;
    cells[i] =
        clamp(row_of(p->y, &shape), 0, shape.rows - 1) * shape.columns + column_of(p->x, &shape);
    order[i] = i;
}

kernel void find_starts(uint count, global const uint *cells, global uint *starts) {
    const uint cell = get_global_id(0);
    uint low = 0;
    for (uint high = count; low < high;) {
        const uint middle = low + (high - low) / 2;
        if (cells[middle] < cell)
            low = middle + 1;
        else
            high = middle;
    }
    starts[cell] = low;
}

/* Writes only densities, which no other index reads. */
kernel void sum_density(tube shape, global const uint *starts, global particle *particles) {
    const size_t i = get_global_id(0);
    const float x = particles[i].x;
    const float y = particles[i].y;
    const float support = particles[i].support;
    float sum = 0;
    for (int row = row_of(y - support, &shape); row <= row_of(y + support, &shape); row++) {
        const strip others = strip_of(row, x, support, &shape, starts);
        for (uint j = others.begin; j < others.end; j++) {
            const float dx = x - particles[j].x;
            const float dy = y - particles[j].y - others.shift;
            sum += weight(sqrt(dx * dx + dy * dy), support);
        }
    }
    particles[i].density = shape.mass * sum;
}

/* Adds what b does to a, which is (dx, dy) away from it, and returns the speed of their signal. */
float interact(particle *a, const particle *b, float dx, float dy, float mass) {
    const float distance = sqrt(dx * dx + dy * dy);
    const float parting = ((a->vx - b->vx) * dx + (a->vy - b->vy) * dy) / distance;
    const float closing = fmin(parting, 0.0f);
    const float signal = sound_speed(a) + sound_speed(b) - 3 * closing;
    const float density = (a->density + b->density) / 2;
    const float slope_a = mass * slope(distance, a->support);
    const float slope_b = mass * slope(distance, b->support);
    const float mean_slope = (slope_a + slope_b) / 2;

    const float push_a = pressure(a) / (a->density * a->density) * slope_a;
    const float push_b = pressure(b) / (b->density * b->density) * slope_b;
    const float viscosity = -signal * closing / (2 * density) * mean_slope;
    const float conduction = sqrt(fabs(pressure(a) - pressure(b)) / density) / density * mean_slope;
    a->ax -= (push_a + push_b + viscosity) * dx / distance;
    a->ay -= (push_a + push_b + viscosity) * dy / distance;
    a->heating += (push_a + viscosity / 2) * parting + conduction / 2 * (a->energy - b->energy);
    return signal;
}

/* `limits` gets the longest time step that each particle allows. */
kernel void accelerate(tube shape, float dt, global const uint *starts,
                       global const particle *sorted, global particle *particles,
                       global float *limits) {
    const size_t i = get_global_id(0);
    particle p = sorted[i];
    float fastest = 0;
    if (p.owned && fabs(p.x) < shape.wall) {
        p.ax = p.ay = p.heating = 0;
        const int last_row = row_of(p.y + shape.reach, &shape);
        for (int row = row_of(p.y - shape.reach, &shape); row <= last_row; row++) {
            const strip others = strip_of(row, p.x, shape.reach, &shape, starts);
            for (uint j = others.begin; j < others.end; j++) {
                const float dx = p.x - sorted[j].x;
                const float dy = p.y - sorted[j].y - others.shift;
                const float squared = dx * dx + dy * dy;
                const float support = p.support > sorted[j].support ? p.support : sorted[j].support;
                if (squared > 0 && squared < support * support) {
                    const particle other = sorted[j];
                    fastest = fmax(fastest, interact(&p, &other, dx, dy, shape.mass));
                }
            }
        }
        p.vx += dt / 2 * (p.ax - sorted[i].ax);
        p.vy += dt / 2 * (p.ay - sorted[i].ay);
        p.energy += dt / 2 * (p.heating - sorted[i].heating);
    } else {
        p.vx = p.vy = p.ax = p.ay = p.heating = 0;
    }
    particles[i] = p;
    limits[i] = fastest > 0 ? COURANT * p.support / fastest : INFINITY;
}
