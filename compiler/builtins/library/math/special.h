/* The error and gamma functions. */

#define ERF_SERIES_END ((real)0.75f)

HELPER real erf_near_zero(real x) {
    return mad(x, erf_polynomial(x * x), x);
}

HELPER real erfc_of_large(real x) {
    x = at_most(x, BY_WIDTH(10.5f, 27.5));
    const real inverse = 1 / (x + 3);
    const real factor = erfc_polynomial((x - 3) * inverse) * inverse;
    const growth g = grow(times(x, -x));
    return scale(mad(factor, g.excess, factor), g.biased);
}

real PORTABLE(erf)(real x) {
    const real a = fabs(x);
    return copysign(choose(a < ERF_SERIES_END, erf_near_zero(a), 1 - erfc_of_large(a)), x);
}

real PORTABLE(erfc)(real x) {
    const real tail = erfc_of_large(fabs(x));
    return choose(fabs(x) < ERF_SERIES_END, 1 - erf_near_zero(x), choose(x < 0, 2 - tail, tail));
}

/* From here on, Stirling's series holds. */
#define STIRLING_START ((real)8.5f)

/* 1 / gamma(1 + t) - 1, where t is x less the nearest integer. */
HELPER real gamma_excess(real x) {
    const real t = x - rint(x);
    return t * gamma_polynomial(t);
}

HELPER real factor_below(real x, real step) {
    return choose(rint(x) > step, x - step, (real)1);
}

/* For x from -1/2 to STIRLING_START. Each factor of the recurrence is exact. */
HELPER real gamma_of_small(real x) {
    const real first = factor_below(x, 1) * factor_below(x, 2) * factor_below(x, 3);
    const real second = factor_below(x, 4) * factor_below(x, 5);
    const real product = first * second * (factor_below(x, 6) * factor_below(x, 7));
    const real last = choose(rint(x) == 0, x, (real)1);
    return product / (1 + gamma_excess(x)) / last;
}

/* log(gamma(x)), as (x - 1/2) (log(x) - 1) and the rest of the series. */
HELPER pair log_gamma_of_large(real x) {
    const pair log_x = fine_log(x);
    const pair main = times(ordered_sum(log_x.high - 1, log_x.low), x - 0.5f);
    const real inverse = 1 / x;
    const real series = mad(stirling_polynomial(inverse * inverse), inverse, LN_SQRT_TWO_PI_2);
    const pair rest = ordered_sum(LN_SQRT_TWO_PI - 0.5f, series);
    const pair sum = ordered_sum(main.high, rest.high);
    return (pair){sum.high, sum.low + (main.low + rest.low)};
}

HELPER bool is_pole(real x) {
    return (x <= 0) & (trunc(x) == x);
}

/* Below -1/2, gamma(x) is reflection(x) / gamma(-x). */
HELPER real reflection(real x) {
    return -PI / (x * sine_of_half_turns(x));
}

real PORTABLE(tgamma)(real x) {
    const bool reflected = x < -0.5f;
    const real a = at_most(choose(reflected, -x, x), 200);
    const real factor = choose(reflected, reflection(x), (real)1);
    const real small = gamma_of_small(a);
    const pair exponent = log_gamma_of_large(a);
    const word sign = choose(reflected, SIGN_BIT, (word)0);
    /* The factor may make up for much of a power that underflows, so this limit is a wide one. */
    const bool vanishes = exponent.high > EXP_LIMIT + 20;
    const real shift = choose(exponent.high > 64, (real)64, (real)0);
    const growth g = grow((pair){flip(mad(shift, -SHORT_LN2, exponent.high), sign),
                                 flip(mad(shift, -SHORT_LN2_2, exponent.low), sign)});
    const word biased = as_word(as_real(g.biased) + flip(shift, sign));
    const real large = scale(mad(factor, g.excess, factor), biased);
    const real limit = choose(reflected, factor * 0, INFINITE);
    const real general = choose(a < STIRLING_START, choose(reflected, factor / small, small),
                                choose(vanishes, limit, large));
    return choose(is_pole(x) & (x != 0), INVALID, general);
}

real PORTABLE(lgamma)(real x) {
    const bool reflected = x < -0.5f;
    const real a = choose(reflected, -x, x), whole = rint(a), excess = gamma_excess(a);
    /* Near its zeros at 1 and 2, gamma(a) - 1 is known to full precision. */
    const real from_one = (choose(whole == 2, a - 2, (real)0) - excess) / (1 + excess);
    const real tiny = -logarithm(fabs(a)) - log_one_plus(excess);
    const real small = log_one_plus(choose(whole > 2, gamma_of_small(a) - 1, from_one));
    const pair large = log_gamma_of_large(a);
    const real direct =
        choose(a < STIRLING_START, choose(whole == 0, tiny, small),
               choose(a > BY_WIDTH(0x1p100f, 0x1p900), a * (-tiny - 1), large.high + large.low));
    const real general = choose(reflected, logarithm(fabs(reflection(x))) - direct, direct);
    return choose(is_pole(x) | (x == INFINITE), INFINITE, general);
}

int PORTABLE(lgamma_sign)(real x) {
    const bool negative = (x < 0) & (floor(x * 0.5f) * 2 != floor(x) || x > -1);
    return is_pole(x) ? 0 : negative ? -1 : 1;
}
