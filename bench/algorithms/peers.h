/* The native libraries that the algorithms are compared with. Each function runs its peer once to
 * warm up, then `repeats` times, and stores each time in seconds and the last result. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* CUB on the first CUDA device, timed with events over `batch` calls at a time. */
void cub_sum(const double *items, size_t count, double *sum, int batch, int repeats,
             double *seconds);
void cub_scan(uint32_t *items, size_t count, int batch, int repeats, double *seconds);
void cub_sort(uint32_t *keys, uint32_t *values, size_t count, int repeats, double *seconds);

/* libstdc++'s parallel-mode stable sort, of an array of pairs. */
void parallel_sort(uint32_t *keys, uint32_t *values, size_t count, int repeats, double *seconds);

#ifdef __cplusplus
}
#endif

#endif
