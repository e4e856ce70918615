/* A step of a periodic D3Q19 lattice-Boltzmann flow whose populations are stored as halves. */

#define SIDE 256u
#define CELLS (SIDE * SIDE * SIDE)

constant int cx[19] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0};
constant int cy[19] = {0, 0, 0, 1, -1, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 1, -1};
constant int cz[19] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0, -1, 1, -1, 1};

kernel void lattice(global const half *from, global half *to, global float *density, float rate) {
    const uint n = get_global_id(0), x = n % SIDE, y = n / SIDE % SIDE, z = n / (SIDE * SIDE);
    float f[19], rho = 0, ux = 0, uy = 0, uz = 0;
#pragma unroll
    for (int q = 0; q < 19; q++) {
        const uint at = (x - cx[q]) % SIDE + SIDE * ((y - cy[q]) % SIDE + SIDE * ((z - cz[q]) % SIDE));
        f[q] = vload_half(q * CELLS + at, from);
        rho += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
        uz += cz[q] * f[q];
    }
    const float inverse = 1 / rho;
    ux *= inverse, uy *= inverse, uz *= inverse;
    const float rest = 1 - 1.5f * (ux * ux + uy * uy + uz * uz);
#pragma unroll
    for (int q = 0; q < 19; q++) {
        const float weight = q == 0 ? 1.f / 3 : q < 7 ? 1.f / 18 : 1.f / 36;
        const float along = 3 * (cx[q] * ux + cy[q] * uy + cz[q] * uz);
        const float settled = weight * rho * (rest + along + 0.5f * along * along);
        vstore_half_rte(f[q] + rate * (settled - f[q]), q * CELLS + n, to);
    }
    density[n] = rho;
}
