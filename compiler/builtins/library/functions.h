/* The math functions, written once for `real`, which is float or double.
 *
 * They have no loop of unknown length, and read no table, except on rare paths. Each computes its
 * general case for any argument and then chooses the special results, so a loop that calls one can
 * be vectorised, and gives the same bits when it is. */
#include "math/arithmetic.h"

#include "math/exponential.h"
#include "math/logarithm.h"
#include "math/parts.h"

#include "math/hyperbolic.h"
#include "math/inverse_trigonometric.h"
#include "math/power.h"
#include "math/remainder.h"
#include "math/trigonometric.h"

#include "math/special.h"
