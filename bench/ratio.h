/* What the comparisons share: a clock, a median, and the line that ./dev bench gathers. */
#ifndef BENCH_RATIO_H
#define BENCH_RATIO_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <yoke/yoke.h>

/* The exit status of a comparison that lacks its device or its peer. */
enum { BENCH_SKIPPED = 77 };

typedef enum bench_bound { BENCH_AT_LEAST, BENCH_AT_MOST, BENCH_NO_TARGET } bench_bound;

#define BENCH_OK(call)                                                                             \
    do {                                                                                           \
        if (call) {                                                                                \
            fprintf(stderr, "%s: %s\n", #call, yoke_last_error());                                 \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static inline double bench_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline int bench_compare(const void *first, const void *second) {
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Sorts the samples. */
static inline double bench_median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, bench_compare);
    return samples[count / 2];
}

/* Prints ours / theirs beside its target, as tab-separated fields. */
static inline void bench_report(const char *what, const char *baseline, const char *unit,
                                double ours, double theirs, bench_bound bound, double target) {
    const double ratio = ours / theirs;
    printf("ratio\t%s\t%.4g %s\t%s\t%.4g %s\t%.3f", what, ours, unit, baseline, theirs, unit,
           ratio);
    if (bound == BENCH_NO_TARGET) {
        printf("\t-\t-\n");
    } else {
        const bool met = bound == BENCH_AT_LEAST ? ratio >= target : ratio <= target;
        printf("\t%s %.2f\t%s\n", bound == BENCH_AT_LEAST ? ">=" : "<=", target,
               met ? "met" : "MISSED");
    }
    fflush(stdout);
}

#endif
