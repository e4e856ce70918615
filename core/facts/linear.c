#include "core/facts/linear.h"

#include "core/base/array.h"
#include "core/base/error.h"

__extension__ typedef unsigned __int128 unsigned_wide;

/* So many values are worth taking one by one. */
enum { FEW = 64 };

yk_wide yk_floor_divide(yk_wide value, yk_wide divisor) {
    const bool narrow = value == (int64_t)value && divisor == (int64_t)divisor;
    const yk_wide quotient = narrow ? (int64_t)value / (int64_t)divisor : value / divisor;
    return quotient - (quotient * divisor > value);
}

static yk_wide ceiling_divide(yk_wide value, yk_wide divisor) {
    return -yk_floor_divide(-value, divisor);
}

static yk_wide common_divisor(yk_wide one, yk_wide other) {
    while (other) {
        const yk_wide rest = one - yk_floor_divide(one, other) * other;
        one = other;
        other = rest;
    }
    return one;
}

/* ---- Sums ---- */

static yk_wide plus_product(yk_wide sum, yk_wide one, yk_wide other) {
    return (yk_wide)((unsigned_wide)sum + (unsigned_wide)one * (unsigned_wide)other);
}

static void add_summand(yk_sum *sum, yk_wide factor, uint32_t variable) {
    for (unsigned i = 0; i < sum->count; i++) {
        yk_summand *same = &sum->summands[i];
        if (same->variable != variable)
            continue;
        same->factor = plus_product(same->factor, factor, 1);
        if (!same->factor)
            *same = sum->summands[--sum->count];
        return;
    }
    if (sum->count == YK_MOST_SUMMANDS)
        sum->overflowed = true;
    else if (factor)
        sum->summands[sum->count++] = (yk_summand){factor, variable};
}

void yk_sum_add(yk_sum *sum, yk_wide factor, const yk_sum *other) {
    sum->constant = plus_product(sum->constant, factor, other->constant);
    sum->overflowed |= other->overflowed;
    for (unsigned i = 0; i < other->count; i++)
        add_summand(sum, plus_product(0, factor, other->summands[i].factor),
                    other->summands[i].variable);
}

void yk_sum_add_variable(const yk_piece *piece, yk_sum *sum, yk_wide factor, uint32_t variable) {
    const yk_variable *found = &piece->variables[variable];
    if (found->period) {
        yk_sum_add_variable(piece, sum, plus_product(0, factor, found->period), found->quotient);
        yk_sum_add_variable(piece, sum, factor, found->quotient + 1);
    } else if (found->span.low == found->span.high) {
        sum->constant = plus_product(sum->constant, factor, found->span.low);
    } else {
        add_summand(sum, factor, variable);
    }
}

uint32_t yk_variable_new(yk_piece *piece, yk_span span, bool loose) {
    if (!piece->status)
        piece->status = YK_RESERVE(piece->variables, piece->capacity, piece->count + 1);
    if (piece->status)
        return 0;
    piece->variables[piece->count] = (yk_variable){.span = span, .loose = loose};
    return (uint32_t)piece->count++;
}

void yk_sum_loosen(yk_piece *piece, yk_sum *sum, yk_span span) {
    yk_sum_set(sum, span.low == span.high ? span.low : 0);
    if (span.low != span.high)
        add_summand(sum, 1, yk_variable_new(piece, span, true));
}

/* The number in (-2^bits / 2, 2^bits / 2] that is the same modulo 2^bits. */
static yk_wide nearest_zero(yk_wide value, unsigned bits) {
    const yk_wide low = value & (yk_power(bits) - 1);
    return low > yk_power(bits - 1) ? low - yk_power(bits) : low;
}

