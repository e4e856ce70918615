/* Logarithms. Each writes its argument as 2^exponent * (1 + f), where 1 + f is within a factor of
 * sqrt(2) of 1, and takes log(1 + f) from a series in s = f / (2 + f). */

typedef struct decay {
    real exponent, f;
} decay;

/* x is positive and finite. No integer is converted, since vectors of long have no instruction
 * for that on most processors. */
HELPER decay take_apart(real x) {
    const bool subnormal = x < LEAST_NORMAL;
    const word bits = as_word(choose(subnormal, x * 0x1p60f, x));
    const word moved = bits + (as_word((real)1) - as_word(SQRT_HALF));
    const real biased = as_real(moved >> FRACTION_BITS | as_word(ROUNDER));
    return (decay){biased - choose(subnormal, ROUNDER + BIAS + 60, ROUNDER + BIAS),
                   as_real((moved & FRACTION_MASK) + as_word(SQRT_HALF)) - 1};
}

/* log(1 + f) - f. */
HELPER real log_bend(real f) {
    const real s = f / (2 + f), square = s * s;
    return s * mad(square, log_polynomial(square), -f);
}

/* `general` if x is positive and finite, and else any logarithm of x. */
HELPER real log_or_special(real x, real general) {
    const real of_others = choose(x == 0, -INFINITE, INVALID);
    return choose(x > 0, choose(x < INFINITE, general, x), of_others);
}

HELPER real log_plus(decay d, real small) {
    return mad(d.exponent, SHORT_LN2, d.f + mad(d.exponent, SHORT_LN2_2, small));
}

HELPER real logarithm(real x) {
    const decay d = take_apart(x);
    return log_or_special(x, log_plus(d, log_bend(d.f)));
}

HELPER real log_one_plus(real x) {
    const pair sum = exact_sum(1, x);
    const decay d = take_apart(sum.high);
    const real general = log_plus(d, log_bend(d.f) + sum.low / sum.high);
    return choose(x == 0, x, log_or_special(sum.high, general));
}

/* 2 s^3 / 3 + 2 s^5 / 5 + ... A power multiplies its error by up to 745 for a double, so that
 * needs pairs even here. */
HELPER pair log_series(real s) {
    const real square = s * s;
    if (sizeof(real) == sizeof(float))
        return (pair){s * square * mad(square, fine_log_polynomial(square), 2 * THIRD), 0};
    const pair factor = ordered_sum(2 * THIRD, square * fine_log_polynomial(square));
    return times(times(times(s, s), s), (pair){factor.high, factor.low + 2 * THIRD_2});
}

/* log(x), with enough extra digits for a power. x is positive and finite. */
HELPER pair fine_log(real x) {
    const decay d = take_apart(x);
    const pair divisor = ordered_sum(2, d.f);
    const real inverse = 1 / divisor.high, s = d.f * inverse, square = s * s;
    const real s_low = mad(-s, divisor.low, exact_mad(-s, divisor.high, d.f)) * inverse;
    const real slope = mad(square, mad(square, (real)2, (real)2), (real)2);
    const pair series = log_series(s);
    const pair first = ordered_sum(d.exponent * SHORT_LN2, 2 * s);
    const pair second = ordered_sum(first.high, series.high);
    const real low =
        mad(s_low, slope, sizeof(real) == sizeof(float) ? first.low : first.low + series.low);
    return (pair){second.high, mad(d.exponent, SHORT_LN2_2, low + second.low)};
}

real PORTABLE(log)(real x) {
    return logarithm(x);
}

real PORTABLE(log1p)(real x) {
    return log_one_plus(x);
}

real PORTABLE(log2)(real x) {
    const decay d = take_apart(x);
    const real small = mad(log_bend(d.f), BY_LN2, d.f * BY_LN2_2);
    return log_or_special(x, d.exponent + mad(d.f, BY_LN2, small));
}

/* The extra digits make it exact at powers of ten. */
real PORTABLE(log10)(real x) {
    const pair result = times(fine_log(x), (pair){BY_LN10, BY_LN10_2});
    return log_or_special(x, result.high + result.low);
}
