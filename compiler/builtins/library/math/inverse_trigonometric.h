/* Inverse sines, cosines and tangents. */

/* An angle of `eighths` * pi / 4 + rest. */
typedef struct arc {
    real eighths, rest;
} arc;

HELPER real in_radians(arc a) {
    return mad(a.eighths, HALF_PI / 2, mad(a.eighths, HALF_PI_2 / 2, a.rest));
}

HELPER real in_half_turns(arc a) {
    return mad(a.rest, BY_HALF_PI / 2, a.eighths * 0.25f);
}

/* The angle from this one up to `eighths`, if `mirrored`. */
HELPER arc mirror(arc a, bool mirrored, real eighths) {
    return (arc){choose(mirrored, eighths - a.eighths, a.eighths),
                 choose(mirrored, -a.rest, a.rest)};
}

/* Above 1/2, asin(x) is pi / 2 - 2 asin(sqrt((1 - x) / 2)). */
HELPER arc arc_sine(real x) {
    const bool steep = x > 0.5f;
    const real square = choose(steep, 0.5f - 0.5f * x, x * x);
    const real t = choose(steep, sqrt(square), x);
    const real rest = mad(t * square, asin_polynomial(square), t);
    return (arc){choose(steep, (real)2, (real)0), choose(steep, -2 * rest, rest)};
}

HELPER arc arc_cosine(real x) {
    return mirror(mirror(arc_sine(fabs(x)), true, 2), x < 0, 4);
}

/* The angle of the point (x, |y|). Above 1/2, atan(t) is pi / 4 + atan((t - 1) / (t + 1)). */
HELPER arc arc_tangent(real y, real x) {
    const bool steep = fabs(y) > fabs(x);
    const real near = choose(steep, fabs(x), fabs(y)), far = choose(steep, fabs(y), fabs(x));
    const bool diagonal = (near + near > far) | ((near == far) & (far > 0));
    const real factor = choose(far > 1, (real)0.25f, (real)1); /* The sum must not overflow. */
    const real above = choose(diagonal, (near - far) * factor, near);
    const real below = choose(diagonal, near * factor + far * factor, far);
    const real t = choose(near == far, (real)0, above / below), square = t * t;
    const arc a = {choose(diagonal, (real)1, (real)0), mad(t * square, atan_polynomial(square), t)};
    return mirror(mirror(a, steep, 2), (bool)(as_word(x) & SIGN_BIT), 4);
}

real PORTABLE(asin)(real x) {
    return copysign(in_radians(arc_sine(fabs(x))), x);
}

real PORTABLE(asinpi)(real x) {
    return copysign(in_half_turns(arc_sine(fabs(x))), x);
}

real PORTABLE(acos)(real x) {
    return in_radians(arc_cosine(x));
}

real PORTABLE(acospi)(real x) {
    return in_half_turns(arc_cosine(x));
}

real PORTABLE(atan)(real x) {
    return copysign(in_radians(arc_tangent(x, 1)), x);
}

real PORTABLE(atanpi)(real x) {
    return copysign(in_half_turns(arc_tangent(x, 1)), x);
}

real PORTABLE(atan2)(real y, real x) {
    return copysign(in_radians(arc_tangent(y, x)), y);
}

real PORTABLE(atan2pi)(real y, real x) {
    return copysign(in_half_turns(arc_tangent(y, x)), y);
}
