/* The hyperbolic functions and their inverses. */

/* Beyond this, exp(-x) does not show beside exp(x). */
#define ONE_SIDED ((real)20)

HELPER growth grow_by_size(real x) {
    return grow(at_most(fabs(x), EXP_LIMIT));
}

HELPER real half_of(growth g) {
    return scale(1 + g.excess, g.biased - 1);
}

real PORTABLE(sinh)(real x) {
    const growth g = grow_by_size(x);
    const real e = less_one(g);
    return copysign(choose(fabs(x) > ONE_SIDED, half_of(g), 0.5f * (e + e / (e + 1))), x);
}

real PORTABLE(cosh)(real x) {
    const real h = half_of(grow_by_size(x));
    return h + 0.25f / at_most(h, 0x1p100f);
}

real PORTABLE(tanh)(real x) {
    const real e = less_one(grow(2 * at_most(fabs(x), ONE_SIDED)));
    return copysign(e / (e + 2), x);
}

/* Beyond 2^30 both inverses are log(2 x), and the square in `general` may overflow. */
HELPER real area(real x, real general) {
    const bool large = x > 0x1p30f;
    return log_one_plus(choose(large, x - 1, general)) + choose(large, LN2, (real)0);
}

real PORTABLE(asinh)(real x) {
    const real a = fabs(x);
    return copysign(area(a, a + a * a / (1 + sqrt(mad(a, a, (real)1)))), x);
}

real PORTABLE(acosh)(real x) {
    const real t = x - 1;
    return choose(x < 1, INVALID, area(x, t + sqrt(mad(t, t, 2 * t))));
}

real PORTABLE(atanh)(real x) {
    const real a = fabs(x);
    return flip(choose(a > 1, INVALID, 0.5f * log_one_plus(2 * a / (1 - a))), as_word(x));
}
