/* The math functions of double. */
#include "library.h"

typedef double real;
typedef ulong word;
#define as_real as_double
#define as_word as_ulong
#define SUFFIX _f64
#define FRACTION_BITS 52
#define BIAS 1023
#define BY_WIDTH(narrow, wide) (wide)

#include "double_coefficients.h"
#include "functions.h"
