/* The baselines, built with -O3 -march=native. */
#ifndef BENCH_OPENMP_H
#define BENCH_OPENMP_H

#include <stddef.h>

/* Each thread touches first what it later works on. */
void openmp_copy(double *restrict to, const double *restrict from, size_t count);
void openmp_triad(double *restrict a, const double *restrict b, const double *restrict c,
                  double scale, size_t count);
void openmp_stencil(double *restrict next, const double *restrict now, size_t n);

#endif
