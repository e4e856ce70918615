/* Powers and roots, as exp(y * log(x)) with extra digits in between. */

/* x is not negative. A product of 0 and infinity makes the result NaN. */
HELPER pair log_of_base(real x) {
    const pair general = fine_log(x);
    return (pair){log_or_special(x, general.high), general.low};
}

HELPER real power(real x, real y) {
    return value_of(grow(times(log_of_base(x), y)));
}

HELPER real power_by_pair(real x, pair y) {
    return value_of(grow(times(log_of_base(x), y)));
}

real PORTABLE(pow)(real x, real y) {
    const real size = power(fabs(x), y);
    const bool whole = trunc(y) == y, odd = whole & (trunc(y * 0.5f) != y * 0.5f);
    const bool one = (y == 0) | (x == 1) | ((x == -1) & (fabs(y) == INFINITE));
    const bool invalid = (x < 0) & (x > -INFINITE) & !whole;
    const real with_sign = flip(size, choose(odd, as_word(x), (word)0));
    return choose(one, (real)1, choose(invalid, INVALID, with_sign));
}

real PORTABLE(powr)(real x, real y) {
    return power(x, y);
}

HELPER real with_sign_if_odd(real size, real x, int n) {
    return flip(size, choose((bool)(n & 1), as_word(x), (word)0));
}

real PORTABLE(pown)(real x, int n) {
    const pair y = ordered_sum((real)(n & ~0xff), (real)(n & 0xff));
    return choose(n == 0, (real)1, with_sign_if_odd(power_by_pair(fabs(x), y), x, n));
}

real PORTABLE(rootn)(real x, int n) {
    const real inverse = 1 / (real)n;
    const pair y = {inverse, exact_mad(-inverse, (real)n, 1) * inverse};
    const bool invalid = (n == 0) | ((x < 0) & !(n & 1));
    return choose(invalid, INVALID, with_sign_if_odd(power_by_pair(fabs(x), y), x, n));
}

real PORTABLE(cbrt)(real x) {
    return copysign(power_by_pair(fabs(x), (pair){THIRD, THIRD_2}), x);
}
