/* The math functions of float. They use no double. */
#include "library.h"

typedef float real;
typedef uint word;
#define as_real as_float
#define as_word as_uint
#define SUFFIX _f32
#define FRACTION_BITS 23
#define BIAS 127
#define BY_WIDTH(narrow, wide) (narrow)

#include "float_coefficients.h"
#include "functions.h"

/* Without hardware's approximations, most native_ functions are the ordinary ones. */
#define NATIVE(name)                                                                               \
    float portable_native_##name##_f32(float x) {                                                  \
        return name(x);                                                                            \
    }

NATIVE(cos)
NATIVE(exp)
NATIVE(exp10)
NATIVE(exp2)
NATIVE(log)
NATIVE(log2)
NATIVE(rsqrt)
NATIVE(sin)
NATIVE(sqrt)
NATIVE(tan)

float portable_native_log10_f32(float x) {
    return native_log(x) * BY_LN10;
}

float portable_native_powr_f32(float x, float y) {
    return native_exp2(y * native_log2(x));
}

float portable_native_divide_f32(float x, float y) {
    return x / y;
}

float portable_native_recip_f32(float x) {
    return 1 / x;
}
