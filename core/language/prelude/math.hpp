// The math and common functions.
/* Provides: acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign
 * cos cosh cospi erf erfc exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot
 * ilogb ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow
 * pown powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi
 * tgamma trunc degrees radians mix step smoothstep sign */

#define YK_BY_SIZE(single, twice)                                                                  \
    if constexpr (sizeof(T) == 4)                                                                  \
        return single;                                                                             \
    else                                                                                           \
        return twice;
#define YK_LIBM(name, parameters, arguments)                                                       \
    YK_FUNCTION(name, real, parameters, YK_BY_SIZE(YK_C(name##f) arguments, YK_C(name) arguments))
#define YK_LIBM_1(name) YK_LIBM(name, (T x), (x))
#define YK_LIBM_2(name) YK_LIBM(name, (T x, T y), (x, y))

// C's lgamma stores the sign in a global variable, which threads would share.
#if YK_HOST
extern "C" float lgammaf_r(float, int *);
extern "C" double lgamma_r(double, int *);
#define YK_LGAMMA(name, x) [=](int sign) { return ::name##_r(x, &sign); }(0)
#else
#define YK_LGAMMA(name, x) ::name(x)
#endif

namespace yk {

YK_LIBM_1(acos)
YK_LIBM_1(acosh)
YK_LIBM_1(asin)
YK_LIBM_1(asinh)
YK_LIBM_1(atan)
YK_LIBM_1(atanh)
YK_LIBM_1(ceil)
YK_LIBM_1(cos)
YK_LIBM_1(cosh)
YK_LIBM_1(erf)
YK_LIBM_1(erfc)
YK_LIBM_1(exp)
YK_LIBM_1(exp2)
YK_LIBM_1(expm1)
YK_LIBM_1(fabs)
YK_LIBM_1(floor)
YK_FUNCTION(lgamma, real, (T x), YK_BY_SIZE(YK_LGAMMA(lgammaf, x), YK_LGAMMA(lgamma, x)))
YK_LIBM_1(log)
YK_LIBM_1(log2)
YK_LIBM_1(log10)
YK_LIBM_1(log1p)
YK_LIBM_1(logb)
YK_LIBM_1(rint)
YK_LIBM_1(round)
YK_LIBM_1(sin)
YK_LIBM_1(sinh)
YK_LIBM_1(sqrt)
YK_LIBM_1(tan)
YK_LIBM_1(tanh)
YK_LIBM_1(tgamma)
YK_LIBM_1(trunc)
YK_LIBM_2(atan2)
YK_LIBM_2(copysign)
YK_LIBM_2(fdim)
YK_LIBM_2(fmod)
YK_LIBM_2(hypot)
YK_LIBM_2(nextafter)
YK_LIBM_2(pow)
YK_LIBM_2(remainder)
YK_LIBM(fma, (T x, T y, T z), (x, y, z))

// An exponent is an int, whatever is given for it.
template <class... A> using first_real = real<first<A...>>;
YK_FUNCTION(ldexp, first_real, (T x, int n), YK_BY_SIZE(YK_C(ldexpf)(x, n), YK_C(ldexp)(x, n)))

template <class T> constexpr T pi = T(3.14159265358979323846);
YK_HELPER(
    is_finite, template <class T> bool is_finite(T x) { return fabs(x) < infinity<T>(); })

YK_FUNCTION(exp10, real, (T x), YK_BY_SIZE(::exp10f(x), ::exp10(x)))
#if YK_HOST
YK_FUNCTION(rsqrt, real, (T x), return 1 / sqrt(x);)
#else
YK_FUNCTION(rsqrt, real, (T x), YK_BY_SIZE(::rsqrtf(x), ::rsqrt(x)))
#endif
// glibc's has more error for double than OpenCL allows, so one step of Newton's method follows.
YK_FUNCTION(
    cbrt, real, (T x), if constexpr (sizeof(T) == 4) return YK_C(cbrtf)(x); else {
        const T y = YK_C(cbrt)(x);
        return YK_HOST && y != 0 && is_finite(y) ? y - (y - x / (y * y)) / 3 : y;
    })
YK_FUNCTION(fmin, real, (T x, T y), return smaller(x, y);)
YK_FUNCTION(fmax, real, (T x, T y), return larger(x, y);)
YK_FUNCTION(mad, real, (T x, T y, T z), return x * y + z;)
YK_FUNCTION(maxmag, real, (T x, T y),
            return fabs(x) > fabs(y)   ? x
                   : fabs(y) > fabs(x) ? y
                                       : larger(x, y);)
YK_FUNCTION(minmag, real, (T x, T y),
            return fabs(x) < fabs(y)   ? x
                   : fabs(y) < fabs(x) ? y
                                       : smaller(x, y);)
YK_FUNCTION(acospi, real, (T x), return acos(x) / pi<T>;)
YK_FUNCTION(asinpi, real, (T x), return asin(x) / pi<T>;)
YK_FUNCTION(atanpi, real, (T x), return atan(x) / pi<T>;)
YK_FUNCTION(atan2pi, real, (T y, T x), return atan2(y, x) / pi<T>;)
YK_FUNCTION(nan, first, (T), return not_a_number<either<sizeof(T) == 8, double, float>>();)
YK_FUNCTION(ilogb, real, (T x),
            return x == 0         ? lowest<int>
                   : is_finite(x) ? int(logb(x))
                                  : highest<int>;)

// sin(pi * x + quarters * pi / 2), for x >= 0. The reduction is exact.
YK_HELPER(
    sine_of_half_turns, template <class T> T sine_of_half_turns(T x, int quarters) {
        const T turn = x - 2 * floor(x / 2);
        const T nearest = rint(2 * turn);
        const T angle = (turn - nearest / 2) * pi<T>;
        const int quadrant = (turn == turn ? int(nearest) : 0) + quarters;
        const T value = quadrant & 1 ? cos(angle) : sin(angle);
        return quadrant & 2 ? 0 - value : value;
    })
YK_FUNCTION(sinpi, real, (T x), return copysign(T(1), x) * sine_of_half_turns(fabs(x), 0);)
YK_FUNCTION(cospi, real, (T x), return sine_of_half_turns(fabs(x), 1);)
YK_FUNCTION(tanpi, real, (T x), return sinpi(x) / cospi(x);)

YK_HELPER(
    signed_power, template <class T> T signed_power(T magnitude, T x, int n) {
        return n & 1 ? copysign(magnitude, x) : magnitude;
    })
YK_FUNCTION(pown, first_real, (T x, int n), return signed_power(pow(fabs(x), T(n)), x, n);)
YK_FUNCTION(powr, real, (T x, T y),
            const bool undefined = x < 0 || x != x || y != y ||
                                   (y == 0 ? x == 0 || !is_finite(x) : x == 1 && !is_finite(y));
            return undefined ? not_a_number<T>() : pow(fabs(x), y);)

// The error of 1 / n grows with the logarithm of x, so one step of Newton's method follows.
YK_HELPER(
    root, inline double root(double x, int n) {
        const double guess = pow(x, 1.0 / n);
        const double excess =
            (n > 0 ? pow(guess, n - 1.0) / x * guess : pow(guess, n + 1.0) / x / guess) - 1;
        return fabs(excess) < 1e-9 ? guess - guess * excess / n : guess;
    })
YK_FUNCTION(rootn, first_real, (T x, int n),
            return !n || (x < 0 && !(n & 1)) ? not_a_number<T>()
                                             : signed_power(T(root(fabs(x), n)), x, n);)

// Functions with a second result. Each of the two is a function of its own.
#define YK_TWO_RESULTS(name, result, second)                                                       \
    template <class A, class Pointer> auto name(A x, Pointer out) {                                \
        *out = second(x);                                                                          \
        return result(x);                                                                          \
    }

YK_FUNCTION(fract_result, real, (T x),
            const T below_one = sizeof(T) == 4 ? 0x1.fffffep-1 : 0x1.fffffffffffffp-1;
            return x != x || x == 0 ? x
                   : is_finite(x)   ? smaller(x - floor(x), below_one)
                                    : copysign(T(0), x);)
YK_FUNCTION(modf_result, real, (T x),
            return copysign(x == x && !is_finite(x) ? T(0) : x - trunc(x), x);)
YK_FUNCTION(frexp_exponent, real, (T x), return x == 0 || !is_finite(x) ? 0 : ilogb(x) + 1;)
YK_FUNCTION(frexp_result, real, (T x), return ldexp(x, -frexp_exponent(x));)
YK_FUNCTION(gamma_sign, real, (T x),
            return x == 0                               ? int(copysign(T(1), x))
                   : x < 0 && fmod(floor(x), T(2)) != 0 ? -1
                                                        : 1;)
YK_TWO_RESULTS(sincos, sin, cos)
YK_TWO_RESULTS(fract, fract_result, floor)
YK_TWO_RESULTS(modf, modf_result, trunc)
YK_TWO_RESULTS(frexp, frexp_result, frexp_exponent)
YK_TWO_RESULTS(lgamma_r, lgamma, gamma_sign)

// OpenCL wants seven bits of the quotient, and C gives three.
YK_FUNCTION(low_quotient, real, (T x, T y), const T divisor = fabs(y);
            const T bits = rint(fmod(fabs(x), 128 * divisor) / divisor -
                                remainder(fabs(x), divisor) / divisor);
            return bits == bits ? ((x < 0) != (y < 0) ? -1 : 1) * (int(bits) & 127) : 0;)
YK_HELPER(
    remquo, template <class A, class B, class Pointer> auto remquo(A x, B y, Pointer quotient) {
        *quotient = low_quotient(x, y);
        return remainder(x, y);
    })

YK_FUNCTION(degrees, real, (T x), return x * T(57.295779513082320877);)
YK_FUNCTION(radians, real, (T x), return x * T(0.017453292519943295769);)
YK_FUNCTION(mix, real, (T x, T y, T a), return x + (y - x) * a;)
YK_FUNCTION(step, real, (T edge, T x), return T(x < edge ? 0 : 1);)
YK_FUNCTION(smoothstep, real, (T low, T high, T x),
            const T t = clamp((x - low) / (high - low), T(0), T(1));
            return t * t * (3 - 2 * t);)
YK_FUNCTION(sign, real, (T x), return x > 0 ? T(1) : x < 0 ? T(-1) : x == x ? x : T(0);)

} // namespace yk
