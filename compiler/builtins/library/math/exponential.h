/* Exponentials. Each writes its result as 2^n * exp(r), where |r| is at most log(2) / 2. */

/* Beyond this, exp overflows or gives 0, and scale() still takes the exponent. */
#define EXP_LIMIT BY_WIDTH(112.0f, 768.0)

/* 2^n * (1 + excess). The low bits of `biased` are n + 2 * BIAS. */
typedef struct growth {
    word biased;
    real excess;
} growth;

#define BIASED_ROUNDER (ROUNDER + 2 * BIAS)

HELPER real value_of(growth g) {
    return scale(1 + g.excess, g.biased);
}

HELPER real excess_of(pair r) {
    const real x = r.high + r.low;
    return r.high + mad(x * x, exp_polynomial(x), r.low);
}

/* |x| is at most EXP_LIMIT. */
OVERLOADED growth grow(real x) {
    const real rounded = mad(x, BY_LN2, BIASED_ROUNDER), n = rounded - BIASED_ROUNDER;
    const real r = mad(n, -SHORT_LN2_2, mad(n, -SHORT_LN2, x));
    return (growth){as_word(rounded), mad(r * r, exp_polynomial(r), r)};
}

OVERLOADED growth grow(pair x) {
    const bool beyond = fabs(x.high) > EXP_LIMIT;
    const real high = choose(beyond, copysign(EXP_LIMIT, x.high), x.high);
    const real low = choose(beyond, (real)0, x.low);
    const real rounded = mad(high, BY_LN2, BIASED_ROUNDER), n = rounded - BIASED_ROUNDER;
    const pair r = {mad(n, -SHORT_LN2, high), mad(n, -SHORT_LN2_2, low)};
    return (growth){as_word(rounded), excess_of(r)};
}

HELPER real within(real x, real limit) {
    return at_most(at_least(x, -limit), limit);
}

/* The value less 1, if 2^(n - 1) is a normal number. */
HELPER real less_one(growth g) {
    const real half_power = power_of_two(g.biased - BIAS - 1);
    return choose(half_power == 0.5f, g.excess, 2 * mad(half_power, g.excess, half_power - 0.5f));
}

real PORTABLE(exp)(real x) {
    return value_of(grow(within(x, EXP_LIMIT)));
}

real PORTABLE(exp2)(real x) {
    x = within(x, BIAS + 60);
    const real rounded = x + BIASED_ROUNDER, fraction = x - (rounded - BIASED_ROUNDER);
    const real r = fraction * LN2;
    const real rest = mad(r * r, exp_polynomial(r), fraction * LN2_2);
    return value_of((growth){as_word(rounded), mad(fraction, LN2, rest)});
}

real PORTABLE(exp10)(real x) {
    x = within(x, BY_WIDTH(50.0f, 330.0));
    const real rounded = mad(x, BY_LG2, BIASED_ROUNDER), n = rounded - BIASED_ROUNDER;
    const pair r = times((pair){mad(n, -SHORT_LG2, x), n * -SHORT_LG2_2}, (pair){LN10, LN10_2});
    return value_of((growth){as_word(rounded), excess_of(r)});
}

real PORTABLE(expm1)(real x) {
    const real result = less_one(grow(at_most(at_least(x, -40), BY_WIDTH(89.0f, 710.0))));
    return choose(x == 0, x, result);
}
