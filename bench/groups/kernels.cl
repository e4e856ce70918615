/* The kernels of the comparison, as OpenCL C and, through baseline.cu, as CUDA C. All take the same
 * arrays: y and x hold ELEMENTS floats, v and u ELEMENTS doubles, and index ELEMENTS integers. */

#define ELEMENTS (1 << 26)
#define ARRAYS                                                                                     \
    __global float *restrict y, __global const float *restrict x, __global double *restrict v,           \
        __global const double *restrict u, __global const int *restrict index, int nx, int ny, int nz IDS
#define FIELDS                                                                                     \
    __global float *y, __global const float *x, __global double *v, __global const double *u,      \
        __global const int *index, int nx, int ny, int nz IDS

/* Yoke guards the range itself. */
#ifndef INDEX
#define IDS
#define INDEX(name, dimension, count) const int name = (int)get_global_id(dimension)
#endif

__kernel void initialise(__global float *y, __global float *x, __global double *v, __global double *u,
                       __global int *index, int nx, int ny, int nz IDS) {
    INDEX(i, 0, nx);
    unsigned bits = (unsigned)i * 2654435761U + 12345U;
    bits = (bits ^ (bits >> 16)) * 2246822519U;
    bits = (bits ^ (bits >> 13)) * 3266489917U;
    bits ^= bits >> 16;
    y[i] = x[i] = 0.5F + (float)(bits >> 8) / 16777216.0F;
    v[i] = u[i] = 0.5 + bits / 4294967296.0;
    index[i] = (int)(bits % ELEMENTS);
}

__kernel void triad(ARRAYS) {
    INDEX(i, 0, nx);
    v[i] = u[i] + 3.0 * u[nx + i];
}

__kernel void saxpy(ARRAYS) {
    INDEX(i, 0, nx);
    y[i] += 0.001F * x[i];
}

__kernel void n_body(ARRAYS) {
    INDEX(i, 0, nx);
    const float px = x[4 * i], py = x[4 * i + 1], pz = x[4 * i + 2];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < nx; j++) {
        const float dx = x[4 * j] - px, dy = x[4 * j + 1] - py, dz = x[4 * j + 2] - pz;
        const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01F);
        const float pull = x[4 * j + 3] * inverse * inverse * inverse;
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    y[i] = ax;
    y[nx + i] = ay;
    y[2 * nx + i] = az;
}

/* A reaction network whose 50 species live in registers. */
__kernel void many_registers(ARRAYS) {
    INDEX(i, 0, nx);
    double species[50];
#pragma unroll
    for (int s = 0; s < 50; s++)
        species[s] = u[s * nx + i];
    for (int step = 0; step < 40 * ny; step++) {
#pragma unroll
        for (int s = 0; s < 50; s++)
            species[s] = 0.5 * species[s] + 0.25 * species[(s + 7) % 50] * species[(s + 19) % 50];
    }
#pragma unroll
    for (int s = 0; s < 50; s++)
        v[s * nx + i] = species[s];
}

/* Each item reads from a window of memory that it shares with the thousand around it. */
__kernel void gather(ARRAYS) {
    INDEX(i, 0, nx);
    const int window = index[i >> 10] & ~8191;
    float sum = 0;
    for (int k = 0; k < 8; k++)
        sum += x[window + (index[k * nx + i] & 8191)];
    y[i] = sum;
}

__kernel void random_gather(ARRAYS) {
    INDEX(i, 0, nx);
    y[i] = x[index[i]];
}

__kernel void stencil_7(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    INDEX(k, 2, nz);
    const int row = nx + 2, plane = row * (ny + 2);
    const int at = (k + 1) * plane + (j + 1) * row + i + 1;
    v[at] = 0.4 * u[at] +
            0.1 * (u[at - 1] + u[at + 1] + u[at - row] + u[at + row] + u[at - plane] + u[at + plane]);
}

__kernel void transpose(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    y[i * ny + j] = x[j * nx + i];
}

__kernel void jacobi(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    const int row = nx + 2;
    const int at = (j + 1) * row + i + 1;
    y[at] = 0.25F * (x[at - 1] + x[at + 1] + x[at - row] + x[at + row]);
}

__kernel void stencil_27(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    INDEX(k, 2, nz);
    const int row = nx + 2, plane = row * (ny + 2);
    float sum = 0;
    for (int c = 0; c < 3; c++) {
        for (int b = 0; b < 3; b++) {
            for (int a = 0; a < 3; a++)
                sum += (float)(1 + a + b * c) * x[(k + c) * plane + (j + b) * row + i + a];
        }
    }
    y[(k + 1) * plane + (j + 1) * row + i + 1] = sum;
}

/* A banded sparse product with one item for each row of 4 to 16 entries. */
__kernel void sparse_rows(ARRAYS) {
    INDEX(i, 0, nx);
    double sum = 0;
    for (int entry = 16 * i; entry < 16 * i + 4 + index[i] % 13; entry++)
        sum += x[entry] * u[i + (index[entry] & 1023)];
    v[i] = sum;
}

