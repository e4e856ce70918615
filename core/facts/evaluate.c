#include "core/facts/evaluate.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

/* A mask with more runs of ones is not followed. */
enum { MOST_MASK_RUNS = 4 };

yoke_status yk_evaluation_begin(yk_evaluation *evaluation, const yk_situation *situation) {
    *evaluation = (yk_evaluation){.situation = situation};
    for (size_t d = 0; d < 3; d++) {
        const yk_wide low = (yk_wide)situation->first[d] - situation->offset[d];
        yk_variable_new(&evaluation->piece, (yk_span){low, low + situation->count[d] - 1}, false);
    }
    evaluation->positions = calloc(situation->facts->expression_count + 1, sizeof(size_t));
    return evaluation->positions ? evaluation->piece.status : yk_out_of_memory();
}

void yk_evaluation_end(yk_evaluation *evaluation) {
    free(evaluation->piece.variables);
    free(evaluation->known);
    free(evaluation->summands);
    free(evaluation->positions);
}

/* ---- Known values ---- */

static const yk_expression *expression_at(const yk_evaluation *evaluation, uint32_t index) {
    return &evaluation->situation->facts->expressions[index];
}

static const yk_known *find(const yk_evaluation *evaluation, uint32_t index) {
    const size_t at = evaluation->positions[index];
    const bool kept = at < evaluation->known_count && evaluation->known[at].expression == index;
    return kept ? &evaluation->known[at] : NULL;
}

static void remember(yk_evaluation *evaluation, uint32_t index, const yk_sum *value) {
    yoke_status *status = &evaluation->piece.status;
    if (!*status)
        *status =
            YK_RESERVE(evaluation->known, evaluation->known_capacity, evaluation->known_count + 1);
    if (!*status)
        *status = YK_RESERVE(evaluation->summands, evaluation->summand_capacity,
                             evaluation->summand_count + value->count);
    if (*status)
        return;
    evaluation->positions[index] = evaluation->known_count;
    evaluation->known[evaluation->known_count++] =
        (yk_known){value->constant, index, value->count, evaluation->summand_count};
    for (unsigned i = 0; i < value->count; i++)
        evaluation->summands[evaluation->summand_count++] = value->summands[i];
}

/* A known value, modulo 2^bits. */
static void recall(yk_evaluation *evaluation, uint32_t index, yk_sum *value) {
    const yk_known *known = find(evaluation, index);
    yk_sum_set(value, known ? known->constant : 0);
    for (unsigned i = 0; known && i < known->count; i++) {
        const yk_summand *summand = &evaluation->summands[known->first + i];
        yk_sum_add_variable(&evaluation->piece, value, summand->factor, summand->variable);
    }
    yk_sum_settle(&evaluation->piece, value, expression_at(evaluation, index)->bits);
}

/* Makes a value a variable of its own, so that a condition on it narrows all later uses. */
static void loosen(yk_evaluation *evaluation, uint32_t index, yk_span span, yk_sum *value) {
    yk_sum_loosen(&evaluation->piece, value, span);
    remember(evaluation, index, value);
}

/* Shifts a sum by a multiple of 2^bits so that its least value is in the type's span. Returns its
 * span then. */
static yk_span shift_into(const yk_piece *piece, yk_sum *value, yk_span type, unsigned bits) {
    const yk_span span = yk_sum_span(piece, value);
    const yk_wide shift = (span.low - type.low) & -yk_power(bits);
    value->constant -= shift;
    return (yk_span){span.low - shift, span.high - shift};
}

/* The span of a known value, with no wish. */
static yk_span span_of(yk_evaluation *evaluation, uint32_t index, bool is_signed) {
    const unsigned bits = expression_at(evaluation, index)->bits;
    const yk_span type = yk_span_of_type(bits, is_signed);
    yk_sum value;
    recall(evaluation, index, &value);
    const yk_span span = shift_into(&evaluation->piece, &value, type, bits);
    return span.high <= type.high ? span : type;
}

/* A known value, as a number of its type. */
static bool number(yk_evaluation *evaluation, uint32_t index, bool is_signed, yk_sum *value) {
    yk_piece *piece = &evaluation->piece;
    const unsigned bits = expression_at(evaluation, index)->bits;
    const yk_span type = yk_span_of_type(bits, is_signed);
    recall(evaluation, index, value);
    if (shift_into(piece, value, type, bits).high <= type.high)
        return true;
    if (value->count == 1 || !yk_sum_is_loose(piece, value)) {
        yk_sum wraps, rest;
        value->constant -= type.low;
        if (!yk_sum_divide(piece, value, yk_power(bits), &wraps, &rest))
            return false;
    }
    loosen(evaluation, index, type, value);
    return true;
}

