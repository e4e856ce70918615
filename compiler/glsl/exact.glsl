// Correctly rounded fma, division and square root, which Vulkan does not promise. This text is read
// once for float and once for double.
#ifndef EXACT_COMMON
#define EXACT_COMMON

// A number that is not 0: digits * 2^exponent.
struct Parts {
    uint64_t digits;
    int exponent;
};

// The highest of the digits is bit 62.
Parts parts_of(uint64_t magnitude, int fraction_bits, int bias) {
    int field = int(magnitude >> fraction_bits);
    uint64_t digits = magnitude - (uint64_t(max(field - 1, 0)) << fraction_bits);
    int shift = 62 - highest_bit(digits);
    return Parts(digits << shift, max(field, 1) - bias - fraction_bits - shift);
}

// The digits are below 2^63, and their last bit is set if any that followed it was.
uint64_t rounded(Parts x, int fraction_bits, int bias) {
    int exponent = max(x.exponent + highest_bit(x.digits), 1 - bias);
    int dropped = exponent - fraction_bits - x.exponent;
    uint64_t kept = 0ul;
    if (dropped <= 0)
        kept = x.digits << -dropped;
    else if (dropped < 64)
        kept = x.digits + (1ul << dropped - 1) - 1ul + (x.digits >> dropped & 1ul) >> dropped;
    uint64_t infinity = uint64_t(2 * bias + 1) << fraction_bits;
    return exponent > bias ? infinity : (uint64_t(exponent + bias - 1) << fraction_bits) + kept;
}

#ifndef FUSED
// Numbers of 128 bits have their low half in x.
u64vec2 wide_product(uint64_t a, uint64_t b) {
    u64vec2 low = u64vec2(a, b) & 0xfffffffful, high = u64vec2(a, b) >> 32;
    uint64_t middle = low.x * high.y + high.x * low.y + (low.x * low.y >> 32);
    return u64vec2(a * b, high.x * high.y + (middle >> 32));
}

u64vec2 shifted_down(u64vec2 x, int shift) {
    if (shift >= 64)
        x = u64vec2(x.y | uint64_t(x.x != 0ul), 0ul);
    shift = shift >= 64 ? min(shift - 64, 63) : shift;
    if (shift == 0)
        return x;
    return u64vec2(x.x >> shift | x.y << 64 - shift | uint64_t(x.x << 64 - shift != 0ul),
                   x.y >> shift);
}

// a * b + c or a * b - c. If that is below 0, `negative` changes.
Parts sum_of_parts(Parts a, Parts b, Parts c, bool subtract, inout bool negative) {
    int exponent = max(a.exponent + b.exponent, c.exponent - 63);
    u64vec2 x = shifted_down(wide_product(a.digits, b.digits), exponent - a.exponent - b.exponent);
    u64vec2 y = shifted_down(u64vec2(0ul, c.digits >> 1), exponent - c.exponent + 63);
    if (subtract)
        y = u64vec2(-y.x, ~y.y + uint64_t(y.x == 0ul));
    x = u64vec2(x.x + y.x, x.y + y.y + uint64_t(x.x + y.x < y.x));
    if (int64_t(x.y) < 0l) {
        x = u64vec2(-x.x, ~x.y + uint64_t(x.x == 0ul));
        negative = !negative;
    }
    int shift = x.y != 0ul ? highest_bit(x.y) + 2 : int(x.x >> 63);
    return Parts(shifted_down(x, shift).x, exponent + shift);
}
#endif
#endif

#if IN_DOUBLE
#define REAL double
#define BITS uint64_t
#define bits_of doubleBitsToUint64
#define real_of uint64BitsToDouble
#define FRACTION_BITS 52
#define BIAS 1023
#else
#define REAL float
#define BITS uint
#define bits_of floatBitsToUint
#define real_of uintBitsToFloat
#define FRACTION_BITS 23
#define BIAS 127
#endif
#define POWER(exponent) (BITS(BIAS + (exponent)) << FRACTION_BITS)
#define SIGN POWER(BIAS + 2)
#define magnitude_of(x) (bits_of(x) & ~SIGN)

// It is finite and not 0.
bool is_ordinary(REAL x) {
    return magnitude_of(x) - 1u < POWER(BIAS + 1) - 1u;
}

// A special value, or else 1 with the same sign, so that no subnormal is taken for 0.
REAL stand_in(REAL x) {
    return is_ordinary(x) ? real_of(bits_of(x) & SIGN | POWER(0)) : x;
}

Parts parts_of(REAL x) {
    return parts_of(uint64_t(magnitude_of(x)), FRACTION_BITS, BIAS);
}

