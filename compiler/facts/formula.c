#include "compiler/facts/formula.h"

#define typeof __typeof__
#include <stb_ds.h>

/* Without padding, since its bytes are hashed. */
typedef struct shape {
    uint32_t op, bits;
    uint64_t value;
    cc_formula *operands[3];
} shape;

static cc_formula *intern(shape wanted) {
    static struct {
        shape key;
        cc_formula *value;
    } * made;
    cc_formula *formula = hmget(made, wanted);
    if (formula)
        return formula;
    formula = CC_NEW(cc_formula, 1);
    *formula = (cc_formula){.op = wanted.op, .bits = wanted.bits, .value = wanted.value};
    for (unsigned i = 0; i < yk_operand_count(formula->op) && wanted.operands[i]; i++) {
        const cc_formula *operand = formula->operands[i] = wanted.operands[i];
        formula->depth = YK_MAX(formula->depth, operand->depth + 1);
        formula->level = YK_MAX(formula->level, operand->level);
        formula->of_data |= operand->of_data;
    }
    if (formula->depth > YK_MOST_DEPTH)
        formula = cc_unknown(formula->bits, formula->level);
    hmput(made, wanted, formula);
    return formula;
}

cc_formula *cc_leaf(yk_operator op, unsigned bits, uint64_t value) {
    return intern((shape){op, bits, value, {0}});
}

cc_formula *cc_constant(unsigned bits, uint64_t value) {
    return cc_leaf(YK_OP_CONSTANT, bits, value & yk_all_ones(bits));
}

cc_formula *cc_spare(unsigned bits, unsigned level) {
    cc_formula *formula = CC_NEW(cc_formula, 1);
    *formula = (cc_formula){.op = YK_OP_UNKNOWN, .bits = bits, .level = level};
    return formula;
}

cc_formula *cc_unknown(unsigned bits, unsigned level) {
    cc_formula *formula = cc_spare(bits, level);
    formula->value = YK_UNKNOWN_DATA;
    formula->of_data = true;
    return formula;
}

cc_formula *cc_counter(cc_formula *last, unsigned level) {
    cc_formula *formula = cc_spare(64, level);
    if (last->depth < YK_MOST_DEPTH) {
        formula->op = YK_OP_COUNTER;
        formula->operands[0] = last;
        formula->depth = last->depth + 1;
    }
    return formula;
}

/* ---- Simplifying ---- */

static int64_t signed_value(const cc_formula *constant) {
    const uint64_t sign = (uint64_t)1 << (constant->bits - 1);
    return (int64_t)((constant->value ^ sign) - sign);
}

static uint64_t fold(yk_operator op, const cc_formula *first, const cc_formula *second) {
    const uint64_t a = first->value, b = second->value;
    const int64_t signed_a = signed_value(first), signed_b = signed_value(second);
    switch (op) {
    case YK_OP_ADD:
        return a + b;
    case YK_OP_SUBTRACT:
        return a - b;
    case YK_OP_MULTIPLY:
        return a * b;
    case YK_OP_DIVIDE:
        return b ? a / b : 0;
    case YK_OP_DIVIDE_SIGNED:
        return signed_b == -1 || !b ? 0 - a : (uint64_t)(signed_a / signed_b);
    case YK_OP_REMAINDER:
        return b ? a % b : 0;
    case YK_OP_REMAINDER_SIGNED:
        return signed_b == -1 || !b ? 0 : (uint64_t)(signed_a % signed_b);
    case YK_OP_SHIFT_LEFT:
        return b < 64 ? a << b : 0;
    case YK_OP_SHIFT_RIGHT:
        return b < 64 ? a >> b : 0;
    case YK_OP_SHIFT_RIGHT_SIGNED:
        return (uint64_t)(signed_a >> YK_MIN(b, 63));
    case YK_OP_AND:
        return a & b;
    case YK_OP_OR:
        return a | b;
    case YK_OP_XOR:
        return a ^ b;
    case YK_OP_MIN:
        return YK_MIN(a, b);
    case YK_OP_MIN_SIGNED:
        return signed_a < signed_b ? a : b;
    case YK_OP_MAX:
        return YK_MAX(a, b);
    case YK_OP_MAX_SIGNED:
        return signed_a > signed_b ? a : b;
    case YK_OP_EQUAL:
        return a == b;
    case YK_OP_LESS:
        return a < b;
    default:
        return signed_a < signed_b;
    }
}

static bool commutes(yk_operator op) {
    return op == YK_OP_ADD || op == YK_OP_MULTIPLY || (op >= YK_OP_AND && op <= YK_OP_EQUAL);
}