static bool numbers(yk_evaluation *evaluation, const yk_expression *of, bool is_signed,
                    yk_sum *first, yk_sum *second) {
    return number(evaluation, of->operands[0], is_signed, first) &&
           number(evaluation, of->operands[1], is_signed, second);
}

static __attribute__((noinline)) yk_verdict truth(yk_evaluation *evaluation, uint32_t index) {
    yk_sum value;
    if (!number(evaluation, index, false, &value))
        return YK_WISHED;
    if (yk_sum_is_loose(&evaluation->piece, &value))
        return YK_MAYBE;
    return yk_sum_reaches(&evaluation->piece, &value, 1);
}

/* ---- Operators. Each is given a result of 0, and operands that are known. ---- */

static bool loose_result(yk_evaluation *evaluation, yk_wide low, yk_wide high, yk_sum *result) {
    yk_sum_loosen(&evaluation->piece, result, (yk_span){low, high});
    return true;
}

static bool any_result(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_sum_loosen(&evaluation->piece, result, yk_span_of_type(of->bits, of->bits > 1));
    return true;
}

static bool verdict_result(yk_evaluation *evaluation, yk_verdict verdict, yk_sum *result) {
    return verdict != YK_WISHED &&
           loose_result(evaluation, verdict == YK_YES, verdict != YK_NO, result);
}

static bool argument(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    const yk_situation *situation = evaluation->situation;
    const size_t parameter = YK_ARGUMENT_PARAMETER(of->value), at = YK_ARGUMENT_OFFSET(of->value);
    const yk_actual *actual =
        parameter < situation->actual_count ? &situation->actuals[parameter] : NULL;
    if (!actual || !actual->bytes || at + of->bits / 8 > actual->size)
        return any_result(evaluation, of, result);
    uint64_t value = 0;
    memcpy(&value, (const char *)actual->bytes + at, of->bits / 8);
    result->constant = value;
    return true;
}

static bool of_group(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    const yk_wide group = evaluation->situation->group[of->value];
    const yk_wide global = YK_MAX(evaluation->situation->global[of->value], 1);
    const bool is_size = of->op == YK_OP_LOCAL_SIZE || of->op == YK_OP_GROUP_COUNT;
    if (!group)
        return loose_result(evaluation, is_size, global - !is_size, result);
    if (is_size) {
        result->constant = of->op == YK_OP_LOCAL_SIZE ? group : (global + group - 1) / group;
        return true;
    }
    yk_sum id, other;
    yk_sum_set(&id, 0);
    yk_sum_add_variable(&evaluation->piece, &id, 1, (uint32_t)of->value);
    return of->op == YK_OP_GROUP_ID ? yk_sum_divide(&evaluation->piece, &id, group, result, &other)
                                    : yk_sum_divide(&evaluation->piece, &id, group, &other, result);
}

static bool counter(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    const yk_span passes = {0, span_of(evaluation, of->operands[0], false).high};
    const uint32_t variable = yk_variable_new(&evaluation->piece, passes, false);
    yk_sum_add_variable(&evaluation->piece, result, 1, variable);
    return true;
}

static bool add(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_sum second;
    recall(evaluation, of->operands[0], result);
    recall(evaluation, of->operands[1], &second);
    yk_sum_add(result, of->op == YK_OP_ADD ? 1 : -1, &second);
    return true;
}

static bool multiply(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_sum first, second;
    recall(evaluation, of->operands[0], &first);
    recall(evaluation, of->operands[1], &second);
    if (!first.count || !second.count) {
        yk_sum_add(result, first.count ? second.constant : first.constant,
                   first.count ? &first : &second);
        return true;
    }
    if (yk_sum_pin(&evaluation->piece, &second) || yk_sum_pin(&evaluation->piece, &first))
        return false;
    const yk_span one = span_of(evaluation, of->operands[0], true);
    const yk_span other = span_of(evaluation, of->operands[1], true);
    const yk_wide corners[] = {one.low * other.low, one.low * other.high, one.high * other.low,
                               one.high * other.high};
    const yk_wide low = YK_MIN(YK_MIN(corners[0], corners[1]), YK_MIN(corners[2], corners[3]));
    const yk_wide high = YK_MAX(YK_MAX(corners[0], corners[1]), YK_MAX(corners[2], corners[3]));
    if (low < -yk_power(of->bits - 1) || high >= yk_power(of->bits))
        return any_result(evaluation, of, result);
    return loose_result(evaluation, low, high, result);
}