void yk_sum_settle(yk_piece *piece, yk_sum *sum, unsigned bits) {
    /* Variables are within 2^64 of 0, so no summand is left beyond 2^112. */
    const yk_wide large = yk_power(48);
    bool wild = sum->overflowed;
    sum->constant = nearest_zero(sum->constant, bits);
    for (unsigned i = sum->count; i-- > 0;) {
        yk_summand *summand = &sum->summands[i];
        const yk_span *span = &piece->variables[summand->variable].span;
        summand->factor = nearest_zero(summand->factor, bits);
        wild |= yk_magnitude(summand->factor) > large && (span->low < -large || span->high > large);
        if (!summand->factor)
            *summand = sum->summands[--sum->count];
    }
    if (wild || sum->count > YK_MOST_SUMMANDS / 2)
        yk_sum_loosen(piece, sum, yk_span_of_type(bits, bits > 1));
}

yk_span yk_sum_span(const yk_piece *piece, const yk_sum *sum) {
    yk_span span = {sum->constant, sum->constant};
    for (unsigned i = 0; i < sum->count; i++) {
        const yk_wide factor = sum->summands[i].factor;
        const yk_span *own = &piece->variables[sum->summands[i].variable].span;
        span.low += factor * (factor > 0 ? own->low : own->high);
        span.high += factor * (factor > 0 ? own->high : own->low);
    }
    return span;
}

bool yk_sum_is_loose(const yk_piece *piece, const yk_sum *sum) {
    for (unsigned i = 0; i < sum->count; i++)
        if (piece->variables[sum->summands[i].variable].loose)
            return true;
    return false;
}

/* ---- Wishes ---- */

static yk_wide value_count(const yk_piece *piece, const yk_summand *summand) {
    const yk_span *span = &piece->variables[summand->variable].span;
    return span->high - span->low + 1;
}

/* How far the summand moves the sum. */
static yk_wide swing(const yk_piece *piece, const yk_summand *summand) {
    return yk_magnitude(summand->factor) * (value_count(piece, summand) - 1);
}

static bool wish_cut(yk_piece *piece, uint32_t variable, yk_wide at) {
    const yk_variable *found = &piece->variables[variable];
    piece->wish = (yk_wish){.variable = variable, .at = at};
    return piece->may_wish && !found->whole && at > found->span.low && at <= found->span.high;
}

static bool wish_halves(yk_piece *piece, const yk_summand *summand) {
    return wish_cut(piece, summand->variable,
                    piece->variables[summand->variable].span.low + value_count(piece, summand) / 2);
}

/* Cuts off the values of a variable for which the others do not matter, if few are left. */
static bool wish_trim(yk_piece *piece, const yk_summand *summand, yk_span whole, yk_wide bound) {
    const yk_span own = piece->variables[summand->variable].span;
    const yk_wide step = yk_magnitude(summand->factor), count = value_count(piece, summand);
    const yk_wide others = whole.high - whole.low - swing(piece, summand);
    /* Counted from the end at which the sum is least: the values that never reach the bound, and
     * those that do not always reach it. */
    const yk_wide never = YK_MAX(ceiling_divide(bound - whole.low - others, step), 0);
    const yk_wide not_always = YK_MIN(ceiling_divide(bound - whole.low, step), count);
    if (not_always - never > YK_MAX(count / 2, FEW))
        return false;
    const yk_wide cut = never ? never : not_always;
    return wish_cut(piece, summand->variable,
                    summand->factor > 0 ? own.low + cut : own.high + 1 - cut);
}

yk_verdict yk_sum_reaches(yk_piece *piece, const yk_sum *sum, yk_wide bound) {
    const yk_span span = yk_sum_span(piece, sum);
    if (span.low >= bound || span.high < bound)
        return span.low >= bound ? YK_YES : YK_NO;
    const yk_summand *widest = sum->summands, *shortest = sum->summands;
    for (unsigned i = 1; i < sum->count; i++) {
        if (swing(piece, &sum->summands[i]) > swing(piece, widest))
            widest = &sum->summands[i];
        if (value_count(piece, &sum->summands[i]) < value_count(piece, shortest))
            shortest = &sum->summands[i];
    }
    if (wish_trim(piece, widest, span, bound))
        return YK_WISHED;
    const bool few = value_count(piece, shortest) <= FEW && !yk_sum_is_loose(piece, sum);
    return few && wish_halves(piece, shortest) ? YK_WISHED : YK_MAYBE;
}

