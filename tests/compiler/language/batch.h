/* Many expressions in one kernel, worked out for the same inputs by every device and by PoCL. */
#ifndef YK_BATCH_H
#define YK_BATCH_H

#include "tests/compiler/language/trial.h"

typedef struct batch batch;

/* An expression may use these inputs, for any scalar or vector type T:
 *   a_T, b_T, c_T   any values, the extremes among them
 *   x_T, y_T, z_T   for reals: finite values of a moderate size
 * and, for pointer arguments, the variables spare_T. */
batch *batch_create(void);

/* An expression whose lanes are integers of any type. It must have PoCL's value and size. */
void batch_exact(batch *all, int lanes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* One whose lanes are float or double. It may be `ulps` away from PoCL's, counted at the larger of
 * the value and `scale`. With 0 it must have the same bits, unless both are NaN. */
void batch_real(batch *all, int lanes, double ulps, double scale, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Runs and compares them all, and ends the batch. */
void batch_judge(batch *all);

extern const char *const batch_integers[8]; /* char, uchar, ... ulong. */
extern const char *const batch_reals[2];

/* As in a type's name: "" for 1. */
const char *batch_width(int lanes);

#endif