static cc_formula *with_number(yk_operator op, cc_formula *first, cc_formula *number) {
    const bool zero = cc_is_number(number, 0), ones = cc_is_number(number, UINT64_MAX);
    if ((op == YK_OP_ADD || op == YK_OP_XOR) && first->op == op &&
        first->operands[1]->op == YK_OP_CONSTANT)
        return cc_apply(op, first->operands[0], cc_apply(op, first->operands[1], number));
    switch (op) {
    case YK_OP_SUBTRACT:
        return cc_apply_number(YK_OP_ADD, first, 0 - number->value);
    case YK_OP_MULTIPLY:
        return zero ? number : cc_is_number(number, 1) ? first : NULL;
    case YK_OP_DIVIDE:
        return cc_is_number(number, 1) ? first : NULL;
    case YK_OP_SHIFT_LEFT:
        return cc_apply(YK_OP_MULTIPLY, first, cc_apply(op, cc_constant(first->bits, 1), number));
    case YK_OP_AND:
    case YK_OP_MIN:
        return zero ? number : ones ? first : NULL;
    case YK_OP_OR:
        return ones ? number : zero ? first : NULL;
    case YK_OP_ADD:
    case YK_OP_XOR:
    case YK_OP_SHIFT_RIGHT:
    case YK_OP_SHIFT_RIGHT_SIGNED:
        return zero ? first : NULL;
    case YK_OP_LESS:
        return zero ? cc_constant(1, false) : NULL;
    case YK_OP_EQUAL:
        /* Clang turns conditions into integers, and back. */
        if (zero && (first->op == YK_OP_ZERO_EXTEND || first->op == YK_OP_SIGN_EXTEND))
            return cc_apply_number(op, first->operands[0], 0);
        return first->bits > 1 ? NULL : zero ? cc_not(first) : first;
    default:
        return NULL;
    }
}

static bool are_opposite(const cc_formula *first, const cc_formula *second) {
    return cc_negated(first) == second || cc_negated(second) == first;
}

static bool has_operand(const cc_formula *formula, yk_operator op, const cc_formula *operand) {
    return formula->op == op &&
           (formula->operands[0] == operand || formula->operands[1] == operand);
}

/* The rules of AND and OR that undo a branch and the joining of its two ways. */
static cc_formula *with_logic(yk_operator op, cc_formula *first, cc_formula *second) {
    const yk_operator dual = op == YK_OP_AND ? YK_OP_OR : YK_OP_AND;
    if (are_opposite(first, second))
        return cc_constant(first->bits, op == YK_OP_AND ? 0 : UINT64_MAX);
    if (first == second || has_operand(first, op, second) || has_operand(second, dual, first))
        return first;
    if (has_operand(second, op, first) || has_operand(first, dual, second))
        return second;
    if (first->op == dual && second->op == dual && first->operands[0] == second->operands[0] &&
        are_opposite(first->operands[1], second->operands[1]))
        return first->operands[0];
    return NULL;
}

static bool is_id(const cc_formula *formula, yk_operator op, uint64_t dimension) {
    if (formula->op == YK_OP_TRUNCATE)
        formula = formula->operands[0];
    return formula->op == op && formula->value == dimension;
}

/* group * size + local id is the global id, which needs no division to evaluate. */
static cc_formula *as_global_id(const cc_formula *product, const cc_formula *id) {
    if (product->op == YK_OP_TRUNCATE)
        product = product->operands[0];
    for (unsigned d = 0; d < 3 && product->op == YK_OP_MULTIPLY; d++) {
        const unsigned group = is_id(product->operands[1], YK_OP_GROUP_ID, d);
        if (is_id(id, YK_OP_LOCAL_ID, d) && is_id(product->operands[group], YK_OP_GROUP_ID, d) &&
            is_id(product->operands[1 - group], YK_OP_LOCAL_SIZE, d))
            return cc_at_width(cc_apply(YK_OP_SUBTRACT, cc_leaf(YK_OP_GLOBAL_ID, 64, d),
                                        cc_leaf(YK_OP_GLOBAL_OFFSET, 64, d)),
                               id->bits, false);
    }
    return NULL;
}