/* Bounds a quotient or a remainder by the spans of the operands. */
static bool divide_loosely(yk_evaluation *evaluation, const yk_expression *of, bool for_quotient,
                           yk_span dividend, yk_span divisor, yk_sum *result) {
    const yk_wide least = divisor.low > 0 ? divisor.low : -divisor.high;
    const yk_wide most = divisor.low > 0 ? divisor.high : -divisor.low;
    if (least <= 0 || most <= 0) /* The divisor may be 0. */
        return any_result(evaluation, of, result);
    if (!for_quotient)
        return loose_result(evaluation, YK_MAX(YK_MIN(dividend.low, 0), 1 - most),
                            YK_MIN(YK_MAX(dividend.high, 0), most - 1), result);
    const yk_wide low = dividend.low / (dividend.low < 0 ? least : most);
    const yk_wide high = dividend.high / (dividend.high < 0 ? most : least);
    return divisor.low > 0 ? loose_result(evaluation, low, high, result)
                           : loose_result(evaluation, -high, -low, result);
}

static bool divide(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_piece *piece = &evaluation->piece;
    const bool is_signed = of->op == YK_OP_DIVIDE_SIGNED || of->op == YK_OP_REMAINDER_SIGNED;
    const bool for_quotient = of->op == YK_OP_DIVIDE || of->op == YK_OP_DIVIDE_SIGNED;
    yk_sum dividend, divisor, magnitude, quotient, remainder;
    if (!numbers(evaluation, of, is_signed, &dividend, &divisor) || yk_sum_pin(piece, &divisor))
        return false;
    const bool by_number = !divisor.count && divisor.constant;
    const yk_verdict positive = by_number ? yk_sum_reaches(piece, &dividend, 0) : YK_MAYBE;
    if (positive == YK_WISHED)
        return false;
    if (positive == YK_MAYBE)
        return divide_loosely(evaluation, of, for_quotient, yk_sum_span(piece, &dividend),
                              yk_sum_span(piece, &divisor), result);
    const int sign = positive == YK_YES ? 1 : -1;
    yk_sum_set(&magnitude, 0);
    yk_sum_add(&magnitude, sign, &dividend);
    if (!yk_sum_divide(piece, &magnitude, yk_magnitude(divisor.constant), &quotient, &remainder))
        return false;
    yk_sum_add(result, for_quotient && divisor.constant < 0 ? -sign : sign,
               for_quotient ? &quotient : &remainder);
    return true;
}

static bool shift(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_piece *piece = &evaluation->piece;
    yk_sum value, amount, rest;
    if (!number(evaluation, of->operands[1], false, &amount))
        return false;
    const yk_verdict all_out = yk_sum_reaches(piece, &amount, of->bits);
    if (all_out == YK_WISHED || (all_out == YK_NO && yk_sum_pin(piece, &amount)))
        return false;
    const bool fixed = all_out == YK_YES || !amount.count;
    const yk_wide power =
        yk_power(all_out == YK_YES || !fixed ? of->bits : (unsigned)amount.constant);
    if (of->op == YK_OP_SHIFT_LEFT) {
        if (!fixed)
            return any_result(evaluation, of, result);
        recall(evaluation, of->operands[0], &value);
        yk_sum_add(result, power, &value);
        return true;
    }
    if (!number(evaluation, of->operands[0], of->op == YK_OP_SHIFT_RIGHT_SIGNED, &value))
        return false;
    if (fixed)
        return yk_sum_divide(piece, &value, power, result, &rest);
    const yk_span span = yk_sum_span(piece, &value);
    return loose_result(evaluation, YK_MIN(span.low, 0), YK_MAX(span.high, 0), result);
}

