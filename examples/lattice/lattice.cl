/* The D2Q9 lattice-Boltzmann method on a periodic square of `edge` cells each way. A field is nine
 * planes, one for the particles that move in each direction. */

/* X(index, x, y, weight) */
#define DIRECTIONS(X)                                                                              \
    X(0, 0, 0, 4 / 9.0f)                                                                           \
    X(1, 1, 0, 1 / 9.0f)                                                                           \
    X(2, -1, 0, 1 / 9.0f)                                                                          \
    X(3, 0, 1, 1 / 9.0f)                                                                           \
    X(4, 1, 1, 1 / 36.0f)                                                                          \
    X(5, -1, 1, 1 / 36.0f)                                                                         \
    X(6, 0, -1, 1 / 9.0f)                                                                          \
    X(7, 1, -1, 1 / 36.0f)                                                                         \
    X(8, -1, -1, 1 / 36.0f)

/* The cell that is (dx, dy) from this work-item's, in one plane of a field. */
static size_t cell(uint edge, uint plane, int dx, int dy) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    const uint column = dx ? (x + edge + dx) % edge : x;
    const uint row = dy ? (y + edge + dy) % edge : y;
    return ((size_t)plane * edge + row) * edge + column;
}

static float equilibrium(float density, float2 u, float2 direction, float weight) {
    const float along = dot(direction, u);
    return weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * dot(u, u));
}

/* Two opposite streams, and a slight wave across them that grows into vortices. */
kernel void start(uint edge, float speed, global float *field) {
    const float x = (get_global_id(0) + 0.5f) / edge;
    const float y = (get_global_id(1) + 0.5f) / edge;
    const float2 u = speed * (float2)(tanh(60 * (0.25f - fabs(y - 0.5f))), 0.05f * sinpi(2 * x + 0.5f));
#define START(i, dx, dy, weight)                                                                   \
    field[cell(edge, i, 0, 0)] = equilibrium(1, u, (float2)(dx, dy), weight);
    DIRECTIONS(START)
}

/* Each cell pulls in the particles that move towards it, and relaxes them towards equilibrium. */
kernel void advance(uint edge, float relaxation, global const float *restrict now,
                    global float *restrict next) {
    float arrived[9];
    float density = 0;
    float2 momentum = 0;
#define PULL(i, dx, dy, weight)                                                                    \
    arrived[i] = now[cell(edge, i, -(dx), -(dy))];                                                 \
    density += arrived[i];                                                                         \
    momentum += arrived[i] * (float2)(dx, dy);
    DIRECTIONS(PULL)
    const float2 u = momentum / density;
#define RELAX(i, dx, dy, weight)                                                                   \
    next[cell(edge, i, 0, 0)] =                                                                    \
        arrived[i] + relaxation * (equilibrium(density, u, (float2)(dx, dy), weight) - arrived[i]);
    DIRECTIONS(RELAX)
}

kernel void measure(uint edge, global const float *field, global float *densities,
                    global float2 *velocities) {
    float density = 0;
    float2 momentum = 0;
#define ADD(i, dx, dy, weight)                                                                     \
    density += field[cell(edge, i, 0, 0)];                                                         \
    momentum += field[cell(edge, i, 0, 0)] * (float2)(dx, dy);
    DIRECTIONS(ADD)
    densities[cell(edge, 0, 0, 0)] = density;
    velocities[cell(edge, 0, 0, 0)] = momentum / density;
}

kernel void curl(uint edge, global const float2 *u, global float *vorticity) {
    vorticity[cell(edge, 0, 0, 0)] = (u[cell(edge, 0, 1, 0)].y - u[cell(edge, 0, -1, 0)].y -
                                      u[cell(edge, 0, 0, 1)].x + u[cell(edge, 0, 0, -1)].x) / 2;
}
