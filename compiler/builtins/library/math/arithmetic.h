/* The bits of a real, and arithmetic of twice its precision. */

#define PORTABLE(name) JOIN(portable_##name, SUFFIX)
/* A rare path (../../builtins.h) is called as RARE(name), and defined as PORTABLE(rare_name). */
#define RARE(name) JOIN(library_rare_##name, SUFFIX)

#define INFINITE ((real)INFINITY)
#define INVALID ((real)NAN)
#define PI (2 * HALF_PI)
#define LEAST_NORMAL BY_WIDTH(FLT_MIN, DBL_MIN)
#define SIGN_BIT ((word)1 << (8 * sizeof(word) - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
/* Adding this rounds a small number to an integer, which the sum's lowest bits then hold. */
#define ROUNDER BY_WIDTH(0x1.8p23f, 0x1.8p52)

/* Unlike ?:, it computes both values, and so is never a branch. */
OVERLOADED real choose(bool first, real x, real y) {
    return first ? x : y;
}

OVERLOADED word choose(bool first, word x, word y) {
    return first ? x : y;
}

/* Both keep a NaN. */
HELPER real at_most(real x, real most) {
    return choose(x > most, most, x);
}

HELPER real at_least(real x, real least) {
    return choose(x < least, least, x);
}

/* x, negated if the top bit of `sign` is set. */
HELPER real flip(real x, word sign) {
    return as_real(as_word(x) ^ (sign & SIGN_BIT));
}

/* 2^(biased - BIAS). Only as many low bits of `biased` count as a sign and an exponent have. */
HELPER real power_of_two(word biased) {
    return as_real(biased << FRACTION_BITS);
}

/* x * 2^(biased - 2 * BIAS), rounded once if x is near 1. It may overflow, or be subnormal. */
HELPER real scale(real x, word biased) {
    return x * power_of_two(biased >> 1) * power_of_two(biased - (biased >> 1));
}

/* x * y + z, where the sum nearly cancels, with no digit of the product lost. */
real JOIN(library_exact_mad, SUFFIX)(real x, real y, real z);
#define exact_mad JOIN(library_exact_mad, SUFFIX)

HELPER real upper_half(real x) {
    return as_real(as_word(x) & ~(word)0 << (FRACTION_BITS / 2 + 1));
}

/* Where fma is slow or not exact, Dekker's product takes its place. */
real PORTABLE(exact_mad)(real x, real y, real z) {
    const real x1 = upper_half(x), x2 = x - x1, y1 = upper_half(y), y2 = y - y1;
    const real product = x * y;
    return (product + z) + mad(x2, y2, mad(x2, y1, mad(x1, y2, mad(x1, y1, -product))));
}

/* The number high + low, where low is far the smaller. */
typedef struct pair {
    real high, low;
} pair;

/* x is 0, or its exponent is at least that of y. */
HELPER pair ordered_sum(real x, real y) {
    const real sum = x + y;
    return (pair){sum, (x - sum) + y};
}

HELPER pair exact_sum(real x, real y) {
    const real sum = x + y, taken = sum - x;
    return (pair){sum, (x - (sum - taken)) + (y - taken)};
}

OVERLOADED pair times(real x, real y) {
    const real product = x * y;
    return (pair){product, exact_mad(x, y, -product)};
}

OVERLOADED pair times(pair x, real y) {
    const pair product = times(x.high, y);
    return (pair){product.high, mad(x.low, y, product.low)};
}

OVERLOADED pair times(pair x, pair y) {
    const pair product = times(x, y.high);
    return (pair){product.high, mad(x.high, y.low, product.low)};
}
