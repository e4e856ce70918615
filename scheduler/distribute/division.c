#include "scheduler/distribute/division.h"

#include "core/base/error.h"

#include <stdlib.h>

/* As shares of a tiling: units that differ from it by less fit it, and fewer are a small part. */
enum { MISFIT_SHARE = 16, SMALL_SHARE = 64 };

yk_tiling yk_tiling_or_even(yk_tiling tiling, size_t buffer_size) {
    const int64_t size = (int64_t)YK_MAX(buffer_size, 1);
    return tiling.period ? tiling : (yk_tiling){size, 0, size};
}

size_t yk_tiling_cut(const yk_tiling *tiling, int rank, int ranks) {
    if (rank == 0 || rank == ranks)
        return rank ? (size_t)tiling->period : 0;
    return (size_t)tiling->begin +
           yk_fraction((size_t)(tiling->end - tiling->begin), (size_t)rank, (size_t)ranks);
}

/* The middle unit decides which component they are in, since the ends may reach over. */
static int64_t origin_within(yk_course course, int64_t length, int64_t period) {
    return course.origin - YK_MAX(course.origin + length / 2, 0) / period * period;
}

yk_division yk_divide(yk_tiling tiling, size_t buffer_size, yk_course course, size_t units) {
    const int64_t length = course.stride * (int64_t)units;
    int64_t period = course.period ? course.period : tiling.period;
    if (!course.period && length > period + period / MISFIT_SHARE)
        period = (int64_t)buffer_size;
    const bool known = tiling.period == period;
    yk_division made = {known ? tiling : (yk_tiling){period, 0, period},
                        origin_within(course, length, period), course.stride, units};
    const int64_t width = made.tiling.end - made.tiling.begin;
    const int64_t misfit =
        llabs(made.origin - made.tiling.begin) + llabs(made.origin + length - made.tiling.end);
    if (misfit <= width / MISFIT_SHARE || units == 1 || (known && length <= width / SMALL_SHARE))
        return made;
    made.tiling.begin = YK_MIN(YK_MAX(made.origin, 0), period);
    made.tiling.end = YK_MAX(YK_MIN(made.origin + length, period), made.tiling.begin);
    return made;
}

yk_division yk_divide_evenly(size_t units) {
    return (yk_division){{(int64_t)units, 0, (int64_t)units}, 0, 1, units};
}

yk_division yk_give_to_first(size_t units) {
    return (yk_division){{(int64_t)units, (int64_t)units, (int64_t)units}, 0, 1, units};
}

size_t yk_division_cut(const yk_division *division, int rank, int ranks) {
    if (rank == 0 || rank == ranks)
        return rank ? division->units : 0;
    const int64_t before =
        (int64_t)yk_tiling_cut(&division->tiling, rank, ranks) - division->origin;
    return before <= 0 ? 0 : YK_MIN((size_t)((before - 1) / division->stride + 1), division->units);
}
