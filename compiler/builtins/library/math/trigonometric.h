/* Sines, cosines and tangents. Each writes its angle as quarter turns and a rest of at most about
 * an eighth of a turn. */

/* Up to here, three parts of pi / 2 reduce an angle to full precision. */
#define NEAR_LIMIT BY_WIDTH(0x1p15f, 0x1p40)

typedef struct angle {
    word quarters; /* Only its two lowest bits count. */
    real rest;
} angle;

HELPER angle reduce_near(real x) {
    const real rounded = mad(x, BY_HALF_PI, ROUNDER), n = rounded - ROUNDER;
    const real rest = exact_mad(n, -HALF_PI_2, exact_mad(n, -HALF_PI, x));
    return (angle){as_word(rounded), mad(n, -HALF_PI_3, rest)};
}

/* 64 bits of quarter_turn_bits, from the given one on. */
HELPER ulong turn_bits_from(uint first) {
    const uint shift = first % 64;
    return quarter_turn_bits[first / 64] << shift |
           quarter_turn_bits[first / 64 + 1] >> 1 >> (63 - shift);
}

/* Payne and Hanek's method, for a finite x beyond NEAR_LIMIT. x is an integer times a power of
 * two, so earlier bits of 2 / pi add only whole turns, and 192 bits leave enough of any rest. */
HELPER angle reduce_far(real x) {
    const ulong integer = (as_word(x) & FRACTION_MASK) + FRACTION_MASK + 1;
    const uint first = (uint)(as_word(x) >> FRACTION_BITS) - BIAS - FRACTION_BITS + 62;
    const ulong middle = turn_bits_from(first + 64);
    const ulong carried = high_product(integer, turn_bits_from(first + 128));
    const ulong lower = integer * middle + carried;
    const ulong upper =
        integer * turn_bits_from(first) + high_product(integer, middle) + (lower < carried);
    /* The top two bits count quarter turns, and the others are a signed fraction of one. */
    const ulong negative = (ulong)((long)(upper << 2) >> 63);
    const ulong high = (upper << 2 | lower >> 62) ^ negative, low = lower << 2 ^ negative;
    const ulong zeros = clz(high | 1);
    const ulong digits = high << zeros | low >> 1 >> (63 - zeros);
    const real size = (real)high_product(digits, FIXED_QUARTER_PI);
    return (angle){(word)((upper >> 62) - negative),
                   flip(size * power_of_two((word)(BIAS - 63 - zeros)), (word)negative)};
}

/* An angle of x half turns. The reduction is exact. */
HELPER angle reduce_half_turns(real x) {
    const real turn = mad(floor(x * 0.5f), (real)-2, x);
    const real rounded = mad(turn, (real)2, ROUNDER);
    const real rest = mad(rounded - ROUNDER, (real)-0.5f, turn);
    return (angle){as_word(rounded), mad(rest, PI, rest * (2 * HALF_PI_2))};
}

HELPER real sine(angle a) {
    const real square = a.rest * a.rest;
    const real odd = mad(a.rest * square, sin_polynomial(square), a.rest);
    const real even = mad(square, mad(square, cos_polynomial(square), (real)-0.5f), (real)1);
    return flip(choose((bool)(a.quarters & 1), even, odd), a.quarters << (8 * sizeof(word) - 2));
}

HELPER real cosine(angle a) {
    return sine((angle){a.quarters + 1, a.rest});
}

HELPER real tangent(angle a) {
    return sine(a) / cosine(a);
}

/* `sign` is the bit of x that the result takes. */
#define OF_RADIANS(name, function, sign)                                                           \
    real RARE(name)(bool needed, real usual, real x);                                              \
    real PORTABLE(rare_##name)(bool needed, real usual, real x) {                                  \
        return !needed ? usual : x == INFINITE ? INVALID : function(reduce_far(x));                \
    }                                                                                              \
    real PORTABLE(name)(real x) {                                                                  \
        const real size = fabs(x);                                                                 \
        const real usual = function(reduce_near(size));                                            \
        return flip(RARE(name)(size > NEAR_LIMIT, usual, size), as_word(x) & (sign));              \
    }

OF_RADIANS(sin, sine, SIGN_BIT)
OF_RADIANS(cos, cosine, 0)
OF_RADIANS(tan, tangent, SIGN_BIT)

/* Adding 0 turns -0 into the 0 that OpenCL specifies. */
HELPER real sine_of_half_turns(real x) {
    return flip(sine(reduce_half_turns(fabs(x))) + 0, as_word(x));
}

HELPER real cosine_of_half_turns(real x) {
    return cosine(reduce_half_turns(fabs(x))) + 0;
}

real PORTABLE(sinpi)(real x) {
    return sine_of_half_turns(x);
}

real PORTABLE(cospi)(real x) {
    return cosine_of_half_turns(x);
}

real PORTABLE(tanpi)(real x) {
    return sine_of_half_turns(x) / cosine_of_half_turns(x);
}
