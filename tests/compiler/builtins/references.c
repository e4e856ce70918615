/* Bounds and special cases are those of the OpenCL C specification's chapter on numerical
 * compliance. Where C has the function, its special cases are the same. */
#include "tests/compiler/builtins/references.h"

static long double sin_pi(long double x) {
    long double turn = fmodl(fabsl(x), 2);
    const long double sign = copysignl(1, x);
    if (turn == 0 || turn == 1)
        return sign * 0;
    const long double lobe = turn > 1 ? -1 : 1;
    turn -= turn > 1;
    return sign * lobe * sinl(M_PIl * fminl(turn, 1 - turn));
}

static long double cos_pi(long double x) {
    const long double turn = fabsl(remainderl(x, 2));
    return turn < 0.25L ? cosl(M_PIl * turn) : sinl(M_PIl * (0.5L - turn));
}

static long double tan_pi(long double x) {
    return sin_pi(x) / cos_pi(x);
}

static long double asin_pi(long double x) {
    return asinl(x) / M_PIl;
}

static long double acos_pi(long double x) {
    return acosl(x) / M_PIl;
}

static long double atan_pi(long double x) {
    return atanl(x) / M_PIl;
}

static long double atan2_pi(long double y, long double x) {
    return atan2l(y, x) / M_PIl;
}

static long double inverse_root(long double x) {
    return 1 / sqrtl(x);
}

static long double power_of_positive(long double x, long double y) {
    const bool invalid =
        isnan(x) || isnan(y) || x < 0 || (x == 1 && isinf(y)) || (y == 0 && (x == 0 || isinf(x)));
    return invalid ? NAN : powl(fabsl(x), y);
}

static long double integer_power(const operands *o) {
    return powl(o->x, o->n);
}

static long double cube(long double x) {
    return powl(x, 3);
}

static long double inverse_fourth_power(long double x) {
    return powl(x, -4);
}

static long double power_of_a_half(long double x) {
    return powl(x, 0.5L);
}

static long double integer_root(const operands *o) {
    if (o->n == 0 || (o->x < 0 && o->n % 2 == 0))
        return NAN;
    long double size = powl(fabsl(o->x), 1.0L / o->n);
    if (isfinite(size) && size != 0) /* 1 / n was rounded. */
        size *= 1 + logl(fabsl(o->x)) * fmal(-1.0L / o->n, o->n, 1) / o->n;
    return o->n % 2 ? copysignl(size, o->x) : size;
}

static long double shifted(const operands *o) {
    return ldexpl(o->x, o->n > 4000 ? 4000 : o->n < -4000 ? -4000 : o->n);
}

static long double fused(const operands *o) {
    return fmal(o->x, o->y, o->z);
}

static long double next_after(const operands *o) {
    if (isnan(o->x) || isnan(o->y) || o->x == o->y)
        return isnan(o->x) ? o->x : o->y;
    return rounded(o->format, nextafterl(o->x, o->y), o->y > o->x ? ceill : floorl);
}

static long double larger_size(long double x, long double y) {
    return fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y);
}

static long double smaller_size(long double x, long double y) {
    return fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : fminl(x, y);
}

static long double above_floor(const operands *o) {
    if (o->x == 0 || !isfinite(o->x))
        return isnan(o->x) ? o->x : copysignl(0, o->x);
    return fminl(o->x - floorl(o->x), 1 - spacing(o->format, 0.5L));
}

static long double after_point(long double x) {
    long double whole;
    return modfl(x, &whole);
}

static long double fraction(long double x) {
    int exponent;
    return frexpl(x, &exponent);
}

static long double exponent_of_fraction(long double x) {
    return x == 0 || !isfinite(x) ? 0 : ilogbl(x) + 1;
}

static long double exponent_or_mark(long double x) {
    return x == 0 ? -2000 : isfinite(x) ? ilogbl(x) : 2000;
}

static long double quotient_bits(long double x, long double y) {
    if (isnan(remainderl(x, y)) || isinf(y))
        return 0;
    const long double part = fmodl(fabsl(x), 128 * fabsl(y));
    const int bits = (int)rintl((part - remainderl(part, y)) / fabsl(y)) % 128;
    return !signbit(x) == !signbit(y) ? bits : -bits;
}

static long double log_gamma(long double x) {
    int sign;
    return lgammal_r(x, &sign);
}

static long double sign_of_gamma(long double x) {
    int sign = 1;
    if (x <= 0 && x == truncl(x))
        return 0;
    lgammal_r(x, &sign);
    return sign;
}

static long double sign_of(long double x) {
    return isnan(x) ? 0 : x == 0 ? x : copysignl(1, x);
}