bool yk_sum_pin(yk_piece *piece, const yk_sum *sum) {
    yk_wide combinations = 1;
    for (unsigned i = 0; i < sum->count && combinations <= FEW; i++)
        combinations *= value_count(piece, &sum->summands[i]);
    return sum->count && combinations <= FEW && !yk_sum_is_loose(piece, sum) &&
           wish_halves(piece, sum->summands);
}

/* A variable becomes a quotient and a remainder once it runs over whole periods. */
static bool wish_period(yk_piece *piece, uint32_t variable, yk_wide period) {
    const yk_span span = piece->variables[variable].span;
    if (wish_cut(piece, variable, ceiling_divide(span.low, period) * period) ||
        wish_cut(piece, variable, yk_floor_divide(span.high + 1, period) * period))
        return true;
    piece->wish = (yk_wish){.variable = variable, .period = period};
    return !piece->variables[variable].whole;
}

/* Wishes for pieces in each of which the sum has one quotient. `quotients` are those it has now. */
static bool wish_one_quotient(yk_piece *piece, const yk_sum *sum, yk_wide divisor,
                              yk_span quotients) {
    if (!piece->may_wish)
        return false;
    const yk_wide steps = quotients.high - quotients.low;
    const yk_wide middle = (quotients.low + (steps + 1) / 2) * divisor;
    if (yk_sum_is_loose(piece, sum))
        return steps == 1 && yk_sum_reaches(piece, sum, middle) == YK_WISHED;
    const yk_summand *best = NULL;
    yk_wide best_period = 0;
    for (unsigned i = 0; i < sum->count; i++) {
        const yk_summand *summand = &sum->summands[i];
        const yk_wide period = divisor / common_divisor(yk_magnitude(summand->factor), divisor);
        if (value_count(piece, summand) >= 2 * period &&
            (!best || swing(piece, summand) > swing(piece, best))) {
            best = summand;
            best_period = period;
        }
    }
    if (best)
        return wish_period(piece, best->variable, best_period);
    return (steps <= FEW && yk_sum_reaches(piece, sum, middle) == YK_WISHED) ||
           yk_sum_pin(piece, sum);
}

bool yk_sum_divide(yk_piece *piece, const yk_sum *sum, yk_wide divisor, yk_sum *quotient,
                   yk_sum *remainder) {
    yk_sum_set(quotient, 0);
    yk_sum_set(remainder, sum->constant);
    for (unsigned i = 0; i < sum->count; i++) {
        const yk_summand *summand = &sum->summands[i];
        const yk_wide times = yk_floor_divide(summand->factor, divisor);
        if (times * divisor == summand->factor)
            add_summand(quotient, times, summand->variable);
        else
            add_summand(remainder, summand->factor, summand->variable);
    }
    const yk_span span = yk_sum_span(piece, remainder);
    const yk_span more = {yk_floor_divide(span.low, divisor), yk_floor_divide(span.high, divisor)};
    quotient->constant = more.low;
    remainder->constant -= more.low * divisor;
    if (more.low == more.high)
        return true;
    const yk_span steps = {0, more.high - more.low};
    if (wish_one_quotient(piece, remainder, divisor, steps))
        return false;
    /* Quotients count modulo 2^64 at most, so a longer span adds nothing. */
    const yk_span loose = {0, YK_MIN(steps.high, yk_power(64) - 1)};
    add_summand(quotient, 1, yk_variable_new(piece, loose, true));
    yk_sum_loosen(piece, remainder, (yk_span){0, divisor - 1});
    return true;
}