/* Adds the bits of a value that a mask keeps: each run of ones is a quotient's remainder. */
static bool add_masked(yk_piece *piece, const yk_sum *value, uint64_t mask, unsigned bits,
                       yk_sum *result) {
    while (mask) {
        const unsigned low = (unsigned)__builtin_ctzll(mask);
        const uint64_t above = ~(mask >> low);
        const unsigned length = above ? (unsigned)__builtin_ctzll(above) : 64;
        yk_sum shifted, kept, dropped;
        if (!yk_sum_divide(piece, value, yk_power(low), &shifted, &dropped))
            return false;
        const bool to_the_top = low + length == bits;
        if (!to_the_top && !yk_sum_divide(piece, &shifted, yk_power(length), &dropped, &kept))
            return false;
        yk_sum_add(result, yk_power(low), to_the_top ? &shifted : &kept);
        mask &= ~yk_all_ones(low + length);
    }
    return true;
}

/* Whether all bits of a number that is not negative are below the lowest of another. */
static bool lies_below(const yk_piece *piece, const yk_sum *low, const yk_sum *high) {
    yk_wide used = high->constant;
    for (unsigned i = 0; i < high->count; i++)
        used |= high->summands[i].factor;
    return yk_sum_span(piece, low).high < (used & -used);
}

static bool bitwise_loosely(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    const uint64_t one = (uint64_t)span_of(evaluation, of->operands[0], false).high;
    const uint64_t other = (uint64_t)span_of(evaluation, of->operands[1], false).high;
    if (of->op == YK_OP_AND)
        return loose_result(evaluation, 0, YK_MIN(one, other), result);
    return loose_result(evaluation, 0, UINT64_MAX >> __builtin_clzll(one | other | 1), result);
}

/* All three follow from the bits that the operands share. */
static bool bitwise(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_piece *piece = &evaluation->piece;
    yk_sum first, second, shared;
    recall(evaluation, of->operands[0], &first);
    recall(evaluation, of->operands[1], &second);
    yk_sum_set(&shared, 0);
    const yk_sum *value = second.count ? &second : &first, *fixed = second.count ? &first : &second;
    const uint64_t mask = (uint64_t)fixed->constant & yk_all_ones(of->bits);
    if (!value->count) {
        shared.constant = (uint64_t)value->constant & mask;
    } else if (!fixed->count && __builtin_popcountll(mask & ~(mask << 1)) <= MOST_MASK_RUNS) {
        if (!add_masked(piece, value, mask, of->bits, &shared))
            return false;
        if (of->op != YK_OP_AND && yk_sum_is_loose(piece, &shared) && mask != yk_all_ones(of->bits))
            return bitwise_loosely(evaluation, of, result);
    } else if (!numbers(evaluation, of, false, &first, &second)) {
        return false;
    } else if (!lies_below(piece, &first, &second) && !lies_below(piece, &second, &first)) {
        return !yk_sum_pin(piece, &second) && !yk_sum_pin(piece, &first) &&
               bitwise_loosely(evaluation, of, result);
    }
    if (of->op != YK_OP_AND) {
        yk_sum_add(result, 1, &first);
        yk_sum_add(result, 1, &second);
    }
    yk_sum_add(result, of->op == YK_OP_AND ? 1 : of->op == YK_OP_OR ? -1 : -2, &shared);
    return true;
}

static void subtract(const yk_sum *from, const yk_sum *what, yk_sum *difference) {
    yk_sum_set(difference, 0);
    yk_sum_add(difference, 1, from);
    yk_sum_add(difference, -1, what);
}

static bool extreme(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_piece *piece = &evaluation->piece;
    const bool is_min = of->op == YK_OP_MIN || of->op == YK_OP_MIN_SIGNED;
    yk_sum first, second, lead;
    if (!numbers(evaluation, of, of->op == YK_OP_MIN_SIGNED || of->op == YK_OP_MAX_SIGNED, &first,
                 &second))
        return false;
    subtract(is_min ? &second : &first, is_min ? &first : &second, &lead);
    const yk_span span = yk_sum_span(piece, &lead);
    const yk_verdict first_wins = span.high <= 0                  ? YK_NO
                                  : span.low >= 0                 ? YK_YES
                                  : yk_sum_is_loose(piece, &lead) ? YK_MAYBE
                                                                  : yk_sum_reaches(piece, &lead, 0);
    if (first_wins != YK_MAYBE) {
        yk_sum_add(result, 1, first_wins == YK_YES ? &first : &second);
        return first_wins != YK_WISHED;
    }
    const yk_span one = yk_sum_span(piece, &first), other = yk_sum_span(piece, &second);
    return is_min ? loose_result(evaluation, YK_MIN(one.low, other.low),
                                 YK_MIN(one.high, other.high), result)
                  : loose_result(evaluation, YK_MAX(one.low, other.low),
                                 YK_MAX(one.high, other.high), result);
}

