/* Kernels in the styles of real codes: no restrict, their own guards, and several fields in one
 * allocation. They take the arrays of kernels.cl. */

/* A hydrodynamics code's equation of state, over a patch with two layers of ghost cells. */
__kernel void ideal_gas(FIELDS) {
    INDEX(column, 0, nx);
    INDEX(row, 1, ny);
    const size_t cells = (size_t)nx * ny;
    if (row >= 2 && row <= ny - 3 && column >= 2 && column <= nx - 3) {
        const size_t at = column + (size_t)row * nx;
        const double volume = 1.0 / u[at];
        v[at] = 0.4 * u[at] * u[cells + at];
        const double by_volume = -u[at] * v[at];
        v[cells + at] = sqrt(volume * volume * (v[at] * 0.4 * u[at] - by_volume));
    }
}

/* A limited upwind flux, whose stencil follows the flow. */
__kernel void limited_flux(FIELDS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    const int row = nx + 4, face = j * row + i + 2;
    const double speed = u[row * ny + face] - 1;
    int upwind, donor, downwind;
    if (speed > 0) {
        upwind = face - 2, donor = face - 1, downwind = face;
    } else {
        upwind = face + 1, donor = face, downwind = face - 1;
    }
    const double before = u[donor] - u[upwind], after = u[downwind] - u[donor];
    double limiter = 0;
    if (before * after > 0)
        limiter = (1 - fabs(speed)) * copysign(fmin(fabs(before), fabs(after)), after);
    v[face] = speed * (u[donor] + limiter);
}

/* A periodic lattice of 128 x 128 x 192 cells under one flat index, with a few solid ones. */
__kernel void lattice_19(FIELDS) {
    INDEX(item, 0, nx);
    const unsigned n = item, side = 128 * ny, layers = nx / (side * side);
    if ((index[n] & 1023) == 0)
        return;
    const unsigned a = n % side, b = n / side % side, c = n / (side * side);
    const unsigned as[3] = {(a + side - 1) % side, a, (a + 1) % side};
    const unsigned bs[3] = {(b + side - 1) % side, b, (b + 1) % side};
    const unsigned cs[3] = {(c + layers - 1) % layers, c, (c + 1) % layers};
    const int ways[19] = {13, 12, 14, 10, 16, 4, 22, 9, 17, 11, 15, 3, 23, 5, 21, 1, 25, 7, 19};
    float f[19], density = 0, flow = 0;
#pragma unroll
    for (int q = 0; q < 19; q++) {
        const int way = ways[q];
        f[q] = x[(size_t)q * nx + as[way % 3] + (bs[way / 3 % 3] + cs[way / 9] * side) * side];
        density += f[q];
        flow += (float)(way % 3 - 1) * f[q];
    }
#pragma unroll
    for (int q = 0; q < 19; q++)
        y[(size_t)q * nx + n] =
            0.3F * f[q] + 0.7F * (density / 19 + (float)(ways[q] % 3 - 1) * flow / 6);
}

/* The electric field of a Yee grid. */
__kernel void maxwell(FIELDS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    INDEX(k, 2, nz);
    const int plane = nx * ny, n = plane * nz, at = k * plane + j * nx + i;
    __global const float *hx = x, *hy = x + n, *hz = x + 2 * n;
    if (j > 0 && k > 0)
        y[at] = 0.9F * y[at] + 0.1F * (hz[at] - hz[at - nx] - hy[at] + hy[at - plane]);
    if (i > 0 && k > 0)
        y[n + at] = 0.9F * y[n + at] + 0.1F * (hx[at] - hx[at - plane] - hz[at] + hz[at - 1]);
    if (i > 0 && j > 0)
        y[2 * n + at] = 0.9F * y[2 * n + at] + 0.1F * (hy[at] - hy[at - 1] - hx[at] + hx[at - nx]);
}

/* Heat in a chip, with neighbours clamped at the edges. */
__kernel void chip_heat(FIELDS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    const int west = i == 0 ? 0 : i - 1, east = i == nx - 1 ? i : i + 1;
    const int north = j == 0 ? 0 : j - 1, south = j == ny - 1 ? j : j + 1;
    const float centre = x[j * nx + i];
    y[j * nx + i] = centre + 0.1F * (x[(ny + j) * nx + i] + (80 - centre) * 0.01F +
                                     (x[south * nx + i] + x[north * nx + i] - 2 * centre) * 0.3F +
                                     (x[j * nx + east] + x[j * nx + west] - 2 * centre) * 0.2F);
}

/* Particles of four floats each, pushed by the field of their cell. */
__kernel void boris_push(FIELDS) {
    INDEX(p, 0, nx);
    __global float *own = y + 4 * (size_t)p;
    __global const float *field = x + 4 * (p / 64 + (index[p] & 3));
    const float kick = 0.01F * field[3];
    const float ux = own[0] + kick, uy = own[1], uz = own[2];
    const float wx = ux + uy * field[2] - uz * field[1], wy = uy + uz * field[0] - ux * field[2];
    const float wz = uz + ux * field[1] - uy * field[0];
    const float scale = 2 / (1 + field[0] * field[0] + field[1] * field[1] + field[2] * field[2]);
    own[0] = ux + scale * (wy * field[2] - wz * field[1]) + kick;
    own[1] = uy + scale * (wz * field[0] - wx * field[2]);
    own[2] = uz + scale * (wx * field[1] - wy * field[0]);
    own[3] += 0.01F * own[0];
}

