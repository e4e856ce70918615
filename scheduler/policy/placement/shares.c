#include "scheduler/policy/placement/shares.h"

#include <math.h>

static double sum(const double *values, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

void yk_shares_balance(const double *rates, size_t count, size_t slices, double *shares) {
    for (size_t i = 0; i < count; i++)
        shares[i] = rates[i];
    for (size_t round = 0; round < count; round++) {
        const double total = sum(shares, count);
        size_t least = count;
        for (size_t i = 0; i < count; i++) {
            shares[i] /= total;
            if (shares[i] > 0 && (least == count || shares[i] <= shares[least]))
                least = i;
        }
        if (least == count || shares[least] >= 1 || shares[least] * (double)slices > 1 - 1e-9)
            return;
        shares[least] = 0;
    }
}

void yk_shares_bounds(const double *shares, size_t count, size_t slices, size_t *bounds) {
    const double total = sum(shares, count);
    double below = 0;
    bounds[0] = 0;
    for (size_t i = 0; i < count; i++) {
        below += shares[i];
        const double bound = round(below / total * (double)slices);
        bounds[i + 1] = below >= total || bound >= (double)slices ? slices : (size_t)bound;
    }
}