static bool less(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_piece *piece = &evaluation->piece;
    yk_sum sides[2], difference;
    if (!numbers(evaluation, of, of->op == YK_OP_LESS_SIGNED, &sides[0], &sides[1]))
        return false;
    subtract(&sides[1], &sides[0], &difference);
    yk_verdict verdict = yk_sum_reaches(piece, &difference, 1);
    for (size_t i = 0; i < 2 && verdict == YK_MAYBE && piece->may_wish; i++) {
        if (sides[i].count < 2 || !yk_sum_is_loose(piece, &sides[i]) || sides[1 - i].count)
            continue;
        loosen(evaluation, of->operands[i], yk_sum_span(piece, &sides[i]), &sides[i]);
        subtract(&sides[1], &sides[0], &difference);
        verdict = yk_sum_reaches(piece, &difference, 1);
    }
    return verdict_result(evaluation, verdict, result);
}

static bool equal(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    yk_piece *piece = &evaluation->piece;
    yk_sum first, second, difference;
    if (!numbers(evaluation, of, true, &first, &second))
        return false;
    subtract(&first, &second, &difference);
    const yk_span span = yk_sum_span(piece, &difference);
    /* Taking one value out of the middle of a loose span would gain nothing. */
    if (span.low < 0 && span.high > 0 && yk_sum_is_loose(piece, &difference))
        return verdict_result(evaluation, YK_MAYBE, result);
    const yk_verdict not_below = yk_sum_reaches(piece, &difference, 0);
    if (not_below == YK_NO || not_below == YK_WISHED)
        return verdict_result(evaluation, not_below, result);
    const yk_verdict above = yk_sum_reaches(piece, &difference, 1);
    return verdict_result(evaluation,
                          above == YK_NO    ? not_below
                          : above == YK_YES ? YK_NO
                                            : above,
                          result);
}

/* One of two values, where the piece does not tell which. */
static bool either(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    const yk_span one = span_of(evaluation, of->operands[1], true);
    const yk_span other = span_of(evaluation, of->operands[2], true);
    return loose_result(evaluation, YK_MIN(one.low, other.low), YK_MAX(one.high, other.high),
                        result);
}

static bool operate(yk_evaluation *evaluation, const yk_expression *of, yk_sum *result) {
    const yk_situation *situation = evaluation->situation;
    switch (of->op) {
    case YK_OP_CONSTANT:
        result->constant = of->value;
        return true;
    case YK_OP_DIMENSIONS:
        result->constant = situation->dimensions;
        return true;
    case YK_OP_GLOBAL_SIZE:
        result->constant = situation->global[of->value];
        return true;
    case YK_OP_GLOBAL_ID:
        yk_sum_add_variable(&evaluation->piece, result, 1, (uint32_t)of->value);
        /* fall through */
    case YK_OP_GLOBAL_OFFSET:
        result->constant += situation->offset[of->value];
        return true;
    case YK_OP_LOCAL_ID:
    case YK_OP_LOCAL_SIZE:
    case YK_OP_GROUP_ID:
    case YK_OP_GROUP_COUNT:
        return of_group(evaluation, of, result);
    case YK_OP_ARGUMENT:
        return argument(evaluation, of, result);
    case YK_OP_COUNTER:
        return counter(evaluation, of, result);
    case YK_OP_TRUNCATE:
        recall(evaluation, of->operands[0], result);
        return true;
    case YK_OP_ZERO_EXTEND:
    case YK_OP_SIGN_EXTEND:
        return number(evaluation, of->operands[0], of->op == YK_OP_SIGN_EXTEND, result);
    case YK_OP_ADD:
    case YK_OP_SUBTRACT:
        return add(evaluation, of, result);
    case YK_OP_MULTIPLY:
        return multiply(evaluation, of, result);
    case YK_OP_DIVIDE:
    case YK_OP_DIVIDE_SIGNED:
    case YK_OP_REMAINDER:
    case YK_OP_REMAINDER_SIGNED:
        return divide(evaluation, of, result);
    case YK_OP_SHIFT_LEFT:
    case YK_OP_SHIFT_RIGHT:
    case YK_OP_SHIFT_RIGHT_SIGNED:
        return shift(evaluation, of, result);
    case YK_OP_AND:
    case YK_OP_OR:
    case YK_OP_XOR:
        return bitwise(evaluation, of, result);
    case YK_OP_MIN:
    case YK_OP_MIN_SIGNED:
    case YK_OP_MAX:
    case YK_OP_MAX_SIGNED:
        return extreme(evaluation, of, result);
    case YK_OP_EQUAL:
        return equal(evaluation, of, result);
    case YK_OP_LESS:
    case YK_OP_LESS_SIGNED:
        return less(evaluation, of, result);
    case YK_OP_SELECT:
        return either(evaluation, of, result);
    default:
        return any_result(evaluation, of, result);
    }
}

