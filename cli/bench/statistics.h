/* Summing samples up, and telling a difference from noise. */
#ifndef CLI_BENCH_STATISTICS_H
#define CLI_BENCH_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

enum { BENCH_MAX_REPEATS = 1000 };

typedef struct bench_figure {
    double median;
    double spread; /* Between the quartiles, in the same unit. */
    size_t count;  /* Of the samples. */
} bench_figure;

void bench_sort(double *values, size_t count);

/* The value that `fraction` of the sorted values lie below. */
double bench_quantile(const double *sorted, size_t count, double fraction);

/* Of 1 to BENCH_MAX_REPEATS samples, which keep their order. */
bench_figure bench_summarize(const double *samples, size_t count);

/* How far the median may be from the true one, as a fraction of it. */
double bench_margin(bench_figure figure);

/* How much better than `reference` a median is, as a fraction of that. */
double bench_gain(double median, double reference, bool lower_is_better);

typedef enum bench_judgement {
    BENCH_SAME, /* Not slower by more than the tolerance, and not clearly faster. */
    BENCH_FASTER,
    BENCH_SLOWER,
    BENCH_INCONCLUSIVE /* The margins leave room for a loss beyond the tolerance, and for less. */
} bench_judgement;

bench_judgement bench_judge(bench_figure figure, bench_figure reference, bool lower_is_better,
                            double tolerance);

#endif
