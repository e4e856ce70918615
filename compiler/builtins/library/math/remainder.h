/* Remainders, which are exact. */

/* Below this quotient, one division and one correction find the remainder. */
#define SHORT_QUOTIENT BY_WIDTH(0x1p17f, 0x1p40)

HELPER ulong digits_of(real x) {
    return (as_word(fraction_of(x)) & FRACTION_MASK) + FRACTION_MASK + 1;
}

/* x modulo y, by long division. Both are positive and finite, and x is the larger. */
real RARE(modulo)(bool needed, real usual, real x, real y);
real PORTABLE(rare_modulo)(bool needed, real usual, real x, real y) {
    if (!needed)
        return usual;
    const int room = 63 - FRACTION_BITS;
    const ulong divisor = digits_of(y);
    ulong rest = digits_of(x);
    for (int left = exponent_of(x) - exponent_of(y); left > 0; left -= room)
        rest = (rest << min(left, room)) % divisor;
    return shifted((real)(word)rest, exponent_of(y) - FRACTION_BITS - 1);
}

/* The quotient is right modulo 128, which is what remquo tells of it. */
typedef struct division {
    real quotient, rest;
} division;

/* Neither x nor y is negative. */
HELPER division divide(real x, real y) {
    const bool long_way = (x > y * SHORT_QUOTIENT) & (x < INFINITE) & (y > 0);
    x = RARE(modulo)(long_way, x, x, y * 128);
    /* Near overflow both are scaled, exactly. A quotient may be one too high, but never too low. */
    const bool huge = x > BY_WIDTH(0x1p120f, 0x1p1000);
    const real factor = choose(huge, (real)0x1p-8f, (real)1);
    const real above = x * factor, below = y * factor;
    const real guess = trunc(above / below * BY_WIDTH(0x1.00001p0f, 0x1.0000000000008p0));
    const real left = exact_mad(-guess, below, above) * choose(huge, (real)0x1p8f, (real)1);
    const bool over = left < 0;
    return (division){choose(x < y, (real)0, choose(over, guess - 1, guess)),
                      choose(x < y, x, choose(over, left + y, left))};
}

HELPER division divide_to_nearest(real x, real y) {
    const division d = divide(x, y);
    const bool odd = trunc(d.quotient * 0.5f) != d.quotient * 0.5f;
    const bool up = (d.rest > y - d.rest) | ((d.rest == y - d.rest) & odd);
    return (division){choose(up, d.quotient + 1, d.quotient), choose(up, d.rest - y, d.rest)};
}

real PORTABLE(fmod)(real x, real y) {
    return copysign(divide(fabs(x), fabs(y)).rest, x);
}

real PORTABLE(remainder)(real x, real y) {
    return flip(divide_to_nearest(fabs(x), fabs(y)).rest, as_word(x));
}

int PORTABLE(remquo_quotient)(real x, real y) {
    const division d = divide_to_nearest(fabs(x), fabs(y));
    const int low_bits = d.rest == d.rest ? (int)(as_word(d.quotient + ROUNDER) & 127) : 0;
    return ((as_word(x) ^ as_word(y)) & SIGN_BIT) ? -low_bits : low_bits;
}