/* ---- The order of evaluation. It recurses, so the large sums stay in functions of their own. ----
 */

static __attribute__((noinline)) bool compute(yk_evaluation *evaluation, uint32_t index) {
    const yk_expression *expression = expression_at(evaluation, index);
    yk_sum value;
    yk_sum_set(&value, 0);
    if (!operate(evaluation, expression, &value))
        return false;
    yk_sum_settle(&evaluation->piece, &value, expression->bits);
    remember(evaluation, index, &value);
    return true;
}

static __attribute__((noinline)) bool conclude(yk_evaluation *evaluation, uint32_t index,
                                               yk_verdict verdict) {
    yk_sum value;
    if (!verdict_result(evaluation, verdict, &value))
        return false;
    remember(evaluation, index, &value);
    return true;
}

static __attribute__((noinline)) bool take_over(yk_evaluation *evaluation, uint32_t index,
                                                uint32_t from) {
    yk_sum value;
    recall(evaluation, from, &value);
    remember(evaluation, index, &value);
    return true;
}

/* Wishes to take both ways of a choice in turn, though the data decide it. */
static __attribute__((noinline)) yk_verdict both_ways(yk_evaluation *evaluation, uint32_t index) {
    yk_sum value;
    if (!number(evaluation, index, false, &value))
        return YK_WISHED;
    return yk_sum_reaches(&evaluation->piece, &value, 1);
}

static bool need(yk_evaluation *evaluation, uint32_t index);

yk_verdict yk_evaluate_truth(yk_evaluation *evaluation, uint32_t expression) {
    return need(evaluation, expression) ? truth(evaluation, expression) : YK_WISHED;
}

/* An operand that does not matter is not evaluated, lest it cut the piece. */
static yk_verdict logic(yk_evaluation *evaluation, const yk_expression *of) {
    const yk_verdict decisive = of->op == YK_OP_AND ? YK_NO : YK_YES;
    const yk_verdict first = yk_evaluate_truth(evaluation, of->operands[0]);
    if (first == YK_WISHED || (of->op != YK_OP_XOR && first == decisive))
        return first;
    const yk_verdict second = yk_evaluate_truth(evaluation, of->operands[1]);
    if (second == YK_WISHED || (of->op != YK_OP_XOR && second == decisive))
        return second;
    if (first == YK_MAYBE || second == YK_MAYBE)
        return YK_MAYBE;
    return of->op != YK_OP_XOR ? first : first != second ? YK_YES : YK_NO;
}

static bool need(yk_evaluation *evaluation, uint32_t index) {
    if (find(evaluation, index) || evaluation->piece.status)
        return true;
    evaluation->steps++;
    const yk_expression *of = expression_at(evaluation, index);
    if (of->bits == 1 && (of->op == YK_OP_AND || of->op == YK_OP_OR || of->op == YK_OP_XOR))
        return conclude(evaluation, index, logic(evaluation, of));
    if (of->op == YK_OP_SELECT) {
        yk_verdict verdict = yk_evaluate_truth(evaluation, of->operands[0]);
        if (verdict == YK_MAYBE)
            verdict = both_ways(evaluation, of->operands[0]);
        const uint32_t chosen = of->operands[verdict == YK_YES ? 1 : 2];
        if (verdict != YK_MAYBE)
            return verdict != YK_WISHED && need(evaluation, chosen) &&
                   take_over(evaluation, index, chosen);
    }
    for (unsigned i = 0; i < yk_operand_count(of->op); i++)
        if (!need(evaluation, of->operands[i]))
            return false;
    return compute(evaluation, index);
}

bool yk_evaluate(yk_evaluation *evaluation, uint32_t expression, bool is_signed, yk_sum *value) {
    return need(evaluation, expression) && number(evaluation, expression, is_signed, value);
}
