/* Exponents, fractions and other functions that need no approximation. */

HELPER bool is_ordinary(real x) {
    return (x != 0) & (fabs(x) < INFINITE);
}

HELPER real made_normal(real x) {
    return x * choose(fabs(x) < LEAST_NORMAL, (real)0x1p60f, (real)1);
}

/* An ordinary x is fraction_of(x) * 2^exponent_of(x), with a fraction from 1/2 up to 1. */
HELPER int exponent_of(real x) {
    const int biased = (int)((as_word(made_normal(x)) & ~SIGN_BIT) >> FRACTION_BITS);
    return biased - (fabs(x) < LEAST_NORMAL ? BIAS + 59 : BIAS - 1);
}

HELPER real fraction_of(real x) {
    const word kept = as_word(made_normal(x)) & (SIGN_BIT | FRACTION_MASK);
    return choose(is_ordinary(x), as_real(kept | as_word((real)0.5f)), x);
}

HELPER real shifted(real x, int n) {
    const int exponent = exponent_of(x) + clamp(n, -4 * BIAS, 4 * BIAS);
    return scale(fraction_of(x), (word)(clamp(exponent, -BIAS - 60, BIAS + 2) + 2 * BIAS));
}

real PORTABLE(frexp)(real x) {
    return fraction_of(x);
}

int PORTABLE(frexp_exponent)(real x) {
    const int exponent = exponent_of(x);
    return is_ordinary(x) ? exponent : 0;
}

real PORTABLE(ldexp)(real x, int n) {
    return shifted(x, n);
}

int PORTABLE(ilogb)(real x) {
    const int exponent = exponent_of(x) - 1;
    const int special = x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
    return is_ordinary(x) ? exponent : special;
}

real PORTABLE(logb)(real x) {
    return choose(is_ordinary(x), (real)(exponent_of(x) - 1), choose(x == 0, -INFINITE, fabs(x)));
}

real PORTABLE(round)(real x) {
    return trunc(x + copysign(as_real(as_word((real)0.5f) - 1), x));
}

real PORTABLE(fdim)(real x, real y) {
    return choose(x <= y, (real)0, x - y);
}

real PORTABLE(maxmag)(real x, real y) {
    return choose(fabs(x) > fabs(y), x, choose(fabs(y) > fabs(x), y, fmax(x, y)));
}

real PORTABLE(minmag)(real x, real y) {
    return choose(fabs(x) < fabs(y), x, choose(fabs(y) < fabs(x), y, fmin(x, y)));
}

real PORTABLE(rsqrt)(real x) {
    return 1 / sqrt(x);
}

real PORTABLE(hypot)(real x, real y) {
    const real large = BY_WIDTH(0x1p90f, 0x1p600), safe = BY_WIDTH(0x1p50f, 0x1p400);
    const real size = fabs(x) + fabs(y);
    const real down = choose(size > safe, 1 / large, choose(size < 1 / safe, large, (real)1));
    const real up = choose(size > safe, large, choose(size < 1 / safe, 1 / large, (real)1));
    const real u = x * down, v = y * down;
    const bool infinite = (fabs(x) == INFINITE) | (fabs(y) == INFINITE);
    return choose(infinite, INFINITE, sqrt(mad(u, u, v * v)) * up);
}