cc_formula *cc_apply(yk_operator op, cc_formula *first, cc_formula *second) {
    const unsigned bits = op >= YK_OP_EQUAL ? 1 : first->bits;
    if (first->op == YK_OP_CONSTANT && second->op == YK_OP_CONSTANT)
        return cc_constant(bits, fold(op, first, second));
    if (first->op == YK_OP_CONSTANT && commutes(op))
        return cc_apply(op, second, first);
    cc_formula *simpler = NULL;
    if (second->op == YK_OP_CONSTANT)
        simpler = with_number(op, first, second);
    else if (op == YK_OP_AND || op == YK_OP_OR)
        simpler = with_logic(op, first, second);
    else if (op == YK_OP_ADD && !(simpler = as_global_id(first, second)))
        simpler = as_global_id(second, first);
    else if (first == second && (op == YK_OP_SUBTRACT || op == YK_OP_XOR || op >= YK_OP_EQUAL))
        simpler = cc_constant(bits, op == YK_OP_EQUAL);
    return simpler ? simpler : intern((shape){op, bits, 0, {first, second}});
}

cc_formula *cc_at_width(cc_formula *formula, unsigned bits, bool is_signed) {
    const yk_operator op = bits < formula->bits ? YK_OP_TRUNCATE
                           : is_signed          ? YK_OP_SIGN_EXTEND
                                                : YK_OP_ZERO_EXTEND;
    const bool extended = formula->op == YK_OP_ZERO_EXTEND || formula->op == YK_OP_SIGN_EXTEND;
    if (bits == formula->bits)
        return formula;
    if (formula->op == YK_OP_CONSTANT)
        return cc_constant(bits, is_signed ? (uint64_t)signed_value(formula) : formula->value);
    if (formula->op == op || formula->op == YK_OP_ZERO_EXTEND || (extended && op == YK_OP_TRUNCATE))
        return cc_at_width(formula->operands[0], bits, formula->op == YK_OP_SIGN_EXTEND);
    return intern((shape){op, bits, 0, {formula}});
}

cc_formula *cc_choose(cc_formula *condition, cc_formula *if_true, cc_formula *if_false) {
    if (condition->op == YK_OP_CONSTANT || if_true == if_false)
        return cc_is_number(condition, 0) ? if_false : if_true;
    if (if_true->bits == 1 && if_true->op == YK_OP_CONSTANT)
        return if_true->value ? cc_apply(YK_OP_OR, condition, if_false)
                              : cc_apply(YK_OP_AND, cc_not(condition), if_false);
    if (if_true->bits == 1)
        return cc_apply(YK_OP_OR, cc_apply(YK_OP_AND, condition, if_true),
                        cc_apply(YK_OP_AND, cc_not(condition), if_false));
    if (cc_negated(condition))
        return cc_choose(cc_negated(condition), if_false, if_true);
    const bool is_signed = condition->op == YK_OP_LESS_SIGNED;
    if (is_signed || condition->op == YK_OP_LESS) {
        if (condition->operands[0] == if_true && condition->operands[1] == if_false)
            return cc_apply(is_signed ? YK_OP_MIN_SIGNED : YK_OP_MIN, if_true, if_false);
        if (condition->operands[1] == if_true && condition->operands[0] == if_false)
            return cc_apply(is_signed ? YK_OP_MAX_SIGNED : YK_OP_MAX, if_true, if_false);
    }
    return intern((shape){YK_OP_SELECT, if_true->bits, 0, {condition, if_true, if_false}});
}

/* ---- Rewriting ---- */

static cc_formula *rewrite_anew(cc_rewriting *rewriting, cc_formula *formula) {
    if (formula->meaning)
        return cc_rewrite(rewriting, formula->meaning);
    if (formula->op == YK_OP_UNKNOWN && rewriting->renews)
        return (formula->of_data ? cc_unknown : cc_spare)(formula->bits, rewriting->new_level);
    cc_formula *operands[3] = {0};
    for (unsigned i = 0; i < yk_operand_count(formula->op); i++)
        operands[i] = cc_rewrite(rewriting, formula->operands[i]);
    if (!operands[0])
        return formula;
    if (formula->op == YK_OP_COUNTER)
        return cc_counter(operands[0], formula->level);
    if (!operands[1])
        return cc_at_width(operands[0], formula->bits, formula->op == YK_OP_SIGN_EXTEND);
    return operands[2] ? cc_choose(operands[0], operands[1], operands[2])
                       : cc_apply(formula->op, operands[0], operands[1]);
}

cc_formula *cc_rewrite(cc_rewriting *rewriting, cc_formula *formula) {
    if (formula->level < rewriting->level)
        return formula;
    cc_formula *rewritten = cc_map_get(&rewriting->done, formula);
    if (!rewritten) {
        rewritten = rewrite_anew(rewriting, formula);
        cc_map_put(&rewriting->done, formula, rewritten);
    }
    return rewritten;
}