__kernel void mandelbrot(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    const float a = -2.0F + 2.6F * (float)i / (float)nx, b = -1.2F + 2.4F * (float)j / (float)ny;
    float real = 0, imaginary = 0;
    int step = 0;
    for (; step < 500 && real * real + imaginary * imaginary < 4; step++) {
        const float next = real * real - imaginary * imaginary + a;
        imaginary = 2 * real * imaginary + b;
        real = next;
    }
    y[j * nx + i] = (float)step;
}

__kernel void matrix_product(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    float sum = 0;
    for (int k = 0; k < nx; k++)
        sum += x[j * nx + k] * x[(ny + k) * nx + i];
    y[j * nx + i] = sum;
}

__kernel void lennard_jones(ARRAYS) {
    INDEX(i, 0, nx);
    const float px = x[4 * i], py = x[4 * i + 1], pz = x[4 * i + 2];
    float force = 0;
    for (int n = 0; n < 48; n++) {
        const int j = i + 1 + (index[n * nx + i] & 511);
        const float dx = x[4 * j] - px, dy = x[4 * j + 1] - py, dz = x[4 * j + 2] - pz;
        const float inverse = 1 / (dx * dx + dy * dy + dz * dz + 0.1F);
        const float sixth = inverse * inverse * inverse;
        force += inverse * sixth * (2 * sixth - 1) * (dx + dy + dz);
    }
    y[i] = force;
}

__kernel void lattice_boltzmann(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    float f[9];
    float density = 0, flow = 0;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        f[q] = x[(q * (ny + 2) + j + q / 3) * (nx + 2) + i + q % 3];
        density += f[q];
        flow += (float)(q % 3 - 1) * f[q];
    }
#pragma unroll
    for (int q = 0; q < 9; q++)
        y[(q * ny + j) * nx + i] = 0.4F * f[q] + density / 15 + 0.2F * (float)(q % 3 - 1) * flow;
}

/* Five variables for each cell, so the fastest dimension is very short. */
__kernel void short_rows(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    v[j * nx + i] = u[j * nx + i] + 0.1 * (u[(j + 1) * nx + i] - u[(j + 2) * nx + i]);
}

/* Ported from a nest of C loops, so the last index is the contiguous one. */
__kernel void swapped_axes(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    INDEX(k, 2, nz);
    const int at = (i * ny + j) * nz + k;
    v[at] = u[at] + 0.5 * u[at + nz];
}

__kernel void equation_of_state(ARRAYS) {
    INDEX(i, 0, nx);
    v[i] = exp(1.4 * log(u[i])) + sqrt(u[nx + i]) * sin(u[i]);
}

/* An eighth-order acoustic wave step. */
__kernel void wave_25(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    INDEX(k, 2, nz);
    const int row = nx + 8, plane = row * (ny + 8);
    const int at = (k + 4) * plane + (j + 4) * row + i + 4;
    float sum = -8 * x[at];
#pragma unroll
    for (int r = 1; r <= 4; r++)
        sum += (x[at - r] + x[at + r] + x[at - r * row] + x[at + r * row] + x[at - r * plane] +
                x[at + r * plane]) *
               (1.0F / (float)(r * r));
    y[at] = 2 * x[at] - y[at] + 0.01F * sum;
}

__kernel void convolution(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    float sum = 0;
    for (int b = 0; b < 7; b++) {
        for (int a = 0; a < 7; a++)
            sum += (float)(1 + a * b) * x[(j + b) * (nx + 6) + i + a];
    }
    y[j * nx + i] = sum;
}

__kernel void column_sums(ARRAYS) {
    INDEX(i, 0, nx);
    double sum = 0;
    for (int row = 0; row < 2000; row++)
        sum += u[row * nx + i];
    v[i] = sum;
}

/* From a fine multigrid level to the next. */
__kernel void restriction(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    INDEX(k, 2, nz);
    double sum = 0;
    for (int c = 0; c < 8; c++)
        sum += u[((2 * k + c / 4) * 2 * ny + 2 * j + c / 2 % 2) * 2 * nx + 2 * i + c % 2];
    v[(k * ny + j) * nx + i] = sum / 8;
}

/* Semi-Lagrangian advection by a solid rotation, with bilinear interpolation. */
__kernel void rotation(ARRAYS) {
    INDEX(i, 0, nx);
    INDEX(j, 1, ny);
    const float a = 0.8F * (float)i + 0.6F * (float)j;
    const float b = 0.8F * (float)j + 0.6F * (float)(nx - i);
    const int row = 3 * nx / 2;
    const int at = (int)b * row + (int)a;
    const float s = a - (float)(int)a, t = b - (float)(int)b;
    y[j * nx + i] = (1 - t) * ((1 - s) * x[at] + s * x[at + 1]) +
                    t * ((1 - s) * x[at + row] + s * x[at + row + 1]);
}

/* Each particle scatters until it is absorbed, so the items of a group end at different times. */
__kernel void monte_carlo(ARRAYS) {
    INDEX(i, 0, nx);
    unsigned state = (unsigned)index[i];
    float depth = 0;
    do {
        state = state * 1664525U + 1013904223U;
        depth -= log(((float)(state >> 8) + 1) / 16777216.0F);
    } while (state >> 26);
    y[i] = depth;
}
