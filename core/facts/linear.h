/* The ground on which facts are evaluated: sums of multiples of variables, each variable ranging
 * over an interval. The box of all those intervals is the present *piece*.
 *
 * An *exact* variable, such as an id, takes every value of its interval, in every combination with
 * the others. A *loose* one stands for a value of which only the interval is known.
 *
 * Where an answer is not the same all over the piece, a function here makes a *wish*: that the
 * piece be cut in two, or that a variable be written as a quotient and a remainder. Whoever leads
 * the search grants it and asks again. When wishes are not allowed, answers are loose instead. */
#ifndef YK_LINEAR_H
#define YK_LINEAR_H

#include <yoke/types.h>

/* Holds any 64-bit value, signed or not, and the sums here without overflow. */
__extension__ typedef __int128 yk_wide;

static inline yk_wide yk_magnitude(yk_wide value) {
    return value < 0 ? -value : value;
}

static inline yk_wide yk_power(unsigned bits) {
    return (yk_wide)1 << bits;
}

/* Rounds down. The divisor is positive. */
yk_wide yk_floor_divide(yk_wide value, yk_wide divisor);

typedef struct yk_span {
    yk_wide low, high; /* Both belong to it. */
} yk_span;

/* The values of an integer type. */
static inline yk_span yk_span_of_type(unsigned bits, bool is_signed) {
    const yk_wide low = is_signed ? -yk_power(bits - 1) : 0;
    return (yk_span){low, low + yk_power(bits) - 1};
}

typedef struct yk_variable {
    yk_span span;
    yk_wide period;    /* If not 0, it has become period * quotient + remainder. */
    uint32_t quotient; /* The remainder is the next variable. */
    bool loose;
    bool whole; /* No wish is made about it. */
} yk_variable;

typedef struct yk_summand {
    yk_wide factor;
    uint32_t variable;
} yk_summand;

/* A settled sum has at most half as many. */
enum { YK_MOST_SUMMANDS = 24 };

typedef struct yk_sum {
    yk_wide constant;
    unsigned count;
    bool overflowed; /* Summands were lost. */
    yk_summand summands[YK_MOST_SUMMANDS];
} yk_sum;

typedef struct yk_wish {
    uint32_t variable;
    yk_wide period; /* If it is 0, cut so that the second half starts at `at`. */
    yk_wide at;
} yk_wish;

typedef struct yk_piece {
    yk_variable *variables;
    size_t count, capacity;
    bool may_wish;
    yk_wish wish;       /* The last. */
    yoke_status status; /* After a failure, answers mean nothing. */
} yk_piece;

typedef enum yk_verdict { YK_NO, YK_YES, YK_MAYBE, YK_WISHED } yk_verdict;

static inline void yk_sum_set(yk_sum *sum, yk_wide constant) {
    sum->constant = constant;
    sum->count = 0;
    sum->overflowed = false;
}

/* Adds a multiple of another sum. A product that overflows is still right modulo 2^64. */
void yk_sum_add(yk_sum *sum, yk_wide factor, const yk_sum *other);

/* Adds a multiple of a variable, in terms of those that still vary. */
void yk_sum_add_variable(const yk_piece *piece, yk_sum *sum, yk_wide factor, uint32_t variable);

uint32_t yk_variable_new(yk_piece *piece, yk_span span, bool loose);

/* Makes the sum a new loose variable. */
void yk_sum_loosen(yk_piece *piece, yk_sum *sum, yk_span span);

/* Makes a sum that counts modulo 2^bits small enough for all that follows. */
void yk_sum_settle(yk_piece *piece, yk_sum *sum, unsigned bits);

yk_span yk_sum_span(const yk_piece *piece, const yk_sum *sum);
bool yk_sum_is_loose(const yk_piece *piece, const yk_sum *sum);

/* Whether the sum is at least `bound`. */
yk_verdict yk_sum_reaches(yk_piece *piece, const yk_sum *sum, yk_wide bound);

/* Divides by a positive number, rounding down. Returns false after a wish. */
bool yk_sum_divide(yk_piece *piece, const yk_sum *sum, yk_wide divisor, yk_sum *quotient,
                   yk_sum *remainder);

/* Wishes for a step towards making the sum constant, if few pieces do that. Returns whether it did.
 */
bool yk_sum_pin(yk_piece *piece, const yk_sum *sum);

#endif
