/* The three formats of reals, with long double as the exact value. */
#ifndef YK_REALS_H
#define YK_REALS_H

#include <math.h>
#include <stdbool.h>

typedef struct format {
    const char *name;
    int digits;
    int highest; /* The exponent of the largest power of two. */
} format;

static const format half_format = {"half", 11, 15};
static const format float_format = {"float", 24, 127};
static const format double_format = {"double", 53, 1023};

static inline long double least_normal(const format *f) {
    return ldexpl(1, 1 - f->highest);
}

static inline long double largest(const format *f) {
    return ldexpl(2 - ldexpl(1, 1 - f->digits), f->highest);
}

/* The distance between the format's numbers around x. */
static inline long double spacing(const format *f, long double x) {
    const long double size = fminl(fmaxl(fabsl(x), least_normal(f)), largest(f));
    return ldexpl(1, ilogbl(size) + 1 - f->digits);
}

/* `to_integer` is rintl, truncl, ceill or floorl. */
static inline long double rounded(const format *f, long double x,
                                  long double (*to_integer)(long double)) {
    if (!isfinite(x))
        return x;
    const long double result = to_integer(x / spacing(f, x)) * spacing(f, x);
    if (fabsl(result) <= largest(f))
        return result;
    const bool outward = to_integer(copysignl(0.75L, x)) != 0;
    return copysignl(outward ? INFINITY : largest(f), x);
}

static inline bool same_real(long double x, long double y) {
    return isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y);
}

#endif