/* Opacities from a table over density and temperature. */
__kernel void table_lookup(FIELDS) {
    INDEX(i, 0, nx);
    const int side = 96 * ny;
    const float a = (x[i] - 0.5F) * (float)(side - 2), b = (x[nx + i] - 0.5F) * (float)(side - 2);
    const int row = (int)a, column = (int)b;
    const double s = a - (float)row, t = b - (float)column;
    __global const double *corner = u + row * side + column;
    y[i] = (float)((1 - s) * ((1 - t) * corner[0] + t * corner[1]) +
                   s * ((1 - t) * corner[side] + t * corner[side + 1]));
}

/* A sparse product in ELLPACK's format, which adds to its result in memory. */
__kernel void ellpack(FIELDS) {
    INDEX(row, 0, nx);
    const int width = 9 * ny;
    y[row] = 0;
    for (int k = 0; k < width; k++) {
        const int column = row + (index[k * nx + row] & 63);
        y[row] += x[(k + 1) * nx + row] * x[column];
    }
}

/* A Jacobi sweep for the pressure, with a coefficient for each face. */
__kernel void pressure(FIELDS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    INDEX(k, 2, nz);
    if (i == 0 || j == 0 || k == 0 || i == nx - 1 || j == ny - 1 || k == nz - 1)
        return;
#define AT(field, a, b, c) ((((long)(field)*nz + k + (c)) * ny + j + (b)) * nx + i + (a))
    const float sum = x[AT(1, 0, 0, 0)] * x[AT(0, -1, 0, 0)] + x[AT(1, 1, 0, 0)] * x[AT(0, 1, 0, 0)] +
                      x[AT(2, 0, 0, 0)] * x[AT(0, 0, -1, 0)] + x[AT(2, 0, 1, 0)] * x[AT(0, 0, 1, 0)] +
                      x[AT(3, 0, 0, 0)] * x[AT(0, 0, 0, -1)] + x[AT(3, 0, 0, 1)] * x[AT(0, 0, 0, 1)];
    y[AT(0, 0, 0, 0)] = 0.2F * x[AT(0, 0, 0, 0)] + 0.8F * sum / 6;
#undef AT
}

/* The nearest of 16 centres in 8 dimensions. */
__kernel void nearest_centre(FIELDS) {
    INDEX(point, 0, nx);
    const int centres = 16 * ny, features = 8 * nz;
    float least = 1e30F;
    int nearest = 0;
    for (int centre = 0; centre < centres; centre++) {
        float distance = 0;
        for (int f = 0; f < features; f++) {
            const float apart = x[f * nx + point] - x[features * (nx + centre) + f];
            distance += apart * apart;
        }
        if (distance < least) {
            least = distance;
            nearest = centre;
        }
    }
    y[point] = (float)nearest;
}

/* Rusanov's flux for the Euler equations, through the faces along y. */
__kernel void euler_flux(FIELDS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    INDEX(k, 2, nz);
    const int stride = nx * (ny + 1) * nz, at = (k * (ny + 1) + j) * nx + i;
    double state[2][5], flux[2][5], fastest = 0;
    for (int side = 0; side < 2; side++) {
        double *q = state[side];
        for (int m = 0; m < 5; m++)
            q[m] = u[m * stride + at + side * nx];
        const double speed = q[2] / q[0];
        const double p = 0.4 * (10 * q[4] - 0.5 * (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]) / q[0]);
        for (int m = 0; m < 5; m++)
            flux[side][m] = speed * q[m] + (m == 2 ? p : m == 4 ? speed * p : 0);
        fastest = fmax(fastest, fabs(speed) + sqrt(1.4 * fabs(p) / q[0]));
    }
    for (int m = 0; m < 5; m++)
        v[m * stride + at] =
            0.5 * (flux[0][m] + flux[1][m] - fastest * (state[1][m] - state[0][m]));
}

/* Derivatives in spectral elements of 8 x 8 x 8 points, with the order as an argument. */
__kernel void element_derivative(FIELDS) {
    INDEX(item, 0, nx);
    const size_t point = item, order = 8 * ny;
    const size_t i = point % order, j = point / order % order, k = point / (order * order) % order;
    __global const float *element = x + 64 + point / (order * order * order) * order * order * order;
    float sum = 0;
    for (size_t l = 0; l < order; l++)
        sum += x[i * order + l] * element[(k * order + j) * order + l] +
               x[j * order + l] * element[(k * order + l) * order + i] +
               x[k * order + l] * element[(l * order + j) * order + i];
    y[point] = sum;
}
