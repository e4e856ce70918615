/* OpenCL's math functions, each with its error bound and its value in long double. */
#ifndef YK_REFERENCES_H
#define YK_REFERENCES_H

#include "tests/compiler/builtins/reals.h"

#include <stddef.h>

typedef struct operands {
    const format *format;
    long double x, y, z;
    int n;
} operands;

typedef struct reference {
    /* Of x, y, z and n, in OpenCL C. It may store to `real` and `integer`. */
    const char *expression;
    double ulps; /* 0 is exact, and 0.5 is correctly rounded. */
    long double (*of_x)(long double);
    long double (*of_x_and_y)(long double, long double);
    long double (*of_all)(const operands *);
    bool any_zero; /* The sign of a zero is left open. */
    double floor;  /* For x below -1, errors count as at a value of at least this. */
} reference;

extern const reference references[];
extern const size_t reference_count;

long double reference_value(const reference *function, const operands *given);

#endif
