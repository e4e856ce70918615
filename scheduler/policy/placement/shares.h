/* Dividing the slices of one launch among devices. Pure. */
#ifndef YK_SHARES_H
#define YK_SHARES_H

#include <yoke/types.h>

/* Sets shares that sum to 1, in proportion to the rates. A device whose share would be less than
 * one slice gets none. */
void yk_shares_balance(const double *rates, size_t count, size_t slices, double *shares);

/* Device i gets the slices [bounds[i], bounds[i + 1]). Equal shares give equal bounds. */
void yk_shares_bounds(const double *shares, size_t count, size_t slices, size_t *bounds);

#endif
