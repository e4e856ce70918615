#include "bench/cpu/openmp.h"

void openmp_copy(double *restrict to, const double *restrict from, size_t count) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

void openmp_triad(double *restrict a, const double *restrict b, const double *restrict c,
                  double scale, size_t count) {
#pragma omp parallel for simd schedule(static)
    for (size_t i = 0; i < count; i++)
        a[i] = b[i] + scale * c[i];
}

void openmp_stencil(double *restrict next, const double *restrict now, size_t n) {
#pragma omp parallel for collapse(2) schedule(static)
    for (size_t z = 1; z < n - 1; z++)
        for (size_t y = 1; y < n - 1; y++)
#pragma omp simd
            for (size_t x = 1; x < n - 1; x++) {
                const size_t i = (z * n + y) * n + x;
                next[i] = 0.4 * now[i] + 0.1 * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n] +
                                                now[i - n * n] + now[i + n * n]);
            }
}
