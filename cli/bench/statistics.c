#include "cli/bench/statistics.h"

#include "core/base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_values(const void *first, const void *second) {
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

void bench_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_values);
}

double bench_quantile(const double *sorted, size_t count, double fraction) {
    const double place = fraction * (double)(count - 1);
    const size_t below = (size_t)place;
    const size_t above = YK_MIN(below + 1, count - 1);
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

bench_figure bench_summarize(const double *samples, size_t count) {
    double sorted[BENCH_MAX_REPEATS];
    memcpy(sorted, samples, count * sizeof *samples);
    bench_sort(sorted, count);
    return (bench_figure){bench_quantile(sorted, count, 0.5),
                          bench_quantile(sorted, count, 0.75) - bench_quantile(sorted, count, 0.25),
                          count};
}

/* For many normal samples this is a little over two standard errors of the median. */
double bench_margin(bench_figure figure) {
    return 2 * figure.spread / figure.median / sqrt((double)YK_MAX(figure.count, 1));
}

double bench_gain(double median, double reference, bool lower_is_better) {
    return (lower_is_better ? reference / median : median / reference) - 1;
}

/* Margins are taken as factors. Taken as distances, one as large as its median would hide any
 * slowdown at all. */
bench_judgement bench_judge(bench_figure figure, bench_figure reference, bool lower_is_better,
                            double tolerance) {
    const double ratio = 1 + bench_gain(figure.median, reference.median, lower_is_better);
    const double doubt = (1 + bench_margin(figure)) * (1 + bench_margin(reference));
    if (ratio > 1 + tolerance && ratio / doubt > 1)
        return BENCH_FASTER;
    if (ratio / doubt >= 1 - tolerance)
        return BENCH_SAME;
    return ratio < 1 - tolerance && ratio * doubt < 1 ? BENCH_SLOWER : BENCH_INCONCLUSIVE;
}
