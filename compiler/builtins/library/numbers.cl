/* Integer functions, conversions, and the functions of reals that work on their bits. */
#include "library.h"

int portable_mul_hi_i32(int x, int y) {
    return (int)((long)x * y >> 32);
}

uint portable_mul_hi_u32(uint x, uint y) {
    return (uint)((ulong)x * y >> 32);
}

ulong portable_mul_hi_u64(ulong x, ulong y) {
    return high_product(x, y);
}

long portable_mul_hi_i64(long x, long y) {
    return (long)(mul_hi((ulong)x, (ulong)y) - (ulong)(x >> 63 & y) - (ulong)(y >> 63 & x));
}

ulong portable_mad_sat_u64(ulong x, ulong y, ulong z) {
    return mul_hi(x, y) ? ULONG_MAX : add_sat(x * y, z);
}

long portable_mad_sat_i64(long x, long y, long z) {
    const ulong low = (ulong)x * (ulong)y + (ulong)z;
    const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
    const long limit = high < 0 ? LONG_MIN : LONG_MAX;
    return high == (long)low >> 63 ? (long)low : limit;
}

/* OpenCL C takes a shift's count modulo the width. */
uint portable_rotate_u32(uint x, uint count) {
    return x << count | x >> -count;
}

ulong portable_rotate_u64(ulong x, ulong count) {
    return x << count | x >> -count;
}

/* ---- Integers of two words ---- */

ulong portable_quotient_u128(ulong low, ulong high, ulong by_low, ulong by_high) {
    if (!(high | by_high))
        return low / by_low;
    ulong rest_low = 0, rest_high = 0;
    /* The dividend's bits move up into the rest, and the quotient's take their place. */
#pragma nounroll
    for (int bit = 0; bit < 128; bit++) {
        rest_high = rest_high << 1 | rest_low >> 63;
        rest_low = rest_low << 1 | high >> 63;
        high = high << 1 | low >> 63;
        low <<= 1;
        if (rest_high == by_high ? rest_low >= by_low : rest_high > by_high) {
            rest_high -= by_high + (rest_low < by_low);
            rest_low -= by_low;
            low |= 1;
        }
    }
    return low;
}

/* The leading 64 bits, made odd if any other is set, round as the whole number does. */
#define FROM_WORDS(real)                                                                           \
    real portable_convert_##real##_u128(ulong low, ulong high) {                                   \
        const ulong zeros = clz(high | 1);                                                         \
        const ulong leading = high << zeros | low >> 1 >> (63 - zeros) | (low << zeros != 0);      \
        return high ? (real)leading * (real)(1UL << (63 - zeros)) * 2 : (real)low;                 \
    }

FROM_WORDS(float)
FROM_WORDS(double)

/* ---- Reals to integers. `end` is the power of two after the highest integer. ---- */

#define SATURATE(real, suffix, integer, lowest, highest, end)                                      \
    integer portable_convert_##integer##_sat_##suffix(real x) {                                    \
        const bool above = x >= (real)(end), below = x < (real)(lowest);                           \
        const real inside = x < (real)(end) && x >= (real)(lowest) ? x : 0;                        \
        const integer converted = (integer)inside;                                                 \
        return above ? (highest) : below ? (lowest) : converted;                                   \
    }

#define SATURATIONS(real, suffix)                                                                  \
    SATURATE(real, suffix, int, INT_MIN, INT_MAX, 0x1p31f)                                         \
    SATURATE(real, suffix, uint, 0, UINT_MAX, 0x1p32f)                                             \
    SATURATE(real, suffix, long, LONG_MIN, LONG_MAX, 0x1p63f)                                      \
    SATURATE(real, suffix, ulong, 0, ULONG_MAX, 0x1p64f)

SATURATIONS(float, f32)
SATURATIONS(double, f64)

/* ---- Directed rounding: to nearest, and then one step if that went the wrong way. ---- */

/* `too_high` and `too_low` compare `nearest` with x. Adding 1 to a real's bits moves it away from
 * zero. */
#define DIRECTED(to, bits, from, suffix, too_high, too_low)                                        \
    to portable_convert_##to##_rtp_##suffix(from x) {                                              \
        const to nearest = (to)x;                                                                  \
        const bits step = x < 0 ? -1 : 1;                                                          \
        return as_##to((bits)(as_##bits(nearest) + ((too_low) ? step : 0)));                       \
    }                                                                                              \
    to portable_convert_##to##_rtn_##suffix(from x) {                                              \
        const to nearest = (to)x;                                                                  \
        const bits step = x < 0 ? -1 : 1;                                                          \
        return as_##to((bits)(as_##bits(nearest) - ((too_high) ? step : 0)));                      \
    }                                                                                              \
    to portable_convert_##to##_rtz_##suffix(from x) {                                              \
        const to nearest = (to)x;                                                                  \
        const bool high = too_high, low = too_low;                                                 \
        return as_##to((bits)(as_##bits(nearest) - (x < 0 ? low : high)));                         \
    }

#define FROM_REAL(to, bits, from, suffix)                                                          \
    DIRECTED(to, bits, from, suffix, (from)nearest > x, (from)nearest < x)

#define FROM_INTEGER(to, bits, from, suffix, end)                                                  \
    DIRECTED(to, bits, from, suffix, nearest >= (end) || (from)nearest > x,                        \
             nearest < (end) && (from)nearest < x)

FROM_REAL(half, ushort, float, f32)
FROM_REAL(float, uint, double, f64)
FROM_INTEGER(float, uint, int, i32, 0x1p31f)
FROM_INTEGER(float, uint, uint, u32, 0x1p32f)
FROM_INTEGER(float, uint, long, i64, 0x1p63f)
FROM_INTEGER(float, uint, ulong, u64, 0x1p64f)
FROM_INTEGER(double, ulong, long, i64, 0x1p63)
FROM_INTEGER(double, ulong, ulong, u64, 0x1p64)

/* ---- Halves. A float that is rounded to odd can be rounded again without harm. ---- */

half portable_convert_half_rte_f64(double x) {
    const float cut = convert_float_rtz(x);
    return (half)as_float(as_uint(cut) | ((double)cut != x));
}

half portable_fma_f16(half x, half y, half z) {
    const float product = (float)x * (float)y, term = (float)z; /* Both are exact. */
    const float sum = product + term;
    const float taken = sum - product;
    const float lost = (product - (sum - taken)) + (term - taken);
    const uint cut = as_uint(sum) - ((as_uint(sum) ^ as_uint(lost)) >> 31);
    const float odd = as_float(cut | 1);
    return (half)(fabs(lost) > 0 ? odd : sum);
}

#define NEXT_AFTER(real, suffix, bits, wide)                                                       \
    real portable_nextafter_##suffix(real x, real y) {                                             \
        const wide from = x, to = y;                                                               \
        const bits sign = (bits)1 << (8 * sizeof(bits) - 1);                                       \
        const bits moved = as_##bits(x) + ((from < to) == (from > 0) ? 1 : -1);                    \
        const bits least = (as_##bits(y) & sign) | 1;                                              \
        const real next = as_##real((bits)(from == 0 ? least : moved));                            \
        const real invalid = (real)(from + to);                                                    \
        return isunordered(from, to) ? invalid : from == to ? y : next;                            \
    }

NEXT_AFTER(half, f16, ushort, float)
NEXT_AFTER(float, f32, uint, float)
NEXT_AFTER(double, f64, ulong, double)