const reference references[] = {
    {"acos(x)", 4, .of_x = acosl},
    {"acosh(x)", 4, .of_x = acoshl},
    {"acospi(x)", 5, .of_x = acos_pi},
    {"asin(x)", 4, .of_x = asinl},
    {"asinh(x)", 4, .of_x = asinhl},
    {"asinpi(x)", 5, .of_x = asin_pi},
    {"atan(x)", 5, .of_x = atanl},
    {"atan2(x, y)", 6, .of_x_and_y = atan2l},
    {"atan2pi(x, y)", 6, .of_x_and_y = atan2_pi},
    {"atanh(x)", 5, .of_x = atanhl},
    {"atanpi(x)", 5, .of_x = atan_pi},
    {"cbrt(x)", 2, .of_x = cbrtl},
    {"ceil(x)", 0, .of_x = ceill},
    {"cos(x)", 4, .of_x = cosl},
    {"cosh(x)", 4, .of_x = coshl},
    {"cospi(x)", 4, .of_x = cos_pi},
    {"erf(x)", 16, .of_x = erfl},
    {"erfc(x)", 16, .of_x = erfcl},
    {"exp(x)", 3, .of_x = expl},
    {"exp10(x)", 3, .of_x = exp10l},
    {"exp2(x)", 3, .of_x = exp2l},
    {"expm1(x)", 3, .of_x = expm1l},
    {"fdim(x, y)", 0.5, .of_x_and_y = fdiml},
    {"fma(x, y, z)", 0.5, .of_all = fused},
    {"fmax(x, y)", 0, .of_x_and_y = fmaxl, .any_zero = true},
    {"fmin(x, y)", 0, .of_x_and_y = fminl, .any_zero = true},
    {"fmod(x, y)", 0, .of_x_and_y = fmodl},
    {"fract(x, &real)", 0.5, .of_all = above_floor},
    {"(fract(x, &real), real)", 0, .of_x = floorl},
    {"frexp(x, &integer)", 0, .of_x = fraction},
    {"(frexp(x, &integer), integer)", 0, .of_x = exponent_of_fraction},
    {"hypot(x, y)", 4, .of_x_and_y = hypotl},
    {"clamp(ilogb(x), -2000, 2000)", 0, .of_x = exponent_or_mark},
    {"ldexp(x, n)", 0.5, .of_all = shifted},
    /* OpenCL gives no bound. Near the zeros below -2, only the absolute error is small. */
    {"lgamma(x)", 16, .of_x = log_gamma, .floor = 8, .any_zero = true},
    {"(lgamma_r(x, &integer), integer)", 0, .of_x = sign_of_gamma},
    {"log(x)", 3, .of_x = logl},
    {"log10(x)", 3, .of_x = log10l},
    {"log1p(x)", 2, .of_x = log1pl},
    {"log2(x)", 3, .of_x = log2l},
    {"logb(x)", 0, .of_x = logbl},
    {"maxmag(x, y)", 0, .of_x_and_y = larger_size, .any_zero = true},
    {"minmag(x, y)", 0, .of_x_and_y = smaller_size, .any_zero = true},
    {"modf(x, &real)", 0, .of_x = after_point},
    {"(modf(x, &real), real)", 0, .of_x = truncl},
    {"nextafter(x, y)", 0, .of_all = next_after},
    {"pow(x, y)", 16, .of_x_and_y = powl},
    {"pow(x, (__typeof__(x))3)", 16, .of_x = cube},
    {"pow(x, (__typeof__(x))0.5f)", 16, .of_x = power_of_a_half},
    {"pown(x, -4)", 16, .of_x = inverse_fourth_power},
    {"pown(x, n)", 16, .of_all = integer_power},
    {"powr(x, y)", 16, .of_x_and_y = power_of_positive},
    {"remainder(x, y)", 0, .of_x_and_y = remainderl},
    {"(remquo(x, y, &integer), integer)", 0, .of_x_and_y = quotient_bits},
    {"rint(x)", 0, .of_x = rintl},
    {"rootn(x, n)", 16, .of_all = integer_root},
    {"round(x)", 0, .of_x = roundl},
    {"rsqrt(x)", 2, .of_x = inverse_root},
    {"sign(x)", 0, .of_x = sign_of},
    {"sin(x)", 4, .of_x = sinl},
    {"(sincos(x, &real), real)", 4, .of_x = cosl},
    {"sinh(x)", 4, .of_x = sinhl},
    {"sinpi(x)", 4, .of_x = sin_pi},
    {"sqrt(x)", 0.5, .of_x = sqrtl},
    {"tan(x)", 5, .of_x = tanl},
    {"tanh(x)", 5, .of_x = tanhl},
    {"tanpi(x)", 6, .of_x = tan_pi},
    {"tgamma(x)", 16, .of_x = tgammal},
};

const size_t reference_count = sizeof references / sizeof *references;

long double reference_value(const reference *function, const operands *given) {
    if (function->of_x)
        return function->of_x(given->x);
    return function->of_all ? function->of_all(given) : function->of_x_and_y(given->x, given->y);
}