#define from_parts(x, negative)                                                                    \
    real_of(BITS(rounded(x, FRACTION_BITS, BIAS)) | ((negative) ? SIGN : BITS(0)))
// From 1 up to 2.
#define fraction_of(x) real_of(BITS(x.digits >> 62 - FRACTION_BITS) + POWER(-1))

REAL exact_fma(REAL a, REAL b, REAL c) {
#ifdef FUSED
    return fma(a, b, c);
#else
    bool negative = ((bits_of(a) ^ bits_of(b)) & SIGN) != 0u;
    if (!is_ordinary(a) || !is_ordinary(b)) {
        REAL product = stand_in(a) * stand_in(b);
        return magnitude_of(product) == 0u && is_ordinary(c) ? c : product + c;
    }
    if (magnitude_of(c) >= POWER(BIAS + 1))
        return c;
    Parts addend = magnitude_of(c) == 0u ? Parts(0ul, -9999) : parts_of(c);
    bool subtract = negative != ((bits_of(c) & SIGN) != 0u);
    Parts sum = sum_of_parts(parts_of(a), parts_of(b), addend, subtract, negative);
    return sum.digits == 0ul ? REAL(0) : from_parts(sum, negative);
#endif
}

// For positive numbers far from the ends of the range. The device's own quotient has at least 21
// good bits. Once it is within one place, the remainders choose between it and its neighbour.
REAL nearest_quotient(REAL a, REAL b) {
    REAL inverse = REAL(1) / b;
    REAL q = a * inverse;
    q = exact_fma(exact_fma(-b, q, a), inverse, q);
#if IN_DOUBLE
    q = exact_fma(exact_fma(-b, q, a), inverse, q);
#endif
    REAL rest = exact_fma(-b, q, a);
    REAL other = real_of(bits_of(q) + (rest < REAL(0) ? ~BITS(0) : BITS(1)));
    return abs(exact_fma(-b, other, a)) < abs(rest) ? other : q;
}

REAL exact_divide(REAL a, REAL b) {
    BITS sign_bit = (bits_of(a) ^ bits_of(b)) & SIGN;
    BITS reach = max(magnitude_of(a) - POWER(-48), magnitude_of(b) - POWER(-48));
    if (reach < POWER(48) - POWER(-48))
        return real_of(bits_of(nearest_quotient(abs(a), abs(b))) | sign_bit);
    if (!is_ordinary(a) || !is_ordinary(b)) {
        // Multiplying by the inverse's bits turns 0 into infinity and back, and keeps a NaN.
        BITS inverse = isnan(b) ? bits_of(b) : is_ordinary(b) ? POWER(0) : magnitude_of(b) ^ POWER(BIAS + 1);
        return stand_in(a) * real_of(inverse | bits_of(b) & SIGN);
    }
    Parts x = parts_of(a), y = parts_of(b);
    REAL q = nearest_quotient(fraction_of(x), fraction_of(y));
    REAL rest = exact_fma(-fraction_of(y), q, fraction_of(x));
    Parts result = parts_of(q);
    result.digits = (result.digits >> 1) + uint64_t(rest > REAL(0)) - uint64_t(rest < REAL(0));
    result.exponent += x.exponent - y.exponent + 1;
    return from_parts(result, sign_bit != 0u);
}

// The root s is the nearest if x lies between s times each of its neighbours.
REAL exact_sqrt(REAL x) {
    int half_exponent = 0;
    if (bits_of(x) - POWER(-48) >= POWER(48) - POWER(-48)) {
        if (magnitude_of(x) == 0u || bits_of(x) == POWER(BIAS + 1))
            return x;
        if (bits_of(x) > POWER(BIAS + 1))
            return real_of(~SIGN);
        Parts parts = parts_of(x);
        half_exponent = parts.exponent + 62 >> 1;
        x = fraction_of(parts) * REAL(1 + (parts.exponent & 1));
    }
    REAL inverse = inversesqrt(x);
    REAL s = x * inverse;
    inverse *= REAL(0.5);
    s = exact_fma(exact_fma(-s, s, x), inverse, s);
#if IN_DOUBLE
    s = exact_fma(exact_fma(-s, s, x), inverse, s);
#endif
    BITS bits = bits_of(s);
    bits += BITS(exact_fma(-s, real_of(bits + 1u), x) > REAL(0)) -
            BITS(exact_fma(-s, real_of(bits - 1u), x) <= REAL(0));
    return real_of(bits + POWER(half_exponent) - POWER(0));
}

#undef IN_DOUBLE
#undef REAL
#undef BITS
#undef bits_of
#undef real_of
#undef FRACTION_BITS
#undef BIAS
